// Its fields are promised: within a version they may only be added to.
#include "reflect/reflect.hpp"

#include "device/registry/needs.hpp"
#include "ir/decorations.hpp"
#include "ir/reader.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/interface/locations.hpp"
#include "passes/execute/scalar_evaluation.hpp"
#include "passes/execute/spec_constant_values.hpp"
#include "reflect/type_json.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace muster::reflection {
namespace {

constexpr int formatVersion = 1;

/// By spv::ImageFormat.
constexpr const char* storageFormats[] = {nullptr,
                                          "R32G32B32A32_SFLOAT",
                                          "R16G16B16A16_SFLOAT",
                                          "R32_SFLOAT",
                                          "R8G8B8A8_UNORM",
                                          "R8G8B8A8_SNORM",
                                          "R32G32_SFLOAT",
                                          "R16G16_SFLOAT",
                                          "B10G11R11_UFLOAT_PACK32",
                                          "R16_SFLOAT",
                                          "R16G16B16A16_UNORM",
                                          "A2B10G10R10_UNORM_PACK32",
                                          "R16G16_UNORM",
                                          "R8G8_UNORM",
                                          "R16_UNORM",
                                          "R8_UNORM",
                                          "R16G16B16A16_SNORM",
                                          "R16G16_SNORM",
                                          "R8G8_SNORM",
                                          "R16_SNORM",
                                          "R8_SNORM",
                                          "R32G32B32A32_SINT",
                                          "R16G16B16A16_SINT",
                                          "R8G8B8A8_SINT",
                                          "R32_SINT",
                                          "R32G32_SINT",
                                          "R16G16_SINT",
                                          "R8G8_SINT",
                                          "R16_SINT",
                                          "R8_SINT",
                                          "R32G32B32A32_UINT",
                                          "R16G16B16A16_UINT",
                                          "R8G8B8A8_UINT",
                                          "R32_UINT",
                                          "A2B10G10R10_UINT_PACK32",
                                          "R32G32_UINT",
                                          "R16G16_UINT",
                                          "R8G8_UINT",
                                          "R16_UINT",
                                          "R8_UINT",
                                          "R64_UINT",
                                          "R64_SINT"};
/// By spv::Dim.
constexpr const char* dimensionNames[] = {"1D", "2D", "3D", "Cube", "Rect", "Buffer", "SubpassData"};

template <class T>
Json valueOrNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

class Reflector {
public:
    explicit Reflector(const Module& source)
        : module(source), graph(source), values(source), layout(source, Layout::Rules::Explicit, values),
          types(source, layout) {}

    Json describe(Id entryPoint) {
        const spv::ExecutionModel model = executionModelOf(module, entryPoint);
        const std::vector<InterfaceVariable> used = variablesOfEntryPoint(module, graph, entryPoint);
        isUsed = IdSet();
        for (const InterfaceVariable& each : used) isUsed.insert(each.variable);

        Json entry{{"name", entryName(module, entryPoint)}, {"stage", identifierOf(stageOf(model))}};
        addWorkgroup(entry, entryPoint);
        entry["sharedBytes"] = sharedMemoryBytes(module, used, values);
        for (const char* list : {"resources", "pushConstants", "inputs", "outputs"}) entry[list] = Json::array();
        for (const InterfaceVariable& each : variablesToList(entryPoint)) {
            if (each.descriptor) entry["resources"].push_back(resource(each));
            if (each.role == VariableRole::PushConstants) entry["pushConstants"].push_back(pushConstants(each));
            if (each.role == VariableRole::Input) addVaryings(entry["inputs"], each, model);
            if (each.role == VariableRole::Output) addVaryings(entry["outputs"], each, model);
        }
        entry["specializationConstants"] = specializationConstants();
        entry["requirements"] = requirements(entryPoint, used);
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

    void addWorkgroup(Json& entry, Id entryPoint) const {
        entry["workgroupSize"] = nullptr;
        if (!hasWorkgroupSize(stageOfEntry(module, entryPoint))) return;
        entry["workgroupSize"] = values.workgroupSize(entryPoint);
        for (const Id constant : analysis::Workgroup(module, entryPoint).specialized)
            entry["workgroupSizeIds"].push_back(
                valueOrNull(decorationValue(module, constant, spv::Decoration::SpecId)));
    }

    /// A block without an instance name goes by the name of its type.
    std::string nameOfVariable(const InterfaceVariable& variable) const {
        const std::string own = nameOf(module, variable.variable);
        return own.empty() ? nameOf(module, variable.element) : own;
    }

    Json resource(const InterfaceVariable& variable) {
        uint64_t count = 1;
        for (Id type = variable.type; type != variable.element; type = elementType(module, type))
            count *= layout.count(type).value_or(0);
        const char* access = variable.isWritable ? (variable.isReadable ? "readWrite" : "write")
                                                 : (variable.isReadable ? "read" : "none");
        Json result{{"name", nameOfVariable(variable)},
                    {"set", variable.set},
                    {"binding", variable.binding.value_or(0)},
                    {"descriptorType", vulkanName(*variable.descriptor)},
                    {"count", count},
                    {"access", access},
                    {"isUsed", isUsed.contains(variable.variable)}};
        if (const view::ImageType image = view::imageTypeIn(module, variable.element))
            result["image"] = imageJson(image);
        if (const auto index = decorationValue(module, variable.variable, spv::Decoration::InputAttachmentIndex))
            result["inputAttachmentIndex"] = *index;
        if (module.op(variable.element) == OpTypeStruct) {
            result["typeName"] = nameOf(module, variable.element);
            result["size"] = layout.size(variable.element);
        }
        result["members"] = types.members({variable.element});
        return result;
    }

    Json imageJson(view::ImageType image) const {
        const auto dimension = static_cast<size_t>(image.dim());
        const auto format = static_cast<size_t>(image.format());
        Json result{{"dimension", dimension < std::size(dimensionNames) ? dimensionNames[dimension] : "other"},
                    {"isArrayed", image.isArrayed()},
                    {"isMultisampled", image.isMultisampled()},
                    {"isDepth", image.isDepth()},
                    {"format", nullptr}};
        if (format != 0 && format < std::size(storageFormats))
            result["format"] = fmt::format("VK_FORMAT_{}", storageFormats[format]);
        types.addShape(result, image.sampledType());
        return result;
    }

    /// The range is as VkPushConstantRange wants it: from the first member on, in whole words.
    Json pushConstants(const InterfaceVariable& variable) {
        const uint64_t end = (layout.extent({variable.type}) + 3) / 4 * 4;
        uint64_t start = end;
        for (uint64_t member = 0; member < layout.count(variable.type); ++member)
            start = std::min(start, layout.part({variable.type}, member).offset / 4 * 4);
        return {{"name", nameOfVariable(variable)},
                {"typeName", nameOf(module, variable.type)},
                {"offset", start},
                {"size", end - start},
                {"isUsed", isUsed.contains(variable.variable)},
                {"members", types.members({variable.type})}};
    }

    /// A block gives an item for each member, since each has a location or is a built-in of its own.
    void addVaryings(Json& list, const InterfaceVariable& variable, spv::ExecutionModel model) const {
        const Id perVertex = typePerVertex(module, variable, model);
        const auto add = [&](std::optional<uint32_t> member, Id type, const Json& place) {
            const std::string outer = nameOf(module, variable.variable);
            const std::string inner = member ? memberName(module, perVertex, *member) : "";
            Json item{{"name", outer.empty() || inner.empty() ? outer + inner : outer + "." + inner}};
            item.update(place);
            types.addShape(item, type);
            item["format"] = types.vertexFormat(type);
            item["isPerPatch"] = isPerPatch(module, variable);
            item["isUsed"] = isUsed.contains(variable.variable);
            list.push_back(std::move(item));
        };
        for (const LocationRange& range : locationsOf(module, layout, variable, model))
            add(range.member, range.type,
                {{"location", range.first},
                 {"locationCount", range.count},
                 {"component", range.component},
                 {"index", variable.blendIndex}});
        if (!variable.builtIn) return;
        const auto builtIn = [](spv::BuiltIn which) { return Json{{"location", nullptr}, {"builtIn", nameOf(which)}}; };
        const view::StructType block{module, perVertex};
        if (!block) return add(std::nullopt, perVertex, builtIn(*variable.builtIn));
        for (uint32_t member = 0; member < block.members().size(); ++member)
            if (const view::Decoration link{module,
                                            findMemberDecoration(module, perVertex, member, spv::Decoration::BuiltIn)})
                add(member, block.member(member), builtIn(link.value<spv::BuiltIn>()));
    }

    Json defaultOf(Id constant) const {
        const Id type = module.type(constant);
        const uint64_t bits = values(constant).value_or(0);
        if (module.op(type) == OpTypeBool) return bits != 0;
        if (const view::IntType integer{module, type})
            return integer.isSigned() ? Json(signExtend(bits, integer.width())) : Json(bits);
        const view::FloatType real{module, type};
        return real.isIeee() ? valueOrNull(floatValue({bits, real.width(), true})) : Json();
    }

    /// They belong to the module, and each id is listed once.
    Json specializationConstants() const {
        std::map<uint32_t, Id> byId;
        for (const Id global : module.children(Id::Globals))
            if (const auto id = decorationValue(module, global, spv::Decoration::SpecId))
                if (Id& known = byId[*id]; nameOf(module, known).empty()) known = global;
        Json list = Json::array();
        for (const auto& [id, constant] : byId) {
            Json item{{"name", nameOf(module, constant)}, {"id", id}, {"size", layout.size(module.type(constant))}};
            types.addShape(item, module.type(constant));
            item["default"] = defaultOf(constant);
            list.push_back(std::move(item));
        }
        return list;
    }

    Json requirements(Id entryPoint, std::span<const InterfaceVariable> used) const {
        Json result{{"spirvVersion", fmt::format("1.{}", module.version >> 8 & 0xff)},
                    {"capabilities", Json::array()},
                    {"spirvExtensions", Json::array()}};
        for (const Id inst : module.children(Id::Capabilities))
            result["capabilities"].push_back(nameOf(view::Capability{module, inst}.capability()));
        for (const Id inst : module.children(Id::Extensions))
            result["spirvExtensions"].push_back(view::Text{module, inst}.text());

        std::set<std::string> features;
        std::set<std::string> extensions;
        Json needs = Json::array();
        const Id root = entryFunction(module, entryPoint);
        for (const device::Need& need :
             device::vulkanNeedsOf(module, entryPoint, graph.reachedFrom({&root, 1}), used)) {
            const std::vector<std::string_view> ways = split(need.anyOf, ' ');
            if (std::ranges::count(ways, "VK_VERSION_1_0") != 0) continue;
            needs.push_back({{"reason", need.purpose}, {"anyOf", ways}});
            const auto feature =
                std::ranges::find_if(ways, [](std::string_view way) { return !way.starts_with("VK_"); });
            const auto extension = std::ranges::find_if(
                ways, [](std::string_view way) { return way.starts_with("VK_") && !way.starts_with("VK_VERSION_"); });
            if (feature != ways.end())
                features.emplace(feature->starts_with("Vk") ? feature->substr(feature->find('.') + 1) : *feature);
            else if (extension != ways.end())
                extensions.emplace(*extension);
        }
        result["features"] = features;
        result["extensions"] = extensions;
        result["vulkan"] = std::move(needs);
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
} // namespace muster::reflection

std::string muster::reflectAsJson(std::span<const uint32_t> spirv, const std::string& path) {
    using reflection::Json;
    Module module;
    readModule(module, spirv, {path});
    reflection::Reflector reflector(module);
    Json all{{"version", reflection::formatVersion}, {"entryPoints", Json::array()}};
    for (const Id entryPoint : module.children(Id::EntryPoints))
        all["entryPoints"].push_back(reflector.describe(entryPoint));
    return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}
