// A piece of a random kernel: its GLSL, and what it does in the model of interleavings.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace muster::oracle {

/// What an invocation does that others can notice.
struct Action {
    enum Kind : uint8_t { Load, Store, Add, Or, Release, Barrier, End };
    Kind kind;
    uint32_t address = 0;
    uint32_t value = 0; ///< For a barrier: which one, through which calls and in which iterations.
};

/// The words from `firstBufferWord` on are in a buffer; those before it are shared.
constexpr uint32_t firstBufferWord = 10;
constexpr uint32_t memoryWords = 22;

/// One run of one invocation, in which its loads give the values that are laid down for them.
struct Run {
    uint32_t lane = 0;
    uint32_t group = 0;
    uint32_t count = 0; ///< The push constant.
    std::span<const uint32_t> loaded{};
    size_t loads = 0;
    std::vector<Action> actions{}; ///< From the last of those loads to the next one, or to the end.

    void act(Action action) {
        if (loads == loaded.size()) actions.push_back(action);
    }
    uint32_t load(uint32_t address) {
        act({Action::Load, address});
        return ++loads <= loaded.size() ? loaded[loads - 1] : 0;
    }
};

struct Frame {
    Run& run;
    uint32_t path = 0; ///< A hash of the calls that lead here.
    std::array<uint32_t, 6> variables{};
    std::array<uint32_t, 2> laps{}; ///< By the loop's depth.
    uint32_t result = 0;
};

enum class Flow : uint8_t { Next, Break, Continue, Return };

/// What only lavapipe runs has no meaning in the model.
template <class Result>
struct Code {
    std::string text;
    std::function<Result(Frame&)> meaning{};
};
using Expression = Code<uint32_t>;
using Statement = Code<Flow>;

} // namespace muster::oracle
