// Proves that no input makes a kernel race in shared memory. docs/races.md says how.
#pragma once

#include "passes/check/races/prover/slice.hpp"
#include "passes/check/witness/kernel.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace muster::races {

struct Proof {
    /// The pairs of instructions that may race, the earlier first, and whether their addresses depend on inputs.
    std::map<std::pair<Id, Id>, bool> openPairs{};
    const char* gaveUp = nullptr; ///< Why the run didn't get to the end, if it didn't.
    /// The bytes of its variable that each store may write, for some input. Complete unless it gave up.
    std::map<Id, std::vector<bool>> mayWrite{};
    bool reliesOnFewTurns = false;
    bool reliesOnSeparateBindings = false;
    bool reliesOnTickets = false;
    bool reliesOnReconvergence = false;

    bool holds() const { return gaveUp == nullptr && openPairs.empty(); }
    bool mayWriteAt(Id store, uint64_t offset) const {
        const auto bytes = mayWrite.find(store);
        return gaveUp != nullptr || (bytes != mayWrite.end() && offset < bytes->second.size() && bytes->second[offset]);
    }
};

/// Whether the whole workgroup comes to a block's branch together and takes it the same way.
using UniformBranches = std::function<bool(uint32_t block)>;

/// It takes for granted that all invocations reach each workgroup barrier together. It spends from `steps`.
Proof prove(const Kernel& kernel, const Slice& slice, const Setting& setting, const UniformBranches& isUniform,
            uint64_t& steps);

} // namespace muster::races
