// What a library's source needs before Slang can emit it without knowing the stage.
#pragma once

#include "frontend/expansion.hpp"

namespace muster::frontend {

/// Slang can resolve a `__stage_switch` only for an entry point. This makes each a switch on muster's own stage query,
/// which stays open until the library is used. Returns whether there was one.
///
///     __stage_switch {                switch (uint(muster::currentStage())) {
///     case fragment: A        ->      case 16: { A } break;
///     default: B                      default: { B } break;
///     }                               }
bool openStageSwitches(Expansion& source);

/// Slang crashes when it has made a copy of an export, as it does for a call with a global texture. So this shields
/// the exports that take a texture or a sampler, and that the library itself calls.
void shieldTextureParameters(Expansion& source);

/// Slang crashes on a derivative, or on sampling that implies one, in a function that no entry point reaches. It counts
/// a `[CudaKernel]` as an entry point, and allows it any parameters. So if the source has such an operation, this
/// gives each of the library's functions a caller of that kind, and that one an ordinary caller, since Slang would
/// remove an unused kernel. The linker drops both.
void addCallersForDerivatives(Expansion& source);

} // namespace muster::frontend
