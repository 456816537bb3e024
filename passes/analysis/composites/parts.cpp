#include "passes/analysis/composites/parts.hpp"

#include "ir/types.hpp"

namespace muster::analysis {

constexpr uint32_t presetPaths = 4;
constexpr size_t partSearchBudget = 64;

Parts::Parts(const Module& source) : module(source), links(1) {
    for (uint32_t index = 0; index < presetPaths; ++index) links.push_back({index, Path::Whole});
}

Path Parts::prepend(uint32_t index, Path rest) {
    if (rest == Path::Whole && index < presetPaths) return static_cast<Path>(index + 1);
    const auto [entry, isNew] =
        interned.try_emplace(uint64_t{index} << 32 | static_cast<uint32_t>(rest), static_cast<Path>(links.size()));
    if (isNew) links.push_back({index, rest});
    return entry->second;
}

Part Parts::operand(Part result, Id value) const {
    const Op kind = module.op(module.type(value));
    const bool isScalar = kind == OpTypeBool || kind == OpTypeInt || kind == OpTypeFloat;
    return {value, isScalar ? Path::Whole : result.path};
}

Part Parts::stepIntoConstruct(Part part, const Operation& construct) {
    uint32_t index = head(part.path);
    if (module.op(module.type(part.value)) != OpTypeVector)
        return index < construct.count() ? Part{construct.arg(index), tail(part.path)} : part;
    for (uint32_t i = 0; i < construct.count(); ++i) {
        const uint32_t width = componentCount(module, module.type(construct.arg(i)));
        if (index < width) return operand({part.value, prepend(index, Path::Whole)}, construct.arg(i));
        index -= width;
    }
    return part;
}

Part Parts::stepIntoInsert(Part part, const Operation& insert) const {
    Path rest = part.path;
    for (uint32_t i = 2; i < insert.count(); ++i, rest = tail(rest)) {
        if (rest == Path::Whole) return part;
        if (head(rest) != insert.literal(i)) return {insert.arg(1), part.path};
    }
    return {insert.arg(0), rest};
}

Part Parts::step(Part part) {
    const Operation operation(module, part.value);
    // Which elements of a cooperative matrix an invocation holds is up to the device.
    const auto isCooperative = [&](Id value) { return isCooperativeMatrixType(module, module.type(value)); };
    switch (operation.op) {
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR: return {operation.arg(0), part.path};
    case OpCompositeExtract:
        for (uint32_t i = operation.count(); i-- > 1;) part.path = prepend(operation.literal(i), part.path);
        return {operation.arg(0), part.path};
    case OpCompositeInsert: return isCooperative(part.value) ? part : stepIntoInsert(part, operation);
    case OpCompositeConstruct:
    case OpConstantComposite:
    case OpSpecConstantComposite:
        return part.path == Path::Whole || isCooperative(part.value) || involvesIdVector(module, part.value)
                   ? part
                   : stepIntoConstruct(part, operation);
    case OpVectorShuffle: {
        if (part.path == Path::Whole || head(part.path) + 2 >= operation.count() ||
            involvesIdVector(module, part.value))
            return part;
        const uint32_t index = operation.literal(2 + head(part.path));
        const uint32_t split = componentCount(module, module.type(operation.arg(0)));
        if (index == UINT32_MAX) return {};
        return {operation.arg(index < split ? 0 : 1), prepend(index < split ? index : index - split, Path::Whole)};
    }
    default: return part;
    }
}

Part Parts::manySteps(Part part) {
    for (size_t steps = 0; steps < partSearchBudget; ++steps) {
        const Part next = step(part);
        if (next == part) break;
        part = next;
    }
    return part;
}

Part Parts::resolve(Part part) {
    part = manySteps(part);
    if (part.path == Path::Whole || module.op(part.value) != OpPhi) return part;
    std::vector<Part> phis{part};
    std::optional<Part> only;
    for (size_t next = 0; next < phis.size(); ++next) {
        const Part phi = phis[next];
        if (next == partSearchBudget || module.count(phi.value) > partSearchBudget) return part;
        for (uint32_t i = 0; i < module.count(phi.value); i += 2) {
            const Part incoming = manySteps({module.arg(phi.value, i), phi.path});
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
