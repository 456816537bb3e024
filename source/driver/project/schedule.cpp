#include "driver/project/schedule.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::project {

Schedule::Schedule(const std::vector<Step>& planned)
    : steps(planned), needs(planned.size()), states(planned.size(), State::Waiting), statesAtStart(states) {
    for (size_t step = 0; step < steps.size(); ++step)
        for (const Product& product : steps[step].products) stepByOutput.emplace(canonicalPath(product.output), step);
}

bool Schedule::noteInput(size_t step, const std::string& path) {
    const auto [known, isNew] = makerByPath.try_emplace(path);
    if (isNew)
        if (const auto maker = stepByOutput.find(canonicalPath(path)); maker != stepByOutput.end())
            known->second = maker->second;
    // A step's own output among its inputs is the overwrite guard's to refuse.
    if (!known->second || *known->second == step) return false;
    needs[step].insert(*known->second);
    return statesAtStart[*known->second] != State::Done;
}

std::vector<size_t> Schedule::startRound() {
    statesAtStart = states;
    const auto isWaiting = [&](size_t step) { return states[step] == State::Waiting; };
    std::vector<size_t> ready;
    for (size_t step = 0; step < steps.size(); ++step)
        if (isWaiting(step) && std::ranges::none_of(needs[step], isWaiting)) ready.push_back(step);
    for (size_t step = 0; ready.empty() && step < steps.size(); ++step)
        if (isWaiting(step)) refuseCycleFrom(step);
    return ready;
}

std::optional<size_t> Schedule::failedInputOf(size_t step) const {
    const auto failed = std::ranges::find(needs[step], State::Failed, [&](size_t other) { return states[other]; });
    return failed != needs[step].end() ? std::optional(*failed) : std::nullopt;
}

/// Every waiting step waits for another, so a walk from any of them comes round.
void Schedule::refuseCycleFrom(size_t step) const {
    std::vector<size_t> walk;
    while (std::ranges::find(walk, step) == walk.end()) {
        walk.push_back(step);
        step = *std::ranges::find(needs[step], State::Waiting, [&](size_t other) { return states[other]; });
    }
    std::string cycle;
    for (auto each = std::ranges::find(walk, step); each != walk.end(); ++each)
        cycle += fmt::format("'{}' needs ", steps[*each].firstOutput());
    throw Refusal(RuleId::Manifest, fmt::format("these outputs form a cycle: {}'{}'", cycle, steps[step].firstOutput()),
                  "take one of them out of the other's libraries or includes", {.file = steps[step].firstSource()});
}

} // namespace muster::project
