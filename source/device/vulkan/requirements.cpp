#include "device/vulkan/requirements.hpp"

#include "device/errors.hpp"
#include "device/vulkan/instance.hpp"
#include "reflect/needs.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>

namespace muster::device {
namespace {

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
};

} // namespace

Device& openDeviceFor(const Script& script, const Stages& stages, const DeviceOptions& options, uint32_t subgroupSize) {
    NeedCollector needs{Instance::get(options.validation).select(options.selector)};
    for (const Requirement& each : script.requirements)
        if (!needs.adapter.enable(each.name, needs.extras)) needs.lacking.insert(each.name);
    for (const auto& ofPipeline : stages) {
        for (const CompiledStage& stage : ofPipeline)
            for (const auto& need :
                 reflection::vulkanNeedsOf(*stage.module, stage.entryPoint, stage.functions, stage.variables))
                needs.needAnyOf(need.anyOf, need.purpose);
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
