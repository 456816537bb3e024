#include "passes/check/barriers/cases.hpp"

#include "ir/call_graph.hpp"
#include "passes/check/barriers/local_ids.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

namespace muster::analysis {
namespace {

constexpr size_t casesForAll = 128;
constexpr size_t casesPerFault = 4;

class CaseProof {
public:
    CaseProof(const Specializer& specializer, Reliance start) : relied(std::move(start)), specialize(specializer) {}

    struct Case {
        std::shared_ptr<const Module> whole;
        Launch launch;
        Specialization constants{};
        std::set<Id> branches{}; ///< Those that must be harmless in it.
    };

    /// Adds the cases that may prove these faults harmless. False if there are none for some.
    bool split(const Case& parent, const std::vector<Fault>& faults) {
        const Module& module = *parent.whole;
        const Id function = entryFunction(module, parent.launch.entryPoint);
        const auto isTestedTwice = [&](const Mode& mode) { return countTests(module, function, mode) >= 2; };
        std::vector<std::pair<Mode, std::set<Id>>> groups;
        Case rest{parent.whole, parent.launch};
        for (const Fault& fault : faults) {
            const auto mode = std::find_if(fault.modes.begin(), fault.modes.end(), isTestedTwice);
            if (mode == fault.modes.end()) {
                rest.branches.insert(fault.branches.begin(), fault.branches.end());
                continue;
            }
            auto group = std::find_if(groups.begin(), groups.end(),
                                      [&](const auto& each) { return each.first.expression == mode->expression; });
            if (group == groups.end()) group = groups.insert(group, {*mode, {}});
            group->second.insert(fault.branches.begin(), fault.branches.end());
        }
        // The case that reaches the barrier is the one to fail, so it is tried first.
        for (const auto& [mode, branches] : groups)
            for (const bool truth : {!mode.truth, mode.truth})
                open.push_back({parent.whole,
                                parent.launch,
                                {.values = valuesInMode(module, function, {mode.expression, truth})},
                                branches});
        return rest.branches.empty() || splitWithoutModes(std::move(rest));
    }

    /// Tries the latest case, and splits it further if it has to.
    bool tryNext() {
        Case next = std::move(open.back());
        open.pop_back();
        const size_t oldIds = next.whole->size();
        next.whole = std::make_shared<const Module>(specialize(*next.whole, next.constants));
        EntryPointFaults left = FaultSearch(*next.whole).in(next.launch);
        relied.include(left.reliance);
        std::erase_if(left.faults, [&](const Fault& fault) {
            return std::none_of(fault.branches.begin(), fault.branches.end(),
                                [&](Id branch) { return next.branches.contains(branch) || indexOf(branch) >= oldIds; });
        });
        return split(next, left.faults);
    }

    std::vector<Case> open;
    Reliance relied;

private:
    bool splitWithoutModes(Case rest) {
        const Module& module = *rest.whole;
        rest.constants.values = valuesCommonToLocalIds(module, rest.launch.entryPoint);
        if (!rest.constants.values.empty()) {
            open.push_back(std::move(rest));
            return true;
        }
        // Vulkan's subgroups have a power of two of invocations, and 128 at most. A patch's may differ in size.
        if (rest.launch.subgroupSize != 0 || subgroupSizeLoads(module, 1).empty() ||
            executionModelOf(module, rest.launch.entryPoint) == spv::ExecutionModel::TessellationControl)
            return false;
        relied.fullSubgroups = true;
        for (uint32_t size = largestSubgroup; size != 0; size /= 2) {
            rest.launch.subgroupSize = size;
            rest.constants.values = subgroupSizeLoads(module, size);
            open.push_back(rest);
        }
        return true;
    }

    const Specializer& specialize;
};

} // namespace

std::vector<Specialization::Known> subgroupSizeLoads(const Module& module, uint32_t size) {
    std::vector<Specialization::Known> loads;
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            const view::Load load{module, inst};
            if (size != 0 && load && builtInOf(module, load.pointer()) == spv::BuiltIn::SubgroupSize)
                loads.push_back({inst, size});
        });
    }
    return loads;
}

void proveByCases(const Module& module, const Launch& launch, const Specializer& specialize, EntryPointFaults& found) {
    CaseProof proof(specialize, found.reliance);
    const std::shared_ptr<const Module> borrowed(std::shared_ptr<void>(), &module);
    if (!proof.split({borrowed, launch}, found.faults)) return;
    const size_t limit = casesForAll + casesPerFault * found.faults.size();
    for (size_t tried = 0; !proof.open.empty(); ++tried) {
        if (tried == limit) found.exhaustedCases = limit;
        if (tried == limit || !proof.tryNext()) return;
    }
    found.faults.clear();
    found.reliance = std::move(proof.relied);
}

} // namespace muster::analysis
