// Two ways in which a whole struct or array is moved though only some of its parts are wanted.
#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/effects.hpp"
#include "ir/forward_value.hpp"
#include "ir/uses.hpp"
#include "ir/views.hpp"
#include "passes/transform/debug/debug_values.hpp"
#include "passes/transform/optimize/optimize.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace muster {
namespace {

/// Gives each member that is extracted from a phi of structs a phi of its own. The struct's phi dies once nothing takes
/// it whole, and with it the computation of the other members.
///
///     s = phi(S(a, b), S(c, d))        x = phi(a, c)
///     x = s.first                  ->
class PhiSplitter {
public:
    explicit PhiSplitter(Module& target) : module(target) {}

    bool isWorthSplitting(Id value) const {
        const view::Phi phi{module, value};
        if (!phi || module.op(phi.type()) != OpTypeStruct || module[value].decorations != Id::None) return false;
        return std::any_of(phi.values().begin(), phi.values().end(), [&](Id source) {
            const Op op = module.op(source);
            return op == OpCompositeConstruct || op == OpPhi || isConstant(module, source);
        });
    }

    void split(view::CompositeExtract extract) {
        std::vector<Operand> rest = module.copyOperands(extract.id);
        Id member = extract.composite();
        size_t used = view::CompositeExtract::indicesAt;
        while (used < rest.size() && isWorthSplitting(member) && mayBeChosen(member, rest[used].word)) {
            member = phiOfMember(member, rest[used++].word);
            fillPhis();
        }
        rest.erase(rest.begin() + 1, rest.begin() + static_cast<ptrdiff_t>(used));
        rest[0] = member;
        if (rest.size() == 1)
            forwardValue(module, extract.id, member);
        else
            module.setOperands(extract.id, rest);
    }

    void describeMembers(Id description) {
        const Id whole = describedValue(module, description);
        for (auto each = members.lower_bound({whole, 0}); each != members.end() && each->first.first == whole; ++each)
            describePart(module, description, {&each->first.second, 1}, each->second);
    }

    bool hasSplitAny() const { return !members.empty(); }

private:
    bool mayBeChosen(Id whole, uint32_t index) const {
        const Id type = elementType(module, module.type(whole), index);
        return !isHandleType(module, type) && (!isPointerType(module, type) || isAddressType(module, type));
    }

    /// It starts as a copy of the whole one's, since a loop may lead back to it before its values are known.
    Id phiOfMember(Id whole, uint32_t index) {
        const auto [known, isNew] = members.try_emplace({whole, index});
        if (!isNew) return known->second;
        const Id type = elementType(module, module.type(whole), index);
        known->second = Builder::before(module, whole).emit(OpPhi, type, module.copyOperands(whole));
        unfilled.emplace_back(known->second, index);
        return known->second;
    }

    void fillPhis() {
        while (!unfilled.empty()) {
            const auto [inst, index] = unfilled.back();
            unfilled.pop_back();
            const view::Phi phi{module, inst};
            for (uint32_t i = 0; i < phi.size(); ++i) {
                const Id source = phi.value(i);
                const Id member = isWorthSplitting(source)
                                      ? phiOfMember(source, index)
                                      : Builder::beforeExit(module, phi.block(i)).extract(source, index);
                module.setOperand(inst, view::Phi::valueAt(i), member);
            }
        }
    }

    Module& module;
    std::map<std::pair<Id, uint32_t>, Id> members;
    std::vector<std::pair<Id, uint32_t>> unfilled;
};

/// Loads just the parts that are extracted, at the same place, if they are few of many.
bool narrowLoad(Module& module, const Uses& uses, Id load) {
    constexpr size_t partsForEachUse = 8;
    std::vector<Id> extracts;
    std::vector<Id> descriptions;
    bool isUsedWhole = false;
    uses.forEachUser(load, [&](Id user) {
        if (module.op(user) == OpCompositeExtract && module[user].decorations == Id::None)
            extracts.push_back(user);
        else if (isDebugInfo(module, user))
            descriptions.push_back(user);
        else
            isUsedWhole = true;
    });
    if (isUsedWhole || extracts.empty() || partsForEachUse * extracts.size() > elementCount(module, module.type(load)))
        return false;
    const Id pointer = view::Load{module, load}.pointer();
    const Builder builder = Builder::before(module, load);
    for (const Id extract : extracts) {
        const view::LiteralList indices = view::CompositeExtract{module, extract}.indices();
        const std::vector<uint32_t> path(indices.begin(), indices.end());
        std::vector<Operand> address{pointer};
        for (const uint32_t index : path) address.emplace_back(uintConstant(module, index));
        const Id type = pointerType(module, storageClassOf(module, pointer), module.type(extract));
        const Id part = builder.load(builder.emit(OpAccessChain, type, address));
        module.replace(extract, part);
        for (const Id description : descriptions)
            if (describedValue(module, description) == load) describePart(module, description, path, part);
    }
    return true;
}

bool isPlainWideLoad(const Module& module, Id inst) {
    constexpr uint32_t fewestParts = 32;
    const view::Load load{module, inst};
    return load && module.count(inst) == 1 && elementCount(module, load.type()) >= fewestParts &&
           module.op(module.type(load.pointer())) == OpTypePointer && module[inst].decorations == Id::None &&
           (module.isGlobal(load.pointer()) || module[load.pointer()].decorations == Id::None);
}

} // namespace

bool splitAggregates(Module& module) {
    PhiSplitter phis(module);
    std::vector<Id> extracts;
    std::vector<Id> loads;
    std::vector<Id> descriptions;
    for (const Id function : definedFunctions(module)) {
        module.forEachInstruction(function, [&](Id inst) {
            if (const view::CompositeExtract extract{module, inst};
                extract && phis.isWorthSplitting(extract.composite()))
                extracts.push_back(inst);
            if (isPlainWideLoad(module, inst)) loads.push_back(inst);
            if (module.op(inst) == OpExtInst && describedValue(module, inst) != Id::None) descriptions.push_back(inst);
        });
    }
    for (const Id extract : extracts) phis.split({module, extract});
    for (const Id description : descriptions) phis.describeMembers(description);
    bool changed = phis.hasSplitAny();
    if (loads.empty()) return changed;
    const Effects effects(module);
    const Uses uses(module);
    for (const Id load : loads) changed |= !effects.isVolatileAccess(load) && narrowLoad(module, uses, load);
    return changed;
}

} // namespace muster
