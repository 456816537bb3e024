#include "interleavings.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <string_view>
#include <unordered_set>

namespace muster::oracle {
namespace {

constexpr size_t mostStates = 20'000;

/// What an invocation does once its loads have given certain values.
struct History {
    std::vector<uint32_t> loaded;
    std::vector<Action> actions;
    std::map<uint32_t, uint32_t> next{}; ///< By the value of the load that ends `actions`.
};

struct Invocation {
    uint32_t history = 0;
    uint32_t action = 0;
    std::array<int64_t, memoryWords - firstBufferWord> delayed{-1, -1};

    bool operator==(const Invocation&) const = default;
};

struct State {
    std::array<uint32_t, memoryWords> memory{};
    std::array<Invocation, 3> invocations{};

    bool operator==(const State&) const = default;
};

struct StateHash {
    static_assert(std::has_unique_object_representations_v<State>);
    size_t operator()(const State& state) const {
        return std::hash<std::string_view>()({reinterpret_cast<const char*>(&state), sizeof state});
    }
};

class Explorer {
public:
    Explorer(const Statement& code, const Schedules& allowed) : kernel(code), schedules(allowed) {}

    Exploration run() {
        State start;
        for (uint32_t lane = 0; lane < schedules.invocations; ++lane)
            start.invocations[lane].history = replay(lane, {});
        std::unordered_set<State, StateHash> seen;
        for (std::vector<State> pending{start}; !pending.empty();) {
            State state = pending.back();
            pending.pop_back();
            if (!seen.insert(state).second) continue;
            if (seen.size() > mostStates) return Exploration::TooLarge;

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

private:
    uint32_t replay(uint32_t lane, std::vector<uint32_t> loaded) {
        Run run{.lane = lane, .count = schedules.count, .loaded = loaded};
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
        if (isDelayed && self.delayed[action.address - firstBufferWord] >= 0)
            value = static_cast<uint32_t>(self.delayed[action.address - firstBufferWord]);

        if (action.kind == Action::Load) {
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
                if (self.delayed[i] >= 0) state.memory[firstBufferWord + i] = static_cast<uint32_t>(self.delayed[i]);
            self.delayed.fill(-1);
        } else {
            value = action.value + (action.kind == Action::Add ? value : 0);
            if (isDelayed)
                self.delayed[action.address - firstBufferWord] = value;
            else
                state.memory[action.address] = value;
        }
        return state;
    }

    const Statement& kernel;
    Schedules schedules;
    std::deque<History> histories;
};

} // namespace

Exploration explore(const Statement& kernel, const Schedules& schedules) { return Explorer(kernel, schedules).run(); }

} // namespace muster::oracle
