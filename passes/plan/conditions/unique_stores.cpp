#include "passes/plan/conditions/unique_stores.hpp"

#include "ir/types.hpp"

#include <numeric>
#include <tuple>

namespace muster::plan {
namespace {

// A set of dimensions has x, y and z inside the workgroup in its low bits, then those between workgroups.
constexpr uint32_t allLocal = 7;
constexpr uint32_t betweenWorkgroups = 3;
constexpr uint32_t sumDepth = 6;
constexpr int64_t largestFactor = 1 << 24;

} // namespace

UniqueStores::UniqueStores(const Module& source, const Cfg& cfg, Terms& numbered, const Workgroup& workgroup)
    : module(source), terms(numbered) {
    for (uint32_t dimension = 0; dimension < 3; ++dimension)
        if (workgroup.size[dimension] != 1) localDimensions |= 1U << dimension;
    for (TermId term = 1; term < terms.size(); ++term)
        if (terms[term].width == 32 && dimensionsOf(term) != 0) ids.push_back(term);
    module.forEachInstruction(module.parent(cfg[0].label), [&](Id inst) {
        const Op op = module.op(inst);
        if (op == OpCompositeExtract || op == OpVectorShuffle || isDebugInfo(module, inst)) return;
        module.forEachArg(inst, [&](Id value) {
            const Op producer = module.op(value);
            if (producer != OpLoad && producer != OpCompositeExtract && producer != OpVectorShuffle) return;
            if (module.op(scalarType(module, module.type(value))) != OpTypeInt) return;
            for (uint32_t lane = 0; lane < componentCount(module, module.type(value)); ++lane)
                dispatchDimensions |= dimensionsOf(terms.of(value, lane)) & ~allLocal;
        });
    });
    dispatchDimensions = (workgroup.isOnlyOne ? 0 : dispatchDimensions) | localDimensions;
}

uint32_t UniqueStores::dimensionsOf(TermId id) const {
    const BuiltInPart part = terms.builtInOf(id);
    const uint32_t local = 1U << part.component;
    switch (part.builtIn) {
    case spv::BuiltIn::LocalInvocationId: return local;
    case spv::BuiltIn::LocalInvocationIndex: return allLocal;
    case spv::BuiltIn::WorkgroupId: return local << betweenWorkgroups;
    case spv::BuiltIn::GlobalInvocationId: return local | local << betweenWorkgroups;
    default: return 0;
    }
}

void UniqueStores::add(uint32_t ticket, const AccessPath& path, uint32_t barrierInterval, Ranges& ranges) {
    Store store{.ticket = ticket,
                .base = path.base,
                .interval = barrierInterval,
                .isShared = spaceOf(module, path.base) == Space::Shared};
    if (path.indices.empty())
        storedWhole.insert(path.base);
    else if (module.op(pointeeOf(module, path.base)) == OpTypeStruct)
        store.member = *constantBits(module, path.indices[0]);
    for (const TermId id : ids)
        if (const Interval values = ranges.of(id); values.isSingle()) store.pinned.push_back({id, values.low});
    for (const Id index : path.indices)
        store.sums.push_back(decompose(terms.of(index), store.isShared ? Fixed::Workgroup : Fixed::Dispatch, ranges));
    stores.push_back(std::move(store));
}

UniqueStores::Sum UniqueStores::decompose(TermId index, Fixed scope, Ranges& ranges) const {
    Sum sum;
    expand(sum, {index, 1}, scope, ranges, sumDepth);
    std::sort(sum.fixed.begin(), sum.fixed.end());
    std::sort(sum.ids.begin(), sum.ids.end(), [](const Multiple& a, const Multiple& b) {
        return std::pair(std::abs(a.factor), a.term) < std::pair(std::abs(b.factor), b.term);
    });
    for (const Multiple& id : sum.ids) sum.largestIds.push_back(ranges.of(id.term, false).high);
    const bool isRowMajor = sum.ids.size() == 1 && sum.ids[0].factor == 1 && sum.offsets.empty();
    if (sum.row != 0 && !(isRowMajor && ranges.isBelow(sum.ids[0].term, sum.width))) return {};
    return sum;
}

void UniqueStores::expand(Sum& sum, Multiple part, Fixed scope, Ranges& ranges, uint32_t depth) const {
    const Interval values = ranges.of(part.term, true);
    if (terms[part.term].width != 32)
        sum.offsets.push_back({part.factor, everything(32)});
    else if (values.isSingle())
        sum.constant += part.factor * values.low;
    else if (depth > 0 && expandOperation(sum, part, scope, ranges, depth - 1))
        return;
    else if (terms[part.term].fixed <= scope)
        sum.fixed.push_back(part);
    else if (dimensionsOf(part.term) != 0)
        sum.ids.push_back(part);
    else
        sum.offsets.push_back({part.factor, values});
}

bool UniqueStores::expandOperation(Sum& sum, Multiple part, Fixed scope, Ranges& ranges, uint32_t depth) const {
    const Term term = terms[part.term];
    const auto scale = [&](TermId operand, int64_t by) {
        if (by == 0 || std::abs(part.factor * by) > largestFactor) return false;
        expand(sum, {operand, part.factor * by}, scope, ranges, depth);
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
            if (sum.row != 0 || part.factor != 1 || dimensionsOf(x) == 0 || terms[x].fixed <= scope ||
                terms[y].fixed > scope)
                continue;
            sum.row = x;
            sum.width = y;
            return true;
        }
        return false;
    case OpPhi: {
        // A counter that starts at something like an id, and goes in constant strides.
        if (a != 0 || b == 0 || terms[b].op == OpConstant || terms[c].op != OpIAdd) return false;
        const auto& addends = terms[c].operands;
        const int64_t stride = addends[0] == part.term   ? constantOf(addends[1])
                               : addends[1] == part.term ? constantOf(addends[0])
                                                         : 0;
        if (stride <= 0 || stride > largestFactor) return false;
        const int64_t factor = part.factor * stride;
        const bool mayWrap = ranges.of(part.term, true).low < 0 || ranges.of(b, true).low < 0 || part.factor != 1;
        sum.offsets.push_back({factor, {0, mayWrap ? UINT32_MAX : INT32_MAX / factor}});
        return scale(b, 1);
    }
    default: return false;
    }
}

// The ids must be the digits of a number: each one's factor exceeds all that the lower digits and the small offsets can
// add up to, and the large offsets are multiples of something that exceeds the whole.
uint32_t UniqueStores::dimensionsToldBy(std::span<const Store> group, size_t position) const {
    const Sum& first = group.front().sums[position];
    if (first.ids.empty()) return 0;
    std::vector<int64_t> largest = first.largestIds;
    int64_t leastConstant = first.constant;
    for (const Store& store : group) {
        const Sum& sum = store.sums[position];
        if (sum.ids != first.ids || sum.fixed != first.fixed || sum.row != first.row || sum.width != first.width)
            return 0;
        if (sum.row != 0 && sum.constant != first.constant) return 0;
        for (size_t i = 0; i < largest.size(); ++i) largest[i] = std::max(largest[i], sum.largestIds[i]);
        leastConstant = std::min(leastConstant, sum.constant);
    }
    const int64_t period = std::abs(first.ids.back().factor) * (largest.back() + 1);
    Interval small{1, 0};
    int64_t large = 0;
    for (const Store& store : group) {
        const Sum& sum = store.sums[position];
        const int64_t distance = sum.constant - leastConstant;
        Interval added{distance % period, distance % period};
        large = std::gcd(large, distance - added.low);
        for (const Offset& offset : sum.offsets) {
            const Interval values = product(offset.values, {offset.factor, offset.factor});
            if (std::abs(offset.factor) < period)
                added = plan::sum(added, values);
            else
                large = std::gcd(large, offset.factor);
            if (!values.isWithin(INT32_MIN, INT32_MAX)) large = std::gcd(large, int64_t{1} << 32);
        }
        if (!added.isWithin(INT32_MIN, INT32_MAX) || distance > INT32_MAX) return 0;
        small = join(small, added, 64);
    }
    int64_t span = small.high - small.low;
    uint32_t told = first.row != 0 ? dimensionsOf(first.row) : 0;
    for (size_t i = 0; i < largest.size(); ++i) {
        if (std::abs(first.ids[i].factor) <= span) return 0;
        span += std::abs(first.ids[i].factor) * largest[i];
        told |= dimensionsOf(first.ids[i].term);
    }
    return large == 0 || large > span ? told : 0;
}

bool UniqueStores::isUnique(std::span<const Store> group) const {
    uint32_t told = 0;
    for (const Multiple& pin : group.front().pinned) {
        const auto hasPin = [&](const Store& store) {
            return std::find(store.pinned.begin(), store.pinned.end(), pin) != store.pinned.end();
        };
        if (std::all_of(group.begin(), group.end(), hasPin)) told |= dimensionsOf(pin.term);
    }
    size_t positions = SIZE_MAX;
    for (const Store& store : group) positions = std::min(positions, store.sums.size());
    for (size_t position = 0; position < positions; ++position) told |= dimensionsToldBy(group, position);
    return ((group.front().isShared ? localDimensions : dispatchDimensions) & ~told) == 0;
}

std::vector<uint32_t> UniqueStores::proved() {
    const auto keyOf = [&](const Store& store) {
        return std::tuple(store.base, store.interval, storedWhole.contains(store.base) ? 0 : store.member);
    };
    std::stable_sort(stores.begin(), stores.end(), [&](const Store& a, const Store& b) { return keyOf(a) < keyOf(b); });
    std::vector<uint32_t> tickets;
    for (auto first = stores.begin(); first != stores.end();) {
        const auto last = std::find_if(first, stores.end(), [&](const Store& s) { return keyOf(s) != keyOf(*first); });
        if (isUnique({first, last}))
            for (auto store = first; store != last; ++store) tickets.push_back(store->ticket);
        first = last;
    }
    return tickets;
}

} // namespace muster::plan
