#include "diagnostics/text.hpp"
#include "inspect/subject.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace muster::inspection {
namespace {

using Row = std::vector<std::string>;

class TextView {
public:
    TextView(const Subject& shown, bool all) : subject(shown), showsAll(all) {}

    std::string run() {
        for (const Section& section : subject.sections) {
            if (!text.empty()) text += '\n';
            writeSummary(section);
            writeResources(section.function);
            writePressure(section.function);
            writeGroups(section.function);
            writeConditions(section.function);
        }
        return std::move(text);
    }

private:
    /// Control characters from a shader must not reach a terminal.
    void line(std::string content) {
        for (char& character : content)
            if (static_cast<unsigned char>(character) < ' ' || character == '\x7F') character = ' ';
        content.erase(content.find_last_not_of(' ') + 1);
        text += content + '\n';
    }

    void table(std::vector<Row> rows, size_t most) {
        const size_t hidden = !showsAll && rows.size() > most + 1 ? rows.size() - most : 0;
        rows.resize(rows.size() - hidden);
        std::vector<size_t> widths(rows.empty() ? 0 : rows.front().size());
        for (const Row& row : rows)
            for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
        for (const Row& row : rows) {
            std::string content = "  ";
            for (size_t i = 0; i < row.size(); ++i) content += fmt::format("  {:{}}", row[i], widths[i]);
            line(content);
        }
        if (hidden != 0) line(fmt::format("    and {} more; --all lists them", hidden));
    }

    /// Each name once, and only the first few.
    std::string names(std::vector<std::string> list) const {
        const size_t most = showsAll ? list.size() : 4;
        std::string joined;
        std::vector<std::string> shown;
        for (std::string& name : list) {
            if (!showsAll && std::find(shown.begin(), shown.end(), name) != shown.end()) continue;
            if (shown.size() == most) return joined + ", ...";
            joined += (shown.empty() ? "" : ", ") + name;
            shown.push_back(std::move(name));
        }
        return joined;
    }

    void writeSummary(const Section& section) {
        const FunctionPlan& function = section.function;
        size_t dead = 0, foldable = 0;
        for (const plan::Operation& operation : function.operations) {
            dead += operation.hints.dead ? 1 : 0;
            foldable += operation.hints.foldable ? 1 : 0;
        }
        line(fmt::format("{} ({})", section.name, Subject::shapeOf(section)));
        line(fmt::format("  {} in {}: {} foldable, {} dead", counted(function.operations.size(), "operation"),
                         counted(function.blocks.size(), "block"), foldable, dead));
        if (section.entryPoint == nullptr || section.entryPoint->workgroupSize[0] == 0) return;
        line(fmt::format("  {} of shared memory, {}; barrier check: {}", counted(function.sharedBytes, "byte"),
                         counted(function.intervals, "barrier interval"), wordFor(section.verdict)));
    }

    void writeResources(const FunctionPlan& function) {
        std::vector<Row> rows;
        for (const Resource& resource : subject.resourcesOf(function)) {
            rows.push_back(
                {resource.place ? fmt::format("set {}, binding {}", resource.place->set, resource.place->binding) : "",
                 std::string(resource.kind), resource.name, std::string(resource.access())});
        }
        line(rows.empty() ? "  resources: none" : "  resources:");
        table(std::move(rows), 8);
    }

    void writePressure(const FunctionPlan& function) {
        const Location& location = subject.locationOf(function, function.peak);
        line(fmt::format("  pressure: {} live at {}{}", counted(function.operations[function.peak].liveBytes, "byte"),
                         describe(location),
                         function.localBytes == 0 ? ""
                                                  : fmt::format(", besides {} in local arrays", function.localBytes)));
        if (const auto lines = subject.linesOf(location.file); location.line - 1 < lines.size())
            line(fmt::format("    {} | {}", location.line, trim(lines[location.line - 1])));
        std::vector<std::string> held;
        for (const uint32_t value : function.liveAtPeak.in(function.lists))
            held.push_back(fmt::format("{} ({})", subject.labelOf(function, value), function.values[value].bytes));
        if (!held.empty()) line(fmt::format("    in {}: {}", counted(held.size(), "value"), names(held)));
    }

    Row groupRow(const FunctionPlan& function, const plan::Group& group) const {
        std::vector<std::string> slots, bound;
        for (const uint32_t value : group.slots.in(function.lists)) slots.push_back(subject.labelOf(function, value));
        for (const plan::BoundInput& input : group.bound.in(function.boundInputs))
            bound.push_back(subject.nameOfValue(subject.module.arg(function.values[input.value].id, 0)));
        std::string layout = counted(slots.size(), "slot");
        if (!slots.empty()) layout += " (" + names(slots) + ")";
        if (!bound.empty()) layout += ", bound: " + names(bound);
        return {describe(subject.locationOf(function, function.lists[group.operations.first])),
                counted(group.operations.count, "operation"), layout + " -> " + counted(group.results.count, "result")};
    }

    void writeGroups(const FunctionPlan& function) {
        std::vector<plan::Group> groups = function.groups;
        std::stable_sort(groups.begin(), groups.end(),
                         [](const auto& a, const auto& b) { return a.operations.count > b.operations.count; });
        std::vector<Row> all, host;
        for (const plan::Group& group : groups) {
            all.push_back(groupRow(function, group));
            if (group.isHostWork) host.push_back(all.back());
        }
        line(all.empty() ? "  fusion groups: none" : fmt::format("  fusion groups: {}, the largest first", all.size()));
        table(std::move(all), 3);
        if (!host.empty()) line(fmt::format("  work that the host could do once: {}", counted(host.size(), "group")));
        table(std::move(host), 2);
    }

    void writeConditions(const FunctionPlan& function) {
        std::vector<Row> rows;
        size_t open = 0;
        for (const OpenCondition& each : subject.openConditionsOf(function)) {
            const plan::ConditionRule& rule = plan::ruleOf(each.first->kind);
            open += each.count;
            rows.push_back({describe(subject.locationOf(each.first->inst)),
                            std::string(wordFor(each.first->consequence)), std::string(rule.name),
                            (each.subject.empty() ? "needs: " + std::string(rule.requirement) : each.subject) +
                                (each.count > 1 ? fmt::format(" ({} times)", each.count) : "")});
        }
        line(fmt::format("  runtime conditions: {} open, {} proved", open, function.conditions.size() - open));
        table(std::move(rows), 10);
    }

    const Subject& subject;
    bool showsAll;
    std::string text;
};

} // namespace

std::string textView(const Subject& subject, bool showsAll) { return TextView(subject, showsAll).run(); }

} // namespace muster::inspection
