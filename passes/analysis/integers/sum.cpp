#include "passes/analysis/integers/sum.hpp"

#include <algorithm>
#include <cstdlib>

namespace muster::analysis {

bool Sum::hasAddendsOf(const Sum& other) const {
    return std::equal(addends().begin(), addends().end(), other.addends().begin(), other.addends().end());
}

std::optional<Sum> Sum::plus(const Sum& other, int64_t factor) const {
    const auto isSmall = [](int64_t value) { return std::abs(value) <= 4 * wordValues; };
    Sum result;
    result.isWide = isWide || other.isWide;
    result.constant = constant + saturatedProduct(other.constant, factor);
    result.range = range + other.range * Range{factor, factor};
    if (!isSmall(result.constant)) return std::nullopt;
    for (size_t i = 0, j = 0; i < count || j < other.count;) {
        const uint32_t mine = i < count ? list[i].symbol : UINT32_MAX;
        const uint32_t theirs = j < other.count ? other.list[j].symbol : UINT32_MAX;
        Addend addend{std::min(mine, theirs), 0};
        if (mine == addend.symbol) addend.factor += list[i++].factor;
        if (theirs == addend.symbol) addend.factor += saturatedProduct(other.list[j++].factor, factor);
        if (addend.factor == 0) continue;
        if (!isSmall(addend.factor) || result.count == list.size()) return std::nullopt;
        result.list[result.count++] = addend;
    }
    if (result.isConstant()) result.range = {result.constant, result.constant};
    return result;
}

std::optional<Sum> Sum::exactly(bool isSigned) const {
    if (isWide) return range.isBounded() && (isSigned || range.low >= 0) ? std::optional(*this) : std::nullopt;
    const Range word = wordRange(isSigned);
    if (!range.isWithin({-4 * wordValues, 4 * wordValues})) return std::nullopt;
    const int64_t wraps = floorDivide(range.low - word.low, wordValues);
    const auto shifted = plus(Sum(wordValues), -wraps);
    return shifted && shifted->range.isWithin(word) ? shifted : std::nullopt;
}

Range valuesOf(const Sum& sum, bool isSigned) {
    const auto exact = sum.exactly(isSigned);
    if (exact) return exact->range;
    return sum.isWide ? Range{isSigned ? -Range::limit : 0, Range::limit} : wordRange(isSigned);
}

} // namespace muster::analysis
