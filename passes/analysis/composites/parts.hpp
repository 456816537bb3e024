// Components, fields and elements of values, and where each comes from.
//
// A part is a value with a path of indices into it. One step goes back through one instruction that only moves data:
//
//     %v = OpCompositeConstruct %x %y          (%e, whole) -> (%w, [0]) -> (%v, [1]) -> (%y, whole)
//     %w = OpVectorShuffle %v %v 1 0
//     %e = OpCompositeExtract %w 0
#pragma once

#include "ir/views.hpp"

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace muster::analysis {

/// An interned list of indices into a composite.
enum class Path : uint32_t { Whole };

struct Part {
    Id value = Id::None; ///< None stands for an undefined component.
    Path path = Path::Whole;

    uint64_t key() const { return uint64_t{indexOf(value)} << 32 | static_cast<uint32_t>(path); }
    bool operator==(const Part&) const = default;
};

/// An instruction, an OpSpecConstantOp or an OpExtInst, seen alike: an opcode and the operands that it works on.
class Operation {
public:
    Operation(const Module& source, Id id) : op(source.op(id)), module(source), inst(id) {
        if (op == OpSpecConstantOp) {
            op = view::SpecConstantOp{source, id}.opcode();
            first = view::SpecConstantOp::operandsAt;
        } else if (isExtended(op)) {
            first = view::ExtInst::argumentsAt;
        }
    }

    uint32_t count() const { return module.count(inst) - first; }
    /// Where operand `i` stands in the instruction.
    uint32_t positionOf(uint32_t i) const { return first + i; }
    Id arg(uint32_t i) const { return module.arg(inst, first + i); }
    uint32_t literal(uint32_t i) const { return module.literal(inst, first + i); }

    Op op;

private:
    const Module& module;
    Id inst;
    uint32_t first = 0;
};

class Parts {
public:
    explicit Parts(const Module& whole);

    Path prepend(uint32_t index, Path rest = Path::Whole);
    uint32_t head(Path path) const { return links[static_cast<uint32_t>(path)].index; }
    Path tail(Path path) const { return links[static_cast<uint32_t>(path)].rest; }
    Id typeOf(Part part) const;

    /// One component of a vector, or all of any other value.
    Part component(Id value, uint32_t index);
    /// The same part of an element-wise operation's operand, or all of a scalar one.
    Part operand(Part result, Id value) const;
    /// The part that this one is a copy of, through one extract, insert, construct, shuffle or copy; or itself.
    Part step(Part part);
    /// As many steps as are cheap.
    Part source(Part part);
    /// The same, and also through phis that merge only other parts of the composite.
    Part resolve(Part part);

private:
    struct Link {
        uint32_t index;
        Path rest;
    };
    Part stepIntoConstruct(Part part, const Operation& construct);
    Part stepIntoInsert(Part part, const Operation& insert) const;
    Part stepIntoShuffle(Part part, const Operation& shuffle);
    Part stepByDynamicIndex(Part part);

    const Module& module;
    std::vector<Link> links;
    std::unordered_map<uint64_t, Path> interned;
};

} // namespace muster::analysis
