#pragma once

#include "ir/facts.hpp"

namespace muster {

/// What an instruction may do in its module: the table's facts, with what types and decorations add to them.
class Effects {
public:
    explicit Effects(const Module& module);

    /// Adds `Convergent` for cooperative matrix values. A volatile access also `Writes` and `Synchronizes`.
    Fact of(Id inst) const;
    /// It must run even if nothing uses its result. Terminators aren't counted.
    bool hasSideEffects(Id inst) const { return has(of(inst), Fact::Writes | Fact::Synchronizes | Fact::NonSemantic); }
    /// By its memory operands, or by a decoration of the variable or of a member in it.
    bool isVolatileAccess(Id inst) const;
    /// Whether the variable, or a member in it, is decorated `Coherent`.
    bool isCoherent(Id pointer) const;
    /// A load or an image instruction that sees others' writes, by that decoration or by its own operands.
    bool isCoherentRead(Id inst) const;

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

/// Whether an OpLoad or an OpStore has any of these memory operands.
inline bool hasMemoryAccess(const Module& module, Id access, spv::MemoryAccessMask wanted) {
    const uint32_t at = module.op(access) == OpLoad ? 1 : 2;
    return at < module.count(access) && (module.literal(access, at) & static_cast<uint32_t>(wanted)) != 0;
}

/// Follows access chains and copies to the variable, parameter or other value that a pointer starts from.
Id basePointer(const Module& module, Id pointer);
/// For an image that was loaded, the pointer that it came through; else the value itself.
Id pointerBehind(const Module& module, Id pointerOrImage);

} // namespace muster
