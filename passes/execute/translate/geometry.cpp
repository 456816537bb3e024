// Instructions on whole vectors and matrices, spelled out in scalars by the formulas that Vulkan bounds them with.
#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/translate/translator.hpp"

namespace muster::execute {
namespace {

/// Matrices are stored column after column.
std::vector<Slot> withoutRowAndColumn(const std::vector<Slot>& matrix, uint32_t order, uint32_t row, uint32_t column) {
    std::vector<Slot> minor;
    for (uint32_t i = 0; i < matrix.size(); ++i)
        if (i % order != row && i / order != column) minor.push_back(matrix[i]);
    return minor;
}

std::vector<Slot> everyNth(const std::vector<Slot>& scalars, size_t first, size_t step, size_t count) {
    std::vector<Slot> picked;
    for (size_t i = 0; i < count; ++i) picked.push_back(scalars.at(first + i * step));
    return picked;
}

} // namespace

Translator::Slots Translator::scalarsOf(Id value) {
    const Value known = valueOf(value);
    Slots scalars(known.size);
    for (uint32_t i = 0; i < known.size; ++i) scalars[i] = known[i];
    return scalars;
}

Slot Translator::dot(const Slots& a, const Slots& b, uint32_t width) {
    if (a.empty() || a.size() != b.size()) throw Lack{};
    Slot sum = compute(OpFMul, width, {a[0], b[0]});
    for (size_t i = 1; i < a.size(); ++i) sum = compute(OpFAdd, width, {sum, compute(OpFMul, width, {a[i], b[i]})});
    return sum;
}

/// Expands along the first column. A matrix has at most four.
Slot Translator::determinant(const Slots& matrix, uint32_t order, uint32_t width) {
    if (order == 1) return matrix[0];
    Slot sum = zeroSlot;
    for (uint32_t row = 0; row < order; ++row) {
        const Slot minor = determinant(withoutRowAndColumn(matrix, order, row, 0), order - 1, width);
        const Slot term = compute(OpFMul, width, {matrix[row], minor});
        sum = row == 0 ? term : compute(row % 2 == 0 ? OpFAdd : OpFSub, width, {sum, term});
    }
    return sum;
}

void Translator::translateInverse() {
    const Id operand = view::ExtInst{module, inst}.argument(0);
    const Slots matrix = scalarsOf(operand);
    const uint32_t order = view::MatrixType{module, module.type(operand)}.columnCount();
    const uint32_t width = widthOf(inst);
    if (order > 4) throw Lack{};
    const Slot whole = determinant(matrix, order, width);
    if (glslOpcode(module, inst) == GLSLstd450Determinant) return defineAs({&whole, 1});
    Slots inverse;
    for (uint32_t column = 0; column < order; ++column) {
        for (uint32_t row = 0; row < order; ++row) {
            // NOLINTNEXTLINE(readability-suspicious-call-argument): the adjugate is transposed.
            Slot cofactor = determinant(withoutRowAndColumn(matrix, order, column, row), order - 1, width);
            if ((row + column) % 2 != 0) cofactor = compute(OpFNegate, width, {cofactor});
            inverse.push_back(compute(OpFDiv, width, {cofactor, whole}));
        }
    }
    defineAs(inverse);
}

bool Translator::translateLinearAlgebra() {
    const Op op = module.op(inst);
    Slots result;
    if (op == OpTranspose) {
        const Slots matrix = scalarsOf(view::Unary{module, inst}.operand());
        const view::MatrixType type{module, module.type(inst)};
        for (uint32_t column = 0; column < type.columnCount(); ++column)
            for (const Slot slot : everyNth(matrix, column, type.columnCount(), type.rowCount()))
                result.push_back(slot);
        defineAs(result);
        return true;
    }
    if (op != OpDot && op != OpOuterProduct && op != OpVectorTimesMatrix && op != OpMatrixTimesVector &&
        op != OpMatrixTimesMatrix)
        return false;
    requireIeee(inst);
    // Each is a product of two matrices, of which one may be a single row or column.
    const view::Binary binary{module, inst};
    const Slots a = scalarsOf(binary.left());
    const Slots b = scalarsOf(binary.right());
    const view::MatrixType left{module, module.type(binary.left())};
    const size_t depth = op == OpOuterProduct ? 1 : left ? left.columnCount() : a.size();
    const size_t rows = a.size() / depth;
    for (size_t column = 0; column < b.size() / depth; ++column)
        for (size_t row = 0; row < rows; ++row)
            result.push_back(dot(everyNth(a, row, rows, depth), everyNth(b, column * depth, 1, depth), widthOf(inst)));
    defineAs(result);
    return true;
}

bool Translator::translateGlsl() {
    const GLSLstd450 op = glslOpcode(module, inst);
    if (op == GLSLstd450Bad) return false;
    requireIeee(inst);
    if (op == GLSLstd450Determinant || op == GLSLstd450MatrixInverse)
        translateInverse();
    else if (op == GLSLstd450Modf || op == GLSLstd450ModfStruct || op == GLSLstd450Frexp || op == GLSLstd450FrexpStruct)
        translateSplitFloat(op);
    else
        return translateGeometric(op) || translatePacking(op);
    return true;
}

bool Translator::translateGeometric(GLSLstd450 op) {
    if (op < GLSLstd450Length || op > GLSLstd450Refract) return false;
    const view::ExtInst call{module, inst};
    const uint32_t width = widthOf(inst);
    const Slots a = scalarsOf(call.argument(0));
    const Slots b = call.arguments().size() > 1 ? scalarsOf(call.argument(1)) : a;
    const auto apply = [&](Op operation, Slot x, Slot y) { return compute(operation, width, {x, y}); };
    const auto number = [&](double value) { return slots.constant(encodeFloat(value, width)); };
    const auto length = [&](const Slots& vector) {
        return vector.size() == 1 ? compute(GLSLstd450FAbs, width, {vector[0]})
                                  : compute(GLSLstd450Sqrt, width, {dot(vector, vector, width)});
    };
    Slots result;
    const auto each = [&](auto component) {
        for (size_t i = 0; i < a.size(); ++i) result.push_back(component(i));
    };
    if (op == GLSLstd450Length) {
        result = {length(a)};
    } else if (op == GLSLstd450Distance) {
        each([&](size_t i) { return apply(OpFSub, a[i], b[i]); });
        result = {length(result)};
    } else if (op == GLSLstd450Cross) {
        each([&](size_t i) {
            const size_t next = (i + 1) % 3, last = (i + 2) % 3;
            const Slot forward = apply(OpFMul, a[next], b[last]);
            return apply(OpFSub, forward, apply(OpFMul, a[last], b[next]));
        });
    } else if (op == GLSLstd450Normalize) {
        const Slot divisor = length(a);
        each([&](size_t i) { return apply(OpFDiv, a[i], divisor); });
    } else if (op == GLSLstd450FaceForward) {
        const Slot faces = convert(OpFOrdLessThan, width, 1, {dot(scalarsOf(call.argument(2)), b, width), zeroSlot});
        each([&](size_t i) { return compute(OpSelect, 64, {faces, a[i], compute(OpFNegate, width, {a[i]})}); });
    } else if (op == GLSLstd450Reflect) {
        const Slot twice = apply(OpFMul, dot(b, a, width), number(2));
        each([&](size_t i) { return apply(OpFSub, a[i], apply(OpFMul, twice, b[i])); });
    } else {
        const Slot ratio = convert(OpFConvert, widthOf(call.argument(2)), width, {valueOf(call.argument(2)).slot});
        const Slot cosine = dot(b, a, width);
        const Slot sineSquared = apply(OpFSub, number(1), apply(OpFMul, cosine, cosine));
        const Slot ratioSquared = apply(OpFMul, ratio, ratio);
        const Slot k = apply(OpFSub, number(1), apply(OpFMul, ratioSquared, sineSquared));
        const Slot reflects = convert(OpFOrdLessThan, width, 1, {k, zeroSlot});
        const Slot root = compute(GLSLstd450Sqrt, width, {k});
        const Slot along = apply(OpFAdd, apply(OpFMul, ratio, cosine), root);
        each([&](size_t i) {
            const Slot scaled = apply(OpFMul, ratio, a[i]);
            return compute(OpSelect, 64, {reflects, zeroSlot, apply(OpFSub, scaled, apply(OpFMul, along, b[i]))});
        });
    }
    defineAs(result);
    return true;
}

bool Translator::translatePacking(GLSLstd450 op) {
    if (op < GLSLstd450PackSnorm4x8 || op > GLSLstd450UnpackDouble2x32) return false;
    const bool packs = op <= GLSLstd450PackDouble2x32;
    const Value source = valueOf(view::ExtInst{module, inst}.argument(0));
    const bool isDouble = op == GLSLstd450PackDouble2x32 || op == GLSLstd450UnpackDouble2x32;
    const bool isHalf = op == GLSLstd450PackHalf2x16 || op == GLSLstd450UnpackHalf2x16;
    const bool isSigned = op == GLSLstd450PackSnorm4x8 || op == GLSLstd450PackSnorm2x16 ||
                          op == GLSLstd450UnpackSnorm4x8 || op == GLSLstd450UnpackSnorm2x16;
    const uint32_t parts = packs ? source.size : resultSize();
    const uint32_t whole = isDouble ? 64 : 32;
    const uint32_t bits = whole / parts;
    const Helper normalizing = packs ? (isSigned ? Helper::PackSnorm : Helper::PackUnorm)
                                     : (isSigned ? Helper::UnpackSnorm : Helper::UnpackUnorm);
    const Opcode conversion = isDouble ? Opcode(OpUConvert) : isHalf ? Opcode(OpFConvert) : Opcode(normalizing);
    Slots result(packs ? 1 : parts, zeroSlot);
    for (uint32_t i = 0; i < parts; ++i) {
        const Slot shift = slots.constant(i * bits);
        if (packs)
            result[0] =
                compute(Helper::ShiftAndOr, whole, {result[0], convert(conversion, 32, bits, {source[i]}), shift});
        else
            result[i] =
                convert(conversion, bits, 32, {convert(OpShiftRightLogical, whole, bits, {source.slot, shift})});
    }
    defineAs(result);
    return true;
}

void Translator::translateSplitFloat(GLSLstd450 op) {
    const view::ExtInst call{module, inst};
    const Value source = valueOf(call.argument(0));
    const uint32_t width = widthOf(call.argument(0));
    const bool isFrexp = op == GLSLstd450Frexp || op == GLSLstd450FrexpStruct;
    const bool isStruct = op == GLSLstd450ModfStruct || op == GLSLstd450FrexpStruct;
    const Id secondType = isStruct ? elementType(module, call.type(), 1) : pointeeOf(module, call.argument(1));
    if (secondType == Id::None || sizeOf(secondType) != source.size) throw Lack{};
    Slots result;
    const Value second = slots.temporary(source.size);
    for (uint32_t i = 0; i < source.size; ++i) {
        const Slot x = source[i];
        result.push_back(compute(isFrexp ? Helper::Significand : Helper::SignedFraction, width, {x}));
        computeInto(second[i], isFrexp ? Opcode(Helper::Exponent) : Opcode(GLSLstd450Trunc),
                    formatOf(width, scalarWidth(module, secondType)), {&x, 1});
    }
    for (uint32_t i = 0; isStruct && i < second.size; ++i) result.push_back(second[i]);
    if (!isStruct) store(call.argument(1), second, secondType, false);
    defineAs(result);
}

} // namespace muster::execute
