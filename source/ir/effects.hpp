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
    /// Whether the variable, or a member in it, is decorated `Coherent`.
    bool isCoherent(Id pointer) const;

private:
    /// The variables that have a decoration, and the types with such a member somewhere in them.
    struct Qualified {
        spv::Decoration kind;
        IdSet globals{0};
        bool isUsed = false;
    };
    void note(Qualified& qualified, Id global);
    bool pointsTo(const Qualified& qualified, Id pointer) const;
    bool isVolatileMemory(Id pointer) const { return pointsTo(volatiles, pointer); }

    const Module& module;
    Qualified volatiles{spv::Decoration::Volatile};
    Qualified coherents{spv::Decoration::Coherent};
    bool hasCooperativeMatrices = false;
};

/// Follows access chains and copies to the variable, parameter or other value that a pointer starts from.
Id basePointer(const Module& module, Id pointer);

} // namespace muster
