#include "passes/analysis/interface/locations.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <utility>

namespace muster {
namespace {

/// A location holds 128 bits of a vector, and nothing of the next one.
uint32_t countLocations(const Module& module, const Layout& layout, Id type) {
    constexpr uint64_t beyondAnyDevice = 1U << 20;
    uint64_t total = 0;
    for (std::vector<std::pair<Id, uint64_t>> stack{{type, 1}}; !stack.empty() && total < beyondAnyDevice;) {
        const auto [top, times] = stack.back();
        stack.pop_back();
        if (const view::StructType structure{module, top}) {
            for (const Id member : structure.members())
                if (layout.size(member) != 0) stack.emplace_back(member, times);
        } else if (view::ArrayType{module, top} || view::MatrixType{module, top}) {
            const uint64_t length = std::clamp<uint64_t>(layout.count(top).value_or(1), 1, beyondAnyDevice);
            stack.emplace_back(elementType(module, top), std::min(times * length, beyondAnyDevice));
        } else {
            total += layout.size(top) > 16 ? 2 * times : times;
        }
    }
    return static_cast<uint32_t>(total);
}

} // namespace

bool isPerPatch(const Module& module, const InterfaceVariable& variable) {
    return hasDecoration(module, variable.variable, spv::Decoration::Patch) ||
           findMemberDecoration(module, variable.element, 0, spv::Decoration::Patch) != Id::None;
}

Id typePerVertex(const Module& module, const InterfaceVariable& variable, spv::ExecutionModel model) {
    using enum spv::ExecutionModel;
    const bool isInput = variable.role == VariableRole::Input;
    const bool seesSeveral =
        model == TessellationControl ||
        (isInput ? model == TessellationEvaluation || model == Geometry : model == MeshEXT || model == MeshNV) ||
        hasDecoration(module, variable.variable, spv::Decoration::PerVertexKHR);
    return seesSeveral && variable.isArray() && !isPerPatch(module, variable) ? elementType(module, variable.type)
                                                                              : variable.type;
}

std::vector<LocationRange> locationsOf(const Module& module, const Layout& layout, const InterfaceVariable& variable,
                                       spv::ExecutionModel model) {
    if (!variable.location) return {};
    const Id type = typePerVertex(module, variable, model);
    const view::StructType block{module, type};
    if (!block || !hasDecoration(module, type, spv::Decoration::Block))
        return {{type, std::nullopt, *variable.location, countLocations(module, layout, type), variable.component}};

    std::vector<LocationRange> ranges;
    uint32_t next = *variable.location;
    for (uint32_t member = 0; member < block.members().size(); ++member) {
        const auto stated = [&](spv::Decoration kind, uint32_t otherwise) {
            const view::Decoration link{module, findMemberDecoration(module, type, member, kind)};
            return link ? link.value() : otherwise;
        };
        ranges.push_back({block.member(member), member, stated(spv::Decoration::Location, next),
                          countLocations(module, layout, block.member(member)), stated(spv::Decoration::Component, 0)});
        next = ranges.back().first + ranges.back().count;
    }
    return ranges;
}

} // namespace muster
