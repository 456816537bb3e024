// A source is compiled as a library by giving it an empty entry point: that is where both front ends put the
// initializers of globals. passes/transform/link/linkage.cpp takes it from there.
#pragma once

#include <muster/muster.hpp>

namespace muster::frontend {

constexpr const char* libraryEntryName = "muster_initialize";

/// Moves a `main` of the library's own out of the way.
constexpr std::string_view glslLibraryPreamble = "#define main muster_main\n";

/// What is appended to the library's text.
constexpr std::string_view libraryEntryPoint(Language language) {
    if (language == Language::Glsl) return "\n#undef main\nvoid main() {}\n";
    if (language == Language::SpirvAssembly) return "";
    // The odd size shows where Slang gives it to the library's WorkgroupSize().
    return "\n[shader(\"compute\")] [numthreads(1021, 1, 1)] void muster_initialize() {}\n";
}

} // namespace muster::frontend
