// An instance and a device, and each way to hand them a shader. Everything is destroyed again, so that the validation
// layers have nothing to say.
#pragma once

#include <vulkan/vulkan.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// What the application says of the shaders that it makes next.
struct Choices {
    std::map<uint32_t, uint32_t> constants;
    std::string entry = "main";
    std::string moduleName;
    std::string pipelineName;
    bool isInline = false;
    bool requiresSubgroupSize = false;
    bool dispatches = false; ///< Runs one workgroup of each compute pipeline, and prints the start of its buffer.
};

class Gpu {
public:
    explicit Gpu(bool withMessenger);
    ~Gpu();
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    /// The stage of each file is the extension before ".spv". Any thread may call these.
    void makeUnusedModule(const std::string& file, const Choices& choices);
    void makeComputePipelines(const std::vector<std::string>& files, const Choices& choices);
    void makeGraphicsPipeline(const std::vector<std::string>& files, const Choices& choices, bool fromLibraries);
    void makeRayTracingPipeline(const std::string& file, const Choices& choices);
    void makeShaderObject(const std::string& file, const Choices& choices, bool againFromBinary);

    /// Submits nothing, again and again, until the messenger has been called.
    void awaitMessage();

private:
    class Stage;

    template <class Function>
    Function find(const char* function) const {
        return reinterpret_cast<Function>(vkGetDeviceProcAddr(device, function));
    }
    void makeInstance(bool withMessenger);
    void makeDevice();
    void name(VkObjectType type, const void* handle, const std::string& text) const;
    void dispatch(VkPipeline pipeline);

    VkInstance instance{};
    VkDebugUtilsMessengerEXT messenger{};
    VkDevice device{};
    VkQueue queue{};
    VkDescriptorSetLayout setLayout{};
    VkPipelineLayout layout{};
    uint32_t subgroupSize = 0;
    std::atomic<int> messages = 0;
};
