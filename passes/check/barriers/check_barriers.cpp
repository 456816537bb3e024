#include "passes/check/barriers/check_barriers.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/spec_values.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "passes/check/barriers/cases.hpp"
#include "passes/check/barriers/findings.hpp"
#include "passes/check/barriers/settings.hpp"

#include <fmt/format.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

namespace muster {
namespace {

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

} // namespace

std::set<std::string> describeReliance(const Module& module, const analysis::Reliance& reliance) {
    std::set<std::string> lines;
    const auto position = [&](Id inst) {
        const Location at = locate(module, inst);
        return at.line != 0 ? fmt::format("{}:{}", at.file, at.line) : fmt::format("word {}", at.wordOffset);
    };
    if (reliance.separateBindings) lines.emplace("different bindings don't overlap");
    if (reliance.ownLocations) lines.emplace("no other workgroup writes a location whose address depends on this one");
    if (reliance.deviceBarriers)
        lines.emplace("a memory barrier before a control barrier orders buffers and images both ways");
    if (reliance.quietHost)
        lines.emplace("nothing outside the dispatch writes what it reads as volatile or atomically");
    if (reliance.fullSubgroups) lines.emplace("subgroups are full, so a workgroup that fits into one is one");
    for (Id assertion : reliance.assertions) {
        // In GLSL it is a function, and the call is what the user wrote.
        const bool isCalled = nameOf(module, module.origin(assertion).function).starts_with("muster_assumeUniform");
        if (isCalled && module[assertion].inlinedAt != Id::None) assertion = module[assertion].inlinedAt;
        lines.insert("assumeUniform holds at " + position(assertion));
    }
    for (const Id test : reliance.trustedTests)
        lines.insert(fmt::format("the counter and the end of the loop at {} don't overflow", position(test)));
    return lines;
}

void BarrierReport::moveInto(Result& result) {
    for (EntryPoint& each : entryPoints) result.verdicts.push_back(std::move(each.verdict));
    for (Finding& each : findings) result.diagnostics.push_back(std::move(each.diagnostic));
}

BarrierReport checkBarriers(const Module& module, const Assumptions& stated, const Specializer& specialize) {
    using namespace analysis;
    const std::vector<std::string> statements = describeStatements(module, stated);
    const FaultSearch search(module);
    std::optional<Module> narrowed;
    Findings findings;
    BarrierReport report;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        Verdict verdict{.entryPoint = entryName(module, entryPoint), .stage = stageOfEntry(module, entryPoint)};
        Launch launch{entryPoint};
        EntryPointFaults found = search.in(launch);
        verdict.barriers = found.barriers;
        // A proof that needs no statement lists none.
        const bool needsStatements = !found.faults.empty() && !statements.empty();
        std::optional<Module> withSubgroups;
        if (needsStatements) {
            launch = {entryPoint, stated.subgroupSize, stated.oneWorkgroup};
            if (!narrowed) narrowed = specialize(module, {stated.specValues});
            // The number of subgroups follows from the workgroup's size, which the constants may give.
            if (auto loads = subgroupSizeLoads(*narrowed, entryPoint, stated.subgroupSize); !loads.empty())
                withSubgroups = specialize(*narrowed, {.values = std::move(loads)});
            found = FaultSearch(withSubgroups ? *withSubgroups : *narrowed).in(launch);
            found.reliance.fullSubgroups |= stated.subgroupSize != 0;
            verdict.assumptions = statements;
        }
        const Module& checked = withSubgroups ? *withSubgroups : needsStatements ? *narrowed : module;
        if (!found.faults.empty()) proveByCases(checked, launch, specialize, found);
        if (!found.faults.empty()) found.safeSetting = findSafeSetting(checked, launch, specialize, found.faults);
        findings.add(checked, entryPoint, found);

        const std::set<std::string> relied = describeReliance(module, found.reliance);
        verdict.assumptions.insert(verdict.assumptions.end(), relied.begin(), relied.end());
        if (!verdict.assumptions.empty()) verdict.kind = Verdict::Kind::ProvedUnderAssumptions;
        if (!found.faults.empty()) verdict.kind = Verdict::Kind::Findings;
        report.entryPoints.push_back({entryPoint, std::move(verdict), std::move(found.reliance)});
        BarrierReport::EntryPoint& reported = report.entryPoints.back();
        for (const Fault& fault : found.faults)
            reported.specConstants.insert(reported.specConstants.end(), fault.specConstants.begin(),
                                          fault.specConstants.end());
        reported.safeValues = std::move(found.safeSetting.values);
        reported.safeSubgroupSizes = std::move(found.safeSetting.subgroupSizes);
    }
    report.findings = findings.take();
    return report;
}

} // namespace muster
