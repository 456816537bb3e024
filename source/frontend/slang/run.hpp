// One run of Slang in this process, on the request's files. Going through slangc's own option parser is what keeps
// bindings, layouts and defaults the same as its.
#pragma once

#include "frontend/languages.hpp"
#include "frontend/slang/messages.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace muster::frontend {

enum class SlangTask : uint8_t {
    AsSlangc,    ///< What slangc does with the arguments, but for writing files.
    LoadLibrary, ///< Checks the request's file as a module, and makes no code.
    EmitLibrary, ///< The SPIR-V of that module, with each function that isn't generic as an export.
};

struct SlangRun {
    bool succeeded = false;
    bool usedGlslModule = false;
    std::vector<uint32_t> words{};
    std::vector<SlangMessage> messages{};
    std::map<std::string, std::string> sideFiles{}; ///< By the names in side_files.hpp.
};

SlangRun runSlang(const Request& request, const std::vector<std::string>& arguments, SlangTask task);

} // namespace muster::frontend
