#include "pipeline/pass_list.hpp"

#include "frontend/target.hpp"
#include "ir/call_graph.hpp"
#include "ir/types.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"
#include "passes/check/barriers/check_barriers.hpp"
#include "passes/plan/prune_like.hpp"
#include "passes/transform/dead/remove_dead_code.hpp"
#include "passes/transform/debug/debug_scopes.hpp"
#include "passes/transform/debug/strip_debug_info.hpp"
#include "passes/transform/fold/negative_indices.hpp"
#include "passes/transform/fold/propagate_constants.hpp"
#include "passes/transform/fold/spec_constants.hpp"
#include "passes/transform/fold/undefined_pointers.hpp"
#include "passes/transform/inline/inline_calls.hpp"
#include "passes/transform/inline/spread_non_uniform.hpp"
#include "passes/transform/instrument/instrument.hpp"
#include "passes/transform/link/entry_needs.hpp"
#include "passes/transform/link/link.hpp"
#include "passes/transform/link/resources.hpp"
#include "passes/transform/optimize/optimize.hpp"
#include "passes/transform/ssa/localize_handles.hpp"
#include "passes/transform/ssa/promote_variables.hpp"
#include "passes/transform/stage/specialize_stages.hpp"

namespace muster {
namespace {

void linkAndSpecialize(Module& module, std::span<const LinkInput> inputs, const Options& options, PassRunner& runner) {
    const auto target = frontend::requestedTarget(options);
    runner.run("link", module, [&] { linkInputs(module, inputs, target ? 0x10000 | target->spirv << 8 : UINT32_MAX); });
    runner.run("specialize", module, [&] {
        const bool linked = inputs.size() > 1;
        specializeStages(module,
                         {linked, {options.preserveBindings, options.preserveInterface}, options.maxInstructions});
        if (!linked) return;
        checkInterfaces(module, inputs);
        declareEntryNeeds(module, inputs);
    });
    if (!options.frozenSpecValues.empty())
        runner.run("freeze", module, [&] { freezeSpecConstants(module, options.frozenSpecValues); });
}

/// The form that the barrier check sees at every level. Nothing here merges or moves a load, which would hide a race.
/// `unfolded` gets a copy from before constants are propagated.
void flatten(Module& module, const Options& options, PassRunner& runner, Module* unfolded = nullptr) {
    runner.run("inline", module, [&] {
        inlineCalls(module, rootFunctions(module), options.maxInstructions);
        removeDeadFunctions(module);
    });
    // Propagation makes indices constant, which lets a second round promote their arrays.
    bool promoted = true;
    for (int round = 0; round < 2; ++round) {
        runner.run("promote", module, [&] { promoted = promoteVariables(module); });
        if (round == 0 && unfolded != nullptr) *unfolded = module;
        if (round == 0 || promoted) runner.run("propagate", module, propagateConstants);
    }
    if (hasCapability(module, spv::Capability::ShaderNonUniform))
        runner.run("spread-non-uniform", module, spreadNonUniform);
}

void optimize(Module& module, const Options& options, PassRunner& runner) {
    runner.run("fold-globals", module, foldGlobals);
    runner.run("simplify", module, simplify);
    runner.run("dead-instructions", module, removeDeadInstructions);
    // Each round unrolls one level of a nest of loops.
    constexpr int maxUnrollRounds = 8;
    int rounds = 0;
    for (bool unrolled = true; unrolled && rounds < maxUnrollRounds; rounds += unrolled ? 1 : 0) {
        runner.run("unroll", module, [&] { unrolled = unrollLoops(module, options.maxInstructions); });
        if (unrolled) runner.run("propagate", module, propagateConstants);
    }
    bool promoted = false;
    runner.run("promote", module, [&] { promoted = promoteVariables(module); });
    if (promoted || rounds > 0) runner.run("simplify", module, simplify);
    runner.run("array-copies", module, forwardArrayCopies);
    runner.run("dead-components", module, removeDeadComponents);
    runner.run("merge-blocks", module, mergeBlocks);
    runner.run("convert-selections", module, convertSelections);
    runner.run("simplify", module, simplify);
    runner.run("dead-instructions", module, removeDeadInstructions);
    runner.run("merge-blocks", module, mergeBlocks);
}

void checkBarriers(const Module& module, const Options& options, PassRunner& runner, Result& result) {
    runner.step("check", [&] { checkBarriers(module, options, result); });
}

/// Before the optimizer, which may move an operation out of the branch that guards it.
void addRuntimeChecks(Module& module, const Options& options, PassRunner& runner) {
    runner.run("dead-instructions", module, removeDeadInstructions);
    runner.run("instrument", module, [&] { instrument(module, {options.reportBinding, options.assumptions}); });
    runner.run("promote", module, [&] { promoteVariables(module); });
    runner.run("propagate", module, propagateConstants);
}

/// Only -O counts as asking for the removal of what an application can see.
Preserved preservedBy(const Options& options) {
    if (options.level != Level::O2) return {};
    return {options.preserveBindings, options.preserveInterface, options.preserveSpecConstants};
}

} // namespace

void runPasses(Module& module, std::span<const LinkInput> inputs, const Options& options, Goal goal, PassRunner& runner,
               Result& result) {
    linkAndSpecialize(module, inputs, options, runner);
    const bool inlines = options.level >= Level::O1 || options.instrument;
    if (goal == Goal::Check || inlines) {
        flatten(module, options, runner);
        if (goal == Goal::Check || options.check) checkBarriers(module, options, runner, result);
    } else if (options.check) {
        Module copy = module;
        flatten(copy, options, runner);
        checkBarriers(copy, options, runner, result);
    }
    if (goal == Goal::Check || result.status != Status::Ok || options.level == Level::Untouched) return;

    if (!options.library) runner.run("remove-assertions", module, removeUniformAssertions);
    if (options.instrument) addRuntimeChecks(module, options, runner);
    if (options.level == Level::O2)
        optimize(module, options, runner);
    else if (inlines)
        runner.run("dead-instructions", module, removeDeadInstructions);
    if (inlines) {
        runner.run("localize-handles", module, [&] {
            if (localizeHandles(module)) removeDeadInstructions(module);
        });
    }
    runner.run("negative-indices", module, hideNegativeIndices);
    runner.run("undefined-pointers", module, hideUndefinedPointers);
    if (options.strip) runner.run("strip", module, stripDebugInfo);
    runner.run("dead-globals", module, [&] { removeDeadGlobals(module, preservedBy(options)); });
    runner.run("debug-scopes", module, emitDebugScopes);
}

void observePasses(Module& module, std::span<const LinkInput> inputs, const Options& options, const Observer& observer,
                   PassRunner& runner, Result& result) {
    linkAndSpecialize(module, inputs, options, runner);
    if (observer.specialized) runner.step("call-graph", [&] { observer.specialized(module); });
    const bool optimizes = options.level == Level::O2;
    Module unfolded;
    flatten(module, options, runner, optimizes ? nullptr : &unfolded);
    if (options.check) checkBarriers(module, options, runner, result);
    if (optimizes)
        optimize(module, options, runner);
    else
        runner.run("prune", unfolded, [&] { plan::pruneLike(unfolded, module); });
    observer.flattened(optimizes ? module : unfolded, result, runner);
}

} // namespace muster
