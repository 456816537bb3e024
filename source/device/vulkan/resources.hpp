#pragma once

#include "device/script/script.hpp"
#include "device/vulkan/device.hpp"

namespace muster::device {

/// The device's side of a script's buffers. The script's own bytes are what counts: they are sent before each command
/// and fetched after it, so one buffer can be an image here and a storage buffer there. Images stay in the general
/// layout, and keep their further mip levels and samples on the device.
class Resources {
public:
    Resources(Objects& owner, Script& source);

    /// Creates what these uses need, unless it exists. Throws `Unsupported` for a format that the device lacks.
    void prepare(std::span<const BufferUse> uses);

    VkBuffer buffer(uint32_t index) const { return resources[index].buffer; }
    VkBufferView texelView(uint32_t index);
    VkImageView attachmentView(Attachment attachment);
    VkImageView shaderView(uint32_t index, uint32_t baseMipLevel);
    VkImageAspectFlags aspects(uint32_t index) const;

    void recordUpload(VkCommandBuffer commands, std::span<const BufferUse> uses);
    void recordDownload(VkCommandBuffer commands, std::span<const BufferUse> uses);
    /// Once the commands have run, brings what they wrote into the script's buffers.
    void finishDownload(std::span<const BufferUse> uses);

private:
    /// Vulkan copies depth and stencil apart, while a script's elements hold both.
    struct Plane {
        VkImageAspectFlags aspect;
        uint32_t offsetInElement;
        uint32_t size;
        uint32_t stride;
        size_t start;
    };

    struct Resource {
        VkBufferUsageFlags bufferUsage = 0;
        VkImageUsageFlags imageUsage = 0;
        VkBuffer buffer = VK_NULL_HANDLE;
        VkImage image = VK_NULL_HANDLE;
        MappedBuffer bufferStaging{};
        MappedBuffer imageStaging{};
        std::vector<Plane> planes{};
    };

    void createBuffer(uint32_t index);
    void createImage(uint32_t index);
    VkImageView view(uint32_t index, const VkImageSubresourceRange& range);
    std::vector<VkBufferImageCopy> regions(uint32_t index) const;
    void copyPlanes(uint32_t index, bool toStaging);

    Objects& objects;
    Script& script;
    std::vector<Resource> resources;
};

VkFormatProperties formatSupport(const Adapter& adapter, VkFormat format);

/// Throws `Unsupported` unless the format has the wanted feature.
void requireFormatFeature(VkFormatFeatureFlags features, VkFormatFeatureFlags wanted, VkFormat format, const char* use);

} // namespace muster::device
