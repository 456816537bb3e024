#include "passes/analysis/phases/phases.hpp"

#include "ir/types.hpp"

#include <numeric>

namespace muster::analysis {

Phases::Phases(const Module& source, const Cfg& graph, const Workgroup& shape, const Branches& branches,
               const Memory& accesses)
    : module(source), cfg(graph), workgroup(shape), memory(accesses), successors(graph.size()),
      predecessors(graph.size()), visits(graph.size()) {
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
            for (uint32_t from = block, hops = 0; hops < 8; ++hops) {
                const auto shortcut = branches.shortcut(from, target);
                if (!shortcut || shortcut->target <= shortcut->test || !isEmpty(target) || !isEmpty(shortcut->test))
                    break;
                from = shortcut->test;
                target = shortcut->target;
            }
            successors[block].push_back({target, loop});
            predecessors[target].push_back({block, loop});
        }
    }
}

Phases::Steps Phases::stepsOf(const Memory::Event& event, Space space) const {
    if (event.kind != Memory::Event::Barrier) return {};
    const Op op = module.op(event.inst);
    const uint32_t first = op == OpMemoryBarrier ? 0 : 1;
    const auto scope = static_cast<spv::Scope>(constantBits(module, module.arg(event.inst, first)).value_or(4));
    const uint64_t semantics = constantBits(module, module.arg(event.inst, first + 1)).value_or(0);
    using enum spv::MemorySemanticsMask;
    const auto names = [&](spv::MemorySemanticsMask bits) { return (semantics & static_cast<uint64_t>(bits)) != 0; };
    const auto storage = space == Space::Shared   ? WorkgroupMemory
                         : space == Space::Output ? OutputMemory
                         : space == Space::Buffer ? UniformMemory
                                                  : ImageMemory;
    const bool isWide = scope <= spv::Scope::Workgroup || scope == spv::Scope::QueueFamily;
    const bool isControl = isWorkgroupBarrier(module, event.inst);
    const bool ordersPatch = space == Space::Output && workgroup.model == spv::ExecutionModel::TessellationControl;
    return {.releases = (isWide && names(storage) && names(Release | AcquireRelease | SequentiallyConsistent)) ||
                        (isControl && (ordersPatch || space == Space::Other)),
            .arrives = isControl && op != OpControlBarrierWaitINTEL,
            .waits = isControl && op != OpControlBarrierArriveINTEL};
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
            const Steps steps = stepsOf(events[event], space);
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

std::optional<std::pair<uint32_t, Phases::Route>>
Phases::findUnordered(uint32_t read, uint32_t loop, const std::function<bool(uint32_t, Route)>& conflicts) {
    const std::vector<Memory::Event>& events = memory.events();
    const Space space = events[read].space;
    struct State {
        uint32_t block;
        uint32_t event; ///< Forwards it is the next one; backwards, the one after the next.
        uint32_t stepsTaken;
        Route route;
    };
    std::vector<State> queue{{events[read].block, read, 0, {.isLater = false}},
                             {events[read].block, read + 1, 0, {.isLater = true}}};
    ++searches;
    for (size_t next = 0; next < queue.size(); ++next) {
        State state = queue[next];
        ++searched;
        const bool forwards = state.route.isLater;
        const uint32_t end = memory.firstEventIn(state.block + (forwards ? 1 : 0));
        while (state.event != end && state.stepsTaken < 3) {
            ++searched;
            const uint32_t event = forwards ? state.event++ : --state.event;
            if (events[event].kind == Memory::Event::Write && conflicts(event, state.route))
                return std::pair(event, state.route);
            const Steps steps = stepsOf(events[event], space);
            const bool taken[] = {forwards ? steps.releases : steps.waits, steps.arrives,
                                  forwards ? steps.waits : steps.releases};
            while (state.stepsTaken < 3 && taken[state.stepsTaken]) ++state.stepsTaken;
            state.route.passesBarrier |= steps.arrives && steps.waits;
        }
        if (state.stepsTaken == 3) continue;
        for (const Edge& edge : (forwards ? successors : predecessors)[state.block]) {
            Route route = state.route;
            route.goesRound |= edge.loop != Cfg::none;
            if (edge.loop != Cfg::none && loop != Cfg::none && cfg.contains(edge.loop, loop))
                route.backEdges = edge.loop == loop && route.backEdges == 0 ? 1 : 2;
            Visit& visit = visits[edge.block];
            if (visit.search != searches) visit = {searches, 0};
            const uint32_t bit =
                state.stepsTaken + 3 * route.backEdges + (forwards ? 9 : 0) + (route.passesBarrier ? 18 : 0);
            if ((visit.states >> bit & 1) != 0) continue;
            visit.states |= uint64_t{1} << bit;
            queue.push_back(
                {edge.block, memory.firstEventIn(edge.block + (forwards ? 0 : 1)), state.stepsTaken, route});
        }
    }
    return std::nullopt;
}

} // namespace muster::analysis
