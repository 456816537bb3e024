// The flags that say how to read shaders, which every command that takes shaders shares.
#pragma once

#include "support/worker_pool.hpp"
#include "tools/muster/command.hpp"

namespace muster::cli {

struct InputSettings {
    std::vector<std::string> paths;
    Options options;
    Source prototype;                    ///< The language, stage and entry point of every input.
    std::vector<std::string> entryFlags; ///< --entry and --stage in their order, as slangc spells them.
    PoolOptions pool{.timeoutSeconds = 600};
};

/// Adds the operands and the flags. The settings must live as long as the command.
void addInputFlags(Command& command, InputSettings& settings);

/// -j and --timeout alone.
void addPoolFlags(Command& command, PoolOptions& pool);

/// The input at a path; "-" reads standard input. Call it after parsing.
Source sourceAt(const std::string& path, const InputSettings& settings);

/// The shaders in and below a folder, or else the path itself. Refuses a folder that holds none.
std::vector<std::string> shadersAt(const std::string& path);

/// A folder holds the modules and headers of its shaders too, so there this is no error.
bool lacksEntryPoint(const Result& result);
/// The result for such a file: a note, unless it is Slang, where that is usual.
Result passOver(const std::string& path);

/// All the inputs, with folders expanded. Refuses if there are none.
std::vector<Source> collectSources(const InputSettings& settings);

} // namespace muster::cli
