#pragma once

#include "ir/module.hpp"

namespace muster {

/// What becomes of a function whose returns choose between images, which can pass through neither a phi nor a variable.
enum class ImageResults : uint8_t {
    KeepCall,
    Inline, ///< Legalization follows, and removes the choice or refuses it.
};

/// Inlines every call below `roots`, in time linear in the output. The callees stay, for `removeDeadGlobals` to take.
/// Calls of functions without a body stay, and so does the smallest call around an abort in a continue construct.
/// Throws the `limit` refusal, before it copies anything, if the result would pass `maxInstructions` or nest too deep.
void inlineCalls(Module& module, std::span<const Id> roots, uint64_t maxInstructions,
                 ImageResults imageResults = ImageResults::KeepCall);

} // namespace muster
