#include "passes/check/races/judge.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/layout/layout.hpp"
#include "passes/execute/spec_constant_values.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <tuple>

namespace muster::races {
namespace {

using execute::Event;
using execute::Fault;
using execute::FaultKind;

uint32_t turnIn(const Cfg& cfg, const Event& event, uint32_t loop) {
    for (const execute::LoopTurn& each : event.turns)
        if (each.header == cfg[loop].label) return each.turn != 0 ? each.turn : UINT32_MAX;
    return UINT32_MAX;
}

bool isSameInvocation(const execute::TraceEntry& entry, const Event& event) {
    return entry.inst == event.inst && entry.localIndex == event.invocation.localIndex &&
           entry.workgroup == event.invocation.workgroup;
}

} // namespace

const Access* accessOf(const Kernel& kernel, const Event& event) {
    const bool writes = event.mode == execute::AccessMode::Write || event.mode == execute::AccessMode::AtomicWrite;
    const std::span<const Access> accesses = kernel.accessesOf(event.inst);
    return accesses.empty() ? nullptr : writes ? &accesses.back() : &accesses.front();
}

std::vector<Id> addressOf(const Access& access) {
    std::vector<Id> values = access.path.indices;
    values.insert(values.end(), access.otherOperands.begin(), access.otherOperands.end());
    return values;
}

bool Judge::admits(const Trial& trial, const Fault& fault) {
    const Module& module = kernel.module;
    if (fault.kind == FaultKind::Race) return admitsRace(trial, fault);
    if (fault.kind == FaultKind::UninitializedRead)
        return admitsUnwritten(fault) && (fault.use != execute::Use::Stored || doesGarbageShow(trial));
    if (fault.kind != FaultKind::OutOfBounds || fault.bound != Fault::Bound::FixedArray || !fault.place ||
        settings.ofUnknownLength.contains(fault.place->variable))
        return false;
    std::vector<Id> indices;
    if (const view::AccessChain chain{module, fault.first.inst})
        indices.assign(chain.indices().begin(), chain.indices().end());
    else if (const Access* access = accessOf(kernel, fault.first))
        indices = addressOf(*access);
    else
        module.forEachArg(fault.first.inst, [&](Id operand) { indices.push_back(operand); });
    return admitsIndex(indices, *fault.second, kernel.cfg.blockOf(fault.second->inst));
}

/// Whether the indices have this value whatever the inputs are, once they let the invocation get here.
bool Judge::admitsIndex(const std::vector<Id>& indices, const Event& event, uint32_t block) const {
    uint8_t sources = 0;
    for (const Id index : indices) sources |= provenance.ofUse(index, block);
    if ((sources & fromInput) != 0) return false;
    // The number of workgroups is a count from the host too.
    if ((sources & FromGroupId) != 0 && event.invocation.workgroup != execute::Size3{}) return false;
    return isWithinTurns(indices, event, 1) && !isBoundedByCount(indices, block);
}

/// An address that grows with a loop's counter is taken to be right for as many turns as the host asks for.
bool Judge::isWithinTurns(const std::vector<Id>& address, const Event& event, uint32_t turns) const {
    return std::ranges::all_of(provenance.countersBehind(address), [&](uint32_t loop) {
        return (provenance.ofExits(loop) & fromInput) == 0 || turnIn(kernel.cfg, event, loop) <= turns;
    });
}

/// In `if (lane < count) tile[lane]` the count is taken to fit the tile. In `if (id < count) tile[lane + 1]` it counts
/// the work of all workgroups, and says nothing about the tile.
bool Judge::isBoundedByCount(const std::vector<Id>& indices, uint32_t block) const {
    uint8_t own = 0;
    for (const Id index : indices) own |= provenance.of(index);
    const std::vector<uint32_t> counters = provenance.countersBehind(indices);
    return std::ranges::any_of(provenance.controlsOf(block), [&](const Provenance::Control& control) {
        const Id condition = provenance.conditionOf(control.branch);
        const uint8_t tested = provenance.of(condition);
        if ((tested & fromInput) == 0 || (tested & ~own & FromGroupId) != 0) return false;
        if ((own & (FromLocalId | FromGroupId | FromTurn)) == 0) return (tested & FromData) == 0;
        if ((tested & own & (FromLocalId | FromGroupId)) != 0) return true;
        const std::vector<uint32_t> shared = provenance.countersBehind({condition});
        const bool endsLoop = kernel.cfg[control.branch].loop != Cfg::none &&
                              std::ranges::count(counters, kernel.cfg[control.branch].loop) != 0 &&
                              (provenance.ofExits(kernel.cfg[control.branch].loop) & fromInput) != 0;
        return !endsLoop && std::ranges::find_first_of(shared, counters) != shared.end();
    });
}

bool Judge::admitsUnwritten(const Fault& fault) const {
    const Cfg& cfg = kernel.cfg;
    const Access* read = accessOf(kernel, fault.first);
    if (read == nullptr || !admitsIndex(addressOf(*read), fault.first, read->block)) return false;
    // DXC copies a task shader's payload onto itself, whether or not it was written.
    const std::span<const Access> uses = kernel.accessesOf(fault.second->inst);
    if (fault.use == execute::Use::Stored && !uses.empty() && uses.back().space == Space::Shared) return false;
    const bool isIndexed = std::ranges::any_of(read->path.indices, [&](Id index) { return provenance.of(index) != 0; });
    if (isIndexed && isBoundedByCount(addressOf(*read), cfg.blockOf(fault.second->inst))) return false;

    // Another input must not be able to get the cell written in time.
    return std::ranges::none_of(kernel.accesses, [&](const Access& write) {
        const Op op = kernel.module.op(write.inst);
        const bool sets = write.writes && (!write.isAtomic || op == OpAtomicStore || op == OpAtomicExchange);
        if (!sets || write.region != read->region || !proof.mayWriteAt(write.inst, fault.place->offset)) return false;
        if (((provenance.ofControl(write.block) | provenance.ofAddress(write)) & (fromInput | FromGroupId)) == 0)
            return false;
        if (&write < read) return true;
        for (uint32_t loop = cfg[read->block].loop; loop != Cfg::none; loop = cfg.outerLoop(loop))
            if (cfg.contains(loop, write.block) && turnIn(cfg, fault.first, loop) > 1) return true;
        return false;
    });
}

/// The executor knows a value only as a whole to be undefined. Where it is packed with another, the half that gets
/// stored in the end may be the good one. So this fills shared memory with other garbage, and looks for a change.
bool Judge::doesGarbageShow(const Trial& trial) {
    if (latestGarbageTest && latestGarbageTest->first == trial.inputs) return latestGarbageTest->second;
    const auto writesWith = [&](uint8_t garbage) {
        return trials.runDisturbed(trial.inputs, {.unwritten = std::byte{garbage}}).writes.toOthers;
    };
    // These make a huge float, a large negative one, and a NaN.
    const uint64_t usual = writesWith(0);
    const bool shows = std::ranges::any_of(std::array<uint8_t, 3>{0x7B, 0xD5, 0xFF}, [&](uint8_t garbage) {
        return writesWith(garbage) != usual && trials.hasStepsToDisturb();
    });
    return latestGarbageTest.emplace(trial.inputs, shows).second;
}

// In `if ((a > b || late) && lane < partner) swap` both partners branch on what they read, but only one can act on it.
bool Judge::isBranchIdle(const Trial& trial, const Fault& race) {
    const bool isFirstLoad = race.first.mode == execute::AccessMode::Read;
    const Id load = isFirstLoad ? race.first.inst : race.second->inst;
    // Only whole runs can be compared.
    const Inputs inputs =
        trial.outcome.ending == execute::Ending::Finished ? trial.inputs : Inputs{Inputs::Style::Small};
    for (const auto& [tested, on, isIdle] : branchTests)
        if (tested == load && (on == inputs || !isIdle)) return isIdle;
    return branchTests.emplace_back(BranchTest{load, inputs, isBranchIdle(load, inputs)}).isIdle;
}

bool Judge::isBranchIdle(Id load, const Inputs& inputs) {
    const auto racesAtLoad = [&](const Fault& fault) {
        return fault.kind == FaultKind::Race && (fault.first.inst == load || fault.second->inst == load);
    };
    const auto doesHarm = [&](const Fault& fault) {
        return racesAtLoad(fault) && fault.harmless == execute::Harmless::No;
    };
    std::optional<execute::Outcome::Writes> usual;
    for (const uint64_t flips : {uint64_t{0}, ~uint64_t{0}, uint64_t{0x9E3779B97F4A7C15}}) {
        const execute::Outcome outcome = trials.runDisturbed(inputs, {.load = load, .flips = flips});
        if (outcome.ending != execute::Ending::Finished || std::ranges::none_of(outcome.faults, racesAtLoad) ||
            std::ranges::any_of(outcome.faults, doesHarm) || (usual && usual != outcome.writes))
            return false;
        usual = outcome.writes;
    }
    return true;
}

/// Whether two workgroups meet only in a dispatch that doesn't match the shader.
bool Judge::reliesOnDispatch(const Trial& trial, const Fault& race, const Access& first, const Access& second) const {
    if (race.first.invocation.workgroup == race.second->invocation.workgroup) return false;
    // In `results[id.y * 512 + id.x]`, the 512 tells the host how wide the dispatch may be.
    const auto differsAlong = [&](uint32_t axis) {
        return race.first.invocation.workgroup[axis] != race.second->invocation.workgroup[axis];
    };
    const bool areDiagonal = std::ranges::count_if(std::array{0U, 1U, 2U}, differsAlong) > 1;
    if ((areDiagonal || addressOf(first) == addressOf(second)) && provenance.joinsAxes(addressOf(first))) return true;
    // `if (atomicAdd(done, 1) == count - 1)` is for the last workgroup, so the count is that of the workgroups.
    return (isForOneTicket(first.block) && race.first.invocation.workgroup != trial.lastWorkgroup) ||
           (isForOneTicket(second.block) && race.second->invocation.workgroup != trial.lastWorkgroup);
}

/// Whether a test compares a ticket from an atomic counter with a count from the host, for equality.
bool Judge::isForOneTicket(uint32_t block) const {
    const Module& module = kernel.module;
    return std::ranges::any_of(provenance.controlsOf(block), [&](const Provenance::Control& control) {
        const view::Binary test{module, provenance.conditionOf(control.branch)};
        if (control.side == Cfg::none || (test.op() != OpIEqual && test.op() != OpINotEqual)) return false;
        const uint8_t left = provenance.of(test.left());
        const uint8_t right = provenance.of(test.right());
        return ((left | right) & FromCounting) != 0 && (left & right & fromInput) != 0;
    });
}

/// Slang gives HLSL's `t1` and `u1` one binding unless it is told to shift them. Their author meant two resources.
bool Judge::areRegistersOfOneNumber(const Access& first, const Access& second) const {
    const Module& module = kernel.module;
    const auto isReadOnly = [&](const Access& access) {
        return isVariable(module.op(access.path.base)) &&
               hasDecoration(module, access.path.base, spv::Decoration::NonWritable);
    };
    if (first.path.base == second.path.base || isReadOnly(first) == isReadOnly(second)) return false;
    for (const Id inst : module.children(Id::Sources))
        if (const view::Source source{module, inst})
            return source.language() == spv::SourceLanguage::HLSL || source.language() == spv::SourceLanguage::Slang;
    return false;
}

bool Judge::admitsRace(const Trial& trial, const Fault& fault) {
    const Access* first = accessOf(kernel, fault.first);
    const Access* second = accessOf(kernel, *fault.second);
    if (first == nullptr || second == nullptr) return false;
    if (fault.harmless == execute::Harmless::PolledFlag) return true;
    if (needsEqualData(first->block) && needsEqualData(second->block)) return false;
    if (reliesOnDispatch(trial, fault, *first, *second) || areRegistersOfOneNumber(*first, *second)) return false;

    const uint8_t firstSources = provenance.ofAddress(*first);
    const uint8_t secondSources = provenance.ofAddress(*second);
    const auto mayBeHeard = [&] { return ++hearings[{first->inst, second->inst}] <= 2; };
    if (((firstSources | secondSources) & FromData) != 0) {
        const bool isFirstAimed = (firstSources & FromData) != 0;
        return ((isFirstAimed ? secondSources : firstSources) & (FromHost | FromData)) == 0 && mayBeHeard() &&
               meetsWholeArray(trial, isFirstAimed ? *first : *second);
    }
    std::vector<Id> addresses = addressOf(*first);
    const std::vector<Id> others = addressOf(*second);
    // Two turns of a loop may be chosen. An invocation that is a whole step ahead needs no more to meet another.
    if (!isWithinTurns(addresses, fault.first, 2) || !isWithinTurns(others, *fault.second, 2)) return false;
    if (((firstSources | secondSources) & FromHost) == 0) return true;
    addresses.insert(addresses.end(), others.begin(), others.end());
    return mayBeHeard() && collidesWhateverTheHostSets(trial, fault, addresses);
}

/// Whether only invocations whose data equals something get here. Keys are often unique, so that may be just one.
bool Judge::needsEqualData(uint32_t block, int depth) const {
    const Module& module = kernel.module;
    return std::ranges::any_of(provenance.controlsOf(block), [&](const Provenance::Control& control) {
        const Id condition = provenance.conditionOf(control.branch);
        if (control.side == Cfg::none || (provenance.of(condition) & FromData) == 0) return false;
        const view::BranchConditional branch{module, module.terminator(kernel.cfg[control.branch].label)};
        return branch && meansEqualData(condition, branch.trueTarget() == kernel.cfg[control.side].label, depth);
    });
}

bool Judge::meansEqualData(Id condition, bool truth, int depth) const {
    const Module& module = kernel.module;
    constexpr int deepest = 4;
    if (depth > deepest || (provenance.of(condition) & FromData) == 0) return false;
    const Op op = module.op(condition);
    const view::Binary pair{module, condition};
    const bool isEqual = op == OpIEqual || op == OpFOrdEqual || op == OpFUnordEqual;
    if (isEqual || op == OpINotEqual || op == OpFOrdNotEqual || op == OpFUnordNotEqual) {
        // A few bits have so few values that ordinary data repeats them.
        const auto isMasked = [&](Id value) {
            const Op inner = module.op(value);
            return (inner == OpBitwiseAnd || inner == OpUMod || inner == OpSMod) &&
                   module.isGlobal(view::Binary{module, value}.right());
        };
        return isEqual == truth && !isMasked(pair.left()) && !isMasked(pair.right());
    }
    if (const view::Phi phi{module, condition}) {
        for (uint32_t i = 0; i < phi.size(); ++i)
            if (constantBits(module, phi.value(i)) != (truth ? 0 : 1) &&
                (meansEqualData(phi.value(i), truth, depth + 1) ||
                 (kernel.cfg.number(phi.block(i)) != Cfg::none &&
                  needsEqualData(kernel.cfg.number(phi.block(i)), depth + 2))))
                return true;
        return false;
    }
    bool found = false;
    if (op == OpLogicalNot || op == OpLogicalAnd || op == OpLogicalOr || op == OpAll || op == OpAny || op == OpSelect)
        module.forEachArg(
            condition, [&](Id operand) { found |= meansEqualData(operand, truth != (op == OpLogicalNot), depth + 1); });
    return found;
}

/// An index from data collides for ordinary inputs too, if the accesses that it races with cover its whole array.
bool Judge::meetsWholeArray(const Trial& trial, const Access& aimed) {
    const Module& module = kernel.module;
    const std::vector<Id>& indices = aimed.path.indices;
    const auto fromData =
        std::ranges::find_if(indices, [&](Id index) { return (provenance.ofUse(index, aimed.block) & FromData) != 0; });
    if (aimed.space != Space::Shared || fromData == indices.end()) return false;
    const auto level = static_cast<size_t>(fromData - indices.begin());
    const SpecConstantValues constants(module, trials.setting.constants);
    const auto length =
        Layout(module, Layout::Rules::Natural, std::cref(constants)).count(aimed.path.typeAfter(module, level));

    std::set<Id> rivals;
    for (const Fault& fault : trial.outcome.faults) {
        if (fault.kind != FaultKind::Race || (fault.first.inst != aimed.inst && fault.second->inst != aimed.inst))
            continue;
        const Access* rival = accessOf(kernel, fault.first.inst == aimed.inst ? *fault.second : fault.first);
        if (rival != nullptr && (provenance.ofAddress(*rival) & (FromHost | FromData)) == 0) rivals.insert(rival->inst);
    }
    std::set<uint64_t> offsets;
    trials.run(trial.inputs, {{0, 0, 0}}, [&](const execute::TraceEntry& entry) {
        if (entry.variable == aimed.path.base && rivals.contains(entry.inst)) offsets.insert(entry.offset);
    });
    std::set<uint32_t> elements;
    for (const uint64_t offset : offsets)
        if (const std::vector<uint32_t> path = trials.pathTo(aimed.path.base, offset); level < path.size())
            elements.insert(path[level]);
    return elements.size() == length;
}

/// Changes each input that the addresses depend on. If both invocations still make their accesses and no longer meet,
/// as with a stride that has grown, then it was the input that made them meet.
bool Judge::collidesWhateverTheHostSets(const Trial& trial, const Fault& fault, const std::vector<Id>& addresses) {
    std::vector<execute::Size3> groups{fault.first.invocation.workgroup};
    if (fault.second->invocation.workgroup != groups[0]) groups.push_back(fault.second->invocation.workgroup);
    const std::vector<InputKey> keys = trials.inputsBehind(trial, addresses);
    for (const InputKey& key : keys) {
        const uint64_t old = trial.reads.at(key).bits;
        // A scan that doesn't start at ticket 0 waits for ever, and shows nothing either way.
        const bool isCounter = static_cast<bool>(view::Atomic{kernel.module, trial.reads.at(key).question.inst});
        bool isTested = isCounter;
        for (const uint64_t number :
             {std::max<uint64_t>(old, uint64_t{2} * trials.setting.invocations()) + 37, uint64_t{1}, uint64_t{0}}) {
            if (number == old) continue;
            if (!trials.hasSteps()) return false;
            Inputs varied = trial.inputs;
            varied.chosen[key] = number;
            std::array<std::set<std::pair<uint32_t, uint64_t>>, 2> touched;
            const Trial other = trials.run(varied, groups, [&](const execute::TraceEntry& entry) {
                for (const size_t side : {0, 1})
                    if (isSameInvocation(entry, side == 0 ? fault.first : *fault.second))
                        for (uint32_t byte = 0; byte < entry.bytes; ++byte)
                            touched[side].emplace(entry.element, entry.offset + byte);
            });
            const bool dividesByZero =
                std::ranges::count(other.outcome.faults, FaultKind::ZeroDivisor, &Fault::kind) != 0;
            if (touched[0].empty() || touched[1].empty() || dividesByZero) {
                // Small numbers can't move two workgroups apart.
                if (groups.size() == 2 && number > 1 && !isCounter) return false;
                continue;
            }
            if (std::ranges::none_of(touched[0], [&](const auto& byte) { return touched[1].contains(byte); }))
                return false;
            isTested = true;
        }
        if (!isTested) return false;
    }
    return !keys.empty();
}

} // namespace muster::races
