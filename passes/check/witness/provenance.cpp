#include "passes/check/witness/provenance.hpp"

#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <utility>

namespace muster::races {
namespace {

bool isOwnMemory(Space space) { return space == Space::Local || space == Space::Shared; }

bool asksForSize(const Module& module, Id inst) {
    return view::ArrayLength{module, inst} || view::ImageQuery{module, inst};
}

uint8_t asCounting(uint8_t sources) {
    return (sources & FromData) != 0 ? static_cast<uint8_t>((sources & ~FromData) | FromCounting) : sources;
}

bool onlyDrawsTicket(const Module& module, const view::Phi& phi) {
    bool draws = false;
    for (uint32_t i = 0; i < phi.size(); ++i) {
        draws |= module.op(phi.value(i)) == OpAtomicIAdd;
        if (module.op(phi.value(i)) != OpAtomicIAdd && !module.isGlobal(phi.value(i))) return false;
    }
    return draws;
}

} // namespace

Provenance::Provenance(const Kernel& source)
    : kernel(source), module(source.module), cfg(source.cfg), sources(module.size()), controlSources(cfg.size()),
      stored(source.regionCount()), joins(cfg.size()), directControls(cfg.size()), exitTests(cfg.size()) {
    findControls();
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (!cfg[block].reachable) continue;
            uint8_t control = controlSources[block];
            for (const Control& each : directControls[block])
                control |= of(conditionOf(each.branch)) | controlSources[each.branch];
            if (cfg[block].loop != Cfg::none) control |= ofExits(cfg[block].loop) | controlSources[cfg[block].loop];
            changed |= std::exchange(controlSources[block], control) != control;
            for (const Id inst : module.children(cfg[block].label)) changed |= update(inst, block);
        }
    }
}

// A back edge counts as an edge to the loop's end. Then every edge leads to a higher number, and so does every join.
void Provenance::findControls() {
    const uint32_t end = cfg.size();
    const auto forwards = [&](uint32_t from, uint32_t to) { return to > from ? to : cfg[to].merge; };
    for (uint32_t block = end; block-- > 0;) {
        const std::span<const uint32_t> successors = cfg.successors(block);
        uint32_t join = successors.empty() ? end : forwards(block, successors[0]);
        for (const uint32_t successor : successors)
            for (uint32_t other = forwards(block, successor); other != join;)
                other < join ? other = joins[other] : join = joins[join];
        joins[block] = join;
        if (successors.size() < 2 || !cfg[block].reachable) continue;
        for (const uint32_t successor : successors)
            for (uint32_t runs = forwards(block, successor); runs != join; runs = joins[runs])
                directControls[runs].push_back({block, successor});
        for (uint32_t loop = cfg[block].loop; loop != Cfg::none && join >= cfg[loop].merge; loop = cfg.outerLoop(loop))
            exitTests[loop].push_back(block);
    }
}

Id Provenance::conditionOf(uint32_t branch) const {
    return view::Choice{module, module.terminator(cfg[branch].label)}.selector();
}

uint8_t Provenance::ofExits(uint32_t loop) const {
    uint8_t found = 0;
    for (const uint32_t test : exitTests[loop]) found |= of(conditionOf(test));
    return found;
}

std::vector<uint32_t> Provenance::choosersOf(uint32_t block) const {
    std::vector<uint32_t> branches;
    for (uint32_t earlier = cfg[block].dominator; earlier < block; ++earlier)
        if (joins[earlier] >= block && cfg.successors(earlier).size() > 1) branches.push_back(earlier);
    return branches;
}

uint8_t Provenance::ofUse(Id value, uint32_t user) const {
    uint8_t found = of(value);
    if ((found & FromTurn) == 0) return found;
    for (uint32_t loop = cfg[cfg.blockOf(value)].loop; loop != Cfg::none && !cfg.contains(loop, user);
         loop = cfg.outerLoop(loop))
        found |= ofExits(loop);
    return found;
}

uint8_t Provenance::ofAddress(const Access& access) const {
    uint8_t found = 0;
    for (const Id index : access.path.indices) found |= ofUse(index, access.block);
    for (const Id operand : access.otherOperands) found |= ofUse(operand, access.block);
    return found;
}

uint8_t Provenance::ofBuiltIn(Id variable) const {
    using enum spv::BuiltIn;
    switch (analysis::builtInOf(module, variable).value_or(Position)) {
    case WorkgroupId:
    case NumWorkgroups:
    case PrimitiveId: return FromGroupId;
    case GlobalInvocationId: return FromGroupId | FromLocalId;
    case SubgroupSize:
    case NumSubgroups: return 0;
    case Position: return FromData;
    case DrawIndex:
    case ViewIndex:
    case PatchVertices: return FromHost;
    default: return FromLocalId;
    }
}

bool Provenance::readsFromHost(Id inst) const { return (of(inst) & (FromHost | FromData)) == FromHost; }

uint8_t Provenance::ofRead(Id inst, uint32_t block) const {
    uint8_t operands = 0;
    module.forEachArg(inst, [&](Id operand) { operands |= ofUse(operand, block); });
    if (const view::Load load{module, inst}) {
        const Space space = analysis::spaceOf(module, load.pointer());
        if (space == Space::Input) return ofBuiltIn(analysis::AccessPath(module, load.pointer()).base);
        if (isHandleType(module, module.type(inst))) return operands;
    }
    const std::span<const Access> accesses = kernel.accessesOf(inst);
    const bool isPayload =
        !accesses.empty() && accesses[0].space != Space::Local && !kernel.isWritten(accesses[0].region);
    if (!accesses.empty() && isOwnMemory(accesses[0].space) && !isPayload) return operands | stored[accesses[0].region];
    // A pointer has the sources of its indices, and a device address those of the load that gave it.
    const view::Atomic atomic{module, inst};
    // A flag that workgroups pass each other is no input: the host only clears it.
    if (module.op(inst) == OpAtomicLoad && !isPayload) return FromCounting | (operands & FromData);
    const uint8_t address = atomic ? ofUse(atomic.pointer(), block) : operands;
    const bool isOneOfMany = (address & (FromLocalId | FromTurn | FromData)) != 0 || view::ImageAccess{module, inst};
    if (isOneOfMany) return FromData;
    return atomic ? FromHost | FromCounting | (operands & FromData) : FromHost;
}

bool Provenance::update(Id inst, uint32_t block) {
    const Fact facts = factsOf(module, inst);
    uint8_t found = 0;
    if (const view::Phi phi{module, inst}) {
        for (uint32_t i = 0; i < phi.size(); ++i) found |= ofUse(phi.value(i), block);
        uint8_t choice = 0;
        if (!cfg[block].isLoopHeader())
            for (const uint32_t branch : choosersOf(block)) choice |= of(conditionOf(branch)) & ~FromTurn;
        // In `slot = 0; if (keeps) slot = atomicAdd(…)`, the data only says who counts.
        found |= cfg[block].isLoopHeader()      ? uint8_t{FromTurn}
                 : onlyDrawsTicket(module, phi) ? asCounting(choice)
                                                : choice;
    } else if (asksForSize(module, inst)) {
        found = FromHost;
    } else if (has(facts, Fact::Unknown)) {
        found = FromData;
    } else if (has(facts, Fact::Reads) && module.type(inst) != Id::None) {
        found = ofRead(inst, block);
    } else {
        module.forEachArg(inst, [&](Id operand) { found |= ofUse(operand, block); });
        if (has(facts, Fact::Subgroup))
            found |= FromLocalId | ((controlSources[block] & fromInput) != 0 ? FromCounting : 0);
    }
    if (module.op(inst) == OpGroupNonUniformBallot) found = asCounting(found);
    bool changed = (found & ~of(inst)) != 0;
    sources[inst] |= found;
    for (const Access& access : kernel.accessesOf(inst)) {
        if (!access.writes || !isOwnMemory(access.space)) continue;
        const uint8_t control = controlSources[block] & fromInput;
        const uint8_t added = found | (access.isAtomic ? FromLocalId | (control != 0 ? FromCounting : 0) : control);
        changed |= (added & ~stored[access.region]) != 0;
        stored[access.region] |= added;
    }
    return changed;
}

std::vector<Provenance::Control> Provenance::controlsOf(uint32_t block) const {
    std::vector<Control> found;
    std::vector<bool> seen(cfg.size());
    std::vector<uint32_t> open{block};
    while (!open.empty()) {
        const uint32_t next = open.back();
        open.pop_back();
        if (next == Cfg::none || seen[next]) continue;
        seen[next] = true;
        for (const Control& each : directControls[next]) {
            found.push_back(each);
            open.push_back(each.branch);
        }
        for (const uint32_t test : exitTests[next]) found.push_back({test, Cfg::none});
        open.push_back(cfg[next].isLoopHeader() ? cfg.outerLoop(next) : cfg[next].loop);
    }
    return found;
}

std::vector<Id> Provenance::inputsBehind(std::vector<Id> values, bool includesData) const {
    std::vector<Id> inputs;
    IdSet seen(module.size());
    std::vector<bool> seenRegions(kernel.regionCount());
    while (!values.empty()) {
        const Id value = values.back();
        values.pop_back();
        if (module.op(module.parent(value)) != OpLabel || cfg.blockOf(value) == Cfg::none || !seen.insert(value))
            continue;
        const uint32_t block = cfg.blockOf(value);
        module.forEachArg(value, [&](Id operand) { values.push_back(operand); });
        if (module.op(value) == OpPhi)
            for (const uint32_t branch : cfg[block].isLoopHeader() ? exitTests[block] : choosersOf(block))
                values.push_back(conditionOf(branch));
        if (!has(factsOf(module, value), Fact::Reads) && !asksForSize(module, value)) continue;
        const std::span<const Access> accesses = kernel.accessesOf(value);
        if (accesses.empty() || !isOwnMemory(accesses[0].space) || !kernel.isWritten(accesses[0].region)) {
            if (includesData || readsFromHost(value)) inputs.push_back(value);
        } else if (!seenRegions[accesses[0].region]) {
            seenRegions[accesses[0].region] = true;
            for (const Access& write : kernel.accesses) {
                if (!write.writes || write.region != accesses[0].region) continue;
                values.push_back(write.inst);
                if (!includesData) continue;
                for (const Control& control : controlsOf(write.block)) values.push_back(conditionOf(control.branch));
            }
        }
    }
    return inputs;
}

std::vector<uint32_t> Provenance::countersBehind(std::vector<Id> values) const {
    std::vector<uint32_t> loops;
    IdSet seen(module.size());
    while (!values.empty()) {
        const Id value = values.back();
        values.pop_back();
        if ((of(value) & FromTurn) == 0 || !seen.insert(value)) continue;
        const Op op = module.op(value);
        if ((op == OpUMod || op == OpSMod || op == OpSRem || op == OpBitwiseAnd) &&
            module.isGlobal(view::Binary{module, value}.right()))
            continue;
        if (op == OpPhi && cfg[cfg.blockOf(value)].isLoopHeader()) loops.push_back(cfg.blockOf(value));
        module.forEachArg(value, [&](Id operand) { values.push_back(operand); });
    }
    return loops;
}

bool Provenance::joinsAxes(std::vector<Id> values) const {
    IdSet seen(module.size());
    while (!values.empty()) {
        const Id value = values.back();
        values.pop_back();
        if ((of(value) & FromGroupId) == 0 || !seen.insert(value)) continue;
        const view::Binary sum{module, value};
        if (sum.op() == OpIAdd && (of(sum.left()) & of(sum.right()) & FromGroupId) != 0) return true;
        module.forEachArg(value, [&](Id operand) { values.push_back(operand); });
    }
    return false;
}

} // namespace muster::races
