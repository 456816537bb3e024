// The forms in which a module and its dependencies are written.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace muster::cli {

enum class Emit : uint8_t { Binary, Assembly, Initializer, Numbers, Header };

/// `variable` names the array of `Emit::Header`; what can't stand in a C name becomes '_'.
std::string encodeModule(std::span<const uint32_t> words, Emit form, const std::string& variable);

/// A rule in the syntax that Make, Ninja and CMake read.
std::string dependencyRule(const std::string& target, std::span<const std::string> dependencies);

/// "a.comp" gives "a.comp.spv", and "a.spv" gives "a.spv".
std::string outputName(const std::string& inputName, Emit form);

} // namespace muster::cli
