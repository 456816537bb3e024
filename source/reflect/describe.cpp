#include "reflect/describe.hpp"

#include "ir/decorations.hpp"
#include "ir/reader.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/interface/locations.hpp"
#include "passes/execute/spec_constant_values.hpp"
#include "reflect/needs.hpp"
#include "reflect/types.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace muster::reflection {
namespace {

/// The x of "VK_VERSION_1_x"; nothing for any other way to meet a need.
std::optional<uint32_t> vulkanMinorOf(std::string_view way) {
    if (!way.starts_with("VK_VERSION_1_")) return std::nullopt;
    return static_cast<uint32_t>(way.back() - '0');
}

/// Picks one way to meet each need: the version if that is enough, else a feature, else an extension.
void addVulkanNeeds(const std::vector<Need>& needs, Requirements& result) {
    std::set<std::string> features;
    std::set<std::string> extensions;
    for (const Need& need : needs) {
        const std::vector<std::string_view> ways = split(need.anyOf, ' ');
        if (const auto minor = vulkanMinorOf(ways[0]); minor && (ways.size() == 1 || &need == needs.data()))
            result.vulkanMinor = std::max(result.vulkanMinor, *minor);
    }
    for (const Need& need : needs) {
        const std::vector<std::string_view> ways = split(need.anyOf, ' ');
        if (std::ranges::count(ways, "VK_VERSION_1_0") != 0) continue;
        result.vulkan.push_back({need.purpose, {ways.begin(), ways.end()}});
        const auto isMet = [&](std::string_view way) {
            return vulkanMinorOf(way).value_or(UINT32_MAX) <= result.vulkanMinor;
        };
        if (std::ranges::any_of(ways, isMet)) continue;
        const auto extension = std::ranges::find_if(
            ways, [](std::string_view way) { return way.starts_with("VK_") && !vulkanMinorOf(way); });
        if (!need.feature.empty())
            features.insert(need.feature);
        else if (extension != ways.end())
            extensions.emplace(*extension);
    }
    result.features.assign(features.begin(), features.end());
    result.extensions.assign(extensions.begin(), extensions.end());
}

class Reflector {
public:
    explicit Reflector(const Module& source)
        : module(source), graph(source), values(source), layout(source, Layout::Rules::Explicit, values),
          types(source, layout) {}

    EntryPoint describe(Id entryPoint) {
        const spv::ExecutionModel model = executionModelOf(module, entryPoint);
        const std::vector<InterfaceVariable> used = variablesOfEntryPoint(module, graph, entryPoint);
        isUsed = IdSet();
        for (const InterfaceVariable& each : used) isUsed.insert(each.variable);

        EntryPoint entry{.name = entryName(module, entryPoint),
                         .stage = stageOf(model),
                         .sharedBytes = sharedMemoryBytes(module, used, values),
                         .specializationConstants = specializationConstants(),
                         .requirements = requirements(entryPoint, used)};
        if (hasWorkgroupSize(entry.stage)) addWorkgroup(entry, entryPoint);
        for (const InterfaceVariable& each : variablesToList(entryPoint)) {
            if (each.descriptor) entry.resources.push_back(resource(each, *each.descriptor));
            if (each.role == VariableRole::PushConstants) entry.pushConstants.push_back(pushConstants(each));
            if (each.role == VariableRole::Input) addVaryings(entry.inputs, each, model);
            if (each.role == VariableRole::Output) addVaryings(entry.outputs, each, model);
        }
        return entry;
    }

private:
    /// Before SPIR-V 1.4 an entry point lists no resources. If it is alone, the unused ones can only be its own.
    std::vector<InterfaceVariable> variablesToList(Id entryPoint) const {
        std::vector<InterfaceVariable> all =
            variablesOfEntryPoint(module, graph, entryPoint, UnusedVariables::IncludeListed);
        IdSet known;
        for (const InterfaceVariable& each : all) known.insert(each.variable);
        const bool isAlone = module.first(Id::EntryPoints) == module.last(Id::EntryPoints);
        for (const Id global : module.children(Id::Globals)) {
            if (!isAlone || !isVariable(module.op(global)) || known.contains(global)) continue;
            const InterfaceVariable unused = classifyVariable(module, global);
            if (unused.descriptor || unused.role == VariableRole::PushConstants) all.push_back(unused);
        }
        std::ranges::stable_sort(all, {}, [](const InterfaceVariable& each) {
            return std::tuple(each.set, each.binding, each.location.value_or(UINT32_MAX), each.component);
        });
        return all;
    }

    void addWorkgroup(EntryPoint& entry, Id entryPoint) const {
        const auto size = values.workgroupSize(entryPoint);
        const analysis::Workgroup workgroup(module, entryPoint);
        for (size_t axis = 0; axis < size.size(); ++axis) {
            entry.workgroupSize[axis] = static_cast<uint32_t>(size[axis]);
            entry.workgroupSizeIds[axis] =
                decorationValue(module, workgroup.specialized[axis], spv::Decoration::SpecId);
        }
    }

    /// A block without an instance name goes by the name of its type.
    std::string nameOfVariable(const InterfaceVariable& variable) const {
        const std::string own = nameOf(module, variable.variable);
        return own.empty() ? nameOf(module, variable.element) : own;
    }

    Resource resource(const InterfaceVariable& variable, DescriptorKind kind) {
        Resource result{.name = nameOfVariable(variable),
                        .set = variable.set,
                        .binding = variable.binding.value_or(0),
                        .descriptorType = static_cast<uint32_t>(kind),
                        .isReadable = variable.isReadable,
                        .isWritable = variable.isWritable,
                        .isUsed = isUsed.contains(variable.variable),
                        .inputAttachmentIndex =
                            decorationValue(module, variable.variable, spv::Decoration::InputAttachmentIndex),
                        .members = types.members({variable.element})};
        for (Id type = variable.type; type != variable.element; type = elementType(module, type))
            result.count *= layout.count(type).value_or(0);
        if (const view::ImageType image = view::imageTypeIn(module, variable.element))
            result.image = types.describeImage(image);
        if (module.op(variable.element) == OpTypeStruct) {
            result.typeName = nameOf(module, variable.element);
            result.size = layout.size(variable.element);
        }
        return result;
    }

    /// The range runs from the first member on, in whole words.
    PushConstants pushConstants(const InterfaceVariable& variable) {
        const uint64_t end = (layout.extent({variable.type}) + 3) / 4 * 4;
        uint64_t start = end;
        for (uint64_t member = 0; member < layout.count(variable.type); ++member)
            start = std::min(start, layout.part({variable.type}, member).offset / 4 * 4);
        return {.name = nameOfVariable(variable),
                .typeName = nameOf(module, variable.type),
                .offset = start,
                .size = end - start,
                .isUsed = isUsed.contains(variable.variable),
                .members = types.members({variable.type})};
    }

    /// A block gives an item for each member, since each has a location or is a built-in of its own.
    void addVaryings(std::vector<Varying>& list, const InterfaceVariable& variable, spv::ExecutionModel model) const {
        const Id perVertex = typePerVertex(module, variable, model);
        const auto add = [&](std::optional<uint32_t> member, Id type) -> Varying& {
            const std::string outer = nameOf(module, variable.variable);
            const std::string inner = member ? memberName(module, perVertex, *member) : "";
            return list.emplace_back(
                Varying{.name = outer.empty() || inner.empty() ? outer + inner : outer + "." + inner,
                        .type = types.describe(type),
                        .format = types.vertexFormat(type),
                        .isPerPatch = isPerPatch(module, variable),
                        .isUsed = isUsed.contains(variable.variable)});
        };
        for (const LocationRange& range : locationsOf(module, layout, variable, model)) {
            Varying& added = add(range.member, range.type);
            added.location = range.first;
            added.locationCount = range.count;
            added.component = range.component;
            added.index = variable.blendIndex;
        }
        if (!variable.builtIn) return;
        const view::StructType block{module, perVertex};
        if (!block) add(std::nullopt, perVertex).builtIn = nameOf(*variable.builtIn);
        for (uint32_t member = 0; block && member < block.members().size(); ++member)
            if (const view::Decoration link{module,
                                            findMemberDecoration(module, perVertex, member, spv::Decoration::BuiltIn)})
                add(member, block.member(member)).builtIn = nameOf(link.value<spv::BuiltIn>());
    }

    /// Each id is listed once, by a constant that has a name if there is one.
    std::vector<SpecializationConstant> specializationConstants() const {
        std::map<uint32_t, Id> byId;
        for (const Id global : module.children(Id::Globals))
            if (const auto id = decorationValue(module, global, spv::Decoration::SpecId))
                if (Id& known = byId[*id]; nameOf(module, known).empty()) known = global;
        std::vector<SpecializationConstant> list;
        list.reserve(byId.size());
        for (const auto& [id, constant] : byId)
            list.push_back({.name = nameOf(module, constant),
                            .id = id,
                            .scalar = types.describe(module.type(constant)).scalar,
                            .size = static_cast<uint32_t>(layout.size(module.type(constant))),
                            .defaultBits = values(constant).value_or(0)});
        return list;
    }

    Requirements requirements(Id entryPoint, std::span<const InterfaceVariable> used) const {
        Requirements result{.spirvMinor = module.version >> 8 & 0xff};
        for (const Id inst : module.children(Id::Capabilities))
            result.capabilities.emplace_back(nameOf(view::Capability{module, inst}.capability()));
        for (const Id inst : module.children(Id::Extensions))
            result.spirvExtensions.push_back(view::Text{module, inst}.text());
        const Id root = entryFunction(module, entryPoint);
        addVulkanNeeds(vulkanNeedsOf(module, entryPoint, graph.reachedFrom({&root, 1}), used), result);
        return result;
    }

    const Module& module;
    CallGraph graph;
    SpecConstantValues values;
    Layout layout;
    TypeDescriber types;
    IdSet isUsed;
};

} // namespace

Reflection describeValidModule(std::span<const uint32_t> spirv) {
    Module module;
    readModule(module, spirv);
    Reflector reflector(module);
    Reflection result;
    for (const Id entryPoint : module.children(Id::EntryPoints))
        result.entryPoints.push_back(reflector.describe(entryPoint));
    return result;
}

} // namespace muster::reflection
