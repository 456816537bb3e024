#include "passes/execute/run/clock.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

constexpr size_t maxClockRanges = 128;

void raiseTicks(Clock::Range& range, const Clock::Range& other) {
    for (uint32_t space = 0; space < spaceCount; ++space)
        range.ticks[space] = std::max(range.ticks[space], other.ticks[space]);
}

} // namespace

Clock::Clock(const std::vector<Range>& sorted) {
    std::vector<Range> kept;
    kept.reserve(sorted.size());
    for (const Range& next : sorted) {
        if (next.first >= next.end || next.ticks == decltype(next.ticks){}) continue;
        if (!kept.empty() && kept.back().end == next.first && kept.back().ticks == next.ticks)
            kept.back().end = next.end;
        else
            kept.push_back(next);
    }
    if (kept.size() > maxClockRanges) {
        const auto oldest = kept.end() - maxClockRanges;
        for (auto older = kept.begin(); older != oldest; ++older) raiseTicks(*oldest, *older);
        oldest->first = kept.front().first;
        kept.erase(kept.begin(), oldest);
    }
    if (!kept.empty()) ranges = std::make_shared<const std::vector<Range>>(std::move(kept));
}

Clock::Range Clock::range(uint32_t first, uint32_t end, Spaces spaces, uint32_t tick) {
    Range result{first, end, {}};
    for (uint32_t space = 0; space < spaceCount; ++space) result.ticks[space] = (spaces >> space & 1) != 0 ? tick : 0;
    return result;
}

uint32_t Clock::tickOf(uint32_t thread, Space space) const {
    if (empty()) return 0;
    const auto found = std::ranges::upper_bound(*ranges, thread, {}, &Range::end);
    return found != ranges->end() && found->first <= thread ? found->ticks[static_cast<size_t>(space)] : 0;
}

bool Clock::isWithin(const Range& bound, Space space) const {
    const auto i = static_cast<size_t>(space);
    return empty() || std::ranges::all_of(*ranges, [&](const Range& each) {
               return each.ticks[i] == 0 ||
                      (each.first >= bound.first && each.end <= bound.end && each.ticks[i] <= bound.ticks[i]);
           });
}

Clock Clock::only(Spaces spaces) const {
    if (empty() || spaces == allSpaces) return *this;
    std::vector<Range> kept = *ranges;
    for (Range& each : kept)
        for (uint32_t space = 0; space < spaceCount; ++space)
            if ((spaces >> space & 1) == 0) each.ticks[space] = 0;
    return kept == *ranges ? *this : Clock(kept);
}

Clock Clock::without(uint32_t first, uint32_t end) const {
    if (empty() || (ranges->front().first >= first && ranges->back().end <= end)) return {};
    std::vector<Range> kept;
    for (const Range& each : *ranges) {
        kept.push_back({each.first, std::min(each.end, first), each.ticks});
        kept.push_back({std::max(each.first, end), each.end, each.ticks});
    }
    return Clock(kept);
}

// Sweeps over the threads, from one place where either clock changes to the next.
Clock Clock::joined(const Clock& other) const {
    if (empty() || other.empty() || *this == other) return empty() ? other : *this;
    std::vector<Range> both;
    both.reserve(ranges->size() + other.ranges->size() + 1);
    auto a = ranges->begin();
    auto b = other.ranges->begin();
    for (uint32_t at = 0; a != ranges->end() || b != other.ranges->end();) {
        const uint32_t startA = a != ranges->end() ? std::max(a->first, at) : UINT32_MAX;
        const uint32_t startB = b != other.ranges->end() ? std::max(b->first, at) : UINT32_MAX;
        const uint32_t start = std::min(startA, startB);
        at = std::min(startA == start ? a->end : startA, startB == start ? b->end : startB);
        Range& piece = both.emplace_back(Range{start, at, {}});
        if (startA == start) raiseTicks(piece, *a);
        if (startB == start) raiseTicks(piece, *b);
        if (startA == start && a->end == at) ++a;
        if (startB == start && b->end == at) ++b;
    }
    Clock result(both);
    return *result.ranges == *other.ranges ? other : *result.ranges == *ranges ? *this : result;
}

} // namespace muster::execute
