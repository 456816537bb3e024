#include "passes/check/barriers/findings.hpp"

#include "ir/location.hpp"
#include "passes/check/barriers/wording.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

namespace muster::analysis {

constexpr size_t mostBarrierNotes = 3;

std::string placeKey(const Module& module, Id inst) {
    const Location at = locate(module, inst);
    return fmt::format("{}:{}:{}", at.file, at.line, at.line != 0 ? at.column : at.wordOffset);
}

void Findings::add(const Module& module, const Fault& fault) {
    // A cause is the load that isn't settled; or else the branch, or the one condition that several branches share.
    const Id condition = module.arg(fault.branch, 0);
    std::vector<std::string> keys{"load " + placeKey(module, fault.why.origin.inst)};
    if (fault.why.origin.write == Id::None) {
        keys = {"branch " + placeKey(module, fault.branch)};
        if (module.op(condition) != OpPhi && module.origin(condition).wordOffset != 0)
            keys.push_back(
                fmt::format("value {} {}", module.origin(condition).input, module.origin(condition).wordOffset));
    }
    size_t index = known.size();
    for (const std::string& key : keys)
        if (const auto same = byCause.find(key); same != byCause.end()) index = same->second;
    for (const std::string& key : keys) byCause.emplace(key, index);

    const std::string barrier = placeKey(module, fault.barrier);
    if (index < known.size()) {
        std::vector<std::string>& barriers = known[index].barriers;
        if (barriers.size() > mostBarrierNotes ||
            std::find(barriers.begin(), barriers.end(), barrier) != barriers.end())
            return;
        barriers.push_back(barrier);
        diagnostics[index].notes.push_back({locate(module, fault.barrier), "this is at risk for the same reason"});
        return;
    }
    auto [diagnostic, identity] = putIntoWords(module, fault);
    known.push_back({{barrier}});
    diagnostics.push_back(std::move(diagnostic));
    diagnostics.back().fingerprint = contentHash(fmt::format("{}\n{}", identity, timesSeen[identity]++)).substr(0, 16);
}

} // namespace muster::analysis
