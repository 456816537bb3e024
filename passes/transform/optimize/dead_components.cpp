#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/optimize/optimize.hpp"

namespace muster {
namespace {

/// Works out, backwards, which components of each vector are read.
class ComponentDemand {
public:
    explicit ComponentDemand(Module& target) : module(target), demanded(target.size()) {}

    void run(Id function) {
        candidates.clear();
        module.forEachInstruction(function, [&](Id inst) {
            if (isTracked(inst)) {
                if (module.op(inst) == OpCompositeInsert || module.op(inst) == OpCompositeConstruct)
                    candidates.push_back(inst);
            } else if (const view::CompositeExtract extract{module, inst}; extract && isTracked(extract.composite())) {
                demand(extract.composite(), 1U << extract.indices().front());
            } else if (!isDebugInfo(module, inst)) {
                module.forEachArg(inst, [&](Id arg) { demand(arg, all); });
            }
        });
        while (!pending.empty()) {
            const Id inst = pending.back();
            pending.pop_back();
            demandOperands(inst, demanded[inst]);
        }
        for (const Id inst : candidates) dropUnread(inst);
    }

private:
    static constexpr uint32_t all = 0xF;

    /// A vector whose unread components may be anything, at no risk.
    bool isTracked(Id inst) const {
        const Id type = module.type(inst);
        if (module.op(type) != OpTypeVector || view::VectorType{module, type}.size() > 4) return false;
        const Op op = module.op(inst);
        const Fact facts = factsOf(module, inst);
        if (op == OpCompositeConstruct || op == OpVectorShuffle) return !involvesIdVector(module, inst);
        return op == OpPhi || op == OpCompositeInsert ||
               (has(facts, Fact::ElementWise) && has(facts, Fact::Speculatable) &&
                !hasDecoration(module, inst, spv::Decoration::NoSignedWrap) &&
                !hasDecoration(module, inst, spv::Decoration::NoUnsignedWrap));
    }

    void demand(Id value, uint32_t components) {
        if (!isTracked(value) || (components & all & ~demanded[value]) == 0) return;
        demanded[value] |= static_cast<uint8_t>(components & all);
        pending.push_back(value);
    }

    uint32_t countOf(Id value) const { return componentCount(module, module.type(value)); }

    void demandOperands(Id inst, uint32_t components) {
        switch (module.op(inst)) {
        case OpCompositeInsert: {
            const view::CompositeInsert insert{module, inst};
            demand(insert.composite(), components & ~(1U << insert.indices().front()));
            break;
        }
        case OpCompositeConstruct:
            module.forEachArg(inst, [&](Id part) {
                demand(part, components & static_cast<uint32_t>(widthMask(countOf(part))));
                components >>= countOf(part);
            });
            break;
        case OpVectorShuffle:
            for (uint32_t i = 0; i < countOf(inst); ++i) {
                const view::VectorShuffle shuffle{module, inst};
                const uint32_t chosen = shuffle.components()[i];
                const uint32_t firstCount = countOf(shuffle.first());
                if ((components >> i & 1) == 0 || chosen == view::VectorShuffle::undefinedComponent) continue;
                const uint32_t index = chosen < firstCount ? chosen : chosen - firstCount;
                demand(chosen < firstCount ? shuffle.first() : shuffle.second(), index < 4 ? 1U << index : 0);
            }
            break;
        default: module.forEachArg(inst, [&](Id arg) { demand(arg, components); });
        }
    }

    void dropUnread(Id inst) {
        uint32_t components = demanded[inst];
        if (const view::CompositeInsert insert{module, inst}) {
            if ((components >> insert.indices().front() & 1) == 0) module.replace(inst, insert.composite());
            return;
        }
        if (!canFormConstant(module, module.type(inst))) return;
        for (uint32_t i = 0; i < module.count(inst); ++i) {
            const Id part = module.arg(inst, i);
            if ((components & widthMask(countOf(part))) == 0 && !module.isGlobal(part))
                module.setOperand(inst, i, undefined(module, module.type(part)));
            components >>= countOf(part);
        }
    }

    Module& module;
    IdMap<uint8_t> demanded;
    std::vector<Id> pending;
    std::vector<Id> candidates;
};

} // namespace

void removeDeadComponents(Module& module) {
    ComponentDemand demand(module);
    for (const Id function : definedFunctions(module)) demand.run(function);
}

} // namespace muster
