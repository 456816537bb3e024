#include "passes/analysis/integers/range.hpp"

#include <cmath>

namespace muster::analysis {
namespace {

Range shifted(Range values, int64_t by) { return {values.low + by, values.high + by}; }
int64_t spanOf(Range values) { return values.high - values.low; }

/// The same values, starting in the 2^width numbers from `least` on.
Range movedTo(Range values, int64_t least, uint32_t width) {
    return shifted(values, -((values.low - least) >> width) * powerOfTwo(width));
}

Range seenFrom(Range values, int64_t least, uint32_t width) {
    const Range all = shifted(everything(width), least);
    if (values == Range{}) return all;
    const Range moved = movedTo(values, least, width);
    return moved.high <= all.high ? moved : all;
}

} // namespace

int64_t saturatedProduct(int64_t a, int64_t b) {
    const double estimate = static_cast<double>(a) * static_cast<double>(b);
    if (std::abs(estimate) < static_cast<double>(Range::limit)) return a * b;
    return estimate < 0 ? -Range::limit : Range::limit;
}

Range operator+(Range a, Range b) {
    const auto clamped = [](int64_t x) { return std::clamp(x, -Range::limit, Range::limit); };
    const auto add = [&](int64_t x, int64_t y, int64_t unbounded) {
        return clamped(x) == unbounded || clamped(y) == unbounded ? unbounded : clamped(clamped(x) + clamped(y));
    };
    return {add(a.low, b.low, -Range::limit), add(a.high, b.high, Range::limit)};
}

Range operator*(Range a, Range b) {
    const auto [low, high] = std::minmax({saturatedProduct(a.low, b.low), saturatedProduct(a.low, b.high),
                                          saturatedProduct(a.high, b.low), saturatedProduct(a.high, b.high)});
    return {low, high};
}

Range wrapped(Range values, uint32_t width) {
    if (width == 64) return values;
    if (!values.isBounded() || spanOf(values) >= powerOfTwo(width) - 1) return everything(width);
    return movedTo(values, width == 1 ? 0 : -powerOfTwo(width - 1), width);
}

Range everything(uint32_t width) { return width == 64 ? Range{} : Range{0, powerOfTwo(width) - 1}; }

Range asSigned(Range values, uint32_t width) {
    return width == 64 ? values : seenFrom(values, -powerOfTwo(width - 1), width);
}

Range asUnsigned(Range values, uint32_t width) {
    if (width == 64) return values.low >= 0 ? values : Range{0, INT64_MAX};
    return seenFrom(values, 0, width);
}

bool contains(Range values, int64_t value, uint32_t width) { return !meet(values, {value, value}, width).isEmpty(); }

Range meet(Range a, Range b, uint32_t width) {
    if (width == 64 || a.isEmpty() || b.isEmpty()) return intersect(a, b);
    a = wrapped(a, width);
    b = wrapped(b, width);
    const Range moved = movedTo(b, a.low, width);
    const Range upper = intersect(a, moved);
    const Range lower = intersect(a, shifted(moved, -powerOfTwo(width)));
    if (!upper.isEmpty() && !lower.isEmpty()) return spanOf(a) <= spanOf(b) ? a : b;
    const Range common = upper.isEmpty() ? lower : upper;
    return common.isEmpty() ? common : wrapped(common, width);
}

Range join(Range a, Range b, uint32_t width) {
    if (a.isEmpty() || b.isEmpty()) return a.isEmpty() ? b : a;
    if (width == 64) return unite(a, b);
    const Range moved = movedTo(b, a.low, width);
    const Range upward = unite(a, moved);
    const Range downward = unite(a, shifted(moved, -powerOfTwo(width)));
    return wrapped(spanOf(upward) <= spanOf(downward) ? upward : downward, width);
}

Range widen(Range a, Range b, uint32_t width) {
    if (width == 1) return join(a, b, width);
    const Range old = asSigned(a, width);
    const Range both = join(old, asSigned(b, width), 64);
    const Range all = asSigned(everything(width), width);
    const int64_t far = powerOfTwo(width - 2);
    Range result = old;
    if (both.high > old.high) result.high = both.high <= far ? far : all.high;
    if (both.low < old.low) result.low = both.low >= 0 ? 0 : both.low >= -far ? -far : all.low;
    return wrapped(result, width);
}

} // namespace muster::analysis
