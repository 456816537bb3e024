// The record of the public API. It stops compiling if a name goes away, a value changes or a C struct's layout moves.
#include <muster/instrument.hpp>
#include <muster/muster.h>
#include <muster/muster.hpp>

#include <gtest/gtest.h>

#include <cstddef>

namespace muster {
namespace {

/// Whether the enumerators have the values 0, 1, 2 and so on, or else are successive bits.
template <class Enum>
constexpr bool areNumbered(std::initializer_list<Enum> values, bool asBits = false) {
    unsigned index = 0;
    for (const Enum value : values) {
        if (static_cast<unsigned>(value) != (asBits ? 1U << index : index)) return false;
        ++index;
    }
    return true;
}

static_assert(areNumbered({Status::Ok, Status::Findings, Status::BadInput, Status::InternalError}));
static_assert(areNumbered({MUSTER_OK, MUSTER_FINDINGS, MUSTER_BAD_INPUT, MUSTER_INTERNAL_ERROR}));
static_assert(areNumbered({Level::Untouched, Level::O0, Level::O1, Level::O2}));
static_assert(areNumbered({MUSTER_LEVEL_DEFAULT, MUSTER_LEVEL_O0, MUSTER_LEVEL_O1, MUSTER_LEVEL_O2}));
static_assert(areNumbered({Severity::Note, Severity::Warning, Severity::Error}));
static_assert(areNumbered({MUSTER_NOTE, MUSTER_WARNING, MUSTER_ERROR}));
static_assert(areNumbered({Language::ByExtension, Language::Slang, Language::Hlsl, Language::Glsl, Language::Spirv,
                           Language::SpirvAssembly}));
static_assert(areNumbered({MUSTER_LANGUAGE_BY_EXTENSION, MUSTER_LANGUAGE_SLANG, MUSTER_LANGUAGE_HLSL,
                           MUSTER_LANGUAGE_GLSL, MUSTER_LANGUAGE_SPIRV, MUSTER_LANGUAGE_SPIRV_ASSEMBLY}));
using Operand = Site::OperandType;
static_assert(areNumbered({Operand::Uint32, Operand::Int32, Operand::Uint64, Operand::Int64, Operand::Float32}));
static_assert(areNumbered({Verdict::Kind::Proved, Verdict::Kind::ProvedUnderAssumptions, Verdict::Kind::Findings}));
static_assert(areNumbered({Stage::Vertex, Stage::TessellationControl, Stage::TessellationEvaluation, Stage::Geometry,
                           Stage::Fragment, Stage::Compute, Stage::Task, Stage::Mesh, Stage::RayGeneration,
                           Stage::AnyHit, Stage::ClosestHit, Stage::Miss, Stage::Intersection, Stage::Callable},
                          true));
static_assert(areNumbered({MUSTER_LIBRARY, MUSTER_NO_CHECK, MUSTER_NO_VALIDATE, MUSTER_DEBUG_INFO, MUSTER_STRIP,
                           MUSTER_PRESERVE_BINDINGS, MUSTER_PRESERVE_INTERFACE, MUSTER_PRESERVE_SPEC_CONSTANTS,
                           MUSTER_INSTRUMENT, MUSTER_ASSUME_ONE_WORKGROUP, MUSTER_CHECK_ALL, MUSTER_STRICT,
                           MUSTER_WARNINGS_AS_ERRORS, MUSTER_LEGALIZE_HLSL, MUSTER_FREEZE_SPEC_CONSTANTS,
                           MUSTER_STRIP_NON_SEMANTIC},
                          true));
static_assert(areNumbered({Checks::Barriers, Checks::All}));
static_assert(areNumbered({MUSTER_VERDICT_PROVED, MUSTER_VERDICT_PROVED_UNDER_ASSUMPTIONS, MUSTER_VERDICT_FINDINGS}));
using Shared = Verdict::SharedMemory;
static_assert(areNumbered({Shared::NotChecked, Shared::None, Shared::Proved, Shared::Unproved, Shared::Findings}));
static_assert(areNumbered({MUSTER_SHARED_MEMORY_NOT_CHECKED, MUSTER_SHARED_MEMORY_NONE, MUSTER_SHARED_MEMORY_PROVED,
                           MUSTER_SHARED_MEMORY_UNPROVED, MUSTER_SHARED_MEMORY_FINDINGS}));
using Place = BarrierProposal::Place;
static_assert(areNumbered({Place::BeforeStatement, Place::AfterStatement, Place::EndOfLoopBody}));
static_assert(areNumbered({MUSTER_BEFORE_STATEMENT, MUSTER_AFTER_STATEMENT, MUSTER_END_OF_LOOP_BODY}));
using Memory = BarrierProposal::Memory;
static_assert(areNumbered({Memory::Shared, Memory::Buffer, Memory::Image}));
static_assert(areNumbered({MUSTER_MEMORY_SHARED, MUSTER_MEMORY_BUFFER, MUSTER_MEMORY_IMAGE}));

// The structs that go in arrays can't grow. The others can, at the end.
static_assert(sizeof(void*) != 8 ||
              (sizeof(muster_source) == 40 && sizeof(muster_spec_value) == 16 && sizeof(muster_note) == 40 &&
               sizeof(muster_diagnostic) == 88 && sizeof(muster_site) == 72 &&
               offsetof(muster_options, assumed_subgroup_size) == 136 &&
               offsetof(muster_result, dependency_count) == 48));
static_assert(sizeof(void*) != 8 ||
              (sizeof(muster_invocation) == 28 && sizeof(muster_witness_input) == 16 &&
               sizeof(muster_iteration) == 48 && sizeof(muster_barrier_proposal) == 40 &&
               offsetof(muster_witness, iteration_count) == 48 && offsetof(muster_details, proposal_count) == 16 &&
               offsetof(muster_verdict, unproved_count) == 72 && offsetof(muster_options, spec_default_count) == 160 &&
               offsetof(muster_result, verdict_count) == 72));

// Designators must come in the order of the fields, so these record the order too.
[[maybe_unused]] void nameEveryField() {
    [[maybe_unused]] const Options options{
        .level = {},
        .targetEnv = "",
        .frontEnd = {.defines = {{.name = "", .value = ""}}, .includeDirectories = {}, .include = {}, .flags = {}},
        .libraries = {{.path = "", .contents = "", .language = {}, .stage = {}, .entry = ""}},
        .library = true,
        .check = true,
        .assumptions = {.subgroupSize = 0, .oneWorkgroup = true, .specValues = {}},
        .acceptedFindings = {},
        .validate = true,
        .debugInfo = true,
        .strip = true,
        .frozenSpecValues = {{.id = 0, .value = ""}},
        .preserveBindings = true,
        .preserveInterface = true,
        .preserveSpecConstants = true,
        .maxInstructions = 0,
        .timePasses = true,
        .instrument = true,
        .reportBinding = BindingPoint{.set = 0, .binding = 0},
        .checks = {},
        .strict = true,
        .warningsAsErrors = true,
        .disabledRules = {},
        .legalize = true,
        .specDefaults = {},
        .freezeSpecDefaults = true,
        .stripNonSemantic = true};
    [[maybe_unused]] const Diagnostic race{
        .witness = Witness{.invocations = {{.workgroup = {}, .localId = {}, .localIndex = 0}},
                           .element = "",
                           .inputs = {{.name = "", .value = ""}},
                           .iterations = {{.invocation = 0, .loop = {}, .turn = 0}}},
        .proposals = {{.location = {}, .place = {}, .memory = {}}}};
    [[maybe_unused]] const Verdict verdict{.sharedMemory = {}, .sharedMemoryAssumptions = {}, .unproved = {}};
    [[maybe_unused]] const Result result{
        .status = {},
        .spirv = {},
        .diagnostics = {{.rule = "",
                         .severity = {},
                         .location = {.file = "", .line = 0, .column = 0, .function = "", .wordOffset = 0},
                         .message = "",
                         .notes = {{.location = {}, .message = ""}},
                         .fix = "",
                         .fingerprint = ""}},
        .verdicts = {{.entryPoint = "", .stage = {}, .kind = {}, .barriers = 0, .assumptions = {}}},
        .dependencies = {},
        .passTimes = {{.pass = "", .seconds = 0}}};
    [[maybe_unused]] const Instrumentation instrumentation{
        .set = 0,
        .binding = 0,
        .reportBytes = 0,
        .sites = {{.condition = "", .severity = {}, .location = {}, .callers = {}, .subject = "", .operandTypes = {}}}};
    [[maybe_unused]] const Violation violation{
        .site = 0, .count = 0, .invocation = {}, .operands = {}, .diagnostic = {}};

    [[maybe_unused]] const muster_site cSite{
        .condition = "", .severity = {}, .location = {}, .subject = "", .callers = {}, .caller_count = 0};
    [[maybe_unused]] const muster_instrumentation cInstrumentation{
        .report = {.set = 0, .binding = 0}, .report_bytes = 0, .sites = {}, .site_count = 0};
    [[maybe_unused]] const muster_source cSource{
        .path = "", .contents = "", .size = 0, .language = {}, .stage = 0, .entry = ""};
    [[maybe_unused]] const muster_spec_value cValue{.id = 0, .value = ""};
    [[maybe_unused]] const muster_options cOptions{.struct_size = 0,
                                                   .level = {},
                                                   .switches = 0,
                                                   .target_env = "",
                                                   .defines = {},
                                                   .include_directories = {},
                                                   .front_end_flags = {},
                                                   .include = {},
                                                   .include_user_data = {},
                                                   .libraries = {},
                                                   .library_count = 0,
                                                   .frozen_spec_values = {},
                                                   .frozen_spec_value_count = 0,
                                                   .max_instructions = 0,
                                                   .report_binding = {},
                                                   .accepted_findings = {},
                                                   .assumed_spec_values = {},
                                                   .assumed_spec_value_count = 0,
                                                   .assumed_subgroup_size = 0};
    [[maybe_unused]] const muster_note cNote{
        .location = {.file = "", .line = 0, .column = 0, .function = "", .word_offset = 0}, .message = ""};
    [[maybe_unused]] const muster_diagnostic cDiagnostic{.rule = "",
                                                         .severity = {},
                                                         .location = {},
                                                         .message = "",
                                                         .notes = {},
                                                         .note_count = 0,
                                                         .fix = "",
                                                         .fingerprint = ""};
    [[maybe_unused]] const muster_result cResult{.status = {},
                                                 .spirv = {},
                                                 .word_count = 0,
                                                 .diagnostics = {},
                                                 .diagnostic_count = 0,
                                                 .dependencies = {},
                                                 .dependency_count = 0};
}

TEST(PromisedApi, InstrumentationIsExported) {
    EXPECT_FALSE(readInstrumentation({}));
    EXPECT_TRUE(decodeReport({}, {}).empty());
    EXPECT_EQ(muster_read_instrumentation(nullptr, 0), nullptr);
    muster_free_instrumentation(nullptr);
    const muster_source source{.path = "a.comp", .contents = "void main() {}", .size = 14};
    const muster_options options{.struct_size = sizeof options, .switches = MUSTER_INSTRUMENT};
    muster_result* compiled = muster_compile(&source, 1, &options);
    muster_instrumentation* table = muster_read_instrumentation(compiled->spirv, compiled->word_count);
    ASSERT_NE(table, nullptr);
    muster_result* report = muster_decode_report(table, nullptr, 0);
    EXPECT_EQ(report->status, MUSTER_OK);
    muster_free_result(report);
    muster_free_instrumentation(table);
    muster_free_result(compiled);
}

TEST(PromisedApi, ASiteTableOfVersion1IsRead) {
    const char* stored = R"(OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main"
        OpSourceExtension "muster.report 1 0 1 32"
        OpSourceExtension "muster.text non-zero-divisor"
        OpSourceExtension "muster.text "
        OpSourceExtension "muster.text a.comp"
        OpSourceExtension "muster.text main"
        OpSourceExtension "muster.site 0 2 1 1 1 2 3 0 3 219"
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %entry = OpLabel
        OpReturn
        OpFunctionEnd)";
    const Instrumentation table = readInstrumentation(compile({"stored.spvasm", stored}).spirv).value();
    EXPECT_EQ(std::tuple(table.set, table.binding, table.reportBytes), std::tuple(0U, 1U, 32U));
    const uint32_t report[]{4, 5, 6, 1, 7, 0, 0, 0};
    const Diagnostic failure = decodeReport(table, report).at(0).diagnostic;
    EXPECT_EQ(failure.message, "7 is divided by 0, in invocation (4, 5, 6)");
    EXPECT_EQ(std::tuple(failure.location.file, failure.location.line), std::tuple("a.comp", 3U));
}

TEST(PromisedApi, DefaultsStay) {
    const Options options;
    EXPECT_EQ(options.level, Level::O1);
    EXPECT_TRUE(options.check && options.validate);
    EXPECT_FALSE(options.library || options.debugInfo || options.strip);
    EXPECT_EQ(options.maxInstructions, 4'000'000U);
}

} // namespace
} // namespace muster
