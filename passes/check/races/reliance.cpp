#include "passes/check/races/reliance.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/check/witness/wording.hpp"

#include <algorithm>
#include <array>

namespace muster::races {

using execute::Event;
using execute::Fault;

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

uint32_t turnIn(const Cfg& cfg, const Event& event, uint32_t loop) {
    for (const execute::LoopTurn& each : event.turns)
        if (each.header == cfg[loop].label) return each.turn != 0 ? each.turn : UINT32_MAX;
    return UINT32_MAX;
}

bool Reliance::keepsApart(const Trial& trial, const Fault& race, const Access& first, const Access& second) const {
    return (needsEqualData(first.block) && needsEqualData(second.block)) ||
           (first.inst == second.inst && picksOneByOrder(first.block)) ||
           reliesOnDispatch(trial, race, first, second) || areRegistersOfOneNumber(first, second);
}

/// An address that grows with a loop's counter is taken to be right for as many turns as the host asks for.
bool Reliance::isWithinTurns(const std::vector<Id>& address, const Event& event, uint32_t turns) const {
    return std::ranges::all_of(provenance.countersBehind(address), [&](uint32_t loop) {
        return (provenance.ofExits(loop) & fromInput) == 0 || turnIn(kernel.cfg, event, loop) <= turns;
    });
}

/// In `if (lane < count) tile[lane]` the count is taken to fit the tile. In `if (id < count) tile[lane + 1]` it counts
/// the work of all workgroups, and says nothing about the tile.
bool Reliance::isBoundedByCount(const std::vector<Id>& indices, uint32_t block) const {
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

/// Whether two workgroups meet only in a dispatch that doesn't match the shader.
bool Reliance::reliesOnDispatch(const Trial& trial, const Fault& race, const Access& first,
                                const Access& second) const {
    if (race.first.invocation.workgroup == race.second->invocation.workgroup) return false;
    if (outgrowsItsRow(first, race.first) || outgrowsItsRow(second, *race.second)) return true;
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
bool Reliance::isForOneTicket(uint32_t block) const {
    const Module& module = kernel.module;
    constexpr size_t mostTests = 32;
    std::vector<Id> tests;
    for (const Provenance::Control& control : provenance.controlsOf(block))
        if (control.side != Cfg::none) tests.push_back(provenance.conditionOf(control.branch));
    for (size_t i = 0; i < std::min(tests.size(), mostTests); ++i) {
        const view::Binary test{module, tests[i]};
        if ((provenance.of(tests[i]) & FromCounting) == 0) continue;
        if ((test.op() == OpIEqual || test.op() == OpINotEqual) &&
            (provenance.of(test.left()) & provenance.of(test.right()) & fromInput) != 0)
            return true;
        // One invocation often makes the test, and shares its result.
        for (const Access& load : kernel.accessesOf(tests[i]))
            for (const Access& write : kernel.accesses)
                if (const view::Store store{module, write.inst}; store && write.region == load.region)
                    tests.push_back(store.value());
        if (has(factsOf(test.op()), Fact::ElementWise))
            module.forEachArg(Id{tests[i]}, [&](Id operand) { tests.push_back(operand); });
    }
    return false;
}

/// Slang gives HLSL's `t1` and `u1` one binding unless it is told to shift them. Their author meant two resources.
bool Reliance::areRegistersOfOneNumber(const Access& first, const Access& second) const {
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

/// Whether only invocations whose data equals something get here. Keys are often unique, so that may be just one.
bool Reliance::needsEqualData(uint32_t block, int depth) const {
    const Module& module = kernel.module;
    return std::ranges::any_of(provenance.controlsOf(block), [&](const Provenance::Control& control) {
        const Id condition = provenance.conditionOf(control.branch);
        if (control.side == Cfg::none || (provenance.of(condition) & FromData) == 0) return false;
        const view::BranchConditional branch{module, module.terminator(kernel.cfg[control.branch].label)};
        return branch && meansEqualData(condition, branch.trueTarget() == kernel.cfg[control.side].label, depth);
    });
}

bool Reliance::meansEqualData(Id condition, bool truth, int depth) const {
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

/// In `for (i = lane; i < count; i += 32) rows[group * 32 + i]` the count is taken to fit a workgroup's row.
bool Reliance::outgrowsItsRow(const Access& access, const Event& event) const {
    return (provenance.ofAddress(access) & FromGroupId) != 0 &&
           std::ranges::any_of(provenance.countersBehind(addressOf(access)), [&](uint32_t loop) {
               const uint8_t ends = provenance.ofExits(loop);
               return (ends & fromInput) != 0 && (ends & FromGroupId) == 0 && turnIn(kernel.cfg, event, loop) > 1;
           });
}

/// Two more tests that are equality in disguise. In sorted data, one invocation passes `a[i] <= x && x < a[i + 1]`. And
/// after an atomic has found the largest key, one passes `key >= largest`.
bool Reliance::picksOneByOrder(uint32_t block) const {
    const Module& module = kernel.module;
    constexpr size_t mostTests = 32;
    std::vector<Id> tests = conditionsBefore(provenance, block);
    std::vector<const Access*> compared;
    for (size_t i = 0; i < std::min(tests.size(), mostTests); ++i) {
        const Id test = tests[i];
        module.forEachArg(test, [&](Id operand) {
            if (module.op(module.type(operand)) == OpTypeBool) return tests.push_back(operand);
            if (module.op(operand) == OpLoad && !kernel.accessesOf(operand).empty())
                compared.push_back(kernel.accessesOf(operand).data());
        });
    }
    const auto isNeighbour = [&](const Access& load, const Access* other) {
        const std::vector<Id>& own = load.path.indices;
        return other->path.base == load.path.base && !own.empty() && own.size() == other->path.indices.size() &&
               own.back() != other->path.indices.back() && !module.isGlobal(own.back());
    };
    const auto findsExtreme = [&](const Access& update) {
        const Op op = module.op(update.inst);
        return op == OpAtomicUMin || op == OpAtomicUMax || op == OpAtomicSMin || op == OpAtomicSMax;
    };
    return std::ranges::any_of(compared, [&](const Access* load) {
        return std::ranges::any_of(compared, [&](const Access* other) { return isNeighbour(*load, other); }) ||
               std::ranges::any_of(kernel.accesses, [&](const Access& update) {
                   return update.path.base == load->path.base && findsExtreme(update);
               });
    });
}

} // namespace muster::races
