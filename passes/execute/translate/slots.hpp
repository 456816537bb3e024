#pragma once

#include "passes/execute/code.hpp"

#include <span>
#include <unordered_map>
#include <vector>

namespace muster::execute {

/// What translation knows of a result.
struct Value {
    Slot slot = zeroSlot; ///< The first of `size` in a row.
    uint32_t size = 1;
    bool isConstant = false;
    bool isSkipped = false;  ///< It is outside the slice.
    bool isBorrowed = false; ///< The slots are those of the local variable that it was loaded from.
    uint32_t lease = none;   ///< Of temporary slots.

    // Of pointers, images and samplers:
    Id variable = Id::None;
    Slot variableSlot = zeroSlot;
    uint32_t matrixStride = 0;
    bool isRowMajor = false;
    bool isNatural = false; ///< What it points to has no explicit layout.
    bool isCoherent = false;
    bool isDescriptorArray = false;

    /// One of its scalars. A lone scalar stands for all, as in vector × scalar.
    Slot operator[](uint32_t i) const { return slot + (i < size ? i : 0); }
};

/// Gives values their slots. Most values are used only in their own block. They get *temporary* slots, which are used
/// again and so stay in the cache, and which can be written with no regard for the inactive lanes.
class SlotAllocator {
public:
    SlotAllocator(const Module& source, Code& target);

    /// Finds out how long the function's values live. Call it before the first of them gets a slot.
    void study(Id function);
    /// Whether a step of this instruction starts a block, since other lanes may run before it.
    bool startsBlock(Id inst) const;

    Value constant(std::span<const uint64_t> scalars, bool isUndefined = false);
    Slot constant(uint64_t bits);
    Value zeros(uint32_t size);
    Slot lasting(uint32_t size);
    /// Free again when the instruction is done, unless a result holds it.
    Value temporary(uint32_t size);
    /// Where the result of an instruction goes. Each call of its function gets the same lasting slots.
    Value homeOf(Id inst, uint32_t size);
    /// Whether `inst` may use the slots of `source` in place of a copy.
    bool canShare(Id inst, const Value& source) const;

    /// `value` is now the result of `inst`, and lives until its last use.
    void hold(Id inst, const Value& value);
    /// One use of it is over.
    void release(const Value& value);
    void finishInstruction();

private:
    struct Life {
        uint32_t stretch = 0; ///< Of its definition. A stretch runs without other lanes getting a turn.
        uint32_t writes = 0;  ///< How many instructions that write come before its definition.
        uint32_t uses = 0;
        bool outlivesStretch = false;
        bool outlivesWrite = false;
        Slot home = none;
    };
    struct Lease {
        Slot slot;
        uint32_t size;
        uint32_t uses;
        bool isOver;
    };

    const Module& module;
    Code& code;
    IdMap<Life> lives;
    uint32_t stretches = 0;
    std::vector<Lease> leases;
    std::vector<uint32_t> mayBeOver;
    std::unordered_map<uint32_t, std::vector<Slot>> freeBySize;
    std::unordered_map<uint64_t, Slot> constants;
    std::unordered_map<uint32_t, Slot> zerosBySize;
};

} // namespace muster::execute
