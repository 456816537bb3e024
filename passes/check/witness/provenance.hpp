// Where each value comes from. A witness may choose inputs to reach an access, but not to aim it, so the judge of a
// witness has to know which addresses and conditions the inputs have a say in.
#pragma once

#include "passes/check/witness/kernel.hpp"

#include <cstdint>
#include <vector>

namespace muster::races {

enum Source : uint8_t {
    FromHost = 1,     ///< An input that a workgroup has one of: a push constant, a length, a count in a buffer.
    FromData = 2,     ///< An input that it has many of, such as each invocation's element.
    FromCounting = 4, ///< How many invocations passed a test of inputs, as an atomic counter has it.
    // A load from an input passes on none of the following.
    FromLocalId = 8,
    FromGroupId = 16,
    FromTurn = 32,
};
constexpr uint8_t fromInput = FromHost | FromData | FromCounting;

class Provenance {
public:
    explicit Provenance(const Kernel& source);

    uint8_t of(Id value) const { return sources.get(value); }
    /// As a block sees it: what a loop leaves behind also depends on when it ended.
    uint8_t ofUse(Id value, uint32_t user) const;
    uint8_t ofAddress(const Access& access) const;
    /// Of all the conditions that decide whether a block runs, and how often.
    uint8_t ofControl(uint32_t block) const { return controlSources[block]; }
    /// Whether what an instruction reads from outside is `FromHost`, as opposed to `FromData`.
    bool readsFromHost(Id inst) const;

    /// A branch that decides whether a block runs.
    struct Control {
        uint32_t branch;
        uint32_t side; ///< The successor that leads to it; `Cfg::none` for a test that ends a loop around it.
    };
    /// Directly, or by deciding whether another one of them runs.
    std::vector<Control> controlsOf(uint32_t block) const;
    Id conditionOf(uint32_t branch) const;
    /// Of the conditions on which a loop ends.
    uint8_t ofExits(uint32_t loop) const;

    /// The instructions that read the inputs which these values depend on, through memory and branches too.
    /// With `includesData`, all that a run needs to be repeated, and not just what the host chooses.
    std::vector<Id> inputsBehind(std::vector<Id> values, bool includesData = false) const;
    /// The headers of the loops whose turns make these values grow. A remainder by a constant doesn't grow.
    std::vector<uint32_t> countersBehind(std::vector<Id> values) const;
    /// Whether they come from a sum of two terms that both depend on the workgroup's id, as a flattened id does.
    bool joinsAxes(std::vector<Id> values) const;

private:
    void findControls();
    bool update(Id inst, uint32_t block);
    uint8_t ofRead(Id inst, uint32_t block) const;
    uint8_t ofBuiltIn(Id variable) const;
    /// The branches that choose between the edges into a block.
    std::vector<uint32_t> choosersOf(uint32_t block) const;

    const Kernel& kernel;
    const Module& module;
    const Cfg& cfg;
    IdMap<uint8_t> sources;
    std::vector<uint8_t> controlSources, stored; ///< By block, and by region.
    std::vector<uint32_t> joins;                 ///< By block: the first that every path from it goes through.
    std::vector<std::vector<Control>> directControls;
    std::vector<std::vector<uint32_t>> exitTests; ///< By header.
};

} // namespace muster::races
