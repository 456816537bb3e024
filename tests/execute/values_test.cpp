// What shaders compute. The inputs come from `data`, which starts as zeros, so that the front end can't fold them.
#include "kernel.hpp"
#include "passes/execute/arithmetic/floats.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <span>

namespace muster::test {
namespace {

using Words = std::vector<uint32_t>;
using Floats = std::vector<float>;

/// `put` appends to `data`. `zero` and `one` are floats that the front end doesn't know, and `u` an unknown 0.
Kernel sequence(const std::string& body, const std::string& declarations = "") {
    return Kernel(mainOf(1, declarations + R"(
        uint next = 0;
        void put(uint x) { data[next++] = x; }
        void put(int x) { put(uint(x)); }
        void put(float x) { put(floatBitsToUint(x)); }
        void put(vec2 x) { put(x.x); put(x.y); }
        void put(vec3 x) { put(x.xy); put(x.z); }
        void put(vec4 x) { put(x.xy); put(x.zw); })",
                         "uint u = data[1000]; float zero = float(u), one = zero + 1;" + body));
}

TEST(Execution, EveryHalfSurvivesADouble) {
    for (uint64_t bits = 0; bits < 0x10000; ++bits) {
        const double value = execute::decodeFloat(bits, 16);
        ASSERT_EQ(std::isnan(value), (bits & 0x7FFF) > 0x7C00);
        ASSERT_TRUE(std::isnan(value) || execute::encodeFloat(value, 16) == bits) << bits;
    }
    EXPECT_EQ(execute::decodeFloat(1, 16), std::ldexp(1.0, -24));
    EXPECT_EQ(execute::encodeFloat(65520, 16), 0x7C00U);
}

TEST(Execution, BfloatsAreTheUpperHalvesOfFloats) {
    const execute::SmallFloat format = execute::smallFloatOf(spv::FPEncoding::BFloat16KHR);
    for (uint32_t bits = 0; bits < 0x10000; ++bits) {
        const double value = std::bit_cast<float>(bits << 16);
        ASSERT_EQ(std::isnan(execute::decodeSmallFloat(bits, format)), std::isnan(value)) << bits;
        if (std::isnan(value)) continue;
        ASSERT_EQ(execute::decodeSmallFloat(bits, format), value) << bits;
        ASSERT_EQ(execute::encodeSmallFloat(value, format), bits);
    }
}

TEST(Execution, BfloatsAndFloatsOfEightBits) {
    Kernel kernel = sequence(R"(
        put(vec3(bf16vec3(vec3(257, 259, -0.5) * one))); put(float(dot(bf16vec2(vec2(one, 2)), bf16vec2(vec2(3, one)))));
        put(vec3(fe4m3vec3(vec3(17, 464, 0.001) * one))); put(float(isnan(float(floate4m3_t(465 * one)))));
        put(float(floate5m2_t(57344 * one))); put(float(isinf(float(floate5m2_t(61440 * one)))));
        floate4m3_t most; saturatedConvertEXT(most, -1000 * one); put(float(most));
        put(float(int(floate5m2_t(int(u) - 11)))); put(float(floate5m2_t(bfloat16_t(9 * one))));)");
    EXPECT_EQ(kernel.floats(13), (Floats{256, 260, -0.5, 5, 16, 448, 0.001953125, 1, 57344, 1, -448, -12, 8}));

    Kernel product(mainOf(32,
                          "\n#pragma use_vulkan_memory_model\n#define M(type, use) coopmat<type, gl_ScopeSubgroup, 8, "
                          "8, gl_MatrixUse##use>\n",
                          R"(
        coopMatStore(coopMatMulAdd(M(bfloat16_t, A)(1.5), M(bfloat16_t, B)(512.0), M(float, Accumulator)(1.0)),
                     data, 0, 8, gl_CooperativeMatrixLayoutRowMajor);)"));
    EXPECT_EQ(product.floats(64), Floats(64, 6145));
}

TEST(Execution, IntegersOfEveryWidth) {
    Kernel kernel = sequence(R"(
        put(uint(uint8_t(u + 200) + uint8_t(100))); put(int(int16_t(u + 0x8000) >> 3));
        put(uint((uint64_t(u + 3) << 40) * 5ul >> 38)); put((int(u) - 7) / 2); put((int(u) - 7) % 3);
        uint high, low, carry; umulExtended(~u, 4u, high, low); put(high); put(low);
        put(uaddCarry(~u, 2u, carry)); put(carry); put(bitfieldExtract(int(u) + 0xF0, 4, 4));
        put(bitfieldInsert(~u, 0u, 8, 16)); put(bitfieldReverse(u + 1)); put(findMSB(int(u) - 9));
        put(unpack8(u + 0x11223344).y + 0u); put(unpack32(pack64(u32vec2(1, u + 2))).y);)");
    EXPECT_EQ(kernel.words(15), (Words{44, 0xFFFFF000, 60, 0xFFFFFFFD, 2, 3, 0xFFFFFFFC, 1, 1, 0xFFFFFFFF, 0xFF0000FF,
                                       0x80000000, 3, 0x33, 2}));
}

TEST(Execution, FloatsRoundAtTheirOwnWidth) {
    Kernel kernel = sequence(R"(
        put(float(float16_t(one * 2048) + float16_t(1))); put(one * 16777216 + 1);
        put(float(double(one) * 16777216 + 1 - 16777216)); put(roundEven(one * 2.5)); put(mod(-one, 3));
        float whole; put(modf(-2.25 * one, whole)); put(whole);
        int exponent; put(frexp(one * 12, exponent)); put(float(exponent)); put(ldexp(one, -3));
        put(min(one, zero / zero)); put(unpackHalf2x16(packHalf2x16(vec2(one, -0.5))));
        put(unpackSnorm2x16(packSnorm2x16(vec2(-2, one)))); put(float(packUnorm4x8(vec4(one, 0.2, 0, 0))));)");
    EXPECT_EQ(kernel.floats(16),
              (Floats{2048, 16777216, 1, 2, 2, -0.25, -2, 0.75, 4, 0.125, 1, 1, -0.5, -1, 1, 255 + 51 * 256}));
}

TEST(Execution, VectorsAndMatrices) {
    Kernel kernel = sequence(R"(
        mat2x3 m = mat2x3(one, 2, 3, 4, 5, 6);
        put(m * vec2(1, 10)); put(vec3(1, 10, 100) * m); put((transpose(m) * m)[1]); put(outerProduct(m[0], vec2(1, 2))[1]);
        mat3 n = mat3(one, 0, 0, 2, 4, 0, 3, 8, 2);
        put(determinant(n)); put(inverse(n)[2]); put(cross(m[0], m[1])); put(distance(m[0].xy, vec2(4, 6)));
        put(reflect(vec2(one, -1), vec2(0, 1))); put(refract(vec2(one, 0), vec2(0, 1), 2)); put(m[u + 1][u + 2]);)");
    EXPECT_EQ(kernel.floats(23),
              (Floats{41, 52, 63, 321, 654, 32, 77, 2, 4, 6, 8, 0.5, -1, 0.5, -3, 6, -3, 5, 1, 1, 0, 0, 6}));
}

TEST(Execution, MatricesInEveryLayout) {
    Kernel kernel = sequence("put(rows[u + 1]); put(rows[0][u + 2]); put(columns[1].y); mat2x3 m = rows; put(m[0]); "
                             "put(float(tail.length()));",
                             "layout(binding = 1) buffer M { layout(row_major) mat2x3 rows; layout(offset = 32) mat2x3 "
                             "columns; vec3 tail[]; };");
    Floats numbers(26);
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>(i);
    kernel.dispatch.memory = {std::as_writable_bytes(std::span(numbers))};
    kernel.dispatch.buffers = {{{0, 1}, 0}};
    EXPECT_EQ(kernel.floats(9), (Floats{1, 3, 5, 4, 13, 0, 2, 4, 2}));
}

TEST(Execution, DeviceAddresses) {
    Kernel kernel = sequence(
        "for (Node n = Node(pack64(u32vec2(0, u + 256))); uint64_t(n) != 0; n = n.next) put(n.value);",
        "layout(buffer_reference) buffer Node; layout(buffer_reference) buffer Node { Node next; uint value; };");
    std::vector<uint64_t> nodes{execute::deviceAddress(0) + 32, 7, 0, 9, execute::deviceAddress(0) + 16, 8};
    kernel.dispatch.memory = {std::as_writable_bytes(std::span(nodes))};
    EXPECT_EQ(kernel.words(4), (Words{7, 8, 9, 0}));
}

TEST(Execution, ImagesAreWrittenAndSampled) {
    Kernel kernel =
        sequence(R"(
        imageStore(target, ivec2(1, 0), vec4(0.2, 2, -1, one)); put(imageLoad(target, ivec2(1, 0)).yzw);
        put(textureLod(source, vec2(0.5, 0.25), 0).x); put(textureLod(source, vec2(0, 0.25), 0).x); put(textureLod(source, vec2(0.25), 0.5).x);
        put(textureGather(source, vec2(0.5))); put(texelFetch(source, ivec2(0), 1).xw); put(vec2(textureSize(source, 1)));)",
                 "layout(binding = 1, rgba8) uniform image2D target; layout(binding = 2) uniform sampler2D source;");
    using Numeric = execute::TexelFormat::Numeric;
    constexpr auto linear = execute::SamplerBinding::Filter::Linear;
    Words colors(2);
    Floats levels{1, 2, 3, 4, 10};
    kernel.dispatch.memory = {std::as_writable_bytes(std::span(colors)), std::as_writable_bytes(std::span(levels))};
    kernel.dispatch.images = {{{0, 1}, {Numeric::UNorm, 4, {{{0, 8}, {8, 8}, {16, 8}, {24, 8}}}}, {{0, 0, {2, 1, 1}}}},
                              {{0, 2}, {Numeric::Float, 4, {{{0, 32}}}}, {{1, 0, {2, 2, 1}}, {1, 16, {1, 1, 1}}}}};
    kernel.dispatch.samplers = {{{0, 2}, linear, linear, linear}};
    EXPECT_EQ(kernel.floats(14), (Floats{1, 0, 1, 1.5, 1.5, 5.5, 3, 4, 2, 1, 10, 1, 1, 1}));
    EXPECT_EQ(colors, (Words{0, 0xFF00FF33}));
}

TEST(Execution, SubgroupOperationsSeeOnlyActiveLanes) {
    Kernel kernel(mainOf(8, "", R"(
        if (lane % 4 == 1) return;
        uvec4 ballot = subgroupBallot(lane != 2);
        uint results[] = {subgroupAdd(lane), subgroupExclusiveMul(lane + 2), subgroupClusteredMax(lane, 2), ballot.x,
                          subgroupBallotInclusiveBitCount(ballot), subgroupBallotFindMSB(ballot), subgroupShuffle(lane, 2),
                          uint(subgroupElect()), uint(subgroupAllEqual(lane / 4)), gl_SubgroupLtMask.x, subgroupBroadcastFirst(lane)};
        if (lane == 6 || lane == 3) for (uint i = 0; i < 11; ++i) data[lane / 4 * 11 + i] = results[i];)"));
    kernel.setup.subgroupSize = 4;
    EXPECT_EQ(kernel.words(22), (Words{5, 8, 3, 9, 2, 3, 2, 0, 1, 7, 0, 17, 6, 7, 13, 2, 3, 6, 0, 1, 3, 4}));
}

TEST(Execution, CooperativeMatricesAtEverySubgroupSize) {
    Kernel kernel(mainOf(128, "\n#define M(r, c, use) coopmat<uint, gl_ScopeSubgroup, r, c, gl_MatrixUse##use>\n", R"(
        if (gl_SubgroupID != 0) return;
        M(8, 4, A) a; M(4, 8, B) b;
        coopMatLoad(a, data, 100, 4, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, data, 200, 5, gl_CooperativeMatrixLayoutColumnMajor);
        coopMatStore(coopMatMulAdd(a, b, M(8, 8, Accumulator)(1)) * 2u, data, 0, 8, gl_CooperativeMatrixLayoutRowMajor);)"));
    std::mt19937 random(1);
    for (uint32_t& word : kernel.data) word = random() % 100;
    Words expected(64, 2);
    for (size_t i = 0; i < expected.size(); ++i)
        for (size_t k = 0; k < 4; ++k)
            expected[i] += 2 * kernel.data[100 + i / 8 * 4 + k] * kernel.data[200 + i % 8 * 5 + k];
    for (kernel.setup.subgroupSize = 4; kernel.setup.subgroupSize <= 128; kernel.setup.subgroupSize *= 2) {
        kernel.data[63] = 0;
        EXPECT_EQ(kernel.words(64), expected);
    }
}

uint32_t divergentWalk(uint32_t a, uint32_t b) {
    for (uint32_t turn = 0; turn < a % 9; ++turn) {
        std::swap(a, b);
        if (b % 7 == 0) return b + turn;
        if (a % 3 == 0) continue;
        if (a % 4 == 1) a += 5;
        if (a % 4 != 3) b ^= a + turn;
        if (b % 11 == 0) break;
    }
    return a - b;
}

TEST(Execution, LanesGoTheirOwnWaysThroughLoopsAndCalls) {
    const std::string glsl =
        mainOf(200, R"(
        uint walk(uint a, uint b) {
            for (uint turn = 0; turn < a % 9; ++turn) {
                uint t = a; a = b; b = t;
                if (b % 7 == 0) return b + turn;
                if (a % 3 == 0) continue;
                switch (a % 4) { case 3: break; case 1: a += 5; default: b ^= a + turn; }
                if (b % 11 == 0) break;
            }
            return a - b;
        })",
               "uint x = data[lane]; data[lane] = x % 2 == 0 ? walk(x, lane) : walk(lane, walk(x, 5));");
    for (const Level level : {Level::Untouched, Level::O1}) {
        Kernel kernel(glsl, level);
        std::mt19937 random(2);
        Words expected;
        for (uint32_t lane = 0; lane < 200; ++lane) {
            const uint32_t x = kernel.data[lane] = random() % 1000;
            expected.push_back(x % 2 == 0 ? divergentWalk(x, lane) : divergentWalk(lane, divergentWalk(x, 5)));
        }
        EXPECT_EQ(kernel.words(200), expected);
    }
}

TEST(Execution, SizesFollowSpecialization) {
    Kernel kernel("layout(local_size_x_id = 0) in; layout(constant_id = 1) const uint n = 1; shared uint "
                  "s[gl_WorkGroupSize.x * n];"
                  "void main() { atomicAdd(data[0], s.length()); }");
    kernel.setup.specializations = {{1, 3}};
    kernel.setup.workgroupSize = execute::Size3{5, 1, 1};
    EXPECT_EQ(kernel.words(1), Words{75});
}

} // namespace
} // namespace muster::test
