#include "passes/analysis/varyings/varyings.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/locations.hpp"
#include "passes/analysis/memory/pointer_uses.hpp"

#include <algorithm>
#include <utility>

namespace muster::analysis {

std::vector<VaryingWord> VaryingAccess::words() const {
    std::vector<VaryingWord> all;
    for (const VaryingPiece& piece : pieces)
        for (uint32_t index = 0; index < piece.wordCount(); ++index)
            if (!component || *component == index / piece.wordsPerComponent) all.push_back(piece.word(index));
    return all;
}

Varyings::Varyings(const Module& source, Id entryPoint, VariableRole role) : module(source) {
    const CallGraph graph(module);
    IdSet variables;
    for (const InterfaceVariable& each :
         variablesOfEntryPoint(module, graph, entryPoint, UnusedVariables::IncludeListed)) {
        if (each.role != role || each.builtIn || !each.location) continue;
        const Id type = typePerVertex(module, each, executionModelOf(module, entryPoint));
        if (type != each.type) hasVertexIndex.insert(each.variable);
        variables.insert(each.variable);
        cut(each, type);
    }
    if (!isKnown) {
        pieces.clear();
        return;
    }
    for (const PointerUse& use : usesOfVariables(module, graph, entryPoint, variables))
        accesses.push_back(describeAccess(use.inst, use.path.base, use.path.indices));
}

std::span<const VaryingPiece> Varyings::piecesOf(Id variable) const {
    const auto begin = std::ranges::find(pieces, variable, &VaryingPiece::variable);
    return {begin, std::find_if(begin, pieces.end(), [&](const auto& each) { return each.variable != variable; })};
}

/// Each piece starts at the next free location, unless a member says where.
void Varyings::cut(const InterfaceVariable& variable, Id type) {
    constexpr size_t mostSteps = 4096;
    struct Pending {
        VaryingPiece piece;
        std::optional<uint32_t> location;
        uint32_t component;
    };
    std::vector<Pending> stack{
        {{.variable = variable.variable,
          .type = type,
          .name = nameOf(module, variable.variable),
          .declared = type,
          .isPerPrimitive = hasDecoration(module, variable.variable, spv::Decoration::PerPrimitiveEXT),
          .first = {isPerPatch(module, variable)}},
         variable.location,
         variable.component}};
    uint32_t next = 0;
    for (size_t steps = 0; !stack.empty() && isKnown; ++steps) {
        auto [piece, location, component] = std::move(stack.back());
        stack.pop_back();
        next = location.value_or(next);
        const bool isStruct = module.op(piece.type) == OpTypeStruct;
        if (!isStruct && !view::ArrayType{module, piece.type} && !view::MatrixType{module, piece.type}) {
            piece.first.number = 4 * next + component;
            piece.wordsPerComponent = bitWidth(module, piece.type) > 32 ? 2 : 1;
            piece.components = componentCount(module, piece.type);
            next += piece.wordCount() > 4 ? 2 : 1;
            pieces.push_back(std::move(piece));
            continue;
        }
        const uint32_t count = elementCount(module, piece.type);
        isKnown = (isStruct || count != 0) && steps + stack.size() + count < mostSteps;
        for (uint32_t index = count; isKnown && index-- > 0;) {
            Pending& part = stack.emplace_back(Pending{piece, std::nullopt, component});
            part.piece.type = elementType(module, piece.type, index);
            part.piece.path.push_back(index);
            part.piece.isFirstOfDeclared = isStruct || (piece.isFirstOfDeclared && index == 0);
            if (!isStruct) continue;
            const auto stated = [&, owner = piece.type](spv::Decoration kind) {
                return view::Decoration{module, findMemberDecoration(module, owner, index, kind)};
            };
            part.piece.declared = part.piece.type;
            part.piece.name += (piece.name.empty() ? "" : ".") + memberName(module, piece.type, index);
            part.piece.isPerPrimitive |= bool(stated(spv::Decoration::PerPrimitiveEXT));
            if (const auto link = stated(spv::Decoration::Location)) part.location = link.value();
            const auto link = stated(spv::Decoration::Component);
            part.component = link ? link.value() : 0;
        }
    }
}

/// Narrows the variable's pieces index by index, for as long as those are constants.
VaryingAccess Varyings::describeAccess(Id inst, Id variable, std::span<const Id> indices) const {
    VaryingAccess access{.inst = inst, .variable = variable, .pieces = piecesOf(variable)};
    if (hasVertexIndex.contains(variable)) {
        if (indices.empty()) return access;
        indices = indices.subspan(1);
    }
    for (size_t step = 0; step < indices.size() && !access.pieces.empty(); ++step) {
        const auto index = constantIndex(module, indices[step]);
        if (!index) return access;
        if (step == access.pieces.front().path.size()) {
            if (*index < 0 || *index >= access.pieces.front().components) return access;
            access.component = static_cast<uint32_t>(*index);
            access.depth = step;
            return access;
        }
        const std::span<const VaryingPiece> chosen = std::ranges::equal_range(
            access.pieces, *index, {}, [&](const VaryingPiece& piece) { return int64_t{piece.path[step]}; });
        if (chosen.empty()) return access;
        access.pieces = chosen;
    }
    access.depth = indices.size();
    return access;
}

} // namespace muster::analysis
