// The fields are promised: within a version they may only be added to.
#include "diagnostics/stage_names.hpp"
#include "ir/types.hpp"
#include "passes/analysis/interface/interface.hpp"
#include "passes/execute/scalar_evaluation.hpp"
#include "reflect/vulkan_tables.hpp"

#include <muster/reflect.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace muster::reflection {
namespace {

using Json = nlohmann::ordered_json;

constexpr int formatVersion = 1;

template <class T>
Json valueOrNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

template <class T>
Json listOf(const std::vector<T>& items, Json (*convert)(const T&)) {
    Json list = Json::array();
    for (const T& item : items) list.push_back(convert(item));
    return list;
}

Json formatName(uint32_t format) {
    const auto found = std::ranges::find(vulkanFormats, format, &VulkanFormat::value);
    return format != 0 && found != vulkanFormats.end() ? Json(found->name) : Json();
}

void addType(Json& to, const Type& type) {
    to["type"] = type.scalar;
    if (type.scalar == "struct") to["typeName"] = type.structName;
    if (type.components > 1) to["components"] = type.components;
    if (type.columns > 1) to["columns"] = type.columns;
    if (!type.arrayLengths.empty()) to["arrayLengths"] = type.arrayLengths;
}

Json memberJson(const Member& member) {
    Json json{{"name", member.name},
              {"offset", member.offset},
              {"absoluteOffset", member.absoluteOffset},
              {"size", member.size}};
    addType(json, member.type);
    if (!member.arrayStrides.empty()) json["arrayStrides"] = member.arrayStrides;
    if (member.type.columns > 1) {
        json["matrixStride"] = member.matrixStride;
        json["isRowMajor"] = member.isRowMajor;
    }
    if (member.type.scalar == "struct") json["members"] = listOf(member.members, memberJson);
    return json;
}

Json resourceJson(const Resource& resource) {
    const char* access =
        resource.isWritable ? (resource.isReadable ? "readWrite" : "write") : (resource.isReadable ? "read" : "none");
    Json json{{"name", resource.name},
              {"set", resource.set},
              {"binding", resource.binding},
              {"descriptorType", vulkanName(static_cast<DescriptorKind>(resource.descriptorType))},
              {"count", resource.count},
              {"access", access},
              {"isUsed", resource.isUsed}};
    if (const auto& image = resource.image)
        json["image"] = {{"dimension", image->dimension},           {"type", image->scalar},
                         {"format", formatName(image->format)},     {"isArrayed", image->isArrayed},
                         {"isMultisampled", image->isMultisampled}, {"isDepth", image->isDepth}};
    if (resource.inputAttachmentIndex) json["inputAttachmentIndex"] = *resource.inputAttachmentIndex;
    if (resource.size) {
        json["typeName"] = resource.typeName;
        json["size"] = *resource.size;
    }
    json["members"] = listOf(resource.members, memberJson);
    return json;
}

Json pushConstantsJson(const PushConstants& range) {
    return {{"name", range.name}, {"typeName", range.typeName}, {"offset", range.offset},
            {"size", range.size}, {"isUsed", range.isUsed},     {"members", listOf(range.members, memberJson)}};
}

Json varyingJson(const Varying& varying) {
    Json json{{"name", varying.name}, {"location", valueOrNull(varying.location)}};
    if (varying.location) {
        json["locationCount"] = varying.locationCount;
        json["component"] = varying.component;
        json["index"] = varying.index;
    } else {
        json["builtIn"] = varying.builtIn;
    }
    addType(json, varying.type);
    json["format"] = formatName(varying.format);
    json["isPerPatch"] = varying.isPerPatch;
    json["isUsed"] = varying.isUsed;
    return json;
}

Json defaultOf(const SpecializationConstant& constant) {
    const uint32_t width = 8 * constant.size;
    if (constant.scalar == "bool") return constant.defaultBits != 0;
    if (constant.scalar.starts_with("int")) return signExtend(constant.defaultBits, width);
    if (constant.scalar.starts_with("uint")) return constant.defaultBits;
    const bool isIeee = constant.scalar == fmt::format("float{}", width);
    return isIeee ? valueOrNull(floatValue({constant.defaultBits, width, true})) : Json();
}

Json constantJson(const SpecializationConstant& constant) {
    return {{"name", constant.name},
            {"id", constant.id},
            {"size", constant.size},
            {"type", constant.scalar},
            {"default", defaultOf(constant)}};
}

Json needJson(const Requirements::Need& need) { return {{"reason", need.reason}, {"anyOf", need.anyOf}}; }

Json requirementsJson(const Requirements& needs) {
    return {{"vulkanVersion", fmt::format("1.{}", needs.vulkanMinor)},
            {"features", needs.features},
            {"extensions", needs.extensions},
            {"vulkan", listOf(needs.vulkan, needJson)},
            {"spirvVersion", fmt::format("1.{}", needs.spirvMinor)},
            {"capabilities", needs.capabilities},
            {"spirvExtensions", needs.spirvExtensions}};
}

Json entryPointJson(const EntryPoint& entry) {
    Json json{{"name", entry.name}, {"stage", identifierOf(entry.stage)}, {"workgroupSize", nullptr}};
    if (entry.workgroupSize != decltype(entry.workgroupSize){}) {
        json["workgroupSize"] = entry.workgroupSize;
        for (const auto& id : entry.workgroupSizeIds) json["workgroupSizeIds"].push_back(valueOrNull(id));
    }
    json["sharedBytes"] = entry.sharedBytes;
    json["resources"] = listOf(entry.resources, resourceJson);
    json["pushConstants"] = listOf(entry.pushConstants, pushConstantsJson);
    json["inputs"] = listOf(entry.inputs, varyingJson);
    json["outputs"] = listOf(entry.outputs, varyingJson);
    json["specializationConstants"] = listOf(entry.specializationConstants, constantJson);
    json["requirements"] = requirementsJson(entry.requirements);
    return json;
}

} // namespace
} // namespace muster::reflection

std::string muster::reflectionAsJson(const Reflection& reflection) {
    using reflection::Json;
    const Json all{{"version", reflection::formatVersion},
                   {"entryPoints", reflection::listOf(reflection.entryPoints, reflection::entryPointJson)}};
    return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}
