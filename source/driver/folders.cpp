#include "driver/folders.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <utility>

namespace muster::driver {
namespace {

bool lacksEntryPoint(const Result& result) {
    return std::ranges::any_of(result.diagnostics,
                               [](const auto& each) { return hasRule(each, RuleId::NoEntryPoint); });
}

} // namespace

bool mayBeInclude(const std::string& path) {
    return extension(path) == ".glsl" && frontend::stageOfPath(path) == Stage::Unknown;
}

bool isInclude(const Source& source, const Options& options) {
    return mayBeInclude(source.path) &&
           lacksEntryPoint(runJob({.units = {{{source}, options, {}, Unit::Goal::FrontEndOnly}}}).result);
}

FolderContents listShaders(const std::string& folder) {
    FolderContents contents;
    for (std::string& path : entriesBelow(folder)) {
        const bool isUnlisted = isFolder(path) && (path == folder || !isLink(path));
        const bool hasShaderName = frontend::languageOfPath(path) != Language::ByExtension || mayBeInclude(path);
        if (isUnlisted || (hasShaderName && (isFile(path) || (isLink(path) && !isFolder(path)))))
            contents.candidates.push_back(std::move(path));
        else
            ++contents.otherFiles;
    }
    if (contents.candidates.empty())
        throw Refusal(RuleId::Usage, "this folder holds no shaders",
                      "name the files if their extensions aren't .slang, .hlsl, .glsl, .spv, .spvasm or a stage's",
                      {.file = folder});
    return contents;
}

void passOverIfShared(const Unit& unit, JobResult& outcome) {
    if (outcome.result.status != Status::BadInput || !lacksEntryPoint(outcome.result)) return;
    const std::string& path = unit.inputs.front().path;
    outcome = {.isPassedOver = true};
    // Modules and includes usually have none. In another source that is worth a word.
    if (mayBeInclude(path) || frontend::languageOfPath(path) == Language::Slang) return;
    Diagnostic note =
        diagnose(RuleId::NoEntryPoint, "this source is passed over, since it has no entry point", "", {.file = path});
    note.severity = Severity::Note;
    outcome.result.diagnostics.push_back(std::move(note));
}

} // namespace muster::driver
