#include "support/files.hpp"
#include "support/os.hpp"
#include "support/refusal.hpp"
#include "support/serialize.hpp"
#include "support/text.hpp"
#include "tests/support/forked_workers.hpp"
#include "tests/support/temporary_folder.hpp"

#include <muster/muster.hpp>

#include <gtest/gtest.h>

#include <csignal>
#include <thread>

namespace muster {
namespace {

TEST(ForkedWorkers, ACrashOrAHangCostsOneJob) {
    std::vector<std::string> seen;
    const auto work = [](size_t job) {
        if (job == 1) std::raise(SIGKILL);
        if (job == 2) std::this_thread::sleep_for(std::chrono::hours(1));
        return std::string(job == 3 ? 1'000'000 : job, 'x');
    };
    runInForks(5, {.workers = 2, .timeoutSeconds = 1}, work, [&](size_t job, const JobOutcome& outcome) {
        EXPECT_EQ(job, seen.size());
        seen.push_back(outcome.kind == JobOutcome::Kind::Done ? std::to_string(outcome.message.size())
                                                              : outcome.message);
    });
    EXPECT_EQ(seen, (std::vector<std::string>{"0", "Killed", "no result after 1 s", "1000000", "4"}));
}

TEST(ForkedWorkers, AWorkerKeepsItsStateBetweenJobs) {
    std::string history;
    std::string last;
    runInForks(
        3, {.workers = 1}, [&](size_t job) { return history += std::to_string(job); },
        [&](size_t, const JobOutcome& outcome) { last = outcome.message; });
    EXPECT_EQ(last, "012");
    EXPECT_EQ(history, "");
}

TEST(Workers, OneThatEndsWithoutReadingCostsOneJob) {
    std::vector<std::string> seen;
    askWorkers(
        std::vector<std::string>{"sh", "-c", "exit 7"}, 3, {.workers = 2},
        [](size_t) { return std::string(4'000'000, 'x'); },
        [&](size_t, const JobOutcome& outcome) { seen.push_back(outcome.message); });
    EXPECT_EQ(seen, std::vector<std::string>(3, "exit code 7"));
    EXPECT_THROW(askWorkers(std::vector<std::string>{"/no/such/program"}, 1, {}, {}, {}), Refusal);
}

TEST(Workers, LargeMessagesArriveWholeAndInOrder) {
    std::vector<size_t> sizes;
    askWorkers(
        std::vector<std::string>{"sh", "-c", "exec cat <&3 >&4"}, 4, {.workers = 2},
        [](size_t job) { return std::string(job % 2 ? 0 : 3'000'000 + job, 'x'); },
        [&](size_t, const JobOutcome& outcome) { sizes.push_back(outcome.message.size()); });
    EXPECT_EQ(sizes, (std::vector<size_t>{3'000'000, 0, 3'000'002, 0}));
}

TEST(Serializing, CarriesAResult) {
    const Result sent{.status = Status::Findings,
                      .spirv = {1, 2, 3},
                      .diagnostics = {{.rule = "r", .notes = {{.location = {.line = 7}, .message = "é"}}}}};
    const std::string bytes = toBytes(sent);
    const auto received = fromBytes<Result>(bytes);
    EXPECT_EQ(received.status, Status::Findings);
    EXPECT_EQ(received.spirv, sent.spirv);
    EXPECT_EQ(received.diagnostics.at(0).notes.at(0).location.line, 7U);
    EXPECT_EQ(received.diagnostics.at(0).notes.at(0).message, "é");
    EXPECT_THROW(fromBytes<Result>(bytes.substr(0, bytes.size() - 1)), std::runtime_error);
    EXPECT_EQ(fromBytes<Source>(toBytes(Source{.contents = "text"})).contents, "text");
}

TEST(Files, WritesIntoNewFoldersAndLeavesNothingElse) {
    const TemporaryFolder folder;
    const std::string path = folder / "new folder/é.spv";
    EXPECT_TRUE(writeFileIfChanged(path, "one"));
    EXPECT_FALSE(writeFileIfChanged(path, "one"));
    EXPECT_TRUE(writeFileIfChanged(path, "two"));
    EXPECT_EQ(readFile(path), "two");
    EXPECT_EQ(expandFolders(std::vector{folder.path()}, [](const std::string&) { return true; }), std::vector{path});
    EXPECT_THROW(readFile(folder.path()), Refusal);
    EXPECT_THROW(writeFile(folder.path(), "x"), Refusal);
}

TEST(Processes, PassStreamsAndExitCodes) {
    const auto result = os::run(std::vector<std::string>{"sh", "-c", "cat; echo oops >&2; exit 3"}, "input");
    EXPECT_EQ(result.exitCode, 3);
    EXPECT_EQ(result.output, "input");
    EXPECT_EQ(result.errors, "oops\n");
    EXPECT_THROW(os::run(std::vector<std::string>{"/no/such/program"}), Refusal);
}

TEST(Files, PatternsMatchPlannedPaths) {
    EXPECT_TRUE(matchesPath("spv/**/*.spv", "spv/a.spv"));
    EXPECT_TRUE(matchesPath("./spv/**/*.spv", "spv/x/y/a.spv"));
    EXPECT_TRUE(matchesPath("a[1].spv", "a[1].spv"));
    EXPECT_FALSE(matchesPath("spv/*.spv", "spv/x/a.spv"));
    EXPECT_FALSE(matchesPath("spv/**/b*", "spv/b/a"));
}

TEST(Text, SuggestsOnlyCloseNames) {
    const std::vector<std::string> names{"sources", "defines"};
    EXPECT_EQ(nearestName("Source", names), "sources");
    EXPECT_EQ(nearestName("xyzzy", names), "");
}

} // namespace
} // namespace muster
