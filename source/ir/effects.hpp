#pragma once

#include "ir/facts.hpp"

namespace muster {

/// What an instruction may do in its module: the table's facts, with what types and decorations add to them.
class Effects {
public:
    explicit Effects(const Module& module);

    /// Adds `Convergent` for cooperative matrix values. A volatile access
    /// also `Writes` and `Synchronizes`.
    Fact of(Id inst) const;
    /// It must run even if nothing uses its result. Terminators aren't counted.
    bool hasSideEffects(Id inst) const { return has(of(inst), Fact::Writes | Fact::Synchronizes | Fact::NonSemantic); }
    /// By its memory operands, or by a decoration of the variable or of a member in it.
    bool isVolatileAccess(Id inst) const;

private:
    bool isVolatileMemory(Id pointer) const;

    const Module& module;
    IdSet volatileGlobals; ///< Variables, and types with a volatile member somewhere in them.
    bool hasVolatileGlobals = false;
    bool hasCooperativeMatrices = false;
};

/// Follows access chains and copies to the variable, parameter or other value that a pointer starts from.
Id basePointer(const Module& module, Id pointer);

} // namespace muster
