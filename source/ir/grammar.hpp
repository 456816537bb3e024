// SPIR-V's grammar, as tables that generate_grammar.py makes from SPIRV-Headers.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include <cstdint>
#include <string_view>

namespace muster {

using spv::Op;
using enum spv::Op;

namespace grammar {

enum class Shape : uint8_t {
    Id,
    Literal,
    String,
    Number, ///< As wide as the result type.
    ExtendedOpcode,
    SpecOpcode,
    SwitchCase,
    IdThenLiteral,
    ValueEnum,
    BitEnum,
};
enum class Repeat : uint8_t { Once, Optional, Any };

struct Rows {
    uint16_t first;
    uint16_t count;
};
struct OperandRow {
    Shape shape;
    Repeat repeat;
    Rows enumerants; ///< Only those that take parameters.
};
struct EnumerantRow {
    uint32_t value;
    Rows parameters;
};
struct OpcodeRow {
    const char* name; ///< Empty for an unknown opcode.
    bool hasType;
    bool hasResult;
    Rows operands;
};
struct ExtendedRow {
    const char* set; ///< Null in the last row.
    uint32_t number;
    Rows operands;
};
struct NameRow {
    uint32_t value;
    const char* name; ///< Null in the last row.
};

extern const uint32_t opcodeLimit;
extern const uint32_t glslLimit;
extern const uint16_t opcodeRows[];
extern const OpcodeRow opcodes[];
extern const OperandRow operands[];
extern const EnumerantRow enumerants[];
extern const ExtendedRow extended[];
extern const char* const glslNames[];
extern const NameRow namesOfExecutionModel[], namesOfStorageClass[], namesOfBuiltIn[], namesOfCapability[],
    namesOfDecoration[];

inline const OpcodeRow& of(Op op) {
    const auto number = static_cast<uint32_t>(op);
    return opcodes[number < opcodeLimit ? opcodeRows[number] : 0];
}

template <class Enum>
std::string_view nameIn(const NameRow* row, Enum value) {
    while (row->name != nullptr && row->value != static_cast<uint32_t>(value)) ++row;
    return row->name != nullptr ? row->name : "unknown";
}

} // namespace grammar

inline std::string_view nameOf(Op op) { return grammar::of(op).name; }
inline std::string_view nameOf(spv::ExecutionModel v) { return grammar::nameIn(grammar::namesOfExecutionModel, v); }
inline std::string_view nameOf(spv::StorageClass v) { return grammar::nameIn(grammar::namesOfStorageClass, v); }
inline std::string_view nameOf(spv::BuiltIn v) { return grammar::nameIn(grammar::namesOfBuiltIn, v); }
inline std::string_view nameOf(spv::Capability v) { return grammar::nameIn(grammar::namesOfCapability, v); }
inline std::string_view nameOf(spv::Decoration v) { return grammar::nameIn(grammar::namesOfDecoration, v); }

} // namespace muster
