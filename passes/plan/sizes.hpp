#pragma once

#include "passes/plan/known_constants.hpp"

#include <cstdint>

namespace muster::plan {

/// The bytes that a value of a type takes in one invocation, without padding. Handles and logical pointers take none.
/// Specialization constants count with their defaults, and a cooperative matrix as spread over 32 invocations.
class Sizes {
public:
    Sizes(const Module& source, const KnownConstants& constants) : module(source), known(constants) {}

    /// At most `UINT32_MAX`.
    uint32_t of(Id type);
    /// The value of an integer constant or, unless it is specialized, of a specialization constant; 0 if unknown.
    uint32_t defaultOf(Id constant) const;

private:
    uint64_t bytesOf(Id type) const;

    const Module& module;
    const KnownConstants& known;
    IdSet measured;
    IdMap<uint32_t> bytes;
};

} // namespace muster::plan
