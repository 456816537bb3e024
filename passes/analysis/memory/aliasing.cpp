#include "passes/analysis/memory/aliasing.hpp"

#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/interface.hpp"

namespace muster::analysis {

// A variable's region is its id, and the first ids are no variables.
constexpr uint64_t sharedBlocksRegion = indexOf(Id::Functions);
constexpr uint64_t addressedRegion = Allocation::firstDeviceRegion | uint64_t{1} << 62;

bool isReadOnlyBlock(const Module& module, Id variable) {
    if (module.op(variable) != OpVariable) return false;
    const spv::StorageClass storage = storageClassOf(module, variable);
    if (storage != spv::StorageClass::Uniform) return storage == spv::StorageClass::PushConstant;
    return !isStorageBlock(module, storage, innermostPointee(module, variable)) &&
           !hasDecoration(module, variable, spv::Decoration::Aliased);
}

Space spaceOf(const Module& module, Id pointerOrImage) {
    if (!isPointer(module, pointerOrImage)) return Space::Image;
    using enum spv::StorageClass;
    switch (storageClassOf(module, pointerOrImage)) {
    case Function:
    case Private: return Space::Local;
    case Input: return Space::Input;
    case PushConstant:
    case UniformConstant: return Space::Constant;
    case Uniform: return isReadOnlyBlock(module, basePointer(module, pointerOrImage)) ? Space::Constant : Space::Buffer;
    case Workgroup:
    case TaskPayloadWorkgroupEXT: return Space::Shared;
    case Output: return Space::Output;
    case StorageBuffer:
    case PhysicalStorageBuffer: return Space::Buffer;
    case Image: return Space::Image;
    default: return Space::Other;
    }
}

Allocation allocationOf(const Module& module, Space space, Id root, AliasPolicy policy) {
    const uint64_t wholeSpace = isOnDevice(space) ? Allocation::wholeDevice : static_cast<uint64_t>(space);
    const bool areSeparate = policy == AliasPolicy::BindingsAreSeparate;
    if (!isVariable(module.op(root)))
        return {wholeSpace, areSeparate && isAddressType(module, module.type(root)) ? addressedRegion : wholeSpace};

    Allocation found{wholeSpace, wholeSpace, indexOf(root)};
    if (!isOnDevice(space)) {
        const Id type = space == Space::Shared ? innermostPointee(module, root) : root;
        const bool isBlock = type == Id::None || hasDecoration(module, type, spv::Decoration::Block);
        found.region = isBlock ? sharedBlocksRegion : indexOf(root);
    } else if (!areSeparate || hasDecoration(module, root, spv::Decoration::Aliased)) {
        for (view::ArrayType array{module, pointeeOf(module, root)}; array; array = {module, array.element()})
            ++found.overlappingLevels;
    } else if (const auto binding = decorationValue(module, root, spv::Decoration::Binding)) {
        // One descriptor has one kind, though HLSL's t0 and u0 may get one binding.
        const auto kind = static_cast<uint64_t>(descriptorKindOf(module, root).value_or(DescriptorKind::StorageBuffer));
        const uint64_t set = decorationValue(module, root, spv::Decoration::DescriptorSet).value_or(0);
        found.region = Allocation::firstDeviceRegion | (kind & 0xF) << 56 | (set & 0xFFFFFF) << 32 | *binding;
    }
    return found;
}

} // namespace muster::analysis
