#include "inspect/call_picture.hpp"

#include "diagnostics/text.hpp"
#include "support/markup.hpp"

#include <fmt/ranges.h>

namespace muster::inspection {

std::string callPicture(std::span<const CallNode> nodes) {
    constexpr size_t characterWidth = 8, padding = 10, gap = 44, height = 38, pitch = 46;
    struct Box {
        size_t column = 0, row = 0;
        std::string detail;
    };
    std::vector<Box> boxes(nodes.size());
    std::vector<size_t> widths, rows;
    for (size_t i = 0; i < nodes.size(); ++i) {
        Box& box = boxes[i];
        for (const uint32_t callee : nodes[i].callees)
            boxes[callee].column = std::max(boxes[callee].column, box.column + 1);
        widths.resize(std::max(widths.size(), box.column + 1));
        rows.resize(widths.size());
        box.row = rows[box.column]++;
        box.detail =
            fmt::format("{}{}", nodes[i].isClone ? "clone: " : "", fmt::join(stageNames(nodes[i].stages), ", "));
        const size_t characters = std::max(nodes[i].name.size(), box.detail.size());
        widths[box.column] = std::max(widths[box.column], characters * characterWidth + 2 * padding);
    }
    std::vector<size_t> lefts{1};
    for (const size_t width : widths) lefts.push_back(lefts.back() + width + gap);
    const auto top = [&](const Box& box) { return box.row * pitch + 1; };

    std::string edges, shapes;
    for (size_t i = 0; i < nodes.size(); ++i) {
        const Box& box = boxes[i];
        const size_t left = lefts[box.column];
        for (const uint32_t callee : nodes[i].callees) {
            const size_t x = lefts[boxes[callee].column];
            const size_t y = top(boxes[callee]) + height / 2;
            edges += fmt::format("<path d=\"M{} {}c{} 0 {} {} {} {}\"/>\n", left + widths[box.column],
                                 top(box) + height / 2, gap / 2, x - left - widths[box.column] - gap / 2,
                                 static_cast<ptrdiff_t>(y - top(box) - height / 2), x - left - widths[box.column],
                                 static_cast<ptrdiff_t>(y - top(box) - height / 2));
        }
        shapes += fmt::format("<g class=\"{}\" transform=\"translate({} {})\"><title>{}</title>"
                              "<rect width=\"{}\" height=\"{}\" rx=\"5\"/><text x=\"{}\" y=\"16\">{}</text>"
                              "<text class=\"dim\" x=\"{}\" y=\"31\">{}</text></g>\n",
                              nodes[i].isClone   ? "clone"
                              : nodes[i].isEntry ? "entry"
                                                 : "shared",
                              left, top(box), escapeMarkup(describe(nodes[i].location)), widths[box.column], height,
                              padding, escapeMarkup(nodes[i].name), padding, box.detail);
    }
    return fmt::format("<svg role=\"img\" aria-label=\"call graph\" width=\"{}\" height=\"{}\">\n{}{}</svg>\n",
                       lefts.back(), rows.empty() ? 0 : *std::max_element(rows.begin(), rows.end()) * pitch, edges,
                       shapes);
}

} // namespace muster::inspection
