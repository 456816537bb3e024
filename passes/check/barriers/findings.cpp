#include "passes/check/barriers/findings.hpp"

#include "ir/location.hpp"
#include "passes/check/barriers/identity.hpp"
#include "passes/check/barriers/wording.hpp"
#include "passes/check/causes.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace muster::analysis {

constexpr size_t mostBarrierNotes = 3;

static std::string fingerprintOf(const std::string& identity, uint32_t count) {
    return contentHash(fmt::format("{}\n{}", identity, count)).substr(0, 16);
}

size_t Findings::findingFor(const Module& module, const Fault& fault, const EntryPointFaults& found) {
    // A cause is the load that isn't settled; or else the branch, or the one condition that several branches share.
    const Id condition = view::Choice{module, fault.branch}.selector();
    std::vector<std::string> keys{"load " + placeKey(module, fault.why.origin.inst)};
    if (fault.why.origin.write == Id::None) {
        keys = {"branch " + placeKey(module, fault.branch)};
        if (const Origin& origin = module.origin(condition); module.op(condition) != OpPhi && origin.wordOffset != 0)
            keys.push_back(fmt::format("value {} {}", origin.input, origin.wordOffset));
    }
    size_t index = findings.size();
    for (const std::string& key : keys)
        if (const auto same = byCause.find(key); same != byCause.end()) index = same->second;
    for (const std::string& key : keys) byCause.emplace(key, index);

    const std::string barrier = placeKey(module, fault.barrier);
    if (index == findings.size()) {
        findings.push_back({putIntoWords(module, fault, found), {}});
        notedBarriers.push_back({barrier});
        const std::string identity = identityInVersion1(module, fault);
        findings.back().diagnostic.fingerprintV1 = fingerprintOf(identity, timesSeen[identity]++);
    } else if (std::vector<std::string>& noted = notedBarriers[index];
               noted.size() <= mostBarrierNotes && std::find(noted.begin(), noted.end(), barrier) == noted.end()) {
        noted.push_back(barrier);
        findings[index].diagnostic.notes.push_back(
            {locate(module, fault.barrier), "this is at risk for the same reason"});
    }
    return index;
}

void Findings::add(const Module& module, Id entryPoint, const EntryPointFaults& found) {
    for (const Fault& fault : found.faults) {
        BarrierReport::Finding& finding = findings[findingFor(module, fault, found)];
        finding.sites.push_back({entryPoint, fault.barrier, fault.branch});
        for (const std::string& identity : identitiesOf(module, entryPoint, fault))
            finding.diagnostic.fingerprintParts.push_back(fingerprintOf(identity, timesSeen[identity]++));
    }
}

std::vector<BarrierReport::Finding> Findings::take() {
    for (BarrierReport::Finding& finding : findings) {
        std::vector<std::string>& parts = finding.diagnostic.fingerprintParts;
        std::sort(parts.begin(), parts.end());
        std::string all;
        for (const std::string& part : parts) all += part;
        finding.diagnostic.fingerprint = fingerprintOf(all, 0);
    }
    return std::move(findings);
}

} // namespace muster::analysis
