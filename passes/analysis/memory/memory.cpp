#include "passes/analysis/memory/memory.hpp"

#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "passes/analysis/integers/integers.hpp"

namespace muster::analysis {
namespace {

bool isImageValue(const Module& module, Id value) {
    const Op type = module.op(module.type(value));
    return type == OpTypeImage || type == OpTypeSampledImage;
}

Index indexFrom(const Module& module, Parts& parts, Part part) {
    part = parts.resolve(part);
    const auto bits = constantBits(module, part.value);
    return bits && *bits < Index::any ? Index{static_cast<uint32_t>(*bits)} : Index{.value = part};
}

void appendCoordinates(const Module& module, Parts& parts, Place& place, Id coordinates) {
    const uint32_t count = componentCount(module, module.type(coordinates));
    // A vector may be longer than the image has dimensions, and the rest of it is ignored.
    const Id image = innermostPointee(module, place.root);
    if (!place.isExact || module.op(image) != OpTypeImage) return;
    const auto shape = module.literal<spv::Dim>(image, 1);
    const uint32_t axes = shape == spv::Dim::Dim1D || shape == spv::Dim::Buffer ? 1 : shape == spv::Dim::Dim3D ? 3 : 2;
    for (uint32_t i = 0; i < std::min(count, axes + module.literal(image, 3)); ++i) {
        const Path path = count > 1 ? parts.prepend(i, Path::Whole) : Path::Whole;
        place.indices.push_back(indexFrom(module, parts, {coordinates, path}));
    }
}

Place placeOfPointer(const Module& module, Parts& parts, Id pointer) {
    Place place{.space = spaceOf(module, pointer)};
    const bool isAddress = !isLogicalPointer(module, pointer);
    bool hasElement = false;
    while (!hasElement) {
        const Op op = module.op(pointer);
        hasElement = isAddress && (op == OpPtrAccessChain || op == OpInBoundsPtrAccessChain);
        if (!isAccessChain(op) && op != OpCopyObject && !hasElement) break;
        for (uint32_t i = module.count(pointer); i-- > 1;)
            place.indices.push_back(indexFrom(module, parts, {module.arg(pointer, i)}));
        pointer = module.arg(pointer, 0);
    }
    // An address is the first element of an array.
    if (isAddress && !hasElement) place.indices.push_back({0});
    std::reverse(place.indices.begin(), place.indices.end());
    place.root = pointer;
    if (isAddress || module.op(pointer) == OpVariable) return place;
    pointer = basePointer(module, pointer);
    return {.space = place.space, .root = isVariable(module.op(pointer)) ? pointer : Id::None, .isExact = false};
}

} // namespace

Id readTarget(const Module& module, Id inst) {
    if (!has(factsOf(module.op(inst)), Fact::Reads) || module.count(inst) == 0 || !module.isIdAt(inst, 0))
        return Id::None;
    const Op op = module.op(inst);
    const Id target = module.arg(inst, op == OpCopyMemory || op == OpCopyMemorySized ? 1 : 0);
    return isPointer(module, target) || isImageValue(module, target) ? target : Id::None;
}

Space spaceOf(const Module& module, Id pointerOrImage) {
    if (!isPointer(module, pointerOrImage)) return Space::Image;
    using enum spv::StorageClass;
    switch (storageClassOf(module, pointerOrImage)) {
    case Function:
    case Private: return Space::Local;
    case Input: return Space::Input;
    case PushConstant:
    case UniformConstant: return Space::Constant;
    case Uniform: return isReadOnlyBlock(module, basePointer(module, pointerOrImage)) ? Space::Constant : Space::Buffer;
    case Workgroup:
    case TaskPayloadWorkgroupEXT: return Space::Shared;
    case Output: return Space::Output;
    case StorageBuffer:
    case PhysicalStorageBuffer: return Space::Buffer;
    case Image: return Space::Image;
    default: return Space::Other;
    }
}

Place placeOf(const Module& module, Parts& parts, Id inst, Id target) {
    const bool isTexelPointer = module.op(target) == OpImageTexelPointer;
    if (isPointer(module, target) && !isTexelPointer) {
        Place place = placeOfPointer(module, parts, target);
        const Op op = module.op(inst);
        if (op == OpLoad || op == OpStore || op == OpCopyMemory || has(factsOf(op), Fact::Atomic)) return place;
        if (glslOpcode(module, inst) != GLSLstd450Bad) return place;
        // Such as a cooperative matrix's store, which starts at an element and goes on through its array.
        if (!place.indices.empty()) place.indices.pop_back();
        place.isExact = false;
        return place;
    }
    Id handle = target;
    while (module.op(handle) == OpSampledImage || module.op(handle) == OpImage || module.op(handle) == OpCopyObject)
        handle = module.arg(handle, 0);
    if (module.op(handle) != OpLoad && !isTexelPointer) return {.space = Space::Image, .isExact = false};
    Place place = placeOfPointer(module, parts, module.arg(handle, 0));
    if (place.space != Space::Constant) place = {.isExact = false};
    place.space = Space::Image;
    const Op op = module.op(inst);
    const uint32_t mask = op == OpImageWrite ? 3 : 2;
    using enum spv::ImageOperandsMask;
    const bool isShifted = mask < module.count(inst) && !module.isIdAt(inst, mask) &&
                           (module.literal(inst, mask) & static_cast<uint32_t>(ConstOffset | Offset)) != 0;
    if (isTexelPointer || ((op == OpImageRead || op == OpImageWrite) && !isShifted))
        appendCoordinates(module, parts, place, module.arg(isTexelPointer ? target : inst, 1));
    place.isExact = false;
    return place;
}

Memory::Memory(const Module& source, const Cfg& cfg, Parts& valueParts) : module(source), parts(valueParts) {
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        starts.push_back(static_cast<uint32_t>(list.size()));
        if (!cfg[block].reachable) continue;
        for (const Id inst : module.children(cfg[block].label)) {
            if (!has(factsOf(module, inst), Fact::Reads | Fact::Writes | Fact::Synchronizes)) continue;
            firstEvents[inst] = static_cast<uint32_t>(list.size());
            addEvents(inst, inst, block);
            if (!has(factsOf(module, inst), Fact::Unknown)) continue;
            module.forEachArg(inst, [&](Id arg) {
                if (module.op(arg) == OpFunction) addCalleeEvents(inst, arg, block);
            });
        }
    }
    starts.push_back(static_cast<uint32_t>(list.size()));
}

void Memory::addCalleeEvents(Id inst, Id function, uint32_t block) {
    std::vector<Id> functions{function};
    for (size_t next = 0; next < functions.size(); ++next) {
        module.forEachInstruction(functions[next], [&](Id inner) {
            const Fact facts = factsOf(module, inner);
            if (has(facts, Fact::Writes)) addEvents(inst, inner, block);
            if (!has(facts, Fact::Unknown)) return;
            module.forEachArg(inner, [&](Id arg) {
                if (module.op(arg) == OpFunction &&
                    std::find(functions.begin(), functions.end(), arg) == functions.end())
                    functions.push_back(arg);
            });
        });
    }
}

void Memory::addEvents(Id inst, Id through, uint32_t block) {
    const Op op = module.op(through);
    const Fact facts = factsOf(module, through);
    const auto add = [&](Event::Kind kind, Id target) {
        const Space space = spaceOf(module, target);
        if (isCommon(space) || (space == Space::Local && kind == Event::Write))
            list.push_back({kind, space, block, inst, through, target});
    };
    if (op == OpMemoryBarrier || (has(facts, Fact::Collective) && !has(facts, Fact::Writes)))
        list.push_back({Event::Barrier, Space::Other, block, inst});
    if (const Id source = readTarget(module, through); source != Id::None) add(Event::Read, source);
    if (!has(facts, Fact::Writes) || has(facts, Fact::Terminator) || op == OpAtomicLoad) return;

    if (op == OpStore || op == OpCopyMemory || op == OpImageWrite || has(facts, Fact::Atomic)) {
        add(Event::Write, module.arg(through, 0));
        return;
    }
    module.forEachArg(through, [&](Id arg) {
        if (isPointer(module, arg)) add(Event::Write, arg);
    });
    const bool hasBody = op == OpFunctionCall && module.entryBlock(module.arg(through, 0)) != Id::None;
    if (has(facts, Fact::Unknown) && !has(facts, Fact::Confined) && !hasBody)
        for (const Space space : {Space::Shared, Space::Output, Space::Buffer, Space::Image})
            list.push_back({Event::Write, space, block, inst, through});
}

Place Memory::placeOf(const Event& event) {
    if (event.target == Id::None) return {.space = event.space, .isExact = false};
    Place place = analysis::placeOf(module, parts, event.through, event.target);
    if (event.through != event.inst)
        for (Index& index : place.indices) index.value = {};
    return place;
}

} // namespace muster::analysis
