#include "passes/transform/debug/debug_values.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace muster {
namespace {

constexpr uint32_t describedVariableAt = view::ExtInst::argumentsAt;
constexpr uint32_t describedValueAt = describedVariableAt + 1;
constexpr uint32_t describedExpressionAt = describedVariableAt + 2;
constexpr uint32_t describedIndicesAt = describedVariableAt + 3;

} // namespace

Id describedValue(const Module& module, Id inst) {
    return isDebug(module, inst, DebugOp::Value) && module.count(inst) >= describedIndicesAt
               ? module.arg(inst, describedValueAt)
               : Id::None;
}

Id describePart(Module& module, Id whole, std::span<const uint32_t> path, Id value) {
    std::vector<Operand> operands = module.copyOperands(whole);
    operands[describedValueAt] = value;
    for (const uint32_t index : path) operands.emplace_back(uintConstant(module, index));
    const Id description = module.clone(whole);
    module.setOperands(description, operands);
    module.insertBefore(whole, description);
    return description;
}

void dropRepeatedDebugValues(Module& module, Id block) {
    using Path = std::vector<uint64_t>;
    // By the variable and the call that it was inlined through. No path in a variable's map starts with another.
    std::map<std::pair<Id, Id>, std::map<Path, Id>> known;
    for (const Id inst : module.children(block)) {
        if (describedValue(module, inst) == Id::None) continue;
        std::map<Path, Id>& parts = known[{module.arg(inst, describedVariableAt), module[inst].inlinedAt}];
        Path path;
        for (uint32_t i = describedIndicesAt; i < module.count(inst); ++i)
            if (const auto index = constantBits(module, module.arg(inst, i))) path.push_back(*index);
        if (describedIndicesAt + path.size() != module.count(inst)) {
            parts.clear();
            continue;
        }
        const auto isRepeatOf = [&](Id earlier) {
            return describedValue(module, earlier) == describedValue(module, inst) &&
                   module.arg(earlier, describedExpressionAt) == module.arg(inst, describedExpressionAt) &&
                   module.sameContent(module.origin(earlier).debugScope, module.origin(inst).debugScope);
        };
        auto inside = parts.lower_bound(path);
        if (inside != parts.end() && inside->first == path && isRepeatOf(inside->second)) {
            module.erase(inst);
            continue;
        }
        while (inside != parts.end() && std::ranges::mismatch(path, inside->first).in1 == path.end())
            inside = parts.erase(inside);
        for (Path around = path; !around.empty(); parts.erase(around)) around.pop_back();
        parts[path] = inst;
    }
}

} // namespace muster
