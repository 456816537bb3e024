#include "passes/check/barriers/settings.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "passes/check/barriers/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

namespace muster::analysis {
namespace {

void addToSetting(Setting& setting, uint32_t specId, const std::string& name, const std::string& value) {
    setting.description += fmt::format("{}{} is {}", setting.values.empty() ? "" : " and ", name, value);
    setting.values.push_back({specId, value});
}

/// A workgroup that is flat along some axes, the fewest first; and then the one that the defaults give.
std::vector<Setting> likelyShapes(const Module& module, const Workgroup& workgroup) {
    constexpr uint32_t byDefault = 7;
    std::vector<Setting> settings;
    for (const uint32_t axes : {2U, 4U, 1U, 6U, 5U, 3U, byDefault}) {
        Setting setting;
        bool isPossible = true;
        bool isSingle = true; // One invocation is always safe, and nobody wants that.
        for (uint32_t axis = 0; axis < 3; ++axis) {
            const Id constant = workgroup.specialized[axis];
            const auto specId = decorationValue(module, constant, spv::Decoration::SpecId);
            const bool isChosen = (axes >> axis & 1) != 0;
            // Flattening x is only worth a try where the default shape is more than a row.
            const bool takesDefault = specId && (axes & 1) != 0;
            uint32_t size = takesDefault ? module.literal(constant, 0) : workgroup.size[axis];
            if (isChosen && specId) {
                if (axes != byDefault) size = 1;
                addToSetting(setting, *specId, fmt::format("local_size_{}", "xyz"[axis]), std::to_string(size));
            }
            isPossible &= !isChosen || specId || axes == byDefault;
            isSingle &= size == 1;
        }
        if (isPossible && !isSingle && !setting.values.empty()) settings.push_back(std::move(setting));
    }
    return settings;
}

} // namespace

Setting findSafeSetting(const Module& module, const Launch& launch, const Specializer& specialize,
                        std::span<const Fault> faults) {
    if (std::any_of(faults.begin(), faults.end(), [](const Fault& fault) { return fault.specConstant == Id::None; }))
        return {};
    const Id constant = faults.front().specConstant;
    std::vector<Setting> settings;
    if (module.op(module.type(constant)) == OpTypeBool) {
        const uint32_t specId = *decorationValue(module, constant, spv::Decoration::SpecId);
        const std::string name = nameOf(module, constant);
        for (const char* value : {"false", "true"})
            addToSetting(settings.emplace_back(), specId,
                         name.empty() ? fmt::format("specialization constant {}", specId) : "'" + name + "'", value);
    }
    for (Setting& shape : likelyShapes(module, Workgroup(module, launch.entryPoint)))
        settings.push_back(std::move(shape));

    for (const Setting& setting : settings) {
        try {
            const Module copy = specialize(module, {setting.values});
            EntryPointFaults found = FaultSearch(copy).in(launch);
            if (!found.faults.empty()) proveByCases(copy, launch, specialize, found);
            if (found.faults.empty()) return setting;
        } catch (const Refusal&) {
            continue; // The shader can't run with that setting: it leaves an array empty.
        }
    }
    return {};
}

} // namespace muster::analysis
