#pragma once

#include "passes/execute/run/arena.hpp"
#include "passes/execute/run/fault_log.hpp"
#include "passes/execute/run/ordering.hpp"

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::execute {

/// The shadow of 32 *cells*, each as large as the narrowest scalar that the shader keeps in that memory. An array is
/// null until it is needed, so memory that is only written has no room for reads.
struct ShadowPage {
    static constexpr uint32_t cells = 32;
    Stamp* writes = nullptr;  ///< The latest store that wasn't atomic.
    Stamp* reads = nullptr;   ///< Two for each cell.
    Stamp* atomics = nullptr; ///< Two for each cell, of those that write.
    Taint* taints = nullptr;  ///< Of the value, in shared memory.
};

// A copy of a fixed size is one instruction, and nearly all scalars have four bytes.
inline uint64_t readBits(const std::byte* from, uint32_t count) {
    if (uint32_t word = 0; count == sizeof word) [[likely]] {
        std::memcpy(&word, from, sizeof word);
        return word;
    }
    uint64_t value = 0;
    std::memcpy(&value, from, count);
    return value;
}

inline void writeBits(std::byte* to, uint32_t count, uint64_t value) {
    if (const auto word = static_cast<uint32_t>(value); count == sizeof word) [[likely]]
        std::memcpy(to, &word, sizeof word);
    else
        std::memcpy(to, &value, count);
}

/// A stretch of bytes with its shadow. It is either real, or made up: without bounds, and holding only what was
/// touched.
class Storage {
public:
    uint32_t id = 0; ///< The same in each run of a dispatch.
    std::span<std::byte> bytes;
    bool isMadeUp = false;
    bool isWatched = false;   ///< For races: the shader may write it.
    bool keepsTaints = false; ///< A suspect value that is stored here isn't used yet.
    bool startsUnwritten = false;
    uint32_t cellBits = 2;
    Arena* arena = nullptr;

    /// Stores to one cell that race with each other. The shadow has only the latest, so this keeps the first.
    struct Rivals {
        Stamp first;
        bool areEqual = true;
        uint32_t firstThread = 0; ///< Of the workgroup to which `lanes` belong.
        LaneSet lanes;            ///< Those that stored the cell's present value.
    };
    std::unordered_map<uint64_t, Rivals> rivals;  ///< By cell.
    std::unordered_map<uint64_t, Signal> signals; ///< By offset.

    /// False if the memory is made up and any of these bytes has no value yet.
    bool read(uint64_t offset, uint32_t count, uint64_t& value) {
        if (isMadeUp) return readMadeUp(offset, count, value);
        value = readBits(bytes.data() + offset, count);
        return true;
    }
    void write(uint64_t offset, uint32_t count, uint64_t value) {
        isMadeUp ? writeMadeUp(offset, count, value, true) : writeBits(bytes.data() + offset, count, value);
    }
    void writeMadeUp(uint64_t offset, uint32_t count, uint64_t value, bool replaces);

    ShadowPage& pageOf(uint64_t cell) {
        const uint64_t page = cell / ShadowPage::cells;
        return page < pages.size() ? pages[page] : newPage(page);
    }
    /// Of real memory.
    ShadowPage* allPages() { return &pageOf(0); }
    /// Frees the loads of each page in which a later store has taken the place of them all.
    void dropOverwrittenReads(uint32_t laneBits);
    /// The caller resets the arena.
    void forgetShadow();

private:
    struct Chunk {
        static constexpr uint32_t size = 64;
        std::array<uint8_t, size> values{};
        uint64_t known = 0;
    };

    bool readMadeUp(uint64_t offset, uint32_t count, uint64_t& value);
    Chunk& chunkAt(uint64_t offset);
    ShadowPage& newPage(uint64_t page);

    std::vector<ShadowPage> pages;
    std::unordered_map<uint64_t, ShadowPage> madeUpPages;
    std::unordered_map<uint64_t, Chunk*> chunks;
    uint64_t latestChunkNumber = UINT64_MAX;
    Chunk* latestChunk = nullptr;
};

} // namespace muster::execute
