#include "reflect/types.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "reflect/vulkan_tables.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace muster::reflection {
namespace {

constexpr uint32_t maxStructDepth = 255; ///< SPIR-V's own limit.
constexpr size_t maxMembers = 1'000'000;

/// By spv::ImageFormat.
constexpr std::string_view storageFormats =
    "UNDEFINED R32G32B32A32_SFLOAT R16G16B16A16_SFLOAT R32_SFLOAT R8G8B8A8_UNORM R8G8B8A8_SNORM R32G32_SFLOAT "
    "R16G16_SFLOAT B10G11R11_UFLOAT_PACK32 R16_SFLOAT R16G16B16A16_UNORM A2B10G10R10_UNORM_PACK32 R16G16_UNORM "
    "R8G8_UNORM R16_UNORM R8_UNORM R16G16B16A16_SNORM R16G16_SNORM R8G8_SNORM R16_SNORM R8_SNORM "
    "R32G32B32A32_SINT R16G16B16A16_SINT R8G8B8A8_SINT R32_SINT R32G32_SINT R16G16_SINT R8G8_SINT R16_SINT "
    "R8_SINT R32G32B32A32_UINT R16G16B16A16_UINT R8G8B8A8_UINT R32_UINT A2B10G10R10_UINT_PACK32 R32G32_UINT "
    "R16G16_UINT R8G8_UINT R16_UINT R8_UINT R64_UINT R64_SINT";
/// By spv::Dim.
constexpr const char* dimensionNames[] = {"1D", "2D", "3D", "Cube", "Rect", "Buffer", "SubpassData"};

uint32_t formatNamed(std::string_view name) {
    const auto found = std::ranges::find(vulkanFormats, fmt::format("VK_FORMAT_{}", name), &VulkanFormat::name);
    return found != vulkanFormats.end() ? found->value : 0;
}

std::string scalarName(const Module& module, Id type) {
    if (const view::IntType integer{module, type})
        return fmt::format("{}int{}", integer.isSigned() ? "" : "u", integer.width());
    if (const view::FloatType real{module, type}) {
        if (real.isIeee()) return fmt::format("float{}", real.width());
        if (real.encoding() == spv::FPEncoding::BFloat16KHR) return "bfloat16";
        return real.encoding() == spv::FPEncoding::Float8E4M3EXT ? "float8e4m3" : "float8e5m2";
    }
    if (module.op(type) == OpTypeBool) return "bool";
    if (module.op(type) == OpTypeStruct) return "struct";
    return isAddressType(module, type) ? "address" : "other";
}

/// A matrix's column; any other type itself.
Id columnOf(const Module& module, Id type) { return view::MatrixType{module, type} ? elementType(module, type) : type; }

} // namespace

Type TypeDescriber::describe(Id type) const {
    const Id element = withoutArrays(module, type);
    const Id column = columnOf(module, element);
    Type result{.scalar = scalarName(module, scalarType(module, column)),
                .structName = module.op(element) == OpTypeStruct ? nameOf(module, element) : "",
                .components = componentCount(module, column),
                .columns = column != element ? elementCount(module, element) : 1};
    for (; type != element; type = elementType(module, type))
        result.arrayLengths.push_back(layout.count(type).value_or(0));
    return result;
}

Image TypeDescriber::describeImage(view::ImageType image) const {
    const auto dimension = static_cast<size_t>(image.dim());
    const auto format = static_cast<size_t>(image.format());
    const std::vector<std::string_view> formats = split(storageFormats, ' ');
    return {.dimension = dimension < std::size(dimensionNames) ? dimensionNames[dimension] : "other",
            .scalar = scalarName(module, image.sampledType()),
            .format = format < formats.size() ? formatNamed(formats[format]) : 0,
            .isArrayed = image.isArrayed(),
            .isMultisampled = image.isMultisampled(),
            .isDepth = image.isDepth()};
}

std::vector<Member> TypeDescriber::members(const Layout::Part& whole, uint32_t depth) {
    std::vector<Member> list;
    if (module.op(whole.type) != OpTypeStruct) return list;
    described += module.count(whole.type);
    if (depth > maxStructDepth || described > maxMembers)
        throw Refusal(
            RuleId::Limit,
            fmt::format("the module's blocks have over {} members, or over {} levels", maxMembers, maxStructDepth),
            "nest fewer structs");
    for (uint32_t index = 0; index < module.count(whole.type); ++index) {
        Layout::Part part = layout.part(whole, index);
        Member member{.name = memberName(module, whole.type, index),
                      .type = describe(part.type),
                      .offset = part.offset - whole.offset,
                      .absoluteOffset = part.offset,
                      .size = layout.size(part)};
        for (; view::ArrayType{module, part.type}; part = layout.part(part, 0))
            member.arrayStrides.push_back(layout.stride(part));
        if (view::MatrixType{module, part.type}) {
            member.matrixStride = part.matrixStride;
            member.isRowMajor = part.isRowMajor;
        }
        member.members = members(part, depth + 1);
        list.push_back(std::move(member));
    }
    return list;
}

uint32_t TypeDescriber::vertexFormat(Id type) const {
    const Id column = columnOf(module, withoutArrays(module, type));
    const Id scalar = scalarType(module, column);
    const view::IntType integer{module, scalar};
    const view::FloatType real{module, scalar};
    if ((!integer && !(real && real.isIeee())) || componentCount(module, column) > 4) return 0;
    std::string name;
    for (uint32_t i = 0; i < componentCount(module, column); ++i)
        name += fmt::format("{}{}", "RGBA"[i], bitWidth(module, scalar));
    return formatNamed(name + (!integer ? "_SFLOAT" : integer.isSigned() ? "_SINT" : "_UINT"));
}

} // namespace muster::reflection
