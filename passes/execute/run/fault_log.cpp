#include "passes/execute/run/fault_log.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

// Past these, a new suspect shares the taint of the latest one of its cause. A use then still shows the right
// instructions, though with that one's invocations.
constexpr uint32_t maxSuspectsOfCause = 8192;
constexpr size_t maxSuspects = 1 << 16;
constexpr size_t maxJoins = 1 << 16;
constexpr uint64_t sharedCauseBit = uint64_t{1} << 63;

} // namespace

FaultLog::FaultLog(const Code& source, Id load) : code(source), onlySuspect(load), nodes(undefinedConstant + 1) {
    nodes[undefinedConstant].causes = 1;
}

FaultLog::Cause& FaultLog::causeOf(FaultKind kind, uint32_t firstStep, uint32_t secondStep) {
    constexpr uint32_t idBits = 29;
    const uint64_t a = indexOf(code.steps[firstStep].inst);
    const uint64_t b = kind == FaultKind::Race ? indexOf(code.steps[secondStep].inst) : 0;
    const uint64_t key = (static_cast<uint64_t>(kind) << idBits | std::min(a, b)) << idBits | std::max(a, b);
    if (key != latestKey || latestCause == nullptr) latestCause = &causes[key];
    latestKey = key;
    return *latestCause;
}

bool FaultLog::isSettled(FaultKind kind, uint32_t firstStep, uint32_t secondStep) {
    return causeOf(kind, firstStep, secondStep).isSettled;
}

void FaultLog::report(const Incident& incident) {
    Cause& cause = causeOf(incident.kind, incident.first.step, incident.second.step);
    if (cause.isSettled) return;
    cause.isSettled = incident.harmless == Harmless::No;
    if (cause.isSettled) settledBits |= cause.bit & ~sharedCauseBit;
    if (cause.incident == none) {
        cause.incident = static_cast<uint32_t>(reported.size());
        reported.push_back(incident);
        return;
    }
    // A value that is unused so far may yet do harm, which the other harmless kinds can't.
    Incident& known = reported[cause.incident];
    if (cause.isSettled || (incident.harmless == Harmless::ValueUnused && known.harmless != Harmless::ValueUnused))
        known = incident;
}

Taint FaultLog::suspect(const Incident& incident) {
    if (onlySuspect != Id::None &&
        (incident.kind != FaultKind::Race ||
         (code.steps[incident.first.step].inst != onlySuspect && code.steps[incident.second.step].inst != onlySuspect)))
        return 0;
    Cause& cause = causeOf(incident.kind, incident.first.step, incident.second.step);
    if (cause.isSettled) return 0;
    if (cause.latest != 0 && (cause.suspects >= maxSuspectsOfCause || suspects.size() >= maxSuspects))
        return cause.latest;
    if (cause.suspects++ == 0) {
        cause.bit = nextBit;
        if (nextBit != sharedCauseBit) nextBit <<= 1;
    }
    cause.latest = static_cast<Taint>(nodes.size());
    nodes.push_back({.suspect = static_cast<uint32_t>(suspects.size()), .causes = cause.bit});
    suspects.push_back(incident);
    return cause.latest;
}

Taint FaultLog::joinDifferent(Taint a, Taint b) {
    // One suspect of each cause is witness enough, so a sum of a thousand racing loads keeps the first one's taint.
    const auto addsNothing = [&](const Node& added, const Node& kept) {
        return added.isUsed || (added.causes & ~(kept.causes & ~sharedCauseBit) & ~settledBits) == 0;
    };
    if (addsNothing(nodes[b], nodes[a])) return a;
    if (addsNothing(nodes[a], nodes[b])) return b;
    const uint64_t key = uint64_t{std::min(a, b)} << 32 | std::max(a, b);
    if (const auto known = joins.find(key); known != joins.end()) return known->second;
    if (joins.size() >= maxJoins) return std::max(a, b);
    nodes.push_back({.left = a, .right = b, .causes = nodes[a].causes | nodes[b].causes});
    return joins[key] = static_cast<Taint>(nodes.size() - 1);
}

void FaultLog::noteUse(Taint taint, const Stamp& where, Use use) {
    if (taint == 0 || nodes[taint].isUsed) return;
    for (std::vector<Taint> pending{taint}; !pending.empty();) {
        const Taint top = pending.back();
        pending.pop_back();
        Node& node = nodes[top];
        if (top == undefinedConstant)
            report({.kind = FaultKind::UninitializedLocal, .use = use, .first = where, .second = where});
        if (top == undefinedConstant || node.isUsed) continue;
        node.isUsed = true;
        if (node.suspect == none) {
            pending.insert(pending.end(), {node.right, node.left});
            continue;
        }
        Incident incident = suspects[node.suspect];
        incident.harmless = Harmless::No;
        incident.use = use;
        if (incident.kind != FaultKind::Race) incident.second = where;
        report(incident);
    }
}

} // namespace muster::execute
