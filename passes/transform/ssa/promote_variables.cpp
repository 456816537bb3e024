#include "passes/transform/ssa/promote_variables.hpp"

#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/forward_value.hpp"
#include "ir/views.hpp"
#include "passes/transform/cfg/prune_blocks.hpp"
#include "passes/transform/debug/debug_values.hpp"
#include "passes/transform/ssa/ssa_builder.hpp"
#include "passes/transform/ssa/variable_parts.hpp"

#include <algorithm>
#include <numeric>

namespace muster {
namespace {

using Fate = VariableParts::Fate;

/// Rewrites one function's accesses, by the fates of their parts. The walks over a part's children recurse, but
/// `VariableParts` bounds their depth.
class Promoter {
public:
    Promoter(Module& target, const Cfg& graph, VariableParts& analysis)
        : module(target), cfg(graph), found(analysis), parts(analysis.parts), ssa(target, graph, parts.size()),
          storage(parts.size()), hints(parts.size()) {}

    void run(const IdMap<Id>& globalDescriptions) {
        storeInitializers();
        indexDeclarations(globalDescriptions);
        for (const auto& access : found.accesses) noteAccess(access, access.place.part);
        ssa.placePhis();
        std::vector<uint32_t> firstAccess(cfg.size() + 1);
        for (const auto& access : found.accesses) ++firstAccess[access.block + 1];
        std::partial_sum(firstAccess.begin(), firstAccess.end(), firstAccess.begin());
        for (const uint32_t block : cfg.dominatorOrder()) {
            if (!cfg[block].reachable) continue;
            ssa.enter(block);
            for (uint32_t i = firstAccess[block]; i < firstAccess[block + 1]; ++i) rewriteAccess(found.accesses[i]);
            ssa.leave(block);
        }
        for (const SsaBuilder::Phi& phi : ssa.phis()) finishPhi(phi);
        for (const auto& chain : found.chains) rewriteChain(chain);
        declareSplitOffParts();
        removeVariables();
    }

private:
    Id startOfCode() const {
        Id start = module.first(cfg[0].label);
        while (isVariable(module.op(start)) || isDebugInfo(module, start)) start = module.next(start);
        return start;
    }

    /// An initializer is a variable's first store.
    void storeInitializers() {
        std::vector<VariableParts::Access> stores;
        Id start = Id::None;
        for (uint32_t part = 1; part < parts.size(); ++part) {
            if (parts[part].parent != 0 || parts[part].fate == Fate::Memory) continue;
            const view::Variable variable{module, parts[part].variable};
            if (variable.initializer() == Id::None) continue;
            if (start == Id::None) start = startOfCode();
            stores.push_back({Builder::before(module, start).store(variable.id, variable.initializer()), 0, {part}});
        }
        found.accesses.insert(found.accesses.begin(), stores.begin(), stores.end());
    }

    void noteAccess(const VariableParts::Access& access, uint32_t part) {
        if (parts[part].fate == Fate::Split) {
            for (uint32_t i = 0; i < parts[part].childCount; ++i) noteAccess(access, parts[part].firstChild + i);
        } else if (!found.staysInMemory(part)) {
            const uint32_t slot = parts[part].owner;
            const bool isStore = module.op(access.inst) == OpStore;
            if (!isStore || access.place.component != Id::None) ssa.noteRead(slot, parts[slot].type, access.block);
            if (isStore) ssa.noteWrite(slot, parts[slot].type, access.block);
        }
    }

    /// The variable of a part that stays in memory.
    Id storageOf(uint32_t part) {
        const Id whole = parts[part].variable;
        if (parts[part].parent == 0) return whole;
        if (storage[part] == Id::None) {
            const spv::StorageClass kind = storageClassOf(module, whole);
            const Id piece = storage[part] =
                module.create(OpVariable, pointerType(module, kind, parts[part].type), {kind});
            module[piece].origin = module[whole].origin;
            module[piece].inlinedAt = module[whole].inlinedAt;
            module[piece].names = module[whole].names;
            if (isAddressType(module, withoutArrays(module, parts[part].type)))
                decorate(module, piece, {spv::Decoration::AliasedPointer});
            module.insertBefore(whole, piece);
            splitOff.push_back(part);
        }
        return storage[part];
    }

    Id readPart(uint32_t part, const Builder& builder) {
        switch (parts[part].fate) {
        case Fate::Value: return ssa.read(part);
        case Fate::InsideValue:
            return builder.extract(readPart(parts[part].parent, builder), found.indexInParent(part));
        case Fate::Split: {
            std::vector<Operand> pieces;
            for (uint32_t i = 0; i < parts[part].childCount; ++i)
                pieces.emplace_back(readPart(parts[part].firstChild + i, builder));
            return builder.emit(OpCompositeConstruct, parts[part].type, pieces);
        }
        default: return builder.load(storageOf(part));
        }
    }

    /// `value` is None for an undefined one.
    void writePart(uint32_t part, Id value, const Builder& builder) {
        if (module.op(value) == OpUndef) value = Id::None;
        if (parts[part].fate == Fate::Value) {
            ssa.write(part, value);
            addHint(part, value);
        } else if (parts[part].fate == Fate::Split) {
            for (uint32_t i = 0; i < parts[part].childCount; ++i)
                writePart(parts[part].firstChild + i, value == Id::None ? value : builder.extract(value, i), builder);
        } else if (value != Id::None) {
            builder.store(storageOf(part), value);
        }
    }

    void rewriteAccess(const VariableParts::Access& access) {
        const auto [part, component] = access.place;
        const Id inst = access.inst;
        const view::Store store{module, inst};
        if (found.staysInMemory(part)) {
            if (store && store.memory().bits() == 0 && module.op(store.value()) == OpUndef) module.erase(inst);
            return;
        }
        const Builder builder = Builder::before(module, inst);
        const auto index = constantBits(module, component);
        const auto literal = static_cast<uint32_t>(index.value_or(0));
        if (store) {
            Id value = store.value();
            if (index)
                value = builder.emit(OpCompositeInsert, parts[part].type, {value, ssa.read(part), literal});
            else if (component != Id::None)
                value = builder.emit(OpVectorInsertDynamic, parts[part].type, {ssa.read(part), value, component});
            writePart(part, value, builder);
            if (module.op(value) != OpUndef) describeValue(part, value, inst);
            module.erase(inst);
        } else if (component == Id::None) {
            forwardValue(module, inst, readPart(part, builder));
        } else if (index) {
            module.rewrite(inst, OpCompositeExtract, {readPart(part, builder), literal});
        } else {
            module.rewrite(inst, OpVectorExtractDynamic, {readPart(part, builder), component});
        }
    }

    void finishPhi(const SsaBuilder::Phi& phi) {
        addHint(phi.slot, phi.inst);
        if (hasDecoration(module, parts[phi.slot].variable, spv::Decoration::RelaxedPrecision) &&
            parts[phi.slot].parent == 0)
            decorate(module, phi.inst, {spv::Decoration::RelaxedPrecision});
        if (!found.declarations.empty()) describeValue(phi.slot, phi.inst, module.skip(phi.inst, OpPhi));
    }

    void addHint(uint32_t part, Id value) {
        const Id name = module[parts[part].variable].names;
        if (name == Id::None || module[value].names != Id::None || module.op(module.parent(value)) != OpLabel) return;
        if (hints[part] == Id::None) {
            hints[part] = module.clone(name);
            module[hints[part]].op = OpNameHint;
            module[hints[part]].names = Id::None;
        }
        module[value].names = hints[part];
    }

    void indexDeclarations(const IdMap<Id>& globalDescriptions) {
        for (uint32_t part = 1; part < parts.size(); ++part) {
            const Id description = globalDescriptions.get(parts[part].variable);
            if (description != Id::None && parts[part].parent == 0 && parts[part].fate != Fate::Memory)
                found.declarations.push_back({declareAsLocal(module, description), part});
        }
        std::stable_sort(found.declarations.begin(), found.declarations.end(),
                         [](const auto& a, const auto& b) { return a.part < b.part; });
    }

    void describeValue(uint32_t part, Id value, Id position) { describe(part, DebugOp::Value, value, position); }

    /// Tells a debugger the new value or the new variable of a part, for each declaration of it or of a part around it.
    void describe(uint32_t part, DebugOp how, Id value, Id position) {
        if (found.declarations.empty()) return;
        for (uint32_t declared = part; declared != 0; declared = parts[declared].parent) {
            auto declaration = std::partition_point(found.declarations.begin(), found.declarations.end(),
                                                    [&](const auto& other) { return other.part < declared; });
            // A variable that is passed to many inlined calls has as many declarations; the first is its own.
            if (declaration == found.declarations.end() || declaration->part != declared) continue;
            // OpenCL's DebugDeclare has no indices.
            if (how == DebugOp::Declare &&
                instructionSetOf(module, declaration->inst) != InstructionSet::ShaderDebugInfo)
                continue;
            std::vector<Operand> operands = module.copyOperands(declaration->inst);
            operands[1] = how;
            operands[3] = value;
            const auto firstIndex = static_cast<ptrdiff_t>(operands.size());
            for (uint32_t inner = part; inner != declared; inner = parts[inner].parent)
                operands.insert(operands.begin() + firstIndex, uintConstant(module, found.indexInParent(inner)));
            const Id description = module.clone(declaration->inst);
            module.setOperands(description, operands);
            module.insertBefore(position, description);
        }
    }

    void rewriteChain(const VariableParts::Chain& chain) {
        if (!found.staysInMemory(chain.to)) {
            module.erase(chain.inst);
            return;
        }
        if (found.staysInMemory(chain.from)) return;
        const uint32_t owner = parts[chain.to].owner;
        std::vector<Operand> operands = module.copyOperands(chain.inst);
        operands.erase(operands.begin(), operands.begin() + (parts[owner].depth - parts[chain.from].depth));
        operands[0] = storageOf(owner);
        if (operands.size() == 1)
            module.replace(chain.inst, storageOf(owner));
        else
            module.setOperands(chain.inst, operands);
    }

    void declareSplitOffParts() {
        if (splitOff.empty()) return;
        const Id start = startOfCode();
        for (const uint32_t part : splitOff) describe(part, DebugOp::Declare, storage[part], start);
    }

    void removeVariables() {
        for (const auto& part : std::span(parts).subspan(1))
            if (part.parent == 0 && part.fate != Fate::Memory && !module.isGlobal(part.variable))
                module.erase(part.variable);
        for (const Id description : found.debugUsers) {
            bool describesNothing = false;
            module.forEachArg(description, [&](Id arg) { describesNothing |= !module.isAlive(arg); });
            if (describesNothing) module.erase(description);
        }
    }

    Module& module;
    const Cfg& cfg;
    VariableParts& found;
    const std::vector<VariableParts::Part>& parts;
    SsaBuilder ssa;
    std::vector<Id> storage;
    std::vector<Id> hints;
    std::vector<uint32_t> splitOff; ///< The parts that have got a variable of their own.
};

/// A copy of a pointer becomes that pointer, and a copy of memory a load and a store. Returns whether there was any.
bool lowerCopies(Module& module, std::span<const Id> copies) {
    for (const Id inst : copies) {
        if (const view::CopyMemory copy{module, inst})
            module.rewrite(inst, OpStore, {copy.target(), Builder::before(module, inst).load(copy.source())});
        else
            module.replace(inst, view::Unary{module, inst}.operand());
    }
    return !copies.empty();
}

bool hasUnreachableCode(const Module& module, const Cfg& cfg, Id function) {
    for (const Id label : module.blocks(function)) {
        const uint32_t block = cfg.number(label);
        if (block == Cfg::none || (!cfg[block].reachable && module.first(label) != module.last(label))) return true;
    }
    return false;
}

/// The entry functions whose callees, if any, do nothing but abort.
IdSet ownersOfPrivates(const Module& module) {
    IdSet owners;
    bool hasPrivates = false;
    for (const Id global : module.children(Id::Globals))
        hasPrivates |= module.op(global) == OpVariable && storageClassOf(module, global) == spv::StorageClass::Private;
    if (!hasPrivates) return owners;
    const CallGraph graph(module);
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const auto edges = graph.edges(entryFunction(module, entryPoint));
        if (std::all_of(edges.begin(), edges.end(), [&](const CallGraph::Edge& edge) {
                return has(factsOf(module.op(module.first(module.entryBlock(edge.callee)))), Fact::Abort);
            }))
            owners.insert(entryFunction(module, entryPoint));
    }
    return owners;
}

bool promoteIn(Module& module, std::span<const Id> functions, const IdSet& owners) {
    VariableParts found(module);
    const bool hasOwners = std::ranges::any_of(functions, [&](Id function) { return owners.contains(function); });
    const IdMap<Id> globalDescriptions = hasOwners ? describedGlobals(module) : IdMap<Id>();
    bool changed = false;
    for (const Id function : functions) {
        if (module.entryBlock(function) == Id::None) continue;
        Id first = module.first(module.entryBlock(function));
        while (isDebugInfo(module, first)) first = module.next(first);
        if (!isVariable(module.op(first)) && !owners.contains(function)) continue;
        Cfg cfg(module, function);
        if (hasUnreachableCode(module, cfg, function)) cfg = prunedCfg(module, function);
        do found.analyze(cfg, owners.contains(function));
        while (lowerCopies(module, found.copies));
        const bool promotesAny = std::any_of(found.parts.begin() + 1, found.parts.end(), [](const auto& part) {
            return part.parent == 0 && part.fate != Fate::Memory;
        });
        Promoter(module, cfg, found).run(globalDescriptions);
        if (promotesAny) removeTrivialPhis(module, cfg);
        changed |= promotesAny;
    }
    return changed;
}

} // namespace

bool promoteVariables(Module& module) { return promoteIn(module, definedFunctions(module), ownersOfPrivates(module)); }

bool promoteVariables(Module& module, std::span<const Id> functions, bool withPrivates) {
    return promoteIn(module, functions, withPrivates ? ownersOfPrivates(module) : IdSet());
}

} // namespace muster
