// What instructions compute, memory aside.
#include "passes/check/races/prover/machine.hpp"

#include "ir/types.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"
#include "passes/check/races/prover/operations.hpp"

#include <array>

namespace muster::races {
namespace {

/// A larger value counts as one scalar, of which nothing is known.
constexpr uint64_t mostScalars = 1024;

bool isFloatType(const Module& module, Id type) { return module.op(scalarType(module, type)) == OpTypeFloat; }

bool isScalarOrVector(const Module& module, Id type) { return bitWidth(module, type) != 0; }

/// A name for `Terms::opaque` that no operation has.
uint64_t functionNamed(Id id) { return uint64_t{indexOf(id)} << 32; }

} // namespace

const std::vector<uint8_t>& Machine::widthsOf(Id type) {
    if (const auto known = widths.find(type); known != widths.end()) return known->second;
    std::vector<uint8_t> list;
    const uint64_t count = isIdVectorType(module, type) ? 0 : naturalLayout.count(type).value_or(0);
    for (uint64_t i = 0; i < count && list.size() <= mostScalars; ++i) {
        const std::vector<uint8_t>& part = widthsOf(elementType(module, type, static_cast<uint32_t>(i)));
        list.insert(list.end(), part.begin(), part.end());
    }
    if (list.empty() || list.size() > mostScalars)
        list = {static_cast<uint8_t>(isScalarOrVector(module, type) ? bitWidth(module, type) : 64)};
    return widths[type] = std::move(list);
}

/// Where a part's scalars start. Nothing if the whole counts as one scalar, or has no such part.
std::optional<uint32_t> Machine::positionOf(Id type, uint64_t index) {
    const uint64_t count = isIdVectorType(module, type) ? 0 : naturalLayout.count(type).value_or(0);
    if (index >= count) return std::nullopt;
    const bool isStruct = module.op(type) == OpTypeStruct;
    uint64_t position = 0;
    uint64_t total = 0;
    for (uint32_t i = 0; i < (isStruct ? count : 1); ++i) {
        const uint64_t size = widthsOf(elementType(module, type, i)).size();
        position += isStruct ? (i < index ? size : 0) : index * size;
        total += isStruct ? size : count * size;
    }
    return total <= mostScalars ? std::optional(static_cast<uint32_t>(position)) : std::nullopt;
}

Value Machine::unknown(Id type, bool isPrivate) {
    Value value;
    for (const uint8_t width : widthsOf(type))
        value.push_back({{terms.unknown(Arc::all(width), isPrivate || areTurnsPrivate)}});
    return value;
}

const Value& Machine::valueOf(Id id) {
    if (values[id].empty()) values[id] = module.isGlobal(id) ? constant(id) : unknown(module.type(id), true);
    return values[id];
}

Value Machine::constant(Id id) {
    const Id type = module.type(id);
    const std::vector<uint8_t>& shape = widthsOf(type);
    Value value;
    if (module.op(id) == OpConstantNull) {
        for (const uint8_t width : shape) value.push_back({{Term::of(0, width)}});
    } else if (isScalarOrVector(module, type)) {
        for (uint32_t i = 0; i < shape.size(); ++i) {
            const auto bits = module.op(type) == OpTypeVector ? constants.component(id, i) : constants(id);
            value.push_back({{bits ? Term::of(*bits, shape[i]) : terms.unknown(Arc::all(shape[i]), true)}});
        }
    } else if (const view::CompositeConstruct composite{module, id}; composite && positionOf(type, 0)) {
        for (const Id part : composite.parts()) value.insert(value.end(), valueOf(part).begin(), valueOf(part).end());
    }
    return value.size() == shape.size() ? value : unknown(type, true);
}

Value Machine::compute(Id inst) {
    const Id type = module.type(inst);
    if (module.op(inst) == OpLoad) return load(inst);
    if (view::Atomic{module, inst}) return atomic(inst);
    if (view::SubgroupOp{module, inst}) return subgroupOperation(inst);
    if (const Id asserted = assertedValue(module, inst); asserted != Id::None) {
        Value value = valueOf(asserted);
        for (Lanes& lanes : value)
            if (lanes.isSame() && terms.isPrivate(lanes[0]))
                lanes = {{terms.unknown(Arc::all(lanes[0].width), areTurnsPrivate)}};
        return value;
    }
    const Fact facts = factsOf(module, inst);
    if (!isPure(facts) || module.op(inst) == OpUndef) return unknown(type, true);
    if (std::optional<Value> value = rearrange(inst); value && value->size() == widthsOf(type).size())
        return std::move(*value);
    if (has(facts, Fact::ElementWise) && (isScalarOrVector(module, type) || module.op(inst) == OpSelect))
        return elementWise(inst);
    std::vector<const Lanes*> operands;
    module.forEachArg(inst, [&](Id operand) {
        if (module.type(operand) != Id::None)
            for (const Lanes& lanes : valueOf(operand)) operands.push_back(&lanes);
    });
    return functionOf(functionNamed(inst), type, operands);
}

/// The same for equal operands. Where those differ from lane to lane, one private unknown serves for all.
Value Machine::functionOf(uint64_t name, Id type, const std::vector<const Lanes*>& operands) {
    if (!std::ranges::all_of(operands, &Lanes::isSame)) return unknown(type, true);
    std::vector<Term> arguments;
    for (const Lanes* lanes : operands) arguments.push_back((*lanes)[0]);
    Value value;
    for (const uint8_t width : widthsOf(type))
        value.push_back({{terms.opaque(name + value.size(), arguments, Arc::all(width))}});
    return value;
}

Value Machine::elementWise(Id inst) {
    const Id type = module.type(inst);
    std::vector<const Value*> operands;
    Operation operation{
        .op = module.op(inst), .glsl = glslOpcode(module, inst), .givesFloat = isFloatType(module, type)};
    module.forEachArg(inst, [&](Id operand) {
        if (module.type(operand) == Id::None) return;
        operation.takesFloat |= isFloatType(module, module.type(operand));
        operands.push_back(&valueOf(operand));
    });
    const bool isFloat = operation.op != OpSelect && (operation.takesFloat || operation.givesFloat);
    Value value;
    std::vector<const Lanes*> inputs(operands.size());
    std::vector<Term> arguments(operands.size());
    for (const uint8_t width : widthsOf(type)) {
        operation.width = width;
        for (size_t i = 0; i < operands.size(); ++i)
            inputs[i] = &(*operands[i])[operands[i]->size() == 1 ? 0 : value.size()];
        std::optional<Term> latest;
        const auto termOf = [&](size_t lane) {
            bool isRepeat = latest.has_value();
            for (size_t i = 0; i < inputs.size(); ++i) {
                isRepeat &= arguments[i] == (*inputs[i])[lane];
                arguments[i] = (*inputs[i])[lane];
            }
            if (!isRepeat) {
                budget.spend(4);
                latest = apply(terms, operation, arguments);
            }
            return *latest;
        };
        if (std::ranges::all_of(inputs, &Lanes::isSame))
            value.push_back({{termOf(0)}});
        else
            value.push_back(isFloat ? Lanes{{terms.unknown(Arc::all(width), true)}} : eachLane(active, termOf));
    }
    return value;
}

/// The instructions that only move scalars about.
std::optional<Value> Machine::rearrange(Id inst) {
    const Id type = module.type(inst);
    const auto positionAlong = [&](Id whole, view::LiteralList indices) -> std::optional<uint32_t> {
        uint32_t position = 0;
        for (const uint32_t index : indices) {
            const auto step = positionOf(whole, index);
            if (!step) return std::nullopt;
            position += *step;
            whole = elementType(module, whole, index);
        }
        return position;
    };
    const Op op = module.op(inst);
    Value value;
    if (op == OpCopyObject || op == OpCopyLogical || op == OpBitcast || op == OpExpectKHR) {
        const Id operand = view::Unary{module, inst}.operand();
        if (widthsOf(module.type(operand)) != widthsOf(type)) return std::nullopt;
        return valueOf(operand);
    }
    if (const view::CompositeConstruct construct{module, inst}; construct && positionOf(type, 0)) {
        for (const Id part : construct.parts()) value.insert(value.end(), valueOf(part).begin(), valueOf(part).end());
    } else if (const view::CompositeExtract extract{module, inst}) {
        const auto position = positionAlong(module.type(extract.composite()), extract.indices());
        if (!position) return std::nullopt;
        const auto first = valueOf(extract.composite()).begin() + *position;
        value.assign(first, first + static_cast<ptrdiff_t>(widthsOf(type).size()));
    } else if (const view::CompositeInsert insert{module, inst}) {
        const auto position = positionAlong(type, insert.indices());
        if (!position) return std::nullopt;
        value = valueOf(insert.composite());
        std::ranges::copy(valueOf(insert.object()), value.begin() + *position);
    } else if (const view::VectorShuffle shuffle{module, inst}; shuffle && !involvesIdVector(module, inst)) {
        const Value& first = valueOf(shuffle.first());
        const Value& second = valueOf(shuffle.second());
        for (const uint32_t i : shuffle.components())
            value.push_back(i == view::VectorShuffle::undefinedComponent ? unknown(scalarType(module, type), true)[0]
                            : i < first.size()                           ? first[i]
                                                                         : second[i - first.size()]);
    } else if (const view::VectorExtractDynamic pick{module, inst}; pick && !involvesIdVector(module, inst)) {
        const Value& vector = valueOf(pick.vector());
        const Lanes& index = scalarOf(pick.index());
        value.push_back(eachLane(active, [&](size_t lane) {
            Term picked = vector[0][lane];
            for (size_t i = 1; i < vector.size(); ++i)
                picked =
                    terms.select(terms.equal(index[lane], Term::of(i, index[lane].width)), vector[i][lane], picked);
            return picked;
        }));
    } else if (op == OpAny || op == OpAll) {
        const Value& vector = valueOf(view::Unary{module, inst}.operand());
        if (involvesIdVector(module, inst)) return std::nullopt;
        value.push_back(eachLane(active, [&](size_t lane) {
            Guard result = vector[0][lane].guard();
            for (const Lanes& each : vector)
                result = op == OpAny ? conditions.either(result, each[lane].guard())
                                     : conditions.both(result, each[lane].guard());
            return Term::of(result);
        }));
    } else {
        return std::nullopt;
    }
    return value;
}

/// A lane is elected if none before it in its subgroup is here. Private guards can't say that of another lane.
Lanes Machine::elect() {
    const Term unknownChoice = terms.unknown(Arc::all(1), true);
    if (mayLanesBeAbsent) return {{unknownChoice}};
    proof->reliesOnReconvergence = true;
    Guard before = Guard::Never;
    size_t subgroup = SIZE_MAX;
    bool isKnown = true;
    return eachLane(active, [&](size_t lane) {
        if (lane / setting.subgroupSize != subgroup) {
            subgroup = lane / setting.subgroupSize;
            before = Guard::Never;
            isKnown = true;
        }
        const Guard isFirst = conditions.within(conditions.opposite(before), active[lane]);
        const Term result = isKnown || isFirst == Guard::Never ? Term::of(isFirst) : unknownChoice;
        isKnown &= !conditions.isPrivate(active[lane]);
        if (!conditions.isPrivate(active[lane])) before = conditions.either(before, active[lane]);
        return result;
    });
}

Value Machine::subgroupOperation(Id inst) {
    const view::SubgroupOp operation{module, inst};
    const Op op = module.op(inst);
    if (op == OpGroupNonUniformElect) return {elect()};
    const Fact facts = factsOf(op);
    if (!has(facts, Fact::Agreed) || operation.operation() != spv::GroupOperation::Reduce)
        return unknown(module.type(inst), true);

    // The result is one unknown for each subgroup, and no more than that where its lanes bring the same.
    const bool keepsAgreement = has(facts, Fact::Permutes) || op == OpSubgroupFirstInvocationKHR;
    Value value;
    for (const uint8_t width : widthsOf(module.type(inst))) {
        const Lanes* brought = keepsAgreement ? &valueOf(operation.value())[value.size()] : nullptr;
        size_t end = 0;
        Term result;
        value.push_back(eachLane(active, [&](size_t lane) {
            if (lane < end) return result;
            end = std::min<size_t>((lane / setting.subgroupSize + 1) * setting.subgroupSize, laneCount);
            bool agree = brought != nullptr && !terms.isPrivate((*brought)[lane]);
            for (size_t other = lane; agree && other < end; ++other)
                agree = active[other] == Guard::Never || (*brought)[other] == (*brought)[lane];
            result = agree ? (*brought)[lane] : terms.unknown(Arc::all(width), areTurnsPrivate);
            return result;
        }));
    }
    return value;
}

} // namespace muster::races
