#include "passes/execute/run/storage.hpp"

#include <bit>
#include <utility>

namespace muster::execute {

static_assert(std::endian::native == std::endian::little, "scalars are copied to and from memory as they are");

Storage::Chunk& Storage::chunkAt(uint64_t offset) {
    if (offset / Chunk::size != latestChunkNumber) {
        latestChunkNumber = offset / Chunk::size;
        Chunk*& chunk = chunks[latestChunkNumber];
        if (chunk == nullptr) chunk = arena->allocate<Chunk>(1);
        latestChunk = chunk;
    }
    return *latestChunk;
}

bool Storage::readMadeUp(uint64_t offset, uint32_t count, uint64_t& value) {
    value = 0;
    for (uint32_t i = 0; i < count; ++i) {
        const Chunk& chunk = chunkAt(offset + i);
        const uint64_t within = (offset + i) % Chunk::size;
        if ((chunk.known >> within & 1) == 0) return false;
        value |= uint64_t{chunk.values[within]} << (8 * i);
    }
    return true;
}

void Storage::writeMadeUp(uint64_t offset, uint32_t count, uint64_t value, bool replaces) {
    for (uint32_t i = 0; i < count; ++i) {
        Chunk& chunk = chunkAt(offset + i);
        const uint64_t within = (offset + i) % Chunk::size;
        if (replaces || (chunk.known >> within & 1) == 0) chunk.values[within] = static_cast<uint8_t>(value >> (8 * i));
        chunk.known |= uint64_t{1} << within;
    }
}

ShadowPage& Storage::newPage(uint64_t page) {
    if (isMadeUp) return madeUpPages[page];
    pages.resize((bytes.size() >> cellBits) / ShadowPage::cells + 1);
    return pages[page];
}

// A store was checked against the loads before it. From then on, whatever races with such a load races with the store
// too. That leaves a third of the shadow of a buffer that is changed in place.
void Storage::dropOverwrittenReads(uint32_t laneBits) {
    const auto isOverwritten = [&](const Stamp& load, const Stamp& store) {
        if (load.thread == store.thread && load.tick <= store.tick) return true;
        return load.tick == 0 || ((load.thread ^ store.thread) >> laneBits == 0 && load.tick < store.tick);
    };
    constexpr size_t readsInPage = size_t{2} * ShadowPage::cells;
    for (ShadowPage& page : pages) {
        if (page.reads == nullptr || page.writes == nullptr || page.atomics != nullptr) continue;
        size_t count = 0;
        while (count < readsInPage && isOverwritten(page.reads[count], page.writes[count / 2])) ++count;
        if (count == readsInPage) arena->recycle(std::span(std::exchange(page.reads, nullptr), readsInPage));
    }
}

void Storage::forgetShadow() {
    pages.clear();
    rivals.clear();
    signals.clear();
}

} // namespace muster::execute
