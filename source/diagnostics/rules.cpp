#include "diagnostics/rules.hpp"

#include <utility>

namespace muster {

static constexpr Rule ruleTable[] = {
    {RuleId::DivergentBarrier, "divergent-barrier", Severity::Error,
     "Not every invocation of a workgroup reaches a barrier",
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
    {RuleId::RacyExit, "racy-exit", Severity::Error, "A load that races with a write decides who reaches a barrier",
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
    {RuleId::DataRace, "data-race", Severity::Error,
     "Two invocations access one location, one of them writes, and nothing orders them",
     R"(The result then depends on which invocation comes first, and that differs between devices and between runs. muster
reports a race only after it has run the shader and seen it. The notes give both accesses and both invocations.

    tile[lane] = source[id];
    sum = tile[lane ^ 1];           // the neighbour may not have stored yet

Put a barrier between the two accesses:

    tile[lane] = source[id];
    barrier();
    sum = tile[lane ^ 1];

In a loop, the last accesses of one turn also need a barrier before the first accesses of the next. barrier() and
GroupMemoryBarrierWithGroupSync() order shared memory alone. For a buffer or an image, put memoryBarrierBuffer() or
memoryBarrierImage() first, or use AllMemoryBarrierWithGroupSync(). A memory barrier alone orders nothing, and neither
does 'volatile', 'coherent' or being in one subgroup.

No barrier helps when two invocations update one element in the same statement, or belong to different workgroups. Use
an atomic, give each invocation its own element, or write to a second buffer.)"},
    {RuleId::OutOfBounds, "out-of-bounds", Severity::Error, "An index is outside an array of fixed size",
     R"(muster has run the shader and seen the index leave the array. Robust buffer access covers no shared or local array, so
the access can read or overwrite another variable.

    shared float tile[64];          // in a workgroup of 64
    sum = tile[lane + 1];           // the last invocation reads tile[64]

Make the array larger, or test the index first. An index, count or stride that comes from the host is taken to fit.)"},
    {RuleId::UninitializedRead, "uninitialized-read", Severity::Error, "Shared memory that nothing has written is used",
     R"(Shared memory starts with whatever an earlier workgroup left in it. muster has run the shader and seen such a value
reach a buffer, an image, a branch or an address.

    if (id < count) tile[lane] = source[id];    // the last workgroup leaves some elements unwritten
    barrier();
    sum = tile[lane] + tile[lane ^ 1];

Write every element that is read, and clear a shared counter before the first atomic on it:

    tile[lane] = id < count ? source[id] : 0.0;)"},
    {RuleId::HarmlessRace, "harmless-race", Severity::Warning,
     "Two accesses race, but every order gives the same results",
     R"(Vulkan's memory model forbids these races too, but they work on today's devices. They are:

  - stores of the same value, as when several invocations set one flag;
  - a load whose racing bits are never used;
  - within a workgroup, a load from a buffer, a barrier that releases no buffers, and then a store;
  - a volatile or coherent flag that workgroups poll.

To be strictly right, let one invocation store, use an atomic, or put memoryBarrierBuffer() before the barrier.)"},
    {RuleId::SubgroupSize, "subgroup-size", Severity::Warning, "The shader is wrong at some subgroup sizes",
     R"(A race, an index out of bounds or a read of unwritten memory shows at some of the sizes from 4 to 128. Devices differ:
NVIDIA's have 32, AMD's 32 or 64, Intel's 8 to 32, and those in phones 4 to 128.

    shared float partial[8];        // enough for 256 invocations only if a subgroup has 32 or more
    if (subgroupElect()) partial[gl_SubgroupID] = sum;

Write the code in terms of gl_SubgroupSize and gl_NumSubgroups. If the application requires one size, state it with
--assume-subgroup-size. A fault that shows at both 32 and 64, or at the stated size, is an error under its own rule.)"},
    {RuleId::Unproved, "unproved", Severity::Error,
     "Shared memory is neither proved free of races nor shown to have one",
     R"(This is reported under --strict only. muster could not keep two accesses apart, and found no ordinary input for which
they collide. Usually the shader relies on its input:

    tile[order[lane]] = value;      // free of races only if 'order' holds no index twice

The notes name the two accesses, and what they depend on. Put a barrier between them, use an atomic, or state the host's
constants with --assume-spec. If you know that the input is right, mark the line with '// muster: allow unproved'.)"},
    {RuleId::EndlessLoop, "endless-loop", Severity::Error, "A loop on the reference device never ends",
     R"(The run used up its budget of steps in this loop, or every invocation that is left waits for something that none of
them will do. A GPU would hang, and the driver would reset it.

    for (uint i = count - 1; i >= 0; --i)       // an unsigned number is never below 0

Check the loop's condition and its counter. If the loop waits for another invocation, check that this one can get to
its store: Vulkan doesn't promise that one invocation makes progress while another spins.)"},
    {RuleId::UndefinedValue, "undefined-value", Severity::Warning, "An undefined value decides a result",
     R"(On the reference device, an undefined value reached a buffer, an image, a branch or an address. Such values come from
the root of a negative number, a shuffle from an inactive invocation, or a local variable that was never set. Each GPU
gives something else for them. Keep the operands in their domain, or don't use the result where they aren't.)"},
    {RuleId::UnreachableCode, "unreachable-code", Severity::Error,
     "An invocation reaches code that is marked unreachable",
     "Anything may happen after OpUnreachable. Usually a function lacks a return on that path, or a switch lacks a "
     "case."},
    {RuleId::UninitializedLocal, "uninitialized-local", Severity::Warning,
     "A local variable is used in arithmetic before it is set",
     R"(A local variable starts with any value. Many drivers happen to give 0, so the mistake shows only on the others.

    float sum;
    for (int i = 0; i < n; ++i) sum += weights[i];

Give it a first value: float sum = 0.0;)"},
    {RuleId::DivergentDerivative, "divergent-derivative", Severity::Warning,
     "A derivative is taken where part of a quad may be missing",
     R"(Derivatives, and the level of detail that texture() or Sample() picks, come from the differences within a quad of 2 by
2 fragments. They are undefined under a branch that only some of the four take, or after one of them was killed.

    if (mask > 0.5) color = texture(detail, uv);

Sample before the branch, or take the derivatives there:

    vec2 dx = dFdx(uv), dy = dFdy(uv);
    if (mask > 0.5) color = textureGrad(detail, uv, dx, dy);

A demoted fragment still helps its quad, so 'demote' can stand in for a 'discard' that comes first. A branch on a flat
input or on the primitive id splits no quad.)"},
    {RuleId::MissingNonUniform, "missing-non-uniform", Severity::Warning,
     "A descriptor is chosen by a value that varies, and the access is not marked",
     R"(Some GPUs keep one descriptor for a whole subgroup, unless the access is marked NonUniform. Then every invocation gets
the descriptor that one of them chose. A flat input varies too, since a subgroup can hold several primitives.

    color = texture(textures[material], uv);

Mark the index with nonuniformEXT() in GLSL, or with NonUniformResourceIndex() in HLSL and Slang:

    color = texture(textures[nonuniformEXT(material)], uv);

If you join a texture and a sampler in GLSL, mark the result: nonuniformEXT(sampler2D(textures[material], linear)).)"},
    {RuleId::InterfaceMismatch, "interface-mismatch", Severity::Error, "Two stages of a pipeline don't fit together",
     R"(With --pipeline, each input must have an output in the stage before, at the same location and component and of the
same type. Names don't count.

    layout(location = 0) out vec2 uv;       // vertex shader
    layout(location = 0) in vec3 normal;    // fragment shader: its value is undefined

Stages also share their bindings and push constants, so both must take a descriptor, or a byte that both use, for the
same thing. If each stage has push constants of its own, give the later ones an offset:

    layout(push_constant) uniform Material { layout(offset = 64) vec4 colour; };

Two cases are only warnings: an input that nothing reads, and an output vector that is wider than its input, which needs
the feature maintenance4.)"},
    {RuleId::ShiftInRange, "shift-in-range", Severity::Error, "A shift is as large as its operand's width, or negative",
     "The result is then undefined, and devices differ: some mask the shift, and some give 0. Mask it yourself, or\n"
     "handle large shifts apart."},
    {RuleId::NonZeroDivisor, "non-zero-divisor", Severity::Error,
     "An integer is divided by 0, or the least integer by -1",
     "That is undefined behaviour, for a remainder too. Test the divisor first, or bound it with max()."},
    {RuleId::MultiplyInRange, "multiply-in-range", Severity::Error, "A signed multiplication overflows",
     "It wraps, so this is advice, unless it is marked NoSignedWrap. Use a wider type, or an unsigned one if it is\n"
     "meant to wrap."},
    {RuleId::PowDomain, "pow-domain", Severity::Error, "pow gets a negative base, or 0 with an exponent of 0 or less",
     "The result is then undefined, even for a whole exponent. Bound the base with max() or abs(), or multiply."},
    {RuleId::IndexInRange, "index-in-range", Severity::Error, "An index is outside its array, vector or buffer",
     "Without robust buffer access that can corrupt other memory or lose the device, and robustness covers no shared\n"
     "or local array. Compare the index with the length first, or bind a larger buffer."},
    {RuleId::UniqueStoreIndex, "unique-store-index", Severity::Error,
     "Two invocations store to one element with no barrier between",
     "Either value may stay. Give each invocation its own element, let only one store, or use an atomic. It is advice\n"
     "where all store the same value to the same place."},
    {RuleId::SpecializationInput, "specialization-input", Severity::Error,
     "A specialization constant makes a length or a workgroup size less than 1",
     "Such a pipeline is invalid. Specialize the constant so that the size is 1 or more."},
    {RuleId::PersistentState, "persistent-state", Severity::Note,
     "The result depends on memory that the dispatch both reads and writes",
     "Running the dispatch twice may give another result than running it once. 'muster inspect' lists such reads."},
    {RuleId::Opaque, "opaque", Severity::Note, "muster doesn't know what an instruction does",
     "It is passed on untouched, and nothing is moved across it. 'muster inspect' lists such instructions."},
    {RuleId::CallCycle, "call-cycle", Severity::Error, "A function can call itself",
     "Vulkan has no call stack, so it forbids recursion. The notes list the whole cycle. Turn it into a loop, with an\n"
     "array as its stack if it needs one."},
    {RuleId::UnknownCallee, "unknown-callee", Severity::Error, "A called function has no body in any input",
     "A stub or an import is resolved by its name and parameter types. Pass the library that exports it with --link,\n"
     "or correct the name."},
    {RuleId::SignatureMismatch, "signature-mismatch", Severity::Error,
     "A stub and the library's function have different types",
     "The name matches, but the parameters or the result don't. Declare the stub as the library declares the "
     "function."},
    {RuleId::DuplicateExport, "duplicate-export", Severity::Error, "Two inputs define the same function or entry point",
     "muster doesn't pick one. Rename one of them, or leave one input out."},
    {RuleId::MissingResult, "missing-result", Severity::Error, "A callee never produces its result",
     "Its caller uses a value, but no path through the function returns one. Return a value on every path."},
    {RuleId::UnsupportedInstruction, "unsupported-instruction", Severity::Error,
     "The module has an instruction that muster can't process",
     "It is newer than the SPIR-V grammar that muster was built with, or is not for shaders. Compile without the\n"
     "extension that brings it, or use a newer muster."},
    {RuleId::StageMismatch, "stage-mismatch", Severity::Error, "An instruction for one stage is left in another",
     "A derivative, a discard or a barrier is reached from a stage that doesn't have it; the notes give the calls.\n"
     "Put it behind a test of the stage:\n\n"
     "    if (muster_currentStage() == MUSTER_STAGE_FRAGMENT) width = muster_fwidth(x);"},
    {RuleId::BindingClash, "binding-clash", Severity::Error, "Linked inputs put different resources at one binding",
     "Give one of them another binding, or declare the same resource in both."},
    {RuleId::IncompatibleInputs, "incompatible-inputs", Severity::Error, "The inputs can't be one module",
     "They disagree on something that a module has only one of, such as its memory model. Compile them for the same\n"
     "target and with the same extensions."},
    {RuleId::InvalidSpirv, "invalid-spirv", Severity::Error, "The input is not valid SPIR-V",
     "The file is damaged, or breaks a rule of SPIR-V or of the target environment. Compile it again from its source,\n"
     "or pass the --target-env that it was made for."},
    {RuleId::Limit, "limit", Severity::Error, "An input passes one of muster's or SPIR-V's limits",
     "The limits are 256 MiB for an input, SPIR-V's own on ids and nesting, and 4 million instructions after\n"
     "inlining. --max-instructions raises the last."},
    {RuleId::SourceError, "source-error", Severity::Error, "Slang or glslang rejects the source",
     "The message is the front end's own. Correct the source, or pass the -D, -I and --target-env that it needs."},
    {RuleId::LinkError, "link-error", Severity::Error, "glslang can't link the files or the stages of a program",
     "The message is glslang's own. Declare a shared variable or block alike in each file, and define each function "
     "once."},
    {RuleId::NoEntryPoint, "no-entry-point", Severity::Error, "A source has no entry point",
     "Name one with --entry, or compile the source with --library."},
    {RuleId::SourceWarning, "source-warning", Severity::Warning, "Slang or glslang warns about the source",
     "-w hides such warnings, and -Werror makes them errors."},
    {RuleId::FrontEndCrash, "front-end-crash", Severity::Error, "Slang or glslang crashed on a file",
     "The other files of the batch are still compiled. Try the front end by itself, and send its maintainers the "
     "file."},
    {RuleId::Usage, "usage", Severity::Error, "A command's flags or a call's options can't be followed",
     "'muster COMMAND --help' lists the flags."},
    {RuleId::Manifest, "manifest", Severity::Error, "muster.toml has a mistake",
     "The message gives its line. build-integration.md lists the keys."},
    {RuleId::Io, "io", Severity::Error, "A file can't be read or written",
     "An output that was there is left as it was."},
    {RuleId::MissingLibrary, "missing-library", Severity::Error, "Slang, glslang or Vulkan can't be loaded",
     "Keep the installed folders together. MUSTER_SLANG_LIBRARY names another Slang."},
    {RuleId::UnsupportedVersion, "unsupported-version", Severity::Error,
     "An input was made by a newer muster, or the plugin can't serve this Slang",
     "Use a newer muster or Slang, or compile the input again from its source."},
    {RuleId::ScriptError, "script-error", Severity::Error, "An AmberScript has a mistake",
     "The message gives its line, and nothing is run."},
    {RuleId::UnsupportedCommand, "unsupported-command", Severity::Error,
     "A script uses a part of Amber that muster doesn't run",
     "Those are ray tracing, OpenCL C, SHADER_OPTIMIZATION and VkScript."},
    {RuleId::UnsupportedByDevice, "unsupported-by-device", Severity::Error,
     "The device lacks something that a script needs",
     "The script is skipped, unless --require-all is given. 'muster devices' lists the other devices."},
    {RuleId::NoDevice, "no-device", Severity::Error, "No Vulkan device fits",
     "Install a driver for Vulkan 1.1, or pick one from 'muster devices'."},
    {RuleId::Expectation, "expectation", Severity::Error, "A script's EXPECT doesn't hold",
     "--compare tells whether the script, the driver or muster is at fault."},
    {RuleId::Compare, "compare", Severity::Error, "A script's results differ between the levels",
     "The message names the likely culprit, and the evidence."},
    {RuleId::DeviceError, "device-error", Severity::Error,
     "A Vulkan call failed, or the validation layers report an error",
     "--validation gives the driver's side of it, and --instrument finds indices that are out of range."},
    {RuleId::DriverCrash, "driver-crash", Severity::Error, "The driver crashed on a script",
     "The other scripts still run. Try it with --untouched, and on lavapipe."},
    {RuleId::Timeout, "timeout", Severity::Error, "A script didn't finish in time",
     "Look for a loop that never ends, or raise --timeout."},
    {RuleId::InternalError, "internal-error", Severity::Error, "muster itself failed",
     "Please report it, with the input and the command line."},
};

static constexpr bool hasOneRowForEachId() {
    size_t row = 0;
    for (const Rule& rule : ruleTable)
        if (static_cast<size_t>(rule.id) != row++) return false;
    return ruleTable[row - 1].id == RuleId::InternalError;
}
static_assert(hasOneRowForEachId(), "the table must list every RuleId, in the enum's order");

const Rule& ruleOf(RuleId id) { return ruleTable[static_cast<size_t>(id)]; }

std::span<const Rule> allRules() { return ruleTable; }

const Rule* findRule(std::string_view name) {
    for (const Rule& rule : ruleTable)
        if (rule.name == name) return &rule;
    return nullptr;
}

Diagnostic diagnose(RuleId rule, std::string message, std::string fix, Location location) {
    return {.rule = std::string(nameOf(rule)),
            .severity = ruleOf(rule).severity,
            .location = std::move(location),
            .message = std::move(message),
            .fix = std::move(fix)};
}

} // namespace muster
