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
        value = 0;
        if (count == 4)
            std::memcpy(&value, bytes.data() + offset, 4);
        else
            std::memcpy(&value, bytes.data() + offset, count);
        return true;
    }
    void write(uint64_t offset, uint32_t count, uint64_t value) {
        if (isMadeUp)
            writeMadeUp(offset, count, value, true);
        else if (count == 4)
            std::memcpy(bytes.data() + offset, &value, 4);
        else
            std::memcpy(bytes.data() + offset, &value, count);
    }
    void writeMadeUp(uint64_t offset, uint32_t count, uint64_t value, bool replaces);

    ShadowPage& pageOf(uint64_t cell) {
        const uint64_t page = cell / ShadowPage::cells;
        return page < pages.size() ? pages[page] : newPage(page);
    }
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
