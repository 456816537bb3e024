// Modules that are not yet valid Vulkan, and the forms of them that the validator can judge.
#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <set>

namespace muster {

/// Whether it asks for its stage, or has imports or exports.
bool isOpen(const Module& module);

/// A function that could be an entry point, and does nothing.
Id addEmptyKernel(Module& module);

/// Vulkan takes no linkage and wants an entry point, so imports get empty bodies and a library gets an empty kernel.
void closeForVulkan(Module& module);

std::set<Stage> stagesOf(const Module& module);

/// Closed for Vulkan, without the entry points and modes of other stages. `Stage::Unknown` keeps none.
Module closedFor(Stage stage, Module module);

} // namespace muster
