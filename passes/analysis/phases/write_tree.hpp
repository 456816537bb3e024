// Finds a write that may touch a location, without looking at each.
#pragma once

#include "passes/analysis/integers/integers.hpp"
#include "passes/analysis/memory/memory.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace muster::analysis {

/// A place, ready for comparing; or the hull of several.
struct Located {
    static constexpr uint64_t anySource = UINT64_MAX;

    uint32_t event = 0;
    Range phases{0, 0};
    Allocation allocation{};
    bool isOpaque = false;               ///< An unknown instruction, which may write anywhere.
    uint64_t addressSources = anySource; ///< Device addresses that share none of these bits come from different ones.
    Id root = Id::None;                  ///< None in a hull.
    std::optional<Sum> address{};        ///< Of a root that is a device address.
    bool isReadOnly = false;
    bool isRestrict = false;
    std::vector<std::optional<Sum>> indices{};
    std::vector<std::pair<size_t, Sum>> otherForms{}; ///< Of some of the indices.
};

/// The writes of one region, sorted so that neighbours are alike, under levels of their hulls.
class WriteTree {
public:
    WriteTree(std::vector<const Located*> members, bool isByPhase, Integers& integers);

    /// `mayMatch` is asked about hulls too, and what lies in one that it rejects is passed over.
    const Located* find(const std::function<bool(const Located&, bool isHull)>& mayMatch) const;

private:
    std::vector<const Located*> writes;
    std::vector<std::vector<Located>> levels; ///< From the smallest hulls up.
};

} // namespace muster::analysis
