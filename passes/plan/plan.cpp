#include "passes/plan/plan.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/liveness/live_instructions.hpp"
#include "passes/plan/conditions/find_conditions.hpp"
#include "passes/plan/fusion.hpp"
#include "passes/plan/liveness.hpp"
#include "passes/plan/sizes.hpp"

#include <utility>

namespace muster::plan {
namespace {

/// Its result is its first operand's bits, or a pointer into the same memory.
bool aliasesFirstOperand(Op op) {
    return op == OpCopyObject || op == OpCopyLogical || op == OpBitcast || op == OpExpectKHR || isAccessChain(op);
}

/// It only picks or rearranges parts, so two of them in a row are one.
bool isRearrangement(Op op) {
    return op == OpVectorShuffle || op == OpCompositeExtract || op == OpBitcast || op == OpTranspose ||
           isAccessChain(op);
}

class Planner {
public:
    Planner(const Module& source, const KnownConstants& constants, const PlanOptions& chosen)
        : module(source), known(constants), options(chosen), effects(source), sizes(source, constants),
          valueOf(source.size(), none), operationOf(source.size(), none), finder(source, folded) {}

    Plan run() {
        Plan result;
        const IdMap<Id> entryPoints = entryPointsByFunction(module);
        IdMap<uint32_t> numbers;
        for (const Id function : module.children(Id::Functions)) {
            if (module.entryBlock(function) == Id::None) continue;
            numbers[function] = static_cast<uint32_t>(result.functions.size());
            FunctionFacts facts(module, effects, function, entryPoints, options.assumptions);
            planFunction(facts);
            result.functions.push_back(std::move(plan));
        }
        for (const Id entryPoint : module.children(Id::EntryPoints)) {
            const Workgroup workgroup(module, entryPoint);
            EntryPointPlan entry{entryPoint, numbers[entryFunction(module, entryPoint)], workgroup.size};
            for (size_t axis = 0; axis < 3; ++axis) {
                if (workgroup.specialized[axis] == Id::None) continue;
                entry.workgroupSize[axis] = sizes.defaultOf(workgroup.specialized[axis]);
                entry.isSizeSpecialized = true;
            }
            result.entryPoints.push_back(entry);
        }
        return result;
    }

private:
    void planFunction(FunctionFacts& facts) {
        plan = {.function = facts.function};
        listOperations(facts);
        plan.intervals = facts.intervalCount();
        findLoops(facts.cfg);
        for (const Id parameter : module.parameters(facts.function)) addValue(parameter, none);
        plan.parameters = Span::since(plan.blocks.back().values.end(), plan.values);
        for (uint32_t at = 0; at < plan.operations.size(); ++at) connectOperands(facts.cfg, at);
        for (Operation& operation : plan.operations) addHints(operation);
        findBlockInterfaces();
        findFunctionInterface();
        for (Value& value : plan.values) {
            if (value.constness == Constness::Foldable)
                value.uniformity = Scope::Constant;
            else if (value.producer != none)
                value.uniformity = facts.scopeOf(value.id);
        }
        measureLiveness(plan);
        findGroups(module, effects, facts, valueOf, plan);
        attachConditions(facts);
        for (const Value& value : plan.values) valueOf[value.id] = none;
    }

    uint32_t addValue(Id id, uint32_t producer) {
        const bool isLiteral = isConstant(module, id);
        plan.values.push_back({.id = id,
                               .producer = producer,
                               .bytes = sizes.of(module.type(id)),
                               .uniformity = isLiteral             ? Scope::Constant
                                             : module.isGlobal(id) ? Scope::Dispatch
                                                                   : Scope::Invocation,
                               .constness = isLiteral ? Constness::Literal : Constness::NotConstant});
        return valueOf[id] = static_cast<uint32_t>(plan.values.size() - 1);
    }

    void listOperations(FunctionFacts& facts) {
        const Cfg& cfg = facts.cfg;
        blockNumbers.assign(cfg.size(), none);
        for (uint32_t block = 0, number = 0; block < cfg.size(); ++block)
            if (cfg[block].reachable) blockNumbers[block] = number++;
        for (uint32_t block = 0; block < cfg.size(); ++block) {
            if (!cfg[block].reachable) continue;
            const size_t firstOperation = plan.operations.size();
            const size_t firstValue = plan.values.size();
            for (const Id inst : module.children(cfg[block].label)) {
                const Op op = module.op(inst);
                if (op == OpLoopMerge || op == OpSelectionMerge || isDebugInfo(module, inst)) continue;
                const auto at = operationOf[inst] = static_cast<uint32_t>(plan.operations.size());
                const bool hasValue = module.type(inst) != Id::None && module.op(module.type(inst)) != OpTypeVoid;
                plan.operations.push_back({.inst = inst,
                                           .block = blockNumbers[block],
                                           .result = hasValue ? addValue(inst, at) : none,
                                           .interval = facts.intervalOf(inst)});
            }
            const size_t firstSuccessor = plan.lists.size();
            for (const uint32_t target : cfg.successors(block)) plan.lists.push_back(blockNumbers[target]);
            plan.blocks.push_back({.label = cfg[block].label,
                                   .operations = Span::since(firstOperation, plan.operations),
                                   .values = Span::since(firstValue, plan.values),
                                   .successors = Span::since(firstSuccessor, plan.lists)});
        }
    }

    // A block on the way to a break is in a loop's construct, but that loop never runs it again.
    void findLoops(const Cfg& cfg) {
        const auto innermost = [](uint32_t a, uint32_t b) { return a == none ? b : b == none ? a : std::max(a, b); };
        const auto loopAround = [&](uint32_t block) {
            return plan.blocks[block].loop == block ? plan.blocks[block].outerLoop : plan.blocks[block].loop;
        };
        for (auto block = static_cast<uint32_t>(plan.blocks.size()); block-- > 0;) {
            Block& each = plan.blocks[block];
            for (const uint32_t target : each.successors.in(plan.lists))
                each.loop = innermost(each.loop, target <= block ? target : loopAround(target));
            if (each.loop != block) continue;
            const uint32_t merge = cfg[cfg.number(each.label)].merge;
            if (merge != Cfg::none && blockNumbers[merge] != none) each.outerLoop = loopAround(blockNumbers[merge]);
        }
    }

    void connectOperands(const Cfg& cfg, uint32_t at) {
        const Id inst = plan.operations[at].inst;
        const size_t first = plan.uses.size();
        for (uint32_t i = 0; i < module.count(inst); ++i) {
            const Id operand = module.isIdAt(inst, i) ? module.arg(inst, i) : Id::None;
            if (module.type(operand) == Id::None || module.op(operand) == OpFunction) continue;
            uint32_t usedAt = at;
            if (const view::Phi phi{module, inst}) {
                const uint32_t source = cfg.number(phi.block(i / 2));
                if (source == Cfg::none || blockNumbers[source] == none) continue;
                usedAt = plan.blocks[blockNumbers[source]].operations.end() - 1;
            }
            const uint32_t number = valueOf.get(operand) != none ? valueOf.get(operand) : addValue(operand, none);
            plan.uses.push_back({number, usedAt});
            Value& value = plan.values[number];
            value.lastUse = value.consumers++ == 0 ? usedAt : std::max(value.lastUse, usedAt);
            value.firstUse = std::min(value.firstUse, usedAt);
            if (value.producer != none)
                value.isOutput |= usedAt != at || plan.operations[value.producer].block != plan.operations[at].block;
        }
        plan.operations[at].operands = Span::since(first, plan.uses);
    }

    void addHints(Operation& operation) {
        const Fact facts = effects.of(operation.inst);
        const auto operands = operation.operands.in(plan.uses);
        operation.hints.dead = !live.contains(operation.inst);
        operation.hints.controlFlow = has(facts, Fact::Terminator) || module.op(operation.inst) == OpPhi;
        if (operation.hints.dead) dead.insert(operation.inst);
        operation.hints.opaque = has(facts, Fact::Unknown);
        operation.hints.aliasesFirstOperand = aliasesFirstOperand(module.op(operation.inst));
        if (isRearrangement(module.op(operation.inst))) {
            const Value& source = plan.values[operands.front().value];
            operation.hints.composesWithProducer =
                source.producer != none && source.consumers == 1 && isRearrangement(module.op(source.id));
        }
        const auto isKnown = [&](Use use) { return plan.values[use.value].constness != Constness::NotConstant; };
        if (!isPure(facts) || operation.result == none || operands.empty() ||
            !std::all_of(operands.begin(), operands.end(), isKnown))
            return;
        Value& result = plan.values[operation.result];
        if (result.bytes == 0 || result.bytes > options.foldingBudget) return;
        operation.hints.foldable = true;
        result.constness = Constness::Foldable;
        folded[operation.inst] = known.folded.get(operation.inst);
    }

    void findBlockInterfaces() {
        std::vector<uint32_t> inputOf(plan.values.size(), none);
        for (uint32_t number = 0; number < plan.blocks.size(); ++number) {
            Block& block = plan.blocks[number];
            size_t first = plan.lists.size();
            for (const Operation& operation : block.operations.in(plan.operations)) {
                for (const Use& use : operation.operands.in(plan.uses)) {
                    const bool isOwn = use.value - block.values.first < block.values.count;
                    if (isOwn || plan.values[use.value].constness == Constness::Literal) continue;
                    if (std::exchange(inputOf[use.value], number) != number) plan.lists.push_back(use.value);
                }
            }
            std::sort(plan.lists.begin() + static_cast<ptrdiff_t>(first), plan.lists.end());
            block.inputs = Span::since(first, plan.lists);
            first = plan.lists.size();
            for (uint32_t value = block.values.first; value < block.values.end(); ++value)
                if (plan.values[value].isOutput) plan.lists.push_back(value);
            block.outputs = Span::since(first, plan.lists);
        }
    }

    void findFunctionInterface() {
        std::vector<uint8_t> isRead(plan.values.size()), isWritten(plan.values.size());
        for (const Operation& operation : plan.operations) {
            forEachAccess(module, operation.inst, [&](Id pointer, bool reads, bool writes) {
                const Id variable = basePointer(module, pointer);
                if (!module.isGlobal(variable) || operation.hints.dead) return;
                isRead[valueOf[variable]] |= reads ? 1 : 0;
                isWritten[valueOf[variable]] |= writes ? 1 : 0;
            });
        }
        std::vector<uint32_t> outputs;
        const size_t first = plan.lists.size();
        uint64_t overlaidBytes = 0;
        for (uint32_t number = 0; number < plan.values.size(); ++number) {
            const Id id = plan.values[number].id;
            if (module.op(id) == OpFunctionParameter || isRead[number] != 0) plan.lists.push_back(number);
            if (module.op(id) != OpVariable) continue;
            if (isWritten[number] != 0) outputs.push_back(number);
            const spv::StorageClass storage = storageClassOf(module, id);
            const uint64_t bytes = sizes.of(pointeeOf(module, id));
            if ((storage == spv::StorageClass::Function || storage == spv::StorageClass::Private) && !dead.contains(id))
                plan.localBytes += bytes;
            if (storage != spv::StorageClass::Workgroup) continue;
            if (hasDecoration(module, pointeeOf(module, id), spv::Decoration::Block))
                overlaidBytes = std::max(overlaidBytes, bytes);
            else
                plan.sharedBytes += bytes;
        }
        plan.sharedBytes += overlaidBytes;
        plan.inputs = Span::since(first, plan.lists);
        for (const Operation& operation : plan.operations)
            if (module.op(operation.inst) == OpReturnValue)
                outputs.push_back(plan.uses[operation.operands.first].value);
        plan.lists.insert(plan.lists.end(), outputs.begin(), outputs.end());
        plan.outputs = Span::since(plan.inputs.end(), plan.lists);
    }

    void attachConditions(FunctionFacts& facts) {
        plan.conditions = finder.find(facts, dead);
        std::stable_sort(plan.conditions.begin(), plan.conditions.end(), [&](const Condition& a, const Condition& b) {
            return operationOf[a.inst] < operationOf[b.inst];
        });
        for (auto i = static_cast<uint32_t>(plan.conditions.size()); i-- > 0;) {
            Span& conditions = plan.operations[operationOf[plan.conditions[i].inst]].conditions;
            conditions = {i, conditions.count + 1};
        }
    }

    const Module& module;
    const KnownConstants& known;
    const PlanOptions& options;
    Effects effects;
    Sizes sizes;
    IdMap<uint32_t> valueOf;
    IdMap<uint32_t> operationOf;
    IdMap<Id> folded;
    const IdSet live = findLiveInstructions(module);
    IdSet dead;
    ConditionFinder finder;
    FunctionPlan plan;
    std::vector<uint32_t> blockNumbers; ///< By the `Cfg`'s number, which counts some unreachable blocks too.
};

} // namespace

Plan makePlan(const Module& module, const KnownConstants& known, const PlanOptions& options) {
    return Planner(module, known, options).run();
}

} // namespace muster::plan
