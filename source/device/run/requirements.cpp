// What shaders need from their pipelines and from the device.
#include "device/errors.hpp"
#include "device/run/executor.hpp"
#include "device/run/reflection.hpp"
#include "device/script/lexer.hpp"
#include "device/vulkan/instance.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace muster::device {
namespace {

/// By SPIR-V's minor version.
constexpr std::string_view spirvVersionNeeds[] = {
    "VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_1", "VK_VERSION_1_2 VK_KHR_spirv_1_4",
    "VK_VERSION_1_2", "VK_VERSION_1_3",
};

void forEachShader(const Script& script, const Modules& modules,
                   const std::function<void(const Pipeline&, const AttachedShader&, const Reflection&)>& visit) {
    for (size_t pipeline = 0; pipeline < modules.size(); ++pipeline) {
        for (size_t index = 0; index < modules[pipeline].size(); ++index) {
            const AttachedShader& attached = script.pipelines[pipeline].shaders[index];
            visit(script.pipelines[pipeline], attached,
                  reflect(modules[pipeline][index], attached.stage, attached.entry));
        }
    }
}

bool serves(VkDescriptorType bound, VkDescriptorType used) {
    if (roleOf(bound).isBlock) return roleOf(used).isBlock && roleOf(bound).usage == roleOf(used).usage;
    return bound == used || (bound == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
                             (used == VK_DESCRIPTOR_TYPE_SAMPLER || used == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE));
}

void checkBinding(const Script& script, const Pipeline& pipeline, const std::string& shader, const UsedBinding& used) {
    const auto bound = std::find_if(pipeline.bindings.begin(), pipeline.bindings.end(), [&](const Binding& each) {
        return each.set == used.set && each.binding == used.binding;
    });
    const std::string place = fmt::format("DESCRIPTOR_SET {} BINDING {}", used.set, used.binding);
    if (!used.type)
        refuseScript(script.path, pipeline.line, fmt::format("a script can't bind what '{}' has at {}", shader, place),
                     "use buffers, images and samplers");
    const std::string_view type = descriptorTypeName(*used.type);
    if (bound == pipeline.bindings.end())
        refuseScript(script.path, pipeline.line, fmt::format("'{}' uses {}, but nothing is bound there", shader, place),
                     fmt::format("BIND something there as {}", type));
    if (!serves(bound->type, *used.type))
        refuseScript(
            script.path, bound->line,
            fmt::format("this is bound as {}, but '{}' uses it as {}", descriptorTypeName(bound->type), shader, type),
            fmt::format("bind it as {}", type));
    if (bound->descriptors.size() < used.count)
        refuseScript(script.path, bound->line, fmt::format("'{}' has an array of {} here", shader, used.count),
                     "bind as many, with BUFFER_ARRAY or SAMPLER_ARRAY");
}

} // namespace

void checkInterfaces(const Script& script, const Modules& modules) {
    std::set<const Pipeline*> running;
    for (const CommandGroup& group : script.groups)
        for (const Command& command : group.commands)
            if (const Run* run = std::get_if<Run>(&command.action)) running.insert(&script.pipelines[run->pipeline]);

    forEachShader(script, modules,
                  [&](const Pipeline& pipeline, const AttachedShader& attached, const Reflection& needs) {
                      const std::string& name = script.shaders[attached.shader].name;
                      if (!needs.hasEntryPoint)
                          refuseScript(script.path, attached.line,
                                       fmt::format("'{}' has no entry point '{}' for this stage", name, attached.entry),
                                       "name one with ENTRY_POINT, or correct the shader's stage");
                      if (!running.contains(&pipeline)) return;
                      if (needs.usesPushConstants && !pipeline.pushConstants)
                          refuseScript(script.path, pipeline.line,
                                       fmt::format("'{}' uses push constants, but none are bound", name),
                                       "BIND a buffer AS push_constant");
                      for (const UsedBinding& used : needs.bindings) checkBinding(script, pipeline, name, used);
                  });
}

Device& openDeviceFor(const Script& script, const Modules& modules, const DeviceOptions& options) {
    Instance& instance = Instance::get(options.validation);
    const Adapter& adapter = instance.select(options.selector);
    Extras extras;
    std::set<std::string> lacking;
    for (const Requirement& each : script.requirements)
        if (!(each.ofInstance ? Instance::hasExtension(each.name) : adapter.enable(each.name, extras)))
            lacking.insert(each.name);

    const auto needAnyOf = [&](std::string_view ways, std::string_view purpose) {
        const auto names = split(ways, ' ');
        if (lacking.contains(std::string(names[0]))) return;
        if (std::none_of(names.begin(), names.end(),
                         [&](std::string_view name) { return adapter.enable(name, extras); }))
            lacking.insert(fmt::format("{} (for {})", names[0].substr(names[0].find('.') + 1), purpose));
    };
    forEachShader(script, modules, [&](const Pipeline&, const AttachedShader&, const Reflection& needs) {
        if (needs.minorVersion < std::size(spirvVersionNeeds))
            needAnyOf(spirvVersionNeeds[needs.minorVersion], fmt::format("SPIR-V 1.{}", needs.minorVersion));
        for (const registry::SpirvNeed& need : registry::spirvCapabilities)
            if (std::count(needs.capabilities.begin(), needs.capabilities.end(), need.capability))
                needAnyOf(need.anyOf, fmt::format("the capability {}", need.name));
        for (const registry::SpirvNeed& need : registry::spirvExtensions)
            if (std::count(needs.extensions.begin(), needs.extensions.end(), need.name))
                needAnyOf(need.anyOf, need.name);
    });
    if (!lacking.empty()) throw Unsupported(fmt::to_string(fmt::join(lacking, ", ")));
    return instance.open(adapter, extras);
}

} // namespace muster::device
