#include "passes/execute/translate/data_flow.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

#include <vector>

namespace muster::execute {
namespace {

class ValueSources {
public:
    ValueSources(const Module& source, std::span<const Id> functions) : module(source) {
        for (const Id function : functions) module.forEachInstruction(function, [&](Id inst) { note(function, inst); });
    }

    /// All that flows into `pending`, but not by way of a result that `passes` rejects.
    IdSet trace(std::vector<Id> pending, bool (*passes)(const Module&, Id)) const {
        IdSet found;
        const auto visit = [&](Id id) { pending.push_back(id); };
        while (!pending.empty()) {
            const Id id = pending.back();
            pending.pop_back();
            if (module.type(id) == Id::None || !found.insert(id)) continue;
            for (const Id source : sources.get(id)) visit(source);
            if (const view::Load load{module, id})
                visit(rootOf(load.pointer()));
            else if (!view::Call{module, id} && !has(factsOf(module, id), Fact::Reads) && passes(module, id))
                module.forEachArg(id, visit);
        }
        return found;
    }

    std::vector<Id> selectors;
    std::vector<Id> convertedToAddresses;

private:
    /// The variable or parameter. Values aren't followed through buffers, where they are new inputs.
    Id rootOf(Id pointer) const {
        using enum spv::StorageClass;
        const spv::StorageClass storage = storageClassOf(module, pointer);
        if (storage != Function && storage != Private && storage != Workgroup) return Id::None;
        while (const view::AnyAccessChain chain{module, pointer}) pointer = chain.base();
        return pointer;
    }

    void note(Id function, Id inst) {
        if (const view::Store store{module, inst}) {
            sources[rootOf(store.pointer())].push_back(store.value());
        } else if (const view::Choice choice{module, inst}) {
            selectors.push_back(choice.selector());
        } else if (module.op(inst) == OpReturnValue) {
            sources[function].push_back(view::Return{module, inst}.value());
        } else if (const view::Call call{module, inst}) {
            sources[inst].push_back(call.callee());
            uint32_t position = 0;
            for (const Id parameter : module.parameters(call.callee())) {
                const Id argument = call.argument(position++);
                const bool isVariable = isLogicalPointer(module, argument);
                sources[parameter].push_back(isVariable ? rootOf(argument) : argument);
                if (isVariable) sources[rootOf(argument)].push_back(parameter);
            }
        } else if (module.op(inst) == OpConvertUToPtr || (module.op(inst) == OpBitcast && isPointer(module, inst))) {
            convertedToAddresses.push_back(view::Unary{module, inst}.operand());
        }
    }

    const Module& module;
    IdMap<std::vector<Id>> sources;
};

/// An offset is multiplied, shifted or widened on its way. An address is only added to and moved about.
bool keepsAnAddress(const Module& module, Id inst) {
    constexpr Op ops[] = {OpIAdd,        OpISub,         OpIAddCarry,          OpBitcast,          OpCopyObject,
                          OpPhi,         OpSelect,       OpCompositeConstruct, OpCompositeExtract, OpCompositeInsert,
                          OpCopyLogical, OpVectorShuffle};
    return std::ranges::find(ops, module.op(inst)) != std::end(ops);
}

} // namespace

ReadValues followReadValues(const Module& module, std::span<const Id> functions) {
    const ValueSources sources(module, functions);
    return {sources.trace(sources.selectors, [](const Module&, Id) { return true; }),
            sources.trace(sources.convertedToAddresses, keepsAnAddress)};
}

} // namespace muster::execute
