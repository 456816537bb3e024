// Whether a script gives its shaders all that they use. A driver would answer a lack with garbage or a crash.
#pragma once

#include "device/run/compiled_stage.hpp"

namespace muster::device {

/// Refuses a pipeline that lacks something, or binds it as another kind or too short.
void checkBindings(const Script& script, const Stages& stages);

/// Refuses a draw whose indices lie past the vertex data. It looks at the buffers as they are now.
void checkIndices(const Script& script, const Run& command, uint32_t line);

} // namespace muster::device
