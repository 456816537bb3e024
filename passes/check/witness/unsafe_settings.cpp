#include "passes/check/witness/unsafe_settings.hpp"

#include "ir/decorations.hpp"
#include "ir/spec_values.hpp"
#include "passes/check/causes.hpp"
#include "passes/execute/execute.hpp"
#include "passes/execute/spec_constant_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>

namespace muster::races {
namespace {

bool isProvedSafe(const Module& module, const Setting& setting, const std::vector<SpecValue>& safe) {
    const SpecConstantValues values(module, setting.constants);
    for (const Id global : module.children(Id::Globals)) {
        const SpecValue* wanted = statedValueOf(module, global, safe);
        if (wanted != nullptr && values(global) != specValueBits(module, module.type(global), *wanted)) return false;
    }
    return !safe.empty();
}

} // namespace

std::vector<VariedSetting> settingsThatMayFail(const Kernel& kernel, const Settings& usual, const Assumptions& stated,
                                               const BarrierReport::EntryPoint& entry) {
    const Module& module = kernel.module;
    std::vector<VariedSetting> found;
    const auto add = [&](VariedSetting varied) {
        if (!isProvedSafe(module, varied.setting, entry.safeValues)) found.push_back(std::move(varied));
    };
    for (const Setting& setting : usual.choices) add({setting, {}});
    if (usual.choices.empty() || entry.verdict.kind != Verdict::Kind::Findings) return found;

    const std::array<Id, 3>& sizes = kernel.workgroup.specialized;
    std::vector<Id> constants(sizes.begin(), sizes.end());
    constants.insert(constants.end(), entry.specConstants.begin(), entry.specConstants.end());
    std::set<uint32_t> changedIds;
    const Setting& first = usual.choices.front();
    for (size_t i = 0; i < constants.size(); ++i) {
        const Id constant = constants[i];
        const auto id = decorationValue(module, constant, spv::Decoration::SpecId);
        if (!id || statedValueOf(module, constant, stated.specValues) != nullptr || !changedIds.insert(*id).second)
            continue;
        const bool isSize = i < sizes.size();
        const bool isFlag = module.op(module.type(constant)) == OpTypeBool;
        const uint64_t before = SpecConstantValues(module, first.constants)(constant).value_or(0);
        const uint64_t after = isFlag ? before ^ 1 : isSize ? 2 * before : (before + 1) & UINT32_MAX;
        VariedSetting varied{first, {}};
        varied.setting.constants[*id] = after;
        const auto size = SpecConstantValues(module, varied.setting.constants).workgroupSize(kernel.entryPoint);
        const auto fits = [](uint64_t extent) { return extent - 1 < execute::maxInvocations; };
        if (!std::ranges::all_of(size, fits) || !fits(size[0] * size[1] * size[2])) continue;
        std::ranges::transform(size, varied.setting.size.begin(),
                               [](uint64_t each) { return static_cast<uint32_t>(each); });

        const std::string name = analysis::userName(module, constant);
        // In place of placeholders, a witness names the whole size anyway.
        if (!isSize || !usual.replacesPlaceholders)
            varied.changes.push_back({isSize         ? fmt::format("local_size_{}", "xyz"[i])
                                      : name.empty() ? analysis::describeConstant(module, constant)
                                                     : name,
                                      isFlag ? fmt::format("{}", after != 0) : std::to_string(after)});
        add(std::move(varied));
    }
    return found;
}

} // namespace muster::races
