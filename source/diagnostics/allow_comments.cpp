#include "diagnostics/allow_comments.hpp"

#include "diagnostics/policy.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/tokens.hpp"

#include <algorithm>
#include <string_view>

namespace muster {
namespace {

/// "// muster: allow data-race, racy-exit because…" names two.
std::vector<std::string> rulesAllowedBy(std::string_view comment) {
    comment.remove_prefix(std::min(comment.find_first_not_of("/*"), comment.size()));
    for (const std::string_view word : {"muster", ":", "allow"}) {
        comment = trim(comment);
        if (!comment.starts_with(word)) return {};
        comment.remove_prefix(word.size());
    }
    std::vector<std::string> rules;
    for (std::string_view piece : split(comment, ',')) {
        piece = trim(piece);
        const std::string_view name = piece.substr(0, piece.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
        rules.emplace_back(name);
        if (name != piece) break;
    }
    return rules;
}

} // namespace

bool AllowComments::allow(const Diagnostic& finding) {
    const auto allowsAt = [&](const Location& place) {
        return place.line != 0 && allowedIn(place.file).contains({place.line, finding.rule});
    };
    // A race is at both of its accesses.
    const bool isPair =
        hasRule(finding, RuleId::DataRace) || hasRule(finding, RuleId::HarmlessRace) ||
        hasRule(finding, RuleId::Unproved) ||
        (finding.witness && finding.witness->invocations.size() > 1 && !finding.witness->element.empty());
    return allowsAt(finding.location) || (isPair && allowsAt(placeOfCause(finding)));
}

const AllowComments::Allowed& AllowComments::allowedIn(const std::string& file) {
    const auto [known, isNew] = byFile.try_emplace(file);
    if (!isNew) return known->second;
    std::string path = file;
    std::string text;
    try {
        text = asUtf8(read(path).value_or(""));
    } catch (const Refusal&) {
        return known->second; // A source that can't be read allows nothing.
    }
    for (const SourceToken& token : tokenizeSource(text)) {
        if (token.kind != SourceToken::Kind::Comment) continue;
        for (const std::string& rule : rulesAllowedBy(token.text))
            known->second.insert({{token.line, rule}, {token.line + 1, rule}});
    }
    const auto isThis = [&](const Source& input) { return input.path == path; };
    if (!known->second.empty() && isFile(path) && std::none_of(inputs.begin(), inputs.end(), isThis) &&
        std::find(dependencies.begin(), dependencies.end(), path) == dependencies.end())
        dependencies.push_back(path);
    return known->second;
}

/// A module names its sources as its compiler was given them, so they are looked for beside it too.
std::optional<std::string> AllowComments::read(std::string& path) const {
    std::vector<std::string> candidates{path};
    for (const auto sources : {inputs, std::span<const Source>(options.libraries)}) {
        for (const Source& source : sources) {
            if (source.contents && (source.path.empty() ? "<source>" : source.path) == path) return source.contents;
            if (extension(source.path) == ".spv") candidates.push_back(joinPath(folderOf(source.path), path));
        }
    }
    for (const std::string& candidate : candidates) {
        std::optional<std::string> text = options.frontEnd.include ? options.frontEnd.include(candidate) : std::nullopt;
        if (!text) text = readFileIfPresent(candidate);
        if (!text) continue;
        path = candidate;
        return text;
    }
    return std::nullopt;
}

} // namespace muster
