#pragma once

#include <span>
#include <string_view>

namespace muster {

struct Rule {
    std::string_view name;
    std::string_view summary;
    std::string_view explanation;
};

std::span<const Rule> allRules();
/// Null if there is none of that name.
const Rule* findRule(std::string_view name);

} // namespace muster
