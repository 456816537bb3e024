#pragma once

#include "generator/random_shader.hpp"

#include <muster/muster.hpp>

namespace muster::random {

struct Failure {
    std::string kind{}; ///< What must stay the same while the shader shrinks; empty if nothing failed.
    std::string detail{};
    std::vector<Level> levels{}; ///< Those that it takes to see the failure again.
};

/// One random shader, and the way in which it is compiled, which varies with the seed too.
struct Trial {
    Trial(uint64_t seed, unsigned size);

    /// The module that muster starts from; empty if the front end refuses the text.
    std::vector<uint32_t> input(const std::string& text) const;
    /// Compiles `text` at each level, validates the output, and compares its results with the input's, on
    /// lavapipe and on the reference device.
    Failure run(const std::string& text, const std::vector<Level>& levels) const;
    std::string describe() const;

    Shader shader;
    bool debugInfo;
    bool freezeSpecValues; ///< At -O.
    /// spirv-opt's passes that give the input a form that glslang never does: phis, merged blocks, selects.
    std::vector<std::string> reshaping;
};

} // namespace muster::random
