#pragma once

#include "ir/cfg.hpp"
#include "ir/views.hpp"

namespace muster {

/// The computations of one function by their content, for a walk in `Cfg::dominatorOrder`.
class ValueTable {
public:
    ValueTable(const Module& source, const Cfg& graph) : module(source), cfg(graph), entries(64) {}

    /// An equal instruction that dominates `inst`, or that is in its block if `sameBlock`; else `inst`, which is
    /// entered.
    Id findOrAdd(Id inst, uint32_t block, bool sameBlock) {
        if (2 * used >= entries.size()) grow();
        const uint32_t hash = hashOf(inst);
        for (size_t at = hash;; ++at) {
            Entry& entry = entries[at & (entries.size() - 1)];
            if (entry.inst == Id::None)
                ++used;
            else if (entry.hash != hash || !areEqual(entry.inst, inst))
                continue;
            else if (sameBlock ? entry.block == block : cfg.dominates(entry.block, block))
                return entry.inst;
            // The walk never comes back to the part of the tree that an older entry dominates.
            entry = {inst, hash, block};
            return inst;
        }
    }

private:
    struct Entry {
        Id inst = Id::None;
        uint32_t hash = 0;
        uint32_t block = 0;
    };

    bool isCommutative(Id inst) const { return has(factsOf(module.op(inst)), Fact::Commutative); }

    uint32_t hashOf(Id inst) const {
        if (!isCommutative(inst)) return module.contentHash(inst);
        const view::Binary operation{module, inst};
        const uint64_t a = indexOf(operation.left());
        const uint64_t b = indexOf(operation.right());
        const uint64_t key = std::min(a, b) << 32 ^ std::max(a, b) << 8 ^ static_cast<uint64_t>(module.op(inst));
        return static_cast<uint32_t>((key ^ key >> 29) * 0x9E3779B97F4A7C15ULL >> 32);
    }

    bool areEqual(Id a, Id b) const {
        if (module.sameContent(a, b)) return true;
        const view::Binary x{module, a};
        const view::Binary y{module, b};
        return module.op(a) == module.op(b) && isCommutative(a) && module.type(a) == module.type(b) &&
               module[a].decorations == module[b].decorations && x.left() == y.right() && x.right() == y.left();
    }

    void grow() {
        std::vector<Entry> old(entries.size() * 4);
        old.swap(entries);
        for (const Entry& entry : old) {
            if (entry.inst == Id::None) continue;
            size_t at = entry.hash;
            while (entries[at & (entries.size() - 1)].inst != Id::None) ++at;
            entries[at & (entries.size() - 1)] = entry;
        }
    }

    const Module& module;
    const Cfg& cfg;
    std::vector<Entry> entries;
    size_t used = 0;
};

} // namespace muster
