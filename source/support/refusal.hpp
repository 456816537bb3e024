#pragma once

#include <muster/diagnostic.hpp>

#include <exception>
#include <string>
#include <type_traits>
#include <utility>

namespace muster {

/// Thrown for input that muster won't compile. The API's entry points turn it into `Status::BadInput`; any other
/// exception is muster's own fault.
class Refusal : public std::exception {
public:
    explicit Refusal(Diagnostic cause) : diagnostic(std::move(cause)) {}
    /// The rule is a `RuleId`, from the room above this one: include diagnostics/refusal.hpp for it.
    template <class Rule>
        requires std::is_enum_v<Rule>
    Refusal(Rule rule, std::string message, std::string fix, Location location = {})
        : diagnostic(diagnose(rule, std::move(message), std::move(fix), std::move(location))) {}

    const char* what() const noexcept override { return diagnostic.message.c_str(); }

    Diagnostic diagnostic;
};

} // namespace muster
