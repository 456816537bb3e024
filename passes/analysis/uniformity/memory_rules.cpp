// What a value that is read from memory depends on.
#include "ir/types.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"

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
    if (module.op(module.type(image)) != OpTypeImage) return false;
    const auto shape = module.literal<spv::Dim>(module.type(image), 1);
    return shape == spv::Dim::SubpassData || shape == spv::Dim::TileImageDataEXT;
}

} // namespace

Place Uniformity::placeRead(Part read) {
    Place place = placeOf(module, parts, read.value, readTarget(module, read.value));
    for (Path path = read.path; place.isExact && path != Path::Whole; path = parts.tail(path))
        place.indices.push_back({parts.head(path)});
    return place;
}

void Uniformity::expandRead(Node node, Part read) {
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
    openReads.push_back({node, address, read});
}

void Uniformity::expandInput(Node node, Id load, const Place& place) {
    const auto builtIn = builtInOf(module, place.root);
    const Scope scope = builtIn ? scopeOfBuiltIn(*builtIn, workgroup, place) : Scope::Invocation;
    // It may differ between workgroups, but hardly does, so an address that it is in is not the workgroup's own.
    if (builtIn == spv::BuiltIn::NumSubgroups || builtIn == spv::BuiltIn::ViewIndex)
        if (scope == Scope::Workgroup) return graph.raise(node, Variation::of(scope));
    vary(node, scope,
         {.kind = builtIn ? Cause::BuiltIn : Cause::Input,
          .inst = load,
          .variable = place.root,
          .field = place.field()});
}

// Whether a read is settled depends on its address, and not monotonically: an address that is the same for the whole
// dispatch is worse than one that isn't. So all open reads are judged first, and only then raised.
void Uniformity::settleReads() {
    struct Outcome {
        Node node;
        Variation variation;
    };
    std::vector<Outcome> outcomes;
    for (const auto& [node, address, read] : std::exchange(openReads, {})) {
        const Variation variation = graph.variationOf(address);
        if (variation.scope(Variation::WithoutRaces) == Scope::Invocation) continue;
        const Place place = placeRead(read);
        const uint32_t event = memory().eventOf(read.value);
        Cause cause{.kind = Cause::OtherWorkgroups,
                    .inst = read.value,
                    .variable = place.root,
                    .field = place.field(),
                    .space = place.space};
        if (isOnDevice(place.space)) {
            relied.separateBindings |= writes().hasOtherBindings(place);
            cause.write = writes().anyWrite(event, place);
            if (cause.write == Id::None) continue;
            if (!lazyEffects) lazyEffects.emplace(module);
            const bool expectsChange =
                module.op(read.value) == OpAtomicLoad || lazyEffects->isVolatileAccess(read.value);
            if (!workgroup.exists || (!workgroup.isOnlyOne && (expectsChange || !variation.isOwn()))) {
                origins[node] = cause;
                outcomes.push_back(
                    {node, Variation::of(workgroupSpans == Scope::Invocation ? Scope::Workgroup : Scope::Invocation)});
                continue;
            }
            relied.ownLocations |= !workgroup.isOnlyOne;
            relied.deviceBarriers = true;
            outcomes.push_back({node, Variation::of(Scope::Workgroup)});
        }
        if (workgroupSpans == Scope::Invocation) continue;
        if (variation.splitsWorkgroup(Variation::WithoutRaces)) {
            // Races are looked for as if the whole workgroup had the address, so this one counts as racing.
            if (writes().anyWrite(event, place) != Id::None)
                outcomes.push_back({node, Variation::of(Scope::Invocation)});
        } else if (const auto race = writes().raceWith(event, place)) {
            cause.kind = Cause::Race;
            cause.write = race->write;
            cause.route = race->route;
            origins[node] = cause;
            outcomes.push_back({node, Variation::racy()});
        }
    }
    for (const Outcome& outcome : outcomes) graph.raise(outcome.node, outcome.variation);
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
        use(user, {module.arg(event.inst, 1), path}, block);
    else if (op == OpCopyMemory)
        expandRead(user, {event.inst, path});
    else if (glslOpcode(module, event.inst) != GLSLstd450Bad)
        use(user, {module.arg(event.inst, 2), path}, block);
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
        if (module.count(variable) > 1) return use(node, {module.arg(variable, 1)}, 0);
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
            graph.depend(node, nodeFor({.kind = Subject::Version, .track = track, .version = version}), from >= block);
    }
    if (cfg[block].isLoopHeader()) raise(node, Scope::Dispatch);
    useSyncDependences(node, block, arrivals);
}

} // namespace muster::analysis
