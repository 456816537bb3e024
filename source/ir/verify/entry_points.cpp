// Entry points, their modes, and decorations.
#include "ir/decorations.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/verify/context.hpp"
#include "ir/views.hpp"

namespace muster::verify {
namespace {

/// The 32-bit integers in a built-in that the analyses and the executor take apart; 0 for any other.
uint32_t integersInBuiltIn(spv::BuiltIn builtIn) {
    using enum spv::BuiltIn;
    switch (builtIn) {
    case NumWorkgroups:
    case WorkgroupSize:
    case WorkgroupId:
    case LocalInvocationId:
    case GlobalInvocationId: return 3;
    case SubgroupEqMask:
    case SubgroupGeMask:
    case SubgroupGtMask:
    case SubgroupLeMask:
    case SubgroupLtMask: return 4;
    case LocalInvocationIndex:
    case SubgroupSize:
    case NumSubgroups:
    case SubgroupId:
    case SubgroupLocalInvocationId: return 1;
    default: return 0;
    }
}

void verifyWorkgroupSize(const Context& context, uint64_t x, uint64_t y, uint64_t z) {
    context.require(x * y <= INT32_MAX && x * y * z <= INT32_MAX && x * y * z != 0, "a workgroup has a sensible size");
}

/// A specialization constant counts as 1.
uint64_t sizeIn(const Context& context, Id constant) {
    context.require(has(factsOf(context.module.op(constant)), Fact::Constant | Fact::SpecConstant) &&
                        context.isScalar(context.module.type(constant), TypeInfo::Scalar::Int) &&
                        context.infoOf(constant).width == 32,
                    "a size is a constant integer");
    return constantBits(context.module, constant).value_or(1);
}

void verifyBuiltIn(const Context& context, Id target, view::Decoration decoration) {
    const Module& module = context.module;
    const auto builtIn = decoration.value<spv::BuiltIn>();
    Id type = module.type(target);
    if (builtIn == spv::BuiltIn::WorkgroupSize) {
        context.require((module.op(target) == OpConstantComposite || module.op(target) == OpSpecConstantComposite) &&
                            module.count(target) == 3,
                        "the workgroup's size is a constant");
        verifyWorkgroupSize(context, sizeIn(context, module.arg(target, 0)), sizeIn(context, module.arg(target, 1)),
                            sizeIn(context, module.arg(target, 2)));
    } else if (decoration.isOfMember()) {
        type = module.arg(target, decoration.member());
    } else {
        context.require(module.op(target) == OpVariable &&
                            (storageClassOf(module, target) == spv::StorageClass::Input ||
                             storageClassOf(module, target) == spv::StorageClass::Output),
                        "a built-in is an input or an output");
        type = pointeeOf(module, target);
    }
    const TypeInfo& info = context.info(type);
    const uint32_t integers = integersInBuiltIn(builtIn);
    context.require(integers == 0 ||
                        (info.scalar == TypeInfo::Scalar::Int && info.width == 32 && info.components == integers),
                    "a built-in has its type");
}

void verifyMode(const Context& context, view::ExecutionMode mode) {
    const Module& module = context.module;
    const bool takesIds = mode.parameterCount() > 0 && module.isIdAt(mode.id, view::ExecutionMode::parametersAt);
    context.require(takesIds == (mode.op() == OpExecutionModeId), "a mode has the opcode for its parameters");
    if (mode.mode() == spv::ExecutionMode::LocalSize)
        verifyWorkgroupSize(context, mode.literalParameter(0), mode.literalParameter(1), mode.literalParameter(2));
    else if (mode.mode() == spv::ExecutionMode::LocalSizeId)
        verifyWorkgroupSize(context, sizeIn(context, mode.idParameter(0)), sizeIn(context, mode.idParameter(1)),
                            sizeIn(context, mode.idParameter(2)));
    else if (takesIds)
        context.meetUnknown();
}

} // namespace

void verifyDecorations(const Context& context, Id target) {
    using enum spv::Decoration;
    const Module& module = context.module;
    const Op op = module.op(target);
    for (Id link = module[target].decorations; link != Id::None; link = module[link].decorations) {
        const view::Decoration decoration{module, link};
        module.forEachArg(link, [&](Id) { context.meetUnknown(); });
        context.require(!decoration.isOfMember() || (op == OpTypeStruct && decoration.member() < module.count(target)),
                        "a decorated member exists");
        switch (decoration.kind()) {
        case BuiltIn: verifyBuiltIn(context, target, decoration); break;
        case LinkageAttributes: context.meetUnknown(); break;
        case SpecId:
            context.require(op == OpSpecConstant || op == OpSpecConstantTrue || op == OpSpecConstantFalse,
                            "only a scalar is specialized");
            break;
        case Block:
        case BufferBlock: context.require(op == OpTypeStruct && !decoration.isOfMember(), "a block is a struct"); break;
        case ArrayStride:
        case MatrixStride: context.require(decoration.value() != 0, "a stride is not zero"); break;
        case Binding:
        case DescriptorSet: context.require(isVariable(op), "only a variable is bound"); break;
        default: break;
        }
    }
}

void verifyEntryPoints(Context& context) {
    const Module& module = context.module;
    const view::MemoryModel memory(module);
    context.require(memory && module.next(memory.id) == Id::None &&
                        (memory.addressing() == spv::AddressingModel::Logical ||
                         memory.addressing() == spv::AddressingModel::PhysicalStorageBuffer64),
                    "there is one memory model, and it is a shader's");
    context.require(module.first(Id::EntryPoints) != Id::None, "there is an entry point");
    for (const Id inst : module.children(Id::Sources))
        module.forEachArg(inst,
                          [&](Id file) { context.require(module.parent(file) == Id::Strings, "a file is a string"); });

    IdSet entered;
    for (const Id inst : module.children(Id::EntryPoints)) {
        context.current = inst;
        const view::EntryPoint entryPoint{module, inst};
        const Id function = entryPoint.function();
        context.require(stageOfEntry(module, inst) != Stage::Unknown, "an entry point is of a shader stage");
        context.require(module.op(function) == OpFunction && context.infoOf(function).kind == TypeInfo::Kind::Void &&
                            module.op(module.first(function)) == OpLabel,
                        "an entry point is a function without parameters or result");
        for (const Id variable : entryPoint.variables())
            context.require(isVariable(module.op(variable)) && module.isGlobal(variable), "an interface lists globals");
        entered.insert(function);
    }
    for (const Id inst : module.children(Id::ExecutionModes)) {
        context.current = inst;
        context.require(entered.contains(view::ExecutionMode{module, inst}.function()), "a mode is an entry point's");
        verifyMode(context, {module, inst});
    }
    for (const Id function : module.children(Id::Functions))
        module.forEachInstruction(function, [&](Id inst) {
            const view::Call call{module, inst};
            context.require(!call || !entered.contains(call.callee()), "an entry point is not called");
        });
}

} // namespace muster::verify
