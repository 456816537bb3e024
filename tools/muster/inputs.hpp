// The flags that say how to read and check shaders, which every command that takes shaders shares.
#pragma once

#include "driver/plan_jobs.hpp"
#include "support/workers/workers.hpp"
#include "tools/muster/command.hpp"

#include <map>
#include <string>
#include <vector>

namespace muster::cli {

struct InputSettings : driver::Recipe {
    std::vector<std::string> paths;
    std::string stdinName = "<stdin>";
    bool isPipeline = false;
    std::vector<std::string> arrayNames;    ///< Each --variable-name.
    std::vector<std::string> entryFlags;    ///< --entry and --stage in their order, as slangc spells them.
    std::map<size_t, Source> ownProperties; ///< By operand: what is said of it alone, and beats the prototype.
    PoolOptions pool{.timeoutSeconds = 600};
};

/// Adds the operands and the flags. The settings must live as long as the command.
void addInputFlags(Command& command, InputSettings& settings);

/// --pipeline.
Flag pipelineFlag(InputSettings& settings);

/// -j and --timeout alone.
void addPoolFlags(Command& command, PoolOptions& pool);

/// The input at a path; "-" reads standard input. Call it after parsing.
Source sourceAt(const std::string& path, const InputSettings& settings);

/// One for each operand, folders too. Refuses if there are none.
std::vector<Source> operandsOf(const InputSettings& settings);

} // namespace muster::cli
