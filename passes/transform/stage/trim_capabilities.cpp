#include "passes/transform/stage/trim_capabilities.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace muster {
namespace {

using capability_needs::Kind;
using capability_needs::Need;
using Capabilities = std::set<spv::Capability>;

std::span<const Need> needsOf(Kind kind, uint32_t value) {
    const auto [first, last] = std::equal_range(
        capability_needs::needs.begin(), capability_needs::needs.end(), Need{kind, value, {}},
        [](const Need& a, const Need& b) { return std::pair(a.kind, a.value) < std::pair(b.kind, b.value); });
    return {first, last};
}

Capabilities withImplied(Capabilities capabilities) {
    std::vector<spv::Capability> pending(capabilities.begin(), capabilities.end());
    for (size_t i = 0; i < pending.size(); ++i)
        for (const Need& need : needsOf(Kind::Capability, static_cast<uint32_t>(pending[i])))
            if (capabilities.insert(need.capability).second) pending.push_back(need.capability);
    return capabilities;
}

class NeedFinder {
public:
    explicit NeedFinder(const Module& source) : module(source), seenOpcodes(grammar::opcodeLimit) {
        for (const Id inst : module.children(Id::EntryPoints))
            add(Kind::ExecutionModel, view::EntryPoint{module, inst}.model());
        for (const Id inst : module.children(Id::ExecutionModes))
            add(Kind::ExecutionMode, view::ExecutionMode{module, inst}.mode());
        for (const Id global : module.children(Id::Globals)) {
            addInstruction(global);
            addGlobal(global);
        }
        for (const Id function : module.children(Id::Functions))
            module.forEachInstruction(function, [&](Id inst) { addInstruction(inst); });
    }

    Capabilities needed;            ///< All that something in the module could be relying on.
    std::set<Capabilities> choices; ///< The module needs one out of each.

private:
    template <class Enum>
    void add(Kind kind, Enum value) {
        Capabilities choice;
        for (const Need& need : needsOf(kind, static_cast<uint32_t>(value))) choice.insert(need.capability);
        needed.insert(choice.begin(), choice.end());
        choices.insert(std::move(choice));
    }

    void addImageAccess(view::ImageAccess access) {
        using enum spv::Capability;
        if (access.operands().minLod() != Id::None) choices.insert({MinLod});
        const view::ImageType type = access.imageType();
        if (type.format() != spv::ImageFormat::Unknown || type.dim() == spv::Dim::SubpassData) return;
        if (access.isRead()) choices.insert({StorageImageReadWithoutFormat});
        if (access.isWrite()) choices.insert({StorageImageWriteWithoutFormat});
    }

    void addInstruction(Id inst) {
        const auto opcode = static_cast<uint32_t>(module.op(inst));
        if (std::exchange(seenOpcodes[opcode], 1) == 0) add(Kind::Opcode, opcode);
        if (module.op(inst) == OpExtInst) add(Kind::Glsl, glslOpcode(module, inst));
        if (const view::ImageAccess access{module, inst}) addImageAccess(access);
        if (const view::SubgroupOp group{module, inst};
            group && group.operation() > spv::GroupOperation::ClusteredReduce)
            add(Kind::GroupOperation, group.operation());
        for (Id link = module[inst].decorations; link != Id::None; link = module[link].decorations) {
            const spv::Decoration kind = decorationKind(module, link);
            add(Kind::Decoration, kind);
            if (kind == spv::Decoration::BuiltIn) add(Kind::BuiltIn, view::Decoration{module, link}.value());
        }
    }

    void addGlobal(Id global) {
        using enum spv::Capability;
        const Op op = module.op(global);
        const uint32_t width = bitWidth(module, global);
        if (const view::PointerType pointer{module, global}) add(Kind::StorageClass, pointer.storageClass());
        if (const view::ImageType image{module, global}) add(Kind::Dim, image.dim());
        if (op == OpTypeInt && width != 32) needed.insert(width == 8 ? Int8 : width == 16 ? Int16 : Int64);
        if (op == OpTypeFloat && width != 32) needed.insert(width == 64 ? Float64 : Float16);
        // Which of these a type needs would take a look at each of its uses.
        if (width == 8)
            needed.insert({StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8});
        if (width == 16)
            needed.insert({StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16,
                           StorageInputOutput16});
        if (width == 64) needed.insert(Int64Atomics);
        if (op == OpUntypedVariableKHR ||
            (op == OpVariable && hasDecoration(module, global, spv::Decoration::Binding))) {
            const Op shape = op == OpVariable ? module.op(pointeeOf(module, global)) : OpTypeRuntimeArray;
            if (shape == OpTypeRuntimeArray) needed.insert(RuntimeDescriptorArray);
            // An index that differs only between subgroups needs the capabilities, but not the decoration.
            if (shape == OpTypeRuntimeArray || shape == OpTypeArray) add(Kind::Decoration, spv::Decoration::NonUniform);
        }
    }

    const Module& module;
    std::vector<uint8_t> seenOpcodes;
};

bool hasExtensionFor(const Capabilities& capabilities, std::string_view name) {
    return std::any_of(capability_needs::extensions.begin(), capability_needs::extensions.end(),
                       [&](const auto& each) { return each.name == name && capabilities.contains(each.capability); });
}

void dropExtensions(Module& module, const Capabilities& before, const Capabilities& after) {
    for (const Id inst : module.children(Id::Extensions)) {
        const std::string name = view::Text{module, inst}.text();
        if (hasExtensionFor(before, name) && !hasExtensionFor(after, name)) module.erase(inst);
    }
}

} // namespace

void dropSpareCapabilities(Module& module) {
    using enum spv::Capability;
    const Capabilities spare{MinLod,
                             StorageImageReadWithoutFormat,
                             StorageImageWriteWithoutFormat,
                             InterpolationFunction,
                             FragmentShaderSampleInterlockEXT,
                             FragmentShaderPixelInterlockEXT,
                             FragmentShaderShadingRateInterlockEXT,
                             ComputeDerivativeGroupQuadsKHR,
                             ComputeDerivativeGroupLinearKHR,
                             RayQueryKHR,
                             RayTracingKHR,
                             GroupNonUniformPartitionedNV,
                             QuadControlKHR};
    Capabilities declared;
    for (const Id inst : module.children(Id::Capabilities))
        declared.insert(view::Capability{module, inst}.capability());
    Capabilities kept = declared;
    const std::set<Capabilities> choices = NeedFinder(module).choices;
    const auto meets = [](const Capabilities& offered, const Capabilities& choice) {
        return std::ranges::any_of(choice, [&](spv::Capability each) { return offered.contains(each); });
    };
    // A capability goes if the others still allow all that it helped to allow.
    for (const spv::Capability capability : spare) {
        const Capabilities with = withImplied(kept);
        if (kept.erase(capability) == 0) continue;
        const Capabilities without = withImplied(kept);
        if (std::ranges::any_of(choices,
                                [&](const Capabilities& each) { return meets(with, each) && !meets(without, each); }))
            kept.insert(capability);
    }
    for (const Id inst : module.children(Id::Capabilities))
        if (!kept.contains(view::Capability{module, inst}.capability())) module.erase(inst);
    dropExtensions(module, withImplied(declared), withImplied(kept));
}

void trimCapabilities(Module& module) {
    const Capabilities needed = NeedFinder(module).needed;
    const auto isUnneeded = [&](spv::Capability capability) {
        const auto& all = capability_needs::candidates;
        return !needed.contains(capability) && std::find(all.begin(), all.end(), capability) != all.end();
    };
    Capabilities before;
    Capabilities after;
    for (const Id inst : module.children(Id::Capabilities)) {
        const auto capability = view::Capability{module, inst}.capability();
        before.insert(capability);
        if (isUnneeded(capability))
            module.erase(inst);
        else
            after.insert(capability);
    }
    if (after.size() == before.size()) return;

    before = withImplied(before);
    if (before.contains(spv::Capability::Shader)) addCapability(module, *after.insert(spv::Capability::Shader).first);
    after = withImplied(after);
    // From the back, since a capability mostly implies ones with lower numbers.
    for (auto capability = before.rbegin(); capability != before.rend(); ++capability) {
        if (after.contains(*capability) || isUnneeded(*capability)) continue;
        addCapability(module, *capability);
        after.merge(withImplied({*capability}));
    }
    dropExtensions(module, before, after);
    for (const Id inst : module.children(Id::MemoryModel)) {
        if (module.op(inst) == OpMemoryModel && !after.contains(spv::Capability::PhysicalStorageBufferAddresses) &&
            view::MemoryModel{module, inst}.addressing() == spv::AddressingModel::PhysicalStorageBuffer64)
            module.setOperand(inst, view::MemoryModel::addressingAt, spv::AddressingModel::Logical);
    }
}

} // namespace muster
