// The part of a kernel that decides who touches which element of shared memory, and when. The proof runs only that.
#pragma once

#include "passes/check/witness/kernel.hpp"

#include <cstdint>
#include <vector>

namespace muster::races {

class Slice {
public:
    explicit Slice(const Kernel& source);

    struct Block {
        std::vector<Id> instructions; ///< Without phis and the terminator.
        /// The values that each edge brings: the phis and, after a loop, what the loop made that is used later.
        std::vector<Id> carried;
        bool isLive = false; ///< Of a header. If not, nothing in its construct matters, and a run skips it.
    };
    const Block& operator[](uint32_t block) const { return blocks[block]; }
    /// No block from here on can race.
    uint32_t end() const { return lastBlock; }

    bool needsValue(Id inst) const { return values.contains(inst); }
    /// False for a read that barriers part from every write to its variable, on every path.
    bool mayRace(const Access& access) const { return racers[&access - kernel.accesses.data()]; }
    bool usesSubgroups() const { return hasSubgroupUse; }

private:
    void findRacers();
    void findEscapes();
    void needInstruction(Id inst);
    void needValue(Id value, uint32_t user);
    void needAddress(const Access& access);
    void needOperands(Id inst);
    void needStoresTo(Id variable);
    void needBlock(uint32_t block);
    void needConstruct(uint32_t header);

    const Kernel& kernel;
    const Module& module;
    const Cfg& cfg;
    std::vector<Block> blocks;
    std::vector<bool> racers;
    IdSet instructions, values, storedVariables;
    /// By header: the branches directly in its construct, and the constructs from which an edge escapes to it.
    std::vector<std::vector<uint32_t>> branches, escapes;
    std::vector<Id> openValues;
    std::vector<uint32_t> openConstructs;
    uint32_t lastBlock = 0;
    bool hasSubgroupUse = false;
};

} // namespace muster::races
