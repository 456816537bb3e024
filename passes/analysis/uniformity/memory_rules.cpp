// What a value that is read from memory depends on.
#include "ir/types.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace muster::analysis {
namespace {

using Cause = Explanation::Origin;

Scope scopeOfBuiltIn(spv::BuiltIn builtIn, const Workgroup& workgroup, const Place& place) {
    const bool isPatch = workgroup.model == spv::ExecutionModel::TessellationControl;
    const Scope ofWorkgroupId = workgroup.isOnlyOne ? Scope::Dispatch : Scope::Workgroup;
    const uint32_t axis = place.field();
    const bool isFlat = axis < 3 ? workgroup.size[axis] == 1 : workgroup.invocations() == 1;
    using enum spv::BuiltIn;
    switch (builtIn) {
    case NumWorkgroups:
    case WorkgroupSize:
    case DrawIndex:
    case BaseVertex:
    case BaseInstance:
    case DeviceIndex:
    case LaunchSizeKHR:
    case PatchVertices: return Scope::Dispatch;
    case SubgroupSize: return workgroup.exists && !isPatch ? Scope::Dispatch : Scope::Subgroup;
    case WorkgroupId: return ofWorkgroupId;
    case NumSubgroups: return Scope::Workgroup;
    case ViewIndex: return workgroup.exists ? Scope::Workgroup : Scope::Invocation;
    case PrimitiveId: return isPatch ? Scope::Workgroup : Scope::Invocation;
    case SubgroupId: return Scope::Subgroup;
    case LocalInvocationId:
    case LocalInvocationIndex: return isFlat ? Scope::Constant : Scope::Invocation;
    case GlobalInvocationId: return isFlat ? ofWorkgroupId : Scope::Invocation;
    default: return Scope::Invocation;
    }
}

bool readsAttachment(const Module& module, Id image) {
    const view::ImageType type{module, module.type(image)};
    return type && (type.dim() == spv::Dim::SubpassData || type.dim() == spv::Dim::TileImageDataEXT);
}

constexpr uint32_t mostBitSelections = 4;

struct BitSelection {
    Id value;
    uint32_t bits;
};

/// For a mask, a shift or the like by a constant: the bits of its other operand that the `wanted` bits are made from.
std::optional<BitSelection> selectedBits(const Module& module, Id inst, uint32_t wanted) {
    const auto select = [&](Id value, uint64_t bits) {
        const bool isWord = bitWidth(module, module.type(inst)) == 32;
        return isWord ? std::optional(BitSelection{value, static_cast<uint32_t>(bits)}) : std::nullopt;
    };
    if (const view::BitFieldExtract field{module, inst}) {
        const uint64_t offset = constantBits(module, field.offset()).value_or(32);
        const uint64_t count = constantBits(module, field.bitCount()).value_or(32);
        if (offset >= 32 || count >= 32) return std::nullopt;
        return select(field.base(), widthMask(static_cast<uint32_t>(count)) << offset);
    }
    const view::Binary operation{module, inst};
    const Op op = operation.op();
    if (op != OpBitwiseAnd && op != OpUMod && op != OpShiftRightLogical) return std::nullopt;
    const bool isSwapped = op == OpBitwiseAnd && isConstant(module, operation.left());
    const auto constant = splatBits(module, isSwapped ? operation.left() : operation.right());
    if (!constant) return std::nullopt;
    if (op == OpBitwiseAnd) return select(isSwapped ? operation.right() : operation.left(), wanted & *constant);
    if (op == OpUMod && std::has_single_bit(*constant)) return select(operation.left(), wanted & (*constant - 1));
    if (op == OpShiftRightLogical && *constant < 32) return select(operation.left(), uint64_t{wanted} << *constant);
    return std::nullopt;
}

} // namespace

Place Uniformity::placeRead(Part read) {
    Place place = placeOf(module, parts, read.value, readTarget(module, read.value));
    for (Path path = read.path; place.isExact && path != Path::Whole; path = parts.tail(path))
        place.indices.push_back({parts.head(path)});
    return place;
}

/// A load or an image read, or an atomic that leaves those bits as they are.
bool Uniformity::isPlainRead(Id inst, uint32_t bits) {
    if (view::Atomic{module, inst}) return (bitsChangedByAtomic(module, integers, inst) & bits) == 0;
    // Where a quad agrees on the coordinates, their derivatives are 0, and it agrees on the level of detail too.
    if (const view::ImageAccess sample{module, inst}; sample && sample.hasImplicitLod()) return true;
    return factsOf(module, inst) == Fact::Reads && readTarget(module, inst) != Id::None;
}

/// Where an operation needs only some bits of what is read from memory, as in `(flags >> 4) & 1`, or only compares it
/// with a constant: a node for just that aspect of the read.
std::optional<Uniformity::Node> Uniformity::aspectOfRead(Part result) {
    ReadAspect aspect;
    Part read = result;
    if (const Id compared = comparedWithConstant(module, result.value); compared != Id::None) {
        aspect.comparison = result.value;
        read = parts.resolve({compared});
    } else {
        for (uint32_t steps = 0; steps < mostBitSelections; ++steps) {
            const auto selection = selectedBits(module, read.value, aspect.bits);
            if (!selection) break;
            aspect.bits = selection->bits;
            read = parts.resolve({selection->value, read.path});
        }
        if (aspect.bits == allBits || aspect.bits == 0) return std::nullopt;
    }
    if (!isPlainRead(read.value, aspect.bits) || !isCommon(spaceOf(module, readTarget(module, read.value))) ||
        cfg[cfg.blockOf(read.value)].loop != cfg[cfg.blockOf(result.value)].loop)
        return std::nullopt;
    return add({.kind = Subject::Value, .part = read, .aspect = aspect});
}

void Uniformity::expandRead(Node node, Part read, ReadAspect aspect) {
    const Id inst = read.value;
    const Id target = readTarget(module, inst);
    const Space space = spaceOf(module, target);
    const Node address = isCommon(space) ? add({}) : node;
    if (isPointer(module, target))
        use(address, {target}, cfg.blockOf(inst));
    else
        useOperands(address, inst);

    if (space == Space::Constant) return raise(node, Scope::Dispatch);
    if (space == Space::Input) return expandInput(node, inst, placeRead(read));
    if (space == Space::Local) return expandLocalRead(node, inst, placeRead(read));
    if (space == Space::Other || readsAttachment(module, target) || (!workgroup.exists && !isOnDevice(space)))
        return vary(node, Scope::Invocation,
                    {.kind = Cause::Input, .inst = inst, .variable = basePointer(module, target)});
    graph.depend(node, address);
    raise(node, isOnDevice(space) ? Scope::Dispatch : Scope::Workgroup);
    openReads.push_back({node, address, read, aspect});
}

void Uniformity::expandInput(Node node, Id load, const Place& place) {
    const auto builtIn = builtInOf(module, place.root);
    const Scope scope = builtIn ? scopeOfBuiltIn(*builtIn, workgroup, place) : Scope::Invocation;
    vary(node, scope == Scope::Subgroup ? scopeOfSubgroup(cfg.blockOf(load)) : scope,
         {.kind = builtIn ? Cause::BuiltIn : Cause::Input,
          .inst = load,
          .variable = place.root,
          .field = place.field()});
}

/// How much a read varies beyond its address.
Variation Uniformity::judgeRead(const OpenRead& open) {
    const Variation address = graph.variationOf(open.address);
    if (address.scope(Variation::WithoutRaces) == Scope::Invocation) return {};
    const Id inst = open.read.value;
    const Place place = placeRead(open.read);
    const Writes::Read read = writes().prepare(open.read, place, open.aspect);
    const auto because = [&](Cause::Kind kind, Id write = Id::None, Phases::Route route = {}) {
        origins[open.node] = {kind, inst, place.root, place.field(), write, place.space, route};
        if (kind == Cause::Race) return Variation::racy();
        return Variation::of(workgroupSpans == Scope::Invocation ? Scope::Workgroup : Scope::Invocation);
    };

    const bool hasNeighbours = isOnDevice(place.space) && !workgroup.isOnlyOne;
    bool isVolatile = false;
    if (isOnDevice(place.space)) {
        if (isDisturbed && isDisturbed(inst)) return because(Cause::OtherWorkgroups, inst);
        if (!lazyEffects) lazyEffects.emplace(module);
        const view::Load load{module, inst};
        const bool mayBeVolatile = lazyEffects->isVolatileAccess(inst);
        isVolatile = mayBeVolatile && (!load || !place.isExact || load.memory().has(spv::MemoryAccessMask::Volatile) ||
                                       isDeclared(module, place, spv::Decoration::Volatile));
        const bool isAtomic = has(factsOf(module.op(inst)), Fact::Atomic);
        relied.separateBindings |= writes().reliesOnSeparateBindings(read);
        const Id write = writes().anyWrite(read);
        if (write == Id::None) {
            if (isPolled(open.read, isVolatile || isAtomic)) return because(Cause::Polled);
            relied.quietHost |= isVolatile || isAtomic;
            return {};
        }
        if (!workgroup.exists ||
            (hasNeighbours && (mayBeVolatile || isAtomic || !writes().addressDependsOnWorkgroup(read))))
            return because(Cause::OtherWorkgroups, write);
        relied.ownLocations |= hasNeighbours;
        relied.deviceBarriers = true;
    }

    if (workgroupSpans == Scope::Invocation) return Variation::of(Scope::Workgroup);
    // Races are looked for as if the whole workgroup had the address, so one that differs between subgroups counts as
    // racing with any write.
    if (address.splitsWorkgroup(Variation::WithoutRaces))
        return writes().anyWrite(read) != Id::None ? Variation::of(Scope::Invocation) : Variation{};
    if (const auto race = writes().raceWith(read)) return because(Cause::Race, race->write, race->route);
    if (const Id write = hasNeighbours ? writes().writeOfOtherWorkgroup(read) : Id::None; write != Id::None) {
        const Variation variation = because(Cause::OtherWorkgroups, write);
        origins[open.node].isByAddress = true;
        return variation;
    }
    if (isVolatile && isPolled(open.read, true)) return because(Cause::Polled);
    const view::Variable variable{module, place.root};
    if (variable && variable.storageClass() == spv::StorageClass::Workgroup && variable.initializer() == Id::None &&
        !writes().mayBeWrittenEarlier(read))
        return because(Cause::Uninitialized);
    return Variation::of(Scope::Workgroup);
}

// All are judged before any is raised, so that the verdict on one doesn't depend on the order of the questions.
void Uniformity::settleReads() {
    std::vector<std::pair<Node, Variation>> verdicts;
    for (const OpenRead& open : std::exchange(openReads, {})) verdicts.emplace_back(open.node, judgeRead(open));
    for (const auto& [node, variation] : verdicts) graph.raise(node, variation);
    graph.propagate();
}

void Uniformity::useVersion(Node user, uint32_t track, uint32_t block, uint32_t event) {
    graph.depend(
        user, nodeFor({.kind = Subject::Version, .track = track, .version = locals().versionAt(track, block, event)}));
}

void Uniformity::expandLocalRead(Node node, Id load, const Place& place) {
    if (!place.isExact) return vary(node, Scope::Invocation, {.inst = load});
    const uint32_t block = cfg.blockOf(load);
    const uint32_t event = memory().eventOf(load);
    std::vector<uint32_t> indices;
    for (const Index& index : place.indices) indices.push_back(index.constant);
    const uint32_t track = locals().track(place.root, indices);

    // The element that was stored last, though nobody knows which it is.
    if (const auto version = locals().versionAt(track, block, event); version.kind == LocalMemory::Version::Stored) {
        const LocalMemory::Store& store = *locals()[track].stores[version.number];
        const std::vector<Index>& stored = store.place.indices;
        if (store.place.isExact && stored.size() <= indices.size() &&
            std::equal(stored.begin(), stored.end(), place.indices.begin()) &&
            std::count(indices.begin(), indices.begin() + std::ssize(stored), Index::any) != 0)
            return useStoredValue(node, track, store, block);
    }
    const auto open = static_cast<size_t>(std::find(indices.begin(), indices.end(), Index::any) - indices.begin());
    if (open < indices.size()) {
        const Range range = integers.sumAt(place.indices[open].value, block).range;
        const int64_t count = elementCount(module, locals().typeAt(place.root, indices, open));
        if (range.isWithin({0, count - 1}) && range.high - range.low < count - 1 &&
            locals().canTrackEach(range.high - range.low + 1)) {
            for (int64_t element = range.low; element <= range.high; ++element) {
                indices[open] = static_cast<uint32_t>(element);
                useVersion(node, locals().track(place.root, indices), block, event);
            }
            return;
        }
    }
    useVersion(node, track, block, event);
}

void Uniformity::useStoredValue(Node user, uint32_t track, const LocalMemory::Store& store, uint32_t block) {
    const Memory::Event event = memory().events()[store.event];
    const std::vector<uint32_t>& indices = locals()[track].indices;
    const auto below = indices.begin() + static_cast<ptrdiff_t>(std::min(indices.size(), store.place.indices.size()));
    Path path = Path::Whole;
    for (auto index = std::find(below, indices.end(), Index::any); index != below;)
        path = parts.prepend(*--index, path);

    const Op op = event.through == event.inst ? module.op(event.inst) : OpNop;
    if (op == OpStore)
        use(user, {view::Store{module, event.inst}.value(), path}, block);
    else if (op == OpCopyMemory)
        expandRead(user, {event.inst, path});
    else if (glslOpcode(module, event.inst) != GLSLstd450Bad)
        use(user, {view::ExtInst{module, event.inst}.argument(0), path}, block);
    else
        vary(user, Scope::Invocation, {.inst = event.inst});
}

void Uniformity::expandStore(Node node, uint32_t track, const LocalMemory::Store& store) {
    const Id variable = locals()[track].variable;
    std::vector<uint32_t> indices = locals()[track].indices;
    bool covers = store.place.isExact;
    for (size_t i = 0; i < store.place.indices.size(); ++i) {
        const Index& index = store.place.indices[i];
        if (index.constant != Index::any && i < indices.size() && indices[i] != Index::any) continue;
        covers = false;
        // It sets one element of what is asked about, so from here on each is followed by itself.
        const uint32_t count = elementCount(module, locals().typeAt(variable, indices, i));
        if (index.constant != Index::any && count != 0 && locals().canTrackEach(count) && i <= indices.size()) {
            indices.resize(std::max(indices.size(), i + 1));
            for (indices[i] = 0; indices[i] < count; ++indices[i])
                useVersion(node, locals().track(variable, indices), store.block, store.event + 1);
            return;
        }
        if (index.value.value != Id::None) use(node, index.value, store.block);
    }
    useStoredValue(node, track, store, store.block);
    if (!covers) useVersion(node, track, store.block, store.event);
}

void Uniformity::expandVersion(Node node, const Subject& subject) {
    const uint32_t track = subject.track;
    const Id variable = locals()[track].variable;
    if (subject.version.kind == LocalMemory::Version::Stored)
        return expandStore(node, track, *locals()[track].stores[subject.version.number]);
    if (subject.version.kind == LocalMemory::Version::Initial) {
        if (const Id initial = view::Variable{module, variable}.initializer(); initial != Id::None)
            return use(node, {initial}, 0);
        return vary(node, Scope::Invocation, {.kind = Cause::Uninitialized, .variable = variable});
    }

    const uint32_t block = subject.version.number;
    const uint32_t header = branches.headerOf(block);
    const bool endsLoop = header != Cfg::none && cfg[header].isLoopHeader();
    const LocalMemory::Store* filler = endsLoop ? locals().fillerOf(track, header) : nullptr;
    std::vector<Branches::Arrival> arrivals;
    for (const uint32_t from : cfg.predecessors(block)) {
        if (!cfg[from].reachable || isDeadBackEdge(module, cfg, from, block)) continue;
        const LocalMemory::Version version = locals().versionAt(track, from);
        if (from < block) arrivals.push_back({from, uint64_t{version.kind} << 32 | version.number});
        if (filler && from < block)
            useStoredValue(node, track, *filler, block);
        else
            graph.depend(node, nodeFor({.kind = Subject::Version, .track = track, .version = version}));
    }
    if (cfg[block].isLoopHeader()) raise(node, Scope::Dispatch);
    useSyncDependences(node, block, arrivals);
}

} // namespace muster::analysis
