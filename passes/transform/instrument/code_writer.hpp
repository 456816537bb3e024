#pragma once

#include "ir/builder.hpp"

#include <utility>

namespace muster::plan {

/// Appends code, with its branches, to the end of a block that has no terminator yet.
class CodeWriter {
public:
    explicit CodeWriter(Module& target) : module(target) {}

    Id emit(Op op, Id type, Operands operands) {
        return Builder::atEnd(module, block, locatedLike).emit(op, type, operands);
    }
    Id load(Id pointer) { return emit(OpLoad, pointeeOf(module, pointer), {pointer}); }
    void store(Id pointer, Id value) { emit(OpStore, Id::None, {pointer, value}); }
    Id extract(Id composite, uint32_t index) {
        return Builder::atEnd(module, block, locatedLike).extract(composite, index);
    }
    Id select(Id condition, Id ifTrue, Id ifFalse) {
        return emit(OpSelect, module.type(ifFalse), {condition, ifTrue, ifFalse});
    }
    /// An operation whose result has the type of `a`.
    Id combine(Op op, Id a, Id b) { return emit(op, module.type(a), {a, b}); }
    Id compare(Op op, Id a, Id b) { return emit(op, shapedLike(a, boolType(module)), {a, b}); }
    /// `a` or `b`, of which `a` may be None.
    Id either(Id a, Id b) { return a == Id::None ? b : combine(OpLogicalOr, a, b); }
    Id number(uint32_t value) { return uintConstant(module, value); }
    Id constantLike(Id value, uint64_t bits) { return makeConstant(module, module.type(value), bits); }
    Id reinterpreted(Id value, Id type) { return module.type(value) == type ? value : emit(OpBitcast, type, {value}); }
    /// An integer as an unsigned one of another width.
    Id resized(Id value, uint32_t width, bool extendsSign) {
        const Id type = shapedLike(value, intType(module, width));
        if (bitWidth(module, module.type(value)) == width) return reinterpreted(value, type);
        return emit(extendsSign ? OpSConvert : OpUConvert, type, {value});
    }

    /// Runs what `writeBody` writes only if `condition` is `wanted`. Returns the blocks that lead to what follows: the
    /// one that skips the body, and the body's last.
    template <class WriteBody>
    std::pair<Id, Id> onlyIf(Id condition, bool wanted, WriteBody&& writeBody) {
        const Id header = block;
        const Id body = addBlockAfter(module, header);
        const Id merge = addBlockAfter(module, body);
        emit(OpSelectionMerge, Id::None, {merge, spv::SelectionControlMask::MaskNone});
        emit(OpBranchConditional, Id::None, {condition, wanted ? body : merge, wanted ? merge : body});
        block = body;
        writeBody();
        emit(OpBranch, Id::None, {merge});
        return {header, std::exchange(block, merge)};
    }

    Module& module;
    Id block = Id::None;
    Id locatedLike = Id::None;

private:
    Id shapedLike(Id value, Id scalar) {
        const uint32_t count = componentCount(module, module.type(value));
        return count == 1 ? scalar : vectorType(module, scalar, count);
    }
};

} // namespace muster::plan
