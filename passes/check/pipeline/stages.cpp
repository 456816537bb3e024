#include "passes/check/pipeline/stages.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/call_graph.hpp"
#include "ir/location.hpp"
#include "ir/stage_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>

namespace muster {
namespace {

constexpr Stage graphicsOrder[] = {Stage::Vertex,
                                   Stage::TessellationControl,
                                   Stage::TessellationEvaluation,
                                   Stage::Geometry,
                                   Stage::Task,
                                   Stage::Mesh,
                                   Stage::Fragment};

Location placeOfStage(const PipelineStage& stage) {
    return locate(*stage.module, entryFunction(*stage.module, stage.entryPoint));
}

/// Whether `next` may come right after `stage`. A pipeline may end early, as one that draws only depth does.
bool mayFollow(Stage stage, Stage next) {
    if (stage == Stage::TessellationControl) return next == Stage::TessellationEvaluation;
    if (stage == Stage::Task) return next == Stage::Mesh;
    return next == Stage::TessellationControl || next == Stage::Geometry || next == Stage::Fragment;
}

void requireSequence(const PipelineStage& stage, const PipelineStage& next) {
    const bool isRepeat = stage.stage == next.stage;
    if (!isRepeat && mayFollow(stage.stage, next.stage)) return;
    Diagnostic error =
        diagnose(RuleId::Usage,
                 isRepeat ? fmt::format("the pipeline has {} twice", nameOfShader(stage.stage))
                          : fmt::format("{} cannot follow {}", nameOfShader(next.stage), nameOfShader(stage.stage)),
                 isRepeat ? "give --pipeline the stages of one pipeline; of a file with more, choose them with --entry"
                          : "give --pipeline every stage of one pipeline; the two tessellation stages go together",
                 placeOfStage(next));
    error.notes.push_back({placeOfStage(stage), "the other is here"});
    throw Refusal(error);
}

} // namespace

std::vector<PipelineStage> stagesOfPipeline(std::span<const Module> modules) {
    std::vector<PipelineStage> graphics;
    std::vector<PipelineStage> rayTracing;
    uint32_t position = 0;
    for (size_t index = 0; index < modules.size(); ++index) {
        for (const Id entryPoint : modules[index].children(Id::EntryPoints)) {
            const Stage stage = stageOfEntry(modules[index], entryPoint);
            if (stage != Stage::Compute && stage != Stage::Unknown)
                (isRayTracing(stage) ? rayTracing : graphics)
                    .push_back({&modules[index], entryPoint, stage, index, position});
            ++position;
        }
    }
    std::ranges::stable_sort(graphics, {},
                             [](const PipelineStage& each) { return std::ranges::find(graphicsOrder, each.stage); });
    for (size_t next = 1; next < graphics.size(); ++next) requireSequence(graphics[next - 1], graphics[next]);
    return graphics.empty() ? rayTracing : graphics;
}

std::string nameOfShader(Stage stage) {
    std::string name = "the ";
    for (const char c : identifierOf(stage)) {
        if (std::isupper(c) != 0) name += ' ';
        name += static_cast<char>(std::tolower(c));
    }
    return name + " shader";
}

} // namespace muster
