// Each module first goes down the list of passes alone. Then the stages are compared, in the form that the checks saw.
// At -O, what one stage learns from its neighbour sends its module down the list again.
#include "diagnostics/policy.hpp"
#include "diagnostics/refusal.hpp"
#include "frontend/target.hpp"
#include "ir/stage_rules.hpp"
#include "ir/writer.hpp"
#include "passes/check/pipeline/check_pipeline.hpp"
#include "passes/transform/varyings/link_stages.hpp"
#include "pipeline/compilation.hpp"
#include "pipeline/validation.hpp"

#include <muster/pipeline.hpp>

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

namespace muster {
namespace {

class WholePipeline {
public:
    WholePipeline(std::span<const Source> given, const Options& chosen, PipelineResult& outcome)
        : inputs(given), options(chosen), whole(outcome), result(outcome.result), runner(chosen, outcome.result) {}

    void run(PipelineModules modules, Stop stop) {
        if (options.library)
            throw Refusal(RuleId::Usage, "a library is no pipeline", "leave out --library or --pipeline");
        if (modules == PipelineModules::OneForAll || inputs.empty())
            compileAlone(inputs, stop);
        else
            for (const Source& input : inputs) compileAlone({&input, 1}, stop);
        if (result.status > Status::Findings) return;
        if (!checked.empty()) runner.step("check-pipeline", [&] { compareStages(); });
        // An instrumented module's table of sites describes its code as it is.
        if (result.status == Status::Ok && stop == Stop::Output && options.level == Level::O2 &&
            !options.preserveInterface && !options.instrument)
            optimizeAcrossStages();
    }

private:
    void compileAlone(std::span<const Source> sources, Stop stop) {
        const Observer observer{.checked = [&](const Module& module) { checked.push_back(module); }};
        Result own = runCompilation(sources, options, stop, &observer);
        whole.moduleOfVerdict.resize(result.verdicts.size() + own.verdicts.size(),
                                     static_cast<uint32_t>(whole.modules.size()));
        whole.modules.push_back(std::move(own.spirv));
        add(std::move(own));
    }

    void add(Result more) {
        result.status = std::max(result.status, more.status);
        for (Diagnostic& diagnostic : more.diagnostics) {
            for (uint32_t& position : diagnostic.entryPoints) position += static_cast<uint32_t>(result.verdicts.size());
            result.diagnostics.push_back(std::move(diagnostic));
        }
        result.verdicts.insert(result.verdicts.end(), more.verdicts.begin(), more.verdicts.end());
        result.passTimes.insert(result.passTimes.end(), more.passTimes.begin(), more.passTimes.end());
        for (std::string& path : more.dependencies)
            if (std::ranges::count(result.dependencies, path) == 0) result.dependencies.push_back(std::move(path));
    }

    void compareStages() {
        const std::vector<PipelineStage> stages = stagesOfPipeline(checked);
        const auto target = frontend::requestedTarget(options);
        Result found{.dependencies = result.dependencies};
        checkVaryings(stages, target && target->vulkan >= 3, found.diagnostics);
        checkSharedData(stages, found.diagnostics);
        // The policy has seen the real verdicts already. These blank ones only show which of them it would fail.
        found.verdicts.resize(result.verdicts.size());
        applyPolicy(options, inputs, found);
        for (size_t index = 0; index < found.verdicts.size(); ++index)
            if (found.verdicts[index].kind == Verdict::Kind::Findings)
                result.verdicts[index].kind = Verdict::Kind::Findings;
        result.status = std::max(result.status, found.status);
        result.diagnostics.insert(result.diagnostics.end(), found.diagnostics.begin(), found.diagnostics.end());
    }

    /// Constants go forwards first, since an input that has become one is no longer read.
    void optimizeAcrossStages() {
        emitted.resize(whole.modules.size());
        for (size_t index = 0; index < emitted.size(); ++index) reread(index);
        const std::vector<PipelineStage> stages = stagesOfPipeline(emitted);
        if (stages.empty() || isRayTracing(stages.front().stage)) return;
        for (size_t next = 1; next < stages.size(); ++next) {
            const PipelineStage& producer = stages[next - 1];
            const ConstantOutputs constants = findConstantOutputs(*producer.module, entryPointOf(producer));
            rework(stages[next], "constant-inputs",
                   [&](Module& module, Id entryPoint) { return adoptConstantInputs(module, entryPoint, constants); });
        }
        for (size_t next = stages.size() - 1; next > 0; --next) {
            const auto inUse = findInputsInUse(*stages[next].module, entryPointOf(stages[next]));
            rework(stages[next - 1], "unread-outputs", [&](Module& module, Id entryPoint) {
                return inUse && dropUnreadOutputs(module, entryPoint, *inUse);
            });
        }
    }

    void reread(size_t index) {
        emitted[index] = Module();
        linkInputs.resize(emitted.size());
        linkInputs[index] =
            readLinkInput(emitted[index], whole.modules[index], {inputs[index].path}, LinkInput::Role::Shader, false);
    }

    /// Ids don't outlast `reread`.
    static Id entryPointOf(const PipelineStage& stage) {
        for (const Id entryPoint : stage.module->children(Id::EntryPoints))
            if (stageOfEntry(*stage.module, entryPoint) == stage.stage) return entryPoint;
        throw std::logic_error("a stage has lost its entry point");
    }

    void rework(const PipelineStage& stage, const char* name, const std::function<bool(Module&, Id)>& change) {
        const size_t index = stage.moduleIndex;
        Module& module = emitted[index];
        bool changed = false;
        runner.run(name, module, [&] { changed = change(module, entryPointOf(stage)); });
        if (!changed) return;
        const Options again{.level = Level::O2,
                            .targetEnv = frontend::environmentToValidate(options),
                            .check = false,
                            .debugInfo = options.debugInfo,
                            .strip = options.strip,
                            .preserveBindings = options.preserveBindings,
                            .preserveSpecConstants = options.preserveSpecConstants,
                            .maxInstructions = options.maxInstructions};
        runPasses(module, {inputs.subspan(index, 1), {&linkInputs[index], 1}, again}, runner, result);
        runner.step("write", [&] { whole.modules[index] = writeModule(module); });
        runner.step("validate", [&] {
            if (const auto error =
                    options.validate ? validationError(whole.modules[index], again.targetEnv) : std::nullopt)
                throw std::logic_error("the validator rejects the output: " + *error);
        });
        reread(index);
    }

    std::span<const Source> inputs;
    const Options& options;
    PipelineResult& whole;
    Result& result;
    PassRunner runner;
    std::vector<Module> checked;
    std::vector<Module> emitted; ///< `whole.modules`, read back.
    std::vector<LinkInput> linkInputs;
};

PipelineResult runWholePipeline(std::span<const Source> inputs, const Options& options, PipelineModules modules,
                                Stop stop) {
    PipelineResult whole;
    catchFailures(inputs, whole.result, [&] { WholePipeline(inputs, options, whole).run(modules, stop); });
    if (whole.result.status != Status::Ok || stop != Stop::Output) whole.modules.clear();
    return whole;
}

} // namespace

PipelineResult compilePipeline(std::span<const Source> inputs, const Options& options, PipelineModules modules) {
    return runWholePipeline(inputs, options, modules, Stop::Output);
}

PipelineResult checkPipeline(std::span<const Source> inputs, const Options& options) {
    return runWholePipeline(inputs, options, PipelineModules::OnePerInput, Stop::Check);
}

} // namespace muster
