#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace muster::device {

struct Picture {
    using Pixel = std::array<uint8_t, 4>; ///< RGBA.
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<Pixel> pixels{};
};

/// Nothing if the bytes are no PNG image, or one that is too large for an input.
std::optional<Picture> decodePng(std::string_view bytes);
std::string encodePng(const Picture& picture);

} // namespace muster::device
