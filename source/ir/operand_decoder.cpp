#include "ir/operand_decoder.hpp"

namespace muster {

using grammar::Repeat;
using grammar::Shape;

bool OperandDecoder::decodeRows(grammar::Rows rows) {
    for (const grammar::OperandRow& row : std::span(grammar::operands + rows.first, rows.count)) {
        if (at == operands.size()) return row.repeat != Repeat::Once;
        do {
            if (row.shape == Shape::Id) [[likely]]
                operands[at++].isId = true;
            else if (!decodeOne(row))
                return false;
        } while (row.repeat == Repeat::Any && at < operands.size());
    }
    return true;
}

bool OperandDecoder::takeId() {
    if (at >= operands.size()) return false;
    operands[at++].isId = true;
    return true;
}

/// The validator lets any bytes follow the terminator, though SPIR-V asks for zeros. They are cleared.
bool OperandDecoder::takeString() {
    while (at < operands.size()) {
        uint32_t& word = operands[at++].word;
        for (uint32_t shift = 0; shift < 32; shift += 8) {
            if ((word >> shift & 0xFF) != 0) continue;
            word &= (1U << shift) - 1;
            return true;
        }
    }
    return false;
}

bool OperandDecoder::decodeOne(const grammar::OperandRow& row) {
    switch (row.shape) {
    case Shape::Id: return takeId();
    case Shape::Literal: ++at; return true;
    case Shape::Number: at = operands.size(); return true;
    case Shape::String: return takeString();
    case Shape::SwitchCase: at += caseWords; return takeId();
    case Shape::IdThenLiteral: return takeId() && ++at <= operands.size();
    case Shape::ValueEnum:
    case Shape::BitEnum: return decodeEnum(row);
    case Shape::ExtendedOpcode: return decodeExtended();
    case Shape::SpecOpcode: {
        const auto op = static_cast<Op>(operands[at++].word & 0xFFFF);
        return op != OpSpecConstantOp && grammar::of(op).hasResult && decodeRows(grammar::of(op).operands);
    }
    }
    return false;
}

bool OperandDecoder::decodeEnum(const grammar::OperandRow& row) {
    const uint32_t word = operands[at++].word;
    // In rising order, so none after the first that is too large can be present.
    for (const auto& enumerant : std::span(grammar::enumerants + row.enumerants.first, row.enumerants.count)) {
        if (enumerant.value > word) break;
        const bool present = row.shape == Shape::BitEnum ? (word & enumerant.value) != 0 : word == enumerant.value;
        if (present && !decodeRows(enumerant.parameters)) return false;
    }
    return true;
}

bool OperandDecoder::decodeExtended() {
    const uint32_t number = operands[at++].word;
    if (!set.empty()) {
        for (const grammar::ExtendedRow* row = grammar::extended; row->set != nullptr; ++row)
            if (row->number == number && row->set == set) return decodeRows(row->operands);
    }
    while (at < operands.size()) takeId();
    return true;
}

} // namespace muster
