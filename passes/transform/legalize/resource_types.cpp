#include "passes/transform/legalize/resource_types.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <string>

namespace muster {
namespace {

bool misusesResource(const Module& module, const IdSet& resourceTypes, Id inst) {
    if (const view::Store store{module, inst}) return resourceTypes.contains(module.type(store.value()));
    if (const view::CopyMemory copy{module, inst}) return resourceTypes.contains(pointeeOf(module, copy.target()));
    if (!resourceTypes.contains(module.type(inst))) return false;
    const Op op = module.op(inst);
    if (op == OpPhi) return module.op(module.type(inst)) != OpTypeAccelerationStructureKHR;
    return op == OpSelect || op == OpCompositeConstruct || op == OpCompositeInsert || op == OpCompositeExtract;
}

template <class Predicate>
Id firstInstructionThat(const Module& module, Predicate&& holds) {
    for (const Id function : module.children(Id::Functions))
        for (const Id block : module.blocks(function))
            for (const Id inst : module.children(block))
                if (holds(inst)) return inst;
    return Id::None;
}

Id firstResourceStore(const Module& module, const IdSet& resourceTypes) {
    return firstInstructionThat(
        module, [&](Id inst) { return module.type(inst) == Id::None && misusesResource(module, resourceTypes, inst); });
}

} // namespace

IdSet findResourceTypes(const Module& module) {
    const bool handlesAreValues = hasCapability(module, spv::Capability::BindlessTextureNV);
    const bool pointersAreValues = hasCapability(module, spv::Capability::VariablePointers) ||
                                   hasCapability(module, spv::Capability::VariablePointersStorageBuffer);
    IdSet found;
    for (const Id type : module.children(Id::Globals)) {
        bool holds = false;
        if (const view::ArrayType array{module, type})
            holds = found.contains(array.element());
        else if (const view::StructType structure{module, type})
            holds = std::ranges::any_of(structure.members(), [&](Id member) { return found.contains(member); });
        else if (isPointerType(module, type))
            holds = !pointersAreValues && !isAddressType(module, type);
        else
            holds = !handlesAreValues && isHandleType(module, type);
        if (holds) found.insert(type);
    }
    return found;
}

bool storesResources(const Module& module) {
    const IdSet resourceTypes = findResourceTypes(module);
    bool hasPlaceForOne = false;
    for (const Id type : module.children(Id::Globals)) {
        const view::PointerType pointer{module, type};
        hasPlaceForOne |= pointer && resourceTypes.contains(pointer.pointee()) &&
                          pointer.storageClass() != spv::StorageClass::UniformConstant;
    }
    return hasPlaceForOne && firstResourceStore(module, resourceTypes) != Id::None;
}

Id findIllegalResourceUse(const Module& module) {
    const IdSet resourceTypes = findResourceTypes(module);
    const Id store = firstResourceStore(module, resourceTypes);
    if (store != Id::None) return store;
    return firstInstructionThat(module, [&](Id inst) { return misusesResource(module, resourceTypes, inst); });
}

void refuseIllegalResourceUse(const Module& module) {
    const Id inst = findIllegalResourceUse(module);
    if (inst == Id::None) return;
    const bool isStore = module.type(inst) == Id::None;
    throw Refusal(RuleId::InvalidSpirv,
                  std::string(isStore ? "a resource is stored in a local array that is indexed at run time"
                                      : "different resources are chosen between at run time") +
                      ", but in Vulkan each access must name one resource variable",
                  "declare the resources as one global array and index that, make the access in each branch, or mark "
                  "the loop that indexes them with [unroll]",
                  locate(module, inst));
}

} // namespace muster
