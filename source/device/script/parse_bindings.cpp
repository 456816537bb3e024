#include "device/script/parser.hpp"

#include <algorithm>

namespace muster::device {
namespace {

constexpr std::pair<std::string_view, VkDescriptorType> descriptorTypes[] = {
    {"uniform", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
    {"storage", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {"uniform_dynamic", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC},
    {"storage_dynamic", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC},
    {"uniform_texel_buffer", VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
    {"storage_texel_buffer", VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
    {"storage_image", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
    {"sampled_image", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
    {"combined_image_sampler", VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
};

uint32_t parseMipLevel(Parser& parser, uint32_t buffer) {
    const uint32_t levels = std::min(parser.script.buffers[buffer].mipLevels, 16U);
    return parser.lexer.integer("a mip level of this image", 0, levels - 1);
}

/// The uses of a buffer that take no descriptor.
bool parseFixedRole(Parser& parser, Pipeline& pipeline, uint32_t buffer) {
    Lexer& lexer = parser.lexer;
    if (lexer.accept("push_constant")) {
        pipeline.pushConstants = buffer;
    } else if (lexer.accept("depth_stencil")) {
        graphicsOf(parser, pipeline).depthStencil = buffer;
    } else if (lexer.accept("resolve")) {
        graphicsOf(parser, pipeline).resolves.push_back(buffer);
    } else if (lexer.accept("color")) {
        GraphicsState& state = graphicsOf(parser, pipeline);
        lexer.expect("LOCATION");
        const uint32_t location = lexer.integer("a location", 0, 31);
        state.colors[location] = {buffer, lexer.accept("BASE_MIP_LEVEL") ? parseMipLevel(parser, buffer) : 0};
    } else {
        return false;
    }
    return true;
}

VkDescriptorType parseDescriptorType(Lexer& lexer) {
    for (const auto& [keyword, type] : descriptorTypes)
        if (lexer.accept(keyword)) return type;
    lexer.unexpected();
}

void parseBindingOptions(Parser& parser, Binding& binding) {
    Lexer& lexer = parser.lexer;
    const Role role = roleOf(binding.type);
    while (!lexer.atEndOfLine()) {
        if (role.isImage && lexer.accept("BASE_MIP_LEVEL")) {
            binding.mipLevel = parseMipLevel(parser, binding.descriptors[0].resource);
        } else if (role.isDynamic && lexer.accept("OFFSET")) {
            for (Descriptor& each : binding.descriptors)
                each.dynamicOffset = lexer.integer("an offset for each buffer");
        } else if (role.isBlock && lexer.accept("DESCRIPTOR_OFFSET")) {
            for (Descriptor& each : binding.descriptors) each.offset = lexer.integer("an offset for each buffer");
        } else if (role.isBlock && lexer.accept("DESCRIPTOR_RANGE")) {
            for (Descriptor& each : binding.descriptors)
                each.range = lexer.accept("-1") ? VK_WHOLE_SIZE : lexer.integer("a range for each buffer", 1);
        } else if (role.isImage || role.isBlock) {
            lexer.unexpected();
        } else {
            lexer.endLine();
        }
    }
}

} // namespace

Role roleOf(VkDescriptorType type) {
    switch (type) {
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE: return {.usage = VK_IMAGE_USAGE_SAMPLED_BIT, .isImage = true};
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
        return {.usage = VK_IMAGE_USAGE_STORAGE_BIT, .isImage = true, .isWritten = true};
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
        return {.usage = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT, .isTexelBuffer = true};
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return {.usage = VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT, .isTexelBuffer = true, .isWritten = true};
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
        return {.usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
                .isBlock = true,
                .isDynamic = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC};
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        return {.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                .isBlock = true,
                .isDynamic = type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC,
                .isWritten = true};
    default: return {};
    }
}

std::string_view descriptorTypeName(VkDescriptorType type) {
    for (const auto& [keyword, each] : descriptorTypes)
        if (each == type) return keyword;
    return "sampler";
}

void Pipeline::bind(Binding binding) {
    const auto place = [](const Binding& each) { return std::pair(each.set, each.binding); };
    const auto next = std::partition_point(bindings.begin(), bindings.end(),
                                           [&](const Binding& each) { return place(each) < place(binding); });
    if (next != bindings.end() && place(*next) == place(binding))
        *next = std::move(binding);
    else
        bindings.insert(next, std::move(binding));
}

std::vector<BufferUse> Pipeline::uses() const {
    std::vector<BufferUse> all;
    for (const Binding& binding : bindings)
        if (binding.type != VK_DESCRIPTOR_TYPE_SAMPLER)
            for (const Descriptor& descriptor : binding.descriptors)
                all.push_back({descriptor.resource, binding.line, roleOf(binding.type)});
    if (!graphics) return all;
    const auto attach = [&](uint32_t buffer, VkFlags usage) {
        all.push_back({buffer, line, {.usage = usage, .isImage = true, .isWritten = true}});
    };
    for (const auto& [location, color] : graphics->colors) attach(color.buffer, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    for (const uint32_t resolve : graphics->resolves) attach(resolve, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    if (graphics->depthStencil) attach(*graphics->depthStencil, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    for (const auto& [location, input] : graphics->vertexInputs)
        all.push_back({input.buffer, line, {.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT}});
    if (graphics->indices) all.push_back({*graphics->indices, line, {.usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT}});
    return all;
}

void parseBind(Parser& parser, Pipeline& pipeline) {
    Lexer& lexer = parser.lexer;
    Binding binding{.line = lexer.line(), .type = VK_DESCRIPTOR_TYPE_SAMPLER};
    const size_t form = lexer.oneOf({"BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY"});
    const bool ofSamplers = form >= 2;
    const bool isArray = form % 2 == 1;
    do {
        binding.descriptors.push_back({(ofSamplers ? parser.samplers : parser.buffers).use(lexer)});
    } while (isArray && !lexer.atEndOfLine() && lexer.peek() != (ofSamplers ? "DESCRIPTOR_SET" : "AS"));

    if (!ofSamplers && lexer.peek() != "KERNEL") {
        lexer.expect("AS");
        if (!isArray && parseFixedRole(parser, pipeline, binding.descriptors[0].resource)) return;
        binding.type = parseDescriptorType(lexer);
    }
    if (lexer.peek() == "KERNEL") lexer.unsupported("KERNEL (OpenCL)", "bind by DESCRIPTOR_SET and BINDING");
    if (binding.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
        lexer.expect("SAMPLER");
        binding.sampler = parser.samplers.use(lexer);
    }
    lexer.expect("DESCRIPTOR_SET");
    binding.set = lexer.integer("a descriptor set", 0, 255);
    lexer.expect("BINDING");
    binding.binding = lexer.integer("a binding", 0, 65535);
    parseBindingOptions(parser, binding);
    pipeline.bind(std::move(binding));
}

} // namespace muster::device
