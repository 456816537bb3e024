#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace muster::execute {

/// Hands out zeroed arrays, and takes them all back at once.
class Arena {
public:
    template <class T>
    T* allocate(size_t count) {
        static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
        const size_t bytes = (count * sizeof(T) + alignment - 1) / alignment * alignment;
        if (chunksInUse == 0 || offset + bytes > chunkBytes) {
            if (chunksInUse == chunks.size()) chunks.push_back(std::make_unique_for_overwrite<std::byte[]>(chunkBytes));
            ++chunksInUse;
            offset = 0;
        }
        T* array = reinterpret_cast<T*>(chunks[chunksInUse - 1].get() + offset);
        offset += bytes;
        std::uninitialized_value_construct_n(array, count);
        return array;
    }
    void reset() { chunksInUse = 0; }
    size_t bytesInUse() const { return chunksInUse * chunkBytes; }

private:
    static constexpr size_t chunkBytes = 64 << 10; ///< No array is larger.
    static constexpr size_t alignment = 16;

    std::vector<std::unique_ptr<std::byte[]>> chunks;
    size_t chunksInUse = 0;
    size_t offset = 0;
};

} // namespace muster::execute
