#include "passes/transform/debug/dead_values.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/debug/debug_values.hpp"

#include <vector>

namespace muster {
namespace {

/// The value that has the same bits in the same components, or None.
Id originalOfCopy(const Module& module, Id value) {
    const Op op = module.op(value);
    if (op != OpCopyObject && op != OpCopyLogical && op != OpBitcast) return Id::None;
    const Id original = view::Unary{module, value}.operand();
    const uint32_t width = bitWidth(module, module.type(value));
    return op != OpBitcast || (width != 0 && width == bitWidth(module, module.type(original))) ? original : Id::None;
}

/// The vector that starts with the value, as `v` starts with `v.xy`, or None. Later components are left undescribed,
/// since a debugger that skips expressions would show the first ones in their place.
Id vectorStartingWith(const Module& module, Id value) {
    if (const view::CompositeExtract extract{module, value}) {
        const bool isFirst = module.op(module.type(extract.composite())) == OpTypeVector && extract.indices()[0] == 0;
        return isFirst ? extract.composite() : Id::None;
    }
    const view::VectorShuffle shuffle{module, value};
    if (!shuffle || shuffle.components().size() > componentCount(module, module.type(shuffle.first()))) return Id::None;
    for (uint32_t i = 0; i < shuffle.components().size(); ++i)
        if (shuffle.components()[i] != i) return Id::None;
    return shuffle.first();
}

class DeadValueDescriber {
public:
    DeadValueDescriber(Module& target, const IdSet& liveInstructions) : module(target), live(liveInstructions) {}

    void run(Id function) {
        module.forEachInstruction(function, [&](Id inst) {
            if (module.op(inst) == OpExtInst && describedValue(module, inst) != Id::None) pending.push_back(inst);
        });
        // Constructions may share their parts, so there could be far more members than instructions.
        for (size_t budget = 4 * module.size(); !pending.empty() && budget > 0; --budget) {
            const Id description = pending.back();
            pending.pop_back();
            const Id value = describedValue(module, description);
            if (!stays(value)) describeBySources(description, value);
        }
    }

private:
    bool stays(Id value) const { return module.op(module.parent(value)) != OpLabel || live.contains(value); }

    void describeBySources(Id description, Id value) {
        if (const Id original = originalOfCopy(module, value); original != Id::None) {
            setDescribedValue(module, description, original);
            pending.push_back(description);
        } else if (const Id vector = vectorStartingWith(module, value); vector != Id::None && stays(vector)) {
            const Id type = module.type(value);
            describeByFirstBits(module, description, vector, componentCount(module, type) * bitWidth(module, type));
        } else if (module.op(value) == OpCompositeConstruct && elementCount(module, module.type(value)) != 0) {
            describeParts(description, {module, value});
        }
    }

    void describeParts(Id description, view::CompositeConstruct whole) {
        const bool isVector = module.op(whole.type()) == OpTypeVector;
        uint32_t index = 0;
        for (uint32_t i = 0; i < whole.parts().size(); ++i) {
            const Id part = whole.parts()[i];
            const uint32_t length = isVector ? componentCount(module, module.type(part)) : 1;
            const bool mayLeadOn = module.op(part) == OpCompositeConstruct ||
                                   originalOfCopy(module, part) != Id::None ||
                                   vectorStartingWith(module, part) != Id::None;
            if (length == 1 && module.op(part) != OpUndef && (stays(part) || mayLeadOn))
                pending.push_back(describePart(module, description, {&index, 1}, part));
            index += length;
        }
    }

    Module& module;
    const IdSet& live;
    std::vector<Id> pending;
};

} // namespace

void describeThroughDeadValues(Module& module, const IdSet& live, Id function) {
    DeadValueDescriber(module, live).run(function);
}

} // namespace muster
