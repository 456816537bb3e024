// Composites, and operations on each component.
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/execute/translate/translator.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

Opcode withoutWrapping(const Module& module, Id inst, Op op) {
    const bool isSigned = hasDecoration(module, inst, spv::Decoration::NoSignedWrap);
    if (!isSigned && !hasDecoration(module, inst, spv::Decoration::NoUnsignedWrap)) return op;
    if (op == OpIAdd) return isSigned ? Helper::SignedAdd : Helper::UnsignedAdd;
    if (op == OpISub) return isSigned ? Helper::SignedSubtract : Helper::UnsignedSubtract;
    if (op == OpIMul) return isSigned ? Helper::SignedMultiply : Helper::UnsignedMultiply;
    return op;
}

} // namespace

bool Translator::translateComposite() {
    const Op op = module.op(inst);
    Slots scalars;
    const auto append = [&](Id part) {
        for (const Slot slot : scalarsOf(part)) scalars.push_back(slot);
    };
    switch (op) {
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR: share(valueOf(view::Unary{module, inst}.operand())); return true;
    case OpBitcast: translateBitcast(); return true;
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic: translateDynamicComponent(); return true;
    case OpCompositeExtract: {
        const view::CompositeExtract extract{module, inst};
        Value part = valueOf(extract.composite());
        const uint32_t start = constants.startOf(module.type(extract.composite()), extract.indices().operands());
        if (start + resultSize() > part.size) throw Lack{};
        part.slot += start;
        part.size = resultSize();
        share(part);
        return true;
    }
    case OpCompositeInsert: {
        const view::CompositeInsert insert{module, inst};
        const uint32_t start = constants.startOf(insert.type(), insert.indices().operands());
        const Value whole = valueOf(insert.composite());
        const Value part = valueOf(insert.object());
        const Value result = newResult();
        const uint32_t end = start + part.size;
        if (end > result.size || whole.size != result.size) throw Lack{};
        copy(result.slot, whole.slot, start);
        copy(result.slot + start, part.slot, part.size);
        copy(result.slot + end, whole.slot + end, result.size - end);
        return true;
    }
    case OpCompositeConstruct:
    case OpCompositeConstructReplicateEXT: {
        const view::CompositeConstruct construct{module, inst};
        const bool repeats = !construct || isCooperativeMatrixType(module, construct.type());
        const uint64_t parts =
            repeats ? std::min<uint64_t>(constants.lengthOf(construct.type()), resultSize()) : construct.parts().size();
        for (uint32_t i = 0; i < parts && scalars.size() <= resultSize(); ++i)
            append(construct.parts()[repeats ? 0 : i]);
        defineAs(scalars);
        return true;
    }
    case OpVectorShuffle: {
        const view::VectorShuffle shuffle{module, inst};
        append(shuffle.first());
        append(shuffle.second());
        Slots chosen;
        for (const uint32_t index : shuffle.components())
            chosen.push_back(index < scalars.size() ? scalars[index] : zeroSlot);
        defineAs(chosen);
        return true;
    }
    default: return false;
    }
}

/// Puts the vector in slots of its own, which are then indexed as a local variable is.
void Translator::translateDynamicComponent() {
    const view::VectorExtractDynamic extract{module, inst};
    const view::VectorInsertDynamic insert{module, inst};
    const Id vector = extract ? extract.vector() : insert.vector();
    const Id index = extract ? extract.index() : insert.index();
    const Value source = valueOf(vector);
    const Value result = newResult();
    const Value indexed = extract ? slots.temporary(source.size) : result;
    copy(indexed.slot, source.slot, source.size);
    const Indexing indexing{.kind = Indexing::Kind::Local,
                            .indexWidth = widthOf(index),
                            .stride = 1,
                            .length = source.size,
                            .array = module.type(vector)};
    const Slot pointer = addIndexing(slots.constant(indexed.slot), valueOf(index).slot, indexing);
    if (extract)
        emit({.action = Action::LoadLocal, .mode = AccessMode::Read, .result = result.slot, .in = {pointer}});
    else
        emit({.action = Action::StoreLocal,
              .mode = AccessMode::Write,
              .in = {pointer, valueOf(insert.component()).slot}});
}

void Translator::translateBitcast() {
    const Id operand = view::Unary{module, inst}.operand();
    const Value source = valueOf(operand);
    const uint32_t from = widthOf(operand);
    const uint32_t to = widthOf(inst);
    if (from == to) return share(source);
    if (uint64_t{source.size} * from != uint64_t{resultSize()} * to) throw Lack{};
    Slots scalars;
    for (uint32_t i = 0; i < resultSize(); ++i) {
        if (to < from) {
            const Slot shift = slots.constant(i * to % from);
            scalars.push_back(convert(OpShiftRightLogical, from, to, {source[i * to / from], shift}));
            continue;
        }
        scalars.push_back(source[i * (to / from)]);
        for (uint32_t part = 1; part < to / from; ++part)
            scalars.back() = compute(Helper::ShiftAndOr, to,
                                     {scalars.back(), source[i * (to / from) + part], slots.constant(part * from)});
    }
    defineAs(scalars);
}

void Translator::requireIeee(Id id) const {
    const auto check = [&](Id value) {
        if (encodingOf(value)) throw Lack{};
    };
    check(id);
    module.forEachArg(id, check);
}

bool Translator::translateElementWise() {
    const Op op = module.op(inst);
    const view::ExtInst extended{module, inst};
    const bool isOnPointers = op == OpPtrEqual || op == OpPtrNotEqual || op == OpConvertPtrToU || op == OpConvertUToPtr;
    if (!has(factsOf(module, inst), Fact::ElementWise) && op != OpMatrixTimesScalar && !isOnPointers) return false;
    if (op != OpSelect) requireIeee(inst);
    std::vector<Id> ids;
    module.forEachArg(inst, [&](Id operand) { ids.push_back(operand); });
    if (extended) ids.erase(ids.begin());
    std::vector<Value> operands;
    for (const Id id : ids) operands.push_back(valueOf(id));

    Opcode opcode = extended ? Opcode(glslOpcode(module, inst)) : withoutWrapping(module, inst, op);
    if (op == OpMatrixTimesScalar)
        opcode = view::FloatType{module, innermostComponent(module, module.type(inst))} ? OpFMul : OpIMul;
    Format format = formatOf(widthOf(ids.front()), op == OpSelect ? 64 : widthOf(inst));
    format.secondWidth = static_cast<uint8_t>(widthOf(ids.back()));
    // SPIR-V numbers the modes as `Rounding` does.
    if (const auto mode = decorationValue(module, inst, spv::Decoration::FPRoundingMode))
        format.rounding = static_cast<Rounding>(*mode & 3);

    Value result = slots.homeOf(inst, resultSize());
    result.isNatural = operands.back().isNatural;
    Slots scalars(operands.size());
    for (uint32_t i = 0; i < result.size; ++i) {
        for (size_t k = 0; k < operands.size(); ++k) scalars[k] = operands[k][i];
        computeInto(result[i], opcode, format, scalars);
    }
    define(inst, result);
    return true;
}

bool Translator::translateWideInteger() {
    const Op op = module.op(inst);
    if (op >= OpSDot && op <= OpSUDotAccSat) {
        translateIntegerDot();
        return true;
    }
    if (op == OpAny || op == OpAll) {
        const Value vector = valueOf(view::Unary{module, inst}.operand());
        Slot result = vector[0];
        for (uint32_t i = 1; i < vector.size; ++i)
            result = compute(op == OpAny ? OpLogicalOr : OpLogicalAnd, 1, {result, vector[i]});
        defineAs({&result, 1});
        return true;
    }
    if (op != OpIAddCarry && op != OpISubBorrow && op != OpUMulExtended && op != OpSMulExtended) return false;
    const view::Binary binary{module, inst};
    const Value a = valueOf(binary.left());
    const Value b = valueOf(binary.right());
    const uint32_t width = widthOf(binary.left());
    Slots scalars;
    for (uint32_t i = 0; i < a.size; ++i)
        scalars.push_back(compute(op == OpIAddCarry    ? OpIAdd
                                  : op == OpISubBorrow ? OpISub
                                                       : OpIMul,
                                  width, {a[i], b[i]}));
    for (uint32_t i = 0; i < a.size; ++i) {
        const Helper high = op == OpUMulExtended ? Helper::UnsignedHighProduct : Helper::SignedHighProduct;
        scalars.push_back(op == OpIAddCarry    ? compute(OpULessThan, width, {scalars[i], a[i]})
                          : op == OpISubBorrow ? compute(OpULessThan, width, {a[i], b[i]})
                                               : compute(high, width, {a[i], b[i]}));
    }
    defineAs(scalars);
    return true;
}

void Translator::translateIntegerDot() {
    const Op op = module.op(inst);
    const view::Binary binary{module, inst};
    const uint32_t width = widthOf(inst);
    const auto widened = [&](Id operand, bool isSigned) {
        const Value vector = valueOf(operand);
        const bool isPacked = module.op(module.type(operand)) == OpTypeInt;
        Slots components;
        for (uint32_t i = 0; i < (isPacked ? 4 : vector.size); ++i) {
            const Slot narrow =
                isPacked ? convert(OpShiftRightLogical, 32, 8, {vector.slot, slots.constant(8 * i)}) : vector[i];
            components.push_back(
                convert(isSigned ? OpSConvert : OpUConvert, isPacked ? 8 : widthOf(operand), width, {narrow}));
        }
        return components;
    };
    const bool isUnsigned = op == OpUDot || op == OpUDotAccSat;
    const Slots a = widened(binary.left(), !isUnsigned);
    const Slots b = widened(binary.right(), op == OpSDot || op == OpSDotAccSat);
    if (a.size() != b.size()) throw Lack{};
    Slot sum = zeroSlot;
    for (size_t i = 0; i < a.size(); ++i) sum = compute(OpIAdd, width, {sum, compute(OpIMul, width, {a[i], b[i]})});
    if (op >= OpSDotAccSat) {
        constexpr uint32_t accumulatorAt = 2;
        sum = compute(isUnsigned ? Helper::UnsignedSaturatingAdd : Helper::SignedSaturatingAdd, width,
                      {sum, valueOf(module.arg(inst, accumulatorAt)).slot});
    }
    defineAs({&sum, 1});
}

} // namespace muster::execute
