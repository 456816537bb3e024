#include "device/png.hpp"

#include "support/files.hpp"

#include <png.h>

#include <stdexcept>

namespace muster::device {

std::optional<Picture> decodePng(std::string_view bytes) {
    png_image image{.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&image, bytes.data(), bytes.size())) return std::nullopt;
    const size_t pixels = size_t{image.width} * image.height;
    if (pixels > maxInputBytes / sizeof(Picture::Pixel)) {
        png_image_free(&image);
        return std::nullopt;
    }
    image.format = PNG_FORMAT_RGBA;
    Picture picture{image.width, image.height, std::vector<Picture::Pixel>(pixels)};
    if (!png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr)) return std::nullopt;
    return picture;
}

std::string encodePng(const Picture& picture) {
    png_image image{
        .version = PNG_IMAGE_VERSION, .width = picture.width, .height = picture.height, .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, 0);
    if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0, nullptr))
        throw std::runtime_error(image.message);
    bytes.resize(size);
    return bytes;
}

} // namespace muster::device
