#include "passes/analysis/phases/writes.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

#include <algorithm>

namespace muster::analysis {

constexpr size_t addressSearchBudget = 32;
constexpr size_t mostOwnershipTests = 200'000;

Writes::Writes(const Module& source, const Cfg& graph, Parts& valueParts, Integers& numbers, Memory& accesses,
               Phases& stretches)
    : module(source), cfg(graph), parts(valueParts), integers(numbers), memory(accesses), phases(stretches),
      ownership(source, graph, valueParts, numbers, accesses), writeOfEvent(accesses.events().size(), Cfg::none) {
    for (uint32_t event = 0; event < memory.events().size(); ++event) {
        const Memory::Event& access = memory.events()[event];
        if (access.kind == Memory::Event::Write && isCommon(access.space))
            writes.push_back(locate(event, memory.placeOf(access)));
    }
    for (uint32_t i = 0; i < writes.size(); ++i) {
        writeOfEvent[writes[i].event] = i;
        regions[writes[i].allocation.region].members.push_back(&writes[i]);
    }
}

/// A bit for each field of a push constant, a uniform block or a buffer that a device address is computed from.
uint64_t Writes::sourcesOfAddress(Id address) {
    uint64_t sources = 0;
    std::vector<Part> pending{{address}};
    for (size_t next = 0; next < pending.size(); ++next) {
        const Part part = parts.resolve(pending[next]);
        const Op op = module.op(part.value);
        if (next == addressSearchBudget) return Located::anySource;
        if (const view::Load load{module, part.value}) {
            Place place = placeOf(module, parts, load.id, load.pointer());
            if (place.space != Space::Constant && place.space != Space::Buffer) return Located::anySource;
            for (Path path = part.path; path != Path::Whole; path = parts.tail(path))
                place.indices.push_back({parts.head(path)});
            // All the elements of an array count as one source, and so do the two halves of a `uvec2`.
            Id type = pointeeOf(module, place.root);
            std::vector<uint32_t> fields{indexOf(module.type(place.root))};
            for (size_t i = isVariable(module.op(place.root)) ? 0 : 1; i < place.indices.size(); ++i) {
                if (module.op(type) == OpTypeStruct) fields.push_back(place.indices[i].constant);
                type = elementType(module, type, place.indices[i].constant);
            }
            const size_t number = addressSourceNumbers.try_emplace(fields, addressSourceNumbers.size()).first->second;
            sources |= uint64_t{1} << number % 64;
        } else if (const view::AnyAccessChain chain{module, part.value}) {
            pending.push_back({chain.base()});
        } else if (op == OpPhi || isPure(factsOf(module, part.value))) {
            // What is scaled or widened is an offset.
            const bool isOffset = op == OpIMul || op == OpUConvert || op == OpSConvert;
            module.forEachArg(part.value, [&](Id arg) {
                if (!isOffset && !module.isGlobal(arg) && module.op(module.type(arg)) != OpTypeBool &&
                    module.type(arg) != Id::None &&
                    std::find(pending.begin(), pending.end(), Part{arg}) == pending.end())
                    pending.push_back({arg});
            });
        } else {
            return Located::anySource;
        }
    }
    return sources != 0 ? sources : Located::anySource;
}

Located Writes::locate(uint32_t event, const Place& place) {
    const Memory::Event& access = memory.events()[event];
    Located located{.event = event,
                    .phases = Range::just(phases.numberOf(event, place.space)),
                    .allocation = allocationOf(module, place.space, place.root, AliasPolicy::BindingsAreSeparate),
                    .isOpaque = access.target == Id::None,
                    .root = place.root};
    for (const Index& index : place.indices) {
        std::vector<Sum> others;
        if (index.constant != Index::any)
            located.indices.emplace_back(Sum(index.constant));
        else if (index.value.value == Id::None)
            located.indices.emplace_back();
        else
            located.indices.emplace_back(integers.sumAt(index.value, access.block, &others));
        for (const Sum& other : others) located.otherForms.emplace_back(located.indices.size() - 1, other);
    }
    if (isAddressType(module, module.type(place.root)) && access.through == access.inst) {
        located.addressSources = sourcesOfAddress(place.root);
        // The same address has the same fields, if it is seen as the same type and is made only once.
        const view::Unary cast{module, place.root};
        const Sum address =
            integers.sumOf({cast.op() == OpBitcast || cast.op() == OpConvertUToPtr ? cast.operand() : cast.id});
        located.address = address;
        const auto addends = address.addends();
        if (addends.size() == 1 && address.constant == 0 && addends[0].factor == 1 &&
            integers[addends[0].symbol].kind == Symbol::Kind::Fixed)
            located.allocation.object = uint64_t{indexOf(module.type(place.root))} << 32 | addends[0].symbol;
    }
    return located;
}

Writes::Read Writes::prepare(Part part, const Place& place, ReadAspect aspect) {
    Read read{part, aspect, locate(memory.eventOf(part.value), place)};
    const Id target = memory.events()[read.place.event].target;
    read.place.isReadOnly = isDeclared(module, place, spv::Decoration::NonWritable) ||
                            module.op(module.type(target)) == OpTypeSampledImage ||
                            module.op(part.value) == OpImageFetch;
    read.place.isRestrict = read.place.address && isDeclared(module, place, spv::Decoration::Restrict);
    return read;
}

bool Writes::mayOverlap(const Located& read, const Located& write, const Integers::Distance& distance) const {
    // What is read-only is taken to lie apart from all that is written, unless the code makes both from one address.
    if (read.isReadOnly && (write.isOpaque || (read.addressSources & write.addressSources) == 0)) return false;
    // With `restrict` that holds for different offsets from one address too.
    if (read.isReadOnly && read.isRestrict && write.root != Id::None &&
        !(write.address && write.address->hasAddendsOf(*read.address) &&
          write.address->constant == read.address->constant))
        return false;
    return mayAlias(
        read.allocation, write.allocation, std::min(read.indices.size(), write.indices.size()), [&](size_t level) {
            const std::optional<Sum>& index = read.indices[level];
            bool differs = index && write.indices[level] && integers.differ(*index, *write.indices[level], distance);
            for (const auto& [where, form] : write.otherForms)
                differs = differs || (where == level && index && integers.differ(*index, form, distance));
            return differs ? IndexRelation::Different : IndexRelation::Unknown;
        });
}

const Located* Writes::findWrite(const Read& read, bool inPhaseOnly, const Integers::Distance& distance,
                                 const Filter& counts) {
    const auto inRegion = [&](Region& region) {
        std::optional<WriteTree>& tree = region.trees[inPhaseOnly ? 1 : 0];
        if (!tree) tree.emplace(region.members, inPhaseOnly, integers);
        return tree->find([&](const Located& write, bool isHull) {
            return (!inPhaseOnly || read.place.phases.isWithin(write.phases)) &&
                   mayOverlap(read.place, write, distance) &&
                   (isHull || (mayChange(read, write) && (!counts || counts(write))));
        });
    };
    const Allocation& allocation = read.place.allocation;
    if (allocation.isAnywhere()) {
        for (auto& [key, region] : regions)
            if (const Located* found = inRegion(region)) return found;
        return nullptr;
    }
    for (const uint64_t key : {allocation.region, allocation.wholeSpace})
        if (const auto region = regions.find(key); region != regions.end())
            if (const Located* found = inRegion(region->second)) return found;
    return nullptr;
}

/// Between any two accesses of the dispatch, only what is fixed is known to be the same.
std::optional<int64_t> Writes::distanceAnywhere(const Symbol& symbol) const {
    const auto isFixed = [&](uint32_t factor) { return integers[factor].kind == Symbol::Kind::Fixed; };
    return std::all_of(symbol.factors.begin(), symbol.factors.end(), isFixed) ? std::optional<int64_t>(0)
                                                                              : std::nullopt;
}

Id Writes::anyWrite(const Read& read) {
    return instOf(findWrite(read, false, [&](const Symbol& symbol) { return distanceAnywhere(symbol); }));
}

bool Writes::mayBeWrittenInPhase(const Read& read) {
    return findWrite(read, true, [&](const Symbol& symbol) { return distanceAnywhere(symbol); }) != nullptr;
}

bool Writes::mayBeWrittenEarlier(const Read& read) {
    uint32_t end = read.place.event;
    for (uint32_t loop = cfg[memory.events()[end].block].loop; loop != Cfg::none; loop = cfg.outerLoop(loop))
        end = memory.firstEventIn(cfg[loop].merge);
    // Any write to its variable will do. Which elements are set is the race check's question.
    for (const uint64_t key : {read.place.allocation.region, read.place.allocation.wholeSpace})
        if (const auto region = regions.find(key); region != regions.end() && region->second.members[0]->event < end)
            return true;
    return false;
}

Id Writes::writeOfOtherWorkgroup(const Read& read) {
    const auto distance = [&](const Symbol& symbol) { return distanceAnywhere(symbol); };
    return instOf(findWrite(read, false, distance, [&](const Located& write) {
        return ++ownershipTests > mostOwnershipTests || !ownership.keepsApart(read.place, write);
    }));
}

bool Writes::reliesOnSeparateBindings(const Read& read) const {
    const Allocation& own = read.place.allocation;
    const bool isOnlyReadOnly =
        read.place.isReadOnly && !read.place.isRestrict && !isVariable(module.op(read.place.root));
    for (auto region = regions.lower_bound(Allocation::firstDeviceRegion); region != regions.end(); ++region)
        if (region->first != own.region || isOnlyReadOnly) return !own.isAnywhere();
    return false;
}

} // namespace muster::analysis
