// The optimizer's rewrite rules: first the two tables, then how they are applied.
#include "ir/decorations.hpp"
#include "passes/execute/scalar_evaluation.hpp"
#include "passes/transform/optimize/rewriter.hpp"

#include <array>

namespace muster {
namespace {

/// `X` is any value; `Ones` has every bit set, and is true for booleans.
enum Term : uint8_t { X, Zero, One, Ones };

/// `left op right = result`, for scalars and vectors. Commutative operations match either way round.
struct Identity {
    Term left;
    Op op;
    Term right;
    Term result;
};

// clang-format off
constexpr Identity identities[] = {
    {X, OpIAdd, Zero, X},
    {X, OpISub, Zero, X},                  {X, OpISub, X, Zero},
    {X, OpIMul, One, X},                   {X, OpIMul, Zero, Zero},
    {X, OpUDiv, One, X},                   {X, OpSDiv, One, X},
    {X, OpUMod, One, Zero},                {X, OpSMod, One, Zero},            {X, OpSRem, One, Zero},
    {X, OpBitwiseAnd, Ones, X},            {X, OpBitwiseAnd, Zero, Zero},     {X, OpBitwiseAnd, X, X},
    {X, OpBitwiseOr, Zero, X},             {X, OpBitwiseOr, Ones, Ones},      {X, OpBitwiseOr, X, X},
    {X, OpBitwiseXor, Zero, X},            {X, OpBitwiseXor, X, Zero},
    {X, OpShiftLeftLogical, Zero, X},      {Zero, OpShiftLeftLogical, X, Zero},
    {X, OpShiftRightLogical, Zero, X},     {Zero, OpShiftRightLogical, X, Zero},
    {X, OpShiftRightArithmetic, Zero, X},  {Zero, OpShiftRightArithmetic, X, Zero},

    {X, OpIEqual, X, Ones},                {X, OpINotEqual, X, Zero},
    {X, OpULessThan, X, Zero},             {X, OpULessThan, Zero, Zero},      {X, OpULessThanEqual, X, Ones},
    {X, OpUGreaterThan, X, Zero},          {Zero, OpUGreaterThan, X, Zero},   {X, OpUGreaterThanEqual, X, Ones},
    {X, OpUGreaterThanEqual, Zero, Ones},  {Zero, OpULessThanEqual, X, Ones},
    {X, OpSLessThan, X, Zero},             {X, OpSLessThanEqual, X, Ones},
    {X, OpSGreaterThan, X, Zero},          {X, OpSGreaterThanEqual, X, Ones},

    {X, OpLogicalAnd, Ones, X},            {X, OpLogicalAnd, X, X},
    {X, OpLogicalOr, Zero, X},             {X, OpLogicalOr, X, X},
    {X, OpLogicalEqual, Ones, X},          {X, OpLogicalEqual, X, Ones},
    {X, OpLogicalNotEqual, Zero, X},       {X, OpLogicalNotEqual, X, Zero},

    // Only where `mayIgnoreFloatDetails`. x * 0 and x - x stay, since shaders do compute with infinities.
    {X, OpFAdd, Zero, X},                  {X, OpFSub, Zero, X},
    {X, OpFMul, One, X},                   {X, OpFDiv, One, X},               {X, OpVectorTimesScalar, One, X},
};
// clang-format on

/// Whether the sign of a zero, and the flushing of a denormal, may change.
bool mayIgnoreFloatDetails(const Rewriter& r, Id inst) {
    return !r.folder.hasFloatControls() && !hasDecoration(r.module, inst, spv::Decoration::NoContraction) &&
           !hasDecoration(r.module, inst, spv::Decoration::FPFastMathMode);
}

Id forwardCopy(Rewriter& r, Id inst) {
    const Id value = r.operand(inst);
    if (r.module.type(value) != r.module.type(inst)) return Id::None;
    constexpr auto nonUniform = spv::Decoration::NonUniform;
    const bool addsNonUniform =
        hasDecoration(r.module, inst, nonUniform) && !hasDecoration(r.module, value, nonUniform);
    return addsNonUniform ? Id::None : value;
}

Id cancelInverse(Rewriter& r, Id inst) {
    if (r.module.op(inst) == OpFNegate && !mayIgnoreFloatDetails(r, inst)) return Id::None;
    const Id inner = r.operand(inst);
    return r.isPlain(inner, r.module.op(inst)) ? r.resultIs(inst, r.operand(inner)) : Id::None;
}

Id joinCasts(Rewriter& r, Id inst) {
    const Id inner = r.operand(inst);
    if (!r.isPlain(inner, r.module.op(inst))) return Id::None;
    const Id value = r.operand(inner);
    if (r.module.type(value) == r.module.type(inst)) return value;
    const uint32_t from = bitWidth(r.module, r.module.type(value));
    const uint32_t to = bitWidth(r.module, r.module.type(inst));
    // A cast to another width needs sizes that divide each other.
    if (r.module.op(inst) == OpBitcast && (from == 0 || from != to)) return Id::None;
    return r.become(inst, r.module.op(inst), {value});
}

Id undoWidening(Rewriter& r, Id inst) {
    const Id inner = r.operand(inst);
    const bool isFloat = r.module.op(inst) == OpFConvert;
    const bool converts =
        isFloat ? r.isPlain(inner, OpFConvert) && r.isPlain(inst, OpFConvert) && mayIgnoreFloatDetails(r, inst)
                : r.isPlain(inner, OpUConvert) || r.isPlain(inner, OpSConvert);
    if (!converts || r.module.type(r.operand(inner)) != r.module.type(inst)) return Id::None;
    const bool widens = bitWidth(r.module, r.module.type(inner)) > bitWidth(r.module, r.module.type(inst));
    return widens ? r.operand(inner) : Id::None;
}

/// These operations say how they read their operands, whose own signedness doesn't count.
Id ignoreSignedness(Rewriter& r, Id inst) {
    Module& module = r.module;
    Id result = Id::None;
    for (uint32_t i = 0; i < module.count(inst); ++i) {
        const Id cast = module.arg(inst, i);
        if (!r.isPlain(cast, OpBitcast)) continue;
        const Id from = module.type(r.operand(cast));
        const Id to = module.type(cast);
        // Narrower integers gain little, and would depend on how each driver extends them.
        if (module.op(scalarType(module, from)) != OpTypeInt || bitWidth(module, from) != 32 ||
            bitWidth(module, to) != 32)
            continue;
        module.setOperand(inst, i, r.operand(cast));
        result = inst;
    }
    return result;
}

/// Splits a commutative operation into a value and a constant.
bool splitConstant(const Module& module, Id inst, Id& value, Id& constant) {
    value = view::Binary{module, inst}.left();
    constant = view::Binary{module, inst}.right();
    if (isConstant(module, value)) std::swap(value, constant);
    return isConstant(module, constant);
}

Id joinConstants(Rewriter& r, Id inst) {
    const Op op = r.module.op(inst);
    Id inner{}, outerConstant{}, value{}, innerConstant{};
    if (!r.isPlain(inst, op) || !splitConstant(r.module, inst, inner, outerConstant) || !r.isPlain(inner, op) ||
        !splitConstant(r.module, inner, value, innerConstant))
        return Id::None;
    const Id joined = r.folder.fold(op, r.module.type(inst), {innerConstant, outerConstant});
    return joined != Id::None ? r.become(inst, op, {value, joined}) : Id::None;
}

Id subtractConstant(Rewriter& r, Id inst) {
    const Id value = r.left(inst);
    if (!r.isPlain(inst, OpISub) || !r.isPlain(value, OpIAdd)) return Id::None;
    const Id negated = r.folder.fold(OpSNegate, r.module.type(inst), {r.right(inst)});
    return negated != Id::None ? r.become(inst, OpIAdd, {value, negated}) : Id::None;
}

Id cancelTerm(Rewriter& r, Id inst) {
    const Module& module = r.module;
    const bool subtracts = module.op(inst) == OpISub;
    for (uint32_t side = 0; side < 2; ++side) {
        const Id compound = module.arg(inst, subtracts ? 0 : side);
        const Id term = module.arg(inst, subtracts ? 1 : 1 - side);
        const uint32_t at = subtracts ? side : 1;
        if (r.isPlain(compound, subtracts ? OpIAdd : OpISub) && module.arg(compound, at) == term)
            return r.resultIs(inst, module.arg(compound, 1 - at));
    }
    return Id::None;
}

Id absorbNegation(Rewriter& r, Id inst) {
    const bool adds = r.module.op(inst) == OpFAdd;
    for (uint32_t side = adds ? 0 : 1; side < 2; ++side) {
        const Id negation = r.module.arg(inst, side);
        if (r.isPlain(negation, OpFNegate) && mayIgnoreFloatDetails(r, inst))
            return r.become(inst, adds ? OpFSub : OpFAdd, {r.module.arg(inst, 1 - side), r.operand(negation)});
    }
    return Id::None;
}

Id invertComparison(Rewriter& r, Id inst) {
    constexpr std::array<std::array<Op, 2>, 6> opposites{{{OpIEqual, OpINotEqual},
                                                          {OpLogicalEqual, OpLogicalNotEqual},
                                                          {OpULessThan, OpUGreaterThanEqual},
                                                          {OpUGreaterThan, OpULessThanEqual},
                                                          {OpSLessThan, OpSGreaterThanEqual},
                                                          {OpSGreaterThan, OpSLessThanEqual}}};
    const Id comparison = r.operand(inst);
    for (const auto& pair : opposites)
        for (size_t side = 0; side < 2; ++side)
            if (r.isPlain(comparison, pair[side]) && r.isPlain(inst, OpLogicalNot))
                return r.become(inst, pair[1 - side], {r.left(comparison), r.right(comparison)});
    return Id::None;
}

/// A branch has its condition and its targets where a selection has its condition and its values.
Id swapArms(Rewriter& r, Id inst) {
    const view::Select choice{r.module, inst};
    if (r.module.op(choice.condition()) != OpLogicalNot || r.module.count(inst) != 3) return Id::None;
    return r.become(inst, choice.op(), {r.operand(choice.condition()), choice.ifFalse(), choice.ifTrue()});
}

Id decideSelect(Rewriter& r, Id inst) {
    const Module& module = r.module;
    const view::Select select{module, inst};
    const Id condition = select.condition();
    const Id yes = select.ifTrue();
    const Id no = select.ifFalse();
    if (const auto bits = splatBits(module, condition)) return *bits != 0 ? yes : no;
    if (yes == no || module.op(no) == OpUndef) return yes;
    if (module.op(yes) == OpUndef) return no;
    if (module.type(condition) != module.type(inst)) return Id::None;
    if (yes == condition || splatBits(module, yes) == 1U) return r.become(inst, OpLogicalOr, {condition, no});
    if (no == condition || splatBits(module, no) == 0U) return r.become(inst, OpLogicalAnd, {condition, yes});
    return Id::None;
}

Id compareSelected(Rewriter& r, Id inst) {
    Id select{}, constant{};
    if (!splitConstant(r.module, inst, select, constant) || !r.isPlain(select, OpSelect)) return Id::None;
    const view::Select arms{r.module, select};
    const Id condition = arms.condition();
    const auto outcome = [&](Id arm) {
        return splatBits(r.module, r.folder.fold(r.module.op(inst), r.module.type(inst), {arm, constant}));
    };
    const auto yes = outcome(arms.ifTrue());
    const auto no = outcome(arms.ifFalse());
    if (!yes || !no || yes == no || r.module.type(condition) != r.module.type(inst)) return Id::None;
    return *yes != 0 ? condition : r.become(inst, OpLogicalNot, {condition});
}

template <Id (Rewriter::*Method)(Id)>
Id viaMethod(Rewriter& r, Id inst) {
    return (r.*Method)(inst);
}

struct RewriteRule {
    std::initializer_list<Op> ops;
    Id (*apply)(Rewriter&, Id);
};

// clang-format off
const RewriteRule rules[] = {
    // copy(x) = x
    {{OpCopyObject, OpCopyLogical, OpBitcast}, forwardCopy},
    // -(-x) = x
    {{OpSNegate, OpFNegate, OpNot, OpLogicalNot, OpTranspose}, cancelInverse},
    // A(B(x)) = A(x)
    {{OpBitcast, OpCopyLogical}, joinCasts},
    // half(float(h)) = h
    {{OpFConvert, OpUConvert, OpSConvert}, undoWidening},
    // int(u) + i = u + i
    {{OpIAdd, OpISub, OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor, OpNot, OpShiftLeftLogical, OpShiftRightLogical,
      OpShiftRightArithmetic, OpIEqual, OpINotEqual, OpULessThan, OpULessThanEqual, OpUGreaterThan, OpUGreaterThanEqual,
      OpSLessThan, OpSLessThanEqual, OpSGreaterThan, OpSGreaterThanEqual, OpConvertSToF, OpConvertUToF, OpAccessChain,
      OpInBoundsAccessChain}, ignoreSignedness},
    // (x + 1) + 2 = x + 3
    {{OpIAdd, OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor}, joinConstants},
    // (x | 12) & 4 = 4, (x >> 28) & 15 = x >> 28, (x & 7) < 8 = true
    {{OpBitwiseAnd, OpBitwiseOr, OpShiftLeftLogical, OpShiftRightLogical, OpIEqual, OpINotEqual, OpULessThan,
      OpULessThanEqual, OpUGreaterThan, OpUGreaterThanEqual}, viaMethod<&Rewriter::useKnownBits>},
    // (x + y) - 2 = (x + y) + -2, for the rule above
    {{OpISub}, subtractConstant},
    // (x + y) - y = x, (x - y) + y = x
    {{OpIAdd, OpISub}, cancelTerm},
    // x + -y = x - y
    {{OpFAdd, OpFSub}, absorbNegation},
    // !(x < y) = x >= y, for integers
    {{OpLogicalNot}, invertComparison},
    // !c ? x : y = c ? y : x
    {{OpSelect, OpBranchConditional}, swapArms},
    // c ? x : x = x, c ? b : false = c && b
    {{OpSelect}, decideSelect},
    // (c ? 1 : 0) != 0 = c
    {{OpIEqual, OpINotEqual}, compareSelected},
    // vec2(x, y).y = y, and so on through inserts, shuffles, extracts and copies
    {{OpCompositeExtract}, viaMethod<&Rewriter::extractFromSource>},
    // v[2] = v.z
    {{OpVectorExtractDynamic, OpVectorInsertDynamic}, viaMethod<&Rewriter::useConstantIndex>},
    // (s.a = s.a) = s, and a second insertion at one place hides the first
    {{OpCompositeInsert}, viaMethod<&Rewriter::insertInPlace>},
    // vec2(v.z, v.x) = v.zx, v.zyx.zyx = v
    {{OpCompositeConstruct, OpCompositeInsert, OpVectorShuffle}, viaMethod<&Rewriter::gatherComponents>},
    // S(s.a, s.b) = s
    {{OpCompositeConstruct}, viaMethod<&Rewriter::reassembleAggregate>},
    // &(&a[i])[j] = &a[i][j]
    {{OpAccessChain, OpInBoundsAccessChain}, viaMethod<&Rewriter::joinAccessChains>},
};
// clang-format on

/// Both tables, by opcode. The rules are all for core instructions, which have small numbers.
struct RuleIndex {
    static constexpr size_t opcodeCount = 512;
    std::array<std::vector<Identity>, opcodeCount> identitiesOf;
    std::array<std::vector<Id (*)(Rewriter&, Id)>, opcodeCount> rulesOf;

    RuleIndex() {
        for (const Identity& identity : identities)
            identitiesOf.at(static_cast<size_t>(identity.op)).push_back(identity);
        for (const RewriteRule& rule : rules)
            for (const Op op : rule.ops) rulesOf.at(static_cast<size_t>(op)).push_back(rule.apply);
    }
};

uint64_t bitsOfTerm(const Module& module, Term term, Id type) {
    if (term == Zero) return 0;
    const uint32_t width = bitWidth(module, type);
    if (term == Ones) return widthMask(width);
    return module.op(scalarType(module, type)) == OpTypeFloat ? floatBits(1.0, width).value_or(0) : 1;
}

Id applyIdentities(Rewriter& r, Id inst, std::span<const Identity> candidates) {
    Module& module = r.module;
    const std::array operands{module.arg(inst, 0), module.arg(inst, 1)};
    const std::array bits{splatBits(module, operands[0]), splatBits(module, operands[1])};
    const Id type = module.type(inst);
    if ((!bits[0] && !bits[1] && operands[0] != operands[1]) || bitWidth(module, type) == 0 ||
        !canFormConstant(module, type))
        return Id::None;
    if (module.op(scalarType(module, type)) == OpTypeFloat && !mayIgnoreFloatDetails(r, inst)) return Id::None;
    const auto matches = [&](Term term, size_t side) {
        return term == X || (bits[side] && bits[side] == bitsOfTerm(module, term, module.type(operands[side])));
    };
    const size_t orders = has(factsOf(module.op(inst)), Fact::Commutative) ? 2 : 1;
    for (const Identity& identity : candidates) {
        if (identity.left == identity.right && operands[0] != operands[1]) continue;
        for (size_t left = 0; left < orders; ++left) {
            if (!matches(identity.left, left) || !matches(identity.right, 1 - left)) continue;
            if (identity.result == X) return r.resultIs(inst, operands[left]);
            return makeConstant(module, type, bitsOfTerm(module, identity.result, type));
        }
    }
    return Id::None;
}

} // namespace

Id Rewriter::rewrite(Id inst) {
    static const RuleIndex index;
    const auto opcode = static_cast<size_t>(module.op(inst));
    if (opcode >= RuleIndex::opcodeCount) return Id::None;
    if (!index.identitiesOf[opcode].empty())
        if (const Id result = applyIdentities(*this, inst, index.identitiesOf[opcode]); result != Id::None)
            return result;
    for (const auto apply : index.rulesOf[opcode])
        if (const Id result = apply(*this, inst); result != Id::None) return result;
    return Id::None;
}

} // namespace muster
