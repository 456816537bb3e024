#pragma once

#include "ir/cfg.hpp"
#include "ir/effects.hpp"
#include "passes/analysis/memory/access_path.hpp"

namespace muster {

/// Where one function may change memory, so that the optimizer can tell whether what it knew at one instruction still
/// holds at another. It assumes that there is no data race, which is why the barrier check runs before it is used.
class MemoryWrites {
public:
    enum class Kind : uint8_t {
        Untracked, ///< Reached through a parameter or a variable pointer.
        ReadOnly,
        Own,    ///< Function and Private.
        Shared, ///< A variable that other invocations, or other stages, may write.
        Buffer, ///< Any buffer may overlap any other, and out-of-bounds stores may be dropped.
    };
    /// Memory that no other region overlaps.
    struct Region {
        Kind kind;
        Id key;
    };

    MemoryWrites(const Module& source, const Effects& facts);
    void analyze(const Cfg& graph);

    Region regionOf(Id pointer) const;
    /// Whether `pointer` surely holds at `later` what it held after `earlier`, which dominates it.
    bool isUnchanged(Id pointer, Id earlier, Id later) const;
    /// In structured order.
    bool precedes(Id a, Id b) const { return positions.get(a) < positions.get(b); }

private:
    struct Write {
        uint32_t position;
        Id inst;
    };
    void noteEffects(Id inst, uint32_t position);
    void noteWrite(Id inst, Id pointer, uint32_t position);
    bool areDisjoint(Id a, Id b) const;

    const Module& module;
    const Effects& effects;
    const Cfg* cfg = nullptr;
    bool inputsMayChange;
    IdMap<uint32_t> positions;
    std::vector<uint32_t> blockStarts;
    IdMap<uint32_t> listOf; ///< By a region's key, into `writes`; 0 if it has none.
    std::vector<Id> listedKeys;
    std::vector<std::vector<Write>> writes;
    mutable analysis::AccessPath loaded, stored; ///< Scratch.
    std::vector<uint32_t> fences;                ///< After these, others' writes may show.
    std::vector<uint32_t> clobbers;              ///< These may write anything.
};

} // namespace muster
