// Who touches which element of shared memory between two barriers, in one run of one workgroup. `inspect` draws it.
#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace muster::races {

struct Touch {
    enum Kind : uint8_t { Read, Atomic, Write, Collision }; ///< In a picture, each hides those before it.
    uint32_t offset = 0;                                    ///< Of one scalar, in bytes.
    uint32_t invocation = 0;
    Kind kind = Read;
    auto operator<=>(const Touch&) const = default;
};

struct Stretch {
    Id after = Id::None;                      ///< The barrier that begins it; None for the first.
    Id before = Id::None;                     ///< The one that ends it; None for the last.
    std::map<Id, std::vector<Touch>> touches; ///< By variable, and sorted.
    std::string collision;                    ///< The first, in words; empty if there is none.
    uint32_t repeats = 1;                     ///< How often the run had these very touches.
};

struct SharedVariable {
    std::string name;
    std::string first, last; ///< The lowest and the highest element that the run touches.
    uint32_t begin = UINT32_MAX, end = 0, scalarBytes = 8;
};

struct TracedRun {
    uint32_t invocations = 0;
    std::string inputs; ///< Such as "with count = 37"; empty if none matter.
    std::map<Id, SharedVariable> variables;
    std::vector<Stretch> stretches; ///< Empty if the entry point has no shared memory, or can't be run.
    bool isCut = false;             ///< The run, or the list, ends before the shader does.
};

/// Of the runs that it tries, it takes one that shows a race, if there is one. The module is inlined and in SSA form.
TracedRun traceSharedMemory(const Module& module, Id entryPoint, const Assumptions& stated);

} // namespace muster::races
