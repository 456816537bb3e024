#pragma once

#include "passes/transform/stage/leftovers.hpp"
#include "passes/transform/stage/stage_copies.hpp"

#include <vector>

namespace muster {

/// Whether a module with entry points asks for its stage. One that is `linked` from several inputs counts too, since
/// no front end has seen which stage uses what.
bool dependsOnStage(const Module& module, bool linked);

/// Gives each stage its own copy of the globals and functions that depend on the stage constant, with the stage's value
/// folded in and the dead arms removed. Everything else stays shared, and calls stay calls.
///
///     vertex ───┐                         vertex ───► shade.vertex ───┐
///               ├─► shade ─► noise   ─►                               ├─► noise
///     fragment ─┘  (asks)                 fragment ─► shade.fragment ─┘
class StageSpecializer {
public:
    StageSpecializer(Module& target, bool linked);

    void copyPerStage();
    /// For a stage test whose value travels through parameters. Returns the entry functions that even then reach
    /// something that their stage may not use.
    std::vector<Id> followArguments();
    /// What the module used at the start, for `dropLeftovers`.
    const EarlierUsage& earlierUsage() const { return before; }

private:
    void addInputsThatDiffer(std::vector<Id>& roots) const;
    StageSet findStages();
    void findAskingFunctions();
    void eraseOriginals();

    Module& module;
    bool isLinked;
    CallGraph graph;
    EarlierUsage before;
    std::vector<Id> dependents;
    IdSet asking; ///< The dependent globals, and the functions that need a copy per stage.
    IdSet sharedEntryFunctions;
    bool hasDependentMode = false;
    std::vector<StageCopies> stages;
};

} // namespace muster
