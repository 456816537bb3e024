#include "tests/layer/gpu.hpp"

#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <list>
#include <stdexcept>
#include <thread>

namespace {

void require(VkResult result) {
    if (result != VK_SUCCESS) throw std::runtime_error("Vulkan error " + std::to_string(result));
}

uint32_t countOf(const auto& list) { return static_cast<uint32_t>(std::size(list)); }

VkShaderStageFlagBits stageOfFile(const std::string& file) {
    const std::map<std::string, VkShaderStageFlagBits> stages{{"comp", VK_SHADER_STAGE_COMPUTE_BIT},
                                                              {"vert", VK_SHADER_STAGE_VERTEX_BIT},
                                                              {"frag", VK_SHADER_STAGE_FRAGMENT_BIT},
                                                              {"mesh", VK_SHADER_STAGE_MESH_BIT_EXT},
                                                              {"rgen", VK_SHADER_STAGE_RAYGEN_BIT_KHR}};
    return stages.at(file.substr(file.size() - std::strlen("comp.spv"), 4));
}

VKAPI_ATTR VkBool32 VKAPI_CALL printMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                            VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                            const VkDebugUtilsMessengerCallbackDataEXT* data, void* count) {
    std::printf("messenger: %s %s: %s\n",
                severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT ? "error" : "warning", data->pMessageIdName,
                data->pMessage);
    ++*static_cast<std::atomic<int>*>(count);
    return VK_FALSE;
}

} // namespace

/// The structures that describe one stage, which point at one another.
class Gpu::Stage {
public:
    Stage(const Gpu& owner, const std::string& file, const Choices& choices) : gpu(owner) {
        std::ifstream stream(file, std::ios::binary);
        if (!stream) throw std::runtime_error("cannot read " + file);
        for (uint32_t word = 0; stream.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);
        for (const auto& [id, bits] : choices.constants) {
            entries.push_back({id, 4 * countOf(values), 4});
            values.push_back(bits);
        }
        constants = {countOf(entries), entries.data(), 4 * values.size(), values.data()};
        code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * words.size(), words.data()};
        info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = stageOfFile(file),
                .pName = choices.entry.c_str(),
                .pSpecializationInfo = &constants};
        if (choices.isInline) {
            label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, &code, VK_OBJECT_TYPE_UNKNOWN, 0,
                     choices.moduleName.c_str()};
            info.pNext = &label;
        } else {
            require(vkCreateShaderModule(gpu.device, &code, nullptr, &info.module));
            gpu.name(VK_OBJECT_TYPE_SHADER_MODULE, info.module, choices.moduleName);
        }
        size = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
                choices.isInline ? &label : nullptr, gpu.subgroupSize};
        if (choices.requiresSubgroupSize) info.pNext = &size;
    }
    ~Stage() { vkDestroyShaderModule(gpu.device, info.module, nullptr); }
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    VkShaderModuleCreateInfo code{};
    VkPipelineShaderStageCreateInfo info{.stage = VK_SHADER_STAGE_ALL};

private:
    const Gpu& gpu;
    std::vector<uint32_t> words;
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> values;
    VkSpecializationInfo constants{};
    VkDebugUtilsObjectNameInfoEXT label{};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{};
};

Gpu::Gpu(bool withMessenger) {
    makeInstance(withMessenger);
    makeDevice();
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
    const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                              VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT, 1, &binding};
    require(vkCreateDescriptorSetLayout(device, &set, nullptr, &setLayout));
    const VkPipelineLayoutCreateInfo sets{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout};
    require(vkCreatePipelineLayout(device, &sets, nullptr, &layout));
}

Gpu::~Gpu() {
    vkDestroyPipelineLayout(device, layout, nullptr);
    vkDestroyDescriptorSetLayout(device, setLayout, nullptr);
    vkDestroyDevice(device, nullptr);
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger, nullptr);
    vkDestroyInstance(instance, nullptr);
}

void Gpu::makeInstance(bool withMessenger) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_4};
    const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo info{
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
    require(vkCreateInstance(&info, nullptr, &instance));
    if (!withMessenger) return;
    const VkDebugUtilsMessengerCreateInfoEXT listener{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                      .messageSeverity =
                                                          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                          VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                      .pfnUserCallback = printMessage,
                                                      .pUserData = &messages};
    require(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &listener, nullptr, &messenger));
}

void Gpu::makeDevice() {
    uint32_t count = 1;
    VkPhysicalDevice adapter{};
    require(vkEnumeratePhysicalDevices(instance, &count, &adapter));
    VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    vkGetPhysicalDeviceProperties2(adapter, &properties);
    subgroupSize = subgroups.subgroupSize;

    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, nullptr, VK_TRUE};
    VkPhysicalDeviceShaderObjectFeaturesEXT objects{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, &rays,
                                                    VK_TRUE};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, &objects, VK_TRUE};
    VkPhysicalDeviceMeshShaderFeaturesEXT meshes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, &libraries,
                                                 VK_TRUE, VK_TRUE};
    VkPhysicalDeviceVulkan13Features of13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                          .pNext = &meshes,
                                          .subgroupSizeControl = VK_TRUE,
                                          .dynamicRendering = VK_TRUE,
                                          .maintenance4 = VK_TRUE};
    const VkPhysicalDeviceVulkan14Features of14{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES,
                                                .pNext = &of13,
                                                .maintenance5 = VK_TRUE,
                                                .pushDescriptor = VK_TRUE};
    const char* extensions[] = {"VK_EXT_shader_object",           "VK_EXT_mesh_shader",
                                "VK_KHR_pipeline_library",        "VK_EXT_graphics_pipeline_library",
                                "VK_KHR_ray_tracing_pipeline",    "VK_KHR_acceleration_structure",
                                "VK_KHR_deferred_host_operations"};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info{
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &of14, 0, 1, &queues, 0, nullptr, countOf(extensions), extensions};
    require(vkCreateDevice(adapter, &info, nullptr, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
}

void Gpu::name(VkObjectType type, const void* handle, const std::string& text) const {
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, type,
                                             reinterpret_cast<uintptr_t>(handle), text.c_str()};
    if (!text.empty()) require(find<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(device, &info));
}

void Gpu::makeUnusedModule(const std::string& file, const Choices& choices) { const Stage stage(*this, file, choices); }

void Gpu::makeComputePipelines(const std::vector<std::string>& files, const Choices& choices) {
    std::list<Stage> stages;
    std::vector<VkComputePipelineCreateInfo> infos;
    infos.reserve(files.size());
    for (const std::string& file : files)
        infos.push_back({VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                         stages.emplace_back(*this, file, choices).info, layout});
    std::vector<VkPipeline> pipelines(infos.size());
    require(vkCreateComputePipelines(device, {}, countOf(infos), infos.data(), nullptr, pipelines.data()));
    stages.clear();
    for (VkPipeline pipeline : pipelines) {
        name(VK_OBJECT_TYPE_PIPELINE, pipeline, choices.pipelineName);
        if (choices.dispatches) dispatch(pipeline);
        vkDestroyPipeline(device, pipeline, nullptr);
    }
}

void Gpu::makeGraphicsPipeline(const std::vector<std::string>& files, const Choices& choices, bool fromLibraries) {
    const Stage first(*this, files.at(0), choices);
    const Stage fragment(*this, files.at(1), choices);
    const VkPipelineShaderStageCreateInfo stages[] = {first.info, fragment.info};
    const VkPipelineVertexInputStateCreateInfo inputs{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, 1, 1, 0, 1};
    const VkRect2D scissor{{0, 0}, {1, 1}};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                      .stageCount = 2,
                                      .pStages = stages,
                                      .pVertexInputState = &inputs,
                                      .pInputAssemblyState = &assembly,
                                      .pViewportState = &view,
                                      .pRasterizationState = &raster,
                                      .pMultisampleState = &samples,
                                      .pDepthStencilState = &depth,
                                      .layout = layout};
    std::vector<VkPipeline> made;
    VkPipelineLibraryCreateInfoKHR libraries{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR};
    if (fromLibraries) {
        // The four parts are the vertex input, the two stages and the fragment output.
        for (uint32_t index = 0; index < 4; ++index) {
            const VkGraphicsPipelineLibraryCreateInfoEXT part{
                VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr, 1U << index};
            VkGraphicsPipelineCreateInfo library = info;
            library.pNext = &part;
            library.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
            library.stageCount = index == 1 || index == 2 ? 1 : 0;
            library.pStages = &stages[index == 2 ? 1 : 0];
            require(vkCreateGraphicsPipelines(device, {}, 1, &library, nullptr, &made.emplace_back()));
        }
        libraries.libraryCount = countOf(made);
        libraries.pLibraries = made.data();
        info = {.sType = info.sType, .pNext = &libraries, .layout = layout};
    }
    VkPipeline whole{};
    require(vkCreateGraphicsPipelines(device, {}, 1, &info, nullptr, &whole));
    name(VK_OBJECT_TYPE_PIPELINE, whole, choices.pipelineName);
    vkDestroyPipeline(device, whole, nullptr);
    for (VkPipeline library : made) vkDestroyPipeline(device, library, nullptr);
}

void Gpu::makeRayTracingPipeline(const std::string& file, const Choices& choices) {
    const Stage stage(*this, file, choices);
    const VkRayTracingShaderGroupCreateInfoKHR group{.sType =
                                                         VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                                                     .closestHitShader = VK_SHADER_UNUSED_KHR,
                                                     .anyHitShader = VK_SHADER_UNUSED_KHR,
                                                     .intersectionShader = VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info{
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, nullptr, 0, 1, &stage.info, 1, &group, 1};
    info.layout = layout;
    VkPipeline pipeline{};
    require(find<PFN_vkCreateRayTracingPipelinesKHR>("vkCreateRayTracingPipelinesKHR")(device, {}, {}, 1, &info,
                                                                                       nullptr, &pipeline));
    name(VK_OBJECT_TYPE_PIPELINE, pipeline, choices.pipelineName);
    vkDestroyPipeline(device, pipeline, nullptr);
}

void Gpu::makeShaderObject(const std::string& file, const Choices& choices, bool againFromBinary) {
    const Stage stage(*this, file, choices);
    VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                               .stage = stage.info.stage,
                               .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                               .codeSize = stage.code.codeSize,
                               .pCode = stage.code.pCode,
                               .pName = stage.info.pName,
                               .setLayoutCount = 1,
                               .pSetLayouts = &setLayout,
                               .pSpecializationInfo = stage.info.pSpecializationInfo};
    const auto create = find<PFN_vkCreateShadersEXT>("vkCreateShadersEXT");
    const auto destroy = find<PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT");
    VkShaderEXT shader{};
    require(create(device, 1, &info, nullptr, &shader));
    name(VK_OBJECT_TYPE_SHADER_EXT, shader, choices.pipelineName);
    if (againFromBinary) {
        const auto getBinary = find<PFN_vkGetShaderBinaryDataEXT>("vkGetShaderBinaryDataEXT");
        require(getBinary(device, shader, &info.codeSize, nullptr));
        std::vector<char> binary(info.codeSize);
        require(getBinary(device, shader, &info.codeSize, binary.data()));
        destroy(device, shader, nullptr);
        info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
        info.pCode = binary.data();
        require(create(device, 1, &info, nullptr, &shader));
    }
    destroy(device, shader, nullptr);
}

void Gpu::dispatch(VkPipeline pipeline) {
    constexpr VkDeviceSize bytes = 4096;
    const VkBufferCreateInfo bufferInfo{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
                                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkDescriptorBufferInfo buffer{.range = bytes};
    require(vkCreateBuffer(device, &bufferInfo, nullptr, &buffer.buffer));
    // lavapipe's first type of memory is visible to the host, and coherent.
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, bytes, 0};
    VkDeviceMemory memory{};
    require(vkAllocateMemory(device, &allocation, nullptr, &memory));
    require(vkBindBufferMemory(device, buffer.buffer, memory, 0));
    void* mapped = nullptr;
    require(vkMapMemory(device, memory, 0, bytes, 0, &mapped));
    std::memset(mapped, 0, bytes);

    const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandPool pool{};
    require(vkCreateCommandPool(device, &poolInfo, nullptr, &pool));
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands{};
    require(vkAllocateCommandBuffers(device, &one, &commands));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = &buffer};
    vkCmdPushDescriptorSet(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &write);
    vkCmdDispatch(commands, 1, 1, 1);
    require(vkEndCommandBuffer(commands));
    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    require(vkQueueSubmit(queue, 1, &submit, {}));
    require(vkDeviceWaitIdle(device));
    const auto* values = static_cast<const uint32_t*>(mapped);
    std::printf("buffer: %x %x %x %x\n", values[0], values[1], values[2], values[3]);
    vkDestroyCommandPool(device, pool, nullptr);
    vkDestroyBuffer(device, buffer.buffer, nullptr);
    vkFreeMemory(device, memory, nullptr);
}

void Gpu::awaitMessage() {
    for (; messages == 0; std::this_thread::sleep_for(std::chrono::milliseconds(10)))
        require(vkQueueSubmit(queue, 0, nullptr, {}));
}
