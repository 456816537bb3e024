// Components, fields and elements of values, and where each comes from.
#pragma once

#include "ir/facts.hpp"

#include <unordered_map>

namespace muster::analysis {

/// An interned list of indices into a composite.
enum class Path : uint32_t { Whole };

struct Part {
    Id value = Id::None; ///< None stands for an undefined component.
    Path path = Path::Whole;

    uint64_t key() const { return uint64_t{indexOf(value)} << 32 | static_cast<uint32_t>(path); }
    bool operator==(const Part&) const = default;
};

/// An instruction or an OpSpecConstantOp, seen alike.
class Operation {
public:
    Operation(const Module& source, Id id)
        : op(source.op(id) == OpSpecConstantOp ? source.literal<Op>(id, 0) : source.op(id)), module(source), inst(id),
          first(source.op(id) == OpSpecConstantOp ? 1 : 0) {}

    uint32_t count() const { return module.count(inst) - first; }
    Id arg(uint32_t i) const { return module.arg(inst, first + i); }
    uint32_t literal(uint32_t i) const { return module.literal(inst, first + i); }

    Op op;

private:
    const Module& module;
    Id inst;
    uint32_t first;
};

class Parts {
public:
    explicit Parts(const Module& source);

    Path prepend(uint32_t index, Path rest);
    uint32_t head(Path path) const { return links[static_cast<uint32_t>(path)].index; }
    Path tail(Path path) const { return links[static_cast<uint32_t>(path)].rest; }

    /// The same part of an element-wise operation's operand, or all of a scalar one.
    Part operand(Part result, Id value) const;
    /// The part that this one is a copy of, through one extract, insert, construct, shuffle or copy; or itself.
    Part step(Part part);
    /// As many steps as are cheap, also through phis that merge only other parts of the composite.
    Part resolve(Part part);

private:
    struct Link {
        uint32_t index;
        Path rest;
    };
    Part stepIntoConstruct(Part part, const Operation& construct);
    Part stepIntoInsert(Part part, const Operation& insert) const;
    Part manySteps(Part part);

    const Module& module;
    std::vector<Link> links;
    std::unordered_map<uint64_t, Path> interned;
};

} // namespace muster::analysis
