// An AmberScript as plain data. Its parts refer to each other by their indices in `Script`.
#pragma once

#include "device/script/data_type.hpp"

#include <muster/muster.hpp>

#include <array>
#include <map>
#include <variant>

namespace muster::device {

struct Shader {
    std::string name{};
    uint32_t line = 0;
    Source source{};         ///< Its stage is unknown for a `multi` shader.
    bool isEmbedded = false; ///< The text follows `line` in the script, and the source's path is made up.
    std::string targetEnv{};
};

/// A buffer or an image. Of an image, `bytes` holds the first mip level.
struct Buffer {
    std::string name{};
    uint32_t line = 0;
    DataType type{};
    std::vector<uint8_t> bytes{};
    std::optional<VkExtent3D> extent{}; ///< Set for images and attachments.
    VkImageType imageType = VK_IMAGE_TYPE_2D;
    uint32_t mipLevels = 1;
    uint32_t samples = 1;

    size_t elementCount() const { return bytes.size() / type.size; }
    size_t valueCount() const { return elementCount() * type.values.size(); }
    uint64_t value(size_t index) const { return type.valueAt(index).load(&bytes[type.elementOffset(index)]); }
    VkExtent3D imageExtent() const { return extent.value_or(VkExtent3D{uint32_t(elementCount()), 1, 1}); }
};

struct Sampler {
    std::string name{};
    VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = 1};
};

struct SubgroupControl {
    enum class Size : uint8_t { Any, Min, Max, Exact };
    VkPipelineShaderStageCreateFlags flags = 0;
    Size size = Size::Any;
    uint32_t exactSize = 0;

    bool wantsFull() const { return (flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) != 0; }
    /// The size on a device that has those from `least` to `most`, where `chosen` is for a script that leaves it open.
    /// Throws `Unsupported` if the device lacks it.
    uint32_t sizeAmong(uint32_t least, uint32_t most, uint32_t chosen) const;
    /// Throws `Unsupported` if subgroups must be full, and those of this size can't be.
    void requireFull(uint64_t workgroupWidth, uint32_t subgroupSize) const;
};

struct Specialization {
    uint32_t id = 0;
    uint32_t size = 4;
    uint64_t pattern = 0;
};

struct AttachedShader {
    uint32_t shader = 0;
    uint32_t line = 0;
    Stage stage = Stage::Unknown;
    std::string entry = "main";
    std::vector<Specialization> specializations{};
    SubgroupControl subgroup{};
};

struct Descriptor {
    uint32_t resource = 0; ///< A sampler for a binding of that type, and otherwise a buffer.
    uint32_t dynamicOffset = 0;
    VkDeviceSize offset = 0;
    VkDeviceSize range = VK_WHOLE_SIZE;

    /// What a shader sees of the buffer. A dynamic offset moves the whole range, which must still fit.
    VkDeviceSize bytesIn(const Buffer& buffer) const {
        return range == VK_WHOLE_SIZE ? buffer.bytes.size() - offset - dynamicOffset : range;
    }
};

struct Binding {
    uint32_t line = 0;
    uint32_t set = 0;
    uint32_t binding = 0;
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    std::vector<Descriptor> descriptors{};
    uint32_t sampler = 0; ///< Of a combined image sampler.
    uint32_t mipLevel = 0;
};

/// How a pipeline uses a buffer.
struct Role {
    VkFlags usage = 0; ///< Image or buffer usage bits.
    bool isImage = false;
    bool isTexelBuffer = false;
    bool isBlock = false; ///< A uniform or storage buffer.
    bool isDynamic = false;
    bool isWritten = false;
};

Role roleOf(VkDescriptorType type);
std::string_view descriptorTypeName(VkDescriptorType type);

struct BufferUse {
    uint32_t buffer = 0;
    uint32_t line = 0;
    Role role{};
};

struct Attachment {
    uint32_t buffer = 0;
    uint32_t mipLevel = 0;
};

struct VertexInput {
    uint32_t buffer = 0;
    VkFormat format = VK_FORMAT_UNDEFINED;
    uint32_t formatSize = 0;
    uint32_t offset = 0;
    uint32_t stride = 0;
    VkVertexInputRate rate = VK_VERTEX_INPUT_RATE_VERTEX;

    size_t itemsIn(const Buffer& data) const {
        const size_t firstEnd = size_t{offset} + formatSize;
        return data.bytes.size() < firstEnd ? 0 : (data.bytes.size() - firstEnd) / stride + 1;
    }
};

struct GraphicsState {
    VkExtent2D size{250, 250};
    std::optional<VkViewport> viewport{};
    std::map<uint32_t, Attachment> colors{}; ///< By location.
    std::optional<uint32_t> depthStencil{};
    std::vector<uint32_t> resolves{};               ///< For the multisampled colors, in order.
    std::map<uint32_t, VertexInput> vertexInputs{}; ///< By location.
    std::optional<uint32_t> indices{};
    uint32_t patchControlPoints = 3;
    VkPipelineRasterizationStateCreateInfo rasterization{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineDepthStencilStateCreateInfo tests{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthCompareOp = VK_COMPARE_OP_ALWAYS,
        .front = {.compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = ~0U, .writeMask = ~0U},
        .back = {.compareOp = VK_COMPARE_OP_ALWAYS, .compareMask = ~0U, .writeMask = ~0U}};
    VkPipelineColorBlendAttachmentState blend{
        .srcColorBlendFactor = VK_BLEND_FACTOR_ONE, .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE, .colorWriteMask = 0xf};

    VkViewport viewportOrWhole() const {
        return viewport.value_or(VkViewport{0, 0, float(size.width), float(size.height), 0, 1});
    }
};

struct Pipeline {
    std::string name{};
    uint32_t line = 0;
    std::vector<AttachedShader> shaders{};
    std::vector<Binding> bindings{}; ///< Sorted by set and binding.
    std::optional<uint32_t> pushConstants{};
    std::optional<GraphicsState> graphics{}; ///< Nothing for a compute pipeline.

    /// Replaces what was bound at the same place.
    void bind(Binding binding);
    /// Every buffer that must be on the device; push constants needn't be.
    std::vector<BufferUse> uses() const;
    bool has(Stage stage) const {
        for (const AttachedShader& attached : shaders)
            if (attached.stage == stage) return true;
        return false;
    }
};

struct Dispatch {
    std::array<uint32_t, 3> workgroups{1, 1, 1};
};

/// DRAW_RECT, or DRAW_GRID if it has cells. In pixels.
struct DrawRectangle {
    float x = 0, y = 0, width = 0, height = 0;
    std::optional<std::array<uint32_t, 2>> cells{};
};

struct DrawArray {
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    bool indexed = false;
    uint32_t first = 0, count = 0, firstInstance = 0, instanceCount = 1;
};

struct Run {
    uint32_t pipeline = 0;
    std::variant<Dispatch, DrawRectangle, DrawArray> work{};
    uint32_t timings = 0; ///< Unless 0, the work is timed this often, each time from the same contents.
};

/// CLEAR_COLOR, CLEAR_DEPTH or CLEAR_STENCIL.
struct SetClearValue {
    uint32_t pipeline = 0;
    std::optional<std::array<uint32_t, 4>> color{};
    std::optional<float> depth{};
    std::optional<uint32_t> stencil{};
};

struct Clear {
    uint32_t pipeline = 0;
};

struct Copy {
    uint32_t from = 0, to = 0;
};

struct Tolerance {
    double amount = 0;
    bool isPercent = false;
};

enum class Comparator : uint8_t { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

/// A tolerance is measured from the number that the script gives, which 16 bits would move too far.
inline Component asExpected(Component component) {
    if (component.isFloat() && component.bits == 16) component.bits = 32;
    return component;
}

struct ExpectValues {
    uint32_t buffer = 0;
    size_t firstValue = 0;
    Comparator comparator = Comparator::Equal;
    std::vector<Tolerance> tolerances{};
    std::vector<uint64_t> patterns{}; ///< Of 16-bit floats as 32-bit ones: see `asExpected`.
};

struct ExpectColor {
    uint32_t buffer = 0;
    uint32_t x = 0, y = 0, width = 0, height = 0;
    std::vector<uint32_t> color{}; ///< RGB or RGBA, from 0 to 255.
    std::vector<Tolerance> tolerances{};
};

struct ExpectBuffer {
    enum class Measure : uint8_t { Equal, RootMeanSquare, HistogramDistance };
    uint32_t buffer = 0, expected = 0;
    Measure measure = Measure::Equal;
    double tolerance = 0;
};

struct Command {
    uint32_t line = 0;
    std::variant<Run, SetClearValue, Clear, Copy, ExpectValues, ExpectColor, ExpectBuffer> action{};
};

/// The commands of a REPEAT, or one command outside any.
struct CommandGroup {
    uint32_t repeats = 1;
    std::vector<Command> commands{};
};

/// A feature, property or extension without which the script is skipped.
struct Requirement {
    std::string name{};
    uint32_t line = 0;
};

struct Script {
    std::string path{};
    std::vector<Requirement> requirements{};
    uint32_t timeoutMilliseconds = 0;                  ///< For each command; 0 for none.
    std::map<std::string, std::string> virtualFiles{}; ///< By canonical path, as if they lay beside the script.
    std::vector<Shader> shaders{};
    std::vector<Buffer> buffers{};
    std::vector<Sampler> samplers{};
    std::vector<Pipeline> pipelines{};
    std::vector<CommandGroup> groups{};
    std::vector<Diagnostic> warnings{};

    /// Whether it requires a feature, with or without the name of its structure, or an extension.
    bool asksFor(std::string_view name) const;
    /// Then it may read and write past the end of a buffer.
    bool asksForRobustBuffers() const { return asksFor("robustBufferAccess") || asksFor("robustBufferAccess2"); }
};

/// Files are found beside `path`. Throws a `Refusal` with the line of the first mistake.
Script parseScript(const std::string& path, std::string_view bytes, size_t maxBufferMiB = 1024);

} // namespace muster::device
