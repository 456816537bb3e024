#include "diagnostics/report.hpp"

#include "diagnostics/rules.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace muster {
namespace {

using Json = nlohmann::ordered_json;

constexpr int reportVersion = 1;

/// Paths and names come from the input, and need not be UTF-8.
std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

const char* nameOf(Severity severity) {
    return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

const char* nameOf(Verdict::Kind kind) {
    if (kind == Verdict::Kind::Findings) return "findings";
    return kind == Verdict::Kind::Proved ? "proved" : "proved-under-assumptions";
}

Json jsonOf(const Location& location) {
    Json json{{"file", location.file}};
    if (location.line != 0) json["line"] = location.line;
    if (location.column != 0) json["column"] = location.column;
    if (!location.function.empty()) json["function"] = location.function;
    if (location.wordOffset != 0) json["wordOffset"] = location.wordOffset;
    return json;
}

Json jsonOf(const Witness& witness) {
    Json json{{"invocations", Json::array()},
              {"element", witness.element},
              {"inputs", Json::array()},
              {"iterations", Json::array()}};
    for (const auto& [workgroup, localId, localIndex] : witness.invocations)
        json["invocations"].push_back({{"workgroup", workgroup}, {"localId", localId}, {"localIndex", localIndex}});
    for (const auto& [name, value] : witness.inputs) json["inputs"].push_back({{"name", name}, {"value", value}});
    for (const auto& [invocation, loop, turn] : witness.iterations)
        json["iterations"].push_back({{"invocation", invocation}, {"loop", jsonOf(loop)}, {"turn", turn}});
    return json;
}

Json jsonOf(const Diagnostic& diagnostic) {
    Json notes = Json::array();
    for (const Note& note : diagnostic.notes)
        notes.push_back({{"message", note.message}, {"location", jsonOf(note.location)}});
    Json json{{"rule", diagnostic.rule},       {"severity", nameOf(diagnostic.severity)},
              {"message", diagnostic.message}, {"location", jsonOf(diagnostic.location)},
              {"notes", std::move(notes)},     {"fix", diagnostic.fix}};
    if (isFinding(diagnostic)) json["fingerprint"] = diagnostic.fingerprint;
    if (diagnostic.witness) json["witness"] = jsonOf(*diagnostic.witness);
    return json;
}

Json jsonOf(const Report::EntryPoint& entryPoint) {
    const Verdict& verdict = entryPoint.verdict;
    Json json{{"input", entryPoint.input},       {"name", verdict.entryPoint},   {"stage", entryPoint.stage},
              {"verdict", nameOf(verdict.kind)}, {"barriers", verdict.barriers}, {"assumptions", verdict.assumptions}};
    constexpr const char* memoryNames[] = {"", "none", "proved", "unproved", "findings"};
    if (verdict.sharedMemory != Verdict::SharedMemory::NotChecked)
        json["sharedMemory"] = memoryNames[static_cast<size_t>(verdict.sharedMemory)];
    if (!verdict.sharedMemoryAssumptions.empty()) json["sharedMemoryAssumptions"] = verdict.sharedMemoryAssumptions;
    for (const Diagnostic& pair : verdict.unproved) json["unproved"].push_back(jsonOf(pair));
    if (const auto& use = entryPoint.use) {
        json["module"] = use->module;
        json["debugNames"] = use->debugNames;
        Json& constants = json["specializationConstants"] = Json::array();
        for (const auto& [id, value] : use->specValues) constants.push_back({{"id", id}, {"value", value}});
        json["subgroupSizes"] = use->subgroupSizes;
    }
    return json;
}

std::string uriOf(const std::string& file) {
    const std::string path = withSlashes(file);
    const std::string drive = startsWithDrive(path) ? path.substr(0, 2) : "";
    std::string uri = path.starts_with("//") ? "file:" : path.starts_with('/') ? "file://" : "";
    if (!drive.empty()) uri = "file:///" + drive;
    for (const char c : path.substr(drive.size())) {
        const bool isPlain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                             std::string_view("-._~/").find(c) != std::string_view::npos;
        uri += isPlain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return uri;
}

/// In SARIF's messages, braces mark arguments and brackets mark links.
Json sarifMessage(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '{' || c == '}') escaped += c;
        if (c == '[' || c == ']') escaped += '\\';
        escaped += c;
    }
    return {{"text", escaped}};
}

Json sarifLocation(const Location& location) {
    Json json = Json::object();
    if (!location.file.empty()) {
        Json& physical = json["physicalLocation"];
        physical["artifactLocation"]["uri"] = uriOf(location.file);
        if (location.line != 0) physical["region"]["startLine"] = location.line;
        if (location.line != 0 && location.column != 0) physical["region"]["startColumn"] = location.column;
        if (location.line == 0 && location.wordOffset != 0) physical["region"]["byteOffset"] = 4 * location.wordOffset;
    }
    if (!location.function.empty())
        json["logicalLocations"] = Json::array({{{"name", location.function}, {"kind", "function"}}});
    return json;
}

Json sarifFix(const std::vector<SourceEdit>& edits) {
    std::map<std::string, Json> replacements;
    for (const SourceEdit& edit : edits) {
        const Json place{
            {"startLine", edit.line}, {"startColumn", edit.column}, {"endLine", edit.line}, {"endColumn", edit.column}};
        replacements[edit.file].push_back({{"deletedRegion", place}, {"insertedContent", {{"text", edit.text}}}});
    }
    Json fix{{"description", sarifMessage("Insert a barrier between the accesses")}};
    for (const auto& [file, list] : replacements)
        fix["artifactChanges"].push_back({{"artifactLocation", {{"uri", uriOf(file)}}}, {"replacements", list}});
    return fix;
}

Json sarifResult(const Diagnostic& diagnostic) {
    Json result{
        {"ruleId", diagnostic.rule},
        {"level", nameOf(diagnostic.severity)},
        {"message", sarifMessage(diagnostic.message + (diagnostic.fix.empty() ? "" : "\nfix: " + diagnostic.fix))},
        {"locations", Json::array({sarifLocation(diagnostic.location)})}};
    if (diagnostic.rule.empty()) result.erase("ruleId");
    for (size_t i = 0; i < diagnostic.notes.size(); ++i) {
        Json related = sarifLocation(diagnostic.notes[i].location);
        related["id"] = i;
        related["message"] = sarifMessage(diagnostic.notes[i].message);
        result["relatedLocations"].push_back(std::move(related));
    }
    // Code scanning follows an alert by these, so the older one stays.
    if (!diagnostic.fingerprintV1.empty()) result["partialFingerprints"]["musterCause/v1"] = diagnostic.fingerprintV1;
    if (isFinding(diagnostic)) result["partialFingerprints"]["musterCause/v2"] = diagnostic.fingerprint;
    if (isAccepted(diagnostic))
        result["suppressions"] = Json::array({{{"kind", diagnostic.isAllowedInSource ? "inSource" : "external"}}});
    if (diagnostic.witness) result["properties"]["witness"] = jsonOf(*diagnostic.witness);
    return result;
}

} // namespace

size_t Report::count(Verdict::Kind kind) const {
    return static_cast<size_t>(std::count_if(entryPoints.begin(), entryPoints.end(),
                                             [&](const EntryPoint& each) { return each.verdict.kind == kind; }));
}

std::string renderJson(const Report& report) {
    Json diagnostics = Json::array();
    for (const Diagnostic& diagnostic : report.diagnostics) diagnostics.push_back(jsonOf(diagnostic));
    Json entryPoints = Json::array();
    for (const Report::EntryPoint& entryPoint : report.entryPoints) entryPoints.push_back(jsonOf(entryPoint));
    Json json{{"version", reportVersion},
              {"diagnostics", std::move(diagnostics)},
              {"entryPoints", std::move(entryPoints)},
              {"summary",
               {{"proved", report.count(Verdict::Kind::Proved)},
                {"provedUnderAssumptions", report.count(Verdict::Kind::ProvedUnderAssumptions)},
                {"withFindings", report.count(Verdict::Kind::Findings)},
                {"failedInputs", report.failedInputs},
                {"skippedInputs", report.skippedInputs}}}};
    if (const auto& run = report.run)
        json["run"] = {{"shaders", run->shaders},
                       {"withoutCode", run->withoutCode},
                       {"unfinished", run->unfinished},
                       {"optimized", run->optimized}};
    return dump(json);
}

std::string renderSarif(const Report& report, std::string_view toolVersion) {
    Json results = Json::array();
    std::set<std::string> names;
    for (const Diagnostic& diagnostic : report.diagnostics) {
        const auto fix = report.fixes.find(results.size());
        results.push_back(sarifResult(diagnostic));
        if (fix != report.fixes.end()) results.back()["fixes"].push_back(sarifFix(fix->second));
        if (!diagnostic.rule.empty()) names.insert(diagnostic.rule);
    }
    Json rules = Json::array();
    for (const std::string& name : names) {
        Json& json = rules.emplace_back(Json{{"id", name}});
        if (const Rule* rule = findRule(name)) {
            json["shortDescription"] = sarifMessage(rule->summary);
            json["help"] = sarifMessage(rule->explanation);
        }
    }
    Json run{{"tool", {{"driver", {{"name", "muster"}, {"version", toolVersion}, {"rules", std::move(rules)}}}}},
             {"invocations", Json::array({{{"executionSuccessful", report.failedInputs == 0}}})},
             {"columnKind", "utf16CodeUnits"},
             {"results", std::move(results)}};
    return dump(
        {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
         {"version", "2.1.0"},
         {"runs", Json::array({std::move(run)})}});
}

} // namespace muster
