#include "passes/transform/instrument/operation_checks.hpp"

#include "ir/decorations.hpp"
#include "ir/views.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/memory/access_path.hpp"

namespace muster::plan {
namespace {

using analysis::AccessPath;

/// Gives an operation another operand, counted as `analysis::Operation` does.
void replaceOperand(Module& module, Id inst, uint32_t operand, Id value) {
    module.setOperand(inst, analysis::Operation(module, inst).positionOf(operand), value);
}

Id checkShift(CodeWriter& code, Id inst, Id amount) {
    const uint32_t width = bitWidth(code.module, code.module.type(inst));
    replaceOperand(code.module, inst, 1, code.combine(OpBitwiseAnd, amount, code.constantLike(amount, width - 1)));
    return code.compare(OpUGreaterThanEqual, amount, code.constantLike(amount, width));
}

Id checkDivision(CodeWriter& code, Id inst, Id dividend, Id divisor) {
    Module& module = code.module;
    Id fails = code.compare(OpIEqual, divisor, code.constantLike(divisor, 0));
    if (module.op(inst) != OpUDiv && module.op(inst) != OpUMod) {
        const uint64_t least = uint64_t{1} << (bitWidth(module, module.type(inst)) - 1);
        const Id isLeast = code.compare(OpIEqual, dividend, code.constantLike(dividend, least));
        const Id isMinusOne = code.compare(OpIEqual, divisor, code.constantLike(divisor, UINT64_MAX));
        fails = code.either(fails, code.combine(OpLogicalAnd, isLeast, isMinusOne));
    }
    replaceOperand(module, inst, 1, code.select(fails, code.constantLike(divisor, 1), divisor));
    return fails;
}

Id checkMultiplication(CodeWriter& code, Id inst, Id a, Id b) {
    Module& module = code.module;
    removeDecoration(module, inst, spv::Decoration::NoSignedWrap);
    const Id type = module.type(inst);
    const uint32_t width = bitWidth(module, type);
    if (width < 32) {
        const Id wide = code.resized(a, 32, true);
        const Id exact = code.combine(OpIMul, wide, code.resized(b, 32, true));
        return code.compare(OpINotEqual, exact, code.resized(code.emit(OpIMul, type, {a, b}), 32, true));
    }
    const Id halves = code.emit(OpSMulExtended, module.intern(OpTypeStruct, Id::None, {type, type}),
                                {code.reinterpreted(a, type), code.reinterpreted(b, type)});
    const Id low = code.extract(halves, 0);
    const Id sign = code.combine(OpShiftRightArithmetic, low, code.constantLike(low, width - 1));
    return code.compare(OpINotEqual, code.extract(halves, 1), sign);
}

Id checkPow(CodeWriter& code, Id inst, Id base, Id exponent) {
    const Id zero = code.constantLike(base, 0);
    const Id one = code.constantLike(base, bitWidth(code.module, code.module.type(base)) == 16 ? 0x3C00 : 0x3F800000);
    const Id isZero = code.compare(OpFOrdEqual, base, zero);
    const Id isPole = code.combine(OpLogicalAnd, isZero, code.compare(OpFOrdLessThanEqual, exponent, zero));
    const Id fails = code.either(isPole, code.compare(OpFOrdLessThan, base, zero));
    replaceOperand(code.module, inst, 0, code.select(fails, one, base));
    return fails;
}

/// A negative index is a huge one.
Id isOutside(CodeWriter& code, Id index, Id length) {
    const uint32_t width = std::max(32U, bitWidth(code.module, code.module.type(index)));
    const Id wide = code.resized(index, width, true);
    return code.compare(OpUGreaterThanEqual, wide, code.resized(length, width, false));
}

Failure checkComponent(CodeWriter& code, const Condition& condition) {
    Module& module = code.module;
    const Id inst = condition.inst;
    const view::VectorInsertDynamic insert{module, inst};
    const Id vector = insert.vector(); // An extraction has it in the same place.
    const Id index = module.arg(inst, condition.operand);
    const Id length = code.number(componentCount(module, module.type(vector)));
    const Id fails = isOutside(code, index, length);
    module.setOperand(inst, condition.operand, code.select(fails, code.constantLike(index, 0), index));
    if (insert) replaceOperand(module, inst, 1, code.select(fails, code.extract(vector, 0), insert.component()));
    return {&condition, fails, {index, length}};
}

/// The pointer that the first `steps` indices give, decorated like another.
Id emitChain(CodeWriter& code, const AccessPath& path, size_t steps, Id like) {
    if (steps == 0) return path.base;
    Module& module = code.module;
    std::vector<Operand> operands{path.base};
    operands.insert(operands.end(), path.indices.begin(), path.indices.begin() + static_cast<ptrdiff_t>(steps));
    const Id type = steps == path.indices.size()
                        ? module.type(like)
                        : pointerType(module, storageClassOf(module, like), path.typeAfter(module, steps));
    const Id chain = code.emit(OpAccessChain, type, operands);
    module[chain].decorations = module[like].decorations;
    return chain;
}

Id emitLength(CodeWriter& code, const AccessPath& path, size_t step, Id pointer) {
    Module& module = code.module;
    const Id type = path.typeAfter(module, step);
    if (const uint32_t count = elementCount(module, type); count != 0) return code.number(count);
    if (module.op(type) == OpTypeArray) return view::ArrayType{module, type}.length();
    const auto member = static_cast<uint32_t>(*constantBits(module, path.indices[step - 1]));
    return code.emit(OpArrayLength, intType(module), {emitChain(code, path, step - 1, pointer), member});
}

/// Its result, if it has one, is then zero.
bool canBeSkipped(const Module& module, Id inst) {
    const Fact facts = factsOf(module, inst);
    if (has(facts, Fact::Convergent) || !has(facts, Fact::Reads | Fact::Writes)) return false;
    const Id type = module.type(inst);
    return type == Id::None || (bitWidth(module, type) != 0 && canFormConstant(module, type));
}

} // namespace

Failure checkOperands(CodeWriter& code, const Condition& condition) {
    Module& module = code.module;
    const Id inst = condition.inst;
    if (condition.kind == ConditionKind::IndexInRange) return checkComponent(code, condition);
    if (const Id size = condition.constant; size != Id::None)
        return {&condition, code.compare(OpSLessThan, size, code.constantLike(size, 1)), {size, code.number(0)}};
    const analysis::Operation operation(module, inst);
    const Id a = operation.arg(0);
    const Id b = operation.arg(1);
    switch (condition.kind) {
    case ConditionKind::ShiftInRange: return {&condition, checkShift(code, inst, b), {a, b}};
    case ConditionKind::NonZeroDivisor: return {&condition, checkDivision(code, inst, a, b), {a, b}};
    case ConditionKind::MultiplyInRange: return {&condition, checkMultiplication(code, inst, a, b), {a, b}};
    default: return {&condition, checkPow(code, inst, a, b), {a, b}};
    }
}

Id checkIndices(CodeWriter& code, std::span<const Condition> conditions, std::vector<Failure>& failures) {
    Module& module = code.module;
    const Id inst = conditions.front().inst;
    const uint32_t operand = conditions.front().operand;
    const Id pointer = module.arg(inst, operand);
    AccessPath path(module, pointer);
    // A write is skipped, and so is a read of an array that may have no element 0. Shared memory's indices stay as they
    // are too, so that the barrier check can still tell its accesses apart.
    bool isSkipped =
        has(factsOf(module, inst), Fact::Writes) || storageClassOf(module, pointer) == spv::StorageClass::Workgroup;
    for (const Condition& condition : conditions)
        isSkipped |= module.op(path.typeAfter(module, condition.step)) == OpTypeRuntimeArray;
    isSkipped = isSkipped && canBeSkipped(module, inst);

    Id anyFails = Id::None;
    for (const Condition& condition : conditions) {
        const Id index = path.indices[condition.step];
        const Id length = emitLength(code, path, condition.step, pointer);
        const Id fails = isOutside(code, index, length);
        failures.push_back({&condition, fails, {index, length}});
        if (isSkipped) anyFails = code.either(anyFails, fails);
        // The next length may be asked of this element.
        if (!isSkipped || &condition != &conditions.back()) {
            path.indices[condition.step] = code.select(fails, code.constantLike(index, 0), index);
            if (hasDecoration(module, index, spv::Decoration::NonUniform))
                decorate(module, path.indices[condition.step], {spv::Decoration::NonUniform});
        }
    }
    if (!isSkipped) module.setOperand(inst, operand, emitChain(code, path, path.indices.size(), pointer));
    return anyFails;
}

void boundSizes(Module& module, std::span<const Id> constants) {
    IdMap<Id> bounded;
    IdSet bounding;
    for (const Id size : constants) {
        if (bounded[size] != Id::None) continue;
        const Id one = makeConstant(module, module.type(size), 1);
        const Id isInvalid = module.intern(OpSpecConstantOp, boolType(module), {OpSLessThan, size, one});
        bounded[size] = module.intern(OpSpecConstantOp, module.type(size), {OpSelect, isInvalid, one, size});
        bounding.insert(isInvalid);
        bounding.insert(bounded[size]);
        // A workgroup's size has to come before the cooperative matrix types that depend on it.
        module.insertAfter(size, bounded[size]);
    }
    const auto boundOperands = [&](Id user) {
        if (bounding.contains(user) || isDebugInfo(module, user)) return;
        for (uint32_t i = 0; i < module.count(user); ++i)
            if (module.isIdAt(user, i) && bounded.get(module.arg(user, i)) != Id::None)
                module.setOperand(user, i, bounded.get(module.arg(user, i)));
    };
    for (const Id section : {Id::Globals, Id::ExecutionModes})
        for (const Id inst : module.children(section)) boundOperands(inst);
    for (const Id function : module.children(Id::Functions)) module.forEachInstruction(function, boundOperands);
}

} // namespace muster::plan
