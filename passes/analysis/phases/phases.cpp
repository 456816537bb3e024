#include "passes/analysis/phases/phases.hpp"

#include "ir/types.hpp"
#include "passes/analysis/control/barrier.hpp"

#include <numeric>
#include <span>

namespace muster::analysis {

Phases::Phases(const Module& source, const Cfg& graph, const Workgroup& shape, const Branches& branches,
               const Memory& accesses)
    : module(source), cfg(graph), workgroup(shape), memory(accesses), successors(graph.size()),
      predecessors(graph.size()) {
    const auto isEmpty = [&](uint32_t block) {
        for (uint32_t event = memory.firstEventIn(block); event < memory.firstEventIn(block + 1); ++event)
            if (memory.events()[event].space != Space::Local) return false;
        return true;
    };
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        if (!cfg[block].reachable) continue;
        for (uint32_t target : cfg.successors(block)) {
            if (isDeadBackEdge(module, cfg, block, target)) continue;
            const uint32_t loop = target <= block ? target : Cfg::none;
            const view::BranchConditional branch{module, module.terminator(cfg[block].label)};
            const bool isTrue = branch && branch.trueTarget() == cfg[target].label;
            for (uint32_t from = block, hops = 0; hops < 8; ++hops) {
                const auto shortcut = branches.shortcut(from, target);
                if (!shortcut || shortcut->target <= shortcut->test || !isEmpty(target) || !isEmpty(shortcut->test))
                    break;
                from = shortcut->test;
                target = shortcut->target;
            }
            successors[block].push_back({target, loop, isTrue});
            predecessors[target].push_back({block, loop, isTrue});
        }
    }
}

/// A barrier that only releases leaves it to another to acquire, after the wait and before the next read.
bool Phases::isAcquiredAfter(uint32_t release, Space space) const {
    bool hasWaited = false;
    for (const Memory::Event& event : std::span(memory.events()).subspan(release)) {
        const BarrierEffects effects(module, event.inst);
        hasWaited |= effects.waits && effects.execution == Reach::Workgroup;
        if (hasWaited && effects.acquires && effects.memory == Reach::Workgroup && effects.orders(space)) return true;
        if (hasWaited && event.kind == Memory::Event::Read && event.space == space) break;
    }
    return false;
}

Phases::Steps Phases::stepsOf(uint32_t event, Space space) const {
    if (memory.events()[event].kind != Memory::Event::Barrier) return {};
    const BarrierEffects effects(module, memory.events()[event].inst);
    const bool isControl = effects.execution == Reach::Workgroup;
    const bool ordersPatch = space == Space::Output && workgroup.model == spv::ExecutionModel::TessellationControl;
    const bool orders = effects.releases && effects.memory == Reach::Workgroup && effects.orders(space) &&
                        (effects.acquires || isAcquiredAfter(event, space));
    return {.releases = orders || (isControl && (ordersPatch || space == Space::Other)),
            .arrives = isControl && effects.arrives,
            .waits = isControl && effects.waits};
}

std::vector<uint32_t> Phases::numberEvents(Space space) const {
    // A set for the start of each block, then one for each event.
    const std::vector<Memory::Event>& events = memory.events();
    std::vector<uint32_t> sets(cfg.size() + events.size());
    std::iota(sets.begin(), sets.end(), 0);
    const auto find = [&](uint32_t member) {
        while (sets[member] != member) member = sets[member] = sets[sets[member]];
        return member;
    };
    std::vector<uint32_t> result(events.size());
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        uint32_t current = block;
        bool isReleased = false;
        for (uint32_t event = memory.firstEventIn(block); event < memory.firstEventIn(block + 1); ++event) {
            const Steps steps = stepsOf(event, space);
            isReleased = steps.releases || (isReleased && !isCommon(events[event].space));
            if (isReleased && steps.arrives && steps.waits) current = cfg.size() + event;
            result[event] = current;
        }
        for (const Edge& edge : successors[block]) sets[find(edge.block)] = find(current);
    }
    for (uint32_t& number : result) number = find(number);
    return result;
}

uint32_t Phases::numberOf(uint32_t event, Space space) {
    std::vector<uint32_t>& known = numbers[static_cast<size_t>(space)];
    if (known.empty()) known = numberEvents(space);
    return known[event];
}

size_t Phases::State::kind() const {
    size_t number = stepsTaken * 3 + route.backEdges;
    number = number * 3 + (!route.outcome ? 0 : *route.outcome ? 1 : 2);
    for (const bool flag : {route.isLater, route.goesRound, route.passesBarrier}) number = number * 2 + (flag ? 1 : 0);
    return number;
}

// A breadth-first search from the read, forwards and backwards at once. A path ends when it has taken all three steps;
// backwards it meets them in the opposite order.
std::optional<std::pair<uint32_t, Phases::Route>> Phases::findUnordered(const Query& query) {
    const std::vector<Memory::Event>& events = memory.events();
    const Memory::Event& read = events[query.read];
    std::vector<State> queue{{read.block, query.read, 0, {.isLater = false}},
                             {read.block, query.read + 1, 0, {.isLater = true}}};
    visits.resize(cfg.size());
    ++searches;
    for (size_t next = 0; next < queue.size(); ++next) {
        State state = queue[next];
        ++searched;
        const bool forwards = state.route.isLater;
        const uint32_t end = memory.firstEventIn(state.block + (forwards ? 1 : 0));
        while (state.event != end && state.stepsTaken < State::stepCount) {
            ++searched;
            const uint32_t event = forwards ? state.event++ : --state.event;
            if (events[event].kind == Memory::Event::Write && query.conflicts(event, state.route))
                return std::pair(event, state.route);
            const Steps steps = stepsOf(event, read.space);
            const bool taken[] = {forwards ? steps.releases : steps.waits, steps.arrives,
                                  forwards ? steps.waits : steps.releases};
            while (state.stepsTaken < State::stepCount && taken[state.stepsTaken]) ++state.stepsTaken;
            state.route.passesBarrier |= steps.arrives && steps.waits;
        }
        if (state.stepsTaken == State::stepCount) continue;
        if (forwards && state.stepsTaken == 0 && !state.route.goesRound && query.completesRead(state.block))
            state.stepsTaken = 1;

        const bool decides = forwards && state.block == query.decidingBlock && !state.route.goesRound;
        for (const Edge& edge : (forwards ? successors : predecessors)[state.block]) {
            State after{edge.block, memory.firstEventIn(edge.block + (forwards ? 0 : 1)), state.stepsTaken,
                        state.route};
            if (decides) after.route.outcome = edge.isTrue;
            after.route.goesRound |= edge.loop != Cfg::none;
            if (edge.loop != Cfg::none && query.loop != Cfg::none && cfg.contains(edge.loop, query.loop))
                after.route.backEdges = edge.loop == query.loop && state.route.backEdges == 0 ? 1 : 2;
            Visit& visit = visits[edge.block];
            if (visit.search != searches) visit = {searches};
            if (visit.kinds.test(after.kind())) continue;
            visit.kinds.set(after.kind());
            queue.push_back(after);
        }
    }
    return std::nullopt;
}

} // namespace muster::analysis
