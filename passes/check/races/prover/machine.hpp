// Runs a workgroup in lanes, as the executor does, but with unknown inputs.
//
// Blocks run once each, in structured order. A branch on an unknown takes both ways: each lane carries a guard, which
// says for which inputs it is in the block. Where ways join, the guards are joined and the values are chosen by them.
#pragma once

#include "passes/analysis/layout/layout.hpp"
#include "passes/check/races/prover/pending.hpp"
#include "passes/check/races/prover/prove.hpp"
#include "passes/execute/spec_constant_values.hpp"

#include "ir/effects.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace muster::races {

/// One scalar in every lane. A single term stands for all of them.
struct Lanes {
    std::vector<Term> terms;

    bool isSame() const { return terms.size() == 1; }
    const Term& operator[](size_t lane) const { return terms[isSame() ? 0 : lane]; }
};
/// The scalars of a value, in order. A handle, a pointer or a long array counts as one.
using Value = std::vector<Lanes>;

class Machine {
public:
    Machine(const Kernel& source, const Slice& part, const Setting& chosen, const UniformBranches& uniformBranches,
            Budget& steps);
    void run(Proof& result);

private:
    /// The lanes that have come to a block, and what they bring for its `Slice::Block::carried`.
    struct Arrival {
        Mask guards; ///< Empty if none has.
        std::vector<Value> values;
    };
    struct Variable {
        Value value;
        std::vector<Mask> isSet; ///< For each scalar, the guards under which `value` is right.
    };
    /// What a region of shared memory holds is a function of `contents`, which every write replaces.
    struct Region {
        Term contents{};
        Term resets{}; ///< The same for writes other than atomic additions.
    };
    /// In bytes: the offset, plus each index times its stride.
    struct Address {
        struct Step {
            const Lanes* index;
            int64_t stride;
            uint64_t length;
        };
        uint64_t offset = 0;
        std::vector<Step> steps;
    };
    class Loop;

    // control.cpp
    void runBlocks(uint32_t first, uint32_t end);
    void runBlock(uint32_t block);
    void branch(uint32_t block);
    Lanes selectorOf(uint32_t block);
    void enter(uint32_t from, uint32_t to, const Mask& guards);
    Lanes join(const Mask& earlier, const Lanes& old, const Mask& added, const Lanes& value);

    // loops.cpp
    void runLoop(uint32_t header);

    // values.cpp
    const std::vector<uint8_t>& widthsOf(Id type);
    std::optional<uint32_t> positionOf(Id type, uint64_t index);
    const Value& valueOf(Id id);
    const Lanes& scalarOf(Id id) { return valueOf(id)[0]; }
    Value constant(Id id);
    Value unknown(Id type, bool isPrivate);
    Value compute(Id inst);
    Value elementWise(Id inst);
    std::optional<Value> rearrange(Id inst);
    Value functionOf(uint64_t name, Id type, const std::vector<const Lanes*>& operands);
    Value subgroupOperation(Id inst);
    Lanes elect();

    // memory.cpp
    Value load(Id inst);
    std::optional<Value> builtIn(spv::BuiltIn which);
    std::optional<uint32_t> placeIn(const analysis::AccessPath& path, size_t lane, Id type);
    Variable* localAt(Id variable);
    Value loadLocal(const analysis::AccessPath& path, Id type);
    void storeLocal(const Access& access);
    Value atomic(Id inst);
    void forgetContents(const Access& write);
    void touch(const Access& access);
    bool addTouch(PendingAccesses::Batch& batch, const Address& address, uint32_t lane);
    void touchMatrix(PendingAccesses::Batch& batch, const Access& access, const Address& address, uint64_t bytes);
    const Layout& layoutOf(Id variable) const;

    /// The lanes that aren't active get another's term, which keeps a value the same in all wherever it can be.
    template <class Compute>
    Lanes eachLane(const Mask& guards, Compute&& termOf) {
        budget.spend(3 * guards.size());
        Lanes lanes{std::vector<Term>(guards.size())};
        std::optional<Term> first;
        bool isSame = true;
        for (size_t lane = 0; lane < guards.size(); ++lane) {
            if (guards[lane] == Guard::Never) continue;
            lanes.terms[lane] = termOf(lane);
            if (!first) first = lanes.terms[lane];
            isSame &= lanes.terms[lane] == *first;
        }
        for (size_t lane = 0; lane < guards.size(); ++lane)
            if (guards[lane] == Guard::Never) lanes.terms[lane] = *first;
        if (isSame) lanes.terms = {*first};
        return lanes;
    }
    static bool isEmpty(const Mask& guards) {
        return std::ranges::all_of(guards, [](Guard guard) { return guard == Guard::Never; });
    }

    const Kernel& kernel;
    const Module& module;
    const Cfg& cfg;
    const Slice& slice;
    const Setting& setting;
    const UniformBranches& isUniform;
    uint32_t laneCount;
    SpecConstantValues constants;
    Layout explicitLayout, naturalLayout;
    Effects effects;

    Budget& budget;
    Guards conditions;
    Terms terms;
    PendingAccesses pending;
    Proof* proof = nullptr;

    Mask active;
    std::vector<Arrival> arrivals;
    IdMap<Value> values;
    std::map<Id, std::vector<uint8_t>> widths;
    std::map<Id, Variable> locals;
    std::map<spv::BuiltIn, Value> builtIns;
    std::vector<Region> regions;
    std::map<std::pair<uint64_t, uint32_t>, Term> agreedSelectors;

    /// Inside a turn that stands for a different turn in each lane, every new unknown is private.
    bool areTurnsPrivate = false;
    /// Some loop around the block has gone round on a condition that isn't known.
    bool isPastUnknownTurn = false;
    bool isSkipping = false; ///< The block runs in a turn that stands for many.
    /// Some lanes may have left in a skipped turn, though their guards say that they are here. An access of theirs too
    /// many does no harm, but nothing may rest on their presence.
    bool mayLanesBeAbsent = false;
    std::vector<bool> hasDecidedExit; ///< By header: whether a test for leaving was decided in this turn.
    uint32_t loopDepth = 0;
    /// What has failed to hold for a loop's variable before, by phi and scalar. See loops.cpp.
    std::map<std::pair<Id, size_t>, uint8_t> refutedGuesses;
};

} // namespace muster::races
