#include "frontend/source_files.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace muster::frontend {
namespace {

std::optional<std::string> builtInFile([[maybe_unused]] const std::string& name) {
#include "built_in_files.inc"
    return std::nullopt;
}

} // namespace

SourceFiles::SourceFiles(const FrontEndOptions& options, const Disk& onDisk, const std::string& inputPath,
                         std::string inputText, Rewrite rewrite)
    : disk(onDisk), callback(options.include), rewriteText(rewrite) {
    keep(inputPath, std::move(inputText));
}

const std::string* SourceFiles::find(const std::string& path) {
    if (const auto known = texts.find(path); known != texts.end()) return &known->second;
    const bool builtIn = folderOf(path) == builtInFolder;
    std::optional<std::string> text;
    if (builtIn) text = builtInFile(fileName(path));
    if (!builtIn && callback) text = callback(path);
    if (!builtIn && !text) text = disk.readFileIfPresent(path);
    if (!text) return nullptr;
    if (!builtIn) includedPaths.push_back(path);
    return &keep(path, std::move(*text));
}

bool SourceFiles::anyHolds(std::string_view characters) const {
    return std::ranges::any_of(texts,
                               [&](const auto& file) { return file.second.find(characters) != std::string::npos; });
}

const std::string& SourceFiles::keep(const std::string& path, std::string text) {
    if (extension(path) == ".slang-module") return texts[path] = std::move(text); // Precompiled, so not text.
    text = asUtf8(text, path);
    // glslang ends a line at a lone CR but doesn't count it, and the assembler does neither.
    for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1))
        if (text[at + 1] != '\n') text[at] = '\n';
    return texts[path] = rewriteText != nullptr ? rewriteText(std::move(text)) : std::move(text);
}

} // namespace muster::frontend
