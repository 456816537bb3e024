#include "passes/execute/spec_constant_values.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <utility>

namespace muster {

SpecConstantValues::SpecConstantValues(const Module& source, std::map<uint32_t, uint64_t> chosen)
    : module(&source), chosenBits(std::move(chosen)), values(1) {}

std::array<uint64_t, 3> SpecConstantValues::workgroupSize(Id entryPoint) const {
    const analysis::SizeDeclarations declared(*module);
    const analysis::Workgroup workgroup(*module, entryPoint, declared);
    std::array<uint64_t, 3> size{};
    for (uint32_t axis = 0; axis < 3 && workgroup.exists; ++axis) {
        if (workgroup.size[axis] != 0)
            size[axis] = workgroup.size[axis];
        else if (workgroup.specialized[axis] != Id::None)
            size[axis] = (*this)(workgroup.specialized[axis]).value_or(0);
        else if (declared.builtIn != Id::None)
            size[axis] = component(declared.builtIn, axis).value_or(0);
    }
    return size;
}

uint32_t SpecConstantValues::add(Value value) const {
    values.push_back(std::move(value));
    return static_cast<uint32_t>(values.size() - 1);
}

uint32_t SpecConstantValues::partOf(uint32_t value, uint32_t index) const {
    const std::vector<uint32_t>& parts = values[value].parts;
    return parts.empty() ? value : index < parts.size() ? parts[index] : 0;
}

uint32_t SpecConstantValues::valueOf(Id constant) const {
    for (std::vector<Id> stack{constant}; !stack.empty();) {
        const Id top = stack.back();
        const size_t waiting = stack.size();
        if (numbers.get(top) == 0 && has(factsOf(module->op(top)), Fact::Constant | Fact::SpecConstant)) {
            module->forEachArg(top, [&](Id operand) {
                if (numbers.get(operand) == 0) stack.push_back(operand);
            });
        }
        if (stack.size() > waiting) continue;
        stack.pop_back();
        if (numbers.get(top) != 0) continue;
        const uint32_t value = evaluate(top);
        numbers[top] = value != 0 ? value : add({});
    }
    return numbers.get(constant);
}

uint32_t SpecConstantValues::evaluate(Id constant) const {
    const Op op = module->op(constant);
    const uint32_t width = bitWidth(*module, module->type(constant));
    const auto id = decorationValue(*module, constant, spv::Decoration::SpecId);
    if (const auto chosen = id ? chosenBits.find(*id) : chosenBits.end(); chosen != chosenBits.end())
        return add({width == 1 ? uint64_t{chosen->second != 0} : chosen->second & widthMask(width)});
    if (const view::CompositeConstruct composite{*module, constant}) {
        Value value;
        for (const Id part : composite.parts()) value.parts.push_back(numbers.get(part));
        return add(std::move(value));
    }
    switch (op) {
    case OpConstantNull:
    case OpSpecConstantFalse: return add({0});
    case OpSpecConstantTrue: return add({1});
    case OpSpecConstant: {
        const uint64_t high = module->count(constant) > 1 ? module->literal(constant, 1) : 0;
        return add({(high << 32 | module->literal(constant, 0)) & widthMask(width)});
    }
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: {
        const uint32_t part = numbers.get(view::Unary{*module, constant}.operand());
        return add({.parts = std::vector(elementCount(*module, module->type(constant)), part)});
    }
    case OpSpecConstantOp: return evaluateOperation(constant);
    default: return add({constantBits(*module, constant)});
    }
}

uint32_t SpecConstantValues::evaluateOperation(Id constant) const {
    const view::SpecConstantOp operation{*module, constant};
    const auto operand = [&](uint32_t i) { return numbers.get(operation.argument(i)); };
    Value result;
    if (operation.opcode() == OpCompositeInsert) return evaluateInsertion(constant);
    if (operation.opcode() == OpCompositeExtract) {
        uint32_t value = operand(0);
        for (const Operand& index : operation.operands().subspan(1)) value = partOf(value, index.word);
        return value;
    }
    if (operation.opcode() == OpSelect && module->op(module->type(operation.argument(0))) == OpTypeBool)
        return values[operand(0)].bits ? operand(*values[operand(0)].bits != 0 ? 1 : 2) : 0;
    if (operation.opcode() == OpVectorShuffle) {
        const uint32_t firstCount = componentCount(*module, module->type(operation.argument(0)));
        for (const Operand& index : operation.operands().subspan(2))
            result.parts.push_back(index.word < firstCount ? partOf(operand(0), index.word)
                                                           : partOf(operand(1), index.word - firstCount));
        return add(std::move(result));
    }
    if (!has(factsOf(operation.opcode()), Fact::ElementWise) || bitWidth(*module, operation.type()) == 0) return 0;
    if (module->op(operation.type()) != OpTypeVector) return evaluateComponent(constant, 0);
    for (uint32_t i = 0; i < componentCount(*module, operation.type()); ++i)
        result.parts.push_back(evaluateComponent(constant, i));
    return add(std::move(result));
}

uint32_t SpecConstantValues::evaluateInsertion(Id constant) const {
    const view::SpecConstantOp operation{*module, constant};
    const std::span<const Operand> path = operation.operands().subspan(2);
    // Copies of the composites on the way down, which are then joined from the inside out.
    std::vector<Value> copies;
    uint32_t value = numbers.get(operation.argument(1));
    Id type = operation.type();
    for (const Operand& index : path) {
        Value& copy = copies.emplace_back(Value{.parts = values[value].parts});
        if (copy.parts.empty()) copy.parts.assign(elementCount(*module, type), value);
        if (index.word >= copy.parts.size()) return 0;
        value = copy.parts[index.word];
        type = elementType(*module, type, index.word);
    }
    value = numbers.get(operation.argument(0));
    for (size_t depth = path.size(); depth-- > 0;) {
        copies[depth].parts[path[depth].word] = value;
        value = add(std::move(copies[depth]));
    }
    return value;
}

uint32_t SpecConstantValues::evaluateComponent(Id constant, uint32_t index) const {
    const view::SpecConstantOp operation{*module, constant};
    const auto scalarOf = [&](Id type, uint64_t bits) {
        return Scalar{bits, bitWidth(*module, type), module->op(scalarType(*module, type)) == OpTypeFloat};
    };
    std::vector<Scalar> operands;
    for (uint32_t i = 0; i < operation.operands().size(); ++i) {
        const Id argument = operation.argument(i);
        const std::optional<uint64_t> bits = values[partOf(numbers.get(argument), index)].bits;
        if (!bits) return 0;
        operands.push_back(scalarOf(module->type(argument), *bits));
    }
    return add({evaluateScalar(operation.opcode(), GLSLstd450Bad, operands, scalarOf(operation.type(), 0))});
}

} // namespace muster
