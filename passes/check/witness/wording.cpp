#include "passes/check/witness/wording.hpp"

#include "ir/location.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace muster::races {

std::vector<Id> conditionsBefore(const Provenance& provenance, uint32_t block) {
    std::vector<Id> conditions;
    if (block == Cfg::none) return conditions;
    for (const Provenance::Control& control : provenance.controlsOf(block))
        conditions.push_back(provenance.conditionOf(control.branch));
    return conditions;
}

std::string addInputs(Witness& witness, const Trials& trials, const Trial& trial, const Settings& settings,
                      std::vector<Id> values, const std::vector<Witness::Input>& constants) {
    witness.inputs = trials.describeInputs(trial, std::move(values));
    witness.inputs.insert(witness.inputs.end(), constants.begin(), constants.end());
    if (settings.replacesPlaceholders)
        witness.inputs.push_back({"the workgroup's size", fmt::format("{}", fmt::join(trials.setting.size, " x "))});
    if (trials.usesSubgroups())
        witness.inputs.push_back({"the subgroup's size", std::to_string(trials.setting.subgroupSize)});
    std::string words;
    for (const Witness::Input& input : witness.inputs) {
        const char* before = words.empty() ? "with" : &input == &witness.inputs.back() ? " and" : ",";
        words += fmt::format("{} {} = {}", before, input.name, input.value);
    }
    return words;
}

std::string stableNameOf(const Module& module, Id inst) {
    std::string name;
    for (Id at = inst; at != Id::None; at = module[at].inlinedAt) {
        // A function without a name is known by its offset, which any edit changes.
        const std::string function = locate(module, at).function;
        name += (function.find(' ') == std::string::npos ? function : "") + "/";
    }
    return name;
}

std::string fingerprintOf(const std::string& identity) { return contentHash(identity).substr(0, 16); }

} // namespace muster::races
