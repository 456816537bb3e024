#include "passes/check/barriers/check_barriers.hpp"

#include "diagnostics/baseline.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "passes/check/barriers/findings.hpp"
#include "passes/transform/fold/propagate_constants.hpp"
#include "passes/transform/fold/spec_constants.hpp"
#include "passes/transform/ssa/promote_variables.hpp"
#include "passes/transform/stage/stage_rules.hpp"

#include <fmt/format.h>

#include <set>

namespace muster {
namespace {

constexpr size_t mostCases = 14;

/// Those of the statements that bear on the module. A value that doesn't fit its constant is refused.
std::vector<std::string> describeStatements(const Module& module, const Assumptions& stated) {
    std::vector<std::string> lines;
    if (stated.subgroupSize != 0) lines.push_back(fmt::format("a subgroup has {} invocations", stated.subgroupSize));
    if (stated.oneWorkgroup) lines.emplace_back("one workgroup is dispatched");
    for (const SpecValue& value : stated.specValues) {
        bool exists = false;
        for (const Id global : module.children(Id::Globals)) {
            if (decorationValue(module, global, spv::Decoration::SpecId) != value.id) continue;
            specValueBits(module, module.type(global), value);
            exists = true;
        }
        if (exists) lines.push_back(fmt::format("specialization constant {} is {}", value.id, value.value));
    }
    return lines;
}

/// A copy in which what the user states is constant.
Module withStatements(Module module, const Assumptions& stated) {
    freezeSpecConstants(module, stated.specValues);
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (stated.subgroupSize != 0 && module.op(inst) == OpLoad &&
                analysis::builtInOf(module, module.arg(inst, 0)) == spv::BuiltIn::SubgroupSize)
                module.replace(inst, makeConstant(module, module.type(inst), stated.subgroupSize));
        });
    }
    propagateConstants(module);
    if (promoteVariables(module)) propagateConstants(module);
    return module;
}

void describeReliance(const Module& module, const analysis::EntryPointFaults& found, std::set<std::string>& lines) {
    const analysis::Uniformity::Reliance& reliance = found.reliance;
    const auto position = [&](Id inst) {
        const Location at = locate(module, inst);
        return at.line != 0 ? fmt::format("{}:{}", at.file, at.line) : fmt::format("word {}", at.wordOffset);
    };
    if (reliance.separateBindings) lines.emplace("different bindings don't overlap");
    if (reliance.ownLocations) lines.emplace("no other workgroup writes a location whose address depends on this one");
    if (reliance.deviceBarriers)
        lines.emplace("a memory barrier before a control barrier orders buffers and images both ways");
    for (Id assertion : reliance.assertions) {
        // In GLSL it is a function, and the call is what the user wrote.
        const bool isCalled = nameOf(module, module.origin(assertion).function).starts_with("muster_assumeUniform");
        if (isCalled && module[assertion].inlinedAt != Id::None) assertion = module[assertion].inlinedAt;
        lines.insert("assumeUniform holds at " + position(assertion));
    }
    for (const Id test : found.trustedTests)
        lines.insert(fmt::format("the counter and the end of the loop at {} don't overflow", position(test)));
}

/// A proof by cases, which ends at the first fault that no mode bears on. `relied` gets what each case relies on.
bool provesEachMode(const Module& module, Id entryPoint, const analysis::EntryPointFaults& found,
                    const Assumptions& stated, std::set<std::string>& relied) {
    const Id function = entryFunction(module, entryPoint);
    std::vector<Module> open;
    const auto splitOn = [&](const Module& whole, const std::vector<analysis::Fault>& faults) {
        if (std::any_of(faults.begin(), faults.end(), [](const auto& fault) { return fault.modes.empty(); }))
            return false;
        for (const analysis::Mode& mode : faults[0].modes) {
            if (analysis::countTests(whole, function, mode) < 2) continue;
            // The case that reaches the barrier is the one to fail, so it is tried first.
            open.push_back(analysis::inMode(whole, function, {mode.expression, !mode.truth}));
            open.push_back(analysis::inMode(whole, function, mode));
            return true;
        }
        return false;
    };
    if (!splitOn(module, found.faults)) return false;
    for (size_t cases = 0; cases < mostCases && !open.empty(); ++cases) {
        const Module one = std::move(open.back());
        open.pop_back();
        const auto left = analysis::FaultSearch(one).in(entryPoint, stated.subgroupSize, stated.oneWorkgroup);
        if (left.faults.empty())
            describeReliance(one, left, relied);
        else if (!splitOn(one, left.faults))
            return false;
    }
    return open.empty();
}

} // namespace

void checkBarriers(const Module& module, const Options& options, Result& result) {
    const Assumptions& stated = options.assumptions;
    const std::vector<std::string> statements = describeStatements(module, stated);
    const analysis::FaultSearch search(module);
    std::optional<Module> narrowed;
    analysis::Findings findings;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        Verdict verdict{.entryPoint = entryName(module, entryPoint), .stage = stageOfEntry(module, entryPoint)};
        analysis::EntryPointFaults found = search.in(entryPoint, 0, false);
        verdict.barriers = found.barriers;
        // A proof that needs no statement lists none.
        const bool needsStatements = !found.faults.empty() && !statements.empty();
        if (needsStatements) {
            if (!narrowed) narrowed = withStatements(module, stated);
            found = analysis::FaultSearch(*narrowed).in(entryPoint, stated.subgroupSize, stated.oneWorkgroup);
            verdict.assumptions = statements;
        }
        const Module& checked = needsStatements ? *narrowed : module;
        std::set<std::string> relied;
        if (!found.faults.empty() && provesEachMode(checked, entryPoint, found, stated, relied))
            found.faults.clear();
        else
            describeReliance(checked, found, relied);
        verdict.assumptions.insert(verdict.assumptions.end(), relied.begin(), relied.end());
        for (const analysis::Fault& fault : found.faults) findings.add(checked, fault);
        if (!verdict.assumptions.empty()) verdict.kind = Verdict::Kind::ProvedUnderAssumptions;
        if (!found.faults.empty()) verdict.kind = Verdict::Kind::Findings;
        result.verdicts.push_back(std::move(verdict));
    }
    const std::vector<std::string>& accepted = options.acceptedFindings;
    for (Diagnostic& finding : findings.take()) {
        if (std::any_of(accepted.begin(), accepted.end(), [&](const auto& entry) { return accepts(entry, finding); }))
            finding.severity = Severity::Note;
        else
            result.status = Status::Findings;
        result.diagnostics.push_back(std::move(finding));
    }
}

} // namespace muster
