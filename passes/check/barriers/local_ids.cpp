#include "passes/check/barriers/local_ids.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <span>
#include <unordered_map>

namespace muster::analysis {
namespace {

constexpr uint64_t mostLocalIds = 1024;
constexpr size_t mostTabulatedValues = 2048;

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

class LocalIdTable {
public:
    LocalIdTable(const Module& source, const Workgroup& shape) : module(source), workgroup(shape), parts(source) {}

    /// A value for each invocation, or null.
    const std::vector<uint64_t>* add(Part part) {
        if (table.size() == mostTabulatedValues) return nullptr;
        std::vector<uint64_t> values = module.op(part.value) == OpLoad ? idsIn(part) : resultsOf(part);
        return values.empty() ? nullptr : &(table[part.key()] = std::move(values));
    }

    Part component(Id value, uint32_t index) { return parts.component(value, index); }

private:
    std::vector<uint64_t> idsIn(Part load) {
        const AccessPath path(module, view::Load{module, load.value}.pointer());
        const auto builtIn = builtInOf(module, path.base);
        const uint64_t axis =
            path.indices.empty() ? parts.head(load.path) : constantBits(module, path.indices[0]).value_or(3);
        const bool isIndex = builtIn == spv::BuiltIn::LocalInvocationIndex;
        if (!isIndex && (builtIn != spv::BuiltIn::LocalInvocationId || axis > 2)) return {};
        const auto [x, y, z] = workgroup.size;
        std::vector<uint64_t> ids(workgroup.invocations());
        for (uint64_t i = 0; i < ids.size(); ++i)
            ids[i] = isIndex ? i : axis == 0 ? i % x : axis == 1 ? i / x % y : i / x / y;
        return ids;
    }

    std::vector<uint64_t> resultsOf(Part part) {
        const Operation operation(module, part.value);
        if ((!has(factsOf(module, part.value), Fact::ElementWise) && operation.op != OpBitcast) ||
            hasDecoration(module, part.value, spv::Decoration::RelaxedPrecision))
            return {};
        std::vector<Scalar> operands;
        std::vector<const std::vector<uint64_t>*> columns;
        for (uint32_t i = 0; i < operation.count(); ++i) {
            const Part operand = parts.source(parts.operand(part, operation.arg(i)));
            const auto known = table.find(operand.key());
            const auto bits = constantBits(module, operand.value);
            if (known == table.end() && !bits) return {};
            operands.push_back(scalarOfType(module, module.type(operation.arg(i)), bits.value_or(0)));
            columns.push_back(bits ? nullptr : &known->second);
        }
        std::vector<uint64_t> results(workgroup.invocations());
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

    const Module& module;
    const Workgroup& workgroup;
    Parts parts;
    std::unordered_map<uint64_t, std::vector<uint64_t>> table;
};

} // namespace

std::vector<Specialization::Known> valuesCommonToLocalIds(const Module& module, Id entryPoint) {
    const Workgroup workgroup(module, entryPoint);
    std::vector<Specialization::Known> common;
    if (workgroup.invocations() == 0 || workgroup.invocations() > mostLocalIds) return common;
    LocalIdTable table(module, workgroup);
    module.forEachInstruction(entryFunction(module, entryPoint), [&](Id inst) {
        const Id type = module.type(inst);
        for (uint32_t i = 0; bitWidth(module, type) != 0 && i < componentCount(module, type); ++i) {
            const std::vector<uint64_t>* values = table.add(table.component(inst, i));
            if (values != nullptr && module.op(type) != OpTypeVector && canFormConstant(module, type) &&
                std::equal(values->begin() + 1, values->end(), values->begin()))
                common.push_back({inst, values->front()});
        }
    });
    return common;
}

} // namespace muster::analysis
