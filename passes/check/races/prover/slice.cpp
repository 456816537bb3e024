#include "passes/check/races/prover/slice.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/control/barrier.hpp"

#include <algorithm>

namespace muster::races {
namespace {

bool separatesPhases(const Module& module, Id inst) {
    const analysis::BarrierEffects barrier(module, inst);
    return barrier.arrives && barrier.waits && barrier.releases && barrier.acquires && barrier.orders(Space::Shared) &&
           barrier.execution == analysis::Reach::Workgroup && barrier.memory == analysis::Reach::Workgroup;
}

bool isAboutSubgroups(spv::BuiltIn builtIn) {
    using enum spv::BuiltIn;
    return builtIn == SubgroupSize || builtIn == NumSubgroups || builtIn == SubgroupId ||
           builtIn == SubgroupLocalInvocationId;
}

} // namespace

Slice::Slice(const Kernel& source)
    : kernel(source), module(source.module), cfg(source.cfg), blocks(cfg.size()), racers(source.accesses.size()),
      branches(cfg.size()), escapes(cfg.size()) {
    findRacers();
    for (const Access& access : kernel.accesses) {
        if (!mayRace(access)) continue;
        needInstruction(access.inst);
        needAddress(access);
        hasSubgroupUse |= static_cast<bool>(view::CooperativeMatrixAccess{module, access.inst});
        lastBlock = std::max(lastBlock, access.block + 1);
        for (uint32_t loop = cfg[access.block].loop; loop != Cfg::none; loop = cfg.outerLoop(loop))
            lastBlock = std::max(lastBlock, cfg[loop].merge);
    }
    findEscapes();
    for (const Id barrier : kernel.barriers) {
        if (cfg.blockOf(barrier) >= lastBlock) continue;
        needInstruction(barrier);
        const analysis::BarrierEffects effects(module, barrier);
        hasSubgroupUse |= effects.execution == analysis::Reach::Subgroup || effects.memory == analysis::Reach::Subgroup;
    }
    while (!openValues.empty() || !openConstructs.empty()) {
        if (!openValues.empty()) {
            const Id value = openValues.back();
            openValues.pop_back();
            needOperands(value);
            continue;
        }
        const uint32_t header = openConstructs.back();
        openConstructs.pop_back();
        needBlock(header);
        for (const uint32_t inner : escapes[header]) needConstruct(inner);
        for (const uint32_t block : branches[header])
            needValue(view::Choice{module, module.terminator(cfg[block].label)}.selector(), block);
    }
    for (uint32_t block = 0; block < lastBlock; ++block)
        for (const Id inst : module.children(cfg[block].label))
            if (instructions.contains(inst))
                (module.op(inst) == OpPhi ? blocks[block].carried : blocks[block].instructions).push_back(inst);
}

// Spreads the regions that are written, as bits, from each write until a barrier stops them: first backwards, and then
// forwards from all that this reached, since a read in an `if` can race with a write in its `else`.
void Slice::findRacers() {
    const auto bitOf = [](const Access& access) { return uint64_t{1} << access.region % 64; };
    std::vector<uint64_t> writtenAhead(cfg.size());
    for (const bool forwards : {false, true}) {
        std::vector<uint64_t> leaving(cfg.size());
        for (bool changed = true; changed;) {
            changed = false;
            for (uint32_t position = 0; position < cfg.size(); ++position) {
                const uint32_t block = forwards ? position : cfg.size() - 1 - position;
                uint64_t pending = 0;
                for (const uint32_t other : forwards ? cfg.predecessors(block) : cfg.successors(block))
                    pending |= leaving[other];
                if (!forwards) writtenAhead[block] = pending;
                const Id label = cfg[block].label;
                for (Id inst = forwards ? module.first(label) : module.last(label); inst != Id::None;
                     inst = forwards ? module.next(inst) : module.previous(inst)) {
                    if (module.op(inst) == OpControlBarrier && separatesPhases(module, inst)) pending = 0;
                    for (const Access& access : kernel.accessesOf(inst))
                        if (access.space == Space::Shared && access.writes) pending |= bitOf(access);
                    for (const Access& access : kernel.accessesOf(inst)) {
                        const bool isAnywhere = !isVariable(module.op(access.path.base));
                        if (access.space == Space::Shared && ((pending & bitOf(access)) != 0 || isAnywhere))
                            racers[&access - kernel.accesses.data()] = true;
                    }
                }
                if (forwards) pending |= writtenAhead[block];
                changed |= leaving[block] != pending;
                leaving[block] = pending;
            }
        }
    }
}

void Slice::findEscapes() {
    for (uint32_t block = 0; block < lastBlock; ++block) {
        if (!cfg[block].reachable) continue;
        if (cfg.successors(block).empty()) needBlock(block);
        const uint32_t innermost = cfg[block].isHeader() ? block : cfg[block].construct;
        if (innermost == Cfg::none) continue;
        if (view::Choice{module, module.terminator(cfg[block].label)}) branches[innermost].push_back(block);
        for (const uint32_t target : cfg.successors(block)) {
            uint32_t owner = innermost;
            while (owner != Cfg::none && !cfg.contains(owner, target) && cfg[owner].merge != target)
                owner = cfg[owner].construct;
            if (owner == Cfg::none)
                needConstruct(innermost);
            else if (owner != innermost)
                escapes[owner].push_back(innermost);
        }
    }
}

void Slice::needConstruct(uint32_t header) {
    if (header == Cfg::none || blocks[header].isLive) return;
    blocks[header].isLive = true;
    openConstructs.push_back(header);
}

// A selection's header runs even if the selection is skipped. A loop's is part of the loop.
void Slice::needBlock(uint32_t block) {
    if (cfg[block].isLoopHeader()) needConstruct(block);
    needConstruct(cfg[block].construct);
}

void Slice::needInstruction(Id inst) {
    instructions.insert(inst);
    needBlock(cfg.blockOf(inst));
}

void Slice::needValue(Id value, uint32_t user) {
    if (module.op(module.parent(value)) != OpLabel || isVariable(module.op(value))) return;
    if (cfg.blockOf(value) == Cfg::none) return;
    for (uint32_t loop = cfg[cfg.blockOf(value)].loop; loop != Cfg::none && !cfg.contains(loop, user);
         loop = cfg.outerLoop(loop)) {
        std::vector<Id>& carried = blocks[cfg[loop].merge].carried;
        if (std::ranges::find(carried, value) == carried.end()) carried.push_back(value);
    }
    if (!values.insert(value)) return;
    needInstruction(value);
    openValues.push_back(value);
}

void Slice::needAddress(const Access& access) {
    for (const Id index : access.path.indices) needValue(index, access.block);
    for (const Id operand : access.otherOperands) needValue(operand, access.block);
}

void Slice::needOperands(Id inst) {
    const uint32_t block = cfg.blockOf(inst);
    if (const view::Phi phi{module, inst}) {
        for (uint32_t i = 0; i < phi.size(); ++i) {
            const uint32_t from = cfg.number(phi.block(i));
            if (from == Cfg::none || !cfg[from].reachable) continue;
            needValue(phi.value(i), from);
            needConstruct(cfg[from].isHeader() ? from : cfg[from].construct);
        }
        return;
    }
    if (const view::Load load{module, inst}) {
        const analysis::AccessPath path(module, load.pointer());
        for (const Id index : path.indices) needValue(index, block);
        needValue(path.base, block);
        if (analysis::spaceOf(module, load.pointer()) == Space::Local) needStoresTo(path.base);
        if (const auto builtIn = analysis::builtInOf(module, path.base)) hasSubgroupUse |= isAboutSubgroups(*builtIn);
    } else if (const view::Atomic atomic{module, inst}) {
        for (const Access& access : kernel.accessesOf(inst)) needAddress(access);
        if (atomic.value() != Id::None) needValue(atomic.value(), block);
    } else if (isPure(factsOf(module, inst)) || view::SubgroupOp{module, inst}) {
        hasSubgroupUse |= static_cast<bool>(view::SubgroupOp{module, inst});
        module.forEachArg(inst, [&](Id operand) { needValue(operand, block); });
    }
}

/// What a local variable holds depends on every store that may reach it.
void Slice::needStoresTo(Id variable) {
    if (!storedVariables.insert(variable)) return;
    for (const Access& write : kernel.accesses) {
        const bool mayReachIt = write.path.base == variable || !isVariable(module.op(write.path.base));
        if (write.space != Space::Local || !write.writes || !mayReachIt || write.block >= lastBlock) continue;
        needInstruction(write.inst);
        needAddress(write);
        if (const view::Store store{module, write.inst}) needValue(store.value(), write.block);
    }
}

} // namespace muster::races
