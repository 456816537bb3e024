// What the dialects of glslc and glslang share, since both tools are command lines around one library.
#pragma once

#include "driver/dialects/flag_table.hpp"
#include "frontend/frontend.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace muster::driver {

/// The handler of a switch that only concerns the front end, which knows it as `name`, or else as it was typed.
inline auto passOn(std::vector<std::string>& frontEndFlags, const char* name) {
    return [&frontEndFlags, name](FlagUse& use) { frontEndFlags.emplace_back(name != nullptr ? name : use.name()); };
}

inline ToolFlag refusedForOpenGl(std::string_view names) {
    return refused(names, "muster checks and validates for Vulkan, and not for OpenGL",
                   "keep the other compiler for OpenGL's shaders");
}

/// What follows the last dot. Its case counts in both tools.
inline std::string lastSuffix(const std::string& path) {
    const size_t dot = path.rfind('.');
    return dot == std::string::npos ? "" : path.substr(dot + 1);
}

/// Only "vert", "comp" and their like.
inline Stage stageOfSuffix(std::string_view suffix) {
    const Stage stage = frontend::stageOfName(suffix);
    return frontend::extensionOfStage(stage) == suffix ? stage : Stage::Unknown;
}

inline Stage stageIn(const FlagUse& use, std::string_view name) {
    const Stage stage = frontend::stageOfName(name);
    if (stage == Stage::Unknown)
        use.refuseValue(
            name, "one of: vert, tesc, tese, geom, frag, comp, task, mesh, rgen, rahit, rchit, rmiss, rint, rcall");
    return stage;
}

} // namespace muster::driver
