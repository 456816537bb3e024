#include "driver/baseline.hpp"

#include "diagnostics/policy.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace muster::driver {
namespace {

constexpr int baselineVersion = 2;

/// As "<stdin>" is, and each module of a running application.
bool isNoFile(std::string_view input) { return input.starts_with('<') && input.ends_with('>'); }

/// A run says nothing about the findings of other rules.
std::vector<std::string> rulesAppliedBy(const Unit& unit) {
    const Options& options = unit.options;
    std::vector<std::string> names;
    if (unit.goal == Unit::Goal::FrontEndOnly || !options.check) return names;
    for (const Rule& rule : allRules()) {
        bool isOn = rule.id == RuleId::DivergentBarrier || rule.id == RuleId::RacyExit ||
                    (options.checks == Checks::All && (rule.id != RuleId::Unproved || options.strict));
        if (rule.id == RuleId::InterfaceMismatch) isOn = unit.pipeline.has_value();
        if (isOn && std::ranges::count(options.disabledRules, rule.name) == 0) names.emplace_back(rule.name);
    }
    return names;
}

} // namespace

Baseline::Baseline(std::string file, Use chosen) : filePath(std::move(file)), use(chosen) { stored = read(); }

Baseline::Baseline(std::string file, std::string_view text) : filePath(std::move(file)), use(Use::Read) {
    stored = parse(text);
}

Baseline::Contents Baseline::read() const {
    const std::string text = use == Use::Read ? readFile(filePath) : readFileIfPresent(filePath).value_or("");
    return use == Use::Write && text.empty() ? Contents() : parse(text);
}

Baseline::Contents Baseline::parse(std::string_view text) const {
    const auto noBaseline = [&](std::string_view cause) {
        return Refusal(RuleId::Usage, fmt::format("this is not a baseline: {}", cause),
                       "correct it, or remove it and run 'muster check --baseline FILE --write-baseline'",
                       {.file = filePath});
    };
    try {
        using Strings = std::vector<std::string>;
        const auto json = nlohmann::ordered_json::parse(asUtf8(text, filePath));
        const auto& version = json.at("version");
        if (!version.is_number()) throw noBaseline("'version' is no number");
        if (version != 1 && version != baselineVersion)
            throw Refusal(RuleId::Usage,
                          fmt::format("this baseline has version {}, and this muster reads versions 1 and {}",
                                      version.dump(), baselineVersion),
                          "use the muster that wrote it, or remove it and write it again with --write-baseline",
                          {.file = filePath});
        const auto listAt = [&](const char* key) -> const auto& {
            if (!json.at(key).is_array()) throw noBaseline(fmt::format("'{}' is no list", key));
            return json.at(key);
        };
        const auto entryOf = [](const nlohmann::ordered_json& finding) {
            return Entry{finding.at("file").get<std::string>(), finding.value("rule", ""),
                         finding.at("fingerprint").get<std::string>(), finding.value("parts", Strings())};
        };
        Contents contents{.version = version.get<int>()};
        for (const auto& finding : listAt("findings")) {
            if (contents.version == 1) {
                contents.fromVersion1.insert(entryOf(finding));
                continue;
            }
            Subject subject{finding.at("input").get<std::string>(), finding.value("permutation", Strings())};
            std::sort(subject.permutation.begin(), subject.permutation.end());
            contents.findings[subject].insert(entryOf(finding));
        }
        if (json.contains("fromVersion1"))
            for (const auto& finding : listAt("fromVersion1")) contents.fromVersion1.insert(entryOf(finding));
        return contents;
    } catch (const nlohmann::json::exception& error) {
        const std::string_view cause = error.what();
        throw noBaseline(cause.substr(cause.find(']') + 2));
    }
}

std::string Baseline::render(const Contents& contents) const {
    nlohmann::ordered_json json{{"version", baselineVersion}, {"findings", nlohmann::ordered_json::array()}};
    const auto describeEntry = [](nlohmann::ordered_json& finding, const Entry& entry) {
        finding["file"] = entry.file;
        finding["rule"] = entry.rule;
        finding["fingerprint"] = entry.fingerprint;
        if (!entry.parts.empty()) finding["parts"] = entry.parts;
    };
    for (const auto& [subject, entries] : contents.findings) {
        for (const Entry& entry : entries) {
            nlohmann::ordered_json& finding = json["findings"].emplace_back();
            finding["input"] = subject.input;
            if (!subject.permutation.empty()) finding["permutation"] = subject.permutation;
            describeEntry(finding, entry);
        }
    }
    for (const Entry& entry : contents.fromVersion1) describeEntry(json["fromVersion1"].emplace_back(), entry);
    return json.dump(2) + "\n";
}

/// Relative, so that the checkout may move. Links are resolved, so that a file has one name however it is reached.
std::string Baseline::storedPath(const std::string& path) const {
    if (!isFile(path)) return validUtf8(path);
    return validUtf8(
        relativePath(joinPath(canonicalPath(folderOf(path)), fileName(path)), canonicalPath(folderOf(filePath))));
}

std::string Baseline::pathHere(const std::string& path) const {
    const std::string located = joinPath(folderOf(filePath), path);
    return isFile(located) ? located : path;
}

Baseline::Subject Baseline::subjectOf(const Source& input, const Options& options) const {
    std::map<std::string, std::string> lastValues;
    for (const Define& define : options.frontEnd.defines) lastValues[define.name] = define.value;
    for (const SpecValue& frozen : options.frozenSpecValues)
        lastValues[fmt::format("--spec {}", frozen.id)] = frozen.value;
    Subject subject{.input = storedPath(input.path)};
    for (const auto& [name, value] : lastValues)
        subject.permutation.push_back(validUtf8(value.empty() ? name : name + "=" + value));
    // glslang's macros come as lines of its preamble.
    const std::vector<std::string>& flags = options.frontEnd.flags;
    for (size_t index = 1; index < flags.size(); ++index)
        if (flags[index - 1] == "--preamble-text") subject.permutation.push_back(validUtf8(flags[index]));
    std::sort(subject.permutation.begin(), subject.permutation.end());
    return subject;
}

std::optional<Diagnostic> Baseline::advice() const {
    if (use == Use::Write || stored.version != 1) return std::nullopt;
    return Diagnostic{.severity = Severity::Note,
                      .location = {.file = filePath},
                      .message = "this baseline has version 1, which also accepts new callers, causes and permutations",
                      .fix = "rewrite it: run this command once with --write-baseline"};
}

void Baseline::applyTo(Job& job) const {
    if (use == Use::Read) job.otherDependencies.push_back(filePath);
    for (Unit& unit : job.units) {
        std::vector<std::string>& accepted = unit.options.acceptedFindings;
        if (use == Use::Write) {
            accepted.emplace_back(everyFinding);
            continue;
        }
        const auto accept = [&](const Entry& entry, bool onlyInItsFile) {
            const std::string suffix = onlyInItsFile ? " " + pathHere(entry.file) : "";
            accepted.push_back(entry.fingerprint + suffix);
            for (const std::string& part : entry.parts) accepted.push_back(part + suffix);
        };
        for (const Entry& entry : stored.fromVersion1) accept(entry, true);
        for (const Source& input : unit.inputs) {
            // slangc's plugin and the Vulkan layer get modules that are no files. Line information identifies those.
            const bool isNameless = isNoFile(input.path) && input.language == Language::Spirv;
            if (isNameless) {
                for (const auto& [subject, entries] : stored.findings)
                    for (const Entry& entry : entries) accept(entry, true);
            } else if (const auto known = stored.findings.find(subjectOf(input, unit.options));
                       known != stored.findings.end()) {
                for (const Entry& entry : known->second) accept(entry, false);
            }
        }
    }
}

void Baseline::record(const Job& job, const Result& result) {
    if (use != Use::Write) return;
    lacksInputs |= result.status > Status::Findings;
    for (const Unit& unit : job.units) {
        const std::vector<std::string> rules = rulesAppliedBy(unit);
        if (rules.empty()) continue;
        rulesApplied.insert(rules.begin(), rules.end());
        const Subject subject = subjectOf(unit.inputs.front(), unit.options);
        std::set<Entry>& entries = recorded[subject];
        for (const Diagnostic& finding : result.diagnostics)
            if (isFinding(finding) && !finding.isAllowedInSource)
                entries.insert({storedPath(placeOfCause(finding).file), finding.rule, finding.fingerprint,
                                finding.fingerprintParts});
        for (const std::string& path : result.dependencies)
            filesRead[canonicalPath(path)] |= subject.permutation.empty();
    }
}

std::optional<Diagnostic> Baseline::write(Coverage coverage) const {
    if (use != Use::Write) return std::nullopt;
    if (lacksInputs)
        throw Refusal(RuleId::Usage, "the baseline was not written, since it would lack the inputs that failed",
                      "correct those inputs, or leave them out", {.file = filePath});
    // The commands of a parallel build may all be adding to it.
    createFolders(folderOf(filePath));
    const os::FolderLock lock(folderOf(filePath));
    Contents contents = read();
    const auto located = [&](const std::string& path) { return joinPath(folderOf(filePath), path); };
    for (auto& [subject, entries] : contents.findings) {
        if (isNoFile(subject.input)) continue; // This run can't tell whether it still has those findings.
        const auto seen = recorded.lower_bound({subject.input, {}});
        const bool isCovered =
            recorded.contains(subject) ||
            (seen != recorded.end() && seen->first.input == subject.input &&
             (coverage == Coverage::All || (coverage == Coverage::AllIfPlain && seen->first.permutation.empty())));
        if (!isFile(located(subject.input))) entries.clear();
        if (isCovered) std::erase_if(entries, [&](const Entry& entry) { return rulesApplied.contains(entry.rule); });
    }
    for (const auto& [subject, entries] : recorded) contents.findings[subject].insert(entries.begin(), entries.end());
    // An old entry may be for any permutation, so it goes only when all of them have been seen.
    std::erase_if(contents.fromVersion1, [&](const Entry& entry) {
        if (!entry.rule.empty() && !rulesApplied.contains(entry.rule)) return false;
        const auto seen = filesRead.find(canonicalPath(located(entry.file)));
        if (seen != filesRead.end()) return seen->second || coverage == Coverage::All;
        // A module may name sources that aren't at hand.
        const auto hasIt = [&](const auto& each) {
            return std::ranges::any_of(each.second, [&](const Entry& found) { return found.file == entry.file; });
        };
        return !isFile(located(entry.file)) || std::ranges::any_of(recorded, hasIt);
    });
    writeFileIfChanged(filePath, render(contents));
    if (contents.fromVersion1.empty()) return std::nullopt;
    return Diagnostic{
        .severity = Severity::Note,
        .location = {.file = filePath},
        .message = fmt::format("this run did not see all that {} of the entries from version 1 may stand for, so "
                               "they are kept",
                               contents.fromVersion1.size()),
        .fix = "write the baseline for the other inputs and permutations too, and then remove its list 'fromVersion1'"};
}

} // namespace muster::driver
