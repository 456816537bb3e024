#pragma once

#include "ir/module.hpp"

namespace muster {

/// A constant that is the WorkgroupSize built-in. It overrides the size of every entry point in its module.
bool isWorkgroupSizeConstant(const Module& module, Id id);

/// Gives one entry function the size that such a constant has, as an execution mode.
void setWorkgroupSize(Module& module, Id function, Id size);

/// Makes it an ordinary constant.
void dropWorkgroupSizeBuiltIn(Module& module, Id size);

/// Turns each LocalSizeId whose operands are plain constants into LocalSize, which every Vulkan takes. Returns whether
/// one is left.
bool settleLocalSizes(Module& module);

} // namespace muster
