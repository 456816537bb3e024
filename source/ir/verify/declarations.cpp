#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/verify/context.hpp"
#include "ir/views.hpp"

#include <algorithm>

namespace muster::verify {
namespace {

bool isUsualStorage(spv::StorageClass storage) {
    using enum spv::StorageClass;
    constexpr spv::StorageClass usual[] = {UniformConstant,
                                           Input,
                                           Uniform,
                                           Output,
                                           Workgroup,
                                           Private,
                                           Function,
                                           PushConstant,
                                           Image,
                                           StorageBuffer,
                                           PhysicalStorageBuffer,
                                           TaskPayloadWorkgroupEXT,
                                           RayPayloadKHR,
                                           IncomingRayPayloadKHR,
                                           HitAttributeKHR,
                                           CallableDataKHR,
                                           IncomingCallableDataKHR,
                                           ShaderRecordBufferKHR};
    return std::ranges::find(usual, storage) != std::end(usual);
}

/// Goes through the globals in their order, in which each may use only earlier ones. So no type contains itself, except
/// through a buffer address.
class Declarations {
public:
    explicit Declarations(Context& shared) : context(shared), module(shared.module), declared(shared.module.size()) {}

    void run() {
        size_t variables = 0;
        for (const Id global : module.children(Id::Globals)) {
            context.current = global;
            if (const view::ForwardPointer forward{module, global}) {
                declareForward(forward.pointerType());
                continue;
            }
            if (isExtended(module.op(global))) {
                context.meetUnknown();
                continue;
            }
            const bool isType = has(factsOf(module.op(global)), Fact::Type);
            bool usesUnknown = context.infoOf(global).kind == Kind::Unknown;
            module.forEachArg(global, [&](Id operand) {
                require(declared.contains(operand) || (isType && context.isData(operand)), "operands come first");
                usesUnknown |= context.info(operand).kind == Kind::Unknown;
            });
            if (isType) {
                context.types[global] = usesUnknown ? TypeInfo{Kind::Unknown} : describeType(global);
            } else {
                require(declared.contains(module.type(global)), "a result type comes first");
                if (!usesUnknown) verifyValue(global);
            }
            verifyDecorations(context, global);
            declared.insert(global);
            variables += isVariable(module.op(global)) ? 1 : 0;
        }
        require(variables <= 65'535, "SPIR-V limits the global variables");
    }

private:
    using Kind = TypeInfo::Kind;
    using Scalar = TypeInfo::Scalar;

    void require(bool holds, const char* rule) const { context.require(holds, rule); }
    bool isKnownValue(Id id) const { return has(factsOf(module.op(id)), Fact::Constant | Fact::SpecConstant); }
    bool isKnownInteger(Id id) const { return isKnownValue(id) && context.isScalar(module.type(id), Scalar::Int); }

    void declareForward(Id pointer) {
        require(module.isGlobal(pointer) && module.op(pointer) == OpTypePointer && isAddressType(module, pointer) &&
                    module.op(view::PointerType{module, pointer}.pointee()) == OpTypeStruct &&
                    context.info(pointer).kind == Kind::None,
                "only a struct's address is declared ahead, and once");
        context.types[pointer] = {Kind::Data};
    }

    TypeInfo around(Kind kind, uint8_t innerDepth) const {
        constexpr uint8_t deepest = 64;
        require(innerDepth < deepest, "types are not nested deeply");
        return {.kind = kind, .depth = static_cast<uint8_t>(innerDepth + 1)};
    }

    TypeInfo describeType(Id type) const {
        switch (module.op(type)) {
        case OpTypeVoid: return {Kind::Void};
        case OpTypeBool: return {Kind::Data, Scalar::Bool, 1, 1};
        case OpTypeInt:
        case OpTypeFloat: return describeNumber(type);
        case OpTypeVector: {
            const view::VectorType vector{module, type};
            const TypeInfo& part = context.info(vector.component());
            require(part.components == 1 && vector.size() >= 2 && vector.size() <= 4, "a vector has 2 to 4 scalars");
            return {Kind::Data, part.scalar, part.width, static_cast<uint8_t>(vector.size())};
        }
        case OpTypeMatrix: {
            const view::MatrixType matrix{module, type};
            const TypeInfo& column = context.info(matrix.column());
            require(column.scalar == Scalar::Float && column.components > 1 && matrix.columnCount() >= 2 &&
                        matrix.columnCount() <= 4,
                    "a matrix has 2 to 4 vectors of floats");
            return {Kind::Data};
        }
        case OpTypeArray:
        case OpTypeRuntimeArray: return describeArray({module, type});
        case OpTypeStruct: return describeStruct({module, type});
        case OpTypePointer: return describePointer({module, type});
        case OpTypeFunction: return describeFunction({module, type});
        case OpTypeImage: return describeImage({module, type});
        case OpTypeSampledImage:
            require(module.op(module.arg(type, 0)) == OpTypeImage, "a sampled image holds an image");
            return {Kind::Handle};
        case OpTypeSampler:
        case OpTypeAccelerationStructureKHR: return {Kind::Handle};
        case OpTypeRayQueryKHR: return {Kind::Opaque};
        case OpTypeCooperativeMatrixKHR: {
            const TypeInfo& part = context.info(module.arg(type, 0));
            require(part.components == 1 && part.scalar != Scalar::Bool, "a cooperative matrix holds numbers");
            [[fallthrough]];
        }
        case OpTypeTensorLayoutNV:
        case OpTypeTensorViewNV:
            for (uint32_t i = module.op(type) == OpTypeCooperativeMatrixKHR ? 1 : 0; i < module.count(type); ++i)
                require(isKnownValue(module.arg(type, i)) && context.infoOf(module.arg(type, i)).components == 1,
                        "a type's parameters are constants");
            return {Kind::Data};
        default: context.meetUnknown(); return {Kind::Unknown};
        }
    }

    TypeInfo describeNumber(Id type) const {
        const uint32_t width = module.literal(type, 0);
        require(width == 8 || width == 16 || width == 32 || width == 64, "a number has a usual width");
        TypeInfo number{Kind::Data, Scalar::Int, static_cast<uint8_t>(width), 1};
        if (const view::FloatType real{module, type}) {
            number.scalar = real.isIeee() ? Scalar::Float : Scalar::OtherFloat;
            require(real.isIeee() ? width != 8 : width == (real.encoding() == spv::FPEncoding::BFloat16KHR ? 16 : 8),
                    "a float's width fits its encoding");
        } else {
            require(module.literal(type, 1) <= 1, "an integer is signed or not");
        }
        return number;
    }

    TypeInfo describeArray(view::ArrayType array) const {
        const TypeInfo& element = context.info(array.element());
        const bool holdsBuffers = element.kind == Kind::Unsized && module.op(array.element()) == OpTypeStruct;
        require(element.kind == Kind::Data || element.kind == Kind::Opaque || holdsBuffers ||
                    (element.kind == Kind::Handle && module.op(array.element()) != OpTypeRuntimeArray),
                "an array's elements have a size");
        if (array.isRuntime()) return around(element.kind == Kind::Data ? Kind::Unsized : element.kind, element.depth);
        require(isKnownInteger(array.length()), "an array's length is a constant integer");
        if (const auto length = constantBits(module, array.length()))
            require(signExtend(*length, context.infoOf(array.length()).width) > 0 && *length <= INT32_MAX,
                    "an array's length is positive");
        return around(element.kind, element.depth);
    }

    TypeInfo describeStruct(view::StructType structure) const {
        require(structure.members().size() <= 16'383, "SPIR-V limits a struct's members");
        Kind kind = Kind::Data;
        uint8_t depth = 0;
        for (const Id member : structure.members()) {
            require(kind == Kind::Data, "only the last member may be a runtime array");
            kind = context.info(member).kind;
            require(kind == Kind::Data || (kind == Kind::Unsized && module.op(member) == OpTypeRuntimeArray &&
                                           context.isData(elementType(module, member))),
                    "a struct holds data");
            depth = std::max(depth, context.info(member).depth);
        }
        return around(kind, depth);
    }

    TypeInfo describePointer(view::PointerType pointer) const {
        const Kind kind = context.info(pointer.pointee()).kind;
        const spv::StorageClass storage = pointer.storageClass();
        const bool isLocal = storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
        require(isUsualStorage(storage), "a storage class is a usual one");
        require(kind == Kind::Data || (kind == Kind::Unsized && !isLocal) || (kind == Kind::Opaque && isLocal) ||
                    (kind == Kind::Handle && storage == spv::StorageClass::UniformConstant),
                "a pointer's storage can hold its type");
        require(declared.contains(pointer.pointee()), "a pointee comes first");
        if (storage != spv::StorageClass::PhysicalStorageBuffer) return {Kind::Pointer};
        return around(Kind::Data, context.info(pointer.pointee()).depth);
    }

    TypeInfo describeFunction(view::FunctionType function) const {
        require(context.isData(function.result()) || context.info(function.result()).kind == Kind::Void,
                "a function returns data");
        require(function.parameters().size() <= 255, "SPIR-V limits the parameters");
        for (const Id parameter : function.parameters())
            require(context.isData(parameter) || context.info(parameter).kind == Kind::Pointer ||
                        isHandleType(module, parameter),
                    "a parameter is data, a pointer or a handle");
        return {Kind::Function};
    }

    TypeInfo describeImage(view::ImageType image) const {
        require(context.isScalar(image.sampledType(), Scalar::Int) ||
                    context.isScalar(image.sampledType(), Scalar::Float),
                "texels are numbers");
        require(image.dim() <= spv::Dim::SubpassData && (image.isSampled() || image.isStorage()) &&
                    image.format() <= spv::ImageFormat::R64i,
                "an image is of a usual kind");
        return {Kind::Handle};
    }

    void verifyValue(Id value) const {
        const Id type = module.type(value);
        const TypeInfo& info = context.info(type);
        if (const view::Variable variable{module, value}; variable && variable.op() == OpVariable) {
            const spv::StorageClass storage = variable.storageClass();
            require(info.kind == Kind::Pointer && storageClassOf(module, value) == storage &&
                        storage != spv::StorageClass::Function && storage != spv::StorageClass::Image,
                    "a global variable has the storage class of its type");
            const Id first = variable.initializer();
            require(first == Id::None ||
                        (isKnownValue(first) && module.type(first) == variable.dataType() &&
                         (storage == spv::StorageClass::Private || storage == spv::StorageClass::Output ||
                          storage == spv::StorageClass::Workgroup)),
                    "an initializer is a constant of the variable's type");
            return;
        }
        require(info.kind == Kind::Data, "a constant is data");
        const bool isFixed = isConstant(module, value);
        module.forEachArg(value, [&](Id part) {
            require(module.op(part) == OpUndef || (isFixed ? isConstant(module, part) : isKnownValue(part)),
                    "a constant is made of constants");
        });
        const std::span<const Operand> operands = module.operands(value);
        switch (module.op(value)) {
        case OpUndef: return;
        case OpConstantNull: return require(!isPointerType(module, type), "an address is never null");
        case OpConstantTrue:
        case OpConstantFalse:
        case OpSpecConstantTrue:
        case OpSpecConstantFalse: return require(context.isScalar(type, Scalar::Bool), "true and false are booleans");
        case OpConstant:
        case OpSpecConstant: return verifyNumber(value, info);
        case OpConstantComposite:
        case OpSpecConstantComposite:
            require(module.op(type) != OpTypeVector || operands.size() == info.components, "each component is given");
            verifyComposite(context, {OpCompositeConstruct, type, operands});
            return;
        case OpSpecConstantOp: {
            const Op op = view::SpecConstantOp{module, value}.opcode();
            const bool isOfIntegers = has(factsOf(op), Fact::ElementWise) && info.scalar != Scalar::None;
            require(isOfIntegers || op == OpVectorShuffle || op == OpCompositeExtract || op == OpCompositeInsert,
                    "an operation on constants is a usual one");
            return require(verifyOperation(context, {op, type, operands.subspan(1)}), "there is no rule for it");
        }
        default: context.meetUnknown();
        }
    }

    /// Equal constants must have equal words, since they are interned.
    void verifyNumber(Id constant, const TypeInfo& info) const {
        require(info.components == 1 && info.scalar != Scalar::Bool &&
                    module.count(constant) == (info.width + 31U) / 32,
                "a number has the words of its type");
        if (info.width >= 32) return;
        const view::IntType integer{module, module.type(constant)};
        const uint32_t word = module.literal(constant, 0);
        const uint64_t bits = word & widthMask(info.width);
        require(word == static_cast<uint32_t>(
                            integer && integer.isSigned() ? static_cast<uint64_t>(signExtend(bits, info.width)) : bits),
                "a narrow number is extended to its word");
    }

    Context& context;
    const Module& module;
    IdSet declared;
};

} // namespace

void verifyDeclarations(Context& context) { Declarations(context).run(); }

} // namespace muster::verify
