#pragma once

#include "driver/project/manifest.hpp"

namespace muster::project {

/// One output: a permutation of one source.
struct Step {
    size_t group = 0;
    std::string source;
    std::vector<Define> defines;
    std::string output;
};

/// Matches the sources, from the current folder, and expands their permutations. `nameOutput` turns "blur.comp" or
/// "blur.comp.TILE_8" into a file's name where the group has no template. Throws `Refusal` if two outputs collide.
std::vector<Step> planSteps(const Manifest& manifest,
                            const std::function<std::string(size_t group, const std::string& name)>& nameOutput);

} // namespace muster::project
