#include "passes/check/barriers/gathers.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/control/barrier.hpp"
#include "passes/analysis/memory/access_path.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace muster::analysis {
namespace {

/// Whether taking a value in twice is the same as once.
bool ignoresRepeats(const Module& module, Id inst) {
    const GLSLstd450 glsl = glslOpcode(module, inst);
    return module.op(inst) == OpBitwiseOr || module.op(inst) == OpBitwiseAnd || glsl == GLSLstd450UMin ||
           glsl == GLSLstd450SMin || glsl == GLSLstd450UMax || glsl == GLSLstd450SMax;
}

/// Floats are left out: their sums round, and their extremes differ with NaNs.
bool ignoresOrder(const Module& module, Id inst) {
    const Op op = module.op(inst);
    return ignoresRepeats(module, inst) || op == OpBitwiseXor || op == OpIAdd || op == OpIMul;
}

/// An element of an array in shared memory that no other variable overlaps.
struct Cell {
    Id array = Id::None;
    Id index = Id::None;
};

Cell cellAt(const Module& module, Id pointer) {
    const AccessPath path(module, pointer);
    const view::Variable variable{module, path.base};
    if (!variable || variable.storageClass() != spv::StorageClass::Workgroup || path.indices.size() != 1 ||
        module.op(pointeeOf(module, path.base)) != OpTypeArray || bitWidth(module, module.type(path.indices[0])) != 32)
        return {};
    return {path.base, path.indices[0]};
}

} // namespace

std::optional<Gathers::Gather> Gathers::gatherOf(Id inst, uint32_t loop) const {
    const view::Phi phi{module, inst};
    if (phi.size() != 2 || module.op(phi.type()) != OpTypeInt) return std::nullopt;
    const uint32_t back = cfg.number(phi.block(0)) >= loop ? 0 : 1;
    const Id combination = phi.value(back);
    if (!ignoresOrder(module, combination) || hasDecoration(module, combination, spv::Decoration::RelaxedPrecision))
        return std::nullopt;
    const Operation operation(module, combination);
    for (const uint32_t side : {0U, 1U}) {
        const view::Load load{module, operation.arg(1 - side)};
        if (operation.arg(side) == inst && load && cellAt(module, load.pointer()).array != Id::None &&
            cfg.contains(loop, cfg.blockOf(load.id)))
            return Gather{inst, phi.value(1 - back), combination, load.id};
    }
    return std::nullopt;
}

/// One test, before the load; no effects; and no other use of what is gathered.
bool Gathers::isPlainLoop(uint32_t loop, const Gather& gather, const IdTable::Turn& turn) const {
    if (turn.exits.size() != 1) return false;
    uint32_t tests = 0;
    uint32_t uses = 0;
    for (uint32_t block = loop; block < cfg[loop].merge; ++block) {
        if (block != loop && cfg[block].isLoopHeader()) return false;
        if (cfg.successors(block).size() > 1 && (++tests > 1 || block >= cfg.blockOf(gather.load))) return false;
        for (const Id inst : module.children(cfg[block].label)) {
            if (isDebugInfo(module, inst)) continue;
            const Fact facts = factsOf(module, inst);
            if (!has(facts, Fact::Terminator) && has(facts, Fact::Writes | Fact::Synchronizes | Fact::Unknown))
                return false;
            module.forEachArg(inst, [&](Id used) { uses += used == gather.total || used == gather.combination; });
        }
    }
    return uses == 2;
}

/// Whether `block` is the arm of `header`'s branch that one invocation of each subgroup takes.
bool Gathers::picksOnePerSubgroup(uint32_t header, uint32_t block, IdTable& table) const {
    const view::BranchConditional branch{module, module.terminator(cfg[header].label)};
    if (table.subgroupSize == 0 || !branch || branch.trueTarget() != cfg[block].label ||
        cfg.predecessors(block).size() != 1)
        return false;
    if (module.op(branch.condition()) == OpGroupNonUniformElect) return true;
    const Column taken = table.columnOf(branch.condition());
    for (auto first = taken.begin(); first != taken.end(); first += table.subgroupSize)
        if (std::count(first, first + table.subgroupSize, 1) != 1) return false;
    return !taken.empty();
}

// The code runs straight from the store, through a barrier, into the loop. So all who pass the barrier have stored.
std::optional<Gathers::Publication> Gathers::publicationBefore(uint32_t loop, const Gather& gather, IdTable& table) {
    const std::vector<Memory::Event>& events = analyses->memory.events();
    uint32_t at = analyses->memory.firstEventIn(loop);
    uint32_t barrier = Cfg::none;
    for (; at != 0 && events[at - 1].kind != Memory::Event::Write; --at) {
        const BarrierEffects effects(module, events[at - 1].inst);
        if (effects.arrives && effects.waits && effects.execution == Reach::Workgroup && effects.releases &&
            effects.acquires && effects.memory == Reach::Workgroup && effects.orders(Space::Shared))
            barrier = events[at - 1].block;
    }
    if (at == 0 || barrier == Cfg::none) return std::nullopt;
    const view::Store store{module, events[at - 1].inst};
    if (!store || store.value() != gather.own ||
        cellAt(module, store.pointer()).array != cellAt(module, view::Load{module, gather.load}.pointer()).array)
        return std::nullopt;

    const auto leadsTo = [&](uint32_t from, uint32_t to) {
        return cfg[from].construct == cfg[to].construct && cfg.dominates(from, to) && !cfg[from].isLoopHeader();
    };
    const uint32_t block = events[at - 1].block;
    if (!leadsTo(barrier, loop)) return std::nullopt;
    if (leadsTo(block, barrier)) return Publication{store.id, false};
    const uint32_t header = cfg[block].construct;
    if (header == Cfg::none || !leadsTo(header, barrier) || !picksOnePerSubgroup(header, block, table))
        return std::nullopt;
    // The verdict wouldn't list what this answer assumes, so it may assume nothing.
    Uniformity& uniformity = analyses->uniformity;
    uniformity.isDisturbed = [](Id) { return true; };
    const bool isShared = uniformity.variationAt(gather.own, header).scope() <= Scope::Subgroup;
    return isShared && uniformity.reliance() == Reliance{} ? std::optional(Publication{store.id, true}) : std::nullopt;
}

/// Whether barriers keep all other writes to the array away from an access.
bool Gathers::isUndisturbed(Id access, Id array) {
    const auto conflicts = [&](uint32_t event, Phases::Route) {
        const Memory::Event& write = analyses->memory.events()[event];
        const Id base = write.target != Id::None ? basePointer(module, write.target) : Id::None;
        return write.space == Space::Shared && (base == array || module.op(base) != OpVariable);
    };
    return !analyses->phases.findUnordered(
        {analyses->memory.eventOf(access), Cfg::none, conflicts, [](uint32_t) { return false; }, Cfg::none});
}

bool Gathers::takesInTheSameCells(const Gather& gather, const Publication& publication, IdTable& table,
                                  const IdTable::Turn& turn) const {
    const Column own = table.columnOf(cellAt(module, view::Store{module, publication.store}.pointer()).index);
    if (own.empty()) return false;
    const size_t sharers = publication.isBySubgroup ? table.subgroupSize : 1;
    std::vector<std::map<uint64_t, uint32_t>> timesTaken(own.size());
    for (size_t i = 0; i < own.size(); ++i) {
        if (own[i] != own[i - i % sharers]) return false;
        timesTaken[i][own[i]] = 1;
    }
    if (std::set(own.begin(), own.end()).size() * sharers != own.size()) return false;

    const Id index = cellAt(module, view::Load{module, gather.load}.pointer()).index;
    const bool countsRepeats = !ignoresRepeats(module, gather.combination);
    const bool ends = table.run(turn, [&](bool isLast) {
        if (isLast) return true;
        const Column cells = table.columnOf(index);
        for (size_t i = 0; i < cells.size(); ++i) {
            uint32_t& times = timesTaken[i][cells[i]];
            times = countsRepeats ? times + 1 : 1;
        }
        return !cells.empty() && areAllEqual(table.columnOf(turn.exits[0].first));
    });
    return ends && std::equal(timesTaken.begin() + 1, timesTaken.end(), timesTaken.begin());
}

std::vector<Id> Gathers::totalsOf(uint32_t loop, IdTable& table, const IdTable::Turn& turn) {
    std::vector<Id> totals;
    for (const Id phi : module.phis(cfg[loop].label)) {
        const auto gather = gatherOf(phi, loop);
        if (!gather || !isPlainLoop(loop, *gather, turn)) continue;
        if (!analyses) analyses.emplace(module, cfg, workgroup);
        const auto publication = publicationBefore(loop, *gather, table);
        const Id array = cellAt(module, view::Load{module, gather->load}.pointer()).array;
        if (publication && isUndisturbed(gather->load, array) && isUndisturbed(publication->store, array) &&
            takesInTheSameCells(*gather, *publication, table, turn))
            totals.push_back(phi);
    }
    return totals;
}

} // namespace muster::analysis
