#pragma once

#include "ir/module.hpp"

namespace muster {

/// Replaces `inst`, in a block, by a value that equals it. If only `inst` is `NonUniform`, it becomes a copy of the
/// value instead, so that its users keep that decoration.
void forwardValue(Module& module, Id inst, Id value);

/// Rewrites `inst` as an OpCopyObject or OpBitcast of `value`, without the decorations that such can't have.
void turnIntoCopy(Module& module, Id inst, Op op, Id value);

} // namespace muster
