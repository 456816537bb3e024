#include "device/run/check_bindings.hpp"

#include "device/script/lexer.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/locations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

namespace muster::device {
namespace {

bool serves(VkDescriptorType bound, VkDescriptorType used) {
    if (roleOf(bound).isBlock) return roleOf(used).isBlock && roleOf(bound).usage == roleOf(used).usage;
    return bound == used || (bound == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
                             (used == VK_DESCRIPTOR_TYPE_SAMPLER || used == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE));
}

/// Finds the bytes that each block must have, whatever the shader's input is. Vulkan allows a buffer that is shorter
/// than its block, if the shader stays inside. So a computed index counts as 0. So does any index into a runtime array,
/// since the shader may have asked for its length, except in the code that every invocation starts with.
class BlockNeeds {
public:
    explicit BlockNeeds(const CompiledStage& compiled) : stage(compiled), module(*compiled.module) {
        for (const InterfaceVariable& each : stage.variables)
            if (each.descriptor == DescriptorKind::UniformBuffer || each.descriptor == DescriptorKind::StorageBuffer)
                pointers[each.variable] = {each.variable, {each.type}, each.isArray()};
        const Id start = module.entryBlock(entryFunction(module, stage.entryPoint));
        stage.forEachInstruction([&](Id inst) {
            if (const view::AccessChain chain{module, inst}) follow(chain, module.parent(inst) == start);
            if (const view::Load load{module, inst}) access(load.pointer());
            if (const view::Store store{module, inst}) access(store.pointer());
            if (const view::Atomic atomic{module, inst}) access(atomic.pointer());
        });
    }

    /// The farthest part that is accessed in each descriptor of a variable, by the descriptor's index.
    std::map<uint64_t, Layout::Part> of(Id variable) const { return farthest.get(variable); }

private:
    struct Pointer {
        Id variable = Id::None;
        Layout::Part part{};
        bool isAtDescriptors = false;
        uint64_t descriptor = 0;
    };

    void follow(view::AccessChain chain, bool isUnconditional) {
        Pointer pointer = pointers.get(chain.base());
        if (pointer.variable == Id::None) return;
        for (const Id index : chain.indices()) {
            const std::optional<uint64_t> number = constantBits(module, index);
            const std::optional<uint64_t> length = stage.layout.count(pointer.part.type);
            if (pointer.isAtDescriptors) {
                if (!number) return;
                pointer = {pointer.variable, {elementType(module, pointer.part.type)}, false, *number};
            } else {
                const bool counts = number && (length ? *number < *length : isUnconditional);
                pointer.part = stage.layout.part(pointer.part, counts ? *number : 0);
            }
        }
        pointers[chain.id] = pointer;
    }

    void access(Id id) {
        const Pointer& pointer = pointers.get(id);
        if (pointer.variable == Id::None || pointer.isAtDescriptors) return;
        const auto end = [&](const Layout::Part& part) { return part.offset + stage.layout.extent(part); };
        Layout::Part& known = farthest[pointer.variable].try_emplace(pointer.descriptor, pointer.part).first->second;
        if (end(pointer.part) > end(known)) known = pointer.part;
    }

    const CompiledStage& stage;
    const Module& module;
    IdMap<Pointer> pointers;
    IdMap<std::map<uint64_t, Layout::Part>> farthest;
};

struct StageChecker {
    const Script& script;
    const Pipeline& pipeline;
    const AttachedShader& attached;
    const CompiledStage& stage;
    const std::string& name = script.shaders[attached.shader].name;

    [[noreturn]] void refuse(uint32_t line, std::string message, std::string fix) const {
        refuseScript(script.path, line, std::move(message), std::move(fix));
    }

    void checkEntryPoint() const {
        if (stage.entryPoint == Id::None)
            refuse(attached.line, fmt::format("'{}' has no entry point '{}' for this stage", name, attached.entry),
                   "name one with ENTRY_POINT, or correct the shader's stage");
    }

    void checkResources() const {
        checkSpecializations();
        const BlockNeeds needs(stage);
        for (const InterfaceVariable& used : stage.variables) {
            if (used.role == VariableRole::PushConstants) checkPushConstants(used);
            if (used.role != VariableRole::Descriptor) continue;
            const Binding& bound = checkDescriptor(used);
            if (const view::ImageType image = view::imageTypeIn(*stage.module, used.element))
                for (const Descriptor& each : bound.descriptors)
                    checkImage(image, bound, script.buffers[each.resource]);
            if (script.asksForRobustBuffers()) continue;
            for (const auto& [element, part] : needs.of(used.variable))
                if (element < bound.descriptors.size()) checkLength(used, bound, bound.descriptors[element], part);
        }
    }

    void checkSpecializations() const {
        for (const Id global : stage.module->children(Id::Globals)) {
            const auto id = decorationValue(*stage.module, global, spv::Decoration::SpecId);
            for (const Specialization& given : attached.specializations) {
                if (id != given.id) continue;
                if (const uint64_t bytes = stage.layout.size(stage.module->type(global)); given.size < bytes)
                    refuse(attached.line,
                           fmt::format("this gives specialization constant {} {} bytes, but it has {} in '{}'", *id,
                                       given.size, bytes, name),
                           "SPECIALIZE it AS the type that the shader declares");
            }
        }
    }

    void checkPushConstants(const InterfaceVariable& used) const {
        if (!pipeline.pushConstants)
            refuse(pipeline.line, fmt::format("'{}' uses push constants, but none are bound", name),
                   "BIND a buffer AS push_constant");
        const Buffer& buffer = script.buffers[*pipeline.pushConstants];
        if (const uint64_t bytes = stage.layout.extent({used.type}); buffer.bytes.size() < bytes)
            refuse(pipeline.line,
                   fmt::format("'{}' has {} bytes of push constants, but '{}' holds only {}", name, bytes, buffer.name,
                               buffer.bytes.size()),
                   fmt::format("give '{}' the whole block", buffer.name));
    }

    const Binding& checkDescriptor(const InterfaceVariable& used) const {
        const std::string place = fmt::format("DESCRIPTOR_SET {} BINDING {}", used.set, used.binding.value_or(0));
        if (!used.descriptor || *used.descriptor > DescriptorKind::StorageBuffer)
            refuse(pipeline.line, fmt::format("a script can't bind what '{}' has at {}", name, place),
                   "use buffers, images and samplers");
        const auto type = static_cast<VkDescriptorType>(*used.descriptor);
        const auto bound = std::ranges::find_if(pipeline.bindings, [&](const Binding& each) {
            return each.set == used.set && each.binding == used.binding.value_or(0);
        });
        if (bound == pipeline.bindings.end())
            refuse(pipeline.line, fmt::format("'{}' uses {}, but nothing is bound there", name, place),
                   fmt::format("BIND something there as {}", descriptorTypeName(type)));
        if (!serves(bound->type, type))
            refuse(bound->line,
                   fmt::format("this is bound as {}, but '{}' uses it as {}", descriptorTypeName(bound->type), name,
                               descriptorTypeName(type)),
                   fmt::format("bind it as {}", descriptorTypeName(type)));
        const uint64_t count = used.isArray() ? stage.layout.count(used.type).value_or(1) : 1;
        if (bound->descriptors.size() < count)
            refuse(bound->line, fmt::format("'{}' has an array of {} here", name, count),
                   "bind as many, with BUFFER_ARRAY or SAMPLER_ARRAY");
        return *bound;
    }

    void checkImage(view::ImageType image, const Binding& bound, const Buffer& buffer) const {
        const auto require = [&](bool holds, const char* what, const char* fix) {
            if (!holds) refuse(bound.line, fmt::format("'{}' and '{}' differ in {}", buffer.name, name, what), fix);
        };
        // The first three of spv::Dim and of VkImageType are the same.
        require(image.dim() == spv::Dim::Buffer || (!image.isArrayed() && static_cast<uint32_t>(image.dim()) ==
                                                                              static_cast<uint32_t>(buffer.imageType)),
                "the dimensions of this image",
                "give it the DIM that the shader has; scripts have no cubes and no layers");
        require(image.isMultisampled() == (buffer.samples > 1), "whether this image is multisampled",
                "give it SAMPLES if and only if the shader's type has them");
        const Component& channel = buffer.type.channel('D') ? *buffer.type.channel('D') : buffer.type.channels.at(0);
        require(channel.isInteger() == bool(view::IntType{*stage.module, image.sampledType()}),
                "whether its texels are integers", "use a UINT or SINT format with integer images, and with no others");
    }

    void checkLength(const InterfaceVariable& used, const Binding& bound, const Descriptor& descriptor,
                     const Layout::Part& farthest) const {
        const Buffer& buffer = script.buffers[descriptor.resource];
        const uint64_t end = farthest.offset + stage.layout.extent(farthest);
        if (end <= descriptor.bytesIn(buffer)) return;
        const std::string member = stage.layout.describe({used.element}, end - 1);
        refuse(bound.line,
               fmt::format("'{}' uses '{}', which ends at byte {}, but only {} bytes of '{}' are bound", name,
                           member.substr(member.empty() ? 0 : 1), end, descriptor.bytesIn(buffer), buffer.name),
               "make the buffer or its range longer");
    }

    void checkVertexInputs(const Run& command, uint32_t line) const {
        const bool isRectangle = std::holds_alternative<DrawRectangle>(command.work);
        for (const InterfaceVariable& used : stage.variables) {
            if (used.role != VariableRole::Input) continue;
            for (const LocationRange& range : locationsOf(*stage.module, stage.layout, used, stage.model)) {
                // The second half of a wide vector takes a location, but no data of its own.
                const bool isWide = stage.layout.alignment(range.type) == 8;
                for (uint32_t at = range.first; at < range.first + (isWide ? 1 : range.count); ++at)
                    if (isRectangle ? at != 0 : !pipeline.graphics->vertexInputs.contains(at))
                        refuse(line, fmt::format("'{}' reads vertex data at location {}, but there is none", name, at),
                               isRectangle ? "a rectangle has only positions, at location 0: use DRAW_ARRAY"
                                           : "give the pipeline VERTEX_DATA for that location");
            }
        }
    }
};

} // namespace

void checkBindings(const Script& script, const Stages& stages) {
    const auto checkerOf = [&](size_t pipeline, size_t index) {
        const Pipeline& source = script.pipelines[pipeline];
        return StageChecker{script, source, source.shaders[index], stages[pipeline][index]};
    };
    for (size_t pipeline = 0; pipeline < stages.size(); ++pipeline)
        for (size_t index = 0; index < stages[pipeline].size(); ++index) checkerOf(pipeline, index).checkEntryPoint();

    std::set<uint32_t> checked;
    for (const CommandGroup& group : script.groups) {
        for (const Command& command : group.commands) {
            const Run* run = std::get_if<Run>(&command.action);
            if (!run) continue;
            const bool isNew = checked.insert(run->pipeline).second;
            for (size_t index = 0; index < stages[run->pipeline].size(); ++index) {
                const StageChecker checker = checkerOf(run->pipeline, index);
                if (isNew) checker.checkResources();
                if (checker.attached.stage == Stage::Vertex) checker.checkVertexInputs(*run, command.line);
            }
        }
    }
}

void checkIndices(const Script& script, const Run& command, uint32_t line) {
    const auto* draw = std::get_if<DrawArray>(&command.work);
    if (!draw || !draw->indexed || script.asksForRobustBuffers()) return;
    const GraphicsState& state = *script.pipelines[command.pipeline].graphics;
    const Buffer& indices = script.buffers[*state.indices];
    for (const auto& [location, input] : state.vertexInputs) {
        if (input.rate != VK_VERTEX_INPUT_RATE_VERTEX) continue;
        const size_t vertices = input.itemsIn(script.buffers[input.buffer]);
        for (size_t at = draw->first; at < size_t{draw->first} + draw->count; ++at)
            if (indices.value(at) >= vertices)
                refuseScript(script.path, line,
                             fmt::format("'{}' holds the index {}, but location {} has only {} vertices", indices.name,
                                         indices.value(at), location, vertices),
                             "add vertex data, or lower the index");
    }
}

} // namespace muster::device
