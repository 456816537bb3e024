#include "device/dispatch.hpp"
#include "generator.hpp"
#include "trials.hpp"

#include <fmt/format.h>
#include <muster/muster.hpp>

#include <algorithm>

namespace muster::oracle {
namespace {

constexpr std::array<uint32_t, 3> workgroups{24, 4, 1};
constexpr uint32_t tableWords = 4096;
constexpr uint32_t subgroupOfLavapipe = 8;

constexpr const char* prologue = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = {}, local_size_y = {}{}) in;
layout(binding = 0) readonly buffer Table {{ uint table[]; }};
layout(binding = 1) buffer Records {{ uint records[]; }};
#define SIZE gl_WorkGroupSize.x
#define ALL (gl_WorkGroupSize.x * gl_WorkGroupSize.y)
#define lane gl_LocalInvocationIndex
#define group (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define count table[group]
#define LOCALS uvec2 pair = uvec2(u0, v0); Both both = Both(u1, v1); uint list[4] = uint[](u0, 2u, v0, v1);
struct Both {{ uint same; uint own; }};
uint uniformGlobal = 0u, varyingGlobal = 0u;
#ifdef RECORD
#define BARRIER(which) records[group * ALL + lane] = bitfieldReverse(records[group * ALL + lane] * 2654435761u) + which
#else
#define BARRIER(which) barrier()
#endif
)";

/// Adds what the model doesn't have: composites, subgroup operations, and arithmetic on the ids.
class ValueGenerator : public Generator {
public:
    using Generator::Generator;

    std::string kernel() {
        return fmt::format(prologue, declared, height, isSpecialized ? ", local_size_x_id = 0" : "") + functions().text;
    }

    const uint32_t width = dice.oneOf({4U, 8U, 12U, 16U, 16U});
    const uint32_t height = dice.oneOf({1U, 1U, 2U});
    const bool isSpecialized = dice.percent(25);
    const uint32_t declared = isSpecialized ? dice.oneOf({1U, 8U, 16U}) : width;

private:
    /// Fills in $u and $v with uniform and varying values, $c with a comparison, and the others with what is nearly
    /// right for a workgroup.
    std::string filled(std::string_view pattern) {
        std::string text;
        for (size_t i = 0; i < pattern.size(); ++i) {
            if (pattern[i] != '$') {
                text += pattern[i];
                continue;
            }
            const char kind = pattern[++i];
            if (kind == 'u' || kind == 'v')
                text += dice.percent(70) ? variable(kind == 'u').text : value(kind == 'u', 0).text;
            if (kind == 'l') text += dice.percent(80) ? "gl_LocalInvocationID.x" : "lane";
            if (kind == 'g')
                text += filled(dice.oneOf({"gl_GlobalInvocationID.x", "gl_GlobalInvocationID.x", "(group * $s + $l)",
                                           "($u * $s + $l)", "(gl_GlobalInvocationID.x + $o)", "($l + $o)"}));
            if (kind == 'c')
                text += fmt::format("{} {}u", dice.oneOf({"<", "<", ">=", ">=", "==", "!=", ">"}), dice.between(1, 2));
            if (kind == 'o') text += filled(dice.oneOf({"$s", "$s", "1u", "0xFFFFFFF0u", "0x7FFFFFF8u", "$s * $u"}));
            if (kind == 's' && dice.percent(70))
                text += "SIZE";
            else if (kind == 's')
                text += dice.oneOf<std::string>({"ALL", "(2u * SIZE)", "8u", "16u", fmt::format("{}u", width)});
        }
        return text;
    }

    std::string target(bool uniform) {
        if (uniform) return filled(dice.oneOf({"pair.x", "both.same", "list[0]", "list[$u & 1u]", "uniformGlobal"}));
        if (slips()) return filled(dice.oneOf({"list[$v & 3u]", "list[$u & 3u]", "pair[$u & 1u]"}));
        return filled(dice.oneOf({"pair.y", "both.own", "list[3]", "list[2u + ($v & 1u)]", "varyingGlobal"}));
    }

    Expression leaf(bool uniform) override {
        if (dice.percent(40)) return variable(uniform);
        if (dice.percent(30)) return {target(uniform)};
        if (!uniform)
            return {
                filled(dice.oneOf({"lane", "$g", "table[(group * ALL + lane) & 4095u]", "gl_SubgroupID",
                                   "subgroupAdd($v)", "subgroupBroadcastFirst($v)", "subgroupInclusiveAdd($u)",
                                   "uint(subgroupAny($v == 3u))", "subgroupBallotBitCount(subgroupBallot($v < 5u))"}))};
        if (dice.percent(35)) return counter();
        if (dice.percent(50)) return {fmt::format("table[group * 32u + {}u]", dice.below(32))};
        if (dice.percent(25))
            return {filled(dice.oneOf(
                {"($g % 64u / $s)", "uint($g % (4u * $s) < $s)", "(($g & 63u) >> 4)", "($g / ((($u & 3u) + 1u) * $s))",
                 "uint(int($g) / ((int($u & 3u) + 1) * int($s)))", "uint((uint64_t($g) - uint64_t($g) % 16ul) >> 2)",
                 "uint($g + $u == $l + $u)", "(bitfieldExtract($v, 1, 2) / ($s - 1u))",
                 "uint(gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID < $s)",
                 "uint(gl_SubgroupID + ($u & 1u) < gl_NumSubgroups)", "uint(gl_SubgroupID < gl_NumSubgroups)",
                 "uint(gl_SubgroupInvocationID < gl_SubgroupSize)"}))};
        if (dice.percent(40))
            return {filled(
                dice.oneOf({"uint(uint64_t($g) / uint64_t($s))", "uint(uint64_t($g) < uint64_t($u) * uint64_t($s))",
                            "uint((uint64_t($u) * uint64_t($s) + uint64_t($l)) >> 4)",
                            "uint(int64_t(int($g)) >= int64_t($u) * 16l)", "uint(float($l) / 16.0)",
                            "uint(float($l) * 0.125 < 1.0)", "($l / gl_SubgroupSize)", "uint(gl_SubgroupSize > 8u)",
                            "(gl_SubgroupSize == ALL ? uint(subgroupAny($v == 3u)) : $u)",
                            "(gl_SubgroupSize >= SIZE ? subgroupMax($v) : $u)",
                            "(gl_NumSubgroups == 1u ? subgroupAdd($v) : $u)"}))};
        return {
            filled(dice.oneOf({"($g / $s)", "uint(int($g) / int($s))", "($g >> 4)", "(($g & ~15u) >> 3)",
                               "(($g - $l) / 4u)", "(($g - $g % $s) / 4u)", "uint($g < $u * $s)",
                               "uint(int($g) >= int($u * $s))", "uint($g <= ($u & 15u) * $s)", "uint($l < $s)",
                               "gl_GlobalInvocationID.y", "(gl_GlobalInvocationID.y / 2u)", "subgroupMax($u)",
                               "subgroupBroadcastFirst($u)", "gl_NumSubgroups", "($v * 0u)", "(min($l, 3u) / 4u)"}))};
    }

    /// Code that is right only if two tests of one value agree, as they do about half the time.
    Statement correlatedTests() {
        const std::string mode =
            filled(dice.oneOf({"count", "group", "$u", "$u", "gl_WorkGroupID.y", "uint(gl_NumWorkGroups.y)"}));
        const std::string wait = barrier().text;
        const std::string body = dice.oneOf<std::string>({
            "if (mode $c) own = $u;\nif (mode $c) own = $u;\nu1 = own;\n",
            "if (mode $c) own = $u;\nif (mode $c) u1 = own;\n",
            "if (mode < u0) own = $u;\nu0 += $u & 1u;\nif (u0 > mode) u1 = own;\n",
            "if (mode < u0) own = $u; else if (mode $c) own = 1u;\nif (int(u0) > int(mode)) u1 = own;\n",
            "for (uint k = 0u; k < 3u; k++) { if (k $c) u1 += own; if (mode != 7u) own = $u; else own = 1u; }\n",
            "for (uint k = 0u; k < 3u; k++) { if (k $c) u1 += own; if (mode $c) own = $u; }\n",
            "do { if (mode $c && ($v & 1u) != 0u) break;\nif (mode $c) " + wait + "} while (false);\n",
            "do { if (mode $c && ($v & 1u) != 0u) break;\nswitch (mode) { case 1u: " + wait + "} } while (false);\n",
        });
        return {fmt::format("{{ uint mode = ({}) & 3u, own = {};\n{}}}\n", mode, filled("$v"), filled(body))};
    }

    Statement simpleStatement() override {
        if (isUniformHere() && dice.percent(12)) return correlatedTests();
        const bool uniform = picksUniformTarget();
        if (uniform && dice.percent(30))
            return {filled(dice.oneOf({"pair += uvec2($u, $v);\n", "pair = uvec2($v, $u).yx;\n",
                                       "both = Both($u, $v);\n", "for (uint k = 0u; k < 2u; k++) list[k] = $u + k;\n",
                                       "for (uint k = 0u; k < 4u; k++) list[k] = $u;\n"}))};
        const std::string left = target(uniform);
        return {fmt::format("{} = {};\n", left, value(uniform).text)};
    }

    std::string specialLoop(bool uniform) override {
        if (!uniform || dice.percent(80)) return "";
        if (dice.percent(35))
            return filled(dice.oneOf({"uint i = $l + $s; i < 64u; i *= 2u", "uint i = $l + 2u * $s; i > 8u; i >>= 1",
                                      "float i = float($l); i < float(2u * $s); i += float($s)",
                                      "uint64_t i = $l; i < uint64_t(count & 3u) * $s; i += $s",
                                      "uint i = $g, end = i + 2u * SIZE; i != end; i += SIZE",
                                      "uint i = $l ^ 1u; i < 2u * $s; i += $s"}));
        return filled(dice.oneOf({"uint i = $l; i < 2u * $s; i += $s", "uint i = $l; i < (count & 3u) * $s; i += $s",
                                  "int i = int($l); i < int(2u * $s); i += int($s)", "uint i = $l; i <= $s; i += $s",
                                  "uint i = group * $s + $l, end = i - $l + 2u * SIZE; i < end; i += $s",
                                  "uint i = $l + 2u * SIZE; i >= SIZE; i -= SIZE"}));
    }
};

std::vector<uint32_t> recordingVersionOf(const std::string& glsl) {
    const Options asItIs{
        .level = Level::Untouched, .frontEnd = {.defines = {{"RECORD", "1"}}}, .check = false, .validate = false};
    Result recording = compile({.path = "recording.comp", .contents = glsl}, asItIs);
    if (recording.status != Status::Ok) throw std::logic_error(recording.diagnostics.at(0).message);
    return std::move(recording.spirv);
}

} // namespace

Observation observeOnLavapipe(uint64_t seed) {
    ValueGenerator generator(seed);
    Observation observation{generator.kernel()};
    const uint32_t invocations = generator.width * generator.height;
    device::Kernel kernel{.spirv = recordingVersionOf(observation.glsl), .workgroups = workgroups};
    if (generator.isSpecialized) kernel.specialization[0] = generator.width;
    // Mostly small, so that comparisons go both ways; some large, so that arithmetic wraps.
    random::Dice dice(~seed);
    for (uint32_t i = 0; i < tableWords; ++i)
        kernel.buffers[0].push_back(dice.below(dice.oneOf({4U, 32U})) +
                                    (dice.percent(10) ? UINT32_MAX / generator.width - 2 : 0));
    kernel.buffers[1].resize(size_t{workgroups[0]} * workgroups[1] * invocations);

    const std::vector<uint32_t> records = device::dispatch(kernel).buffers[1];
    for (size_t i = 0; i < records.size(); ++i) observation.diverges |= records[i] != records[i - i % invocations];
    return observation;
}

bool replays(uint64_t seed, const Witness& witness) {
    ValueGenerator generator(seed);
    device::Kernel kernel{.spirv = recordingVersionOf(generator.kernel()), .workgroups = {2, 2, 1}};
    kernel.buffers[0].resize(tableWords);
    uint32_t width = generator.declared;
    const auto numberAt = [](const std::string& text, size_t start) {
        return static_cast<uint32_t>(std::stoul(text.substr(start)));
    };
    for (const auto& [name, value] : witness.inputs) {
        if (name == "the subgroup's size")
            kernel.subgroupSize = numberAt(value, 0);
        else if (name == "the workgroup's size" || name == "local_size_x")
            width = numberAt(value, 0);
        else
            kernel.buffers[0].at(numberAt(name, name.find('[') + 1)) = numberAt(value, 0);
    }
    if (generator.isSpecialized) kernel.specialization[0] = width;
    const uint32_t invocations = width * generator.height;
    kernel.buffers[1].resize(size_t{4} * invocations);

    const bool needsReference = kernel.subgroupSize != 0 && kernel.subgroupSize != subgroupOfLavapipe;
    if (!needsReference) kernel.subgroupSize = 0;
    const std::vector<uint32_t> records =
        device::dispatch(kernel, {.selector = needsReference ? "reference" : "lavapipe"}).buffers[1];
    const auto recordOf = [&](const Witness::Invocation& each) {
        return records.at((each.workgroup[1] * 2 + each.workgroup[0]) * invocations + each.localIndex);
    };
    return recordOf(witness.invocations.at(0)) != recordOf(witness.invocations.at(1));
}

} // namespace muster::oracle
