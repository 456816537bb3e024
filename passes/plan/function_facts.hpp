#pragma once

#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"

#include <muster/muster.hpp>

#include <map>
#include <optional>

namespace muster::plan {

using analysis::AccessPath;
using analysis::Scope;
using analysis::Space;
using analysis::spaceOf;
using analysis::Workgroup;

/// For each function, the entry point that has it; `Id::EntryPoints` if several do.
IdMap<Id> entryPointsByFunction(const Module& module);

/// What the plan and the instrumentation take from the barrier check's analyses. Those need an entry point, so for any
/// other function the answers are the cautious ones.
class FunctionFacts {
public:
    static constexpr uint32_t noInterval = UINT32_MAX;

    FunctionFacts(const Module& source, const Effects& sourceEffects, Id body, const IdMap<Id>& entryPoints,
                  const Assumptions& assumptions = {});

    /// Null in a stage without workgroups.
    const Workgroup* workgroup() const { return shape && shape->exists ? &*shape : nullptr; }
    Scope scopeOf(Id value) { return uniformity && !isTooCostly ? uniformity->scopeOf(value) : Scope::Invocation; }
    /// Null without an entry point.
    analysis::Integers* sums() { return uniformity && !isTooCostly ? &uniformity->integers : nullptr; }
    /// A read of a buffer or image that the same dispatch may write.
    bool readsBack(Id inst);
    /// A load that gives the same whenever it runs.
    bool loadsUnchanging(Id inst);
    /// Of an access to memory that invocations have in common. They are numbered as they are first asked for.
    uint32_t intervalOf(Id inst);
    uint32_t intervalCount() const { return static_cast<uint32_t>(intervals.size()); }

    const Id function;
    const Id entryPoint; ///< None unless exactly one has this function.
    const Cfg cfg;

private:
    const Module& module;
    const Effects& effects;
    std::optional<Workgroup> shape;
    std::optional<analysis::Uniformity> uniformity;
    bool isTooCostly = false; ///< To ask about each value and read, so those answers are cautious too.
    std::map<uint32_t, uint32_t> intervals;
    IdMap<std::optional<bool>> isWritten; ///< By read.
};

/// Calls `visit(pointer, reads, writes)` for the memory that an instruction may touch. For an image, that is the
/// pointer that its handle was loaded through.
template <class Visit>
void forEachAccess(const Module& module, Id inst, Visit&& visit) {
    const Fact facts = factsOf(module, inst);
    if (!has(facts, Fact::Reads | Fact::Writes) || isHandleType(module, module.type(inst))) return;
    const Op op = module.op(inst);
    const bool isCopy = op == OpCopyMemory || op == OpCopyMemorySized;
    for (uint32_t i = 0; i < (op == OpStore ? 1 : module.count(inst)); ++i) {
        const Id pointer = module.isIdAt(inst, i) ? pointerBehind(module, module.arg(inst, i)) : Id::None;
        if (!isPointer(module, pointer)) continue;
        visit(pointer, isCopy ? i == 1 : has(facts, Fact::Reads) && op != OpAtomicStore,
              isCopy ? i == 0 : has(facts, Fact::Writes) && op != OpAtomicLoad);
    }
}

} // namespace muster::plan
