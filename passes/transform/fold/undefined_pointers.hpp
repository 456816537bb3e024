#pragma once

#include "ir/module.hpp"

namespace muster {

/// Forwarding a copy, phi, selection or result can leave an access whose pointer is OpUndef itself. The validator takes
/// such an access only through an instruction that gives logical pointers, so this puts a copy in between.
void hideUndefinedPointers(Module& module);

} // namespace muster
