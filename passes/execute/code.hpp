// The form in which the executor runs an entry point. translate/ makes it, and run/ reads it.
//
// Each scalar of each value has a *slot*, which holds it for all the invocations (*lanes*) of a workgroup. So has each
// scalar of a local variable, and a pointer to one is the number of its slot. A *step* works on slots, for all the
// lanes that are active. A called function's blocks are laid out again at each call, so that the number of a block says
// how far a lane has come. The module itself stays as it is.
#pragma once

#include "passes/analysis/interface/interface.hpp"
#include "passes/analysis/layout/layout.hpp"
#include "passes/execute/arithmetic/operation.hpp"
#include "passes/execute/constants.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace muster::execute {

using Slot = uint32_t;
constexpr Slot zeroSlot = 0; ///< The constant 0, which is also the null pointer and any absent operand.
constexpr uint32_t none = UINT32_MAX;

/// A pointer into memory has the number of a *view* above these bits, and an offset in them. View 0 is null, and the
/// views after it are those of `Code::variables`. An image or a sampler is a pointer to its view.
constexpr uint32_t offsetBits = 40;
constexpr uint64_t offsetMask = (uint64_t{1} << offsetBits) - 1;

/// What a barrier or an atomic orders. Payloads and outputs go with shared memory.
enum class Space : uint8_t { Shared, Buffer, Image };
constexpr uint32_t spaceCount = 3;
using Spaces = uint8_t; ///< A bit for each.
constexpr Spaces allSpaces = 7;
constexpr Spaces bitOf(Space space) { return static_cast<Spaces>(1U << static_cast<uint32_t>(space)); }

enum class Reach : uint8_t { Subgroup, Workgroup, Device };
constexpr uint32_t reachCount = 3;

struct Semantics {
    Spaces released = 0;
    Spaces acquired = 0;
    Reach reach = Reach::Workgroup;
};

/// The comments name the operands in `Step::in`, and the table of `Code` into which `Step::detail` points.
enum class Action : uint8_t {
    Compute,       ///< The kernel's operands.
    Copy,          ///< The source.
    Undefine,      ///< Marks a local variable as unset.
    Consume,       ///< A value that leaves the shader.
    ExpectUniform, ///< The value.
    Index,         ///< A pointer and an index; `indexings`.
    LoadLocal,     ///< A pointer.
    StoreLocal,    ///< A pointer and the value.
    Load,          ///< A pointer; `fields`.
    Store,         ///< A pointer and the value; `fields`.
    Atomic,        ///< A pointer, the value and the comparator; `fields`. Without a kernel it stores the value.
    ArrayLength,   ///< A pointer; `indexings`.
    Fence,
    SubgroupBarrier,
    Barrier,    ///< It is the first step of its block.
    Rendezvous, ///< The same, but it orders nothing.
    Reduce,     ///< The value, and the kernel's identity. `detail` is the size of a cluster.
    InclusiveScan,
    ExclusiveScan,
    Shuffle,          ///< The value, and the lane of the subgroup to take it from.
    BroadcastFirst,   ///< The value.
    Ballot,           ///< The predicate.
    MultiplyMatrices, ///< The three matrices; `products`.
    ReadTexel,        ///< For these five, `imageUses`.
    WriteTexel,
    PointToTexel,
    MeasureImage,
    Sample,
    Ask,  ///< Makes up the result of an instruction that the executor lacks; `requests`.
    Stop, ///< One that it lacks, and that has an effect.
    // A block ends with one of these.
    Jump,
    Branch, ///< The condition. The first edge is the one for true.
    Switch, ///< The selector. The first edge is the default.
    Unreachable,
};

struct Step {
    Action action = Action::Copy;
    AccessMode mode = AccessMode::None;
    FaultKind whenUndefined = FaultKind::UndefinedResult;
    Format format{};
    Semantics semantics{};
    Slot result = zeroSlot;
    std::array<Slot, 4> in{};
    uint32_t count = 1; ///< Of the scalars in the result or the stored value; of a kernel's operands.
    uint32_t detail = 0;
    Kernel kernel = nullptr;

    /// How a suspect operand spreads to a kernel's result.
    enum class Spread : uint8_t { Always, ByChosenSide, UnlessOtherIsZero, UnlessOtherIsOnes } spread = Spread::Always;
    bool isAddress = false;    ///< Its pointer is a device address.
    bool isCoherent = false;   ///< Or volatile.
    bool isTested = false;     ///< The integer that it reads, coherently or atomically, decides a branch.
    bool isPoll = false;       ///< That, in a loop.
    bool isCollective = false; ///< Part of a cooperative matrix's access, which any lane of its scope may make.
    bool isSkipped = false;    ///< Its value is outside the slice.
    bool comparesFirst = false;

    Id inst = Id::None;
    uint32_t block = 0;
};

/// One scalar of a load or a store.
struct Field {
    uint64_t offset = 0;
    uint32_t bytes = 0;
    Id type = Id::None;
    /// As a made-up input: whether it is a device address, or one of its two words.
    enum class Address : uint8_t { No, Whole, Low, High } address = Address::No;
};

/// pointer + before + index × stride + after, in bytes; for a local variable, in slots.
struct Indexing {
    enum class Kind : uint8_t { Local, Memory, Address, Descriptor };
    Kind kind = Kind::Memory;
    bool isChecked = true; ///< False for pointer arithmetic.
    uint32_t indexWidth = 32;
    uint64_t before = 0, stride = 0, after = 0;
    uint64_t length = 0; ///< 0 for a runtime array.
    Id array = Id::None; ///< The type.
    Id variable = Id::None;
    Slot variableSlot = zeroSlot;
};

struct MatrixProduct {
    uint32_t rows = 0, columns = 0, depth = 0, holders = 0;
    /// Of a, b, c and the result.
    std::array<uint32_t, 4> widths{};
    std::array<bool, 4> isSigned{};
    std::array<std::optional<spv::FPEncoding>, 4> encodings{}; ///< Of floats that IEEE 754 lacks.
    bool isFloat = false;
    bool saturates = false;
};

struct ImageUse {
    enum class Measure : uint8_t { Size, Levels, Samples };
    spv::Dim dim = spv::Dim::Dim2D;
    uint32_t axes = 2;      ///< Without the layer.
    bool isArrayed = false; ///< Also a cube, whose faces are layers.
    bool isCubeArray = false;
    bool isMultisampled = false;
    bool isFloat = true;
    bool isSigned = false;
    bool isProjective = false;
    bool gathers = false;
    bool hasFourOffsets = false;
    Measure measure = Measure::Size;
    Id component = Id::None; ///< The type of a texel's components, or of a size.
    uint32_t width = 32;
    uint32_t channels = 4; ///< Of the format that the shader declares.
    Slot image = zeroSlot, coordinate = zeroSlot, texel = zeroSlot, level = zeroSlot, sample = zeroSlot;
    Slot gathered = zeroSlot;
    Slot offset = none, reference = none, gradientX = none, gradientY = none, minLevel = none;
    uint32_t request = none; ///< For a sample of a made-up image.
};

struct Request {
    std::vector<Slot> operands;
    std::vector<Id> types;   ///< Of the result's scalars.
    bool isPersonal = false; ///< Equal operands may give different invocations different results.
    Id variable = Id::None;
};

struct Edge {
    uint32_t target = none;              ///< `none` where the invocation ends.
    uint32_t firstMove = 0, endMove = 0; ///< The steps that set the target's phis.
};

struct Block {
    Id label = Id::None;
    uint32_t firstStep = 0, terminator = 0;
    uint32_t firstEdge = 0;
    uint32_t loop = none; ///< The innermost one around it, also in a caller.
    uint32_t call = none;
    bool opensLoop = false;
    bool startsWithBarrier = false;
    uint64_t weight = 0; ///< Its cost in the budget, for each active lane.
    struct Case {
        uint64_t value;
        uint32_t edge;
    };
    std::vector<Case> cases{}; ///< Sorted.
};

struct Loop {
    Id header = Id::None;
    uint32_t outer = none;
    uint32_t depth = 1;
    bool polls = false;
};

struct CallSite {
    Id call = Id::None;
    uint32_t outer = none;
};

/// One that isn't in slots.
struct Variable {
    InterfaceVariable declared;
    MemoryKind memory = MemoryKind::Buffer;
    bool isExplicit = false;
    bool isDescriptorArray = false;
    bool isWritten = false;
    uint32_t grain = 4;   ///< The bytes of the narrowest scalar that is accessed, up to 4.
    uint32_t area = none; ///< Into `Code::areas`, for the workgroup's own memory.
    uint64_t size = 0;    ///< In an area.
};

/// Memory that each workgroup has for itself: a variable, or all the aliased blocks.
struct Area {
    MemoryKind memory = MemoryKind::Shared;
    uint64_t size = 0;
    bool startsAsZero = false;
};

struct BuiltInSlot {
    spv::BuiltIn builtIn;
    Slot slot;
    uint32_t count;
};

struct SlotStart {
    uint64_t value = 0;
    bool isTemporary = false; ///< It lives within one block, so its inactive lanes hold nothing.
    bool isUndefined = false;
};

struct Code {
    Code(const Module& source, const Setup& setup);
    Code(const Code&) = delete;
    Code& operator=(const Code&) = delete;

    const Layout& layoutOf(const Variable& variable) const {
        return variable.isExplicit ? explicitLayout : naturalLayout;
    }
    /// The indices that lead to a byte, without the descriptor's. They end early at a part of the type `until`.
    std::vector<uint32_t> pathTo(const Variable& variable, uint64_t offset, Id until = Id::None) const;

    const Module& module;
    mutable Constants constants;
    Layout explicitLayout, naturalLayout;

    Size3 workgroupSize{1, 1, 1};
    uint32_t lanes = 1;
    uint32_t laneBits = 0; ///< Enough to number the lanes.
    uint32_t subgroupSize = 32;
    bool isSliced = false;
    bool usesSubgroups = false;
    bool hasBarriers = false;
    bool hasCollectiveAccesses = false;
    bool hasPolls = false;
    bool hasSignals = false;     ///< Atomics, or polled flags.
    bool writesAnywhere = false; ///< Through a pointer or an image whose variable isn't known.
    bool usesAddresses = false;
    bool writesAddresses = false;
    uint32_t addressGrain = 4; ///< As `Variable::grain`, for such pointers and for device addresses.

    std::vector<SlotStart> slots;
    std::vector<BuiltInSlot> builtIns;
    std::vector<Variable> variables;
    std::vector<Area> areas;
    std::vector<Step> steps;
    std::vector<Block> blocks; ///< In structured order: only the back edge of a loop goes to a lower number.
    std::vector<Edge> edges;
    std::vector<Loop> loops;
    std::vector<CallSite> calls;
    std::vector<Field> fields;
    std::vector<Indexing> indexings;
    std::vector<MatrixProduct> products;
    std::vector<ImageUse> imageUses;
    std::vector<Request> requests;
};

} // namespace muster::execute
