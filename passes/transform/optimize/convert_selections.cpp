#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/cfg.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/views.hpp"
#include "passes/transform/optimize/optimize.hpp"

#include <array>

namespace muster {
namespace {

// Every invocation then runs both arms, and a branch costs about this much.
constexpr uint32_t maxSpeculatedInstructions = 6;
constexpr uint32_t maxSelects = 4;

class SelectionConverter {
public:
    explicit SelectionConverter(Module& target) : module(target), effects(target) {}

    void run(Id function) {
        const Cfg cfg(module, function);
        // Inner selections first, so that `a && b && c` folds up whole.
        for (uint32_t block = cfg.size(); block-- > 0;)
            if (cfg[block].reachable && cfg[block].isHeader() && !cfg[block].isLoopHeader()) convert(cfg, block);
    }

private:
    /// Constant indices into push constants are in bounds, and need no descriptor.
    bool isPushConstantAccess(Id inst) const {
        if (const view::Load load{module, inst}) return module.count(inst) == 1 && isPushConstantAccess(load.pointer());
        const view::AccessChain chain{module, inst};
        if (!chain || module.op(chain.base()) != OpVariable ||
            storageClassOf(module, inst) != spv::StorageClass::PushConstant)
            return false;
        Id type = pointeeOf(module, chain.base());
        for (const Id step : chain.indices()) {
            const uint64_t index = constantBits(module, step).value_or(UINT64_MAX);
            if (index >= elementCount(module, type)) return false;
            type = elementType(module, type, static_cast<uint32_t>(index));
        }
        return true;
    }

    bool isCheapAndHarmless(Id inst) const {
        const Fact facts = effects.of(inst);
        if (has(facts, Fact::Writes | Fact::Convergent)) return false;
        if (!has(facts, Fact::Speculatable)) return isPushConstantAccess(inst);
        const Op op = module.op(inst);
        return !isExtended(op) && op != OpFDiv && op != OpFRem && op != OpFMod &&
               bitWidth(module, module.type(inst)) != 0;
    }

    /// Adds the blocks and instructions from `start` up to `merge`, and gives the block that branches there; or None.
    Id collectArm(const Cfg& cfg, uint32_t header, Id start) {
        const Id merge = cfg[cfg[header].merge].label;
        Id last = cfg[header].label;
        for (Id label = start; label != merge; label = view::Branch{module, module.terminator(label)}.target()) {
            const uint32_t block = cfg.number(label);
            if (block <= header || block > cfg[header].merge || module.op(module.terminator(label)) != OpBranch ||
                (cfg.predecessors(block).size() != 1 && !converted.contains(label)))
                return Id::None;
            for (const Id inst : module.children(label)) {
                if (inst == module.terminator(label) || isDebugInfo(module, inst)) continue;
                if (!isCheapAndHarmless(inst) || speculated.size() == maxSpeculatedInstructions) return Id::None;
                speculated.push_back(inst);
            }
            armBlocks.push_back(last = label);
            if (armBlocks.size() > 2 * size_t{maxSpeculatedInstructions}) return Id::None;
        }
        return last;
    }

    bool canSelect(Id merge) const {
        uint32_t count = 0;
        for (const Id phi : module.phis(merge)) {
            const Id type = module.type(phi);
            if (++count > maxSelects || view::Phi{module, phi}.size() != 2 || bitWidth(module, type) == 0 ||
                !canFormConstant(module, type))
                return false;
        }
        return count != 0;
    }

    void convert(const Cfg& cfg, uint32_t header) {
        const Id label = cfg[header].label;
        const view::BranchConditional branch{module, module.terminator(label)};
        const Id selection = module.mergeInstruction(label);
        const Id merge = view::Merge{module, selection}.mergeBlock();
        if (!branch || !canSelect(merge) || cfg[cfg[header].merge].isLoopHeader() ||
            view::SelectionMerge{module, selection}.control().has(spv::SelectionControlMask::DontFlatten))
            return;
        speculated.clear();
        armBlocks.clear();
        const std::array ends{collectArm(cfg, header, branch.trueTarget()),
                              collectArm(cfg, header, branch.falseTarget())};
        if (ends[0] == Id::None || ends[1] == Id::None || ends[0] == ends[1]) return;

        const Id condition = branch.condition();
        for (const Id inst : speculated) {
            module.insertBefore(selection, inst);
            // The branch may be what kept these promises.
            using enum spv::Decoration;
            for (const auto kind : {NoSignedWrap, NoUnsignedWrap, Uniform, UniformId})
                removeDecoration(module, inst, kind);
        }
        for (const Id phi : module.phis(merge)) {
            const view::Phi edges{module, phi};
            const uint32_t yes = edges.block(0) == ends[0] ? 0 : 1;
            const Id selector = conditionFor(condition, module.type(phi), selection);
            module.rewrite(phi, OpSelect, {selector, edges.value(yes), edges.value(1 - yes)});
        }
        for (const Id block : armBlocks) module.erase(block);
        module.erase(selection);
        module.rewrite(branch.id, OpBranch, {merge});
        converted.insert(merge);
    }

    /// Before SPIR-V 1.4, vectors are selected by a vector.
    Id conditionFor(Id condition, Id type, Id position) {
        const uint32_t count = componentCount(module, type);
        if (count == 1 || module.version >= 0x10400) return condition;
        const Id splat = vectorType(module, module.type(condition), count);
        return Builder::before(module, position)
            .emit(OpCompositeConstruct, splat, std::vector<Operand>(count, condition));
    }

    Module& module;
    const Effects effects;
    IdSet converted; ///< Merge blocks that now have one predecessor.
    std::vector<Id> speculated;
    std::vector<Id> armBlocks;
};

} // namespace

void convertSelections(Module& module) {
    SelectionConverter converter(module);
    for (const Id function : definedFunctions(module)) converter.run(function);
}

} // namespace muster
