// Whether two accesses may touch the same memory.
//
// Memory is divided three times over, and two accesses are apart as soon as one level parts them:
//
//     space      buffers and images                shared memory
//     region     set 0, binding 1   binding 2      `tile`     all explicitly laid out blocks
//     object     `asFloats` `asWords`  `counts`    `tile`     `first`   `second`
//
// Different regions never overlap. Different objects of a region overlap in unknown ways. Within one object, two
// accesses are apart if their indices differ at some level.
#pragma once

#include "ir/module.hpp"

#include <cstddef>
#include <cstdint>

namespace muster::analysis {

enum class Space : uint8_t {
    Other, ///< What a stage shares with other stages, such as a ray's payload.
    Local, ///< Function and private variables.
    Input,
    Constant, ///< Push constants, uniform blocks, and the handles of images.
    Shared,   ///< With a task's payload.
    Output,
    Buffer,
    Image,
};

/// Memory that the workgroup's invocations may write and read among themselves.
constexpr bool isCommon(Space space) { return space >= Space::Shared; }
/// Memory that other workgroups see too.
constexpr bool isOnDevice(Space space) { return space >= Space::Buffer; }

Space spaceOf(const Module& module, Id pointerOrImage);
/// Push constants, and uniform blocks that aren't declared aliased.
bool isReadOnlyBlock(const Module& module, Id variable);

/// What the host may have bound.
enum class AliasPolicy : uint8_t {
    /// The optimizer's, since its output must be right whatever is bound: any two descriptors may be one buffer.
    AnyBuffersOverlap,
    /// That of the checks and the plan, which say so: descriptors are separate unless they are declared aliased.
    BindingsAreSeparate,
};

/// The memory that a variable or a device address leads to.
struct Allocation {
    static constexpr uint64_t wholeDevice = 0;
    static constexpr uint64_t firstDeviceRegion = uint64_t{1} << 63;

    uint64_t wholeSpace = wholeDevice; ///< The region that stands for anywhere in its space.
    uint64_t region = wholeDevice;     ///< Under `AnyBuffersOverlap`, it fits an `Id`.
    uint64_t object = 0;               ///< 0 if it is unknown.
    uint32_t overlappingLevels = 0;    ///< So many leading indices pick a descriptor, and two of those may be one.

    bool operator==(const Allocation&) const = default;
    bool isAnywhere() const { return region == wholeSpace; }
};

/// `root` is a variable or a device address. Anything else may point anywhere in the space.
Allocation allocationOf(const Module& module, Space space, Id root, AliasPolicy policy);

enum class IndexRelation : uint8_t { Unknown, Equal, Different };

/// `compare(level)` says how the two accesses' indices relate, for each of the `levels` that both have.
template <class Compare>
bool mayAlias(const Allocation& a, const Allocation& b, size_t levels, Compare&& compare) {
    if (a.wholeSpace != b.wholeSpace || (a.region != b.region && !a.isAnywhere() && !b.isAnywhere())) return false;
    if (a.object == 0 || a.object != b.object) return true;
    for (size_t level = 0; level < levels; ++level) {
        const IndexRelation relation = compare(level);
        if (level < a.overlappingLevels && relation != IndexRelation::Equal) return true;
        if (relation == IndexRelation::Different) return false;
    }
    return true;
}

} // namespace muster::analysis
