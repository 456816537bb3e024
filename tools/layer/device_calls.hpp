#pragma once

#include "tools/layer/objects.hpp"

#include <string_view>

namespace muster::layer {

/// The layer's version of a function of devices or queues. Null for all others, which the loader then leads past it.
PFN_vkVoidFunction deviceHook(const Instance& instance, std::string_view name);

} // namespace muster::layer
