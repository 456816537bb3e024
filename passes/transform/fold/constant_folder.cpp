#include "passes/transform/fold/constant_folder.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <array>

namespace muster {
namespace {

Id asId(Operand operand) { return static_cast<Id>(operand.word); }

/// A scalar of that type with no bits yet; its width is 0 unless it is a boolean, an integer or an IEEE float.
Scalar scalarOf(const Module& module, Id type) {
    const Id scalar = scalarType(module, type);
    const bool isFloat = module.op(scalar) == OpTypeFloat;
    const uint32_t width = bitWidth(module, scalar);
    const bool isKnown =
        isFloat ? module.count(scalar) == 1 && (width == 16 || width == 32 || width == 64) : width <= 64;
    return {0, isKnown ? width : 0, isFloat};
}

} // namespace

ConstantFolder::ConstantFolder(Module& target, Functions approximated) : module(target), functions(approximated) {
    using enum spv::Capability;
    for (const auto capability : {DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE,
                                  RoundingModeRTZ, FloatControls2})
        floatControls |= hasCapability(module, capability);
    roundsTowardZero = hasCapability(module, RoundingModeRTZ);
}

Id ConstantFolder::fold(Id inst) {
    const Op op = module.op(inst);
    if (!honoursDecorations(inst)) return Id::None;
    if (functions == Functions::Fold && op == OpExtInst && hasDecoration(module, inst, spv::Decoration::NoContraction))
        return ConstantFolder(module).fold(inst);
    const std::vector<Operand> operands = module.copyOperands(inst);
    if (op == OpSpecConstantOp)
        return fold(static_cast<Op>(operands[0].word), module.type(inst), std::span(operands).subspan(1));
    return fold(op == OpSpecConstantComposite ? OpCompositeConstruct : op, module.type(inst), operands);
}

bool ConstantFolder::honoursDecorations(Id inst) const {
    return !hasDecoration(module, inst, spv::Decoration::FPRoundingMode);
}

Id ConstantFolder::fold(Op op, Id type, Operands operands) {
    const auto splat = [&](size_t i) { return splatBits(module, asId(operands[i])); };
    if (op == OpSelect && splat(0)) {
        const Id chosen = asId(operands[splat(0) != 0U ? 1 : 2]);
        return isConstant(module, chosen) ? chosen : Id::None;
    }
    if (op == OpLogicalAnd || op == OpLogicalOr) {
        const uint64_t decisive = op == OpLogicalOr ? 1 : 0;
        if (splat(0) == decisive || splat(1) == decisive) return makeConstant(module, type, decisive);
    }
    if (op == OpCompositeExtract) {
        Id part = asId(operands[0]);
        for (size_t i = 1; i < operands.size() && part != Id::None; ++i)
            part = constantElement(module, part, operands[i].word);
        return isConstant(module, part) ? part : Id::None;
    }
    for (const Operand& operand : operands.subspan(op == OpExtInst ? 1 : 0))
        if (operand.isId && (!isConstant(module, asId(operand)) || isIdVectorType(module, module.type(asId(operand)))))
            return Id::None;
    if (operands.empty() || isIdVectorType(module, type) || !canFormConstant(module, type)) return Id::None;
    if (op == OpCopyObject) return asId(operands[0]);
    if (op == OpBitcast) return foldBitcast(type, asId(operands[0]));
    if (op == OpExtInst || has(factsOf(op), Fact::ElementWise)) return foldComponents(op, type, operands);
    return foldComposite(op, type, operands);
}

Id ConstantFolder::insertPart(Id composite, Id part, std::span<const Operand> path) {
    // Each insertion would make another copy of a long array.
    constexpr uint32_t maxCopiedParts = 16;
    constexpr size_t maxPath = 8;
    if (path.empty()) return part;
    const uint32_t count = elementCount(module, module.type(composite));
    if (path[0].word >= count || count > maxCopiedParts || path.size() > maxPath) return Id::None;
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < count; ++i) {
        Id element = constantElement(module, composite, i);
        if (i == path[0].word && element != Id::None) element = insertPart(element, part, path.subspan(1));
        if (element == Id::None) return Id::None;
        parts.emplace_back(element);
    }
    return module.intern(OpConstantComposite, module.type(composite), parts);
}

Id ConstantFolder::foldComposite(Op op, Id type, Operands operands) {
    const auto appendComponents = [&](Id value) {
        if (module.op(module.type(value)) != OpTypeVector)
            scratch.emplace_back(value);
        else
            for (uint32_t i = 0; i < componentCount(module, module.type(value)); ++i)
                scratch.emplace_back(constantElement(module, value, i));
    };
    scratch.clear();
    switch (op) {
    case OpCompositeConstruct:
        if (module.op(type) != OpTypeVector) {
            // Its length may yet change, and a constant would have to change with it.
            if (module.op(type) == OpTypeArray && elementCount(module, type) == 0) return Id::None;
            return module.intern(OpConstantComposite, type, operands);
        }
        for (const Operand& operand : operands) appendComponents(asId(operand));
        return module.intern(OpConstantComposite, type, scratch);
    case OpVectorShuffle: {
        appendComponents(asId(operands[0]));
        appendComponents(asId(operands[1]));
        std::vector<Operand> chosen;
        for (const Operand& index : operands.subspan(2))
            chosen.push_back(scratch[index.word < scratch.size() ? index.word : 0]);
        return module.intern(OpConstantComposite, type, chosen);
    }
    case OpCompositeInsert: return insertPart(asId(operands[1]), asId(operands[0]), operands.subspan(2));
    case OpVectorExtractDynamic: {
        const uint64_t index = constantBits(module, asId(operands[1])).value_or(UINT32_MAX);
        return constantElement(module, asId(operands[0]), static_cast<uint32_t>(std::min<uint64_t>(index, UINT32_MAX)));
    }
    case OpAny:
    case OpAll: {
        appendComponents(asId(operands[0]));
        const Operand decisive = boolConstant(module, op == OpAny);
        const bool isPlain = std::all_of(scratch.begin(), scratch.end(), [&](Operand part) {
            return module.op(asId(part)) == OpConstantTrue || module.op(asId(part)) == OpConstantFalse;
        });
        if (!isPlain) return Id::None;
        return boolConstant(module,
                            (std::find(scratch.begin(), scratch.end(), decisive) != scratch.end()) == (op == OpAny));
    }
    default: return Id::None;
    }
}

Id ConstantFolder::foldComponents(Op op, Id type, Operands operands) {
    GLSLstd450 glsl = GLSLstd450Bad;
    std::span<const Operand> arguments = operands;
    if (op == OpExtInst) {
        if (instructionSetOfImport(module, asId(operands[0])) != InstructionSet::Glsl) return Id::None;
        glsl = static_cast<GLSLstd450>(operands[1].word);
        arguments = operands.subspan(2);
    }
    std::array<Scalar, 4> scalars{};
    const Scalar result = scalarOf(module, type);
    if (result.width == 0 || arguments.empty() || arguments.size() > scalars.size() ||
        (result.isFloat && roundsTowardZero))
        return Id::None;
    scratch.clear();
    for (uint32_t component = 0; component < componentCount(module, type); ++component) {
        for (size_t i = 0; i < arguments.size(); ++i) {
            const Id value = asId(arguments[i]);
            const bool isVector = module.op(module.type(value)) == OpTypeVector;
            const auto bits = constantBits(module, isVector ? constantElement(module, value, component) : value);
            scalars[i] = scalarOf(module, module.type(value));
            if (!bits || scalars[i].width == 0) return Id::None;
            scalars[i].bits = *bits;
        }
        const auto known = std::span(scalars).first(arguments.size());
        auto bits = evaluateScalar(op, glsl, known, result);
        if (!bits && op == OpExtInst && functions == Functions::Fold && !floatControls)
            bits = evaluateFunction(glsl, known, result);
        if (!bits) return Id::None;
        scratch.emplace_back(makeConstant(module, scalarType(module, type), *bits));
    }
    return module.op(type) == OpTypeVector ? module.intern(OpConstantComposite, type, scratch) : asId(scratch[0]);
}

Id ConstantFolder::foldBitcast(Id type, Id value) {
    const Id from = module.type(value);
    const uint32_t width = scalarOf(module, type).width;
    if (width == 0 || width != scalarOf(module, from).width) return Id::None;
    scratch.clear();
    for (uint32_t i = 0; i < componentCount(module, type); ++i) {
        const auto bits =
            constantBits(module, module.op(from) == OpTypeVector ? constantElement(module, value, i) : value);
        if (!bits) return Id::None;
        scratch.emplace_back(makeConstant(module, scalarType(module, type), *bits));
    }
    return module.op(type) == OpTypeVector ? module.intern(OpConstantComposite, type, scratch) : asId(scratch[0]);
}

} // namespace muster
