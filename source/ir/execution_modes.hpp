#pragma once

#include "ir/module.hpp"

namespace muster {

/// Each entry function's execution modes, as they were when this was made. A search of the section for each entry
/// point would take quadratic time.
class ExecutionModes {
public:
    explicit ExecutionModes(const Module& module) {
        for (const Id mode : module.children(Id::ExecutionModes)) byFunction[module.arg(mode, 0)].push_back(mode);
    }
    std::span<const Id> of(Id function) const { return byFunction.get(function); }

private:
    IdMap<std::vector<Id>> byFunction;
};

} // namespace muster
