#include "passes/transform/legalize/legalize.hpp"

#include "ir/builder.hpp"
#include "ir/decorations.hpp"
#include "ir/views.hpp"
#include "passes/transform/legalize/resource_types.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace muster {
namespace {

/// A phi or a select, as a choice among alternatives.
class ResourceChoice {
public:
    ResourceChoice(Module& target, Id instruction) : module(target), inst(instruction) {
        if (const view::Phi phi{module, inst}) {
            alternatives.assign(phi.values().begin(), phi.values().end());
        } else {
            const view::Select select{module, inst};
            alternatives = {select.ifTrue(), select.ifFalse()};
        }
        for (Id& value : alternatives)
            while (module.op(value) == OpCopyObject) {
                isNonUniform |= hasDecoration(module, value, spv::Decoration::NonUniform);
                value = view::Unary{module, value}.operand();
            }
    }

    /// Returns whether it replaced the choice. The choices that it makes instead join `pending`.
    bool pushDown(std::vector<Id>& pending) {
        const Id type = module.type(inst);
        const Id equal = elementCount(module, type) != 0 ? chooseEachPart(type) : chooseEachOperand();
        if (equal == Id::None) return false;
        if (isNonUniform && !module.isGlobal(equal)) ensureDecoration(module, equal, spv::Decoration::NonUniform);
        module.replace(inst, equal);
        pending.insert(pending.end(), made.begin(), made.end());
        return true;
    }

private:
    /// An undefined alternative may be taken for any other, and so may the choice itself, which comes round a loop.
    bool isFree(Id value) const { return value == inst || module.op(value) == OpUndef; }

    Builder afterChoice() const { return Builder::before(module, module.skip(inst, OpPhi)); }

    /// The same choice among other values, which are None where the alternative is free.
    Id choose(Id type, std::vector<Id> values) {
        const Id choice = module.clone(inst);
        module[choice].type = type;
        module[choice].decorations = Id::None;
        module.insertBefore(inst, choice);
        for (uint32_t i = 0; i < values.size(); ++i) {
            if (values[i] == Id::None) values[i] = alternatives[i] == inst ? choice : undefined(module, type);
            module.setOperand(choice, module.op(inst) == OpPhi ? view::Phi::valueAt(i) : 1 + i, values[i]);
        }
        made.push_back(choice);
        return choice;
    }

    Id chooseEachPart(Id type) {
        const view::Phi phi{module, inst};
        std::vector<Operand> parts;
        for (uint32_t part = 0; part < elementCount(module, type); ++part) {
            std::vector<Id> values(alternatives.size());
            for (uint32_t i = 0; i < values.size(); ++i) {
                if (isFree(alternatives[i])) continue;
                const Builder builder = phi ? Builder::beforeExit(module, phi.block(i)) : afterChoice();
                values[i] = builder.extract(alternatives[i], part);
            }
            parts.emplace_back(choose(elementType(module, type, part), values));
        }
        return afterChoice().emit(OpCompositeConstruct, type, parts);
    }

    /// Whether two values differ at most in their id operands, and give the same wherever they are computed.
    bool haveOneForm(Id a, Id b) const {
        if (module.op(a) != module.op(b) || module.count(a) != module.count(b)) return false;
        const view::Load load{module, a};
        if (load ? storageClassOf(module, load.pointer()) != spv::StorageClass::UniformConstant
                 : !isAccessChain(module.op(a)) && module.op(a) != OpSampledImage && module.op(a) != OpImage)
            return false;
        for (uint32_t i = 0; i < module.count(a); ++i) {
            if (module.operands(a)[i] == module.operands(b)[i]) continue;
            if (!module.isIdAt(a, i) || module.type(module.arg(a, i)) != module.type(module.arg(b, i))) return false;
            // A struct's member is named by a constant, and can't be chosen.
            const view::AccessChain chain{module, a};
            if (!chain || i < view::AccessChain::indicesAt) continue;
            const auto before = chain.indices().operands().first(i - view::AccessChain::indicesAt);
            if (module.op(typeAlong(module, pointeeOf(module, chain.base()), before)) == OpTypeStruct) return false;
        }
        return true;
    }

    Id chooseEachOperand() {
        std::vector<Id> real = alternatives;
        std::erase_if(real, [&](Id value) { return isFree(value); });
        if (real.empty()) return undefined(module, module.type(inst));
        const Id model = real.front();
        if (module.isGlobal(model))
            return std::ranges::all_of(real, [&](Id value) { return value == model; }) ? model : Id::None;
        if (!std::ranges::all_of(real, [&](Id value) { return haveOneForm(model, value); })) return Id::None;

        for (const Id value : real) isNonUniform |= hasDecoration(module, value, spv::Decoration::NonUniform);
        std::vector<Operand> operands = module.copyOperands(model);
        for (uint32_t at = 0; at < operands.size(); ++at) {
            if (!operands[at].isId) continue;
            const Id first = module.arg(model, at);
            if (module.isGlobal(first) &&
                std::ranges::all_of(real, [&](Id value) { return module.arg(value, at) == first; }))
                continue;
            std::vector<Id> values;
            for (const Id value : alternatives) values.push_back(isFree(value) ? Id::None : module.arg(value, at));
            operands[at] = choose(module.type(first), values);
        }
        return afterChoice().emit(module.op(model), module.type(inst), operands);
    }

    Module& module;
    Id inst;
    std::vector<Id> alternatives;
    std::vector<Id> made;
    bool isNonUniform = false;
};

/// Loads of one descriptor become one, so that a phi between them, even through other phis, has only one value.
void shareDescriptorLoads(Module& module, Id function) {
    Id start = module.first(module.entryBlock(function));
    while (isVariable(module.op(start)) || isDebugInfo(module, start)) start = module.next(start);
    std::vector<Id> loads;
    module.forEachInstruction(function, [&](Id inst) {
        const view::Load load{module, inst};
        if (load && module.isGlobal(load.pointer()) && isHandleType(module, load.type())) loads.push_back(inst);
    });
    IdMap<Id> shared;
    for (const Id load : loads) {
        const Id variable = view::Load{module, load}.pointer();
        if (storageClassOf(module, variable) != spv::StorageClass::UniformConstant) continue;
        if (shared.get(variable) != Id::None) {
            module.replace(load, shared.get(variable));
        } else {
            shared[variable] = load;
            if (load != start) module.insertBefore(start, load);
        }
    }
}

} // namespace

bool pushDownResourceChoices(Module& module) {
    const IdSet resourceTypes = findResourceTypes(module);
    bool changed = false;
    for (const Id function : module.children(Id::Functions)) {
        if (module.entryBlock(function) == Id::None) continue;
        shareDescriptorLoads(module, function);
        std::vector<Id> choices;
        module.forEachInstruction(function, [&](Id inst) {
            if (module.op(inst) == OpPhi || module.op(inst) == OpSelect) choices.push_back(inst);
        });
        // A pointer that a loop advances would be pushed down for ever, so each call goes only so deep.
        constexpr int maxDepth = 8;
        for (int depth = 0; depth < maxDepth; ++depth)
            for (const Id choice : std::exchange(choices, {}))
                if (resourceTypes.contains(module.type(choice)))
                    changed |= ResourceChoice(module, choice).pushDown(choices);
    }
    return changed;
}

} // namespace muster
