#include "passes/transform/instrument/built_ins.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "passes/analysis/control/workgroup.hpp"

namespace muster::plan {

BuiltIns::BuiltIns(CodeWriter& writer, Id entryPoint) : code(writer), model(spv::ExecutionModel::Max) {
    if (entryPoint == Id::None) return;
    const Module& module = code.module;
    model = executionModelOf(module, entryPoint);
    for (const Id variable : view::EntryPoint{module, entryPoint}.variables()) {
        if (storageClassOf(module, variable) != spv::StorageClass::Input) continue;
        if (const auto builtIn = analysis::builtInOf(module, variable)) declarations[*builtIn] = {variable};
        const view::StructType block{module, pointeeOf(module, variable)};
        for (uint32_t member = 0; block && member < block.members().size(); ++member)
            if (const view::Decoration builtIn{
                    module, findMemberDecoration(module, block.id, member, spv::Decoration::BuiltIn)})
                declarations[builtIn.value<spv::BuiltIn>()] = {variable, member};
    }
}

Id BuiltIns::loadAsDeclared(spv::BuiltIn builtIn, Id type) {
    Module& module = code.module;
    auto& [variable, member] = declarations[builtIn];
    constexpr auto input = spv::StorageClass::Input;
    if (variable == Id::None) {
        variable = module.create(OpVariable, pointerType(module, input, type), {input});
        module.append(Id::Globals, variable);
        decorate(module, variable, {spv::Decoration::BuiltIn, builtIn});
    }
    if (!member) return code.load(variable);
    const Id pointer = pointerType(module, input, elementType(module, pointeeOf(module, variable), *member));
    return code.load(code.emit(OpAccessChain, pointer, {variable, code.number(*member)}));
}

Id BuiltIns::load(spv::BuiltIn builtIn, uint32_t components) {
    const Id word = intType(code.module);
    const Id type = components == 1 ? word : vectorType(code.module, word, components);
    return code.reinterpreted(loadAsDeclared(builtIn, type), type);
}

Id BuiltIns::invocation() {
    Module& module = code.module;
    const Id type = vectorType(module, intType(module), 3);
    const auto pair = [&](Id x, Id y) { return code.emit(OpCompositeConstruct, type, {x, y, code.number(0)}); };
    const auto pairOf = [&](spv::BuiltIn x, spv::BuiltIn y) {
        const Id first = load(x);
        return pair(first, load(y));
    };
    using enum spv::ExecutionModel;
    switch (model) {
    case Vertex: return pairOf(spv::BuiltIn::VertexIndex, spv::BuiltIn::InstanceIndex);
    case TessellationControl:
    case Geometry: return pairOf(spv::BuiltIn::PrimitiveId, spv::BuiltIn::InvocationId);
    case TessellationEvaluation: return pair(load(spv::BuiltIn::PrimitiveId), code.number(0));
    case Fragment: {
        const Id vector = vectorType(module, module.intern(OpTypeFloat, Id::None, {32U}), 4);
        const Id position = loadAsDeclared(spv::BuiltIn::FragCoord, vector);
        const Id pixel = code.emit(OpConvertFToU, vectorType(module, intType(module), 4), {position});
        const Id x = code.extract(pixel, 0);
        return pair(x, code.extract(pixel, 1));
    }
    case GLCompute:
    case TaskEXT:
    case MeshEXT:
    case TaskNV:
    case MeshNV: return load(spv::BuiltIn::GlobalInvocationId, 3);
    case RayGenerationKHR:
    case IntersectionKHR:
    case AnyHitKHR:
    case ClosestHitKHR:
    case MissKHR:
    case CallableKHR: return load(spv::BuiltIn::LaunchIdKHR, 3);
    default: return makeConstant(module, type, 0);
    }
}

} // namespace muster::plan
