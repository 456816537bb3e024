// The rewrite rules that follow parts of vectors and aggregates back to where they come from.
#include "ir/decorations.hpp"
#include "passes/transform/optimize/rewriter.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace muster {
namespace {

using analysis::Part;
using analysis::Parts;
using analysis::Path;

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

bool carriesNonUniform(const Module& module, Id value) {
    return hasDecoration(module, value, spv::Decoration::NonUniform);
}

/// One step back through an instruction that rearranges a composite. A copy may be there for its decorations.
bool stepBack(const Module& module, Parts& parts, Part& part) {
    const Op op = module.op(part.value);
    const bool rearranges = op == OpCompositeConstruct || op == OpCompositeInsert || op == OpCompositeExtract ||
                            op == OpVectorShuffle || op == OpCopyLogical;
    if (!rearranges || part.path == Path::Whole || carriesNonUniform(module, part.value)) return false;
    const Part earlier = parts.step(part);
    if (earlier == part || earlier.value == Id::None ||
        (op == OpCopyLogical && parts.typeOf(earlier) != parts.typeOf(part)))
        return false;
    part = earlier;
    return true;
}

Component traceComponent(Module& module, Parts& parts, Id vector, uint32_t index, int maxSteps) {
    Part part = parts.component(vector, index);
    for (int step = 0; step < maxSteps && module.op(part.value) != OpCompositeExtract; ++step)
        if (!stepBack(module, parts, part)) break;
    Component component = part.path == Path::Whole ? Component{.scalar = part.value}
                                                   : Component{.vector = part.value, .index = parts.head(part.path)};
    if (module.isGlobal(component.vector))
        component.scalar = constantElement(module, component.vector, component.index);
    if (module.op(component.scalar) == OpUndef) return {};
    const view::CompositeExtract extract{module, component.scalar};
    if (extract && isVectorValue(module, extract.composite()) && !carriesNonUniform(module, extract.id)) {
        component.vector = extract.composite();
        component.index = extract.indices().front();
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

} // namespace

Id Rewriter::extractFromSource(Id extract) {
    const Part start = parts.step({extract});
    Part part = start;
    for (int step = 0; step < maxTraceSteps && part.path != Path::Whole; ++step) {
        if (stepBack(module, parts, part)) continue;
        const bool isKnown = module.isGlobal(part.value) && !carriesNonUniform(module, part.value);
        const Id element = isKnown ? constantElement(module, part.value, parts.head(part.path)) : Id::None;
        if (element == Id::None) break;
        part = {element, parts.tail(part.path)};
    }
    if (part.value == start.value) return Id::None;
    if (part.path == Path::Whole) return part.value;
    std::vector<Operand> operands{part.value};
    for (Path path = part.path; path != Path::Whole; path = parts.tail(path)) operands.emplace_back(parts.head(path));
    return become(extract, OpCompositeExtract, operands);
}

Id Rewriter::gatherComponents(Id inst) {
    const Id type = module.type(inst);
    const uint32_t count = componentCount(module, type);
    if (module.op(type) != OpTypeVector || count > maxComponents || !canFormConstant(module, type)) return Id::None;
    // Far back first. Where that takes too many vectors, the instruction's own operands may still do.
    for (const int steps : {maxTraceSteps, 1}) {
        std::array<Component, maxComponents> traced;
        for (uint32_t i = 0; i < count; ++i) {
            traced[i] = traceComponent(module, parts, inst, i, steps);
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
    const view::IdList members = view::CompositeConstruct{module, construct}.parts();
    const Id type = module.type(construct);
    if (members.empty() || members.size() != elementCount(module, type)) return Id::None;
    const view::CompositeExtract first{module, members.front()};
    for (uint32_t i = 0; i < members.size(); ++i) {
        const view::CompositeExtract member{module, members[i]};
        if (!member || module.count(member.id) != module.count(first.id) || carriesNonUniform(module, member.id))
            return Id::None;
        const auto operands = module.operands(member.id);
        if (member.indices().back() != i ||
            !std::equal(operands.begin(), operands.end() - 1, module.operands(first.id).begin()))
            return Id::None;
    }
    std::vector<Operand> whole = module.copyOperands(first.id);
    whole.pop_back();
    if (typeAlong(module, module.type(first.composite()), std::span(whole).subspan(1)) != type) return Id::None;
    return whole.size() == 1 ? first.composite() : become(construct, OpCompositeExtract, whole);
}

Id Rewriter::insertInPlace(Id inst) {
    const view::CompositeInsert insert{module, inst};
    const auto hasPath = [&](const auto& other) {
        return other && std::equal(insert.indices().begin(), insert.indices().end(), other.indices().begin(),
                                   other.indices().end());
    };
    const view::CompositeExtract extract{module, insert.object()};
    if (extract.op() == OpUndef || (hasPath(extract) && extract.composite() == insert.composite()))
        return insert.composite();
    const view::CompositeInsert earlier{module, insert.composite()};
    if (!hasPath(earlier)) return Id::None;
    module.setOperand(inst, view::CompositeInsert::compositeAt, earlier.composite());
    return inst;
}

Id Rewriter::useConstantIndex(Id inst) {
    const view::VectorExtractDynamic extract{module, inst};
    const view::VectorInsertDynamic insert{module, inst};
    const Id vector = extract ? extract.vector() : insert.vector();
    const uint64_t index = constantBits(module, extract ? extract.index() : insert.index()).value_or(noComponent);
    if (index >= elementCount(module, module.type(vector))) return Id::None;
    const auto literal = static_cast<uint32_t>(index);
    if (extract) return become(inst, OpCompositeExtract, {vector, literal});
    return become(inst, OpCompositeInsert, {insert.component(), vector, literal});
}

Id Rewriter::joinAccessChains(Id inst) {
    constexpr uint32_t maxIndices = 30;
    const view::AccessChain chain{module, inst};
    const view::AccessChain base{module, chain.base()};
    if (chain.indices().empty() && base.type() == chain.type() && module[inst].decorations == Id::None) return base.id;
    if (!base || base.indices().size() + chain.indices().size() > maxIndices) return Id::None;
    if (carriesNonUniform(module, base.id)) ensureDecoration(module, inst, spv::Decoration::NonUniform);
    std::vector<Operand> operands = module.copyOperands(base.id);
    operands.insert(operands.end(), chain.indices().begin(), chain.indices().end());
    return become(inst, base.op() == chain.op() ? chain.op() : OpAccessChain, operands);
}

} // namespace muster
