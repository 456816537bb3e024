#include "driver/server/warm_front_ends.hpp"

#include "diagnostics/refusal.hpp"
#include "driver/server/messages.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "support/workers/local_socket.hpp"
#include "support/workers/server.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

namespace muster::driver {
namespace {

using frontend::Compiler;

std::string nameOfCompiler(Compiler compiler) { return compiler == Compiler::Slang ? "slang" : "glslang"; }

/// What the loader, Slang, the sanitizers and `limitsOfServer` read. A server gets no other variable.
std::vector<std::string> environmentOfServer(Compiler compiler, const std::string& library) {
    std::vector<std::string> variables = os::wholeEnvironment();
    std::erase_if(variables, [](const std::string& variable) {
        return !variable.starts_with("LD_") && !variable.starts_with("SLANG_") &&
               !variable.starts_with("MUSTER_SERVER_IDLE=") && !variable.starts_with("MUSTER_SERVER_MEMORY=") &&
               variable.find("SAN_OPTIONS=") == std::string::npos;
    });
    std::ranges::sort(variables);
    if (compiler == Compiler::Slang) variables.push_back("MUSTER_SLANG_LIBRARY=" + library);
    return variables;
}

ServerLimits limitsOfServer() {
    const auto numberIn = [](const char* variable) {
        return std::min(std::strtod(os::environmentVariable(variable).c_str(), nullptr), 1e9);
    };
    ServerLimits limits;
    if (const double seconds = numberIn("MUSTER_SERVER_IDLE"); seconds > 0) limits.idleSeconds = seconds;
    if (const double mebibytes = numberIn("MUSTER_SERVER_MEMORY"); mebibytes >= 1)
        limits.workerBytes = static_cast<uint64_t>(mebibytes) << 20;
    return limits;
}

/// The name stands for all that could make one server's results differ from another's.
ServerLaunch launchOf(Compiler compiler) {
    std::string library = frontend::libraryOf(compiler);
    if (!folderOf(library).empty()) library = joinPath(canonicalPath(folderOf(library)), fileName(library));
    ServerLaunch launch{.environment = environmentOfServer(compiler, library)};
    const std::string identity = fmt::format("{}\n{}\n{}\n{}", os::identityOfProcess(), library,
                                             os::identityOfFile(library), fmt::join(launch.environment, "\n"));
    launch.name = nameOfCompiler(compiler) + "-" + contentHash(identity).substr(0, 16);
    launch.command = {os::ownPath(), std::string(serverFlag), nameOfCompiler(compiler), launch.name};
    return launch;
}

/// With these of slangc's flags, Slang goes to the disk by itself, or changes its global session for good.
bool tiesSlangToThisProcess(const std::string& word) {
    const bool namesTool = word.starts_with('-') && word.ends_with("-path");
    return word == "-o" || word == "-r" || word == "-default-downstream-compiler" || word == "-emit-spirv-via-glsl" ||
           namesTool || word.starts_with("-X") || word.starts_with("-report-") || word.ends_with(".slang-module") ||
           word.ends_with(".slang-lib");
}

/// A question is one of these letters and a path.
enum class FileQuestion : char { Read = 'r', IsFolder = 'f', CanonicalPath = 'c' };

/// Empty for "no", and otherwise a plus sign and the text.
std::string replyAboutFile(std::string_view question, const IncludeCallback& include) {
    const std::string path(question.substr(1));
    const auto kind = static_cast<FileQuestion>(question[0]);
    if (kind == FileQuestion::IsFolder) return isFolder(path) ? "+" : "";
    if (kind == FileQuestion::CanonicalPath) return "+" + canonicalPath(path);
    std::optional<std::string> text = include ? include(path) : std::nullopt;
    if (!text) text = readFileIfPresent(path);
    return text ? "+" + *text : "";
}

frontend::Disk diskOfClient(const Correspondent& client) {
    const auto ask = [&client](FileQuestion kind, const std::string& path) {
        const std::string reply = client(static_cast<char>(kind) + path);
        return reply.empty() ? std::nullopt : std::optional(reply.substr(1));
    };
    return {.readFileIfPresent = [=](const std::string& path) { return ask(FileQuestion::Read, path); },
            .isFolder = [=](const std::string& path) { return ask(FileQuestion::IsFolder, path).has_value(); },
            .canonicalPath =
                [=](const std::string& path) { return ask(FileQuestion::CanonicalPath, path).value_or(path); }};
}

/// Any exception but a refusal of the source ends the worker, and so leaves the job to the client.
std::string translateForClient(std::string_view bytes, const Correspondent& client) {
    TranslationRequest request = unpackTranslationRequest(bytes);
    TranslationResponse response;
    request.options.frontEnd.sideFile = [&](const std::string& name, std::string contents) {
        response.sideFiles.push_back({name, std::move(contents)});
    };
    try {
        response.translation =
            frontend::translateContents(std::move(request.source), request.options, request.role, diskOfClient(client));
    } catch (const Refusal& refusal) {
        if (hasRule(refusal.diagnostic, RuleId::MissingLibrary)) std::_Exit(2); // The client's own may load.
        response.refusal = refusal.diagnostic;
    }
    return packTranslationResponse(response);
}

} // namespace

bool wantsServers() { return os::environmentVariable("MUSTER_SERVER") != "0"; }

std::optional<frontend::Translation> translateInServer(Compiler compiler, const Source& source, const Options& options,
                                                       frontend::Role role, double secondsInQueue) {
    if (std::ranges::any_of(options.frontEnd.slangcArguments, tiesSlangToThisProcess)) return std::nullopt;
    // Slang looks a library's path up on the disk by itself, and needs a new session for it anyway.
    if (compiler == Compiler::Slang && role == frontend::Role::Library) return std::nullopt;
    TranslationRequest request{source, options, role};
    request.options.libraries.clear();
    request.options.acceptedFindings.clear();
    std::optional<std::string> bytes;
    try {
        bytes =
            askServer(launchOf(compiler), packTranslationRequest(request), secondsInQueue,
                      [&](std::string_view question) { return replyAboutFile(question, options.frontEnd.include); });
    } catch (const Refusal&) {
        return std::nullopt; // A file that can't be read. The front end knows what to say about that.
    }
    if (!bytes) return std::nullopt;
    TranslationResponse response = unpackTranslationResponse(*bytes);
    if (response.refusal) throw Refusal(std::move(*response.refusal));
    if (options.frontEnd.sideFile)
        for (auto& [name, contents] : response.sideFiles) options.frontEnd.sideFile(name, std::move(contents));
    return std::move(response.translation);
}

// The arguments are the flag, the compiler and the server's name. A server also gets its socket.
void runServerPart(std::span<const std::string> arguments) {
    if (arguments[0] == serverFlag && arguments.size() == 4) {
        const std::vector<std::string> worker{os::ownPath(), std::string(serverWorkerFlag), arguments[1], arguments[2]};
        runServer(arguments[3], worker, limitsOfServer());
    }
    // The program or the front end may have been replaced since the server started.
    if (arguments.size() == 3 &&
        launchOf(arguments[1] == "slang" ? Compiler::Slang : Compiler::Glslang).name == arguments[2])
        serveClients(limitsOfServer(), translateForClient);
    std::_Exit(2);
}

} // namespace muster::driver
