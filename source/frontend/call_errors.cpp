#include "frontend/call_errors.hpp"

#include "diagnostics/rules.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <string_view>

namespace muster::frontend {
namespace {

struct GlslCallError {
    std::string_view wording;
    RuleId rule;
    const char* fix;
};

constexpr GlslCallError glslCallErrors[] = {
    {"Recursion detected", RuleId::CallCycle, recursionFix},
    {"No function definition (body) found", RuleId::UnknownCallee,
     "define it; or give it a body that calls muster_imported(), and use --link"},
    {"function does not return a value", RuleId::MissingResult, missingResultFix},
    {"non-void function must return", RuleId::MissingResult, missingResultFix},
};

using CalleesByName = std::map<std::string_view, std::vector<std::string_view>>;

/// The shortest chain of calls from a function back to itself; empty if there is none.
std::string findCycleThrough(std::string_view function, CalleesByName& callees) {
    std::map<std::string_view, std::string_view> callers;
    for (std::deque pending{function}; !pending.empty(); pending.pop_front())
        for (const std::string_view callee : callees[pending.front()])
            if (callers.emplace(callee, pending.front()).second) pending.push_back(callee);
    if (!callers.contains(function)) return {};
    std::string cycle(function);
    std::string_view caller = function;
    do {
        caller = callers[caller];
        cycle.insert(0, std::string(caller) + " -> ");
    } while (caller != function);
    return cycle;
}

} // namespace

void nameGlslCallErrors(std::vector<Diagnostic>& diagnostics) {
    for (Diagnostic& diagnostic : diagnostics) {
        for (const GlslCallError& known : glslCallErrors) {
            if (diagnostic.severity != Severity::Error || diagnostic.message.find(known.wording) == std::string::npos)
                continue;
            diagnostic.rule = nameOf(known.rule);
            diagnostic.fix = known.fix;
        }
    }
}

bool hasCallCycle(std::span<const Diagnostic> diagnostics) {
    return std::ranges::any_of(diagnostics, [](const Diagnostic& each) { return hasRule(each, RuleId::CallCycle); });
}

void spellOutCallCycles(const Expansion& source, std::vector<Diagnostic>& diagnostics) {
    if (!hasCallCycle(diagnostics)) return;
    CalleesByName callees;
    for (const Expansion::Unit& unit : source.units())
        for (const SourceFunction& function : findFunctions(unit.tokens))
            for (size_t i = 1; i < function.body.size(); ++i)
                if (function.body[i] == "(") callees[function.name()].push_back(function.body[i - 1]);
    for (Diagnostic& error : diagnostics) {
        if (!hasRule(error, RuleId::CallCycle)) continue;
        std::string words = error.message;
        std::ranges::replace(words, '\'', ' ');
        std::string cycle;
        for (const std::string_view word : tokenize(words))
            if (cycle.empty()) cycle = findCycleThrough(word, callees);
        if (!cycle.empty()) error.message = "functions call each other in a cycle: " + cycle;
    }
}

} // namespace muster::frontend
