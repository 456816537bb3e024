#include "device/script/parser.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::device {
namespace {

uint32_t parseGraphicsPipeline(Parser& parser) {
    const uint32_t index = parser.pipelines.use(parser.lexer);
    graphicsOf(parser, parser.script.pipelines[index]);
    return index;
}

DrawRectangle parseRectangle(Lexer& lexer, bool isGrid) {
    DrawRectangle rectangle;
    lexer.expect("POS");
    rectangle.x = lexer.single("a position");
    rectangle.y = lexer.single("a position");
    lexer.expect("SIZE");
    rectangle.width = lexer.single("a width");
    rectangle.height = lexer.single("a height");
    if (isGrid) {
        lexer.expect("CELLS");
        rectangle.cells = {lexer.integer("a number of columns", 1, 2048), lexer.integer("a number of rows", 1, 2048)};
    }
    return rectangle;
}

DrawArray parseDrawArray(Parser& parser, const Pipeline& pipeline) {
    Lexer& lexer = parser.lexer;
    const GraphicsState& state = *pipeline.graphics;
    lexer.expect("AS");
    DrawArray draw{.topology = lexer.enumerant<VkPrimitiveTopology>("VK_PRIMITIVE_TOPOLOGY_")};
    if ((draw.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST) != pipeline.has(Stage::TessellationControl))
        lexer.fail("PATCH_LIST and tessellation shaders only go together", "use both or neither");
    std::optional<uint32_t> count;
    while (!lexer.atEndOfLine()) {
        if (lexer.accept("INDEXED"))
            draw.indexed = true;
        else if (lexer.accept("START_IDX"))
            draw.first = lexer.integer("an index");
        else if (lexer.accept("COUNT"))
            count = lexer.integer("a count");
        else if (lexer.accept("START_INSTANCE"))
            draw.firstInstance = lexer.integer("an index");
        else if (lexer.accept("INSTANCE_COUNT"))
            draw.instanceCount = lexer.integer("a count");
        else
            lexer.unexpected();
    }
    if (draw.indexed && !state.indices) lexer.fail("this pipeline has no indices", "give it INDEX_DATA");

    std::optional<size_t> available;
    if (draw.indexed) available = parser.script.buffers[*state.indices].elementCount();
    for (const auto& [location, input] : state.vertexInputs)
        if (!draw.indexed && input.rate == VK_VERTEX_INPUT_RATE_VERTEX)
            available = std::min(available.value_or(SIZE_MAX), input.itemsIn(parser.script.buffers[input.buffer]));
    if (!count && !available) lexer.fail("this pipeline has no vertices to count", "add COUNT, or VERTEX_DATA");
    if (available && size_t{draw.first} + count.value_or(0) > *available)
        lexer.fail(
            fmt::format("this draws past the pipeline's {} {}", *available, draw.indexed ? "indices" : "vertices"),
            "lower START_IDX or COUNT");
    for (const auto& [location, input] : state.vertexInputs)
        if (input.rate == VK_VERTEX_INPUT_RATE_INSTANCE &&
            size_t{draw.firstInstance} + draw.instanceCount > input.itemsIn(parser.script.buffers[input.buffer]))
            lexer.fail(fmt::format("this draws past the instance data at location {}", location),
                       "lower START_INSTANCE or INSTANCE_COUNT");
    draw.count = count ? *count : static_cast<uint32_t>(*available - draw.first);
    return draw;
}

Run parseRun(Parser& parser) {
    Lexer& lexer = parser.lexer;
    Run run;
    run.timings = lexer.accept("TIMED_EXECUTION") ? 1 : 0;
    run.pipeline = parser.pipelines.use(lexer);
    const Pipeline& pipeline = parser.script.pipelines[run.pipeline];
    if (!pipeline.graphics) {
        const char* what = "a number of workgroups for each of x, y and z";
        run.work = Dispatch{{lexer.integer(what), lexer.integer(what), lexer.integer(what)}};
    } else if (lexer.accept("DRAW_ARRAY")) {
        run.work = parseDrawArray(parser, pipeline);
    } else {
        run.work = parseRectangle(lexer, lexer.oneOf({"DRAW_RECT", "DRAW_GRID"}) == 1);
    }
    return run;
}

Copy parseCopy(Parser& parser) {
    Copy copy{.from = parser.buffers.use(parser.lexer)};
    parser.lexer.expect("TO");
    copy.to = parser.buffers.use(parser.lexer);
    if (copy.from == copy.to) parser.lexer.fail("this copies a buffer to itself", "name another buffer");
    const Buffer& from = parser.script.buffers[copy.from];
    Buffer& to = parser.script.buffers[copy.to];
    if (!parser.sizedByPipeline.contains(copy.to)) {
        to.extent = from.extent;
        parser.resize(to, static_cast<double>(from.elementCount()));
    }
    return copy;
}

std::vector<Tolerance> parseTolerances(Lexer& lexer) {
    std::vector<Tolerance> tolerances;
    if (!lexer.accept("TOLERANCE")) return tolerances;
    do {
        tolerances.push_back({lexer.real("a tolerance"), lexer.accept("%")});
    } while (tolerances.size() < 4 && lexer.atNumber());
    return tolerances;
}

uint32_t parseColorValue(Lexer& lexer) { return lexer.integer("a color value", 0, 255); }

ExpectColor parseExpectColor(Lexer& lexer, uint32_t buffer, uint32_t x) {
    ExpectColor expect{.buffer = buffer, .x = x, .y = lexer.integer("a position")};
    lexer.expect("SIZE");
    expect.width = lexer.integer("a width", 1);
    expect.height = lexer.integer("a height", 1);
    expect.color.resize(3 + lexer.oneOf({"EQ_RGB", "EQ_RGBA"}));
    for (uint32_t& value : expect.color) value = parseColorValue(lexer);
    expect.tolerances = parseTolerances(lexer);
    return expect;
}

ExpectValues parseExpectValues(Parser& parser, uint32_t buffer, uint32_t byteOffset) {
    Lexer& lexer = parser.lexer;
    const DataType& type = parser.script.buffers[buffer].type;
    const auto first = std::find_if(type.values.begin(), type.values.end(), [&](const Component& component) {
        return component.bitOffset == byteOffset % type.size * 8;
    });
    if (first == type.values.end() && byteOffset % type.size != 0)
        lexer.fail(fmt::format("no value starts at byte {}", byteOffset),
                   fmt::format("IDX counts bytes: give a multiple of {}", type.size));
    ExpectValues expect{.buffer = buffer, .firstValue = byteOffset / type.size * type.values.size()};
    if (first != type.values.end()) expect.firstValue += first - type.values.begin();
    expect.tolerances = parseTolerances(lexer);
    expect.comparator = static_cast<Comparator>(lexer.oneOf({"EQ", "NE", "LT", "LE", "GT", "GE"}));
    if (!expect.tolerances.empty() && expect.comparator != Comparator::Equal)
        lexer.fail("TOLERANCE only goes with EQ", "remove it");
    do {
        expect.patterns.push_back(lexer.value(asExpected(type.valueAt(expect.firstValue + expect.patterns.size()))));
    } while (!lexer.atEndOfLine());
    return expect;
}

decltype(Command::action) parseExpect(Parser& parser) {
    Lexer& lexer = parser.lexer;
    const uint32_t buffer = parser.buffers.use(lexer);
    if (lexer.accept("IDX")) {
        const uint32_t index = lexer.integer("an offset in bytes, or a position");
        if (lexer.atNumber()) return parseExpectColor(lexer, buffer, index);
        return parseExpectValues(parser, buffer, index);
    }
    ExpectBuffer expect{.buffer = buffer};
    expect.measure =
        static_cast<ExpectBuffer::Measure>(lexer.oneOf({"EQ_BUFFER", "RMSE_BUFFER", "EQ_HISTOGRAM_EMD_BUFFER"}));
    expect.expected = parser.buffers.use(lexer);
    if (expect.measure != ExpectBuffer::Measure::Equal) {
        lexer.expect("TOLERANCE");
        expect.tolerance = lexer.real("a tolerance");
    }
    return expect;
}

} // namespace

std::optional<Command> parseCommand(Parser& parser) {
    Lexer& lexer = parser.lexer;
    const uint32_t line = lexer.line();
    if (lexer.accept("RUN")) return Command{line, parseRun(parser)};
    if (lexer.accept("EXPECT")) return Command{line, parseExpect(parser)};
    if (lexer.accept("COPY")) return Command{line, parseCopy(parser)};
    if (lexer.accept("CLEAR")) return Command{line, Clear{parseGraphicsPipeline(parser)}};
    SetClearValue clear;
    if (lexer.accept("CLEAR_COLOR")) {
        clear.pipeline = parseGraphicsPipeline(parser);
        for (uint32_t& value : clear.color.emplace()) value = parseColorValue(lexer);
    } else if (lexer.accept("CLEAR_DEPTH")) {
        clear = {.pipeline = parseGraphicsPipeline(parser), .depth = lexer.single("a depth")};
    } else if (lexer.accept("CLEAR_STENCIL")) {
        clear = {.pipeline = parseGraphicsPipeline(parser), .stencil = lexer.integer("a stencil value", 0, 255)};
    } else {
        return std::nullopt;
    }
    return Command{line, clear};
}

} // namespace muster::device
