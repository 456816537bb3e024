#include "diagnostics/refusal.hpp"
#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "ir/reader.hpp"
#include "ir/verifier.hpp"
#include "ir/writer.hpp"
#include "passes/execute/scalar_evaluation.hpp"
#include "support/files.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/spirv_tools.hpp"

#include <gtest/gtest.h>
#include <muster/muster.hpp>

#include <bit>
#include <cmath>
#include <random>

namespace muster {
namespace {

const std::string preamble = R"(OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
)";

std::string roundTrip(const std::string& text) {
    Module module;
    readModule(module, test::assemble(preamble + text));
    verifyModule(module);
    return test::disassemble(writeModule(module));
}

Module moduleOf(const std::string& caseName) {
    const Result result = compile(Source{test::sourcePath("tests/passes/cases/" + caseName)});
    Module module;
    readModule(module, result.spirv);
    return module;
}

TEST(Reader, InternsTypesByTheirDecorations) {
    const std::string text = roundTrip(R"(OpDecorate %a ArrayStride 4
OpDecorate %b ArrayStride 16
OpDecorate %c ArrayStride 4
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%again = OpConstant %uint 2
%a = OpTypeArray %uint %two
%b = OpTypeArray %uint %two
%c = OpTypeArray %uint %again
%s = OpTypeStruct %uint
%t = OpTypeStruct %uint)");
    EXPECT_EQ(test::occurrences(text, "OpTypeArray"), 2U);
    EXPECT_EQ(test::occurrences(text, "OpConstant"), 1U);
    EXPECT_EQ(test::occurrences(text, "OpTypeStruct"), 2U);
}

TEST(Reader, ExpandsDecorationGroups) {
    const std::string text = roundTrip(R"(OpDecorate %group RelaxedPrecision
%group = OpDecorationGroup
OpGroupDecorate %group %x %y
OpGroupMemberDecorate %group %s 0
%uint = OpTypeInt 32 0
%s = OpTypeStruct %uint
%x = OpSpecConstant %uint 1
%y = OpSpecConstant %uint 1)");
    EXPECT_EQ(test::occurrences(text, "RelaxedPrecision"), 3U);
    EXPECT_EQ(test::occurrences(text, "OpMemberDecorate"), 1U);
    EXPECT_EQ(test::occurrences(text, "Group"), 0U);
}

TEST(Reader, RefusesOrReadsAnyDamage) {
    const std::vector<uint32_t> whole = writeModule(moduleOf("inline/return_from_nested_loop_and_switch.comp"));
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 3000; ++round) {
        std::vector<uint32_t> words = whole;
        if (round % 8 == 0)
            words.resize(random() % words.size());
        else
            words[random() % words.size()] ^= 1U << random() % 32;
        try {
            Module module;
            readModule(module, words);
        } catch (const Refusal& refusal) {
            ++refused;
            ASSERT_FALSE(refusal.diagnostic.fix.empty());
        }
    }
    EXPECT_GT(refused, 1500);
}

TEST(Verifier, FindsAUseOfAnErasedValue) {
    Module module = moduleOf("inline/early_return.comp");
    const Id function = module.first(Id::Functions);
    module.erase(module.first(module.entryBlock(function)));
    EXPECT_THROW(verifyModule(module), std::logic_error);
}

TEST(Verifier, FindsAUseBeforeItsDefinition) {
    Module module = moduleOf("inline/early_return.comp");
    const Id entry = module.entryBlock(module.first(Id::Functions));
    module.insertAfter(module.next(module.first(entry)), module.first(entry));
    EXPECT_THROW(verifyModule(module), std::logic_error);
}

bool reachesWithout(const Cfg& cfg, uint32_t goal, uint32_t avoided) {
    std::vector<bool> seen(cfg.size());
    for (std::vector<uint32_t> pending{0}; !pending.empty();) {
        const uint32_t block = pending.back();
        pending.pop_back();
        if (block == avoided || seen[block]) continue;
        seen[block] = true;
        pending.insert(pending.end(), cfg.successors(block).begin(), cfg.successors(block).end());
    }
    return seen[goal];
}

TEST(Cfg, DominatorsMatchTheirDefinition) {
    const std::string folder = test::sourcePath("tests/passes/cases/inline");
    for (const std::string& path :
         expandFolders({&folder, 1}, [](const auto& file) { return extension(file) != ".expected"; })) {
        const Module module = moduleOf("inline/" + fileName(path));
        const Cfg cfg(module, module.first(Id::Functions));
        for (uint32_t a = 0; a < cfg.size(); ++a) {
            for (uint32_t b = 0; b < cfg.size(); ++b) {
                if (!cfg[a].reachable || !cfg[b].reachable) continue;
                ASSERT_EQ(cfg.dominates(a, b), !reachesWithout(cfg, b, a)) << path;
            }
        }
    }
}

TEST(ScalarEvaluation, FloatsRoundAsTheProcessorDoes) {
    std::mt19937 random(2);
    for (int round = 0; round < 20000; ++round) {
        const Scalar operands[] = {{random(), 32, true}, {random(), 32, true}};
        const auto a = std::bit_cast<float>(static_cast<uint32_t>(operands[0].bits));
        const auto b = std::bit_cast<float>(static_cast<uint32_t>(operands[1].bits));
        for (const auto& [op, value] : {std::pair{OpFAdd, a + b}, {OpFMul, a * b}, {OpFDiv, a / b}}) {
            const auto bits = evaluateScalar(op, GLSLstd450Bad, operands, {0, 32, true});
            ASSERT_EQ(bits.has_value(), std::isnormal(a) && std::isnormal(b) && std::isnormal(value));
            ASSERT_EQ(bits.value_or(std::bit_cast<uint32_t>(value)), std::bit_cast<uint32_t>(value));
        }
    }
}

TEST(ScalarEvaluation, HalvesRoundToEvenAndNeverToInfinity) {
    EXPECT_EQ(floatBits(1.0, 16), 0x3C00U);
    EXPECT_EQ(floatBits(2049.0, 16), floatBits(2048.0, 16));
    EXPECT_EQ(floatBits(2051.0, 16), floatBits(2052.0, 16));
    EXPECT_EQ(floatBits(-65504.0, 16), 0xFBFFU);
    EXPECT_EQ(floatBits(65520.0, 16), std::nullopt);
}

TEST(ScalarEvaluation, RemaindersTakeTheRightSign) {
    const Scalar operands[] = {{0xF9, 8}, {3, 8}};
    EXPECT_EQ(evaluateScalar(OpSRem, GLSLstd450Bad, operands, {0, 8}), 0xFFU);
    EXPECT_EQ(evaluateScalar(OpSMod, GLSLstd450Bad, operands, {0, 8}), 2U);
    EXPECT_EQ(evaluateScalar(OpUMod, GLSLstd450Bad, operands, {0, 8}), 0U);
}

TEST(FrozenSpecConstants, BadValuesAreRefused) {
    const Source source{test::sourcePath("tests/passes/cases/optimize/frozen_spec_constants.comp")};
    for (const SpecValue& value : {SpecValue{0, "-1"}, {0, "0"}, {1, "yes"}, {2, "1,5"}, {3, "2147483648"}}) {
        const Result result = compile(source, {.frozenSpecValues = {value}});
        EXPECT_EQ(result.status, Status::BadInput) << value.value;
    }
    EXPECT_EQ(compile(source, {.frozenSpecValues = {{3, "0x1"}, {99, "unused"}}}).status, Status::Ok);
}

} // namespace
} // namespace muster
