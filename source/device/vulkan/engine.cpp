#include "device/vulkan/engine.hpp"

#include "device/errors.hpp"
#include "device/vulkan/instance.hpp"
#include "device/vulkan/limits.hpp"

#include <cstring>

namespace muster::device {
namespace {

using Point = std::array<float, 2>;

const std::map<uint32_t, VertexInput> rectangleInputs{
    {0, {.format = VK_FORMAT_R32G32_SFLOAT, .stride = sizeof(Point)}}};

/// A strip for a rectangle and a list for a grid. Scripts count on this order, through gl_VertexIndex and facing.
std::vector<Point> cornersOf(const DrawRectangle& rectangle, VkExtent2D size) {
    const auto [columns, rows] = rectangle.cells.value_or(std::array{1U, 1U});
    const auto corner = [&, across = float(columns), down = float(rows)](uint32_t column, uint32_t row) {
        const auto scaled = [](float pixels, uint32_t whole) { return pixels / float(whole) * 2; };
        return Point{scaled(rectangle.x, size.width) - 1 + scaled(rectangle.width, size.width) / across * float(column),
                     scaled(rectangle.y, size.height) - 1 + scaled(rectangle.height, size.height) / down * float(row)};
    };
    if (!rectangle.cells) return {corner(0, 1), corner(0, 0), corner(1, 1), corner(1, 0)};
    std::vector<Point> points;
    for (uint32_t y = 0; y < rows; ++y)
        for (uint32_t x = 0; x < columns; ++x)
            points.insert(points.end(), {corner(x + 1, y + 1), corner(x, y + 1), corner(x, y), corner(x + 1, y + 1),
                                         corner(x, y), corner(x + 1, y)});
    return points;
}

VkIndexType indexTypeOf(const DataType& type) {
    return type.size == 1 ? VK_INDEX_TYPE_UINT8_EXT : type.size == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32;
}

} // namespace

VulkanEngine::VulkanEngine(Device& device, Script& source, const Stages& shaders, uint32_t chosenSubgroupSize)
    : script(source), stages(shaders), chosenSize(chosenSubgroupSize), objects(device), resources(objects, script),
      prepared(script.pipelines.size()) {
    device.instance.requireNoErrors();
}

uint32_t VulkanEngine::subgroupSize() const {
    return chosenSize != 0 ? chosenSize : objects.device.adapter.subgroups.subgroupSize;
}

VulkanEngine::Prepared& VulkanEngine::prepare(uint32_t pipeline) {
    Prepared& parts = prepared[pipeline];
    if (parts.stages) return parts;
    const Pipeline& source = script.pipelines[pipeline];
    requirePipelineWithinLimits(objects.device.adapter, script, source, stages[pipeline]);
    parts.uses = source.uses();
    resources.prepare(parts.uses);
    parts.descriptors.emplace(objects, resources, script, source);
    if (source.graphics) parts.target.emplace(objects, resources, script, *source.graphics);
    parts.stages.emplace(objects, source, stages[pipeline], chosenSize);
    return parts;
}

VulkanEngine::Recorder VulkanEngine::recorderFor(uint32_t pipeline, const Dispatch& dispatch, Objects& /*scratch*/) {
    const auto& counts = dispatch.workgroups;
    for (size_t axis = 0; axis < 3; ++axis)
        requireWithinLimit(counts[axis], objects.device.adapter.properties.limits.maxComputeWorkGroupCount[axis],
                           "maxComputeWorkGroupCount");
    Prepared& parts = prepared[pipeline];
    if (!parts.compute) parts.compute = createComputePipeline(objects, *parts.stages, parts.descriptors->layout);
    return [&parts, counts](VkCommandBuffer commands) {
        vk().CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, parts.compute);
        parts.descriptors->recordBinding(commands);
        vk().CmdDispatch(commands, counts[0], counts[1], counts[2]);
    };
}

VulkanEngine::Recorder VulkanEngine::drawing(uint32_t pipeline, VkPrimitiveTopology topology, bool ofRectangle,
                                             Recorder draw) {
    Prepared& parts = prepared[pipeline];
    VkPipeline& handle = parts.graphics[{topology, ofRectangle}];
    if (!handle)
        handle = createGraphicsPipeline(objects, *parts.stages, parts.descriptors->layout, *parts.target, topology,
                                        ofRectangle ? rectangleInputs : parts.target->state.vertexInputs);
    return [&parts, handle, record = std::move(draw)](VkCommandBuffer commands) {
        parts.target->recordBegin(commands);
        vk().CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, handle);
        parts.descriptors->recordBinding(commands);
        record(commands);
        vk().CmdEndRenderPass(commands);
    };
}

VulkanEngine::Recorder VulkanEngine::recorderFor(uint32_t pipeline, const DrawRectangle& rectangle, Objects& scratch) {
    const Pipeline& source = script.pipelines[pipeline];
    const std::vector<Point> points = cornersOf(rectangle, source.graphics->size);
    const MappedBuffer vertices = scratch.hostBuffer(std::span(points).size_bytes(), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    std::memcpy(vertices.bytes.data(), points.data(), vertices.bytes.size());
    auto topology = rectangle.cells ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    if (source.has(Stage::TessellationControl)) topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    return drawing(pipeline, topology, true, [vertices, count = countOf(points)](VkCommandBuffer commands) {
        const VkDeviceSize offset = 0;
        vk().CmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &offset);
        vk().CmdDraw(commands, count, 1, 0, 0);
    });
}

VulkanEngine::Recorder VulkanEngine::recorderFor(uint32_t pipeline, const DrawArray& draw, Objects& /*scratch*/) {
    const GraphicsState& state = *script.pipelines[pipeline].graphics;
    for (size_t at = draw.first; draw.indexed && at < size_t{draw.first} + draw.count; ++at)
        requireWithinLimit(script.buffers[*state.indices].value(at),
                           objects.device.adapter.properties.limits.maxDrawIndexedIndexValue,
                           "maxDrawIndexedIndexValue");
    return drawing(pipeline, draw.topology, false, [this, &state, draw](VkCommandBuffer commands) {
        uint32_t binding = 0;
        for (const auto& [location, input] : state.vertexInputs) {
            VkBuffer buffer = resources.buffer(input.buffer);
            const VkDeviceSize offset = input.offset;
            vk().CmdBindVertexBuffers(commands, binding++, 1, &buffer, &offset);
        }
        if (!draw.indexed)
            return vk().CmdDraw(commands, draw.count, draw.instanceCount, draw.first, draw.firstInstance);
        vk().CmdBindIndexBuffer(commands, resources.buffer(*state.indices), 0,
                                indexTypeOf(script.buffers[*state.indices].type));
        vk().CmdDrawIndexed(commands, draw.count, draw.instanceCount, draw.first, 0, draw.firstInstance);
    });
}

std::vector<double> VulkanEngine::submit(std::span<const BufferUse> uses, const Recorder& work, uint32_t timings) {
    const Adapter& adapter = objects.device.adapter;
    Objects scratch(objects.device);
    VkQueryPool clock = VK_NULL_HANDLE;
    std::vector<uint64_t> ticks(size_t{timings} * 2);
    if (timings != 0) {
        if (adapter.queue.timestampValidBits == 0) throw Unsupported("timestamps");
        const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                         .queryCount = countOf(ticks)};
        clock = scratch.make(vk().CreateQueryPool, vk().DestroyQueryPool, info, "create a query pool");
    }
    const auto record = [&](VkCommandBuffer commands) {
        if (clock) vk().CmdResetQueryPool(commands, clock, 0, countOf(ticks));
        for (uint32_t round = 0; round < std::max(timings, 1U); ++round) {
            resources.recordUpload(commands, uses);
            waitForEarlierCommands(commands);
            if (clock) vk().CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock, round * 2);
            work(commands);
            if (clock) vk().CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock, round * 2 + 1);
            waitForEarlierCommands(commands);
        }
        resources.recordDownload(commands, uses);
    };
    objects.device.submit(record, script.timeoutMilliseconds);
    resources.finishDownload(uses);

    std::vector<double> nanoseconds(timings);
    if (clock)
        require(vk().GetQueryPoolResults(objects.device.handle, clock, 0, countOf(ticks), std::span(ticks).size_bytes(),
                                         ticks.data(), sizeof ticks[0],
                                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "read timestamps");
    for (size_t round = 0; round < timings; ++round) {
        const uint64_t validBits = ~uint64_t{0} >> (64 - adapter.queue.timestampValidBits);
        nanoseconds[round] = static_cast<double>((ticks[round * 2 + 1] - ticks[round * 2]) & validBits) *
                             adapter.properties.limits.timestampPeriod;
    }
    return nanoseconds;
}

RunReport VulkanEngine::run(const Run& command, uint32_t /*line*/) {
    const Prepared& parts = prepare(command.pipeline);
    Objects scratch(objects.device);
    const Recorder work =
        std::visit([&](const auto& kind) { return recorderFor(command.pipeline, kind, scratch); }, command.work);
    return {submit(parts.uses, work, command.timings)};
}

void VulkanEngine::clear(uint32_t pipeline) {
    const Prepared& parts = prepare(pipeline);
    const auto work = [&](VkCommandBuffer commands) {
        parts.target->recordBegin(commands);
        parts.target->recordClear(commands, parts.clearValues);
        vk().CmdEndRenderPass(commands);
    };
    submit(parts.uses, work, 0);
}

void VulkanEngine::set(const SetClearValue& values) {
    SetClearValue& current = prepared[values.pipeline].clearValues;
    if (values.color) current.color = values.color;
    if (values.depth) current.depth = values.depth;
    if (values.stencil) current.stencil = values.stencil;
}

} // namespace muster::device
