#include "ir/cloner.hpp"

namespace muster {

void Cloner::applySubstitutes(Id inst) const {
    module[inst].type = substituteOf(module.type(inst));
    for (uint32_t i = 0; i < module.count(inst); ++i)
        if (module.isIdAt(inst, i)) module.setOperand(inst, i, substituteOf(module.arg(inst, i)));
}

Id Cloner::cloneInstruction(Id inst) {
    const Id copy = module.clone(inst);
    applySubstitutes(copy);
    substitute(inst, copy);
    return copy;
}

void Cloner::cloneBlocks(std::span<const Id> blocks, Id position, Id call) {
    // Labels and the operands of phis refer forward, so all copies exist before any is rewritten.
    copies.clear();
    for (const Id block : blocks) {
        const Id label = module.clone(block);
        substitute(block, label);
        if (module.op(position) == OpFunction)
            module.append(position, label);
        else
            module.insertAfter(position, label);
        position = label;
        for (const Id inst : module.children(block)) {
            const Id copy = module.clone(inst);
            if (call != Id::None) module[copy].inlinedAt = call;
            substitute(inst, copy);
            module.append(label, copy);
            copies.push_back(copy);
        }
    }
    for (const Id copy : copies) applySubstitutes(copy);
}

Id Cloner::cloneFunction(Id function) {
    const Id copy = cloneInstruction(function);
    module.insertAfter(function, copy);
    for (const Id parameter : module.parameters(function)) module.append(copy, cloneInstruction(parameter));
    cloneBlocks(blocksOf(module, function), copy);
    return copy;
}

std::vector<Id> blocksOf(const Module& module, Id function) {
    std::vector<Id> blocks;
    for (const Id block : module.blocks(function)) blocks.push_back(block);
    return blocks;
}

} // namespace muster
