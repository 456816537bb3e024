#pragma once

#include <muster/muster.hpp>

namespace muster::frontend {

struct Translation {
    std::vector<uint32_t> words; ///< In host byte order; empty if `diagnostics` holds an error.
    std::vector<std::string> dependencies;
    std::vector<Diagnostic> diagnostics;
    /// Compiled from source just now. Such a module needs no validation on the way in, and has `OpLine`s for
    /// diagnostics even without `Options::debugInfo`.
    bool fromSource = false;
};

enum class Role : uint8_t { Shader, Library };

/// Turns one input into SPIR-V, with its calls intact. Throws `Refusal` if the input can't be read.
Translation translate(const Source& source, const Options& options, Role role);

} // namespace muster::frontend
