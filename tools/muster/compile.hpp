#pragma once

#include "tools/muster/inputs.hpp"
#include "tools/muster/outputs.hpp"

namespace muster::cli {

/// What decides the bytes of an output, for `muster compile` and `muster build` alike.
struct ModuleSettings : InputSettings {
    std::optional<Emit> emit;
    std::string variable;
    std::string baseline;

    /// For outputs that muster names.
    Emit form() const { return variable.empty() ? emit.value_or(Emit::Binary) : Emit::Header; }

    /// Unless a flag says otherwise, the output's extension decides its form.
    std::string encode(std::span<const uint32_t> words, const std::string& outputPath) const;
};

/// Adds the input flags too.
void addModuleFlags(Command& command, ModuleSettings& settings);

} // namespace muster::cli
