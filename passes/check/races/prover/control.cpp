// Blocks and branches.
#include "passes/check/races/prover/machine.hpp"

#include "ir/types.hpp"

#include <functional>
#include <utility>

namespace muster::races {

Machine::Machine(const Kernel& source, const Slice& part, const Setting& chosen, const UniformBranches& uniformBranches,
                 Budget& steps)
    : kernel(source), module(source.module), cfg(source.cfg), slice(part), setting(chosen), isUniform(uniformBranches),
      laneCount(chosen.invocations()), constants(module, chosen.constants),
      explicitLayout(module, Layout::Rules::Explicit, std::cref(constants)),
      naturalLayout(module, Layout::Rules::Natural, std::cref(constants)), effects(module), budget(steps),
      conditions(budget), terms(conditions, budget), pending(terms, budget, chosen.subgroupSize), arrivals(cfg.size()),
      values(module.size()), regions(source.regionCount()), hasDecidedExit(cfg.size()) {}

void Machine::run(Proof& result) {
    proof = &result;
    arrivals[0].guards.assign(laneCount, Guard::Always);
    runBlocks(0, slice.end());
    result.openPairs = pending.finish();
    result.reliesOnFewTurns = terms.reliesOnFewTurns();
    result.reliesOnReconvergence |= pending.reliesOnReconvergence;
}

void Machine::runBlocks(uint32_t first, uint32_t end) {
    budget.spend(end - first);
    for (uint32_t block = first; block < end;) {
        if (arrivals[block].guards.empty()) {
            ++block;
        } else if (cfg[block].isLoopHeader() && slice[block].isLive) {
            runLoop(block);
            block = cfg[block].merge;
        } else {
            runBlock(block++);
        }
    }
}

void Machine::runBlock(uint32_t block) {
    Arrival arrival = std::exchange(arrivals[block], {});
    active = std::move(arrival.guards);
    budget.spend(20 + laneCount / 4);
    for (size_t i = 0; i < arrival.values.size(); ++i) values[slice[block].carried[i]] = std::move(arrival.values[i]);
    for (const Id inst : slice[block].instructions) {
        budget.spend(20);
        if (slice.needsValue(inst)) values[inst] = compute(inst);
        if (view::Barrier{module, inst}) pending.pass(analysis::BarrierEffects(module, inst), active);
        for (const Access& access : kernel.accessesOf(inst)) {
            if (access.space == Space::Local && access.writes) storeLocal(access);
            if (slice.mayRace(access)) touch(access);
            if (access.space == Space::Shared && access.writes) forgetContents(access);
        }
    }
    if (cfg[block].isHeader() && !slice[block].isLive)
        enter(block, cfg[block].merge, active);
    else
        branch(block);
}

/// The barrier check knows more ways in which a condition can be uniform, such as the user's word for it. A barrier
/// orders little unless all lanes have the same guard there, so such a condition becomes one public unknown.
Lanes Machine::selectorOf(uint32_t block) {
    const Lanes& selector = scalarOf(view::Choice{module, module.terminator(cfg[block].label)}.selector());
    const bool isKnown = std::ranges::all_of(selector.terms, &Term::isConstant);
    if (isKnown || (selector.isSame() && !terms.isPrivate(selector[0])) || areTurnsPrivate || !isUniform(block))
        return selector;
    if (!selector.isSame()) return {{terms.unknown(Arc::all(selector[0].width), false)}};
    const auto [known, isNew] = agreedSelectors.try_emplace({selector[0].offset, selector[0].base});
    if (isNew) known->second = terms.unknown(Arc::all(selector[0].width), false);
    return {{known->second}};
}

void Machine::branch(uint32_t block) {
    const Id terminator = module.terminator(cfg[block].label);
    if (const view::Branch jump{module, terminator}) return enter(block, cfg.number(jump.target()), active);
    if (!view::Choice{module, terminator}) return;

    const Lanes selector = selectorOf(block);
    Mask rest = active;
    const auto take = [&](Id target, auto&& conditionOf) {
        Mask taken(laneCount);
        budget.spend(laneCount);
        for (uint32_t lane = 0; lane < laneCount; ++lane) {
            if (rest[lane] == Guard::Never) continue;
            if (lane != 0 && active[lane] == active[lane - 1] && selector[lane] == selector[lane - 1]) {
                taken[lane] = taken[lane - 1];
                rest[lane] = rest[lane - 1];
                continue;
            }
            const Guard condition = conditionOf(selector[lane]);
            taken[lane] = conditions.both(rest[lane], condition);
            rest[lane] = conditions.without(rest[lane], condition);
        }
        enter(block, cfg.number(target), taken);
    };
    if (const view::BranchConditional choice{module, terminator}) {
        take(choice.trueTarget(), [](Term term) { return term.guard(); });
        enter(block, cfg.number(choice.falseTarget()), rest);
    } else {
        const view::Switch cases{module, terminator};
        for (uint32_t i = 0; i < cases.caseCount(); ++i)
            take(cases.caseTarget(i),
                 [&](Term term) { return terms.equal(term, Term::of(cases.caseValue(i), term.width)); });
        enter(block, cfg.number(cases.defaultTarget()), rest);
    }

    const uint32_t loop = cfg[block].loop;
    if (loop == Cfg::none || !std::ranges::all_of(selector.terms, &Term::isConstant)) return;
    const auto leaves = [&](uint32_t next) {
        return next == cfg[loop].merge ||
               (cfg.successors(next).size() == 1 && cfg.successors(next)[0] == cfg[loop].merge);
    };
    const Id tested = view::Choice{module, terminator}.selector();
    if (std::ranges::any_of(cfg.successors(block), leaves) && !module.isGlobal(tested) &&
        cfg.contains(loop, cfg.blockOf(tested)))
        hasDecidedExit[loop] = true;
}

void Machine::enter(uint32_t from, uint32_t to, const Mask& guards) {
    if (to >= slice.end() || isEmpty(guards)) return;
    Arrival& arrival = arrivals[to];
    const std::vector<Id>& carried = slice[to].carried;
    arrival.values.resize(carried.size());
    for (size_t i = 0; i < carried.size(); ++i) {
        const bool isOwnPhi = module.parent(carried[i]) == cfg[to].label;
        const Id source = isOwnPhi ? view::Phi{module, carried[i]}.valueFrom(cfg[from].label) : carried[i];
        const Value brought = source != Id::None ? valueOf(source) : unknown(module.type(carried[i]), true);
        budget.spend(10 * brought.size());
        if (arrival.guards.empty()) {
            arrival.values[i] = brought;
            continue;
        }
        for (size_t scalar = 0; scalar < brought.size(); ++scalar)
            arrival.values[i][scalar] = join(arrival.guards, arrival.values[i][scalar], guards, brought[scalar]);
    }
    if (arrival.guards.empty()) {
        arrival.guards = guards;
        return;
    }
    budget.spend(laneCount);
    std::array<Guard, 3> latest{};
    for (uint32_t lane = 0; lane < laneCount; ++lane) {
        if (latest[0] != arrival.guards[lane] || latest[1] != guards[lane])
            latest = {arrival.guards[lane], guards[lane], conditions.either(arrival.guards[lane], guards[lane])};
        arrival.guards[lane] = latest[2];
    }
}

Lanes Machine::join(const Mask& earlier, const Lanes& old, const Mask& added, const Lanes& value) {
    if (old.isSame() && value.isSame() && old[0] == value[0]) return old;
    Mask any(laneCount);
    for (uint32_t lane = 0; lane < laneCount; ++lane) any[lane] = std::max(earlier[lane], added[lane]);
    std::array<Guard, 3> latest{};
    return eachLane(any, [&](size_t lane) {
        if (earlier[lane] == Guard::Never || old[lane] == value[lane]) return value[lane];
        if (added[lane] == Guard::Never) return old[lane];
        // What both ways have in common doesn't choose between them, and may differ from lane to lane.
        if (latest[0] != earlier[lane] || latest[1] != added[lane])
            latest = {earlier[lane], added[lane],
                      conditions.within(added[lane], conditions.either(earlier[lane], added[lane]))};
        return terms.select(latest[2], value[lane], old[lane]);
    });
}

Proof prove(const Kernel& kernel, const Slice& slice, const Setting& setting, const UniformBranches& isUniform,
            uint64_t& steps) {
    Proof proof;
    Budget budget(steps);
    try {
        Machine(kernel, slice, setting, isUniform, budget).run(proof);
    } catch (const GaveUp& stop) {
        proof.gaveUp = stop.reason;
    }
    return proof;
}

} // namespace muster::races
