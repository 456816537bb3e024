#pragma once

#include "ir/module.hpp"

namespace muster::analysis {

/// Tells the instructions that need the whole workgroup.
class Collectives {
public:
    explicit Collectives(const Module& source);

    bool includes(Id inst) const;

private:
    bool isCollective(Id inst) const;

    const Module& module;
    IdSet matrixTypes;
    bool hasMatrices = false;
};

} // namespace muster::analysis
