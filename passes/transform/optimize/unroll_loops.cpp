#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/cloner.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/loop_headers.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/fold/constant_folder.hpp"
#include "passes/transform/optimize/optimize.hpp"

#include <algorithm>
#include <optional>

namespace muster {
namespace {

// A loop that would grow past this keeps its request, for the driver to judge.
constexpr uint64_t maxUnrolledSize = 512;
constexpr size_t maxCountingInstructions = 32;

/// A loop that is entered at one edge, and left by one test that every iteration runs once.
struct CountedLoop {
    uint32_t header;
    Id backEdge; ///< The latch, as the header's phis name it. These are all labels.
    Id test;
    Id stay;
    Id exit;
    Id latch;
};

std::optional<CountedLoop> findShape(const Module& module, const Cfg& cfg, uint32_t header) {
    const Cfg::Block& loop = cfg[header];
    const auto sources = cfg.predecessors(header);
    const auto exits = cfg.predecessors(loop.merge);
    if (sources.size() != 2 || exits.size() != 1 || !cfg[sources[1]].reachable) return std::nullopt;
    // A `continue` from a nested construct would have nowhere to go in a copy.
    const auto isAtTop = [&](uint32_t block) { return block == header || cfg[block].construct == header; };
    if (loop.continueTarget != header) {
        const auto continues = cfg.predecessors(loop.continueTarget);
        if (continues.size() != 1 || !isAtTop(continues[0]) || (continues[0] != header && cfg[continues[0]].isHeader()))
            return std::nullopt;
    }
    uint32_t test = exits[0];
    uint32_t exit = loop.merge;
    if (cfg.successors(test).size() == 1 && cfg.predecessors(test).size() == 1) {
        exit = test;
        test = cfg.predecessors(test)[0];
    }
    const auto targets = cfg.successors(test);
    if (module.op(module.terminator(cfg[test].label)) != OpBranchConditional || targets.size() != 2 || !isAtTop(test) ||
        !cfg.dominates(test, sources[1]))
        return std::nullopt;
    const uint32_t stay = targets[targets[0] == exit ? 1 : 0];
    if (test != header && cfg[test].isHeader() && cfg[test].merge != stay) return std::nullopt;
    // These may fork without a selection of their own only while they are in a loop.
    for (const uint32_t block : {header, cfg.predecessors(loop.continueTarget).back()})
        if (block != test && cfg.successors(block).size() != 1) return std::nullopt;
    return CountedLoop{header,          cfg[sources[1]].label, cfg[test].label,
                       cfg[stay].label, cfg[exit].label,       cfg[sources[1]].label};
}

Id incomingValue(const Module& module, Id phi, Id backEdge, bool onEntry) {
    const view::Phi edges{module, phi};
    return edges.value((edges.block(0) == backEdge) == onEntry ? 1 : 0);
}

/// Runs the few instructions that decide a loop's test.
class TripCounter {
public:
    TripCounter(Module& target, ConstantFolder& evaluator, const CountedLoop& shape, Id headerLabel)
        : module(target), folder(evaluator), loop(shape), header(headerLabel) {}

    /// After `count`: whether each counter goes up or down by adding.
    bool countsLinearly() const { return isLinear; }

    /// How often the test says to stay.
    std::optional<uint32_t> count(uint64_t maxTrips) {
        const Id branch = module.terminator(loop.test);
        for (uint32_t trips = 0; trips <= maxTrips; ++trips) {
            const auto bits = constantBits(module, evaluate(view::Choice{module, branch}.selector(), trips == 0));
            if (!bits) return std::nullopt;
            if (takenTarget(module, branch, *bits) == loop.exit) return trips;
            if (!advance(trips == 0)) return std::nullopt;
        }
        return std::nullopt;
    }

private:
    struct Known {
        Id inst;
        Id value;
    };

    /// `maxCountingInstructions` bounds the recursion.
    Id evaluate(Id inst, bool isFirstTrip) {
        if (module.op(module.parent(inst)) != OpLabel) return inst;
        for (const Known& entry : known)
            if (entry.inst == inst) return entry.value;
        if (known.size() == maxCountingInstructions) return Id::None;
        const size_t slot = known.size();
        known.push_back({inst, Id::None});
        if (module.op(inst) == OpPhi && module.parent(inst) == header && isFirstTrip)
            return known[slot].value = incomingValue(module, inst, loop.backEdge, true);
        if (!isPure(factsOf(module, inst)) || !folder.honoursDecorations(inst)) return Id::None;
        std::vector<Operand> operands = module.copyOperands(inst);
        for (Operand& operand : operands)
            if (operand.isId) operand = evaluate(static_cast<Id>(operand.word), isFirstTrip);
        return known[slot].value = folder.fold(module.op(inst), module.type(inst), operands);
    }

    bool advance(bool isFirstTrip) {
        std::vector<Known> next;
        // Evaluating one phi's next value may find more phis.
        for (size_t i = 0; i < known.size(); ++i) {
            const Id phi = known[i].inst;
            if (module.op(phi) != OpPhi || module.parent(phi) != header) continue;
            const Id step = incomingValue(module, phi, loop.backEdge, false);
            isLinear &= module.op(step) == OpIAdd || module.op(step) == OpISub;
            next.push_back({phi, evaluate(step, isFirstTrip)});
            if (!isConstant(module, next.back().value)) return false;
        }
        known = std::move(next);
        return true;
    }

    Module& module;
    ConstantFolder& folder;
    const CountedLoop& loop;
    Id header;
    std::vector<Known> known;
    bool isLinear = true;
};

/// Puts copies of the loop's blocks in front of it, one per trip. The original runs last, up to its test, so what uses
/// its values afterwards needs no change.
class LoopCopier {
public:
    LoopCopier(Module& target, Cloner& copier, const Cfg& cfg, CountedLoop shape)
        : module(target), cloner(copier), loop(shape) {
        // The header's label may be another construct's merge block, so it stays in front, empty.
        entry = cfg[loop.header].label;
        const Id header = addBlockAfter(module, entry);
        moveTail(module, module.first(entry), header);
        module.erase(module.mergeInstruction(header));
        for (const uint32_t successor : cfg.successors(loop.header))
            renamePredecessor(module, cfg[successor].label, entry, header);
        if (loop.test == entry) loop.test = header;
        if (loop.latch == entry) loop.latch = header;
        blocks.push_back(header);
        for (uint32_t block = loop.header + 1; block < cfg[loop.header].merge; ++block)
            blocks.push_back(cfg[block].label);
        for (const Id phi : module.phis(header)) {
            phis.push_back(phi);
            values.push_back(incomingValue(module, phi, loop.backEdge, true));
        }
    }

    void unroll(uint32_t trips) {
        Id pendingBranch = Builder::atEnd(module, entry).branch(blocks.front());
        for (uint32_t trip = 0; trip < trips; ++trip) {
            cloner.cloneBlocks(blocks, module.previous(blocks.front()));
            module.rewrite(pendingBranch, OpBranch, {cloner.substituteOf(blocks.front())});
            decideTest(cloner.substituteOf(loop.test), cloner.substituteOf(loop.stay));
            pendingBranch = module.terminator(cloner.substituteOf(loop.latch));
            for (size_t i = 0; i < phis.size(); ++i) module.replace(cloner.substituteOf(phis[i]), values[i]);
            for (size_t i = 0; i < phis.size(); ++i)
                values[i] = cloner.substituteOf(incomingValue(module, phis[i], loop.backEdge, false));
        }
        module.rewrite(pendingBranch, OpBranch, {blocks.front()});
        decideTest(loop.test, loop.exit);
        for (size_t i = 0; i < phis.size(); ++i) module.replace(phis[i], values[i]);
        // Later loops use the originals.
        for (const Id block : blocks) {
            cloner.substitute(block, Id::None);
            for (const Id inst : module.children(block)) cloner.substitute(inst, Id::None);
        }
    }

private:
    void decideTest(Id test, Id target) {
        if (const Id merge = module.mergeInstruction(test); merge != Id::None) module.erase(merge);
        module.rewrite(module.terminator(test), OpBranch, {target});
    }

    Module& module;
    Cloner& cloner;
    CountedLoop loop;
    Id entry;
    std::vector<Id> blocks;
    std::vector<Id> phis;
    std::vector<Id> values;
};

bool asksForUnrolling(const Module& module, Id block) {
    const view::LoopMerge merge{module, module.mergeInstruction(block)};
    return merge && merge.control().has(spv::LoopControlMask::Unroll);
}

uint64_t sizeOf(const Module& module, Id block) {
    uint64_t size = 1;
    for (const Id inst : module.children(block)) size += isDebugInfo(module, inst) ? 0 : 1;
    return size;
}

/// Whether unrolling may turn a local array into values, by making its indices constant.
bool indexesLocalArray(const Module& module, const Cfg& cfg, uint32_t header) {
    for (uint32_t block = header; block < cfg[header].merge; ++block) {
        for (const Id inst : module.children(cfg[block].label)) {
            const view::AccessChain chain{module, inst};
            if (!chain || chain.indices().empty()) continue;
            const spv::StorageClass storage = storageClassOf(module, inst);
            if ((storage == spv::StorageClass::Function || storage == spv::StorageClass::Private) &&
                elementCount(module, pointeeOf(module, chain.base())) != 0 &&
                !std::all_of(chain.indices().begin(), chain.indices().end(),
                             [&](Id index) { return module.isGlobal(index); }))
                return true;
        }
    }
    return false;
}

bool holdsLoop(const Cfg& cfg, uint32_t header) {
    for (uint32_t block = header + 1; block < cfg[header].merge; ++block)
        if (cfg[block].isLoopHeader()) return true;
    return false;
}

bool unrollIn(Module& module, Id function, Cloner& cloner, uint64_t maxInstructions, Unroll which) {
    const Cfg cfg(module, function);
    ConstantFolder folder(module);
    std::vector<uint64_t> sizeBefore{0};
    for (uint32_t block = 0; block < cfg.size(); ++block)
        sizeBefore.push_back(sizeBefore.back() + sizeOf(module, cfg[block].label));
    uint64_t total = sizeBefore.back();
    uint32_t firstUnrolled = Cfg::none;
    // Backwards, so inner loops come first. The loops around them wait for the next round, which knows their size.
    for (uint32_t header = cfg.size(); header-- > 0;) {
        if (!cfg[header].reachable || !asksForUnrolling(module, cfg[header].label) || firstUnrolled < cfg[header].merge)
            continue;
        const std::optional<CountedLoop> loop = findShape(module, cfg, header);
        if (!loop) continue;
        const uint64_t size = sizeBefore[cfg[header].merge] - sizeBefore[header];
        TripCounter counter(module, folder, *loop, cfg[header].label);
        const auto trips = counter.count(std::max<uint64_t>(maxUnrolledSize / size, 1));
        if (!trips || total + *trips * size > maxInstructions) continue;
        // Copies of an inner loop, or of the steps of a reduction, are only more code, which a driver can make as well.
        if (which == Unroll::WhereItPays && *trips > 1 && (!counter.countsLinearly() || holdsLoop(cfg, header)) &&
            !indexesLocalArray(module, cfg, header))
            continue;
        LoopCopier(module, cloner, cfg, *loop).unroll(*trips);
        total += *trips * size;
        firstUnrolled = header;
    }
    const bool changed = firstUnrolled != Cfg::none;
    if (changed) pruneBlocks(module, function);
    return changed;
}

} // namespace

bool unrollLoops(Module& module, uint64_t maxInstructions, Unroll which) {
    std::optional<Cloner> cloner;
    bool changed = false;
    for (const Id function : definedFunctions(module)) {
        bool isAsked = false;
        for (const Id block : module.blocks(function)) isAsked |= asksForUnrolling(module, block);
        if (!isAsked) continue;
        if (!cloner) cloner.emplace(module);
        changed |= unrollIn(module, function, *cloner, maxInstructions, which);
    }
    return changed;
}

} // namespace muster
