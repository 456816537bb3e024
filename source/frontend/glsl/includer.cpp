#include "frontend/glsl/includer.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::frontend {

GlslIncluder::IncludeResult* GlslIncluder::includeLocal(const char* name, const char* includer, size_t depth) {
    enter(includer, depth);
    if (search == IncludeSearch::BesideIncluder) return open(folderOf(includer), name);
    for (size_t level = depth; level-- > 0;)
        if (IncludeResult* found = open(openFolders[level], name)) return found;
    return nullptr;
}

GlslIncluder::IncludeResult* GlslIncluder::includeSystem(const char* name, const char* includer, size_t depth) {
    enter(includer, depth);
    for (const std::string& folder : request.options.frontEnd.includeDirectories)
        if (IncludeResult* found = open(folder, name)) return found;
    return open(std::string(builtInFolder), name);
}

void GlslIncluder::rethrowFailure() const {
    if (failure) std::rethrow_exception(failure);
}

void GlslIncluder::enter(const char* includer, size_t depth) {
    openFolders.resize(depth);
    if (depth == 1) openFolders[0] = folderOf(includer);
}

GlslIncluder::IncludeResult* GlslIncluder::open(const std::string& folder, const char* name) {
    constexpr size_t deepest = 200;
    if (failure || search == IncludeSearch::Nowhere) return nullptr;
    try {
        std::string path = joinPath(folder, name);
        if (openFolders.size() > deepest)
            throw Refusal(RuleId::Limit, fmt::format("includes are nested more than {} deep", deepest),
                          "add an include guard to the file that includes itself", {.file = path});
        const std::string* text = request.files.find(path);
        // Shaders that were written on Windows separate folders by backslashes. Only glslc takes those literally.
        if (text == nullptr && request.options.frontEnd.glslDefaults != GlslDefaults::Glslc &&
            path.find('\\') != std::string::npos) {
            std::replace(path.begin(), path.end(), '\\', '/');
            text = request.files.find(path);
        }
        if (text == nullptr) return nullptr;
        openFolders.push_back(folderOf(path));
        return new IncludeResult(path, text->data(), text->size(), nullptr);
    } catch (...) {
        failure = std::current_exception();
        return nullptr;
    }
}

} // namespace muster::frontend
