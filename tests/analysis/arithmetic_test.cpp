// Every proof rests on this arithmetic, so it is held against brute force.
#include "ir/call_graph.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "passes/analysis/integers/integers.hpp"
#include "passes/analysis/integers/term_ranges.hpp"
#include "passes/execute/scalar_evaluation.hpp"
#include "tests/support/spirv_tools.hpp"
#include "tools/fuzz/dice.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace muster::analysis {
namespace {

using random::Dice;

Range randomRange(Dice& dice, int64_t reach, unsigned longest) {
    const int64_t low = int64_t{dice.below(static_cast<unsigned>(2 * reach))} - reach;
    return {low, low + dice.below(longest)};
}

std::set<uint64_t> membersOf(Range range, uint32_t width) {
    std::set<uint64_t> members;
    for (int64_t value = range.low; value <= range.high; ++value)
        members.insert(static_cast<uint64_t>(value) & widthMask(width));
    return members;
}

TEST(Range, HoldsEverySumAndProduct) {
    Dice dice(1);
    for (int round = 0; round < 500; ++round) {
        const Range a = randomRange(dice, 20, 8);
        const Range b = randomRange(dice, 20, 8);
        Range sums = Range::just(a.low + b.low), differences = Range::just(a.low - b.low),
              products = Range::just(a.low * b.low);
        for (int64_t x = a.low; x <= a.high; ++x) {
            for (int64_t y = b.low; y <= b.high; ++y) {
                sums = unite(sums, Range::just(x + y));
                differences = unite(differences, Range::just(x - y));
                products = unite(products, Range::just(x * y));
            }
        }
        ASSERT_TRUE(a + b == sums && a - b == differences && a * b == products) << round;
    }
}

TEST(Range, NeverGetsABoundBackOnceItIsLost) {
    const Range rising{0, Range::limit};
    EXPECT_FALSE((rising + Range::just(-5)).isBounded());
    EXPECT_EQ((rising + Range::just(-5)).low, -5);
    EXPECT_FALSE((Range{} - Range{}).isBounded());
    EXPECT_FALSE((Range::just(powerOfTwo(40)) * Range::just(powerOfTwo(40))).isBounded());
    EXPECT_TRUE(Range{} * Range::just(0) == Range::just(0));
}

TEST(Range, WrapsLikeTheSetsThatItStandsFor) {
    constexpr uint32_t width = 5;
    Dice dice(2);
    const auto holds = [](Range range, const std::set<uint64_t>& wanted) {
        const std::set<uint64_t> members = membersOf(range, width);
        return std::includes(members.begin(), members.end(), wanted.begin(), wanted.end());
    };
    for (int round = 0; round < 1500; ++round) {
        const Range rawA = randomRange(dice, 70, 36);
        const Range a = wrapped(rawA, width);
        const Range b = wrapped(randomRange(dice, 70, 20), width);
        const std::set<uint64_t> inA = membersOf(rawA, width);
        std::set<uint64_t> inBoth, inEither = inA;
        for (const uint64_t value : membersOf(b, width)) {
            if (inA.contains(value)) inBoth.insert(value);
            inEither.insert(value);
        }
        ASSERT_EQ(membersOf(a, width), inA);
        ASSERT_TRUE(holds(meet(a, b, width), inBoth) && meet(a, b, width).isEmpty() == inBoth.empty()) << round;
        ASSERT_TRUE(holds(join(a, b, width), inEither) && holds(widen(a, b, width), inEither)) << round;
        ASSERT_TRUE(holds(asSigned(a, width), inA) && asSigned(a, width).isWithin({-16, 15})) << round;
        ASSERT_TRUE(holds(asUnsigned(a, width), inA) && asUnsigned(a, width).isWithin({0, 31})) << round;
    }
}

/// A compute shader whose one block has the global id `%gid`, `%lane`, `%group` and a push constant `%n`.
Module kernelOf(uint32_t size, const std::string& constants, const std::string& body) {
    Module module;
    readModule(module, test::assemble(fmt::format(R"(OpCapability Shader
OpCapability Int8
OpCapability Int64
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %gids %lanes %groups
OpExecutionMode %main LocalSize {} 1 1
OpDecorate %gids BuiltIn GlobalInvocationId
OpDecorate %lanes BuiltIn LocalInvocationId
OpDecorate %groups BuiltIn WorkgroupId
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%u8 = OpTypeInt 8 0
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%v3 = OpTypeVector %u32 3
%Push = OpTypeStruct %u32
%inV3 = OpTypePointer Input %v3
%in = OpTypePointer Input %u32
%pushBlock = OpTypePointer PushConstant %Push
%pushWord = OpTypePointer PushConstant %u32
%zero = OpConstant %u32 0
{}%gids = OpVariable %inV3 Input
%lanes = OpVariable %inV3 Input
%groups = OpVariable %inV3 Input
%push = OpVariable %pushBlock PushConstant
%main = OpFunction %void None %fn
%entry = OpLabel
%p0 = OpAccessChain %in %gids %zero
%p1 = OpAccessChain %in %lanes %zero
%p2 = OpAccessChain %in %groups %zero
%p3 = OpAccessChain %pushWord %push %zero
%gid = OpLoad %u32 %p0
%lane = OpLoad %u32 %p1
%group = OpLoad %u32 %p2
%n = OpLoad %u32 %p3
{}OpReturn
OpFunctionEnd)",
                                                  size, constants, body)));
    return module;
}

Id mainOf(const Module& module) { return entryFunction(module, module.first(Id::EntryPoints)); }

/// The loads, and what follows them.
std::vector<Id> valuesIn(const Module& module) {
    std::vector<Id> values;
    module.forEachInstruction(mainOf(module), [&](Id inst) {
        if (bitWidth(module, module.type(inst)) != 0) values.push_back(inst);
    });
    return values;
}

TEST(TermRanges, HoldEveryResultInEightBits) {
    std::string body = "%a = OpUConvert %u8 %gid\n%b = OpUConvert %u8 %n\n";
    for (const char* op : {"IAdd", "ISub", "IMul", "UDiv", "SDiv", "UMod", "SMod", "SRem", "BitwiseAnd", "BitwiseOr",
                           "BitwiseXor", "ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"})
        body += fmt::format("%{0} = Op{0} %u8 %a %b\n", op);
    for (const char* op : {"IEqual", "ULessThan", "SLessThan"}) body += fmt::format("%{0} = Op{0} %bool %a %b\n", op);
    for (const char* op : {"UMin", "UMax", "SMin", "SMax"})
        body += fmt::format("%{0} = OpExtInst %u8 %glsl {0} %a %b\n", op);
    const Module module = kernelOf(8, "", body);
    const IdMap<Id> folded;
    Terms terms(module, folded);
    terms.number(Cfg(module, mainOf(module)), [](Id) { return true; });

    Dice dice(3);
    size_t tight = 0;
    const std::vector<Id> values = valuesIn(module);
    for (const Id inst : std::span(values).subspan(6)) {
        const Term term = terms[terms.of(inst)];
        for (int round = 0; round < 150; ++round) {
            const Range a = wrapped(randomRange(dice, 128, 12), 8);
            const Range b = wrapped(randomRange(dice, dice.oneOf({8, 128}), 6), 8);
            const Range result = rangeOfOperation(terms, term, {a, b, Range{}});
            tight += result.high - result.low < 100 ? 1 : 0;
            for (const uint64_t x : membersOf(a, 8)) {
                for (const uint64_t y : membersOf(b, 8)) {
                    const std::array operands{Scalar{x, 8}, Scalar{y, 8}};
                    const auto bits = evaluateScalar(term.op, glslOpcode(module, inst), operands, {0, term.width});
                    ASSERT_TRUE(!bits || contains(result, static_cast<int64_t>(*bits), term.width))
                        << opcodeName(module, inst) << " " << x << " " << y;
                }
            }
        }
    }
    EXPECT_GT(tight, 2000U);
}

/// Random arithmetic on the ids in 32 and 64 bits, with constants near the workgroup's size and near the wrap.
Module randomKernel(Dice& dice, uint32_t size) {
    std::string constants, body;
    std::array<std::vector<std::string>, 2> values{{{"%gid", "%gid", "%lane", "%group", "%n"}, {}}};
    for (int i = 0; i < 24; ++i) {
        const size_t isWide = !values[1].empty() && dice.percent(35) ? 1 : 0;
        const char* type = isWide != 0 ? "%u64" : "%u32";
        const auto pick = [&](size_t from) { return values[from][dice.below(values[from].size())]; };
        const std::string name = fmt::format("%v{}_", i);
        const std::string left = pick(isWide);
        if (dice.percent(15)) {
            body += fmt::format("{} = Op{}Convert {} {}\n", name, dice.oneOf({"U", "U", "S"}),
                                isWide != 0 ? "%u32" : "%u64", left);
            values[1 - isWide].push_back(name);
            continue;
        }
        const std::string op = dice.oneOf({"IAdd",
                                           "IAdd",
                                           "ISub",
                                           "ISub",
                                           "IMul",
                                           "IMul",
                                           "UDiv",
                                           "SDiv",
                                           "UMod",
                                           "SMod",
                                           "BitwiseAnd",
                                           "BitwiseOr",
                                           "BitwiseXor",
                                           "ShiftLeftLogical",
                                           "ShiftRightLogical",
                                           "ShiftRightArithmetic",
                                           "ULessThan",
                                           "SLessThanEqual",
                                           "UGreaterThanEqual",
                                           "IEqual"});
        const bool isShift = op.starts_with("Shift");
        const bool divides = op.ends_with("Div") || op.ends_with("Mod");
        std::string right = pick(isWide);
        if (isShift || divides || dice.percent(50)) {
            right = fmt::format("%c{}", i);
            constants += fmt::format(
                "{} = OpConstant {} {}\n", right, type,
                isShift   ? dice.below(6)
                : divides ? dice.oneOf({2U, 3U, size, size, 2 * size})
                          : dice.oneOf({1U, 3U, 7U, size, size, size - 1, 2 * size, 0U - size, 0x7FFFFFFFU}));
        }
        const bool compares = op.find("Than") != std::string::npos || op == "IEqual";
        body += fmt::format("{} = Op{} {} {} {}\n", name, op, compares ? "%bool" : type, left, right);
        if (!compares) values[isWide].push_back(name);
    }
    return kernelOf(size, constants, body);
}

/// What one invocation computes. A result that is undefined is left out, with all that depends on it.
using Results = std::map<Id, uint64_t>;

Results runOf(const Module& module, const std::array<uint64_t, 4>& loaded) {
    Results run;
    size_t loads = 0;
    for (const Id inst : valuesIn(module)) {
        std::vector<Scalar> operands;
        bool isDefined = true;
        module.forEachArg(inst, [&](Id arg) {
            const auto bits = run.contains(arg) ? run[arg] : constantBits(module, arg);
            isDefined &= bits.has_value();
            operands.push_back({bits.value_or(0), bitWidth(module, module.type(arg))});
        });
        if (module.op(inst) == OpLoad)
            run[inst] = loaded[loads++];
        else if (const auto bits =
                     evaluateScalar(module.op(inst), GLSLstd450Bad, operands, {0, bitWidth(module, module.type(inst))});
                 bits && isDefined)
            run[inst] = *bits;
    }
    return run;
}

class AffineSums : public testing::Test {
protected:
    /// Modulo 2^64.
    static uint64_t valueOf(const Integers& integers, uint32_t symbol, const Results& run,
                            const std::array<uint64_t, 4>& loaded) {
        uint64_t product = 1;
        for (const uint32_t factor : integers[symbol].factors) {
            const Symbol::Kind kind = integers[factor].kind;
            product *= kind == Symbol::Kind::Value         ? run.at(integers[factor].part.value)
                       : kind == Symbol::Kind::LocalId     ? loaded[1]
                       : kind == Symbol::Kind::WorkgroupId ? loaded[2]
                                                           : loaded[3];
        }
        return product;
    }

    void check(uint64_t seed) {
        Dice dice(seed);
        const uint32_t size = dice.oneOf({4U, 6U, 8U});
        const Module module = randomKernel(dice, size);
        const Cfg cfg(module, mainOf(module));
        const Workgroup workgroup(module, module.first(Id::EntryPoints));
        Parts parts(module);
        const Branches branches(module, cfg);
        Integers integers(module, cfg, workgroup, parts, branches);

        const uint64_t n = dice.oneOf({0U, 1U, 5U, size, 0x7FFFFFFFU, 0xFFFFFFFDU, 0xFFFFFFFFU / size});
        std::vector<Results> runs;
        std::vector<std::array<uint64_t, 4>> inputs;
        for (const uint64_t group : {dice.below(3), 0x7FFFFFFFU / size - 1 - dice.below(3)}) {
            for (uint64_t lane = 0; lane < size; ++lane)
                runs.push_back(runOf(module, inputs.emplace_back(std::array{group * size + lane, lane, group, n})));
        }
        std::vector<Id> words;
        for (const Id value : valuesIn(module)) {
            if (!std::all_of(runs.begin(), runs.end(), [&](const Results& run) { return run.contains(value); }))
                continue;
            const uint32_t width = bitWidth(module, module.type(value));
            if (width == 32) words.push_back(value);
            const Sum sum = integers.sumOf({value});
            for (size_t i = 0; i < runs.size() && width != 1; ++i) {
                const uint64_t actual = runs[i].at(value);
                auto computed = static_cast<uint64_t>(sum.constant);
                for (const Addend& addend : sum.addends())
                    computed +=
                        static_cast<uint64_t>(addend.factor) * valueOf(integers, addend.symbol, runs[i], inputs[i]);
                ASSERT_EQ(computed & widthMask(width), actual);
                ASSERT_TRUE(!sum.range.isBounded() || contains(sum.range, static_cast<int64_t>(actual), width));
                ASSERT_EQ(static_cast<uint32_t>(actual) & ~integers.possibleBits({value}), 0U);
            }
            // Two invocations that agree on the support agree on the result.
            const auto support = integers.supportOf({value});
            for (size_t i = 1; support && i < runs.size(); ++i) {
                const auto agrees = [&](uint32_t symbol) {
                    return valueOf(integers, symbol, runs[i], inputs[i]) ==
                           valueOf(integers, symbol, runs[i - 1], inputs[i - 1]);
                };
                if (!std::all_of(support->begin(), support->end(), agrees)) continue;
                ASSERT_EQ(runs[i].at(value), runs[i - 1].at(value));
                ++agreements;
            }
        }
        const auto distance = [](const Symbol& symbol) {
            return symbol.kind == Symbol::Kind::Fixed ? std::optional<int64_t>(0) : std::nullopt;
        };
        for (const Id a : words) {
            for (const Id b : words) {
                if (!integers.differ(integers.sumOf({a}), integers.sumOf({b}), distance)) continue;
                ++differences;
                std::set<uint64_t> taken;
                for (const Results& run : runs) taken.insert(run.at(a));
                for (const Results& run : runs) ASSERT_FALSE(taken.contains(run.at(b)));
            }
        }
    }

    size_t agreements = 0;
    size_t differences = 0;
};

TEST_F(AffineSums, AgreeWithWhatRandomKernelsCompute) {
    constexpr uint64_t seeds = 400;
    for (uint64_t seed = 0; seed < seeds; ++seed) ASSERT_NO_FATAL_FAILURE(check(seed)) << "seed " << seed;
    EXPECT_GT(agreements, seeds);
    EXPECT_GT(differences, seeds);
}

} // namespace
} // namespace muster::analysis
