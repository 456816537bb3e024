// Execution modes and variables.
#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/execute/translate/translator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace muster::execute {
namespace {

constexpr uint64_t maxWorkgroupBytes = 1 << 20;

MemoryKind memoryKindOf(const Module& module, const InterfaceVariable& declared, spv::ExecutionModel model) {
    switch (declared.role) {
    case VariableRole::Shared: return MemoryKind::Shared;
    case VariableRole::Output: return MemoryKind::Output;
    case VariableRole::PushConstants: return MemoryKind::PushConstant;
    case VariableRole::TaskPayload:
        return model == spv::ExecutionModel::TaskEXT ? MemoryKind::Payload : MemoryKind::Input;
    case VariableRole::Descriptor:
        return storageClassOf(module, declared.variable) == spv::StorageClass::UniformConstant ? MemoryKind::Image
                                                                                               : MemoryKind::Buffer;
    default: return MemoryKind::Input;
    }
}

} // namespace

void Translator::translate() {
    using enum spv::ExecutionModel;
    const view::EntryPoint entry{module, setup.entryPoint};
    if (model != GLCompute && model != TaskEXT && model != MeshEXT && model != TaskNV && model != MeshNV &&
        model != TessellationControl)
        throw Refusal(RuleId::UnsupportedInstruction,
                      fmt::format("the reference device runs no {} shaders", nameOf(model)),
                      "run it on a Vulkan device");
    if (!std::has_single_bit(setup.subgroupSize) || setup.subgroupSize > 128)
        throw Refusal(RuleId::Usage, fmt::format("a subgroup can't have {} invocations", setup.subgroupSize),
                      "choose a power of two up to 128");
    code.subgroupSize = setup.subgroupSize;
    code.isSliced = setup.slice != nullptr;
    const CallGraph graph(module);
    const Id root = entry.function();
    functions = graph.reachedFrom({&root, 1});
    try {
        readExecutionModes();
        beginBlock(Id::None, none);
        declareGlobals(graph);
        enter(root, Id::None);
        while (!frames.empty()) advance();
    } catch (const Lack&) {
        throw Refusal(RuleId::UnsupportedInstruction,
                      fmt::format("the reference device can't work out a type or a constant of this {}",
                                  opcodeName(module, inst)),
                      "run the shader on a Vulkan device");
    }
}

void Translator::readExecutionModes() {
    using Mode = spv::ExecutionMode;
    Id sizeMode = Id::None;
    for (const Id id : module.children(Id::ExecutionModes)) {
        const view::ExecutionMode mode{module, id};
        if (mode.function() != entryFunction(module, setup.entryPoint)) continue;
        if (mode.mode() == Mode::LocalSize || mode.mode() == Mode::LocalSizeId) sizeMode = id;
        if (mode.mode() == Mode::DenormFlushToZero) flushedWidths |= mode.literalParameter(0);
        if (mode.mode() == Mode::RoundingModeRTZ) truncatedWidths |= mode.literalParameter(0);
        if (mode.mode() == Mode::OutputVertices && model == spv::ExecutionModel::TessellationControl)
            code.workgroupSize[0] = mode.literalParameter(0);
    }
    inst = sizeMode != Id::None ? sizeMode : setup.entryPoint;
    chooseWorkgroupSize(sizeMode);
    uint64_t lanes = 1;
    for (const uint32_t extent : code.workgroupSize) lanes *= std::min(extent, maxInvocations + 1);
    if (lanes == 0)
        throw Refusal(RuleId::SpecializationInput, "the workgroup has no invocations",
                      "give each of its sizes a value of 1 or more");
    if (lanes > maxInvocations)
        throw Refusal(RuleId::Limit,
                      fmt::format("the reference device runs at most {} invocations in a workgroup", maxInvocations),
                      "make the workgroup smaller");
    code.lanes = static_cast<uint32_t>(lanes);
    code.laneBits = static_cast<uint32_t>(std::bit_width(code.lanes - 1));
    constants.setInvocations(code.lanes);
}

void Translator::chooseWorkgroupSize(Id sizeMode) {
    const view::ExecutionMode mode{module, sizeMode};
    std::vector<std::pair<uint32_t, Id>> extents; // The later ones win: the built-in overrides the mode.
    for (uint32_t axis = 0; mode && axis < 3; ++axis) {
        if (mode.mode() == spv::ExecutionMode::LocalSizeId)
            extents.emplace_back(axis, mode.idParameter(axis));
        else
            code.workgroupSize[axis] = mode.literalParameter(axis);
    }
    Id builtInSize = Id::None;
    for (const Id global : module.children(Id::Globals))
        if (has(factsOf(module.op(global)), Fact::Constant | Fact::SpecConstant) &&
            decorationValue(module, global, spv::Decoration::BuiltIn) ==
                static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize))
            builtInSize = global;
    if (model == spv::ExecutionModel::TessellationControl) builtInSize = Id::None;
    if (const view::CompositeConstruct size{module, builtInSize})
        for (uint32_t axis = 0; axis < 3 && axis < size.parts().size(); ++axis)
            extents.emplace_back(axis, size.parts()[axis]);

    if (setup.workgroupSize) {
        code.workgroupSize = *setup.workgroupSize;
        for (const auto& [axis, extent] : extents) {
            const auto id = decorationValue(module, extent, spv::Decoration::SpecId);
            if (id) constants.specialize(*id, code.workgroupSize[axis]);
        }
        const uint64_t size[] = {code.workgroupSize[0], code.workgroupSize[1], code.workgroupSize[2]};
        if (builtInSize != Id::None) values[builtInSize] = slots.constant(size);
        return;
    }
    for (const auto& [axis, extent] : extents)
        code.workgroupSize[axis] = static_cast<uint32_t>(constants.valueOf(extent));
    if (builtInSize != Id::None && constants.scalarsOf(builtInSize).size() == 3)
        std::ranges::copy(constants.scalarsOf(builtInSize), code.workgroupSize.begin());
}

void Translator::declareGlobals(const CallGraph& graph) {
    for (const InterfaceVariable& declared : variablesOfEntryPoint(module, graph, setup.entryPoint)) {
        inst = declared.variable;
        if (declared.role == VariableRole::Private)
            declareLocal(inst);
        else if (!declareBuiltIn(declared))
            declareInMemory(declared);
    }
}

void Translator::declareInMemory(const InterfaceVariable& declared) {
    const view::Variable source{module, declared.variable};
    Variable variable{.declared = declared, .memory = memoryKindOf(module, declared, model)};
    variable.isExplicit = hasExplicitLayout(module, source.storageClass(), declared.type);
    variable.isDescriptorArray = declared.role == VariableRole::Descriptor && declared.isArray();
    if (variable.memory == MemoryKind::Shared || variable.memory == MemoryKind::Payload ||
        variable.memory == MemoryKind::Output) {
        if (declared.type == Id::None) throw Lack{};
        constants.sizeOf(declared.type); // Refuses a length below 1.
        variable.size = code.layoutOf(variable).size(declared.type);
        variable.area =
            variable.isExplicit && aliasedArea != none ? aliasedArea : static_cast<uint32_t>(code.areas.size());
        if (variable.area == code.areas.size()) code.areas.push_back({variable.memory});
        if (variable.isExplicit) aliasedArea = variable.area;
        Area& area = code.areas[variable.area];
        area.size = std::max(area.size, variable.size);
        area.startsAsZero |= source.initializer() != Id::None || variable.memory == MemoryKind::Output;
        uint64_t total = 0;
        for (const Area& each : code.areas) total += std::min(each.size, maxWorkgroupBytes + 1);
        if (total > maxWorkgroupBytes) refuseSize("much shared memory");
    }
    variableNumbers[declared.variable] = static_cast<uint32_t>(code.variables.size());
    code.variables.push_back(variable);
    values[declared.variable] =
        Value{.slot = slots.constant(uint64_t{code.variables.size()} << offsetBits),
              .isConstant = true,
              .variable = declared.variable,
              .isNatural = !variable.isExplicit,
              .isCoherent = hasDecoration(module, declared.variable, spv::Decoration::Coherent) ||
                            hasDecoration(module, declared.variable, spv::Decoration::Volatile),
              .isDescriptorArray = variable.isDescriptorArray};
}

void Translator::declareLocal(Id variable) {
    const view::Variable source{module, variable};
    if (source.dataType() == Id::None) throw Lack{};
    const uint32_t size = sizeOf(source.dataType());
    const Slot first = slots.homeOf(variable, std::max(size, 1U)).slot;
    values[variable] =
        Value{.slot = slots.constant(first), .isConstant = true, .variable = variable, .variableSlot = first};
    if (source.initializer() != Id::None)
        copy(first, valueOf(source.initializer()).slot, std::min(size, valueOf(source.initializer()).size));
    else
        emit({.action = Action::Undefine, .result = first, .count = size}, size);
}

bool Translator::declareBuiltIn(const InterfaceVariable& declared) {
    using enum spv::BuiltIn;
    if (declared.role != VariableRole::Input || !declared.builtIn) return false;
    const spv::BuiltIn which = *declared.builtIn;
    constexpr spv::BuiltIn ofWorkgroups[] = {NumWorkgroups,     WorkgroupSize,      WorkgroupId,
                                             LocalInvocationId, GlobalInvocationId, LocalInvocationIndex,
                                             InvocationId,      PrimitiveId,        DeviceIndex};
    constexpr spv::BuiltIn ofSubgroups[] = {SubgroupSize,   NumSubgroups,   SubgroupId,     SubgroupLocalInvocationId,
                                            SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask,
                                            SubgroupLtMask};
    const bool isOfSubgroups = std::ranges::find(ofSubgroups, which) != std::end(ofSubgroups);
    if (!isOfSubgroups && std::ranges::find(ofWorkgroups, which) == std::end(ofWorkgroups)) return false;
    const uint32_t size = sizeOf(declared.type);
    if (size == 0 || size > 4) return false;
    code.usesSubgroups |= isOfSubgroups;
    const Slot first = slots.lasting(size);
    code.builtIns.push_back({which, first, size});
    builtInVariables.insert(declared.variable);
    values[declared.variable] =
        Value{.slot = slots.constant(first), .isConstant = true, .variable = declared.variable, .variableSlot = first};
    return true;
}

Slot Translator::builtIn(spv::BuiltIn which) {
    const auto known = std::ranges::find(code.builtIns, which, &BuiltInSlot::builtIn);
    return known != code.builtIns.end() ? known->slot
                                        : code.builtIns.emplace_back(BuiltInSlot{which, slots.lasting(1), 1}).slot;
}

} // namespace muster::execute
