#include "device/vulkan/api.hpp"

#include "device/errors.hpp"
#include "device/registry/registry.hpp"
#include "support/os.hpp"

#include <fmt/format.h>

namespace muster::device {

const Api& vk() {
    static const Api api = [] {
        const os::SharedLibrary loader(os::conventions.vulkanLoader, "install the Vulkan loader, or run tools/setup");
#define MUSTER_LOAD(name) loader.function<std::remove_pointer_t<PFN_vk##name>>("vk" #name),
        return Api{MUSTER_VULKAN_FUNCTIONS(MUSTER_LOAD)};
#undef MUSTER_LOAD
    }();
    return api;
}

void require(VkResult result, const char* doing) {
    if (result >= VK_SUCCESS) return;
    throw DeviceError(fmt::format("the driver failed to {}: {} ({})", doing,
                                  registry::enumerantName("VK_ERROR_", result), static_cast<int>(result)));
}

} // namespace muster::device
