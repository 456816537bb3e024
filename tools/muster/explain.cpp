#include "diagnostics/rules.hpp"
#include "support/text.hpp"
#include "tools/muster/command.hpp"

#include <fmt/format.h>

#include <memory>

namespace muster::cli {
namespace {

Status runExplain(const std::vector<std::string>& asked) {
    std::vector<std::string> names;
    for (const Rule& rule : allRules()) {
        names.emplace_back(rule.name);
        if (asked.empty()) fmt::print("{:25}{}\n", rule.name, rule.summary);
    }
    for (std::string name : asked) {
        if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
        const Rule* rule = findRule(name);
        const std::string nearest = nearestName(name, names);
        if (!rule)
            refuseUsage(fmt::format("there is no explanation of '{}'", name),
                        nearest.empty() ? "'muster explain' lists the rules"
                                        : fmt::format("did you mean '{}'?", nearest));
        fmt::print("{}: {}\n\n{}\n", rule->name, rule->summary, rule->explanation);
    }
    return Status::Ok;
}

} // namespace

Command explainCommand() {
    const auto asked = std::make_shared<std::vector<std::string>>();
    return {.name = "explain",
            .summary = "Say what a rule means, and how to satisfy it",
            .examples = "muster explain racy-exit\nmuster explain",
            .operands = {"rule", "[RULE]", "Without one, the rules are listed.", appendTo(*asked)},
            .run = [asked] { return runExplain(*asked); }};
}

} // namespace muster::cli
