#include "driver/overwrite_guard.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace muster::driver {
namespace {

bool hasExtension(const std::string& path, std::string_view extensions) {
    return std::ranges::count(split(extensions, ' '), extension(path)) > 0;
}

bool isNamedAsSource(const std::string& path) {
    const Language language = frontend::languageOfPath(path);
    return language == Language::Glsl || language == Language::Slang || language == Language::Hlsl ||
           hasExtension(path, ".glsl .glslh .glsli .hlsli .slangh .fx .fxh .usf .ush .wgsl .amber .toml");
}

/// As words, as a disassembly or as an array in C, whichever compiler wrote it.
bool holdsModule(std::string_view bytes) {
    if (bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03") || bytes.starts_with("; SPIR-V"))
        return true;
    // DXC puts the whole disassembly before its array.
    std::string text = lowerCase(bytes);
    std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
    if (text.find("_sizeinbytes=") != std::string::npos) return true; // slangc's, whose arrays have many styles.
    // The magic number, and the start of the version after it.
    return std::ranges::any_of(split("0x07230203,0x0001 0x03,0x02,0x23,0x07,0x00 3,2,35,7,0, 119734787,6", ' '),
                               [&](std::string_view start) { return text.find(start) != std::string::npos; });
}

/// Rules without recipes, and nothing else.
bool holdsDependencyRules(std::string_view text) {
    bool continues = false;
    return std::ranges::all_of(split(text, '\n'), [&](std::string_view line) {
        const bool fits = continues || trim(line).empty() || (line[0] != '\t' && line.find(':') != line.npos);
        continues = trim(line).ends_with('\\');
        return fits;
    });
}

bool isEarlierOutput(const OutputFile& file, const std::string& target) {
    using enum OutputFile::Kind;
    if (file.kind != Reflection && hasExtension(target, file.kind == Depfile ? ".d .dep .deps" : ".spv .spirv .bin"))
        return true;
    const std::string old = readFile(target);
    if (old.empty() || old == file.bytes) return true;
    switch (file.kind) {
    case Module:
    case ModuleInPlace: return isNamedAsSource(target) ? old.starts_with("\x03\x02\x23\x07") : holdsModule(old);
    case SignedDisassembly: return old.ends_with(disassemblySignature);
    case Depfile: return !isNamedAsSource(target) && holdsDependencyRules(old);
    case Reflection: return old.find(R"("pushConstants": )") != old.npos || old.ends_with("\"entryPoints\": []\n}\n");
    case Other: break;
    }
    return !isNamedAsSource(target);
}

} // namespace

void OverwriteGuard::protect(const std::string& path) { inputs.insert(canonicalPath(path)); }

void OverwriteGuard::check(std::span<const OutputFile> files, std::span<const std::string> dependencies) const {
    std::unordered_set<std::string> targets;
    for (const OutputFile& file : files) {
        const bool exists = isFile(file.path);
        if (file.path == "-" || (!exists && files.size() == 1)) continue;
        const std::string target = canonicalPath(file.path);
        if (!targets.insert(target).second && !os::isDevice(target))
            throw Refusal(RuleId::Usage, fmt::format("two outputs would both be written to '{}'", file.path),
                          "give each a name of its own");
        if (!exists) continue;
        const auto isTarget = [&](const std::string& path) { return canonicalPath(path) == target; };
        if (file.kind != OutputFile::Kind::ModuleInPlace &&
            (inputs.contains(target) || std::ranges::any_of(dependencies, isTarget)))
            throw Refusal(RuleId::Usage, "this output is also an input, and would overwrite it",
                          "write to another file or folder", {.file = file.path});
        if (isEarlierOutput(file, target)) continue;
        throw Refusal(RuleId::Usage,
                      fmt::format("this output would overwrite {}{}",
                                  isNamedAsSource(target) ? "a shader's source or a project's file"
                                                          : "a file that is no earlier output",
                                  isLink(file.path) ? ", behind this link: " + target : ""),
                      "give the output a name of its own, such as a.spv, or remove this file first",
                      {.file = file.path});
    }
}

} // namespace muster::driver
