#include "passes/link/raise_version.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/stage/stage_rules.hpp"

namespace muster {
namespace {

void moveToStorageBuffer(Module& module, Id pointer) {
    const Id type = module.type(pointer);
    const Id moved = module.intern(OpTypePointer, Id::None, {spv::StorageClass::StorageBuffer, module.arg(type, 1)},
                                   module[type].decorations);
    module[pointer].type = moved;
}

/// SPIR-V 1.4 has only the StorageBuffer storage class for them.
void replaceBufferBlocks(Module& module) {
    IdSet moved;
    for (const Id global : module.children(Id::Globals)) {
        if (module.op(global) != OpVariable ||
            !hasDecoration(module, innermostPointee(module, global), spv::Decoration::BufferBlock))
            continue;
        module.setOperand(global, 0, spv::StorageClass::StorageBuffer);
        moveToStorageBuffer(module, global);
        moved.insert(global);
    }
    for (const Id global : module.children(Id::Globals)) {
        if (!hasDecoration(module, global, spv::Decoration::BufferBlock)) continue;
        removeDecoration(module, global, spv::Decoration::BufferBlock);
        ensureDecoration(module, global, spv::Decoration::Block);
    }
    // Such pointers can't pass through phis, calls or memory, and blocks come after their dominators.
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if ((!isAccessChain(module.op(inst)) && module.op(inst) != OpCopyObject) ||
                !moved.contains(module.arg(inst, 0)))
                return;
            moveToStorageBuffer(module, inst);
            moved.insert(inst);
        });
    }
}

/// SPIR-V 1.6 wants two different targets.
void replaceIdleConditions(Module& module) {
    for (const Id function : module.children(Id::Functions)) {
        for (const Id block : module.blocks(function)) {
            const Id branch = module.terminator(block);
            if (module.op(branch) != OpBranchConditional || module.arg(branch, 1) != module.arg(branch, 2)) continue;
            if (module.op(module.mergeInstruction(block)) == OpSelectionMerge)
                module.rewrite(branch, OpSwitch, {uintConstant(module, 0), module.arg(branch, 1)});
            else
                module.rewrite(branch, OpBranch, {module.arg(branch, 1)});
        }
    }
}

} // namespace

void raiseVersion(Module& module, uint32_t oldest) {
    if (oldest < 0x10400 && module.version >= 0x10400) replaceBufferBlocks(module);
    if (oldest < 0x10600 && module.version >= 0x10600) replaceIdleConditions(module);
}

} // namespace muster
