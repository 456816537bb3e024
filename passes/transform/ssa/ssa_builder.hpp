#pragma once

#include "ir/cfg.hpp"

namespace muster {

/// Puts the slots of one function, which stand for anything that is assigned more than once, into SSA form.
///
/// Phis go on the iterated dominance frontiers of a slot's writes, as in Cytron's method. But a slot of an inlined call
/// matters only within that call, so its phis are kept between its home and its last read. The home is the last block
/// that writes the slot before any read and dominates all reads. So many inlined calls cost what their parts do.
///
///     loop {                    no phi: it lies before the home
///         x = 0;                the home
///         if (c) x = 1;
///         use(x);               a phi, and the last read
///     }                         no phi: nothing reads x from here on
class SsaBuilder {
public:
    SsaBuilder(Module& target, const Cfg& graph, size_t slotCount);

    // First, all accesses in structured order.
    void noteRead(uint32_t slot, Id type, uint32_t block);
    void noteWrite(uint32_t slot, Id type, uint32_t block);
    void placePhis();

    struct Phi {
        Id inst;
        uint32_t slot;
        uint32_t next;
    };
    std::span<const Phi> phis() const { return std::span(phiList).subspan(1); }

    // Then, each reachable block in `Cfg::dominatorOrder`.
    void enter(uint32_t block);
    Id read(uint32_t slot);
    void write(uint32_t slot, Id value);
    void leave(uint32_t block);

private:
    struct Slot {
        Id type = Id::None;
        Id value = Id::None;
        /// A list in `links`, innermost first: the blocks that write the slot ahead of its reads and dominate them all.
        uint32_t homes = 0;
        uint32_t lastRead = Cfg::none;
        uint32_t writes = 0; ///< A list in `links`.
    };
    struct Link {
        uint32_t block;
        uint32_t next;
    };
    struct Undo {
        uint32_t slot;
        Id value;
        uint32_t until; ///< The preorder number at which the write's block no longer dominates.
    };

    void push(uint32_t& list, uint32_t block);
    void keepHomesAbove(Slot& state, uint32_t block) const;
    void findFrontiers();
    void placePhisOf(uint32_t slot);
    void addPhi(uint32_t slot, uint32_t block);

    Module& module;
    const Cfg& cfg;
    std::vector<Slot> slots;
    std::vector<Link> links;
    std::vector<Phi> phiList;
    std::vector<uint32_t> frontiers, firstPhi, latestSlot, pending;
    std::vector<Undo> undo;
    std::vector<Operand> entries;
    uint32_t current = 0;
};

} // namespace muster
