// What a command line asks for, as plain data that another process can take.
#pragma once

#include "inspect/inspect.hpp"

#include <muster/muster.hpp>
#include <muster/pipeline.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace muster::driver {

enum class Form : uint8_t {
    Binary,
    Assembly,
    Initializer, ///< The words in braces, as C initializes an array.
    Numbers,     ///< The words, with commas between them.
    Header,      ///< A C header that defines the array `Output::name`.
    Listing,     ///< glslang's own disassembly.
    Reflection,  ///< What `muster reflect` says of the module.
    SideFile,    ///< What the front end made besides the module, under the name `Output::name`.
};

/// Whose conventions a file follows, where the tools differ.
enum class Style : uint8_t { Muster, Glslc, Glslang, Slangc, SpirvOpt };

struct Output {
    std::string path{}; ///< "-" is standard output.
    Form form = Form::Binary;
    std::string name{};
    Style style = Style::Muster;
    bool isPathImplied = false; ///< The user didn't spell the path out, so may not know that a file is there.
    std::string embedding{};    ///< slangc's -source-embed-style.
    std::optional<std::string> debugPath{}; ///< For slangc's -separate-debug-info. Empty: named as slangc names it.
    uint32_t module = 0;                    ///< Which of a pipeline's.
};

/// The sources of one module or one pipeline, and where it goes.
struct Unit {
    enum class Goal : uint8_t {
        Compile,
        Check,        ///< No module is made.
        FrontEndOnly, ///< For side files and dependencies; the front end need not give a module.
        Inspect,      ///< The view is the side file with no name.
        Mend,         ///< Check, and find the barriers that end the races.
        TryEdits,     ///< Fails unless `Job::editedFiles` add nothing but barriers, all reached uniformly.
    };
    std::vector<Source> inputs{};
    Options options{}; ///< Callbacks don't travel with a job.
    std::vector<Output> outputs{};
    Goal goal = Goal::Compile;
    inspection::Request view{};
    std::optional<PipelineModules> pipeline{}; ///< Set if the inputs are the stages of one.
};

/// A Make rule that lists every file that the job has read.
struct Depfile {
    std::string path{}; ///< "-" is standard output.
    std::vector<std::string> targets{};
    Style style = Style::Muster;
};

struct EditedFile {
    std::string path{};
    std::string hashBefore{};
    std::string bytes{};
};

/// Units that stand or fall together: no file is written unless all of them succeed.
struct Job {
    std::vector<Unit> units{};
    std::vector<Depfile> depfiles{};
    std::vector<std::string> otherDependencies{}; ///< Files that were read to make the job, such as a baseline.
    /// Found in a folder, where shared code lies too: a source with no entry point is passed over.
    bool isFromFolder = false;
    bool recordsFiles = false; ///< For the cache: tell exactly what was read and looked for.
    std::vector<EditedFile> editedFiles{};
    double secondsInServerQueue = 0; ///< How long a worker may wait for a warm front end; 0: it uses its own.
};

/// A whole command line.
struct Invocation {
    std::vector<Job> jobs{};
    std::string text{};                                          ///< Goes to standard output first, as for --help.
    std::array<int, 4> exitCodes{0, 1, 2, 3};                    ///< For the worst `Status` of the jobs.
    std::vector<std::pair<std::string, int>> exitCodesOfRules{}; ///< In their place, for the first error's rule.
    bool hidesSourceMessages = false;                            ///< Those of the front end, as glslang's -s asks.
    bool printsMessagesToOutput = false;                         ///< Rather than to standard error.
};

} // namespace muster::driver
