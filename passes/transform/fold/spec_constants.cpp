#include "passes/transform/fold/spec_constants.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/fold/constant_folder.hpp"

namespace muster {
namespace {

void requirePositiveLengths(const Module& module) {
    for (const Id global : module.children(Id::Globals)) {
        if (module.op(global) != OpTypeArray) continue;
        const Id length = view::ArrayType{module, global}.length();
        const view::IntType type{module, module.type(length)};
        const auto bits = constantBits(module, length);
        if (bits && (*bits == 0 || (type.isSigned() && signExtend(*bits, type.width()) < 0)))
            throw Refusal(RuleId::Usage, "the frozen specialization constants give an array a length below 1",
                          "pass --spec values that the shader could run with");
    }
}

} // namespace

void freezeSpecConstants(Module& module, std::span<const SpecValue> values) {
    for (const Id global : module.children(Id::Globals)) {
        const SpecValue* stated = statedValueOf(module, global, values);
        if (stated == nullptr) continue;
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
