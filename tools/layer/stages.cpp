#include "tools/layer/stages.hpp"

#include <cstring>

namespace muster::layer {
namespace {

constexpr uint32_t spirv16 = 0x10600;

const VkShaderModuleCreateInfo* inlineModuleOf(const StageInfo& stage) {
    if (stage.module != VK_NULL_HANDLE) return nullptr;
    return findInChain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

/// Of the structures that may extend a stage; 0 for any other.
size_t sizeOfLink(VkStructureType type) {
    switch (type) {
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO: return sizeof(VkShaderModuleCreateInfo);
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT: return sizeof(VkDebugUtilsObjectNameInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT: return sizeof(VkPipelineRobustnessCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO:
        return sizeof(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT:
        return sizeof(VkPipelineShaderStageModuleIdentifierCreateInfoEXT);
    case VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT:
        return sizeof(VkShaderModuleValidationCacheCreateInfoEXT);
    default: return 0;
    }
}

std::vector<live::Constant> constantsOf(const VkSpecializationInfo* info) {
    std::vector<live::Constant> constants;
    if (info == nullptr) return constants;
    for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
        // An entry that the shader has no constant for may have any size.
        if (entry.size == 0 || entry.size > sizeof(uint64_t) || entry.offset + entry.size > info->dataSize) continue;
        live::Constant& constant = constants.emplace_back(live::Constant{.id = entry.constantID});
        std::memcpy(&constant.bits, static_cast<const char*>(info->pData) + entry.offset, entry.size);
    }
    return constants;
}

/// The driver has a choice only if the application gives it one, by a flag or by SPIR-V 1.6.
std::vector<uint32_t> subgroupSizesOf(const Device& device, const void* chain, bool mayVary) {
    if (const auto* required = findInChain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
            chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO))
        return {required->requiredSubgroupSize};
    const auto [usual, least, most] = device.subgroupSizes;
    std::vector<uint32_t> sizes;
    for (uint32_t size = mayVary ? least : usual; size != 0 && size <= (mayVary ? most : usual); size *= 2)
        sizes.push_back(size);
    return sizes;
}

bool isLibrary(const VkGraphicsPipelineCreateInfo& info) {
    const auto* wide = findInChain<VkPipelineCreateFlags2CreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return ((wide ? wide->flags : info.flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
}

bool holdsShaders(const VkGraphicsPipelineCreateInfo& info) {
    if (const auto* part = findInChain<VkGraphicsPipelineLibraryCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT))
        return (part->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)) != 0;
    const auto* linked =
        findInChain<VkPipelineLibraryCreateInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    return !isLibrary(info) && (linked == nullptr || linked->libraryCount == 0);
}

} // namespace

Device::Module storeCode(Client& client, const void* code, size_t size) {
    Device::Module module{.hash = client.storeModule({static_cast<const char*>(code), size})};
    if (size >= 2 * sizeof(uint32_t)) module.spirvVersion = static_cast<const uint32_t*>(code)[1];
    return module;
}

std::span<const StageInfo> stagesOf(const VkComputePipelineCreateInfo& info) { return {&info.stage, 1}; }

std::span<const StageInfo> stagesOf(const VkGraphicsPipelineCreateInfo& info) {
    return {info.pStages, holdsShaders(info) ? info.stageCount : 0};
}

std::span<const StageInfo> stagesOf(const VkRayTracingPipelineCreateInfoKHR& info) {
    return {info.pStages, info.stageCount};
}

live::Shader describeShader(Device& device, Client& client, const StageInfo& stage) {
    Device::Module module;
    if (const VkShaderModuleCreateInfo* code = inlineModuleOf(stage)) {
        module = storeCode(client, code->pCode, code->codeSize);
    } else {
        const std::lock_guard lock(device.mutex);
        if (const auto known = device.modules.find(numberOf(stage.module)); known != device.modules.end())
            module = known->second;
    }
    const auto* named =
        findInChain<VkDebugUtilsObjectNameInfoEXT>(stage.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    const bool mayVary = module.spirvVersion >= spirv16 ||
                         (stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT) != 0;
    return {.module = module.hash,
            .moduleName = named && named->pObjectName ? named->pObjectName : module.name,
            .entry = stage.pName ? stage.pName : "",
            .stage = stage.stage,
            .constants = constantsOf(stage.pSpecializationInfo),
            .subgroupSizes = subgroupSizesOf(device, stage.pNext, mayVary)};
}

live::Shader describeShader(Device& device, Client& client, const VkShaderCreateInfoEXT& info) {
    if (info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) return {.stage = info.stage};
    const Device::Module module = storeCode(client, info.pCode, info.codeSize);
    const bool mayVary =
        module.spirvVersion >= spirv16 || (info.flags & VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT) != 0;
    return {.module = module.hash,
            .entry = info.pName ? info.pName : "",
            .stage = info.stage,
            .constants = constantsOf(info.pSpecializationInfo),
            .subgroupSizes = subgroupSizesOf(device, info.pNext, mayVary)};
}

bool canReplaceCode(const StageInfo& stage) {
    const void* code = inlineModuleOf(stage);
    for (const auto* link = static_cast<const VkBaseInStructure*>(stage.pNext); code != nullptr && link != code;
         link = link->pNext)
        if (sizeOfLink(link->sType) == 0) return false;
    return true;
}

Replacements::~Replacements() {
    for (VkShaderModule module : modules) device.next.DestroyShaderModule(device.handle, module, nullptr);
}

void* Replacements::keep(const void* bytes, size_t size) {
    return std::memcpy(blocks.emplace_back(size / sizeof(uint64_t) + 1).data(), bytes, size);
}

void Replacements::replaceCode(StageInfo& stage, const std::string& code) {
    const auto* words = static_cast<const uint32_t*>(keep(code.data(), code.size()));
    if (stage.module != VK_NULL_HANDLE) {
        const VkShaderModuleCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size(), .pCode = words};
        VkShaderModule& module = modules.emplace_back();
        if (device.next.CreateShaderModule(device.handle, &info, nullptr, &module) == VK_SUCCESS)
            stage.module = module;
        else
            modules.pop_back();
        return;
    }
    // The application's chain is read-only, so it is copied as far as the module.
    const auto copyOf = [&](const void* link) {
        return static_cast<VkBaseOutStructure*>(
            keep(link, sizeOfLink(static_cast<const VkBaseInStructure*>(link)->sType)));
    };
    VkBaseOutStructure* link = copyOf(stage.pNext);
    stage.pNext = link;
    for (; link->sType != VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO; link = link->pNext)
        link->pNext = copyOf(link->pNext);
    auto& module = *reinterpret_cast<VkShaderModuleCreateInfo*>(link);
    module.codeSize = code.size();
    module.pCode = words;
}

void Replacements::replaceCode(VkShaderCreateInfoEXT& info, const std::string& code) {
    info.pCode = keep(code.data(), code.size());
    info.codeSize = code.size();
}

} // namespace muster::layer
