// Filtering, as the chapter "Image Operations" of the Vulkan specification has it, in doubles.
#pragma once

#include "passes/execute/run/device_memory.hpp"
#include "passes/execute/run/texels.hpp"

#include <array>
#include <functional>
#include <optional>

namespace muster::execute {

struct SampleRequest {
    using Offset = std::array<int64_t, 3>;
    uint32_t axes = 2;
    std::array<double, 3> position{};
    double layer = 0;
    double level = 0;
    std::optional<double> minLevel{};
    std::optional<std::array<std::array<double, 3>, 2>> gradients{}; ///< In place of the level.
    std::optional<double> reference{};                               ///< To compare depths with.
    std::array<Offset, 4> offsets{};                                 ///< Only a gather may have more than one.
    bool hasFourOffsets = false;
    /// If it is set, it hears of each texel that is read, by its level's view and its offset there.
    std::function<void(const View&, uint64_t)> onRead{};
};

Texel sampleImage(const DeviceMemory& memory, const View& image, const SamplerBinding& sampler,
                  const SampleRequest& request);
Texel gatherFromImage(const View& image, const SamplerBinding& sampler, const SampleRequest& request,
                      uint32_t component);

} // namespace muster::execute
