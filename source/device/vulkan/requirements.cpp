#include "device/vulkan/requirements.hpp"

#include "device/errors.hpp"
#include "device/vulkan/instance.hpp"
#include "ir/views.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>

namespace muster::device {
namespace {

/// By SPIR-V's minor version.
constexpr std::string_view spirvVersionNeeds[] = {
    "VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_2 VK_KHR_spirv_1_4",
    "VK_VERSION_1_2", "VK_VERSION_1_3",
};
/// By execution model.
constexpr std::string_view subgroupStages[] = {
    "vertex", "tessellationControl", "tessellationEvaluation", "geometry", "fragment", "compute"};

struct NeedCollector {
    const Adapter& adapter;
    Extras extras{};
    std::set<std::string> lacking{};

    void needAnyOf(std::string_view ways, std::string_view purpose) {
        const auto names = split(ways, ' ');
        if (lacking.contains(std::string(names[0]))) return;
        if (std::ranges::none_of(names, [&](std::string_view name) { return adapter.enable(name, extras); }))
            lacking.insert(fmt::format("{} (for {})", names[0].substr(names[0].find('.') + 1), purpose));
    }

    void addDeclarations(const Module& module) {
        if (const uint32_t minor = module.version >> 8 & 0xff; minor < std::size(spirvVersionNeeds))
            needAnyOf(spirvVersionNeeds[minor], fmt::format("SPIR-V 1.{}", minor));
        for (const Id inst : module.children(Id::Capabilities))
            for (const registry::SpirvNeed& need : registry::spirvCapabilities)
                if (need.capability == static_cast<uint32_t>(view::Capability{module, inst}.capability()))
                    needAnyOf(need.anyOf, fmt::format("the capability {}", need.name));
        for (const Id inst : module.children(Id::Extensions))
            for (const registry::SpirvNeed& need : registry::spirvExtensions)
                if (need.name == view::Text{module, inst}.text()) needAnyOf(need.anyOf, need.name);
    }

    /// What no capability stands for.
    void addUses(const CompiledStage& stage) {
        using enum spv::ExecutionModel;
        bool usesSubgroups = false;
        stage.forEachInstruction([&](Id inst) { usesSubgroups |= bool(view::SubgroupOp{*stage.module, inst}); });
        const std::string_view name = subgroupStages[static_cast<size_t>(stage.model)];
        if (usesSubgroups)
            needAnyOf(fmt::format("SubgroupSupportedStages.{}", name), "subgroup operations in that stage");
        const auto isStoredTo = [](const InterfaceVariable& each) { return each.descriptor && each.isWritable; };
        if (stage.model != GLCompute && std::ranges::any_of(stage.variables, isStoredTo))
            needAnyOf(stage.model == Fragment ? "fragmentStoresAndAtomics" : "vertexPipelineStoresAndAtomics",
                      fmt::format("stores in the {} stage", name));
    }
};

} // namespace

Device& openDeviceFor(const Script& script, const Stages& stages, const DeviceOptions& options, uint32_t subgroupSize) {
    NeedCollector needs{Instance::get(options.validation).select(options.selector)};
    for (const Requirement& each : script.requirements)
        if (!needs.adapter.enable(each.name, needs.extras)) needs.lacking.insert(each.name);
    for (const auto& ofPipeline : stages) {
        for (const CompiledStage& stage : ofPipeline) {
            needs.addDeclarations(*stage.module);
            needs.addUses(stage);
        }
    }
    // A device with one size needn't be told.
    if (subgroupSize != 0 && !needs.adapter.enable("subgroupSizeControl", needs.extras) &&
        subgroupSize != needs.adapter.subgroups.subgroupSize)
        needs.lacking.insert(fmt::format("subgroupSizeControl (for subgroups of {})", subgroupSize));
    if (!needs.lacking.empty()) throw Unsupported(fmt::to_string(fmt::join(needs.lacking, ", ")));
    requireCompatible(needs.extras);

    // An instance gets its extensions when it is made, and has adapters of its own.
    Instance& instance = Instance::get(options.validation, needs.extras.instanceExtensions);
    return instance.open(instance.select(options.selector), needs.extras);
}

} // namespace muster::device
