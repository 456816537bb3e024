#pragma once

#include <cstdint>
#include <span>

namespace muster::driver {

/// Whether the second module does what the first does, but for barriers. Names, lines and the order of ids don't count.
bool differsOnlyInBarriers(std::span<const uint32_t> before, std::span<const uint32_t> after);

} // namespace muster::driver
