#pragma once

#include "driver/project/manifest.hpp"

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace muster::project {

struct Product {
    std::string source;
    std::string output;
    std::string arrayName{}; ///< Set where the name that the output implies is another's too.
};

/// One permutation of one source, or of a pipeline's sources.
struct Step {
    size_t group = 0;
    std::vector<Define> defines;
    std::vector<Product> products;

    const std::string& firstSource() const { return products.front().source; }
    const std::string& firstOutput() const { return products.front().output; }
};

/// Matches the sources, from the current folder, and expands their permutations. `nameOutput` turns "blur.comp" or
/// "blur.comp.TILE_8" into a file's name where the group has no template. Throws `Refusal` if two outputs collide.
///
/// A source may be another step's output. It is matched as planned, and never among `earlierOutputs` on disk, so a
/// build has the same steps whether it starts clean or not.
std::vector<Step> planSteps(const Manifest& manifest, const std::set<std::string>& earlierOutputs,
                            const std::function<std::string(size_t group, const std::string& name)>& nameOutput);

} // namespace muster::project
