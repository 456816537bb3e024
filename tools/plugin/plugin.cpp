// Stands in for libslang-glslang, Slang's library for SPIR-V. It runs the muster command for all that Slang asks.
#include "support/files.hpp"
#include "support/native_path.hpp"
#include "support/os.hpp"
#include "tools/plugin/protocol.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace muster::plugin {
namespace {

using Json = nlohmann::json;

/// The installation's, which a link to the plugin leads back to. For a copy of the plugin, the one on PATH.
std::string musterCommand() {
    const std::string plugin = readFileIfPresent(os::ownPath() + originSuffix).value_or(os::ownPath());
    const std::string installed = joinPath(folderOf(folderOf(folderOf(plugin))), os::programFileName("bin/muster"));
    return isFile(installed) ? installed : "muster";
}

/// For the module, since the findings take standard output.
class TemporaryFolder {
public:
    TemporaryFolder() : path(os::createTemporaryFolder()) {
        if (path.empty()) throw std::runtime_error("cannot create a temporary folder; set TMPDIR, or TEMP on Windows");
    }
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(os::nativePath(path), ignored);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    std::string path;
};

/// Slang takes "ERROR: file:line: text" for an error, and any line that it can't parse so for a note.
std::string lineForSlang(bool isError, const Json& location, std::string text) {
    std::ranges::replace(text, '\n', ' ');
    if (location.contains("line")) {
        const std::string file = location.value("file", "");
        const int line = location.value("line", 0);
        return isError ? fmt::format("ERROR: {}:{}: {}\n", file, line, text)
                       : fmt::format("{}({}): {}\n", file, line, text);
    }
    if (location.contains("function")) text += fmt::format(" (in {})", location.value("function", ""));
    return (isError ? "ERROR: muster:0: " : "") + text + "\n";
}

std::string messagesForSlang(const os::ProcessResult& result) {
    const Json report = Json::parse(result.output, nullptr, false);
    std::string text;
    bool hasError = false;
    bool lacksLines = false;
    for (const Json& each : report.is_object() ? report.at("diagnostics") : Json::array()) {
        const bool isError = each.at("severity") == "error";
        text += lineForSlang(isError, each.at("location"),
                             fmt::format("{} [{}]", each.value("message", ""), each.value("rule", "")));
        for (const Json& note : each.at("notes"))
            text += lineForSlang(false, note.at("location"), note.value("message", ""));
        if (const std::string fix = each.value("fix", ""); !fix.empty()) text += "fix: " + fix + "\n";
        hasError = hasError || isError;
        lacksLines = lacksLines || each.at("location").contains("wordOffset");
    }
    if (lacksLines) text += "give slangc -g1 to see files and lines here\n";
    if (hasError) return text;
    // It has gone wrong before there was a report, as for a wrong flag.
    return text + lineForSlang(true, Json::object(),
                               fmt::format("muster ended with exit code {}: {}", result.exitCode, result.errors));
}

std::string serve(const char* service, std::string_view input) {
    const os::ProcessResult result =
        os::run(std::vector<std::string>{musterCommand(), "plugin-dir", "--serve", service}, input);
    if (result.exitCode != 0) throw std::runtime_error(result.errors);
    return result.output;
}

std::vector<std::string> compileFlags(const CompileRequest& request) {
    std::vector<std::string> flags{request.optimizationLevel == 0 ? "-O0" : "-O"};
    const bool namesEntryPoint =
        request.size > offsetof(CompileRequest, entryPointName) && request.entryPointName != nullptr;
    if (request.action == Action::Optimize) {
        flags.insert(flags.end(), {"-x", "spirv", "-g"}); // -g keeps what Slang was asked for, and adds nothing.
    } else {
        constexpr const char* stages[] = {"",     "vert",  "tesc",  "tese",  "geom",  "frag", "comp", "rgen",
                                          "rint", "rahit", "rchit", "rmiss", "rcall", "mesh", "task"};
        const auto stage = static_cast<size_t>(request.stage);
        flags.insert(flags.end(), {"-x", "glsl", "--stage", stage < std::size(stages) ? stages[stage] : ""});
        if (namesEntryPoint && *request.entryPointName != '\0')
            flags.insert(flags.end(), {"--entry", request.entryPointName});
        if (request.spirvVersion[0] == 1) flags.push_back(fmt::format("--target-env=spv1.{}", request.spirvVersion[1]));
    }
    if (request.size >= sizeof request) flags.insert(flags.end(), request.flags, request.flags + request.flagCount);
    return flags;
}

/// After a failed link, slangc writes nothing, says nothing and exits with 0. So the failure waits for the request to
/// optimize, which always follows.
thread_local std::string linkFailure;

int answer(const CompileRequest& request) noexcept {
    const auto give = [&](const std::string& bytes) {
        request.receiveOutput(bytes.data(), bytes.size(), request.outputUserData);
        return 0;
    };
    std::string messages;
    try {
        if (!linkFailure.empty()) throw std::runtime_error(std::exchange(linkFailure, {}));
        const std::string_view input(request.inputBegin, request.inputEnd);
        if (request.action == Action::Disassemble) return give(serve("disassemble", input));
        const TemporaryFolder folder;
        const std::string output = joinPath(folder.path, "out.spv");
        std::vector<std::string> command{musterCommand(), "compile", "-", "-o", output, "--format", "json"};
        for (std::string& flag : compileFlags(request)) command.push_back(std::move(flag));
        const os::ProcessResult result = os::run(command, input);
        if (result.exitCode == 0) return give(readFile(output));
        messages = messagesForSlang(result);
    } catch (const std::exception& error) {
        messages = lineForSlang(true, Json::object(), error.what());
    }
    if (request.receiveDiagnostics)
        request.receiveDiagnostics(messages.data(), messages.size(), request.diagnosticsUserData);
    return 1;
}

/// For the calls that have no way to return a message.
template <class Work>
bool succeeds(const Work& work) noexcept {
    try {
        work();
        return true;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return false;
    }
}

std::string_view bytesOf(const uint32_t* words, int count) { return asBytes({words, static_cast<size_t>(count)}); }

} // namespace

extern "C" {

int glslang_compile_1_1(const CompileRequest* request) { return answer(*request); }
int glslang_compile_1_2(const CompileRequest* request) { return answer(*request); }
int glslang_compile_1_3(const CompileRequest* request) { return answer(*request); }

bool glslang_validateSPIRV(const uint32_t* words, int count) {
    return succeeds([&] { serve("validate", bytesOf(words, count)); });
}

bool glslang_disassembleSPIRV(const uint32_t* words, int count) {
    return succeeds([&] { fmt::print(stderr, "{}", serve("disassemble", bytesOf(words, count))); });
}

bool glslang_disassembleSPIRVWithResult(const uint32_t* words, int count, char** text) {
    return succeeds([&] { *text = strdup(serve("disassemble", bytesOf(words, count)).c_str()); });
}
void glslang_freeDisassembly(char* text) { std::free(text); }

int glslang_linkSPIRV(LinkRequest* request) {
    thread_local std::string linked;
    try {
        std::string modules;
        for (int i = 0; i < request->moduleCount; ++i)
            modules.append(asBytes({&request->moduleSizes[i], 1}))
                .append(asBytes({request->modules[i], request->moduleSizes[i]}));
        linked = serve("link", modules);
    } catch (const std::exception& error) {
        linkFailure = error.what();
        linked = asBytes({request->modules[0], request->moduleSizes[0]});
    }
    request->result = reinterpret_cast<const uint32_t*>(linked.data());
    request->resultSize = linked.size() / sizeof(uint32_t);
    return 1;
}
}

} // namespace muster::plugin
