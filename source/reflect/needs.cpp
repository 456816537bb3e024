#include "reflect/needs.hpp"

#include "ir/stage_rules.hpp"
#include "ir/views.hpp"
#include "reflect/vulkan_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::reflection {
namespace {

/// By SPIR-V's minor version.
constexpr const char* spirvVersionNeeds[] = {
    "VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_2 VK_KHR_spirv_1_4",
    "VK_VERSION_1_2", "VK_VERSION_1_3",
};

void addDeclaredNeeds(const Module& module, std::vector<Need>& needs) {
    if (const uint32_t minor = module.version >> 8 & 0xff; minor < std::size(spirvVersionNeeds))
        needs.push_back({spirvVersionNeeds[minor], fmt::format("SPIR-V 1.{}", minor)});
    for (const Id inst : module.children(Id::Capabilities))
        for (const SpirvNeed& need : capabilityNeeds)
            if (need.capability == static_cast<uint32_t>(view::Capability{module, inst}.capability()))
                needs.push_back(
                    {std::string(need.anyOf), fmt::format("the capability {}", need.name), std::string(need.feature)});
    for (const Id inst : module.children(Id::Extensions))
        for (const SpirvNeed& need : extensionNeeds)
            if (need.name == view::Text{module, inst}.text())
                needs.push_back({std::string(need.anyOf), std::string(need.name)});
}

} // namespace

std::vector<Need> vulkanNeedsOf(const Module& module, Id entryPoint, std::span<const Id> functions,
                                std::span<const InterfaceVariable> variables) {
    std::vector<Need> needs;
    addDeclaredNeeds(module, needs);

    // No capability stands for these two.
    const Stage stage = stageOfEntry(module, entryPoint);
    bool usesSubgroups = false;
    for (const Id function : functions)
        module.forEachInstruction(function, [&](Id inst) { usesSubgroups |= bool(view::SubgroupOp{module, inst}); });
    if (usesSubgroups && stage != Stage::Compute)
        needs.push_back(
            {fmt::format("SubgroupSupportedStages.{}", identifierOf(stage)), "subgroup operations in that stage"});
    const auto isStoredTo = [](const InterfaceVariable& each) { return each.descriptor && each.isWritable; };
    if (stage <= Stage::Fragment && std::ranges::any_of(variables, isStoredTo)) {
        const char* feature = stage == Stage::Fragment ? "fragmentStoresAndAtomics" : "vertexPipelineStoresAndAtomics";
        needs.push_back({feature, fmt::format("stores in the {} stage", identifierOf(stage)), feature});
    }
    return needs;
}

} // namespace muster::reflection
