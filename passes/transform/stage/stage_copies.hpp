#pragma once

#include "ir/cloner.hpp"
#include "passes/transform/stage/stage_mismatch.hpp"

namespace muster {

class ConstantFolder;

/// Promotes variables and propagates constants, until neither has more to do.
void foldKnownValues(Module& module, std::span<const Id> functions, bool withPrivates = false);

/// One stage's own copies of globals and functions.
class StageCopies {
public:
    StageCopies(Module& target, Stage served) : module(target), stage(served), cloner(target) {}

    /// Copies what `globalsMadeFrom` the stage's markers gives, with the stage's value folded in.
    void copyGlobals(std::span<const Id> dependents);
    /// Copies and simplifies the functions that this stage reaches and that are in `asking`, and moves its entry points
    /// over to the copies.
    void copyFunctions(const CallGraph& graph, const IdSet& asking, const IdSet& sharedEntryFunctions);
    /// For a query that travels through parameters: also copies the functions on the way to what the stage may not
    /// use, and gives them the constants that all their callers pass.
    void followArguments(const StageLimits& limits);

    Id copyOf(Id global) const { return cloner.substituteOf(global); }

private:
    Id copyGlobal(Id global, ConstantFolder& folder);
    Id copyFunction(Id function);
    void moveEntryPoints(const IdSet& sharedEntryFunctions);
    std::vector<Id> entryFunctions() const;
    void simplify(std::span<const Id> calleesFirst);

    Module& module;
    Stage stage;
    Cloner cloner;
    IdSet owned;
    IdMap<Id> constantResults;
};

} // namespace muster
