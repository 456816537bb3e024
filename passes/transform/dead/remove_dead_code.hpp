#pragma once

#include "ir/module.hpp"

namespace muster {

/// What stays though nothing uses it, because the application can see it.
struct Preserved {
    bool bindings = true;
    bool interface = true; ///< Inputs, and every variable but a private one that an entry point lists.
    bool specConstants = true;
    bool outputs = true; ///< Even those that nothing writes, since the next stage may declare them.
};

/// Removes the instructions, selections and loops of each function that have no effect.
void removeDeadInstructions(Module& module);
void removeDeadInstructions(Module& module, std::span<const Id> functions);

/// Removes the functions that no entry point or export reaches.
void removeDeadFunctions(Module& module);

/// Removes dead functions, then the globals that nothing uses, and brings the
/// entry points' lists of variables up to date: it adds what is used, and drops what is neither used nor preserved.
void removeDeadGlobals(Module& module, Preserved preserved);

} // namespace muster
