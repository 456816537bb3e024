#pragma once

#include <muster/muster.hpp>

#include <array>
#include <bit>
#include <string_view>

namespace muster {

/// A stage's name in reports, and in the names of its copies of functions.
constexpr std::string_view identifierOf(Stage stage) {
    constexpr std::array byBit{"vertex",
                               "tessellationControl",
                               "tessellationEvaluation",
                               "geometry",
                               "fragment",
                               "compute",
                               "task",
                               "mesh",
                               "rayGeneration",
                               "anyHit",
                               "closestHit",
                               "miss",
                               "intersection",
                               "callable"};
    const auto bit = static_cast<size_t>(std::countr_zero(static_cast<uint32_t>(stage)));
    return bit < byBit.size() ? byBit[bit] : "unknown";
}

} // namespace muster
