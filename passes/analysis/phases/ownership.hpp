// Whether each workgroup keeps to locations of its own.
//
// No barrier holds back another workgroup, so a load from a buffer can only be settled if no other workgroup writes
// there. That depends on the dispatch and on its data, so it is assumed, but only where the code bears it out. The load
// and the write must share the part of their address that comes from the workgroup, that part must tell the workgroups
// apart, and what they add to it must not reach a neighbour's part:
//
//     load             write
//     ready[g]         ready[g]          stands
//     data[64 * g]     data[64 * g + l]  stands if l is in 0..63
//     data[n * g]      data[n * g + i]   stands: i is taken to be below the pitch n, which only the host knows
//     ready[g - 1]     ready[g]          the neighbour writes it
//     ready[g / 2]     ready[g / 2]      two workgroups share it
//     ready[g.x]       ready[g.x]        a column of workgroups shares it, if the shader uses g.y
#pragma once

#include "passes/analysis/phases/write_tree.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace muster::analysis {

class Ownership {
public:
    Ownership(const Module& source, const Cfg& graph, Parts& valueParts, Integers& numbers, Memory& accesses)
        : module(source), cfg(graph), parts(valueParts), integers(numbers), memory(accesses) {}

    bool dependsOnWorkgroup(const Located& access);
    /// Whether the assumption stands for a load and a write that may alias.
    bool keepsApart(const Located& read, const Located& write);

private:
    /// What a value keeps of the workgroup's id. A quotient keeps its high part and a remainder its low part, so the
    /// two together tell the workgroups apart again.
    struct Provenance {
        uint32_t highAxes = 0;
        uint32_t lowAxes = 0;
        uint64_t shape = 0;  ///< Equal for values that are computed alike.
        bool isFixed = true; ///< It is the same all over the dispatch.

        bool isOwn() const { return (highAxes | lowAxes) != 0; }
        void include(const Provenance& other);
    };
    /// The addends of an index that are multiples of one pitch: a product of fixed values, or 1.
    struct Digit {
        struct Own {
            Provenance provenance;
            Addend addend;
            Range values;
        };
        std::vector<Own> own{};
        Range rest{0, 0};
        bool countsWorkgroups = false; ///< The pitch is a multiple of the number of workgroups.
    };

    Provenance ofSum(const Sum& sum);
    Provenance ofPart(Part part) { return ofSum(integers.sumOf(part)); }
    Provenance ofSymbol(uint32_t symbol);
    Provenance ofValue(Part part);
    Provenance ofRead(Part part, Id target);
    Provenance ofAddress(const Located& access);
    std::map<uint64_t, Digit> digitsOf(const Sum& index, uint32_t block);
    Range restOf(const Located& access, size_t level, const std::vector<Addend>& shared);
    Provenance sharedPart(const Located& read, const Located& write, size_t level);
    bool haveOneAddress(const Located& read, const Located& write);
    uint32_t blockOf(const Located& access) const { return memory.events()[access.event].block; }

    const Module& module;
    const Cfg& cfg;
    Parts& parts;
    Integers& integers;
    Memory& memory;
    std::optional<uint32_t> usedAxes;
    std::unordered_map<uint32_t, Provenance> known; ///< By symbol.
    std::unordered_map<Id, uint32_t> writeCounts;   ///< By variable; filled when it is first needed.
    uint32_t depth = 0;
};

} // namespace muster::analysis
