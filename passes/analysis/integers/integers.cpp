#include "passes/analysis/integers/integers.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/analysis/memory/aliasing.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>

namespace muster::analysis {
namespace {

/// An expression is followed this far; what lies deeper is a symbol.
constexpr uint32_t deepestExpression = 24;
constexpr Range workgroupExtents{1, 1 << 16};
constexpr Range globalIds{0, wordValues / 2 - 1};

int64_t powerOfTwoIn(int64_t value) { return std::gcd(value, wordValues); }

std::optional<int64_t> positiveConstant(const Sum& sum) {
    return sum.isConstant() && sum.constant > 0 ? std::optional(sum.constant) : std::nullopt;
}

/// The width of an integer type; 0 for any other.
uint32_t integerWidth(const Module& module, Id type) {
    const view::IntType integer{module, scalarType(module, type)};
    return integer ? integer.width() : 0;
}

/// What a value of which nothing is known may be.
Range anyValueOf(const Module& module, Id type) {
    return integerWidth(module, type) == 64 ? Range{0, Range::limit} : wordRange(false);
}

} // namespace

Integers::Integers(const Module& source, const Cfg& graph, const Workgroup& shape, Parts& valueParts,
                   const Branches& decisions)
    : module(source), cfg(graph), workgroup(shape), parts(valueParts), branches(decisions) {
    Extent& index = extents[3] = {Sum(0), Sum(1)};
    for (uint32_t axis = 0; axis < 3; ++axis) {
        Extent& extent = extents[axis];
        extent.size = Sum(workgroup.size[axis]);
        if (workgroup.size[axis] == 0 || workgroup.size[axis] > workgroupExtents.high) {
            extent.size = add({.kind = Symbol::Kind::Fixed, .range = workgroupExtents});
            if (const Id constant = workgroup.specialized[axis]; constant != Id::None)
                sums[Part{constant}.key()] = extent.size;
        }
        if (extent.size.range.high > 1)
            extent.position = add({.kind = Symbol::Kind::LocalId, .range = {0, extent.size.range.high - 1}});
        const auto offset = multiply(extent.position, index.size);
        const auto position = offset ? index.position.plus(*offset) : std::nullopt;
        const auto size = multiply(extent.size, index.size);
        index.position = position ? *position : add({.kind = Symbol::Kind::LocalId});
        index.size = size ? *size : add({.kind = Symbol::Kind::Fixed, .range = workgroupExtents});
        index.size.range = intersect(index.size.range, workgroupExtents);
        index.position.range = intersect(index.position.range, {0, index.size.range.high - 1});
    }
}

Sum Integers::add(Symbol symbol) {
    const auto number = static_cast<uint32_t>(symbols.size());
    if (symbol.factors.empty()) symbol.factors = {number};
    symbols.push_back(std::move(symbol));
    return sumOfSymbol(number);
}

Sum Integers::named(std::vector<uint32_t> name, Symbol symbol) {
    const auto [entry, isNew] = symbolsByName.try_emplace(std::move(name), static_cast<uint32_t>(symbols.size()));
    return isNew ? add(std::move(symbol)) : sumOfSymbol(entry->second);
}

Sum Integers::unknown(Part part, Symbol symbol) {
    if (symbol.range.isSingle()) return Sum(symbol.range.low);
    symbol.part = part;
    if (symbol.range == wordRange(false)) symbol.range = anyValueOf(module, parts.typeOf(part));
    if (has(factsOf(module.op(part.value)), Fact::SpecConstant)) symbol.kind = Symbol::Kind::Fixed;
    if (module.op(module.parent(part.value)) == OpLabel) symbol.block = cfg.blockOf(part.value);
    return add(std::move(symbol));
}

Sum Integers::sumOf(Part part) {
    part = parts.resolve(part);
    if (const auto known = sums.find(part.key()); known != sums.end()) return known->second;
    const Id type = parts.typeOf(part);
    const uint32_t width = module.op(type) == OpTypeInt ? integerWidth(module, type) : 0;
    const auto withWidth = [&](Sum sum) {
        // Addends that cancel may leave any constant that is equal modulo 2^32.
        if (sum.isConstant() && width != 64) sum = Sum(signExtend(static_cast<uint64_t>(sum.constant), 32));
        sum.isWide = width == 64;
        return sum;
    };
    if (const auto value = constantIndex(module, part.value); value && *value > -wordValues && *value < wordValues)
        return withWidth(Sum(*value));
    if (depth == deepestExpression) return withWidth(unknown(part));

    // A cycle comes back to a phi, and finds it as a plain symbol.
    const bool isPhi = module.op(part.value) == OpPhi;
    if (isPhi) sums[part.key()] = withWidth(unknown(part));
    ++depth;
    const auto sum = module.op(part.value) == OpLoad ? evaluateLoad(part)
                     : width >= 32                   ? evaluate(part, width == 64)
                                                     : std::nullopt;
    --depth;
    if (!sum && isPhi) return sums[part.key()];
    return sums[part.key()] = withWidth(sum ? *tightened(sum) : unknown(part));
}

uint32_t Integers::possibleBits(Part part) {
    const Sum sum = sumOf(part);
    if (sum.isConstant()) return static_cast<uint32_t>(sum.constant);
    const uint64_t upToHighest = widthMask(std::bit_width(static_cast<uint64_t>(valuesOf(sum, false).high)));
    return static_cast<uint32_t>(upToHighest & ~static_cast<uint64_t>(powerOfTwoIn(alignmentOf(sum)) - 1));
}

std::optional<Sum> Integers::tightened(std::optional<Sum> sum) const {
    if (!sum) return sum;
    Range range{sum->constant, sum->constant};
    for (const Addend& addend : sum->addends()) range = range + rangeOf(addend);
    sum->range = intersect(sum->range, range);
    return sum;
}

int64_t Integers::alignmentOf(const Sum& sum) const {
    int64_t alignment = sum.constant;
    for (const Addend& addend : sum.addends()) {
        const bool fits = std::abs(addend.factor) < Range::limit / wordValues;
        alignment = std::gcd(alignment, addend.factor * (fits ? symbols[addend.symbol].alignment : 1));
    }
    return alignment;
}

std::optional<Sum> Integers::multiply(const Sum& a, const Sum& b) {
    std::optional<Sum> result = Sum().plus(b, a.constant);
    for (const Addend& left : a.addends()) {
        std::optional<Sum> row = Sum().plus(sumOfSymbol(left.symbol), b.constant);
        for (const Addend& right : b.addends()) {
            const Symbol& x = symbols[left.symbol];
            const Symbol& y = symbols[right.symbol];
            Symbol product{.kind = Symbol::Kind::Product, .range = x.range * y.range};
            product.alignment = std::max(x.alignment, y.alignment);
            std::merge(x.factors.begin(), x.factors.end(), y.factors.begin(), y.factors.end(),
                       std::back_inserter(product.factors));
            if (!row || product.factors.size() > 4) return std::nullopt;
            const auto isSize = [&](uint32_t symbol) {
                return std::any_of(extents.begin(), extents.end() - 1,
                                   [&](const Extent& each) { return each.size.hasAddendsOf(sumOfSymbol(symbol)); });
            };
            if (x.factors != y.factors && product.factors.size() <= 3 &&
                std::adjacent_find(product.factors.begin(), product.factors.end()) == product.factors.end() &&
                std::all_of(product.factors.begin(), product.factors.end(), isSize))
                product.range = workgroupExtents;
            std::vector<uint32_t> name = product.factors;
            name.insert(name.begin(), NameOfProduct);
            row = row->plus(named(std::move(name), std::move(product)), right.factor);
        }
        result = result && row ? result->plus(*row, left.factor) : std::nullopt;
    }
    if (result) result->range = intersect(result->range, a.range * b.range);
    return result;
}

std::optional<Sum> Integers::evaluate(Part part, bool isWide) {
    const Operation operation(module, part.value);
    const auto operand = [&](uint32_t i) { return sumOf(parts.operand(part, operation.arg(i))); };
    // The operands are evaluated in a fixed order, because that numbers the symbols.
    const auto both = [&] { return std::array{operand(0), operand(1)}; };
    const auto powerOfTwoFor = [](const Sum& shift) {
        return shift.isConstant() && shift.range.isWithin({0, 31}) ? std::optional(powerOfTwo(shift.constant))
                                                                   : std::nullopt;
    };

    const Op op = operation.op;
    switch (op) {
    case OpConstantNull: return Sum(0);
    case OpBitcast:
    case OpUConvert:
    case OpSConvert: return evaluateConversion(part, operation);
    case OpSNegate: return Sum().plus(operand(0), -1);
    case OpIAdd: {
        const auto [a, b] = both();
        return a.plus(b);
    }
    case OpISub: {
        // `a - a % m` is a multiple of `m`.
        const auto [a, b] = both();
        const Symbol* taken = b.addends().size() == 1 && !isWide ? &symbols[b.addends()[0].symbol] : nullptr;
        if (taken && b.constant == 0 && b.addends()[0].factor == 1 && taken->modulus != 0 &&
            taken->range.isWithin({0, taken->modulus - 1}) && taken->residue.hasAddendsOf(a) &&
            taken->residue.constant == a.constant &&
            (wordValues % taken->modulus == 0 || a.range.isWithin(wordRange(false))))
            return unknown(
                part, {.range = {0, wordValues - std::gcd(wordValues, taken->modulus)}, .alignment = taken->modulus});
        return a.plus(b, -1);
    }
    case OpIMul: {
        const auto [a, b] = both();
        return multiply(a, b);
    }
    case OpShiftLeftLogical: {
        const auto factor = powerOfTwoFor(operand(1));
        return factor ? Sum().plus(operand(0), *factor) : std::nullopt;
    }
    case OpShiftRightLogical:
    case OpShiftRightArithmetic:
    case OpUDiv:
    case OpSDiv: {
        const Sum by = operand(1);
        return evaluateQuotient(part, operand(0),
                                op == OpUDiv || op == OpSDiv ? positiveConstant(by) : powerOfTwoFor(by),
                                op == OpSDiv || op == OpShiftRightArithmetic);
    }
    case OpUMod:
    case OpSMod:
    case OpSRem: {
        const auto [a, b] = both();
        return evaluateRemainder(part, a, b, op != OpUMod);
    }
    case OpPhi: return evaluateCounter(part);
    default: break;
    }
    if (isWide) return std::nullopt;
    switch (op) {
    case OpSpecConstant: return evaluateSpecConstant(part.value);
    case OpBitFieldUExtract: {
        const uint64_t count = constantBits(module, view::BitFieldExtract{module, part.value}.bitCount()).value_or(32);
        if (count >= 32 || module.op(part.value) != op) return std::nullopt;
        return unknown(part, {.range = everything(static_cast<uint32_t>(count))});
    }
    case OpSelect: {
        const Part options[] = {{operation.arg(1), part.path}, {operation.arg(2), part.path}};
        return evaluateChoice(part, options);
    }
    case OpExtInst: return evaluateExtreme(part);
    case OpBitwiseAnd:
    case OpBitwiseOr:
    case OpBitwiseXor: {
        const auto [a, b] = both();
        return a.isConstant() ? evaluateBitwise(part, op, b, a) : evaluateBitwise(part, op, a, b);
    }
    default: return std::nullopt;
    }
}

std::optional<Sum> Integers::evaluateConversion(Part part, const Operation& conversion) {
    const uint32_t from = integerWidth(module, module.type(conversion.arg(0)));
    const uint32_t to = integerWidth(module, module.type(part.value));
    if (conversion.op == OpUConvert && from < 32) return unknown(part, {.range = everything(from)});
    if (from < 32 || (conversion.op == OpBitcast && from != to)) return std::nullopt;
    const Sum value = sumOf(parts.operand(part, conversion.arg(0)));
    return from < to ? value.exactly(conversion.op == OpSConvert) : value;
}

std::optional<Sum> Integers::evaluateQuotient(Part part, const Sum& dividend, std::optional<int64_t> divisor,
                                              bool isSigned) {
    const Range values = valuesOf(dividend, isSigned);
    if (!divisor || values.low < 0 || !values.isBounded()) return std::nullopt;
    const Range range{values.low / *divisor, values.high / *divisor};

    // `(64 * group + lane) / 64` is `group`, since what the divisor doesn't divide stays between two of its multiples.
    std::optional<Sum> rest = dividend.exactly(isSigned);
    std::optional<Sum> quotient = Sum();
    for (const Addend& addend : dividend.addends()) {
        if (!rest || !quotient || addend.factor % *divisor != 0) continue;
        rest = rest->plus(sumOfSymbol(addend.symbol), -addend.factor);
        quotient = quotient->plus(sumOfSymbol(addend.symbol), addend.factor / *divisor);
    }
    const Range left = rest ? tightened(rest)->range : Range{};
    if (quotient && left.isBounded() && floorDivide(left.low, *divisor) == floorDivide(left.high, *divisor)) {
        quotient = quotient->plus(Sum(floorDivide(left.low, *divisor)));
        if (quotient) quotient->range = intersect(quotient->range, range);
        return quotient;
    }
    return unknown(part, {.range = range});
}

/// If one operand is a constant, it is `b`.
std::optional<Sum> Integers::evaluateBitwise(Part part, Op op, const Sum& a, const Sum& b) {
    const auto mask = static_cast<uint32_t>(b.constant);
    const int64_t highA = valuesOf(a, false).high;
    const int64_t highB = valuesOf(b, false).high;
    if (op == OpBitwiseAnd) {
        if (b.isConstant() && std::has_single_bit(uint64_t{mask} + 1))
            return evaluateRemainder(part, a, Sum(int64_t{mask} + 1), false);
        return unknown(part, {.range = {0, std::min(highA, highB)}, .alignment = powerOfTwoIn(alignmentOf(b))});
    }
    // Where no bit is set in both, it is an addition.
    if (const auto low = b.exactly(false); low && highB < powerOfTwoIn(alignmentOf(a))) return a.plus(*low);
    if (const auto low = a.exactly(false); low && highA < powerOfTwoIn(alignmentOf(b))) return b.plus(*low);
    Symbol bits{.range = everything(std::bit_width(static_cast<uint64_t>(std::max(highA, highB))))};
    if (op == OpBitwiseOr) bits.range.low = valuesOf(b, false).low;
    const auto parity = op == OpBitwiseXor ? a.plus(b) : b;
    if (parity && b.isConstant() && mask % 2 == 1) {
        bits.modulus = 2;
        bits.residue = *parity;
    }
    return unknown(part, std::move(bits));
}

std::optional<Sum> Integers::evaluateRemainder(Part part, const Sum& dividend, const Sum& divisor, bool isSigned) {
    const auto modulus = positiveConstant(divisor);
    const auto exact = dividend.exactly(isSigned);
    if (isSigned && (!exact || exact->range.low < 0)) return std::nullopt;
    for (size_t extent = 0; extent < extents.size() && !modulus; ++extent) {
        const auto blocks = inWorkgroups(dividend, extent, isSigned);
        if (blocks && blocks->offset.high != 0 && divisor.constant == 0 && divisor.hasAddendsOf(extents[extent].size))
            return extents[extent].position;
    }
    if (!modulus) return std::nullopt;
    Symbol remainder{.range = {0, *modulus - 1}};
    if (!exact && wordValues % *modulus != 0) return unknown(part, std::move(remainder));

    const Sum& whole = exact ? *exact : dividend;
    std::optional<Sum> rest = Sum(whole.constant);
    for (const Addend& addend : whole.addends())
        if (rest && addend.factor % *modulus != 0) rest = rest->plus(sumOfSymbol(addend.symbol), addend.factor);
    if (rest) rest = rest->plus(Sum(*modulus), -floorDivide(rest->range.low, *modulus));
    if (rest && rest->range.isWithin(remainder.range)) return rest;
    remainder.modulus = *modulus;
    remainder.residue = whole;
    return unknown(part, std::move(remainder));
}

std::optional<Sum> Integers::evaluateExtreme(Part part) {
    const GLSLstd450 which = glslOpcode(module, part.value);
    const bool isMinimum = which == GLSLstd450UMin || which == GLSLstd450SMin;
    const bool isSigned = which == GLSLstd450SMin || which == GLSLstd450SMax;
    if (!isMinimum && !isSigned && which != GLSLstd450UMax) return std::nullopt;
    const view::ExtInst extreme{module, part.value};
    const Sum a = sumOf({extreme.argument(0), part.path});
    const Sum b = sumOf({extreme.argument(1), part.path});
    const Range range = (isMinimum ? lesser : greater)(valuesOf(a, isSigned), valuesOf(b, isSigned));
    return unknown(part, {.range = range, .alignment = powerOfTwoIn(std::gcd(alignmentOf(a), alignmentOf(b)))});
}

std::optional<Sum> Integers::evaluateChoice(Part part, std::span<const Part> options) {
    Symbol choice{.range = {Range::limit, 0}, .alignment = 0};
    for (const Part option : options) {
        const Sum sum = sumOf(option);
        const auto exact = sum.exactly(false);
        const Range range = valuesOf(sum, false);
        choice.range = unite(choice.range, range);
        choice.alignment = std::gcd(choice.alignment, exact ? alignmentOf(*exact) : powerOfTwoIn(alignmentOf(sum)));
    }
    return options.empty() ? std::nullopt : std::optional(unknown(part, std::move(choice)));
}

std::optional<Sum> Integers::evaluateSpecConstant(Id constant) {
    const auto id = decorationValue(module, constant, spv::Decoration::SpecId);
    if (!id) return std::nullopt;
    // Constants that share an id agree once it is specialized. Until then their defaults must agree too, or the
    // workgroup be a single invocation, for which everything is uniform.
    const auto defaultOf = [&](Id each) { return module.literal(each, 0); };
    for (uint32_t axis = 0; axis < 3; ++axis) {
        const Id size = workgroup.specialized[axis];
        if (module.op(size) != OpSpecConstant || decorationValue(module, size, spv::Decoration::SpecId) != id) continue;
        const bool isSingle = defaultOf(size) == 1 && extents[3].size.hasAddendsOf(extents[axis].size) &&
                              workgroup.size[(axis + 1) % 3] == 1 && workgroup.size[(axis + 2) % 3] == 1;
        if (!isSingle && defaultOf(size) != defaultOf(constant)) continue;
        isExact &= defaultOf(size) == defaultOf(constant);
        return extents[axis].size;
    }
    return named({NameOfSpecId, *id, defaultOf(constant)}, {.kind = Symbol::Kind::Fixed});
}

std::optional<Sum> Integers::evaluateLoad(Part part) {
    const AccessPath from(module, view::Load{module, part.value}.pointer());
    const auto builtIn = builtInOf(module, from.base);
    if (!builtIn && !isReadOnlyBlock(module, from.base)) return std::nullopt;
    std::vector<uint32_t> indices;
    for (const Id index : from.indices) {
        const auto bits = constantBits(module, index);
        if (!bits) return std::nullopt;
        indices.push_back(static_cast<uint32_t>(*bits));
    }
    for (Path path = part.path; path != Path::Whole; path = parts.tail(path)) indices.push_back(parts.head(path));
    if (builtIn) {
        const bool isScalar = module.op(pointeeOf(module, from.base)) == OpTypeInt;
        if (!workgroup.exists || indices.size() != (isScalar ? 0 : 1)) return std::nullopt;
        return isScalar || indices[0] < 3 ? evaluateBuiltIn(part, *builtIn, isScalar ? 0 : indices[0]) : std::nullopt;
    }
    indices.insert(indices.begin(), {NameOfLoad, indexOf(from.base)});
    return named(std::move(indices), {.kind = Symbol::Kind::Fixed, .range = anyValueOf(module, parts.typeOf(part))});
}

Sum Integers::builtInSymbol(spv::BuiltIn builtIn, uint32_t axis, Symbol::Kind kind, Range range) {
    return named({NameOfBuiltIn, static_cast<uint32_t>(builtIn), axis},
                 {.kind = kind, .range = range, .builtIn = builtIn, .axis = axis});
}

Sum Integers::workgroupId(uint32_t axis) {
    if (workgroup.isOnlyOne) return Sum(0);
    return builtInSymbol(spv::BuiltIn::WorkgroupId, axis, Symbol::Kind::WorkgroupId,
                         {0, globalIds.high / extents[axis].size.range.low});
}

std::optional<Sum> Integers::evaluateBuiltIn(Part part, spv::BuiltIn builtIn, uint32_t axis) {
    const Extent& extent = extents[axis];
    using enum spv::BuiltIn;
    switch (builtIn) {
    case LocalInvocationId: return extent.position;
    case LocalInvocationIndex: return extents[3].position;
    case InvocationId: return extents[0].position;
    case WorkgroupSize: return extent.size;
    case WorkgroupId: return workgroupId(axis);
    case NumWorkgroups:
        if (workgroup.isOnlyOne) return Sum(1);
        return builtInSymbol(builtIn, axis, Symbol::Kind::Fixed, {1, globalIds.high / extent.size.range.low + 1});
    case GlobalInvocationId: {
        auto id = multiply(workgroupId(axis), extent.size);
        if (!id) return std::nullopt;
        if (id->addends().size() == 1 && symbols[id->addends()[0].symbol].kind == Symbol::Kind::Product)
            symbols[id->addends()[0].symbol].range = globalIds;
        id = id->plus(extent.position);
        if (id) id->range = intersect(id->range, globalIds);
        return id;
    }
    case SubgroupSize:
        if (workgroup.model == spv::ExecutionModel::TessellationControl) return std::nullopt;
        return builtInSymbol(builtIn, 0, Symbol::Kind::Fixed, {1, largestSubgroup});
    case NumSubgroups: return unknown(part, {.range = workgroupExtents, .builtIn = builtIn});
    case SubgroupLocalInvocationId: {
        const int64_t size = workgroup.subgroupSize != 0 ? workgroup.subgroupSize : largestSubgroup;
        return unknown(part, {.range = {0, size - 1}, .builtIn = builtIn});
    }
    case SubgroupId: {
        // Whoever gives the subgroup's size also takes it that subgroups are full.
        const int64_t last = extents[3].size.range.high - 1;
        return unknown(part, {.range = {0, last / std::max(workgroup.subgroupSize, 1U)}, .builtIn = builtIn});
    }
    default: return std::nullopt;
    }
}

} // namespace muster::analysis
