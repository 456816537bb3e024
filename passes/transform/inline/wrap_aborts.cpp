#include "passes/transform/inline/wrap_aborts.hpp"

#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "ir/cloner.hpp"
#include "ir/decorations.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"

namespace muster {
namespace {

bool isDeadEnd(const Module& module, Id block) {
    const Op op = module.op(module.terminator(block));
    return op == OpUnreachable || has(factsOf(op), Fact::Abort);
}

class AbortWrapper {
public:
    AbortWrapper(Module& target, IdSet& made) : module(target), wrappers(made), cloner(target) {}

    /// The callees of `function` that abort must have had their turn.
    void addVariant(Id function) {
        const Id variant = cloner.cloneFunction(function);
        removeDecoration(module, variant, spv::Decoration::LinkageAttributes);
        for (const Id block : module.blocks(variant)) {
            const Id terminator = module.terminator(block);
            if (!isDeadEnd(module, block)) continue;
            if (module.op(terminator) != OpUnreachable) callWrapper(terminator);
            if (module.op(module.type(variant)) == OpTypeVoid)
                module.rewrite(terminator, OpReturn, {});
            else
                module.rewrite(terminator, OpReturnValue, {undefined(module, module.type(variant))});
        }
        pruneBlocks(module, variant);
    }

    Id variantOf(Id function) const { return cloner.substituteOf(function); }

private:
    /// Global operands, such as a task's payload, can't be arguments. They stay in the wrapper.
    void callWrapper(Id abort) {
        std::vector<Operand> call{wrapperFor(abort)};
        module.forEachArg(abort, [&](Id arg) {
            if (!module.isGlobal(arg)) call.emplace_back(arg);
        });
        Builder::before(module, abort).emit(OpFunctionCall, voidType(module), call);
    }

    Id wrapperFor(Id abort) {
        for (const Id wrapper : known)
            if (module.count(abort) == 0 && module.op(module.last(module.last(wrapper))) == module.op(abort))
                return wrapper;
        std::vector<Operand> signature{voidType(module)};
        module.forEachArg(abort, [&](Id arg) {
            if (!module.isGlobal(arg)) signature.emplace_back(module.type(arg));
        });
        const Id type = module.intern(OpTypeFunction, Id::None, signature);
        const Id wrapper = module.create(OpFunction, voidType(module), {spv::FunctionControlMask::DontInline, type});
        module.append(Id::Functions, wrapper);
        setName(module, wrapper, "muster_" + std::string(nameOf(module.op(abort))));
        std::vector<Operand> operands;
        module.forEachArg(abort, [&](Id arg) {
            if (!module.isGlobal(arg))
                module.append(wrapper, arg = module.create(OpFunctionParameter, module.type(arg)));
            operands.emplace_back(arg);
        });
        const Id block = module.create(OpLabel);
        module.append(wrapper, block);
        Builder::atEnd(module, block).emit(module.op(abort), operands);
        wrappers.insert(wrapper);
        if (operands.empty()) known.push_back(wrapper);
        return wrapper;
    }

    Module& module;
    IdSet& wrappers;
    Cloner cloner;
    std::vector<Id> known;
};

} // namespace

bool wrapAbortsInContinueConstructs(Module& module, const CallGraph& graph, std::span<const Id> calleesFirst,
                                    IdSet& wrappers) {
    IdSet aborts;
    std::vector<Id> sites;
    std::vector<Id> callees;
    for (const Id function : calleesFirst) {
        if (module.entryBlock(function) == Id::None) continue;
        const auto edges = graph.edges(function);
        const bool calleeAborts =
            std::any_of(edges.begin(), edges.end(), [&](const auto& edge) { return aborts.contains(edge.callee); });
        if (calleeAborts) aborts.insert(function);
        for (const Id block : module.blocks(function))
            if (isDeadEnd(module, block)) aborts.insert(function);
        if (!calleeAborts) continue;
        const Cfg cfg(module, function);
        for (const CallGraph::Edge& edge : edges) {
            if (!aborts.contains(edge.callee) || module.op(edge.site) != OpFunctionCall ||
                !cfg[cfg.blockOf(edge.site)].inContinue)
                continue;
            sites.push_back(edge.site);
            callees.push_back(edge.callee);
        }
    }
    if (sites.empty()) return false;

    AbortWrapper wrapper(module, wrappers);
    for (const Id function : graph.reachedFrom(callees))
        if (aborts.contains(function)) wrapper.addVariant(function);
    for (const Id site : sites)
        module.setOperand(site, view::Call::calleeAt, wrapper.variantOf(view::Call{module, site}.callee()));
    return true;
}

} // namespace muster
