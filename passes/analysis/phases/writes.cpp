#include "passes/analysis/phases/writes.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster::analysis {
namespace {

// Regions on the device have the top bit set. Small numbers stand for all of a space.
constexpr uint64_t deviceRegions = uint64_t{1} << 63;
constexpr uint64_t addressedRegion = deviceRegions | uint64_t{1} << 62;
constexpr uint64_t sharedBlocksRegion = uint64_t{1} << 32;

constexpr size_t searchBudget = 200'000;
constexpr size_t searchBudgetPerEvent = 64;

/// One descriptor is a buffer, a sampled image or a storage image, though HLSL's t0 and u0 may get one binding.
uint64_t descriptorKind(const Module& module, Id variable) {
    Id type = innermostPointee(module, variable);
    if (module.op(type) == OpTypeSampledImage) type = module.arg(type, 0);
    if (module.op(type) != OpTypeImage) return 0;
    return module.literal(type, 5) == 1 ? 1 : 2;
}

uint32_t fieldOf(const std::vector<std::optional<Sum>>& indices) {
    const bool isKnown = !indices.empty() && indices[0] && indices[0]->isConstant();
    return isKnown ? static_cast<uint32_t>(indices[0]->constant) : Index::any;
}

} // namespace

Writes::Writes(const Module& source, const Cfg& graph, Integers& numbers, Memory& accesses, Phases& stretches)
    : module(source), cfg(graph), integers(numbers), memory(accesses), phases(stretches),
      writeOfEvent(accesses.events().size(), Cfg::none) {
    for (uint32_t event = 0; event < memory.events().size(); ++event) {
        const Memory::Event& access = memory.events()[event];
        if (access.kind == Memory::Event::Write && isCommon(access.space))
            writes.push_back(locate(event, memory.placeOf(access)));
    }
    for (uint32_t i = 0; i < writes.size(); ++i) {
        writeOfEvent[writes[i].event] = i;
        regions[writes[i].region].members.push_back(&writes[i]);
    }
}

uint64_t Writes::regionOf(const Place& place) const {
    if (place.root == Id::None) return anyRegion(place.space);
    if (!isVariable(module.op(place.root))) return addressedRegion;
    if (!isOnDevice(place.space)) {
        const Id type = innermostPointee(module, place.root);
        const bool isBlock = type == Id::None || hasDecoration(module, type, spv::Decoration::Block);
        return isBlock && place.space == Space::Shared ? sharedBlocksRegion : indexOf(place.root);
    }
    const auto binding = decorationValue(module, place.root, spv::Decoration::Binding);
    if (!binding || hasDecoration(module, place.root, spv::Decoration::Aliased)) return anyRegion(place.space);
    const uint64_t set = decorationValue(module, place.root, spv::Decoration::DescriptorSet).value_or(0);
    return deviceRegions | descriptorKind(module, place.root) << 56 | (set & 0xFFFFFF) << 32 | *binding;
}

Located Writes::locate(uint32_t event, const Place& place) {
    const Memory::Event& access = memory.events()[event];
    Located located{.event = event, .region = regionOf(place), .isOpaque = access.target == Id::None};
    const uint32_t phase = phases.numberOf(event, place.space);
    located.phases = {phase, phase};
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
    if (isVariable(module.op(place.root))) {
        const Id type = pointeeOf(module, place.root);
        const bool picksAliases = isOnDevice(place.space) && type != withoutArrays(module, type) &&
                                  hasDecoration(module, place.root, spv::Decoration::Aliased);
        located.object = picksAliases ? 0 : indexOf(place.root);
        located.isReadOnly =
            hasDecoration(module, place.root, spv::Decoration::NonWritable) ||
            findMemberDecoration(module, type, fieldOf(located.indices), spv::Decoration::NonWritable) != Id::None ||
            module.op(module.type(access.target)) == OpTypeSampledImage || module.op(access.inst) == OpImageFetch;
    } else if (place.root != Id::None && access.through == access.inst) {
        const uint32_t member = place.indices.size() > 1 ? place.indices[1].constant : Index::any;
        const auto memberIs = [&](spv::Decoration kind) {
            return findMemberDecoration(module, pointeeOf(module, place.root), member, kind) != Id::None;
        };
        located.isUnwritten = memberIs(spv::Decoration::Restrict) && memberIs(spv::Decoration::NonWritable);
        // The same address has the same fields, if it is seen as the same type and is made only once.
        const bool isCast = module.op(place.root) == OpBitcast || module.op(place.root) == OpConvertUToPtr;
        const Sum address = integers.sumOf({isCast ? module.arg(place.root, 0) : place.root});
        const bool isSymbol = address.terms().size() == 1 && address.constant == 0 && address.terms()[0].factor == 1;
        if (isSymbol && integers[address.terms()[0].symbol].kind == Symbol::Kind::Fixed)
            located.object = uint64_t{indexOf(module.type(place.root))} << 32 | address.terms()[0].symbol;
    }
    return located;
}

bool Writes::mayOverlap(const Located& read, const Located& write, const Integers::Distance& distance) const {
    const uint64_t everywhere = anyRegion(memory.events()[read.event].space);
    if (anyRegion(memory.events()[write.event].space) != everywhere || read.isUnwritten ||
        (write.isOpaque && read.isReadOnly))
        return false;
    if (read.region != write.region && read.region != everywhere && write.region != everywhere) return false;
    if (read.object == 0 || read.object != write.object) return true;
    for (size_t i = 0; i < std::min(read.indices.size(), write.indices.size()); ++i)
        if (read.indices[i] && write.indices[i] && integers.differ(*read.indices[i], *write.indices[i], distance))
            return false;
    for (const auto& [i, form] : write.otherForms)
        if (i < read.indices.size() && read.indices[i] && integers.differ(*read.indices[i], form, distance))
            return false;
    return true;
}

const Located* Writes::findWrite(const Located& read, bool inPhaseOnly, const Integers::Distance& distance) {
    const auto inRegion = [&](Region& region) {
        std::optional<WriteTree>& tree = region.trees[inPhaseOnly ? 1 : 0];
        if (!tree) tree.emplace(region.members, inPhaseOnly, integers);
        return tree->find([&](const Located& write) {
            return (!inPhaseOnly || read.phases.isWithin(write.phases)) && mayOverlap(read, write, distance);
        });
    };
    const uint64_t everywhere = anyRegion(memory.events()[read.event].space);
    if (read.region == everywhere) {
        for (auto& [key, region] : regions)
            if (const Located* found = inRegion(region)) return found;
        return nullptr;
    }
    for (const uint64_t key : {read.region, everywhere})
        if (const auto region = regions.find(key); region != regions.end())
            if (const Located* found = inRegion(region->second)) return found;
    return nullptr;
}

Id Writes::anyWrite(uint32_t read, const Place& place) {
    const Located* found = findWrite(locate(read, place), false, [&](const Symbol& symbol) {
        const auto isFixed = [&](uint32_t factor) { return integers[factor].kind == Symbol::Kind::Fixed; };
        return std::all_of(symbol.factors.begin(), symbol.factors.end(), isFixed) ? std::optional<int64_t>(0)
                                                                                  : std::nullopt;
    });
    return found ? memory.events()[found->event].inst : Id::None;
}

/// The innermost loop around the read that changes its address.
uint32_t Writes::loopOfAddress(const Located& read) const {
    uint32_t innermost = Cfg::none;
    const auto consider = [&](const Term& term) {
        for (const uint32_t factor : integers[term.symbol].factors) {
            const uint32_t loop = integers[factor].block != Cfg::none ? cfg[integers[factor].block].loop : Cfg::none;
            if (loop == Cfg::none || !cfg.contains(loop, memory.events()[read.event].block)) continue;
            if (innermost == Cfg::none || loop > innermost) innermost = loop;
        }
    };
    for (const std::optional<Sum>& index : read.indices) {
        for (const Term& term : index ? index->terms() : std::span<const Term>()) {
            consider(term);
            for (const Term& inner : integers[term.symbol].residue.terms()) consider(inner);
        }
    }
    return innermost;
}

// The read's address is uniform, so the writer had the same values in it. They stay until they are made again.
std::optional<int64_t> Writes::distanceOf(const Symbol& symbol, uint32_t loop, Phases::Route route) const {
    if (symbol.kind == Symbol::Kind::Iteration && symbol.block == loop && route.backEdges == 1)
        return route.isLater ? 1 : -1;
    for (const uint32_t number : symbol.factors) {
        const Symbol& factor = integers[number];
        if (factor.kind == Symbol::Kind::Fixed || factor.kind == Symbol::Kind::WorkgroupId) continue;
        if (factor.block == Cfg::none) return std::nullopt;
        const uint32_t maker = cfg[factor.block].loop;
        if (maker == Cfg::none) continue;
        if (loop == Cfg::none || !cfg.contains(maker, loop) || route.backEdges > (maker == loop ? 0 : 1))
            return std::nullopt;
    }
    return 0;
}

std::optional<Writes::Race> Writes::raceWith(uint32_t read, const Place& place) {
    const Located located = locate(read, place);
    // Each space has its own phases, and buffers and images that are declared aliased may meet across them.
    const bool crossesSpaces = isOnDevice(place.space) && (located.region == 0 || regions.contains(0));
    const Located* suspect =
        findWrite(located, !crossesSpaces, [&](const Symbol& symbol) { return distanceOf(symbol, Cfg::none, {}); });
    if (!suspect) return std::nullopt;
    // Each search may cover a whole phase. To stay linear, the suspicion has to do once they have been too long.
    if (phases.stepsSearched() > searchBudget + searchBudgetPerEvent * (memory.events().size() + cfg.size()))
        return Race{memory.events()[suspect->event].inst, {.isLater = suspect->event > read}};
    const uint32_t loop = loopOfAddress(located);
    const auto found = phases.findUnordered(read, loop, [&](uint32_t event, Phases::Route route) {
        return writeOfEvent[event] != Cfg::none &&
               mayOverlap(located, writes[writeOfEvent[event]],
                          [&](const Symbol& symbol) { return distanceOf(symbol, loop, route); });
    });
    if (!found) return std::nullopt;
    const Memory::Event& write = memory.events()[found->first];
    // A path may go round a loop on its way to a write that comes after the loop, or from one before it.
    uint32_t common = cfg[write.block].loop;
    while (common != Cfg::none && !cfg.contains(common, memory.events()[read].block)) common = cfg.outerLoop(common);
    Race race{write.inst, found->second};
    race.route.goesRound &= common != Cfg::none;
    return race;
}

bool Writes::hasOtherBindings(const Place& place) const {
    const uint64_t own = regionOf(place);
    for (auto region = regions.lower_bound(deviceRegions); region != regions.end(); ++region)
        if (region->first != own) return own != anyRegion(place.space);
    return false;
}

} // namespace muster::analysis
