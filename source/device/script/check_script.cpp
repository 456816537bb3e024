#include "device/script/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace muster::device {
namespace {

bool isDepthOrStencil(const DataType& type) { return type.channel('D') || type.channel('S'); }

struct ScriptChecker {
    const Script& script;
    uint32_t line = 0;

    void require(bool holds, const Buffer& buffer, std::string_view fault, std::string_view fix) const {
        if (!holds) refuseScript(script.path, line, fmt::format("'{}' {}", buffer.name, fault), std::string(fix));
    }

    const Buffer& sized(uint32_t index) const {
        const Buffer& buffer = script.buffers[index];
        require(!buffer.bytes.empty(), buffer, "is empty", "give it data or a size, or bind it as an attachment");
        return buffer;
    }

    const Buffer& readable(uint32_t index) const {
        const Buffer& buffer = sized(index);
        require(buffer.samples == 1, buffer, "is multisampled, and can't be read back", "use a resolve target");
        return buffer;
    }

    void check(const BufferUse& use) {
        line = use.line;
        const Buffer& buffer = sized(use.buffer);
        if (!use.role.isImage && !use.role.isTexelBuffer) return;
        require(buffer.type.format != VK_FORMAT_UNDEFINED && buffer.type.size == buffer.type.unpaddedSize, buffer,
                "has a type that is no image format", "use a FORMAT, or a type without padding such as vec4<float>");
        const VkExtent3D extent = buffer.imageExtent();
        require(buffer.mipLevels <= uint32_t(std::bit_width(std::max({extent.width, extent.height, extent.depth}))),
                buffer, "is too small for its mip levels", "lower MIP_LEVELS");
    }

    void check(const Binding& binding) {
        line = binding.line;
        const Role role = roleOf(binding.type);
        if (!role.isBlock && !role.isImage) return;
        for (const Descriptor& descriptor : binding.descriptors) {
            const Buffer& buffer = script.buffers[descriptor.resource];
            const size_t range = descriptor.range == VK_WHOLE_SIZE ? 1 : descriptor.range;
            require(descriptor.offset + descriptor.dynamicOffset + range <= buffer.bytes.size(), buffer,
                    "ends before this range does", "lower the offset or the range");
            require(binding.mipLevel < buffer.mipLevels, buffer, "lacks this mip level", "raise its MIP_LEVELS");
        }
    }

    void checkAttachments(const GraphicsState& state) const {
        const uint32_t samples = script.buffers[state.colors.begin()->second.buffer].samples;
        const auto checkOne = [&](uint32_t index, bool forDepth) {
            const Buffer& buffer = script.buffers[index];
            require(isDepthOrStencil(buffer.type) == forDepth, buffer, "has the wrong format for its attachment",
                    forDepth ? "use one such as D32_SFLOAT" : "use one such as R8G8B8A8_UNORM");
            require(buffer.samples == samples, buffer, "has other SAMPLES than the first color attachment",
                    "give all attachments the same");
        };
        for (const auto& [location, color] : state.colors) checkOne(color.buffer, false);
        if (state.depthStencil) checkOne(*state.depthStencil, true);
        auto color = state.colors.begin();
        for (const uint32_t resolve : state.resolves) {
            const Buffer& buffer = script.buffers[resolve];
            require(samples > 1 && buffer.samples == 1 && color != state.colors.end() &&
                        script.buffers[color->second.buffer].type.format == buffer.type.format,
                    buffer, "has nothing to resolve",
                    "give it one sample, and a multisampled color attachment of the same format");
            ++color;
        }
    }

    void check(const Pipeline& pipeline) {
        for (const BufferUse& use : pipeline.uses()) check(use);
        for (const Binding& binding : pipeline.bindings) check(binding);
        line = pipeline.line;
        if (pipeline.pushConstants) sized(*pipeline.pushConstants);
        if (!pipeline.has(pipeline.graphics ? Stage::Vertex : Stage::Compute))
            refuseScript(script.path, line,
                         fmt::format("this pipeline has no {} shader", pipeline.graphics ? "vertex" : "compute"),
                         "ATTACH one");
        if (pipeline.has(Stage::TessellationControl) != pipeline.has(Stage::TessellationEvaluation))
            refuseScript(script.path, line, "this pipeline has only one of the two tessellation shaders",
                         "ATTACH both");
        if (pipeline.graphics) checkAttachments(*pipeline.graphics);
    }

    void checkAlike(const Buffer& a, const Buffer& b) const {
        require(a.type.size == b.type.size && a.type.values == b.type.values, a,
                fmt::format("holds {}, but '{}' holds {}", a.type.name, b.name, b.type.name), "give both one type");
        require(a.bytes.size() == b.bytes.size(), a,
                fmt::format("has {} elements, but '{}' has {}", a.elementCount(), b.name, b.elementCount()),
                "give both one size");
        require(!a.extent || !b.extent || a.extent->width == b.extent->width, a,
                fmt::format("has another width than '{}'", b.name), "give both one size");
    }

    void operator()(const Copy& copy) const { checkAlike(readable(copy.from), readable(copy.to)); }

    void operator()(const ExpectValues& expect) const {
        const Buffer& buffer = readable(expect.buffer);
        require(expect.firstValue + expect.patterns.size() <= buffer.valueCount(), buffer,
                fmt::format("has {} bytes, and ends before these values do", buffer.bytes.size()),
                "lower IDX, which counts bytes, or make the buffer larger");
    }

    void operator()(const ExpectColor& expect) const {
        const Buffer& buffer = readable(expect.buffer);
        require(buffer.type.channel('R'), buffer, "holds no colors", "compare its values with EQ");
        const VkExtent3D extent = buffer.imageExtent();
        require(uint64_t{expect.x} + expect.width <= extent.width &&
                    uint64_t{expect.y} + expect.height <= extent.height,
                buffer, fmt::format("is {}x{}, and ends before this rectangle does", extent.width, extent.height),
                "lower IDX or SIZE");
    }

    void operator()(const ExpectBuffer& expect) const {
        const Buffer& buffer = readable(expect.buffer);
        checkAlike(buffer, readable(expect.expected));
        if (expect.measure != ExpectBuffer::Measure::HistogramDistance) return;
        for (const Component& component : buffer.type.values)
            require(component.bits == 8 && !component.isSigned(), buffer, "has channels that aren't unsigned bytes",
                    "use R8G8B8A8_UNORM, or RMSE_BUFFER");
    }

    void operator()(const auto& /*alwaysValid*/) const {}
};

} // namespace

void checkScript(const Script& script) {
    ScriptChecker checker{script};
    for (const Pipeline& pipeline : script.pipelines) checker.check(pipeline);
    for (const CommandGroup& group : script.groups) {
        for (const Command& command : group.commands) {
            checker.line = command.line;
            std::visit(checker, command.action);
        }
    }
}

} // namespace muster::device
