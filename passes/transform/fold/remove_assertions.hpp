#pragma once

#include "ir/module.hpp"

namespace muster {

/// Turns each `assumeUniform(x)` into `x`, and leaves nothing of its marker.
void removeUniformAssertions(Module& module);

} // namespace muster
