#include "passes/transform/fold/prune_like.hpp"

#include "ir/call_graph.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/ssa/promote_variables.hpp"

namespace muster {

void pruneLike(Module& module, const Module& folded) {
    const size_t commonIds = module.size();
    const auto adoptConstant = [&](Id inst, uint32_t operand) {
        const Id value = module.arg(inst, operand);
        if (indexOf(value) >= commonIds || module.isGlobal(value)) return false;
        const auto bits = constantBits(folded, folded.resolve(value));
        if (bits) module.setOperand(inst, operand, makeConstant(module, module.type(value), *bits));
        return bits.has_value();
    };
    bool mayPromote = false;
    for (const Id function : definedFunctions(module)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (view::Choice{module, inst}) mayPromote |= adoptConstant(inst, view::Choice::selectorAt);
            if (!view::AccessChain{module, inst} || folded.isAlive(basePointer(module, inst))) return;
            for (uint32_t i = view::AccessChain::indicesAt; i < module.count(inst); ++i)
                mayPromote |= adoptConstant(inst, i);
        });
        pruneBlocks(module, function);
        removeTrivialPhis(module, Cfg(module, function));
    }
    if (mayPromote) promoteVariables(module);
}

} // namespace muster
