#include "ir/markers.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/facts.hpp"
#include "ir/location.hpp"

namespace muster {

void refuseNewerMarkers(const Module& module) {
    for (const Id global : module.children(Id::Globals)) {
        if (module[global].decorations == Id::None) continue;
        const uint32_t id = decorationValue(module, global, spv::Decoration::SpecId).value_or(0);
        if (isMarker(id) && id > static_cast<uint32_t>(Marker::Imported))
            throw Refusal(RuleId::UnsupportedVersion,
                          "specialization constant " + std::to_string(id) + " is a marker of a newer muster",
                          "use that muster, or compile this input again from its source", locate(module, global));
    }
}

std::vector<Id> findMarkers(const Module& module, Marker marker) {
    std::vector<Id> found;
    for (const Id global : module.children(Id::Globals)) {
        if (module[global].decorations != Id::None && has(factsOf(module.op(global)), Fact::SpecConstant) &&
            decorationValue(module, global, spv::Decoration::SpecId) == static_cast<uint32_t>(marker))
            found.push_back(global);
    }
    return found;
}

} // namespace muster
