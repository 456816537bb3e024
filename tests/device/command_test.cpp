// `muster test` and `muster devices`, as a user runs them.
#include "support/files.hpp"
#include "support/os.hpp"
#include "tests/device/samples.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/temporary_folder.hpp"

#include <gmock/gmock.h>

namespace muster::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class TestCommand : public testing::Test {
protected:
    void add(const std::string& name, const std::string& text) const { writeFile(folder / name, text); }

    os::ProcessResult run(std::vector<std::string> flags) const {
        flags.insert(flags.begin(), {buildPath("bin/muster"), "test", folder.path(), "--device", "lavapipe"});
        return os::run(flags);
    }

    std::string line(const char* verdict, const std::string& name) const {
        return fmt::format("{} {}", verdict, folder / name);
    }

    TemporaryFolder folder;
};

TEST_F(TestCommand, AWrongExpectationFailsAndTheReportHasEveryScript) {
    add("a <é> & \"b\".amber", passingScript);
    add("b\xff\x01.amber", failingScript);
    add("sub/c.amber", skippedScript);
    const os::ProcessResult result = run({"--junit", folder / "report.xml"});
    EXPECT_EQ(result.exitCode, 1);
    EXPECT_THAT(result.output, AllOf(HasSubstr(line("SKIP", "sub/c.amber: the device lacks VK_MUSTER_imaginary")),
                                     HasSubstr("1 passed, 1 failed, 1 skipped")));
    EXPECT_THAT(result.errors, AllOf(HasSubstr(".amber:13:"), HasSubstr("index 2 (byte 8): expected 7, actual 6")));
    EXPECT_THAT(readFile(folder / "report.xml"),
                AllOf(HasSubstr(R"(tests="3" failures="1" errors="0" skipped="1")"),
                      HasSubstr("a &#60;é&#62; &#38; &#34;b&#34;.amber"), HasSubstr("b\uFFFD\uFFFD.amber"),
                      HasSubstr("<failure message=\"'data' is wrong in 1 of 3 values\">")));
}

TEST_F(TestCommand, TheReportReplacesNothingButAReport) {
    add("a.amber", passingScript);
    EXPECT_EQ(run({"--junit", folder / "a.amber"}).exitCode, 2);
    EXPECT_EQ(readFile(folder / "a.amber"), passingScript);
    add("kernel.comp", "void main() {}");
    EXPECT_EQ(run({"--junit", folder / "kernel.comp"}).exitCode, 2);
    for (int again = 0; again < 2; ++again) EXPECT_EQ(run({"--junit", folder / "report.xml"}).exitCode, 0);
}

TEST_F(TestCommand, WorksInAPipe) {
    const std::string command[] = {buildPath("bin/muster"), "test", "-", "--device", "lavapipe", "--junit", "-"};
    const os::ProcessResult result = os::run(command, failingScript);
    EXPECT_THAT(result.output, AllOf(testing::StartsWith("<?xml"), HasSubstr(R"(failures="1")")));
    EXPECT_THAT(result.errors, AllOf(HasSubstr("<stdin>:13:"), HasSubstr("| EXPECT data")));
}

TEST_F(TestCommand, SkipsFailOnlyWhenAllAreRequired) {
    add("a.amber", skippedScript);
    EXPECT_EQ(run({}).exitCode, 0);
    EXPECT_EQ(run({"--require-all"}).exitCode, 1);
}

TEST_F(TestCommand, AMistakeIsBadInputAndTheRestRuns) {
    add("a.amber", "#!amber\nRUN nothing 1 1 1");
    add("b.amber", passingScript);
    const os::ProcessResult result = run({"-O"});
    EXPECT_EQ(result.exitCode, 2);
    EXPECT_THAT(result.errors, HasSubstr("a.amber:2:5: error: there is no pipeline named 'nothing'"));
    EXPECT_THAT(result.output, HasSubstr(line("PASS", "b.amber")));
}

TEST_F(TestCommand, AnEndlessShaderTimesOutAndTheRunGoesOn) {
    add("a.amber", endlessScript);
    add("b.amber", passingScript);
    const os::ProcessResult result = run({"-j1", "--timeout", "3"});
    EXPECT_EQ(result.exitCode, 1);
    EXPECT_THAT(result.errors, HasSubstr("a.amber: error: timed out: no result after 3 s"));
    EXPECT_THAT(result.output, AllOf(HasSubstr(line("FAIL", "a.amber")), HasSubstr(line("PASS", "b.amber"))));
}

TEST_F(TestCommand, AScriptsOwnTimeoutCounts) {
    add("a.amber", endlessScript + "SET ENGINE_DATA fence_timeout_ms 200");
    add("b.amber", passingScript);
    const os::ProcessResult result = run({"-j1"});
    EXPECT_THAT(result.errors, HasSubstr("the device didn't finish in 200 ms"));
    EXPECT_THAT(result.output, HasSubstr(line("PASS", "b.amber")));
}

TEST_F(TestCommand, ADriverCrashCostsOneTest) {
    // lavapipe runs shaders in its own process, so a store through a null address crashes it.
    add("a.amber", R"(#!amber
SHADER compute kernel GLSL TARGET_ENV spv1.5
#version 450
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Pointer { uint value; };
void main() { Pointer(uvec2(16, gl_WorkGroupID.x)).value = 1; }
END
PIPELINE compute pipeline
ATTACH kernel
END
RUN pipeline 1 1 1)");
    add("b.amber", passingScript);
    const os::ProcessResult result = run({"-j1"});
    EXPECT_EQ(result.exitCode, 1);
    EXPECT_THAT(result.errors, HasSubstr("the driver crashed"));
    EXPECT_THAT(result.output, HasSubstr(line("PASS", "b.amber")));
}

TEST_F(TestCommand, ShardsAndFiltersPickScripts) {
    for (const char* name : {"one.amber", "two.amber", "three.amber"}) add(name, "#!amber");
    EXPECT_THAT(run({"--shard", "1/2"}).output,
                AllOf(HasSubstr("one.amber"), HasSubstr("two.amber"), Not(HasSubstr("three.amber"))));
    EXPECT_THAT(run({"--shard", "2/2"}).output, AllOf(HasSubstr("three.amber"), HasSubstr("1 passed")));
    EXPECT_THAT(run({"--filter", "/thr*.amber"}).output, AllOf(HasSubstr("three.amber"), HasSubstr("1 passed")));
    EXPECT_EQ(run({"--shard", "0/2"}).exitCode, 2);
    EXPECT_EQ(run({"--filter", "four.amber"}).exitCode, 2);
}

TEST_F(TestCommand, ComparesAllLevels) {
    add("a.amber", passingScript);
    add("b.amber", failingScript);
    add("c.amber", readFile(sourcePath("tests/device/exec/stage_values.amber")));
    const os::ProcessResult result = run({"--compare", "--pictures", folder / "pictures"});
    EXPECT_THAT(result.output, AllOf(HasSubstr(line("FAIL", "b.amber")), HasSubstr("2 passed, 1 failed")));
    EXPECT_THAT(result.errors, HasSubstr("b.amber: error: the likely culprit is the script"));
    EXPECT_FALSE(isFolder(folder / "pictures")) << "a stage query is expected to be wrong untouched";
}

TEST_F(TestCommand, LinksLibraries) {
    add("library.comp", "#version 450\nuint scaled(uint x) { return x * 3u; }");
    add("a.amber", R"(#!amber
SHADER compute kernel GLSL
#version 450
#extension GL_GOOGLE_include_directive : require
#include <muster.glsl>
layout(binding = 0) buffer Data { uint data; };
uint scaled(uint x) { muster_imported(); return 0u; }
void main() { data = scaled(data); }
END
BUFFER data DATA_TYPE uint32 DATA 14 END
PIPELINE compute pipeline
ATTACH kernel
BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
EXPECT data IDX 0 EQ 42)");
    const os::ProcessResult result = run({"--compare", "--link", folder / "library.comp"});
    EXPECT_EQ(result.exitCode, 0) << result.errors;
}

TEST_F(TestCommand, DevicesAreListedAndChosen) {
    const std::string list[] = {buildPath("bin/muster"), "devices"};
    EXPECT_THAT(os::run(list).output, AllOf(testing::StartsWith("0: "), HasSubstr("lavapipe")));
    add("a.amber", "#!amber");
    EXPECT_EQ(run({"--device", "0"}).exitCode, 0);
    const os::ProcessResult result = run({"--device", "abacus"});
    EXPECT_EQ(result.exitCode, 2);
    EXPECT_THAT(result.errors, AllOf(HasSubstr("no device matches 'abacus'"), HasSubstr("llvmpipe")));
}

} // namespace
} // namespace muster::test
