#include "frontend/glsl/preprocessed.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <vector>

namespace muster::frontend {
namespace {

constexpr std::string_view versionDirective = "#version ";

bool isVersionLine(std::string_view line) { return line.starts_with(versionDirective); }
bool isNamePart(char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; }

} // namespace

Stage stageOfPragmas(std::string_view preprocessed, const std::string& path, bool mustComeFirst) {
    constexpr std::string_view opening = "#pragma shader_stage(";
    const auto refuse = [&](std::string message, std::string fix) {
        throw Refusal(RuleId::SourceError, std::move(message), std::move(fix), {.file = path});
    };
    Stage stage = Stage::Unknown;
    bool followsCode = false;
    for (std::string_view line : split(preprocessed, '\n')) {
        line = trim(line);
        followsCode |= !line.empty() && line[0] != '#';
        if (!line.starts_with(opening)) continue;
        const std::string_view name = line.substr(opening.size(), line.find(')') - opening.size());
        const Stage named = stageOfName(name);
        if (named == Stage::Unknown)
            refuse(fmt::format("'{}' names no stage", line),
                   "name one such as vertex, tesscontrol, tesseval, geometry, fragment or compute");
        if (stage != Stage::Unknown && named != stage)
            refuse(fmt::format("#pragma shader_stage names both {} and {}", nameOfStage(stage), name),
                   "keep one, or choose between them with #ifdef");
        if (stage == Stage::Unknown && followsCode && mustComeFirst)
            refuse("code stands before #pragma shader_stage", "move the pragma up, to just below #version");
        stage = named;
    }
    return stage;
}

bool statesVersion(std::string_view preprocessed) {
    return std::ranges::any_of(split(preprocessed, '\n'), isVersionLine);
}

bool declaresVoidFunction(std::string_view preprocessed, std::string_view name) {
    std::string_view last;
    std::string_view beforeLast;
    for (std::string_view line : split(preprocessed, '\n')) {
        for (line = trim(line); !line.empty() && line[0] != '#';) {
            const auto nameLength = static_cast<size_t>(std::ranges::find_if_not(line, isNamePart) - line.begin());
            const std::string_view token = line.substr(0, std::max<size_t>(nameLength, 1));
            if (beforeLast == "void" && last == name && token == "(") return true;
            beforeLast = last;
            last = token;
            line = trim(line.substr(token.size()));
        }
    }
    return false;
}

std::string asGlslcPrints(std::string_view preprocessed, const std::string& path, bool hasIncludes, int forcedVersion) {
    // Each macro of the preamble has left an empty line, and then comes the preamble's #extension.
    if (const size_t at = preprocessed.find(includeExtensionLine); at != std::string_view::npos)
        preprocessed.remove_prefix(at + includeExtensionLine.size());
    std::string body(preprocessed);
    if (!hasIncludes) return body;

    // Included text comes between #line directives with file names, which need that extension, after #version.
    const std::vector<std::string_view> lines = split(body, '\n');
    std::string head;
    int version = 0;
    if (const auto line = std::ranges::find_if(lines, isVersionLine); line != lines.end()) {
        head = fmt::format("{}\n", *line);
        std::from_chars(line->data() + versionDirective.size(), line->data() + line->size(), version);
        body.erase(static_cast<size_t>(line->data() - body.data()), line->size());
    }
    if (forcedVersion != 0) version = forcedVersion;
    // Before version 330 of desktop GLSL, #line gave the number of its own line, and not of the next.
    return fmt::format("{}{}#line {} \"{}\"\n{}", head, includeExtensionLine, version >= 300 ? 1 : 0, path, body);
}

} // namespace muster::frontend
