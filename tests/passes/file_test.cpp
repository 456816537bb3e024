// Each file in cases/ is compiled and validated, and its code is compared with the .expected file beside it. Comments
// in it give the flags ("flags: -O") and say what the case is about ("has 2: OpPhi"), so that rewriting the expected
// file can't hide a regression. A comment such as "passes: inline promote" runs only those passes, each once.
#include "frontend/frontend.hpp"
#include "ir/writer.hpp"
#include "pipeline/pass_list.hpp"
#include "pipeline/validation.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/spirv_tools.hpp"

#include <gtest/gtest.h>
#include <muster/muster.hpp>

namespace muster {
namespace {

std::vector<std::string> caseFiles() {
    const std::string folder = test::sourcePath("tests/passes/cases");
    return expandFolders({&folder, 1}, [](const std::string& path) { return extension(path) != ".expected"; });
}

void applyFlag(Options& options, const std::string& flag) {
    const size_t equals = flag.find('=');
    if (flag == "-O")
        options.level = Level::O2;
    else if (flag == "-O0")
        options.level = Level::O0;
    else if (flag == "--instrument")
        options.instrument = true;
    else if (flag == "--legalize-hlsl")
        options.legalize = true;
    else if (flag == "--preserve-bindings")
        options.preserveBindings = true;
    else if (flag == "--preserve-interface")
        options.preserveInterface = true;
    else if (flag == "--preserve-spec-constants")
        options.preserveSpecConstants = true;
    else if (flag.starts_with("vulkan"))
        options.targetEnv = flag;
    else if (equals != std::string::npos)
        options.frozenSpecValues.push_back({static_cast<uint32_t>(std::stoul(flag)), flag.substr(equals + 1)});
    else
        FAIL() << "unknown flag " << flag;
}

/// Without the names, types and constants, which the friendly ids spell out.
std::string codeOf(const std::string& disassembly) {
    std::string code;
    for (const std::string_view line : split(disassembly, '\n')) {
        const auto mentions = [&](const char* text) { return line.find(text) != std::string_view::npos; };
        if (!line.empty() && !mentions("Name %") && !mentions("= OpType") && !mentions("= OpConstant ") &&
            !mentions("OpSource"))
            code += std::string(line) + "\n";
    }
    return code;
}

/// The passes come from the pipeline's own list, at -O, so they must be named in its order.
std::vector<uint32_t> runAlone(const std::string& path, Options options, std::span<const std::string> passes) {
    options.level = Level::O2;
    options.check = false;
    const frontend::Translation translation = frontend::translate(Source{path}, options, frontend::Role::Shader);
    Module module;
    const LinkInput input = readLinkInput(module, translation.words, {path, false}, LinkInput::Role::Shader, false);
    Result result;
    PassRunner runner(options, result);
    runner.runOnly(passes);
    runPasses(module, {.sources = {}, .inputs = {&input, 1}, .options = options}, runner, result);
    EXPECT_TRUE(runner.stillToRun().empty()) << "the pipeline never comes to " << runner.stillToRun().front();
    std::vector<uint32_t> words = writeModule(module);
    EXPECT_EQ(validationError(words, options.targetEnv).value_or(""), "");
    return words;
}

class PassCase : public testing::TestWithParam<std::string> {};

TEST_P(PassCase, GivesTheExpectedCode) {
    Options options;
    std::vector<std::pair<size_t, std::string>> counts;
    std::vector<std::string> passes;
    const std::string text = readFile(GetParam());
    for (std::string_view line : split(text, '\n')) {
        if (!line.starts_with("//") && !line.starts_with(';')) continue;
        line = trim(line.substr(line.find_first_of(' ') == std::string_view::npos ? line.size() : line.find(' ')));
        if (line.starts_with("flags: "))
            for (const std::string_view flag : split(line.substr(7), ' ')) applyFlag(options, std::string(flag));
        if (line.starts_with("passes: "))
            for (const std::string_view name : split(line.substr(8), ' ')) passes.emplace_back(name);
        if (line.starts_with("has "))
            counts.emplace_back(std::stoul(std::string(line.substr(4))), line.substr(line.find(':') + 2));
    }
    const Result result =
        passes.empty() ? compile(Source{GetParam()}, options) : Result{.spirv = runAlone(GetParam(), options, passes)};
    ASSERT_EQ(result.status, Status::Ok) << result.diagnostics.back().message;
    const std::string code = codeOf(test::disassemble(result.spirv));
    ASSERT_FALSE(counts.empty()) << "the case doesn't say what it is about";
    for (const auto& [count, needle] : counts)
        EXPECT_EQ(test::occurrences(code, needle), count) << needle << " in\n" << code;
    test::expectFileHolds(GetParam() + ".expected", code);
}

INSTANTIATE_TEST_SUITE_P(Files, PassCase, testing::ValuesIn(caseFiles()), [](const auto& each) {
    std::string name = fileName(folderOf(each.param)) + "_" + fileName(each.param);
    return name.substr(0, name.find('.'));
});

} // namespace
} // namespace muster
