#include "passes/ssa/repair_dominance.hpp"

#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "passes/fold/constant_folder.hpp"

#include <unordered_map>

namespace muster {
namespace {

bool isLocalValue(const Module& module, Id id) { return module.op(module.parent(id)) == OpLabel; }

bool canComputeAgain(const Module& module, Id value) {
    const Op op = module.op(value);
    if (isHandleType(module, module.type(value)))
        return op == OpLoad || op == OpSampledImage || op == OpImage || op == OpCopyObject;
    return isLogicalPointer(module, value) && isPure(factsOf(op)) && op != OpSelect;
}

class DominanceRepair {
public:
    DominanceRepair(Module& target, Id owner) : module(target), function(owner), cfg(target, owner) {}

    void run() {
        for (uint32_t block = 0; block < cfg.size(); ++block)
            for (const Id inst : module.children(cfg[block].label)) pending.push_back(inst);
        while (!pending.empty()) {
            const Id user = pending.back();
            pending.pop_back();
            for (uint32_t i = 0; i < module.count(user); ++i)
                if (module.isIdAt(user, i)) repairOperand(user, i);
        }
    }

private:
    void repairOperand(Id user, uint32_t i) {
        const Id value = module.arg(user, i);
        if (!isLocalValue(module, value)) return;
        const bool isPhi = module.op(user) == OpPhi;
        const Id block = isPhi ? module.arg(user, i + 1) : module.parent(user);
        if (!cfg[cfg.number(block)].reachable || cfg.dominates(cfg.blockOf(value), cfg.number(block))) return;
        if (isDebugInfo(module, user)) {
            module.erase(user);
            return;
        }
        Id position = user;
        if (isPhi || user == module.terminator(block))
            position = module.mergeInstruction(block) != Id::None ? module.mergeInstruction(block) : module.last(block);
        if (canComputeAgain(module, value)) {
            const Id copy = module.clone(value);
            module.insertBefore(position, copy);
            module.setOperand(user, i, copy);
            pending.push_back(copy);
        } else {
            const Builder builder = Builder::before(module, position);
            module.setOperand(user, i, converted(builder, builder.load(variableFor(value)), module.type(value)));
        }
    }

    /// A module may have a narrow type for its buffers alone, and then no variable or phi may have it.
    Id carrierOf(Id type) {
        const Op scalar = module.op(scalarType(module, type));
        const uint32_t width = bitWidth(module, type);
        if ((width != 8 && width != 16) || module.count(scalarType(module, type)) > (scalar == OpTypeInt ? 2U : 1U) ||
            ConstantFolder(module).canFormConstant(type))
            return type;
        const Id wide = scalar == OpTypeInt ? intType(module) : module.intern(OpTypeFloat, Id::None, {32U});
        return module.op(type) == OpTypeVector ? vectorType(module, wide, componentCount(module, type)) : wide;
    }

    Id converted(const Builder& builder, Id value, Id type) const {
        if (module.type(value) == type) return value;
        return builder.emit(module.op(scalarType(module, type)) == OpTypeInt ? OpSConvert : OpFConvert, type, {value});
    }

    Id variableFor(Id value) {
        Id& variable = variables[value];
        if (variable == Id::None) {
            const Id carrier = carrierOf(module.type(value));
            variable = addLocalVariable(module, function, carrier);
            const Builder builder = Builder::before(module, module.skip(module.next(value), OpPhi));
            builder.store(variable, converted(builder, value, carrier));
        }
        return variable;
    }

    Module& module;
    Id function;
    Cfg cfg;
    std::vector<Id> pending;
    std::unordered_map<Id, Id> variables; ///< Few values need one, and there may be many small functions.
};

} // namespace

void repairDominance(Module& module, Id function) { DominanceRepair(module, function).run(); }

bool localizeHandles(Module& module) {
    IdSet imageTypes;
    bool hasImages = false;
    for (const Id global : module.children(Id::Globals)) {
        if (isHandleType(module, global) && module.op(global) != OpTypeAccelerationStructureKHR)
            hasImages |= imageTypes.insert(global);
    }
    if (!hasImages) return false;
    const size_t sizeBefore = module.size();
    IdMap<Id> latestCopy;
    std::vector<Id> pending;
    const auto localizeOperands = [&](Id inst) {
        pending.push_back(inst);
        while (!pending.empty()) {
            const Id user = pending.back();
            pending.pop_back();
            for (uint32_t i = 0; i < module.count(user); ++i) {
                const Id value = module.isIdAt(user, i) ? module.arg(user, i) : Id::None;
                if (!imageTypes.contains(module.type(value)) || !isLocalValue(module, value) ||
                    module.parent(value) == module.parent(user) || !canComputeAgain(module, value))
                    continue;
                // A copy for a copy can't use an earlier one, which may stand behind it.
                if (user != inst || module.parent(latestCopy.get(value)) != module.parent(user)) {
                    pending.push_back(latestCopy[value] = module.clone(value));
                    module.insertBefore(user, pending.back());
                }
                module.setOperand(user, i, latestCopy.get(value));
            }
        }
    };
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.op(inst) == OpPhi || module.op(inst) == OpReturnValue || isDebugInfo(module, inst)) return;
            localizeOperands(inst);
        });
    }
    return module.size() != sizeBefore;
}

} // namespace muster
