#include "passes/analysis/memory/memory.hpp"

#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"

#include <algorithm>

namespace muster::analysis {
namespace {

Index indexFrom(const Module& module, Parts& parts, Part part) {
    part = parts.resolve(part);
    const int64_t value = constantIndex(module, part.value).value_or(-1);
    return value >= 0 && value < Index::any ? Index{static_cast<uint32_t>(value)} : Index{.value = part};
}

void appendCoordinates(const Module& module, Parts& parts, Place& place, Id coordinates) {
    const view::ImageType image{module, innermostPointee(module, place.root)};
    if (!place.isExact || !image) return;
    // A vector may be longer than the image has dimensions, and the rest of it is ignored.
    const spv::Dim shape = image.dim();
    const uint32_t axes = shape == spv::Dim::Dim1D || shape == spv::Dim::Buffer ? 1 : shape == spv::Dim::Dim3D ? 3 : 2;
    const uint32_t count = std::min(componentCount(module, module.type(coordinates)), axes + image.isArrayed());
    for (uint32_t i = 0; i < count; ++i)
        place.indices.push_back(indexFrom(module, parts, parts.component(coordinates, i)));
}

Place placeOfPointer(const Module& module, Parts& parts, Id pointer) {
    AccessPath path(module, pointer);
    Place place{.space = spaceOf(module, pointer), .root = path.base};
    const auto append = [&](Id index) { place.indices.push_back(indexFrom(module, parts, {index})); };
    if (isLogicalPointer(module, pointer)) {
        const Id base = basePointer(module, path.base);
        if (module.op(path.base) != OpVariable)
            return {.space = place.space, .root = isVariable(module.op(base)) ? base : Id::None, .isExact = false};
    } else if (const view::AnyAccessChain offset{module, path.base}; offset && !offset.isUntyped()) {
        place.root = offset.base();
        append(offset.element());
        for (const Id index : offset.indices()) append(index);
    } else {
        place.indices.push_back({0}); // An address is that of an array's first element.
    }
    for (const Id index : path.indices) append(index);
    return place;
}

} // namespace

Id readTarget(const Module& module, Id inst) {
    if (!has(factsOf(module.op(inst)), Fact::Reads) || module.count(inst) == 0 || !module.isIdAt(inst, 0))
        return Id::None;
    const view::CopyMemory copy{module, inst};
    const Id target = copy ? copy.source() : view::Unary{module, inst}.operand();
    return isPointer(module, target) || view::imageTypeIn(module, module.type(target)) ? target : Id::None;
}

Place placeOf(const Module& module, Parts& parts, Id inst, Id target) {
    const view::ImageTexelPointer texel{module, target};
    if (isPointer(module, target) && !texel) {
        Place place = placeOfPointer(module, parts, target);
        const Op op = module.op(inst);
        if (op == OpLoad || op == OpStore || op == OpCopyMemory || has(factsOf(op), Fact::Atomic)) return place;
        if (glslOpcode(module, inst) != GLSLstd450Bad) return place;
        // Such as a cooperative matrix's store, which starts at an element and goes on through its array.
        if (!place.indices.empty()) place.indices.pop_back();
        place.isExact = false;
        return place;
    }
    const Id handle = texel ? texel.imagePointer() : pointerBehind(module, target);
    if (!isPointer(module, handle) || spaceOf(module, handle) != Space::Constant)
        return {.space = Space::Image, .isExact = false};
    Place place = placeOfPointer(module, parts, handle);
    place.space = Space::Image;
    const view::ImageAccess access{module, inst};
    if (texel)
        appendCoordinates(module, parts, place, texel.coordinate());
    else if ((access.op() == OpImageRead || access.isWrite()) && access.operands().offset() == Id::None)
        appendCoordinates(module, parts, place, access.coordinate());
    place.isExact = false;
    return place;
}

bool isDeclared(const Module& module, const Place& place, spv::Decoration kind) {
    if (hasDecoration(module, place.root, kind)) return true;
    Id type = pointeeOf(module, place.root);
    for (size_t i = isVariable(module.op(place.root)) ? 0 : 1; i < place.indices.size(); ++i) {
        if (findMemberDecoration(module, type, place.indices[i].constant, kind) != Id::None) return true;
        type = elementType(module, type, place.indices[i].constant);
    }
    return false;
}

Memory::Memory(const Module& source, const Cfg& cfg, Parts& valueParts) : module(source), parts(valueParts) {
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        starts.push_back(static_cast<uint32_t>(list.size()));
        if (!cfg[block].reachable) continue;
        for (const Id inst : module.children(cfg[block].label)) {
            const Fact facts = factsOf(module, inst);
            if (!has(facts, Fact::Reads | Fact::Writes | Fact::Synchronizes)) continue;
            firstEvents[inst] = static_cast<uint32_t>(list.size());
            addEvents(inst, inst, block);
            if (has(facts, Fact::Unknown)) addCalleeEvents(inst, block);
        }
    }
    starts.push_back(static_cast<uint32_t>(list.size()));
}

/// The accesses of the functions that an instruction names, directly or not, count as its own.
void Memory::addCalleeEvents(Id inst, uint32_t block) {
    std::vector<Id> functions;
    const auto noteFunctions = [&](Id user) {
        module.forEachArg(user, [&](Id arg) {
            if (module.op(arg) == OpFunction && std::find(functions.begin(), functions.end(), arg) == functions.end())
                functions.push_back(arg);
        });
    };
    noteFunctions(inst);
    for (size_t next = 0; next < functions.size(); ++next) {
        module.forEachInstruction(functions[next], [&](Id inner) {
            const Fact facts = factsOf(module, inner);
            if (has(facts, Fact::Writes) || has(facts, Fact::Reads)) addEvents(inst, inner, block);
            if (has(facts, Fact::Unknown)) noteFunctions(inner);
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
    if (view::Barrier{module, through}) list.push_back({Event::Barrier, Space::Other, block, inst});
    if (const Id source = readTarget(module, through); source != Id::None) add(Event::Read, source);
    if (!has(facts, Fact::Writes) || has(facts, Fact::Terminator) || op == OpAtomicLoad) return;

    // Each of these has its target first.
    if (op == OpStore || op == OpCopyMemory || op == OpImageWrite || has(facts, Fact::Atomic))
        return add(Event::Write, view::Unary{module, through}.operand());
    module.forEachArg(through, [&](Id arg) {
        if (isPointer(module, arg)) add(Event::Write, arg);
    });
    const view::Call call{module, through};
    const bool hasBody = call && module.entryBlock(call.callee()) != Id::None;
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
