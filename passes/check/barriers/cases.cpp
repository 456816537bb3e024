#include "passes/check/barriers/cases.hpp"

#include "ir/call_graph.hpp"
#include "passes/check/barriers/local_ids.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

namespace muster::analysis {
namespace {

constexpr size_t casesForAll = 128;
constexpr size_t casesPerFault = 4;

bool asksAboutSubgroups(const Module& module) {
    for (const Id global : module.children(Id::Globals)) {
        const auto builtIn = builtInOf(module, global);
        if (builtIn == spv::BuiltIn::SubgroupSize || builtIn == spv::BuiltIn::NumSubgroups) return true;
    }
    return false;
}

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
    bool split(const Case& parent, const EntryPointFaults& found) {
        std::map<size_t, std::set<Id>> branchesByMode;
        Case rest{parent.whole, parent.launch};
        for (const Fault& fault : found.faults)
            (fault.mode ? branchesByMode[*fault.mode] : rest.branches)
                .insert(fault.branches.begin(), fault.branches.end());
        for (const auto& [index, branches] : branchesByMode) {
            const Mode& mode = found.modes[index];
            Launch launch = parent.launch;
            if (mode.differsBetweenWorkgroups && !launch.isOneWorkgroup)
                launch.disturbedReads.insert(found.writtenReads.begin(), found.writtenReads.end());
            for (const std::vector<Specialization::Known>& values : mode.cases)
                open.push_back({parent.whole, launch, {.values = values}, branches});
        }
        return rest.branches.empty() || splitWithoutModes(std::move(rest));
    }

    /// Tries the latest case, and splits it further if it has to.
    bool tryNext() {
        Case next = std::move(open.back());
        open.pop_back();
        const size_t oldIds = next.whole->size();
        next.whole = std::make_shared<const Module>(specialize(*next.whole, next.constants));
        EntryPointFaults left = FaultSearch(*next.whole).in(next.launch, FaultSearch::Detail::Branches);
        relied.include(left.reliance);
        std::erase_if(left.faults, [&](const Fault& fault) {
            return std::none_of(fault.branches.begin(), fault.branches.end(),
                                [&](Id branch) { return next.branches.contains(branch) || indexOf(branch) >= oldIds; });
        });
        return split(next, left);
    }

    std::vector<Case> open;
    Reliance relied;

private:
    bool splitWithoutModes(Case rest) {
        const Module& module = *rest.whole;
        CommonValues common = valuesCommonToLocalIds(module, rest.launch.entryPoint, rest.launch.subgroupSize);
        const size_t agreedBefore = rest.launch.agreedValues.size();
        rest.launch.agreedValues.insert(common.uniform.begin(), common.uniform.end());
        rest.constants.values = std::move(common.constants);
        if (!rest.constants.values.empty() || rest.launch.agreedValues.size() != agreedBefore) {
            open.push_back(std::move(rest));
            return true;
        }
        // Vulkan's subgroups have a power of two of invocations, and 128 at most. A patch's may differ in size.
        if (rest.launch.subgroupSize != 0 || !asksAboutSubgroups(module) ||
            executionModelOf(module, rest.launch.entryPoint) == spv::ExecutionModel::TessellationControl)
            return false;
        relied.fullSubgroups = true;
        for (uint32_t size = largestSubgroup; size != 0; size /= 2) {
            rest.launch.subgroupSize = size;
            rest.constants.values = subgroupSizeLoads(module, rest.launch.entryPoint, size);
            open.push_back(rest);
        }
        return true;
    }

    const Specializer& specialize;
};

} // namespace

std::vector<Specialization::Known> subgroupSizeLoads(const Module& module, Id entryPoint, uint32_t size) {
    std::vector<Specialization::Known> loads;
    if (size == 0) return loads;
    const uint64_t subgroups = (Workgroup(module, entryPoint).invocations() + size - 1) / size;
    module.forEachInstruction(entryFunction(module, entryPoint), [&](Id inst) {
        const view::Load load{module, inst};
        const auto builtIn = load ? builtInOf(module, load.pointer()) : std::nullopt;
        if (builtIn == spv::BuiltIn::SubgroupSize) loads.push_back({inst, size});
        if (builtIn == spv::BuiltIn::NumSubgroups && subgroups != 0) loads.push_back({inst, subgroups});
    });
    return loads;
}

void proveByCases(const Module& module, const Launch& launch, const Specializer& specialize, EntryPointFaults& found) {
    CaseProof proof(specialize, found.reliance);
    const std::shared_ptr<const Module> borrowed(std::shared_ptr<void>(), &module);
    if (!proof.split({borrowed, launch}, found)) return;
    const size_t limit = casesForAll + casesPerFault * found.faults.size();
    for (size_t tried = 0; !proof.open.empty(); ++tried) {
        if (tried == limit) found.exhaustedCases = limit;
        if (tried == limit || !proof.tryNext()) return;
    }
    found.faults.clear();
    found.reliance = std::move(proof.relied);
}

} // namespace muster::analysis
