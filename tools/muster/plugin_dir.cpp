#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "tools/muster/command.hpp"

#include <fmt/format.h>

#include <memory>

namespace muster::cli {
namespace {

constexpr std::string_view oldestSlangYear = "2024";

struct PluginSettings {
    std::string slangc;
    std::string version;
    std::string folder;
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
            "unsupported-version",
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
    for (const std::string_view folder : split(path, ':'))
        if (const std::string slangc = joinPath(std::string(folder), "slangc"); isFile(slangc))
            return numericVersion(versionOfSlangc(slangc));
    return numericVersion(frontend::slangVersion());
}

void fillFolder(const std::string& folder, const std::string& version, const std::string& plugin) {
    linkFile(joinPath(folder, fmt::format("libslang-glslang-{}.so", version)), plugin);
    linkFile(joinPath(folder, "libslang-glslang.so"), plugin); // The name until late in 2025.
}

std::string userCacheFolder() {
    const std::string cache = os::environmentVariable("XDG_CACHE_HOME");
    return cache.empty() ? joinPath(os::environmentVariable("HOME"), ".cache") : cache;
}

Status runPluginDir(const PluginSettings& settings) {
    const std::string version = versionToServe(settings);
    const std::string name = "libmuster_slang_plugin.so";
    const std::string plugin = joinPath(privateLibraryFolder(), name);
    if (!isFile(plugin))
        throw Refusal("missing-library", "the plugin is missing", "install muster again", {.file = plugin});

    std::string folder =
        settings.folder.empty() ? joinPath(privateLibraryFolder(), "slang-plugin") : canonicalPath(settings.folder);
    try {
        fillFolder(folder, version, settings.folder.empty() ? "../" + name : plugin);
    } catch (const Refusal&) { // An installation is often read-only.
        if (!settings.folder.empty()) throw;
        folder = canonicalPath(joinPath(userCacheFolder(), "muster/slang-plugin-" + contentHash(plugin).substr(0, 8)));
        fillFolder(folder, version, plugin);
    }
    writeFile("-", folder + "\n");
    return Status::Ok;
}

} // namespace

Command pluginDirCommand() {
    const auto settings = std::make_shared<PluginSettings>();
    return {.name = "plugin-dir",
            .summary = "Print a folder for slangc's -spirv-opt-path, so that muster runs inside slangc",
            .examples = "slangc grid.slang -target spirv -spirv-opt-path \"$(muster plugin-dir)\" -o grid.spv\n"
                        "muster plugin-dir --slangc /opt/slang/bin/slangc",
            .flags = {{"--slangc", "PATH", "The slangc to serve (default: the one on PATH, or else muster's own Slang)",
                       storeIn(settings->slangc)},
                      {"--slang-version", "VERSION", "The version to serve, for a program that uses Slang's API",
                       storeIn(settings->version)},
                      {"--out-dir", "FOLDER", "Prepare this folder", storeIn(settings->folder)}},
            .run = [settings] { return runPluginDir(*settings); }};
}

} // namespace muster::cli
