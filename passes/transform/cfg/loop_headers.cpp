#include "passes/transform/cfg/loop_headers.hpp"

#include "ir/builder.hpp"
#include "ir/cfg.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

/// A loop whose header is its continue target gets a continue block of its own, so that callees land in its body.
void separateContinueTarget(Module& module, const Cfg& cfg, uint32_t header) {
    const Id label = cfg[header].label;
    const Id latch = cfg[cfg.predecessors(header).back()].label;
    const Id terminator = module.terminator(latch);
    const Id continueBlock = addBlockAfter(module, latch);
    Builder::atEnd(module, continueBlock, terminator).branch(label);
    forEachTargetOperand(module, terminator, [&](uint32_t i) {
        if (module.arg(terminator, i) == label) module.setOperand(terminator, i, continueBlock);
    });
    renamePredecessor(module, label, latch, continueBlock);
    module.setOperand(module.mergeInstruction(label), view::LoopMerge::continueTargetAt, continueBlock);
}

/// OpLoopMerge has to stay in the block that the back edge goes to, so all else but the phis leaves it.
void emptyLoopHeader(Module& module, Id header) {
    const Id merge = module.mergeInstruction(header);
    const Id terminator = module.terminator(header);
    const Id body = addBlockAfter(module, header);
    moveTail(module, module.skip(module.first(header), OpPhi), body);
    module.append(header, merge);
    Builder::atEnd(module, header, merge).branch(body);
    forEachTargetOperand(module, terminator,
                         [&](uint32_t i) { renamePredecessor(module, module.arg(terminator, i), header, body); });
}

} // namespace

void renamePredecessor(Module& module, Id block, Id from, Id to) {
    for (const Id inst : module.phis(block)) {
        const view::Phi phi{module, inst};
        for (uint32_t i = 0; i < phi.size(); ++i)
            if (phi.block(i) == from) module.setOperand(inst, view::Phi::blockAt(i), to);
    }
}

void moveOutOfLoopHeaders(Module& module, Id function, const std::function<bool(Id inst)>& willSplit) {
    std::vector<Id> headers;
    bool anyIsOwnContinue = false;
    for (const Id block : module.blocks(function)) {
        const view::LoopMerge loop{module, module.mergeInstruction(block)};
        if (!loop) continue;
        anyIsOwnContinue |= loop.continueTarget() == block;
        bool splits = false;
        for (const Id inst : module.children(block)) splits |= willSplit(inst);
        if (splits) headers.push_back(block);
    }
    if (anyIsOwnContinue) {
        const Cfg cfg(module, function);
        for (uint32_t block = 0; block < cfg.size(); ++block)
            if (cfg[block].continueTarget == block) separateContinueTarget(module, cfg, block);
    }
    for (const Id header : headers) emptyLoopHeader(module, header);
}

} // namespace muster
