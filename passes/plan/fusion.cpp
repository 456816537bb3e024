#include "passes/plan/fusion.hpp"

#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"

#include <utility>

namespace muster::plan {
namespace {

class GroupFinder {
public:
    GroupFinder(const Module& source, const Effects& sourceEffects, FunctionFacts& functionFacts,
                const IdMap<uint32_t>& valueNumbers, FunctionPlan& function)
        : module(source), effects(sourceEffects), known(functionFacts), valueOf(valueNumbers), plan(function),
          states(function.values.size()) {}

    void run() {
        for (uint32_t at = 0; at < plan.operations.size(); ++at) {
            const Operation& operation = plan.operations[at];
            const Fact facts = effects.of(operation.inst);
            bool usesRun = false;
            bool changes = module.op(operation.inst) == OpPhi && plan.blocks[operation.block].loop == operation.block;
            for (const Use& use : operation.operands.in(plan.uses)) {
                usesRun |= states[use.value].producedBy == number();
                changes |= states[use.value].changes;
            }
            if (operation.result != none)
                states[operation.result].changes =
                    changes || (has(facts, Fact::Reads) && !known.loadsUnchanging(operation.inst));
            if (isMember(operation, facts)) {
                members.push_back(at);
                states[operation.result].producedBy = number();
            } else if (has(facts, Fact::Writes | Fact::Synchronizes | Fact::Terminator)) {
                close();
                sinceWrite = at;
            } else if (usesRun) {
                close();
            }
        }
    }

private:
    struct State {
        uint32_t producedBy = none; ///< A group, like the next.
        uint32_t inputOf = none;
        uint32_t usesInside = 0;
        bool changes = false; ///< While the shader runs: in a loop, or by a write.
    };

    uint32_t number() const { return static_cast<uint32_t>(plan.groups.size()); }

    bool isMember(const Operation& operation, Fact facts) const {
        const Id type = module.type(operation.inst);
        if (!isPure(facts) || bitWidth(module, type) == 0) return false;
        if (module.op(operation.inst) != OpBitcast) return has(facts, Fact::ElementWise);
        return bitWidth(module, module.type(view::Unary{module, operation.inst}.operand())) == bitWidth(module, type);
    }

    /// Whether loading it again at the end of the run gives the same; `path` then says from where.
    bool canBind(uint32_t value, AccessPath& path) const {
        const Id load = plan.values[value].id;
        if (module.op(load) != OpLoad || effects.isVolatileAccess(load)) return false;
        path.trace(module, view::Load{module, load}.pointer());
        if (module.op(path.base) != OpVariable) return false;
        return known.loadsUnchanging(load) || (spaceOf(module, path.base) == Space::Buffer &&
                                               (sinceWrite == none || plan.values[value].producer > sinceWrite));
    }

    /// An index is bound only if it has no index to bind in its turn.
    void addInput(uint32_t value, bool isIndex) {
        const Id id = plan.values[value].id;
        if (module.isGlobal(id) || std::exchange(states[value].inputOf, number()) == number()) return;
        AccessPath path;
        const auto isGlobal = [&](Id index) { return module.isGlobal(index); };
        if (!canBind(value, path) || (isIndex && !std::all_of(path.indices.begin(), path.indices.end(), isGlobal)))
            return slots.push_back(value);
        for (const Id index : path.indices) addInput(valueOf.get(index), true);
        const size_t first = plan.lists.size();
        for (const Id index : path.indices) plan.lists.push_back(valueOf.get(index));
        plan.boundInputs.push_back({value, path.base, Span::since(first, plan.lists)});
    }

    Span addList(const std::vector<uint32_t>& list) {
        plan.lists.insert(plan.lists.end(), list.begin(), list.end());
        return Span::since(plan.lists.size() - list.size(), plan.lists);
    }

    void close() {
        if (members.empty()) return;
        const size_t firstBound = plan.boundInputs.size();
        bool isUniform = true;
        bool isConstant = true;
        for (const uint32_t member : members) {
            for (const Use& use : plan.operations[member].operands.in(plan.uses)) {
                State& state = states[use.value];
                if (state.producedBy == number()) {
                    ++state.usesInside;
                    continue;
                }
                addInput(use.value, false);
                isUniform &= plan.values[use.value].uniformity <= Scope::Dispatch && !state.changes;
                isConstant &= plan.values[use.value].constness != Constness::NotConstant;
            }
        }
        // Parameters are defined first, though they are numbered last.
        std::sort(slots.begin(), slots.end(), [&](uint32_t a, uint32_t b) {
            return std::pair(plan.values[a].producer + 1, a) < std::pair(plan.values[b].producer + 1, b);
        });
        for (const uint32_t member : members) {
            const uint32_t value = plan.operations[member].result;
            if (plan.values[value].consumers > states[value].usesInside) results.push_back(value);
        }
        plan.groups.push_back({.operations = addList(members),
                               .slots = addList(slots),
                               .bound = Span::since(firstBound, plan.boundInputs),
                               .results = addList(results),
                               .isHostWork = isUniform && !isConstant && !results.empty()});
        for (auto* list : {&members, &slots, &results}) list->clear();
    }

    const Module& module;
    const Effects& effects;
    FunctionFacts& known;
    const IdMap<uint32_t>& valueOf;
    FunctionPlan& plan;
    std::vector<State> states; ///< By value.
    std::vector<uint32_t> members, slots, results;
    uint32_t sinceWrite = none; ///< The latest operation that wrote, synchronized or ended a block.
};

} // namespace

void findGroups(const Module& module, const Effects& effects, FunctionFacts& facts, const IdMap<uint32_t>& valueOf,
                FunctionPlan& plan) {
    GroupFinder(module, effects, facts, valueOf, plan).run();
}

} // namespace muster::plan
