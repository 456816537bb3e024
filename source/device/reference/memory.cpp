#include "device/reference/memory.hpp"

#include "device/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace muster::device {
namespace {

execute::TexelFormat::Numeric texelNumeric(Numeric numeric) {
    using enum execute::TexelFormat::Numeric;
    switch (numeric) {
    case Numeric::Uint: return UInt;
    case Numeric::Sint: return SInt;
    case Numeric::Unorm: return UNorm;
    case Numeric::Snorm: return SNorm;
    case Numeric::Srgb: return Srgb;
    case Numeric::Uscaled: return UScaled;
    case Numeric::Sscaled: return SScaled;
    default: return Float;
    }
}

execute::TexelFormat texelFormat(const DataType& type) {
    execute::TexelFormat format{.bytes = type.size};
    // A shader sees the depth of a depth and stencil image, or else the stencil, as red.
    const std::string_view letters = type.channel('D') ? "D" : type.channel('S') ? "S" : "RGBA";
    for (size_t i = 0; i < letters.size(); ++i) {
        const Component* channel = type.channel(letters[i]);
        if (!channel) continue;
        format.channels[i] = {static_cast<uint8_t>(channel->bitOffset), static_cast<uint8_t>(channel->bits)};
        format.numeric = texelNumeric(channel->numeric);
    }
    return format;
}

execute::SamplerBinding samplerBinding(execute::Descriptor place, const Sampler& sampler) {
    using Bound = execute::SamplerBinding;
    const VkSamplerCreateInfo& info = sampler.info;
    const auto filter = [&](VkFilter chosen) {
        if (chosen > VK_FILTER_LINEAR) throw Unsupported(fmt::format("the filter of '{}'", sampler.name));
        return chosen == VK_FILTER_LINEAR ? Bound::Filter::Linear : Bound::Filter::Nearest;
    };
    const auto address = [](VkSamplerAddressMode mode) { return static_cast<Bound::Address>(mode); };
    return {.descriptor = place,
            .magnify = filter(info.magFilter),
            .minify = filter(info.minFilter),
            .address = {address(info.addressModeU), address(info.addressModeV), address(info.addressModeW)},
            .border = static_cast<Bound::Border>(info.borderColor / 2), // Each color comes as floats and as integers.
            .compare = static_cast<Bound::Compare>(info.compareOp),
            .minLevel = info.minLod,
            .maxLevel = info.maxLod,
            .isNormalized = info.unnormalizedCoordinates == VK_FALSE};
}

} // namespace

uint32_t ReferenceMemory::lend(std::vector<uint8_t>& bytes) {
    const auto [found, isNew] = lent.try_emplace(bytes.data(), static_cast<uint32_t>(dispatch.memory.size()));
    if (isNew) dispatch.memory.push_back(std::as_writable_bytes(std::span(bytes)));
    return found->second;
}

execute::ImageBinding ReferenceMemory::bindImage(uint32_t index, const Binding& binding) {
    Buffer& buffer = script.buffers[index];
    execute::ImageBinding image{.format = texelFormat(buffer.type)};
    if (roleOf(binding.type).isTexelBuffer) {
        image.levels = {{lend(buffer.bytes), 0, {static_cast<uint32_t>(buffer.elementCount()), 1, 1}}};
        return image;
    }
    image.samples = buffer.samples;
    const VkExtent3D extent = buffer.imageExtent();
    for (uint32_t level = binding.mipLevel; level < buffer.mipLevels; ++level) {
        const auto shrunk = [&](uint32_t length) { return std::max(1U, length >> level); };
        const execute::Size3 size{shrunk(extent.width), shrunk(extent.height), shrunk(extent.depth)};
        std::vector<uint8_t>& bytes = level == 0 && buffer.samples == 1 ? buffer.bytes : hidden[{index, level}];
        const uint64_t length = uint64_t{size[0]} * size[1] * size[2] * buffer.samples * buffer.type.size;
        requireWithinLimit(length, uint64_t{1} << 30, "maxResourceSize");
        if (bytes.empty()) bytes.resize(length);
        image.levels.push_back({lend(bytes), 0, size});
    }
    return image;
}

execute::Dispatch ReferenceMemory::bind(const Pipeline& pipeline) {
    lent.clear();
    dispatch = {};
    if (pipeline.pushConstants) {
        // A copy, since the same buffer may also be bound, and written.
        pushConstants = script.buffers[*pipeline.pushConstants].bytes;
        dispatch.pushConstants = std::as_bytes(std::span(pushConstants));
    }
    for (const Binding& binding : pipeline.bindings) {
        const Role role = roleOf(binding.type);
        execute::Descriptor place{binding.set, binding.binding, 0};
        for (const Descriptor& descriptor : binding.descriptors) {
            if (role.isBlock) {
                Buffer& buffer = script.buffers[descriptor.resource];
                dispatch.buffers.push_back({place, lend(buffer.bytes), descriptor.offset + descriptor.dynamicOffset,
                                            descriptor.bytesIn(buffer)});
            } else if (role.isImage || role.isTexelBuffer) {
                dispatch.images.push_back(bindImage(descriptor.resource, binding));
                dispatch.images.back().descriptor = place;
            }
            if (binding.type == VK_DESCRIPTOR_TYPE_SAMPLER)
                dispatch.samplers.push_back(samplerBinding(place, script.samplers[descriptor.resource]));
            if (binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
                dispatch.samplers.push_back(samplerBinding(place, script.samplers[binding.sampler]));
            ++place.element;
        }
    }
    return std::move(dispatch);
}

} // namespace muster::device
