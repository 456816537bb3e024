#include "passes/plan/sizes.hpp"

#include "ir/types.hpp"

namespace muster::plan {

uint32_t Sizes::of(Id type) {
    if (!measured.contains(type)) measure(type);
    return numbers.get(type);
}

uint32_t Sizes::defaultOf(Id constant) { return of(constant); }

void Sizes::measure(Id global) {
    for (std::vector<Id> stack{global}; !stack.empty();) {
        const Id top = stack.back();
        const size_t waiting = stack.size();
        if (!measured.contains(top) && !isPointerType(module, top)) {
            module.forEachArg(top, [&](Id part) {
                if (!measured.contains(part)) stack.push_back(part);
            });
        }
        if (stack.size() > waiting) continue;
        stack.pop_back();
        if (!measured.insert(top)) continue;
        const bool isType = has(factsOf(module.op(top)), Fact::Type);
        if (!isType) defaults[top] = defaultConstant(top);
        const uint64_t number = isType ? bytesOf(top) : constantBits(module, defaults[top]).value_or(0);
        numbers[top] = static_cast<uint32_t>(std::min<uint64_t>(number, UINT32_MAX));
    }
}

uint64_t Sizes::bytesOf(Id type) const {
    constexpr uint32_t matrixSharers = 32;
    const auto part = [&](uint32_t i) -> uint64_t { return numbers.get(module.arg(type, i)); };
    switch (module.op(type)) {
    case OpTypeBool: return 1;
    case OpTypeInt:
    case OpTypeFloat: return (module.literal(type, 0) + 7) / 8;
    case OpTypeVector:
    case OpTypeMatrix: return part(0) * module.literal(type, 1);
    case OpTypeArray:
    case OpTypeCooperativeVectorNV: return part(0) * part(1);
    case OpTypeCooperativeMatrixKHR:
    case OpTypeCooperativeMatrixNV: return part(2) * part(3) / matrixSharers * part(0);
    case OpTypePointer:
    case OpTypeUntypedPointerKHR:
        return module.literal<spv::StorageClass>(type, 0) == spv::StorageClass::PhysicalStorageBuffer ? 8 : 0;
    case OpTypeStruct: {
        uint64_t total = 0;
        for (uint32_t i = 0; i < module.count(type); ++i) total += part(i);
        return total;
    }
    default: return 0;
    }
}

Id Sizes::defaultConstant(Id constant) {
    const Op op = module.op(constant);
    const Id type = module.type(constant);
    std::vector<Operand> operands = module.copyOperands(constant);
    for (Operand& operand : operands)
        if (operand.isId) operand = defaults.get(static_cast<Id>(operand.word));
    switch (op) {
    case OpSpecConstantTrue:
    case OpSpecConstantFalse: return makeConstant(module, type, op == OpSpecConstantTrue ? 1 : 0);
    case OpSpecConstant: return module.intern(OpConstant, type, operands);
    case OpSpecConstantComposite: return folder.fold(OpCompositeConstruct, type, operands);
    case OpSpecConstantOp:
        return folder.fold(static_cast<Op>(operands[0].word), type, std::span<const Operand>(operands).subspan(1));
    default: return constant;
    }
}

} // namespace muster::plan
