#include "reflect/type_json.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>

namespace muster::reflection {
namespace {

constexpr uint32_t maxStructDepth = 255; ///< SPIR-V's own limit.
constexpr size_t maxMembers = 1'000'000;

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

void TypeDescriber::addShape(Json& to, Id type) const {
    const Id element = withoutArrays(module, type);
    const Id column = columnOf(module, element);
    to["type"] = scalarName(module, scalarType(module, column));
    if (module.op(element) == OpTypeStruct) to["typeName"] = nameOf(module, element);
    if (module.op(column) == OpTypeVector) to["components"] = elementCount(module, column);
    if (column != element) to["columns"] = elementCount(module, element);
    for (; type != element; type = elementType(module, type))
        to["arrayLengths"].push_back(layout.count(type).value_or(0));
}

Json TypeDescriber::members(const Layout::Part& whole, uint32_t depth) {
    Json list = Json::array();
    if (module.op(whole.type) != OpTypeStruct) return list;
    described += module.count(whole.type);
    if (depth > maxStructDepth || described > maxMembers)
        throw Refusal(
            RuleId::Limit,
            fmt::format("the module's blocks have over {} members, or over {} levels", maxMembers, maxStructDepth),
            "nest fewer structs");
    for (uint32_t index = 0; index < module.count(whole.type); ++index) {
        Layout::Part part = layout.part(whole, index);
        Json member{{"name", memberName(module, whole.type, index)},
                    {"offset", part.offset - whole.offset},
                    {"absoluteOffset", part.offset},
                    {"size", layout.size(part)}};
        addShape(member, part.type);
        for (; view::ArrayType{module, part.type}; part = layout.part(part, 0))
            member["arrayStrides"].push_back(layout.stride(part));
        if (view::MatrixType{module, part.type}) {
            member["matrixStride"] = part.matrixStride;
            member["isRowMajor"] = part.isRowMajor;
        }
        if (module.op(part.type) == OpTypeStruct) member["members"] = members(part, depth + 1);
        list.push_back(std::move(member));
    }
    return list;
}

Json TypeDescriber::vertexFormat(Id type) const {
    const Id column = columnOf(module, withoutArrays(module, type));
    const Id scalar = scalarType(module, column);
    const view::IntType integer{module, scalar};
    if ((!integer && module.op(scalar) != OpTypeFloat) || componentCount(module, column) > 4) return nullptr;
    std::string name = "VK_FORMAT_";
    for (uint32_t i = 0; i < componentCount(module, column); ++i)
        name += fmt::format("{}{}", "RGBA"[i], bitWidth(module, scalar));
    return name + (!integer ? "_SFLOAT" : integer.isSigned() ? "_SINT" : "_UINT");
}

} // namespace muster::reflection
