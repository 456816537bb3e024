#include "passes/transform/fold/specialized_copy.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/fold/propagate_constants.hpp"
#include "passes/transform/fold/spec_constants.hpp"
#include "passes/transform/ssa/promote_variables.hpp"

namespace muster {

Module specializedCopy(const Module& module, const Specialization& specialization) {
    Module copy = module;
    for (const auto& [value, bits] : specialization.values) {
        if (const view::Switch cases{copy, value})
            copy.setOperand(value, view::Switch::selectorAt, makeConstant(copy, copy.type(cases.selector()), bits));
        else
            copy.replace(value, makeConstant(copy, copy.type(value), bits));
    }
    if (specialization.specValues.empty())
        foldGlobals(copy);
    else
        freezeSpecConstants(copy, specialization.specValues);
    propagateConstants(copy);
    // An index that is constant now may let its array become values.
    if (promoteVariables(copy)) propagateConstants(copy);
    return copy;
}

} // namespace muster
