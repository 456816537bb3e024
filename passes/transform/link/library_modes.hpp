// Execution modes belong to entry points, and a library has none. So the modes that give its code its meaning, such
// as float controls, go with its functions, and on to each entry point that reaches one of them.
#pragma once

#include "ir/library_notes.hpp"
#include "passes/transform/link/link_input.hpp"

#include <set>
#include <span>
#include <vector>

namespace muster {

class LibraryModes {
public:
    /// Reads the libraries' modes, so it must come before their entry points are erased.
    LibraryModes(Module& target, std::span<const LinkInput> inputs, std::span<const LibraryNote> notes);

    /// Once imports are resolved: gives each entry point its modes, or stores those of each export as notes. Throws
    /// `incompatible-inputs` where two contradict each other.
    void handOn();

private:
    using Mode = std::vector<uint32_t>; ///< The mode's number, and then the values of its parameters.
    void giveTo(Id entryPoint, const Mode& mode, Id function);

    Module& module;
    IdMap<std::set<Mode>> modesOfFunction;
    bool hasAny = false;
};

} // namespace muster
