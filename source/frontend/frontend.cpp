#include "diagnostics/refusal.hpp"
#include "frontend/flags.hpp"
#include "frontend/languages.hpp"
#include "frontend/library.hpp"
#include "frontend/newer_extensions.hpp"
#include "frontend/remote.hpp"
#include "frontend/slang/session.hpp"
#include "frontend/target.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::frontend {
namespace {

[[maybe_unused, noreturn]] void refuseMissingTool(std::string_view tool, std::string_view option) {
    throw Refusal(RuleId::MissingLibrary, fmt::format("this muster was built without {}", tool),
                  fmt::format("give it SPIR-V, or build muster with -D{}=ON", option));
}

/// `Language::ByExtension` if nothing tells.
Language chooseLanguage(const Source& source, std::string_view bytes) {
    if (source.language != Language::ByExtension) return source.language;
    if (const Language named = languageOfPath(source.path); named != Language::ByExtension) return named;
    if (startsAsSpirv(bytes)) return Language::Spirv;
    return extension(source.path) == ".glsl" || source.stage != Stage::Unknown ? Language::Glsl : Language::ByExtension;
}

/// HLSL goes to Slang, except where muster stands in for a tool that has glslang read it.
bool goesToSlang(Language language, Role role, const Options& options) {
    if (language != Language::Hlsl || role == Role::Library)
        return language == Language::Slang || language == Language::Hlsl;
    return options.frontEnd.glslDefaults == GlslDefaults::Muster &&
           std::ranges::count(options.frontEnd.flags, "--hlsl-by-glslang") == 0;
}

bool isError(const Diagnostic& diagnostic) { return diagnostic.severity == Severity::Error; }

void applyWarningFlags(std::vector<Diagnostic>& diagnostics, const std::vector<std::string>& flags) {
    // No user can act on a warning about our own files, such as glslang's on a precision qualifier.
    std::erase_if(diagnostics, [](const Diagnostic& each) {
        return !isError(each) && each.location.file.starts_with(builtInFolder);
    });
    for (const auto flag : flagsFor(Tool::Muster, flags)) {
        if (flag[0] == "-w") std::erase_if(diagnostics, [](const Diagnostic& each) { return !isError(each); });
        if (flag[0] == "-Werror")
            for (Diagnostic& each : diagnostics) each.severity = Severity::Error;
    }
}

Translation translateText(const Request& request) {
    Translation result = request.language == Language::SpirvAssembly                    ? assemble(request)
                         : goesToSlang(request.language, request.role, request.options) ? translateSlang(request)
                                                                                        : translateGlsl(request);
    result.fromSource = request.language != Language::SpirvAssembly;
    result.dependencies = request.files.included();
    applyWarningFlags(result.diagnostics, request.options.frontEnd.flags);
    if (result.words.empty() && !result.needsNoModule &&
        std::none_of(result.diagnostics.begin(), result.diagnostics.end(), isError))
        result.diagnostics.push_back(
            sourceDiagnostic(Severity::Error, {.file = request.path}, "the front end gave no code and no reason"));

    const auto lastError = std::find_if(result.diagnostics.rbegin(), result.diagnostics.rend(), isError);
    if (lastError != result.diagnostics.rend()) {
        result.words.clear();
        if (lastError->fix.empty())
            lastError->fix = "correct the source, or give the -D, -I and --target-env flags that it is built with";
    }
    return result;
}

Delegate& currentDelegate() {
    static Delegate delegate;
    return delegate;
}

const GlslFrontEnd& glslFrontEnd() {
#ifdef MUSTER_GLSL_MODULE
    static const os::SharedLibrary library(
        libraryOf(Compiler::Glslang),
        "install muster again: its folder lib/muster must be beside its bin, or libmuster");
    return *library.function<const GlslFrontEnd*()>("muster_glsl_front_end")();
#else
    refuseMissingTool("glslang", "MUSTER_WITH_GLSLANG");
#endif
}

} // namespace

Translation translateGlsl(const Request& request) { return glslFrontEnd().translate(request); }
std::string glslangBanner() { return glslFrontEnd().banner(); }
std::string glslangBareVersion() { return fmt::format("{}:{}", glslFrontEnd().generatorVersion(), glslangVersion()); }
std::string glslangLimits(GlslDefaults tool) { return glslFrontEnd().limits(tool); }
std::string glslangListing(std::span<const uint32_t> words) { return glslFrontEnd().listing(words); }

#ifdef MUSTER_GLSL_MODULE
std::string glslangVersion() { return glslFrontEnd().version(); }
#else
std::string glslangVersion() { return "not built in"; }
#endif
#ifndef MUSTER_WITH_SLANG
Translation translateSlang(const Request&) { refuseMissingTool("Slang", "MUSTER_WITH_SLANG"); }
std::string slangVersion() { return "not built in"; }
#endif

Diagnostic lackOfEntryPoint(Location location) {
    return diagnose(RuleId::NoEntryPoint, "this source has no entry point",
                    "define main, or in Slang and HLSL give --entry and --stage; compile shared code with --library",
                    std::move(location));
}

void refuseUnknownLanguage(const std::string& path) {
    throw Refusal(RuleId::Usage, "cannot tell this file's language from its name",
                  "use .slang, .hlsl, .spv, .spvasm or a stage such as .comp as its extension, or give -x LANGUAGE",
                  {.file = path});
}

Diagnostic sourceDiagnostic(Severity severity, Location location, std::string_view message) {
    return {.rule = std::string(nameOf(severity == Severity::Error ? RuleId::SourceError : RuleId::SourceWarning)),
            .severity = severity,
            .location = std::move(location),
            .message = std::string(trim(message))};
}

std::string libraryOf([[maybe_unused]] Compiler compiler) {
#ifdef MUSTER_GLSL_MODULE
    if (compiler == Compiler::Glslang) return joinPath(privateLibraryFolder(), MUSTER_GLSL_MODULE);
#endif
#ifdef MUSTER_WITH_SLANG
    if (compiler == Compiler::Slang) return slangLibraryPath();
#endif
    return {};
}

void setDelegate(Delegate delegate) { currentDelegate() = std::move(delegate); }

Translation translateContents(Source source, const Options& options, Role role, const Disk& disk) {
    std::string bytes = std::move(source.contents).value_or("");
    const Language known = chooseLanguage(source, bytes);
    if (known == Language::Spirv) return {.words = wordsOfBinary(bytes, source.path)};
    const Language language = known == Language::ByExtension ? Language::Glsl : known;
    const std::string path = source.path.empty() ? "<source>" : source.path;
    if (role == Role::Library) bytes = asUtf8(bytes, path).append(libraryEntryPoint(language));
    const SourceFiles::Rewrite rewrite = language == Language::Glsl ? hideNewerExtensions : nullptr;
    SourceFiles files(options.frontEnd, disk, path, std::move(bytes), rewrite);
    const Stage stage = source.stage != Stage::Unknown ? source.stage : stageOfPath(path);
    return translateText({path, language, stage, source.entry, role, options, files, source.stage != Stage::Unknown,
                          known == Language::ByExtension});
}

Translation translate(const Source& source, const Options& options, Role role) {
    requestedTarget(options); // A misspelt target is an error whatever the language.
    Source whole = source;
    if (!whole.contents && options.frontEnd.include) whole.contents = options.frontEnd.include(source.path);
    if (!whole.contents) whole.contents = readFile(source.path);
    if (whole.contents->size() > maxInputBytes) refuseOversizedInput(source.path);

    std::optional<Translation> result;
    const Language language = chooseLanguage(source, *whole.contents);
    if (currentDelegate() && language != Language::Spirv && language != Language::SpirvAssembly) {
        const Compiler compiler = goesToSlang(language, role, options) ? Compiler::Slang : Compiler::Glslang;
        result = currentDelegate()(compiler, whole, options, role);
    }
    if (!result) result = translateContents(std::move(whole), options, role, Disk{});
    if (!source.contents) result->dependencies.insert(result->dependencies.begin(), source.path);
    return std::move(*result);
}

} // namespace muster::frontend
