#pragma once

#include "passes/execute/execute.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace muster::execute {

/// Some of a workgroup's invocations, by their local indices.
class LaneSet {
public:
    static LaneSet range(uint32_t first, uint32_t end) {
        LaneSet set;
        for (uint32_t word = first / 64; word * 64 < end; ++word) {
            const uint64_t below = end - word * 64 >= 64 ? ~uint64_t{0} : (uint64_t{1} << (end % 64)) - 1;
            set.words[word] = word == first / 64 ? below & ~uint64_t{0} << (first % 64) : below;
        }
        return set;
    }

    void insert(uint32_t lane) { words[lane / 64] |= uint64_t{1} << (lane % 64); }
    /// The lanes from `first` to `end` whose values aren't 0.
    void insertWhere(const uint64_t* values, uint32_t first, uint32_t end) {
        for (uint32_t lane = first; lane < end;) {
            uint64_t& word = words[lane / 64];
            uint64_t bits = 0;
            for (const uint32_t stop = std::min(end, (lane | 63) + 1); lane < stop; ++lane)
                bits |= uint64_t{values[lane] != 0} << (lane % 64);
            word |= bits;
        }
    }
    bool contains(uint32_t lane) const { return (words[lane / 64] >> (lane % 64) & 1) != 0; }
    bool empty() const { return *this == LaneSet{}; }
    /// The first lane from `from` on that is in the set, or that isn't; `maxInvocations` if there is none.
    uint32_t next(uint32_t from, bool isMember = true) const {
        for (uint32_t word = from / 64; word < words.size(); ++word) {
            uint64_t bits = isMember ? words[word] : ~words[word];
            if (word == from / 64) bits &= ~uint64_t{0} << (from % 64);
            if (bits != 0) return word * 64 + static_cast<uint32_t>(std::countr_zero(bits));
        }
        return maxInvocations;
    }
    /// With the rest of each lane's subgroup.
    LaneSet wholeSubgroups(uint32_t size) const {
        LaneSet whole;
        for (uint32_t lane = next(0); lane < maxInvocations; lane = next((lane | (size - 1)) + 1))
            whole |= range(lane & ~(size - 1), (lane | (size - 1)) + 1);
        return whole;
    }

    LaneSet& operator|=(const LaneSet& other) {
        for (size_t i = 0; i < words.size(); ++i) words[i] |= other.words[i];
        return *this;
    }
    LaneSet& operator-=(const LaneSet& other) {
        for (size_t i = 0; i < words.size(); ++i) words[i] &= ~other.words[i];
        return *this;
    }
    friend LaneSet operator-(LaneSet a, const LaneSet& b) { return a -= b; }
    bool operator==(const LaneSet&) const = default;

private:
    std::array<uint64_t, maxInvocations / 64> words{};
};

/// The lanes that are running, in the forms that steps loop over.
struct ActiveLanes {
    struct Run {
        uint32_t first, count;
    };

    void select(const LaneSet& chosen) {
        set = chosen;
        runs.clear();
        count = 0;
        for (uint32_t first = set.next(0), end = 0; first < maxInvocations; first = set.next(end)) {
            end = set.next(first, false);
            runs.push_back({first, end - first});
            std::iota(numbers.begin() + count, numbers.begin() + count + (end - first), static_cast<uint16_t>(first));
            count += end - first;
        }
    }
    const uint16_t* begin() const { return numbers.data(); }
    const uint16_t* end() const { return numbers.data() + count; }
    uint32_t front() const { return numbers[0]; }

    LaneSet where(const uint64_t* values) const {
        LaneSet chosen;
        for (const Run& run : runs) chosen.insertWhere(values, run.first, run.first + run.count);
        return chosen;
    }

    /// Calls `visit` with the active lanes of each aligned group of `size`, a power of two, that has any.
    template <class Visit>
    void forEachGroup(uint32_t size, Visit&& visit) const {
        for (const uint16_t *first = begin(), *last = first; first != end(); first = last) {
            while (last != end() && static_cast<uint32_t>(*last ^ *first) < size) ++last;
            visit(std::span(first, last));
        }
    }

    LaneSet set;
    std::vector<Run> runs; ///< Of consecutive lanes.
    uint32_t count = 0;
    bool isWhole = true; ///< No other lane will run again.

private:
    std::array<uint16_t, maxInvocations> numbers{};
};

} // namespace muster::execute
