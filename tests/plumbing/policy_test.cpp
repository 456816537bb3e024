#include "diagnostics/policy.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace muster {
namespace {

using SharedMemory = Verdict::SharedMemory;

/// Three entry points: one with a race between lines 3 and 6, one with a warning, and one that is proved.
Result judged(const Options& options, const std::string& source = "") {
    Result result{.diagnostics = {{.rule = "data-race",
                                   .location = {"a.comp", 6},
                                   .notes = {{{"a.comp", 3}}},
                                   .fingerprint = "all",
                                   .fingerprintParts = {"one", "two"},
                                   .entryPoints = {0}},
                                  {.rule = "harmless-race",
                                   .severity = Severity::Warning,
                                   .location = {"a.comp", 9},
                                   .fingerprint = "other",
                                   .entryPoints = {1}}},
                  .verdicts = {{.sharedMemory = SharedMemory::Findings},
                               {.sharedMemory = SharedMemory::Unproved},
                               {.sharedMemory = SharedMemory::Proved}}};
    applyPolicy(options, std::vector{Source{"a.comp", source}}, result);
    return result;
}

std::string withFindings(const Result& result) {
    std::string marks;
    for (const Verdict& verdict : result.verdicts) marks += verdict.kind == Verdict::Kind::Findings ? 'x' : '-';
    return marks + (result.status == Status::Ok ? " passes" : " fails");
}

TEST(Policy, ErrorsCountForTheirOwnEntryPoints) {
    EXPECT_EQ(withFindings(judged({})), "x-- fails");
    EXPECT_EQ(withFindings(judged({.warningsAsErrors = true})), "xx- fails");
    EXPECT_EQ(withFindings(judged({.strict = true, .disabledRules = {"data-race"}})), "-x- fails");
}

TEST(Policy, ADisabledRaceLeavesNoProof) {
    const Result result = judged({.disabledRules = {"data-race"}});
    EXPECT_EQ(withFindings(result), "--- passes");
    EXPECT_EQ(result.diagnostics.size(), 1U);
    EXPECT_EQ(result.verdicts[0].sharedMemory, SharedMemory::Unproved);
    EXPECT_EQ(judged({.disabledRules = {"harmless-race"}}).verdicts[0].sharedMemory, SharedMemory::Findings);
}

TEST(Policy, AFindingIsAcceptedOnlyWhole) {
    EXPECT_EQ(withFindings(judged({.acceptedFindings = {"all"}})), "x-- passes");
    EXPECT_EQ(withFindings(judged({.acceptedFindings = {"two", "three", "one"}})), "x-- passes");
    EXPECT_EQ(withFindings(judged({.acceptedFindings = {"one", ""}})), "x-- fails");
    EXPECT_EQ(withFindings(judged({.acceptedFindings = {"all b.comp"}})), "x-- fails");
}

TEST(Policy, ACommentAllowsItsRuleOnItsLineAndTheNext) {
    const auto allows = [](size_t line, const std::string& text) {
        return judged({}, std::string(line - 1, '\n') + text).status == Status::Ok;
    };
    for (const size_t line : {2, 3, 5, 6}) EXPECT_TRUE(allows(line, "x; // muster: allow data-race")) << line;
    for (const size_t line : {1, 4, 7}) EXPECT_FALSE(allows(line, "// muster: allow data-race")) << line;
    EXPECT_TRUE(allows(6, "/*muster:allow racy-exit, data-race: all store the same */\r\n"));
    EXPECT_FALSE(allows(6, "// muster: allow racy-exit but not, data-race"));
    EXPECT_FALSE(allows(6, "// muster: allow data-races"));
    EXPECT_FALSE(allows(6, "// don't write muster: allow data-race"));
    EXPECT_FALSE(allows(6, "printf(\"// muster: allow data-race\");"));
}

} // namespace
} // namespace muster
