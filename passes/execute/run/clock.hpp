#pragma once

#include "passes/execute/code.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace muster::execute {

/// A vector clock: for each thread and each kind of memory, the tick before which all its accesses are known to have
/// happened. Neighbours mostly have equal ticks, so it is kept as ranges of threads. Copies share those.
///
/// Past 128 ranges the lowest are merged under their greatest tick. That can hide a race with a workgroup far back in a
/// chain of releases, and never makes one up.
class Clock {
public:
    struct Range {
        uint32_t first, end;
        std::array<uint32_t, spaceCount> ticks;
        bool operator==(const Range&) const = default;
    };

    Clock() = default;
    /// They must be in order, and must not overlap.
    explicit Clock(const std::vector<Range>& sorted);
    static Range range(uint32_t first, uint32_t end, Spaces spaces, uint32_t tick);

    bool empty() const { return ranges == nullptr; }
    size_t bytes() const { return empty() ? 0 : ranges->size() * sizeof(Range); }
    uint32_t tickOf(uint32_t thread, Space space) const;
    /// Whether, in that space, it knows no more than `bound` does.
    bool isWithin(const Range& bound, Space space) const;
    Clock only(Spaces spaces) const;
    Clock without(uint32_t first, uint32_t end) const;
    Clock joined(const Clock& other) const;
    /// Whether they are copies of one clock.
    bool operator==(const Clock&) const = default;

private:
    std::shared_ptr<const std::vector<Range>> ranges;
};

} // namespace muster::execute
