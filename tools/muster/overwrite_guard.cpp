#include "tools/muster/overwrite_guard.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "tools/muster/words.hpp"

#include <algorithm>

namespace muster::cli {

OverwriteGuard::OverwriteGuard(std::span<const Source> inputs) {
    for (size_t index = 0; index < inputs.size(); ++index)
        if (index == 0 || inputs[index].path != inputs[index - 1].path)
            protectedFiles.insert(canonicalPath(inputs[index].path));
    for (const std::string& path : responseFiles()) protectedFiles.insert(canonicalPath(path));
}

void OverwriteGuard::check(const std::string& output, std::span<const std::string> dependencies) const {
    if (output == "-" || !isFile(output)) return;
    const std::string file = canonicalPath(output);
    if (protectedFiles.contains(file) ||
        std::any_of(dependencies.begin(), dependencies.end(),
                    [&](const std::string& each) { return canonicalPath(each) == file; }))
        throw Refusal("usage", "this output is also an input, and would overwrite it",
                      "write to another file or folder", {.file = output});
    // As after `-o *.comp`.
    const Language language = frontend::languageOfPath(output);
    if (extension(output) == ".glsl" || language == Language::Glsl || language == Language::Slang ||
        language == Language::Hlsl)
        throw Refusal("usage", "this output would overwrite a shader's source",
                      "give the output a name such as a.spv, or remove this file first", {.file = output});
}

} // namespace muster::cli
