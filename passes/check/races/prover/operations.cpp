#include "passes/check/races/prover/operations.hpp"

#include "ir/types.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace muster::races {
namespace {

class Arithmetic {
public:
    Arithmetic(Terms& known, uint32_t bits) : terms(known), width(bits), mask(widthMask(bits)) {}

    std::optional<Term> core(Op op, std::span<const Term> x) {
        const Term a = x[0];
        const Term b = x[x.size() > 1 ? 1 : 0];
        const bool shifts = b.isConstant() && b.offset < width;
        switch (op) {
        case OpIAdd: return terms.add(a, b);
        case OpISub: return terms.subtract(a, b);
        case OpIMul: return terms.multiply(a, b);
        case OpSNegate: return terms.scale(a, mask);
        case OpNot: return terms.subtract(number(mask), a);
        case OpUDiv: return divide(a, b);
        case OpUMod: return remainder(a, b);
        case OpSDiv: return areNonNegative(a, b) ? std::optional(divide(a, b)) : std::nullopt;
        case OpSRem:
        case OpSMod:
            if (areNonNegative(a, b)) return remainder(a, b);
            if (!b.isConstant() || b.offset == 0 || b.offset > mask / 2) return std::nullopt;
            if (op == OpSMod && std::has_single_bit(b.offset)) return remainder(a, b);
            return opaque(op, a, b, Arc::between(op == OpSMod ? 0 : 1 - b.offset, b.offset - 1, width));
        case OpShiftLeftLogical: return shifts ? std::optional(terms.scale(a, uint64_t{1} << b.offset)) : std::nullopt;
        case OpShiftRightArithmetic:
            if (!tameIfDivided(a, b).isNonNegative()) return std::nullopt;
            [[fallthrough]];
        case OpShiftRightLogical:
            if (shifts) return divide(a, number(uint64_t{1} << b.offset));
            return opaque(op, a, b, Arc::between(0, terms.arcOf(a).high(), width));
        case OpBitwiseAnd: return a.isConstant() ? bitAnd(b, a) : bitAnd(a, b);
        case OpBitwiseOr:
        case OpBitwiseXor: return a.isConstant() ? bitOr(op, b, a) : bitOr(op, a, b);
        case OpBitFieldUExtract:
            if (!shifts || !x[2].isConstant() || x[2].offset >= width) return std::nullopt;
            return remainder(divide(a, number(uint64_t{1} << b.offset)), number(uint64_t{1} << x[2].offset));
        case OpBitCount: return opaque(op, a, a, Arc::between(0, a.width, width));
        case OpUConvert:
        case OpSConvert: return convert(op, a);
        default: return std::nullopt;
        }
    }

    std::optional<Term> extended(GLSLstd450 op, std::span<const Term> x) {
        const bool isSigned = op == GLSLstd450SMin || op == GLSLstd450SMax || op == GLSLstd450SClamp;
        switch (op) {
        case GLSLstd450UMin:
        case GLSLstd450SMin: return extreme(x[0], x[1], isSigned, true);
        case GLSLstd450UMax:
        case GLSLstd450SMax: return extreme(x[0], x[1], isSigned, false);
        case GLSLstd450UClamp:
        case GLSLstd450SClamp: return extreme(extreme(x[0], x[1], isSigned, false), x[2], isSigned, true);
        case GLSLstd450FindILsb:
        case GLSLstd450FindSMsb:
        case GLSLstd450FindUMsb: return terms.opaque(nameOf(op), x, Arc::between(mask, x[0].width - 1, width));
        default: return std::nullopt;
        }
    }

    static uint64_t nameOf(GLSLstd450 op) { return uint64_t{op} << 16 | static_cast<uint32_t>(OpExtInst); }

private:
    Term number(uint64_t value) const { return Term::of(value, width); }
    Term opaque(Op op, Term a, Term b, Arc arc) {
        return terms.opaque(static_cast<uint32_t>(op), std::array{a, b}, arc);
    }
    /// A counter that is divided by a constant, as to choose a buffer, is taken not to wrap.
    Arc tameIfDivided(Term a, Term divisor) { return divisor.isConstant() ? terms.tameArcOf(a) : terms.arcOf(a); }
    bool areNonNegative(Term a, Term b) {
        return terms.arcOf(b).isNonNegative() && tameIfDivided(a, b).isNonNegative();
    }

    /// Parts a term into the addends whose factors `divisor` divides, already divided, and the rest.
    std::pair<Term, Term> splitMultiples(Term a, uint64_t divisor) {
        std::vector<Terms::Addend> multiples;
        std::vector<Terms::Addend> rest;
        for (const Terms::Addend& addend : terms.baseOf(a).addends) {
            if (addend.factor % divisor == 0)
                multiples.push_back({addend.atom, addend.factor / divisor});
            else
                rest.push_back(addend);
        }
        const Term quotient = terms.sum(std::move(multiples), 0, width);
        return {quotient, terms.sum(std::move(rest), a.offset, width)};
    }

    /// (d × q + r) / d is q + r / d, if that sum doesn't wrap and all of r lies between two multiples of d.
    std::optional<Term> exactQuotient(Term a, uint64_t divisor) {
        if (const Arc whole = terms.arcOf(a); whole.low() / divisor == whole.high() / divisor)
            return number(whole.low() / divisor);
        const auto [quotient, rest] = splitMultiples(a, divisor);
        const Arc left = terms.arcOf(rest);
        if (left.low() / divisor != left.high() / divisor) return std::nullopt;
        if (terms.tameArcOf(quotient).high() > (mask - left.high()) / divisor) return std::nullopt;
        return terms.add(quotient, number(left.low() / divisor));
    }

    Term divide(Term a, Term b) {
        if (b.isConstant() && b.offset != 0)
            if (const auto exact = exactQuotient(a, b.offset)) return *exact;
        // A division by zero is undefined behaviour, so no run has one.
        const Arc dividend = terms.arcOf(a);
        const Arc divisor = terms.arcOf(b);
        return opaque(OpUDiv, a, b,
                      Arc::between(dividend.low() / std::max<uint64_t>(divisor.high(), 1),
                                   dividend.high() / std::max<uint64_t>(divisor.low(), 1), width));
    }

    Term remainder(Term a, Term b) {
        if (!b.isConstant() || b.offset == 0) {
            if (terms.arcOf(a).high() < terms.arcOf(b).low()) return a;
            return opaque(OpUMod, a, b,
                          Arc::between(0, std::min(terms.arcOf(a).high(), terms.arcOf(b).high() - 1), width));
        }
        const uint64_t divisor = b.offset;
        if (std::has_single_bit(divisor)) {
            // Wrapping loses only multiples of a power of two.
            a = splitMultiples(a, divisor).second;
            a.offset %= divisor;
            if (divisor == 2 && a.base != 0 && a.offset == 1) return terms.subtract(number(1), remainder(a.bare(), b));
        }
        if (const auto exact = exactQuotient(a, divisor)) return terms.subtract(a, terms.scale(*exact, divisor));
        const Arc arc = terms.arcOf(a);
        const uint64_t step = std::gcd(arc.wraps() ? arc.grain() : arc.step, divisor);
        return opaque(OpUMod, a, b, {arc.start % step, divisor - step, step == divisor ? 0 : step, width});
    }

    /// The largest power of two that divides every value; 0 if that is always 0.
    uint64_t alignmentOf(Term a) const {
        const uint64_t bits = terms.arcOf(a).start | terms.arcOf(a).step;
        return bits & (0 - bits);
    }

    Term bitAnd(Term a, Term b) {
        if (!b.isConstant())
            return opaque(OpBitwiseAnd, a, b,
                          Arc::between(0, std::min(terms.arcOf(a).high(), terms.arcOf(b).high()), width));
        if (b.offset == 0 || b.offset == mask) return b.offset == 0 ? b : a;
        // One run of ones keeps the remainder by its top, less the remainder by its bottom.
        const uint64_t bottom = b.offset & (0 - b.offset);
        const uint64_t top = (b.offset + bottom) & mask;
        if (top == 0 || std::has_single_bit(top)) {
            const Term kept = top == 0 ? a : remainder(a, number(top));
            return terms.scale(divide(kept, number(bottom)), bottom);
        }
        if (b.offset < terms.arcOf(a).grain()) return number(terms.arcOf(a).start & b.offset);
        return opaque(OpBitwiseAnd, a, b, {0, b.offset, bottom, width});
    }

    Term bitOr(Op op, Term a, Term b) {
        const Arc left = terms.arcOf(a);
        const Arc right = terms.arcOf(b);
        if (right.high() == 0 || right.high() < alignmentOf(a) || left.high() < alignmentOf(b)) return terms.add(a, b);
        if (b.isConstant() && b.offset < left.grain()) {
            const uint64_t known = left.start % left.grain();
            return terms.add(a, number((op == OpBitwiseOr ? known | b.offset : known ^ b.offset) - known));
        }
        // In `(id.x | id.y) & 1` the low bits are known on both sides, though the rest isn't.
        if (const uint64_t grain = std::min(left.grain(), right.grain()); grain > 1) {
            const uint64_t x = left.start % grain;
            const uint64_t y = right.start % grain;
            const Term high = opaque(op, terms.subtract(a, number(x)), terms.subtract(b, number(y)),
                                     {0, mask - (grain - 1), grain, width});
            return terms.add(high, number(op == OpBitwiseOr ? x | y : x ^ y));
        }
        const uint64_t ones = widthMask(static_cast<uint32_t>(std::bit_width(std::max(left.high(), right.high()))));
        if (b.isConstant() && b.offset == ones) return op == OpBitwiseOr ? b : terms.subtract(b, a);
        return opaque(op, a, b, Arc::between(0, ones, width));
    }

    Term convert(Op op, Term a) {
        Arc arc = terms.arcOf(a);
        if (a.width < width) {
            const uint64_t half = op == OpSConvert ? uint64_t{1} << (a.width - 1) : 0;
            if (arc.plus(half).wraps()) return opaque(op, a, a, Arc::between(0 - half, arc.mask() - half, width));
            if (op == OpSConvert) arc.start = static_cast<uint64_t>(signExtend(arc.start, a.width));
        } else if (arc.span > mask) {
            return opaque(op, a, a, Arc::all(width));
        }
        // How far the value is along its arc is the same at either width, and in every lane with this base.
        constexpr Op distanceAlongArc = OpNop;
        return terms.add(opaque(distanceAlongArc, a.bare(), a.bare(), {0, arc.span, arc.step, width}),
                         number(arc.start));
    }

    Term extreme(Term a, Term b, bool isSigned, bool isLeast) {
        const Guard isBelow = terms.less(a, b, isSigned);
        if (Guards::isDecided(isBelow)) return (isBelow == Guard::Always) == isLeast ? a : b;
        const uint64_t half = isSigned ? uint64_t{1} << (width - 1) : 0;
        const Arc left = terms.arcOf(a).plus(half);
        const Arc right = terms.arcOf(b).plus(half);
        const auto pick = [&](uint64_t x, uint64_t y) { return (isLeast ? std::min(x, y) : std::max(x, y)) - half; };
        const GLSLstd450 name =
            isLeast ? (isSigned ? GLSLstd450SMin : GLSLstd450UMin) : (isSigned ? GLSLstd450SMax : GLSLstd450UMax);
        return terms.opaque(nameOf(name), std::array{a, b},
                            Arc::between(pick(left.low(), right.low()), pick(left.high(), right.high()), width));
    }

    Terms& terms;
    uint32_t width;
    uint64_t mask;
};

std::optional<Guard> decide(Terms& terms, Op op, std::span<const Term> x) {
    Guards& guards = terms.guards;
    const bool isSigned =
        op == OpSLessThan || op == OpSLessThanEqual || op == OpSGreaterThan || op == OpSGreaterThanEqual;
    switch (op) {
    case OpLogicalNot: return guards.opposite(x[0].guard());
    case OpLogicalAnd: return guards.both(x[0].guard(), x[1].guard());
    case OpLogicalOr: return guards.either(x[0].guard(), x[1].guard());
    case OpLogicalEqual:
    case OpIEqual: return terms.equal(x[0], x[1]);
    case OpLogicalNotEqual:
    case OpINotEqual: return guards.opposite(terms.equal(x[0], x[1]));
    case OpULessThan:
    case OpSLessThan: return terms.less(x[0], x[1], isSigned);
    case OpUGreaterThan:
    case OpSGreaterThan: return terms.less(x[1], x[0], isSigned);
    case OpUGreaterThanEqual:
    case OpSGreaterThanEqual: return guards.opposite(terms.less(x[0], x[1], isSigned));
    case OpULessThanEqual:
    case OpSLessThanEqual: return guards.opposite(terms.less(x[1], x[0], isSigned));
    default: return std::nullopt;
    }
}

} // namespace

Term apply(Terms& terms, const Operation& operation, std::span<const Term> operands) {
    const Op op = operation.op;
    if (op == OpSelect) return terms.select(operands[0].guard(), operands[1], operands[2]);
    std::array<Scalar, 4> scalars{};
    // Devices round floats differently, so an index that went through one is not a known number.
    if (!operation.givesFloat && !operation.takesFloat && operands.size() <= scalars.size()) {
        bool isConstant = true;
        for (size_t i = 0; i < operands.size(); ++i) {
            scalars[i] = {operands[i].offset, operands[i].width};
            isConstant &= operands[i].isConstant();
        }
        if (isConstant) {
            const auto bits = evaluateScalar(op, operation.glsl, std::span(scalars).first(operands.size()),
                                             {.width = operation.width});
            return bits ? Term::of(*bits, operation.width) : terms.unknown(Arc::all(operation.width), true);
        }
        if (operation.width == 1) {
            if (const auto guard = decide(terms, op, operands)) return Term::of(*guard);
        } else {
            Arithmetic arithmetic(terms, operation.width);
            const auto result =
                op == OpExtInst ? arithmetic.extended(operation.glsl, operands) : arithmetic.core(op, operands);
            if (result) return *result;
        }
    }
    return terms.opaque(op == OpExtInst ? Arithmetic::nameOf(operation.glsl) : static_cast<uint32_t>(op), operands,
                        Arc::all(operation.width));
}

} // namespace muster::races
