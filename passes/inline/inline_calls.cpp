#include "passes/inline/inline_calls.hpp"

#include "ir/builder.hpp"
#include "ir/cloner.hpp"
#include "ir/decorations.hpp"
#include "passes/cfg/loop_headers.hpp"
#include "passes/cfg/prune_blocks.hpp"
#include "passes/inline/inline_limits.hpp"
#include "passes/inline/single_return.hpp"
#include "passes/inline/wrap_aborts.hpp"

namespace muster {
namespace {

/// Expands the calls of one root in place. The copies' own calls join the work list, so each instruction of the output
/// is copied once, however deep the chain of calls.
class Expander {
public:
    Expander(Module& target, const IdSet& kept) : module(target), wrappers(kept), cloner(target) {}

    void expand(Id function) {
        root = function;
        for (const Id block : module.blocks(root)) collectCalls(block);
        if (calls.empty()) return;
        // The last call of a block comes first, so no instruction is moved more than once as a block's tail.
        while (!calls.empty()) {
            const Id call = calls.back();
            calls.pop_back();
            inlineCall(call);
        }
        module.forEachInstruction(root, [&](Id inst) {
            if (module.op(inst) != OpPhi) return;
            for (uint32_t i = 1; i < module.count(inst); i += 2)
                if (const Id end = lastPiece.get(module.arg(inst, i)); end != Id::None) module.setOperand(inst, i, end);
        });
        for (const Id block : splitBlocks) lastPiece[block] = Id::None;
        splitBlocks.clear();
        pruneBlocks(module, root);
    }

private:
    void collectCalls(Id block) {
        for (const Id inst : module.children(block)) {
            if (module.op(inst) != OpFunctionCall) continue;
            const Id callee = module.arg(inst, 0);
            if (module.entryBlock(callee) != Id::None && !wrappers.contains(callee)) calls.push_back(inst);
        }
    }

    void inlineCall(Id call) {
        const Id callee = module.arg(call, 0);
        const Id block = module.parent(call);
        uint32_t position = 1;
        for (const Id parameter : module.parameters(callee))
            cloner.substitute(parameter, passValue(call, parameter, module.arg(call, position++)));
        blocks.clear();
        for (const Id original : module.blocks(callee)) blocks.push_back(original);
        cloner.cloneBlocks(blocks, block, call);

        Id exit = Id::None;
        for (Id& copy : blocks) {
            copy = cloner.substituteOf(copy);
            collectCalls(copy);
            if (isReturn(module.op(module.terminator(copy)))) exit = module.terminator(copy);
        }
        hoistVariables(blocks.front());
        Id result = Id::None;
        if (module.op(exit) == OpReturnValue)
            result = module.arg(exit, 0);
        else if (module.op(module.type(call)) != OpTypeVoid)
            result = undefined(module, module.type(call));

        if (blocks.size() == 1 && exit != Id::None)
            spliceBlock(call, blocks.front());
        else
            splitAround(call, exit);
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
            if (!isVariable(module.op(inst))) continue;
            const uint32_t initializerAt = module.op(inst) == OpVariable ? 1 : 2;
            const Id pointee = pointeeOf(module, inst);
            if (module.count(inst) > initializerAt) {
                Builder::before(module, inst).store(inst, module.arg(inst, initializerAt));
                module[inst].count = initializerAt;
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

    void splitAround(Id call, Id exit) {
        const Id head = module.parent(call);
        const Id tail = addBlockAfter(module, blocks.back());
        moveTail(module, call, tail);
        Builder::atEnd(module, head, call).branch(blocks.front());
        if (exit != Id::None) module.rewrite(exit, OpBranch, {tail});
        if (lastPiece.get(head) != Id::None) return;
        lastPiece[head] = tail;
        splitBlocks.push_back(head);
    }

    Module& module;
    const IdSet& wrappers;
    Cloner cloner;
    Id root = Id::None;
    std::vector<Id> calls;
    std::vector<Id> blocks;
    IdMap<Id> lastPiece; ///< Of a block that was split: the predecessor that phis have to name in the end.
    std::vector<Id> splitBlocks;
};

/// `roots`, with the functions that an instruction other than a call names.
std::vector<Id> functionsThatStay(const Module& module, const CallGraph& graph, std::span<const Id> roots) {
    IdSet stays;
    for (const Id root : roots) stays.insert(root);
    std::vector<Id> reached = graph.reachedFrom(roots);
    for (const Id function : reached)
        for (const CallGraph::Edge& edge : graph.edges(function))
            if (module.op(edge.site) != OpFunctionCall) stays.insert(edge.callee);
    std::erase_if(reached, [&](Id function) { return !stays.contains(function); });
    // Callers first: a root that another one calls is copied as it was prepared.
    std::reverse(reached.begin(), reached.end());
    return reached;
}

} // namespace

void inlineCalls(Module& module, std::span<const Id> roots, uint64_t maxInstructions) {
    for (const Id function : module.children(Id::Functions)) {
        pruneBlocks(module, function);
        moveOutOfLoopHeaders(module, function, [&](Id inst) { return module.op(inst) == OpFunctionCall; });
    }
    CallGraph graph(module);
    IdSet wrappers;
    if (wrapAbortsInContinueConstructs(module, graph, graph.reachedFrom(roots), wrappers)) graph = CallGraph(module);

    IdSet prepared;
    for (const Id function : graph.reachedFrom(roots)) {
        for (const CallGraph::Edge& edge : graph.edges(function)) {
            if (module.op(edge.site) == OpFunctionCall && module.entryBlock(edge.callee) != Id::None &&
                prepared.insert(edge.callee))
                makeSingleReturn(module, edge.callee);
        }
    }
    const std::vector<Id> expanded = functionsThatStay(module, graph, roots);
    const uint64_t size = checkInliningLimits(module, graph, expanded, maxInstructions);
    module.reserve(size + size / 2, 4 * size);
    Expander expander(module, wrappers);
    for (const Id root : expanded) expander.expand(root);
}

} // namespace muster
