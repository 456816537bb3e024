#include "passes/transform/ssa/repair_dominance.hpp"

#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "passes/transform/ssa/localize_handles.hpp"

#include <unordered_map>

namespace muster {
namespace {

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
            canFormConstant(module, type))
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

} // namespace muster
