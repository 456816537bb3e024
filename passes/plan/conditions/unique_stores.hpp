// Proves that invocations store to different elements: among the stores that can meet, the indices and the guards must
// tell which invocation made one.
//
// An index tells an id if the ids in it are the digits of a number. In a workgroup of 8 by 4:
//
//     a[32 * k + 8 * y + x]        x is below 8 and 8 * y + x below 32, so the index gives back x and y
//     a[3 * y + x]                 x reaches past 3, so it doesn't
#pragma once

#include "passes/analysis/integers/bounds.hpp"
#include "passes/analysis/memory/aliasing.hpp"

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace muster::plan {

/// A dispatch is taken to have one workgroup in each dimension whose workgroup or global id the shader never uses.
class UniqueStores {
public:
    UniqueStores(const Module& source, Id function, analysis::Terms& numbered, const analysis::Workgroup& workgroup);

    /// Call it while `bounds` is at the store's block. `ticket` is for the caller to know the store by.
    void add(uint32_t ticket, const analysis::AccessPath& path, uint32_t barrierInterval, analysis::Bounds& bounds);
    /// The tickets of the stores that never meet another invocation's.
    std::vector<uint32_t> proved();

private:
    using Addend = analysis::Addend;
    using TermId = analysis::TermId;

    /// A part that says nothing about the invocation: one of `values`, times `factor`.
    struct Offset {
        int64_t factor;
        analysis::Range values;
    };
    struct Index {
        analysis::Sum sum{}; ///< Its symbols are terms: ids, and values that are fixed.
        std::vector<Offset> offsets{};
        /// The ids in the sum by rising factor, each with the largest value that it has here.
        std::vector<std::pair<Addend, int64_t>> digits{};
        TermId row = 0; ///< An id that is multiplied by a fixed width, which bounds the only other id.
        TermId width = 0;
    };
    struct Store {
        uint32_t ticket;
        analysis::Allocation allocation;
        uint32_t interval;
        uint64_t member = 0; ///< Of the struct that the variable is.
        bool isShared;
        std::vector<std::pair<TermId, int64_t>> pinned{}; ///< The ids that have one value here.
        std::vector<Index> indices{};
    };

    Index decompose(TermId term, analysis::Fixed scope, analysis::Bounds& bounds) const;
    void expand(Index& index, Addend part, analysis::Fixed scope, analysis::Bounds& bounds, uint32_t depth) const;
    bool expandOperation(Index& index, Addend part, analysis::Fixed scope, analysis::Bounds& bounds,
                         uint32_t depth) const;
    uint32_t dimensionsOf(TermId id) const;
    uint32_t dimensionsToldBy(std::span<const Store> group, size_t level) const;
    bool isUnique(std::span<const Store> group) const;

    const Module& module;
    analysis::Terms& terms;
    std::vector<TermId> ids; ///< The components of built-ins that tell invocations apart.
    uint32_t localDimensions = 0;
    uint32_t dispatchDimensions = 0;
    std::vector<Store> stores;
    IdSet storedWhole;
};

} // namespace muster::plan
