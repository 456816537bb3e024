#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/forward_value.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/optimize/memory_writes.hpp"
#include "passes/transform/optimize/optimize.hpp"
#include "passes/transform/optimize/rewriter.hpp"
#include "passes/transform/optimize/value_table.hpp"

namespace muster {
namespace {

class Simplifier {
public:
    explicit Simplifier(Module& target)
        : module(target), effects(target), folder(target, ConstantFolder::Functions::Fold), rewriter{target, folder},
          memory(target, effects), latestKnown(target.size()) {}

    void run(Id function) {
        const Cfg graph(module, function);
        ValueTable values(module, graph);
        cfg = &graph;
        table = &values;
        memory.analyze(graph);
        foldsBranch = false;
        for (const uint32_t number : graph.dominatorOrder()) {
            block = number;
            if (!graph[block].reachable) continue;
            enterBlock();
            for (const Id inst : module.children(graph[block].label)) visit(inst);
        }
        for (const Id key : keys) latestKnown[key] = 0;
        keys.clear();
        known.resize(1);
        if (foldsBranch)
            pruneBlocks(module, function);
        else
            removeTrivialPhis(module, graph);
    }

private:
    /// By pointer: its latest load or store. By condition: its value. `outer` was known before, higher in the tree.
    struct Knowledge {
        Id fact = Id::None;
        uint32_t block = 0;
        uint32_t time = 0;
        uint32_t outer = 0;
    };

    Knowledge recall(Id key) {
        uint32_t& entry = latestKnown[key];
        while (entry != 0 && !cfg->dominates(known[entry].block, block)) entry = known[entry].outer;
        return known[entry];
    }

    void learn(Id key, Id fact) {
        const Knowledge before = recall(key);
        if (before.fact == Id::None) keys.push_back(key);
        known.push_back({fact, block, ++clock, before.block == block ? before.outer : latestKnown[key]});
        latestKnown[key] = static_cast<uint32_t>(known.size() - 1);
    }

    void enterBlock() {
        anythingReadAt = ++clock;
        if (cfg->predecessors(block).size() != 1) return;
        const view::BranchConditional branch{module, module.terminator((*cfg)[cfg->predecessors(block)[0]].label)};
        if (!branch || branch.trueTarget() == branch.falseTarget()) return;
        learn(branch.condition(), boolConstant(module, branch.trueTarget() == (*cfg)[block].label));
    }

    void visit(Id inst) {
        switch (module.op(inst)) {
        case OpPhi: visitPhi(inst); return;
        case OpLoad: visitLoad(inst); return;
        case OpStore: visitStore(inst); return;
        case OpBranchConditional:
            rewriter.rewrite(inst);
            useKnownCondition(inst);
            [[fallthrough]];
        case OpSwitch:
            foldsBranch |= module.count(inst) > 2 && isConstant(module, view::Choice{module, inst}.selector());
            return;
        case OpSelect: useKnownCondition(inst); break;
        default: break;
        }
        const Fact facts = effects.of(inst);
        if (isPure(facts)) {
            visitComputation(inst);
        } else if (isRepeatable(inst, facts)) {
            // Among the same invocations only.
            number(inst, has(facts, Fact::Convergent));
        } else if (has(facts, Fact::Reads | Fact::Writes | Fact::Synchronizes | Fact::Subgroup)) {
            anythingReadAt = ++clock;
        }
    }

    /// Gives the same again: nothing writes a sampled image while a shader reads it, unless it has an alias.
    bool isRepeatable(Id inst, Fact facts) const {
        if (has(facts, Fact::Writes | Fact::Synchronizes | Fact::Subgroup | Fact::Unknown) ||
            module.type(inst) == Id::None)
            return false;
        if (!has(facts, Fact::Reads)) return has(facts, Fact::Convergent);
        const view::ImageAccess access{module, inst};
        return !access.isRead() && isHandleType(module, module.type(access.image())) &&
               !hasDecoration(module, basePointer(module, pointerBehind(module, access.image())),
                              spv::Decoration::Aliased);
    }

    /// A selection has its condition where a branch has.
    void useKnownCondition(Id inst) {
        const Id value = recall(view::Choice{module, inst}.selector()).fact;
        if (value != Id::None) module.setOperand(inst, view::Choice::selectorAt, value);
    }

    void number(Id inst, bool sameBlock) {
        if (const Id equal = table->findOrAdd(inst, block, sameBlock); equal != inst) module.replace(inst, equal);
    }

    void visitComputation(Id inst) {
        constexpr int maxRewrites = 8;
        for (int round = 0; round < maxRewrites; ++round) {
            Id result = hasOnlyGlobalOperands(inst) ? folder.fold(inst) : Id::None;
            if (result == Id::None) result = rewriter.rewrite(inst);
            if (result == Id::None) break;
            if (result == inst) continue;
            forwardValue(module, inst, result);
            if (!module.isAlive(inst)) return;
        }
        number(inst, false);
    }

    bool hasOnlyGlobalOperands(Id inst) const {
        if (module.op(inst) == OpLogicalAnd || module.op(inst) == OpLogicalOr) return true;
        for (uint32_t i = isExtended(module.op(inst)) ? view::ExtInst::argumentsAt : 0; i < module.count(inst); ++i)
            if (module.isIdAt(inst, i) && !isConstant(module, module.arg(inst, i))) return false;
        return true;
    }

    void visitPhi(Id phi) {
        Id only = Id::None;
        for (const Id value : view::Phi{module, phi}.values()) {
            if (only == phi) break;
            if (value != phi && value != only && module.op(value) != OpUndef) only = only == Id::None ? value : phi;
        }
        if (only == Id::None) only = undefined(module, module.type(phi));
        const bool isLocal = module.op(module.parent(only)) == OpLabel;
        const bool isAvailable = !isLocal || (cfg->blockOf(only) != block && cfg->dominates(cfg->blockOf(only), block));
        if (isAvailable && !hasDecoration(module, phi, spv::Decoration::NonUniform))
            module.replace(phi, only);
        else
            number(phi, true);
    }

    /// Not volatile, not coherent, and with no memory operand that orders it.
    bool isPlainAccess(Id inst, Id pointer) const {
        using enum spv::MemoryAccessMask;
        if (hasMemoryAccess(module, inst, ~(Aligned | Nontemporal))) return false;
        return isHandleType(module, module.type(inst)) ||
               (!effects.isVolatileAccess(inst) && !effects.isCoherent(pointer));
    }

    /// Accesses through one untyped pointer may differ in it.
    Id typeOfAccess(Id access) const {
        const view::Store store{module, access};
        return module.type(store ? store.value() : access);
    }

    /// What `pointer` is known to hold at `access`, or None.
    Id contentOf(Id pointer, MemoryWrites::Region region, Id access) {
        const Id latest = recall(pointer).fact;
        if (latest == Id::None || typeOfAccess(latest) != typeOfAccess(access)) return Id::None;
        const bool wasStored = module.op(latest) == OpStore;
        // A store past a buffer's end may be dropped, and then the load gives zero.
        if (wasStored && region.kind == MemoryWrites::Kind::Buffer) return Id::None;
        if (!memory.isUnchanged(pointer, latest, access)) return Id::None;
        return wasStored ? view::Store{module, latest}.value() : latest;
    }

    void visitLoad(Id load) {
        const Id pointer = view::Load{module, load}.pointer();
        const MemoryWrites::Region region = memory.regionOf(pointer);
        if (region.kind == MemoryWrites::Kind::Untracked || !isPlainAccess(load, pointer)) {
            anythingReadAt = ++clock;
            return;
        }
        const Id value = contentOf(pointer, region, load);
        constexpr auto relaxed = spv::Decoration::RelaxedPrecision;
        // A conversion with a rounding mode may only be stored.
        if (value != Id::None && (!hasDecoration(module, value, relaxed) || hasDecoration(module, load, relaxed)) &&
            !hasDecoration(module, value, spv::Decoration::FPRoundingMode)) {
            forwardValue(module, load, value);
            return;
        }
        if (region.kind != MemoryWrites::Kind::ReadOnly) readAt[region.key] = ++clock;
        learn(pointer, load);
    }

    void visitStore(Id store) {
        const Id pointer = view::Store{module, store}.pointer();
        const MemoryWrites::Region region = memory.regionOf(pointer);
        if (region.kind == MemoryWrites::Kind::Untracked || !isPlainAccess(store, pointer)) {
            anythingReadAt = ++clock;
            return;
        }
        if (region.kind == MemoryWrites::Kind::Own &&
            contentOf(pointer, region, store) == view::Store{module, store}.value()) {
            module.erase(store);
            return;
        }
        const Knowledge latest = recall(pointer);
        if (module.op(latest.fact) == OpStore && typeOfAccess(latest.fact) == typeOfAccess(store) &&
            latest.time > std::max(anythingReadAt, readAt.get(region.key)))
            module.erase(latest.fact);
        learn(pointer, store);
    }

    Module& module;
    const Effects effects;
    ConstantFolder folder;
    Rewriter rewriter;
    MemoryWrites memory;
    const Cfg* cfg = nullptr;
    ValueTable* table = nullptr;
    uint32_t block = 0;
    bool foldsBranch = false;
    std::vector<Knowledge> known{1};
    IdMap<uint32_t> latestKnown;
    std::vector<Id> keys;
    uint32_t clock = 0;
    uint32_t anythingReadAt = 0; ///< No store from before this is known to be unread.
    IdMap<uint32_t> readAt;      ///< The same by a region's key.
};

} // namespace

void applyRewriteRules(Module& module, std::span<const Id> functions) {
    ConstantFolder folder(module);
    Rewriter rewriter{module, folder};
    for (const Id function : functions) {
        module.forEachInstruction(function, [&](Id inst) {
            const Id result = isPure(factsOf(module, inst)) ? rewriter.rewrite(inst) : Id::None;
            if (result != Id::None && result != inst) forwardValue(module, inst, result);
        });
    }
}

void simplify(Module& module) {
    Simplifier simplifier(module);
    for (const Id function : definedFunctions(module)) simplifier.run(function);
}

} // namespace muster
