#include "diagnostics/refusal.hpp"
#include "tools/muster/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace muster::cli {
namespace {

template <class Number>
std::optional<Number> wholeNumber(const std::string& text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

[[noreturn]] void refuseValue(std::string_view flag, const std::string& value, std::string_view wanted) {
    refuseUsage(fmt::format("{} cannot be '{}'", flag, value), fmt::format("give {}", wanted));
}

} // namespace

void refuseUsage(std::string message, std::string fix) {
    throw Refusal(RuleId::Usage, std::move(message), std::move(fix));
}

uint64_t parseCount(std::string_view flag, const std::string& value, uint64_t least, uint64_t most) {
    const auto count = wholeNumber<uint64_t>(value);
    if (!count || *count < least || *count > most)
        refuseValue(flag, value, fmt::format("a whole number from {} to {}", least, most));
    return *count;
}

double parseSeconds(std::string_view flag, const std::string& value) {
    const auto seconds = wholeNumber<double>(value);
    if (!seconds || !(*seconds >= 0)) refuseValue(flag, value, "a number of seconds, or 0 for no limit");
    return *seconds;
}

SpecValue parseSpecValue(std::string_view flag, const std::string& value) {
    const size_t separator = value.find_first_of("=:");
    const auto id = wholeNumber<uint32_t>(value.substr(0, separator));
    if (!id || separator >= value.size() - 1) refuseValue(flag, value, "a constant's id and its value, as in 3=64");
    return {.id = *id, .value = value.substr(separator + 1)};
}

size_t parseChoice(std::string_view flag, const std::string& value, std::initializer_list<std::string_view> choices) {
    const auto* choice = std::find(choices.begin(), choices.end(), value);
    if (choice == choices.end())
        refuseValue(flag, value, fmt::format("one of: {}", fmt::join(std::span(choices), ", ")));
    return static_cast<size_t>(choice - choices.begin());
}

} // namespace muster::cli
