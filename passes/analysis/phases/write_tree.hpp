// Finds a write that may touch a location, without looking at each.
#pragma once

#include "passes/analysis/integers/integers.hpp"

namespace muster::analysis {

/// A place, ready for comparing; or the hull of several.
struct Located {
    uint32_t event = 0;
    Range phases{0, 0};
    uint64_t region = 0; ///< Different ones don't overlap, except for the one that stands for all of a space.
    uint64_t object = 0; ///< Indices can be compared within one; 0 if it is unknown.
    bool isOpaque = false;
    bool isReadOnly = false;
    bool isUnwritten = false; ///< Read-only, and declared to have no alias.
    std::vector<std::optional<Sum>> indices{};
    std::vector<std::pair<size_t, Sum>> otherForms{}; ///< Of some of the indices.
};

/// The writes of one region, sorted so that neighbours are alike, under levels of their hulls.
class WriteTree {
public:
    WriteTree(std::vector<const Located*> members, bool isByPhase, Integers& integers);

    /// `mayMatch` is asked about hulls too, and what lies in one that it rejects is passed over.
    const Located* find(const std::function<bool(const Located&)>& mayMatch) const;

private:
    std::vector<const Located*> writes;
    std::vector<std::vector<Located>> levels; ///< From the smallest hulls up.
};

} // namespace muster::analysis
