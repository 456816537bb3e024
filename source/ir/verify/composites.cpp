// Instructions whose types depend on one another in ways that no signature says: composites, matrices and casts.
#include "ir/types.hpp"
#include "ir/verify/context.hpp"
#include "ir/views.hpp"

namespace muster::verify {
namespace {

Id typeAtIndices(const Context& context, Id type, std::span<const Operand> indices) {
    const Module& module = context.module;
    context.require(context.isData(type) && !indices.empty() && indices.size() <= 255, "it has indices into data");
    for (const Operand& index : indices) {
        const view::ArrayType array{module, type};
        const bool isOpenEnded =
            isCooperativeMatrixType(module, type) || (array && !isConstant(module, array.length()));
        context.require(isOpenEnded || index.word < elementCount(module, type), "an index is within its composite");
        type = elementType(module, type, index.word);
    }
    return type;
}

void verifyConstruction(const Context& context, const Operation& operation) {
    const Module& module = context.module;
    const Id type = operation.type;
    const size_t count = operation.operands.size();
    if (module.op(type) == OpTypeVector) {
        uint32_t components = 0;
        for (size_t i = 0; i < count; ++i) {
            context.require(scalarType(module, module.type(operation.id(i))) == scalarType(module, type),
                            "a vector is made of its components' type");
            components += context.infoOf(operation.id(i)).components;
        }
        return context.require(count > 1 && components == context.info(type).components, "each component is given");
    }
    context.require(context.isData(type) && (count > 0 || module.op(type) == OpTypeStruct) &&
                        count == (isCooperativeMatrixType(module, type) ? 1 : elementCount(module, type)),
                    "each part is given");
    for (uint32_t i = 0; i < count; ++i)
        context.require(module.type(operation.id(i)) == elementType(module, type, i), "a part has its type");
}

void verifyShuffle(const Context& context, const Operation& operation) {
    const Module& module = context.module;
    uint32_t available = 0;
    for (const Id source : {operation.id(0), operation.id(1)}) {
        context.require(context.infoOf(source).components > 1 &&
                            scalarType(module, module.type(source)) == scalarType(module, operation.type),
                        "a shuffle takes vectors of its components' type");
        available += context.infoOf(source).components;
    }
    const auto chosen = operation.operands.subspan(view::VectorShuffle::componentsAt);
    context.require(chosen.size() > 1 && chosen.size() == context.info(operation.type).components,
                    "each component is given");
    for (const Operand& component : chosen)
        context.require(component.word < available || component.word == view::VectorShuffle::undefinedComponent,
                        "a chosen component exists");
}

/// Whether two types differ in nothing but decorations.
bool matchLogically(const Context& context, Id first, Id second, uint32_t& stepsLeft) {
    const Module& module = context.module;
    if (first == second) return true;
    context.require(stepsLeft-- > 0, "a logical copy is of small types");
    if (module.op(first) != module.op(second) || module.count(first) != module.count(second)) return false;
    if (module.op(first) == OpTypeArray)
        return module.arg(first, 1) == module.arg(second, 1) &&
               matchLogically(context, module.arg(first, 0), module.arg(second, 0), stepsLeft);
    for (uint32_t i = 0; i < module.count(first); ++i)
        if (module.op(first) != OpTypeStruct ||
            !matchLogically(context, module.arg(first, i), module.arg(second, i), stepsLeft))
            return false;
    return module.op(first) == OpTypeStruct;
}

/// Floats as a matrix. A vector is one column, and anything else has no columns.
struct MatrixShape {
    Id component = Id::None;
    uint32_t rows = 0;
    uint32_t columns = 0;

    MatrixShape transposed() const { return {component, columns, rows}; }
    bool operator==(const MatrixShape&) const = default;
};

MatrixShape shapeAsMatrix(const Context& context, Id type) {
    if (const view::MatrixType matrix{context.module, type})
        return {matrix.component(), matrix.rowCount(), matrix.columnCount()};
    if (context.info(type).scalar != TypeInfo::Scalar::Float) return {};
    return {scalarType(context.module, type), context.info(type).components, 1};
}

void verifyProduct(const Context& context, const Operation& operation) {
    const Op op = operation.op;
    MatrixShape result = shapeAsMatrix(context, operation.type);
    MatrixShape left = shapeAsMatrix(context, context.module.type(operation.id(0)));
    MatrixShape right = shapeAsMatrix(context, context.module.type(operation.id(1)));
    const bool leftIsMatrix = op == OpMatrixTimesVector || op == OpMatrixTimesMatrix;
    const bool rightIsMatrix = op == OpVectorTimesMatrix || op == OpMatrixTimesMatrix;
    context.require(left.rows > 1 && right.rows > 1 && leftIsMatrix == (left.columns > 1) &&
                        rightIsMatrix == (right.columns > 1),
                    "a product takes its kinds of factors");
    if (op == OpVectorTimesMatrix || op == OpDot) left = left.transposed();
    if (op == OpVectorTimesMatrix) result = result.transposed();
    if (op == OpOuterProduct) right = right.transposed();
    context.require(left.component == right.component && left.columns == right.rows &&
                        result == MatrixShape{left.component, left.rows, right.columns},
                    "a product's sizes agree");
}

uint32_t bitsToCast(const Context& context, Id type) {
    const TypeInfo& info = context.info(type);
    if (context.isData(type) && isAddressType(context.module, type)) return 64;
    return info.scalar == TypeInfo::Scalar::Bool ? 0 : uint32_t{info.width} * info.components;
}

} // namespace

bool verifyComposite(const Context& context, const Operation& operation) {
    using Scalar = TypeInfo::Scalar;
    const Module& module = context.module;
    const Id type = operation.type;
    const auto typeOf = [&](size_t i) { return module.type(operation.id(i)); };
    const auto require = [&](bool holds) { context.require(holds, "its operands' types give its result's"); };
    switch (operation.op) {
    case OpCompositeConstruct: verifyConstruction(context, operation); break;
    case OpCompositeExtract: require(typeAtIndices(context, typeOf(0), operation.operands.subspan(1)) == type); break;
    case OpCompositeInsert:
        require(typeOf(1) == type && typeAtIndices(context, type, operation.operands.subspan(2)) == typeOf(0));
        break;
    case OpVectorShuffle: verifyShuffle(context, operation); break;
    case OpVectorExtractDynamic:
        verifySignature(context, operation, "Vvi");
        require(module.op(typeOf(0)) == OpTypeVector && scalarType(module, typeOf(0)) == type);
        break;
    case OpVectorInsertDynamic:
        verifySignature(context, operation, "V=ei");
        require(module.op(type) == OpTypeVector);
        break;
    case OpCopyObject: require(typeOf(0) == type); break;
    case OpCopyLogical: {
        uint32_t stepsLeft = 1000; // Types share their parts, so the walk could be far longer than the module.
        require(context.isData(type) && matchLogically(context, typeOf(0), type, stepsLeft));
        break;
    }
    case OpSelect: {
        verifySignature(context, operation, "*z==");
        const uint32_t conditions = context.info(typeOf(0)).components;
        require(conditions == context.info(type).components || (conditions == 1 && module.version >= 0x10400));
        break;
    }
    case OpTranspose:
        require(module.op(type) == OpTypeMatrix &&
                shapeAsMatrix(context, typeOf(0)).transposed() == shapeAsMatrix(context, type));
        break;
    case OpMatrixTimesScalar:
        require(module.op(type) == OpTypeMatrix && typeOf(0) == type &&
                typeOf(1) == shapeAsMatrix(context, type).component);
        break;
    case OpVectorTimesMatrix:
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
    case OpOuterProduct:
    case OpDot: verifyProduct(context, operation); break;
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended:
        require(module.op(type) == OpTypeStruct && module.count(type) == 2 &&
                context.info(typeOf(0)).scalar == Scalar::Int && typeOf(1) == typeOf(0) &&
                module.arg(type, 0) == typeOf(0) && module.arg(type, 1) == typeOf(0));
        break;
    case OpBitcast:
        require(bitsToCast(context, type) != 0 && bitsToCast(context, type) == bitsToCast(context, typeOf(0)));
        break;
    case OpConvertUToPtr: require(isAddressType(module, type) && context.isScalar(typeOf(0), Scalar::Int)); break;
    case OpConvertPtrToU: require(isAddressType(module, typeOf(0)) && context.isScalar(type, Scalar::Int)); break;
    case OpCooperativeMatrixReduceNV:
    case OpCooperativeMatrixPerElementOpNV:
        require(isCooperativeMatrixType(module, type) && isCooperativeMatrixType(module, typeOf(0)));
        for (size_t i = 0; i < operation.operands.size(); ++i) {
            const bool isCallee = i == (operation.op == OpCooperativeMatrixReduceNV ? 2 : 1);
            require(!operation.operands[i].isId || isCallee == (module.op(operation.id(i)) == OpFunction));
        }
        break;
    default: return false;
    }
    return true;
}

} // namespace muster::verify
