#pragma once

#include "ir/module.hpp"

namespace muster {

/// Throws the `limit` refusal if a module is past one of the universal limits of SPIR-V's specification, section 2.17.
/// The validator reports those like any other fault. The module need not be valid.
void refusePastUniversalLimits(const Module& module);

} // namespace muster
