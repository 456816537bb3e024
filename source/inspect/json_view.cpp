// docs/inspect.md has the schema. Its fields are promised: within a version they may only be added to.
#include "inspect/subject.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"

#include <nlohmann/json.hpp>

namespace muster::inspection {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schemaVersion = 1;

Json numberOrNull(uint32_t number) { return number == plan::none ? Json() : Json(number); }
Json spanJson(plan::Span span) { return {{"first", span.first}, {"count", span.count}}; }

Json listJson(const FunctionPlan& function, plan::Span span) {
    const auto list = span.in(function.lists);
    return std::vector(list.begin(), list.end());
}

Json locationJson(const Location& location) {
    return {{"file", location.file},
            {"line", location.line},
            {"column", location.column},
            {"function", location.function},
            {"wordOffset", location.wordOffset}};
}

/// Writes the long lists an element to a line, so that the whole plan is never a tree in memory.
class JsonView {
public:
    JsonView(const Subject& shown, bool withProved) : subject(shown), module(shown.module), listsProved(withProved) {}

    std::string run() {
        text = "{";
        field("version", schemaVersion);
        field("input", subject.input.path);
        list("entryPoints", subject.plan.entryPoints.size(), [&](size_t i) { put(entryPoint(subject.sections[i])); });
        list("functions", subject.plan.functions.size(), [&](size_t i) { writeFunction(subject.plan.functions[i]); });
        list("callGraph", subject.calls.size(), [&](size_t i) { put(callNode(subject.calls[i])); });
        list("findings", subject.checked.diagnostics.size(),
             [&](size_t i) { put(finding(subject.checked.diagnostics[i])); });
        return text + "}\n";
    }

private:
    void put(const Json& value) { text += value.dump(-1, ' ', false, Json::error_handler_t::replace); }
    void key(std::string_view name) { text.append(text.ends_with('{') ? "\"" : ",\n\"").append(name).append("\":"); }
    void field(std::string_view name, const Json& value) {
        key(name);
        put(value);
    }
    void list(std::string_view name, size_t count, const std::function<void(size_t)>& write) {
        key(name);
        text += '[';
        for (size_t i = 0; i < count; ++i) {
            text += i == 0 ? "\n" : ",\n";
            write(i);
        }
        text += ']';
    }

    Json entryPoint(const Section& section) const {
        const FunctionPlan& function = section.function;
        Json resources = Json::array();
        for (const Resource& each : subject.resourcesOf(function)) {
            resources.push_back({{"name", each.name},
                                 {"kind", each.kind},
                                 {"set", each.place ? Json(each.place->set) : Json()},
                                 {"binding", each.place ? Json(each.place->binding) : Json()},
                                 {"read", each.isRead},
                                 {"written", each.isWritten}});
        }
        Json intervals = Json::array();
        for (uint32_t i = 0; i < function.intervals; ++i) intervals.push_back({{"accesses", Json::array()}});
        for (size_t at = 0; at < function.operations.size(); ++at)
            if (const uint32_t i = function.operations[at].interval; i != plan::none)
                intervals[i]["accesses"].push_back(at);
        const auto& size = section.entryPoint->workgroupSize;
        return {{"name", section.name},
                {"stage", section.stage},
                {"function", section.entryPoint->function},
                {"workgroupSize", size[0] != 0 ? Json(size) : Json()},
                {"verdict", wordFor(section.verdict)},
                {"peak",
                 {{"bytes", function.operations[function.peak].liveBytes},
                  {"operation", function.peak},
                  {"location", locationJson(subject.locationOf(function, function.peak))},
                  {"values", listJson(function, function.liveAtPeak)}}},
                {"sharedBytes", function.sharedBytes},
                {"localBytes", function.localBytes},
                {"resources", resources},
                {"barrierIntervals", intervals}};
    }

    void writeFunction(const FunctionPlan& function) {
        text += '{';
        field("name", functionName(module, function.function));
        field("inputs", listJson(function, function.inputs));
        field("outputs", listJson(function, function.outputs));
        list("blocks", function.blocks.size(), [&](size_t i) { put(block(function, function.blocks[i])); });
        list("operations", function.operations.size(),
             [&](size_t i) { put(operation(function, function.operations[i])); });
        list("values", function.values.size(), [&](size_t i) { put(value(function.values[i])); });
        list("groups", function.groups.size(), [&](size_t i) { put(group(function, function.groups[i])); });
        writeConditions(function);
        text += '}';
    }

    void writeConditions(const FunctionPlan& function) {
        std::array<std::vector<std::pair<uint32_t, const plan::Condition*>>, plan::conditionRules.size()> byKind;
        size_t proved = 0;
        for (uint32_t at = 0; at < function.operations.size(); ++at) {
            for (const plan::Condition& each : function.operations[at].conditions.in(function.conditions)) {
                proved += each.proof != plan::Proof::Open ? 1 : 0;
                if (each.proof == plan::Proof::Open || listsProved)
                    byKind[static_cast<size_t>(each.kind)].emplace_back(at, &each);
            }
        }
        field("provedConditions", proved);
        key("conditions");
        text += '{';
        for (size_t kind = 0; kind < byKind.size(); ++kind) {
            if (byKind[kind].empty()) continue;
            list(plan::conditionRules[kind].name, byKind[kind].size(),
                 [&](size_t i) { put(condition(byKind[kind][i].first, *byKind[kind][i].second)); });
        }
        text += '}';
    }

    static Json block(const FunctionPlan& function, const plan::Block& each) {
        return {{"operations", spanJson(each.operations)},
                {"values", spanJson(each.values)},
                {"inputs", listJson(function, each.inputs)},
                {"outputs", listJson(function, each.outputs)},
                {"successors", listJson(function, each.successors)}};
    }

    Json operation(const FunctionPlan& function, const plan::Operation& each) const {
        Json operands = Json::array(), hints = Json::array(), conditions = Json::array();
        for (const plan::Use& use : each.operands.in(function.uses)) operands.push_back(use.value);
        const plan::Hints set = each.hints;
        for (const auto& [name, isSet] :
             std::initializer_list<std::pair<const char*, bool>>{{"dead", set.dead},
                                                                 {"aliases-first-operand", set.aliasesFirstOperand},
                                                                 {"foldable", set.foldable},
                                                                 {"composes-with-producer", set.composesWithProducer},
                                                                 {"opaque", set.opaque},
                                                                 {"control-flow", set.controlFlow}})
            if (isSet) hints.push_back(name);
        for (const plan::Condition& open : each.conditions.in(function.conditions))
            if (open.proof == plan::Proof::Open) conditions.push_back(plan::ruleOf(open.kind).name);
        return {{"opcode", opcodeName(module, each.inst)},
                {"block", each.block},
                {"operands", operands},
                {"result", numberOrNull(each.result)},
                {"hints", hints},
                {"conditions", conditions},
                {"liveBytes", each.liveBytes},
                {"location", locationJson(subject.locationOf(each.inst))}};
    }

    Json value(const plan::Value& each) const {
        return {{"name", subject.nameOfValue(each.id)},
                {"producer", numberOrNull(each.producer)},
                {"consumers", each.consumers},
                {"firstUse", numberOrNull(each.firstUse)},
                {"lastUse", numberOrNull(each.lastUse)},
                {"output", each.isOutput},
                {"bytes", each.bytes},
                {"uniformity", wordFor(each.uniformity)},
                {"constant", std::array{"no", "literal", "foldable"}[static_cast<size_t>(each.constness)]}};
    }

    Json group(const FunctionPlan& function, const plan::Group& each) const {
        Json bound = Json::array();
        for (const plan::BoundInput& input : each.bound.in(function.boundInputs)) {
            bound.push_back({{"value", input.value},
                             {"name", subject.nameOfValue(module.arg(function.values[input.value].id, 0))},
                             {"variable", analysis::displayName(module, input.variable)},
                             {"indices", listJson(function, input.indices)}});
        }
        return {{"operations", listJson(function, each.operations)}, {"operandCount", each.slots.count},
                {"slots", listJson(function, each.slots)},           {"bound", bound},
                {"results", listJson(function, each.results)},       {"hostWork", each.isHostWork}};
    }

    Json condition(uint32_t at, const plan::Condition& each) const {
        return {{"operation", at},
                {"status", std::array{"open", "literal", "proved"}[static_cast<size_t>(each.proof)]},
                {"consequence", wordFor(each.consequence)},
                {"checkable", each.isCheckable},
                {"subject", plan::subjectOf(module, each)},
                {"location", locationJson(subject.locationOf(each.inst))}};
    }

    static Json callNode(const CallNode& node) {
        return {{"name", node.name},       {"stages", stageNames(node.stages)},
                {"entry", node.isEntry},   {"stageClone", node.isClone},
                {"callees", node.callees}, {"location", locationJson(node.location)}};
    }

    static Json finding(const Diagnostic& each) {
        return {{"rule", each.rule}, {"message", each.message}, {"location", locationJson(each.location)}};
    }

    const Subject& subject;
    const Module& module;
    bool listsProved;
    std::string text;
};

} // namespace

std::string jsonView(const Subject& subject, bool listsProved) { return JsonView(subject, listsProved).run(); }

} // namespace muster::inspection
