#include "device/vulkan/limits.hpp"

#include "device/errors.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/locations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>

namespace muster::device {
namespace {

using Limits = VkPhysicalDeviceLimits;

// The limit's own name goes into the message.
#define MUSTER_WITHIN(value, limit) requireWithinLimit(value, limits.limit, #limit)

void requireBindingsWithin(const Limits& limits, const Script& script, const Pipeline& pipeline) {
    if (!pipeline.bindings.empty()) MUSTER_WITHIN(pipeline.bindings.back().set + 1, maxBoundDescriptorSets);
    if (pipeline.pushConstants)
        MUSTER_WITHIN(script.buffers[*pipeline.pushConstants].bytes.size(), maxPushConstantsSize);

    std::map<VkDescriptorType, uint64_t> counts;
    for (const Binding& binding : pipeline.bindings) counts[binding.type] += binding.descriptors.size();
    const auto sum = [&](std::initializer_list<VkDescriptorType> types) {
        uint64_t total = 0;
        for (const VkDescriptorType type : types) total += counts[type];
        return total;
    };
    const uint64_t samplers = sum({VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER});
    const uint64_t uniforms = sum({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC});
    const uint64_t buffers = sum({VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC});
    const uint64_t textures = sum({VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                   VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER});
    const uint64_t images = sum({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER});
    const uint64_t colors = pipeline.graphics ? pipeline.graphics->colors.size() : 0;
    // Every stage of the pipeline sees every binding.
    MUSTER_WITHIN(samplers, maxPerStageDescriptorSamplers);
    MUSTER_WITHIN(uniforms, maxPerStageDescriptorUniformBuffers);
    MUSTER_WITHIN(buffers, maxPerStageDescriptorStorageBuffers);
    MUSTER_WITHIN(textures, maxPerStageDescriptorSampledImages);
    MUSTER_WITHIN(images, maxPerStageDescriptorStorageImages);
    MUSTER_WITHIN(uniforms + buffers + textures + images + colors, maxPerStageResources);
    MUSTER_WITHIN(samplers, maxDescriptorSetSamplers);
    MUSTER_WITHIN(samplers, maxSamplerAllocationCount);
    MUSTER_WITHIN(uniforms, maxDescriptorSetUniformBuffers);
    MUSTER_WITHIN(buffers, maxDescriptorSetStorageBuffers);
    MUSTER_WITHIN(textures, maxDescriptorSetSampledImages);
    MUSTER_WITHIN(images, maxDescriptorSetStorageImages);
    MUSTER_WITHIN(counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC], maxDescriptorSetUniformBuffersDynamic);
    MUSTER_WITHIN(counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC], maxDescriptorSetStorageBuffersDynamic);
}

void requireStateWithin(const Limits& limits, const GraphicsState& state) {
    MUSTER_WITHIN(state.colors.rbegin()->first + 1, maxColorAttachments);
    MUSTER_WITHIN(state.size.width, maxFramebufferWidth);
    MUSTER_WITHIN(state.size.height, maxFramebufferHeight);
    MUSTER_WITHIN(state.vertexInputs.size(), maxVertexInputBindings);
    for (const auto& [location, input] : state.vertexInputs) {
        MUSTER_WITHIN(location + uint64_t{1}, maxVertexInputAttributes);
        MUSTER_WITHIN(input.stride, maxVertexInputBindingStride);
    }
    const VkViewport viewport = state.viewportOrWhole();
    const auto pixels = [](float length) {
        return static_cast<uint64_t>(std::min(std::ceil(std::abs(length)), 1e18F));
    };
    MUSTER_WITHIN(pixels(viewport.width), maxViewportDimensions[0]);
    MUSTER_WITHIN(pixels(viewport.height), maxViewportDimensions[1]);
    for (const float edge : {viewport.x, viewport.y, viewport.x + viewport.width, viewport.y + viewport.height})
        if (edge < limits.viewportBoundsRange[0] || edge > limits.viewportBoundsRange[1])
            throw Unsupported(fmt::format("a viewportBoundsRange that includes {} (it has {} to {})", edge,
                                          limits.viewportBoundsRange[0], limits.viewportBoundsRange[1]));
}

/// What a stage's inputs, or its outputs, take.
struct InterfaceSize {
    uint64_t components = 0; ///< Four for each location up to the last one.
    uint64_t patchComponents = 0;
    uint64_t scalars = 0; ///< Of one vertex, built-ins included.
    uint64_t clipDistances = 0;
    uint64_t cullDistances = 0;
    uint64_t sampleMaskWords = 0;

    InterfaceSize(const CompiledStage& stage, VariableRole role) {
        const Module& module = *stage.module;
        for (const InterfaceVariable& each : stage.variables) {
            if (each.role != role) continue;
            uint64_t& end = isPerPatch(module, each) ? patchComponents : components;
            for (const LocationRange& range : locationsOf(module, stage.layout, each, stage.model)) {
                end = std::max(end, 4 * (uint64_t{range.first} + range.count));
                if (!isPerPatch(module, each)) scalars += stage.layout.size(range.type) / 4;
            }
            const Id type = typePerVertex(module, each, stage.model);
            const view::StructType block{module, type};
            if (each.builtIn && !block) addBuiltIn(*each.builtIn, stage.layout.size(type) / 4);
            for (uint32_t member = 0; each.builtIn && block && member < block.members().size(); ++member)
                if (const view::Decoration link{module,
                                                findMemberDecoration(module, type, member, spv::Decoration::BuiltIn)})
                    addBuiltIn(link.value<spv::BuiltIn>(), stage.layout.size(block.member(member)) / 4);
        }
    }

    void addBuiltIn(spv::BuiltIn builtIn, uint64_t words) {
        if (builtIn == spv::BuiltIn::Position) scalars += words;
        if (builtIn == spv::BuiltIn::ClipDistance) clipDistances = words;
        if (builtIn == spv::BuiltIn::CullDistance) cullDistances = words;
        if (builtIn == spv::BuiltIn::SampleMask) sampleMaskWords = words;
    }
};

void requireDistancesWithin(const Limits& limits, const Module& module, const InterfaceSize& size) {
    // Front ends declare one of each in every block of built-ins, but the capability only if it is used.
    const uint64_t clips = hasCapability(module, spv::Capability::ClipDistance) ? size.clipDistances : 0;
    const uint64_t culls = hasCapability(module, spv::Capability::CullDistance) ? size.cullDistances : 0;
    MUSTER_WITHIN(clips, maxClipDistances);
    MUSTER_WITHIN(culls, maxCullDistances);
    MUSTER_WITHIN(clips + culls, maxCombinedClipAndCullDistances);
    MUSTER_WITHIN(size.sampleMaskWords, maxSampleMaskWords);
}

void requireGraphicsStageWithin(const Limits& limits, const GraphicsState& state, const CompiledStage& stage) {
    const InterfaceSize inputs(stage, VariableRole::Input);
    const InterfaceSize outputs(stage, VariableRole::Output);
    requireDistancesWithin(limits, *stage.module, inputs);
    requireDistancesWithin(limits, *stage.module, outputs);
    const uint64_t vertices = stage.modeValue(spv::ExecutionMode::OutputVertices);
    switch (stage.model) {
    case spv::ExecutionModel::Vertex:
        MUSTER_WITHIN(inputs.components / 4, maxVertexInputAttributes);
        MUSTER_WITHIN(outputs.components, maxVertexOutputComponents);
        break;
    case spv::ExecutionModel::TessellationControl:
        MUSTER_WITHIN(std::max<uint64_t>(vertices, state.patchControlPoints), maxTessellationPatchSize);
        MUSTER_WITHIN(inputs.components, maxTessellationControlPerVertexInputComponents);
        MUSTER_WITHIN(outputs.components, maxTessellationControlPerVertexOutputComponents);
        MUSTER_WITHIN(outputs.patchComponents, maxTessellationControlPerPatchOutputComponents);
        MUSTER_WITHIN(outputs.scalars * vertices, maxTessellationControlTotalOutputComponents);
        break;
    case spv::ExecutionModel::TessellationEvaluation:
        MUSTER_WITHIN(vertices, maxTessellationPatchSize);
        MUSTER_WITHIN(inputs.components, maxTessellationEvaluationInputComponents);
        MUSTER_WITHIN(outputs.components, maxTessellationEvaluationOutputComponents);
        break;
    case spv::ExecutionModel::Geometry:
        MUSTER_WITHIN(stage.modeValue(spv::ExecutionMode::Invocations), maxGeometryShaderInvocations);
        MUSTER_WITHIN(vertices, maxGeometryOutputVertices);
        MUSTER_WITHIN(inputs.components, maxGeometryInputComponents);
        MUSTER_WITHIN(outputs.components, maxGeometryOutputComponents);
        MUSTER_WITHIN(outputs.scalars * vertices, maxGeometryTotalOutputComponents);
        break;
    default: {
        MUSTER_WITHIN(inputs.components, maxFragmentInputComponents);
        MUSTER_WITHIN(outputs.components / 4, maxFragmentOutputAttachments);
        uint64_t written = 0;
        for (const InterfaceVariable& each : stage.variables) {
            if (each.blendIndex == 1) MUSTER_WITHIN(outputs.components / 4, maxFragmentDualSrcAttachments);
            if (each.isWritable && (each.descriptor || each.location))
                written += each.isArray() ? stage.layout.count(each.type).value_or(1) : 1;
        }
        MUSTER_WITHIN(written, maxFragmentCombinedOutputResources);
    }
    }
}

void requireWorkgroupWithin(const Limits& limits, const CompiledStage& stage) {
    MUSTER_WITHIN(stage.workgroupSize[0], maxComputeWorkGroupSize[0]);
    MUSTER_WITHIN(stage.workgroupSize[1], maxComputeWorkGroupSize[1]);
    MUSTER_WITHIN(stage.workgroupSize[2], maxComputeWorkGroupSize[2]);
    MUSTER_WITHIN(stage.invocations(), maxComputeWorkGroupInvocations);
    MUSTER_WITHIN(sharedMemoryBytes(*stage.module, stage.variables, stage.values), maxComputeSharedMemorySize);
}

#undef MUSTER_WITHIN

void requireTexelOffsetsWithin(const Limits& limits, const CompiledStage& stage) {
    const Module& module = *stage.module;
    const auto requireOffset = [&](Id vector, bool isGather) {
        const int64_t least = isGather ? limits.minTexelGatherOffset : limits.minTexelOffset;
        const int64_t most = isGather ? limits.maxTexelGatherOffset : limits.maxTexelOffset;
        for (uint32_t axis = 0; axis < componentCount(module, module.type(vector)); ++axis) {
            const int64_t offset =
                signExtend(stage.values.component(vector, axis).value_or(0), bitWidth(module, module.type(vector)));
            if (offset < least || offset > most)
                throw Unsupported(fmt::format("a {}Texel{}Offset of {} (it has {})", offset < least ? "min" : "max",
                                              isGather ? "Gather" : "", offset, offset < least ? least : most));
        }
    };
    stage.forEachInstruction([&](Id inst) {
        const view::ImageAccess access{module, inst};
        if (!access) return;
        if (access.operands().offset() != Id::None) requireOffset(access.operands().offset(), access.isGather());
        if (const view::CompositeConstruct four{module, access.operands().offsets()})
            for (const Id offset : four.parts()) requireOffset(offset, true);
    });
}

} // namespace

void requirePipelineWithinLimits(const Adapter& adapter, const Script& script, const Pipeline& pipeline,
                                 std::span<const CompiledStage> stages) {
    const Limits& limits = adapter.properties.limits;
    requireBindingsWithin(limits, script, pipeline);
    if (pipeline.graphics) requireStateWithin(limits, *pipeline.graphics);
    for (const CompiledStage& stage : stages) {
        if (pipeline.graphics)
            requireGraphicsStageWithin(limits, *pipeline.graphics, stage);
        else
            requireWorkgroupWithin(limits, stage);
        requireTexelOffsetsWithin(limits, stage);
    }
}

} // namespace muster::device
