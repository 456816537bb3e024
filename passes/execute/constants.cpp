#include "passes/execute/constants.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/execute/arithmetic/operation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace muster::execute {
namespace {

uint32_t cappedSize(uint64_t scalars) { return static_cast<uint32_t>(std::min<uint64_t>(scalars, maxScalars + 1)); }

Id partType(const Module& module, Id type, uint64_t index) {
    if (const view::CooperativeMatrixType matrix{module, type}) return matrix.component();
    if (const view::IdVectorType vector{module, type}) return vector.component();
    return elementType(module, type, static_cast<uint32_t>(index));
}

} // namespace

void refuseSize(const char* what) {
    throw Refusal(RuleId::Limit, fmt::format("the shader has too {} for the reference device", what),
                  "make it smaller, or run it on a Vulkan device");
}

Id innermostComponent(const Module& module, Id type) {
    if (const view::MatrixType matrix{module, type}) return matrix.component();
    if (isCooperativeMatrixType(module, type) || isIdVectorType(module, type)) return partType(module, type, 0);
    return scalarType(module, type);
}

uint32_t scalarWidth(const Module& module, Id type) {
    const uint32_t width = bitWidth(module, innermostComponent(module, type));
    if (width > 64) throw Lack{};
    return width == 0 ? 64 : width;
}

Constants::Constants(const Module& source, const Setup& setup) : module(source), subgroupSize(setup.subgroupSize) {
    for (const Specialization& value : setup.specializations) bySpecId[value.id] = value.bits;
}

// What a global depends on is resolved before it. So `measure` and `evaluate` come back here only to look things up.
const Constants::Entry& Constants::resolve(Id global) {
    if (const auto known = entries.find(global); known != entries.end()) return known->second;
    for (std::vector<Id> stack{global}; !stack.empty();) {
        const Id top = stack.back();
        const bool isType = has(factsOf(module.op(top)), Fact::Type);
        if (!isType && module.op(top) != OpUndef && !has(factsOf(module.op(top)), Fact::Constant | Fact::SpecConstant))
            throw Lack{};
        const size_t waiting = stack.size();
        const auto need = [&](Id id) {
            if (!entries.contains(id)) stack.push_back(id);
        };
        if (!entries.contains(top) && !isPointerType(module, top)) {
            if (!isType) need(module.type(top));
            module.forEachArg(top, need);
        }
        if (stack.size() > waiting) continue;
        stack.pop_back();
        if (entries.contains(top)) continue;
        Entry entry = isType ? measure(top) : Entry{sizeOf(module.type(top))};
        if (!isType) {
            scalarsKept += entry.size;
            if (entry.size > maxScalars || scalarsKept > 4 * maxScalars) refuseSize("many constants");
            entry.scalars = evaluate(top);
            entry.scalars.resize(entry.size);
        }
        entries.emplace(top, std::move(entry));
    }
    return entries.at(global);
}

Constants::Entry Constants::measure(Id type) {
    switch (module.op(type)) {
    case OpTypeVoid:
    case OpTypeRuntimeArray: return {0};
    case OpTypeSampledImage: return {2};
    case OpTypeStruct: {
        Entry entry;
        for (const Id member : view::StructType{module, type}.members()) {
            entry.scalars.push_back(entry.size);
            entry.size = cappedSize(uint64_t{entry.size} + sizeOf(member));
        }
        // Empty parts count too, so that the size bounds the work of walking through a value.
        if (entry.size == 0) entry.size = static_cast<uint32_t>(entry.scalars.size());
        return entry;
    }
    default:
        if (partType(module, type, 0) == Id::None) return {1};
        return {cappedSize(uint64_t{cappedSize(lengthOf(type))} * std::max(1U, sizeOf(partType(module, type, 0))))};
    }
}

uint64_t Constants::lengthOf(Id type) {
    if (const view::CooperativeMatrixType matrix{module, type}) {
        const uint64_t elements = uint64_t{cappedSize(valueOf(matrix.rows()))} * cappedSize(valueOf(matrix.columns()));
        if (elements == 0) throw Lack{};
        return (elements + holdersOf(type) - 1) / holdersOf(type);
    }
    if (module.op(type) != OpTypeArray && !isIdVectorType(module, type)) return elementCount(module, type);
    const Id length = module.arg(type, view::ArrayType::lengthAt);
    const view::IntType lengthType{module, module.type(length)};
    const uint64_t bits = valueOf(length);
    if (bits == 0 || (lengthType.isSigned() && signExtend(bits, lengthType.width()) < 0))
        throw Refusal(RuleId::SpecializationInput, "the specialization constants give an array a length below 1",
                      "give them values that the shader could run with");
    return bits;
}

uint32_t Constants::holdersOf(Id matrixType) {
    const auto scope = static_cast<spv::Scope>(valueOf(view::CooperativeMatrixType{module, matrixType}.scope()));
    return scope == spv::Scope::Subgroup ? std::min(subgroupSize, invocations) : invocations;
}

uint32_t Constants::sizeOf(Id type) { return resolve(type).size; }

uint32_t Constants::startOf(Id type, uint64_t index) {
    if (index >= lengthOf(type)) throw Lack{};
    if (module.op(type) == OpTypeStruct) return static_cast<uint32_t>(resolve(type).scalars[index]);
    return cappedSize(uint64_t{cappedSize(index)} * sizeOf(partType(module, type, 0)));
}

uint32_t Constants::startOf(Id type, std::span<const Operand> path) {
    uint64_t start = 0;
    for (const Operand index : path) {
        start += startOf(type, index.word);
        type = partType(module, type, index.word);
    }
    return cappedSize(start);
}

std::vector<Id> Constants::scalarTypes(Id type) {
    const uint32_t size = sizeOf(type);
    if (size > maxScalars) refuseSize("large a value");
    std::vector<Id> types;
    for (std::vector<Id> stack{type}; !stack.empty();) {
        const Id top = stack.back();
        stack.pop_back();
        if (module.op(top) != OpTypeStruct && partType(module, top, 0) == Id::None)
            types.insert(types.end(), sizeOf(top), top);
        else
            for (uint64_t i = lengthOf(top); i-- > 0;) stack.push_back(partType(module, top, i));
    }
    if (types.size() != size) throw Lack{};
    return types;
}

std::span<const uint64_t> Constants::scalarsOf(Id constant) { return resolve(constant).scalars; }

uint64_t Constants::valueOf(Id constant) {
    const std::span<const uint64_t> scalars = scalarsOf(constant);
    if (scalars.empty()) throw Lack{};
    return scalars.front();
}

std::vector<uint64_t> Constants::evaluate(Id constant) {
    const Id type = module.type(constant);
    const Op op = module.op(constant);
    if (const auto id = decorationValue(module, constant, spv::Decoration::SpecId); id && bySpecId.contains(*id)) {
        const uint64_t bits = bySpecId.at(*id);
        return {module.op(type) == OpTypeBool ? uint64_t{bits != 0} : bits & widthMask(scalarWidth(module, type))};
    }
    std::vector<uint64_t> scalars;
    switch (op) {
    case OpUndef:
    case OpConstantNull:
    case OpConstantFalse:
    case OpSpecConstantFalse: return {};
    case OpConstantTrue:
    case OpSpecConstantTrue: return {1};
    case OpConstant:
    case OpSpecConstant: {
        const uint64_t high = module.count(constant) > 1 ? module.literal(constant, 1) : 0;
        return {(high << 32 | module.literal(constant, 0)) & widthMask(scalarWidth(module, type))};
    }
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: {
        const view::IdList parts = view::CompositeConstruct{module, constant}.parts();
        const bool repeats = isCooperativeMatrixType(module, type) || !view::CompositeConstruct{module, constant};
        for (uint32_t i = 0; i < (repeats ? lengthOf(type) : parts.size()) && scalars.size() < sizeOf(type); ++i) {
            const std::span<const uint64_t> part = scalarsOf(parts[repeats ? 0 : i]);
            scalars.insert(scalars.end(), part.begin(), part.end());
        }
        return scalars;
    }
    case OpSpecConstantOp: return evaluateOperation(constant);
    default: throw Lack{};
    }
}

// The validator doesn't look at the operands of these, so nothing is taken for granted.
std::vector<uint64_t> Constants::evaluateOperation(Id constant) {
    const view::SpecConstantOp operation{module, constant};
    const Op op = operation.opcode();
    const std::vector<Operand> operands(operation.operands().begin(), operation.operands().end());
    const auto argument = [&](uint32_t i) {
        if (i >= operands.size() || !operands[i].isId || module.type(operation.argument(i)) == Id::None) throw Lack{};
        return operation.argument(i);
    };
    const auto scalarsAt = [&](uint32_t i) {
        const std::span<const uint64_t> scalars = scalarsOf(argument(i));
        return std::vector<uint64_t>(scalars.begin(), scalars.end());
    };
    if (op == OpCooperativeMatrixLengthKHR || op == OpCooperativeMatrixLengthNV) return {sizeOf(operation.argument(0))};
    std::vector<uint64_t> first = scalarsAt(0);
    if (op == OpCompositeExtract) {
        const uint32_t start = startOf(module.type(argument(0)), std::span(operands).subspan(1));
        return {first.begin() + std::min<size_t>(start, first.size()), first.end()};
    }
    if (op == OpCompositeInsert) {
        std::vector<uint64_t> whole = scalarsAt(1);
        const uint32_t start = startOf(module.type(argument(1)), std::span(operands).subspan(2));
        if (start + first.size() > whole.size()) throw Lack{};
        std::ranges::copy(first, whole.begin() + start);
        return whole;
    }
    std::vector<uint64_t> results;
    if (op == OpVectorShuffle) {
        for (const uint64_t bits : scalarsAt(1)) first.push_back(bits);
        for (const Operand index : std::span(operands).subspan(2))
            results.push_back(index.word < first.size() ? first[index.word] : 0);
        return results;
    }
    const uint32_t width = scalarWidth(module, module.type(argument(0)));
    const uint32_t resultWidth = scalarWidth(module, operation.type());
    if (op == OpBitcast && width == resultWidth) return first;
    const Format format{static_cast<uint8_t>(width), static_cast<uint8_t>(resultWidth)};
    const bool takesFloats = op == OpFConvert || op == OpQuantizeToF16;
    const Kernel kernel = (takesFloats ? findFloatOperation(op, format) : findIntegerOperation(op)).kernel;
    if (kernel == nullptr) throw Lack{};
    results.resize(sizeOf(operation.type()));
    for (size_t component = 0; component < results.size(); ++component) {
        std::array<uint64_t, 4> bits{};
        for (uint32_t i = 0; i < operands.size() && i < bits.size(); ++i) {
            const std::span<const uint64_t> scalars = scalarsOf(argument(i));
            bits[i] = component < scalars.size() ? scalars[component] : valueOf(argument(i));
        }
        // An undefined result does no harm until it is used: `n > 0 ? size / n : 0` computes both sides.
        applyOnce(kernel, format, bits, results[component]);
    }
    return results;
}

} // namespace muster::execute
