#pragma once

#include "driver/project/steps.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace muster::project {

/// Puts steps in the order of their inputs. A build goes in rounds, each of the steps that wait for no other.
///
/// Sources and libraries are known beforehand, but includes only once a step has run. A step that turns out to have
/// read, or looked for, an output that was not ready at the start of its round is put back, and its result dropped.
class Schedule {
public:
    explicit Schedule(const std::vector<Step>& planned);

    /// Returns whether that makes the step wait, or fail.
    bool noteInput(size_t step, const std::string& path);

    /// Empty when all steps are settled. Throws `Refusal` if those that are left wait for each other.
    std::vector<size_t> startRound();
    /// A failed step whose output this one needs.
    std::optional<size_t> failedInputOf(size_t step) const;
    void settle(size_t step, bool succeeded) { states[step] = succeeded ? State::Done : State::Failed; }

private:
    enum class State : uint8_t { Waiting, Done, Failed };
    [[noreturn]] void refuseCycleFrom(size_t step) const;

    const std::vector<Step>& steps;
    std::unordered_map<std::string, size_t> stepByOutput;
    std::unordered_map<std::string, std::optional<size_t>> makerByPath;
    std::vector<std::set<size_t>> needs;
    std::vector<State> states;
    std::vector<State> statesAtStart;
};

} // namespace muster::project
