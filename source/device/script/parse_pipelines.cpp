#include "device/script/parser.hpp"

#include "device/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace muster::device {
namespace {

Specialization parseSpecialization(Lexer& lexer) {
    const uint32_t id = lexer.integer("a constant's id");
    lexer.expect("AS");
    const auto type = shaderTypeNamed(lexer.word("a data type"), BufferLayout::Std430);
    if (!type || type->values.size() != 1)
        lexer.fail("a specialization constant needs a scalar type", "write uint32, int32 or float");
    return {id, type->size, lexer.value(type->values[0])};
}

void parseAttach(Parser& parser, Pipeline& pipeline) {
    Lexer& lexer = parser.lexer;
    AttachedShader attached{.shader = parser.shaders.use(lexer), .line = lexer.line()};
    attached.stage = parser.script.shaders[attached.shader].source.stage;
    while (!lexer.atEndOfLine()) {
        if (lexer.accept("TYPE"))
            attached.stage = parseStage(lexer);
        else if (lexer.accept("ENTRY_POINT"))
            attached.entry = lexer.word("an entry point's name");
        else if (lexer.accept("SPECIALIZE"))
            attached.specializations.push_back(parseSpecialization(lexer));
        else
            lexer.unexpected();
    }
    if (attached.stage == Stage::Unknown) lexer.fail("a multi shader needs a stage here", "add TYPE and ENTRY_POINT");
    if ((attached.stage == Stage::Compute) == pipeline.graphics.has_value())
        lexer.fail("this shader's stage doesn't belong in this pipeline",
                   "attach compute shaders to compute pipelines, and the others to graphics pipelines");
    std::erase_if(pipeline.shaders, [&](const AttachedShader& other) { return other.stage == attached.stage; });
    pipeline.shaders.push_back(std::move(attached));
}

void parseSubgroup(Parser& parser, Pipeline& pipeline) {
    Lexer& lexer = parser.lexer;
    const uint32_t shader = parser.shaders.use(lexer);
    const auto attached = std::find_if(pipeline.shaders.begin(), pipeline.shaders.end(),
                                       [&](const AttachedShader& each) { return each.shader == shader; });
    if (attached == pipeline.shaders.end()) lexer.fail("this shader isn't in this pipeline", "ATTACH it first");
    SubgroupControl& control = attached->subgroup;
    const auto parseFlag = [&](VkPipelineShaderStageCreateFlags flag, const char* feature) {
        control.flags &= ~flag;
        if (!lexer.onOrOff()) return;
        control.flags |= flag;
        parser.need(feature);
    };
    for (const uint32_t line = lexer.line(); lexer.inBlock("SUBGROUP", line);) {
        if (lexer.accept("FULLY_POPULATED")) {
            parseFlag(VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT, "computeFullSubgroups");
        } else if (lexer.accept("VARYING_SIZE")) {
            parseFlag(VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT, "subgroupSizeControl");
        } else {
            lexer.expect("REQUIRED_SIZE");
            parser.need("subgroupSizeControl");
            using enum SubgroupControl::Size;
            control.size = lexer.accept("MIN") ? Min : lexer.accept("MAX") ? Max : Exact;
            if (control.size != Exact) continue;
            control.exactSize = lexer.integer("a subgroup size", 1, 128);
            if (!std::has_single_bit(control.exactSize))
                lexer.fail("this is not a valid subgroup size", "use a power of two, MIN or MAX");
        }
    }
}

float parseLabelled(Lexer& lexer, std::string_view label) {
    lexer.expect(label);
    return lexer.single("a number");
}

VkCompareOp parseCompareOp(Lexer& lexer) { return lexer.enumerant<VkCompareOp>("VK_COMPARE_OP_"); }

void parseDepth(Parser& parser, GraphicsState& state) {
    Lexer& lexer = parser.lexer;
    auto& raster = state.rasterization;
    for (const uint32_t line = lexer.line(); lexer.inBlock("DEPTH", line);) {
        if (lexer.accept("TEST")) {
            state.tests.depthTestEnable = lexer.onOrOff();
        } else if (lexer.accept("WRITE")) {
            state.tests.depthWriteEnable = lexer.onOrOff();
        } else if (lexer.accept("COMPARE_OP")) {
            state.tests.depthCompareOp = parseCompareOp(lexer);
        } else if (lexer.accept("CLAMP")) {
            raster.depthClampEnable = lexer.onOrOff();
            if (raster.depthClampEnable) parser.need("depthClamp");
        } else if (lexer.accept("BOUNDS")) {
            // AmberScript sets the bounds, but has no way to turn their test on.
            state.tests.minDepthBounds = parseLabelled(lexer, "min");
            state.tests.maxDepthBounds = parseLabelled(lexer, "max");
        } else {
            lexer.expect("BIAS");
            raster.depthBiasEnable = true;
            raster.depthBiasConstantFactor = parseLabelled(lexer, "constant");
            raster.depthBiasClamp = parseLabelled(lexer, "clamp");
            raster.depthBiasSlopeFactor = parseLabelled(lexer, "slope");
            if (raster.depthBiasClamp != 0) parser.need("depthBiasClamp");
        }
    }
}

void parseStencil(Parser& parser, GraphicsState& state) {
    Lexer& lexer = parser.lexer;
    const size_t faces = lexer.oneOf({"front", "back", "front_and_back"});
    const auto set = [&]<class Value>(Value VkStencilOpState::* field, Value value) {
        if (faces != 1) state.tests.front.*field = value;
        if (faces != 0) state.tests.back.*field = value;
    };
    const auto operation = [&] { return lexer.enumerant<VkStencilOp>("VK_STENCIL_OP_"); };
    const auto byte = [&] { return lexer.integer("a stencil value", 0, 255); };
    for (const uint32_t line = lexer.line(); lexer.inBlock("STENCIL", line);) {
        if (lexer.accept("TEST"))
            state.tests.stencilTestEnable = lexer.onOrOff();
        else if (lexer.accept("FAIL_OP"))
            set(&VkStencilOpState::failOp, operation());
        else if (lexer.accept("PASS_OP"))
            set(&VkStencilOpState::passOp, operation());
        else if (lexer.accept("DEPTH_FAIL_OP"))
            set(&VkStencilOpState::depthFailOp, operation());
        else if (lexer.accept("COMPARE_OP"))
            set(&VkStencilOpState::compareOp, parseCompareOp(lexer));
        else if (lexer.accept("COMPARE_MASK"))
            set(&VkStencilOpState::compareMask, byte());
        else if (lexer.accept("WRITE_MASK"))
            set(&VkStencilOpState::writeMask, byte());
        else if (lexer.accept("REFERENCE"))
            set(&VkStencilOpState::reference, byte());
        else
            lexer.unexpected();
    }
}

void parseBlend(Parser& parser, GraphicsState& state) {
    Lexer& lexer = parser.lexer;
    const auto factor = [&] {
        const auto value = lexer.enumerant<VkBlendFactor>("VK_BLEND_FACTOR_");
        if (value >= VK_BLEND_FACTOR_SRC1_COLOR) parser.need("dualSrcBlend");
        return value;
    };
    const auto operation = [&] {
        const auto value = lexer.enumerant<VkBlendOp>("VK_BLEND_OP_");
        if (value > VK_BLEND_OP_MAX) parser.need(VK_EXT_BLEND_OPERATION_ADVANCED_EXTENSION_NAME);
        return value;
    };
    auto& blend = state.blend;
    blend.blendEnable = true;
    for (const uint32_t line = lexer.line(); lexer.inBlock("BLEND", line);) {
        if (lexer.accept("SRC_COLOR_FACTOR"))
            blend.srcColorBlendFactor = factor();
        else if (lexer.accept("DST_COLOR_FACTOR"))
            blend.dstColorBlendFactor = factor();
        else if (lexer.accept("COLOR_OP"))
            blend.colorBlendOp = operation();
        else if (lexer.accept("SRC_ALPHA_FACTOR"))
            blend.srcAlphaBlendFactor = factor();
        else if (lexer.accept("DST_ALPHA_FACTOR"))
            blend.dstAlphaBlendFactor = factor();
        else if (lexer.accept("ALPHA_OP"))
            blend.alphaBlendOp = operation();
        else
            lexer.unexpected();
    }
}

void parseViewport(Parser& parser, GraphicsState& state) {
    Lexer& lexer = parser.lexer;
    VkViewport viewport{.x = lexer.single("a position"), .y = lexer.single("a position"), .maxDepth = 1};
    viewport.width = parseLabelled(lexer, "SIZE");
    viewport.height = lexer.single("a height");
    while (!lexer.atEndOfLine()) {
        float& depth = lexer.oneOf({"MIN_DEPTH", "MAX_DEPTH"}) == 0 ? viewport.minDepth : viewport.maxDepth;
        depth = lexer.single("a depth");
    }
    state.viewport = viewport;
}

void parsePolygonMode(Parser& parser, GraphicsState& state) {
    state.rasterization.polygonMode = parser.lexer.enumerant<VkPolygonMode>("VK_POLYGON_MODE_");
    if (state.rasterization.polygonMode != VK_POLYGON_MODE_FILL) parser.need("fillModeNonSolid");
}

void parsePatchControlPoints(Parser& parser, GraphicsState& state) {
    state.patchControlPoints = parser.lexer.integer("a number of control points", 1);
}

void parseVertexData(Parser& parser, GraphicsState& state) {
    Lexer& lexer = parser.lexer;
    VertexInput input{.buffer = parser.buffers.use(lexer)};
    DataType type = parser.script.buffers[input.buffer].type;
    lexer.expect("LOCATION");
    const uint32_t location = lexer.integer("a location");
    while (!lexer.atEndOfLine()) {
        if (lexer.accept("RATE"))
            input.rate = lexer.enumerant<VkVertexInputRate>("VK_VERTEX_INPUT_RATE_");
        else if (lexer.accept("FORMAT"))
            type = parseFormat(lexer);
        else if (lexer.accept("OFFSET"))
            input.offset = lexer.integer("an offset");
        else if (lexer.accept("STRIDE"))
            input.stride = lexer.integer("a stride", 1);
        else
            lexer.unexpected();
    }
    if (type.format == VK_FORMAT_UNDEFINED)
        lexer.fail(fmt::format("'{}' is not a type for a vertex attribute", type.name), "add a FORMAT");
    input.format = type.format;
    input.formatSize = type.unpaddedSize;
    if (input.stride == 0) input.stride = type.size;
    state.vertexInputs[location] = input;
}

void parseIndexData(Parser& parser, GraphicsState& state) {
    state.indices = parser.buffers.use(parser.lexer);
    const DataType& type = parser.script.buffers[*state.indices].type;
    if (type.values.size() != 1 || !type.values[0].isInteger() || type.size > 4)
        parser.lexer.fail(fmt::format("'{}' is not a type for indices", type.name), "use uint8, uint16 or uint32");
    if (type.size == 1) parser.need("indexTypeUint8");
}

constexpr std::pair<std::string_view, void (*)(Parser&, GraphicsState&)> graphicsSettings[] = {
    {"BLEND", parseBlend},
    {"DEPTH", parseDepth},
    {"INDEX_DATA", parseIndexData},
    {"PATCH_CONTROL_POINTS", parsePatchControlPoints},
    {"POLYGON_MODE", parsePolygonMode},
    {"STENCIL", parseStencil},
    {"VERTEX_DATA", parseVertexData},
    {"VIEWPORT", parseViewport},
};

void parseSetting(Parser& parser, Pipeline& pipeline) {
    Lexer& lexer = parser.lexer;
    if (lexer.accept("ATTACH")) return parseAttach(parser, pipeline);
    if (lexer.accept("BIND")) return parseBind(parser, pipeline);
    if (lexer.accept("SUBGROUP")) return parseSubgroup(parser, pipeline);
    if (lexer.accept("FRAMEBUFFER_SIZE")) {
        // Many scripts give their compute pipelines one too.
        const VkExtent2D size{lexer.integer("a width", 1, 1 << 16), lexer.integer("a height", 1, 1 << 16)};
        if (pipeline.graphics) pipeline.graphics->size = size;
        return;
    }
    for (const auto& [keyword, parse] : graphicsSettings)
        if (lexer.accept(keyword)) return parse(parser, graphicsOf(parser, pipeline));
    const std::string_view word = lexer.peek();
    if (word == "SHADER_OPTIMIZATION") lexer.unsupported(word, "remove it, and pick muster's own level with -O");
    if (word == "COMPILE_OPTIONS" || word == "SET") lexer.unsupported(fmt::format("{} (OpenCL)", word), "remove it");
    lexer.unexpected();
}

/// An attachment gets its size from its pipelines, which must agree.
void sizeAttachment(Parser& parser, const Pipeline& pipeline, Attachment attachment) {
    Buffer& buffer = parser.script.buffers[attachment.buffer];
    const VkExtent2D size = pipeline.graphics->size;
    const VkExtent3D extent{size.width << attachment.mipLevel, size.height << attachment.mipLevel, 1};
    const auto [sizedBy, isFirst] = parser.sizedByPipeline.try_emplace(attachment.buffer, pipeline.line);
    if (!isFirst && (buffer.extent->width != extent.width || buffer.extent->height != extent.height))
        refuseScript(parser.script.path, pipeline.line,
                     fmt::format("this pipeline makes '{}' {}x{}, but the one on line {} makes it {}x{}", buffer.name,
                                 extent.width, extent.height, sizedBy->second, buffer.extent->width,
                                 buffer.extent->height),
                     "give both the same FRAMEBUFFER_SIZE");
    buffer.imageType = VK_IMAGE_TYPE_2D;
    parser.resize(buffer, extent);
}

void parsePipelineBody(Parser& parser, Pipeline pipeline) {
    Lexer& lexer = parser.lexer;
    lexer.endLine();
    while (lexer.inBlock("PIPELINE", pipeline.line)) {
        parseSetting(parser, pipeline);
        lexer.endLine();
    }
    if (const auto& state = pipeline.graphics) {
        for (const auto& [location, color] : state->colors) sizeAttachment(parser, pipeline, color);
        for (const uint32_t resolve : state->resolves) sizeAttachment(parser, pipeline, {resolve});
        if (state->depthStencil) sizeAttachment(parser, pipeline, {*state->depthStencil});
    }
    parser.script.pipelines.push_back(std::move(pipeline));
}

} // namespace

uint32_t SubgroupControl::sizeAmong(uint32_t least, uint32_t most, uint32_t chosen) const {
    const uint32_t wanted = size == Size::Min   ? least
                            : size == Size::Max ? most
                            : size == Size::Any ? chosen
                                                : exactSize;
    if (wanted < least || wanted > most)
        throw Unsupported(fmt::format("subgroups of {} (it has {} to {})", wanted, least, most));
    return wanted;
}

void SubgroupControl::requireFull(uint64_t workgroupWidth, uint32_t subgroupSize) const {
    if (wantsFull() && workgroupWidth % subgroupSize != 0)
        throw Unsupported(fmt::format("full subgroups in a workgroup that is {} wide (its own have {})", workgroupWidth,
                                      subgroupSize));
}

GraphicsState& graphicsOf(const Parser& parser, Pipeline& pipeline) {
    if (!pipeline.graphics)
        parser.lexer.fail(fmt::format("this is for graphics pipelines, but '{}' is a compute pipeline", pipeline.name),
                          "remove it, or use a graphics pipeline");
    return *pipeline.graphics;
}

void parsePipeline(Parser& parser) {
    Lexer& lexer = parser.lexer;
    if (lexer.peek() == "raytracing" || lexer.peek() == "ray_tracing")
        lexer.unsupported("ray tracing pipelines", "use compute and graphics pipelines");
    Pipeline pipeline{.line = lexer.line()};
    if (lexer.oneOf({"compute", "graphics"}) == 1) pipeline.graphics.emplace();
    pipeline.name = parser.pipelines.declare(lexer);
    parsePipelineBody(parser, std::move(pipeline));
}

void parseDerivedPipeline(Parser& parser) {
    Lexer& lexer = parser.lexer;
    std::string name = parser.pipelines.declare(lexer);
    lexer.expect("FROM");
    const uint32_t parent = parser.pipelines.use(lexer);
    if (parent == parser.script.pipelines.size()) lexer.fail("a pipeline can't derive from itself", "name another");
    Pipeline pipeline = parser.script.pipelines[parent];
    pipeline.name = std::move(name);
    pipeline.line = lexer.line();
    parsePipelineBody(parser, std::move(pipeline));
}

void addDefaultAttachments(Parser& parser) {
    constexpr const char* name = "framebuffer";
    std::optional<uint32_t> buffer = parser.buffers.find(name);
    for (Pipeline& pipeline : parser.script.pipelines) {
        if (!pipeline.graphics || !pipeline.graphics->colors.empty()) continue;
        if (!buffer) {
            buffer = static_cast<uint32_t>(parser.script.buffers.size());
            parser.script.buffers.push_back({name, pipeline.line, *formatNamed("B8G8R8A8_UNORM")});
        }
        pipeline.graphics->colors[0] = {*buffer};
        sizeAttachment(parser, pipeline, {*buffer});
    }
}

} // namespace muster::device
