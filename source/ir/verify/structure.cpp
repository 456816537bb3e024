// Structured control flow, judged on the very numbering that passes get from a `Cfg`. There a construct is a range:
//
//     header  …body…  [continue target … back edge]  merge
//
// Call merge blocks and continue targets *exits*, and other blocks *plain*. The ranges must nest. An exit may be
// entered only from inside its own construct, and a plain block only from one earlier block of the same construct. So
// each construct is entered through its header alone, which makes the graph reducible, and each edge takes constant
// time.
#include "ir/cfg.hpp"
#include "ir/limits.hpp"
#include "ir/verify/context.hpp"

#include <vector>

namespace muster::verify {
namespace {

class Structure {
public:
    Structure(Context& shared, Id function)
        : context(shared), module(shared.module), graph(shared.module, function, FlowGraph::Dominators::Omit),
          isExit(graph.size()) {}

    void run() {
        for (uint32_t block = 0; block < graph.size(); ++block)
            if (at(block).isHeader()) verifyRange(block);
        context.require(graph.predecessors(0).empty(), "nothing branches to the first block");
        for (uint32_t block = 0; block < graph.size(); ++block) {
            context.current = module.terminator(at(block).label);
            verifyBranches(block);
            if (block != 0 && !isExit[block]) verifyEntrances(block);
        }
    }

private:
    static constexpr uint32_t none = FlowGraph::none;
    const FlowGraph::Block& at(uint32_t block) const { return graph.blocks[block]; }
    bool isSwitch(uint32_t block) const { return module.op(module.terminator(at(block).label)) == OpSwitch; }

    /// Where the part of the construct ends that holds the block. A loop has two parts.
    uint32_t endOfPart(uint32_t header, uint32_t block) const {
        if (header == none) return graph.size();
        return at(header).isLoopHeader() && block < at(header).continueTarget ? at(header).continueTarget
                                                                              : at(header).merge;
    }

    void claimExit(uint32_t block) {
        context.require(!isExit[block], "a block is the exit of one construct");
        isExit[block] = true;
    }

    void verifyRange(uint32_t header) {
        const FlowGraph::Block& block = at(header);
        context.current = module.mergeInstruction(block.label);
        context.require(header < block.merge && block.merge < endOfPart(block.construct, header), "constructs nest");
        context.require(block.depth + 1 < maxNesting, "SPIR-V limits the nesting");
        claimExit(block.merge);
        if (!block.isLoopHeader()) return;
        context.require(block.continueTarget == header
                            ? block.merge == header + 1
                            : header < block.continueTarget && block.continueTarget < block.merge,
                        "a loop holds its continue target");
        if (block.continueTarget != header) claimExit(block.continueTarget);
        const auto sources = graph.predecessors(header);
        context.require(!sources.empty() && sources.back() == block.merge - 1, "a loop's last block branches back");
    }

    void verifyBranches(uint32_t source) const {
        const FlowGraph::Block& block = at(source);
        const auto targets = graph.successors(source);
        context.require(!targets.empty() || !block.inContinue, "a continue construct runs to its end");
        const uint32_t inner = block.isHeader() ? source : block.construct;
        const bool continues = block.loop != none && source >= at(block.loop).continueTarget;
        const bool isLatch = continues && inner == block.loop && source + 1 == at(block.loop).merge;
        size_t plainTargets = 0;
        for (const uint32_t target : targets) {
            if (target <= source) {
                context.require(isLatch && target == block.loop, "only a loop's last block branches back");
            } else if (!isExit[target]) {
                context.require(at(target).construct == inner && target < endOfPart(inner, source),
                                "a construct is entered through its header, and left through an exit");
                ++plainTargets;
            } else {
                context.require(mayLeave(source, target, continues && !isLatch), "a branch leaves to a near exit");
            }
        }
        context.require(plainTargets <= 1 || (block.isHeader() && !block.isLoopHeader()), "a choice has a merge block");
    }

    bool mayLeave(uint32_t source, uint32_t exit, bool mustStayInLoop) const {
        const FlowGraph::Block& block = at(source);
        const auto isMergeOf = [&](uint32_t header) { return header != none && at(header).merge == exit; };
        if (isSwitch(source)) return isMergeOf(source);
        if (block.loop != none && (isMergeOf(block.loop) || at(block.loop).continueTarget == exit))
            return !mustStayInLoop;
        if (block.isLoopHeader()) return false;
        return isMergeOf(block.isHeader() ? source : block.construct) || isMergeOf(block.breakable);
    }

    void verifyEntrances(uint32_t block) const {
        const auto sources = graph.predecessors(block);
        const size_t forward = sources.size() - (at(block).isLoopHeader() ? 1 : 0);
        const bool isFallenInto = forward == 2 && sources[0] == at(block).construct && isSwitch(sources[0]);
        context.require(forward == 1 || isFallenInto, "paths join at exits, or where one case falls into another");
    }

    Context& context;
    const Module& module;
    const FlowGraph graph;
    std::vector<bool> isExit;
};

} // namespace

void verifyStructure(Context& context, Id function) { Structure(context, function).run(); }

} // namespace muster::verify
