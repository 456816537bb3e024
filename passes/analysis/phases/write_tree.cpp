#include "passes/analysis/phases/write_tree.hpp"

#include <algorithm>
#include <numeric>

namespace muster::analysis {
namespace {

constexpr size_t fanOut = 8;

bool sortsBefore(const std::optional<Sum>& a, const std::optional<Sum>& b) {
    if (!a || !b) return !a && b;
    if (a->hasAddendsOf(*b)) return a->constant < b->constant;
    return std::lexicographical_compare(a->addends().begin(), a->addends().end(), b->addends().begin(),
                                        b->addends().end());
}

/// For indices that differ in their constants only.
std::optional<Sum> hullOfIndex(std::span<const Located* const> members, size_t i, Integers& integers) {
    const std::optional<Sum>& first = members[0]->indices[i];
    if (!first) return first;
    Range range = first->range;
    Range shifts{0, 0};
    int64_t stride = 0;
    for (const Located* member : members) {
        if (i >= member->indices.size()) return std::nullopt;
        const std::optional<Sum>& index = member->indices[i];
        if (!index || !index->hasAddendsOf(*first)) return std::nullopt;
        const int64_t shift = index->constant - first->constant;
        range = unite(range, index->range);
        shifts = unite(shifts, {shift, shift});
        stride = std::gcd(stride, shift);
    }
    auto hull = stride == 0 ? first : first->plus(integers.anyIn({shifts.low / stride, shifts.high / stride}), stride);
    if (hull) hull->range = range;
    return hull;
}

Located hullOf(std::span<const Located* const> members, Integers& integers) {
    const Located& first = *members[0];
    Located hull{first.event, first.phases, first.allocation, first.isOpaque, first.addressSources};
    for (const Located* member : members) {
        hull.phases = unite(hull.phases, member->phases);
        hull.isOpaque &= member->isOpaque;
        hull.addressSources |= member->addressSources;
        if (member->allocation.object != hull.allocation.object) hull.allocation.object = 0;
    }
    for (size_t i = 0; i < first.indices.size(); ++i) hull.indices.push_back(hullOfIndex(members, i, integers));
    return hull;
}

} // namespace

WriteTree::WriteTree(std::vector<const Located*> members, bool isByPhase, Integers& integers)
    : writes(std::move(members)) {
    if (writes.size() <= fanOut) return;
    std::stable_sort(writes.begin(), writes.end(), [&](const Located* a, const Located* b) {
        if (isByPhase && a->phases.low != b->phases.low) return a->phases.low < b->phases.low;
        if (a->allocation.object != b->allocation.object) return a->allocation.object < b->allocation.object;
        return std::lexicographical_compare(a->indices.begin(), a->indices.end(), b->indices.begin(), b->indices.end(),
                                            sortsBefore);
    });
    for (size_t width = fanOut; width < writes.size(); width *= fanOut) {
        std::vector<Located>& level = levels.emplace_back();
        for (size_t start = 0; start < writes.size(); start += width)
            level.push_back(hullOf(std::span(writes).subspan(start, std::min(width, writes.size() - start)), integers));
    }
}

const Located* WriteTree::find(const std::function<bool(const Located&, bool)>& mayMatch) const {
    for (size_t next = 0; next < writes.size();) {
        // The hulls that start here, the largest first.
        size_t width = 1;
        size_t level = 0;
        for (; level < levels.size() && next % (width * fanOut) == 0; ++level) width *= fanOut;
        for (; level > 0 && mayMatch(levels[level - 1][next / width], true); --level) width /= fanOut;
        if (level == 0 && mayMatch(*writes[next], false)) return writes[next];
        next += width;
    }
    return nullptr;
}

} // namespace muster::analysis
