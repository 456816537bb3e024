#include "driver/run_job.hpp"

#include "diagnostics/refusal.hpp"
#include "driver/dialects/slangc_outputs.hpp"
#include "driver/fix/mend.hpp"
#include "driver/folders.hpp"
#include "driver/forms.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <new>
#include <utility>

namespace muster::driver {
namespace {

using SideFiles = std::map<std::string, std::string>;

template <class Element>
void appendAll(std::vector<Element>& list, std::vector<Element>& more) {
    list.insert(list.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

Result runFrontEnds(const Unit& unit, const Options& options) {
    Result result;
    for (const Source& input : unit.inputs) {
        auto translation =
            frontend::translate(input, options, options.library ? frontend::Role::Library : frontend::Role::Shader);
        appendAll(result.dependencies, translation.dependencies);
        appendAll(result.diagnostics, translation.diagnostics);
        result.spirv = std::move(translation.words);
    }
    for (const Diagnostic& diagnostic : result.diagnostics)
        if (diagnostic.severity == Severity::Error) result.status = Status::BadInput;
    return result;
}

Result runUnit(const Job& job, const Unit& unit, const Options& options, SideFiles& sideFiles) {
    switch (unit.goal) {
    case Unit::Goal::TryEdits: return {.status = toleratesEdits(unit, job.editedFiles) ? Status::Ok : Status::Findings};
    case Unit::Goal::Mend:
    case Unit::Goal::Check: return check(unit.inputs.front(), options);
    case Unit::Goal::FrontEndOnly: return runFrontEnds(unit, options);
    case Unit::Goal::Inspect: return inspection::inspect(unit.inputs.front(), options, unit.view, sideFiles[""]);
    case Unit::Goal::Compile: break;
    }
    return compile(unit.inputs, options);
}

PipelineResult runAnyUnit(const Job& job, const Unit& unit, const Options& options, SideFiles& sideFiles) {
    if (unit.pipeline && unit.goal == Unit::Goal::Check) return checkPipeline(unit.inputs, options);
    if (unit.pipeline) return compilePipeline(unit.inputs, options, *unit.pipeline);
    PipelineResult made{runUnit(job, unit, options, sideFiles)};
    made.modules.push_back(std::exchange(made.result.spirv, {}));
    return made;
}

void encodeOutputs(const Unit& unit, std::span<const std::vector<uint32_t>> modules, const SideFiles& sideFiles,
                   std::vector<OutputFile>& files) {
    using enum OutputFile::Kind;
    for (const Output& output : unit.outputs) {
        const std::span<const uint32_t> words = modules[output.module];
        if (output.form == Form::Reflection) {
            files.push_back({output.path, encodeModule(words, output), Reflection});
        } else if (output.form == Form::SideFile) {
            const auto made = sideFiles.find(output.name);
            if (made == sideFiles.end())
                throw Refusal(RuleId::Usage, fmt::format("the front end made no {} of this input", output.name),
                              "leave out the flag that asks for it", {.file = unit.inputs.front().path});
            files.push_back({output.path, made->second, Other});
        } else if (output.style == Style::Slangc) {
            for (auto& [path, bytes] : slangcFiles(words, output)) files.push_back({path, std::move(bytes), Module});
        } else if (output.form == Form::Assembly && output.isPathImplied && output.path != "-" &&
                   extension(unit.inputs.front().path) == ".spv") {
            files.push_back({output.path, encodeModule(words, output).append(disassemblySignature), SignedDisassembly});
        } else {
            files.push_back(
                {output.path, encodeModule(words, output), output.style == Style::SpirvOpt ? ModuleInPlace : Module});
        }
    }
}

/// Units that share a source share its warnings, which are kept once.
void mergeResult(Result& all, Result one) {
    std::erase_if(one.diagnostics, [&](const Diagnostic& each) {
        return std::any_of(all.diagnostics.begin(), all.diagnostics.end(), [&](const Diagnostic& known) {
            return known.message == each.message && known.severity == each.severity &&
                   known.location.file == each.location.file && known.location.line == each.location.line;
        });
    });
    all.status = std::max(all.status, one.status);
    appendAll(all.diagnostics, one.diagnostics);
    appendAll(all.verdicts, one.verdicts);
    appendAll(all.dependencies, one.dependencies);
    appendAll(all.passTimes, one.passTimes);
}

/// Returns whether the job's files are to be written.
bool runUnits(const Job& job, JobResult& outcome) {
    for (const Unit& unit : job.units) {
        SideFiles sideFiles;
        Options options = unit.options;
        options.frontEnd.sideFile = [&](const std::string& name, std::string bytes) {
            sideFiles[name] = std::move(bytes);
        };
        if (job.recordsFiles) {
            options.frontEnd.include = [&](const std::string& path) {
                std::optional<std::string> text = readFileIfPresent(path);
                outcome.filesSeen.push_back({path, text ? contentHash(*text) : ""});
                return text;
            };
        }
        auto [result, modules, moduleOfVerdict] = runAnyUnit(job, unit, options, sideFiles);
        for (const uint32_t module : moduleOfVerdict) outcome.inputOfVerdict.push_back(unit.inputs[module].path);
        const Status tolerated = unit.goal == Unit::Goal::Inspect ? Status::Findings : Status::Ok;
        const bool failed = result.status > tolerated;
        mergeResult(outcome.result, std::move(result));
        if (unit.goal == Unit::Goal::Mend) findMends(unit, outcome);
        if (failed) return false;
        encodeOutputs(unit, modules, sideFiles, outcome.files);
    }
    std::vector<std::string>& dependencies = outcome.result.dependencies;
    dependencies.insert(dependencies.end(), job.otherDependencies.begin(), job.otherDependencies.end());
    // Depfiles go first: a build that is cut short must not be left with a new output and an old list.
    for (const Depfile& depfile : job.depfiles)
        outcome.files.insert(outcome.files.begin(),
                             {depfile.path, dependencyRules(depfile, dependencies), OutputFile::Kind::Depfile});
    return true;
}

} // namespace

JobResult runJob(const Job& job) {
    JobResult outcome;
    bool succeeded = false;
    Result thrown = resultOf([&] {
        succeeded = runUnits(job, outcome);
        return Result{};
    });
    for (Diagnostic& diagnostic : thrown.diagnostics)
        if (diagnostic.location.file.empty()) diagnostic.location.file = job.units.front().inputs.front().path;
    mergeResult(outcome.result, std::move(thrown));
    if (!succeeded) outcome.files.clear();
    if (job.isFromFolder) passOverIfShared(job.units.front(), outcome);
    return outcome;
}

Result resultOf(const std::function<Result()>& work) {
    try {
        return work();
    } catch (const Refusal& refusal) {
        return {.status = Status::BadInput, .diagnostics = {refusal.diagnostic}};
    } catch (const std::bad_alloc&) {
        return {.status = Status::BadInput,
                .diagnostics = {
                    diagnose(RuleId::Limit, "out of memory", "run fewer jobs at once (-j), or allow more memory")}};
    } catch (const std::exception& error) {
        return {.status = Status::InternalError, .diagnostics = {internalError(error.what())}};
    }
}

Diagnostic internalError(std::string message, Location location) {
    return diagnose(RuleId::InternalError, std::move(message),
                    "report this to muster's maintainers, with the input, the command and 'muster --version'",
                    std::move(location));
}

} // namespace muster::driver
