#include "diagnostics/baseline.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace muster {
namespace {

constexpr int baselineVersion = 1;

const std::string& fileOfCause(const Diagnostic& finding) { return finding.notes.front().location.file; }

/// Paths need not be UTF-8, and JSON can't hold those that aren't.
std::string asJsonText(const std::string& text) {
    return nlohmann::json::parse(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

/// A module may name sources that aren't at hand. Then it is enough that one path ends with the other.
bool mayBeSameFile(const std::string& a, const std::string& b) {
    if (isFile(a) && isFile(b)) return canonicalPath(a) == canonicalPath(b);
    const auto namesIn = [](std::string_view path) {
        std::vector<std::string_view> names;
        for (const std::string_view name : split(path, '/')) {
            if (name == ".." && !names.empty()) names.pop_back();
            if (!name.empty() && name != "." && name != "..") names.push_back(name);
        }
        return names;
    };
    const auto x = namesIn(a);
    const auto y = namesIn(b);
    return std::equal(x.rbegin(), x.rbegin() + std::min(std::ssize(x), std::ssize(y)), y.rbegin());
}

struct BaselineEntry {
    std::string file; ///< From the baseline's folder.
    std::string rule;
    std::string fingerprint;

    auto operator<=>(const BaselineEntry&) const = default;
};

std::vector<BaselineEntry> readEntries(const std::string& path, std::string_view text) {
    const auto refusal = [&](const std::string& message, const char* fix) {
        return Refusal("usage", message, fix, {.file = path});
    };
    const char* rewrite = "correct it, or remove it and run 'muster check --baseline FILE --write-baseline'";
    try {
        const auto json = nlohmann::ordered_json::parse(asUtf8(text));
        const auto& version = json.at("version");
        if (!version.is_number()) throw refusal("this is not a baseline: 'version' is no number", rewrite);
        if (version != baselineVersion)
            throw refusal(fmt::format("this baseline has version {}, and this muster reads version {}", version.dump(),
                                      baselineVersion),
                          "use the muster that wrote it, or remove it and write it again with --write-baseline");
        if (!json.at("findings").is_array()) throw refusal("this is not a baseline: 'findings' is no list", rewrite);
        std::vector<BaselineEntry> entries;
        for (const auto& finding : json.at("findings"))
            entries.push_back({finding.at("file").get<std::string>(), finding.value("rule", ""),
                               finding.at("fingerprint").get<std::string>()});
        return entries;
    } catch (const nlohmann::json::exception& error) {
        const std::string_view cause = error.what();
        throw refusal(fmt::format("this is not a baseline: {}", cause.substr(cause.find(']') + 2)), rewrite);
    }
}

} // namespace

std::string renderBaseline(const std::string& path, std::span<const Diagnostic> diagnostics,
                           const std::function<bool(const std::string& file)>& keepsEntriesOf) {
    // Sorted, so that the file's diffs are small.
    std::set<BaselineEntry> sorted;
    if (const auto old = readFileIfPresent(path); old && !old->empty())
        for (BaselineEntry& entry : readEntries(path, *old))
            if (keepsEntriesOf(joinPath(folderOf(path), entry.file))) sorted.insert(std::move(entry));
    for (const Diagnostic& each : diagnostics) {
        if (each.fingerprint.empty()) continue;
        const std::string& file = fileOfCause(each);
        sorted.insert(
            {asJsonText(isFile(file) ? relativePath(file, folderOf(path)) : file), each.rule, each.fingerprint});
    }
    nlohmann::ordered_json json{{"version", baselineVersion}, {"findings", nlohmann::ordered_json::array()}};
    for (const auto& [file, rule, fingerprint] : sorted)
        json["findings"].push_back({{"file", file}, {"rule", rule}, {"fingerprint", fingerprint}});
    return json.dump(2) + "\n";
}

std::vector<std::string> parseBaseline(const std::string& path, std::string_view text) {
    std::vector<std::string> accepted;
    for (const BaselineEntry& entry : readEntries(path, text)) {
        const std::string located = joinPath(folderOf(path), entry.file);
        accepted.push_back(entry.fingerprint + " " + (isFile(located) ? located : entry.file));
    }
    return accepted;
}

bool accepts(std::string_view entry, const Diagnostic& finding) {
    const size_t space = entry.find(' ');
    return (entry == "*" || entry.substr(0, space) == finding.fingerprint) &&
           (space == std::string_view::npos ||
            mayBeSameFile(std::string(entry.substr(space + 1)), asJsonText(fileOfCause(finding))));
}

} // namespace muster
