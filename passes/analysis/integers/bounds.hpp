#pragma once

#include "passes/analysis/integers/integers.hpp"
#include "passes/analysis/integers/term_ranges.hpp"

#include <array>
#include <functional>
#include <vector>

namespace muster::analysis {

/// What the integers of a function can be, block by block: from constants, built-ins, arithmetic, loop counters and
/// the branches that guard a block.
///
/// A sweep goes down the dominator tree. What a branch says of a term is pushed on a trail as a block is entered, and
/// popped when its subtree is done. A loop's phis start at their first value, and widen until a sweep confirms them:
///
///     for (i = 0; i < 10; ++i)      sweep 1: i in 0..0, comes back as 1..1, so widen
///                                   sweep 2: i in 0..2^30, 0..9 in the body, comes back as 1..10: confirmed
///                                   last:    i in 0..10
///
/// Ranges can't see that two values move together, so a subtraction is also bounded by its affine sum.
class Bounds {
public:
    /// `workgroup` is null in a stage without workgroups, and `sums` may be.
    Bounds(const Module& source, const Cfg& graph, Terms& numbered, const Workgroup* workgroup, Integers* sums);

    /// Calls `visit(block, mayRun)` for each reachable block. While a block that may run is visited, the queries
    /// answer for it.
    void visitBlocks(const std::function<void(uint32_t block, bool mayRun)>& visit);

    Range of(TermId term) { return refreshed(term, 3); }
    Range of(TermId term, bool isSigned) { return withSign(of(term), wrapWidth(terms[term]), isSigned); }
    /// What holds in every block.
    Range everywhere(TermId term) {
        known(term);
        return base[term];
    }
    /// Whether `term` is less than `limit`, both taken as unsigned.
    bool isBelow(TermId term, TermId limit);

private:
    /// What a definition or a guard says about a term, in the blocks that it dominates.
    struct Knowledge {
        TermId term = 0;
        uint32_t previous = 0; ///< The entry that it hides.
        Range values{};
        TermId limit = 0; ///< The term is at most this one.
        bool isStrict = false;
        bool isSigned = false;
    };
    struct Flow {
        uint32_t from;
        uint32_t to;
        uint32_t phi;
        TermId value;
    };
    struct Phi {
        TermId term;
        uint32_t block;
        Range entering = Range::nothing();
        Range returning = Range::nothing(); ///< Over the back edge.
        Range allowed = Range::nothing();   ///< What this sweep expects over the back edge.
        Range assumed = Range::nothing();
    };

    void findFlows();
    void findCases(uint32_t block);
    void sweep(const std::function<void(uint32_t, bool)>& visit);
    bool enter(uint32_t block);
    void leave(uint32_t block);
    bool widenLoops(bool giveUp);
    bool assumeEdge(uint32_t from, uint32_t to);
    bool assume(TermId condition, bool truth, uint32_t depth);
    bool assumeChoice(const Term& choice, bool truth, uint32_t depth);
    bool assumeLess(TermId a, TermId b, bool isStrict, bool isSigned);
    bool assumeUnequal(TermId a, TermId b);
    void assumeFloatOrder(const Term& comparison, bool truth);
    bool narrow(TermId term, Range values);
    void forgetAfter(size_t size);
    Range known(TermId term);
    Range anywhere(TermId term);
    Range ofAffineSum(TermId term);
    Range ofBuiltIn(BuiltInPart part) const;
    Range refreshed(TermId term, uint32_t depth);
    Range compute(TermId term, uint32_t depth);
    bool isLess(TermId term, TermId limit, bool isStrict);
    bool isAtMostHalf(TermId term, TermId limit);
    bool isLessByOperation(TermId term, TermId limit, bool isStrict);

    const Module& module;
    const Cfg& cfg;
    Terms& terms;
    Integers* integers;
    std::array<uint32_t, 3> groupSize{}; ///< 0 where it is unknown.
    std::array<Id, 3> specializedSize{};
    std::vector<Range> base;      ///< By term: what holds anywhere.
    std::vector<uint32_t> latest; ///< By term, into `trail`; 0 for nothing.
    std::vector<Knowledge> trail;
    std::vector<Phi> phis; ///< By block.
    std::vector<uint32_t> phiStart;
    std::vector<Flow> flows; ///< By source, then target.
    std::vector<uint32_t> flowStart;
    std::vector<Range> cases; ///< By block: the selectors that lead to it.
    std::vector<uint8_t> mayRun;
    uint32_t fuel = 0; ///< Bounds the search of `isBelow`.
};

} // namespace muster::analysis
