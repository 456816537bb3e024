#pragma once

#include <muster/reflect.hpp>

#include <cstdint>
#include <span>

namespace muster::reflection {

/// `reflect` for a module that is known to be valid. Throws `Refusal` if its types are nested past the limit.
Reflection describeValidModule(std::span<const uint32_t> spirv);

} // namespace muster::reflection
