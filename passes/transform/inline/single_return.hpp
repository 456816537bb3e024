#pragma once

#include "ir/module.hpp"

namespace muster {

/// Leaves a pruned function with at most one return, outside every construct, so that it can be pasted into a caller.
///
///     for (…) { if (c) return a; }          switch (0) { default:
///     return b;                       ─►        for (…) { if (c) { result = a; returned = true; break; } }
///                                               if (returned) break;
///                                               result = b; break; }
///                                           return result;
///
/// The switch's merge block stands for the call's return: it is where invocations meet again. `result` and `returned`
/// are variables, and so are the values whose definition no longer dominates a use; `promoteVariables` follows.
void makeSingleReturn(Module& module, Id function);

/// What that needs. False if its returns choose between images or samplers, which can pass through neither a phi nor a
/// variable.
bool canMakeSingleReturn(const Module& module, Id function);

} // namespace muster
