#pragma once

#include "passes/plan/conditions/ranges.hpp"

namespace muster::plan {

/// Proves that invocations store to different elements: among the stores that can meet, the indices and the guards
/// must tell which invocation made one.
///
/// A dispatch is taken to have one workgroup in each dimension whose workgroup or global id the shader never reads.
class UniqueStores {
public:
    UniqueStores(const Module& module, const Cfg& cfg, Terms& terms, const Workgroup& workgroup);

    /// Call it while `ranges` is at the store's block. `ticket` is for the caller to know the store by.
    void add(uint32_t ticket, const AccessPath& path, uint32_t barrierInterval, Ranges& ranges);
    /// The tickets of the stores that never meet another invocation's.
    std::vector<uint32_t> proved();

private:
    /// A sum's part: a term times a number.
    struct Multiple {
        TermId term;
        int64_t factor;
        auto operator<=>(const Multiple&) const = default;
    };
    /// A part that says nothing about the invocation: one of `values`, times `factor`.
    struct Offset {
        int64_t factor;
        Interval values;
    };
    /// An index, as a sum.
    struct Sum {
        std::vector<Multiple> ids;
        std::vector<int64_t> largestIds;
        std::vector<Multiple> fixed;
        TermId row = 0; ///< An id that is multiplied by a width, one of `fixed`, which bounds the only other id.
        TermId width = 0;
        std::vector<Offset> offsets;
        int64_t constant = 0;
    };
    struct Store {
        uint32_t ticket;
        Id base;
        uint32_t interval;
        uint64_t member = 0; ///< Of the struct that `base` is.
        bool isShared;
        std::vector<Multiple> pinned{}; ///< The ids that have one value here, with that value.
        std::vector<Sum> sums{};
    };

    Sum decompose(TermId index, Fixed scope, Ranges& ranges) const;
    void expand(Sum& sum, Multiple part, Fixed scope, Ranges& ranges, uint32_t depth) const;
    bool expandOperation(Sum& sum, Multiple part, Fixed scope, Ranges& ranges, uint32_t depth) const;
    uint32_t dimensionsOf(TermId id) const;
    uint32_t dimensionsToldBy(std::span<const Store> group, size_t position) const;
    bool isUnique(std::span<const Store> group) const;

    const Module& module;
    Terms& terms;
    std::vector<TermId> ids; ///< The components of built-ins that tell invocations apart.
    uint32_t localDimensions = 0;
    uint32_t dispatchDimensions = 0;
    std::vector<Store> stores;
    IdSet storedWhole;
};

} // namespace muster::plan
