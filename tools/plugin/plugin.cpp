// Stands in for libslang-glslang as Slang's SPIR-V optimizer.
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "tools/plugin/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::plugin {
namespace {

constexpr std::string_view pipedName = "<stdin>";

/// Slang takes "ERROR: file:line: text" for an error, and any line that it can't parse so for a note.
std::string errorLine(std::string_view file, std::string_view line, std::string_view text) {
    return fmt::format("ERROR: {}:{}: {}\n", file, line, text);
}

std::string translateMessage(std::string_view message) {
    constexpr std::string_view errorLabel = ": error: ";
    const size_t label = std::min({message.find(errorLabel), message.find(": note: "), message.find(": warning: ")});
    if (label == std::string_view::npos) return fmt::format("{}\n", message);
    std::string_view place = message.substr(0, label);
    const std::string_view text = message.substr(message.find(' ', label + 2) + 1);
    const auto parts = split(place, ':');
    const bool hasLine = parts.size() > 1 && parts[1].find_first_not_of("0123456789") == std::string_view::npos;
    if (place.starts_with(pipedName)) place = trim(place.substr(std::min(place.size(), pipedName.size() + 1)));

    const bool isError = message.substr(label).starts_with(errorLabel);
    if (hasLine && isError) return errorLine(parts[0], parts[1], text);
    if (hasLine) return fmt::format("{}({}): {}\n", parts[0], parts[1], text);
    const std::string placed =
        place.empty() || place == "muster" ? std::string(text) : fmt::format("{} ({})", text, place);
    return isError ? errorLine("muster", "0", placed) : placed + "\n";
}

std::string translateMessages(const os::ProcessResult& result) {
    std::string report;
    for (const std::string_view line : split(result.errors, '\n'))
        if (!line.empty() && line[0] != ' ') report += translateMessage(line); // The others are excerpts.
    if (result.errors.find(", word ") != std::string::npos) report += "give slangc -g1 to see files and lines here\n";
    if (report.find("ERROR: ") == std::string::npos)
        report += errorLine("muster", "0", fmt::format("muster ended with exit code {}", result.exitCode));
    return report;
}

int optimize(const CompileRequest& request) noexcept {
    std::string report;
    try {
        if (request.action != optimizeAction)
            throw std::runtime_error("muster serves as Slang's SPIR-V optimizer only; give its folder to "
                                     "-spirv-opt-path, and to no other flag");
        // -g keeps the debug information that Slang was asked for, and adds none.
        std::vector<std::string> command{joinPath(folderOf(folderOf(folderOf(os::ownPath()))), "bin/muster"),
                                         "compile",
                                         "-",
                                         "-x",
                                         "spirv",
                                         "-o",
                                         "-",
                                         "-g",
                                         request.optimizationLevel == 0 ? "-O0" : "-O"};
        if (request.size >= sizeof request)
            command.insert(command.end(), request.flags, request.flags + request.flagCount);
        const os::ProcessResult result = os::run(command, {request.inputBegin, request.inputEnd});
        if (result.exitCode == 0) {
            request.receiveOutput(result.output.data(), result.output.size(), request.outputUserData);
            return 0;
        }
        report = translateMessages(result);
    } catch (const std::exception& error) {
        report = errorLine("muster", "0", error.what());
    }
    if (request.receiveDiagnostics)
        request.receiveDiagnostics(report.data(), report.size(), request.diagnosticsUserData);
    return 1;
}

/// Slang also asks its optimizer to link, validate and disassemble. That goes on to the library that this one stands
/// in for, which has our file name and lies beside the caller.
template <class... Arguments>
bool callOriginal(const void* caller, const char* name, Arguments... arguments) noexcept {
    try {
        const std::string ownName = fileName(os::pathOfCode(reinterpret_cast<void*>(&optimize)));
        const os::SharedLibrary original(joinPath(folderOf(os::pathOfCode(caller)), ownName), "");
        auto* function = original.function<bool(Arguments...)>(name);
        return function && function(arguments...);
    } catch (const std::exception& error) {
        fmt::print(stderr, "muster: error: {} needs Slang's own library: {}\n", name, error.what());
        return false;
    }
}

} // namespace

extern "C" {

int glslang_compile_1_1(const CompileRequest* request) { return optimize(*request); }
int glslang_compile_1_2(const CompileRequest* request) { return optimize(*request); }
int glslang_compile_1_3(const CompileRequest* request) { return optimize(*request); }

int glslang_linkSPIRV(void* request) { return callOriginal(__builtin_return_address(0), __func__, request); }
bool glslang_validateSPIRV(const uint32_t* words, int count) {
    return callOriginal(__builtin_return_address(0), __func__, words, count);
}
bool glslang_disassembleSPIRV(const uint32_t* words, int count) {
    return callOriginal(__builtin_return_address(0), __func__, words, count);
}
}

} // namespace muster::plugin
