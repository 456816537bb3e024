#pragma once

#include "passes/check/races/prover/terms.hpp"

#include <span>

namespace muster::races {

/// One component of an element-wise instruction.
struct Operation {
    Op op = OpNop;
    GLSLstd450 glsl = GLSLstd450Bad;
    uint32_t width = 32; ///< Of the result.
    bool givesFloat = false;
    bool takesFloat = false; ///< As its first operand.
};

/// Constants go to the executor's evaluator. For the rest it keeps what bounds and low bits it can.
Term apply(Terms& terms, const Operation& operation, std::span<const Term> operands);

} // namespace muster::races
