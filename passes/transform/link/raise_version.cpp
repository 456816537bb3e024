#include "passes/transform/link/raise_version.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/builder.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

void moveToStorageBuffer(Module& module, Id pointer) {
    const Id type = module.type(pointer);
    const Id moved =
        module.intern(OpTypePointer, Id::None, {spv::StorageClass::StorageBuffer, pointeeOf(module, pointer)},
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
        module.setOperand(global, view::Variable::storageClassAt, spv::StorageClass::StorageBuffer);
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
            const view::AccessChain chain{module, inst};
            if (!chain && module.op(inst) != OpCopyObject) return;
            if (!moved.contains(chain ? chain.base() : view::Unary{module, inst}.operand())) return;
            moveToStorageBuffer(module, inst);
            moved.insert(inst);
        });
    }
}

/// From SPIR-V 1.5, what an invocation keeps to itself may have no layout. So each type with a layout gets a twin
/// without, local variables take the twin, and values are converted on their way in and out:
///
///     OpStore %local %value    becomes    %plain = OpCopyLogical %twin %value
///                                         OpStore %local %plain
class LocalLayoutRemover {
public:
    explicit LocalLayoutRemover(Module& target) : module(target) {}

    void run() {
        std::vector<Id> globals;
        for (const Id global : module.children(Id::Globals)) globals.push_back(global);
        for (const Id global : globals) addTwin(global);
        for (const Id global : globals) retype(global);
        for (const Id function : module.children(Id::Functions))
            module.forEachInstruction(function, [&](Id inst) { retype(inst); });
    }

private:
    Id twinOf(Id id) const { return twins.get(id) != Id::None ? twins.get(id) : id; }

    /// Of a type or a constant, whose parts have theirs already. Twins that nothing uses go with the dead globals.
    void addTwin(Id global) {
        const Op op = module.op(global);
        const bool isAggregate = op == OpTypeArray || op == OpTypeStruct;
        if (!isAggregate && op != OpConstantComposite && op != OpConstantNull && op != OpSpecConstantComposite) return;
        std::vector<Operand> parts = module.copyOperands(global);
        bool differs =
            twins.get(module.type(global)) != Id::None || (isAggregate && module[global].decorations != Id::None);
        for (Operand& part : parts) {
            differs |= twins.get(static_cast<Id>(part.word)) != Id::None;
            part = twinOf(static_cast<Id>(part.word));
        }
        if (!differs) return;
        if (op == OpTypeStruct)
            module.append(Id::Globals, twins[global] = module.create(op, Id::None, parts));
        else
            twins[global] = module.intern(op, twinOf(module.type(global)), parts);
    }

    void retype(Id inst) {
        const auto copyAs = [&](Id type, Id value, Id position) {
            return Builder::before(module, position).emit(OpCopyLogical, type, {value});
        };
        const view::PointerType pointer{module, inst};
        const view::Variable variable{module, inst};
        const view::Store store{module, inst};
        const view::Load load{module, inst};
        if (pointer && twins.get(pointer.pointee()) != Id::None) {
            const spv::StorageClass storage = pointer.storageClass();
            if (storage == spv::StorageClass::Function || storage == spv::StorageClass::Private)
                module.replace(inst, pointerType(module, storage, twinOf(pointer.pointee())));
        } else if (variable && variable.initializer() != Id::None && isRetyped(inst, variable.initializer())) {
            module.setOperands(inst, {variable.storageClass(), twinOf(variable.initializer())});
        } else if (store && isRetyped(store.pointer(), store.value())) {
            module.setOperand(inst, view::Store::valueAt,
                              copyAs(pointeeOf(module, store.pointer()), store.value(), inst));
        } else if (load && isRetyped(load.pointer(), inst)) {
            module.rewrite(inst, OpCopyLogical, {Builder::before(module, inst).load(load.pointer())});
        }
    }

    bool isRetyped(Id pointer, Id value) const {
        const Id twin = twins.get(module.type(value));
        return twin != Id::None && twin == pointeeOf(module, pointer);
    }

    Module& module;
    IdMap<Id> twins;
};

void refuseSampledBuffers(const Module& module) {
    for (const Id type : module.children(Id::Globals)) {
        if (module.op(type) == OpTypeSampledImage && view::imageTypeIn(module, type).dim() == spv::Dim::Buffer)
            throw Refusal(RuleId::IncompatibleInputs,
                          "one input needs SPIR-V 1.6, and an older one has a samplerBuffer in a form that 1.6 forbids",
                          "compile all of them with the same --target-env");
    }
}

/// SPIR-V 1.6 wants two different targets.
void replaceIdleConditions(Module& module) {
    for (const Id function : module.children(Id::Functions)) {
        for (const Id block : module.blocks(function)) {
            const Id branch = module.terminator(block);
            const view::BranchConditional choice{module, branch};
            if (!choice || choice.trueTarget() != choice.falseTarget()) continue;
            if (module.op(module.mergeInstruction(block)) == OpSelectionMerge)
                module.rewrite(branch, OpSwitch, {uintConstant(module, 0), choice.trueTarget()});
            else
                module.rewrite(branch, OpBranch, {choice.trueTarget()});
        }
    }
}

} // namespace

void raiseVersion(Module& module, uint32_t oldest) {
    if (oldest < 0x10400 && module.version >= 0x10400) replaceBufferBlocks(module);
    if (oldest < 0x10500 && module.version >= 0x10500) LocalLayoutRemover(module).run();
    if (oldest < 0x10600 && module.version >= 0x10600) {
        replaceIdleConditions(module);
        refuseSampledBuffers(module);
    }
}

} // namespace muster
