#include "diagnostics/refusal.hpp"
#include "driver/forms.hpp"
#include "frontend/frontend.hpp"
#include "pipeline/validation.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/console.hpp"
#include "tools/plugin/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace muster::cli {
namespace {

constexpr std::string_view oldestSlangYear = "2024";

struct PluginSettings {
    std::string slangc;
    std::string version;
    std::string folder;
    std::string service;
};

std::string versionOfSlangc(const std::string& slangc) {
    const os::ProcessResult result = os::run(std::vector<std::string>{slangc, "-v"});
    return result.output + result.errors;
}

/// The version as Slang puts it in its libraries' names: "2026.1" for "v2026.1-52-gc8ddf20bb".
std::string numericVersion(std::string_view said) {
    const std::string_view tag = trim(said).substr(trim(said).starts_with('v') ? 1 : 0);
    const std::string_view version = tag.substr(0, tag.find_first_not_of("0123456789."));
    if (version.find('.') != oldestSlangYear.size() || version < oldestSlangYear)
        throw Refusal(
            RuleId::UnsupportedVersion,
            fmt::format("cannot serve a Slang whose version is '{}'",
                        tag.substr(0, std::min<size_t>(tag.find('\n'), 60))),
            fmt::format(
                "use a release of Slang from {} or later, give the version of your own build with --slang-version, "
                "or run 'muster compile' on slangc's -O0 output",
                oldestSlangYear));
    return std::string(version);
}

std::string versionToServe(const PluginSettings& settings) {
    if (!settings.version.empty()) return numericVersion(settings.version);
    if (!settings.slangc.empty()) return numericVersion(versionOfSlangc(settings.slangc));
    const std::string path = os::environmentVariable("PATH");
    for (const std::string_view folder : split(path, os::conventions.searchPathSeparator))
        if (const std::string slangc = joinPath(std::string(folder), os::programFileName("slangc")); isFile(slangc))
            return numericVersion(versionOfSlangc(slangc));
    return numericVersion(frontend::slangVersion());
}

void fillFolder(const std::string& folder, const std::string& version, const std::string& plugin) {
    // The second is the name on Windows, and elsewhere until late in 2025.
    for (const std::string& name : {"slang-glslang-" + version, std::string("slang-glslang")}) {
        const std::string path = joinPath(folder, os::libraryFileName(name));
        const std::string origin = path + muster::plugin::originSuffix;
        // If the folder is Slang's own, this is the library to stand in for.
        if (isFile(path) && !isLink(path) && !isFile(origin)) {
            writeFile(path + ".original", readFile(path));
            removeFile(path);
        }
        if (os::conventions.hasLinks) {
            linkFile(path, plugin);
        } else {
            writeFileIfChanged(origin, canonicalPath(joinPath(folder, plugin)));
            writeFileIfChanged(path, readFile(readFile(origin)));
        }
    }
}

/// Each module follows its length in words.
std::vector<Source> modulesIn(std::span<const uint32_t> words) {
    std::vector<Source> modules;
    while (!words.empty() && words[0] < words.size()) {
        modules.push_back({.path = fmt::format("<module {}>", modules.size()),
                           .contents = std::string(asBytes(words.subspan(1, words[0]))),
                           .language = Language::Spirv});
        words = words.subspan(1 + words[0]);
    }
    return modules;
}

/// What Slang asks of its optimizer's library besides optimizing. The plugin gives modules on standard input.
Status servePlugin(const std::string& service) {
    const std::string bytes = readStandardInput();
    std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
    std::copy_n(bytes.data(), words.size() * sizeof(uint32_t), reinterpret_cast<char*>(words.data()));
    if (service == "disassemble") {
        writeFile("-", driver::encodeModule(words, {.form = driver::Form::Assembly}));
    } else if (service == "validate") {
        if (const auto error = inputValidationError(words, "<module>", ""))
            throw Refusal(RuleId::InvalidSpirv, "Slang's SPIR-V is not valid: " + *error,
                          "correct the shader, or its flags");
    } else {
        const std::vector<Source> modules = modulesIn(words);
        if (modules.empty()) refuseUsage("there is no module to link", "leave this flag to the plugin");
        const Options options{
            .level = Level::O0, .libraries = {modules.begin() + 1, modules.end()}, .check = false, .debugInfo = true};
        const Result linked = compile(modules.front(), options);
        Console().print(linked);
        writeFile("-", asBytes(linked.spirv));
        return linked.status;
    }
    return Status::Ok;
}

Status runPluginDir(const PluginSettings& settings) {
    if (!settings.service.empty()) return servePlugin(settings.service);
    const std::string version = versionToServe(settings);
    const std::string name = os::libraryFileName("muster_slang_plugin");
    const std::string plugin = joinPath(privateLibraryFolder(), name);
    if (!isFile(plugin))
        throw Refusal(RuleId::MissingLibrary, "the plugin is missing", "install muster again", {.file = plugin});

    std::string folder =
        settings.folder.empty() ? joinPath(privateLibraryFolder(), "slang-plugin") : canonicalPath(settings.folder);
    try {
        fillFolder(folder, version, settings.folder.empty() ? "../" + name : plugin);
    } catch (const Refusal&) { // An installation is often read-only.
        if (!settings.folder.empty()) throw;
        folder =
            canonicalPath(joinPath(os::userCacheFolder(), "muster/slang-plugin-" + contentHash(plugin).substr(0, 8)));
        fillFolder(folder, version, plugin);
    }
    writeFile("-", folder + "\n");
    return Status::Ok;
}

} // namespace

Command pluginDirCommand() {
    const auto settings = std::make_shared<PluginSettings>();
    return {
        .name = "plugin-dir",
        .summary = "Print a folder for slangc's -spirv-opt-path, so that muster runs inside slangc",
        .examples = "slangc grid.slang -target spirv -spirv-opt-path \"$(muster plugin-dir)\" -o grid.spv\n"
                    "muster plugin-dir --slangc /opt/slang/bin/slangc",
        .flags = {{"--slangc", "PATH", "The slangc to serve (default: the one on PATH, or else muster's own Slang)",
                   storeIn(settings->slangc)},
                  {"--slang-version", "VERSION", "The version to serve, for a program that uses Slang's API",
                   storeIn(settings->version)},
                  {"--out-dir", "FOLDER", "Prepare this folder. In Slang's own, its library is kept as NAME.original",
                   storeIn(settings->folder)},
                  {"--serve", "SERVICE", "For the plugin itself: validate, disassemble or link standard input",
                   storeIn(settings->service)}},
        .run = [settings] { return runPluginDir(*settings); }};
}

} // namespace muster::cli
