#include "passes/analysis/uniformity/local_memory.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <iterator>

namespace muster::analysis {

using Stores = std::span<const LocalMemory::Store* const>;

/// Those in the blocks from `first` up to `end`.
static Stores storesIn(Stores stores, uint32_t first, uint32_t end) {
    const auto from = [&](uint32_t block) {
        return std::partition_point(stores.begin(), stores.end(), [&](auto* store) { return store->block < block; });
    };
    return {from(first), from(end)};
}

LocalMemory::LocalMemory(const Module& source, const Cfg& graph, const Branches& decisions, Integers& numbers,
                         Memory& accesses)
    : module(source), cfg(graph), branches(decisions), integers(numbers) {
    for (uint32_t event = 0; event < accesses.events().size(); ++event) {
        const Memory::Event& access = accesses.events()[event];
        if (access.space != Space::Local) continue;
        Place place = accesses.placeOf(access);
        storesByVariable[place.root].all.push_back({event, access.block, std::move(place)});
    }
    for (auto& [variable, stores] : storesByVariable)
        for (const Store& store : stores.all) stores.byField[store.place.field()].push_back(&store);
}

/// In order, the stores whose first index may be `field`.
std::vector<const LocalMemory::Store*> LocalMemory::storesNear(Id variable, uint32_t field) {
    VariableStores& stores = storesByVariable[variable];
    std::vector<const Store*> near;
    if (field == Index::any) {
        for (const Store& store : stores.all) near.push_back(&store);
        return near;
    }
    const auto& same = stores.byField[field];
    const auto& open = stores.byField[Index::any];
    std::merge(same.begin(), same.end(), open.begin(), open.end(), std::back_inserter(near));
    return near;
}

uint32_t LocalMemory::track(Id variable, const std::vector<uint32_t>& indices) {
    const auto [entry, isNew] = tracksByName.try_emplace({variable, indices}, static_cast<uint32_t>(tracks.size()));
    if (!isNew) return entry->second;
    Track added{variable, indices, {}};
    for (const Store* store : storesNear(variable, indices.empty() ? Index::any : indices[0])) {
        bool isApart = false;
        for (size_t i = 0; i < std::min(indices.size(), store->place.indices.size()) && !isApart; ++i) {
            const Index& index = store->place.indices[i];
            if (indices[i] == Index::any) continue;
            isApart = index.constant != Index::any && index.constant != indices[i];
            if (index.value.value == Id::None) continue;
            isApart = integers.differ(Sum(indices[i]), integers.sumAt(index.value, store->block),
                                      [](const Symbol&) { return std::nullopt; });
        }
        if (!isApart) added.stores.push_back(store);
    }
    tracks.push_back(std::move(added));
    return entry->second;
}

/// The store in an earlier block that is the last on every path to this one, where that is plain without a search.
std::optional<uint32_t> LocalMemory::dominatingStore(Stores stores, uint32_t block) const {
    const Stores earlier = storesIn(stores, 0, block);
    if (earlier.empty() || !cfg.dominates(earlier.back()->block, block)) return std::nullopt;
    // After a loop, it matters in which iteration each invocation left.
    if (const uint32_t loop = cfg[earlier.back()->block].loop; loop != Cfg::none && !cfg.contains(loop, block))
        return std::nullopt;
    uint32_t end = block + 1;
    for (uint32_t loop = cfg[block].loop; loop != Cfg::none && loop > earlier.back()->block; loop = cfg.outerLoop(loop))
        end = cfg[loop].merge;
    if (!storesIn(stores, block, end).empty()) return std::nullopt;
    return static_cast<uint32_t>(earlier.size() - 1);
}

LocalMemory::Version LocalMemory::versionAt(uint32_t track, uint32_t block, uint32_t event) {
    const Stores stores = tracks[track].stores;
    if (const auto store = dominatingStore(stores, block)) return {Version::Stored, *store};
    std::vector<uint64_t> passed;
    const auto found = [&](Version version) {
        for (const uint64_t key : passed) entryVersions.emplace(key, version);
        return version;
    };
    for (;; block = cfg[block].dominator, event = Cfg::none) {
        const Stores own = storesIn(stores, block, block + 1);
        const auto later =
            std::partition_point(own.begin(), own.end(), [&](auto* store) { return store->event < event; });
        if (later != own.begin()) return found({Version::Stored, static_cast<uint32_t>(&later[-1] - stores.data())});
        if (block == 0) return found({Version::Initial, 0});

        const uint64_t key = uint64_t{track} << 32 | block;
        if (const auto known = entryVersions.find(key); known != entryVersions.end()) return found(known->second);
        passed.push_back(key);
        const uint32_t header = branches.headerOf(block);
        const bool endsLoop = header != Cfg::none && cfg[header].isLoopHeader();
        const bool isJoin = endsLoop || branches.onlyPredecessor(block) == Cfg::none;
        const uint32_t first = endsLoop ? header : cfg[block].dominator + 1;
        if (isJoin && !storesIn(stores, first, cfg[block].isLoopHeader() ? cfg[block].merge : block).empty())
            return found({Version::Merged, block});
    }
}

Id LocalMemory::typeAt(Id variable, std::span<const uint32_t> indices, size_t depth) const {
    Id type = pointeeOf(module, variable);
    for (size_t i = 0; i < depth; ++i) type = elementType(module, type, i < indices.size() ? indices[i] : Index::any);
    return type;
}

/// Whether `index` is the loop's counter, and `body` runs for `element`, or for all elements if that is `Index::any`.
bool LocalMemory::countsThrough(uint32_t loop, uint32_t body, const Sum& index, Id array, uint32_t element) {
    const uint32_t test = branches.onlyPredecessor(cfg[loop].merge);
    const uint32_t latch = branches.latchOf(loop);
    if (test == Cfg::none || latch == Cfg::none || !cfg.dominates(body, latch) || !cfg.dominates(test, latch))
        return false;
    const view::BranchConditional exit{module, module.terminator(cfg[test].label)};
    if (!exit) return false;
    const auto stays = comparisonOf(module, exit.condition(), exit.trueTarget() != cfg[cfg[loop].merge].label);
    if (!stays || stays->kind != Comparison::Less || index.constant != 0) return false;
    const Sum counter = integers.sumOf({stays->left});
    if (!counter.hasAddendsOf(index) || counter.constant != 0) return false;

    const Sum bound = integers.sumOf({stays->right});
    const Sum length = module.op(array) == OpTypeArray ? integers.sumOf({view::ArrayType{module, array}.length()})
                                                       : Sum(elementCount(module, array));
    if (bound.hasAddendsOf(length) && bound.constant >= length.constant) return true;
    return element != Index::any && bound.isConstant() && bound.constant > element;
}

const LocalMemory::Store* LocalMemory::fillerOf(uint32_t track, uint32_t loop) {
    const Track& part = tracks[track];
    const Stores stores = storesIn(part.stores, loop, cfg[loop].merge);
    if (stores.size() != 1 || !stores[0]->place.isExact) return nullptr;
    const Store& store = *stores[0];

    // Each loop from the store outwards must count through one of its indices.
    std::vector<size_t> open;
    for (size_t i = 0; i < store.place.indices.size(); ++i) {
        const uint32_t constant = store.place.indices[i].constant;
        if (constant == Index::any)
            open.push_back(i);
        else if (i >= part.indices.size() || part.indices[i] != constant)
            return nullptr;
    }
    uint32_t body = store.block;
    for (uint32_t inner = cfg[body].loop;; body = inner, inner = cfg.outerLoop(inner)) {
        const auto counted = std::find_if(open.begin(), open.end(), [&](size_t i) {
            const Sum index = integers.sumOf(store.place.indices[i].value);
            if (index.addends().size() != 1 || index.addends()[0].factor != 1) return false;
            const Symbol& symbol = integers[index.addends()[0].symbol];
            return symbol.kind == Symbol::Kind::Iteration && symbol.block == inner &&
                   countsThrough(inner, body, index, typeAt(part.variable, part.indices, i),
                                 i < part.indices.size() ? part.indices[i] : Index::any);
        });
        if (counted == open.end()) return nullptr;
        open.erase(counted);
        if (inner == loop) return open.empty() ? &store : nullptr;
    }
}

} // namespace muster::analysis
