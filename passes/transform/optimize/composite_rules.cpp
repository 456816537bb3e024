// The rewrite rules that follow parts of vectors and aggregates back to where they come from.
#include "ir/decorations.hpp"
#include "passes/transform/optimize/rewriter.hpp"

#include <array>

namespace muster {
namespace {

/// Keeps a long chain of insertions from costing quadratic time.
constexpr int maxTraceSteps = 64;
constexpr uint32_t maxComponents = 4;
constexpr uint32_t noComponent = UINT32_MAX;

/// Where a component of a vector comes from. Neither field is set for an undefined one.
struct Component {
    Id scalar = Id::None; ///< If some instruction or constant has it by itself.
    Id vector = Id::None;
    uint32_t index = 0;

    bool isUndefined() const { return scalar == Id::None && vector == Id::None; }
};

bool isVectorValue(const Module& module, Id value) { return module.op(module.type(value)) == OpTypeVector; }

/// One step back from a component of an insertion, shuffle or construction. False for any other vector.
bool stepBack(const Module& module, Component& component) {
    const Id vector = component.vector;
    const auto take = [&](Id value, uint32_t index) {
        component =
            isVectorValue(module, value) ? Component{.vector = value, .index = index} : Component{.scalar = value};
        return true;
    };
    switch (module.op(vector)) {
    case OpCompositeInsert:
        return take(module.arg(vector, module.literal(vector, 2) == component.index ? 0 : 1), component.index);
    case OpVectorShuffle: {
        const uint32_t chosen = module.literal(vector, 2 + component.index);
        const uint32_t firstCount = componentCount(module, module.type(module.arg(vector, 0)));
        if (chosen == noComponent || involvesIdVector(module, vector)) return false;
        return chosen < firstCount ? take(module.arg(vector, 0), chosen)
                                   : take(module.arg(vector, 1), chosen - firstCount);
    }
    case OpCompositeConstruct:
        if (involvesIdVector(module, vector)) return false;
        for (uint32_t i = 0, index = component.index;; ++i) {
            const uint32_t count = componentCount(module, module.type(module.arg(vector, i)));
            if (index < count) return take(module.arg(vector, i), index);
            index -= count;
        }
    default: return false;
    }
}

bool carriesNonUniform(const Module& module, Id value) {
    return hasDecoration(module, value, spv::Decoration::NonUniform);
}

Component traceComponent(Module& module, Id vector, uint32_t index, int maxSteps) {
    Component component{.vector = vector, .index = index};
    for (int step = 0; step < maxSteps && component.scalar == Id::None; ++step)
        if (carriesNonUniform(module, component.vector) || !stepBack(module, component)) break;
    if (module.isGlobal(component.vector))
        component.scalar = constantElement(module, component.vector, component.index);
    const Id scalar = component.scalar;
    if (module.op(scalar) == OpUndef) return {};
    if (module.op(scalar) == OpCompositeExtract && module.count(scalar) == 2 &&
        isVectorValue(module, module.arg(scalar, 0)) && !carriesNonUniform(module, scalar)) {
        component.vector = module.arg(scalar, 0);
        component.index = module.literal(scalar, 1);
    }
    return component;
}

/// The operands of one shuffle that gives these components, or none. Constants are gathered in a vector of their own.
std::vector<Operand> asShuffle(Module& module, std::span<const Component> components, Id type) {
    std::array<Id, 2> sources{};
    std::vector<Operand> constants;
    const auto isGathered = [&](const Component& c) { return isConstant(module, c.scalar); };
    for (const Component& component : components) {
        if (component.isUndefined() || isGathered(component)) continue;
        const size_t slot = sources[0] == Id::None || sources[0] == component.vector ? 0 : 1;
        if (component.vector == Id::None || (sources[slot] != Id::None && sources[slot] != component.vector)) return {};
        sources[slot] = component.vector;
    }
    if (sources[0] == Id::None) return {};
    if (const auto first = std::find_if(components.begin(), components.end(), isGathered); first != components.end()) {
        if (sources[1] != Id::None) return {};
        for (const Component& component : components)
            constants.emplace_back(isGathered(component) ? component.scalar : first->scalar);
        sources[1] = module.intern(OpConstantComposite, type, constants);
    }
    const uint32_t firstCount = componentCount(module, module.type(sources[0]));
    std::vector<Operand> operands{sources[0], sources[1] != Id::None ? sources[1] : sources[0]};
    for (uint32_t i = 0; i < components.size(); ++i) {
        const Component& component = components[i];
        if (component.isUndefined())
            operands.emplace_back(std::min(i, firstCount - 1));
        else if (isGathered(component))
            operands.emplace_back(firstCount + i);
        else
            operands.emplace_back(component.index + (component.vector == sources[0] ? 0 : firstCount));
    }
    return operands;
}

/// The vector that the components from `at` on are, whole and in order; or None.
Id wholeVectorAt(const Module& module, std::span<const Component> components, size_t at) {
    const Id vector = components[at].vector;
    const uint32_t count = componentCount(module, module.type(vector));
    if (vector == Id::None || at + count > components.size()) return Id::None;
    for (uint32_t i = 0; i < count; ++i) {
        const Component& component = components[at + i];
        if (!component.isUndefined() && (component.vector != vector || component.index != i)) return Id::None;
    }
    return vector;
}

/// The operands of one construction that gives these components, or none.
std::vector<Operand> asConstruction(Module& module, std::span<const Component> components, Id type) {
    std::vector<Operand> operands;
    for (size_t at = 0; at < components.size();) {
        Id part = wholeVectorAt(module, components, at);
        if (part == Id::None)
            part = components[at].isUndefined() ? undefined(module, scalarType(module, type)) : components[at].scalar;
        if (part == Id::None) return {};
        operands.emplace_back(part);
        at += componentCount(module, module.type(part));
    }
    return operands;
}

bool hasContent(const Module& module, Id inst, Op op, const std::vector<Operand>& operands) {
    const auto present = module.operands(inst);
    return module.op(inst) == op && std::equal(present.begin(), present.end(), operands.begin(), operands.end());
}

/// One step back from the part of `source` at `path`. False if `source` doesn't show where that comes from.
bool stepBackAlong(Module& module, Id& source, std::vector<Operand>& path) {
    if (isVectorValue(module, source)) {
        Component component{.vector = source, .index = path[0].word};
        if (stepBack(module, component)) {
            source = component.scalar != Id::None ? component.scalar : component.vector;
            path.assign(component.scalar != Id::None ? 0 : 1, component.index);
            return true;
        }
    }
    switch (module.op(source)) {
    case OpCompositeConstruct:
        if (module.count(source) != elementCount(module, module.type(source))) return false;
        source = module.arg(source, path[0].word);
        path.erase(path.begin());
        return true;
    case OpCompositeInsert: {
        const auto inserted = module.operands(source).subspan(2);
        const auto [ours, theirs] = std::mismatch(path.begin(), path.end(), inserted.begin(), inserted.end());
        if (theirs != inserted.end() && ours == path.end()) return false;
        const bool isInside = theirs == inserted.end();
        if (isInside) path.erase(path.begin(), ours);
        source = module.arg(source, isInside ? 0 : 1);
        return true;
    }
    case OpCompositeExtract: {
        const auto outer = module.operands(source).subspan(1);
        path.insert(path.begin(), outer.begin(), outer.end());
        source = module.arg(source, 0);
        return true;
    }
    case OpCopyLogical:
        if (typeAlong(module, module.type(module.arg(source, 0)), path) != typeAlong(module, module.type(source), path))
            return false;
        source = module.arg(source, 0);
        return true;
    default: {
        const Id part = module.isGlobal(source) ? constantElement(module, source, path[0].word) : Id::None;
        if (part == Id::None) return false;
        source = part;
        path.erase(path.begin());
        return true;
    }
    }
}

} // namespace

Id Rewriter::extractFromSource(Id extract) {
    const Id start = module.arg(extract, 0);
    const Op op = module.op(start);
    if (!module.isGlobal(start) && op != OpCompositeConstruct && op != OpCompositeInsert && op != OpCompositeExtract &&
        op != OpVectorShuffle && op != OpCopyLogical)
        return Id::None;
    Id source = start;
    const auto indices = module.operands(extract).subspan(1);
    std::vector<Operand> path(indices.begin(), indices.end());
    for (int step = 0; step < maxTraceSteps && !path.empty() && !carriesNonUniform(module, source); ++step)
        if (!stepBackAlong(module, source, path)) break;
    if (source == start) return Id::None;
    if (path.empty()) return source;
    path.insert(path.begin(), source);
    return become(extract, OpCompositeExtract, path);
}

Id Rewriter::gatherComponents(Id inst) {
    const Id type = module.type(inst);
    const uint32_t count = componentCount(module, type);
    if (module.op(type) != OpTypeVector || count > maxComponents || !canFormConstant(module, type)) return Id::None;
    // Far back first. Where that takes too many vectors, the instruction's own operands may still do.
    for (const int steps : {maxTraceSteps, 1}) {
        std::array<Component, maxComponents> traced;
        for (uint32_t i = 0; i < count; ++i) {
            traced[i] = traceComponent(module, inst, i, steps);
            if (traced[i].vector == inst) return Id::None;
        }
        const auto components = std::span(traced).first(count);
        Op op = OpCompositeConstruct;
        std::vector<Operand> operands = asConstruction(module, components, type);
        if (operands.size() == 1) return static_cast<Id>(operands[0].word);
        const bool needsExtracts = std::any_of(operands.begin(), operands.end(), [&](Operand part) {
            return module.op(static_cast<Id>(part.word)) == OpCompositeExtract;
        });
        if (operands.empty() || needsExtracts) {
            if (std::vector<Operand> shuffle = asShuffle(module, components, type); !shuffle.empty()) {
                op = OpVectorShuffle;
                operands = std::move(shuffle);
            }
        }
        if (!operands.empty()) return hasContent(module, inst, op, operands) ? Id::None : become(inst, op, operands);
    }
    return Id::None;
}

Id Rewriter::reassembleAggregate(Id construct) {
    const Id type = module.type(construct);
    const uint32_t count = module.count(construct);
    if (count == 0 || count != elementCount(module, type)) return Id::None;
    const Id first = module.arg(construct, 0);
    for (uint32_t i = 0; i < count; ++i) {
        const Id part = module.arg(construct, i);
        if (module.op(part) != OpCompositeExtract || module.count(part) != module.count(first) ||
            carriesNonUniform(module, part))
            return Id::None;
        const auto path = module.operands(part);
        if (path.back().word != i || !std::equal(path.begin(), path.end() - 1, module.operands(first).begin()))
            return Id::None;
    }
    std::vector<Operand> whole = module.copyOperands(first);
    whole.pop_back();
    const Id source = module.arg(first, 0);
    if (typeAlong(module, module.type(source), std::span(whole).subspan(1)) != type) return Id::None;
    return whole.size() == 1 ? source : become(construct, OpCompositeExtract, whole);
}

Id Rewriter::insertInPlace(Id insert) {
    const Id part = module.arg(insert, 0);
    const Id whole = module.arg(insert, 1);
    const auto path = module.operands(insert).subspan(2);
    const auto hasPath = [&](Id inst, size_t from) {
        const auto other = module.operands(inst).subspan(from);
        return std::equal(path.begin(), path.end(), other.begin(), other.end());
    };
    if (module.op(part) == OpUndef) return whole;
    if (module.op(part) == OpCompositeExtract && module.arg(part, 0) == whole && hasPath(part, 1)) return whole;
    if (module.op(whole) != OpCompositeInsert || !hasPath(whole, 2)) return Id::None;
    module.setOperand(insert, 1, module.arg(whole, 1));
    return insert;
}

Id Rewriter::useConstantIndex(Id inst) {
    const Id vector = module.arg(inst, 0);
    const uint64_t index = constantBits(module, module.arg(inst, module.count(inst) - 1)).value_or(noComponent);
    if (index >= elementCount(module, module.type(vector))) return Id::None;
    const auto literal = static_cast<uint32_t>(index);
    if (module.op(inst) == OpVectorExtractDynamic) return become(inst, OpCompositeExtract, {vector, literal});
    return become(inst, OpCompositeInsert, {module.arg(inst, 1), vector, literal});
}

Id Rewriter::joinAccessChains(Id chain) {
    constexpr uint32_t maxIndices = 32;
    const Id base = module.arg(chain, 0);
    if (module.count(chain) == 1 && module.type(base) == module.type(chain) && module[chain].decorations == Id::None)
        return base;
    if (!isAccessChain(module.op(base)) || module.count(base) + module.count(chain) > maxIndices) return Id::None;
    if (carriesNonUniform(module, base)) ensureDecoration(module, chain, spv::Decoration::NonUniform);
    std::vector<Operand> operands = module.copyOperands(base);
    const auto indices = module.operands(chain).subspan(1);
    operands.insert(operands.end(), indices.begin(), indices.end());
    return become(chain, module.op(base) == module.op(chain) ? module.op(chain) : OpAccessChain, operands);
}

} // namespace muster
