#pragma once

#include <cstdint>
#include <vector>

namespace muster::frontend {

/// Mends what Slang emits for ordinary HLSL, and Vulkan forbids:
///
/// - Interpolation on a vertex input or a fragment output, as when one struct serves two stages. It means nothing
///   there, and goes.
/// - Equal spacing on every domain shader, whatever its hull shader says. HLSL leaves the spacing to the hull shader,
///   and Vulkan takes it from whichever stage states one, with equal spacing as the default. So it goes too.
void repairSlangModule(std::vector<uint32_t>& words);

/// From SPIR-V 1.4 an entry point lists the resources that it has. Slang leaves out those that -preserve-params keeps.
void listUnusedResources(std::vector<uint32_t>& words);

} // namespace muster::frontend
