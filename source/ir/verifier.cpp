#include "ir/verifier.hpp"

#include "ir/cfg.hpp"
#include "ir/decorations.hpp"
#include "ir/facts.hpp"

#include <stdexcept>

namespace muster {
namespace {

std::string dumpInstruction(const Module& module, Id inst) {
    const auto spell = [](Id id) { return "%" + std::to_string(indexOf(id)); };
    std::string text = spell(inst) + " = " + std::string(nameOf(module.op(inst)));
    if (module.type(inst) != Id::None) text += " " + spell(module.type(inst));
    for (const Operand& operand : module.operands(inst))
        text += (operand.isId ? " %" : " ") + std::to_string(operand.word);
    if (module[inst].names != Id::None) text += " ; " + nameOf(module, inst);
    return text;
}

class Verifier {
public:
    explicit Verifier(const Module& source) : module(source), position(source.size()) {}

    void run() {
        for (uint32_t section = 1; section < indexOf(Id::FirstInstruction); ++section)
            checkList(static_cast<Id>(section));
        for (const Id function : module.children(Id::Functions))
            if (module.entryBlock(function) != Id::None) checkFunction(function);
    }

private:
    void require(bool holds, Id inst, const char* problem) const {
        if (!holds) throw std::logic_error(std::string(problem) + ": " + dumpInstruction(module, inst));
    }

    void checkList(Id container) {
        Id before = Id::None;
        uint32_t count = 0;
        for (const Id inst : module.children(container)) {
            require(module.isAlive(inst) && module.parent(inst) == container && module.previous(inst) == before, inst,
                    "broken list");
            position[inst] = ++count;
            const auto checkOperand = [&](Id operand) {
                require(module.isAlive(operand) && module.parent(operand) != Id::None, inst, "use of a removed id");
            };
            module.forEachArg(inst, checkOperand);
            if (grammar::of(module.op(inst)).hasType) checkOperand(module.type(inst));
            checkList(inst);
            before = inst;
        }
        require(module.last(container) == before, container, "broken end of list");
    }

    void checkFunction(Id function) {
        for (const Id block : module.blocks(function)) {
            require(has(factsOf(module.op(module.last(block))), Fact::Terminator), block, "block without terminator");
            for (const Id inst : module.children(block)) {
                const Op op = module.op(inst);
                require(!has(factsOf(op), Fact::Terminator) || inst == module.last(block), inst, "early terminator");
                require((op != OpLoopMerge && op != OpSelectionMerge) || module.next(inst) == module.last(block), inst,
                        "misplaced merge");
                require(!isVariable(op) || block == module.entryBlock(function), inst, "misplaced variable");
            }
        }
        const Cfg cfg(module, function);
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (!cfg[block].reachable) continue;
            for (const Id inst : module.children(cfg[block].label)) {
                if (module.op(inst) == OpPhi)
                    checkPhi(cfg, inst, block);
                else
                    module.forEachArg(inst, [&](Id value) { checkDominance(cfg, value, inst, block); });
            }
        }
    }

    void checkPhi(const Cfg& cfg, Id phi, uint32_t block) {
        const auto predecessors = cfg.predecessors(block);
        size_t listed = 0;
        for (uint32_t i = 0; i < module.count(phi); i += 2) {
            const uint32_t from = cfg.number(module.arg(phi, i + 1));
            if (from == Cfg::none) continue;
            ++listed;
            require(std::binary_search(predecessors.begin(), predecessors.end(), from), phi,
                    "phi of a non-predecessor");
            require(module.type(module.arg(phi, i)) == module.type(phi), phi, "phi of another type");
            if (cfg[from].reachable) checkDominance(cfg, module.arg(phi, i), phi, from);
        }
        require(listed == predecessors.size(), phi, "phi misses a predecessor");
    }

    void checkDominance(const Cfg& cfg, Id value, Id user, uint32_t block) {
        if (module.op(module.parent(value)) != OpLabel) return;
        const uint32_t home = cfg.blockOf(value);
        const bool inOrder = home != block || module.op(user) == OpPhi || position[value] < position[user];
        require(home != Cfg::none && cfg.dominates(home, block) && inOrder, user, "use that is not dominated");
    }

    const Module& module;
    IdMap<uint32_t> position;
};

void dumpChildren(const Module& module, Id container, const std::string& indent, std::string& text) {
    for (const Id inst : module.children(container)) {
        text += indent + dumpInstruction(module, inst) + "\n";
        dumpChildren(module, inst, indent + "  ", text);
    }
}

} // namespace

void verifyModule(const Module& module) { Verifier(module).run(); }

std::string dumpModule(const Module& module) {
    std::string text;
    for (uint32_t section = 1; section < indexOf(Id::FirstInstruction); ++section)
        dumpChildren(module, static_cast<Id>(section), "", text);
    return text;
}

} // namespace muster
