// What an engine must know to make a pipeline from a module. docs/reflection.md describes the format.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace muster {

/// JSON for each entry point of a valid module. Throws `Refusal` if its types are nested past the limit.
std::string reflectAsJson(std::span<const uint32_t> spirv, const std::string& path);

} // namespace muster
