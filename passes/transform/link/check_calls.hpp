#pragma once

#include "ir/module.hpp"

namespace muster {

/// Throws `missing-result` for a function in use that is to give a value, but can neither return one nor abort.
void checkResults(const Module& module);

/// For a module that the validator rejects: throws `unknown-callee`, `signature-mismatch` or `missing-result` if it
/// has such a fault, since these say more than the validator does.
void refuseFaultyCalls(const Module& module);

} // namespace muster
