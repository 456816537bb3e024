// The files that slangc makes of a module: as a C array, and with its debug information apart.
#pragma once

#include "driver/job.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace muster::driver {

/// Each with its path. There are two if the output has a `debugPath`.
std::vector<std::pair<std::string, std::string>> slangcFiles(std::span<const uint32_t> words, const Output& output);

} // namespace muster::driver
