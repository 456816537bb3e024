// Loops. One whose count is known is simply run. For the others, a few turns stand for all:
//
//     first turns      as they are
//     … any number …   skipped: a counter becomes start + k × step for an unknown k, other variables unknowns
//     turn k           run on that guess. If it leads to the same guess for k + 1, the guess holds by induction.
//     turn k + 1       only if an access of turn k is still unordered, as in a double buffer
//     … any number …
//     a later turn     only if one is still unordered even then
//
// A race has two accesses, so at most two turns matter to it, and these runs have every way to choose them: the same
// turn, neighbours, or far apart. A race that starts in the hundredth turn shows in turn k.
//
// Without a barrier the lanes needn't be in the same turn. There k is private, and turn k alone has every choice.
//
// A variable that flips, or a counter that is taken modulo 2, 3 or 4, repeats after a few turns. Then "turn k" is as
// many turns as that period, so that each half of a double buffer keeps a concrete address.
#include "passes/check/races/prover/machine.hpp"

#include "ir/types.hpp"

#include <deque>
#include <numeric>
#include <tuple>
#include <utility>

namespace muster::races {

class Machine::Loop {
public:
    Loop(Machine& owner, uint32_t first)
        : machine(owner), module(owner.module), cfg(owner.cfg), terms(owner.terms), header(first),
          carried(owner.slice[first].carried) {}

    void run() {
        history.push_back(std::exchange(machine.arrivals[header], {}));
        const Mask entered = latest().guards;
        for (uint32_t turn = 1;; ++turn) {
            machine.hasDecidedExit[header] = false;
            history.push_back(runTurn(history.back()));
            if (history.size() > longestPeriod + 2) history.pop_front();
            if (latest().guards.empty()) return;
            if (!isExitUnknown && turn < mostKnownTurns) continue;
            machine.isPastUnknownTurn |= isExitUnknown;
            if (turn < mostUncertainTurns && (machine.hasDecidedExit[header] || hasUnsettledVariable())) continue;
            const uint32_t since = machine.pending.now();
            const bool wereAbsent = machine.mayLanesBeAbsent;
            summarize();
            if (doLanesPart || machine.areTurnsPrivate) machine.pending.leaveLoop(since, entered);
            // All are back at the loop's end unless some have returned. But what they bring is of one or two turns.
            const bool areAllBack = machine.arrivals[cfg[header].merge].guards == entered;
            machine.mayLanesBeAbsent = wereAbsent || (doLanesPart && !(areAllBack && machine.areTurnsPrivate));
            return;
        }
    }

private:
    static constexpr uint32_t mostKnownTurns = 1100;
    /// Enough for a stride that doubles or halves to run through all its values.
    static constexpr uint32_t mostUncertainTurns = 40;
    static constexpr uint32_t longestPeriod = 4;

    /// What is guessed of one scalar of one variable, until it is refuted.
    enum Guess : uint8_t {
        Steps = 1,  ///< It changes by the same amount in each period, which may be 0.
        Shared = 2, ///< It differs between lanes only by fixed numbers.
        Falls = 4,  ///< It never gets larger than it is.
    };
    struct Induction {
        size_t variable;
        size_t scalar;
        Lanes step{};
        Arc bounds{};
    };

    const Arrival& latest() const { return history.back(); }
    uint8_t& refuted(const Induction& each) { return machine.refutedGuesses[{carried[each.variable], each.scalar}]; }
    static const Lanes& at(const Arrival& state, const Induction& each) {
        return state.values[each.variable][each.scalar];
    }

    template <class Holds>
    bool inEveryLane(const Arrival& state, Holds&& holds) {
        machine.budget.spend(state.guards.size());
        for (size_t lane = 0; lane < state.guards.size(); ++lane)
            if (state.guards[lane] != Guard::Never && !holds(lane)) return false;
        return true;
    }
    static size_t firstLane(const Arrival& state) {
        return std::ranges::find_if(state.guards, [](Guard guard) { return guard != Guard::Never; }) -
               state.guards.begin();
    }

    std::vector<Induction> everyScalar() const {
        std::vector<Induction> list;
        for (size_t variable = 0; variable < carried.size(); ++variable)
            for (size_t scalar = 0; scalar < latest().values[variable].size(); ++scalar)
                list.push_back({variable, scalar});
        return list;
    }

    /// Gives the lanes that go round again.
    Arrival runTurn(const Arrival& start) {
        machine.arrivals[header] = start;
        machine.runBlock(header);
        machine.runBlocks(header + 1, cfg[header].merge);
        Arrival next = std::exchange(machine.arrivals[header], {});
        isExitUnknown = false;
        if (next.guards.empty()) return next;
        std::optional<Guard> common;
        size_t commonLane = 0;
        for (size_t lane = 0; lane < start.guards.size(); ++lane) {
            if (start.guards[lane] == Guard::Never) continue;
            const Guard stays = terms.guards.within(next.guards[lane], start.guards[lane]);
            isExitUnknown |= !Guards::isDecided(stays);
            const bool differs = terms.guards.isPrivate(stays) || (common && *common != stays);
            const uint32_t subgroupSize = machine.setting.subgroupSize;
            doLanesPart |= differs;
            doSubgroupsPart |=
                terms.guards.isPrivate(stays) || (differs && commonLane / subgroupSize == lane / subgroupSize);
            common = stays;
            commonLane = lane;
        }
        return next;
    }

    /// Whether the phi's next value is itself plus something else.
    bool isCounter(Id variable) const {
        const view::Phi phi{module, variable};
        if (!phi || module.parent(variable) != cfg[header].label) return false;
        for (uint32_t i = 0; i < phi.size(); ++i) {
            if (!cfg.contains(header, cfg.number(phi.block(i)))) continue;
            const view::Binary next{module, phi.value(i)};
            if (next.op() != OpIAdd && next.op() != OpISub) return false;
            return next.left() != next.right() &&
                   (next.left() == variable || (next.op() == OpIAdd && next.right() == variable));
        }
        return false;
    }

    /// 0 if the latest turns show none.
    uint32_t periodOf(const Induction& each) {
        for (uint32_t period = 1; period <= longestPeriod && period < history.size(); ++period) {
            const Lanes& earlier = at(history[history.size() - 1 - period], each);
            if (inEveryLane(latest(), [&](size_t lane) { return earlier[lane] == at(latest(), each)[lane]; }))
                return period;
        }
        return 0;
    }

    Term stepBefore(size_t turn, const Induction& each, size_t lane) {
        return terms.subtract(at(history[turn], each)[lane], at(history[turn - 1], each)[lane]);
    }

    bool takesEqualSteps(const Induction& each) {
        if (at(latest(), each)[0].isBoolean()) return false;
        if (isCounter(carried[each.variable])) return true;
        return history.size() > longestPeriod + 1 && inEveryLane(latest(), [&](size_t lane) {
                   for (size_t turn = 2; turn < history.size(); ++turn)
                       if (stepBefore(turn, each, lane) != stepBefore(1, each, lane)) return false;
                   return true;
               });
    }

    /// A variable that is all but known, and shows no pattern yet, is worth more turns.
    bool hasUnsettledVariable() {
        return std::ranges::any_of(everyScalar(), [&](const Induction& each) {
            const bool isNearlyKnown = inEveryLane(latest(), [&](size_t lane) {
                const Term term = at(latest(), each)[lane];
                return term.isBoolean() ? term.isConstant() : terms.arcOf(term).span < longestPeriod;
            });
            return isNearlyKnown && !takesEqualSteps(each) && periodOf(each) == 0;
        });
    }

    /// Notes what the loop's body does, and the small moduli that it applies to what changes from turn to turn.
    void surveyBody() {
        IdSet changing;
        for (const Id variable : carried) changing.insert(variable);
        for (uint32_t block = header; block < cfg[header].merge; ++block) {
            for (const Id inst : machine.slice[block].instructions) {
                machine.budget.spend(4);
                hasBarrier |= static_cast<bool>(view::Barrier{module, inst});
                hasSubgroupOperation |= static_cast<bool>(view::SubgroupOp{module, inst});
                for (const Access& access : machine.kernel.accessesOf(inst)) {
                    hasAccess |= machine.slice.mayRace(access);
                    if (access.writes && (access.space == Space::Shared || access.space == Space::Local))
                        writes.push_back(&access);
                }
                if (!has(factsOf(module.op(inst)), Fact::ElementWise)) continue;
                module.forEachArg(inst, [&](Id operand) {
                    if (changing.contains(operand)) changing.insert(inst);
                });
                const Op op = module.op(inst);
                if (!changing.contains(inst) || (op != OpUMod && op != OpSMod && op != OpSRem && op != OpBitwiseAnd))
                    continue;
                const Id right = view::Binary{module, inst}.right();
                const uint64_t modulus =
                    (module.isGlobal(right) ? machine.constants(right).value_or(0) : 0) + (op == OpBitwiseAnd ? 1 : 0);
                if (modulus >= 2 && modulus <= longestPeriod)
                    remainderPeriod = std::lcm<uint32_t>(remainderPeriod, modulus);
            }
        }
    }

    void chooseSteps() {
        variables = everyScalar();
        // Only a barrier makes it matter which turn is next to which.
        turnsPerRun = hasBarrier ? remainderPeriod : 1;
        for (const Induction& each : variables)
            if (!takesEqualSteps(each)) turnsPerRun = std::lcm(turnsPerRun, std::max(periodOf(each), 1U));
        for (Induction& each : variables) {
            const uint32_t width = at(latest(), each)[0].width;
            each.step = {{Term::of(0, width)}};
            if (takesEqualSteps(each))
                each.step = machine.eachLane(latest().guards, [&](size_t lane) {
                    return terms.scale(stepBefore(history.size() - 1, each, lane), turnsPerRun);
                });
            else if (periodOf(each) == 0)
                refuted(each) |= Steps;
        }
    }

    bool isShared(const Arrival& state, const Induction& each) {
        const Term first = at(state, each)[firstLane(state)];
        return !machine.areTurnsPrivate && !terms.isPrivate(first) && inEveryLane(state, [&](size_t lane) {
            const Term own = at(state, each)[lane];
            return first.isBoolean() ? own == first : own.base == first.base;
        });
    }

    /// The state after any number of further runs.
    Arrival skipTurns(const Arrival& from) {
        for (const Access* write : writes) machine.forgetContents(*write);
        std::map<uint32_t, Term> counts;
        Arrival state = from;
        for (Induction& each : variables) {
            const Lanes& now = at(from, each);
            const Term first = now[firstLane(from)];
            Lanes& later = state.values[each.variable][each.scalar];
            if ((refuted(each) & Steps) == 0) {
                if (first.isBoolean()) continue;
                if (!counts.contains(first.width))
                    counts[first.width] = terms.turnCount(first.width, machine.areTurnsPrivate);
                later = machine.eachLane(from.guards, [&](size_t lane) {
                    return terms.add(now[lane], terms.multiply(each.step[lane], counts[first.width]));
                });
                continue;
            }
            const bool shares = (refuted(each) & Shared) == 0 && isShared(from, each);
            each.bounds = Arc::all(first.width);
            if ((refuted(each) & Falls) == 0 && !first.isBoolean()) {
                uint64_t highest = 0;
                inEveryLane(from, [&](size_t lane) {
                    highest = std::max(highest, terms.arcOf(shares ? first : now[lane]).high());
                    return true;
                });
                each.bounds = Arc::between(0, highest, first.width);
            }
            const Term any = terms.unknown(each.bounds, !shares);
            if (!shares) refuted(each) |= Shared;
            later = !shares || first.isBoolean() ? Lanes{{any}} : machine.eachLane(from.guards, [&](size_t lane) {
                return terms.add(any, terms.subtract(now[lane], first));
            });
        }
        return state;
    }

    /// Whether a run from a guessed state has led to one that the guess covers. What doesn't hold isn't guessed again.
    bool confirm(const Arrival& start, const Arrival& next) {
        bool holds = true;
        const size_t anchor = firstLane(start);
        for (const Induction& each : variables) {
            const Lanes& before = at(start, each);
            const Lanes& after = at(next, each);
            const uint8_t old = refuted(each);
            uint8_t& now = refuted(each);
            if ((old & Steps) == 0) {
                const auto steps = [&](size_t lane) {
                    if (!after[lane].isBoolean()) return after[lane] == terms.add(before[lane], each.step[lane]);
                    return terms.guards.implies(next.guards[lane], terms.equal(after[lane], before[lane]));
                };
                if (!inEveryLane(next, steps)) now |= Steps;
            } else {
                const bool shares = (old & Shared) == 0;
                // The value of the unknown that this lane's value calls for.
                const auto unknownFor = [&](size_t lane) {
                    if (!shares || after[lane].isBoolean()) return after[lane];
                    return terms.subtract(after[lane], terms.subtract(before[lane], before[anchor]));
                };
                const Term first = unknownFor(firstLane(next));
                if (shares && (terms.isPrivate(first) ||
                               !inEveryLane(next, [&](size_t lane) { return unknownFor(lane) == first; })))
                    now |= Shared;
                if (!first.isBoolean() && !inEveryLane(next, [&](size_t lane) {
                        return each.bounds.contains(terms.arcOf(unknownFor(lane)));
                    }))
                    now |= Falls;
            }
            holds &= now == old;
        }
        return holds;
    }

    Arrival runPeriod(Arrival state) {
        for (uint32_t turn = 0; turn < turnsPerRun && !state.guards.empty(); ++turn) state = runTurn(state);
        return state;
    }

    /// Gives the guessed state too.
    std::pair<Arrival, Arrival> runAfterSkipping(const Arrival& from) {
        const uint32_t since = machine.pending.now();
        machine.mayLanesBeAbsent |= doSubgroupsPart;
        const uint32_t outside = machine.pending.isolateSince(doSubgroupsPart ? since : 0);
        Arrival start = skipTurns(from);
        Arrival next = runPeriod(start);
        if (doSubgroupsPart) machine.pending.isolateSince(since);
        machine.pending.endIsolation(outside);
        return {std::move(start), std::move(next)};
    }

    void summarize() {
        surveyBody();
        machine.isSkipping = true;
        machine.areTurnsPrivate |= !hasBarrier && !hasSubgroupOperation && (hasAccess || doLanesPart);
        doLanesPart = doSubgroupsPart = false;
        chooseSteps();

        // A run on a wrong guess needn't be undone: for k = 0 it was the very next turn.
        Arrival state = latest();
        uint32_t runStart = 0;
        for (bool isConfirmed = false; !isConfirmed;) {
            runStart = machine.pending.now();
            // That each subgroup stays together is a guess too.
            const bool needsSubgroups = !doSubgroupsPart && (hasBarrier || hasSubgroupOperation);
            auto [start, next] = runAfterSkipping(state);
            if (next.guards.empty()) return;
            isConfirmed = confirm(start, next) && !(needsSubgroups && doSubgroupsPart);
            state = std::move(next);
        }
        const uint32_t runEnd = machine.pending.now();
        const auto needsLaterTurn = [&] {
            return !machine.areTurnsPrivate && !state.guards.empty() &&
                   (doLanesPart || machine.pending.hasSurvivors(runStart, runEnd, state.guards));
        };
        if (hasBarrier && needsLaterTurn()) state = runPeriod(state);
        if (needsLaterTurn()) state = runAfterSkipping(state).second;
        if (!state.guards.empty()) leave(state.guards);
    }

    /// The lanes that are still going round leave in a turn that some other choice of k covers. They rejoin the others
    /// with no values of their own, so that the guards after the loop are as simple as those before it.
    void leave(const Mask& staying) {
        if (!doLanesPart && !machine.areTurnsPrivate) machine.pending.forget(staying);
        Mask& after = machine.arrivals[cfg[header].merge].guards;
        for (size_t lane = 0; lane < after.size(); ++lane)
            if (after[lane] != Guard::Never) after[lane] = terms.guards.either(after[lane], staying[lane]);
    }

    Machine& machine;
    const Module& module;
    const Cfg& cfg;
    Terms& terms;
    uint32_t header;
    const std::vector<Id>& carried;

    std::deque<Arrival> history;  ///< The states at the start of the latest turns.
    bool isExitUnknown = false;   ///< In the latest turn.
    bool doLanesPart = false;     ///< Some may leave while others stay.
    bool doSubgroupsPart = false; ///< The same within one subgroup.
    bool hasBarrier = false, hasSubgroupOperation = false, hasAccess = false;
    std::vector<const Access*> writes;
    uint32_t remainderPeriod = 1;
    uint32_t turnsPerRun = 1;
    std::vector<Induction> variables;
};

void Machine::runLoop(uint32_t header) {
    constexpr uint32_t deepestNest = 24;
    if (++loopDepth > deepestNest) throw GaveUp{"its loops are nested too deeply"};
    const std::tuple outside(areTurnsPrivate, isPastUnknownTurn, isSkipping);
    Loop(*this, header).run();
    std::tie(areTurnsPrivate, isPastUnknownTurn, isSkipping) = outside;
    --loopDepth;
}

} // namespace muster::races
