#include "passes/transform/stage/stage_copies.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/dead/remove_dead_code.hpp"
#include "passes/transform/fold/constant_folder.hpp"
#include "passes/transform/fold/propagate_constants.hpp"
#include "passes/transform/ssa/promote_variables.hpp"
#include "passes/transform/stage/call_constants.hpp"
#include "passes/transform/stage/markers.hpp"

namespace muster {
namespace {

/// Such as ArrayStrideIdEXT.
void substituteDecorations(Module& module, const Cloner& cloner, Id inst) {
    std::vector<Id> links;
    for (Id link = module[inst].decorations; link != Id::None; link = module[link].decorations) links.push_back(link);
    module[inst].decorations = Id::None;
    for (size_t i = links.size(); i-- > 0;) {
        const Id link = module.clone(links[i]);
        cloner.applySubstitutes(link);
        decorate(module, inst, module.copyOperands(link), module.op(link));
    }
}

} // namespace

void foldKnownValues(Module& module, std::span<const Id> functions, bool withPrivates) {
    promoteVariables(module, functions, withPrivates);
    // A folded index or branch may let one more variable go.
    do propagateConstants(module, functions);
    while (promoteVariables(module, functions, withPrivates));
}

Id StageCopies::copyGlobal(Id global, ConstantFolder& folder) {
    const Op op = module.op(global);
    if (op == OpSpecConstant) return makeConstant(module, module.type(global), static_cast<uint32_t>(stage));
    const Id copy = cloner.cloneInstruction(global);
    substituteDecorations(module, cloner, copy);
    if (has(factsOf(op), Fact::SpecConstant)) {
        if (const Id folded = folder.fold(copy); folded != Id::None) return folded;
    } else if (isInterned(op)) {
        if (const Id existing = module.internExisting(copy); existing != copy) return existing;
    }
    module.insertAfter(global, copy);
    return copy;
}

void StageCopies::copyGlobals(std::span<const Id> dependents) {
    ConstantFolder folder(module);
    const IdSet forward = forwardDeclaredPointers(module);
    for (const Id global : dependents) {
        if (forward.contains(global))
            module.insertAfter(global, cloner.cloneInstruction(global));
        else
            cloner.substitute(global, copyGlobal(global, folder));
    }
    for (const Id global : dependents)
        if (forward.contains(global)) cloner.applySubstitutes(copyOf(global));
}

std::vector<Id> StageCopies::entryFunctions() const {
    std::vector<Id> functions;
    for (const Id entryPoint : module.children(Id::EntryPoints))
        if (stageOfEntry(module, entryPoint) == stage) functions.push_back(entryFunction(module, entryPoint));
    return functions;
}

Id StageCopies::copyFunction(Id function) {
    const Id copy = cloner.cloneFunction(function);
    owned.insert(copy);
    if (const std::string name = nameOf(module, function); !name.empty())
        setName(module, copy, name.substr(0, name.find('(')) + "." + std::string(identifierOf(stage)));
    return copy;
}

void StageCopies::simplify(std::span<const Id> calleesFirst) {
    foldKnownValues(module, calleesFirst);
    for (const Id& function : calleesFirst) {
        if (useConstantResults(module, function, constantResults)) foldKnownValues(module, {&function, 1});
        constantResults[function] = constantResultOf(module, function);
    }
}

void StageCopies::copyFunctions(const CallGraph& graph, const IdSet& asking, const IdSet& sharedEntryFunctions) {
    std::vector<Id> copies;
    for (const Id function : graph.reachedFrom(entryFunctions()))
        if (asking.contains(function)) copies.push_back(copyFunction(function));
    simplify(copies);
    moveEntryPoints(sharedEntryFunctions);
}

void StageCopies::moveEntryPoints(const IdSet& sharedEntryFunctions) {
    IdSet moved;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        if (stageOfEntry(module, entryPoint) != stage) continue;
        const Id original = entryFunction(module, entryPoint);
        cloner.applySubstitutes(entryPoint);
        if (copyOf(original) == original) continue;
        moved.insert(original);
        if (!sharedEntryFunctions.contains(original)) module[copyOf(original)].names = module[original].names;
    }
    for (const Id mode : module.children(Id::ExecutionModes)) {
        const StageSet allowed = stagesOfMode(view::ExecutionMode{module, mode}.mode());
        const Id function = view::ExecutionMode{module, mode}.function();
        const bool isForOtherStage =
            sharedEntryFunctions.contains(function) && (allowed & static_cast<StageSet>(stage)) == 0;
        if (moved.contains(function) && !isForOtherStage) module.insertBefore(mode, cloner.cloneInstruction(mode));
    }
}

void StageCopies::followArguments(const StageLimits& limits) {
    IdSet onTheWay;
    for (const Id entryPoint : limits.offenders()) {
        const Id root = entryFunction(module, entryPoint);
        if (!owned.contains(root)) continue;
        const StageSet stageBit = limits.bitOf(entryPoint);
        for (const Id function : limits.calls().reachedFrom({&root, 1}))
            if (!limits.allows(function, stageBit)) onTheWay.insert(function);
    }

    std::vector<Id> calleesFirst;
    for (const Id function : limits.calls().calleesFirst())
        if (onTheWay.contains(function))
            calleesFirst.push_back(owned.contains(function) ? function : copyFunction(function));
    if (calleesFirst.empty()) return;

    IdMap<std::vector<Id>> sites;
    for (const Id function : module.children(Id::Functions)) {
        if (!owned.contains(function)) continue;
        module.forEachInstruction(function, [&](Id inst) {
            const view::Call call{module, inst};
            if (!call) return;
            module.setOperand(inst, view::Call::calleeAt, copyOf(call.callee()));
            sites[call.callee()].push_back(inst);
        });
    }
    for (const Id function : calleesFirst) passByValue(module, function, sites.get(function));
    foldKnownValues(module, calleesFirst);
    for (size_t i = calleesFirst.size(); i-- > 0;)
        if (useConstantArguments(module, calleesFirst[i], sites.get(calleesFirst[i])))
            foldKnownValues(module, {&calleesFirst[i], 1});
    simplify(calleesFirst);
    removeDeadInstructions(module, calleesFirst);
}

} // namespace muster
