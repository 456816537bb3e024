#include "passes/execute/translate/translator.hpp"

#include "ir/types.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

constexpr size_t maxStepsInCode = 1 << 20;

bool isPlainData(const Module& module, Id type) {
    const Op op = module.op(withoutArrays(module, type));
    return op != OpTypeVoid && op != OpNop && !isPointerType(module, type) && !isHandleType(module, type);
}

bool hasNoEffect(const Module& module, Id inst) {
    constexpr Op ops[] = {OpNop,           OpPhi,           OpLoopMerge,   OpSelectionMerge,
                          OpAssumeTrueKHR, OpLifetimeStart, OpLifetimeStop};
    return std::ranges::find(ops, module.op(inst)) != std::end(ops) || has(factsOf(module, inst), Fact::NonSemantic);
}

} // namespace

Translator::Translator(Code& target, const Setup& chosen)
    : code(target), setup(chosen), module(target.module), constants(target.constants), slots(module, target),
      model(view::EntryPoint{module, chosen.entryPoint}.model()), values(module.size()) {}

void Translator::translateInstruction() {
    if (hasNoEffect(module, inst)) return;
    const bool isAccess = view::Load{module, inst} || view::Atomic{module, inst} || view::ImageAccess{module, inst} ||
                          view::CooperativeMatrixAccess{module, inst};
    const bool writesOut = has(factsOf(module, inst), Fact::Writes);
    if (isOutsideSlice(inst) && !isAccess && !writesOut) {
        Value skipped = slots.zeros(resultSize());
        skipped.isSkipped = true;
        return define(inst, skipped);
    }
    const size_t stepsBefore = code.steps.size();
    try {
        if (!translateKnown()) throw Lack{};
    } catch (const Lack&) {
        code.steps.resize(std::max<size_t>(stepsBefore, code.blocks.back().firstStep));
        translateLacking();
    }
}

bool Translator::translateKnown() {
    return translateMemory() || translateComposite() || translateGlsl() || translateEncodedFloat() ||
           translateElementWise() || translateLinearAlgebra() || translateWideInteger() || translateSubgroup() ||
           translateImage() || translateCooperativeMatrix();
}

bool Translator::isOutsideSlice(Id id) const {
    return setup.slice != nullptr && !setup.slice->contains(id) && isPlainData(module, module.type(id));
}

void Translator::translateLacking() {
    const Fact facts = factsOf(module, inst);
    const bool hasResult = module.type(inst) != Id::None && module.op(module.type(inst)) != OpTypeVoid;
    // A ray query keeps its state in a local variable. Anything else that may write has an effect that would be missed.
    bool touchesMemory = false;
    module.forEachArg(inst, [&](Id operand) {
        touchesMemory |= isPointer(module, operand) && storageClassOf(module, operand) != spv::StorageClass::Function &&
                         storageClassOf(module, operand) != spv::StorageClass::Private;
    });
    const bool hasEffect = has(facts, Fact::Writes) && (touchesMemory || !has(facts, Fact::Confined));
    const bool isUnknownValue = has(facts, Fact::Unknown) && hasResult && !touchesMemory;
    Value result = slots.zeros(0);
    try {
        if (hasResult) result = newResult();
        if ((hasEffect && !isUnknownValue) || (hasResult && isPointer(module, inst))) throw Lack{};
        emit({.action = Action::Ask, .result = result.slot, .count = result.size, .detail = addRequest()},
             16 * uint64_t{result.size} + module.count(inst));
    } catch (const Lack&) {
        emit({.action = Action::Stop});
    }
}

uint32_t Translator::addRequest() {
    Request request{.isPersonal = has(factsOf(module, inst), Fact::Unknown | Fact::Subgroup)};
    if (module.type(inst) != Id::None) request.types = constants.scalarTypes(module.type(inst));
    module.forEachArg(inst, [&](Id operand) {
        if (module.type(operand) == Id::None || module.op(operand) == OpFunction) return;
        const Value value = valueOf(operand);
        if (request.variable == Id::None) request.variable = value.variable;
        for (uint32_t i = 0; i < value.size; ++i) request.operands.push_back(value[i]);
    });
    code.blocks.back().weight += request.operands.size();
    code.requests.push_back(std::move(request));
    return static_cast<uint32_t>(code.requests.size() - 1);
}

Value Translator::valueOf(Id id) {
    if (!values.get(id)) {
        if (!module.isGlobal(id) || module.type(id) == Id::None) throw Lack{};
        values[id] = slots.constant(constants.scalarsOf(id), module.op(id) == OpUndef);
    }
    return *values.get(id);
}

uint32_t Translator::sizeOf(Id type) {
    const uint32_t size = constants.sizeOf(type);
    if (size > maxScalars) refuseSize("large a value");
    return size;
}

Value Translator::newResult() {
    const Value value = slots.homeOf(inst, resultSize());
    define(inst, value);
    return value;
}

void Translator::define(Id id, const Value& value) {
    values[id] = value;
    slots.hold(id, value);
}

void Translator::share(Value source) {
    if (source.size != resultSize()) throw Lack{};
    if (!slots.canShare(inst, source)) {
        const Value home = slots.homeOf(inst, source.size);
        copy(home.slot, source.slot, source.size);
        source.slot = home.slot;
        source.lease = home.lease;
        source.isBorrowed = false;
    }
    define(inst, source);
}

void Translator::defineAs(std::span<const Slot> scalars) {
    const Value result = newResult();
    if (scalars.size() != result.size) throw Lack{};
    for (uint32_t first = 0, end = 0; first < result.size; first = end) {
        for (end = first + 1; end < result.size && scalars[end] == scalars[end - 1] + 1;) ++end;
        copy(result.slot + first, scalars[first], end - first);
    }
}

Step& Translator::emit(Step step, uint64_t weight) {
    if (code.steps.size() >= maxStepsInCode) refuseSize("many instructions, with its calls laid out,");
    step.inst = inst;
    step.block = static_cast<uint32_t>(code.blocks.size() - 1);
    code.blocks.back().weight += weight;
    if (step.action == Action::Barrier || step.action == Action::Rendezvous)
        code.hasBarriers = code.blocks.back().startsWithBarrier = true;
    return code.steps.emplace_back(step);
}

void Translator::copy(Slot target, Slot source, uint32_t count) {
    if (count != 0 && target != source)
        emit({.action = Action::Copy, .result = target, .in = {source}, .count = count}, count);
}

Format Translator::formatOf(uint32_t width, uint32_t resultWidth) const {
    return {.width = static_cast<uint8_t>(width),
            .resultWidth = static_cast<uint8_t>(resultWidth),
            .rounding = (truncatedWidths & resultWidth) != 0 ? Rounding::TowardZero : Rounding::Nearest,
            .flushesOperands = (flushedWidths & width) != 0,
            .flushesResult = (flushedWidths & resultWidth) != 0};
}

Step& Translator::computeInto(Slot target, Opcode opcode, Format format, std::span<const Slot> operands) {
    const Operation operation = findOperation(opcode, format);
    if (operation.kernel == nullptr || operands.empty() || operands.size() > 4) throw Lack{};
    Step step{.action = Action::Compute,
              .whenUndefined = operation.whenUndefined,
              .format = format,
              .result = target,
              .count = static_cast<uint32_t>(operands.size()),
              .kernel = operation.kernel};
    for (size_t i = 0; i < step.in.size(); ++i) step.in[i] = operands[i < operands.size() ? i : 0];
    const auto is = [&](Op op) { return opcode == Opcode(op); };
    if (is(OpSelect)) step.spread = Step::Spread::ByChosenSide;
    if (is(OpLogicalAnd) || is(OpBitwiseAnd) || is(OpIMul)) step.spread = Step::Spread::UnlessOtherIsZero;
    if (is(OpLogicalOr) || is(OpBitwiseOr)) step.spread = Step::Spread::UnlessOtherIsOnes;
    constexpr uint64_t libraryCall = 8;
    return emit(step, operation.isExact ? 1 : libraryCall);
}

Slot Translator::convert(Opcode opcode, uint32_t width, uint32_t resultWidth, std::initializer_list<Slot> operands) {
    const Slot result = slots.temporary(1).slot;
    computeInto(result, opcode, formatOf(width, resultWidth), operands);
    return result;
}

} // namespace muster::execute
