// A random kernel in two forms: GLSL for muster, and a list of steps for the oracle's own interpreter.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace muster::race_oracle {

/// An invocation's variables. The first ones hold its ids and inputs.
using Registers = std::vector<uint32_t>;
enum Register : uint32_t { Lane, Group, Count, Mode, Datum, SubgroupSize, Sum, FirstFreeRegister };

using Evaluator = std::function<uint32_t(const Registers&)>;

struct Step {
    enum Kind : uint8_t { Assign, Load, Store, AtomicAdd, AtomicExchange, JumpUnless, Barrier, SubgroupBarrier };
    Kind kind;
    uint32_t target = 0; ///< The register that gets the result, or the step to jump to.
    Evaluator value{};
    Evaluator address{}; ///< Of a word of shared memory.
};

struct Kernel {
    std::string glsl;
    std::vector<Step> steps;
    uint32_t invocations = 0;
    uint32_t registers = FirstFreeRegister;
    uint32_t sharedWords = 0;
    uint32_t inputsUsed = 0;          ///< A bit for each `Register` that the kernel reads.
    std::vector<uint32_t> lateCounts; ///< Counts at which a loop first reaches a turn that is singled out.

    bool uses(Register input) const { return (inputsUsed >> input & 1) != 0; }
};

/// The same numbers on every platform, which the standard's distributions don't promise. It is SplitMix64.
class Dice {
public:
    explicit Dice(uint64_t seed) : state(seed) {}

    uint32_t below(size_t limit) {
        uint64_t bits = state += 0x9E3779B97F4A7C15;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
        return static_cast<uint32_t>((bits ^ bits >> 31) % limit);
    }
    bool percent(uint32_t chance) { return below(100) < chance; }
    uint32_t oneOf(const std::vector<uint32_t>& choices) { return choices[below(choices.size())]; }

private:
    uint64_t state;
};

/// Every barrier in it is reached by all the invocations that it waits for, every index is in bounds, and all of shared
/// memory is written before it is read. So a race is the only fault that it can have.
Kernel generateKernel(uint64_t seed);

} // namespace muster::race_oracle
