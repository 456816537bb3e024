// Where the parts of a value lie in memory.
//
//     Layout layout(module, Layout::Rules::Explicit);
//     Layout::Part block{blockType};
//     Layout::Part element = layout.part(layout.part(block, 1), 7);     // block.member1[7]
//     element.offset, layout.size(element), layout.describe(block, element.offset)
#pragma once

#include "ir/module.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace muster {

/// The value in force of a specialization constant, or of an operation on some; nothing if it isn't known.
using SpecializedValues = std::function<std::optional<uint64_t>(Id constant)>;

/// Whether memory of this class follows the module's decorations. A `Workgroup` variable does only if it is a block.
bool hasExplicitLayout(const Module& module, spv::StorageClass storage, Id pointee);

/// Sizes and offsets are in bytes and stop at `UINT64_MAX`. Answers are remembered, so an object belongs to one thread.
class Layout {
public:
    enum class Rules : uint8_t {
        /// Offset, ArrayStride, MatrixStride and RowMajor. Where one is missing, the natural rule stands in.
        Explicit,
        /// As in C: no decoration counts, and everything is aligned to its widest scalar. A boolean takes 4 bytes and
        /// a device address 8. Handles, logical pointers and cooperative matrices, which are opaque, take none.
        Natural,
    };

    /// A value in memory. Its type alone doesn't say how it lies, since a matrix is decorated on the member that
    /// holds it. Start from `Part{type}` and descend with `part`.
    struct Part {
        Id type = Id::None;
        uint64_t offset = 0;
        uint32_t matrixStride = 0; ///< 0 where there is no decoration.
        bool isRowMajor = false;   ///< On a vector: it is a column, whose components are `matrixStride` apart.

        bool operator==(const Part&) const = default;
    };

    /// The way down to the scalar that holds a byte.
    struct Path {
        std::vector<uint64_t> indices; ///< As for an access chain.
        Part end;                      ///< The scalar; or, if the byte is padding, the innermost part around it.
    };

    /// Without `values`, a specialization constant has its default, and a length computed from one is unknown.
    Layout(const Module& source, Rules chosen, SpecializedValues values = {});

    /// The members, elements, columns or components. Nothing for a runtime array or an unknown length; 0 for a scalar.
    std::optional<uint64_t> count(Id type) const;
    /// A member, element, column or component. An element's index isn't compared with the length.
    Part part(const Part& whole, uint64_t index) const;
    /// From one element, column or component to the next. Of a pointer type: its ArrayStride, for OpPtrAccessChain.
    uint64_t stride(const Part& whole) const;
    /// With the padding that strides give the last element or column. An array of unknown length counts as empty.
    uint64_t size(const Part& whole) const;
    uint64_t size(Id type) const { return size(Part{type}); }
    /// From the first byte to the end of the last scalar: the memory that must exist to access all of it.
    uint64_t extent(const Part& whole) const;
    /// The size of the widest scalar in it.
    uint32_t alignment(Id type) const { return measured(type).alignment; }

    /// Each scalar, in the order of members and indices, which isn't always that of offsets. Mind large arrays.
    std::vector<Part> scalars(const Part& whole) const;
    /// `offset` counts from where `whole.offset` does.
    Path pathAt(const Part& whole, uint64_t offset) const;
    /// The same path as a shader would spell it, such as `.lights[3].color.y`. An unnamed member is `.member2`.
    std::string describe(const Part& whole, uint64_t offset) const;

private:
    struct Measures {
        uint32_t alignment = 0; ///< 0 until the type is measured.
        uint64_t size = 0;
        uint64_t extent = 0;
        std::optional<uint64_t> length{};
        std::vector<Part> members{};
    };

    const Measures& measured(Id type) const;
    Measures measure(Id type) const;
    void placeMembers(Id type, Measures& measures) const;
    std::optional<uint64_t> lengthOf(Id constant) const;
    uint64_t span(Part whole, bool withPadding) const;
    std::optional<uint64_t> indexAt(const Part& whole, uint64_t offset) const;

    const Module* module;
    Rules rules;
    SpecializedValues specialized;
    mutable IdMap<uint32_t> numbers; ///< Into `known`, whose entry 0 means "not yet".
    mutable std::vector<Measures> known;
};

} // namespace muster
