#pragma once

#include "ir/module.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace muster::analysis {

/// A pointer as its base and the indices of all the access chains on the way, outermost first.
struct AccessPath {
    AccessPath() = default;
    AccessPath(const Module& module, Id pointer) { trace(module, pointer); }

    Id base = Id::None; ///< A variable, or the first pointer that is neither a plain access chain nor a copy.
    std::vector<Id> indices;

    /// Starts again from another pointer, without allocating.
    void trace(const Module& module, Id pointer);
    /// The type that the first `steps` indices lead to.
    Id typeAfter(const Module& module, size_t steps) const;
    /// As in the source, such as "lights.list[].colour", for the first `steps` indices.
    std::string describe(const Module& module, size_t steps) const;
};

/// An index is signed whatever its type, so a 16-bit 0xFFFF is -1.
std::optional<int64_t> constantIndex(const Module& module, Id index);
/// The type that one index of an access chain selects in `type`.
Id indexedType(const Module& module, Id type, Id index);

/// True if an instruction may touch the memory that its pointer operands point to.
bool dereferences(const Module& module, Id inst);

/// Its own name, or else that of its block or built-in; else empty.
std::string displayName(const Module& module, Id variable);

} // namespace muster::analysis
