// What went wrong in a run, as plain data. passes/check/faults puts it into words.
#pragma once

#include "ir/module.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace muster::execute {

using Size3 = std::array<uint32_t, 3>;

enum class MemoryKind : uint8_t {
    Shared,
    Payload,
    Output,
    Buffer, ///< Also a uniform block, and what a device address points to.
    Image,  ///< Also a texel buffer.
    PushConstant,
    Input, ///< Also the payload that a mesh shader reads.
    Local, ///< An invocation's own variables and values.
};

enum class AccessMode : uint8_t { None, Read, Write, AtomicRead, AtomicWrite };

struct Invocation {
    Size3 workgroup{};
    Size3 localId{};
    uint32_t localIndex = 0;
};

struct LoopTurn {
    Id header = Id::None; ///< The label.
    uint32_t turn = 0;    ///< The first is 1. It is 0 for a count too large to have been kept.
};

/// One execution of an instruction by one invocation.
struct Event {
    Id inst = Id::None;
    AccessMode mode = AccessMode::None;
    Invocation invocation;
    std::vector<LoopTurn> turns; ///< The outermost first.
    std::vector<Id> calls;       ///< The OpFunctionCalls that lead here, the innermost first.
};

/// A scalar or a texel in memory; for an index that is out of bounds, the array.
struct Place {
    MemoryKind memory = MemoryKind::Local;
    Id variable = Id::None;      ///< None behind a device address, and for a value.
    Id type = Id::None;          ///< Where `path` starts: the variable's type, or the block at the device address.
    uint32_t element = 0;        ///< Of an array of descriptors, or which device address.
    uint64_t offset = 0;         ///< In bytes.
    std::vector<uint32_t> path;  ///< The indices of an access chain from the variable, with the descriptor's.
    std::vector<uint32_t> texel; ///< The coordinates, in an image.
};

enum class FaultKind : uint8_t {
    Race,              ///< `first` ran before `second`.
    OutOfBounds,       ///< `first` has the index, and `second` is the access, which was dropped.
    UninitializedRead, ///< `first` read shared memory that nothing had written, and `second` is where that mattered.
    DivergentBarrier,  ///< `first` reaches it. `second` is an invocation that doesn't, at the branch where they part.
    EndlessLoop,       ///< `first` is the OpLoopMerge of the loop that was running when the steps ran out.
    ZeroDivisor,       ///< Also the least integer divided by -1.
    Overflow,          ///< Of an operation that is decorated not to wrap.
    Unreachable,       ///< An OpUnreachable was reached.
    // For the rest, `first` gave an undefined value, and `second` is where that mattered.
    ShiftOutOfRange,
    PowDomain,
    UninitializedLocal, ///< `first` is the variable, or an instruction that uses an OpUndef.
    UndefinedResult,    ///< Such as the root of a negative number, or a shuffle from an inactive invocation.
};

/// Why a race made no difference in this run.
enum class Harmless : uint8_t {
    No,
    EqualValues,      ///< The stores are equal. A load is of a value that its own invocation had stored too.
    ValueUnused,      ///< What was read never reached a buffer, an image, an output, a branch or an address.
    BarrierAfterLoad, ///< A load from a buffer, a barrier that releases no buffers, and then a store.
    PolledFlag,       ///< A volatile or coherent integer that another workgroup tests in a loop.
    GuessForAtomic,   ///< An atomic has the last word on what was loaded. Only the race check says so.
};

/// How a suspect value mattered.
enum class Use : uint8_t { None, Stored, Branch, Address };

/// There is one for each kind and pair of instructions. It shows the first case, or the first that did harm.
struct Fault {
    FaultKind kind = FaultKind::Race;
    Event first;
    std::optional<Event> second;
    std::optional<Place> place;
    Use use = Use::None;

    Harmless harmless = Harmless::No;
    bool inOneSubgroup = false;

    /// An index and its array's length. For an access past the end of a buffer that no index explains, they are bytes.
    /// For a runtime condition, `index` is the operand at fault.
    int64_t index = 0;
    uint64_t length = 0;
    enum class Bound : uint8_t { FixedArray, RuntimeArray, Descriptors, Bytes } bound = Bound::FixedArray;

    /// The last return, break or other branch that the invocation which misses a barrier took.
    Id exit = Id::None;
    bool hasReturned = false;
};

} // namespace muster::execute
