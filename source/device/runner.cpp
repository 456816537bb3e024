#include "device/runner.hpp"

#include "device/errors.hpp"
#include "device/run/expectations.hpp"
#include "device/run/reflection.hpp"
#include "device/run/runtime_checks.hpp"
#include "device/run/shaders.hpp"
#include "device/vulkan/instance.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

namespace muster::device {
namespace {

constexpr size_t maxReportedFailures = 4;

/// Carries out one script's commands. It goes on past a wrong expectation, so that the buffers can be compared.
struct ScriptRun {
    const RunOptions& options;
    Outcome outcome{};
    Script script{};
    uint32_t line = 1;
    size_t failures = 0;
    Device* device = nullptr;
    std::optional<RuntimeChecks> checks{};

    void run() {
        CompiledShaders shaders = compileShaders(script, options.compile);
        outcome.diagnostics = script.warnings;
        outcome.diagnostics.insert(outcome.diagnostics.end(), shaders.diagnostics.begin(), shaders.diagnostics.end());
        if (shaders.status != Status::Ok) {
            using enum Outcome::Kind;
            outcome.kind = shaders.status == Status::Findings   ? Findings
                           : shaders.status == Status::BadInput ? BadScript
                                                                : InternalError;
            return;
        }
        for (const auto& modules : shaders.modules)
            for (const Words& module : modules) outcome.usesMusterApi |= reflect(module, {}, {}).usesMusterApi;
        checks.emplace(script, shaders.modules);
        checkInterfaces(script, shaders.modules);
        if (options.compileOnly) return;
        device = &openDeviceFor(script, shaders.modules, options.device);
        execute(shaders.modules);
        device->instance.requireNoErrors();
        checks.reset();

        if (failures > maxReportedFailures)
            outcome.diagnostics.back().notes.push_back(
                {{}, fmt::format("{} more expectations fail", failures - maxReportedFailures)});
        if (options.keepBuffers)
            for (Buffer& buffer : script.buffers) outcome.buffers.push_back({buffer.name, std::move(buffer.bytes)});
    }

    void execute(const Modules& modules) {
        Executor executor(*device, script, modules);
        for (const CommandGroup& group : script.groups) {
            for (uint32_t round = 0; round < group.repeats; ++round) {
                for (const Command& command : group.commands) {
                    line = command.line;
                    std::visit([&](const auto& action) { perform(executor, action); }, command.action);
                }
            }
        }
    }

    void perform(Executor& executor, const Run& command) {
        for (const double nanoseconds : executor.run(command)) outcome.timings.push_back({line, nanoseconds});
        for (Diagnostic& violation : checks->collect(command.pipeline, line)) {
            if (violation.severity == Severity::Error) outcome.kind = Outcome::Kind::Failed;
            outcome.diagnostics.push_back(std::move(violation));
        }
    }
    static void perform(Executor& executor, const SetClearValue& values) { executor.set(values); }
    static void perform(Executor& executor, const Clear& clear) { executor.clear(clear.pipeline); }
    void perform(Executor& /*executor*/, const Copy& copy) {
        script.buffers[copy.to].bytes = script.buffers[copy.from].bytes;
    }
    void perform(Executor& /*executor*/, const auto& expectation) {
        const std::optional<Mismatch> mismatch = verify(script, expectation);
        if (!mismatch || ++failures > maxReportedFailures) return;
        outcome.kind = Outcome::Kind::Failed;
        const bool boundToFail = outcome.usesMusterApi && options.compile.level == Level::Untouched;
        const std::string prefix =
            options.picturePrefix.empty() || boundToFail ? "" : fmt::format("{}.{}", options.picturePrefix, line);
        outcome.diagnostics.push_back(report(*mismatch, "expectation", {script.path, line}, prefix));
    }

    void end(Outcome::Kind kind, Diagnostic diagnostic) {
        outcome.kind = kind;
        outcome.diagnostics.push_back(std::move(diagnostic));
        outcome.deviceUnusable = device && !device->isUsable();
    }
};

Outcome runGuarded(const std::string& path, const RunOptions& options, const std::function<std::string()>& text) {
    ScriptRun run{options};
    try {
        run.script = parseScript(path, text());
        run.run();
    } catch (const Refusal& refusal) {
        run.end(Outcome::Kind::BadScript, refusal.diagnostic);
    } catch (const Unsupported& lack) {
        // What has failed already isn't excused by what couldn't be tried.
        run.end(!run.outcome.passed() ? Outcome::Kind::Failed : Outcome::Kind::Skipped,
                {"unsupported-by-device", Severity::Warning, {path}, fmt::format("the device lacks {}", lack.what())});
    } catch (const DeviceError& error) {
        run.end(Outcome::Kind::DeviceFailed, {"device-error", Severity::Error, {path, run.line}, error.what()});
    } catch (const std::exception& error) {
        run.end(Outcome::Kind::InternalError, {"internal-error", Severity::Error, {path, run.line}, error.what()});
    }
    return std::move(run.outcome);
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
