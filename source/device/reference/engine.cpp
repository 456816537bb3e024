#include "device/reference/engine.hpp"

#include "device/errors.hpp"
#include "device/reference/memory.hpp"
#include "device/registry/registry.hpp"
#include "device/run/shaders.hpp"
#include "diagnostics/refusal.hpp"
#include "ir/facts.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"
#include "passes/check/faults/describe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace muster::device {
namespace {

constexpr uint32_t leastSubgroupSize = 4;
constexpr uint32_t usualSubgroupSize = 32;
constexpr uint32_t greatestSubgroupSize = 128;
/// As on most GPUs.
constexpr uint32_t maxWorkgroups[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};

class ReferenceEngine final : public Engine {
public:
    ReferenceEngine(Script& source, const Stages& shaders, const DeviceOptions& options, uint32_t chosenSubgroupSize)
        : script(source), stages(shaders), maxSteps(options.maxSteps), chosenSize(chosenSubgroupSize), memory(source),
          programs(shaders.size()) {}

    RunReport run(const Run& command, uint32_t line) override {
        if (command.timings > 1) throw Unsupported("repeated timings");
        const execute::Program& program = programOf(command.pipeline);
        execute::Dispatch dispatch = memory.bind(script.pipelines[command.pipeline]);
        dispatch.workgroups = std::get<Dispatch>(command.work).workgroups;
        for (size_t axis = 0; axis < 3; ++axis)
            requireWithinLimit(dispatch.workgroups[axis], maxWorkgroups[axis], "maxComputeWorkGroupCount");
        if (maxSteps != 0) dispatch.maxStepsPerWorkgroup = maxSteps;

        const auto start = std::chrono::steady_clock::now();
        const execute::Outcome outcome = program.run(dispatch);
        const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;

        RunReport report{.nanoseconds = std::vector(command.timings, time.count())};
        for (const execute::Fault& fault : outcome.faults)
            if (!isAllowed(*stages[command.pipeline][0].module, fault)) addFault(fault, command.pipeline, line, report);
        if (outcome.hasForgotten) report.faults.push_back(forgetfulness(line));
        if (outcome.ending != execute::Ending::Finished) addEnding(outcome, command.pipeline, line, report);
        return report;
    }

    // Only graphics pipelines have these, and a script with one doesn't get here.
    void clear(uint32_t /*pipeline*/) override { throw Unsupported("graphics pipelines"); }
    void set(const SetClearValue& /*values*/) override { throw Unsupported("graphics pipelines"); }

    uint32_t subgroupSize() const override { return chosenSize != 0 ? chosenSize : usualSubgroupSize; }
    bool isUsable() const override { return true; }

private:
    const execute::Program& programOf(uint32_t pipeline) {
        if (programs[pipeline]) return *programs[pipeline];
        const AttachedShader& attached = script.pipelines[pipeline].shaders[0];
        const CompiledStage& stage = stages[pipeline][0];
        requireWithinLimit(stage.invocations(), execute::maxInvocations, "maxComputeWorkGroupInvocations");
        execute::Setup setup{.entryPoint = stage.entryPoint};
        setup.subgroupSize = attached.subgroup.sizeAmong(leastSubgroupSize, greatestSubgroupSize, subgroupSize());
        // A script that wants full subgroups of no stated size gets the largest that can be full.
        const bool isFree = attached.subgroup.size == SubgroupControl::Size::Any && chosenSize == 0;
        while (isFree && attached.subgroup.wantsFull() && setup.subgroupSize > leastSubgroupSize &&
               stage.workgroupSize[0] % setup.subgroupSize != 0)
            setup.subgroupSize /= 2;
        attached.subgroup.requireFull(stage.workgroupSize[0], setup.subgroupSize);
        for (const Specialization& each : attached.specializations)
            setup.specializations.push_back({each.id, each.pattern});
        try {
            return programs[pipeline].emplace(*stage.module, setup);
        } catch (Refusal& refusal) {
            if (!hasRule(refusal.diagnostic, RuleId::SpecializationInput))
                throw Unsupported(fmt::format("what '{}' needs: {}", shaderOf(pipeline).name, refusal.what()));
            moveIntoScript(refusal.diagnostic, script, shaderOf(pipeline));
            throw;
        }
    }

    const Shader& shaderOf(uint32_t pipeline) const {
        return script.shaders[script.pipelines[pipeline].shaders[0].shader];
    }

    /// A script that asks for robustness may go past the end of what it binds.
    bool isAllowed(const Module& module, const execute::Fault& fault) const {
        const bool isOutside = fault.kind == execute::FaultKind::OutOfBounds && fault.place &&
                               fault.bound != execute::Fault::Bound::Descriptors;
        const view::ImageAccess read{module, fault.first.inst};
        if (isOutside ? fault.place->memory == execute::MemoryKind::Image
                      : fault.kind == execute::FaultKind::UndefinedResult && read) {
            if (read && read.imageType().dim() == spv::Dim::Buffer) return script.asksForRobustBuffers();
            return script.asksFor("robustImageAccess") || script.asksFor("robustImageAccess2");
        }
        return isOutside && fault.place->memory == execute::MemoryKind::Buffer && fault.place->variable != Id::None &&
               script.asksForRobustBuffers();
    }

    void addFault(const execute::Fault& fault, uint32_t pipeline, uint32_t line, RunReport& report) {
        Diagnostic diagnostic = execute::describe(*stages[pipeline][0].module, fault, [&](const Location& place) {
            return placeInScript(place, script, shaderOf(pipeline)).line;
        });
        report.isUndefined |= fault.harmless == execute::Harmless::No && fault.kind != execute::FaultKind::EndlessLoop;
        // `a[i] += 1` is two accesses, an inlined function has some for each call, and a script may run them again.
        std::set<std::string> places;
        for (const auto* event : {&fault.first, fault.second ? &*fault.second : &fault.first}) {
            const Location place = locate(*stages[pipeline][0].module, event->inst);
            places.insert(fmt::format("{}:{}", place.file, place.line != 0 ? place.line : place.wordOffset));
        }
        if (!reported.emplace(diagnostic.rule, std::move(places)).second) return;
        // These inputs are the script's own, so a runtime condition fails it as it would with --instrument.
        if (fault.kind == execute::FaultKind::ShiftOutOfRange)
            diagnostic.severity = ruleOf(RuleId::ShiftInRange).severity;
        if (fault.kind == execute::FaultKind::PowDomain) diagnostic.severity = ruleOf(RuleId::PowDomain).severity;
        if (fault.kind == execute::FaultKind::EndlessLoop)
            diagnostic.fix = "end the loop for every invocation, or raise --max-steps if it is only long";
        moveIntoScript(diagnostic, script, shaderOf(pipeline));
        diagnostic.notes.push_back({{script.path, line}, "in this run"});
        report.faults.push_back(std::move(diagnostic));
    }

    Diagnostic forgetfulness(uint32_t line) const {
        Diagnostic warning = diagnose(RuleId::UnsupportedByDevice,
                                      "the device lacks the memory to remember all the accesses of this run, so it "
                                      "may have missed a race between workgroups that are far apart",
                                      "run the shader on smaller buffers too", {script.path, line});
        warning.severity = Severity::Warning;
        return warning;
    }

    void addEnding(const execute::Outcome& outcome, uint32_t pipeline, uint32_t line, RunReport& report) const {
        const Module& module = *stages[pipeline][0].module;
        report.isCutShort = true;
        // All that a shader uses is bound by now, but an array of descriptors may have no fixed length.
        if (outcome.ending == execute::Ending::Unbound) {
            report.isUndefined = true;
            report.faults.push_back(diagnose(
                RuleId::OutOfBounds,
                fmt::format("'{}' uses a descriptor past those that are bound to '{}'", shaderOf(pipeline).name,
                            execute::elementName(
                                module, {.memory = execute::MemoryKind::Buffer, .variable = outcome.stoppedAt})),
                "bind more, with BUFFER_ARRAY or SAMPLER_ARRAY", {script.path, line}));
        } else if (outcome.ending == execute::Ending::Lacking) {
            report.lack = fmt::format("the instruction {}, which '{}' uses", opcodeName(module, outcome.stoppedAt),
                                      shaderOf(pipeline).name);
        } else if (outcome.ending == execute::Ending::OutOfMemory) {
            report.lack = fmt::format("the memory for the variables of '{}'", shaderOf(pipeline).name);
        } else if (std::ranges::count(outcome.faults, execute::FaultKind::EndlessLoop, &execute::Fault::kind) == 0) {
            report.faults.push_back(
                diagnose(RuleId::Timeout, "a workgroup ran out of steps", "raise --max-steps", {script.path, line}));
        }
    }

    Script& script;
    const Stages& stages;
    uint64_t maxSteps;
    uint32_t chosenSize;
    ReferenceMemory memory;
    std::vector<std::optional<execute::Program>> programs;
    std::set<std::pair<std::string, std::set<std::string>>> reported; ///< Each rule, with its places.
};

} // namespace

DeviceInfo referenceDeviceInfo() {
    return {.name = "reference", .type = "CPU", .driver = "muster's own executor", .subgroupSize = usualSubgroupSize};
}

std::unique_ptr<Engine> startReferenceEngine(Script& script, const Stages& stages, const DeviceOptions& options,
                                             uint32_t subgroupSize) {
    for (const Pipeline& pipeline : script.pipelines)
        if (pipeline.graphics) throw Unsupported(fmt::format("graphics pipelines, such as '{}'", pipeline.name));
    // Features and extensions matter to a compute script only through its instructions, which the executor runs or
    // names. But of one that the registry lacks, nothing is known.
    for (const Requirement& each : script.requirements)
        if (each.name.starts_with("VK_") && !each.name.starts_with("VK_VERSION_") &&
            std::ranges::count(registry::extensions, each.name, &registry::Extension::name) == 0)
            throw Unsupported(each.name);
    return std::make_unique<ReferenceEngine>(script, stages, options, subgroupSize);
}

} // namespace muster::device
