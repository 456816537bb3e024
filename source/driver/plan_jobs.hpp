// From the operands and flags of muster's own commands to jobs.
#pragma once

#include "driver/job.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace muster::driver {

/// How to make a module of any source, for `muster compile` and `muster build` alike.
struct Recipe {
    Source prototype{}; ///< The language, stage and entry point of every input.
    Options options{};
    std::optional<Form> form{};
    std::string arrayName{};
    std::string baseline{};
    bool writesBaseline = false;
    bool writesReflection = false;

    /// For outputs that muster names.
    Form usualForm() const { return arrayName.empty() ? form.value_or(Form::Binary) : Form::Header; }
    /// Unless a flag says otherwise, the path's extension decides the form, and its name the array's.
    Output outputAt(const std::string& path) const;
    /// Adds the output of the unit's next module and, if it is asked for, the reflection beside it.
    void addOutput(Unit& unit, Output output) const;
};

std::string reflectionPathOf(const std::string& output);

/// Where `muster compile` puts its files.
struct Destination {
    std::string file{};
    std::string folder{};
    bool isCurrentFolder = false; ///< Unless a file or a folder is named.
    std::string depfile{};
    std::string depfileTarget{};
    bool writesDepfiles = false;
    bool isDependenciesOnly = false;
};

struct JobList {
    std::vector<Job> jobs{};
    std::vector<Diagnostic> refusals{}; ///< One for each input that gets no job.
    size_t otherFiles = 0;              ///< Files of folders that are no shaders.
};

/// An operand's path may be a folder.
JobList compileJobs(std::span<const Source> operands, const Recipe& recipe, const Destination& destination);
/// One job for the stages of a pipeline. `outputs` and `arrayNames` are for each stage in turn, where the user gave
/// them.
JobList pipelineJob(std::span<const Source> operands, const Recipe& recipe, const Destination& destination,
                    std::span<const std::string> outputs, std::span<const std::string> arrayNames);
JobList checkJobs(std::span<const Source> operands, const Options& options);

/// The operands, with each folder replaced by the shaders in it.
std::vector<Source> shadersOf(std::span<const Source> operands, const Options& options, size_t& otherFiles);

/// Headers that would define one array, as "x/blur.h" and "y/blur.h" would, get names from their paths below `folder`.
void distinguishArrays(std::span<Output* const> outputs, const std::string& folder);

} // namespace muster::driver
