#include "frontend/frontend.hpp"
#include "support/files.hpp"

namespace muster::frontend {
namespace {

struct StageNames {
    Stage stage;
    std::string_view extension;
    std::string_view slang;
    std::string_view other;
};

constexpr StageNames stageNames[] = {
    {Stage::Vertex, "vert", "vertex", "vertex"},
    {Stage::TessellationControl, "tesc", "hull", "tesscontrol"},
    {Stage::TessellationEvaluation, "tese", "domain", "tesseval"},
    {Stage::Geometry, "geom", "geometry", "geometry"},
    {Stage::Fragment, "frag", "fragment", "pixel"},
    {Stage::Compute, "comp", "compute", "compute"},
    {Stage::Task, "task", "amplification", "task"},
    {Stage::Mesh, "mesh", "mesh", "mesh"},
    {Stage::RayGeneration, "rgen", "raygeneration", "raygen"},
    {Stage::AnyHit, "rahit", "anyhit", "anyhit"},
    {Stage::ClosestHit, "rchit", "closesthit", "closest"},
    {Stage::Miss, "rmiss", "miss", "miss"},
    {Stage::Intersection, "rint", "intersection", "intersect"},
    {Stage::Callable, "rcall", "callable", "callable"},
};

Stage stageOfExtension(std::string_view dotted) {
    for (const StageNames& names : stageNames)
        if (!dotted.empty() && dotted.substr(1) == names.extension) return names.stage;
    return Stage::Unknown;
}

} // namespace

Stage stageOfName(std::string_view name) {
    for (const StageNames& names : stageNames)
        if (name == names.extension || name == names.slang || name == names.other) return names.stage;
    return Stage::Unknown;
}

std::string_view nameOfStage(Stage stage) {
    for (const StageNames& names : stageNames)
        if (stage == names.stage) return names.slang;
    return "unknown";
}

std::string_view extensionOfStage(Stage stage) {
    for (const StageNames& names : stageNames)
        if (stage == names.stage) return names.extension;
    return "unknown";
}

Stage stageOfPath(const std::string& path) {
    const std::string last = extension(path);
    const Stage stage = stageOfExtension(last);
    return stage != Stage::Unknown ? stage : stageOfExtension(extension(path.substr(0, path.size() - last.size())));
}

Language languageOfPath(const std::string& path) {
    const std::string last = extension(path);
    if (last == ".spv") return Language::Spirv;
    if (last == ".spvasm") return Language::SpirvAssembly;
    if (last == ".slang") return Language::Slang;
    if (last == ".hlsl") return Language::Hlsl;
    if (stageOfExtension(last) != Stage::Unknown || (last == ".glsl" && stageOfPath(path) != Stage::Unknown))
        return Language::Glsl;
    return Language::ByExtension;
}

bool isShaderFile(const std::string& path) {
    return languageOfPath(path) != Language::ByExtension || extension(path) == ".glsl";
}

} // namespace muster::frontend
