// These kernels order accesses only by barriers. So two accesses race if no workgroup barrier lies between them, and no
// barrier of a subgroup that holds both invocations, in whichever order they happen to run. One schedule is therefore
// enough for each input, but for what atomics return; the schedule is random to vary that.
#include "interpreter.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <stdexcept>
#include <utility>
#include <vector>

namespace muster::race_oracle {
namespace {

struct Inputs {
    uint32_t count, mode, group, subgroupSize;
    std::vector<uint32_t> data;
};

class Run {
public:
    Run(const Kernel& program, const Inputs& given, Dice& schedule)
        : kernel(program), inputs(given), dice(schedule), memory(program.sharedWords), accesses(program.sharedWords) {
        for (uint32_t lane = 0; lane < kernel.invocations; ++lane) {
            Registers registers{lane, inputs.group, inputs.count, inputs.mode, inputs.data[lane], inputs.subgroupSize,
                                lane};
            registers.resize(kernel.registers);
            invocations.push_back({registers});
            runnable.push_back(lane);
        }
    }

    std::optional<std::string> firstRace() {
        while (!runnable.empty() && !race) {
            std::swap(runnable[dice.below(runnable.size())], runnable.back());
            const uint32_t lane = runnable.back();
            runnable.pop_back();
            advance(lane);
        }
        const auto waits = [](const Invocation& each) { return each.waitsAt != nullptr; };
        if (!race && std::ranges::any_of(invocations, waits)) throw std::logic_error("the kernel hangs at a barrier");
        return race;
    }

private:
    struct Invocation {
        Registers registers;
        size_t next = 0;
        uint32_t subgroupBarriersPassed = 0;
        const Step* waitsAt = nullptr;
    };
    /// An invocation's latest access of one kind to a word, since the last workgroup barrier.
    struct Access {
        enum Kind : uint8_t { Read, Write, Atomic };
        Kind kind;
        uint32_t lane;
        uint32_t subgroupBarriersPassed;
    };

    /// Runs an invocation until it ends, waits, or has done an atomic.
    void advance(uint32_t lane) {
        Invocation& self = invocations[lane];
        Registers& registers = self.registers;
        while (self.next < kernel.steps.size() && !race) {
            const Step& step = kernel.steps[self.next++];
            const uint32_t value = step.value(registers);
            switch (step.kind) {
            case Step::Assign: registers[step.target] = value; break;
            case Step::Load: registers[step.target] = touch(lane, step, Access::Read); break;
            case Step::Store: touch(lane, step, Access::Write) = value; break;
            case Step::JumpUnless: self.next = value != 0 ? self.next : step.target; break;
            case Step::AtomicAdd:
            case Step::AtomicExchange: {
                uint32_t& word = touch(lane, step, Access::Atomic);
                registers[step.target] = word;
                word = step.kind == Step::AtomicAdd ? word + value : value;
                return runnable.push_back(lane);
            }
            case Step::Barrier:
            case Step::SubgroupBarrier: return arrive(lane, step);
            }
        }
    }

    void arrive(uint32_t lane, const Step& barrier) {
        invocations[lane].waitsAt = &barrier;
        const uint32_t width = barrier.kind == Step::Barrier ? kernel.invocations : inputs.subgroupSize;
        const uint32_t first = lane / width * width;
        const uint32_t end = std::min(first + width, kernel.invocations);
        for (uint32_t other = first; other < end; ++other)
            if (invocations[other].waitsAt != &barrier) return;
        for (uint32_t other = first; other < end; ++other) {
            invocations[other].waitsAt = nullptr;
            ++invocations[other].subgroupBarriersPassed;
            runnable.push_back(other);
        }
        if (barrier.kind == Step::Barrier)
            for (std::vector<Access>& ofWord : accesses) ofWord.clear();
    }

    uint32_t& touch(uint32_t lane, const Step& step, Access::Kind kind) {
        const uint32_t address = step.address(invocations[lane].registers);
        const Access access{kind, lane, invocations[lane].subgroupBarriersPassed};
        std::vector<Access>& earlier = accesses.at(address);
        std::erase_if(earlier, [&](const Access& other) { return other.lane == lane && other.kind == kind; });
        for (const Access& other : earlier) {
            const bool conflicts = other.lane != lane && (kind == Access::Write || kind != other.kind);
            const bool isOrdered = other.lane / inputs.subgroupSize == lane / inputs.subgroupSize &&
                                   other.subgroupBarriersPassed != access.subgroupBarriersPassed;
            if (conflicts && !isOrdered)
                race = fmt::format("invocations {} and {} race on word {} with count = {}, mode = {}, group = {}, "
                                   "subgroups of {} and data = {}",
                                   other.lane, lane, address, inputs.count, inputs.mode, inputs.group,
                                   inputs.subgroupSize, inputs.data);
        }
        earlier.push_back(access);
        return memory[address];
    }

    const Kernel& kernel;
    const Inputs& inputs;
    Dice& dice;
    std::vector<Invocation> invocations;
    std::vector<uint32_t> runnable;
    std::vector<uint32_t> memory;
    std::vector<std::vector<Access>> accesses; ///< By word.
    std::optional<std::string> race;
};

/// Data in which every two invocations have every pair of 0 and 3, which tests of data tell apart; then some noise.
std::vector<std::vector<uint32_t>> dataPatterns(const Kernel& kernel, Dice& dice) {
    std::vector<std::vector<uint32_t>> patterns;
    const auto add = [&](const auto& datumOf) {
        patterns.emplace_back();
        for (uint32_t lane = 0; lane < kernel.invocations; ++lane) patterns.back().push_back(datumOf(lane));
    };
    add([&](uint32_t) { return dice.below(4); });
    if (!kernel.uses(Datum)) return patterns;
    for (uint32_t bit = 1; bit < 2 * kernel.invocations; bit *= 2)
        for (const bool isSet : {false, true}) add([&](uint32_t lane) { return ((lane & bit) != 0) == isSet ? 3 : 0; });
    add([&](uint32_t) { return dice.below(kernel.sharedWords); });
    return patterns;
}

std::optional<std::string> searchExhaustively(const Kernel& kernel, Dice& dice) {
    const auto valuesOf = [&](Register input, std::vector<uint32_t> values) {
        values.resize(kernel.uses(input) ? values.size() : 1);
        return values;
    };
    std::vector<uint32_t> counts{0, 1, 2, 3, 4, 9};
    counts.insert(counts.end(), kernel.lateCounts.begin(), kernel.lateCounts.end());
    // A proof may assume that subgroups are full.
    std::vector<uint32_t> subgroupSizes;
    for (uint32_t size = 4; kernel.invocations % size == 0; size *= 2) subgroupSizes.push_back(size);

    const auto patterns = dataPatterns(kernel, dice);
    for (const uint32_t count : valuesOf(Count, counts))
        for (const uint32_t mode : valuesOf(Mode, {0, 1, 2, 3}))
            for (const uint32_t group : valuesOf(Group, {0, 1}))
                for (const uint32_t subgroupSize : valuesOf(SubgroupSize, subgroupSizes))
                    for (const std::vector<uint32_t>& data : patterns)
                        if (auto race = Run(kernel, {count, mode, group, subgroupSize, data}, dice).firstRace())
                            return race;
    return std::nullopt;
}

std::optional<std::string> searchWidely(const Kernel& kernel, Dice& dice) {
    for (uint32_t trial = 0; trial < 5000; ++trial) {
        const auto number = [&] { return dice.below(dice.oneOf({4, kernel.sharedWords, 130})); };
        Inputs inputs{number(), number(), dice.below(2), 4U << dice.below(6), {}};
        const uint32_t limit = dice.oneOf({2, 4, kernel.sharedWords});
        for (uint32_t lane = 0; lane < kernel.invocations; ++lane) inputs.data.push_back(dice.below(limit));
        if (auto race = Run(kernel, inputs, dice).firstRace()) return race;
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> findRace(const Kernel& kernel, Search search) {
    Dice dice(kernel.steps.size());
    return search == Search::Exhaustive ? searchExhaustively(kernel, dice) : searchWidely(kernel, dice);
}

} // namespace muster::race_oracle
