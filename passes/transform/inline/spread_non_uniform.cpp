#include "passes/transform/inline/spread_non_uniform.hpp"

#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/interface.hpp"

#include <optional>

namespace muster {
namespace {

std::optional<spv::Capability> nonUniformIndexingOf(DescriptorKind kind) {
    using enum spv::Capability;
    switch (kind) {
    case DescriptorKind::Sampler:
    case DescriptorKind::CombinedImageSampler:
    case DescriptorKind::SampledImage: return SampledImageArrayNonUniformIndexing;
    case DescriptorKind::StorageImage: return StorageImageArrayNonUniformIndexing;
    case DescriptorKind::UniformTexelBuffer: return UniformTexelBufferArrayNonUniformIndexing;
    case DescriptorKind::StorageTexelBuffer: return StorageTexelBufferArrayNonUniformIndexing;
    case DescriptorKind::UniformBuffer: return UniformBufferArrayNonUniformIndexing;
    case DescriptorKind::StorageBuffer: return StorageBufferArrayNonUniformIndexing;
    case DescriptorKind::InputAttachment: return InputAttachmentArrayNonUniformIndexing;
    case DescriptorKind::Tensor: return StorageTensorArrayNonUniformIndexingARM;
    case DescriptorKind::AccelerationStructure: break;
    }
    return std::nullopt;
}

bool isDescriptorArray(const Module& module, Id variable) {
    return hasDecoration(module, variable, spv::Decoration::Binding) &&
           view::ArrayType{module, pointeeOf(module, variable)};
}

/// A device indexes descriptors by a value that varies only if the module declares that, for their kind.
void markNonUniform(Module& module, Id resource) {
    if (hasDecoration(module, resource, spv::Decoration::NonUniform)) return;
    decorate(module, resource, {spv::Decoration::NonUniform});
    const Id variable = basePointer(module, pointerBehind(module, resource));
    if (!isDescriptorArray(module, variable)) return;
    const auto kind = descriptorKindOf(module, variable);
    if (const auto capability = kind ? nonUniformIndexingOf(*kind) : std::nullopt) addCapability(module, *capability);
}

} // namespace

void spreadNonUniform(Module& module) {
    const auto isMarked = [&](Id value) { return hasDecoration(module, value, spv::Decoration::NonUniform); };
    const auto isResource = [&](Id value) {
        return isLogicalPointer(module, value) || isHandleType(module, module.type(value));
    };
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.type(inst) == Id::None || !isResource(inst)) return;
            const view::AccessChain chain{module, inst};
            bool varies = chain && !chain.indices().empty() && isDescriptorArray(module, chain.base()) &&
                          isMarked(chain.indices().front());
            module.forEachArg(inst, [&](Id arg) { varies |= isMarked(arg) && isResource(arg); });
            if (varies) markNonUniform(module, inst);
        });
    }
}

} // namespace muster
