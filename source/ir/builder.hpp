#pragma once

#include "ir/types.hpp"

namespace muster {

/// Emits instructions at one place, with the source location of the instruction that they stand for.
class Builder {
public:
    static Builder before(Module& module, Id position) { return {module, Id::None, position, position}; }
    static Builder atEnd(Module& module, Id block, Id locatedLike = Id::None) {
        return {module, block, Id::None, locatedLike};
    }
    /// Before the block's merge instruction, or else its terminator.
    static Builder beforeExit(Module& module, Id block) {
        const Id merge = module.mergeInstruction(block);
        return before(module, merge != Id::None ? merge : module.terminator(block));
    }

    Id emit(Op op, Id type, Operands operands) const {
        const Id inst = module.create(op, type, operands);
        module[inst].origin = origin;
        module[inst].inlinedAt = inlinedAt;
        if (position != Id::None)
            module.insertBefore(position, inst);
        else
            module.append(block, inst);
        return inst;
    }
    /// For an instruction without a result.
    Id emit(Op op, Operands operands = {}) const { return emit(op, Id::None, operands); }

    Id load(Id pointer) const { return emit(OpLoad, pointeeOf(module, pointer), {pointer}); }
    Id store(Id pointer, Id value) const { return emit(OpStore, {pointer, value}); }
    Id branch(Id target) const { return emit(OpBranch, {target}); }
    /// Emits nothing if the composite is a constant, or was just put together from its parts.
    Id extract(Id composite, uint32_t index) const {
        if (module.op(composite) == OpCompositeConstruct &&
            module.count(composite) == elementCount(module, module.type(composite)))
            return module.arg(composite, index);
        const Id known = module.isGlobal(composite) ? constantElement(module, composite, index) : Id::None;
        if (known != Id::None) return known;
        return emit(OpCompositeExtract, elementType(module, module.type(composite), index), {composite, index});
    }

private:
    Builder(Module& target, Id container, Id successor, Id locatedLike)
        : module(target), block(container), position(successor), origin(target[locatedLike].origin),
          inlinedAt(target[locatedLike].inlinedAt) {}

    Module& module;
    Id block;
    Id position;
    uint32_t origin;
    Id inlinedAt;
};

/// An empty block, placed after another.
inline Id addBlockAfter(Module& module, Id block) {
    const Id label = module.create(OpLabel);
    module.insertAfter(block, label);
    return label;
}

inline Id addLocalVariable(Module& module, Id function, Id type) {
    const Id pointer = pointerType(module, spv::StorageClass::Function, type);
    const Id variable = module.create(OpVariable, pointer, {spv::StorageClass::Function});
    module.prepend(module.entryBlock(function), variable);
    return variable;
}

/// Moves `from` and all that follows it in its block to the end of `block`.
inline void moveTail(Module& module, Id from, Id block) {
    for (const Id inst : Module::Range(module, from, Id::None)) module.append(block, inst);
}

} // namespace muster
