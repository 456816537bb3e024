#include "frontend/slang/slangc.hpp"

#include "frontend/flags.hpp"
#include "frontend/slang/file_system.hpp"
#include "frontend/slang/precompile.hpp"
#include "frontend/slang/session.hpp"
#include "frontend/target.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace muster::frontend {
namespace {

uint32_t fieldNumber(std::string_view field) {
    uint32_t number = 0;
    std::from_chars(field.data(), field.data() + field.size(), number);
    return number;
}

/// A record is: code, kind, file, line, column, end line, end column, message; separated by tabs.
std::vector<Diagnostic> parseSlangLog(std::string_view log, const std::string& path) {
    std::vector<Diagnostic> diagnostics;
    std::string* latest = nullptr;
    for (const std::string_view line : split(log, '\n')) {
        const auto fields = split(line, '\t');
        if (fields.size() < 8) { // The rest of a message, or one from before Slang has read its flags.
            if (trim(line).empty()) continue;
            if (latest)
                latest->append(" ").append(trim(line));
            else
                latest = &diagnostics.emplace_back(sourceDiagnostic(Severity::Error, {.file = path}, line)).message;
            continue;
        }
        const std::string_view kind = fields[1];
        const std::string_view message = trim(line.substr(static_cast<size_t>(fields[7].data() - line.data())));
        Location location{
            .file = std::string(fields[2]), .line = fieldNumber(fields[3]), .column = fieldNumber(fields[4])};
        if (location.line == 0) location = {.file = path};
        if (location.file == "command line") location = {};
        const bool onlyConcludes =
            message.starts_with("import of module 'muster_library'") || message == "compilation ceased";
        if (message.empty() || (onlyConcludes && !diagnostics.empty())) continue;
        if (kind == "span" && latest) { // The same place, in more words.
            *latest = message.size() >= latest->size() ? std::string(message) : fmt::format("{}: {}", *latest, message);
        } else if ((kind.starts_with("note") || kind.starts_with("span")) && !diagnostics.empty()) {
            latest = &diagnostics.back().notes.emplace_back(Note{std::move(location), std::string(message)}).message;
        } else {
            const Severity severity = kind.ends_with("error") ? Severity::Error : Severity::Warning;
            latest = &diagnostics.emplace_back(sourceDiagnostic(severity, std::move(location), message)).message;
        }
    }
    std::set<std::string> seen; // Slang lays a program out more than once, and warns each time.
    std::erase_if(diagnostics, [&](const Diagnostic& each) {
        return !seen.insert(fmt::format("{}:{}:{}", each.location.file, each.location.line, each.message)).second;
    });
    return diagnostics;
}

/// A stage alone means the function `main`, unless the source marks entry points of other names.
bool namesOneEntryPoint(const Request& request) {
    const auto has = [&](const char* text) { return request.text().find(text) != std::string::npos; };
    return !request.entry.empty() || (request.stage != Stage::Unknown && (has(" main(") || !has("[shader(")));
}

bool holds(const std::vector<std::string>& arguments, std::string_view word) {
    return std::find(arguments.begin(), arguments.end(), word) != arguments.end();
}

SlangPointer<ISlangBlob> compileEntryPoints(const SlangSession& session, ISlangFileSystem& files,
                                            std::span<const char* const> arguments, std::string& log) {
    slang::ICompileRequest* created = nullptr;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // It is what slangc itself uses.
    if (SLANG_FAILED(session->createCompileRequest(&created))) return nullptr;
#pragma GCC diagnostic pop
    const SlangPointer<slang::ICompileRequest> compiler(created);
    compiler->setFileSystem(&files);
    compiler->setDiagnosticCallback([](const char* text, void* to) { static_cast<std::string*>(to)->append(text); },
                                    &log);
    ISlangBlob* code = nullptr;
    if (SLANG_SUCCEEDED(compiler->processCommandLineArguments(arguments.data(), static_cast<int>(arguments.size()))) &&
        SLANG_SUCCEEDED(compiler->compile()) && SLANG_FAILED(compiler->getTargetCodeBlob(0, &code)))
        compiler->getEntryPointCodeBlob(0, 0, &code);
    return SlangPointer<ISlangBlob>(code);
}

Translation runInSession(const Request& request, const std::vector<std::string>& arguments, bool withGlslModule) {
    std::vector<const char*> pointers;
    pointers.reserve(arguments.size());
    for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

    const SlangSession session(withGlslModule);
    SlangFileSystem fileSystem(request.files);
    std::string log;
    const auto code = request.role == Role::Library ? precompileModule(request, session, fileSystem, pointers, log)
                                                    : compileEntryPoints(session, fileSystem, pointers, log);
    Translation result;
    if (code)
        result.words =
            wordsOfBinary({static_cast<const char*>(code->getBufferPointer()), code->getBufferSize()}, request.path);
    if (fileSystem.failure) std::rethrow_exception(fileSystem.failure);
    result.diagnostics = parseSlangLog(log, request.path);
    return result;
}

} // namespace

std::vector<std::string> slangcArguments(const Request& request) {
    const Options& options = request.options;
    std::vector<std::string> arguments{"-enable-machine-readable-diagnostics", "-target", "spirv", "-O0"};
    // slangc's default, which is not the API's.
    if (!holds(options.frontEnd.flags, "-matrix-layout-row-major"))
        arguments.emplace_back("-matrix-layout-column-major");
    if (request.wantsLines()) arguments.emplace_back(options.debugInfo ? "-g2" : "-g1");
    if (const auto target = requestedTarget(options))
        arguments.insert(arguments.end(), {holds(options.frontEnd.flags, "-profile") ? "-capability" : "-profile",
                                           fmt::format("spirv_1_{}", target->spirv)});
    for (const Define& define : lastDefines(options))
        arguments.push_back(fmt::format("-D{}={}", define.name, define.value));
    for (const std::string& folder : options.frontEnd.includeDirectories)
        arguments.insert(arguments.end(), {"-I", folder});
    arguments.insert(arguments.end(), {"-I", std::string(builtInFolder)});
    return arguments;
}

Translation runSlangc(const Request& request, const std::vector<std::string>& arguments) {
    const bool glslSyntax = holds(arguments, "-allow-glsl");
    Translation result = runInSession(request, arguments, glslSyntax);
    const auto missesGlsl = [](const Diagnostic& each) {
        return lowerCase(each.message).find("glsl") != std::string::npos;
    };
    if (!glslSyntax && result.words.empty() &&
        std::any_of(result.diagnostics.begin(), result.diagnostics.end(), missesGlsl))
        return runInSession(request, arguments, true);
    return result;
}

Translation translateSlang(const Request& request) {
    std::vector<std::string> arguments = slangcArguments(request);
    if (request.role == Role::Shader)
        arguments.insert(arguments.end(), {"-lang", request.language == Language::Hlsl ? "hlsl" : "slang",
                                           request.path.starts_with('-') ? "./" + request.path : request.path});
    const std::vector<std::string>& flags = request.options.frontEnd.flags;
    if (request.role == Role::Shader && !holds(flags, "-entry") && namesOneEntryPoint(request)) {
        arguments.insert(arguments.end(), {"-entry", request.entry.empty() ? "main" : request.entry});
        if (request.stage != Stage::Unknown)
            arguments.insert(arguments.end(), {"-stage", std::string(nameOfStage(request.stage))});
    }
    for (const auto flag : flagsFor(Tool::Slang, flags)) arguments.insert(arguments.end(), flag.begin(), flag.end());
    return runSlangc(request, arguments);
}

} // namespace muster::frontend
