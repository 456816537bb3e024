#pragma once

#include "ir/module.hpp"

#include <muster/muster.hpp>

namespace muster::inspection {

/// A function, as it is before inlining.
struct CallNode {
    std::string name{};
    Location location{};
    uint32_t stages = 0; ///< The `Stage`s that reach it, or-ed together.
    bool isEntry = false;
    bool isClone = false; ///< Its source function has a version for each stage.
    std::vector<uint32_t> callees{};
};

/// What the entry points and exports reach, each before its callees.
std::vector<CallNode> callNodes(const Module& module);

std::vector<std::string> stageNames(uint32_t stages);

} // namespace muster::inspection
