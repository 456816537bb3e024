#include "frontend/target.hpp"

#include "diagnostics/refusal.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::frontend {
namespace {

constexpr unsigned spirvOfVulkan[] = {0, 3, 5, 6, 6};

Target parseTarget(std::string_view name) {
    if (name == "vulkan1.1spv1.4") return {.vulkan = 1, .spirv = 4};
    for (unsigned minor = 0; minor <= spirvOfVulkan[std::size(spirvOfVulkan) - 1]; ++minor) {
        if (minor < std::size(spirvOfVulkan) && name == fmt::format("vulkan1.{}", minor)) return vulkanTarget(minor);
        if (name == fmt::format("spv1.{}", minor)) return spirvTarget(minor);
    }
    throw Refusal(RuleId::Usage, fmt::format("unknown target '{}'", name),
                  "use one of vulkan1.0 to vulkan1.4, vulkan1.1spv1.4, or spv1.0 to spv1.6");
}

} // namespace

Target vulkanTarget(unsigned vulkan) { return {.vulkan = vulkan, .spirv = spirvOfVulkan[vulkan]}; }

Target spirvTarget(unsigned spirv) {
    const auto* first = std::lower_bound(std::begin(spirvOfVulkan), std::end(spirvOfVulkan), spirv);
    return {.vulkan = static_cast<unsigned>(first - spirvOfVulkan), .spirv = spirv};
}

std::optional<Target> requestedTarget(const Options& options) {
    std::optional<Target> target;
    if (!options.targetEnv.empty()) target = parseTarget(options.targetEnv);
    constexpr std::string_view spirvFlag = "--target-spv=";
    for (const std::string_view flag : options.frontEnd.flags) {
        if (!flag.starts_with(spirvFlag)) continue;
        const Target asked = parseTarget(flag.substr(spirvFlag.size()));
        target = {.vulkan = target.value_or(asked).vulkan, .spirv = asked.spirv};
    }
    // Other compilers let --target-spv go past what the Vulkan version promises.
    if (target && target->spirv > spirvOfVulkan[target->vulkan])
        target->vulkan = target->spirv == 4 ? 1 : spirvTarget(target->spirv).vulkan;
    return target;
}

std::string environmentToValidate(const Options& options) {
    const auto target = requestedTarget(options);
    if (!target || !options.targetEnv.starts_with("vulkan")) return options.targetEnv;
    return target->vulkan == 1 && target->spirv == 4 ? "vulkan1.1spv1.4" : fmt::format("vulkan1.{}", target->vulkan);
}

} // namespace muster::frontend
