// What control flow says about integers: the induction variables of loops, and the tests on the way to a block.
#include "passes/analysis/integers/integers.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

namespace muster::analysis {

/// What a loop adds to `phi` to make `next`, if that is the same in every iteration.
std::optional<Sum> Integers::stepOf(Part phi, Part next) {
    const uint32_t header = cfg.blockOf(phi.value);
    const auto isInvariant = [&](const Sum& sum) {
        for (const Addend& addend : sum.addends())
            for (const uint32_t factor : symbols[addend.symbol].factors)
                if (cfg.contains(header, symbols[factor].block)) return false;
        return true;
    };
    const auto withoutCast = [&](Part part) {
        part = parts.resolve(part);
        const view::Unary cast{module, part.value};
        if (cast.op() != OpBitcast || bitWidth(module, module.type(cast.operand())) != bitWidth(module, cast.type()))
            return part;
        return parts.resolve({cast.operand(), part.path});
    };
    std::optional<Sum> step = Sum();
    for (uint32_t additions = 0; step && additions < 8; ++additions) {
        next = withoutCast(next);
        if (next == phi) return isInvariant(*step) ? step : std::nullopt;
        const Op op = module.op(next.value);
        if (op != OpIAdd && op != OpISub) break;
        const view::Binary addition{module, next.value};
        const bool isSwapped = op == OpIAdd && withoutCast({addition.right(), next.path}) == phi;
        step = step->plus(sumOf({isSwapped ? addition.left() : addition.right(), next.path}), op == OpIAdd ? 1 : -1);
        next.value = isSwapped ? addition.right() : addition.left();
    }
    return std::nullopt;
}

/// The values that a rising counter takes, if a test in each iteration stops it before it wraps.
Range Integers::counterRange(Part phi, Part next, const Sum& start, const Sum& step) {
    const uint32_t header = cfg.blockOf(phi.value);
    if (step.range.low < 0) return {};
    for (const Branches::Guard& guard : branches.guards(branches.latchOf(header), header)) {
        const auto test = comparisonOf(module, guard.condition, guard.truth);
        if (guard.block < header || !test || test->kind > Comparison::LessOrEqual) continue;
        Part tested = parts.resolve({test->left});
        if (module.op(tested.value) == OpBitcast)
            tested = parts.resolve({view::Unary{module, tested.value}.operand(), tested.path});
        if (tested != phi && tested != parts.resolve(next)) continue;
        const int64_t last =
            valuesOf(sumOf({test->right}), test->isSigned).high - (test->kind == Comparison::Less ? 1 : 0);
        const Range steps{0, step.range.high};
        const Range tests = Range{start.range.low, last} + (tested == phi ? steps : Range{0, 0});
        const Range values{start.range.low, std::max(start.range.high, tests.high)};
        if ((tested == phi ? values : values + steps).isWithin(wordRange(test->isSigned))) return values;
    }
    return {};
}

std::optional<Sum> Integers::evaluateCounter(Part phi) {
    const uint32_t block = cfg.blockOf(phi.value);
    const view::Phi edges{module, phi.value};
    if (block == Cfg::none || edges.size() > 8) return std::nullopt;
    std::vector<Part> entering;
    std::optional<Part> next;
    for (uint32_t i = 0; i < edges.size(); ++i) {
        const uint32_t from = cfg.number(edges.block(i));
        if (from == Cfg::none || !cfg[from].reachable) continue;
        if (from >= block)
            next = parts.resolve({edges.value(i), phi.path});
        else
            entering.push_back({edges.value(i), phi.path});
    }
    const bool isWide = bitWidth(module, parts.typeOf(phi)) == 64;
    if (!next) return isWide ? std::nullopt : evaluateChoice(phi, entering);
    if (entering.size() != 1) return std::nullopt;

    const Sum start = sumOf(entering[0]);
    const Sum iterations =
        named({NameOfIteration, block}, {.kind = Symbol::Kind::Iteration, .block = block, .range = {0, Range::limit}});
    if (const auto step = stepOf(phi, *next)) {
        const auto growth = multiply(iterations, *step);
        auto counter = growth ? start.plus(*growth) : std::nullopt;
        if (counter && !isWide) counter->range = intersect(counter->range, counterRange(phi, *next, start, *step));
        return counter;
    }
    // The index of a double buffer: `1 - i`, or `i ^ 1`.
    const Op op = module.op(next->value);
    const view::Binary flip{module, next->value};
    const auto parity = start.plus(iterations);
    if ((op != OpISub && op != OpBitwiseXor) || isWide || !parity || !start.range.isWithin({0, 1})) return std::nullopt;
    if (constantBits(module, op == OpISub ? flip.left() : flip.right()) != 1 ||
        Part{op == OpISub ? flip.right() : flip.left()} != phi)
        return std::nullopt;
    return unknown(phi, {.range = {0, 1}, .modulus = 2, .residue = *parity});
}

/// What one side of a comparison that holds is more than the other, modulo 2^32.
static Range gapBetween(const Comparison& test, const std::array<Sum, 2>& sides, size_t side) {
    if (test.kind == Comparison::Equal) return {0, 0};
    if (test.kind == Comparison::NotEqual) return {1, wordValues - 1};
    const int64_t least = test.kind == Comparison::Less ? 1 : 0;
    const int64_t most =
        std::max(least, valuesOf(sides[1], test.isSigned).high - valuesOf(sides[0], test.isSigned).low);
    return side == 1 ? Range{least, most} : Range{-most, -least};
}

Sum Integers::narrowed(Sum sum, uint32_t block, std::vector<Sum>* others) {
    if (sum.isConstant()) return sum;
    for (const Branches::Guard& guard : branches.guards(block)) {
        const auto test = comparisonOf(module, guard.condition, guard.truth);
        if (!test || bitWidth(module, module.type(test->left)) != 32) continue;
        const std::array sides{sumOf({test->left}), sumOf({test->right})};
        for (const size_t side : {0, 1}) {
            if (others && !sum.isWide && sides[side].hasAddendsOf(sum) && !sides[1 - side].isConstant()) {
                const int64_t shift = sum.constant - sides[side].constant;
                const Sum gap = anyIn(gapBetween(*test, sides, side) + Range{shift, shift});
                if (const auto other = sides[1 - side].plus(gap)) others->push_back(*other);
            }
            const auto tested = sides[side].exactly(test->isSigned);
            if (!tested || !tested->hasAddendsOf(sum)) continue;
            const int64_t offset = sum.constant - tested->constant;
            Range allowed = valuesOf(sides[1 - side], test->isSigned) + Range{offset, offset};
            const int64_t gap = test->kind == Comparison::Less ? 1 : 0;
            if (test->kind <= Comparison::LessOrEqual)
                allowed = side == 0 ? Range{.high = allowed.high - gap} : Range{.low = allowed.low + gap};
            if (test->kind == Comparison::NotEqual)
                allowed = allowed.isSingle() && allowed.low == sum.range.low ? Range{.low = allowed.low + 1} : Range{};
            if (!allowed.isApartFrom(sum.range)) sum.range = intersect(sum.range, allowed);
        }
    }
    return sum;
}

bool Integers::contradict(const Branches::Guard& a, const Branches::Guard& b) {
    const auto withoutNot = [&](const Branches::Guard& guard) {
        const view::Unary negation{module, guard.condition};
        return negation.op() == OpLogicalNot ? std::pair(negation.operand(), !guard.truth)
                                             : std::pair(guard.condition, guard.truth);
    };
    if (withoutNot(a).first == withoutNot(b).first) return withoutNot(a).second != withoutNot(b).second;

    const std::array tests{comparisonOf(module, a.condition, a.truth), comparisonOf(module, b.condition, b.truth)};
    for (const auto& test : tests)
        if (!test || bitWidth(module, module.type(test->left)) != 32) return false;
    const std::array sides{sumOf({tests[0]->left}), sumOf({tests[0]->right}), sumOf({tests[1]->left}),
                           sumOf({tests[1]->right})};
    // The four sides are constants and at most two unknowns. Between the values tried here, no outcome changes.
    std::vector<const Sum*> unknowns;
    std::array<size_t, 4> unknownAt{};
    std::vector<int64_t> values{
        0, 1, -1, -2, wordValues / 2, wordValues / 2 + 1, wordValues / 2 - 1, wordValues / 2 - 2};
    for (size_t i = 0; i < sides.size(); ++i) {
        const Sum& side = sides[i];
        if (side.isConstant()) {
            values.insert(values.end(), {side.constant - 1, side.constant, side.constant + 1});
            continue;
        }
        const auto isSame = [&](const Sum* other) {
            return other->hasAddendsOf(side) && other->constant == side.constant;
        };
        unknownAt[i] = static_cast<size_t>(std::ranges::find_if(unknowns, isSame) - unknowns.begin());
        if (unknownAt[i] == unknowns.size()) unknowns.push_back(&side);
    }
    const bool hasConstant = std::ranges::any_of(sides, &Sum::isConstant);
    if (unknowns.size() > (hasConstant ? 1 : 2)) return false;
    for (const int64_t first : values) {
        for (const int64_t second : std::span(values).first(hasConstant ? 1 : values.size())) {
            const auto at = [&](size_t i) {
                return static_cast<uint64_t>(sides[i].isConstant() ? sides[i].constant
                                             : unknownAt[i] == 0   ? first
                                                                   : second);
            };
            if (tests[0]->holdsFor(at(0), at(1)) && tests[1]->holdsFor(at(2), at(3))) return false;
        }
    }
    return true;
}

bool Integers::failsInFirstTurn(const Branches::Guard& guard, uint32_t loop) {
    const auto test = comparisonOf(module, guard.condition, guard.truth);
    if (!test || bitWidth(module, module.type(test->left)) != 32) return false;
    const std::array sides{sumOf({test->left}), sumOf({test->right})};
    for (const Sum& side : sides)
        for (const Addend& addend : side.addends())
            if (symbols[addend.symbol].kind != Symbol::Kind::Iteration || symbols[addend.symbol].block != loop)
                return false;
    return !test->holdsFor(static_cast<uint64_t>(sides[0].constant), static_cast<uint64_t>(sides[1].constant));
}

Integers::OneSubgroup Integers::isOneSubgroup(uint32_t block) {
    const Sum& invocations = extents[3].size;
    const auto isBuiltIn = [&](const Sum& sum, spv::BuiltIn builtIn) {
        return sum.addends().size() == 1 && sum.addends()[0].factor == 1 && sum.constant == 0 &&
               symbols[sum.addends()[0].symbol].builtIn == builtIn;
    };
    OneSubgroup found = OneSubgroup::Unknown;
    for (const Branches::Guard& guard : branches.guards(block)) {
        const auto test = comparisonOf(module, guard.condition, guard.truth);
        if (!test) continue;
        const std::array sides{sumOf({test->left}), sumOf({test->right})};
        for (const size_t side : {0, 1}) {
            if (isBuiltIn(sides[side], spv::BuiltIn::NumSubgroups) && narrowed(sides[side], block).range.high == 1)
                return OneSubgroup::Certain;
            if (!isBuiltIn(sides[side], spv::BuiltIn::SubgroupSize)) continue;
            const Sum& other = sides[1 - side];
            const bool isAtLeastOther =
                test->kind == Comparison::Equal || (test->kind != Comparison::NotEqual && side == 1);
            if ((isAtLeastOther && other.hasAddendsOf(invocations) && other.constant == invocations.constant) ||
                narrowed(sides[side], block).range.low >= invocations.range.high)
                found = OneSubgroup::IfFull;
        }
    }
    return found;
}

} // namespace muster::analysis
