#include "passes/analysis/interface/interface.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>

namespace muster {
namespace {

Id heldType(const Module& module, Id variable) { return view::Variable{module, variable}.dataType(); }

DescriptorKind kindOfImage(view::ImageType image, bool isCombined) {
    const spv::Dim dimension = image.dim();
    const bool isStorage = image.isStorage();
    if (dimension == spv::Dim::SubpassData) return DescriptorKind::InputAttachment;
    if (dimension == spv::Dim::Buffer)
        return isStorage ? DescriptorKind::StorageTexelBuffer : DescriptorKind::UniformTexelBuffer;
    if (isCombined) return DescriptorKind::CombinedImageSampler;
    return isStorage ? DescriptorKind::StorageImage : DescriptorKind::SampledImage;
}

bool isDeclaredThroughout(const Module& module, const InterfaceVariable& found, spv::Decoration kind) {
    if (hasDecoration(module, found.variable, kind)) return true;
    if (module.op(found.element) != OpTypeStruct || module.count(found.element) == 0) return false;
    std::vector<bool> isDecorated(module.count(found.element));
    for (Id link = module[found.element].decorations; link != Id::None; link = module[link].decorations)
        if (const view::Decoration each{module, link};
            each.isOfMember() && each.kind() == kind && each.member() < isDecorated.size())
            isDecorated[each.member()] = true;
    return std::ranges::find(isDecorated, false) == isDecorated.end();
}

bool canBeWritten(const InterfaceVariable& found) {
    using enum VariableRole;
    if (found.descriptor)
        return found.descriptor == DescriptorKind::StorageBuffer || found.descriptor == DescriptorKind::StorageImage ||
               found.descriptor == DescriptorKind::StorageTexelBuffer || found.descriptor == DescriptorKind::Tensor;
    return found.role != PushConstants && found.role != Input && found.role != ShaderRecord;
}

std::optional<uint32_t> ownOrFirstMembers(const Module& module, const InterfaceVariable& found, spv::Decoration kind) {
    if (const auto own = decorationValue(module, found.variable, kind)) return own;
    const Id link = findMemberDecoration(module, found.element, 0, kind);
    return link != Id::None ? std::optional(view::Decoration{module, link}.value()) : std::nullopt;
}

} // namespace

std::string_view vulkanName(DescriptorKind kind) {
    switch (kind) {
    case DescriptorKind::Sampler: return "VK_DESCRIPTOR_TYPE_SAMPLER";
    case DescriptorKind::CombinedImageSampler: return "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER";
    case DescriptorKind::SampledImage: return "VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE";
    case DescriptorKind::StorageImage: return "VK_DESCRIPTOR_TYPE_STORAGE_IMAGE";
    case DescriptorKind::UniformTexelBuffer: return "VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER";
    case DescriptorKind::StorageTexelBuffer: return "VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER";
    case DescriptorKind::UniformBuffer: return "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER";
    case DescriptorKind::StorageBuffer: return "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER";
    case DescriptorKind::InputAttachment: return "VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT";
    case DescriptorKind::AccelerationStructure: return "VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR";
    case DescriptorKind::Tensor: return "VK_DESCRIPTOR_TYPE_TENSOR_ARM";
    }
    return {};
}

VariableRole roleOfVariable(const Module& module, Id variable) {
    using spv::StorageClass;
    switch (storageClassOf(module, variable)) {
    case StorageClass::Function:
    case StorageClass::Private: return VariableRole::Private;
    case StorageClass::UniformConstant:
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer: return VariableRole::Descriptor;
    case StorageClass::PushConstant: return VariableRole::PushConstants;
    case StorageClass::Input: return VariableRole::Input;
    case StorageClass::Output: return VariableRole::Output;
    case StorageClass::Workgroup: return VariableRole::Shared;
    case StorageClass::TaskPayloadWorkgroupEXT: return VariableRole::TaskPayload;
    case StorageClass::ShaderRecordBufferKHR: return VariableRole::ShaderRecord;
    case StorageClass::IncomingRayPayloadKHR: return VariableRole::IncomingRayPayload;
    case StorageClass::IncomingCallableDataKHR: return VariableRole::IncomingCallableData;
    case StorageClass::HitAttributeKHR: return VariableRole::HitAttributes;
    default: return VariableRole::Other;
    }
}

bool isStorageBlock(const Module& module, spv::StorageClass storage, Id block) {
    return storage == spv::StorageClass::StorageBuffer || hasDecoration(module, block, spv::Decoration::BufferBlock);
}

std::optional<DescriptorKind> descriptorKindOf(const Module& module, Id variable) {
    if (roleOfVariable(module, variable) != VariableRole::Descriptor) return std::nullopt;
    const spv::StorageClass storage = storageClassOf(module, variable);
    const Id element = withoutArrays(module, heldType(module, variable));
    if (storage != spv::StorageClass::UniformConstant)
        return isStorageBlock(module, storage, element) ? DescriptorKind::StorageBuffer : DescriptorKind::UniformBuffer;
    switch (module.op(element)) {
    case OpTypeSampler: return DescriptorKind::Sampler;
    case OpTypeImage: return kindOfImage({module, element}, false);
    case OpTypeSampledImage: return kindOfImage(view::imageTypeIn(module, element), true);
    case OpTypeAccelerationStructureKHR: return DescriptorKind::AccelerationStructure;
    case OpTypeTensorARM: return DescriptorKind::Tensor;
    default: return std::nullopt;
    }
}

InterfaceVariable classifyVariable(const Module& module, Id variable) {
    using spv::Decoration;
    InterfaceVariable found{.variable = variable,
                            .role = roleOfVariable(module, variable),
                            .type = heldType(module, variable),
                            .element = withoutArrays(module, heldType(module, variable)),
                            .descriptor = descriptorKindOf(module, variable),
                            .set = decorationValue(module, variable, Decoration::DescriptorSet).value_or(0),
                            .binding = decorationValue(module, variable, Decoration::Binding)};
    if (const auto builtIn = ownOrFirstMembers(module, found, Decoration::BuiltIn))
        found.builtIn = static_cast<spv::BuiltIn>(*builtIn);
    found.location = ownOrFirstMembers(module, found, Decoration::Location);
    found.component = decorationValue(module, variable, Decoration::Component).value_or(0);
    found.blendIndex = decorationValue(module, variable, Decoration::Index).value_or(0);
    found.isReadable = !isDeclaredThroughout(module, found, Decoration::NonReadable);
    found.isWritable = canBeWritten(found) && !isDeclaredThroughout(module, found, Decoration::NonWritable);
    return found;
}

Id findEntryPoint(const Module& module, spv::ExecutionModel model, std::string_view name) {
    for (const Id entryPoint : module.children(Id::EntryPoints))
        if (executionModelOf(module, entryPoint) == model && entryName(module, entryPoint) == name) return entryPoint;
    return Id::None;
}

std::vector<InterfaceVariable> variablesOfEntryPoint(const Module& module, const CallGraph& graph, Id entryPoint,
                                                     UnusedVariables unused) {
    IdSet used;
    std::vector<Id> pending;
    const auto use = [&](Id id) {
        if (isVariable(module.op(id)) && module.isGlobal(id) && used.insert(id)) pending.push_back(id);
    };
    const Id root = entryFunction(module, entryPoint);
    for (const Id function : graph.reachedFrom({&root, 1})) {
        module.forEachInstruction(function, [&](Id inst) {
            if (!isDebugInfo(module, inst)) module.forEachArg(inst, use);
        });
    }
    for (const Id listed : view::EntryPoint{module, entryPoint}.variables()) {
        // Shared blocks overlap, so one that starts as zeros acts on the others without being mentioned.
        const view::Variable variable{module, listed};
        const bool zeroesOthers = variable.initializer() != Id::None &&
                                  variable.storageClass() == spv::StorageClass::Workgroup &&
                                  hasExplicitLayout(module, variable.storageClass(), variable.dataType());
        if (zeroesOthers || unused == UnusedVariables::IncludeListed) use(listed);
    }
    // A variable that holds a pointer may start as another's address.
    while (!pending.empty()) {
        const Id variable = pending.back();
        pending.pop_back();
        module.forEachArg(variable, use);
    }

    std::vector<InterfaceVariable> variables;
    for (const Id global : module.children(Id::Globals))
        if (used.contains(global)) variables.push_back(classifyVariable(module, global));
    return variables;
}

uint64_t sharedMemoryBytes(const Module& module, std::span<const InterfaceVariable> variables,
                           const SpecializedValues& values) {
    const Layout natural(module, Layout::Rules::Natural, values);
    const Layout stated(module, Layout::Rules::Explicit, values);
    uint64_t separate = 0;
    uint64_t overlaid = 0; // Blocks all start at one address.
    for (const InterfaceVariable& each : variables) {
        if (each.role != VariableRole::Shared) continue;
        if (hasExplicitLayout(module, spv::StorageClass::Workgroup, each.type))
            overlaid = std::max(overlaid, stated.extent({each.type}));
        else
            separate += std::min(natural.size(each.type), UINT64_MAX - separate);
    }
    return std::max(separate, overlaid);
}

} // namespace muster
