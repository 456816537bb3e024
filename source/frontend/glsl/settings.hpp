// What `FrontEndOptions` mean to glslang.
#pragma once

#include "frontend/glsl/includer.hpp"
#include "frontend/languages.hpp"

#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace muster::frontend {

struct ProgramFile {
    std::string path;
    Stage stage;
};

struct GlslSettings {
    enum class LastStep : uint8_t { Preprocess, Parse, Link, Emit };

    GlslDefaults defaults = GlslDefaults::Muster;
    /// With muster's defaults, the tool that the command line was written for, if any.
    GlslDefaults writtenFor = GlslDefaults::Muster;
    LastStep lastStep = LastStep::Emit;
    bool isForVulkan = true; ///< Otherwise the source is only checked, by the rules of plain GLSL.
    bool links = true;       ///< Otherwise each function is exported.
    bool renamesMain = true; ///< Whether the entry point's name also holds for GLSL's main, as with --entry.
    Stage defaultStage = Stage::Unknown; ///< For a source that has no #pragma shader_stage.
    std::vector<ProgramFile> program;    ///< The files that are linked, the input among them; or none.

    int version = 450; ///< For a source that has no #version.
    EProfile profile = ENoProfile;
    bool forcesVersion = false;
    unsigned messages = EShMsgDisplayErrorColumn;
    TBuiltInResource limits{};
    IncludeSearch includeSearch = IncludeSearch::BesideIncluder;
    std::string preamble;
    std::string sourceEntry;
    std::vector<std::string> processes;                             ///< For OpModuleProcessed.
    std::vector<std::pair<Stage, std::string>> resourceSetBindings; ///< For every stage where it is unknown.
    std::vector<std::function<void(glslang::TShader&, Stage)>> shaderSteps;
    std::optional<int> reflection; ///< EShReflectionOptions.
    glslang::SpvOptions spirv;
};

/// Throws `Refusal` for a flag with a bad value.
GlslSettings readGlslSettings(const Request& request);

} // namespace muster::frontend
