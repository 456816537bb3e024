#include "passes/plan/function_facts.hpp"

#include "ir/call_graph.hpp"

namespace muster::plan {

/// The uniformity analysis may compare each read with each write, and follow each part of an aggregate all the way
/// back.
static bool hasTooManyPairs(const Module& module, Id function) {
    constexpr uint64_t mostPairs = 2'000'000;
    uint64_t reads = 0, writes = 0, extracts = 0, insertions = 0;
    const auto isAggregate = [&](Id value) { return bitWidth(module, module.type(value)) == 0; };
    module.forEachInstruction(function, [&](Id inst) {
        const Op op = module.op(inst);
        if (const view::CompositeExtract extract{module, inst}; extract && isAggregate(extract.composite())) ++extracts;
        if ((op == OpCompositeInsert || op == OpCompositeConstruct) && isAggregate(inst)) ++insertions;
        if (const view::Load load{module, inst}; load && isOnDevice(spaceOf(module, load.pointer()))) ++reads;
        if (const view::Store store{module, inst}; store && isOnDevice(spaceOf(module, store.pointer()))) ++writes;
    });
    return reads * writes + extracts * insertions > mostPairs;
}

IdMap<Id> entryPointsByFunction(const Module& module) {
    IdMap<Id> result;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        Id& known = result[entryFunction(module, entryPoint)];
        known = known == Id::None ? entryPoint : Id::EntryPoints;
    }
    return result;
}

FunctionFacts::FunctionFacts(const Module& source, const Effects& sourceEffects, Id body, const IdMap<Id>& entryPoints,
                             const Assumptions& assumptions)
    : function(body), entryPoint(entryPoints.get(body) == Id::EntryPoints ? Id::None : entryPoints.get(body)),
      cfg(source, body), module(source), effects(sourceEffects) {
    if (entryPoint == Id::None) return;
    shape.emplace(module, entryPoint);
    shape->subgroupSize = assumptions.subgroupSize;
    shape->isOnlyOne = assumptions.oneWorkgroup;
    isTooCostly = hasTooManyPairs(module, function);
    uniformity.emplace(module, cfg, *shape);
}

bool FunctionFacts::readsBack(Id inst) {
    const Id target = analysis::readTarget(module, inst);
    if (!uniformity || target == Id::None || !isOnDevice(spaceOf(module, target))) return false;
    if (isTooCostly) return true;
    if (!isWritten[inst]) isWritten[inst] = uniformity->anyWriteTo(inst) != Id::None;
    return *isWritten[inst];
}

bool FunctionFacts::loadsUnchanging(Id inst) {
    if (module.op(inst) != OpLoad || effects.isVolatileAccess(inst)) return false;
    const Space space = spaceOf(module, view::Load{module, inst}.pointer());
    return space == Space::Input || space == Space::Constant ||
           (space == Space::Buffer && uniformity && !readsBack(inst));
}

uint32_t FunctionFacts::intervalOf(Id inst) {
    if (workgroup() == nullptr || has(factsOf(module.op(inst)), Fact::Terminator)) return noInterval;
    const Id source = analysis::readTarget(module, inst);
    bool isShared =
        module.op(inst) == OpImageWrite ||
        (source != Id::None && (isPointer(module, source) ? isCommon(spaceOf(module, source)) : readsBack(inst)));
    forEachAccess(module, inst,
                  [&](Id pointer, bool, bool writes) { isShared |= writes && isCommon(spaceOf(module, pointer)); });
    if (!isShared) return noInterval;
    return intervals.try_emplace(uniformity->phaseOf(inst), intervalCount()).first->second;
}

} // namespace muster::plan
