// What findings with a witness have in common.
#pragma once

#include "passes/check/witness/settings.hpp"
#include "passes/check/witness/trials.hpp"

#include <string>
#include <vector>

namespace muster::races {

constexpr const char* noWitnessNote = "muster found no ordinary inputs on which the invocations part here";

/// The conditions that decide whether a block runs.
std::vector<Id> conditionsBefore(const Provenance& provenance, uint32_t block);

/// Adds the inputs behind `values` to a witness, and the settings that muster chose. Gives them as words, such as
/// "with count = 37", or nothing if there are none.
std::string addInputs(Witness& witness, const Trials& trials, const Trial& trial, const Settings& settings,
                      std::vector<Id> values, const std::vector<Witness::Input>& constants = {});

/// An instruction's function and the calls that lead there, which moving lines doesn't change.
std::string stableNameOf(const Module& module, Id inst);
std::string fingerprintOf(const std::string& identity);

} // namespace muster::races
