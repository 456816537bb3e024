// What control flow says about integers: the counters of loops, and the tests on the way to a block.
#include "passes/analysis/integers/integers.hpp"

#include "ir/types.hpp"

namespace muster::analysis {

/// What a loop adds to `phi` to make `next`, if that is the same in every iteration.
std::optional<Sum> Integers::stepOf(Part phi, Part next) {
    const uint32_t header = cfg.blockOf(phi.value);
    const auto isInvariant = [&](const Sum& sum) {
        for (const Term& term : sum.terms())
            for (const uint32_t factor : symbols[term.symbol].factors)
                if (cfg.contains(header, symbols[factor].block)) return false;
        return true;
    };
    const auto withoutCast = [&](Part part) {
        part = parts.resolve(part);
        if (module.op(part.value) != OpBitcast || bitWidth(module, module.type(module.arg(part.value, 0))) != 32)
            return part;
        return parts.resolve({module.arg(part.value, 0), part.path});
    };
    std::optional<Sum> step = Sum();
    for (uint32_t additions = 0; step && additions < 8; ++additions) {
        next = withoutCast(next);
        if (next == phi) return isInvariant(*step) ? step : std::nullopt;
        const Op op = module.op(next.value);
        if (op != OpIAdd && op != OpISub) break;
        const uint32_t added = op == OpIAdd && withoutCast({module.arg(next.value, 1), next.path}) == phi ? 0 : 1;
        step = step->plus(sumOf({module.arg(next.value, added), next.path}), op == OpIAdd ? 1 : -1);
        next.value = module.arg(next.value, 1 - added);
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
        if (module.op(tested.value) == OpBitcast) tested = parts.resolve({module.arg(tested.value, 0), tested.path});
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
    if (block == Cfg::none || module.count(phi.value) > 16) return std::nullopt;
    std::vector<Part> entering;
    std::optional<Part> next;
    for (uint32_t i = 0; i < module.count(phi.value); i += 2) {
        const uint32_t from = cfg.number(module.arg(phi.value, i + 1));
        if (from == Cfg::none || !cfg[from].reachable) continue;
        if (from >= block)
            next = parts.resolve({module.arg(phi.value, i), phi.path});
        else
            entering.push_back({module.arg(phi.value, i), phi.path});
    }
    if (!next) return evaluateChoice(phi, entering);
    if (entering.size() != 1) return std::nullopt;

    const Sum start = sumOf(entering[0]);
    const Sum iterations =
        named({NameOfIteration, block}, {.kind = Symbol::Kind::Iteration, .block = block, .range = {0, Range::limit}});
    if (const auto step = stepOf(phi, *next)) {
        const auto growth = multiply(iterations, *step);
        auto counter = growth ? start.plus(*growth) : std::nullopt;
        if (counter) counter->range = intersect(counter->range, counterRange(phi, *next, start, *step));
        return counter;
    }
    // The index of a double buffer: `1 - i`, or `i ^ 1`.
    const Op op = module.op(next->value);
    const uint32_t one = op == OpISub ? 0 : 1;
    const auto parity = start.plus(iterations);
    if ((op != OpISub && op != OpBitwiseXor) || !parity || !start.range.isWithin({0, 1})) return std::nullopt;
    if (constantBits(module, module.arg(next->value, one)) != 1 || Part{module.arg(next->value, 1 - one)} != phi)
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

Sum Integers::sumAt(Part part, uint32_t block, std::vector<Sum>* others) {
    Sum sum = sumOf(part);
    if (sum.isConstant()) return sum;
    for (const Branches::Guard& guard : branches.guards(block)) {
        const auto test = comparisonOf(module, guard.condition, guard.truth);
        if (!test || bitWidth(module, module.type(test->left)) != 32) continue;
        const std::array sides{sumOf({test->left}), sumOf({test->right})};
        for (const size_t side : {0, 1}) {
            if (others && sides[side].hasTermsOf(sum) && !sides[1 - side].isConstant()) {
                const int64_t shift = sum.constant - sides[side].constant;
                const Sum gap = anyIn(gapBetween(*test, sides, side) + Range{shift, shift});
                if (const auto other = sides[1 - side].plus(gap)) others->push_back(*other);
            }
            const auto tested = sides[side].exactly(test->isSigned);
            if (!tested || !tested->hasTermsOf(sum)) continue;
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

} // namespace muster::analysis
