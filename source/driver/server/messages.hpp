// What a client and a front end's server say to each other. Both are the same build, so this needs no version.
#pragma once

#include "frontend/frontend.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::driver {

struct TranslationRequest {
    Source source{};
    Options options{};
    frontend::Role role = frontend::Role::Shader;
};

struct TranslationResponse {
    struct SideFile {
        std::string name{};
        std::string contents{};
    };
    frontend::Translation translation{};
    std::vector<SideFile> sideFiles{};
    std::optional<Diagnostic> refusal{};
};

std::string packTranslationRequest(const TranslationRequest& request);
TranslationRequest unpackTranslationRequest(std::string_view bytes);
std::string packTranslationResponse(const TranslationResponse& response);
TranslationResponse unpackTranslationResponse(std::string_view bytes);

} // namespace muster::driver
