// A folder as an input. It holds shaders, the code that they share, and other files; none is skipped uncounted.
#pragma once

#include "driver/run_job.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace muster::driver {

struct FolderContents {
    std::vector<std::string> candidates{}; ///< What may be a shader.
    size_t otherFiles = 0;
};

/// Refuses a folder that holds no candidate. A folder below it that can't be listed is a candidate, and fails alone.
FolderContents listShaders(const std::string& folder);

/// "noise.glsl": its name gives no stage, so only its text tells a shader from an include.
bool mayBeInclude(const std::string& path);

/// It has such a name, and the front end finds no `main` in it.
bool isInclude(const Source& source, const Options& options);

/// If the unit has failed only because its source is shared code with no entry point, makes that no error.
void passOverIfShared(const Unit& unit, JobResult& outcome);

} // namespace muster::driver
