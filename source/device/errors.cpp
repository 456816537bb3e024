#include "device/errors.hpp"

#include <fmt/format.h>

namespace muster::device {

void requireWithinLimit(uint64_t value, uint64_t limit, const char* name) {
    if (value > limit) throw Unsupported(fmt::format("a {} of {} (it has {})", name, value, limit));
}

} // namespace muster::device
