#pragma once

#include "passes/execute/code.hpp"
#include "passes/execute/run/arena.hpp"
#include "passes/execute/run/fault_log.hpp"
#include "passes/execute/run/lanes.hpp"

#include <vector>

namespace muster::execute {

/// A workgroup's slots. One that is *uniform* has one value for all lanes, and a step on such slots is done once.
/// Writes reach only the active lanes, and clear their taints.
class Registers {
public:
    Registers(const Code& code, const ActiveLanes& running);

    size_t size() const { return slots.size(); }
    size_t bytes() const { return arena.bytesInUse() + slots.size() * sizeof(Register); }

    bool isUniform(Slot slot) const { return slots[slot].isUniform; }
    uint64_t get(Slot slot, uint32_t lane) const {
        const Register& held = slots[slot];
        return held.isUniform ? held.value : held.lanes[lane];
    }
    /// An array in which the active lanes have their values.
    const uint64_t* read(Slot slot) {
        Register& held = slots[slot];
        if (held.isUniform && !held.isFilled) fillActive(held);
        return held.lanes;
    }
    /// An array in which the caller must give each active lane its value.
    uint64_t* write(Slot slot);
    void setUniform(Slot slot, uint64_t value);
    void set(Slot slot, uint32_t lane, uint64_t value, Taint taint);
    void copy(Slot target, Slot source);

    /// Whether any active lane has a taint.
    bool isTainted(Slot slot) const { return slots[slot].taint != 0 && hasActiveTaint(slots[slot]); }
    Taint taintOf(Slot slot, uint32_t lane) const {
        const Register& held = slots[slot];
        return held.taint == byLane ? held.taints[lane] : held.taint;
    }
    void setTaint(Slot slot, uint32_t lane, Taint taint) {
        if (taint != slots[slot].taint) taintsOf(slots[slot])[lane] = taint;
    }
    void setActiveTaints(Slot slot, Taint taint);

private:
    static constexpr Taint byLane = UINT32_MAX;
    struct Register {
        uint64_t value = 0;
        uint64_t* lanes = nullptr;
        Taint* taints = nullptr;
        Taint taint = 0;
        bool isUniform = true;
        bool isFilled = false; ///< It is uniform, and all of `lanes` says so too.
        bool isTemporary = false;
    };

    bool canReplace(const Register& held) const { return held.isTemporary || active.isWhole; }
    bool hasActiveTaint(const Register& held) const;
    void allocate(Register& held);
    void fillActive(Register& held);
    void makeVarying(Register& held);
    Taint* taintsOf(Register& held);

    const ActiveLanes& active;
    uint32_t laneCount;
    std::vector<Register> slots;
    Arena arena;
};

} // namespace muster::execute
