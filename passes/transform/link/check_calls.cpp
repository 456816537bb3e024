#include "passes/transform/link/check_calls.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/link/linkage.hpp"
#include "passes/transform/stage/describe.hpp"

namespace muster {
namespace {

struct Exits {
    bool value = false;
    bool abort = false;
    Id bareReturn = Id::None;
};

Exits exitsOf(const Module& module, Id function) {
    Exits exits;
    for (const Id block : module.blocks(function)) {
        const Id last = module.terminator(block);
        exits.value = exits.value || module.op(last) == OpReturnValue;
        exits.abort = exits.abort || has(factsOf(module.op(last)), Fact::Abort);
        if (module.op(last) == OpReturn) exits.bareReturn = last;
    }
    return exits;
}

[[noreturn]] void refuseAt(const Module& module, Id inst, RuleId rule, const std::string& message, const char* fix) {
    Diagnostic error = diagnose(rule, message, fix, locate(module, inst));
    error.notes = callChainTo(module, CallGraph(module), rootFunctions(module), inst);
    throw Refusal(std::move(error));
}

void checkCall(const Module& module, Id call) {
    const Id callee = view::Call{module, call}.callee();
    const view::IdList arguments = view::Call{module, call}.arguments();
    if (module.op(callee) != OpFunction)
        refuseAt(module, call, RuleId::UnknownCallee, "this calls something that is no function", "call an OpFunction");
    const std::string name = "'" + functionName(module, callee) + "'";
    if (module.entryBlock(callee) == Id::None && !isImported(module, callee))
        refuseAt(module, call, RuleId::UnknownCallee, name + " has no body, and is not imported",
                 "define it, or give it Import linkage and use --link");
    const auto mismatch = [&](const std::string& problem) {
        refuseAt(module, call, RuleId::SignatureMismatch, problem,
                 "give the call the function's result and parameter types");
    };
    if (module.type(call) != module.type(callee)) mismatch("this call expects another type than " + name + " returns");
    uint32_t count = 0;
    for (const Id parameter : module.parameters(callee)) {
        if (++count <= arguments.size() && module.type(arguments[count - 1]) != module.type(parameter))
            mismatch("argument " + std::to_string(count) + " has another type than " + name + " takes");
    }
    if (count != arguments.size())
        mismatch(name + " takes " + std::to_string(count) + " arguments, but this call gives " +
                 std::to_string(arguments.size()));
}

} // namespace

void checkResults(const Module& module) {
    const auto isSuspect = [&](Id function) {
        if (module.op(module.type(function)) == OpTypeVoid || module.entryBlock(function) == Id::None) return false;
        const Exits exits = exitsOf(module, function);
        return exits.bareReturn != Id::None || !exits.value;
    };
    const std::vector<Id> functions = definedFunctions(module);
    if (std::none_of(functions.begin(), functions.end(), isSuspect)) return;

    const CallGraph graph(module);
    IdSet mayAbort;
    for (const Id function : graph.reachedFrom(rootFunctions(module))) {
        const Exits exits = exitsOf(module, function);
        const auto edges = graph.edges(function);
        if (exits.abort ||
            std::any_of(edges.begin(), edges.end(), [&](const auto& edge) { return mayAbort.contains(edge.callee); }))
            mayAbort.insert(function);
        if (!isSuspect(function)) continue;
        const std::string name = "'" + functionName(module, function) + "'";
        constexpr const char* fix = "return a value from it, or make it void";
        if (exits.bareReturn != Id::None)
            refuseAt(module, exits.bareReturn, RuleId::MissingResult, name + " returns here without its result", fix);
        if (!mayAbort.contains(function))
            refuseAt(module, module.terminator(module.last(function)), RuleId::MissingResult,
                     name + " never returns its result", fix);
    }
}

void refuseFaultyCalls(const Module& module) {
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.op(inst) == OpFunctionCall) checkCall(module, inst);
        });
    }
    checkResults(module);
}

} // namespace muster
