#include "tests/plan/risky_kernel.hpp"

#include "tools/fuzz/dice.hpp"

#include <fmt/format.h>

namespace muster::test {
namespace {

constexpr unsigned inputWords = 256;

class KernelWriter {
public:
    explicit KernelWriter(uint64_t seed) : dice(seed) {}

    std::string statements(unsigned count, unsigned depth) {
        const size_t known = names.size();
        std::string text;
        for (; count > 0; --count) text += statement(depth) + "\n";
        names.resize(known);
        return text;
    }

    uint32_t edgeValue() {
        if (dice.percent(75)) return dice.oneOf({0U, 1U, 2U, 3U, 4U, 7U, 8U, 9U, 15U, 16U, 17U, 31U, 32U, 33U});
        return dice.oneOf({~0U, ~1U, ~7U, 0x7FFFFFFFU, 0x80000000U, 0x10000U, 0x40000000U});
    }

    random::Dice dice;

private:
    /// Capital letters stand for random parts. It fills them in from left to right, which the arguments of a call need
    /// not be.
    std::string fill(std::string_view pattern, unsigned depth) {
        std::string text;
        const std::string repeated = pattern.find('R') != pattern.npos ? expression(depth) : "";
        for (const char letter : pattern) {
            if (letter == 'E')
                text += expression(depth);
            else if (letter == 'R')
                text += repeated;
            else if (letter == 'C')
                text += condition(depth);
            else if (letter == 'F')
                text += real(depth);
            else if (letter == 'V')
                text += dice.percent(70) ? names.back() : dice.pick(names);
            else if (letter == 'K')
                text += fmt::format("{}u", edgeValue());
            else if (letter == 'P')
                text += fmt::format("{}u", dice.oneOf({1, 2, 3, 4, 7, 8, 9, 16, 17}));
            else if (letter == 'T')
                text += dice.oneOf({"0.0", "1.0", "-1.0", "0.5", "2.0"});
            else
                text += letter;
        }
        return text;
    }

    std::string expression(unsigned depth) {
        if (depth == 0) return fill(dice.oneOf({"V", "V", "V", "V", "V", "V", "K", "n", "uint(data.length())"}), 0);
        return fill(dice.oneOf({"(E + P)",
                                "(E - P)",
                                "(E + E)",
                                "(E - E)",
                                "(E * P)",
                                "(E & K)",
                                "(E & P)",
                                "(E & E)",
                                "(E | P)",
                                "(E ^ P)",
                                "(~E)",
                                "(E % P)",
                                "(E % n)",
                                "(E / P)",
                                "(E >> P)",
                                "(E << P)",
                                "(P << (E & 3u))",
                                "(E >> 28)",
                                "min(E, K)",
                                "min(E, E)",
                                "max(E, P)",
                                "(C ? E : K)",
                                "uint(int(E) >> 28)",
                                "uint(int(E) / int(P))",
                                "uint(abs(int(E)))",
                                "uint(-int(E))",
                                "uint(min(int(E), int(K)))",
                                "uint(max(int(E), int(K)))",
                                "uint(findMSB(E))",
                                "uint(clamp(int(E), -1, int(P)))",
                                "uint(ones(E))",
                                "uint(uint16_t(E))",
                                "uint(int8_t(E))",
                                "uint((uint64_t(E) * P) >> 30)",
                                "uint(int64_t(int(E)) / 3 + 1)",
                                "(uvec2(E, E) & uvec2(K, K)).y",
                                "field(E, 2, 3)",
                                "V",
                                "V",
                                "V"}),
                    depth - 1);
    }

    std::string real(unsigned depth) {
        if (depth == 0) return fill(dice.oneOf({"float(V)", "float(int(V))", "real(V)"}), 0);
        return fill(dice.oneOf({"abs(F)", "max(F, T)", "min(F, T)", "clamp(F, 0.0, 1.0)", "(T - F)", "(F + T)",
                                "(F * F)", "(F / 4.0)", "fract(F)", "(-F)"}),
                    depth - 1);
    }

    std::string condition(unsigned depth) {
        if (depth > 0 && dice.percent(35))
            return fill(dice.oneOf({"(C && C)", "(C || C)", "(!C)", "(any(greater(uvec2(V, V), uvec2(K))))"}),
                        depth - 1);
        const char* relation = dice.oneOf({"<", "<", "<=", ">", ">=", "==", "!="});
        const char* left = dice.percent(70) ? "V" : "E";
        const char* right = dice.percent(60) ? "K" : "E";
        return fill(fmt::format("({0}({1}) {2} {0}({3}))", dice.oneOf({"uint", "uint", "int", "int", "uint64_t"}), left,
                                relation, right),
                    depth);
    }

    std::string nested(const std::string& head, unsigned depth, const std::string& tail = "") {
        const std::string body = statements(dice.between(2, 4), depth - 1);
        return head + " {\n" + body + "}" + tail;
    }

    std::string loop(unsigned depth) {
        const std::string name = fmt::format("v{}", serial++);
        const std::string head =
            fill(dice.oneOf({"for (uint @ = 0u; @ < P; ++@)", "for (uint @ = lid; @ <= P * 4u; @ += P)",
                             "for (uint @ = P; int(@) >= 0; --@)", "for (uint @ = P; @ > 0u; @ >>= 1)",
                             "for (uint @ = 0u; @ < min(V, P); @ += 2u)", "for (uint @ = 1u; @ < n; @ *= 2u)"}),
                 0);
        std::string named;
        for (const char letter : head) named += letter == '@' ? name : std::string(1, letter);
        names.push_back(name);
        std::string text = nested(named, depth);
        names.pop_back();
        return text;
    }

    std::string statement(unsigned depth) {
        const unsigned kind = dice.below(depth == 0 ? 62 : 100);
        if (kind < 12) {
            const std::string value = expression(2);
            names.push_back(fmt::format("v{}", serial++));
            return fmt::format("uint {} = {};", names.back(), value);
        }
        if (kind < 16) return fill(dice.oneOf({"c = E;", "if C c = K;", "c += P;", "if C return;"}), 1);
        if (kind < 52)
            return fill(dice.oneOf({"sum += a8[E + zero];", "sum += a16[E + zero];", "sum += a17[E + zero];",
                                    "sum += an[E + zero];", "sum += data[E + zero];", "sum += 5u << E;",
                                    "sum += 99u / E;", "sum += uint(int(E) / int(E));", "sum += uint(int(E) * int(E));",
                                    "sum += bits(pow(F, T + float(n)));", "if (R < P) sum += a8[R + zero];",
                                    "if (R < n) sum += an[R + zero];", "sum += uvec3(sum)[E + zero];"}),
                        dice.between(1, 2));
        if (kind < 62) {
            const std::string index =
                fill(dice.oneOf({"lid", "lid * P + (V & 3u)", "lid + P * 16u", "lid * 4u + P", "lid + 16u * (V & 3u)",
                                 "V", "lid / 2u", "15u - lid", "lid + n", "xy.y * P + xy.x", "xy.x * 4u + xy.y"}),
                     0);
            return fmt::format("tile{}[{}] = sum;", dice.below(8), index);
        }
        if (kind < 65)
            return fill(
                fmt::format("for (uint h = {}; h > 0u; h {}) if (R {} h) sum += an[R + h];",
                            dice.oneOf({"n / 2u", "n >> 1", "uint(int(n) / 2)", "(n + 1u) / 2u", "V / 2u", "n"}),
                            dice.oneOf({">>= 1", "/= 3u"}), dice.oneOf({"<", "<", "<="})),
                0);
        if (kind < 76) return nested(fill("if C", 1), depth);
        if (kind < 82) return nested(nested(fill("if C", 1), depth, " else"), depth);
        if (kind < 86) return nested(fill("switch (V) { case 3u: case 8u:", 0), depth, " break; default: c = 1u; }");
        return loop(depth);
    }

    std::vector<std::string> names{"lid", "xy.x", "c", "p", "q"};
    unsigned serial = 0;
};

} // namespace

RiskyKernel::RiskyKernel(uint64_t seed) {
    KernelWriter writer(seed);
    text = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define bits floatBitsToUint
#define real uintBitsToFloat
#define ones bitCount
#define field bitfieldExtract
#define greater greaterThan
layout(local_size_x = 4, local_size_y = 4) in;
layout(constant_id = 0) const uint n = 4;
layout(binding = 0) readonly buffer Inputs { uint a8[8], a16[16], a17[17], data[]; };
layout(binding = 1) buffer Outputs { uint total; };
layout(binding = 2) readonly buffer Sized { uint an[n]; };
shared uint tile0[512], tile1[512], tile2[512], tile3[512], tile4[512], tile5[512], tile6[512], tile7[512];
void main() {
uint lid = gl_LocalInvocationIndex, sum = 0u, c = 0u, zero = 0u; // glslang refuses a constant index that is out of range.
uvec2 xy = gl_LocalInvocationID.xy;
for (uint round = 0u; round < 96u; round += 16u) {
uint p = data[round + lid], q = data[round + lid + 96u];
)" + writer.statements(14, 3) +
           "atomicAdd(total, sum);\n}\n}\n";
    inputs.buffers = {{}, {0}, std::vector<uint32_t>(32)};
    for (unsigned i = 0; i < inputWords; ++i) inputs.buffers[0].push_back(writer.edgeValue());
    inputs.specValues = {writer.dice.oneOf({1U, 5U, 8U, 20U})};
}

} // namespace muster::test
