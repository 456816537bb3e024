#include "passes/transform/inline/inline_calls.hpp"

#include "ir/builder.hpp"
#include "ir/cloner.hpp"
#include "ir/decorations.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/loop_headers.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/inline/inline_limits.hpp"
#include "passes/transform/inline/kept_calls.hpp"
#include "passes/transform/inline/single_return.hpp"
#include "passes/transform/inline/wrap_aborts.hpp"
#include "passes/transform/ssa/promote_variables.hpp"

namespace muster {
namespace {

/// Expands the calls of one root in place, from the outside in.
///
/// Inlining from the leaves up would copy the innermost function once for each level above it. Here each callee is only
/// prepared: it gets a single return, and its blocks are split after each call. It is then copied straight into the
/// root, and the calls in that copy join the work list. So each instruction of the output is made once.
///
///     prepared caller          after one expansion
///
///     head: …                  head: …
///           r = call f(a)            branch f.entry ──► f.entry: …      a stands for f's parameter
///           branch tail                                 f.exit:  …      its return is now a branch
///     tail: use r              tail: use v   ◄──────────────┘           v is the value that f returned
///
/// Because the split came first, the phis after `tail` already name the right block, and no expansion has to look at
/// them. A callee that is a single block needs no split, and its instructions take the place of the call.
class Expander {
public:
    Expander(Module& target, const IdSet& notInlined) : module(target), kept(notInlined), cloner(target) {}

    /// Ends the block after each call that will bring blocks of its own. Callees come first.
    void splitAtCalls(Id function, std::span<const CallGraph::Edge> edges) {
        bool splitAny = false;
        // Backwards, so that no instruction moves twice.
        for (size_t i = edges.size(); i-- > 0;) {
            const Id call = edges[i].site;
            if (!isInlined(call) || straight.contains(edges[i].callee)) continue;
            const Id head = module.parent(call);
            const Id tail = addBlockAfter(module, head);
            moveTail(module, module.next(call), tail);
            Builder::atEnd(module, head, call).branch(tail);
            if (lastPiece.get(head) == Id::None) lastPiece[head] = tail;
            splitAny = true;
        }
        const Id entry = module.entryBlock(function);
        if (module.next(entry) == Id::None && isReturn(module.op(module.terminator(entry)))) straight.insert(function);
        if (!splitAny) return;
        for (const Id block : module.blocks(function))
            for (const Id phi : module.phis(block)) nameLastPieces({module, phi});
    }

    void expand(Id function) {
        root = function;
        blocks = blocksOf(module, root);
        collectCalls();
        leavesDeadBlocks = false;
        while (!calls.empty()) {
            const Id call = calls.back();
            calls.pop_back();
            inlineCall(call);
        }
        if (leavesDeadBlocks) pruneBlocks(module, root);
    }

private:
    void nameLastPieces(view::Phi phi) {
        for (uint32_t i = 0; i < phi.size(); ++i)
            if (const Id end = lastPiece.get(phi.block(i)); end != Id::None)
                module.setOperand(phi.id, view::Phi::blockAt(i), end);
    }

    bool isInlined(Id inst) const {
        const view::Call call{module, inst};
        return call && module.entryBlock(call.callee()) != Id::None && !kept.contains(call.callee());
    }

    void collectCalls() {
        const auto known = static_cast<ptrdiff_t>(calls.size());
        for (const Id block : blocks)
            for (const Id inst : module.children(block))
                if (isInlined(inst)) calls.push_back(inst);
        std::reverse(calls.begin() + known, calls.end());
    }

    void inlineCall(Id call) {
        const view::Call site{module, call};
        const Id callee = site.callee();
        const Id block = module.parent(call);
        uint32_t position = 0;
        for (const Id parameter : module.parameters(callee))
            cloner.substitute(parameter, passValue(call, parameter, site.argument(position++)));
        blocks.clear();
        for (const Id original : module.blocks(callee)) blocks.push_back(original);
        cloner.cloneBlocks(blocks, block, call);

        Id exit = Id::None;
        for (Id& copy : blocks) {
            copy = cloner.substituteOf(copy);
            const Op ending = module.op(module.terminator(copy));
            if (isReturn(ending)) exit = module.terminator(copy);
            // In a continue construct, an unreachable merge block has to lead on.
            leavesDeadBlocks |= ending == OpUnreachable;
        }
        leavesDeadBlocks |= exit == Id::None;
        collectCalls();
        hoistVariables(blocks.front());
        Id result = Id::None;
        if (module.op(exit) == OpReturnValue)
            result = view::Return{module, exit}.value();
        else if (module.op(module.type(call)) != OpTypeVoid)
            result = undefined(module, module.type(call));

        if (straight.contains(callee))
            spliceBlock(call, blocks.front());
        else
            connect(call, exit);
        if (result == Id::None)
            module.erase(call);
        else
            module.replace(call, passValue(call, call, result));
    }

    /// `value` under the name of `receiver`, a parameter or the call. Where the receiver's decorations say more than
    /// the value's, a copy carries them.
    Id passValue(Id call, Id receiver, Id value) {
        Id copy = value;
        for (const auto kind : {spv::Decoration::NonUniform, spv::Decoration::RelaxedPrecision}) {
            if (!hasDecoration(module, receiver, kind) || hasDecoration(module, value, kind)) continue;
            if (kind == spv::Decoration::RelaxedPrecision && isPointer(module, value)) continue;
            if (copy == value) copy = Builder::before(module, call).emit(OpCopyObject, module.type(value), {value});
            decorate(module, copy, {kind});
        }
        return copy;
    }

    /// Each call starts with fresh variables: what is left from an earlier call in a loop isn't carried around it.
    void hoistVariables(Id entry) {
        for (const Id inst : module.children(entry)) {
            if (isDebug(module, inst, DebugOp::FunctionDefinition)) module.erase(inst);
            const view::Variable variable{module, inst};
            if (!variable) continue;
            const Id pointee = pointeeOf(module, inst);
            if (variable.initializer() != Id::None) {
                Builder::before(module, inst).store(inst, variable.initializer());
                --module[inst].count; // The initializer is the last operand.
            } else if (pointee != Id::None) {
                Builder::before(module, inst).store(inst, undefined(module, pointee));
            }
            module.prepend(module.entryBlock(root), inst);
        }
    }

    void spliceBlock(Id call, Id body) {
        module.erase(module.terminator(body));
        for (const Id inst : module.children(body)) module.insertBefore(call, inst);
        module.erase(body);
    }

    /// The call moves on to the start of what follows it, where its result is.
    void connect(Id call, Id exit) {
        const Id branch = module.next(call);
        const Id tail = view::Branch{module, branch}.target();
        module.setOperand(branch, view::Branch::targetAt, blocks.front());
        module.prepend(tail, call);
        if (exit != Id::None) module.rewrite(exit, OpBranch, {tail});
    }

    Module& module;
    const IdSet& kept;
    Cloner cloner;
    Id root = Id::None;
    std::vector<Id> calls;
    std::vector<Id> blocks;
    IdSet straight;      ///< Functions that are one block even after inlining.
    IdMap<Id> lastPiece; ///< Of a block that was split: the predecessor that phis have to name.
    bool leavesDeadBlocks = false;
};

/// `roots`, with the functions that are kept, and those that an instruction other than a call names.
std::vector<Id> functionsThatStay(const Module& module, const CallGraph& graph, std::span<const Id> roots,
                                  const IdSet& kept) {
    IdSet stays;
    for (const Id root : roots) stays.insert(root);
    std::vector<Id> reached = graph.reachedFrom(roots);
    for (const Id function : reached)
        for (const CallGraph::Edge& edge : graph.edges(function))
            if (module.op(edge.site) != OpFunctionCall || kept.contains(edge.callee)) stays.insert(edge.callee);
    std::erase_if(reached, [&](Id function) { return !stays.contains(function); });
    // Callers first: a root that another one calls is copied as it was prepared.
    std::reverse(reached.begin(), reached.end());
    return reached;
}

/// Does once per callee what would otherwise be done to each copy.
void prepareCallees(Module& module, const CallGraph& graph, std::span<const Id> reached, const IdSet& kept) {
    IdMap<uint32_t> sites;
    std::vector<Id> copiedOften;
    for (const Id function : reached) {
        for (const CallGraph::Edge& edge : graph.edges(function)) {
            if (module.entryBlock(edge.callee) == Id::None || kept.contains(edge.callee)) continue;
            if (++sites[edge.callee] == 1)
                makeSingleReturn(module, edge.callee);
            else if (sites[edge.callee] == 2)
                copiedOften.push_back(edge.callee);
        }
    }
    if (!copiedOften.empty()) promoteVariables(module, copiedOften);
}

} // namespace

void inlineCalls(Module& module, std::span<const Id> roots, uint64_t maxInstructions, ImageResults imageResults) {
    for (const Id function : module.children(Id::Functions)) {
        pruneBlocks(module, function);
        moveOutOfLoopHeaders(module, function, [&](Id inst) { return module.op(inst) == OpFunctionCall; });
    }
    CallGraph graph(module);
    if (graph.isEmpty()) {
        checkInliningLimits(module, graph, roots, maxInstructions);
        return;
    }
    IdSet kept;
    if (wrapAbortsInContinueConstructs(module, graph, graph.reachedFrom(roots), kept)) graph = CallGraph(module);
    std::vector<Id> reached = graph.reachedFrom(roots);
    findKeptCalls(module, graph, reached, imageResults, kept);

    const std::vector<Id> expanded = functionsThatStay(module, graph, roots, kept);
    std::erase_if(reached, [&](Id function) { return module.entryBlock(function) == Id::None; });
    prepareCallees(module, graph, reached, kept);
    // That may have moved calls, or found them unreachable.
    graph = CallGraph(module);
    const uint64_t size = checkInliningLimits(module, graph, expanded, maxInstructions);
    module.reserve(2 * size, 5 * size);
    Expander expander(module, kept);
    for (const Id function : reached) expander.splitAtCalls(function, graph.edges(function));
    for (const Id root : expanded) expander.expand(root);
}

} // namespace muster
