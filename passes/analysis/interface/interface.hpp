// What a global variable is to the world outside the shader, and which ones an entry point has.
#pragma once

#include "ir/call_graph.hpp"
#include "passes/analysis/layout/layout.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace muster {

enum class VariableRole : uint8_t {
    Private, ///< One invocation's own, in a function or global.
    Descriptor,
    PushConstants,
    Input,
    Output,
    Shared,
    TaskPayload,
    ShaderRecord,
    IncomingRayPayload,
    IncomingCallableData,
    HitAttributes,
    Other, ///< Such as an outgoing ray payload.
};

/// With the numbers of `VkDescriptorType`. A shader can't tell a dynamic buffer from a plain one.
enum class DescriptorKind : uint32_t {
    Sampler = 0,
    CombinedImageSampler = 1,
    SampledImage = 2,
    StorageImage = 3,
    UniformTexelBuffer = 4,
    StorageTexelBuffer = 5,
    UniformBuffer = 6,
    StorageBuffer = 7,
    InputAttachment = 10,
    AccelerationStructure = 1000150000,
    Tensor = 1000460000,
};

/// As Vulkan spells it, such as "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER".
std::string_view vulkanName(DescriptorKind kind);

struct InterfaceVariable {
    Id variable = Id::None;
    VariableRole role = VariableRole::Private;
    /// What it holds, with all arrays. None for an untyped variable that doesn't say.
    Id type = Id::None;
    /// The same without its outer arrays: one descriptor's block, image or sampler.
    Id element = Id::None;

    /// Nothing unless the role is `Descriptor`, and for a type that Vulkan has no descriptor for.
    std::optional<DescriptorKind> descriptor{};
    uint32_t set = 0;
    std::optional<uint32_t> binding{};

    /// Of the variable or, in a block of built-ins, of the first member.
    std::optional<spv::BuiltIn> builtIn{};
    /// Of the variable or, if it has none, of its block's first member.
    std::optional<uint32_t> location{};
    uint32_t component = 0;
    uint32_t blendIndex = 0;

    /// False if its kind or its declaration forbids it: NonReadable or NonWritable on it, or on all its members.
    bool isReadable = true;
    bool isWritable = true;

    bool isArray() const { return type != element; }
};

/// Of an OpVariable or an OpUntypedVariableKHR.
InterfaceVariable classifyVariable(const Module& module, Id variable);
VariableRole roleOfVariable(const Module& module, Id variable);
std::optional<DescriptorKind> descriptorKindOf(const Module& module, Id variable);

/// Whether a struct is the block of a storage buffer in that class. Before SPIR-V 1.3 they lay in `Uniform`.
bool isStorageBlock(const Module& module, spv::StorageClass storage, Id block);

/// The OpEntryPoint of that name and model, or None.
Id findEntryPoint(const Module& module, spv::ExecutionModel model, std::string_view name);

enum class UnusedVariables : uint8_t { Omit, IncludeListed };

/// The global variables that an entry point uses statically, in Vulkan's sense, in the order of their declarations.
/// Debug information is no use. `IncludeListed` adds those that only its OpEntryPoint names.
std::vector<InterfaceVariable> variablesOfEntryPoint(const Module& module, const CallGraph& graph, Id entryPoint,
                                                     UnusedVariables unused = UnusedVariables::Omit);

/// The shared memory that these variables take, with natural alignment. A driver may pad them further.
uint64_t sharedMemoryBytes(const Module& module, std::span<const InterfaceVariable> variables,
                           const SpecializedValues& values);

} // namespace muster
