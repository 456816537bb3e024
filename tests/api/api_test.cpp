#include <muster/instrument.hpp>
#include <muster/muster.h>
#include <muster/muster.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <thread>

namespace muster {
namespace {

constexpr const char* glslKernel = R"(#version 450
#include "value.h"
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    if (gl_LocalInvocationIndex > LIMIT) return;
    barrier();
    data[0] = VALUE;
})";

constexpr const char* slangKernel = R"(#include "value.h"
RWStructuredBuffer<uint> data;
[shader("compute")] [numthreads(1, 1, 1)] void main() { data[0] = VALUE; })";

Options optionsGiving(uint32_t value) {
    const auto include = [value](const std::string& path) {
        return path == "memory/value.h" ? std::optional("#define VALUE " + std::to_string(value) + "\n") : std::nullopt;
    };
    return {.frontEnd = {.defines = {{"LIMIT", "3"}}, .includeDirectories = {"memory"}, .include = include},
            .check = false};
}

bool holdsWord(std::span<const uint32_t> words, uint32_t word) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

TEST(Api, StartsNoServer) {
    const auto folder = std::filesystem::absolute("api-sockets");
    unsetenv("MUSTER_SERVER");
    setenv("MUSTER_SERVER_FOLDER", folder.string().c_str(), 1);
    EXPECT_EQ(compile(Source{"a.comp", glslKernel}, optionsGiving(1)).status, Status::Ok);
    EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST(Api, CompilesFromMemoryThroughTheIncludeCallback) {
    for (const Source& source : {Source{"a.comp", glslKernel}, Source{"a.slang", slangKernel}}) {
        const Result result = compile(source, optionsGiving(123456));
        EXPECT_EQ(result.status, Status::Ok) << source.path;
        EXPECT_TRUE(holdsWord(result.spirv, 123456));
        EXPECT_EQ(result.dependencies, std::vector<std::string>{"memory/value.h"});
    }
}

TEST(Api, FailsWithDataAndPrintsNothing) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    std::vector<Result> results;
    for (const char* path : {"a.comp", "a.slang", "a.spv", "a.spvasm", "a.unknown"})
        results.push_back(compile({path, "nonsense"}));
    results.push_back(compile({"a.slang", slangKernel}, {.frontEnd = {.flags = {"-profile", "nonsense"}}}));
    results.push_back(compile({"a.comp", glslKernel}, {.frontEnd = {.flags = {"-nonsense"}}}));
    results.push_back(compile(std::span<const Source>()));
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    for (const Result& result : results) {
        EXPECT_EQ(result.status, Status::BadInput);
        ASSERT_FALSE(result.diagnostics.empty());
        EXPECT_NE(result.diagnostics.back().fix, "");
    }
}

TEST(Api, AnInternalErrorNamesTheStepAndHowToReportIt) {
    const auto fail = [](const std::string&) -> std::optional<std::string> { throw std::logic_error("broken"); };
    for (const Source& source : {Source{"a.comp", glslKernel}, Source{"a.slang", slangKernel}}) {
        const Result result = compile(source, {.frontEnd = {.include = fail}});
        ASSERT_EQ(result.status, Status::InternalError);
        EXPECT_EQ(result.diagnostics.back().message, "muster failed in 'front-end': broken");
        EXPECT_NE(result.diagnostics.back().fix.find("report"), std::string::npos);
    }
}

TEST(Api, ThreadsGiveWhatOneThreadGives) {
    constexpr uint32_t threadCount = 4;
    const auto work = [](uint32_t seed) {
        std::vector<std::vector<uint32_t>> modules;
        for (const Level level : {Level::O0, Level::O1, Level::O2}) {
            Options options = optionsGiving(1000 + seed);
            options.level = level;
            modules.push_back(compile({"a.comp", glslKernel}, options).spirv);
            modules.push_back({static_cast<uint32_t>(check({"a.comp", glslKernel}, options).diagnostics.size())});
            if (seed < 2) modules.push_back(compile({"a.slang", slangKernel}, options).spirv);
        }
        return modules;
    };
    std::vector<decltype(work(0))> together(threadCount);
    {
        std::vector<std::jthread> threads;
        threads.reserve(threadCount);
        for (uint32_t seed = 0; seed < threadCount; ++seed)
            threads.emplace_back([&, seed] { together[seed] = work(seed); });
    }
    for (uint32_t seed = 0; seed < threadCount; ++seed) {
        EXPECT_TRUE(holdsWord(together[seed][0], 1000 + seed));
        EXPECT_EQ(together[seed], work(seed));
    }
}

using OwnedResult = std::unique_ptr<muster_result, decltype(&muster_free_result)>;

const char* includeFromC(void* userData, const char* path, size_t* size) {
    const auto* text = static_cast<const std::string*>(userData);
    *size = text->size();
    return std::strcmp(path, "memory/value.h") == 0 ? text->data() : nullptr;
}

TEST(CApi, GivesModulesAndFindings) {
    std::string header = "#define VALUE 77\n";
    const char* const defines[] = {"LIMIT=3", nullptr};
    const char* const folders[] = {"memory", nullptr};
    const muster_source source{.path = "a.txt",
                               .contents = glslKernel,
                               .size = std::strlen(glslKernel),
                               .language = MUSTER_LANGUAGE_GLSL,
                               .stage = 0x20};
    muster_options options{.struct_size = sizeof options,
                           .switches = MUSTER_NO_CHECK,
                           .defines = defines,
                           .include_directories = folders,
                           .include = includeFromC,
                           .include_user_data = &header};

    const OwnedResult compiled(muster_compile(&source, 1, &options), muster_free_result);
    ASSERT_EQ(compiled->status, MUSTER_OK);
    EXPECT_EQ(std::vector(compiled->spirv, compiled->spirv + compiled->word_count),
              compile({"a.comp", glslKernel}, optionsGiving(77)).spirv);
    ASSERT_EQ(compiled->dependency_count, 1U);
    EXPECT_STREQ(compiled->dependencies[0], "memory/value.h");

    options.switches = 0;
    const OwnedResult checked(muster_check(&source, &options), muster_free_result);
    ASSERT_EQ(checked->status, MUSTER_FINDINGS);
    const muster_diagnostic& finding = checked->diagnostics[0];
    EXPECT_STREQ(finding.rule, "divergent-barrier");
    EXPECT_EQ(finding.location.line, 7U);
    ASSERT_GT(finding.note_count, 0U);
    EXPECT_EQ(finding.notes[0].location.line, 6U);

    const char* const accepted[] = {finding.fingerprint, nullptr};
    options.accepted_findings = accepted;
    const OwnedResult known(muster_check(&source, &options), muster_free_result);
    ASSERT_EQ(known->status, MUSTER_OK);
    EXPECT_EQ(known->diagnostics[0].severity, MUSTER_NOTE);
}

TEST(CApi, TakesAssumptions) {
    const std::string text = R"(#version 450
        #extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 8) in;
        layout(constant_id = 3) const bool edge = false;
        void main() { if ((edge && gl_LocalInvocationIndex > 3) || gl_SubgroupID > 0) return; barrier(); })";
    const muster_source source{.path = "a.comp", .contents = text.data(), .size = text.size()};
    const muster_spec_value noEdge{3, "false"};
    const auto statusWith = [&](size_t specValues, size_t subgroupSize) {
        const muster_options options{.struct_size = sizeof options,
                                     .assumed_spec_values = &noEdge,
                                     .assumed_spec_value_count = specValues,
                                     .assumed_subgroup_size = subgroupSize};
        return OwnedResult(muster_check(&source, &options), muster_free_result)->status;
    };
    EXPECT_EQ(statusWith(1, 0), MUSTER_FINDINGS);
    EXPECT_EQ(statusWith(0, 8), MUSTER_FINDINGS);
    EXPECT_EQ(statusWith(1, 8), MUSTER_OK);
}

OwnedResult checkInC(const char* path, std::string_view text, uint32_t switches, const char* disabled = nullptr) {
    const muster_source source{.path = path, .contents = text.data(), .size = text.size()};
    const char* const rules[] = {disabled, nullptr};
    const muster_options options{.struct_size = sizeof options, .switches = switches, .disabled_rules = rules};
    return {muster_check(&source, &options), muster_free_result};
}

TEST(CApi, GivesVerdicts) {
    const OwnedResult result =
        checkInC("a.comp", "#version 450\nlayout(local_size_x = 8) in; void main() { barrier(); barrier(); }", 0);
    ASSERT_EQ(result->verdict_count, 1U);
    const muster_verdict& verdict = *result->verdicts[0];
    EXPECT_STREQ(verdict.entry_point, "main");
    EXPECT_EQ(std::tuple(verdict.stage, verdict.kind, verdict.barriers, verdict.shared_memory),
              std::tuple(0x20U, MUSTER_VERDICT_PROVED, 2U, MUSTER_SHARED_MEMORY_NOT_CHECKED));
}

TEST(CApi, GivesARacesWitnessAndProposals) {
    const char* text = R"(#version 450
        layout(local_size_x = 2) in;
        layout(binding = 0) buffer Data { uint data[]; };
        shared uint tile[2];
        void main() {
            tile[gl_LocalInvocationIndex] = data[gl_GlobalInvocationID.x];
            data[gl_GlobalInvocationID.x] = tile[1 - gl_LocalInvocationIndex];
        })";
    EXPECT_EQ(checkInC("a.comp", text, 0)->status, MUSTER_OK);
    const OwnedResult result = checkInC("a.comp", text, MUSTER_CHECK_ALL);
    ASSERT_EQ(result->status, MUSTER_FINDINGS);
    EXPECT_STREQ(result->diagnostics[0].rule, "data-race");
    EXPECT_EQ(result->verdicts[0]->shared_memory, MUSTER_SHARED_MEMORY_FINDINGS);
    const muster_details& details = *result->details[0];
    ASSERT_NE(details.witness, nullptr);
    ASSERT_EQ(details.witness->invocation_count, 2U);
    EXPECT_EQ(details.witness->invocations[0].local_id[0] + details.witness->invocations[1].local_index, 1U);
    EXPECT_TRUE(std::string_view(details.witness->element).starts_with("tile["));
    ASSERT_GT(details.proposal_count, 0U);
    const muster_barrier_proposal& best = details.proposals[0];
    EXPECT_EQ(best.location.line, best.place == MUSTER_BEFORE_STATEMENT ? 7U : 6U);
    EXPECT_EQ(best.memory, MUSTER_MEMORY_SHARED);
}

TEST(CApi, ChoosesWhatFails) {
    const char* text = R"(#version 450
        layout(location = 0) in float x;
        layout(location = 0) out float y;
        void main() { if (x > 0) y = dFdx(x * x); })";
    EXPECT_EQ(checkInC("a.frag", text, 0)->diagnostic_count, 0U);
    for (const uint32_t switches : {MUSTER_CHECK_ALL, MUSTER_STRICT}) {
        const OwnedResult warned = checkInC("a.frag", text, switches);
        EXPECT_EQ(warned->status, MUSTER_OK);
        ASSERT_EQ(warned->diagnostic_count, 1U);
        EXPECT_EQ(warned->details[0]->proposal_count, 0U);
        const uint32_t failing = switches | MUSTER_WARNINGS_AS_ERRORS;
        EXPECT_EQ(checkInC("a.frag", text, failing)->status, MUSTER_FINDINGS);
        EXPECT_EQ(checkInC("a.frag", text, failing, warned->diagnostics[0].rule)->status, MUSTER_OK);
    }
    EXPECT_EQ(checkInC("a.frag", text, 0, "no-such-rule")->status, MUSTER_BAD_INPUT);
}

TEST(CApi, SetsAndFreezesDefaults) {
    const std::string text = "#version 450\nlayout(constant_id = 3) const uint n = 1;\n"
                             "layout(binding = 0) buffer B { uint x; }; void main() { x = n + 1000; }";
    const muster_source source{.path = "a.comp", .contents = text.data(), .size = text.size()};
    const muster_spec_value value{3, "4321"};
    const auto holds = [&](uint32_t switches, uint32_t word) {
        const muster_options options{
            .struct_size = sizeof options, .switches = switches, .spec_defaults = &value, .spec_default_count = 1};
        const OwnedResult result(muster_compile(&source, 1, &options), muster_free_result);
        return holdsWord({result->spirv, result->word_count}, word);
    };
    EXPECT_TRUE(holds(0, 4321));
    EXPECT_FALSE(holds(0, 5321));
    EXPECT_TRUE(holds(MUSTER_FREEZE_SPEC_CONSTANTS, 5321));
    EXPECT_TRUE(holds(MUSTER_FREEZE_SPEC_CONSTANTS | MUSTER_VALIDATE_LARGE_OUTPUT, 5321));
}

TEST(CApi, TakesOptionsOfOtherVersionsUnlessTheyAskForMore) {
    const muster_source source{.path = "a.comp", .contents = "void main() {}", .size = 14};
    struct {
        muster_options known;
        uint64_t added;
    } newer{{.struct_size = sizeof newer}, 0};
    const auto status = [&] { return OwnedResult(muster_check(&source, &newer.known), muster_free_result)->status; };
    EXPECT_EQ(status(), MUSTER_OK);
    newer.added = 1;
    EXPECT_EQ(status(), MUSTER_BAD_INPUT);
    newer.known.struct_size = offsetof(muster_options, defines);
    EXPECT_EQ(status(), MUSTER_OK);
    newer.known.switches = 1U << 20;
    EXPECT_EQ(status(), MUSTER_BAD_INPUT);
}

TEST(Api, TakesTargetsAndRepeatedMacrosAsTheCommandDoes) {
    Options options{.targetEnv = "vulkan1.0"};
    options.frontEnd.flags = {"--target-spv=spv1.3"};
    options.frontEnd.defines = {{"N", "1"}, {"N", "2"}};
    const std::string test = "#if N != 2\n#error the last value counts\n#endif\n";
    for (const Source& source :
         {Source{"a.comp", "#version 450\n" + test + "void main() {}"},
          Source{"a.slang", test + "[shader(\"compute\")] [numthreads(1, 1, 1)] void main() {}"}}) {
        const Result result = compile(source, options);
        ASSERT_EQ(result.status, Status::Ok) << result.diagnostics.at(0).message;
        EXPECT_EQ(result.spirv[1], 0x10300U);
    }
}

TEST(CApi, ReadsTheSitesAndDecodesAReport) {
    const std::string text = "#version 450\nlayout(binding = 0) buffer B { int x; };\n"
                             "void main() { atomicAdd(x, 7 / int(gl_WorkGroupID.x)); }";
    const muster_source source{.path = "a.comp", .contents = text.data(), .size = text.size()};
    const muster_binding_point place{2, 5};
    const muster_options options{
        .struct_size = sizeof options, .switches = MUSTER_INSTRUMENT, .report_binding = &place};
    const OwnedResult compiled(muster_compile(&source, 1, &options), muster_free_result);
    const std::unique_ptr<muster_instrumentation, decltype(&muster_free_instrumentation)> table(
        muster_read_instrumentation(compiled->spirv, compiled->word_count), muster_free_instrumentation);
    ASSERT_TRUE(table);
    EXPECT_EQ(std::tuple(table->report.set, table->report.binding, table->report_bytes), std::tuple(2U, 5U, 32U));
    ASSERT_EQ(table->site_count, 1U);
    EXPECT_STREQ(table->sites[0].condition, "non-zero-divisor");
    EXPECT_EQ(table->sites[0].location.line, 3U);
    EXPECT_EQ(muster_read_instrumentation(compiled->spirv, 5), nullptr);

    const uint32_t quiet[8]{}, report[]{4, 5, 6, 1, 7, 0, 0, 0};
    EXPECT_EQ(OwnedResult(muster_decode_report(table.get(), quiet, 8), muster_free_result)->status, MUSTER_OK);
    const OwnedResult decoded(muster_decode_report(table.get(), report, 8), muster_free_result);
    ASSERT_EQ(decoded->status, MUSTER_FINDINGS);
    EXPECT_STREQ(decoded->diagnostics[0].message, "7 is divided by 0, in invocation (4, 5, 6)");
    EXPECT_EQ(decodeReport(readInstrumentation({compiled->spirv, compiled->word_count}).value(), report).size(), 1U);
}

TEST(CApi, RefusesMisuse) {
    const muster_source source{.path = "a.comp"};
    const muster_options unsized{};
    for (muster_result* each :
         {muster_check(nullptr, nullptr), muster_compile(&source, 1, &unsized), muster_compile(nullptr, 0, nullptr)}) {
        const OwnedResult result(each, muster_free_result);
        EXPECT_EQ(result->status, MUSTER_BAD_INPUT);
        EXPECT_STREQ(result->diagnostics[0].rule, "usage");
    }
}

} // namespace
} // namespace muster
