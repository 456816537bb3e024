#pragma once

#include "passes/analysis/control/workgroup.hpp"
#include "passes/plan/conditions/interval.hpp"

#include <functional>

namespace muster::plan {

/// What the integers of a function can be, block by block: from constants, built-ins, arithmetic, loop counters and
/// the branches that guard a block. It sweeps the function a bounded number of times.
class Ranges {
public:
    Ranges(const Module& module, const Cfg& cfg, Terms& terms, const Workgroup* workgroup);

    /// Calls `visit(block, mayRun)` for each reachable block. While a block that may run is visited, the queries
    /// answer for it.
    void visitBlocks(const std::function<void(uint32_t block, bool mayRun)>& visit);

    Interval of(TermId term) { return refreshed(term, 3); }
    Interval of(TermId term, bool isSigned) { return withSign(of(term), wrapWidth(terms[term]), isSigned); }
    /// What holds in every block.
    Interval everywhere(TermId term) {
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
        Interval values{};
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
        Interval entering{1, 0};
        Interval returning{1, 0}; ///< Over the back edge.
        Interval allowed{1, 0};   ///< What this sweep expects over the back edge.
        Interval assumed{1, 0};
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
    bool narrow(TermId term, Interval values);
    void forgetAfter(size_t size);
    Interval known(TermId term);
    Interval anywhere(TermId term);
    Interval ofBuiltIn(BuiltInPart part) const;
    Interval refreshed(TermId term, uint32_t depth);
    Interval compute(TermId term, uint32_t depth);
    bool isLess(TermId term, TermId limit, bool isStrict);
    bool isAtMostHalf(TermId term, TermId limit);
    bool isLessByOperation(TermId term, TermId limit, bool isStrict);

    const Module& module;
    const Cfg& cfg;
    Terms& terms;
    std::array<uint32_t, 3> groupSize{}; ///< 0 where it is unknown.
    std::array<Id, 3> specializedSize{};
    std::vector<Interval> base;   ///< By term: what holds anywhere.
    std::vector<uint32_t> latest; ///< By term, into `trail`; 0 for nothing.
    std::vector<Knowledge> trail;
    std::vector<Phi> phis; ///< By block.
    std::vector<uint32_t> phiStart;
    std::vector<Flow> flows; ///< By source, then target.
    std::vector<uint32_t> flowStart;
    std::vector<Interval> cases; ///< By block: the selectors that lead to it.
    std::vector<uint8_t> mayRun;
    uint32_t fuel = 0; ///< Bounds the search of `isBelow`.
};

} // namespace muster::plan
