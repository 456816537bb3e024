// A check only reads. Where it wants to see a module with some values made constant, the pipeline makes that copy.
#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace muster {

struct Specialization {
    struct Known {
        Id value; ///< A scalar instruction or specialization constant; or a switch, for its selector there.
        uint64_t bits;
    };
    std::vector<SpecValue> specValues{};
    std::vector<Known> values{};
};

/// Gives a copy in which those are constants, folded as far as they go. What survives keeps its id. It throws
/// `Refusal` for values that the module can't have.
using Specializer = std::function<Module(const Module&, const Specialization&)>;

} // namespace muster
