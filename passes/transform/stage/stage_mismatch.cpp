#include "passes/transform/stage/stage_mismatch.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/facts.hpp"
#include "ir/location.hpp"
#include "passes/transform/stage/describe.hpp"

namespace muster {

StageLimits::StageLimits(const Module& source)
    : module(source), graph(source), modes(source), limits(source.size(), everyStage) {
    for (const Id global : module.children(Id::Globals))
        if (isVariable(module.op(global))) limits[global] = stagesOfVariable(module, global);
    for (const Id function : graph.calleesFirst()) {
        StageSet allowed = everyStage;
        module.forEachInstruction(function, [&](Id inst) { allowed &= stagesOf(inst); });
        limits[function] = allowed;
    }
    for (const Id entryPoint : module.children(Id::EntryPoints))
        if (!allows(entryFunction(module, entryPoint), bitOf(entryPoint))) offendingEntries.push_back(entryPoint);
}

StageSet StageLimits::stagesOf(Id inst) const {
    if (isDebugInfo(module, inst)) return everyStage;
    StageSet allowed = stagesOfInstruction(module, inst);
    // A NonSemantic instruction may name a function, but doesn't run it.
    module.forEachArg(inst, [&](Id arg) {
        if (module.op(arg) != OpFunction || !isExtended(module.op(inst))) allowed &= limits.get(arg);
    });
    return allowed;
}

Id StageLimits::firstOffence(Id function, StageSet stageBit) const {
    for (const Id block : module.blocks(function))
        for (const Id inst : module.children(block))
            if ((stagesOf(inst) & stageBit) == 0) return inst;
    return Id::None;
}

void StageLimits::refuseOffenders() const {
    if (offendingEntries.empty()) return;
    const Id entryPoint = offendingEntries.front();
    const StageSet stageBit = bitOf(entryPoint);

    std::vector<Id> path;
    Id culprit = entryFunction(module, entryPoint);
    while (module.op(culprit) == OpFunction) {
        culprit = firstOffence(culprit, stageBit);
        path.push_back(culprit);
        module.forEachArg(path.back(), [&](Id arg) {
            if (!allows(arg, stageBit)) culprit = arg;
        });
    }

    const bool isInstruction = culprit == path.back();
    const StageSet allowed = isInstruction ? stagesOfInstruction(module, culprit) : limits.get(culprit);
    const Stage stage = stageOfEntry(module, entryPoint);
    Diagnostic mismatch = diagnose(RuleId::StageMismatch, {}, {}, locate(module, path.back()));
    mismatch.message = (isInstruction ? std::string(opcodeName(module, culprit)) : describeVariable(module, culprit)) +
                       " is only for " + describeStages(allowed) + ", but entry point '" +
                       entryName(module, entryPoint) + "' of " + describeStages(static_cast<StageSet>(stage)) +
                       " reaches it";
    mismatch.notes = callChainNotes(module, path);
    mismatch.fix = "put it behind a test of muster::currentStage(), or of muster_currentStage() in GLSL, that depends "
                   "on nothing but constants";
    if (isInstruction && has(factsOf(module.op(culprit)), Fact::Derivative) && hasWorkgroupSize(stage))
        mismatch.fix += "; or give the entry point derivative groups";
    throw Refusal(std::move(mismatch));
}

} // namespace muster
