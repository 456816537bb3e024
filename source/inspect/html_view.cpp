// One page with no script and nothing to fetch. Whatever comes from a shader goes through `escapeMarkup`.
#include "diagnostics/text.hpp"
#include "inspect/call_picture.hpp"
#include "inspect/shared_picture.hpp"
#include "inspect/subject.hpp"
#include "ir/types.hpp"
#include "support/markup.hpp"

#include <fmt/format.h>

namespace muster::inspection {
namespace {

constexpr std::string_view pageStyle = R"(
:root { color-scheme: light dark; --ink: #1c2128; --paper: #fff; --dim: #636c76; --rule: #d5dae0; --bar: #b9d4f5; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e2e8ee; --paper: #11151b; --dim: #97a1ab; --rule: #343b44; --bar: #24466e; }
}
body { margin: 20px 28px; font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
h1 { font-size: 20px; margin: 0; } h2 { font-size: 17px; margin: 22px 0 6px; } h3 { font-size: 14px; margin: 16px 0 4px; }
p { margin: 4px 0; } a { color: inherit; }
.dim { color: var(--dim); fill: var(--dim); font-weight: normal; }
.figures { display: flex; flex-wrap: wrap; gap: 8px; }
.figures div { border: 1px solid var(--rule); border-radius: 6px; padding: 5px 12px; }
.figures b { display: block; font-size: 16px; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; } td, th { padding: 0 12px 0 0; text-align: left; vertical-align: top; }
th { color: var(--dim); font-weight: normal; border-bottom: 1px solid var(--rule); white-space: nowrap; }
.source { width: 100%; } .source td, svg { font: 13px/19px ui-monospace, monospace; }
.source td:nth-child(1) { color: var(--dim); text-align: right; }
.source td:nth-child(2), .source td:nth-child(3) { padding: 0 8px; }
.source td:nth-child(3) { min-width: 80px; background: linear-gradient(var(--bar), var(--bar)) 0 / var(--w, 0) 100% no-repeat; }
.source td:nth-child(4) { padding-left: 8px; white-space: pre; tab-size: 4; width: 100%; }
.peak td:nth-child(3) { font-weight: bold; } :target { outline: 2px solid #4084d6; }
.constant { background: #8882; } .dispatch { background: #2da44e33; } .workgroup { background: #4084d633; }
.subgroup { background: #a465e033; } .invocation { background: #e8923040; }
.remark { display: block; width: fit-content; margin: 1px 0; padding: 0 8px; border-left: 3px solid; white-space: normal;
  font: 12px/19px system-ui, sans-serif; }
.finding { border-color: #d1242f; background: #d1242f26; font-weight: bold; } .cause { border-color: #d1242f; background: #d1242f12; }
.error, .undefined-value { border-color: #c69200; background: #d4a72c22; } .advice { border-color: var(--rule); color: var(--dim); }
svg text { fill: var(--ink); } svg path { fill: none; stroke: var(--dim); } svg rect { fill: var(--paper); stroke: var(--dim); }
svg .entry rect { stroke: var(--ink); stroke-width: 2; } svg .clone rect { stroke: #a465e0; stroke-width: 2; }
.stretches { display: flex; flex-wrap: wrap; gap: 10px; }
figure { margin: 0; padding: 6px 10px; border: 1px solid var(--rule); border-radius: 6px; } .racing { border-color: #d1242f; }
figcaption b { display: block; color: #d1242f; } figure div { display: inline-block; margin: 4px 8px 0 0; }
figure svg { display: block; outline: 1px solid var(--rule); } figure svg path { stroke: none; shape-rendering: crispEdges; }
figure p { display: flex; justify-content: space-between; gap: 8px; font: 11px ui-monospace, monospace; color: var(--dim); }
.key { display: inline-block; width: 10px; height: 10px; margin: 0 4px 0 8px; }
.reads { --touch: #6ea8f0; } .atomics { --touch: #2da44e; } .writes { --touch: var(--ink); } .collisions { --touch: #e5202c; }
.key { background: var(--touch); } figure svg path { fill: var(--touch); }
)";

struct Line {
    std::optional<Scope> uniformity;
    std::optional<uint64_t> liveBytes;
    std::string remarks;
};

std::string remark(std::string_view style, std::string_view text) {
    return fmt::format("<span class=\"remark {}\">{}</span>", style, escapeMarkup(text));
}

class HtmlView {
public:
    HtmlView(const Subject& shown, const Assumptions& given) : subject(shown), module(shown.module), stated(given) {}

    std::string run() {
        add("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width\">\n"
            "<title>{0}: lowering plan</title>\n<style>{1}</style>\n<h1>{0} <span class=\"dim\">lowering "
            "plan</span></h1>\n",
            escapeMarkup(subject.input.path), pageStyle);
        writeFindings();
        for (const Section& section : subject.sections) writeSection(section);
        add("<h2>Call graph <span class=\"dim\">before inlining</span></h2>\n<div class=\"wide\">{}</div>\n</html>\n",
            callPicture(subject.calls));
        return std::move(page);
    }

private:
    template <class... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        page += fmt::format(format, std::forward<Arguments>(arguments)...);
    }

    void writeFindings() {
        for (const Diagnostic& each : subject.checked.diagnostics) {
            add("<p>{}", remark(each.severity == Severity::Error ? "finding" : "advice",
                                fmt::format("{}: {} [{}]", describe(each.location), each.message, each.rule)));
            for (const Note& note : each.notes)
                if (note.location.line == 0 || subject.linesOf(note.location.file).empty())
                    page += remark("cause", describe(note.location) + ": " + note.message);
            add("{}</p>\n", each.fix.empty() ? "" : remark("cause", "fix: " + each.fix));
        }
    }

    void writeSection(const Section& section) {
        const FunctionPlan& function = section.function;
        const std::vector<OpenCondition> conditions = subject.openConditionsOf(function);
        size_t open = 0;
        for (const OpenCondition& each : conditions) open += each.count;
        ++sectionNumber;
        add("<h2>{} <span class=\"dim\">{}</span></h2>\n<div class=\"figures\">", escapeMarkup(section.name),
            Subject::shapeOf(section));
        add("<div><b>{}</b><a href=\"#peak{}\">live at the peak</a></div>",
            counted(function.operations[function.peak].liveBytes, "byte"), sectionNumber);
        if (function.localBytes != 0) add("<div><b>{}</b>in local arrays</div>", counted(function.localBytes, "byte"));
        if (function.sharedBytes != 0)
            add("<div><b>{}</b>of shared memory</div>", counted(function.sharedBytes, "byte"));
        add("<div><b>{}</b>{}</div>", counted(function.operations.size(), "operation"),
            counted(function.groups.size(), "fusion group"));
        add("<div><b>{}</b>{} proved</div>", counted(open, "open condition"), function.conditions.size() - open);
        if (section.verdict != nullptr && section.verdict->barriers != 0)
            add("<div><b>{}</b>{}</div>", counted(section.verdict->barriers, "barrier"),
                section.verdict->kind == Verdict::Kind::Findings ? "with findings" : "proved to be reached by all");
        page += "</div>\n";
        writeResources(function);
        if (section.entryPoint != nullptr)
            page +=
                sharedMemoryPicture(module, races::traceSharedMemory(module, section.entryPoint->entryPoint, stated));

        files.clear();
        annotateOperations(function);
        annotateFindings(section);
        std::string unplaced;
        for (const OpenCondition& each : conditions) {
            const plan::ConditionRule& rule = plan::ruleOf(each.first->kind);
            const Location& location = subject.locationOf(each.first->inst);
            const std::string_view consequence = wordFor(each.first->consequence);
            const std::string text =
                fmt::format("{}{}: not proved that {} ({})", rule.name,
                            each.subject.empty() ? "" : " of " + each.subject, rule.requirement, consequence);
            if (location.line != 0)
                lineAt(location).remarks += remark(consequence, text);
            else
                unplaced += remark(consequence, describe(location) + ": " + text);
        }
        for (const auto& [file, lines] : files) writeFile(function, file, lines);
        if (files.empty())
            page += "<p class=\"dim\">This module has no source lines: compile it with -g to see them.</p>\n";
        if (!unplaced.empty()) add("<h3>Open conditions</h3>\n{}\n", unplaced);
    }

    void writeResources(const FunctionPlan& function) {
        const std::vector<Resource> resources = subject.resourcesOf(function);
        if (resources.empty()) return;
        page += "<h3>Resources</h3>\n<table><tr><th>set<th>binding<th>kind<th>name<th>access\n";
        for (const Resource& each : resources) {
            add("<tr><td>{}<td>{}<td>{}<td>{}<td>{}\n", each.place ? std::to_string(each.place->set) : "",
                each.place ? std::to_string(each.place->binding) : "", each.kind, escapeMarkup(each.name),
                each.access());
        }
        page += "</table>\n";
    }

    Line& lineAt(const Location& location) { return files[location.file][location.line]; }

    void annotateOperations(const FunctionPlan& function) {
        const auto hold = [&](Id inst, uint64_t bytes) {
            const Location& location = subject.locationOf(inst);
            if (location.line != 0)
                lineAt(location).liveBytes = std::max(lineAt(location).liveBytes.value_or(0), bytes);
        };
        std::map<Id, uint64_t> calls;
        for (const plan::Operation& operation : function.operations) {
            if (isVariable(module.op(operation.inst))) continue;
            hold(operation.inst, operation.liveBytes);
            if (const Id call = module[operation.inst].inlinedAt; call != Id::None)
                calls[call] = std::max(calls[call], operation.liveBytes);
            const Location& location = subject.locationOf(operation.inst);
            if (location.line == 0 || module.op(operation.inst) == OpPhi) continue;
            if (operation.result == plan::none && has(factsOf(module, operation.inst), Fact::Synchronizes)) continue;
            const auto include = [&](uint32_t number) {
                const plan::Value& value = function.values[number];
                if (isLogicalPointer(module, value.id)) return;
                auto& widest = lineAt(location).uniformity;
                widest = std::max(widest.value_or(value.uniformity), value.uniformity);
            };
            if (operation.result != plan::none)
                include(operation.result);
            else
                for (const plan::Use& use : operation.operands.in(function.uses)) include(use.value);
        }
        // A call's line holds what its callees hold. Calls inside a callee were copied later, so they come first here.
        while (!calls.empty()) {
            const auto [call, bytes] = *calls.rbegin();
            calls.erase(call);
            hold(call, bytes);
            if (const Id outer = module[call].inlinedAt; outer != Id::None)
                calls[outer] = std::max(calls[outer], bytes);
        }
    }

    void annotateFindings(const Section& section) {
        if (section.verdict == nullptr || section.verdict->kind != Verdict::Kind::Findings) return;
        for (const Diagnostic& each : subject.checked.diagnostics) {
            if (each.severity != Severity::Error || each.location.line == 0) continue;
            lineAt(each.location).remarks += remark("finding", each.message + " [" + each.rule + "]");
            for (const Note& note : each.notes)
                if (note.location.line != 0) lineAt(note.location).remarks += remark("cause", note.message);
        }
    }

    void writeFile(const FunctionPlan& function, const std::string& file, const std::map<uint32_t, Line>& lines) {
        const auto text = subject.linesOf(file);
        const Location& peak = subject.locationOf(function, function.peak);
        const uint64_t most = std::max<uint64_t>(function.operations[function.peak].liveBytes, 1);
        add("<h3>{}{}</h3>\n<div class=\"wide\"><table class=\"source\"><tr><th>line<th>uniform over<th>live "
            "bytes<th>source\n",
            escapeMarkup(file), text.empty() ? " <span class=\"dim\">(its text isn't in the module)</span>" : "");
        const auto writeLine = [&](uint32_t number, const Line& line) {
            const bool isPeak = number == peak.line && file == peak.file;
            const std::string_view scope = line.uniformity ? wordFor(*line.uniformity) : "";
            add("<tr{}><td>{}<td class=\"{}\">{}",
                isPeak ? fmt::format(" class=\"peak\" id=\"peak{}\"", sectionNumber) : "", number, scope, scope);
            if (line.liveBytes)
                add("<td style=\"--w:{}%\">{}", 100 * *line.liveBytes / most, *line.liveBytes);
            else
                page += "<td>";
            add("<td>{}{}</tr>\n", number <= text.size() ? escapeMarkup(text[number - 1]) : "", line.remarks);
        };
        for (uint32_t number = 1; number <= text.size(); ++number)
            writeLine(number, lines.contains(number) ? lines.at(number) : Line{});
        for (const auto& [number, line] : lines)
            if (number > text.size()) writeLine(number, line);
        page += "</table></div>\n";
    }

    const Subject& subject;
    const Module& module;
    const Assumptions& stated;
    std::string page;
    size_t sectionNumber = 0;
    std::map<std::string, std::map<uint32_t, Line>> files;
};

} // namespace

std::string htmlView(const Subject& subject, const Assumptions& stated) { return HtmlView(subject, stated).run(); }

} // namespace muster::inspection
