#pragma once

#include "passes/check/pipeline/stages.hpp"

#include <muster/diagnostic.hpp>

#include <string>

namespace muster {

/// One of the two declarations of an `interface-mismatch`.
struct MismatchSide {
    const PipelineStage& stage;
    Id variable = Id::None; ///< None if the stage lacks it.
    std::string note{};     ///< What to say at the earlier one.
};

/// The finding stands at `later`. Its note shows `earlier`.
Diagnostic mismatch(const MismatchSide& earlier, const MismatchSide& later, std::string message, std::string fix);

} // namespace muster
