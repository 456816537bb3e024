#pragma once

#include "ir/module.hpp"

namespace muster {

/// A value that is only copied, cut out or put together often dies while its variable lives on, because its users have
/// gone to its sources. This describes the variable by those sources. It adds no code.
void describeThroughDeadValues(Module& module, const IdSet& live, Id function);

} // namespace muster
