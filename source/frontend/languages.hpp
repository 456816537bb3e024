// What `translate` asks of each language's front end.
#pragma once

#include "frontend/frontend.hpp"
#include "frontend/source_files.hpp"

namespace muster::frontend {

struct Request {
    const std::string& path;
    Language language;
    Stage stage; ///< As given, or else as the path says.
    const std::string& entry;
    Role role;
    const Options& options;
    SourceFiles& files;
    bool isStageGiven = false;      ///< Rather than taken from the path.
    bool isLanguageGuessed = false; ///< Nothing says what it is, so it is GLSL only if it has a #version.

    const std::string& text() const { return *files.find(path); }
    bool wantsLines() const { return options.debugInfo || options.level != Level::Untouched; }
};

/// These fill in the words and the diagnostics.
Translation translateGlsl(const Request& request);
Translation translateSlang(const Request& request);
Translation assemble(const Request& request);

/// What the GLSL module exports. It is loaded on first use: glslang takes longer to start than most modules to compile.
struct GlslFrontEnd {
    Translation (*translate)(const Request& request);
    std::string (*version)();
    std::string (*banner)();
    int (*generatorVersion)();
    std::string (*limits)(GlslDefaults tool);
    std::string (*listing)(std::span<const uint32_t> words);
};

/// A message of a front end, as ours.
Diagnostic sourceDiagnostic(Severity severity, Location location, std::string_view message);

Diagnostic lackOfEntryPoint(Location location);
[[noreturn]] void refuseUnknownLanguage(const std::string& path);

bool startsAsSpirv(std::string_view bytes);
std::vector<uint32_t> wordsOfBinary(std::string_view bytes, const std::string& path);

} // namespace muster::frontend
