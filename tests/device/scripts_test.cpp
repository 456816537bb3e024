// Every script must pass at every level, under the validation layers.
#include "device/script/script.hpp"
#include "support/files.hpp"
#include "tests/device/samples.hpp"
#include "tests/support/paths.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace muster::test {
namespace {

std::vector<std::string> allScripts() {
    const std::string folders[] = {sourcePath("tests/device/exec"), sourcePath("tests/device/scripts"),
                                   sourcePath("shaders/conformance")};
    return expandFolders(folders, [](const std::string& path) { return extension(path) == ".amber"; });
}

class Script : public testing::TestWithParam<std::string> {};

TEST_P(Script, PassesAtEveryLevel) {
    for (const Level level : {Level::O0, Level::O1, Level::O2}) {
        device::RunOptions options = onLavapipe();
        options.compile.level = level;
        const device::Outcome outcome = device::runScriptFile(GetParam(), options);
        EXPECT_TRUE(outcome.passed()) << "at -O" << static_cast<int>(level) - 1 << "\n" << outcome.text();
    }
}

TEST_P(Script, PassesOnTheReferenceDeviceUnlessItDraws) {
    const bool draws = std::ranges::any_of(device::parseScript(GetParam(), readFile(GetParam())).pipelines,
                                           [](const device::Pipeline& each) { return each.graphics.has_value(); });
    const device::Outcome outcome =
        device::runScriptFile(GetParam(), {.compile = {.level = Level::O0}, .device = {.selector = "reference"}});
    EXPECT_EQ(outcome.kind, draws ? device::Outcome::Kind::Skipped : device::Outcome::Kind::Passed) << outcome.text();
}

INSTANTIATE_TEST_SUITE_P(Device, Script, testing::ValuesIn(allScripts()), [](const auto& each) {
    const std::string name = fileName(each.param);
    return name.substr(0, name.find('.'));
});

} // namespace
} // namespace muster::test
