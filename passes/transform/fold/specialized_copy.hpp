#pragma once

#include "passes/check/specializer.hpp"

namespace muster {

/// The `Specializer` of the checks.
Module specializedCopy(const Module& module, const Specialization& specialization);

} // namespace muster
