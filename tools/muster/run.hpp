// `muster run`, and the same service for a layer that was turned on some other way.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace muster::cli {

/// For the command lines that the layer and its helpers start muster with, returns the exit code. Otherwise nothing.
std::optional<int> runIfForLayer(const std::vector<std::string>& words);

/// What vkconfig, vk_layer_settings.txt and the environment say to the layer, as flags of `muster run`.
std::vector<std::string> flagsFromLayerSettings();

} // namespace muster::cli
