#include "generator.hpp"
#include "interleavings.hpp"
#include "trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace muster::oracle {
namespace {

constexpr const char* memoryPrologue = R"(#version 460
layout(local_size_x = {}) in;
layout(push_constant) uniform Params {{ uint count, pitch; }};
layout(binding = 0) coherent buffer Flags {{ uint flags[]; }};
shared uint first, second, slots[8];
#define lane gl_LocalInvocationIndex
#define group gl_WorkGroupID.x
#define LOCALS
#define BARRIER(which) barrier()
)";

constexpr std::string_view startOfMain = "void main() {\n";
constexpr const char* clearing =
    R"(if (lane == 0u) { first = second = 0u; slots = uint[8](0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u); }
barrier();
)";

/// Ways to pick a workgroup's two flags in the buffer. Only the first gives each its own.
struct Owner {
    const char* text;
    uint32_t (*of)(uint32_t group);
};
constexpr Owner owners[] = {{"(group + 1u)", [](uint32_t group) { return group + 1; }},
                            {"group", [](uint32_t group) { return group; }},
                            {"(group + 2u)", [](uint32_t group) { return group + 2; }},
                            {"(group / 2u + 2u)", [](uint32_t group) { return group / 2 + 2; }},
                            {"((group ^ 1u) + 1u)", [](uint32_t group) { return (group ^ 1) + 1; }},
                            {"(min(group, 1u) + 1u)", [](uint32_t group) { return std::min(group, 1U) + 1; }},
                            {"(group % 1u + 2u)", [](uint32_t) { return 2U; }}};

/// Adds loads, stores and atomics on a few words, and memory barriers.
class RaceGenerator : public Generator {
public:
    explicit RaceGenerator(uint64_t seed) : Generator(seed) { simplePercent = 75; }

    Statement kernel() {
        Statement all = functions();
        all.text = fmt::format(memoryPrologue, invocations) + all.text;
        all.text.insert(all.text.find(startOfMain) + startOfMain.size(), clearing);
        return all;
    }

    const uint32_t invocations = dice.oneOf({2U, 2U, 3U});
    const enum { Scalars, Array, Buffer } memory = dice.oneOf({Scalars, Array, Array, Buffer, Buffer, Buffer});

private:
    const Owner usualOwner = dice.percent(85) ? owners[0] : dice.pick(owners);
    const unsigned strayPercent = dice.oneOf({0U, 15U, 40U});
    const bool setsBits = dice.percent(25);
    const bool hasPitch = dice.percent(30); ///< The host gives the distance between two workgroups' flags, as 2.

    Expression bufferLocation(bool uniform, uint32_t offset) {
        const Owner owner = dice.percent(strayPercent) ? dice.pick(owners) : usualOwner;
        // A third invocation, or an offset of 2, reaches the next workgroup's flag. With a pitch the code can't show
        // that.
        const Expression within = hasPitch                     ? constant(offset)
                                  : !uniform                   ? lane()
                                  : dice.percent(strayPercent) ? constant(offset + 1)
                                                               : constant(offset);
        return {fmt::format("flags[{} * {} + {}]", owner.text, hasPitch ? "pitch" : "2u", within.text),
                [=](Frame& frame) { return firstBufferWord + 2 * owner.of(frame.run.group) + within.meaning(frame); }};
    }
    static Expression lane() {
        return {"lane", [](Frame& frame) { return frame.run.lane; }};
    }

    /// Its meaning is the address.
    Expression location(bool uniform) {
        const uint32_t offset = dice.below(2);
        if (memory == Scalars) return {offset == 0 ? "first" : "second", constant(offset).meaning};
        if (memory == Buffer) return bufferLocation(uniform, offset);
        const Expression index = !uniform ? lane() : dice.percent(75) ? counter() : variable(true);
        const bool isSmall = index.text[0] != 'u';
        const uint32_t modulus = isSmall && dice.percent(50) ? 0 : dice.oneOf({2U, 2U, 3U, 8U});
        return {
            fmt::format("slots[({} + {}u){}]", index.text, offset, modulus != 0 ? fmt::format(" % {}u", modulus) : ""),
            [=](Frame& frame) { return 2 + (index.meaning(frame) + offset) % (modulus != 0 ? modulus : 8); }};
    }

    Expression leaf(bool uniform) override {
        if (dice.percent(35)) return variable(uniform);
        if (!uniform) return lane();
        if (dice.percent(35)) return counter();
        const Expression from = location(!slips());
        return {from.text, [from](Frame& frame) { return frame.run.load(from.meaning(frame)); }};
    }

    Statement write() {
        const Expression to = location(dice.percent(65));
        const Expression guard =
            dice.percent(25) ? Expression{"true", constant(1).meaning} : compare(lane(), counter());
        // A kernel that only sets bits may leave those that its conditions test.
        const auto kind = setsBits           ? dice.oneOf({Action::Or, Action::Load})
                          : dice.percent(40) ? Action::Add
                                             : Action::Store;
        const Expression amount = setsBits              ? constant(dice.oneOf({1U, 2U, 2U, 4U, 4U, 6U}))
                                  : kind == Action::Add ? constant(dice.oneOf({1U, 1U, 2U}))
                                  : dice.percent(70)    ? constant(dice.between(1, 3))
                                                        : lane();
        const std::string text =
            kind == Action::Store ? to.text + " = " + amount.text
            : kind == Action::Load
                ? to.text + " |= " + amount.text
                : fmt::format("atomic{}({}, {})", kind == Action::Or ? "Or" : "Add", to.text, amount.text);
        return {fmt::format("if ({}) {};\n", guard.text, text), [=](Frame& frame) {
                    if (guard.meaning(frame) == 0) return Flow::Next;
                    const uint32_t address = to.meaning(frame);
                    const uint32_t kept = kind == Action::Load ? frame.run.load(address) : 0;
                    frame.run.act({kind == Action::Load ? Action::Store : kind, address, kept | amount.meaning(frame)});
                    return Flow::Next;
                }};
    }

    /// A test of a flag that decides on a barrier, and a store that confirms what it has found, or nearly does. Another
    /// test of the same load may follow, which that store need not confirm.
    Statement rewrite() {
        const Expression from = location(true);
        const Expression to = dice.percent(70) ? from : location(true);
        const Expression seen{"seen", [](Frame& frame) { return frame.result; }};
        const uint32_t mask = dice.oneOf({0U, 0U, 1U, 2U});
        const Expression masked{fmt::format("(seen & {}u)", mask),
                                [mask](Frame& frame) { return frame.result & mask; }};
        const Expression test = compare(mask != 0 ? masked : seen, constant(dice.below(2)));
        const Expression again = dice.percent(25) ? compare(seen, constant(dice.below(3))) : constant(0);
        const bool keepsBits = mask != 0 && dice.percent(70);
        const uint32_t stored = dice.below(3);
        const Statement otherwise = barrier();
        const Statement last = barrier();
        return {fmt::format("{{ uint seen = {};\nif ({}) {} = {}{}u; else {}if (bool({})) {}}}\n", from.text, test.text,
                            to.text, keepsBits ? "seen | " : "", stored, otherwise.text, again.text, last.text),
                [=](Frame& frame) {
                    frame.result = frame.run.load(from.meaning(frame));
                    if (test.meaning(frame) != 0)
                        frame.run.act({Action::Store, to.meaning(frame), (keepsBits ? frame.result : 0) | stored});
                    else
                        otherwise.meaning(frame);
                    return again.meaning(frame) != 0 ? last.meaning(frame) : Flow::Next;
                }};
    }

    /// Some workgroups write and leave, and others decide on a barrier by a flag. The proof takes the two kinds apart,
    /// and must not forget the writes of the first.
    Statement divisionOfWork() {
        const Expression group{"group", [](Frame& frame) { return frame.run.group; }};
        const Expression writes = compare(group, constant(1));
        const Expression waits = compare(group, constant(1));
        const Expression flag = location(true);
        const Statement store = write();
        const Statement wait = barrier();
        return {fmt::format("do {{ if ({} && lane == 0u) {{ {}break; }}\nif ({}) if ({} == 0u) {}}} while (false);\n",
                            writes.text, store.text, waits.text, flag.text, wait.text),
                [=](Frame& frame) {
                    if (writes.meaning(frame) != 0 && frame.run.lane == 0) return store.meaning(frame);
                    const bool isWaiting = waits.meaning(frame) != 0 && frame.run.load(flag.meaning(frame)) == 0;
                    return isWaiting ? wait.meaning(frame) : Flow::Next;
                }};
    }

    /// Each invocation stores a value, takes in those of the others, and decides on a barrier by the total. A slip
    /// leaves one out, takes one twice, stores another value, or drops a barrier.
    Statement gather() {
        const bool adds = dice.percent(50);
        const uint32_t firstStep = dice.percent(80) ? 1 : 0;
        const uint32_t end = dice.percent(85) ? invocations : invocations - 1;
        const uint32_t extra = dice.percent(90) ? 0 : 1;
        const uint32_t cells = dice.percent(90) ? invocations : invocations - 1;
        const Statement nothing{"", [](Frame&) { return Flow::Next; }};
        const Statement before = dice.percent(80) ? barrier() : nothing;
        const Statement between = dice.percent(90) ? barrier() : nothing;
        const Statement after = dice.percent(80) ? barrier() : nothing;
        const Statement decided = barrier();
        const uint32_t bit = dice.oneOf({1U, 2U, 4U});
        return {fmt::format("{{ {}uint total = lane + 1u + count;\nslots[lane % {}u] = total{};\n{}"
                            "for (uint step = {}u; step < {}u; step++) total {}= slots[(lane + step) % {}u];\n"
                            "{}if ((total & {}u) == 0u) {}}}\n",
                            before.text, cells, extra != 0 ? " + 1u" : "", between.text, firstStep, end,
                            adds ? "+" : "|", invocations, after.text, bit, decided.text),
                [=, all = invocations](Frame& frame) {
                    const uint32_t me = frame.run.lane;
                    uint32_t total = me + 1 + frame.run.count;
                    before.meaning(frame);
                    frame.run.act({Action::Store, 2 + me % cells, total + extra});
                    between.meaning(frame);
                    for (uint32_t step = firstStep; step < end; ++step) {
                        const uint32_t other = frame.run.load(2 + (me + step) % all);
                        total = adds ? total + other : total | other;
                    }
                    after.meaning(frame);
                    return (total & bit) == 0 ? decided.meaning(frame) : Flow::Next;
                }};
    }

    /// A write, often with what orders it on either side.
    Statement simpleStatement() override {
        if (memory == Array && isUniformHere() && dice.percent(10)) return gather();
        std::vector<Statement> parts;
        const auto addFence = [&] {
            if (!isUniformHere() || dice.percent(30)) return;
            if (memory == Buffer && dice.percent(85))
                parts.push_back({"memoryBarrierBuffer();\n", [](Frame& frame) {
                                     frame.run.act({Action::Release});
                                     return Flow::Next;
                                 }});
            parts.push_back(barrier());
        };
        addFence();
        parts.push_back(!isUniformHere() || dice.percent(82) ? write()
                        : dice.percent(70)                   ? rewrite()
                                                             : divisionOfWork());
        addFence();
        Statement all = parts[0];
        for (size_t i = 1; i < parts.size(); ++i) all = sequence(all, parts[i]);
        return all;
    }
};

} // namespace

Observation observeInterleavings(uint64_t seed) {
    RaceGenerator generator(seed);
    const Statement kernel = generator.kernel();
    Observation observation{kernel.text};
    for (uint32_t variant = 0; variant < (generator.memory == RaceGenerator::Buffer ? 8 : 4); ++variant) {
        const Exploration outcome = explore(kernel, {generator.invocations, variant % 4, variant >= 4});
        if (outcome == Exploration::Diverges) return {kernel.text, true};
        observation.needsNeighbour |= outcome == Exploration::DivergesByNeighbour;
        observation.isComplete &= outcome != Exploration::TooLarge;
    }
    observation.diverges = observation.needsNeighbour;
    return observation;
}

} // namespace muster::oracle
