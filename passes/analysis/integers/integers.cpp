#include "passes/analysis/integers/integers.hpp"

#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"

#include <bit>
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

} // namespace

bool isReadOnlyBlock(const Module& module, Id variable) {
    if (module.op(variable) != OpVariable) return false;
    const spv::StorageClass storage = storageClassOf(module, variable);
    if (storage != spv::StorageClass::Uniform) return storage == spv::StorageClass::PushConstant;
    return !hasDecoration(module, innermostPointee(module, variable), spv::Decoration::BufferBlock) &&
           !hasDecoration(module, variable, spv::Decoration::Aliased);
}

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
    if (has(factsOf(module.op(part.value)), Fact::SpecConstant)) symbol.kind = Symbol::Kind::Fixed;
    if (module.op(module.parent(part.value)) == OpLabel) symbol.block = cfg.blockOf(part.value);
    return add(std::move(symbol));
}

Sum Integers::sumOf(Part part) {
    part = parts.resolve(part);
    if (const auto bits = constantBits(module, part.value); bits && *bits < wordValues)
        return Sum(signExtend(*bits, 32));
    if (const auto known = sums.find(part.key()); known != sums.end()) return known->second;
    if (depth == deepestExpression) return unknown(part);

    Id type = module.type(part.value);
    for (Path path = part.path; path != Path::Whole; path = parts.tail(path))
        type = elementType(module, type, parts.head(path));
    const bool isWord = module.op(type) == OpTypeInt && bitWidth(module, type) == 32;
    // A cycle comes back to a phi, and finds it as a plain symbol.
    if (module.op(part.value) == OpPhi) sums[part.key()] = unknown(part);
    ++depth;
    const auto sum = isWord || module.op(part.value) == OpLoad ? tightened(evaluate(part)) : std::nullopt;
    --depth;
    if (!sum && module.op(part.value) == OpPhi) return sums[part.key()];
    // Terms that cancel may leave any constant that is equal modulo 2^32.
    if (sum && sum->isConstant()) return sums[part.key()] = Sum(signExtend(static_cast<uint64_t>(sum->constant), 32));
    return sums[part.key()] = sum ? *sum : unknown(part);
}

std::optional<Sum> Integers::tightened(std::optional<Sum> sum) const {
    if (!sum) return sum;
    Range range{sum->constant, sum->constant};
    for (const Term& term : sum->terms()) range = range + rangeOfTerm(term);
    sum->range = intersect(sum->range, range);
    return sum;
}

int64_t Integers::alignmentOf(const Sum& sum) const {
    int64_t alignment = sum.constant;
    for (const Term& term : sum.terms()) {
        const bool fits = std::abs(term.factor) < Range::limit / wordValues;
        alignment = std::gcd(alignment, term.factor * (fits ? symbols[term.symbol].alignment : 1));
    }
    return alignment;
}

std::optional<Sum> Integers::multiply(const Sum& a, const Sum& b) {
    std::optional<Sum> result = Sum().plus(b, a.constant);
    for (const Term& left : a.terms()) {
        std::optional<Sum> row = Sum().plus(sumOfSymbol(left.symbol), b.constant);
        for (const Term& right : b.terms()) {
            const Symbol& x = symbols[left.symbol];
            const Symbol& y = symbols[right.symbol];
            Symbol product{.kind = Symbol::Kind::Product, .range = x.range * y.range};
            product.alignment = std::max(x.alignment, y.alignment);
            std::merge(x.factors.begin(), x.factors.end(), y.factors.begin(), y.factors.end(),
                       std::back_inserter(product.factors));
            if (!row || product.factors.size() > 4) return std::nullopt;
            const auto isSize = [&](uint32_t symbol) {
                return std::any_of(extents.begin(), extents.end() - 1,
                                   [&](const Extent& each) { return each.size.hasTermsOf(sumOfSymbol(symbol)); });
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

std::optional<Sum> Integers::evaluate(Part part) {
    const Operation operation(module, part.value);
    const auto operand = [&](uint32_t i) { return sumOf(parts.operand(part, operation.arg(i))); };
    const auto isWord = [&](uint32_t i) {
        const Id type = module.type(operation.arg(i));
        return module.op(scalarType(module, type)) == OpTypeInt && bitWidth(module, type) == 32;
    };
    const auto powerOfTwo = [&]() -> std::optional<int64_t> {
        const Sum shift = operand(1);
        if (!shift.isConstant() || !shift.range.isWithin({0, 31})) return std::nullopt;
        return int64_t{1} << shift.constant;
    };
    const auto quotient = [&](std::optional<int64_t> divisor, bool isSigned) -> std::optional<Sum> {
        const Range dividend = valuesOf(operand(0), isSigned);
        if (!divisor || dividend.low < 0) return std::nullopt;
        return unknown(part, {.range = {dividend.low / *divisor, dividend.high / *divisor}});
    };
    // The operands are evaluated in a fixed order, because that numbers the symbols.
    const auto both = [&] { return std::array{operand(0), operand(1)}; };

    switch (operation.op) {
    case OpConstantNull: return Sum(0);
    case OpSpecConstant: return evaluateSpecConstant(part.value);
    case OpLoad: return evaluateLoad(part);
    case OpPhi: return evaluateCounter(part);
    case OpSelect: {
        const Part options[] = {{operation.arg(1), part.path}, {operation.arg(2), part.path}};
        return evaluateChoice(part, options);
    }
    case OpExtInst: return evaluateExtreme(part, glslOpcode(module, part.value));
    case OpBitcast: return isWord(0) ? std::optional(operand(0)) : std::nullopt;
    case OpUConvert: {
        const uint32_t width = bitWidth(module, module.type(operation.arg(0)));
        if (width >= 32) return std::nullopt;
        return unknown(part, {.range = {0, static_cast<int64_t>(widthMask(width))}});
    }
    case OpSNegate: return Sum().plus(operand(0), -1);
    case OpIAdd: {
        const auto [a, b] = both();
        return a.plus(b);
    }
    case OpISub: {
        const auto [a, b] = both();
        const Symbol* taken = b.terms().size() == 1 ? &symbols[b.terms()[0].symbol] : nullptr;
        if (taken && b.constant == 0 && b.terms()[0].factor == 1 && taken->modulus != 0 &&
            taken->range.isWithin({0, taken->modulus - 1}) && taken->residue.hasTermsOf(a) &&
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
        const auto factor = powerOfTwo();
        return factor ? Sum().plus(operand(0), *factor) : std::nullopt;
    }
    case OpShiftRightLogical: return quotient(powerOfTwo(), false);
    case OpShiftRightArithmetic: return quotient(powerOfTwo(), true);
    case OpUDiv: return quotient(positiveConstant(operand(1)), false);
    case OpSDiv: return quotient(positiveConstant(operand(1)), true);
    case OpUMod:
    case OpSMod:
    case OpSRem: {
        const auto [a, b] = both();
        return evaluateRemainder(part, a, b, operation.op != OpUMod);
    }
    case OpBitwiseAnd:
    case OpBitwiseOr:
    case OpBitwiseXor: {
        auto [a, b] = both();
        if (a.isConstant()) std::swap(a, b);
        const auto mask = static_cast<uint32_t>(b.constant);
        const int64_t highA = valuesOf(a, false).high;
        const int64_t highB = valuesOf(b, false).high;
        if (operation.op == OpBitwiseAnd) {
            if (b.isConstant() && std::has_single_bit(uint64_t{mask} + 1))
                return evaluateRemainder(part, a, Sum(int64_t{mask} + 1), false);
            return unknown(part, {.range = {0, std::min(highA, highB)}, .alignment = powerOfTwoIn(alignmentOf(b))});
        }
        // Where no bit is set in both, it is an addition.
        const auto low = highB < powerOfTwoIn(alignmentOf(a)) ? b.exactly(false) : std::nullopt;
        if (low) return a.plus(*low);
        if (const auto other = a.exactly(false); other && highA < powerOfTwoIn(alignmentOf(b))) return b.plus(*other);
        Symbol bits{
            .range = {0, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(highA, highB)) + 1)) - 1}};
        if (operation.op == OpBitwiseOr) bits.range.low = valuesOf(b, false).low;
        const auto parity = operation.op == OpBitwiseXor ? a.plus(b) : b;
        if (parity && b.isConstant() && mask % 2 == 1) {
            bits.modulus = 2;
            bits.residue = *parity;
        }
        return unknown(part, std::move(bits));
    }
    default: return std::nullopt;
    }
}

std::optional<Sum> Integers::evaluateRemainder(Part part, const Sum& dividend, const Sum& divisor, bool isSigned) {
    const auto modulus = positiveConstant(divisor);
    const auto exact = dividend.exactly(isSigned);
    if (isSigned && (!exact || exact->range.low < 0)) return std::nullopt;
    for (size_t extent = 0; extent < extents.size() && !modulus; ++extent) {
        const auto blocks = inWorkgroups(dividend, extent, isSigned);
        if (blocks && blocks->offset.high != 0 && divisor.constant == 0 && divisor.hasTermsOf(extents[extent].size))
            return extents[extent].position;
    }
    if (!modulus) return std::nullopt;
    Symbol remainder{.range = {0, *modulus - 1}};
    if (!exact && wordValues % *modulus != 0) return unknown(part, std::move(remainder));

    const Sum& whole = exact ? *exact : dividend;
    std::optional<Sum> rest = Sum(whole.constant);
    for (const Term& term : whole.terms())
        if (rest && term.factor % *modulus != 0) rest = rest->plus(sumOfSymbol(term.symbol), term.factor);
    if (rest) rest = rest->plus(Sum(*modulus), -floorDivide(rest->range.low, *modulus));
    if (rest && rest->range.isWithin(remainder.range)) return rest;
    remainder.modulus = *modulus;
    remainder.residue = whole;
    return unknown(part, std::move(remainder));
}

std::optional<Sum> Integers::evaluateExtreme(Part part, GLSLstd450 which) {
    const bool isMinimum = which == GLSLstd450UMin || which == GLSLstd450SMin;
    const bool isSigned = which == GLSLstd450SMin || which == GLSLstd450SMax;
    if (!isMinimum && !isSigned && which != GLSLstd450UMax) return std::nullopt;
    const Sum a = sumOf({module.arg(part.value, 2), part.path});
    const Sum b = sumOf({module.arg(part.value, 3), part.path});
    const Range x = valuesOf(a, isSigned);
    const Range y = valuesOf(b, isSigned);
    const Range range = isMinimum ? Range{std::min(x.low, y.low), std::min(x.high, y.high)}
                                  : Range{std::max(x.low, y.low), std::max(x.high, y.high)};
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
    const uint32_t fallback = module.literal(constant, 0);
    for (uint32_t axis = 0; axis < 3; ++axis) {
        const Id size = workgroup.specialized[axis];
        if (module.op(size) != OpSpecConstant || decorationValue(module, size, spv::Decoration::SpecId) != id) continue;
        const bool isSingle = module.literal(size, 0) == 1 && extents[3].size.hasTermsOf(extents[axis].size) &&
                              workgroup.size[(axis + 1) % 3] == 1 && workgroup.size[(axis + 2) % 3] == 1;
        if (isSingle || module.literal(size, 0) == fallback) return extents[axis].size;
    }
    return named({NameOfSpecId, *id, fallback}, {.kind = Symbol::Kind::Fixed});
}

std::optional<Sum> Integers::evaluateLoad(Part part) {
    std::vector<uint32_t> indices;
    Id pointer = module.arg(part.value, 0);
    for (; isAccessChain(module.op(pointer)); pointer = module.arg(pointer, 0)) {
        for (uint32_t i = module.count(pointer); i-- > 1;) {
            const auto index = constantBits(module, module.arg(pointer, i));
            if (!index) return std::nullopt;
            indices.push_back(static_cast<uint32_t>(*index));
        }
    }
    std::reverse(indices.begin(), indices.end());
    for (Path path = part.path; path != Path::Whole; path = parts.tail(path)) indices.push_back(parts.head(path));
    if (const auto builtIn = builtInOf(module, pointer)) {
        const bool isScalar = module.op(pointeeOf(module, pointer)) == OpTypeInt;
        if (!workgroup.exists || indices.size() != (isScalar ? 0 : 1)) return std::nullopt;
        return isScalar || indices[0] < 3 ? evaluateBuiltIn(*builtIn, isScalar ? 0 : indices[0]) : std::nullopt;
    }
    if (!isReadOnlyBlock(module, pointer)) return std::nullopt;
    indices.insert(indices.begin(), {NameOfLoad, indexOf(pointer)});
    return named(std::move(indices), {.kind = Symbol::Kind::Fixed});
}

std::optional<Sum> Integers::evaluateBuiltIn(spv::BuiltIn builtIn, uint32_t axis) {
    const Extent& extent = extents[axis];
    const auto workgroupId = [&] {
        if (workgroup.isOnlyOne) return Sum(0);
        return named({NameOfBuiltIn, 0, axis},
                     {.kind = Symbol::Kind::WorkgroupId, .range = {0, globalIds.high / extent.size.range.low}});
    };
    switch (builtIn) {
    case spv::BuiltIn::LocalInvocationId: return extent.position;
    case spv::BuiltIn::LocalInvocationIndex: return extents[3].position;
    case spv::BuiltIn::InvocationId: return extents[0].position;
    case spv::BuiltIn::WorkgroupSize: return extent.size;
    case spv::BuiltIn::WorkgroupId: return workgroupId();
    case spv::BuiltIn::NumWorkgroups:
        if (workgroup.isOnlyOne) return Sum(1);
        return named({NameOfBuiltIn, 1, axis},
                     {.kind = Symbol::Kind::Fixed, .range = {1, globalIds.high / extent.size.range.low + 1}});
    case spv::BuiltIn::GlobalInvocationId: {
        auto id = multiply(workgroupId(), extent.size);
        if (!id) return std::nullopt;
        if (id->terms().size() == 1 && symbols[id->terms()[0].symbol].kind == Symbol::Kind::Product)
            symbols[id->terms()[0].symbol].range = globalIds;
        id = id->plus(extent.position);
        if (id) id->range = intersect(id->range, globalIds);
        return id;
    }
    default: return std::nullopt;
    }
}

} // namespace muster::analysis
