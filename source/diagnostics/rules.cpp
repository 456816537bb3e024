#include "diagnostics/rules.hpp"

namespace muster {

static constexpr Rule ruleTable[] = {
    {"divergent-barrier", "Not every invocation of a workgroup reaches a barrier",
     R"(All invocations of a workgroup must reach the same barrier, in the same iteration and through the same calls. If
only some do, the shader may work on one GPU and hang or corrupt data on another. The same goes for SetMeshOutputs,
EmitMeshTasks and cooperative matrix operations of workgroup scope.

    if (id >= count) return;        // the last workgroup loses some invocations
    tile[lane] = source[id];
    barrier();

Keep the invocations running, and guard their work instead:

    if (id < count) tile[lane] = source[id];
    barrier();

In a loop no barrier is the last, so a return or break after it must be taken by all invocations or none. A buffer
location that other workgroups may write can change between two invocations' loads: let one load it and share it.

If the condition is uniform for a reason that the check can't see, wrap it in muster_assumeUniform() or
muster::assumeUniform(), or state what you know with --assume-spec, --assume-subgroup-size or --assume-one-workgroup.)"},
    {"racy-exit", "A load that races with a write decides who reaches a barrier",
     R"(A flag in shared or device memory is the same for all invocations only if barriers keep every write away from the
load: the writes before it, and those after it, in the next iteration too.

    for (;;) {
        if (lane == 0) done = step();   // overwrites done while a slow invocation has yet to read it
        barrier();
        if (done) return;
    }

A second barrier settles the load:

    for (;;) {
        if (lane == 0) done = step();
        barrier();
        if (done) return;
        barrier();
    }

barrier() and GroupMemoryBarrierWithGroupSync() order shared memory alone. For a flag in a buffer or an image, put
memoryBarrierBuffer() or memoryBarrierImage() before each, or use AllMemoryBarrierWithGroupSync().)"},
    {"shift-in-range", "A shift is as large as its operand's width, or negative",
     "The result is then undefined, and devices differ: some mask the shift, and some give 0. Mask it yourself, or\n"
     "handle large shifts apart."},
    {"non-zero-divisor", "An integer is divided by 0, or the least integer by -1",
     "That is undefined behaviour, for a remainder too. Test the divisor first, or bound it with max()."},
    {"multiply-in-range", "A signed multiplication overflows",
     "It wraps, so this is advice, unless it is marked NoSignedWrap. Use a wider type, or an unsigned one if it is\n"
     "meant to wrap."},
    {"pow-domain", "pow gets a negative base, or 0 with an exponent of 0 or less",
     "The result is then undefined, even for a whole exponent. Bound the base with max() or abs(), or multiply."},
    {"index-in-range", "An index is outside its array, vector or buffer",
     "Without robust buffer access that can corrupt other memory or lose the device, and robustness covers no shared\n"
     "or local array. Compare the index with the length first, or bind a larger buffer."},
    {"unique-store-index", "Two invocations store to one element with no barrier between",
     "Either value may stay. Give each invocation its own element, let only one store, or use an atomic. It is advice\n"
     "where all store the same value to the same place."},
    {"specialization-input", "A specialization constant makes a length or a workgroup size less than 1",
     "Such a pipeline is invalid. Specialize the constant so that the size is 1 or more."},
    {"persistent-state", "The result depends on memory that the dispatch both reads and writes",
     "Running the dispatch twice may give another result than running it once. 'muster inspect' lists such reads."},
    {"opaque", "muster doesn't know what an instruction does",
     "It is passed on untouched, and nothing is moved across it. 'muster inspect' lists such instructions."},
    {"call-cycle", "A function can call itself",
     "Vulkan has no call stack, so it forbids recursion. The notes list the whole cycle. Turn it into a loop, with an\n"
     "array as its stack if it needs one."},
    {"unknown-callee", "A called function has no body in any input",
     "A stub or an import is resolved by its name and parameter types. Pass the library that exports it with --link,\n"
     "or correct the name."},
    {"signature-mismatch", "A stub and the library's function have different types",
     "The name matches, but the parameters or the result don't. Declare the stub as the library declares the "
     "function."},
    {"duplicate-export", "Two inputs define the same function or entry point",
     "muster doesn't pick one. Rename one of them, or leave one input out."},
    {"missing-result", "A callee never produces its result",
     "Its caller uses a value, but no path through the function returns one. Return a value on every path."},
    {"unsupported-instruction", "The module has an instruction that muster can't process",
     "It is newer than the SPIR-V grammar that muster was built with, or is not for shaders. Compile without the\n"
     "extension that brings it, or use a newer muster."},
    {"stage-mismatch", "An instruction for one stage is left in another",
     "A derivative, a discard or a barrier is reached from a stage that doesn't have it; the notes give the calls.\n"
     "Put it behind a test of the stage:\n\n"
     "    if (muster_currentStage() == MUSTER_STAGE_FRAGMENT) width = muster_fwidth(x);"},
    {"binding-clash", "Linked inputs put different resources at one binding",
     "Give one of them another binding, or declare the same resource in both."},
    {"incompatible-inputs", "The inputs can't be one module",
     "They disagree on something that a module has only one of, such as its memory model. Compile them for the same\n"
     "target and with the same extensions."},
    {"invalid-spirv", "The input is not valid SPIR-V",
     "The file is damaged, or breaks a rule of SPIR-V or of the target environment. Compile it again from its source,\n"
     "or pass the --target-env that it was made for."},
    {"limit", "An input passes one of muster's or SPIR-V's limits",
     "The limits are 256 MiB for an input, SPIR-V's own on ids and nesting, and 4 million instructions after\n"
     "inlining. --max-instructions raises the last."},
    {"source-error", "Slang or glslang rejects the source",
     "The message is the front end's own. Correct the source, or pass the -D, -I and --target-env that it needs."},
    {"no-entry-point", "A source has no entry point", "Name one with --entry, or compile the source with --library."},
    {"source-warning", "Slang or glslang warns about the source",
     "-w hides such warnings, and -Werror makes them errors."},
    {"front-end-crash", "Slang or glslang crashed on a file",
     "The other files of the batch are still compiled. Try the front end by itself, and send its maintainers the "
     "file."},
    {"usage", "A command's flags or a call's options can't be followed", "'muster COMMAND --help' lists the flags."},
    {"manifest", "muster.toml has a mistake", "The message gives its line. build-integration.md lists the keys."},
    {"io", "A file can't be read or written", "An output that was there is left as it was."},
    {"missing-library", "Slang, glslang or Vulkan can't be loaded",
     "Keep the installed folders together. MUSTER_SLANG_LIBRARY names another Slang."},
    {"unsupported-version", "An input was made by a newer muster, or the plugin can't serve this Slang",
     "Use a newer muster or Slang, or compile the input again from its source."},
    {"script-error", "An AmberScript has a mistake", "The message gives its line, and nothing is run."},
    {"unsupported-command", "A script uses a part of Amber that muster doesn't run",
     "Those are ray tracing, OpenCL C, SHADER_OPTIMIZATION and VkScript."},
    {"unsupported-by-device", "The device lacks something that a script needs",
     "The script is skipped, unless --require-all is given. 'muster devices' lists the other devices."},
    {"no-device", "No Vulkan device fits", "Install a driver for Vulkan 1.1, or pick one from 'muster devices'."},
    {"expectation", "A script's EXPECT doesn't hold",
     "--compare tells whether the script, the driver or muster is at fault."},
    {"compare", "A script's results differ between the levels",
     "The message names the likely culprit, and the evidence."},
    {"device-error", "A Vulkan call failed, or the validation layers report an error",
     "--validation gives the driver's side of it, and --instrument finds indices that are out of range."},
    {"driver-crash", "The driver crashed on a script",
     "The other scripts still run. Try it with --untouched, and on lavapipe."},
    {"timeout", "A script didn't finish in time", "Look for a loop that never ends, or raise --timeout."},
    {"internal-error", "muster itself failed", "Please report it, with the input and the command line."},
};

std::span<const Rule> allRules() { return ruleTable; }

const Rule* findRule(std::string_view name) {
    for (const Rule& rule : ruleTable)
        if (rule.name == name) return &rule;
    return nullptr;
}

} // namespace muster
