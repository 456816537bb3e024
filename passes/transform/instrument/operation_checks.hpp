// The check of each condition. Each writes its test, and changes the operation so that it is defined if that fails.
#pragma once

#include "passes/transform/instrument/report_buffer.hpp"

namespace muster::plan {

/// For a shift, a division, a multiplication, `pow`, a vector's dynamic index or a specialization constant.
Failure checkOperands(CodeWriter& code, const Condition& condition);

/// For the `index-in-range` conditions of one pointer operand. If the access has to be skipped when one fails, gives
/// whether one does; otherwise the access goes to element 0 instead.
Id checkIndices(CodeWriter& code, std::span<const Condition> conditions, std::vector<Failure>& failures);

/// Makes these specialization constants count as 1 wherever they would be less, in all that uses them so far.
void boundSizes(Module& module, std::span<const Id> constants);

} // namespace muster::plan
