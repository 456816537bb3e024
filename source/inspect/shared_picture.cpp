#include "inspect/shared_picture.hpp"

#include "ir/location.hpp"
#include "support/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

namespace muster::inspection {
namespace {

using races::Touch;

constexpr std::array touchStyles{"reads", "atomics", "writes", "collisions"};

/// A larger variable or workgroup shares each cell between several elements or invocations.
constexpr uint32_t mostColumns = 128;
constexpr uint32_t mostRows = 64;

std::string touchGrid(const races::SharedVariable& variable, uint32_t invocations, std::span<const Touch> touches) {
    const uint64_t scalars = (variable.end - variable.begin) / variable.scalarBytes;
    const uint64_t columns = std::min<uint64_t>(scalars, mostColumns);
    const uint64_t rows = std::min(invocations, mostRows);
    std::vector<std::optional<Touch::Kind>> cells(columns * rows);
    for (const Touch& touch : touches) {
        const uint64_t column = (touch.offset - variable.begin) / variable.scalarBytes * columns / scalars;
        std::optional<Touch::Kind>& cell = cells[touch.invocation * rows / invocations * columns + column];
        cell = std::max(cell.value_or(touch.kind), touch.kind);
    }
    std::array<std::string, touchStyles.size()> paths;
    for (uint64_t row = 0; row < rows; ++row) {
        for (uint64_t first = 0, end = 0; first < columns; first = end) {
            const std::optional<Touch::Kind> kind = cells[row * columns + first];
            while (end < columns && cells[row * columns + end] == kind) ++end;
            if (kind) paths[*kind] += fmt::format("M{0} {1}H{2}v1H{0}z", first, row, end);
        }
    }
    std::string grid =
        fmt::format("<div><svg viewBox=\"0 0 {} {}\" preserveAspectRatio=\"none\" width=\"{}\" height=\"128\" "
                    "role=\"img\" aria-label=\"{}\">",
                    columns, rows, std::clamp<uint64_t>(16 * columns, 48, 256), escapeMarkup(variable.name));
    for (size_t kind = 0; kind < paths.size(); ++kind)
        if (!paths[kind].empty()) grid += fmt::format("<path class=\"{}\" d=\"{}\"/>", touchStyles[kind], paths[kind]);
    return grid + fmt::format("</svg><p><span>{}</span> <span>{}</span></p></div>", escapeMarkup(variable.first),
                              scalars > 1 ? escapeMarkup(variable.last) : "");
}

std::string nameOfBound(const Module& module, Id barrier, const char* otherwise) {
    if (barrier == Id::None) return otherwise;
    const Location at = locate(module, barrier);
    return at.line != 0 ? fmt::format("line {}", at.line) : fmt::format("word {}", at.wordOffset);
}

} // namespace

std::string sharedMemoryPicture(const Module& module, const races::TracedRun& run) {
    if (run.stretches.empty()) return "";
    std::string html = fmt::format(
        "<h3>Shared memory <span class=\"dim\">between barriers</span></h3>\n<p class=\"dim\">One run of the first "
        "workgroup{}{}. Elements go from left to right, and invocations 0 to {} from top to bottom.{}</p>\n<p>",
        run.inputs.empty() ? "" : ", ", escapeMarkup(run.inputs), run.invocations - 1,
        run.isCut ? " Only the first stretches are shown." : "");
    for (const char* style : touchStyles) html += fmt::format("<span class=\"key {0}\"></span>{0} ", style);
    html += "</p>\n<div class=\"stretches\">\n";
    for (const races::Stretch& stretch : run.stretches) {
        html += fmt::format("<figure{}><figcaption>from {} to {}", stretch.collision.empty() ? "" : " class=\"racing\"",
                            nameOfBound(module, stretch.after, "the start"),
                            nameOfBound(module, stretch.before, "the end"));
        if (stretch.repeats > 1) html += fmt::format(" <span class=\"dim\">{} times</span>", stretch.repeats);
        if (!stretch.collision.empty()) html += fmt::format("<b>{}</b>", escapeMarkup(stretch.collision));
        html += "</figcaption>";
        for (const auto& [variable, touches] : stretch.touches)
            html += touchGrid(run.variables.at(variable), run.invocations, touches);
        html += "</figure>\n";
    }
    return html + "</div>\n";
}

} // namespace muster::inspection
