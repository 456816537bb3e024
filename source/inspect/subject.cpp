#include "inspect/subject.hpp"

#include "frontend/frontend.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/embedded_text.hpp"
#include "ir/location.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/interface.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <tuple>

namespace muster::inspection {
namespace {

std::string_view kindOfResource(const Module& module, Id variable) {
    if (roleOfVariable(module, variable) == VariableRole::PushConstants) return "push constants";
    switch (descriptorKindOf(module, variable).value_or(DescriptorKind::Tensor)) {
    case DescriptorKind::Sampler: return "sampler";
    case DescriptorKind::CombinedImageSampler: return "combined image sampler";
    case DescriptorKind::SampledImage: return "sampled image";
    case DescriptorKind::StorageImage: return "storage image";
    case DescriptorKind::UniformTexelBuffer: return "uniform texel buffer";
    case DescriptorKind::StorageTexelBuffer: return "storage texel buffer";
    case DescriptorKind::UniformBuffer: return "uniform buffer";
    case DescriptorKind::StorageBuffer: return "storage buffer";
    case DescriptorKind::InputAttachment: return "input attachment";
    case DescriptorKind::AccelerationStructure: return "acceleration structure";
    default: return "resource";
    }
}

} // namespace

Subject::Subject(const Source& source, const Module& flattened, const plan::Plan& made, std::span<const CallNode> nodes,
                 const Result& outcome)
    : input(source), module(flattened), plan(made), calls(nodes), checked(outcome) {
    for (const plan::EntryPointPlan& entry : plan.entryPoints) {
        const std::string name = entryName(module, entry.entryPoint);
        const Stage stage = stageOfEntry(module, entry.entryPoint);
        const auto verdict = std::find_if(checked.verdicts.begin(), checked.verdicts.end(), [&](const Verdict& each) {
            return each.entryPoint == name && each.stage == stage;
        });
        sections.push_back(
            {name, stage != Stage::Unknown ? stageNames(static_cast<uint32_t>(stage)).front() : "unknown",
             plan.functions[entry.function], &entry, verdict != checked.verdicts.end() ? &*verdict : nullptr});
    }
    if (!sections.empty()) return;
    for (const FunctionPlan& function : plan.functions)
        sections.push_back({functionName(module, function.function), "", function, nullptr, nullptr});
}

const Location& Subject::locationOf(Id inst) const {
    const auto [entry, isNew] = locations.try_emplace(module[inst].origin);
    if (isNew) entry->second = locate(module, inst);
    return entry->second;
}

const Location& Subject::locationOf(const FunctionPlan& function, uint32_t operation) const {
    const plan::Span block = function.blocks[function.operations[operation].block].operations;
    const bool hasLines = locationOf(function.operations[block.end() - 1].inst).line != 0;
    for (uint32_t at = operation; at < block.end(); ++at) {
        const Id inst = function.operations[at].inst;
        if (locationOf(inst).line != 0 || (!hasLines && module[inst].origin != 0)) return locationOf(inst);
    }
    return locationOf(function.function);
}

std::span<const std::string> Subject::linesOf(const std::string& file) const {
    const auto [entry, isNew] = files.try_emplace(file);
    if (!isNew) return entry->second;
    // A module from elsewhere may name any file, and only shaders belong on a page that people pass on.
    const auto& read = checked.dependencies;
    const auto isSame = [&](const std::string& path) { return canonicalPath(path) == canonicalPath(file); };
    const bool isShader =
        frontend::languageOfPath(file) != Language::ByExtension || std::any_of(read.begin(), read.end(), isSame);
    std::string text = embeddedText(module, file);
    if (text.empty() && file == input.path && input.contents)
        text = *input.contents;
    else if (text.empty() && isShader && isFile(file))
        text = readFile(file);
    text = asUtf8(text);
    if (text.empty() || text.find('\0') != std::string::npos) return {};
    if (text.ends_with('\n')) text.pop_back();
    for (const std::string_view line : split(text, '\n'))
        entry->second.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    return entry->second;
}

std::string Subject::nameOfValue(Id value) const {
    if (std::string name = nameOf(module, value); !name.empty()) return name;
    const view::Load load{module, value};
    const Id pointer = load ? load.pointer() : value;
    if (!isPointer(module, pointer)) return "";
    analysis::AccessPath path;
    path.trace(module, pointer);
    return path.describe(module, path.indices.size());
}

std::string Subject::labelOf(const FunctionPlan& function, uint32_t value) const {
    const std::string name = nameOfValue(function.values[value].id);
    return name.empty() ? fmt::format("%{}", value) : name;
}

std::vector<Resource> Subject::resourcesOf(const FunctionPlan& function) const {
    std::vector<Resource> resources;
    for (uint32_t value = function.blocks.back().values.end(); value < function.values.size(); ++value) {
        const Id variable = function.values[value].id;
        if (!isVariable(module.op(variable))) continue;
        const auto binding = decorationValue(module, variable, spv::Decoration::Binding);
        if (!binding && storageClassOf(module, variable) != spv::StorageClass::PushConstant) continue;
        const auto isIn = [&](plan::Span span) {
            const auto list = span.in(function.lists);
            return std::find(list.begin(), list.end(), value) != list.end();
        };
        const uint32_t set = decorationValue(module, variable, spv::Decoration::DescriptorSet).value_or(0);
        resources.push_back({analysis::displayName(module, variable), kindOfResource(module, variable),
                             binding ? std::optional(BindingPoint{set, *binding}) : std::nullopt, isIn(function.inputs),
                             isIn(function.outputs)});
    }
    std::stable_sort(resources.begin(), resources.end(), [](const Resource& a, const Resource& b) {
        const auto key = [](const auto& place) {
            return place ? uint64_t{place->set} << 32 | place->binding : UINT64_MAX;
        };
        return key(a.place) < key(b.place);
    });
    return resources;
}

std::vector<OpenCondition> Subject::openConditionsOf(const FunctionPlan& function) const {
    using Key = std::tuple<plan::Consequence, std::string, uint32_t, plan::ConditionKind, std::string>;
    std::map<Key, OpenCondition> merged;
    for (const plan::Condition& condition : function.conditions) {
        if (condition.proof != plan::Proof::Open) continue;
        const Location& location = locationOf(condition.inst);
        const std::string subject = plan::subjectOf(module, condition);
        const Key key{condition.consequence, location.file, location.line != 0 ? location.line : location.wordOffset,
                      condition.kind, subject};
        ++merged.try_emplace(key, OpenCondition{&condition, subject, 0}).first->second.count;
    }
    std::vector<OpenCondition> list;
    list.reserve(merged.size());
    for (auto& entry : merged) list.push_back(std::move(entry.second));
    return list;
}

std::string Subject::shapeOf(const Section& section) {
    if (section.entryPoint == nullptr) return "function";
    const auto [x, y, z] = section.entryPoint->workgroupSize;
    if (x == 0) return section.stage;
    return fmt::format("{}, {} x {} x {}{}", section.stage, x, y, z,
                       section.entryPoint->isSizeSpecialized ? " unless specialized" : "");
}

std::string_view wordFor(plan::Consequence consequence) {
    return std::array{"error", "undefined-value", "advice"}[static_cast<size_t>(consequence)];
}

std::string_view wordFor(Scope uniformity) {
    return std::array{"constant", "dispatch", "workgroup", "subgroup", "invocation"}[static_cast<size_t>(uniformity)];
}

std::string_view wordFor(const Verdict* verdict) {
    if (verdict == nullptr) return "not-checked";
    return std::array{"proved", "proved-under-assumptions", "findings"}[static_cast<size_t>(verdict->kind)];
}

std::string counted(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace muster::inspection
