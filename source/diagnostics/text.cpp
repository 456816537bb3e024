#include "diagnostics/text.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster {
namespace {

constexpr size_t longestExcerpt = 400;

/// Blanks that take up as much room as `text` does.
std::string paddingLike(std::string_view text) {
    std::string padding;
    for (const char c : text)
        if ((c & 0xC0) != 0x80) padding += c == '\t' ? '\t' : ' ';
    return padding;
}

} // namespace

std::string printable(std::string_view text) {
    std::string shown(text);
    for (char& c : shown)
        if ((static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n') || c == '\x7F') c = '?';
    return shown;
}

std::string describe(const Location& location) {
    std::string text = location.file.empty() ? "muster" : location.file;
    if (location.line != 0) {
        text += fmt::format(":{}", location.line);
        return location.column != 0 ? fmt::format("{}:{}", text, location.column) : text;
    }
    if (!location.function.empty()) text += ": in " + location.function;
    if (location.wordOffset != 0)
        text += fmt::format("{} word {}", location.function.empty() ? ":" : ",", location.wordOffset);
    return text;
}

void TextRenderer::addSource(const std::string& path, std::string_view text) {
    std::vector<std::string>& lines = linesByFile[path];
    lines.clear();
    std::string decoded;
    try {
        decoded = asUtf8(text);
    } catch (const Refusal&) {
        return; // The job that reads it will say so.
    }
    for (const std::string_view line : split(decoded, '\n'))
        lines.emplace_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
}

void TextRenderer::forgetFiles() {
    std::erase_if(linesByFile, [](const auto& each) { return isFile(each.first); });
}

std::string TextRenderer::render(const Diagnostic& diagnostic) {
    const std::string rule = diagnostic.rule.empty() ? "" : fmt::format(" [{}]", diagnostic.rule);
    std::string text = renderMessage(diagnostic.location, diagnostic.severity, diagnostic.message + rule);
    for (const Note& note : diagnostic.notes) text += renderMessage(note.location, Severity::Note, note.message);
    if (!diagnostic.fix.empty()) text += fmt::format("{} {}\n", paint("1;32", "fix:"), printable(diagnostic.fix));
    return text;
}

std::string TextRenderer::renderMessage(Location location, Severity severity, const std::string& message) {
    const std::string* line = sourceLine(location);
    if (line && location.column == 0) location.column = static_cast<uint32_t>(line->find_first_not_of(" \t") + 1);
    const std::string label = severity == Severity::Error     ? paint("1;31", "error:")
                              : severity == Severity::Warning ? paint("1;35", "warning:")
                                                              : paint("1;36", "note:");
    std::string text =
        fmt::format("{} {} {}\n", paint("1", printable(describe(location)) + ":"), label, printable(message));
    if (line && !line->empty() && line->size() <= longestExcerpt) {
        const std::string number = fmt::format("{:5}", location.line);
        text += fmt::format("{} | {}\n{} | {}{}\n", number, printable(*line), paddingLike(number),
                            paddingLike(std::string_view(*line).substr(0, location.column - 1)), paint("1;32", "^"));
    }
    return text;
}

const std::string* TextRenderer::sourceLine(const Location& location) {
    if (location.line == 0) return nullptr;
    if (!linesByFile.contains(location.file)) {
        try {
            addSource(location.file, readFileIfPresent(location.file).value_or(""));
        } catch (const Refusal&) {
            addSource(location.file, ""); // The message is worth showing without its excerpt.
        }
    }
    const std::vector<std::string>& lines = linesByFile[location.file];
    return location.line <= lines.size() ? &lines[location.line - 1] : nullptr;
}

std::string TextRenderer::paint(std::string_view code, std::string_view text) const {
    return colour ? fmt::format("\x1B[{}m{}\x1B[0m", code, text) : std::string(text);
}

} // namespace muster
