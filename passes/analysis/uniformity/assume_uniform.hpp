// `assumeUniform(x)` is stored as `OpSelect marker zero x`. The marker is a boolean specialization constant that is
// false by default, or a vector of it.
#pragma once

#include "ir/decorations.hpp"
#include "ir/markers.hpp"
#include "ir/views.hpp"

#include <algorithm>

namespace muster {

/// The `x` of such a selection; None for any other instruction.
inline Id assertedValue(const Module& module, Id inst) {
    const view::Select select{module, inst};
    if (!select) return Id::None;
    const view::CompositeConstruct vector{module, select.condition()};
    const Id marker = vector ? vector.parts().front() : select.condition();
    if (module.op(marker) != OpSpecConstantFalse ||
        decorationValue(module, marker, spv::Decoration::SpecId) != static_cast<uint32_t>(Marker::AssumeUniform))
        return Id::None;
    const auto isSame = [&](Id part) { return part == marker; };
    return !vector || std::all_of(vector.parts().begin(), vector.parts().end(), isSame) ? select.ifFalse() : Id::None;
}

} // namespace muster
