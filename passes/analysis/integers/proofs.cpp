// From sums to conclusions.
//
// The workgroup's invocations have consecutive ids, in an aligned block. An operation that only asks which block a
// value is in gives the same answer to all of them, although the value differs:
//
//     gid = 64 * group + lane        | 0 … 63 | 64 … 127 | 128 … 191 |
//     gid < 64 * rows                   true      true      ^ false        the bound falls between two blocks
//     gid < count                       true      tr^false    false        it may fall inside one
#include "passes/analysis/integers/integers.hpp"

#include "ir/effects.hpp"
#include "ir/types.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace muster::analysis {
namespace {

using Support = std::optional<std::vector<uint32_t>>;

std::vector<uint32_t> symbolsIn(const Sum& sum) {
    std::vector<uint32_t> found;
    for (const Addend& addend : sum.addends()) found.push_back(addend.symbol);
    return found;
}

/// Whether a comparison gives one answer for all values in the ranges.
bool isDecided(Comparison::Kind kind, Range left, Range right) {
    if (left.isApartFrom(right) || (left.isSingle() && right.isSingle())) return true;
    if (kind == Comparison::Less) return left.low >= right.high;
    return kind == Comparison::LessOrEqual && left.high <= right.low;
}

/// Whether a difference is among the nearest values that one is computed from, as in `min(first - radius, last)`.
bool comesFromSubtraction(const Module& module, Id value) {
    constexpr size_t mostValues = 32;
    std::vector<Id> pending{value};
    for (size_t next = 0; next < std::min(pending.size(), mostValues); ++next) {
        const Id inst = pending[next];
        if (module.op(inst) == OpISub || module.op(inst) == OpSNegate) return true;
        if (module.op(inst) == OpPhi || isPure(factsOf(module, inst)))
            module.forEachArg(inst, [&](Id operand) {
                if (module.op(scalarType(module, module.type(operand))) == OpTypeInt) pending.push_back(operand);
            });
    }
    return false;
}

} // namespace

std::optional<Integers::Blocks> Integers::inBlocksOf(const Sum& sum, int64_t size, bool isSigned,
                                                     bool followsRemainders) const {
    // Wrapping keeps blocks whole if their size is a power of two.
    const auto whole = wordValues / 2 % size == 0 ? sum : sum.exactly(isSigned);
    if (!whole) return std::nullopt;
    Blocks blocks{.offset = {whole->constant, whole->constant}};
    for (const Addend& addend : whole->addends()) {
        const bool isAligned = symbols[addend.symbol].alignment % (size / std::gcd(addend.factor, size)) == 0;
        // `gid % 256` lies at the same place in its block of 64 as `gid` does, and `gid`'s block says which that is.
        const Symbol& symbol = symbols[addend.symbol];
        const bool isRemainder = followsRemainders && !isAligned && addend.factor == 1 && symbol.modulus > size &&
                                 symbol.modulus % size == 0 && symbol.range == Range{0, symbol.modulus - 1};
        const auto inner = isRemainder ? inBlocksOf(symbol.residue, size, false, false) : std::nullopt;
        if (inner) blocks.support.insert(blocks.support.end(), inner->support.begin(), inner->support.end());
        if (isAligned)
            blocks.support.push_back(addend.symbol);
        else
            blocks.offset = blocks.offset + (inner ? inner->offset : rangeOf(addend));
    }
    const int64_t start = floorDivide(blocks.offset.low, size) * size;
    blocks.offset = blocks.offset + Range{-start, -start};
    return blocks.offset.isWithin({0, size - 1}) ? std::optional(blocks) : std::nullopt;
}

/// The same for blocks whose size is a specialization constant. The offset is 0, or else the invocation's position.
std::optional<Integers::Blocks> Integers::inWorkgroups(const Sum& sum, size_t extent, bool isSigned) const {
    const auto& [position, size] = extents[extent];
    const auto whole = sum.exactly(isSigned);
    if (!whole || size.addends().size() != 1) return std::nullopt;
    const Addend unit = size.addends()[0];
    const auto isMultiple = [&](const Addend& addend) {
        const auto& all = symbols[addend.symbol].factors;
        const auto& wanted = symbols[unit.symbol].factors;
        return addend.factor % unit.factor == 0 && std::includes(all.begin(), all.end(), wanted.begin(), wanted.end());
    };
    for (const int64_t positions : {0, 1}) {
        const auto rest = whole->plus(position, -positions);
        if (rest && rest->constant == 0 && std::all_of(rest->addends().begin(), rest->addends().end(), isMultiple))
            return Blocks{symbolsIn(*rest), positions == 0 ? Range{0, 0} : position.range};
    }
    return std::nullopt;
}

/// The sizes of block worth trying for two sums, the largest first.
std::vector<int64_t> Integers::blockSizes(const Sum& a, const Sum& b) const {
    std::vector<int64_t> steps;
    for (const Sum* sum : {&a, &b})
        for (const Addend& addend : sum->addends())
            steps.push_back(std::max(std::abs(addend.factor), symbols[addend.symbol].alignment));
    const auto constant = b.isConstant() ? b.constant : a.isConstant() ? a.constant : 0;
    std::vector<int64_t> sizes;
    for (const int64_t step : steps) {
        for (const int64_t other : steps) sizes.push_back(std::gcd(step, other));
        sizes.insert(sizes.end(), {std::gcd(step, constant), std::gcd(step, wordValues / 2)});
    }
    for (const Extent& extent : extents) sizes.push_back(extent.size.constant);
    std::erase_if(sizes, [](int64_t size) { return size < 2 || size > wordValues / 2; });
    std::sort(sizes.rbegin(), sizes.rend());
    sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
    return sizes;
}

Support Integers::supportOfQuotient(const Sum& dividend, const Sum& divisor, bool isSigned) const {
    // A signed division rounds towards zero, which shifts the blocks of negative numbers.
    const auto exact = dividend.exactly(isSigned);
    if (isSigned && (!exact || exact->range.low < 0)) return std::nullopt;
    if (divisor.isConstant()) {
        const int64_t by = divisor.constant;
        if (by <= 0) return std::nullopt;
        if (exact && exact->range.low / by == exact->range.high / by) return std::vector<uint32_t>();
        for (const int64_t size : blockSizes(dividend, divisor))
            if (by % size == 0)
                if (auto blocks = inBlocksOf(dividend, size, isSigned)) return std::move(blocks->support);
        return std::nullopt;
    }
    for (size_t extent = 0; extent < extents.size(); ++extent) {
        auto blocks = inWorkgroups(dividend, extent, isSigned);
        const auto units = inWorkgroups(divisor, extent, isSigned);
        if (!blocks || !units || units->offset.high != 0) continue;
        blocks->support.insert(blocks->support.end(), units->support.begin(), units->support.end());
        return std::move(blocks->support);
    }
    // A divisor that is a whole number of blocks, as in `gid / (64 * columns)`.
    for (const int64_t size : blockSizes(dividend, divisor)) {
        auto blocks = inBlocksOf(dividend, size, isSigned);
        const auto units = inBlocksOf(divisor, size, isSigned);
        if (!blocks || !units || units->offset.high != 0) continue;
        blocks->support.insert(blocks->support.end(), units->support.begin(), units->support.end());
        return std::move(blocks->support);
    }
    return std::nullopt;
}

Support Integers::supportOfComparison(const Sum& left, const Sum& right, const Comparison& comparison) const {
    const bool isSigned = comparison.isSigned;
    const auto exactLeft = left.exactly(isSigned);
    const auto exactRight = right.exactly(isSigned);
    const auto difference = exactLeft && exactRight ? exactLeft->plus(*exactRight, -1) : std::nullopt;
    if (difference && isDecided(comparison.kind, tightened(difference)->range, {0, 0})) return std::vector<uint32_t>();

    // Values in different blocks compare as their blocks do, so only their offsets are left to ask about.
    const auto byBlocks = [&](std::optional<Blocks> a, const std::optional<Blocks>& b) -> Support {
        if (!a || !b || !isDecided(comparison.kind, a->offset, b->offset)) return std::nullopt;
        a->support.insert(a->support.end(), b->support.begin(), b->support.end());
        return std::move(a->support);
    };
    for (size_t extent = 0; extent < extents.size(); ++extent)
        if (auto found = byBlocks(inWorkgroups(left, extent, isSigned), inWorkgroups(right, extent, isSigned)))
            return found;
    for (const int64_t size : blockSizes(left, right))
        if (auto found = byBlocks(inBlocksOf(left, size, isSigned), inBlocksOf(right, size, isSigned))) return found;
    // Equality holds modulo the width, so there it doesn't matter whether the two sides wrap.
    const auto cancelled = comparison.kind >= Comparison::Equal ? left.plus(right, -1) : difference;
    return cancelled ? Support(symbolsIn(*cancelled)) : std::nullopt;
}

/// A rising counter and its end are shifted by the same local ids. Nothing is subtracted, so only values close to 2^32
/// (2^31 if they are signed) can wrap.
Support Integers::supportOfShiftedLoop(Id test, const Sum& counter, const Sum& end) {
    const auto hasKind = [&](const Sum& sum, Symbol::Kind kind) {
        return std::any_of(sum.addends().begin(), sum.addends().end(), [&](const Addend& addend) {
            const std::vector<uint32_t>& factors = symbols[addend.symbol].factors;
            return std::any_of(factors.begin(), factors.end(),
                               [&](uint32_t each) { return symbols[each].kind == kind; });
        });
    };
    // An unsigned difference that is "negative" is as large as the values that wrap, unless something bounds it.
    const bool isSigned = comparisonOf(module, test)->isSigned;
    const auto mayHaveWrapped = [&](uint32_t factor) {
        const Symbol& symbol = symbols[factor];
        return !isSigned && symbol.kind == Symbol::Kind::Value && symbol.range.high >= wordValues / 2 &&
               symbol.part.value != Id::None && comesFromSubtraction(module, symbol.part.value);
    };
    const auto onlyAdds = [&](const Sum& sum) {
        const auto isSmall = [](int64_t value) { return value >= 0 && value < wordValues / 4; };
        return isSmall(sum.constant) && std::ranges::all_of(sum.addends(), [&](const Addend& addend) {
                   return isSmall(addend.factor) &&
                          std::ranges::none_of(symbols[addend.symbol].factors, mayHaveWrapped);
               });
    };
    const auto left = end.plus(counter, -1);
    if (!left || !hasKind(counter, Symbol::Kind::Iteration) || !hasKind(counter, Symbol::Kind::LocalId) ||
        hasKind(*left, Symbol::Kind::LocalId) || !onlyAdds(counter) || !onlyAdds(end))
        return std::nullopt;
    trusted.push_back(test);
    return symbolsIn(*left);
}

Support Integers::supportOf(Part result) {
    const Op op = module.op(result.value);
    const auto comparison = op != OpLogicalNot ? comparisonOf(module, result.value) : std::nullopt;
    const bool isShift = op == OpShiftRightLogical || op == OpShiftRightArithmetic;
    if (!comparison && !isShift && op != OpUDiv && op != OpSDiv && op != OpISub && op != OpBitwiseAnd)
        return std::nullopt;
    const view::Binary operation{module, result.value};
    if (bitWidth(module, module.type(operation.left())) < 32) return std::nullopt;
    if (op == OpISub) {
        const Sum difference = sumOf(result);
        const bool isOwnSymbol = !difference.isConstant() && symbols[difference.addends()[0].symbol].part == result;
        return isOwnSymbol ? std::nullopt : Support(symbolsIn(difference));
    }

    Sum a = sumOf({comparison ? comparison->left : operation.left(), result.path});
    Sum b = sumOf({comparison ? comparison->right : operation.right(), result.path});
    if (comparison) {
        Support found = supportOfComparison(a, b, *comparison);
        if (found || !workgroup.trustsCounters || comparison->kind > Comparison::LessOrEqual) return found;
        return supportOfShiftedLoop(result.value, a, b);
    }
    if (op == OpUDiv || op == OpSDiv) return supportOfQuotient(a, b, op == OpSDiv);
    if (!isShift && a.isConstant()) std::swap(a, b);
    if (!b.isConstant() || (isShift && !b.range.isWithin({0, 31}))) return std::nullopt;
    return supportOfQuotient(a, Sum(isShift ? powerOfTwo(b.constant) : std::gcd(b.constant, wordValues)), false);
}

/// With `modulus` 0, whether they differ as they are.
bool Integers::differModulo(const Sum& a, const Sum& b, int64_t modulus, const Distance& distance) const {
    int64_t gap = a.constant - b.constant;
    Range open{0, 0};
    int64_t stride = 0;
    const auto leaveOpen = [&](Addend addend) {
        open = open + rangeOf(addend);
        stride = std::gcd(stride, addend.factor);
    };
    for (const Addend& addend : a.addends()) {
        const auto twin = std::find_if(b.addends().begin(), b.addends().end(),
                                       [&](const Addend& other) { return other.symbol == addend.symbol; });
        if (twin == b.addends().end()) leaveOpen(addend);
    }
    for (const Addend& addend : b.addends()) {
        const auto twin = std::find_if(a.addends().begin(), a.addends().end(),
                                       [&](const Addend& other) { return other.symbol == addend.symbol; });
        const int64_t factor = twin != a.addends().end() ? twin->factor : 0;
        const auto lead = factor != 0 ? distance(symbols[addend.symbol]) : std::nullopt;
        gap -= addend.factor * lead.value_or(0);
        leaveOpen({addend.symbol, lead ? factor - addend.factor : factor});
        if (!lead) leaveOpen({addend.symbol, -addend.factor});
    }
    const Range difference = open + Range{gap, gap};
    const bool mayWrap = !difference.isWithin({1 - wordValues, wordValues - 1}) &&
                         !(a.range.isWithin(wordRange(false)) && b.range.isWithin(wordRange(false)));
    if (modulus == 0 && !mayWrap && difference.isApartFrom({0, 0})) return true;
    stride = std::gcd(stride, modulus != 0 ? modulus : mayWrap ? wordValues : 0);
    return stride != 0 ? gap % stride != 0 : gap != 0;
}

bool Integers::differ(const Sum& a, const Sum& b, const Distance& distance) const {
    if (a.isConstant() && b.isConstant()) return (a.constant - b.constant) % wordValues != 0;
    const Range difference = a.range - b.range;
    if (difference.isWithin({1, wordValues - 1}) || difference.isWithin({1 - wordValues, -1})) return true;
    if (differModulo(a, b, 0, distance)) return true;

    int64_t modulus = 0;
    for (const Sum* sum : {&a, &b})
        for (const Addend& addend : sum->addends()) modulus = std::gcd(modulus, symbols[addend.symbol].modulus);
    if (modulus < 2 || (wordValues % modulus != 0 && !difference.isWithin({1 - wordValues, wordValues - 1})))
        return false;
    // Twice, for the remainder of a value that is one itself.
    const auto reduced = [&](const std::optional<Sum>& sum) {
        std::optional<Sum> result = sum;
        for (const Addend& addend : sum ? sum->addends() : std::span<const Addend>()) {
            if (result && symbols[addend.symbol].modulus != 0 && symbols[addend.symbol].modulus % modulus == 0) {
                result = result->plus(sumOfSymbol(addend.symbol), -addend.factor);
                if (result) result = result->plus(symbols[addend.symbol].residue, addend.factor);
            }
        }
        return result;
    };
    const auto x = reduced(reduced(a));
    const auto y = reduced(reduced(b));
    return x && y && differModulo(*x, *y, modulus, distance);
}

} // namespace muster::analysis
