#include "ir/type_names.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <string_view>

namespace muster {

std::string describeType(const Module& module, Id type) {
    std::string suffix;
    if (module.op(type) == OpTypePointer && !isAddressType(module, type))
        type = view::PointerType{module, type}.pointee();
    for (; view::ArrayType{module, type}; type = elementType(module, type))
        suffix += "[" + (elementCount(module, type) != 0 ? std::to_string(elementCount(module, type)) : "") + "]";
    std::string size;
    for (; module.op(type) == OpTypeMatrix || module.op(type) == OpTypeVector; type = elementType(module, type))
        size += (size.empty() ? "" : "x") + std::to_string(elementCount(module, type));
    const uint32_t width = bitWidth(module, type);
    switch (module.op(type)) {
    case OpTypeVoid: return "void";
    case OpTypeBool: return "bool" + size + suffix;
    case OpTypeFloat: return (width == 16 ? "half" : width == 64 ? "double" : "float") + size + suffix;
    case OpTypeInt:
        return (view::IntType{module, type}.isSigned() ? "int" : "uint") +
               (width == 32 ? "" : std::to_string(width) + "_t") + size + suffix;
    default: break;
    }
    const std::string name = nameOf(module, type);
    return (name.empty() ? std::string(nameOf(module.op(type)).substr(std::string_view("OpType").size())) : name) +
           suffix;
}

} // namespace muster
