#include "passes/check/barriers/id_table.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace muster::analysis {
namespace {

constexpr size_t mostCells = 1 << 21;
constexpr size_t mostValuesInTurn = 64;
/// Operations of single invocations, over all the turns of all loops.
constexpr uint64_t mostLoopSteps = 1 << 19;

Scalar scalarOfType(const Module& module, Id type, uint64_t bits = 0) {
    return {bits, bitWidth(module, type), module.op(scalarType(module, type)) == OpTypeFloat};
}

/// Nothing where devices may differ: for a float that was rounded, and for the operations that need not be exact.
std::optional<uint64_t> evaluateExactly(Op op, GLSLstd450 glsl, std::span<const Scalar> operands, Scalar result) {
    if (op == OpBitcast) return operands[0].width == result.width ? std::optional(operands[0].bits) : std::nullopt;
    const auto bits = evaluateScalar(op, glsl, operands, result);
    if (!bits || !result.isFloat || op == OpSelect) return bits;
    int exponent = 0;
    if (op == OpFDiv && std::abs(std::frexp(floatValue(operands[1]).value_or(0), &exponent)) != 0.5)
        return std::nullopt;
    const bool isSimple = (glsl >= GLSLstd450Trunc && glsl <= GLSLstd450Ceil) || glsl == GLSLstd450FMin ||
                          glsl == GLSLstd450FMax || glsl == GLSLstd450FClamp;
    if (result.width != 32 || op == OpFConvert || (op == OpExtInst && !isSimple)) return std::nullopt;
    std::vector<Scalar> widened(operands.begin(), operands.end());
    for (Scalar& operand : widened)
        if (operand.isFloat) operand = {std::bit_cast<uint64_t>(floatValue(operand).value_or(0)), 64, true};
    const auto wide = evaluateScalar(op, glsl, widened, {0, 64, true});
    result.bits = *bits;
    return wide && floatValue({*wide, 64, true}) == floatValue(result) ? bits : std::nullopt;
}

} // namespace

bool areAllEqual(const Column& values) {
    return !values.empty() && std::equal(values.begin() + 1, values.end(), values.begin());
}

IdTable::IdTable(const Module& source, const Cfg& graph, const Workgroup& shape, uint32_t subgroups)
    : subgroupSize(subgroups), module(source), cfg(graph), workgroup(shape), parts(source) {
    module.forEachInstruction(module.parent(cfg[0].label), [&](Id inst) {
        const Id type = module.type(inst);
        for (uint32_t i = 0; bitWidth(module, type) != 0 && i < componentCount(module, type); ++i) {
            if (table.size() * workgroup.invocations() >= mostCells) return;
            const Part part = parts.component(inst, i);
            Column values = module.op(inst) == OpLoad ? idsIn(part) : resultsOf(part);
            if (module.op(type) != OpTypeVector && canFormConstant(module, type) && areAllEqual(values))
                common.emplace_back(inst, values.front());
            set(part, std::move(values));
        }
    });
}

IdTable::Turn IdTable::turnOf(uint32_t loop) {
    Turn turn;
    const uint32_t latch = cfg.predecessors(loop).back();
    for (const Id inst : module.phis(cfg[loop].label)) {
        const view::Phi phi{module, inst};
        const uint32_t back = phi.block(0) == cfg[latch].label ? 0 : 1;
        if (phi.size() == 2 && phi.block(back) == cfg[latch].label && !columnOf(phi.value(1 - back)).empty())
            turn.counters.push_back({inst, phi.value(1 - back), phi.value(back)});
    }
    std::set<Id> changing;
    for (const Turn::Counter& counter : turn.counters) changing.insert(counter.phi);
    // The blocks of inner loops are passed over.
    for (uint32_t block = loop; block < cfg[loop].merge && !changing.empty();
         block = block != loop && cfg[block].isLoopHeader() ? cfg[block].merge : block + 1) {
        if (cfg[block].loop != loop) continue;
        for (const Id inst : module.children(cfg[block].label)) {
            if (module.op(module.type(inst)) == OpTypeVector || !isComputed(inst)) continue;
            bool changes = false;
            bool isKnown = turn.values.size() < mostValuesInTurn;
            const Operation operation(module, inst);
            for (uint32_t i = 0; i < operation.count(); ++i) {
                const Id operand = operation.arg(i);
                changes |= changing.contains(operand);
                isKnown &= changing.contains(operand) || isConstant(module, operand) ||
                           table.contains(parts.source({operand}).key());
            }
            if (changes && isKnown) turn.values.push_back(*changing.insert(inst).first);
        }
        const view::BranchConditional branch{module, module.terminator(cfg[block].label)};
        if (!branch || !changing.contains(branch.condition())) continue;
        turn.conditions.push_back(branch.condition());
        for (const bool truth : {false, true}) {
            const uint32_t target = cfg.number(branch.target(truth));
            const auto onward = cfg.successors(target);
            const bool leaves = target == cfg[loop].merge || (onward.size() == 1 && onward[0] == cfg[loop].merge);
            if (leaves && cfg.dominates(block, latch)) turn.exits.emplace_back(branch.condition(), truth);
        }
    }
    for (const Id inst : changing)
        module.forEachArg(inst, [&](Id operand) { turn.usesIds |= table.contains(parts.source({operand}).key()); });
    return turn;
}

bool IdTable::run(const Turn& turn, const std::function<bool(bool isLast)>& visit) {
    std::vector<Column> counters;
    for (const Turn::Counter& counter : turn.counters) counters.push_back(columnOf(counter.start));
    bool isLast = false;
    bool goesOn = !turn.exits.empty();
    while (goesOn && !isLast && loopSteps < mostLoopSteps) {
        loopSteps += (turn.values.size() + counters.size()) * workgroup.invocations();
        for (size_t i = 0; i < counters.size(); ++i) set({turn.counters[i].phi}, std::move(counters[i]));
        for (const Id value : turn.values) set({value}, resultsOf({value}));
        for (const auto& [condition, leavesIf] : turn.exits) {
            const Column outcomes = columnOf(condition);
            isLast |= areAllEqual(outcomes) && (outcomes[0] != 0) == leavesIf;
        }
        goesOn = visit(isLast);
        for (size_t i = 0; i < counters.size(); ++i) counters[i] = columnOf(turn.counters[i].next);
    }
    for (const Turn::Counter& counter : turn.counters) set({counter.phi}, {});
    for (const Id value : turn.values) set({value}, {});
    return goesOn && isLast;
}

Column IdTable::columnOf(Id value) {
    const Part part = parts.source({value});
    if (const auto bits = constantBits(module, part.value)) return Column(workgroup.invocations(), *bits);
    const auto known = table.find(part.key());
    return known != table.end() ? known->second : Column();
}

void IdTable::set(Part part, Column column) {
    if (column.empty())
        table.erase(part.key());
    else
        table[part.key()] = std::move(column);
}

bool IdTable::isComputed(Id inst) const {
    return (has(factsOf(module, inst), Fact::ElementWise) || module.op(inst) == OpBitcast) &&
           !hasDecoration(module, inst, spv::Decoration::RelaxedPrecision);
}

Column IdTable::idsIn(Part load) {
    const AccessPath path(module, view::Load{module, load.value}.pointer());
    const auto builtIn = builtInOf(module, path.base);
    const uint64_t axis =
        path.indices.empty() ? parts.head(load.path) : constantBits(module, path.indices[0]).value_or(3);
    // Each id is a digit of the invocation's number.
    const auto digits = [&](uint64_t unit, uint64_t base) {
        Column ids(workgroup.invocations());
        for (uint64_t i = 0; i < ids.size(); ++i) ids[i] = i / unit % base;
        return ids;
    };
    if (subgroupSize != 0) {
        if (builtIn == spv::BuiltIn::SubgroupLocalInvocationId) return digits(1, subgroupSize);
        return builtIn == spv::BuiltIn::SubgroupId ? digits(subgroupSize, UINT64_MAX) : Column();
    }
    if (builtIn == spv::BuiltIn::LocalInvocationIndex) return digits(1, UINT64_MAX);
    if (builtIn != spv::BuiltIn::LocalInvocationId || axis > 2) return {};
    const auto [x, y, z] = workgroup.size;
    return digits(axis == 0 ? 1 : axis == 1 ? x : uint64_t{x} * y, workgroup.size[axis]);
}

Column IdTable::resultsOf(Part part) {
    const Operation operation(module, part.value);
    if (!isComputed(part.value)) return {};
    std::vector<Scalar> operands;
    std::vector<const Column*> columns;
    for (uint32_t i = 0; i < operation.count(); ++i) {
        const Part operand = parts.source(parts.operand(part, operation.arg(i)));
        const auto known = table.find(operand.key());
        const auto bits = constantBits(module, operand.value);
        if (known == table.end() && !bits) return {};
        operands.push_back(scalarOfType(module, module.type(operation.arg(i)), bits.value_or(0)));
        columns.push_back(bits ? nullptr : &known->second);
    }
    Column results(workgroup.invocations());
    for (size_t invocation = 0; invocation < results.size(); ++invocation) {
        for (size_t i = 0; i < operands.size(); ++i)
            if (columns[i] != nullptr) operands[i].bits = (*columns[i])[invocation];
        const auto result = evaluateExactly(operation.op, glslOpcode(module, part.value), operands,
                                            scalarOfType(module, module.type(part.value)));
        if (!result) return {};
        results[invocation] = *result;
    }
    return results;
}

} // namespace muster::analysis
