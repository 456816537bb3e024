#include "passes/analysis/integers/sum.hpp"

#include <cmath>

namespace muster::analysis {

static int64_t saturatedProduct(int64_t a, int64_t b) {
    const double estimate = static_cast<double>(a) * static_cast<double>(b);
    if (std::abs(estimate) < static_cast<double>(Range::limit)) return a * b;
    return estimate < 0 ? -Range::limit : Range::limit;
}

Range operator+(Range a, Range b) {
    const auto add = [](int64_t x, int64_t y, int64_t unbounded) {
        return x == unbounded || y == unbounded ? unbounded : std::clamp(x + y, -Range::limit, Range::limit);
    };
    return {add(a.low, b.low, -Range::limit), add(a.high, b.high, Range::limit)};
}

Range operator*(Range a, Range b) {
    const auto [low, high] = std::minmax({saturatedProduct(a.low, b.low), saturatedProduct(a.low, b.high),
                                          saturatedProduct(a.high, b.low), saturatedProduct(a.high, b.high)});
    return {low, high};
}

bool Sum::hasTermsOf(const Sum& other) const {
    return std::equal(terms().begin(), terms().end(), other.terms().begin(), other.terms().end());
}

std::optional<Sum> Sum::plus(const Sum& other, int64_t factor) const {
    const auto isSmall = [](int64_t value) { return std::abs(value) <= 4 * wordValues; };
    Sum result;
    result.constant = constant + saturatedProduct(other.constant, factor);
    result.range = range + other.range * Range{factor, factor};
    if (!isSmall(result.constant)) return std::nullopt;
    for (size_t i = 0, j = 0; i < count || j < other.count;) {
        const uint32_t mine = i < count ? list[i].symbol : UINT32_MAX;
        const uint32_t theirs = j < other.count ? other.list[j].symbol : UINT32_MAX;
        Term term{std::min(mine, theirs), 0};
        if (mine == term.symbol) term.factor += list[i++].factor;
        if (theirs == term.symbol) term.factor += saturatedProduct(other.list[j++].factor, factor);
        if (term.factor == 0) continue;
        if (!isSmall(term.factor) || result.count == list.size()) return std::nullopt;
        result.list[result.count++] = term;
    }
    if (result.isConstant()) result.range = {result.constant, result.constant};
    return result;
}

std::optional<Sum> Sum::exactly(bool isSigned) const {
    const Range word = wordRange(isSigned);
    if (!range.isWithin({-4 * wordValues, 4 * wordValues})) return std::nullopt;
    const int64_t wraps = floorDivide(range.low - word.low, wordValues);
    const auto shifted = plus(Sum(wordValues), -wraps);
    return shifted && shifted->range.isWithin(word) ? shifted : std::nullopt;
}

Range valuesOf(const Sum& sum, bool isSigned) {
    const auto exact = sum.exactly(isSigned);
    return exact ? exact->range : wordRange(isSigned);
}

} // namespace muster::analysis
