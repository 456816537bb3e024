#include "device/dispatch.hpp"
#include "device/runner.hpp"
#include "ir/location.hpp"
#include "passes/transform/dead/remove_dead_code.hpp"
#include "passes/transform/fold/find_known_constants.hpp"
#include "passes/transform/instrument/instrument.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/plan/flattened.hpp"
#include "tests/plan/risky_kernel.hpp"
#include "tests/support/paths.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <muster/instrument.hpp>

#include <bit>
#include <set>

namespace muster::test {
namespace {

using testing::ContainsRegex;
using testing::IsEmpty;

std::vector<std::string> filesIn(const std::string& folder, const std::string& suffix = "") {
    const std::string path = sourcePath(folder);
    return expandFolders({&path, 1}, [&](const std::string& file) { return file.ends_with(suffix); });
}

// In these files, `// open: NAME...` lists all that is open on a line, and `// proved: NAME` what has a proof there.
// A line with neither may have nothing open.
TEST(Conditions, AreProvedOrOpenAsTheFilesSay) {
    const std::vector<std::string> files = filesIn("tests/plan/proofs");
    ASSERT_THAT(files, testing::Not(IsEmpty()));
    for (const std::string& file : files) {
        Module module = flattened({.path = file});
        std::map<uint32_t, std::set<std::string>> open, proved;
        const plan::Plan made = plan::makePlan(module, findKnownConstants(module));
        for (const plan::Condition& each : made.functions.at(0).conditions)
            (each.proof == plan::Proof::Open ? open : proved)[locate(module, each.inst).line].emplace(
                ruleOf(each.kind).name);
        const std::string text = readFile(file);
        uint32_t number = 0;
        for (const std::string_view line : split(text, '\n')) {
            ++number;
            std::set<std::string> expected;
            std::string_view mode;
            for (const std::string_view word : split(line.substr(std::min(line.size(), line.find("//"))), ' ')) {
                if (word == "open:" || word == "proved:") {
                    mode = word;
                } else if (mode == "open:") {
                    expected.emplace(word);
                } else if (mode == "proved:") {
                    EXPECT_THAT(proved[number], testing::Contains(word)) << file << ":" << number;
                }
            }
            EXPECT_EQ(open[number], expected) << file << ":" << number;
        }
    }
}

/// A line that computes `r` from the invocation's `x`, which only invocation 2 gets the test's input for.
struct DeviceCase {
    const char* condition;
    const char* line;
    uint32_t good;
    uint32_t bad;
    const char* message;
    uint32_t harmlessResult;
    Severity severity = Severity::Error;
};

constexpr uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

const DeviceCase deviceCases[] = {
    {"shift-in-range", "r = 5u << x;", 31, 33, "^5 is shifted by 33 bits, in invocation \\(2, 0, 0\\)$", 10},
    {"shift-in-range", "r = uint((uvec2(7) >> uvec2(1, x)).y);", 31, 32, "^7 is shifted by 32 bits", 7},
    {"shift-in-range", "r = uint(-5l << x);", 63, 64, "^-5 is shifted by 64 bits", ~4U},
    {"non-zero-divisor", "r = 12u / x;", 3, 0, "^12 is divided by 0", 12},
    {"non-zero-divisor", "r = uint((int(0x80000000) + int(id) - 2) / int(x));", 2, ~0U, "^-2147483648 is divided by -1",
     0x80000000},
    {"non-zero-divisor", "r = uint(9us % uint16_t(x));", 2, 0x10000, "^9 is divided by 0", 0},
    {"multiply-in-range", "r = uint(int(x) * -65536);", 32768, 32769, "^32769 \\* -65536 overflows", 0x7FFF0000,
     Severity::Warning},
    {"multiply-in-range", "r = uint(int16_t(x) * 256s);", 127, 256, "^256 \\* 256 overflows", 0, Severity::Warning},
    {"pow-domain", "r = uint(pow(uintBitsToFloat(x), 2.5));", 0, bitsOf(-1.5F), "^pow\\(-1.5, 2.5\\) is undefined", 1},
    {"pow-domain", "r = uint(pow(float(x), float(id) - 2.0));", 1, 0, "^pow\\(0, 0\\) is undefined", 1},
    {"index-in-range", "r = tail[x];", 5, 6, "^index 6 is outside 'tail', whose length is 6", 0},
    {"index-in-range", "r = 3u; if (id == 2u) fixedOut[x] = 9u;", 3, 4,
     "^index 4 is outside 'fixedOut', whose length is 4", 3},
    {"index-in-range", "uint a[3] = uint[](7u, 8u, 9u); r = a[int(x)];", 2, ~0U, "^index -1 is outside 'a'", 7},
    {"index-in-range", "r = atomicAdd(fixedOut[x], id / 4u) + 4u;", 3, 1000000, "^index 1000000 is outside", 4},
    {"index-in-range", "r = (uvec3(4, 5, 6) + id)[x];", 2, 3, "^index 3 is outside .* whose length is 3", 6},
    {"index-in-range", "for (uint i = 0u; fixedIn[i & x] != 99u && i < 6u; ++i) r = i;", 3, 4, "^index 4 is outside",
     5},
    {"unique-store-index", "r = 1u; tile[id == 2u ? x & 7u : id] = id;", 2, 1,
     "^two invocations store to 'tile\\[\\]' \\(index 1\\)", 1},
    {"unique-store-index", "tile[id] = 1u; tile[(id + x) & 7u] = 2u;", 4, 1, "^two invocations", 0},
};

std::string kernelWith(std::string line) {
    return R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uint fixedIn[4], tail[]; };
layout(binding = 1) buffer Out { uint results[4], fixedOut[4]; };
layout(constant_id = 0) const int size = 4;
shared uint tile[8], sized[size];
void main() {
    uint id = gl_LocalInvocationID.x, x = fixedIn[id], r = 0u;
    )" + std::move(line) +
           R"(
    barrier();
    results[id] = tile[id] == 0xDEADu ? 0u : r;
})";
}
constexpr uint32_t checkedLine = 10;

struct KernelRun {
    std::vector<Violation> violations;
    Words outputs;
};

KernelRun runKernel(const std::string& line, uint32_t others, uint32_t input, Level level = Level::O1,
                    uint32_t size = 4, uint32_t workgroups = 1) {
    const Result result = compile({.path = "case.comp", .contents = kernelWith(line)},
                                  {.level = level, .check = false, .instrument = true});
    if (result.status != Status::Ok) throw std::runtime_error(result.diagnostics.at(0).message);
    const Instrumentation table = readInstrumentation(result.spirv).value();
    EXPECT_EQ(table.binding, 2U);
    auto buffers = device::dispatch({.spirv = result.spirv,
                                     .buffers = {{0, {others, others, input, others, 1, 2, 3, 4, 5, 6}},
                                                 {1, Words(8)},
                                                 {2, Words(table.reportBytes / 4 + 1)}},
                                     .workgroups = {workgroups, 1, 1},
                                     .specialization = {{0, size}}})
                       .buffers;
    return {decodeReport(table, buffers[2]), buffers[1]};
}

TEST(Instrument, EachCheckStaysQuietOrTripsAtItsLine) {
    bool optimizes = false;
    for (const DeviceCase& each : deviceCases) {
        SCOPED_TRACE(each.line);
        const Level level = (optimizes = !optimizes) ? Level::O2 : Level::O1;
        EXPECT_THAT(runKernel(each.line, each.good, each.good, level).violations, IsEmpty());
        const KernelRun run = runKernel(each.line, each.good, each.bad, level);
        ASSERT_EQ(run.violations.size(), 1U);
        const Diagnostic& diagnostic = run.violations[0].diagnostic;
        EXPECT_EQ(diagnostic.rule, each.condition);
        EXPECT_EQ(diagnostic.location.line, checkedLine);
        EXPECT_EQ(diagnostic.severity, each.severity);
        EXPECT_THAT(diagnostic.message, ContainsRegex(each.message));
        EXPECT_EQ(run.outputs[2], each.harmlessResult);
        EXPECT_EQ(Words(run.outputs.begin() + 4, run.outputs.end()), Words(4)) << "a stray store landed";
    }
}

TEST(Instrument, StoresAreComparedWithinBarrierIntervalsAndAcrossWorkgroups) {
    const std::string rotation = "for (uint i = 0u; i < 4u; ++i) { tile[(id + i) & 3u] = i; barrier(); }";
    EXPECT_THAT(runKernel(rotation, 0, 0, Level::O1, 4, 3).violations, IsEmpty());
    const std::string spread = "fixedOut[(gl_GlobalInvocationID.x + x) & 3u] = id;";
    EXPECT_THAT(runKernel(spread, 0, 0, Level::O1, 4, 1).violations, IsEmpty());
    const auto violations = runKernel(spread + " if (x == 0u) return;", 0, 0, Level::O1, 4, 3).violations;
    ASSERT_EQ(violations.size(), 1U);
    EXPECT_EQ(violations[0].count, 8U);
}

TEST(Instrument, ALoopKeepsItsFirstErrorEvenAfterAdviceAndBeforeAReturn) {
    const std::string loop = "for (uint i = 0u; i < 9u; ++i) { r += uint(int(x) * 0x40000000); r += tail[i + x]; "
                             "if (i == 8u) { fixedOut[id] = r; return; } }";
    const auto violations = runKernel(loop, 2, 2).violations;
    ASSERT_EQ(violations.size(), 2U);
    EXPECT_EQ(violations[0].diagnostic.rule, "multiply-in-range");
    EXPECT_EQ(violations[1].operands, (std::array<uint64_t, 2>{6, 6}));
    EXPECT_EQ(violations[1].count, 4U);
}

TEST(Instrument, ASizeThatIsSpecializedToNothingIsReportedAndBecomesOne) {
    const std::string line = "if (id == 0u) sized[0] = 8u; barrier(); r = sized[0];";
    EXPECT_THAT(runKernel(line, 0, 0, Level::O0, 1).violations, IsEmpty());
    const KernelRun run = runKernel(line, 0, 0, Level::O0, ~2U);
    ASSERT_EQ(run.violations.size(), 1U);
    EXPECT_EQ(run.violations[0].diagnostic.rule, "specialization-input");
    EXPECT_EQ(run.violations[0].diagnostic.location.line, checkedLine);
    EXPECT_THAT(run.violations[0].diagnostic.message, ContainsRegex("^'size' is -3, which is no valid size"));
    EXPECT_EQ(run.outputs[3], 8U);
}

TEST(Instrument, ANewerSiteTableHasNoSitesAndADamagedOneIsNoTable) {
    const Words spirv =
        compile({.path = "case.comp", .contents = kernelWith("r = 1u / x;")}, {.instrument = true}).spirv;
    ASSERT_EQ(readInstrumentation(spirv).value().sites.size(), 1U);
    const auto readChanged = [&](std::string_view from, std::string_view to) {
        std::string bytes(asBytes(spirv));
        bytes.replace(bytes.find(from), from.size(), to);
        Words changed(spirv.size());
        bytes.copy(reinterpret_cast<char*>(changed.data()), bytes.size());
        return readInstrumentation(changed);
    };
    const Instrumentation newer = readChanged("muster.report 1", "muster.report 2").value();
    EXPECT_EQ(newer.reportBytes, readInstrumentation(spirv).value().reportBytes);
    EXPECT_TRUE(newer.sites.empty());
    EXPECT_FALSE(readChanged("muster.site 0", "muster.site 9"));
    EXPECT_FALSE(readInstrumentation(std::span(spirv).first(7)));
}

TEST(Instrument, TheExecutionTestsStillPass) {
    const std::vector<std::string> scripts = filesIn("tests/device/exec", ".amber");
    ASSERT_GE(scripts.size(), 26U);
    for (const std::string& script : scripts) {
        const device::Outcome outcome =
            device::runScriptFile(script, {.compile = {.instrument = true}, .device = {"lavapipe"}});
        EXPECT_TRUE(outcome.passed()) << script << "\n" << outcome.text();
    }
}

struct CheckedRun {
    std::map<uint32_t, Words> buffers;
    std::set<std::tuple<uint32_t, std::string, std::string>> tripped; ///< Word offset, condition and subject.
    bool hasError = false;
};

CheckedRun runChecked(Module module, const random::Shader& shader, bool checksEverything) {
    instrument(module, {.report = BindingPoint{0, 9}, .checksEverything = checksEverything});
    const Words spirv = finished(module, "vulkan1.3");
    const Instrumentation table = readInstrumentation(spirv).value();
    CheckedRun run{resultsOf(spirv, shader)};
    for (const Violation& violation : decodeReport(table, run.buffers[table.binding])) {
        const Site& site = table.sites[violation.site];
        run.tripped.emplace(site.location.wordOffset, site.condition, site.subject);
        run.hasError |= site.severity == Severity::Error;
    }
    run.buffers.erase(table.binding);
    return run;
}

/// Fails the test if a condition trips that the plan has proved. Adds up how many its analysis proved.
CheckedRun runWithEveryCheck(Module module, const random::Shader& shader, size_t& proved) {
    removeDeadInstructions(module);
    const CheckedRun run = runChecked(module, shader, true);
    auto unexpected = run.tripped;
    const plan::Plan made = plan::makePlan(module, findKnownConstants(module));
    for (const plan::Condition& each : made.functions.at(0).conditions) {
        if (each.proof == plan::Proof::Open)
            unexpected.erase(
                {module.origin(each.inst).wordOffset, std::string(ruleOf(each.kind).name), subjectOf(module, each)});
        proved += each.proof == plan::Proof::ByAnalysis ? 1 : 0;
    }
    EXPECT_THAT(unexpected, IsEmpty());
    return run;
}

TEST(Instrument, NoProvedConditionTripsInRiskyKernels) {
    size_t proved = 0, tripped = 0;
    for (uint64_t seed = 0; seed < seedCount(4); ++seed) {
        const RiskyKernel kernel(seed);
        SCOPED_TRACE(fmt::format("seed {}\n{}", seed, kernel.text));
        const Module module = flattened({.path = "risky.comp", .contents = kernel.text}, Level::O1, "vulkan1.3");
        tripped += runWithEveryCheck(module, kernel.inputs, proved).tripped.size();
        if (HasFailure()) return;
    }
    fmt::print("{} conditions proved by analysis; {} open ones tripped\n", proved, tripped);
    EXPECT_GT(proved, 20U);
    EXPECT_GT(tripped, 20U);
}

TEST(Instrument, WellDefinedKernelsTripNothingAndKeepTheirResults) {
    size_t proved = 0;
    for (uint64_t seed = 100; seed < 100 + seedCount(3); ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const random::Shader shader = random::generateShader(seed);
        Module module = flattened(shader);
        const std::array runs{runWithEveryCheck(module, shader, proved), runChecked(module, shader, false)};
        const auto expected = resultsOf(finished(module, shader.targetEnv), shader);
        for (const CheckedRun& run : runs) {
            EXPECT_FALSE(run.hasError);
            ASSERT_TRUE(run.buffers == expected);
        }
    }
    EXPECT_GT(proved, 0U);
}

} // namespace
} // namespace muster::test
