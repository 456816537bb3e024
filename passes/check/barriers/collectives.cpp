#include "passes/check/barriers/collectives.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster::analysis {

static bool mayBeWorkgroup(const Module& module, Id scope) {
    constexpr auto workgroup = static_cast<uint64_t>(spv::Scope::Workgroup);
    return constantBits(module, scope).value_or(workgroup) <= workgroup;
}

Collectives::Collectives(const Module& source) : module(source) {
    for (const Id global : module.children(Id::Globals)) {
        const view::CooperativeMatrixType matrix{module, global};
        if (!matrix || !mayBeWorkgroup(module, matrix.scope())) continue;
        matrixTypes.insert(global);
        hasMatrices = true;
    }
}

bool Collectives::includes(Id inst) const {
    if (module.op(inst) != OpFunctionCall) return isCollective(inst);
    // The only calls that are left are those around an abort.
    bool found = false;
    module.forEachInstruction(view::Call{module, inst}.callee(), [&](Id inner) { found |= isCollective(inner); });
    return found;
}

bool Collectives::isCollective(Id inst) const {
    const Op op = module.op(inst);
    const Fact facts = factsOf(op);
    if (has(facts, Fact::Collective))
        return has(facts, Fact::Writes) || mayBeWorkgroup(module, view::Barrier{module, inst}.executionScope());
    if (!hasMatrices || has(facts, Fact::Structure | Fact::Terminator) || isDebugInfo(module, inst)) return false;
    // These only move an invocation's own elements.
    if (op == OpLoad || op == OpStore || op == OpCopyObject || op == OpUndef || op == OpCompositeExtract ||
        op == OpCompositeInsert)
        return false;
    bool found = matrixTypes.contains(module.type(inst));
    module.forEachArg(inst, [&](Id arg) { found |= matrixTypes.contains(module.type(arg)); });
    return found;
}

} // namespace muster::analysis
