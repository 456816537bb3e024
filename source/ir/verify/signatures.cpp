// The types of most instructions, as signatures: a letter for the result, and then one for each operand.
//
//     B I F   a scalar or vector of booleans, integers or floats; in an operand, with as many components as the result
//     G       like F, but bfloat16 and the 8-bit floats will do too
//     V       any of these
//     b i f   a scalar
//     v x y z as V, F, I and B, with any number of components
//     2 3 4   a vector of that many floats
//     u       a vector of four 32-bit integers: a ballot
//     =  e    the result's type, and that of its components
//     ~       integers of the result's width and size
//     ^  w    the previous operand's type, and integers of its width and size
//     k  K    a 32-bit integer that is a constant, and one that may be specialized too
//     M  T    a cooperative matrix, and a tensor's layout or view
//     *  #  - any data, a literal, and no result
//
// The grammar says which operands are optional, so an instruction may have fewer operands than its signature has
// letters.
#include "ir/types.hpp"
#include "ir/verify/context.hpp"
#include "ir/views.hpp"

#include <string>

namespace muster::verify {
namespace {

bool isBetween(Op op, Op first, Op last) { return op >= first && op <= last; }

const char* signatureOfSubgroupOperation(Op op) {
    switch (op) {
    case OpGroupNonUniformElect: return "bk";
    case OpGroupNonUniformAll:
    case OpGroupNonUniformAny: return "bkb";
    case OpGroupNonUniformAllEqual: return "bkv";
    case OpGroupNonUniformBroadcastFirst: return "Vk=";
    case OpGroupNonUniformBallot: return "ukb";
    case OpGroupNonUniformInverseBallot: return "bku";
    case OpGroupNonUniformBallotBitExtract: return "bkui";
    case OpGroupNonUniformBallotBitCount: return "ik#u";
    case OpGroupNonUniformBallotFindLSB:
    case OpGroupNonUniformBallotFindMSB: return "iku";
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformQuadBroadcast: return "Vk=i";
    case OpGroupNonUniformQuadSwap: return "Vk=k";
    case OpGroupNonUniformRotateKHR: return "Vk=iK";
    case OpGroupNonUniformFAdd:
    case OpGroupNonUniformFMul:
    case OpGroupNonUniformFMin:
    case OpGroupNonUniformFMax: return "Fk#=K";
    default: break;
    }
    if (isBetween(op, OpGroupNonUniformShuffle, OpGroupNonUniformShuffleDown)) return "Vk=i";
    if (isBetween(op, OpGroupNonUniformIAdd, OpGroupNonUniformBitwiseXor)) return "Ik#=K";
    if (isBetween(op, OpGroupNonUniformLogicalAnd, OpGroupNonUniformLogicalXor)) return "Bk#=K";
    return nullptr;
}

const char* signatureOf(Op op) {
    switch (op) {
    case OpSNegate:
    case OpNot: return "I~";
    case OpIAdd:
    case OpISub:
    case OpIMul:
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSRem:
    case OpSMod:
    case OpBitwiseOr:
    case OpBitwiseXor:
    case OpBitwiseAnd: return "I~~";
    case OpFNegate:
    case OpQuantizeToF16: return "F=";
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpFDiv:
    case OpFRem:
    case OpFMod: return "F==";
    case OpVectorTimesScalar: return "F=e";
    case OpShiftRightLogical:
    case OpShiftRightArithmetic:
    case OpShiftLeftLogical: return "I~I";
    case OpBitFieldInsert: return "I==ii";
    case OpBitFieldSExtract:
    case OpBitFieldUExtract: return "I=ii";
    case OpBitReverse: return "I=";
    case OpBitCount:
    case OpUConvert:
    case OpSConvert: return "II";
    case OpConvertFToU:
    case OpConvertFToS: return "IG";
    case OpConvertSToF:
    case OpConvertUToF: return "GI";
    case OpFConvert: return "GG";
    case OpAny:
    case OpAll: return "bz";
    case OpIsNan:
    case OpIsInf: return "BF";
    case OpLogicalNot: return "B=";
    case OpSDot:
    case OpUDot:
    case OpSUDot: return "iyw#";
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: return "iyw=#";
    case OpControlBarrier: return "-kkk";
    case OpMemoryBarrier: return "-kk";
    case OpKill:
    case OpUnreachable:
    case OpTerminateInvocation:
    case OpDemoteToHelperInvocation:
    case OpEmitVertex:
    case OpEndPrimitive:
    case OpIgnoreIntersectionKHR:
    case OpTerminateRayKHR:
    case OpBeginInvocationInterlockEXT:
    case OpEndInvocationInterlockEXT: return "-";
    case OpIsHelperInvocationEXT: return "b";
    case OpSetMeshOutputsEXT: return "-ii";
    case OpReportIntersectionKHR: return "bfi";
    case OpImageSparseTexelsResident: return "bi";
    case OpCooperativeMatrixMulAddKHR: return "MMMM#";
    case OpCooperativeMatrixConvertNV:
    case OpCooperativeMatrixTransposeNV: return "MM";
    case OpCreateTensorLayoutNV:
    case OpCreateTensorViewNV: return "T";
    case OpTensorLayoutSetDimensionNV:
    case OpTensorLayoutSetStrideNV:
    case OpTensorLayoutSliceNV:
    case OpTensorLayoutSetClampValueNV:
    case OpTensorLayoutSetBlockSizeNV:
    case OpTensorViewSetDimensionNV:
    case OpTensorViewSetStrideNV:
    case OpTensorViewSetClipNV: return "T=iiiiiiiiii";
    default: break;
    }
    if (isBetween(op, OpLogicalEqual, OpLogicalAnd)) return "B==";
    if (isBetween(op, OpIEqual, OpSLessThanEqual)) return "BIw";
    if (isBetween(op, OpFOrdEqual, OpFUnordGreaterThanEqual)) return "BF^";
    if (isBetween(op, OpDPdx, OpFwidthCoarse)) return "F=";
    return signatureOfSubgroupOperation(op);
}

const char* signatureOfGlsl(uint32_t number) {
    switch (number) {
    case GLSLstd450SAbs:
    case GLSLstd450SSign:
    case GLSLstd450FindILsb:
    case GLSLstd450FindSMsb:
    case GLSLstd450FindUMsb: return "I~";
    case GLSLstd450UMin:
    case GLSLstd450SMin:
    case GLSLstd450UMax:
    case GLSLstd450SMax: return "I~~";
    case GLSLstd450UClamp:
    case GLSLstd450SClamp: return "I~~~";
    case GLSLstd450Atan2:
    case GLSLstd450Pow:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450Step:
    case GLSLstd450Reflect: return "F==";
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
    case GLSLstd450FMix:
    case GLSLstd450SmoothStep:
    case GLSLstd450Fma:
    case GLSLstd450FaceForward: return "F===";
    case GLSLstd450Normalize: return "F=";
    case GLSLstd450Ldexp: return "F=I";
    case GLSLstd450Cross: return "3==";
    case GLSLstd450Refract: return "F==f";
    case GLSLstd450Length: return "fx";
    case GLSLstd450Distance: return "fx^";
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackUnorm4x8: return "i4";
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450PackHalf2x16: return "i2";
    case GLSLstd450UnpackSnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
    case GLSLstd450UnpackHalf2x16: return "2i";
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackUnorm4x8: return "4i";
    default: return number >= GLSLstd450Round && number <= GLSLstd450InverseSqrt ? "F=" : nullptr;
    }
}

/// For the letters that say nothing about other operands or the result.
bool fitsLetter(const Context& context, char letter, Id type) {
    using enum TypeInfo::Scalar;
    const TypeInfo& info = context.info(type);
    switch (letter) {
    case 'B':
    case 'z': return info.scalar == Bool;
    case 'I':
    case 'y': return info.scalar == Int;
    case 'F':
    case 'x': return info.scalar == Float;
    case 'G': return info.scalar == Float || info.scalar == OtherFloat;
    case 'V':
    case 'v': return info.scalar != None;
    case 'b': return context.isScalar(type, Bool);
    case 'i': return context.isScalar(type, Int);
    case 'f': return context.isScalar(type, Float);
    case '2':
    case '3':
    case '4': return info.scalar == Float && info.components == letter - '0';
    case 'u': return info.scalar == Int && info.width == 32 && info.components == 4;
    case 'M': return context.module.op(type) == OpTypeCooperativeMatrixKHR;
    case 'T': return context.module.op(type) == OpTypeTensorLayoutNV || context.module.op(type) == OpTypeTensorViewNV;
    case '*': return context.isData(type);
    default: return type == Id::None;
    }
}

bool fitsOperand(const Context& context, char letter, const Operation& operation, size_t i) {
    const Module& module = context.module;
    const Id type = module.type(operation.id(i));
    const TypeInfo& info = context.info(type);
    const auto isIntegerLike = [&](const TypeInfo& other) {
        return info.scalar == TypeInfo::Scalar::Int && info.width == other.width && info.components == other.components;
    };
    switch (letter) {
    case '=': return type == operation.type;
    case 'e': return type == scalarType(module, operation.type);
    case '~': return isIntegerLike(context.info(operation.type));
    case '^': return type == module.type(operation.id(i - 1));
    case 'w': return isIntegerLike(context.infoOf(operation.id(i - 1)));
    case 'k':
    case 'K':
        return isIntegerLike({.width = 32, .components = 1}) &&
               (module.op(operation.id(i)) == OpConstant ||
                (letter == 'K' && has(factsOf(module.op(operation.id(i))), Fact::SpecConstant)));
    case 'B':
    case 'I':
    case 'F':
    case 'G': return fitsLetter(context, letter, type) && info.components == context.info(operation.type).components;
    default: return fitsLetter(context, letter, type);
    }
}

/// Arithmetic and conversions apply to each element of a cooperative matrix.
const char* signatureForCooperativeMatrix(Op op) {
    if (op == OpSNegate || op == OpFNegate) return "M=";
    if (isBetween(op, OpIAdd, OpFDiv)) return "M==";
    if (isBetween(op, OpConvertFToU, OpFConvert) || op == OpBitcast) return "MM";
    return op == OpMatrixTimesScalar ? "M=v" : nullptr;
}

} // namespace

void verifySignature(const Context& context, const Operation& operation, const char* signature) {
    context.require(fitsLetter(context, *signature++, operation.type), "a result has its instruction's kind of type");
    for (size_t i = 0; i < operation.operands.size(); ++i, ++signature) {
        context.require(*signature != '\0' && operation.operands[i].isId == (*signature != '#') &&
                            (*signature == '#' || fitsOperand(context, *signature, operation, i)),
                        "an operand has its instruction's kind of type");
    }
}

bool verifyOperation(const Context& context, const Operation& operation) {
    const char* signature = nullptr;
    if (context.module.op(operation.type) == OpTypeCooperativeMatrixKHR)
        signature = signatureForCooperativeMatrix(operation.op);
    if (signature == nullptr) signature = signatureOf(operation.op);
    if (signature == nullptr)
        return verifyMemoryAccess(context, operation) || verifyComposite(context, operation) ||
               verifyImageAccess(context, operation);
    verifySignature(context, operation, signature);

    const auto width = [&](Id type) { return context.info(type).width; };
    const Op op = operation.op;
    if (op == OpVectorTimesScalar || op == OpAny || op == OpAll)
        context.require(context.infoOf(operation.id(0)).components > 1, "it takes a vector");
    if (op == OpQuantizeToF16) context.require(width(operation.type) == 32, "it takes 32-bit floats");
    if (isBetween(op, OpSDot, OpSUDotAccSat)) {
        const TypeInfo& factor = context.infoOf(operation.id(0));
        context.require(operation.operands.back().isId ? factor.components > 1
                                                       : factor.components == 1 && factor.width == 32,
                        "it takes vectors, or says how they are packed");
    }
    if (const view::SubgroupOp subgroup{context.module, context.current}; subgroup && subgroup.hasOperation()) {
        const bool isClustered = subgroup.operation() == spv::GroupOperation::ClusteredReduce;
        context.require(subgroup.operation() <= spv::GroupOperation::ClusteredReduce &&
                            isClustered == (subgroup.clusterSize() != Id::None),
                        "just a clustered operation has a cluster size");
    }
    return true;
}

void verifyGlslOperation(const Context& context, uint32_t number, const Operation& operation) {
    const Module& module = context.module;
    const size_t count = operation.operands.size();
    if (number == GLSLstd450Determinant || number == GLSLstd450MatrixInverse) {
        const view::MatrixType matrix{module, count == 1 ? module.type(operation.id(0)) : Id::None};
        return context.require(matrix && matrix.rowCount() == matrix.columnCount() &&
                                   operation.type == (number == GLSLstd450Determinant ? matrix.component() : matrix.id),
                               "it takes a square matrix");
    }
    const char* signature = signatureOfGlsl(number);
    if (signature == nullptr) return context.meetUnknown();
    // The reader doesn't know how many operands these take.
    context.require(count + 1 == std::char_traits<char>::length(signature), "it has all its operands");
    verifySignature(context, operation, signature);
    const uint32_t width = context.info(operation.type).width;
    const uint32_t firstWidth = context.infoOf(operation.id(0)).width;
    const bool packs = number >= GLSLstd450PackSnorm4x8 && number <= GLSLstd450UnpackUnorm4x8;
    context.require(width == firstWidth && (!packs || width == 32), "its result has the width of its operand");
}

} // namespace muster::verify
