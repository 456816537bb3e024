// bfloat16 and the 8-bit floats. Besides products of cooperative matrices, SPIR-V allows only conversions and dot
// products on them. Both go by way of doubles, which hold each of their values exactly.
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/execute/translate/translator.hpp"

namespace muster::execute {

std::optional<spv::FPEncoding> Translator::encodingOf(Id value) const {
    const view::FloatType type{module, innermostComponent(module, module.type(value))};
    return type && !type.isIeee() ? std::optional(type.encoding()) : std::nullopt;
}

bool Translator::translateEncodedFloat() {
    const Op op = module.op(inst);
    if (op != OpDot && op != OpFConvert && (op < OpConvertFToU || op > OpConvertUToF)) return false;
    const Id operand = op == OpDot ? view::Binary{module, inst}.left() : view::Unary{module, inst}.operand();
    const std::optional<spv::FPEncoding> from = encodingOf(operand);
    const std::optional<spv::FPEncoding> to = encodingOf(inst);
    if (!from && !to) return false;

    const auto widened = [&](Id value) {
        Slots scalars = scalarsOf(value);
        for (Slot& scalar : scalars)
            scalar = from ? convert(Helper::Widen, widthOf(value), 64,
                                    {scalar, slots.constant(static_cast<uint64_t>(*from))})
                          : convert(op, widthOf(value), 64, {scalar});
        return scalars;
    };
    Slots scalars = widened(operand);
    if (op == OpDot) scalars = {dot(scalars, widened(view::Binary{module, inst}.right()), 64)};

    // The execution modes for rounding and denormals are for IEEE floats alone.
    Format format = to ? Format{64, static_cast<uint8_t>(widthOf(inst))} : formatOf(64, widthOf(inst));
    if (const auto mode = decorationValue(module, inst, spv::Decoration::FPRoundingMode))
        format.rounding = static_cast<Rounding>(*mode & 3);
    const bool saturates = hasDecoration(module, inst, spv::Decoration::SaturatedToLargestFloat8NormalConversionEXT);
    const Value result = newResult();
    if (result.size != scalars.size()) throw Lack{};
    for (uint32_t i = 0; i < result.size; ++i) {
        Slots operands{scalars[i]};
        if (to)
            operands.insert(operands.end(), {slots.constant(static_cast<uint64_t>(*to)), slots.constant(saturates)});
        computeInto(result[i], to ? Opcode(Helper::Narrow) : Opcode(op), format, operands);
    }
    return true;
}

} // namespace muster::execute
