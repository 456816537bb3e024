#include "passes/transform/stage/specialize_stages.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/debug/strip_debug_info.hpp"
#include "passes/transform/stage/markers.hpp"
#include "passes/transform/stage/workgroup_size.hpp"

#include <algorithm>
#include <utility>

namespace muster {
namespace {

void checkStageMarkers(const Module& module, std::span<const Id> markers) {
    for (const Id marker : markers) {
        if (module.op(module.type(marker)) != OpTypeInt || bitWidth(module, module.type(marker)) != 32)
            throw Refusal(RuleId::SignatureMismatch,
                          "specialization constant 1398030663 is the stage, but is no 32-bit integer",
                          "declare it as a uint, or give this constant another id", locate(module, marker));
    }
}

/// A WorkgroupSize constant holds for the whole module, so one that depends on the stage has to become a mode.
bool lowerDependentWorkgroupSize(Module& module, std::span<const Id> dependents) {
    const auto size =
        std::find_if(dependents.begin(), dependents.end(), [&](Id id) { return isWorkgroupSizeConstant(module, id); });
    if (size == dependents.end()) return false;
    for (const Id entryPoint : module.children(Id::EntryPoints))
        if (hasWorkgroupSize(stageOfEntry(module, entryPoint)))
            setWorkgroupSize(module, entryFunction(module, entryPoint), *size);
    dropWorkgroupSizeBuiltIn(module, *size);
    return true;
}

} // namespace

bool dependsOnStage(const Module& module, bool linked) {
    return module.first(Id::EntryPoints) != Id::None && (linked || !findMarkers(module, Marker::Stage).empty());
}

StageSpecializer::StageSpecializer(Module& target, bool linked)
    : module(target), isLinked(linked), graph(target), before(target, graph) {}

/// An integer input is Flat in the fragment stage alone, and some are Volatile in the ray tracing stages alone.
void StageSpecializer::addInputsThatDiffer(std::vector<Id>& roots) const {
    IdMap<Stage> kindOfUser;
    IdSet added;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const Id function = entryFunction(module, entryPoint);
        const Stage stage = stageOfEntry(module, entryPoint);
        const Stage kind = isRayTracing(stage)        ? Stage::RayGeneration
                           : stage == Stage::Fragment ? stage
                                                      : Stage::Vertex;
        const Usage usage(module, graph.reachedFrom({&function, 1}));
        for (const Id input : usage.integerInputs) {
            const Stage earlier = std::exchange(kindOfUser[input], kind);
            if (earlier != Stage::Unknown && earlier != kind && added.insert(input)) roots.push_back(input);
        }
    }
}

void StageSpecializer::copyPerStage() {
    std::vector<Id> markers = findMarkers(module, Marker::Stage);
    checkStageMarkers(module, markers);
    if (isLinked) addInputsThatDiffer(markers);
    if (markers.empty()) return;
    dependents = globalsMadeFrom(module, markers);
    if (lowerDependentWorkgroupSize(module, dependents)) dependents = globalsMadeFrom(module, markers);
    const StageSet present = findStages();
    findAskingFunctions();
    for (StageSet rest = present; rest != 0; rest &= rest - 1) {
        StageCopies& copies = stages.emplace_back(module, static_cast<Stage>(rest & -rest));
        copies.copyGlobals(dependents);
        copies.copyFunctions(graph, asking, sharedEntryFunctions);
        for (const Id global : dependents)
            if (isVariable(module.op(global))) before.variables.insert(copies.copyOf(global));
    }
    eraseOriginals();
    if (hasDependentMode) settleLocalSizes(module);
}

StageSet StageSpecializer::findStages() {
    StageSet present = 0;
    IdMap<Stage> stageOfFunction;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const Id function = entryFunction(module, entryPoint);
        const Stage stage = stageOfEntry(module, entryPoint);
        present |= static_cast<StageSet>(stage);
        if (const Stage other = std::exchange(stageOfFunction[function], stage);
            other != Stage::Unknown && other != stage) {
            sharedEntryFunctions.insert(function);
            asking.insert(function);
        }
    }
    return present;
}

void StageSpecializer::findAskingFunctions() {
    for (const Id global : dependents) asking.insert(global);
    for (const Id mode : module.children(Id::ExecutionModes)) {
        for (uint32_t i = view::ExecutionMode::parametersAt; i < module.count(mode); ++i) {
            if (!module.isIdAt(mode, i) || !asking.contains(module.arg(mode, i))) continue;
            asking.insert(view::ExecutionMode{module, mode}.function());
            hasDependentMode = true;
        }
    }
    for (const Id function : graph.calleesFirst())
        if (findMention(module, function, asking) != Id::None) asking.insert(function);
}

void StageSpecializer::eraseOriginals() {
    for (const Id mode : module.children(Id::ExecutionModes))
        if (asking.contains(view::ExecutionMode{module, mode}.function())) module.erase(mode);
    for (const Id function : graph.calleesFirst())
        if (asking.contains(function)) module.erase(function);
    forgetDescriptionsOf(module, asking);
    // Only debug information still mentions these, and some of it needs a constant there.
    for (const Id global : dependents) module.replace(global, stages.front().copyOf(global));
}

std::vector<Id> StageSpecializer::followArguments() {
    const StageLimits copied(module);
    if (copied.offenders().empty()) return {};
    for (StageCopies& copies : stages) copies.followArguments(copied);

    const StageLimits followed(module);
    std::vector<Id> roots;
    for (const Id entryPoint : followed.offenders()) roots.push_back(entryFunction(module, entryPoint));
    std::sort(roots.begin(), roots.end());
    roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
    return roots;
}

} // namespace muster
