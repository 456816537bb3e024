#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <string_view>

namespace muster {

/// Erases the entry points that a pipeline with this name and stage doesn't use; linking then drops their code. An
/// unknown stage stands for all. Does nothing unless some entry point fits. Returns whether it erased any.
bool pickEntryPoint(Module& module, std::string_view name, Stage stage);

} // namespace muster
