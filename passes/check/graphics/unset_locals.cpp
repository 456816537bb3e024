// A value is unset if nothing that was ever set can have gone into it:
//
//     float sum;                 %sum  = OpPhi %undefined %next      unset if all that it merges are
//     for (…) sum += x;          %next = OpFAdd %sum %x              unset if any operand is
//
// The two depend on each other, so all start as unset, and being set then spreads from the constants, inputs and other
// loads. What is left at the end is certain to be unset. A variable that is set on some path counts as set, which keeps
// the rule quiet about `if (i == 0) best = x; else best += x;`.
//
// A local array that is indexed by a variable stays in memory. A load from it merges all the stores that can come
// first.
#include "passes/check/graphics/unset_locals.hpp"

#include "diagnostics/rules.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/check/causes.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fmt/format.h>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace muster::graphics {
namespace {

using analysis::Part;

/// Masking and inserting bits are left out, since that is how a word is filled field by field. So are comparisons and
/// selections, which front ends compute ahead of the test that guards them.
bool isArithmetic(const Module& module, Id inst) {
    const Op op = module.op(inst);
    if (isExtended(op)) return isPure(factsOf(module, inst)) && glslOpcode(module, inst) != GLSLstd450FMix;
    return (op >= OpSNegate && op <= OpDot) || (op >= OpShiftRightLogical && op <= OpBitwiseXor) || op == OpFmaKHR ||
           op == OpCooperativeMatrixMulAddKHR;
}

class UnsetValues {
public:
    UnsetValues(const Module& source, const Cfg& graph) : module(source), cfg(graph), parts(source) {
        for (uint32_t block = 0; block < cfg.size(); ++block)
            for (const Id inst : module.children(cfg[block].label)) noteAccesses(inst, block);
    }

    /// The variable, phi or `use` itself that stands for the unset variable in one of its operands; or None. Each is
    /// given once, and what is computed from it is not given again.
    Id causeIn(Id use) {
        const analysis::Operation operation(module, use);
        for (uint32_t i = 0; i < operation.count(); ++i) {
            if (!module.isIdAt(use, operation.positionOf(i))) continue;
            const Id operand = operation.arg(i);
            const uint32_t components = componentCount(module, module.type(operand));
            std::vector<Part> unset;
            for (uint32_t component = 0; component < components; ++component) {
                const Part part = parts.component(operand, component);
                if (!isSet(part) || undefinedInFirstTurn(part, use) != Id::None) unset.push_back(part);
            }
            // People scale a whole vector and then use only the components that they have set.
            if (unset.size() < components && has(factsOf(module, use), Fact::ElementWise)) continue;
            Id cause = Id::None;
            for (const Part part : unset) {
                const Id found = isSet(part) ? undefinedInFirstTurn(part, use) : traceBack(nodeOf(part), use);
                if (found != Id::None && blamed.insert(found)) cause = found;
            }
            if (cause != Id::None) return cause;
        }
        return Id::None;
    }

private:
    using Node = uint32_t;
    static constexpr Node undefinedNode = 0, setNode = 1;
    struct Entry {
        Part part{};
        Id variable = Id::None; ///< For what a variable in memory holds after some of its stores.
        bool isSet = false;
        bool isComputed = false;
        bool isTraced = false;
        uint32_t inputsNeeded = 1; ///< It is set once this many more of its inputs are.
        std::vector<Node> inputs{};
        std::vector<Node> users{};
    };
    struct LocalVariable {
        bool escapes = false;
        std::vector<Id> stores;   ///< In the order of the blocks.
        std::vector<Node> states; ///< What it may hold after the first 0, 1, 2, … of them.
    };

    void noteAccesses(Id inst, uint32_t block) {
        if (isDebugInfo(module, inst)) return;
        positions[inst] = ++instructions;
        blockEnds[cfg[block].label] = instructions;
        if (const view::Select select{module, inst}) {
            selected.insert(select.ifTrue());
            selected.insert(select.ifFalse());
        }
        if (module.op(inst) == OpLoad || view::AccessChain{module, inst}) return;
        module.forEachArg(inst, [&](Id operand) {
            if (!isLogicalPointer(module, operand)) return;
            LocalVariable& variable = variables[basePointer(module, operand)];
            if (const view::Store store{module, inst}; store && store.pointer() == operand)
                variable.stores.push_back(inst);
            else
                variable.escapes = true;
        });
    }

    /// If every turn of a loop runs `use`, its first time is in the first turn, and sees what came into the loop. Gives
    /// the loop's phi if that is undefined, or else None.
    Id undefinedInFirstTurn(Part part, Id use) {
        const uint32_t block = cfg.blockOf(use);
        for (part = parts.source(part); module.op(part.value) == OpPhi && !selected.contains(use);) {
            const view::Phi phi{module, part.value};
            const uint32_t header = cfg.blockOf(phi.id);
            if (!cfg[header].isLoopHeader() || phi.size() != 2 || !cfg.contains(header, block)) break;
            const uint32_t entry = cfg.number(phi.block(0)) < header ? 0 : 1;
            const uint32_t latch = cfg.number(phi.block(1 - entry));
            if (latch == Cfg::none || !cfg.dominates(block, latch)) break;
            part = parts.source({phi.value(entry), part.path});
            if (nodeOf(part) == undefinedNode) return phi.id;
        }
        return Id::None;
    }

    Node add(Entry entry) {
        nodes.push_back(std::move(entry));
        return static_cast<Node>(nodes.size() - 1);
    }

    Node nodeOf(Part part) {
        part = parts.source(part);
        if (part.value == Id::None || module.op(part.value) == OpUndef) return undefinedNode;
        if (module.op(module.parent(part.value)) != OpLabel) return setNode;
        const auto [entry, isNew] = byPart.try_emplace(part.key(), 0);
        if (isNew) entry->second = add({part});
        return entry->second;
    }

    void connect(Node user, Node input) {
        nodes[user].inputs.push_back(input);
        if (nodes[input].isSet)
            arrivals.push_back(user);
        else
            nodes[input].users.push_back(user);
    }

    /// Of a vector, any component that is set counts.
    void connectAll(Node user, Id value) {
        for (uint32_t i = 0; i < componentCount(module, module.type(value)); ++i)
            connect(user, nodeOf(parts.component(value, i)));
    }

    Node stateAt(const view::Load& load) {
        const view::Variable declared{module, basePointer(module, load.pointer())};
        if (!declared || declared.storageClass() != spv::StorageClass::Function || declared.initializer() != Id::None)
            return setNode;
        LocalVariable& variable = variables[declared.id];
        if (variable.escapes) return setNode;
        // In a loop, the stores that follow the load come before its next turn.
        uint32_t end = positions.get(load.id);
        for (uint32_t loop = cfg[cfg.blockOf(load.id)].loop; loop != Cfg::none; loop = cfg.outerLoop(loop))
            end = blockEnds.get(cfg[cfg[loop].merge - 1].label);
        const auto earlier = static_cast<size_t>(
            std::ranges::partition_point(variable.stores, [&](Id store) { return positions.get(store) <= end; }) -
            variable.stores.begin());
        while (variable.states.size() <= earlier) {
            const Node state = add({.variable = declared.id});
            connect(state, variable.states.empty() ? undefinedNode : variable.states.back());
            if (!variable.states.empty())
                connectAll(state, view::Store{module, variable.stores[variable.states.size() - 1]}.value());
            variable.states.push_back(state);
        }
        return variable.states[earlier];
    }

    void expand(Node node) {
        const Part part = nodes[node].part;
        if (part.value == Id::None) return;
        if (const view::Phi phi{module, part.value}) {
            for (const Id incoming : phi.values()) connect(node, nodeOf({incoming, part.path}));
        } else if (const view::Load load{module, part.value}) {
            connect(node, stateAt(load));
        } else if (isArithmetic(module, part.value)) {
            const analysis::Operation operation(module, part.value);
            nodes[node].isComputed = true;
            nodes[node].inputsNeeded = operation.count();
            for (uint32_t i = 0; i < operation.count(); ++i) {
                if (!module.isIdAt(part.value, operation.positionOf(i))) {
                    connect(node, setNode);
                } else if (has(factsOf(module, part.value), Fact::ElementWise)) {
                    connect(node, nodeOf(parts.operand(part, operation.arg(i))));
                } else {
                    const Node whole = add({});
                    connectAll(whole, operation.arg(i));
                    connect(node, whole);
                }
            }
        } else {
            connect(node, setNode);
        }
    }

    bool isSet(Part part) {
        const Node node = nodeOf(part);
        for (; expanded < nodes.size(); ++expanded) expand(expanded);
        while (!arrivals.empty()) {
            Entry& entry = nodes[arrivals.back()];
            arrivals.pop_back();
            if (entry.isSet || --entry.inputsNeeded > 0) continue;
            entry.isSet = true;
            arrivals.insert(arrivals.end(), entry.users.begin(), entry.users.end());
        }
        return nodes[node].isSet;
    }

    /// Goes back through what only merges values, to where the variable starts. Gives None if it meets arithmetic
    /// first, or has been there before: then the fault is an earlier instruction's.
    Id traceBack(Node start, Id use) {
        if (start == undefinedNode) return use;
        Id cause = Id::None;
        for (std::vector<Node> pending{start}; !pending.empty();) {
            Entry& entry = nodes[pending.back()];
            pending.pop_back();
            if (entry.isComputed || std::exchange(entry.isTraced, true)) continue;
            if (std::ranges::count(entry.inputs, undefinedNode) != 0)
                cause = entry.variable != Id::None ? entry.variable : entry.part.value;
            pending.insert(pending.end(), entry.inputs.begin(), entry.inputs.end());
        }
        return cause;
    }

    const Module& module;
    const Cfg& cfg;
    analysis::Parts parts;
    uint32_t instructions = 0;
    IdMap<uint32_t> positions;
    IdMap<uint32_t> blockEnds; ///< By label, the position of the last instruction.
    IdSet selected;            ///< The values that a selection may pass over.
    IdSet blamed;
    std::unordered_map<Id, LocalVariable> variables;

    std::vector<Entry> nodes{{}, {.isSet = true}};
    std::unordered_map<uint64_t, Node> byPart;
    Node expanded = 0;
    std::vector<Node> arrivals; ///< Each has one more input that is set.
};

Diagnostic describeUnset(const Module& module, Id use, const std::string& name) {
    const std::string subject = name.empty() ? "a variable" : "'" + name + "'";
    return diagnose(RuleId::UninitializedLocal,
                    fmt::format("this computes with {} before anything has set it", subject),
                    fmt::format("give {} a value where it is declared", name.empty() ? "the variable" : subject),
                    locate(module, use));
}

} // namespace

void checkUnsetLocals(const Module& module, const Cfg& cfg, Warnings& warnings) {
    UnsetValues values(module, cfg);
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        if (!cfg[block].reachable) continue;
        for (const Id inst : module.children(cfg[block].label)) {
            const Id cause = isArithmetic(module, inst) ? values.causeIn(inst) : Id::None;
            if (cause == Id::None) continue;
            const std::string name = cause != inst ? analysis::userName(module, cause) : "";
            warnings.add({nameOf(RuleId::UninitializedLocal), inst, inst, name},
                         [&] { return describeUnset(module, inst, name); });
        }
    }
}

} // namespace muster::graphics
