// Instructions that take pointers or images.
#include "ir/types.hpp"
#include "ir/verify/context.hpp"
#include "ir/views.hpp"

namespace muster::verify {
namespace {

Id pointeeOfOperand(const Context& context, Id pointer) {
    const Id pointee = pointeeOf(context.module, pointer);
    context.require(pointee != Id::None && context.module.op(pointer) != OpFunction, "it takes a pointer");
    return pointee;
}

Id writablePointee(const Context& context, Id pointer) {
    using enum spv::StorageClass;
    const Id pointee = pointeeOfOperand(context, pointer);
    const spv::StorageClass storage = storageClassOf(context.module, pointer);
    context.require(context.isData(pointee) && storage != Input && storage != UniformConstant &&
                        storage != PushConstant,
                    "it writes data that may be written");
    return pointee;
}

/// Views find a mask's parameters by counting its bits, so they must know each bit. Returns the position after them.
size_t verifyMemoryOperands(const Context& context, const Operation& operation, size_t at) {
    if (at >= operation.operands.size()) return at;
    constexpr uint32_t knownBits = 0x3F;
    context.require(!operation.operands[at].isId && (operation.operands[at].word & ~knownBits) == 0,
                    "a memory operand is a usual one");
    const view::MemoryOperands memory{context.module, context.current, static_cast<uint32_t>(at)};
    for (const Id scope : {memory.availableScope(), memory.visibleScope()})
        context.require(scope == Id::None || context.module.op(scope) == OpConstant, "a scope is a constant");
    return memory.end();
}

void verifyAccessChain(const Context& context, const Operation& operation) {
    const Module& module = context.module;
    const view::AnyAccessChain chain{module, context.current};
    Id type = pointeeOfOperand(context, chain.base());
    context.require(module.op(operation.type) == OpTypePointer &&
                        storageClassOf(module, chain.id) == storageClassOf(module, chain.base()),
                    "an access chain keeps its storage class");
    context.require(!chain.hasElement() || (isAddressType(module, operation.type) &&
                                            context.isScalar(module.type(chain.element()), TypeInfo::Scalar::Int)),
                    "only an address is stepped");
    context.require(chain.indices().size() <= 255, "SPIR-V limits the indices");
    for (const Id index : chain.indices()) {
        context.require(context.isScalar(module.type(index), TypeInfo::Scalar::Int), "an index is an integer");
        const bool isMember = module.op(type) == OpTypeStruct;
        context.require(!isMember || (module.op(index) == OpConstant && module.count(index) == 1),
                        "a member's index is a constant");
        type = elementType(module, type, isMember ? module.literal(index, 0) : 0);
        context.require(type != Id::None, "an index leads into a composite");
    }
    context.require(type == pointeeOf(module, chain.id), "an access chain points to what it reaches");
}

bool verifyAtomic(const Context& context, const Operation& operation) {
    const view::Atomic atomic{context.module, context.current};
    if (!atomic || operation.op == OpAtomicFlagTestAndSet || operation.op == OpAtomicFlagClear) return false;
    const Id type = pointeeOfOperand(context, atomic.pointer());
    const spv::StorageClass storage = storageClassOf(context.module, atomic.pointer());
    context.require(storage != spv::StorageClass::Function && storage != spv::StorageClass::Private &&
                        (!atomic.writes() || writablePointee(context, atomic.pointer()) == type),
                    "an atomic is of shared memory");
    context.require(operation.op == OpAtomicStore || operation.type == type, "an atomic gives what it points to");
    const bool takesFloats = operation.op >= OpAtomicFMinEXT;
    const bool takesEither = operation.op <= OpAtomicExchange && context.isScalar(type, TypeInfo::Scalar::Float);
    verifySignature(context, {operation.op, type, operation.operands.subspan(1)},
                    takesFloats || takesEither   ? "fkk="
                    : atomic.isCompareExchange() ? "ikkk=="
                                                 : "ikk=");
    return true;
}

void verifyCooperativeAccess(const Context& context, const Operation& operation) {
    const Module& module = context.module;
    const view::CooperativeMatrixAccess access{module, context.current};
    context.require(context.info(withoutArrays(module, pointeeOfOperand(context, access.pointer()))).components > 0 &&
                        access.matrixType() && access.stride() != Id::None,
                    "a cooperative matrix is in an array of numbers");
    const size_t layoutAt = access.isStore() ? 2 : 1;
    verifySignature(context, {operation.op, Id::None, operation.operands.subspan(layoutAt, 2)}, "-Ki");
    verifyMemoryOperands(context, operation, layoutAt + 2);
}

uint32_t coordinateCount(view::ImageType image) {
    const spv::Dim dim = image.dim();
    if (dim == spv::Dim::Cube || dim == spv::Dim::Dim3D) return 3;
    return (dim == spv::Dim::Dim1D || dim == spv::Dim::Buffer ? 1 : 2) + (image.isArrayed() ? 1 : 0);
}

void verifyTexelAccess(const Context& context, const Operation& operation, view::ImageAccess access) {
    const Module& module = context.module;
    const bool samples = access.isSample() || access.isGather();
    context.require(module.op(module.type(access.image())) == (samples ? OpTypeSampledImage : OpTypeImage),
                    "it takes its kind of image");
    const TypeInfo& coordinate = context.infoOf(access.coordinate());
    context.require(coordinate.scalar == (samples ? TypeInfo::Scalar::Float : TypeInfo::Scalar::Int) &&
                        coordinate.components >= coordinateCount(access.imageType()),
                    "a coordinate fits its image");
    constexpr uint32_t knownBits = 0x17FFF;
    context.require((access.operands().bits() & ~knownBits) == 0, "an image operand is a usual one");
    for (size_t i = 2; i < operation.operands.size(); ++i)
        context.require(!operation.operands[i].isId ||
                            context.info(withoutArrays(module, module.type(operation.id(i)))).components > 0,
                        "an image's operands are numbers");
    for (const Id scalar : {access.operands().lod(), access.operands().sample()})
        context.require(scalar == Id::None || context.isScalar(module.type(scalar), samples ? TypeInfo::Scalar::Float
                                                                                            : TypeInfo::Scalar::Int),
                        "a level and a sample are scalars");
    Id texel = access.isWrite() ? module.type(access.texel()) : operation.type;
    if (access.isSparse()) {
        context.require(module.op(texel) == OpTypeStruct && module.count(texel) == 2, "a sparse result is a pair");
        texel = module.arg(texel, 1);
    }
    context.require(scalarType(module, texel) == access.imageType().sampledType(), "a texel has its image's type");
}

} // namespace

bool verifyMemoryAccess(const Context& context, const Operation& operation) {
    const Module& module = context.module;
    const Id type = operation.type;
    const auto require = [&](bool holds) { context.require(holds, "its types agree with its pointer's"); };
    switch (operation.op) {
    case OpVariable: {
        const view::Variable variable{module, context.current};
        require(context.info(type).kind == TypeInfo::Kind::Pointer &&
                variable.storageClass() == spv::StorageClass::Function &&
                storageClassOf(module, variable.id) == spv::StorageClass::Function);
        const Id first = variable.initializer();
        require(first == Id::None || (has(factsOf(module.op(first)), Fact::Constant | Fact::SpecConstant) &&
                                      module.type(first) == variable.dataType()));
        break;
    }
    case OpLoad:
        require(pointeeOfOperand(context, operation.id(0)) == type &&
                (context.isData(type) || isHandleType(module, type)));
        verifyMemoryOperands(context, operation, 1);
        break;
    case OpStore:
        require(writablePointee(context, operation.id(0)) == module.type(operation.id(1)));
        verifyMemoryOperands(context, operation, 2);
        break;
    case OpCopyMemory:
        require(writablePointee(context, operation.id(0)) == pointeeOfOperand(context, operation.id(1)));
        verifyMemoryOperands(context, operation, verifyMemoryOperands(context, operation, 2));
        break;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain: verifyAccessChain(context, operation); break;
    case OpArrayLength: {
        const Id block = pointeeOfOperand(context, operation.id(0));
        require(context.isScalar(type, TypeInfo::Scalar::Int) && module.op(block) == OpTypeStruct &&
                module.op(elementType(module, block, operation.operands[1].word)) == OpTypeRuntimeArray);
        break;
    }
    case OpCooperativeMatrixLoadKHR:
    case OpCooperativeMatrixStoreKHR: verifyCooperativeAccess(context, operation); break;
    case OpCooperativeMatrixLoadTensorNV:
    case OpCooperativeMatrixStoreTensorNV:
        pointeeOfOperand(context, operation.id(0));
        require(module.op(operation.id(1)) != OpFunction && module.op(operation.id(2)) != OpFunction &&
                (type == Id::None || type == module.type(operation.id(1))));
        verifySignature(context, {operation.op, Id::None, operation.operands.subspan(1, 2)}, "-MT");
        verifyMemoryOperands(context, operation, 3);
        break;
    case OpEmitMeshTasksEXT:
        verifySignature(context, {operation.op, type, operation.operands.first(3)}, "-iii");
        require(operation.operands.size() == 3 || module.op(operation.id(3)) == OpVariable);
        break;
    case OpTraceRayKHR:
        require(module.op(module.type(operation.id(0))) == OpTypeAccelerationStructureKHR &&
                module.op(operation.id(10)) == OpVariable);
        verifySignature(context, {operation.op, type, operation.operands.subspan(1, 9)}, "-iiiii3f3f");
        break;
    default: return verifyAtomic(context, operation);
    }
    return true;
}

bool verifyImageAccess(const Context& context, const Operation& operation) {
    const Module& module = context.module;
    const Id type = operation.type;
    const auto typeOf = [&](size_t i) { return module.type(operation.id(i)); };
    const auto require = [&](bool holds) { context.require(holds, "its types agree with its image's"); };
    const auto verifyAfterImage = [&](const char* signature) {
        verifySignature(context, {operation.op, type, operation.operands.subspan(1)}, signature);
    };
    switch (operation.op) {
    case OpSampledImage:
        require(module.op(type) == OpTypeSampledImage && module.op(typeOf(0)) == OpTypeImage &&
                module.op(typeOf(1)) == OpTypeSampler);
        break;
    case OpImage: require(module.op(typeOf(0)) == OpTypeSampledImage && module.arg(typeOf(0), 0) == type); break;
    case OpImageQuerySizeLod:
    case OpImageQuerySize: {
        const view::ImageType image{module, typeOf(0)};
        require(static_cast<bool>(image));
        verifyAfterImage("Ii");
        require(context.info(type).components == (image.dim() == spv::Dim::Cube ? 2U : coordinateCount(image)) +
                                                     (image.dim() == spv::Dim::Cube && image.isArrayed() ? 1 : 0));
        break;
    }
    case OpImageQueryLevels:
    case OpImageQuerySamples:
        require(module.op(typeOf(0)) == OpTypeImage);
        verifyAfterImage("i");
        break;
    case OpImageQueryLod:
        require(module.op(typeOf(0)) == OpTypeSampledImage);
        verifyAfterImage("2x");
        break;
    case OpImageTexelPointer: {
        const view::ImageType image{module, pointeeOfOperand(context, operation.id(0))};
        require(image && pointeeOf(module, context.current) == image.sampledType() &&
                storageClassOf(module, context.current) == spv::StorageClass::Image &&
                context.info(typeOf(1)).components == coordinateCount(image));
        verifySignature(context, {operation.op, Id::None, operation.operands.subspan(1)}, "-yi");
        break;
    }
    default: {
        const view::ImageAccess access{module, context.current};
        if (!access) return false;
        verifyTexelAccess(context, operation, access);
    }
    }
    return true;
}

} // namespace muster::verify
