#include "passes/check/witness/kernel.hpp"

#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/memory/memory.hpp"

#include <algorithm>
#include <utility>

namespace muster::races {
namespace {

Access accessOf(const Module& module, const analysis::Memory::Event& event) {
    const Op op = module.op(event.inst);
    Access access{.inst = event.inst,
                  .block = event.block,
                  .space = event.space,
                  .writes = event.kind == analysis::Memory::Event::Write,
                  .isAtomic = has(factsOf(op), Fact::Atomic)};
    const view::CooperativeMatrixAccess matrix{module, event.inst};
    const view::ImageAccess image{module, event.inst};
    access.isExact =
        event.through == event.inst && (op == OpLoad || op == OpStore || op == OpCopyMemory || matrix || image ||
                                        access.isAtomic || glslOpcode(module, event.inst) != GLSLstd450Bad);
    if (event.target == Id::None) return access;

    const view::ImageTexelPointer texel{module, event.target};
    access.path.trace(module, texel ? texel.imagePointer() : pointerBehind(module, event.target));
    if (!access.isExact) {
        access.path.indices.clear();
        return access;
    }
    if (texel) access.otherOperands.push_back(texel.coordinate());
    if (image) access.otherOperands.push_back(image.coordinate());
    if (matrix && matrix.stride() != Id::None) access.otherOperands.push_back(matrix.stride());
    if (!isVariable(module.op(access.path.base))) access.otherOperands.push_back(access.path.base);
    return access;
}

} // namespace

analysis::Workgroup workgroupOf(const Module& module, Id entryPoint, const analysis::SizeDeclarations& sizes,
                                const Assumptions& stated) {
    analysis::Workgroup workgroup(module, entryPoint, sizes);
    workgroup.subgroupSize = stated.subgroupSize;
    workgroup.isOnlyOne = stated.oneWorkgroup;
    return workgroup;
}

Kernel::Kernel(const Module& source, Id entry, const analysis::Workgroup& shape)
    : module(source), entryPoint(entry), function(view::EntryPoint{source, entry}.function()), cfg(source, function),
      workgroup(shape) {
    analysis::Parts parts(module);
    const analysis::Memory memory(module, cfg, parts);
    std::map<uint64_t, uint32_t> regions;
    bool drawsTickets = false;
    std::vector<analysis::Memory::Event> events(memory.events().begin(), memory.events().end());
    // Nobody else can see a local array, but an index may pass through one.
    for (uint32_t block = 0; block < cfg.size(); ++block)
        for (const Id inst : module.children(cfg[block].label))
            if (const view::Load load{module, inst}; load && analysis::spaceOf(module, load.pointer()) == Space::Local)
                events.push_back({analysis::Memory::Event::Read, Space::Local, block, inst, inst, load.pointer()});
    for (const analysis::Memory::Event& event : events) {
        if (event.kind == analysis::Memory::Event::Barrier) {
            barriers.push_back(event.inst);
            continue;
        }
        Access access = accessOf(module, event);
        // An atomic update is one access, which writes.
        if (access.isAtomic && !access.writes && view::Atomic{module, event.inst}.writes()) continue;
        const analysis::Allocation allocation =
            analysis::allocationOf(module, access.space, access.path.base, analysis::AliasPolicy::BindingsAreSeparate);
        access.region = regions.try_emplace(allocation.region, static_cast<uint32_t>(regions.size())).first->second;
        written.resize(regions.size());
        written[access.region] = written[access.region] || access.writes;
        drawsTickets |= access.space == Space::Buffer &&
                        (module.op(access.inst) == OpAtomicIAdd || module.op(access.inst) == OpAtomicIIncrement);
        if (firstAccesses.get(access.inst) == UINT32_MAX)
            firstAccesses[access.inst] = static_cast<uint32_t>(accesses.size());
        accesses.push_back(std::move(access));
    }
    if (!workgroup.isOnlyOne) dispatchAxes = analysis::axesInUse(module, function, parts);
    // A look-back scan takes its place in the dispatch from a counter, and never asks for its id.
    if (!workgroup.isOnlyOne && dispatchAxes == 0 && drawsTickets) dispatchAxes = 1;
}

std::span<const Access> Kernel::accessesOf(Id inst) const {
    const size_t first = std::min<size_t>(firstAccesses.get(inst), accesses.size());
    size_t end = first;
    while (end < accesses.size() && accesses[end].inst == inst) ++end;
    return std::span(accesses).subspan(first, end - first);
}

bool Kernel::hasSharedMemory() const {
    const bool isMesh = workgroup.model == spv::ExecutionModel::MeshEXT;
    return std::ranges::any_of(accesses, [&](const Access& access) {
        return access.space == Space::Shared && access.path.base != Id::None &&
               !(isMesh && storageClassOf(module, access.path.base) != spv::StorageClass::Workgroup);
    });
}

} // namespace muster::races
