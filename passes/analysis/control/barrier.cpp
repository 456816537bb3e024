#include "passes/analysis/control/barrier.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster::analysis {

static Reach reachOf(const Module& module, Id scope) {
    using enum spv::Scope;
    const auto value = static_cast<spv::Scope>(constantBits(module, scope).value_or(static_cast<uint64_t>(Invocation)));
    if (value <= Workgroup || value == QueueFamily) return Reach::Workgroup;
    return value == Subgroup ? Reach::Subgroup : Reach::Invocation;
}

BarrierEffects::BarrierEffects(const Module& module, Id inst) {
    const view::Barrier barrier{module, inst};
    if (!barrier) return;
    execution = reachOf(module, barrier.executionScope());
    memory = reachOf(module, barrier.memoryScope());
    arrives = barrier.isControl() && barrier.op() != OpControlBarrierWaitINTEL;
    waits = barrier.isControl() && barrier.op() != OpControlBarrierArriveINTEL;
    semantics = static_cast<uint32_t>(constantBits(module, barrier.semantics()).value_or(0));
    using enum spv::MemorySemanticsMask;
    const view::Mask<spv::MemorySemanticsMask> mask{semantics};
    releases = mask.has(Release | AcquireRelease | SequentiallyConsistent);
    acquires = mask.has(Acquire | AcquireRelease | SequentiallyConsistent);
}

bool BarrierEffects::orders(Space space) const {
    using enum spv::MemorySemanticsMask;
    const view::Mask<spv::MemorySemanticsMask> mask{semantics};
    switch (space) {
    case Space::Shared: return mask.has(WorkgroupMemory);
    case Space::Output: return mask.has(OutputMemory);
    case Space::Buffer: return mask.has(UniformMemory);
    case Space::Image: return mask.has(ImageMemory);
    default: return false;
    }
}

} // namespace muster::analysis
