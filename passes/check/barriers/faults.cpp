#include "passes/check/barriers/faults.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/markers.hpp"
#include "ir/types.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"
#include "passes/check/barriers/identity.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace muster::analysis {
namespace {

constexpr size_t mostValuesBehindFault = 128;

class FaultFinder {
public:
    FaultFinder(const Module& source, Id function, const Workgroup& shape, const Launch& launch,
                std::span<const Id> barriers)
        : module(source), workgroup(shape), cfg(source, function), uniformity(source, cfg, shape),
          firstBarriers(cfg.size(), Id::None) {
        if (!launch.agreedValues.empty())
            uniformity.isTakenAsUniform = [&launch](Id value) { return launch.agreedValues.contains(value); };
        if (!launch.disturbedReads.empty())
            uniformity.isDisturbed = [&launch](Id read) { return launch.disturbedReads.contains(read); };
        for (const Id barrier : barriers) {
            const uint32_t block = cfg.blockOf(barrier);
            if (block != Cfg::none && cfg[block].reachable && firstBarriers[block] == Id::None)
                firstBarriers[block] = barrier;
        }
        findBarriersAhead();
        for (uint32_t loop = 0; loop < cfg.size(); ++loop)
            if (cfg[loop].isLoopHeader() && nearest[loop] >= cfg[loop].merge && uniformity.neverEnds(loop))
                deadEnds.push_back(uniformity.branches.latchOf(loop));
        std::sort(deadEnds.begin(), deadEnds.end());
        if (!deadEnds.empty()) withDeadEnds.emplace(module, cfg, deadEnds);
    }

    void run(EntryPointFaults& result, FaultSearch::Detail detail) {
        isForReport = detail == FaultSearch::Detail::All;
        std::vector<uint32_t> barrierAtRisk(cfg.size(), Cfg::none);
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (uniformity.branches.conditionOf(block) == Id::None) continue;
            const uint32_t barrier = barrierWithin(block, splitAt(block));
            if (barrier != Cfg::none && uniformity.variationOfBranch(block).splitsWorkgroup())
                barrierAtRisk[block] = barrier;
        }
        std::vector<std::pair<uint32_t, uint32_t>> followers; // Each with the farthest branch that it follows.
        std::unordered_map<uint32_t, size_t> faultAt;
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (barrierAtRisk[block] == Cfg::none) continue;
            const bool needsRace = !uniformity.variationOfBranch(block).splitsWorkgroup(Variation::WithoutRaces);
            Explanation why = uniformity.explainBranch(block, needsRace ? Variation::Actual : Variation::WithoutRaces);
            const auto followed =
                std::find_if(why.steps.rbegin(), why.steps.rend(), [&](const Explanation::Step& step) {
                    return step.kind == Explanation::Step::Choice && barrierAtRisk[cfg.blockOf(step.inst)] != Cfg::none;
                });
            if (followed != why.steps.rend()) {
                followers.emplace_back(block, cfg.blockOf(followed->inst));
                continue;
            }
            Fault fault = describe(block, barrierAtRisk[block], std::move(why));
            faultAt[block] = result.faults.size();
            addBranch(result.faults.emplace_back(fault), block, needsRace);
            // The race is a cause of its own: it stays when the other is mended, or accepted as a false alarm.
            if (const auto race = fault.why.race) {
                fault.why = {.steps = {}, .origin = *race};
                addBranch(result.faults.emplace_back(std::move(fault)), block, true);
            }
        }
        // A branch that splits the workgroup because another does is no finding. But it may have a cause of its own as
        // well, which a baseline must not accept along with the other.
        for (const auto& [block, followed] : followers)
            for (const bool byRace : {false, true}) addBranch(result.faults.at(faultAt[followed]), block, byRace);
        if (modes) result.modes = std::move(modes->all);
        if (std::ranges::any_of(result.modes, &Mode::differsBetweenWorkgroups))
            result.writtenReads = writtenReadsOnDevice();
        result.reliance = uniformity.reliance();
    }

private:
    Reconvergence::Split splitAt(uint32_t block) {
        return (withDeadEnds ? *withDeadEnds : uniformity.reconvergence()).splitAt(block);
    }

    void addBranch(Fault& fault, uint32_t block, bool byRace) {
        fault.branches.push_back(terminatorOf(block));
        if (!isForReport) return;
        for (const auto clause : uniformity.clausesOf(block, byRace)) {
            const auto [entry, isNew] = describedClauses.try_emplace(clause);
            if (isNew) entry->second = describeClause(module, uniformity.valuesIn(clause));
            fault.clauses.insert(entry->second);
        }
    }

    void findBarriersAhead() {
        nearest.assign(cfg.size(), Cfg::none);
        for (uint32_t block = cfg.size(); block-- > 0;)
            nearest[block] = firstBarriers[block] != Id::None ? block : nearestAfter(block);
        anywhere = nearest;
        std::vector<uint32_t> pending;
        for (uint32_t block = 0; block < cfg.size(); ++block)
            if (cfg[block].isLoopHeader() && nearest[block] != Cfg::none) pending.push_back(block);
        while (!pending.empty()) {
            const uint32_t block = pending.back();
            pending.pop_back();
            for (const uint32_t from : cfg.predecessors(block)) {
                if (anywhere[from] != Cfg::none || isDeadBackEdge(module, cfg, from, block)) continue;
                anywhere[from] = anywhere[block];
                pending.push_back(from);
            }
        }
    }

    uint32_t nearestAfter(uint32_t block) const {
        uint32_t first = Cfg::none;
        for (const uint32_t target : cfg.successors(block))
            if (target > block) first = std::min(first, nearest[target]);
        return first;
    }

    /// The block of a barrier that invocations can reach while the branch has them apart; or `none`.
    uint32_t barrierWithin(uint32_t block, const Reconvergence::Split& split) const {
        const uint32_t ahead = nearestAfter(block);
        if (split.loop != Cfg::none && ahead >= cfg[split.loop].merge && nearest[split.loop] < cfg[split.loop].merge)
            return nearest[split.loop];
        if (ahead < split.end) return ahead;
        if (split.end == Cfg::none)
            for (const uint32_t target : cfg.successors(block))
                if (anywhere[target] != Cfg::none && !isDeadBackEdge(module, cfg, block, target))
                    return anywhere[target];
        return Cfg::none;
    }

    Id terminatorOf(uint32_t block) const { return module.terminator(cfg[block].label); }
    bool wasReturn(Id terminator) const { return isReturn(module.origin(terminator).op); }

    /// Slang turns a `continue` into a break out of a switch without cases, and optimizers do that to a return. What
    /// follows the switch tells which it was.
    Reconvergence::Exit exitThatRegionStandsFor(uint32_t region) const {
        const uint32_t loop = cfg[region].loop;
        for (uint32_t block = cfg[region].merge; firstBarriers[block] == Id::None; block = cfg.successors(block)[0]) {
            if (loop != Cfg::none && block == cfg[loop].continueTarget) return Reconvergence::Exit::Continue;
            if (isReturn(module.op(terminatorOf(block)))) return Reconvergence::Exit::Return;
            if (cfg.successors(block).size() != 1 || cfg.successors(block)[0] <= block) break;
        }
        return Reconvergence::Exit::SwitchBreak;
    }

    Fault describe(uint32_t block, uint32_t barrier, Explanation why) {
        // The inliner's test of whether a callee has returned stands for the branch around that return.
        const Id test = terminatorOf(block);
        if (wasReturn(test)) {
            const auto decisive = std::find_if(why.steps.begin(), why.steps.end(), [&](const Explanation::Step& step) {
                return step.kind == Explanation::Step::Choice && !wasReturn(step.inst);
            });
            if (decisive != why.steps.end()) {
                block = cfg.blockOf(decisive->inst);
                why.steps.erase(why.steps.begin(), decisive + 1);
            }
        }
        const Reconvergence::Split split = splitAt(block);
        Fault fault{.barrier = firstBarriers[barrier], .branch = terminatorOf(block), .why = std::move(why)};
        const bool isUnderBranch =
            cfg[block].isHeader() && !cfg[block].isLoopHeader() && block < barrier && barrier < cfg[block].merge;
        if (split.exitBlock != Cfg::none && !isUnderBranch) {
            fault.way = split.exit;
            fault.exit = terminatorOf(split.exitBlock);
            fault.neverEnds = std::binary_search(deadEnds.begin(), deadEnds.end(), split.exitBlock);
            fault.leavesRegion = split.exit == Reconvergence::Exit::SwitchBreak &&
                                 view::Switch{module, terminatorOf(cfg[block].breakable)}.caseCount() == 0;
            if (fault.leavesRegion) fault.way = exitThatRegionStandsFor(cfg[block].breakable);
        }
        // A loop's own test leaves it, whatever returns may follow in its body.
        const uint32_t loop = cfg[block].loop;
        if (loop != Cfg::none && cfg.contains(loop, barrier) && cfg.successors(block).size() == 2 &&
            std::max(cfg.successors(block)[0], cfg.successors(block)[1]) == cfg[loop].merge &&
            !wasReturn(fault.branch)) {
            fault.way = Reconvergence::Exit::LoopBreak;
            fault.exit = fault.branch;
            fault.leavesRegion = fault.neverEnds = false;
        }
        if (wasReturn(test) && !wasReturn(fault.exit)) fault.exit = test;
        if (wasReturn(fault.exit)) fault.way = Reconvergence::Exit::Return;
        fault.isInLoop = loop != Cfg::none && cfg.contains(loop, barrier);
        if (isForReport) addHostSettings(fault, block, barrier);
        fault.mode = modeBehind(fault, block, barrier);
        return fault;
    }

    std::optional<size_t> modeBehind(const Fault& fault, uint32_t branch, uint32_t barrier) {
        std::vector<std::pair<Id, bool>> tests;
        const auto addTestsAround = [&](uint32_t block) {
            // An earlier exit's test is left out, since it guards all that follows.
            for (const Branches::Guard& guard : uniformity.branches.guards(block))
                if (cfg[guard.block].isHeader() && cfg.contains(guard.block, block))
                    tests.emplace_back(guard.condition, guard.truth);
            for (uint32_t outer = cfg[block].breakable; outer != Cfg::none; outer = cfg[outer].breakable)
                if (!cfg[outer].isLoopHeader()) tests.emplace_back(terminatorOf(outer), true);
        };
        addTestsAround(barrier);
        if (fault.why.origin.write != Id::None) addTestsAround(cfg.blockOf(fault.why.origin.write));
        for (const Explanation::Step& step : fault.why.steps) {
            if (const view::Select select{module, step.inst}; select && assertedValue(module, select.id) == Id::None)
                tests.emplace_back(select.condition(), false);
            if (module.op(step.inst) != OpPhi) continue;
            const uint32_t header = uniformity.branches.headerOf(cfg.blockOf(step.inst));
            if (header == Cfg::none) continue;
            const view::BranchConditional choice{module, terminatorOf(header)};
            tests.emplace_back(choice ? choice.condition() : choice.id, false);
        }
        addTestsAround(branch);
        tests.emplace_back(uniformity.branches.conditionOf(branch), true);

        if (!modes) modes.emplace(module, cfg, uniformity);
        for (const auto& [test, truth] : tests)
            if (const auto mode = modes->behind(test, truth)) return mode;
        return std::nullopt;
    }

    std::vector<Id> writtenReadsOnDevice() {
        std::vector<Id> reads;
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (!cfg[block].reachable) continue;
            for (const Id inst : module.children(cfg[block].label)) {
                const Id target = readTarget(module, inst);
                if (target != Id::None && isOnDevice(spaceOf(module, target)) &&
                    uniformity.anyWriteTo(inst) != Id::None)
                    reads.push_back(inst);
            }
        }
        return reads;
    }

    /// Follows the operands of the tests on the way to the branch and to the barrier, the nearest first.
    void addHostSettings(Fault& fault, uint32_t branch, uint32_t barrier) const {
        if (const auto& origin = fault.why.origin; origin.kind == Explanation::Origin::BuiltIn && origin.field < 3)
            fault.sizeConstant = workgroup.specialized[origin.field];
        std::vector<Id> pending{fault.branch};
        for (const Explanation::Step& step : fault.why.steps)
            if (step.kind == Explanation::Step::Store || step.kind == Explanation::Step::Choice)
                pending.push_back(step.inst);
        const Id write = fault.why.origin.write;
        for (const uint32_t block : {branch, barrier, write != Id::None ? cfg.blockOf(write) : branch})
            for (const Branches::Guard& guard : uniformity.branches.guards(block))
                if (cfg[guard.block].isHeader() && cfg.contains(guard.block, block)) pending.push_back(guard.condition);
        std::unordered_set<Id> seen;
        for (size_t next = 0; next < pending.size() && seen.size() < mostValuesBehindFault; ++next) {
            const Id value = pending[next];
            if (!seen.insert(value).second || module.op(value) == OpLabel) continue;
            const auto builtIn = builtInOf(module, value);
            fault.involvesSubgroups |=
                has(factsOf(module.op(value)), Fact::Subgroup) ||
                (builtIn >= spv::BuiltIn::SubgroupSize && builtIn <= spv::BuiltIn::SubgroupLocalInvocationId);
            const Id type = module.type(value);
            const auto specId = decorationValue(module, value, spv::Decoration::SpecId);
            if (specId && !isMarker(*specId) &&
                (module.op(type) == OpTypeBool || (module.op(type) == OpTypeInt && bitWidth(module, type) == 32)))
                fault.specConstants.push_back(value);
            module.forEachArg(value, [&](Id operand) { pending.push_back(operand); });
        }
    }

    const Module& module;
    const Workgroup& workgroup;
    const Cfg cfg;
    Uniformity uniformity;
    std::vector<uint32_t> deadEnds; ///< The latches of loops that never end.
    std::optional<Reconvergence> withDeadEnds;
    std::optional<Modes> modes;
    bool isForReport = true;
    std::unordered_map<Uniformity::Clause, std::string> describedClauses;
    std::vector<Id> firstBarriers;
    // By block: the first block with a barrier from there on, going forwards only; and one that any path leads to.
    std::vector<uint32_t> nearest, anywhere;
};

} // namespace

EntryPointFaults FaultSearch::in(const Launch& launch, Detail detail) const {
    Workgroup workgroup(module, launch.entryPoint, sizes);
    if (!workgroup.exists) return {};
    workgroup.subgroupSize = launch.subgroupSize;
    workgroup.isOnlyOne = launch.isOneWorkgroup;
    workgroup.trustsCounters = true;

    const Id function = entryFunction(module, launch.entryPoint);
    std::vector<Id> barriers;
    module.forEachInstruction(function, [&](Id inst) {
        if (collectives.includes(inst)) barriers.push_back(inst);
    });
    EntryPointFaults result{.barriers = static_cast<uint32_t>(barriers.size())};
    if (!barriers.empty() && workgroup.invocations() != 1)
        FaultFinder(module, function, workgroup, launch, barriers).run(result, detail);
    return result;
}

} // namespace muster::analysis
