#include "tools/muster/compile.hpp"

#include "diagnostics/baseline.hpp"
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "tools/muster/batch.hpp"
#include "tools/muster/overwrite_guard.hpp"
#include "tools/muster/reporter.hpp"

#include <fmt/format.h>

#include <memory>
#include <unordered_map>
#include <unordered_set>

namespace muster::cli {
namespace {

struct CompileSettings : ModuleSettings {
    std::string output;
    std::string outputFolder;
    bool separately = false;
    std::string depfile;
    std::string depfileTarget;
    bool writeDepfiles = false;
    bool dependenciesOnly = false;
    ReportFormat format = ReportFormat::Text;
};

struct CompileJob {
    std::vector<Source> inputs;
    std::string output;
    std::string rival{}; ///< Another input with the same output.
    bool isFromFolder = false;
};

/// Leaves out what an earlier run wrote, where the outputs go inside the folder.
std::vector<std::string> inputsAt(const std::string& operand, const CompileSettings& settings) {
    std::vector<std::string> paths = shadersAt(operand);
    if (!isFolder(operand)) return paths;
    const std::string outputs = relativePath(canonicalPath(settings.outputFolder), canonicalPath(operand));
    std::unordered_set<std::string> made;
    for (const std::string& path : paths)
        if (const std::string name = outputName(path, settings.form()); outputs == "." && name != path)
            made.insert(name);
    std::erase_if(paths, [&](const std::string& path) {
        return made.contains(path) || relativePath(path, operand).starts_with(outputs + "/");
    });
    return paths;
}

std::vector<CompileJob> jobPerInput(const CompileSettings& settings) {
    std::vector<CompileJob> jobs;
    std::unordered_map<std::string, size_t> jobByOutput;
    for (const std::string& operand : settings.paths) {
        if (operand == "-") refuseUsage("standard input has no name to give its output", "use -o");
        for (const std::string& path : inputsAt(operand, settings)) {
            const std::string name = path == operand ? fileName(path) : relativePath(path, operand);
            CompileJob job{.inputs = {sourceAt(path, settings)},
                           .output = joinPath(settings.outputFolder, outputName(name, settings.form())),
                           .isFromFolder = path != operand};
            if (const auto [known, isNew] = jobByOutput.emplace(job.output, jobs.size()); !isNew) {
                CompileJob& first = jobs[known->second];
                if (canonicalPath(first.inputs[0].path) == canonicalPath(path)) continue;
                job.rival = first.inputs[0].path;
                first.rival = path;
            }
            jobs.push_back(std::move(job));
        }
    }
    return jobs;
}

std::vector<CompileJob> planJobs(const CompileSettings& settings) {
    if (!settings.output.empty() && !settings.outputFolder.empty())
        refuseUsage("-o and --out-dir exclude each other", "use -o for one module, or --out-dir for one per input");
    if (settings.output == "-" && settings.writeDepfiles && settings.depfile.empty() && !settings.dependenciesOnly)
        refuseUsage("standard output has no name to give its depfile", "name the depfile with -MF");
    if (!settings.output.empty() || settings.paths.empty()) return {{collectSources(settings), settings.output}};
    const bool namesOutputs = settings.separately || settings.dependenciesOnly || settings.emit == Emit::Assembly;
    if (settings.outputFolder.empty() && !namesOutputs)
        refuseUsage("no output is named",
                    "give -o FILE for one module, or --out-dir FOLDER for one per input; 'muster check' writes none");
    std::vector<CompileJob> jobs = jobPerInput(settings);
    if (jobs.size() > 1 && !(settings.depfile + settings.depfileTarget + settings.variable).empty())
        refuseUsage("--depfile, -MT and --variable-name are for one output, and here are several",
                    "leave them out; -MD writes a depfile beside each output");
    return jobs;
}

Result runJob(const CompileJob& job, const CompileSettings& settings, const OverwriteGuard& guard) {
    if (!job.rival.empty())
        throw Refusal("usage", fmt::format("this input and '{}' would both be written to '{}'", job.rival, job.output),
                      "name their common folder instead, which keeps the paths below it, or rename one",
                      {.file = job.inputs[0].path});
    Result result = compile(job.inputs, settings.options);
    if (job.isFromFolder && lacksEntryPoint(result)) return passOver(job.inputs[0].path);
    if (result.status != Status::Ok) return result;
    if (!settings.baseline.empty()) result.dependencies.push_back(settings.baseline);

    std::string depfile = settings.depfile;
    if (depfile.empty() && settings.dependenciesOnly) depfile = settings.output.empty() ? "-" : settings.output;
    if (depfile.empty() && settings.writeDepfiles) depfile = job.output + ".d";
    if (!settings.dependenciesOnly && !depfile.empty() && canonicalPath(depfile) == canonicalPath(job.output))
        refuseUsage(fmt::format("the module and its depfile would both be written to '{}'", depfile),
                    "give the depfile a name of its own");
    if (!settings.dependenciesOnly) guard.check(job.output, result.dependencies);
    if (!depfile.empty()) {
        guard.check(depfile, result.dependencies);
        const std::string named =
            settings.dependenciesOnly ? outputName(fileName(job.inputs[0].path), Emit::Binary) : job.output;
        writeFile(depfile,
                  dependencyRule(settings.depfileTarget.empty() ? named : settings.depfileTarget, result.dependencies));
    }
    if (!settings.dependenciesOnly) writeFile(job.output, settings.encode(result.spirv, job.output));
    result.spirv.clear();
    return result;
}

Status runCompile(CompileSettings& settings) {
    if (settings.dependenciesOnly) {
        settings.options.level = Level::Untouched;
        settings.options.check = settings.options.validate = settings.options.instrument = false;
    }
    const std::vector<CompileJob> jobs = planJobs(settings);
    std::vector<Source> inputs;
    for (const CompileJob& job : jobs) inputs.insert(inputs.end(), job.inputs.begin(), job.inputs.end());
    const OverwriteGuard guard(inputs);

    if (settings.format != ReportFormat::Text && (settings.output == "-" || settings.depfile == "-"))
        refuseUsage("the report and an output would both go to standard output", "write the output to a file");
    Reporter reporter(settings.format, inputs);
    const Status status = runBatch(
        {.count = jobs.size(),
         .inputs = [&](size_t job) { return std::span(jobs[job].inputs); },
         .options = [&](size_t) { return settings.options; },
         .work = [&](size_t job) { return runJob(jobs[job], settings, guard); },
         .finished = [&](size_t job, Result result) { reporter.add(jobs[job].inputs[0].path, std::move(result)); }},
        settings.pool);
    reporter.finish();
    return status;
}

/// slangc takes one -o per entry point, and would write them all.
void setOutput(std::string& output, const std::string& path) {
    if (!output.empty() && output != path)
        refuseUsage(fmt::format("-o names both '{}' and '{}'", output, path), "run muster once for each output");
    output = path;
}

Level parseLevel(const std::string& name) {
    const size_t level = parseChoice("-O", name, {"0", "1", "2", "3", "s"});
    return level == 0 ? Level::O0 : level == 1 ? Level::O1 : Level::O2;
}

BindingPoint parseBindingPoint(const std::string& place) {
    const size_t colon = place.find(':');
    if (colon == std::string::npos)
        refuseUsage(fmt::format("--report-binding cannot be '{}'", place), "give SET:BINDING, such as 3:0");
    return {static_cast<uint32_t>(parseCount("the set of --report-binding", place.substr(0, colon))),
            static_cast<uint32_t>(parseCount("the binding of --report-binding", place.substr(colon + 1)))};
}

Emit parseEmit(const std::string& name) {
    if (name == "spirv") return Emit::Binary; // These two are slangc's.
    if (name == "spirv-asm" || name == "spirv-assembly") return Emit::Assembly;
    return static_cast<Emit>(parseChoice("the output's form", name, {"bin", "asm", "c", "num", "header"}));
}

} // namespace

std::string ModuleSettings::encode(std::span<const uint32_t> words, const std::string& outputPath) const {
    const std::string suffix = extension(outputPath);
    const Emit implied = suffix == ".h" ? Emit::Header : suffix == ".spvasm" ? Emit::Assembly : Emit::Binary;
    const std::string name = fileName(outputPath);
    return encodeModule(words, variable.empty() ? emit.value_or(implied) : Emit::Header,
                        variable.empty() ? name.substr(0, name.size() - suffix.size()) : variable);
}

void addModuleFlags(Command& command, ModuleSettings& settings) {
    Options& options = settings.options;
    command.flags.insert(
        command.flags.end(),
        {{"-O", "LEVEL",
          "-O0: link and specialize; -O1 (default): also inline, and promote to SSA; -O, -O2, -O3, -Os: also optimize",
          [&](const std::string& name) { options.level = parseLevel(name); }},
         {"--library", "", "Compile a library: exports are kept and stage queries stay open",
          setTo(options.library, true)},
         {"--no-check", "", "Skip the barrier check", setTo(options.check, false)},
         {"--baseline", "FILE", "Accept the findings in this file, which 'muster check --write-baseline' makes",
          [&](const std::string& path) {
              options.acceptedFindings = parseBaseline(path, readFile(path));
              settings.baseline = path;
          }},
         {"--instrument", "", "Check runtime conditions on the device", setTo(options.instrument, true)},
         {"--report-binding", "SET:BINDING", "Where --instrument puts its buffer (default: the next binding of set 0)",
          [&](const std::string& place) { options.reportBinding = parseBindingPoint(place); }},
         {"-g", "", "Keep debug information", setTo(options.debugInfo, true)},
         {"--strip", "", "Remove names too", setTo(options.strip, true)},
         {"--preserve-bindings", "", "Keep unused resources", setTo(options.preserveBindings, true)},
         {"--preserve-interface", "", "Keep unused inputs and outputs", setTo(options.preserveInterface, true)},
         {"--preserve-spec-constants", "", "Keep unused specialization constants",
          setTo(options.preserveSpecConstants, true)},
         {"--emit", "FORM", "bin, asm, header (a C array), c (its initializer) or num (its numbers)",
          [&](const std::string& name) { settings.emit = parseEmit(name); }},
         {"--variable-name", "NAME", "Write a header whose array has this name", storeIn(settings.variable)}});
    addInputFlags(command, settings);
}

Command compileCommand() {
    const auto settings = std::make_shared<CompileSettings>();
    Command command{
        .name = "compile",
        .summary = "Compile shaders to checked, validated SPIR-V",
        .examples = "muster compile blur.comp -o blur.spv\n"
                    "muster compile -O -DTILE=16 --target-env vulkan1.2 shaders --out-dir spv\n"
                    "muster compile water.frag --link noise.glsl -o water.spv --depfile water.d",
        .flags = {{"-o,--output", "FILE", "Write one module from all the inputs; - is standard output",
                   [&output = settings->output](const std::string& path) { setOutput(output, path); }},
                  {"--out-dir", "FOLDER", "Write one module per input: a.comp gives FOLDER/a.comp.spv",
                   storeIn(settings->outputFolder)},
                  {"-c", "", "As --out-dir . where no output is named", setTo(settings->separately, true)},
                  {"--depfile", "FILE", "Write the files that were read as a Make rule", storeIn(settings->depfile)},
                  formatFlag(settings->format),
                  {"--depfile-target", "NAME", "", storeIn(settings->depfileTarget)},
                  {"--write-depfiles", "", "", setTo(settings->writeDepfiles, true)},
                  {"--dependencies-only", "", "", setTo(settings->dependenciesOnly, true)}},
        .run = [settings] { return runCompile(*settings); }};
    addModuleFlags(command, *settings);
    return command;
}

} // namespace muster::cli
