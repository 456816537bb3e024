// Where each access of an inlined entry point goes.
#pragma once

#include "ir/cfg.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/memory/aliasing.hpp"

#include <cstdint>
#include <vector>

namespace muster::analysis {

struct Index {
    static constexpr uint32_t any = UINT32_MAX;
    uint32_t constant = any;
    Part value{}; ///< If it is not a constant, and is known.

    bool operator==(const Index&) const = default;
};

struct Place {
    Space space = Space::Other;
    Id root = Id::None;           ///< A variable, or a pointer from elsewhere. None: anywhere in the space.
    std::vector<Index> indices{}; ///< Fields and elements; then an image's coordinates.
    bool isExact = true;          ///< False if the access is somewhere within it.

    uint32_t field() const { return indices.empty() ? Index::any : indices[0].constant; }
};

class Memory {
public:
    Memory(const Module& source, const Cfg& cfg, Parts& valueParts);

    struct Event {
        enum Kind : uint8_t { Read, Write, Barrier };
        Kind kind;
        Space space;
        uint32_t block;
        Id inst;
        Id through = Id::None; ///< The instruction that makes the access: `inst`, or one in a function that it names.
        Id target = Id::None;  ///< Its pointer or image; None for an opaque instruction.
    };
    /// Accesses that may meet a write, and control and memory barriers; in the order of the blocks.
    const std::vector<Event>& events() const { return list; }
    uint32_t firstEventIn(uint32_t block) const { return starts[block]; }
    /// The index of an access's first event; of the following one if it has none.
    uint32_t eventOf(Id inst) const { return firstEvents.get(inst); }

    Place placeOf(const Event& event);

private:
    void addEvents(Id inst, Id through, uint32_t block);
    void addCalleeEvents(Id inst, uint32_t block);

    const Module& module;
    Parts& parts;
    std::vector<Event> list;
    std::vector<uint32_t> starts;
    IdMap<uint32_t> firstEvents;
};

/// The pointer or image that a load, an atomic, a copy or an image instruction reads; else None.
Id readTarget(const Module& module, Id inst);
/// Where an instruction accesses its pointer or image.
Place placeOf(const Module& module, Parts& parts, Id inst, Id target);
/// Whether the variable, or a member on the way to the place, has a decoration such as `NonWritable`.
bool isDeclared(const Module& module, const Place& place, spv::Decoration kind);

} // namespace muster::analysis
