#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace muster::execute {

/// Hands out zeroed arrays, and takes them all back at once.
class Arena {
public:
    template <class T>
    T* allocate(size_t count) {
        static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
        T* array = reinterpret_cast<T*>(take((count * sizeof(T) + alignment - 1) / alignment * alignment));
        std::uninitialized_value_construct_n(array, count);
        return array;
    }
    /// Takes back one array, whose room later ones will use.
    template <class T>
    void recycle(std::span<T> array) {
        spare.push_back(std::as_writable_bytes(array));
        spareBytes += array.size_bytes();
    }
    void reset() {
        chunksInUse = spareBytes = 0;
        spare.clear();
    }
    size_t bytesInUse() const { return chunksInUse * chunkBytes - spareBytes; }

private:
    static constexpr size_t chunkBytes = 64 << 10; ///< No array is larger.
    static constexpr size_t alignment = 16;

    std::byte* take(size_t bytes) {
        for (size_t i = spare.size(); i-- > 0;) {
            if (spare[i].size() < bytes) continue;
            std::byte* start = spare[i].data();
            spare[i] = spare[i].subspan(bytes);
            spareBytes -= bytes;
            if (spare[i].empty()) spare.erase(spare.begin() + static_cast<ptrdiff_t>(i));
            return start;
        }
        if (chunksInUse == 0 || offset + bytes > chunkBytes) {
            if (chunksInUse == chunks.size()) chunks.push_back(std::make_unique_for_overwrite<std::byte[]>(chunkBytes));
            ++chunksInUse;
            offset = 0;
        }
        offset += bytes;
        return chunks[chunksInUse - 1].get() + offset - bytes;
    }

    std::vector<std::unique_ptr<std::byte[]>> chunks;
    size_t chunksInUse = 0;
    size_t offset = 0;
    std::vector<std::span<std::byte>> spare;
    size_t spareBytes = 0;
};

} // namespace muster::execute
