#include "frontend/call_errors.hpp"

#include "frontend/slang_text.hpp"

#include <deque>

namespace muster::frontend {
namespace {

struct CallError {
    std::string_view wording;
    const char* rule;
    const char* fix;
};

constexpr const char* recursionFix = "turn the recursion into a loop, with an array as its stack if it needs one";
constexpr const char* resultFix = "return a value from it, or make it void";
constexpr CallError callErrors[] = {
    {"recursion detected in call to", "call-cycle", recursionFix},
    {"Recursion detected", "call-cycle", recursionFix},
    {"No function definition (body) found", "unknown-callee",
     "define it; or give it a body that calls muster_imported(), and use --link"},
    {"function does not return a value", "missing-result", resultFix},
    {"non-void function must return", "missing-result", resultFix},
};

/// The shortest chain of calls from a function back to itself, by names alone; empty if the text shows none.
std::string findCycleInText(const Request& request, std::string_view function) {
    std::vector<std::string> paths = request.files.included();
    paths.push_back(request.path);
    std::map<std::string_view, std::vector<std::string_view>> callees;
    for (const std::string& path : paths) {
        const std::vector<std::string_view> tokens = tokenizeSlang(*request.files.find(path));
        for (const SlangFunction& each : findSlangFunctions(tokens))
            for (size_t i = 1; i < each.body.size(); ++i)
                if (each.body[i] == "(") callees[each.name()].push_back(each.body[i - 1]);
    }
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

/// Both front ends name one function of the cycle and stop: "in call to 'a'", "detected: a(i1; calling b(i1;".
void spellOutCycle(const Request& request, Diagnostic& error, std::string_view wording) {
    const std::string_view message = error.message;
    const size_t start =
        std::min(message.find_first_not_of(": '", message.find(wording) + wording.size()), message.size());
    const std::string cycle =
        findCycleInText(request, message.substr(start, message.find_first_of("'(", start) - start));
    if (!cycle.empty()) error.message = "functions call each other in a cycle: " + cycle;
}

} // namespace

void nameCallErrors(const Request& request, std::vector<Diagnostic>& diagnostics) {
    for (Diagnostic& diagnostic : diagnostics) {
        for (const CallError& known : callErrors) {
            if (diagnostic.severity != Severity::Error || diagnostic.message.find(known.wording) == std::string::npos)
                continue;
            diagnostic.rule = known.rule;
            diagnostic.fix = known.fix;
            if (known.fix == recursionFix) spellOutCycle(request, diagnostic, known.wording);
        }
    }
}

} // namespace muster::frontend
