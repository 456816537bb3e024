#include "passes/transform/optimize/memory_writes.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/memory/aliasing.hpp"

#include <algorithm>

namespace muster {
namespace {

analysis::Allocation allocationBehind(const Module& module, analysis::Space space, Id base) {
    return allocationOf(module, space, base, analysis::AliasPolicy::AnyBuffersOverlap);
}

bool anyBetween(const std::vector<uint32_t>& positions, uint32_t after, uint32_t before) {
    const auto next = std::upper_bound(positions.begin(), positions.end(), after);
    return next != positions.end() && *next < before;
}

} // namespace

MemoryWrites::MemoryWrites(const Module& source, const Effects& facts)
    : module(source), effects(facts), inputsMayChange(hasCapability(source, spv::Capability::RayTracingKHR) ||
                                                      hasCapability(source, spv::Capability::RayTracingNV)),
      positions(source.size()) {}

MemoryWrites::Region MemoryWrites::regionOf(Id pointer) const {
    if (!isPointer(module, pointer)) return {Kind::Untracked, Id::None};
    using analysis::Space;
    const Id base = basePointer(module, pointer);
    const Space space = analysis::spaceOf(module, pointer);
    if (space == Space::Constant || (space == Space::Input && !inputsMayChange)) return {Kind::ReadOnly, base};
    if (isOnDevice(space)) return {Kind::Buffer, static_cast<Id>(analysis::Allocation::wholeDevice)};
    if (module.op(base) != OpVariable) return {Kind::Untracked, Id::None};
    return {space == Space::Local ? Kind::Own : Kind::Shared,
            static_cast<Id>(allocationBehind(module, space, base).region)};
}

void MemoryWrites::analyze(const Cfg& graph) {
    cfg = &graph;
    for (const Id key : listedKeys) listOf[key] = 0;
    listedKeys.clear();
    writes.assign(1, {});
    fences.clear();
    clobbers.clear();
    blockStarts.clear();
    uint32_t position = 0;
    for (uint32_t block = 0; block < graph.size(); ++block) {
        blockStarts.push_back(++position);
        for (const Id inst : module.children(graph[block].label)) {
            positions[inst] = ++position;
            noteEffects(inst, position);
        }
    }
}

void MemoryWrites::noteEffects(Id inst, uint32_t position) {
    const Fact facts = factsOf(module, inst);
    if (has(facts, Fact::Terminator)) return;
    if (has(facts, Fact::Unknown)) clobbers.push_back(position);
    // Older code relies on a subgroup running in step around its subgroup operations.
    if (has(facts, Fact::Synchronizes | Fact::Subgroup) || module.op(inst) == OpImageWrite ||
        (has(facts, Fact::Reads | Fact::Writes) && effects.isVolatileAccess(inst)))
        fences.push_back(position);
    if (!has(facts, Fact::Writes) || has(facts, Fact::Unknown)) return;
    if (const view::Store store{module, inst}) return noteWrite(inst, store.pointer(), position);
    module.forEachArg(inst, [&](Id arg) {
        if (isPointer(module, arg)) noteWrite(inst, arg, position);
    });
}

void MemoryWrites::noteWrite(Id inst, Id pointer, uint32_t position) {
    const Region region = regionOf(pointer);
    if (region.kind == Kind::Untracked) {
        clobbers.push_back(position);
        return;
    }
    if (listOf[region.key] == 0) {
        listOf[region.key] = static_cast<uint32_t>(writes.size());
        listedKeys.push_back(region.key);
        writes.emplace_back();
    }
    writes[listOf[region.key]].push_back({position, inst});
}

bool MemoryWrites::areDisjoint(Id a, Id b) const {
    loaded.trace(module, a);
    stored.trace(module, b);
    if (loaded.base != stored.base || module.op(loaded.base) != OpVariable) return false;
    const analysis::Allocation both = allocationBehind(module, analysis::spaceOf(module, a), loaded.base);
    return !mayAlias(both, both, std::min(loaded.indices.size(), stored.indices.size()), [&](size_t level) {
        using enum analysis::IndexRelation;
        if (loaded.indices[level] == stored.indices[level]) return Equal;
        const auto left = analysis::constantIndex(module, loaded.indices[level]);
        const auto right = analysis::constantIndex(module, stored.indices[level]);
        return left && right && left != right ? Different : Unknown;
    });
}

// In structured order, every path between the two lies between them, or goes round a loop that holds only the later.
bool MemoryWrites::isUnchanged(Id pointer, Id earlier, Id later) const {
    const Region region = regionOf(pointer);
    if (region.kind == Kind::ReadOnly) return true;
    const uint32_t after = positions.get(earlier);
    uint32_t before = positions.get(later);
    if (region.kind == Kind::Untracked || after == 0 || before == 0) return false;
    const uint32_t home = cfg->blockOf(earlier);
    for (uint32_t loop = (*cfg)[cfg->blockOf(later)].loop; loop != Cfg::none && loop > home;
         loop = cfg->outerLoop(loop))
        before = blockStarts[(*cfg)[loop].merge];
    if (anyBetween(clobbers, after, before) || (region.kind != Kind::Own && anyBetween(fences, after, before)))
        return false;

    constexpr int maxWritesToSkip = 16;
    const std::vector<Write>& list = writes[listOf.get(region.key)];
    auto write = std::partition_point(list.begin(), list.end(), [&](const Write& w) { return w.position <= after; });
    for (int skipped = 0; write != list.end() && write->position < before; ++write, ++skipped) {
        if (skipped == maxWritesToSkip) return false;
        if (write->inst == later || !module.isAlive(write->inst)) continue;
        if (const view::Store store{module, write->inst}; !store || !areDisjoint(pointer, store.pointer()))
            return false;
    }
    return true;
}

} // namespace muster
