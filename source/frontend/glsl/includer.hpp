#pragma once

#include "frontend/languages.hpp"

#include <glslang/Public/ShaderLang.h>

#include <exception>
#include <string>
#include <vector>

namespace muster::frontend {

/// Where `#include "name"` looks before the folders of -I and muster's own.
enum class IncludeSearch : uint8_t {
    BesideIncluder,     ///< As glslc does.
    BesideAllIncluders, ///< As glslang does: beside the includer, then beside the file that included that, and so on.
    Nowhere,            ///< Nothing is found at all, as when glslang only checks a file.
};

class GlslIncluder final : public glslang::TShader::Includer {
public:
    GlslIncluder(const Request& served, IncludeSearch chosen) : request(served), search(chosen) {}

    // glslang tries `includeSystem` when `includeLocal` finds nothing.
    IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override;
    IncludeResult* includeSystem(const char* name, const char* includer, size_t depth) override;
    void releaseInclude(IncludeResult* result) override { delete result; }

    /// Throws what could not be thrown through glslang, which is built without exceptions.
    void rethrowFailure() const;
    bool hasIncluded() const { return !openFolders.empty(); }

private:
    void enter(const char* includer, size_t depth);
    IncludeResult* open(const std::string& folder, const char* name);

    const Request& request;
    IncludeSearch search;
    std::vector<std::string> openFolders; ///< Those of the files that are being read, outermost first.
    std::exception_ptr failure;
};

} // namespace muster::frontend
