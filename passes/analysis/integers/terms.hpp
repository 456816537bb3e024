#pragma once

#include "ir/cfg.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/memory/access_path.hpp"

#include <array>
#include <functional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace muster::analysis {

using TermId = uint32_t; ///< 0 is none.

/// Over what a term has one value, from the start of the dispatch to its end.
enum class Fixed : uint8_t { Dispatch, Workgroup, Never };

/// One scalar, or one value that isn't taken apart.
///
/// Besides element-wise opcodes, `op` is OpConstant, OpCompositeExtract for part [1] of [0], OpArrayLength, OpPhi, or
/// OpNop for a value of which nothing is known. Of the integer comparisons only less-than and equality occur.
struct Term {
    Op op = OpNop;
    uint8_t width = 0; ///< 0 unless it is a boolean, an integer or a 32-bit float.
    bool isFloat = false;
    /// A phi has those of the OpSelect that it equals; in a loop header, none, its first value and its next one.
    std::array<TermId, 3> operands{};
    uint64_t bits = 0; ///< A constant's bits, an OpExtInst's opcode, the member of an OpArrayLength, or else the `Id`.
    Fixed fixed = Fixed::Never;

    bool operator==(const Term&) const = default;
};

struct BuiltInPart {
    spv::BuiltIn builtIn = spv::BuiltIn::Max;
    uint32_t component = 0;
};

/// Value numbering. A function's values are taken apart into scalars, and those that must be equal get one number: an
/// expression that is written twice, two loads from memory that nothing writes, a component however it is reached. A
/// guard on one of them then holds for all.
class Terms {
public:
    /// `folded` has the constant that a value equals, if any.
    Terms(const Module& module, const IdMap<Id>& folded);

    /// Forgets the function before. `isUnchanging` tells the loads that give the same whenever they run.
    void number(const Cfg& cfg, std::function<bool(Id load)> isUnchanging);

    size_t size() const { return terms.size(); }
    const Term& operator[](TermId term) const { return terms[term]; }
    /// A scalar has the same term in every lane.
    TermId of(Id value, uint32_t lane = 0);
    /// The length of the array that the first `steps` indices lead to; 0 if it can't be asked for.
    TermId lengthOf(const AccessPath& path, size_t steps);
    BuiltInPart builtInOf(TermId term) const;
    /// For a subtraction, an instruction that computes it, and the lane.
    std::pair<Id, uint32_t> subtractionBehind(TermId term) const {
        const auto found = subtractions.find(term);
        return found != subtractions.end() ? found->second : std::pair(Id::None, 0U);
    }
    /// The terms that a block's instructions compute, in order; not its phis.
    std::span<const TermId> computedIn(uint32_t block) const {
        return {computed.data() + computedStart[block], computed.data() + computedStart[block + 1]};
    }

private:
    TermId intern(Term term);
    Term shaped(Op op, Id type) const;
    TermId constant(Id type, uint64_t bits);
    TermId indexConstant(uint64_t index);
    TermId ofPart(Part wanted);
    TermId part(TermId whole, TermId index, Id type);
    TermId place(const AccessPath& path, size_t steps);
    TermId operation(Op op, GLSLstd450 extended, Id type, std::array<TermId, 3> operands);
    bool isTracked(Id type) const;
    void assign(Id value, std::span<const TermId> list);
    void assignParts(Id value, TermId whole);
    void assignUnknown(Id value);
    void defineGlobal(Id global);
    bool define(Id inst);
    bool defineMove(Id inst);
    bool defineElementWise(Id inst, const Operation& computation);
    bool defineLoad(Id inst);
    void connectPhi(const Cfg& cfg, uint32_t block, Id inst);

    const Module& module;
    Parts parts;
    std::function<bool(Id)> loadsUnchanging;
    const IdMap<Id>& folded;
    bool tracksFloats = false; ///< They matter to `pow` alone.
    std::vector<Term> terms;
    std::vector<TermId> table;
    IdMap<uint32_t> firstLane; ///< Into `lanes`; 0 if the value has none yet.
    std::vector<TermId> lanes;
    std::vector<Id> numbered;
    std::vector<TermId> computed;
    std::vector<uint32_t> computedStart;
    std::unordered_map<TermId, std::pair<Id, uint32_t>> subtractions;
    AccessPath scratch;
};

} // namespace muster::analysis
