#pragma once

#include "passes/execute/run/storage.hpp"

#include <array>
#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::execute {

/// What the upper bits of a pointer stand for: a variable, an element of an array of descriptors, a level of an image,
/// or the buffer at a device address.
struct View {
    uint32_t number = 0;
    uint32_t variable = none;
    uint32_t element = 0;
    MemoryKind memory = MemoryKind::Buffer;
    Space space = Space::Buffer;
    Storage* storage = nullptr; ///< Null if nothing is bound, and for an area, which each workgroup has for itself.
    uint32_t area = none;
    uint64_t base = 0, size = 0;

    const ImageBinding* image = nullptr;
    const SamplerBinding* sampler = nullptr;
    uint32_t level = 0;
    uint32_t secondLevel = 0; ///< The number of its view; those of the further levels follow.
};

/// All the memory that outlives a workgroup.
class DeviceMemory {
public:
    DeviceMemory(const Code& source, const Dispatch& bound);

    /// The null view for any other number.
    const View& view(uint64_t number) const { return views[number < views.size() ? number : 0]; }
    const View& viewOfAddress(uint64_t address);
    const View& elementOf(const View& descriptors, uint32_t element);
    /// The length of an array of descriptors, by what is bound; 0 if nothing is, or if the rest is made up.
    uint64_t boundElements(const View& descriptors) const { return elementCounts[descriptors.variable]; }
    /// The device address that a made-up input holds.
    uint64_t addressAt(const Storage& storage, uint64_t offset);

    /// Of `Dispatch::memory[index]`.
    bool isWatched(size_t index) const { return storages[index].isWatched; }
    void noteBookkeeping(int64_t bytes) { bookkeepingBytes += bytes; }
    /// Keeps the shadow within a multiple of the bound bytes, by forgetting all earlier accesses if it must.
    void stayWithinLimits() {
        if (bytesInUse() > shadowLimit) makeRoom();
    }
    bool hasForgotten() const { return isShadowPartial; }

private:
    size_t bytesInUse() const { return shadowArena.bytesInUse() + madeUpArena.bytesInUse() + bookkeepingBytes; }
    View& addView(uint32_t variable, uint32_t element);
    void bind(View& view);
    void bindImage(View& view, const ImageBinding& image);
    void bindBytes(View& view, uint32_t memory, uint64_t offset, uint64_t size);
    void makeUp(View& view);
    Storage& addStorage();
    void watch(Storage& storage, const Variable& variable, uint32_t grain) const;
    void makeRoom();

    const Code& code;
    const Dispatch& dispatch;
    Arena shadowArena, madeUpArena;
    size_t shadowLimit = 0;
    size_t bookkeepingBytes = 0;
    bool isShadowPartial = false;
    std::vector<std::byte> pushConstants;
    std::vector<uint64_t> elementCounts; ///< By variable.
    std::deque<Storage> storages;        ///< The first are those of `Dispatch::memory`.
    std::deque<View> views;
    std::map<std::array<uint32_t, 4>, Storage*> madeUp;
    std::unordered_map<uint64_t, uint32_t> elementViews, addressViews;
    std::map<std::pair<uint32_t, uint64_t>, uint64_t> addresses;
};

} // namespace muster::execute
