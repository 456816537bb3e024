#include "diagnostics/refusal.hpp"
#include "pipeline/validation.hpp"
#include "reflect/describe.hpp"

#include <exception>

muster::Reflection muster::reflect(std::span<const uint32_t> spirv) try {
    if (const auto error = inputValidationError(spirv, "", ""))
        throw Refusal(RuleId::InvalidSpirv, "the module is not valid: " + *error, "give a module that Vulkan accepts");
    return reflection::describeValidModule(spirv);
} catch (const Refusal& refusal) {
    return {.status = Status::BadInput, .diagnostics = {refusal.diagnostic}};
} catch (const std::exception& failure) {
    return {.status = Status::InternalError,
            .diagnostics = {diagnose(RuleId::InternalError, failure.what(),
                                     "report this to muster's maintainers, with the module")}};
}
