#include "passes/analysis/liveness/live_instructions.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <utility>

namespace muster {
namespace {

/// Marks what has an effect and all that it depends on. A construct is live if its merge instruction is; a store to a
/// variable that only the shader sees is live once something else uses that variable.
class LiveMarker {
public:
    LiveMarker(const Module& source, bool seesAll)
        : module(source), effects(source), live(source.size()), seesAllFunctions(seesAll) {}

    LiveCode run(std::span<const Id> functions) && {
        for (const Id function : functions) {
            if (module.entryBlock(function) == Id::None) continue;
            graphOf[function] = static_cast<uint32_t>(graphs.size());
            graphs.emplace_back(module, function);
        }
        for (const Cfg& cfg : graphs) markRoots(cfg);
        // Operands mostly have lower ids than their users, so going down reads the module in order, and once.
        for (cursor = static_cast<uint32_t>(module.size()); cursor-- > 0;) {
            if (!live.contains(static_cast<Id>(cursor))) continue;
            propagate(static_cast<Id>(cursor));
            while (!pending.empty()) {
                const Id inst = pending.back();
                pending.pop_back();
                propagate(inst);
            }
        }
        return {std::move(live), std::move(graphs)};
    }

private:
    struct WaitingStore {
        Id store;
        uint32_t next;
    };

    [[gnu::always_inline]] void mark(Id inst) {
        if (live.insert(inst) && indexOf(inst) > cursor) pending.push_back(inst);
    }

    bool isSeenOnlyByShader(Id variable) const {
        if (module.op(variable) != OpVariable || hasDecoration(module, variable, spv::Decoration::LinkageAttributes))
            return false;
        const spv::StorageClass storage = storageClassOf(module, variable);
        if (!seesAllFunctions) return storage == spv::StorageClass::Function;
        // Workgroup blocks overlay each other.
        if (storage == spv::StorageClass::Workgroup)
            return !hasDecoration(module, innermostPointee(module, variable), spv::Decoration::Block);
        return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
    }

    /// A loop that does nothing but read coherent memory waits for another workgroup.
    bool mayWait(Id inst) const {
        if (!effects.isCoherentRead(inst) || isHandleType(module, module.type(inst))) return false;
        const view::Load load{module, inst};
        return !load || storageClassOf(module, load.pointer()) != spv::StorageClass::Workgroup;
    }

    void markRoot(Id inst) {
        if (const view::Store store{module, inst}; store && !effects.isVolatileAccess(inst)) {
            const Id variable = basePointer(module, store.pointer());
            if (isSeenOnlyByShader(variable)) {
                waiting.push_back({inst, firstWaiting[variable]});
                firstWaiting[variable] = static_cast<uint32_t>(waiting.size() - 1);
                return;
            }
        }
        mark(inst);
    }

    void markRoots(const Cfg& cfg) {
        markBranchesIn(cfg, 0, cfg.size());
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            const Id label = cfg[block].label;
            for (const Id inst : module.children(label))
                if (effects.hasSideEffects(inst) || (cfg[block].loop != Cfg::none && mayWait(inst))) markRoot(inst);
            if (!cfg[block].reachable) continue;
            if (cfg.successors(block).empty()) mark(module.terminator(label));
            if (cfg[block].isHeader() && !cfg[cfg[block].merge].reachable) mark(module.mergeInstruction(label));
        }
    }

    /// The terminators in a range of blocks, without those of the constructs in it.
    void markBranchesIn(const Cfg& cfg, uint32_t from, uint32_t until) {
        for (uint32_t block = from; block < until;) {
            if (!cfg[block].isHeader()) mark(module.terminator(cfg[block].label));
            block = cfg[block].isHeader() ? cfg[block].merge : block + 1;
        }
    }

    void markEdgesInto(const Cfg& cfg, uint32_t block) {
        if (!edgesAreLive.insert(cfg[block].label)) return;
        for (const uint32_t from : cfg.predecessors(block))
            if (cfg[from].reachable) mark(module.terminator(cfg[from].label));
    }

    void propagate(Id inst) {
        if (module.op(inst) == OpVariable)
            for (uint32_t i = firstWaiting.get(inst); i != 0; i = waiting[i].next) mark(waiting[i].store);
        const Id label = module.parent(inst);
        if (module.op(label) != OpLabel) {
            if (module.op(inst) == OpVariable) module.forEachArg(inst, [&](Id initializer) { mark(initializer); });
            return;
        }
        module.forEachArg(inst, [&](Id arg) { mark(arg); });
        const Cfg& cfg = graphs[graphOf.get(module.parent(label))];
        const uint32_t block = cfg.number(label);
        if (block == Cfg::none) return;
        const Cfg::Block& here = cfg[block];
        const Op op = module.op(inst);
        if (op == OpPhi) markEdgesInto(cfg, block);
        if (op == OpSelectionMerge || op == OpLoopMerge) {
            mark(module.terminator(label));
            markBranchesIn(cfg, block + 1, here.merge);
            markEdgesInto(cfg, here.merge);
            if (here.isLoopHeader()) markEdgesInto(cfg, here.continueTarget);
        } else if (here.isLoopHeader() || (here.isHeader() && module.next(inst) == Id::None)) {
            mark(module.mergeInstruction(label));
        }
        if (here.construct != Cfg::none) mark(module.mergeInstruction(cfg[here.construct].label));
    }

    const Module& module;
    const Effects effects;
    IdSet live;
    bool seesAllFunctions;
    IdSet edgesAreLive;
    uint32_t cursor = UINT32_MAX;
    std::vector<Id> pending; ///< Marked after the cursor had passed them.
    std::vector<Cfg> graphs;
    IdMap<uint32_t> graphOf;
    IdMap<uint32_t> firstWaiting;
    std::vector<WaitingStore> waiting{1};
};

} // namespace

LiveCode findLiveCode(const Module& module) { return LiveMarker(module, true).run(definedFunctions(module)); }

LiveCode findLiveCode(const Module& module, std::span<const Id> functions) {
    return LiveMarker(module, false).run(functions);
}

} // namespace muster
