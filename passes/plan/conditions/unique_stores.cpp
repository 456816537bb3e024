#include "passes/plan/conditions/unique_stores.hpp"

#include "ir/effects.hpp"
#include "ir/types.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <tuple>

namespace muster::plan {

using analysis::AccessPath;
using analysis::Bounds;
using analysis::Fixed;
using analysis::Range;

namespace {

// A set of dimensions has x, y and z inside the workgroup in its low bits, then those between workgroups.
constexpr uint32_t allLocal = 7;
constexpr uint32_t betweenWorkgroups = 3;
constexpr uint32_t sumDepth = 6;
constexpr int64_t largestFactor = 1 << 24;

} // namespace

UniqueStores::UniqueStores(const Module& source, Id function, analysis::Terms& numbered,
                           const analysis::Workgroup& workgroup)
    : module(source), terms(numbered) {
    for (uint32_t dimension = 0; dimension < 3; ++dimension)
        if (workgroup.size[dimension] != 1) localDimensions |= 1U << dimension;
    for (TermId term = 1; term < terms.size(); ++term)
        if (terms[term].width == 32 && dimensionsOf(term) != 0) ids.push_back(term);
    analysis::Parts parts(module);
    dispatchDimensions =
        localDimensions | (workgroup.isOnlyOne ? 0 : axesInUse(module, function, parts) << betweenWorkgroups);
}

uint32_t UniqueStores::dimensionsOf(TermId id) const {
    const analysis::BuiltInPart part = terms.builtInOf(id);
    const uint32_t local = 1U << part.component;
    switch (part.builtIn) {
    case spv::BuiltIn::LocalInvocationId: return local;
    case spv::BuiltIn::LocalInvocationIndex: return allLocal;
    case spv::BuiltIn::WorkgroupId: return local << betweenWorkgroups;
    case spv::BuiltIn::GlobalInvocationId: return local | local << betweenWorkgroups;
    default: return 0;
    }
}

void UniqueStores::add(uint32_t ticket, const AccessPath& path, uint32_t barrierInterval, Bounds& bounds) {
    const analysis::Space space = analysis::spaceOf(module, path.base);
    Store& store = stores.emplace_back(Store{.ticket = ticket,
                                             .allocation = allocationOf(module, space, basePointer(module, path.base),
                                                                        analysis::AliasPolicy::BindingsAreSeparate),
                                             .interval = barrierInterval,
                                             .isShared = space == analysis::Space::Shared});
    if (module.op(path.base) != OpVariable) store.allocation.object = 0;
    if (store.allocation.object == 0) return;
    if (path.indices.empty())
        storedWhole.insert(path.base);
    else if (module.op(pointeeOf(module, path.base)) == OpTypeStruct)
        store.member = *constantBits(module, path.indices[0]);
    for (const TermId id : ids)
        if (const Range values = bounds.of(id); values.isSingle()) store.pinned.emplace_back(id, values.low);
    for (const Id index : path.indices)
        store.indices.push_back(
            decompose(terms.of(index), store.isShared ? Fixed::Workgroup : Fixed::Dispatch, bounds));
}

UniqueStores::Index UniqueStores::decompose(TermId term, Fixed scope, Bounds& bounds) const {
    Index index;
    expand(index, {term, 1}, scope, bounds, sumDepth);
    for (const Addend& addend : index.sum.addends())
        if (terms[addend.symbol].fixed > scope) index.digits.emplace_back(addend, bounds.of(addend.symbol, false).high);
    std::stable_sort(index.digits.begin(), index.digits.end(),
                     [](const auto& a, const auto& b) { return std::abs(a.first.factor) < std::abs(b.first.factor); });
    const bool isRowMajor = index.digits.size() == 1 && index.digits[0].first.factor == 1 && index.offsets.empty();
    if (index.row != 0 && !(isRowMajor && bounds.isBelow(index.digits[0].first.symbol, index.width))) return {};
    return index;
}

void UniqueStores::expand(Index& index, Addend part, Fixed scope, Bounds& bounds, uint32_t depth) const {
    const analysis::Term term = terms[part.symbol];
    const Range values = term.width == 32 ? bounds.of(part.symbol, true) : analysis::everything(32);
    if (term.width == 32 && !values.isSingle() && depth > 0 && expandOperation(index, part, scope, bounds, depth - 1))
        return;
    const bool isSymbol = term.width == 32 && (term.fixed <= scope || dimensionsOf(part.symbol) != 0);
    const auto sum = values.isSingle() ? index.sum.plus(analysis::Sum(values.low), part.factor)
                     : isSymbol        ? index.sum.plus({part.symbol, values}, part.factor)
                                       : std::nullopt;
    if (sum)
        index.sum = *sum;
    else
        index.offsets.push_back({part.factor, values});
}

bool UniqueStores::expandOperation(Index& index, Addend part, Fixed scope, Bounds& bounds, uint32_t depth) const {
    const analysis::Term term = terms[part.symbol];
    const auto scale = [&](TermId operand, int64_t by) {
        if (by == 0 || std::abs(part.factor * by) > largestFactor) return false;
        expand(index, {operand, part.factor * by}, scope, bounds, depth);
        return true;
    };
    const auto constantOf = [&](TermId operand) {
        return terms[operand].op == OpConstant ? signExtend(terms[operand].bits, 32) : 0;
    };
    const auto [a, b, c] = term.operands;
    switch (term.op) {
    case OpIAdd: return scale(a, 1) && scale(b, 1);
    case OpISub: return scale(a, 1) && scale(b, -1);
    case OpShiftLeftLogical: return constantOf(b) > 0 && constantOf(b) < 24 && scale(a, int64_t{1} << constantOf(b));
    case OpIMul:
        for (const auto& [x, y] : {std::pair(a, b), std::pair(b, a)}) {
            if (terms[y].op == OpConstant) return scale(x, constantOf(y));
            if (index.row != 0 || part.factor != 1 || dimensionsOf(x) == 0 || terms[x].fixed <= scope ||
                terms[y].fixed > scope)
                continue;
            index.row = x;
            index.width = y;
            return true;
        }
        return false;
    case OpPhi: {
        // A counter that starts at something like an id, and goes in constant strides.
        if (a != 0 || b == 0 || terms[b].op == OpConstant || terms[c].op != OpIAdd) return false;
        const auto& addends = terms[c].operands;
        const int64_t stride = addends[0] == part.symbol   ? constantOf(addends[1])
                               : addends[1] == part.symbol ? constantOf(addends[0])
                                                           : 0;
        if (stride <= 0 || stride > largestFactor) return false;
        const int64_t factor = part.factor * stride;
        const bool mayWrap = bounds.of(part.symbol, true).low < 0 || bounds.of(b, true).low < 0 || part.factor != 1;
        index.offsets.push_back({factor, {0, mayWrap ? UINT32_MAX : INT32_MAX / factor}});
        return scale(b, 1);
    }
    default: return false;
    }
}

// The ids must be the digits of a number: each one's factor exceeds all that the lower digits and the small offsets can
// add up to, and the large offsets are multiples of something that exceeds the whole.
uint32_t UniqueStores::dimensionsToldBy(std::span<const Store> group, size_t level) const {
    const Index& first = group.front().indices[level];
    if (first.digits.empty()) return 0;
    auto digits = first.digits;
    int64_t leastConstant = first.sum.constant;
    for (const Store& store : group) {
        const Index& index = store.indices[level];
        if (!index.sum.hasAddendsOf(first.sum) || index.row != first.row || index.width != first.width) return 0;
        if (index.row != 0 && index.sum.constant != first.sum.constant) return 0;
        for (size_t i = 0; i < digits.size(); ++i)
            digits[i].second = std::max(digits[i].second, index.digits[i].second);
        leastConstant = std::min(leastConstant, index.sum.constant);
    }
    const int64_t period = analysis::saturatedProduct(std::abs(digits.back().first.factor), digits.back().second + 1);
    const Range words = analysis::wordRange(true);
    Range small = Range::nothing();
    int64_t large = 0;
    for (const Store& store : group) {
        const Index& index = store.indices[level];
        const int64_t distance = index.sum.constant - leastConstant;
        Range added = Range::just(distance % period);
        large = std::gcd(large, distance - added.low);
        for (const Offset& offset : index.offsets) {
            const Range values = offset.values * Range::just(offset.factor);
            if (std::abs(offset.factor) < period)
                added = added + values;
            else
                large = std::gcd(large, offset.factor);
            if (!values.isWithin(words)) large = std::gcd(large, analysis::wordValues);
        }
        if (!added.isWithin(words) || distance > words.high) return 0;
        small = join(small, added, 64);
    }
    int64_t span = small.high - small.low;
    uint32_t told = first.row != 0 ? dimensionsOf(first.row) : 0;
    for (const auto& [digit, largest] : digits) {
        if (std::abs(digit.factor) <= span) return 0;
        span += analysis::saturatedProduct(std::abs(digit.factor), largest);
        told |= dimensionsOf(digit.symbol);
    }
    return large == 0 || large > span ? told : 0;
}

bool UniqueStores::isUnique(std::span<const Store> group) const {
    uint32_t told = 0;
    for (const auto& pin : group.front().pinned) {
        const auto hasPin = [&](const Store& store) {
            return std::find(store.pinned.begin(), store.pinned.end(), pin) != store.pinned.end();
        };
        if (std::all_of(group.begin(), group.end(), hasPin)) told |= dimensionsOf(pin.first);
    }
    size_t levels = SIZE_MAX;
    for (const Store& store : group) levels = std::min(levels, store.indices.size());
    // Two descriptors that may be one buffer tell nothing, and may put its elements anywhere.
    for (size_t level = 0; level < levels && group.front().allocation.overlappingLevels == 0; ++level)
        told |= dimensionsToldBy(group, level);
    return ((group.front().isShared ? localDimensions : dispatchDimensions) & ~told) == 0;
}

std::vector<uint32_t> UniqueStores::proved() {
    const auto keyOf = [&](const Store& store) {
        const analysis::Allocation& to = store.allocation;
        return std::tuple(store.interval, to.region, to.object,
                          storedWhole.contains(static_cast<Id>(to.object)) ? 0 : store.member);
    };
    std::stable_sort(stores.begin(), stores.end(), [&](const Store& a, const Store& b) { return keyOf(a) < keyOf(b); });
    std::map<uint32_t, std::vector<analysis::Allocation>> written; // By interval, each once.
    for (const Store& store : stores) {
        std::vector<analysis::Allocation>& list = written[store.interval];
        if (list.empty() || list.back() != store.allocation) list.push_back(store.allocation);
    }
    std::vector<uint32_t> tickets;
    for (auto first = stores.begin(); first != stores.end();) {
        const auto last = std::find_if(first, stores.end(), [&](const Store& s) { return keyOf(s) != keyOf(*first); });
        // Indices say nothing about a store through another variable, as when two blocks have one binding.
        const auto isRival = [&](const analysis::Allocation& other) {
            return (other.object == 0 || other.object != first->allocation.object) &&
                   mayAlias(first->allocation, other, 0, [](size_t) { return analysis::IndexRelation::Unknown; });
        };
        const std::vector<analysis::Allocation>& all = written[first->interval];
        if (std::none_of(all.begin(), all.end(), isRival) && isUnique({first, last}))
            for (auto store = first; store != last; ++store) tickets.push_back(store->ticket);
        first = last;
    }
    return tickets;
}

} // namespace muster::plan
