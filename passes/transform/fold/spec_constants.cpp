#include "passes/transform/fold/spec_constants.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/transform/fold/constant_folder.hpp"

namespace muster {
namespace {

void requirePositiveLengths(const Module& module) {
    for (const Id global : module.children(Id::Globals)) {
        if (module.op(global) != OpTypeArray) continue;
        const Id type = module.type(module.arg(global, 1));
        const auto bits = constantBits(module, module.arg(global, 1));
        if (bits && (*bits == 0 || (module.literal(type, 1) != 0 && signExtend(*bits, bitWidth(module, type)) < 0)))
            throw Refusal(RuleId::Usage, "the frozen specialization constants give an array a length below 1",
                          "pass --spec values that the shader could run with");
    }
}

} // namespace

void freezeSpecConstants(Module& module, std::span<const SpecValue> values) {
    for (const Id global : module.children(Id::Globals)) {
        const auto specId = decorationValue(module, global, spv::Decoration::SpecId);
        const auto stated =
            std::find_if(values.rbegin(), values.rend(), [&](const SpecValue& value) { return value.id == specId; });
        if (stated == values.rend()) continue;
        const Id type = module.type(global);
        module.replace(global, makeConstant(module, type, specValueBits(module, type, *stated)));
    }
    foldGlobals(module);
    requirePositiveLengths(module);
}

void foldGlobals(Module& module) {
    ConstantFolder folder(module);
    const IdSet forwardDeclared = forwardDeclaredPointers(module);
    bool mergedArrays = false;
    for (const Id global : module.children(Id::Globals)) {
        const Op op = module.op(global);
        const bool isExpression = op == OpSpecConstantOp || op == OpSpecConstantComposite;
        if (!isExpression && (!isInterned(op) || forwardDeclared.contains(global))) continue;
        const Id folded = isExpression ? folder.fold(global) : Id::None;
        if (folded != Id::None && hasDecoration(module, global, spv::Decoration::BuiltIn)) {
            module.rewrite(global, module.op(folded), module.copyOperands(folded));
            continue;
        }
        const Id equal = folded != Id::None ? folded : module.internExisting(global);
        if (equal == global) continue;
        mergedArrays |= op == OpTypeArray;
        module.replace(global, equal);
    }
    if (mergedArrays) relaxLogicalCopies(module);
}

} // namespace muster
