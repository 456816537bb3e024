#include "gpu.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace {

constexpr VkFormat pixelFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkImageSubresourceRange wholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

void require(VkResult result) {
    if (result < 0)
        throw std::runtime_error("Vulkan error " + std::to_string(result) + ": is a Vulkan 1.3 driver installed?");
}

template <class Info, class Handle>
Handle create(VkResult (*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), VkDevice device,
              const std::type_identity_t<Info>& info) {
    Handle handle{};
    require(function(device, &info, nullptr, &handle));
    return handle;
}

/// Waits for all earlier commands and their writes, and moves the image, if there is one, to its working layout.
void barrier(VkCommandBuffer commands, VkImage newImage = VK_NULL_HANDLE) {
    constexpr VkAccessFlags anyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, anyAccess};
    const VkImageMemoryBarrier image{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = anyAccess,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .image = newImage,
                                     .subresourceRange = wholeImage};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr,
                         newImage ? 1 : 0, &image);
}

muster::reflection::EntryPoint describe(Code code) {
    const muster::Reflection reflection = muster::reflect(code);
    if (reflection.status != muster::Status::Ok) throw std::runtime_error(reflection.diagnostics.at(0).message);
    return reflection.entryPoints.at(0);
}

} // namespace

Gpu::Gpu() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
    VkInstance instance{};
    require(vkCreateInstance(&instanceInfo, nullptr, &instance));
    uint32_t count = 1;
    require(vkEnumeratePhysicalDevices(instance, &count, &adapter));
    if (count == 0) require(VK_ERROR_INCOMPATIBLE_DRIVER);

    vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, families.data());
    constexpr VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while ((families.at(family).queueFlags & needed) != needed) ++family;

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
    const VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                    .dynamicRendering = VK_TRUE};
    const VkDeviceCreateInfo deviceInfo{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue};
    require(vkCreateDevice(adapter, &deviceInfo, nullptr, &device));
}

std::vector<uint8_t> Gpu::render(Code vertex, Code fragment, uint32_t size, float parameter) {
    const VkRect2D area{{}, {size, size}};
    const VkImage image = create(vkCreateImage, device,
                                 {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = pixelFormat,
                                  .extent = {size, size, 1},
                                  .mipLevels = 1,
                                  .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image, &needs);
    require(vkBindImageMemory(device, image, allocate(needs, 0), 0));
    const VkImageView view = create(vkCreateImageView, device,
                                    {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     nullptr,
                                     0,
                                     image,
                                     VK_IMAGE_VIEW_TYPE_2D,
                                     pixelFormat,
                                     {},
                                     wholeImage});
    const Layout layout = makeLayout({describe(vertex), describe(fragment)});
    const VkPipeline pipeline = makeDrawPipeline(vertex, fragment, layout.handle, area);
    std::vector<uint8_t> pixels(size_t{4} * size * size);
    const Buffer readback = makeBuffer(pixels.size());

    submitAndWait([&](VkCommandBuffer commands) {
        const VkRenderingAttachmentInfo target{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                               .imageView = view,
                                               .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                               .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
        const VkRenderingInfo rendering{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, area, 1, 0, 1, &target};
        const VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = {size, size, 1}};
        barrier(commands, image);
        vkCmdBeginRendering(commands, &rendering);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
        vkCmdPushConstants(commands, layout.handle, layout.pushConstants.stageFlags, 0, sizeof parameter, &parameter);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
        barrier(commands);
        vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, readback.handle, 1, &copy);
    });
    std::memcpy(pixels.data(), readback.bytes, pixels.size());
    return pixels;
}

void Gpu::dispatch(Code kernel, std::span<float> values) {
    const Buffer buffer = makeBuffer(values.size_bytes());
    std::memcpy(buffer.bytes, values.data(), values.size_bytes());

    const muster::reflection::EntryPoint entryPoint = describe(kernel);
    const Layout layout = makeLayout({entryPoint});
    const muster::reflection::Resource& resource = entryPoint.resources.at(0);
    const auto type = static_cast<VkDescriptorType>(resource.descriptorType);
    const VkDescriptorPoolSize poolSize{type, 1};
    const VkDescriptorPool pool = create(vkCreateDescriptorPool, device,
                                         {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &poolSize});
    const VkDescriptorSetAllocateInfo setInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                              &layout.sets[resource.set]};
    VkDescriptorSet set{};
    require(vkAllocateDescriptorSets(device, &setInfo, &set));
    const VkDescriptorBufferInfo whole{buffer.handle, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = resource.binding,
                                     .descriptorCount = 1,
                                     .descriptorType = type,
                                     .pBufferInfo = &whole};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);

    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = makeStage(VK_SHADER_STAGE_COMPUTE_BIT, kernel),
                                           .layout = layout.handle};
    VkPipeline pipeline{};
    require(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    submitAndWait([&](VkCommandBuffer commands) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, info.layout, resource.set, 1, &set, 0,
                                nullptr);
        vkCmdDispatch(commands, 1, 1, 1);
    });
    std::memcpy(values.data(), buffer.bytes, values.size_bytes());
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(adapter, &memory);
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type)
        if ((needs.memoryTypeBits >> type & 1) && (memory.memoryTypes[type].propertyFlags & properties) == properties)
            return create(vkAllocateMemory, device,
                          {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
    throw std::runtime_error("the device has no memory of the kind needed");
}

Gpu::Buffer Gpu::makeBuffer(VkDeviceSize size) {
    Buffer buffer{create(vkCreateBuffer, device,
                         {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = size,
                          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT})};
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    const VkDeviceMemory memory =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    require(vkBindBufferMemory(device, buffer.handle, memory, 0));
    require(vkMapMemory(device, memory, 0, size, 0, &buffer.bytes));
    return buffer;
}

VkPipelineShaderStageCreateInfo Gpu::makeStage(VkShaderStageFlagBits stage, Code code) {
    const VkShaderModule module =
        create(vkCreateShaderModule, device,
               {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
}

/// Stages that share a binding get one descriptor, and all share one range of push constants.
Gpu::Layout Gpu::makeLayout(std::initializer_list<muster::reflection::EntryPoint> stages) {
    Layout layout{};
    std::vector<std::map<uint32_t, VkDescriptorSetLayoutBinding>> sets;
    for (const muster::reflection::EntryPoint& stage : stages) {
        const auto stageFlag = static_cast<VkShaderStageFlags>(stage.stage);
        for (const muster::reflection::Resource& resource : stage.resources) {
            sets.resize(std::max<size_t>(sets.size(), resource.set + 1));
            VkDescriptorSetLayoutBinding& binding = sets[resource.set][resource.binding];
            binding = {resource.binding, static_cast<VkDescriptorType>(resource.descriptorType),
                       static_cast<uint32_t>(resource.count), binding.stageFlags | stageFlag};
        }
        for (const muster::reflection::PushConstants& range : stage.pushConstants) {
            layout.pushConstants.stageFlags |= stageFlag;
            layout.pushConstants.size =
                std::max(layout.pushConstants.size, static_cast<uint32_t>(range.offset + range.size));
        }
    }
    for (const auto& set : sets) {
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        bindings.reserve(set.size());
        for (const auto& [number, binding] : set) bindings.push_back(binding);
        layout.sets.push_back(create(vkCreateDescriptorSetLayout, device,
                                     {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                      static_cast<uint32_t>(bindings.size()), bindings.data()}));
    }
    layout.handle =
        create(vkCreatePipelineLayout, device,
               {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, static_cast<uint32_t>(layout.sets.size()),
                layout.sets.data(), layout.pushConstants.size != 0 ? 1U : 0U, &layout.pushConstants});
    return layout;
}

VkPipeline Gpu::makeDrawPipeline(Code vertex, Code fragment, VkPipelineLayout layout, VkRect2D area) {
    const VkPipelineShaderStageCreateInfo stages[] = {makeStage(VK_SHADER_STAGE_VERTEX_BIT, vertex),
                                                      makeStage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
    const VkPipelineRenderingCreateInfo rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1,
                                                  &pixelFormat};
    const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, static_cast<float>(area.extent.width), static_cast<float>(area.extent.height),
                              0, 1};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 0xF};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = 1,
                                                    .pAttachments = &opaque};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .pNext = &rendering,
                                            .stageCount = 2,
                                            .pStages = stages,
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewports,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pColorBlendState = &blend,
                                            .layout = layout};
    VkPipeline pipeline{};
    require(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return pipeline;
}

void Gpu::submitAndWait(const std::function<void(VkCommandBuffer)>& record) {
    const VkCommandPool pool =
        create(vkCreateCommandPool, device, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family});
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands{};
    require(vkAllocateCommandBuffers(device, &info, &commands));
    require(vkBeginCommandBuffer(commands, &begin));
    record(commands);
    barrier(commands);
    require(vkEndCommandBuffer(commands));

    VkQueue queue{};
    vkGetDeviceQueue(device, family, 0, &queue);
    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    require(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    require(vkQueueWaitIdle(queue));
}
