#pragma once

#include "frontend/expansion.hpp"

namespace muster::frontend {

/// Slang ignores `#pragma pack_matrix`, and knows only one default for the whole program, besides `row_major` and
/// `column_major` on a declaration. This finds the layout that each matrix in memory is meant to have, chooses the
/// default, and writes the keyword on the declarations that differ from it. Returns whether the default is row-major.
///
/// Throws `Refusal` where two matrices differ and neither can take the keyword.
bool honourPackMatrix(Expansion& source, bool isRowMajorByDefault);

} // namespace muster::frontend
