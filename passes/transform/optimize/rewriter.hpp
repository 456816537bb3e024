#pragma once

#include "ir/forward_value.hpp"
#include "ir/types.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/transform/fold/constant_folder.hpp"

namespace muster {

/// What a rewrite rule works with. A rule gives None if it doesn't apply, the instruction itself if it changed that in
/// place, and else a value that equals it. No rule adds an instruction.
struct Rewriter {
    Module& module;
    ConstantFolder& folder;
    analysis::Parts parts{module};

    /// Applies the first rule that fits.
    Id rewrite(Id inst);

    Id become(Id inst, Op op, Operands operands) {
        module.rewrite(inst, op, operands);
        return inst;
    }
    /// `value` as the result of `inst`, whose integer type may differ in signedness.
    Id resultIs(Id inst, Id value) {
        if (module.type(value) == module.type(inst)) return value;
        turnIntoCopy(module, inst, OpBitcast, value);
        return inst;
    }
    /// Precision, wrapping and uniformity are promised per instruction, so rules look through undecorated ones alone.
    bool isPlain(Id inst, Op op) const { return module.op(inst) == op && module[inst].decorations == Id::None; }

    Id operand(Id inst) const { return view::Unary{module, inst}.operand(); }
    Id left(Id inst) const { return view::Binary{module, inst}.left(); }
    Id right(Id inst) const { return view::Binary{module, inst}.right(); }

    // In composite_rules.cpp.
    Id extractFromSource(Id extract);
    Id gatherComponents(Id inst);
    Id reassembleAggregate(Id construct);
    Id insertInPlace(Id inst);
    Id useConstantIndex(Id inst);
    Id joinAccessChains(Id inst);
    // In known_bits.cpp.
    Id useKnownBits(Id inst);
};

} // namespace muster
