#pragma once

#include "ir/module.hpp"

namespace muster {

/// Tells an instruction's ids from its literals, by the grammar.
struct OperandDecoder {
    std::span<Operand> operands; ///< Their words are set; `decode` sets `isId`.
    uint32_t caseWords = 1;      ///< Of an OpSwitch's literals.
    std::string_view set{};      ///< Of an OpExtInst, if its instructions may take literals.

    /// False if there are too few or too many operands.
    bool decode(Op op) { return decodeRows(grammar::of(op).operands) && at == operands.size(); }

    size_t at = 0;

private:
    bool decodeRows(grammar::Rows rows);
    bool decodeOne(const grammar::OperandRow& row);
    bool decodeEnum(const grammar::OperandRow& row);
    bool decodeExtended();
    bool takeId();
    bool takeString();
};

} // namespace muster
