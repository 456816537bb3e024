#include "driver/plan_jobs.hpp"

#include "diagnostics/refusal.hpp"
#include "driver/folders.hpp"
#include "driver/forms.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

namespace muster::driver {
namespace {

std::string withoutExtension(const std::string& path) { return path.substr(0, path.size() - extension(path).size()); }

bool namesFolder(const Source& operand) { return !operand.contents && isFolder(operand.path); }

/// A folder holds shaders of every stage, so there --stage is only for those whose names give none.
Source sourceInFolder(const Source& folder, const std::string& path) {
    Source source = folder;
    source.path = path;
    if (frontend::stageOfPath(path) != Stage::Unknown) source.stage = Stage::Unknown;
    return source;
}

/// Leaves out what an earlier run wrote, where the outputs go inside the folder.
void dropEarlierOutputs(FolderContents& contents, const std::string& folder, const std::string& outputFolder,
                        Form form) {
    const std::string outputs = relativePath(canonicalPath(outputFolder), canonicalPath(folder));
    std::set<std::string> made;
    for (const std::string& path : contents.candidates)
        if (const std::string name = outputName(path, form); outputs == "." && name != path) made.insert(name);
    contents.otherFiles += std::erase_if(contents.candidates, [&](const std::string& path) {
        return made.contains(path) || relativePath(path, folder).starts_with(outputs + "/");
    });
}

Job compileJob(std::vector<Source> inputs, const std::string& output, const Recipe& recipe, const Destination& to) {
    Job job;
    std::string depfile = to.depfile;
    std::string target = output;
    if (to.isDependenciesOnly) {
        if (depfile.empty()) depfile = to.file.empty() ? "-" : to.file;
        target = outputName(fileName(inputs.front().path), Form::Binary);
        job.units.push_back({std::move(inputs), recipe.options});
        Options& options = job.units[0].options;
        options.level = Level::Untouched;
        options.check = options.validate = options.instrument = false;
    } else {
        if (depfile.empty() && to.writesDepfiles) depfile = output + ".d";
        if (depfile == "-" && output == "-")
            throw Refusal(RuleId::Usage, "the module and its depfile would both be written to '-'",
                          "give the depfile a name of its own");
        recipe.addOutput(job.units.emplace_back(Unit{std::move(inputs), recipe.options}), recipe.outputAt(output));
        job.units[0].outputs[0].isPathImplied = to.file.empty();
    }
    if (!depfile.empty()) job.depfiles.push_back({depfile, {to.depfileTarget.empty() ? target : to.depfileTarget}});
    return job;
}

void requireName(const Source& input) {
    if (input.contents && input.path == "<stdin>")
        throw Refusal(RuleId::Usage, "standard input has no name to give its output", "use -o, or --stdin-name");
}

void requireOneKindOfOutput(const Recipe& recipe, const Destination& to) {
    if (!to.file.empty() && !to.folder.empty())
        throw Refusal(RuleId::Usage, "-o and --out-dir exclude each other",
                      "use -o for one module, or --out-dir for one per input");
    if (to.file.empty() && to.folder.empty() && !to.isCurrentFolder && !to.isDependenciesOnly &&
        recipe.form != Form::Assembly)
        throw Refusal(RuleId::Usage, "no output is named",
                      "give -o FILE for one module, or --out-dir FOLDER for one per input; 'muster check' writes none");
}

JobList jobPerInput(std::span<const Source> operands, const Recipe& recipe, const Destination& to) {
    JobList list;
    std::vector<std::pair<Job, std::string>> planned;         // Each with its output.
    std::map<std::string, std::vector<std::string>> inputsOf; // By output.
    const auto add = [&](const Source& input, const std::string& name, bool isFromFolder) {
        const std::string output = joinPath(to.folder, outputName(name, recipe.usualForm()));
        std::vector<std::string>& inputs = inputsOf[output];
        if (std::ranges::any_of(inputs,
                                [&](const auto& each) { return canonicalPath(each) == canonicalPath(input.path); }))
            return;
        inputs.push_back(input.path);
        planned.emplace_back(compileJob({input}, output, recipe, to), output).first.isFromFolder = isFromFolder;
    };
    for (const Source& operand : operands) {
        requireName(operand);
        if (!namesFolder(operand)) {
            add(operand, fileName(operand.path), false);
            continue;
        }
        FolderContents contents = listShaders(operand.path);
        dropEarlierOutputs(contents, operand.path, to.folder, recipe.usualForm());
        list.otherFiles += contents.otherFiles;
        for (const std::string& path : contents.candidates)
            add(sourceInFolder(operand, path), relativePath(path, operand.path), true);
    }
    for (auto& [job, output] : planned) {
        const std::string input = job.units[0].inputs[0].path;
        const std::vector<std::string>& rivals = inputsOf[output];
        if (rivals.size() == 1)
            list.jobs.push_back(std::move(job));
        else if (job.isFromFolder && isInclude(job.units[0].inputs[0], recipe.options))
            ++list.otherFiles;
        else
            list.refusals.push_back(diagnose(
                RuleId::Usage,
                fmt::format("this input and '{}' would both be written to '{}'", rivals[input == rivals[0]], output),
                "name their common folder instead, which keeps the paths below it, or rename one", {.file = input}));
    }
    return list;
}

/// Such jobs go last, when it is known who includes their sources.
bool isPossibleInclude(const Job& job) { return job.isFromFolder && mayBeInclude(job.units[0].inputs[0].path); }

} // namespace

Output Recipe::outputAt(const std::string& path) const {
    if (!arrayName.empty()) return {path, Form::Header, arrayName};
    const std::string suffix = extension(path);
    const Form implied = suffix == ".h" ? Form::Header : suffix == ".spvasm" ? Form::Assembly : Form::Binary;
    return {path, form.value_or(implied), withoutExtension(fileName(path))};
}

void Recipe::addOutput(Unit& unit, Output output) const {
    output.module = unit.outputs.empty() ? 0 : unit.outputs.back().module + 1;
    unit.outputs.push_back(output);
    if (!writesReflection) return;
    if (output.path == "-")
        throw Refusal(RuleId::Usage, "standard output has no name to give its reflection",
                      "write the module to a file");
    unit.outputs.push_back({.path = reflectionPathOf(output.path), .form = Form::Reflection, .module = output.module});
}

std::string reflectionPathOf(const std::string& output) { return output + ".json"; }

std::vector<Source> shadersOf(std::span<const Source> operands, const Options& options, size_t& otherFiles) {
    std::vector<Source> shaders;
    for (const Source& operand : operands) {
        if (!namesFolder(operand)) {
            shaders.push_back(operand);
            continue;
        }
        const FolderContents contents = listShaders(operand.path);
        otherFiles += contents.otherFiles;
        for (const std::string& path : contents.candidates) {
            if (Source source = sourceInFolder(operand, path); isInclude(source, options))
                ++otherFiles;
            else
                shaders.push_back(std::move(source));
        }
    }
    if (shaders.empty()) throw Refusal(RuleId::Usage, "no input is a shader", "name one that has an entry point");
    return shaders;
}

JobList compileJobs(std::span<const Source> operands, const Recipe& recipe, const Destination& destination) {
    const Destination& to = destination;
    requireOneKindOfOutput(recipe, to);
    if (to.file == "-" && to.writesDepfiles && to.depfile.empty() && !to.isDependenciesOnly)
        throw Refusal(RuleId::Usage, "standard output has no name to give its depfile", "name the depfile with -MF");
    if (!to.file.empty()) {
        JobList list;
        list.jobs.push_back(compileJob(shadersOf(operands, recipe.options, list.otherFiles), to.file, recipe, to));
        return list;
    }
    JobList list = jobPerInput(operands, recipe, to);
    const auto makesOutput = [&](const Job& job) {
        return !job.isFromFolder || !isInclude(job.units[0].inputs[0], recipe.options);
    };
    if (!(to.depfile + to.depfileTarget + recipe.arrayName).empty() &&
        std::ranges::count_if(list.jobs, makesOutput) > 1)
        throw Refusal(RuleId::Usage, "--depfile, -MT and --variable-name are for one output, and here are several",
                      "leave them out; -MD writes a depfile beside each output");
    std::stable_partition(list.jobs.begin(), list.jobs.end(), std::not_fn(isPossibleInclude));
    std::vector<Output*> outputs;
    for (Job& job : list.jobs)
        for (Output& output : job.units[0].outputs)
            if (output.form == Form::Header && recipe.arrayName.empty()) outputs.push_back(&output);
    distinguishArrays(outputs, to.folder);
    return list;
}

JobList pipelineJob(std::span<const Source> operands, const Recipe& recipe, const Destination& destination,
                    std::span<const std::string> outputs, std::span<const std::string> arrayNames) {
    const Destination& to = destination;
    if (outputs.size() == 1 || to.isDependenciesOnly) {
        JobList list = compileJobs(operands, recipe, to);
        if (!to.isDependenciesOnly) list.jobs.front().units.front().pipeline = PipelineModules::OneForAll;
        return list;
    }
    requireOneKindOfOutput(recipe, to);
    JobList list;
    Unit unit{.inputs = shadersOf(operands, recipe.options, list.otherFiles),
              .options = recipe.options,
              .pipeline = PipelineModules::OnePerInput};
    for (const auto& [flag, count] : {std::pair("-o", outputs.size()), std::pair("--variable-name", arrayNames.size())})
        if (count != 0 && count != unit.inputs.size())
            throw Refusal(RuleId::Usage,
                          fmt::format("the pipeline has {} inputs, but {} of {}", unit.inputs.size(), count, flag),
                          fmt::format("give one {} for each input, in their order", flag));
    std::vector<std::string> paths;
    for (size_t index = 0; index < unit.inputs.size(); ++index) {
        if (outputs.empty()) requireName(unit.inputs[index]);
        const std::string implied =
            joinPath(to.folder, outputName(fileName(unit.inputs[index].path), recipe.usualForm()));
        Output output = recipe.outputAt(paths.emplace_back(outputs.empty() ? implied : outputs[index]));
        output.isPathImplied = outputs.empty();
        if (!arrayNames.empty()) output.name = arrayNames[index];
        recipe.addOutput(unit, std::move(output));
    }
    Job& job = list.jobs.emplace_back(Job{.units = {std::move(unit)}});
    if (!to.depfile.empty()) {
        job.depfiles.push_back({to.depfile, to.depfileTarget.empty() ? paths : std::vector{to.depfileTarget}});
    } else if (to.writesDepfiles) {
        for (const std::string& path : paths) job.depfiles.push_back({path + ".d", {path}});
    }
    return list;
}

JobList checkJobs(std::span<const Source> operands, const Options& options) {
    JobList list;
    const auto add = [&](const Source& input, bool isFromFolder) {
        list.jobs.push_back({.units = {{{input}, options, {}, Unit::Goal::Check}}, .isFromFolder = isFromFolder});
    };
    for (const Source& operand : operands) {
        if (!namesFolder(operand)) {
            add(operand, false);
            continue;
        }
        const FolderContents contents = listShaders(operand.path);
        list.otherFiles += contents.otherFiles;
        for (const std::string& path : contents.candidates) add(sourceInFolder(operand, path), true);
    }
    std::stable_partition(list.jobs.begin(), list.jobs.end(), std::not_fn(isPossibleInclude));
    return list;
}

void distinguishArrays(std::span<Output* const> outputs, const std::string& folder) {
    // "a-b.h" and "a_b.h" need the second round.
    for (const bool addsHash : {false, true}) {
        std::map<std::string, size_t> uses;
        for (const Output* output : outputs) uses[cIdentifier(output->name)] += output->form == Form::Header ? 1 : 0;
        for (Output* output : outputs) {
            if (output->form != Form::Header || uses[cIdentifier(output->name)] == 1) continue;
            const std::string path = relativePath(output->path, folder);
            output->name = cIdentifier(withoutExtension(path) + (addsHash ? "_" + contentHash(path).substr(0, 8) : ""));
        }
    }
}

} // namespace muster::driver
