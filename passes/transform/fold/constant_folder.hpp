#pragma once

#include "ir/module.hpp"

namespace muster {

/// Evaluates operations on constants, as far as the result is defined and the module's float controls allow.
class ConstantFolder {
public:
    /// Devices compute functions such as `log` only approximately, so the checks can't know their results. The
    /// optimizer may put in the true one, which any device could have given.
    enum class Functions : uint8_t { Keep, Fold };
    explicit ConstantFolder(Module& target, Functions approximated = Functions::Keep);

    /// The constant that `op` gives for `operands`, or None. Operands that aren't constants are allowed: they give
    /// None unless the result doesn't depend on them. `operands` must not lie in the module.
    Id fold(Op op, Id type, Operands operands);
    /// The same for an instruction, an OpSpecConstantOp or an OpSpecConstantComposite, with its own operands.
    Id fold(Id inst);

    /// False if its decorations ask for another result than `fold` gives for its opcode.
    bool honoursDecorations(Id inst) const;
    /// Whether some entry point asks for a rounding or denormal mode, or for signed zeros, infinities and NaNs.
    bool hasFloatControls() const { return floatControls; }

private:
    Id foldComposite(Op op, Id type, Operands operands);
    Id foldComponents(Op op, Id type, Operands operands);
    Id foldBitcast(Id type, Id value);
    Id insertPart(Id composite, Id part, std::span<const Operand> path);

    Module& module;
    Functions functions;
    bool floatControls = false;
    bool roundsTowardZero = false;
    std::vector<Operand> scratch;
};

} // namespace muster
