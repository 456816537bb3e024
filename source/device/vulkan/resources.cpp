#include "device/vulkan/resources.hpp"

#include "device/errors.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace muster::device {
namespace {

constexpr VkImageUsageFlags transferUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

/// One use for each buffer and each image, written if any of the given ones is.
std::vector<BufferUse> merged(std::span<const BufferUse> uses) {
    std::map<std::pair<uint32_t, bool>, bool> written;
    for (const BufferUse& use : uses) written[{use.buffer, use.role.isImage}] |= use.role.isWritten;
    std::vector<BufferUse> result;
    result.reserve(written.size());
    for (const auto& [key, isWritten] : written)
        result.push_back({.buffer = key.first, .role = {.isImage = key.second, .isWritten = isWritten}});
    return result;
}

} // namespace

VkFormatProperties formatSupport(const Adapter& adapter, VkFormat format) {
    VkFormatProperties properties{};
    vk().GetPhysicalDeviceFormatProperties(adapter.handle, format, &properties);
    return properties;
}

void requireFormatFeature(VkFormatFeatureFlags features, VkFormatFeatureFlags wanted, VkFormat format,
                          const char* use) {
    if (!(features & wanted))
        throw Unsupported(fmt::format("the format {} for {}", registry::enumerantName("VK_FORMAT_", format), use));
}

Resources::Resources(Objects& owner, Script& source)
    : objects(owner), script(source), resources(script.buffers.size()) {
    for (const Pipeline& pipeline : script.pipelines) {
        for (const BufferUse& use : pipeline.uses()) {
            Resource& resource = resources[use.buffer];
            (use.role.isImage ? resource.imageUsage : resource.bufferUsage) |= use.role.usage;
        }
    }
}

void Resources::prepare(std::span<const BufferUse> uses) {
    for (const BufferUse& use : uses) {
        if (use.role.isImage && !resources[use.buffer].image) createImage(use.buffer);
        if (!use.role.isImage && !resources[use.buffer].buffer) createBuffer(use.buffer);
    }
}

void Resources::createBuffer(uint32_t index) {
    Resource& resource = resources[index];
    const Buffer& source = script.buffers[index];
    const VkFormat format = source.type.format;
    const Adapter& adapter = objects.device.adapter;
    if (resource.bufferUsage & VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT)
        requireFormatFeature(formatSupport(adapter, format).bufferFeatures, VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT,
                             format, "uniform texel buffers");
    if (resource.bufferUsage & VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT)
        requireFormatFeature(formatSupport(adapter, format).bufferFeatures, VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT,
                             format, "storage texel buffers");
    resource.buffer = objects.deviceBuffer(source.bytes.size(), resource.bufferUsage);
    resource.bufferStaging = objects.hostBuffer(source.bytes.size(), 0);
}

VkImageAspectFlags Resources::aspects(uint32_t index) const {
    const DataType& type = script.buffers[index].type;
    const VkImageAspectFlags found =
        (type.channel('D') ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) | (type.channel('S') ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
    return found ? found : VkImageAspectFlags{VK_IMAGE_ASPECT_COLOR_BIT};
}

void Resources::createImage(uint32_t index) {
    Resource& resource = resources[index];
    const Buffer& source = script.buffers[index];
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = source.imageType,
                                 .format = source.type.format,
                                 .extent = source.imageExtent(),
                                 .mipLevels = source.mipLevels,
                                 .arrayLayers = 1,
                                 .samples = static_cast<VkSampleCountFlagBits>(source.samples),
                                 .usage = resource.imageUsage | transferUsage};
    VkImageFormatProperties limits{};
    if (vk().GetPhysicalDeviceImageFormatProperties(objects.device.adapter.handle, info.format, info.imageType,
                                                    info.tiling, info.usage, 0, &limits) != VK_SUCCESS ||
        !(limits.sampleCounts & info.samples))
        throw Unsupported(
            fmt::format("the format {}{} for the uses of '{}'", registry::enumerantName("VK_FORMAT_", info.format),
                        source.samples > 1 ? fmt::format(" with {} samples", source.samples) : "", source.name));
    requireWithinLimit(info.extent.width, limits.maxExtent.width, "maximum image width");
    requireWithinLimit(info.extent.height, limits.maxExtent.height, "maximum image height");
    requireWithinLimit(info.extent.depth, limits.maxExtent.depth, "maximum image depth");
    resource.image = objects.image(info);

    const VkImageSubresourceRange whole{aspects(index), 0, VK_REMAINING_MIP_LEVELS, 0, 1};
    objects.device.submit([&](VkCommandBuffer commands) {
        const VkImageMemoryBarrier toGeneral{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                             .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                             .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                             .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                             .image = resource.image,
                                             .subresourceRange = whole};
        vk().CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                                nullptr, 0, nullptr, 1, &toGeneral);
        if (source.mipLevels == 1 && source.samples == 1) return;
        const VkClearValue zero{};
        if (whole.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT)
            vk().CmdClearColorImage(commands, resource.image, VK_IMAGE_LAYOUT_GENERAL, &zero.color, 1, &whole);
        else
            vk().CmdClearDepthStencilImage(commands, resource.image, VK_IMAGE_LAYOUT_GENERAL, &zero.depthStencil, 1,
                                           &whole);
    });
    if (source.samples > 1) return;

    size_t stagingSize = source.bytes.size();
    resource.planes = {{whole.aspectMask, 0, source.type.size, source.type.size, 0}};
    if (!std::has_single_bit(whole.aspectMask)) {
        const uint32_t depthSize = source.type.size - 1;
        const size_t stencilStart = (source.elementCount() * std::bit_ceil(depthSize) + 3) / 4 * 4;
        resource.planes = {{VK_IMAGE_ASPECT_DEPTH_BIT, 0, depthSize, std::bit_ceil(depthSize), 0},
                           {VK_IMAGE_ASPECT_STENCIL_BIT, depthSize, 1, 1, stencilStart}};
        stagingSize = stencilStart + source.elementCount();
    }
    resource.imageStaging = objects.hostBuffer(stagingSize, 0);
}

VkBufferView Resources::texelView(uint32_t index) {
    const Buffer& source = script.buffers[index];
    requireWithinLimit(source.elementCount(), objects.device.adapter.properties.limits.maxTexelBufferElements,
                       "maxTexelBufferElements");
    const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                      .buffer = buffer(index),
                                      .format = source.type.format,
                                      .range = VK_WHOLE_SIZE};
    return objects.make(vk().CreateBufferView, vk().DestroyBufferView, info, "create a buffer view");
}

VkImageView Resources::view(uint32_t index, const VkImageSubresourceRange& range) {
    const Buffer& source = script.buffers[index];
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = resources[index].image,
                                     .viewType = static_cast<VkImageViewType>(source.imageType),
                                     .format = source.type.format,
                                     .subresourceRange = range};
    return objects.make(vk().CreateImageView, vk().DestroyImageView, info, "create an image view");
}

VkImageView Resources::attachmentView(Attachment attachment) {
    return view(attachment.buffer, {aspects(attachment.buffer), attachment.mipLevel, 1, 0, 1});
}

VkImageView Resources::shaderView(uint32_t index, uint32_t baseMipLevel) {
    // A shader sees one aspect: of depth and stencil, the depth.
    const VkImageAspectFlags aspect = 1U << std::countr_zero(aspects(index));
    return view(index, {aspect, baseMipLevel, VK_REMAINING_MIP_LEVELS, 0, 1});
}

std::vector<VkBufferImageCopy> Resources::regions(uint32_t index) const {
    std::vector<VkBufferImageCopy> result;
    for (const Plane& plane : resources[index].planes)
        result.push_back({.bufferOffset = plane.start,
                          .imageSubresource = {plane.aspect, 0, 0, 1},
                          .imageExtent = script.buffers[index].imageExtent()});
    return result;
}

void Resources::copyPlanes(uint32_t index, bool toStaging) {
    const Resource& resource = resources[index];
    Buffer& source = script.buffers[index];
    const auto copy = [&](size_t inScript, size_t inStaging, size_t size) {
        uint8_t* ours = &source.bytes[inScript];
        uint8_t* theirs = &resource.imageStaging.bytes[inStaging];
        std::memcpy(toStaging ? theirs : ours, toStaging ? ours : theirs, size);
    };
    if (resource.planes.size() == 1) return copy(0, 0, source.bytes.size());
    for (const Plane& plane : resource.planes)
        for (size_t element = 0, count = source.elementCount(); element < count; ++element)
            copy(element * source.type.size + plane.offsetInElement, plane.start + element * plane.stride, plane.size);
}

void Resources::recordUpload(VkCommandBuffer commands, std::span<const BufferUse> uses) {
    for (const BufferUse& use : merged(uses)) {
        const Resource& resource = resources[use.buffer];
        if (!use.role.isImage) {
            const std::vector<uint8_t>& bytes = script.buffers[use.buffer].bytes;
            std::memcpy(resource.bufferStaging.bytes.data(), bytes.data(), bytes.size());
            const VkBufferCopy whole{.size = bytes.size()};
            vk().CmdCopyBuffer(commands, resource.bufferStaging.handle, resource.buffer, 1, &whole);
        } else if (const auto copies = regions(use.buffer); !copies.empty()) {
            copyPlanes(use.buffer, true);
            vk().CmdCopyBufferToImage(commands, resource.imageStaging.handle, resource.image, VK_IMAGE_LAYOUT_GENERAL,
                                      countOf(copies), copies.data());
        }
    }
}

void Resources::recordDownload(VkCommandBuffer commands, std::span<const BufferUse> uses) {
    for (const BufferUse& use : merged(uses)) {
        if (!use.role.isWritten) continue;
        const Resource& resource = resources[use.buffer];
        if (!use.role.isImage) {
            const VkBufferCopy whole{.size = resource.bufferStaging.bytes.size()};
            vk().CmdCopyBuffer(commands, resource.buffer, resource.bufferStaging.handle, 1, &whole);
        } else if (const auto copies = regions(use.buffer); !copies.empty()) {
            vk().CmdCopyImageToBuffer(commands, resource.image, VK_IMAGE_LAYOUT_GENERAL, resource.imageStaging.handle,
                                      countOf(copies), copies.data());
        }
    }
}

void Resources::finishDownload(std::span<const BufferUse> uses) {
    for (const BufferUse& use : merged(uses)) {
        if (!use.role.isWritten) continue;
        const std::span<const uint8_t> staged = resources[use.buffer].bufferStaging.bytes;
        if (use.role.isImage)
            copyPlanes(use.buffer, false);
        else
            script.buffers[use.buffer].bytes.assign(staged.begin(), staged.end());
    }
}

} // namespace muster::device
