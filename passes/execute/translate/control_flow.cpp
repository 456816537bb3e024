// Blocks, edges, phis and calls.
#include "ir/types.hpp"
#include "passes/execute/translate/translator.hpp"

#include <algorithm>

namespace muster::execute {

void Translator::enter(Id function, Id call) {
    if (!graphs.contains(function)) {
        graphs.try_emplace(function, module, function);
        slots.study(function);
    }
    const Block& caller = code.blocks.back();
    Frame frame{.cfg = &graphs.at(function), .call = call, .site = caller.call, .outerLoop = caller.loop};
    if (call != Id::None) {
        frame.site = static_cast<uint32_t>(code.calls.size());
        code.calls.push_back({call, caller.call});
    }
    frame.blockOf.resize(frame.cfg->size(), none);
    frame.loopOf.resize(frame.cfg->size(), none);
    endBlock(Action::Jump);
    code.edges.push_back({static_cast<uint32_t>(code.blocks.size())});
    frames.push_back(std::move(frame));
}

void Translator::leave() {
    const Frame frame = std::move(frames.back());
    frames.pop_back();
    for (const uint32_t edge : frame.jumps) code.edges[edge].target = frame.blockOf[code.edges[edge].target];
    if (frames.empty()) return;
    for (const uint32_t edge : frame.returns) code.edges[edge].target = static_cast<uint32_t>(code.blocks.size());
    beginBlock(Id::None, frame.outerLoop);
}

/// Translates one instruction, or begins the next block.
void Translator::advance() {
    constexpr uint64_t maxInstructions = 1 << 22;
    if (++instructionsSeen > maxInstructions) refuseSize("many instructions, with its calls laid out,");
    Frame& frame = frames.back();
    if (frame.number == frame.cfg->size()) return leave();
    if (frame.next == Id::None) {
        const Cfg::Block& block = (*frame.cfg)[frame.number];
        if (!block.reachable) return static_cast<void>(++frame.number);
        const auto loopAt = [&](uint32_t header) {
            return header == Cfg::none ? frame.outerLoop : frame.loopOf[header];
        };
        if (block.isLoopHeader()) {
            const uint32_t outer = loopAt(frame.cfg->outerLoop(frame.number));
            frame.loopOf[frame.number] = static_cast<uint32_t>(code.loops.size());
            code.loops.push_back({block.label, outer, outer == none ? 1 : code.loops[outer].depth + 1});
        }
        frame.blockOf[frame.number] = static_cast<uint32_t>(code.blocks.size());
        beginBlock(block.label, loopAt(block.loop));
        code.blocks.back().opensLoop = block.isLoopHeader();
        frame.next = module.first(block.label);
    }
    inst = frame.next;
    frame.next = module.next(inst);
    const Op op = module.op(inst);
    if (isDebugInfo(module, inst)) return;
    if (frame.next == Id::None) {
        translateTerminator();
        ++frame.number;
    } else if (op == OpFunctionCall) {
        translateCall();
    } else if (isVariable(op)) {
        declareLocal(inst);
    } else {
        if (op == OpPhi && isOutsideSlice(inst)) {
            values[inst] = slots.zeros(resultSize());
            values[inst]->isSkipped = true;
        } else if (op == OpPhi && !values.get(inst)) {
            newResult();
        }
        translateInstruction();
        if (setup.uniformValues != nullptr && setup.uniformValues->contains(inst) && values.get(inst))
            emit({.action = Action::ExpectUniform, .in = {valueOf(inst).slot}, .count = valueOf(inst).size},
                 resultSize());
    }
    module.forEachArg(inst, [&](Id operand) {
        if (values.get(operand)) slots.release(*values.get(operand));
    });
    slots.finishInstruction();
}

void Translator::beginBlock(Id label, uint32_t loop) {
    code.blocks.push_back({.label = label,
                           .firstStep = static_cast<uint32_t>(code.steps.size()),
                           .loop = loop,
                           .call = frames.empty() ? none : frames.back().site});
}

void Translator::splitBlock() {
    endBlock(Action::Jump);
    code.edges.push_back({static_cast<uint32_t>(code.blocks.size())});
    beginBlock(Id::None, code.blocks.back().loop);
}

void Translator::endBlock(Action action, Slot selector) {
    code.blocks.back().terminator = static_cast<uint32_t>(code.steps.size());
    code.blocks.back().firstEdge = static_cast<uint32_t>(code.edges.size());
    emit({.action = action, .in = {selector}});
}

void Translator::addEdge(Id target) {
    Frame& frame = frames.back();
    Edge edge{frame.cfg->number(target), static_cast<uint32_t>(code.steps.size())};
    struct Move {
        Value target, source;
    };
    std::vector<Move> moves;
    for (const Id phi : module.phis(target)) {
        if (isOutsideSlice(phi)) continue;
        const Value source = valueOf(view::Phi{module, phi}.valueFrom(module.parent(inst)));
        Value home = slots.homeOf(phi, sizeOf(module.type(phi)));
        home.isNatural = source.isNatural;
        if (!values.get(phi)) values[phi] = home;
        if (source.size != home.size) throw Lack{};
        moves.push_back({home, source});
    }
    // All phis change at once, so a source that is one of them is put aside first.
    Slot lowest = none, highest = 0;
    for (const Move& move : moves) {
        lowest = std::min(lowest, move.target.slot);
        highest = std::max(highest, move.target.slot + move.target.size);
    }
    for (Move& move : moves) {
        if (move.source.slot < lowest || move.source.slot >= highest || move.source.slot == move.target.slot) continue;
        const Value aside = slots.temporary(move.source.size);
        copy(aside.slot, move.source.slot, aside.size);
        move.source = aside;
    }
    for (const Move& move : moves) copy(move.target.slot, move.source.slot, move.target.size);
    edge.endMove = static_cast<uint32_t>(code.steps.size());
    frame.jumps.push_back(static_cast<uint32_t>(code.edges.size()));
    code.edges.push_back(edge);
}

void Translator::translateTerminator() {
    Frame& frame = frames.back();
    if (const view::Branch branch{module, inst}) {
        endBlock(Action::Jump);
        addEdge(branch.target());
    } else if (const view::BranchConditional choice{module, inst}) {
        endBlock(Action::Branch, valueOf(choice.condition()).slot);
        addEdge(choice.trueTarget());
        addEdge(choice.falseTarget());
    } else if (view::Switch{module, inst}) {
        translateSwitch();
    } else if (const view::Return exit{module, inst}) {
        if (exit.value() != Id::None && frame.call != Id::None) {
            const Value value = valueOf(exit.value());
            Value& result = *values[frame.call];
            copy(result.slot, value.slot, std::min(value.size, result.size));
            result.isNatural = value.isNatural;
        }
        endBlock(Action::Jump);
        frame.returns.push_back(static_cast<uint32_t>(code.edges.size()));
        code.edges.emplace_back();
    } else {
        if (const view::EmitMeshTasks tasks{module, inst}) {
            splitBlock();
            emit({.action = Action::Rendezvous});
            for (uint32_t axis = 0; axis < 3; ++axis)
                emit({.action = Action::Consume, .in = {valueOf(tasks.groupCount(axis)).slot}});
        } else if (module.op(inst) != OpUnreachable) {
            emit({.action = Action::Stop});
        }
        endBlock(module.op(inst) == OpUnreachable ? Action::Unreachable : Action::Jump);
        code.edges.emplace_back();
    }
}

void Translator::translateSwitch() {
    const view::Switch choice{module, inst};
    endBlock(Action::Switch, valueOf(choice.selector()).slot);
    std::unordered_map<Id, uint32_t> edges;
    const auto edgeTo = [&](Id target) {
        const auto [known, isNew] = edges.try_emplace(target, static_cast<uint32_t>(code.edges.size()));
        if (isNew) addEdge(target);
        return known->second;
    };
    edgeTo(choice.defaultTarget());
    std::vector<Block::Case> cases;
    for (uint32_t i = 0; i < choice.caseCount(); ++i)
        cases.push_back({choice.caseValue(i) & widthMask(widthOf(choice.selector())), edgeTo(choice.caseTarget(i))});
    std::ranges::stable_sort(cases, {}, &Block::Case::value);
    instructionsSeen += cases.size();
    code.blocks.back().cases = std::move(cases);
}

void Translator::translateCall() {
    const view::Call call{module, inst};
    newResult();
    if (module.entryBlock(call.callee()) == Id::None) return static_cast<void>(emit({.action = Action::Stop}));
    uint32_t position = 0;
    for (const Id parameter : module.parameters(call.callee())) values[parameter] = valueOf(call.argument(position++));
    enter(call.callee(), inst);
}

} // namespace muster::execute
