#include "passes/analysis/composites/parts.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <optional>

namespace muster::analysis {

constexpr uint32_t presetPaths = 4;
constexpr size_t partSearchBudget = 64;

Parts::Parts(const Module& whole) : module(whole), links(1) {
    for (uint32_t index = 0; index < presetPaths; ++index) links.push_back({index, Path::Whole});
}

Path Parts::prepend(uint32_t index, Path rest) {
    if (rest == Path::Whole && index < presetPaths) return static_cast<Path>(index + 1);
    const auto [entry, isNew] =
        interned.try_emplace(uint64_t{index} << 32 | static_cast<uint32_t>(rest), static_cast<Path>(links.size()));
    if (isNew) links.push_back({index, rest});
    return entry->second;
}

Id Parts::typeOf(Part part) const {
    Id type = module.type(part.value);
    for (Path path = part.path; path != Path::Whole; path = tail(path)) type = elementType(module, type, head(path));
    return type;
}

Part Parts::component(Id value, uint32_t index) {
    return {value, module.op(module.type(value)) == OpTypeVector ? prepend(index) : Path::Whole};
}

Part Parts::operand(Part result, Id value) const {
    const Op kind = module.op(module.type(value));
    const bool isScalar = kind == OpTypeBool || kind == OpTypeInt || kind == OpTypeFloat;
    return {value, isScalar ? Path::Whole : result.path};
}

Part Parts::stepIntoConstruct(Part part, const Operation& construct) {
    // Which elements of a cooperative matrix an invocation holds is up to the device.
    const Id type = module.type(part.value);
    if (isCooperativeMatrixType(module, type) || involvesIdVector(module, part.value)) return part;
    uint32_t index = head(part.path);
    if (module.op(type) != OpTypeVector)
        return index < construct.count() ? Part{construct.arg(index), tail(part.path)} : part;
    for (uint32_t i = 0; i < construct.count(); ++i) {
        const uint32_t width = componentCount(module, module.type(construct.arg(i)));
        if (index < width) return component(construct.arg(i), index);
        index -= width;
    }
    return part;
}

Part Parts::stepIntoInsert(Part part, const Operation& insert) const {
    using Insert = view::CompositeInsert;
    Path rest = part.path;
    for (uint32_t i = Insert::indicesAt; i < insert.count(); ++i, rest = tail(rest)) {
        if (rest == Path::Whole) return part;
        if (head(rest) != insert.literal(i)) return {insert.arg(Insert::compositeAt), part.path};
    }
    return {insert.arg(Insert::objectAt), rest};
}

Part Parts::stepIntoShuffle(Part part, const Operation& shuffle) {
    const uint32_t at = view::VectorShuffle::componentsAt + head(part.path);
    if (at >= shuffle.count() || involvesIdVector(module, part.value)) return part;
    const uint32_t index = shuffle.literal(at);
    if (index == view::VectorShuffle::undefinedComponent) return {};
    const uint32_t firstCount = componentCount(module, module.type(shuffle.arg(0)));
    return index < firstCount ? component(shuffle.arg(0), index) : component(shuffle.arg(1), index - firstCount);
}

/// A dynamic index is a constant where the user has stated a specialization constant.
Part Parts::stepByDynamicIndex(Part part) {
    const view::VectorExtractDynamic extract{module, part.value};
    const view::VectorInsertDynamic insert{module, part.value};
    const Id vector = extract ? extract.vector() : insert.vector();
    const auto index = constantBits(module, extract ? extract.index() : insert.index());
    if (!index || *index >= elementCount(module, module.type(vector))) return part;
    if (extract) return component(vector, static_cast<uint32_t>(*index));
    if (part.path == Path::Whole) return part;
    return head(part.path) == *index ? Part{insert.component()} : Part{vector, part.path};
}

Part Parts::step(Part part) {
    const Operation operation(module, part.value);
    const bool isWhole = part.path == Path::Whole;
    switch (operation.op) {
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR: return {operation.arg(0), part.path};
    case OpCompositeExtract:
        for (uint32_t i = operation.count(); i-- > view::CompositeExtract::indicesAt;)
            part.path = prepend(operation.literal(i), part.path);
        return {operation.arg(view::CompositeExtract::compositeAt), part.path};
    case OpCompositeInsert: return stepIntoInsert(part, operation);
    case OpCompositeConstruct:
    case OpConstantComposite:
    case OpSpecConstantComposite: return isWhole ? part : stepIntoConstruct(part, operation);
    case OpVectorShuffle: return isWhole ? part : stepIntoShuffle(part, operation);
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic: return stepByDynamicIndex(part);
    default: return part;
    }
}

Part Parts::source(Part part) {
    for (size_t steps = 0; steps < partSearchBudget; ++steps) {
        const Part next = step(part);
        if (next == part) break;
        part = next;
    }
    return part;
}

Part Parts::resolve(Part part) {
    part = source(part);
    if (part.path == Path::Whole || module.op(part.value) != OpPhi) return part;
    std::vector<Part> phis{part};
    std::optional<Part> only;
    for (size_t next = 0; next < phis.size(); ++next) {
        const Part phi = phis[next];
        if (next == partSearchBudget || module.count(phi.value) > partSearchBudget) return part;
        for (const Id value : view::Phi{module, phi.value}.values()) {
            const Part incoming = source({value, phi.path});
            if (module.op(incoming.value) == OpPhi) {
                if (std::find(phis.begin(), phis.end(), incoming) == phis.end()) phis.push_back(incoming);
            } else if (only.value_or(incoming) != incoming) {
                return part;
            } else {
                only = incoming;
            }
        }
    }
    return only.value_or(part);
}

} // namespace muster::analysis
