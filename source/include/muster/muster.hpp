// Compiles and checks shaders in memory. Every function is safe to call from several threads; none prints or exits.
#pragma once

#include <muster/diagnostic.hpp>
#include <muster/front_end.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster {

/// The values are those of VkShaderStageFlagBits.
enum class Stage : uint32_t {
    Unknown = 0,
    Vertex = 0x1,
    TessellationControl = 0x2,
    TessellationEvaluation = 0x4,
    Geometry = 0x8,
    Fragment = 0x10,
    Compute = 0x20,
    Task = 0x40,
    Mesh = 0x80,
    RayGeneration = 0x100,
    AnyHit = 0x200,
    ClosestHit = 0x400,
    Miss = 0x800,
    Intersection = 0x1000,
    Callable = 0x2000,
};

enum class Language : uint8_t { ByExtension, Slang, Hlsl, Glsl, Spirv, SpirvAssembly };

struct Source {
    std::string path{};                    ///< UTF-8. Read from disk unless `contents` is set.
    std::optional<std::string> contents{}; ///< Text, or the bytes of a SPIR-V module.
    Language language = Language::ByExtension;
    Stage stage = Stage::Unknown;
    std::string entry{};
};

enum class Level : uint8_t {
    Untouched, ///< The front end's output, as it is.
    O0,        ///< Link and specialize; calls stay.
    O1,        ///< Also inline, promote to SSA and drop dead code.
    O2,        ///< Also optimize.
};

struct SpecValue {
    uint32_t id = 0;
    std::string value{}; ///< Read as the constant's type: "true", "-3", "0x10", "0.5".
};

/// What the user states about the dispatch. The check relies on it and lists it; the code doesn't change.
struct Assumptions {
    uint32_t subgroupSize = 0; ///< 0 if unknown.
    bool oneWorkgroup = false;
    std::vector<SpecValue> specValues{};
};

struct BindingPoint {
    uint32_t set = 0;
    uint32_t binding = 0;
};

enum class Checks : uint8_t {
    Barriers, ///< Prove that every invocation reaches every barrier.
    All,      ///< Also look for races, and apply every other rule.
};

struct Options {
    Level level = Level::O1;
    /// As SPIRV-Tools spells it: "vulkan1.2", "spv1.4". Empty: the front end's default, or what a module needs.
    std::string targetEnv{};
    FrontEndOptions frontEnd{};
    std::vector<Source> libraries{};
    bool library = false; ///< Compile a library: exports are kept and stage queries stay open.
    bool check = true;
    Assumptions assumptions{};
    /// Fingerprints of findings that are known. Those come back as notes, and don't fail the compile. A space and a
    /// path after one accept it only in that file.
    std::vector<std::string> acceptedFindings{};
    bool validate = true; ///< Turn it off for trusted input only.
    bool debugInfo = false;
    bool strip = false;
    std::vector<SpecValue> frozenSpecValues{};
    bool preserveBindings = false;
    bool preserveInterface = false;
    bool preserveSpecConstants = false;
    uint64_t maxInstructions = 4'000'000; ///< After inlining.
    bool timePasses = false;
    bool instrument = false; ///< Check runtime conditions on the device; see instrument.hpp. It inlines at O0 too.
    std::optional<BindingPoint> reportBinding{}; ///< Unless it is given: in set 0, after the module's own bindings.
    Checks checks = Checks::Barriers;
    bool strict = false;           ///< Shared memory that is neither proved nor shown to race is an error.
    bool warningsAsErrors = false; ///< A rule's warning fails the compile.
    std::vector<std::string> disabledRules{};
    /// The input may be HLSL before legalization, with resources in structs, locals and arrays. It inlines at O0 too.
    bool legalize = false;
    std::vector<SpecValue> specDefaults{}; ///< New default values; an id that the module lacks is passed over.
    bool freezeSpecDefaults = false;       ///< Freeze every specialization constant at its default value.
    bool stripNonSemantic = false;         ///< Remove NonSemantic instructions and HLSL's reflection decorations.
    /// The Khronos validator is quadratic in a function's blocks. So where inlining makes a function of over 1,000, it
    /// sees the module before inlining, and muster's own verifier the output. This has it see the output anyway.
    bool validateLargeOutput = false;
};

/// The values are the command's exit codes.
enum class Status : uint8_t { Ok = 0, Findings = 1, BadInput = 2, InternalError = 3 };

struct Verdict {
    enum class Kind : uint8_t { Proved, ProvedUnderAssumptions, Findings };
    enum class SharedMemory : uint8_t { NotChecked, None, Proved, Unproved, Findings };
    std::string entryPoint{};
    Stage stage = Stage::Unknown;
    Kind kind = Kind::Proved;
    uint32_t barriers = 0; ///< Instructions that need the whole workgroup, after inlining.
    std::vector<std::string> assumptions{};
    SharedMemory sharedMemory = SharedMemory::NotChecked; ///< Whether it is free of races; needs `Checks::All`.
    std::vector<std::string> sharedMemoryAssumptions{};
    std::vector<Diagnostic> unproved{}; ///< The pairs of accesses that leave it unproved, each with the reason.
};

struct PassTime {
    std::string pass{}; ///< For people to read: the passes change between versions.
    double seconds = 0;
};

struct Result {
    Status status = Status::Ok;
    std::vector<uint32_t> spirv{}; ///< Empty unless `status` is Ok.
    std::vector<Diagnostic> diagnostics{};
    std::vector<Verdict> verdicts{};
    std::vector<std::string> dependencies{}; ///< Every file that was read.
    std::vector<PassTime> passTimes{};
};

/// Compiles the inputs to one module that has the entry points of all.
Result compile(std::span<const Source> inputs, const Options& options = {});
Result compile(const Source& input, const Options& options = {});

/// Runs the checks alone; the result has no module.
Result check(const Source& input, const Options& options = {});

} // namespace muster
