#include "passes/execute/execute.hpp"

#include "ir/types.hpp"
#include "passes/execute/run/reports.hpp"
#include "passes/execute/run/workgroup.hpp"
#include "passes/execute/translate/translator.hpp"

#include <algorithm>
#include <bit>
#include <memory>

namespace muster::execute {
namespace {

/// Runs the workgroups in order. While those that have started all wait, it starts one more, as far as they fit.
class Dispatcher {
public:
    explicit Dispatcher(RunState& shared) : run(shared) {}

    Outcome dispatchAll() {
        Outcome outcome;
        try {
            runToEnd();
        } catch (const Halt& halt) {
            outcome.ending = halt.ending;
            outcome.stoppedAt = halt.at;
            if (halt.ending == Ending::OutOfSteps && current != nullptr) current->blameLoop();
        }
        outcome.steps = run.steps;
        outcome.writes = run.writes;
        outcome.hasForgotten = run.memory.hasForgotten();
        outcome.faults = faultsOf(run);
        for (size_t block = 0; block < run.reached.size(); ++block)
            if (const Id label = run.code.blocks[block].label; run.reached[block] != 0 && label != Id::None)
                outcome.reached.insert(label);
        return outcome;
    }

private:
    struct Running {
        std::unique_ptr<Workgroup> workgroup;
        uint64_t steps = 0;
    };

    void runToEnd() {
        const Size3& size = run.dispatch.workgroups;
        const uint64_t plane = std::min<uint64_t>(uint64_t{size[0]} * size[1], UINT32_MAX);
        const uint64_t count = run.dispatch.only.empty() ? plane * size[2] : run.dispatch.only.size();
        for (uint64_t next = 0; next < count || !running.empty();) {
            if (next < count && hasRoom()) start(next++);
            for (size_t i = 0; i < running.size();) {
                if (!resume(running[i])) {
                    ++i;
                    continue;
                }
                spare = std::move(running[i].workgroup);
                running.erase(running.begin() + static_cast<ptrdiff_t>(i));
                latestEnd = run.steps;
                idleRounds = 0;
            }
            if (!running.empty()) stopIfGoingInCircles();
        }
    }

    // Workgroups that wait in vain, as on a lock that nobody gives back, soon repeat themselves. Nothing new can happen
    // after that, so the rest of the budget is saved. Rounds 64, 128, 256 and so on are each compared with a later one.
    void stopIfGoingInCircles() {
        constexpr uint64_t distance = 60; // A multiple of all the short periods.
        // A made-up input may change with the turn of a loop.
        if (++idleRounds <= distance || run.dispatch.makeUp) return;
        if (std::has_single_bit(idleRounds)) earlierState = state();
        if (idleRounds > 2 * distance && std::has_single_bit(idleRounds - distance) && state() == earlierState)
            throw Halt{Ending::OutOfSteps};
    }

    uint64_t state() const {
        Digest digest;
        for (const std::span<std::byte> bytes : run.dispatch.memory) digest.add(bytes);
        for (const Running& each : running) each.workgroup->addStateTo(digest);
        return digest.value;
    }

    bool resume(Running& resumed) {
        // Workgroups that wait for each other in vain don't each get to use up their whole budget.
        constexpr uint64_t budgetsInCommon = 4;
        const uint64_t own = run.dispatch.maxStepsPerWorkgroup;
        const uint64_t common = std::min(own, UINT64_MAX / budgetsInCommon) * budgetsInCommon;
        const uint64_t before = run.steps;
        run.stepLimit = before + std::min({run.dispatch.maxSteps - before, own - resumed.steps,
                                           common - std::min(common, before - latestEnd)});
        current = resumed.workgroup.get();
        const bool hasFinished = current->resume();
        resumed.steps += run.steps - before;
        return hasFinished;
    }

    void start(uint64_t ordinal) {
        current = nullptr;
        idleRounds = 0;
        // Each invocation has a number of 32 bits.
        if ((ordinal + 1) << run.code.laneBits >= UINT32_MAX) throw Halt{Ending::OutOfSteps};
        const uint64_t before = run.steps;
        run.stepLimit = before + std::min(run.dispatch.maxSteps - before, run.dispatch.maxStepsPerWorkgroup);
        running.push_back({spare != nullptr ? std::move(spare) : std::make_unique<Workgroup>(run)});
        running.back().workgroup->start(static_cast<uint32_t>(ordinal));
        running.back().steps = run.steps - before;
    }

    bool hasRoom() const {
        constexpr size_t maxBytes = 16 << 20;
        return running.size() < 2 || running.size() * running.front().workgroup->bytes() < maxBytes;
    }

    RunState& run;
    std::vector<Running> running;
    uint64_t latestEnd = 0;  ///< The step at which a workgroup last finished.
    uint64_t idleRounds = 0; ///< Since a workgroup last started or finished.
    uint64_t earlierState = 0;
    std::unique_ptr<Workgroup> spare;
    Workgroup* current = nullptr;
};

SpecializedValues valuesIn(Constants& constants) {
    return [&constants](Id constant) { return std::optional(constants.valueOf(constant)); };
}

} // namespace

Code::Code(const Module& source, const Setup& setup)
    : module(source), constants(source, setup), explicitLayout(source, Layout::Rules::Explicit, valuesIn(constants)),
      naturalLayout(source, Layout::Rules::Natural, valuesIn(constants)) {
    Translator(*this, setup).translate();
}

std::vector<uint32_t> Code::pathTo(const Variable& variable, uint64_t offset, Id until) const {
    Id type = variable.isDescriptorArray ? variable.declared.element : variable.declared.type;
    std::vector<uint32_t> path;
    try {
        if (type == Id::None) return path;
        for (const uint64_t index : layoutOf(variable).pathAt({type}, offset).indices) {
            if (type == until) break;
            path.push_back(static_cast<uint32_t>(index));
            type = elementType(module, type, path.back());
        }
    } catch (const Lack&) {
        path.clear(); // A member that the shader doesn't use has a length that can't be worked out.
    }
    return path;
}

Program::Program(const Module& module, const Setup& setup) : code(std::make_shared<const Code>(module, setup)) {}

Size3 Program::workgroupSize() const { return code->workgroupSize; }
bool Program::usesSubgroups() const { return code->usesSubgroups; }

std::vector<uint32_t> Program::pathTo(Id variable, uint64_t offset) const {
    for (const Variable& each : code->variables)
        if (each.declared.variable == variable) return code->pathTo(each, offset);
    return {};
}

Outcome Program::run(const Dispatch& dispatch) const {
    Foresight foresight;
    std::vector<std::vector<std::byte>> before(dispatch.memory.size());
    {
        RunState first(*code, dispatch, foresight);
        for (size_t i = 0; i < before.size(); ++i)
            if (first.memory.isWatched(i)) before[i].assign(dispatch.memory[i].begin(), dispatch.memory[i].end());
        Outcome outcome = Dispatcher(first).dispatchAll();
        const auto isOpen = [](const Incident& incident) { return incident.harmless == Harmless::ValueUnused; };
        if (foresight.stores.empty() || std::ranges::none_of(first.faults.incidents(), isOpen)) return outcome;
    }
    for (size_t i = 0; i < before.size(); ++i) std::ranges::copy(before[i], dispatch.memory[i].begin());
    foresight.isComplete = true;
    RunState second(*code, dispatch, foresight);
    return Dispatcher(second).dispatchAll();
}

} // namespace muster::execute
