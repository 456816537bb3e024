#include "device/runner.hpp"

#include "device/errors.hpp"
#include "device/run/check_bindings.hpp"
#include "device/run/engine.hpp"
#include "device/run/expectations.hpp"
#include "device/run/runtime_checks.hpp"
#include "device/run/shaders.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <utility>

namespace muster::device {
namespace {

constexpr size_t maxReportedFailures = 4;

template <class T>
void moveToEnd(std::vector<T>& to, std::vector<T>& from) {
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

/// Ends the outcome with what `work` throws, if anything. `place` may move on meanwhile.
void recordFailureOf(Outcome& outcome, const Location& place, const std::function<void()>& work) {
    const auto end = [&](Outcome::Kind kind, Diagnostic diagnostic) {
        outcome.kind = kind;
        outcome.diagnostics.push_back(std::move(diagnostic));
    };
    try {
        work();
    } catch (const Refusal& refusal) {
        end(Outcome::Kind::BadScript, refusal.diagnostic);
    } catch (const Unsupported& lack) {
        Diagnostic warning =
            diagnose(RuleId::UnsupportedByDevice, fmt::format("the device lacks {}", lack.what()), {}, {place.file});
        warning.severity = Severity::Warning;
        // What has failed already isn't excused by what couldn't be tried.
        end(outcome.passed() ? Outcome::Kind::Skipped : Outcome::Kind::Failed, std::move(warning));
    } catch (const DeviceError& error) {
        end(Outcome::Kind::DeviceFailed, diagnose(RuleId::DeviceError, error.what(), {}, place));
    } catch (const std::exception& error) {
        end(Outcome::Kind::InternalError, diagnose(RuleId::InternalError, error.what(), {}, place));
    }
}

/// Carries out a script's commands once. It goes on past a wrong expectation, so that the buffers can be compared.
struct ScriptRun {
    Script script;
    const Stages& stages;
    const RunOptions& options;
    std::string picturePrefix;
    Outcome outcome{};
    Location place{script.path, 1};
    size_t failures = 0;
    bool isCutShort = false;
    bool hasFaulted = false; ///< From then on the values are undefined, and a wrong one says nothing new.
    size_t ownBuffers = script.buffers.size();
    RuntimeChecks checks{script, stages};
    std::unique_ptr<Engine> engine{};

    Outcome run(uint32_t subgroupSize) {
        recordFailureOf(outcome, place, [&] {
            checkBindings(script, stages);
            if (options.compileOnly) return;
            engine = startEngine(script, stages, options.device, subgroupSize);
            outcome.subgroupSizes = {engine->subgroupSize()};
            execute();
            if (failures > maxReportedFailures)
                outcome.diagnostics.back().notes.push_back(
                    {{}, fmt::format("{} more expectations fail", failures - maxReportedFailures)});
            for (size_t i = 0; options.keepBuffers && !isCutShort && i < ownBuffers; ++i)
                outcome.buffers.push_back({script.buffers[i].name, std::move(script.buffers[i].bytes)});
        });
        outcome.deviceUnusable = engine && !engine->isUsable();
        return std::move(outcome);
    }

    void execute() {
        for (const CommandGroup& group : script.groups) {
            for (uint32_t round = 0; round < group.repeats; ++round) {
                for (const Command& command : group.commands) {
                    place.line = command.line;
                    std::visit([&](const auto& action) { perform(action); }, command.action);
                    if (isCutShort) return;
                }
            }
        }
    }

    void perform(const Run& command) {
        checkIndices(script, command, place.line);
        RunReport report = engine->run(command, place.line);
        for (const double nanoseconds : report.nanoseconds) outcome.timings.push_back({place.line, nanoseconds});
        outcome.isUndefined |= report.isUndefined;
        isCutShort = report.isCutShort;
        std::vector<Diagnostic> violations = checks.collect(command.pipeline, place.line);
        const auto isError = [](const Diagnostic& each) { return each.severity == Severity::Error; };
        hasFaulted |= std::ranges::any_of(report.faults, isError);
        moveToEnd(report.faults, violations);
        if (std::ranges::any_of(report.faults, isError)) outcome.kind = Outcome::Kind::Failed;
        moveToEnd(outcome.diagnostics, report.faults);
        if (!report.lack.empty()) throw Unsupported(report.lack);
    }
    void perform(const SetClearValue& values) { engine->set(values); }
    void perform(const Clear& clear) { engine->clear(clear.pipeline); }
    void perform(const Copy& copy) { script.buffers[copy.to].bytes = script.buffers[copy.from].bytes; }
    void perform(const auto& expectation) {
        if (hasFaulted) return;
        const std::optional<Mismatch> mismatch = verify(script, expectation);
        if (!mismatch || ++failures > maxReportedFailures) return;
        outcome.kind = Outcome::Kind::Failed;
        const std::string prefix = picturePrefix.empty() ? "" : fmt::format("{}.{}", picturePrefix, place.line);
        outcome.diagnostics.push_back(report(*mismatch, RuleId::Expectation, place, prefix));
    }
};

/// Adds one run to those of a script so far. What several runs say about one place is said once.
void addRun(Outcome& total, Outcome run, const std::string& messagePrefix) {
    const std::vector<Diagnostic> earlier = total.diagnostics;
    for (Diagnostic& each : run.diagnostics) {
        if (std::ranges::any_of(earlier, [&](const Diagnostic& other) {
                return !messagePrefix.empty() && other.rule == each.rule && other.location.file == each.location.file &&
                       other.location.line == each.location.line;
            }))
            continue;
        each.message.insert(0, messagePrefix);
        total.diagnostics.push_back(std::move(each));
    }
    total.kind = std::max(total.kind, run.kind);
    total.deviceUnusable |= run.deviceUnusable;
    total.isUndefined |= run.isUndefined;
    moveToEnd(total.buffers, run.buffers);
    moveToEnd(total.timings, run.timings);
    moveToEnd(total.subgroupSizes, run.subgroupSizes);
}

void runAtEachSize(const Script& script, const Stages& stages, const RunOptions& options, const std::string& pictures,
                   Outcome& total) {
    const auto anyStageUsesSubgroups = [](const auto& ofPipeline) {
        return std::ranges::any_of(ofPipeline, &CompiledStage::usesSubgroups);
    };
    // A driver may go wrong at any size, but to the reference device it matters only for subgroup operations.
    if (options.device.isReference() && std::ranges::none_of(stages, anyStageUsesSubgroups)) {
        const Outcome once = ScriptRun{script, stages, options, pictures}.run(0);
        addRun(total, once, {});
        for (size_t more = options.subgroupSizes.size() - 1; more > 0; --more)
            total.buffers.insert(total.buffers.end(), once.buffers.begin(), once.buffers.end());
        total.subgroupSizes = options.subgroupSizes;
        return;
    }
    for (const uint32_t size : options.subgroupSizes) {
        const std::string prefix = pictures.empty() ? "" : fmt::format("{}.subgroup{}", pictures, size);
        Outcome run = ScriptRun{script, stages, options, prefix}.run(size);
        if (run.kind == Outcome::Kind::BadScript) return addRun(total, std::move(run), {});
        if (run.kind == Outcome::Kind::Skipped) continue;
        if (!run.passed()) total.failingSizes.push_back(size);
        run.subgroupSizes = {size}; // Also if the device never started.
        addRun(total, std::move(run), fmt::format("at subgroup size {}: ", size));
        if (total.deviceUnusable) break;
    }
    if (total.subgroupSizes.empty()) {
        // Some of the skips only name a size that the device lacks. At its own size it names the real cause.
        return addRun(total, ScriptRun{script, stages, options, pictures}.run(0), {});
    }
    if (total.failingSizes.empty() || total.failingSizes == total.subgroupSizes) return;
    total.diagnostics.push_back(
        diagnose(RuleId::SubgroupSize,
                 fmt::format("the script fails at these subgroup sizes: {}", fmt::join(total.failingSizes, ", ")),
                 "use the size that the shader is given, or state the one that it needs with SUBGROUP REQUIRED_SIZE",
                 {script.path}));
    total.diagnostics.back().severity = Severity::Error;
}

void compileAndRun(Script script, const RunOptions& options, Outcome& outcome) {
    Options compile = options.compile;
    compile.debugInfo |= options.device.isReference(); // Its reports need the lines.
    CompiledShaders shaders = compileShaders(script, compile, options.joinsStages);
    outcome.diagnostics = script.warnings;
    moveToEnd(outcome.diagnostics, shaders.diagnostics);
    if (shaders.status != Status::Ok) {
        using enum Outcome::Kind;
        outcome.kind = shaders.status == Status::Findings   ? Findings
                       : shaders.status == Status::BadInput ? BadScript
                                                            : InternalError;
        return;
    }
    for (const auto& ofPipeline : shaders.stages)
        outcome.usesMusterApi |= std::ranges::any_of(ofPipeline, &CompiledStage::usesMusterApi);
    const bool boundToFail = outcome.usesMusterApi && compile.level == Level::Untouched;
    const std::string pictures = boundToFail ? "" : options.picturePrefix;
    const std::vector<uint32_t>& sizes = options.subgroupSizes;
    if (sizes.size() > 1 && !options.compileOnly)
        return runAtEachSize(script, shaders.stages, options, pictures, outcome);
    addRun(outcome, ScriptRun{std::move(script), shaders.stages, options, pictures}.run(sizes.empty() ? 0 : sizes[0]),
           {});
}

Outcome runGuarded(const std::string& path, const RunOptions& options, const std::function<std::string()>& text) {
    Outcome outcome;
    recordFailureOf(outcome, {path, 1}, [&] { compileAndRun(parseScript(path, text()), options, outcome); });
    return outcome;
}

} // namespace

std::string Outcome::text() const {
    std::string lines;
    for (const Diagnostic& each : diagnostics) {
        lines += fmt::format("{}:{}: {} [{}]\n", each.location.file, each.location.line, each.message, each.rule);
        for (const Note& note : each.notes) lines += fmt::format("  {}\n", note.message);
        if (!each.fix.empty()) lines += fmt::format("fix: {}\n", each.fix);
    }
    return lines;
}

Outcome runScript(const std::string& path, std::string_view text, const RunOptions& options) {
    return runGuarded(path, options, [&] { return std::string(text); });
}

Outcome runScriptFile(const std::string& path, const RunOptions& options) {
    return runGuarded(path, options, [&] { return readFile(path); });
}

} // namespace muster::device
