// The one list of passes. `Pipeline::run` reads from top to bottom; docs/architecture.md says why the order is so.
#include "pipeline/pass_list.hpp"

#include "diagnostics/policy.hpp"
#include "frontend/target.hpp"
#include "ir/call_graph.hpp"
#include "ir/types.hpp"
#include "passes/check/barriers/check_barriers.hpp"
#include "passes/check/graphics/check_graphics.hpp"
#include "passes/check/races/check_races.hpp"
#include "passes/check/witness/barrier_witnesses.hpp"
#include "passes/transform/dead/remove_dead_code.hpp"
#include "passes/transform/debug/debug_scopes.hpp"
#include "passes/transform/debug/strip_debug_info.hpp"
#include "passes/transform/debug/strip_non_semantic.hpp"
#include "passes/transform/fold/negative_indices.hpp"
#include "passes/transform/fold/propagate_constants.hpp"
#include "passes/transform/fold/prune_like.hpp"
#include "passes/transform/fold/remove_assertions.hpp"
#include "passes/transform/fold/spec_constants.hpp"
#include "passes/transform/fold/spec_defaults.hpp"
#include "passes/transform/fold/specialized_copy.hpp"
#include "passes/transform/fold/undefined_pointers.hpp"
#include "passes/transform/inline/inline_calls.hpp"
#include "passes/transform/inline/spread_non_uniform.hpp"
#include "passes/transform/instrument/instrument.hpp"
#include "passes/transform/instrument/report_format.hpp"
#include "passes/transform/legalize/legalize.hpp"
#include "passes/transform/legalize/resource_types.hpp"
#include "passes/transform/link/entry_needs.hpp"
#include "passes/transform/link/link.hpp"
#include "passes/transform/link/resources.hpp"
#include "passes/transform/optimize/optimize.hpp"
#include "passes/transform/ssa/localize_handles.hpp"
#include "passes/transform/ssa/promote_variables.hpp"
#include "passes/transform/stage/specialize_stages.hpp"
#include "passes/transform/stage/trim_capabilities.hpp"

namespace muster {
namespace {

class Pipeline {
public:
    Pipeline(Module& target, const PipelineRun& request, PassRunner& passRunner, Result& outcome)
        : module(target), job(request), options(request.options), runner(passRunner), result(outcome) {}

    void run() {
        link();
        specializeStages();
        setSpecConstants();
        if (job.stop == Stop::Plan && job.observer->specialized)
            runner.step("call-graph", [&] { job.observer->specialized(module); });

        const bool optimizes = options.level == Level::O2;
        const bool legalizes = options.legalize || (!options.library && storesResources(module));
        const bool inlines = options.level >= Level::O1 || options.instrument || legalizes;
        // Without -O the plan shows what is dead or foldable, so it needs a copy from before that is removed.
        Module unfolded;
        const bool plansUnfolded = job.stop == Stop::Plan && !optimizes && !legalizes;
        if (inlines || job.stop != Stop::Output) {
            flatten(legalizes, plansUnfolded ? &unfolded : nullptr);
            if (options.check || job.stop == Stop::Check) check();
        } else if (options.check) {
            Module copy = module;
            Pipeline forCheck(copy, job, runner, result);
            forCheck.flatten(false, nullptr);
            forCheck.check();
        }
        if (job.stop == Stop::Check) return;
        if (job.stop == Stop::Plan && !optimizes) {
            if (plansUnfolded) runner.run("prune", unfolded, [&] { pruneLike(unfolded, module); });
            return job.observer->flattened(plansUnfolded ? unfolded : module, result, runner);
        }
        if (job.stop == Stop::Output && (result.status != Status::Ok || options.level == Level::Untouched)) return;

        // After the checks, which have to see the decorations as the input has them.
        if (inlines && hasCapability(module, spv::Capability::ShaderNonUniform))
            pass("spread-non-uniform", spreadNonUniform);
        if (!options.library) pass("remove-assertions", removeUniformAssertions);
        if (options.instrument && job.stop == Stop::Output) addRuntimeChecks();
        if (optimizes)
            optimize();
        else if (inlines)
            removeDeadCode();
        restoreValidForms(inlines);
        if (job.stop == Stop::Plan) return job.observer->flattened(module, result, runner);

        if (options.stripNonSemantic) pass("strip-non-semantic", stripNonSemantic);
        if (options.strip) pass("strip", stripDebugInfo);
        pass("dead-globals", [&] { removeDeadGlobals(module, preserved()); });
        if (options.legalize) pass("spare-capabilities", dropSpareCapabilities);
        pass("debug-scopes", emitDebugScopes);
    }

private:
    void pass(const char* name, const std::function<void()>& body) { runner.run(name, module, body); }
    void pass(const char* name, void (*body)(Module&)) { runner.run(name, module, body); }

    bool promote() {
        bool changed = false;
        pass("promote", [&] { changed = promoteVariables(module); });
        return changed;
    }
    bool unroll(Unroll which) {
        bool changed = false;
        pass("unroll", [&] { changed = unrollLoops(module, options.maxInstructions, which); });
        return changed;
    }
    void propagate() { pass("propagate", propagateConstants); }
    void removeDeadCode() { pass("dead-instructions", removeDeadInstructions); }

    void link() {
        const auto target = frontend::requestedTarget(options);
        pass("link", [&] { linkInputs(module, job.inputs, target ? 0x10000 | target->spirv << 8 : UINT32_MAX); });
    }

    /// The runner sees these steps as one pass, because entry points and debug information name erased ids in between.
    void specializeStages() {
        const bool linked = job.inputs.size() > 1;
        pass("specialize", [&] {
            if (dependsOnStage(module, linked)) {
                StageSpecializer stages(module, linked);
                stages.copyPerStage();
                // Only the entry points that still reach another stage's code lose their calls.
                if (const std::vector<Id> roots = stages.followArguments(); !roots.empty()) {
                    inlineCalls(module, roots, options.maxInstructions);
                    foldKnownValues(module, roots, true);
                    applyRewriteRules(module, roots);
                    foldKnownValues(module, roots, true);
                    removeDeadInstructions(module, roots);
                    StageLimits(module).refuseOffenders();
                }
                dropLeftovers(module, stages.earlierUsage(), {options.preserveBindings, options.preserveInterface});
                localizeHandles(module);
                removeDeadGlobals(module, Preserved{});
                trimCapabilities(module);
            }
            if (linked) checkInterfaces(module, job.inputs);
            if (linked) declareEntryNeeds(module, job.inputs);
        });
    }

    void setSpecConstants() {
        if (!options.specDefaults.empty())
            pass("spec-defaults", [&] { setSpecDefaults(module, options.specDefaults); });
        if (!options.frozenSpecValues.empty())
            pass("freeze", [&] { freezeSpecConstants(module, options.frozenSpecValues); });
        if (options.freezeSpecDefaults) pass("freeze-defaults", freezeSpecDefaults);
    }

    /// Makes the form that the checks see at every level. Nothing here merges or moves a load of memory that can
    /// change, which would hide a race. `unfolded` gets a copy from before constants are propagated.
    void flatten(bool legalizes, Module* unfolded) {
        pass("inline", [&] {
            inlineCalls(module, rootFunctions(module), options.maxInstructions,
                        options.legalize ? ImageResults::Inline : ImageResults::KeepCall);
            removeDeadFunctions(module);
        });
        if (legalizes) {
            pass("retype-pointers", retypePointers);
            pass("load-copied-operands", loadCopiedOperands);
        }
        promote();
        if (unfolded != nullptr) *unfolded = module;
        propagate();
        // Propagation makes indices constant, which lets a second round promote their arrays.
        if (promote()) propagate();
        if (legalizes) legalize();
    }

    /// Folds and promotes until every resource comes straight from its variable. Unrolling is the last resort.
    void legalize() {
        constexpr int maxRounds = 32;
        for (int round = 0; round < maxRounds; ++round) {
            pass("retype-pointers", retypePointers);
            pass("rewrite-rules", [&] { applyRewriteRules(module, definedFunctions(module)); });
            pass("narrow-descriptor-loads", narrowDescriptorLoads);
            bool needsMore = false;
            pass("settle-image-offsets", [&] { needsMore = settleImageOffsets(module); });
            if (findIllegalResourceUse(module) != Id::None) {
                pass("array-copies", forwardArrayCopies);
                removeDeadCode();
                needsMore |= findIllegalResourceUse(module) != Id::None;
            }
            if (!needsMore && !indexesDescriptorStructs(module)) break;
            bool changed = false;
            pass("resource-choices", [&] { changed = pushDownResourceChoices(module); });
            propagate();
            changed |= promote();
            if (!changed && round > 0) {
                pass("merge-blocks", mergeBlocks);
                if (!unroll(Unroll::All)) break;
            }
            propagate();
        }
        pass("point-at-originals", pointAtOriginals);
        if (!hasNestedDescriptors(module)) return;
        removeDeadCode();
        pass("flatten-descriptors", flattenDescriptors);
    }

    void check() {
        if (job.observer != nullptr && job.observer->checked) job.observer->checked(module);
        runner.step("check", [&] {
            BarrierReport barriers = checkBarriers(module, options.assumptions, specializedCopy);
            addBarrierWitnesses(module, options.assumptions, barriers);
            barriers.moveInto(result);
            if (options.checks == Checks::All) {
                // An instrumented module reads every id for its reports, so it no longer shows the shape of its
                // dispatch.
                if (!plan::hasSiteTable(module)) checkRaces(module, options.assumptions, result);
                for (Diagnostic& warning : checkGraphics(module, options.assumptions, specializedCopy))
                    result.diagnostics.push_back(std::move(warning));
            }
            applyPolicy(options, job.sources, result);
        });
    }

    /// Before the optimizer, which may move an operation out of the branch that guards it.
    void addRuntimeChecks() {
        removeDeadCode();
        pass("instrument", [&] { instrument(module, {options.reportBinding, options.assumptions}); });
        promote();
        propagate();
    }

    void optimize() {
        pass("fold-globals", foldGlobals);
        pass("simplify", simplify);
        removeDeadCode();
        bool hasSplit = false;
        pass("split-aggregates", [&] { hasSplit = splitAggregates(module); });
        // Each round unrolls one level of a nest of loops.
        constexpr int maxUnrollRounds = 8;
        int rounds = 0;
        for (; rounds < maxUnrollRounds && unroll(Unroll::WhereItPays); ++rounds) propagate();
        if (promote() || hasSplit || rounds > 0) pass("simplify", simplify);
        pass("array-copies", forwardArrayCopies);
        pass("dead-components", removeDeadComponents);
        pass("merge-blocks", mergeBlocks);
        pass("convert-selections", convertSelections);
        pass("simplify", simplify);
        removeDeadCode();
        pass("merge-blocks", mergeBlocks);
    }

    /// The passes may leave forms that mean the right thing, but that SPIR-V doesn't allow.
    void restoreValidForms(bool inlined) {
        if (inlined) {
            pass("localize-handles", [&] {
                if (localizeHandles(module)) removeDeadInstructions(module);
            });
        }
        pass("negative-indices", hideNegativeIndices);
        pass("undefined-pointers", hideUndefinedPointers);
    }

    /// Only -O counts as asking for the removal of what an application can see.
    Preserved preserved() const {
        if (options.level != Level::O2) return {};
        return {.bindings = options.preserveBindings,
                .interface = options.preserveInterface,
                .specConstants = options.preserveSpecConstants,
                .outputs = options.preserveInterface || !options.legalize};
    }

    Module& module;
    const PipelineRun& job;
    const Options& options;
    PassRunner& runner;
    Result& result;
};

} // namespace

void runPasses(Module& module, const PipelineRun& run, PassRunner& runner, Result& result) {
    Pipeline(module, run, runner, result).run();
}

} // namespace muster
