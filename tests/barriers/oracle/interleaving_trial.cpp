#include "generator.hpp"
#include "interleavings.hpp"
#include "trials.hpp"

#include <fmt/format.h>

namespace muster::oracle {
namespace {

constexpr const char* memoryPrologue = R"(#version 460
layout(local_size_x = {}) in;
layout(push_constant) uniform Params {{ uint count; }};
layout(binding = 0) coherent buffer Flags {{ uint own[][2]; }};
shared uint first, second, slots[8];
#define lane gl_LocalInvocationIndex
#define LOCALS
#define BARRIER(which) barrier()
)";

/// Adds loads, stores and atomics on a few words, and memory barriers.
class RaceGenerator : public Generator {
public:
    explicit RaceGenerator(uint64_t seed) : Generator(seed) { simplePercent = 75; }

    Statement kernel() {
        Statement all = functions();
        all.text = fmt::format(memoryPrologue, invocations) + all.text;
        return all;
    }

    const uint32_t invocations = dice.oneOf({2U, 2U, 3U});
    const enum { Scalars, Array, Buffer } memory = dice.oneOf({Scalars, Array, Array, Buffer});

private:
    static Expression lane() {
        return {"lane", [](Frame& frame) { return frame.run.lane; }};
    }

    /// Its meaning is the address.
    Expression location(bool uniform) {
        const uint32_t offset = dice.below(2);
        if (memory == Scalars) return {offset == 0 ? "first" : "second", constant(offset).meaning};
        if (memory == Buffer)
            return {fmt::format("own[gl_WorkGroupID.x][{}]", offset), constant(firstBufferWord + offset).meaning};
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
        const bool adds = dice.percent(40);
        const Expression amount = adds ? constant(1) : dice.percent(70) ? constant(dice.between(1, 3)) : lane();
        const Expression guard =
            dice.percent(25) ? Expression{"true", constant(1).meaning} : compare(lane(), counter());
        const std::string store =
            adds ? "atomicAdd(" + to.text + ", " + amount.text + ")" : to.text + " = " + amount.text;
        return {fmt::format("if ({}) {};\n", guard.text, store), [=](Frame& frame) {
                    if (guard.meaning(frame) != 0)
                        frame.run.act({adds ? Action::Add : Action::Store, to.meaning(frame), amount.meaning(frame)});
                    return Flow::Next;
                }};
    }

    /// A write, often with what orders it on either side.
    Statement simpleStatement() override {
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
        parts.push_back(write());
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
        observation.isComplete &= outcome != Exploration::TooLarge;
    }
    return observation;
}

} // namespace muster::oracle
