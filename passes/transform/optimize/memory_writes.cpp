#include "passes/transform/optimize/memory_writes.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster {
namespace {

// Any fixed ids that are no variables will do as the keys of these regions.
constexpr Id allBuffers = Id::Globals;
constexpr Id workgroupBlocks = Id::Functions;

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
    const spv::StorageClass storage = storageClassOf(module, pointer);
    const Id base = basePointer(module, pointer);
    using enum spv::StorageClass;
    if (storage == StorageBuffer || storage == PhysicalStorageBuffer) return {Kind::Buffer, allBuffers};
    if (storage == UniformConstant || storage == PushConstant || (storage == Input && !inputsMayChange))
        return {Kind::ReadOnly, base};
    if (module.op(base) != OpVariable) return {Kind::Untracked, Id::None};
    if (storage == Function || storage == Private) return {Kind::Own, base};
    const bool isBlock = hasDecoration(module, innermostPointee(module, base), spv::Decoration::Block);
    if (storage == Uniform)
        return isBlock && !hasDecoration(module, base, spv::Decoration::Aliased) ? Region{Kind::ReadOnly, base}
                                                                                 : Region{Kind::Buffer, allBuffers};
    return {Kind::Shared, storage == Workgroup && isBlock ? workgroupBlocks : base};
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
    if (module.op(inst) == OpStore) {
        noteWrite(inst, module.arg(inst, 0), position);
        return;
    }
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

/// True for two access chains into one variable that differ in a constant index.
bool MemoryWrites::areDisjoint(Id a, Id b) const {
    if (!isAccessChain(module.op(a)) || !isAccessChain(module.op(b)) || module.arg(a, 0) != module.arg(b, 0))
        return false;
    const Id variable = module.arg(a, 0);
    if (module.op(variable) != OpVariable) return false;
    // Two descriptors of an array may be the same buffer.
    const bool isDescriptorArray =
        regionOf(a).kind == Kind::Buffer && module.op(pointeeOf(module, variable)) != OpTypeStruct;
    for (uint32_t i = 1; i < std::min(module.count(a), module.count(b)); ++i) {
        if (module.arg(a, i) == module.arg(b, i)) continue;
        if (i == 1 && isDescriptorArray) return false;
        const auto left = constantBits(module, module.arg(a, i));
        const auto right = constantBits(module, module.arg(b, i));
        if (left && right && left != right) return true;
    }
    return false;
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
        if (module.op(write->inst) != OpStore || !areDisjoint(pointer, module.arg(write->inst, 0))) return false;
    }
    return true;
}

} // namespace muster
