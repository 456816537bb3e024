#pragma once

#include "ir/cfg.hpp"

namespace muster {

/// How one function accesses its variables, as a tree of parts per variable, and what should become of each part.
///
///     light.power = 2;              light            Split
///     light.weights[i] = w;         ├─ power         Value
///     use(light.power);             └─ weights       Memory: the index isn't constant, so the part is pinned
class VariableParts {
public:
    enum class Fate : uint8_t {
        Split,        ///< Its children go their own ways.
        Value,        ///< Becomes an SSA value.
        InsideValue,  ///< Is extracted from such a value.
        Memory,       ///< Stays in a variable.
        InsideMemory, ///< Is reached through such a variable.
    };

    struct Part {
        Id type = Id::None;
        Id variable = Id::None;
        uint32_t parent = 0; ///< Parts are numbered from 1, parents first.
        uint32_t firstChild = 0;
        uint32_t childCount = 0;
        uint32_t owner = 0;     ///< The part around it, or itself, whose fate is `Value` or `Memory`.
        uint32_t wholeCost = 0; ///< How many pieces an access to it, or to a part around it, is cut into.
        uint8_t depth = 0;
        Fate fate = Fate::Value;
        bool pinned = false;
        bool pinnedBelow = false;
        bool storedBelow = false;
    };

    /// What a pointer points to: a part, or one component of a vector or cooperative matrix.
    struct Place {
        uint32_t part = 0;
        Id component = Id::None;
    };
    struct Access {
        Id inst; ///< A load or a store.
        uint32_t block;
        Place place;
    };
    struct Chain {
        Id inst;
        uint32_t from;
        uint32_t to; ///< As far as its indices are constant.
    };
    struct Declaration {
        Id inst; ///< DebugDeclare.
        uint32_t part;
    };

    explicit VariableParts(const Module& source) : module(source), places(source.size()) {}

    /// Forgets the last function.
    void analyze(const Cfg& cfg, bool includePrivates);

    uint32_t indexInParent(uint32_t part) const { return part - parts[parts[part].parent].firstChild; }
    bool staysInMemory(uint32_t part) const {
        return parts[part].fate == Fate::Memory || parts[part].fate == Fate::InsideMemory;
    }

    std::vector<Part> parts;
    std::vector<Access> accesses; ///< In structured order.
    std::vector<Chain> chains;
    /// The OpCopyObjects of tracked pointers, and the OpCopyMemorys through them. The rest holds only if there are
    /// none.
    std::vector<Id> copies;
    std::vector<Declaration> declarations;
    std::vector<Id> debugUsers; ///< The function's debug instructions.

private:
    Place placeOf(Id pointer);
    void setPlace(Id pointer, Place place);
    void scan(Id inst, uint32_t block);
    void scanChain(Id chain, Place base);
    void scanAccess(Id inst, uint32_t block, Place place);
    bool addChildren(uint32_t part);
    void pin(uint32_t part);
    void pinOperands(Id inst, uint32_t from);
    void findDeclarations();
    void decideFates();

    const Module& module;
    IdMap<Place> places;
    std::vector<Id> placed;
    bool withPrivates = false;
};

} // namespace muster
