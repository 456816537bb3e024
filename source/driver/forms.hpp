// The forms in which a module and its dependencies are written.
#pragma once

#include "driver/job.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace muster::driver {

/// The bytes of an output that holds the module.
std::string encodeModule(std::span<const uint32_t> words, const Output& output);

/// In the syntax that Make, Ninja and CMake read.
std::string dependencyRules(const Depfile& depfile, std::span<const std::string> dependencies);

/// "a.comp" gives "a.comp.spv", and "a.spv" gives "a.spv".
std::string outputName(const std::string& inputName, Form form);

/// What can't stand in a C name becomes '_'.
std::string cIdentifier(std::string name);

} // namespace muster::driver
