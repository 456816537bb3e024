#include "passes/check/pipeline/check_pipeline.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/check/pipeline/fields.hpp"
#include "passes/check/pipeline/mismatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace muster {
namespace {

/// One stage's declaration of something that the stages share.
struct SharedDatum {
    const PipelineStage* stage;
    InterfaceVariable variable;
    std::vector<BlockField> fields;

    const Module& module() const { return *stage->module; }
    std::string name() const { return analysis::displayName(module(), variable.variable); }
};

/// What two stages take something for, in words.
using Meanings = std::optional<std::pair<std::string, std::string>>;

/// Empty for what a stage has to itself.
std::string sharedSlotOf(const InterfaceVariable& variable) {
    if (variable.role == VariableRole::PushConstants) return "the push constants";
    if (variable.role == VariableRole::TaskPayload) return "the task payload";
    if (!variable.descriptor || !variable.binding) return {};
    return fmt::format("set {}, binding {}", variable.set, *variable.binding);
}

/// One combined image sampler also serves a shader that declares its image or its sampler alone.
DescriptorKind servedBy(DescriptorKind kind) {
    const bool isHalf = kind == DescriptorKind::Sampler || kind == DescriptorKind::SampledImage;
    return isHalf ? DescriptorKind::CombinedImageSampler : kind;
}

/// Empty if it is no image.
std::string shapeOfImage(const SharedDatum& datum) {
    const view::ImageType image = view::imageTypeIn(datum.module(), datum.variable.element);
    if (!image) return {};
    constexpr const char* dimensions[] = {"1D", "2D", "3D", "cube"};
    const auto dimension = static_cast<size_t>(image.dim());
    return fmt::format("a {}{}{} image of {}", image.isMultisampled() ? "multisampled " : "",
                       dimension < std::size(dimensions) ? dimensions[dimension] : "plain",
                       image.isArrayed() ? " array" : "",
                       datum.module().op(image.sampledType()) == OpTypeFloat ? "floats" : "integers");
}

Meanings twoMeanings(const SharedDatum& a, const SharedDatum& b) {
    if (const auto &first = a.variable.descriptor, &second = b.variable.descriptor; first && second) {
        if (servedBy(*first) != servedBy(*second))
            return {{std::string(vulkanName(*first)), std::string(vulkanName(*second))}};
        // A bindless renderer keeps images of every shape, and buffers of every layout, in one array.
        if (a.variable.isArray() || b.variable.isArray()) return std::nullopt;
        std::pair shapes{shapeOfImage(a), shapeOfImage(b)};
        if (!shapes.first.empty() && !shapes.second.empty() && shapes.first != shapes.second) return shapes;
    }
    for (const BlockField& first : a.fields) {
        for (const BlockField& second : b.fields) {
            if (!conflict(first, second)) continue;
            const auto inWords = [&](const BlockField& field) {
                const bool showsStride = first.strides != second.strides && !field.strides.empty();
                return fmt::format("'{}' at offset {}{}", field.declaration, field.offset,
                                   showsStride ? fmt::format(" with stride {}", field.strides.front()) : "");
            };
            return {{inWords(first), inWords(second)}};
        }
    }
    return std::nullopt;
}

std::string fixFor(const InterfaceVariable& variable) {
    if (variable.role == VariableRole::PushConstants)
        return "declare them alike in both; or, if each stage has its own, give the later ones an offset";
    return variable.descriptor ? "declare it alike in both, or give one of them another binding"
                               : "declare it alike in both";
}

/// A stage may declare one binding in several ways, on purpose. It is enough that one of them agrees with another's.
std::optional<Diagnostic> compareStages(const std::string& slot, const std::vector<SharedDatum>& earlier,
                                        const std::vector<SharedDatum>& later) {
    for (const SharedDatum& a : earlier)
        if (std::ranges::any_of(later, [&](const SharedDatum& b) { return !twoMeanings(a, b); })) return std::nullopt;
    const SharedDatum& a = earlier.front();
    const SharedDatum& b = later.front();
    const auto [first, second] = twoMeanings(a, b).value_or(Meanings::value_type());
    return mismatch(
        {*a.stage, a.variable.variable, fmt::format("{} has it as '{}'", nameOfShader(a.stage->stage), a.name())},
        {*b.stage, b.variable.variable},
        fmt::format("in {}, {} has {}, but {} has {}", slot, nameOfShader(b.stage->stage), second,
                    nameOfShader(a.stage->stage), first),
        fixFor(b.variable));
}

} // namespace

void checkSharedData(std::span<const PipelineStage> stages, std::vector<Diagnostic>& findings) {
    std::map<std::string, std::vector<std::vector<SharedDatum>>> earlierStages; // By slot.
    for (const PipelineStage& stage : stages) {
        const Module& module = *stage.module;
        std::map<std::string, std::vector<SharedDatum>> own;
        for (const InterfaceVariable& variable : variablesOfEntryPoint(module, CallGraph(module), stage.entryPoint)) {
            const std::string slot = sharedSlotOf(variable);
            if (slot.empty()) continue;
            const bool isData =
                module.op(variable.element) == OpTypeStruct || variable.role == VariableRole::TaskPayload;
            own[slot].push_back({&stage, variable, isData ? usedFields(stage, variable) : std::vector<BlockField>()});
        }
        for (auto& [slot, data] : own) {
            for (const std::vector<SharedDatum>& earlier : earlierStages[slot]) {
                std::optional<Diagnostic> finding = compareStages(slot, earlier, data);
                if (!finding) continue;
                findings.push_back(std::move(*finding));
                break;
            }
            earlierStages[slot].push_back(std::move(data));
        }
    }
}

} // namespace muster
