#include "passes/check/barriers/settings.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/check/barriers/cases.hpp"
#include "passes/check/causes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace muster::analysis {
namespace {

/// Each try is a whole proof.
constexpr size_t mostConstants = 4;

struct NamedValue {
    SpecValue stated;
    std::string name;
};
using Values = std::vector<NamedValue>;

class SettingSearch {
public:
    SettingSearch(const Module& source, const Launch& given, const Specializer& specializer)
        : module(source), launch(given), specialize(specializer), workgroup(source, given.entryPoint) {
        for (uint32_t axis = 0; axis < 3; ++axis) sizeIds[axis] = specIdOf(workgroup.specialized[axis]);
    }

    Setting ofConstants(std::span<const Fault> faults) const {
        const Values defaults = defaultsBehind(faults);
        std::vector<Values> candidates = likelyShapes();
        if (candidates.empty()) candidates.emplace_back();
        for (Values& each : candidates) each.insert(each.begin(), defaults.begin(), defaults.end());
        for (NamedValue flipped : defaults) {
            if (flipped.stated.value != "true" && flipped.stated.value != "false") continue;
            flipped.stated.value = flipped.stated.value == "true" ? "false" : "true";
            candidates.push_back({flipped});
        }
        const auto found = std::ranges::find_if(candidates, [&](const Values& each) { return isSafeWith(each); });
        if (found == candidates.end()) return {};

        Values needed = *found;
        for (size_t i = 0; i < needed.size();) {
            Values fewer = needed;
            fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
            if (isSafeWith(fewer))
                needed = std::move(fewer);
            else
                ++i;
        }
        Setting setting;
        for (const auto& [stated, name] : needed) {
            setting.description += fmt::format("{}{} is {}", setting.values.empty() ? "" : " and ", name, stated.value);
            setting.values.push_back(stated);
        }
        return setting;
    }

    Setting ofSubgroups() const {
        Setting setting;
        for (uint32_t size = 4; size <= largestSubgroup; size *= 2) {
            Launch sized = launch;
            sized.subgroupSize = size;
            if (isProved({.values = subgroupSizeLoads(module, launch.entryPoint, size)}, sized))
                setting.subgroupSizes.push_back(size);
        }
        const std::span sizes(setting.subgroupSizes);
        if (sizes.empty()) return {};
        const std::string others = fmt::format("{}", fmt::join(sizes.first(sizes.size() - 1), ", "));
        setting.description =
            fmt::format("a subgroup has {}{}{} invocations", others, others.empty() ? "" : " or ", sizes.back());
        return setting;
    }

private:
    std::optional<uint32_t> specIdOf(Id constant) const {
        return decorationValue(module, constant, spv::Decoration::SpecId);
    }

    /// GLSL's `local_size_x_id` has a default of 1 even where a `constant_id` of that number has a real one.
    uint32_t defaultSize(uint32_t specId) const {
        uint32_t size = 1;
        for (const Id global : module.children(Id::Globals))
            if (module.op(global) == OpSpecConstant && specIdOf(global) == specId)
                size = std::max(size, module.literal(global, 0));
        return size;
    }

    Values defaultsBehind(std::span<const Fault> faults) const {
        Values defaults;
        for (const Fault& fault : faults) {
            for (const Id constant : fault.specConstants) {
                const uint32_t id = specIdOf(constant).value();
                const bool isListed =
                    std::ranges::any_of(defaults, [&](const auto& each) { return each.stated.id == id; });
                if (isListed || std::ranges::count(sizeIds, id) != 0 || defaults.size() == mostConstants) continue;
                const view::IntType type{module, module.type(constant)};
                const std::string value = !type ? (module.op(constant) == OpSpecConstantTrue ? "true" : "false")
                                          : type.isSigned() ? std::to_string(module.literal<int32_t>(constant, 0))
                                                            : std::to_string(module.literal(constant, 0));
                defaults.push_back({{id, value}, describeConstant(module, constant)});
            }
        }
        return defaults;
    }

    /// A workgroup that is a line along one of the axes that the shader works along, and the one that the defaults
    /// give. One invocation is always safe, and nobody wants that.
    std::vector<Values> likelyShapes() const {
        Parts parts(module);
        const uint32_t used = localAxesInUse(module, entryFunction(module, launch.entryPoint), parts);
        std::vector<Values> shapes;
        const auto setAxis = [&](Values& shape, uint32_t axis, uint32_t size) {
            if (sizeIds[axis])
                shape.push_back({{*sizeIds[axis], std::to_string(size)}, fmt::format("local_size_{}", "xyz"[axis])});
        };
        Values byDefault;
        bool isSingleByDefault = true;
        for (uint32_t axis = 0; axis < 3; ++axis) {
            const uint32_t size = sizeIds[axis] ? defaultSize(*sizeIds[axis]) : workgroup.size[axis];
            setAxis(byDefault, axis, size);
            isSingleByDefault &= size == 1;
            if (size == 1 && (!sizeIds[axis] || (axis != 0 && (used >> axis & 1) == 0))) continue;
            Values& line = shapes.emplace_back();
            for (uint32_t other = 0; other < 3; ++other)
                if (other != axis) setAxis(line, other, 1);
        }
        if (!isSingleByDefault && !byDefault.empty()) shapes.push_back(std::move(byDefault));
        return shapes;
    }

    bool isSafeWith(const Values& values) const {
        Specialization constants;
        for (const NamedValue& each : values) constants.specValues.push_back(each.stated);
        return !values.empty() && isProved(constants, launch);
    }

    bool isProved(const Specialization& constants, const Launch& how) const {
        try {
            const Module copy = specialize(module, constants);
            EntryPointFaults found = FaultSearch(copy).in(how, FaultSearch::Detail::Branches);
            if (!found.faults.empty()) proveByCases(copy, how, specialize, found);
            return found.faults.empty();
        } catch (const Refusal&) {
            return false; // The shader can't run with that setting: it leaves an array empty.
        }
    }

    const Module& module;
    const Launch& launch;
    const Specializer& specialize;
    const Workgroup workgroup;
    std::array<std::optional<uint32_t>, 3> sizeIds;
};

} // namespace

Setting findSafeSetting(const Module& module, const Launch& launch, const Specializer& specialize,
                        std::span<const Fault> faults) {
    const SettingSearch search(module, launch, specialize);
    Setting setting = search.ofConstants(faults);
    if (!setting.description.empty() || launch.subgroupSize != 0) return setting;
    return std::ranges::all_of(faults, &Fault::involvesSubgroups) ? search.ofSubgroups() : Setting{};
}

} // namespace muster::analysis
