#pragma once

#include "passes/plan/plan.hpp"
#include "tests/random/generator/random_shader.hpp"

#include <map>

namespace muster::test {

using Words = std::vector<uint32_t>;

/// The module that `muster inspect` plans. Throws if the shader is refused.
Module flattened(const Source& source, Level level = Level::O1, const std::string& targetEnv = "");
Module flattened(const random::Shader& shader, Level level = Level::O1);
/// The last passes, the writer and the validator. Throws if the result is invalid.
Words finished(Module& module, const std::string& targetEnv);

/// The buffers after a dispatch on lavapipe, and an instrumented module's report if it has one.
std::map<uint32_t, Words> resultsOf(const Words& spirv, const random::Shader& shader);

/// So many, unless MUSTER_SEEDS asks for another number.
uint64_t seedCount(uint64_t usual);

} // namespace muster::test
