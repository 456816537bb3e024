// Every proof rests on this arithmetic, so it is compared with brute force on small numbers.
#include "passes/check/races/prover/operations.hpp"
#include "passes/check/races/prover/overlap.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace muster::races {
namespace {

struct Prover {
    uint64_t steps = UINT64_MAX;
    Budget budget{steps};
    Guards guards{budget};
    Terms terms{guards, budget};
};

TEST(Guards, EqualConditionsHaveEqualNumbers) {
    struct Known {
        Guard guard;
        uint64_t truthTable;
    };
    Prover prover;
    Guards& guards = prover.guards;
    std::vector<Known> known{{Guard::Never, 0}, {Guard::Always, ~uint64_t{0}}};
    for (uint32_t number = 0; number < 6; ++number) {
        uint64_t table = 0;
        for (uint64_t row = 0; row < 64; ++row) table |= (row >> number & 1) << row;
        known.push_back({guards.predicate(number + 1, false), table});
    }
    std::mt19937 random(1);
    for (int round = 0; round < 1500; ++round) {
        const auto pick = [&] { return known[random() % known.size()]; };
        const Known a = pick(), b = pick(), c = pick();
        const Known made{guards.choose(a.guard, b.guard, c.guard),
                         (a.truthTable & b.truthTable) | (~a.truthTable & c.truthTable)};
        for (const Known& other : known) ASSERT_EQ(other.guard == made.guard, other.truthTable == made.truthTable);
        ASSERT_EQ(guards.both(guards.within(made.guard, a.guard), a.guard), guards.both(made.guard, a.guard));
        known.push_back(made);
    }
}

/// A term, and its true value for each combination of two unknowns. It has none where the result is undefined.
struct Sample {
    Term term;
    std::vector<std::optional<uint64_t>> values;
};

constexpr uint32_t sampleWidth = 8;
constexpr uint64_t valuesOfUnknown = 6;

std::vector<Sample> unknownsAndNumbers(Terms& terms, std::mt19937& random) {
    std::vector<Sample> samples;
    for (const uint64_t stride : {uint64_t{1}, valuesOfUnknown}) {
        const uint64_t start = random() % 2 == 0 ? 0 : random() % 256;
        const uint64_t step = uint64_t{1} << random() % 5;
        Sample& unknown = samples.emplace_back(
            Sample{terms.unknown({start, step * (valuesOfUnknown - 1), step, sampleWidth}, false), {}});
        for (uint64_t i = 0; i < valuesOfUnknown * valuesOfUnknown; ++i)
            unknown.values.emplace_back((start + i / stride % valuesOfUnknown * step) % 256);
    }
    for (const uint64_t number : {uint64_t{1} << random() % 4, uint64_t{random() % 16}, uint64_t{random() % 256}})
        samples.push_back(
            {Term::of(number, sampleWidth), std::vector(valuesOfUnknown * valuesOfUnknown, std::optional(number))});
    return samples;
}

Sample applyToSamples(Terms& terms, const Operation& operation, const Sample& a, const Sample& b) {
    Sample result{apply(terms, operation, std::array{a.term, b.term}), {}};
    for (size_t i = 0; i < a.values.size(); ++i) {
        const std::array<Scalar, 2> operands{
            {{a.values[i].value_or(0), sampleWidth}, {b.values[i].value_or(0), sampleWidth}}};
        result.values.push_back(a.values[i] && b.values[i]
                                    ? evaluateScalar(operation.op, operation.glsl, operands, {.width = operation.width})
                                    : std::nullopt);
    }
    return result;
}

TEST(Terms, BoundsDistancesAndDecisionsHoldForEveryValue) {
    std::vector<Operation> operations;
    for (const Op op : {OpIAdd, OpISub, OpIMul, OpUDiv, OpUMod, OpSDiv, OpSRem, OpSMod, OpShiftLeftLogical,
                        OpShiftRightLogical, OpShiftRightArithmetic, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor})
        operations.push_back({.op = op, .width = sampleWidth});
    for (const GLSLstd450 glsl : {GLSLstd450UMin, GLSLstd450SMin, GLSLstd450UMax, GLSLstd450SMax})
        operations.push_back({.op = OpExtInst, .glsl = glsl, .width = sampleWidth});
    uint32_t decided = 0;
    for (uint32_t seed = 0; seed < 1500; ++seed) {
        std::mt19937 random(seed);
        Prover prover;
        std::vector<Sample> samples = unknownsAndNumbers(prover.terms, random);
        for (int round = 0; round < 12; ++round) {
            const Sample& a = samples[random() % samples.size()];
            const Sample& b = samples[random() % samples.size()];
            const Op test = std::array{OpIEqual, OpULessThan, OpSLessThan}[random() % 3];
            const Sample truth = applyToSamples(prover.terms, {.op = test, .width = 1}, a, b);
            decided += truth.term.isConstant() && !(a.term.isConstant() && b.term.isConstant()) ? 1 : 0;
            Sample made = applyToSamples(prover.terms, operations[random() % operations.size()], a, b);
            for (size_t i = 0; i < made.values.size(); ++i) {
                ASSERT_TRUE(!truth.term.isConstant() ||
                            truth.values[i].value_or(truth.term.offset) == truth.term.offset)
                    << seed;
                const std::optional<uint64_t> value = made.values[i];
                if (!value) continue;
                ASSERT_TRUE(prover.terms.arcOf(made.term).contains(*value)) << seed;
                for (const Sample& other : samples) {
                    const std::optional<uint64_t> twin =
                        other.term.base == made.term.base ? other.values[i] : std::nullopt;
                    ASSERT_TRUE(!twin || (*value - *twin) % 256 == (made.term.offset - other.term.offset) % 256)
                        << seed;
                }
            }
            samples.push_back(std::move(made));
        }
    }
    EXPECT_GT(decided, 2000U);
}

TEST(Overlap, FootprintsThatMeetAreNeverApart) {
    constexpr int64_t length = 64;
    uint32_t apart = 0;
    for (uint32_t seed = 0; seed < 4000; ++seed) {
        std::mt19937 random(seed);
        Prover prover;
        const bool isPrivate = random() % 2 == 0;
        const std::array unknowns{prover.terms.unknown(Arc::between(0, 3, 32), false),
                                  prover.terms.unknown(Arc::between(0, 3, 32), isPrivate)};
        // Each side's index is its number plus its multiples of the two unknowns.
        std::array<std::array<int64_t, 3>, 2> factors{};
        std::array<OpenIndex, 2> indices{};
        for (const size_t side : {0, 1}) {
            factors[side] = {static_cast<int64_t>(random() % 40), static_cast<int64_t>(random() % 5 * 2) - 3,
                             static_cast<int64_t>(1 + random() % 8)};
            if (side == 1 && random() % 2 == 0) std::copy_n(factors[0].begin() + 1, 2, factors[1].begin() + 1);
            Term index = Term::of(factors[side][0], 32);
            for (const size_t i : {0, 1})
                index = prover.terms.add(index, prover.terms.scale(unknowns[i], factors[side][i + 1]));
            indices[side] = {index, 4, 0, length - 1};
        }
        if (findOverlap(prover.terms, {0, 4, {indices.data(), 1}}, {0, 4, {&indices[1], 1}})) continue;
        ++apart;
        for (int64_t choice = 0; choice < 64; ++choice) {
            const int64_t common = choice % 4, own = choice / 4 % 4, other = isPrivate ? choice / 16 : own;
            const int64_t first = factors[0][0] + factors[0][1] * common + factors[0][2] * own;
            const int64_t second = factors[1][0] + factors[1][1] * common + factors[1][2] * other;
            ASSERT_TRUE(first != second || first < 0 || first >= length) << seed;
        }
    }
    EXPECT_GT(apart, 1000U);
}

} // namespace
} // namespace muster::races
