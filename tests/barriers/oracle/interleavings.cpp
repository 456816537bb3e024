#include "interleavings.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string_view>
#include <unordered_set>

namespace muster::oracle {
namespace {

constexpr size_t mostStates = 20'000;
constexpr uint32_t ownGroup = 1;

/// What an invocation does once its loads have given certain values.
struct History {
    std::vector<uint32_t> loaded;
    std::vector<Action> actions;
    std::map<uint32_t, uint32_t> next{}; ///< By the value of the load that ends `actions`.
};

struct Invocation {
    uint32_t history = 0;
    uint32_t action = 0;
    std::array<uint32_t, memoryWords - firstBufferWord> delayed{}; ///< Plus one, so 0 is none.

    bool operator==(const Invocation&) const = default;
};

struct State {
    std::array<uint32_t, memoryWords> memory{};
    std::array<Invocation, 3> invocations{};
    uint32_t foreignWritesDone = 0;

    bool operator==(const State&) const = default;
};

struct StateHash {
    static_assert(std::has_unique_object_representations_v<State>);
    size_t operator()(const State& state) const {
        return std::hash<std::string_view>()({reinterpret_cast<const char*>(&state), sizeof state});
    }
};

uint32_t afterWrite(const Action& write, uint32_t before) {
    return write.kind == Action::Add  ? before + write.value
           : write.kind == Action::Or ? before | write.value
                                      : write.value;
}

class Explorer {
public:
    Explorer(const Statement& code, const Schedules& allowed, uint32_t workgroup)
        : kernel(code), schedules(allowed), group(workgroup) {}

    /// The writes to the buffer in one run, in which each invocation goes as far as it can before the next has a turn.
    std::vector<Action> writesOfOneRun() {
        std::vector<Action> writes;
        for (State state = start();;) {
            for (uint32_t lane = 0; lane < schedules.invocations; ++lane) {
                for (Action action = nextAction(state, lane); action.kind < Action::Barrier;
                     action = nextAction(state, lane)) {
                    if (action.kind != Action::Load && action.address >= firstBufferWord) writes.push_back(action);
                    state = step(state, lane);
                }
            }
            for (uint32_t lane = 0; lane < schedules.invocations; ++lane) {
                if (nextAction(state, lane).kind == Action::End) return writes;
                ++state.invocations[lane].action;
            }
        }
    }

    /// `foreignWrites` happen in their order, each at any time.
    Exploration run(const std::vector<Action>& foreignWrites = {}) {
        std::unordered_set<State, StateHash> seen;
        for (std::vector<State> pending{start()}; !pending.empty();) {
            State state = pending.back();
            pending.pop_back();
            if (!seen.insert(state).second) continue;
            if (seen.size() > mostStates) return Exploration::TooLarge;

            if (state.foreignWritesDone < foreignWrites.size()) {
                State& after = pending.emplace_back(state);
                const Action& write = foreignWrites[after.foreignWritesDone++];
                after.memory[write.address] = afterWrite(write, after.memory[write.address]);
            }
            const size_t before = pending.size();
            for (uint32_t lane = 0; lane < schedules.invocations; ++lane)
                if (nextAction(state, lane).kind < Action::Barrier) pending.push_back(step(state, lane));
            if (pending.size() != before) continue;

            const Action first = nextAction(state, 0);
            for (uint32_t lane = 0; lane < schedules.invocations; ++lane) {
                const Action own = nextAction(state, lane);
                if (own.kind != first.kind || own.value != first.value) return Exploration::Diverges;
                ++state.invocations[lane].action;
            }
            if (first.kind == Action::Barrier) pending.push_back(state);
        }
        return Exploration::Agrees;
    }

    std::set<uint32_t> loadedAddresses;

private:
    State start() {
        State state;
        for (uint32_t lane = 0; lane < schedules.invocations; ++lane)
            state.invocations[lane].history = replay(lane, {});
        return state;
    }

    uint32_t replay(uint32_t lane, std::vector<uint32_t> loaded) {
        Run run{.lane = lane, .group = group, .count = schedules.count, .loaded = loaded};
        Frame frame{run};
        kernel.meaning(frame);
        run.act({Action::End});
        histories.push_back({std::move(loaded), std::move(run.actions)});
        return static_cast<uint32_t>(histories.size() - 1);
    }

    Action nextAction(const State& state, uint32_t lane) const {
        return histories[state.invocations[lane].history].actions[state.invocations[lane].action];
    }

    State step(State state, uint32_t lane) {
        const Action action = nextAction(state, lane);
        Invocation& self = state.invocations[lane];
        ++self.action;
        const bool isDelayed = schedules.delaysStores && action.address >= firstBufferWord;
        uint32_t value = state.memory[action.address];
        if (isDelayed && self.delayed[action.address - firstBufferWord] != 0)
            value = self.delayed[action.address - firstBufferWord] - 1;

        if (action.kind == Action::Load) {
            loadedAddresses.insert(action.address);
            History& history = histories[self.history];
            if (!history.next.contains(value)) {
                std::vector<uint32_t> loaded = history.loaded;
                loaded.push_back(value);
                history.next[value] = replay(lane, std::move(loaded));
            }
            self.history = history.next[value];
            self.action = 0;
        } else if (action.kind == Action::Release) {
            for (size_t i = 0; i < self.delayed.size(); ++i)
                if (self.delayed[i] != 0) state.memory[firstBufferWord + i] = self.delayed[i] - 1;
            self.delayed.fill(0);
        } else {
            value = afterWrite(action, value);
            if (isDelayed)
                self.delayed[action.address - firstBufferWord] = value + 1;
            else
                state.memory[action.address] = value;
        }
        return state;
    }

    const Statement& kernel;
    Schedules schedules;
    uint32_t group;
    std::deque<History> histories;
};

} // namespace

Exploration explore(const Statement& kernel, const Schedules& schedules) {
    Explorer explorer(kernel, schedules, ownGroup);
    Exploration outcome = explorer.run();
    if (outcome == Exploration::Diverges || schedules.delaysStores) return outcome;
    for (const uint32_t neighbour : {ownGroup - 1, ownGroup + 1}) {
        std::vector<Action> writes = Explorer(kernel, schedules, neighbour).writesOfOneRun();
        std::erase_if(writes, [&](const Action& write) { return !explorer.loadedAddresses.contains(write.address); });
        const Exploration disturbed = writes.empty() ? Exploration::Agrees : explorer.run(writes);
        if (disturbed == Exploration::Diverges) return Exploration::DivergesByNeighbour;
        if (disturbed == Exploration::TooLarge) outcome = disturbed;
    }
    return outcome;
}

} // namespace muster::oracle
