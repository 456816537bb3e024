#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"

namespace muster {

Result compile(std::span<const Source> inputs, const Options& options) { return compile(inputs.front(), options); }

Result compile(const Source& input, const Options& options) {
    try {
        auto translation =
            frontend::translate(input, options, options.library ? frontend::Role::Library : frontend::Role::Shader);
        return {.status = translation.words.empty() ? Status::BadInput : Status::Ok,
                .spirv = std::move(translation.words),
                .diagnostics = std::move(translation.diagnostics),
                .dependencies = std::move(translation.dependencies)};
    } catch (const Refusal& refusal) {
        return {.status = Status::BadInput, .diagnostics = {refusal.diagnostic}};
    }
}

Result check(const Source& input, const Options& options) {
    Result result = compile(input, options);
    result.spirv.clear();
    return result;
}

} // namespace muster
