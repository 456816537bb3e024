#include "passes/transform/fold/spec_constants.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/transform/fold/constant_folder.hpp"
#include "passes/transform/fold/scalar_evaluation.hpp"

#include <charconv>

namespace muster {
namespace {

template <class Number, class... Base>
std::optional<Number> parseWhole(std::string_view text, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> parseInteger(std::string_view text, uint32_t width, bool isSigned) {
    if (text.starts_with('-')) {
        const auto number = parseWhole<int64_t>(text);
        const auto bits = static_cast<uint64_t>(number.value_or(0)) & widthMask(width);
        return number && isSigned && signExtend(bits, width) == *number ? std::optional(bits) : std::nullopt;
    }
    const bool isHex = text.starts_with("0x") || text.starts_with("0X");
    const auto number = parseWhole<uint64_t>(text.substr(isHex ? 2 : 0), isHex ? 16 : 10);
    return number && *number <= widthMask(isSigned && !isHex ? width - 1 : width) ? number : std::nullopt;
}

void requirePositiveLengths(const Module& module) {
    for (const Id global : module.children(Id::Globals)) {
        if (module.op(global) != OpTypeArray) continue;
        const Id type = module.type(module.arg(global, 1));
        const auto bits = constantBits(module, module.arg(global, 1));
        if (bits && (*bits == 0 || (module.literal(type, 1) != 0 && signExtend(*bits, bitWidth(module, type)) < 0)))
            throw Refusal("usage", "the frozen specialization constants give an array a length below 1",
                          "pass --spec values that the shader could run with");
    }
}

} // namespace

uint64_t specValueBits(const Module& module, Id type, const SpecValue& stated) {
    const std::string& text = stated.value;
    const uint32_t width = bitWidth(module, type);
    std::optional<uint64_t> bits;
    std::string expected = "a " + std::to_string(width) + "-bit ";
    if (module.op(type) == OpTypeBool) {
        expected = "true or false";
        if (text == "true" || text == "1") bits = 1;
        if (text == "false" || text == "0") bits = 0;
    } else if (module.op(type) == OpTypeInt) {
        const bool isSigned = module.literal(type, 1) != 0;
        expected += isSigned ? "signed integer" : "unsigned integer";
        bits = parseInteger(text, width, isSigned);
    } else {
        expected += "float that is zero or normal";
        if (const auto number = parseWhole<double>(text); number && module.count(type) == 1)
            bits = floatBits(*number, width);
    }
    if (!bits)
        throw Refusal("usage", "'" + text + "' is no value for specialization constant " + std::to_string(stated.id),
                      "give it " + expected);
    return *bits;
}

void freezeSpecConstants(Module& module, std::span<const SpecValue> values) {
    for (const Id global : module.children(Id::Globals)) {
        const auto specId = decorationValue(module, global, spv::Decoration::SpecId);
        const auto stated =
            std::find_if(values.rbegin(), values.rend(), [&](const SpecValue& value) { return value.id == specId; });
        if (stated == values.rend()) continue;
        const Id type = module.type(global);
        module.replace(global, makeConstant(module, type, specValueBits(module, type, *stated)));
    }
    foldGlobals(module);
    requirePositiveLengths(module);
}

void foldGlobals(Module& module) {
    ConstantFolder folder(module);
    const IdSet forwardDeclared = forwardDeclaredPointers(module);
    bool mergedArrays = false;
    for (const Id global : module.children(Id::Globals)) {
        const Op op = module.op(global);
        const bool isExpression = op == OpSpecConstantOp || op == OpSpecConstantComposite;
        if (!isExpression && (!isInterned(op) || forwardDeclared.contains(global))) continue;
        const Id folded = isExpression ? folder.fold(global) : Id::None;
        if (folded != Id::None && hasDecoration(module, global, spv::Decoration::BuiltIn)) {
            module.rewrite(global, module.op(folded), module.copyOperands(folded));
            continue;
        }
        const Id equal = folded != Id::None ? folded : module.internExisting(global);
        if (equal == global) continue;
        mergedArrays |= op == OpTypeArray;
        module.replace(global, equal);
    }
    if (mergedArrays) relaxLogicalCopies(module);
}

} // namespace muster
