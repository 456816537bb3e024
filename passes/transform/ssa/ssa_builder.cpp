#include "passes/transform/ssa/ssa_builder.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {

SsaBuilder::SsaBuilder(Module& target, const Cfg& graph, size_t slotCount)
    : module(target), cfg(graph), slots(slotCount), links(1), phiList(1), firstPhi(graph.size()) {}

void SsaBuilder::push(uint32_t& list, uint32_t block) {
    links.push_back({block, list});
    list = static_cast<uint32_t>(links.size() - 1);
}

void SsaBuilder::keepHomesAbove(Slot& state, uint32_t block) const {
    while (state.homes != 0 && !cfg.dominates(links[state.homes].block, block)) state.homes = links[state.homes].next;
}

void SsaBuilder::noteRead(uint32_t slot, Id type, uint32_t block) {
    Slot& state = slots[slot];
    state.type = type;
    state.lastRead = block;
    keepHomesAbove(state, block);
}

void SsaBuilder::noteWrite(uint32_t slot, Id type, uint32_t block) {
    Slot& state = slots[slot];
    state.type = type;
    if (state.writes != 0 && links[state.writes].block == block) return;
    push(state.writes, block);
    if (state.lastRead != Cfg::none) return;
    keepHomesAbove(state, block);
    push(state.homes, block);
}

void SsaBuilder::findFrontiers() {
    frontiers.resize(cfg.size());
    latestSlot.assign(cfg.size(), Cfg::none);
    for (uint32_t join = 0; join < cfg.size(); ++join) {
        if (cfg.predecessors(join).size() < 2 || !cfg[join].reachable) continue;
        for (uint32_t block : cfg.predecessors(join)) {
            if (!cfg[block].reachable) continue;
            for (; block != cfg[join].dominator; block = cfg[block].dominator) {
                if (frontiers[block] != 0 && links[frontiers[block]].block == join) break;
                push(frontiers[block], join);
            }
        }
    }
}

void SsaBuilder::placePhis() {
    findFrontiers();
    for (uint32_t slot = 0; slot < slots.size(); ++slot)
        if (slots[slot].lastRead != Cfg::none) placePhisOf(slot);
}

void SsaBuilder::placePhisOf(uint32_t slot) {
    const Slot& state = slots[slot];
    const uint32_t home = links[state.homes].block;
    for (uint32_t link = state.writes; link != 0; link = links[link].next)
        if (links[link].block > home) pending.push_back(links[link].block);
    if (pending.empty()) return;
    // The last read comes round again in each loop that doesn't pass through the slot's home.
    uint32_t liveUntil = state.lastRead;
    for (uint32_t loop = cfg[state.lastRead].loop; loop != Cfg::none && loop > home; loop = cfg.outerLoop(loop))
        liveUntil = cfg[loop].merge - 1;
    while (!pending.empty()) {
        const uint32_t block = pending.back();
        pending.pop_back();
        for (uint32_t link = frontiers[block]; link != 0; link = links[link].next) {
            const uint32_t join = links[link].block;
            if (latestSlot[join] == slot || join > liveUntil || join == home || !cfg.dominates(home, join)) continue;
            latestSlot[join] = slot;
            addPhi(slot, join);
            pending.push_back(join);
        }
    }
}

void SsaBuilder::addPhi(uint32_t slot, uint32_t block) {
    entries.clear();
    for (const uint32_t from : cfg.predecessors(block))
        entries.insert(entries.end(),
                       {cfg[from].reachable ? Id::None : undefined(module, slots[slot].type), cfg[from].label});
    const Id label = cfg[block].label;
    const Id phi = module.create(OpPhi, slots[slot].type, entries);
    module[phi].origin = module[module.first(label)].origin;
    module[phi].inlinedAt = module[module.first(label)].inlinedAt;
    module.prepend(label, phi);
    phiList.push_back({phi, slot, firstPhi[block]});
    firstPhi[block] = static_cast<uint32_t>(phiList.size() - 1);
}

void SsaBuilder::enter(uint32_t block) {
    for (; !undo.empty() && undo.back().until <= cfg[block].preorder; undo.pop_back())
        slots[undo.back().slot].value = undo.back().value;
    current = block;
    for (uint32_t phi = firstPhi[block]; phi != 0; phi = phiList[phi].next) write(phiList[phi].slot, phiList[phi].inst);
}

Id SsaBuilder::read(uint32_t slot) {
    return slots[slot].value != Id::None ? module.resolve(slots[slot].value) : undefined(module, slots[slot].type);
}

void SsaBuilder::write(uint32_t slot, Id value) {
    undo.push_back({slot, slots[slot].value, cfg[current].preorderEnd});
    slots[slot].value = value;
}

void SsaBuilder::leave(uint32_t block) {
    for (const uint32_t successor : cfg.successors(block)) {
        if (firstPhi[successor] == 0) continue;
        const auto sources = cfg.predecessors(successor);
        const auto entry =
            static_cast<uint32_t>(std::lower_bound(sources.begin(), sources.end(), block) - sources.begin());
        for (uint32_t phi = firstPhi[successor]; phi != 0; phi = phiList[phi].next)
            module.setOperand(phiList[phi].inst, view::Phi::valueAt(entry), read(phiList[phi].slot));
    }
}

} // namespace muster
