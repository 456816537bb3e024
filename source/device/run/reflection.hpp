#pragma once

#include <muster/muster.hpp>

#include <vulkan/vulkan_core.h>

namespace muster::device {

struct UsedBinding {
    uint32_t set = 0;
    uint32_t binding = 0;
    /// Never a dynamic type, which a shader can't tell apart. Nothing for a type that scripts can't bind.
    std::optional<VkDescriptorType> type{};
    uint32_t count = 1; ///< 1 also for an array whose length isn't fixed.
};

/// What one entry point asks of the device and of its pipeline.
struct Reflection {
    bool hasEntryPoint = false;
    uint32_t minorVersion = 0;
    std::vector<uint32_t> capabilities{};
    std::vector<std::string> extensions{};
    std::vector<UsedBinding> bindings{};
    bool usesPushConstants = false;
    bool usesMusterApi = false; ///< It has one of the specialization constants that muster replaces.
};

/// Reads the words alone, apart from the compiler's IR, so that untouched shaders really are.
Reflection reflect(std::span<const uint32_t> words, Stage stage, std::string_view entry);

} // namespace muster::device
