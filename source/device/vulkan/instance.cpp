#include "device/vulkan/instance.hpp"

#include "device/errors.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace muster::device {
namespace {

constexpr const char* validationLayer = "VK_LAYER_KHRONOS_validation";
constexpr size_t maxOpenDevices = 4;
constexpr size_t maxErrorBytes = 4096;

void addToLoaderPath(const char* variable, const char* subfolder) {
    const std::string folder = joinPath(MUSTER_VULKAN_DATA, subfolder);
    if (isFolder(folder) && os::environmentVariable(variable).empty()) os::setEnvironmentVariable(variable, folder);
}

int rankOf(const Adapter& adapter) {
    switch (adapter.properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 3;
    default: return 2;
    }
}

} // namespace

Instance& Instance::get(bool validation, const std::set<std::string>& extensions) {
    static auto* const instances = new std::map<std::pair<bool, std::set<std::string>>, Instance*>;
    Instance*& instance = (*instances)[{validation, extensions}];
    if (!instance) instance = new Instance(validation, extensions);
    return *instance;
}

Instance::Instance(bool validation, std::set<std::string> extensions) {
    addToLoaderPath("VK_ADD_DRIVER_FILES", "icd.d");
    addToLoaderPath("VK_ADD_LAYER_PATH", "explicit_layer.d");

    // By default the layers fall silent once a message has come ten times, and later tests would pass.
    const VkBool32 off = VK_FALSE;
    const VkLayerSettingEXT noLimit{validationLayer, "enable_message_limit", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off};
    const VkLayerSettingsCreateInfoEXT settings{
        .sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, .settingCount = 1, .pSettings = &noLimit};
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "muster",
                                        .apiVersion = VK_HEADER_VERSION_COMPLETE};
    if (validation) extensions.insert(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    std::vector<const char*> names;
    for (const std::string& name : extensions) names.push_back(name.c_str());
    const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pNext = validation ? &settings : nullptr,
                                            .pApplicationInfo = &application,
                                            .enabledLayerCount = validation,
                                            .ppEnabledLayerNames = &validationLayer,
                                            .enabledExtensionCount = countOf(names),
                                            .ppEnabledExtensionNames = names.data()};
    VkInstance instance = VK_NULL_HANDLE;
    const VkResult result = vk().CreateInstance(&instanceInfo, nullptr, &instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        throw Refusal(RuleId::MissingLibrary, "the Khronos validation layers aren't installed",
                      "install them or run tools/setup, or leave out --validation");
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return;
    require(result, "start");

    if (validation) {
        const VkDebugUtilsMessengerCreateInfoEXT messengerInfo{
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            .pfnUserCallback = [](VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                  const VkDebugUtilsMessengerCallbackDataEXT* data, void* user) -> VkBool32 {
                auto& self = *static_cast<Instance*>(user);
                const std::scoped_lock lock(self.errorsMutex);
                if (self.errors.size() < maxErrorBytes)
                    self.errors += fmt::format("\n{}: {}", data->pMessageIdName ? data->pMessageIdName : "error",
                                               trim(data->pMessage));
                return VK_FALSE;
            },
            .pUserData = this};
        const auto createMessenger = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
            vk().GetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
        VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
        require(createMessenger(instance, &messengerInfo, nullptr, &messenger), "listen to the validation layers");
    }

    for (VkPhysicalDevice device : enumerate<VkPhysicalDevice>(vk().EnumeratePhysicalDevices, instance))
        all.emplace_back(device);
    std::erase_if(all, [](const Adapter& adapter) {
        return adapter.properties.apiVersion < VK_API_VERSION_1_1 || adapter.queue.queueCount == 0;
    });
    std::stable_sort(all.begin(), all.end(), [](const Adapter& a, const Adapter& b) { return rankOf(a) < rankOf(b); });
}

const Adapter& Instance::select(const std::string& selector) const {
    if (all.empty())
        throw Refusal(
            RuleId::NoDevice, "there is no Vulkan 1.1 device",
            "install a GPU driver, or run tools/setup to get lavapipe, which runs on the CPU; compute scripts "
            "also run with --device reference");
    const std::string wanted = lowerCase(selector);
    const bool isIndex = !wanted.empty() && wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == wanted.npos;
    std::string known;
    for (size_t index = 0; index < all.size(); ++index) {
        const DeviceInfo& info = all[index].info;
        const std::string names = lowerCase(info.name) + (info.isLavapipe ? " lavapipe" : "");
        if (isIndex ? wanted == std::to_string(index) : names.find(wanted) != names.npos) return all[index];
        known += fmt::format("{}{} for {}", index ? ", " : "", index, info.name);
    }
    throw Refusal(RuleId::NoDevice, fmt::format("no device matches '{}'", selector),
                  "give 'reference', a part of a device's name, or its index: " + known);
}

Device& Instance::open(const Adapter& adapter, const Extras& extras) {
    std::erase_if(devices, [](const auto& device) { return !device->isUsable(); });
    errors.clear();
    const auto found = std::find_if(devices.begin(), devices.end(), [&](const auto& device) {
        return &device->adapter == &adapter && device->extras == extras;
    });
    if (found != devices.end()) {
        std::rotate(found, found + 1, devices.end());
    } else {
        if (devices.size() == maxOpenDevices) devices.erase(devices.begin());
        devices.push_back(std::make_unique<Device>(*this, adapter, extras));
    }
    return *devices.back();
}

void Instance::requireNoErrors() {
    const std::scoped_lock lock(errorsMutex);
    if (!errors.empty()) throw DeviceError("the validation layers report:" + std::exchange(errors, {}));
}

} // namespace muster::device
