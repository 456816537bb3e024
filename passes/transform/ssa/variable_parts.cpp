#include "passes/transform/ssa/variable_parts.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>

namespace muster {
namespace {

// Past these, a part stays in memory: splitting it would cost more code than it saves.
constexpr uint32_t maxChildren = 1024;
constexpr uint32_t maxPiecesOfWholeAccess = 128;
// A struct is never indexed at run time, so in memory it would gain nothing, and hide which members are in use.
constexpr uint32_t maxPiecesOfWholeStruct = maxChildren;
constexpr uint8_t maxPartDepth = 16;

/// With VariablePointersStorageBuffer alone, a phi may not choose between two buffers, but a variable may.
bool isBarredFromPhis(const Module& module, Id type) {
    return isPointerType(module, type) && !isAddressType(module, type) &&
           hasCapability(module, spv::Capability::VariablePointersStorageBuffer) &&
           !hasCapability(module, spv::Capability::VariablePointers);
}

} // namespace

void VariableParts::analyze(const Cfg& cfg, bool includePrivates) {
    withPrivates = includePrivates;
    for (const Id pointer : placed) places[pointer] = {};
    placed.clear();
    parts.assign(1, {});
    accesses.clear();
    chains.clear();
    copies.clear();
    declarations.clear();
    debugUsers.clear();
    for (uint32_t block = 0; block < cfg.size(); ++block)
        for (const Id inst : module.children(cfg[block].label)) scan(inst, block);
    for (uint32_t block = 0; block < cfg.size(); ++block)
        for (const Id phi : module.phis(cfg[block].label))
            if (isPointer(module, phi)) pinOperands(phi, 0);
    findDeclarations();
    decideFates();
}

/// Only of what the code uses, so that debug information never changes the outcome.
void VariableParts::findDeclarations() {
    for (const Id inst : debugUsers) {
        if (!isDebug(module, inst, DebugOp::Declare) || module.count(inst) <= 4) continue;
        const Place place = places.get(view::ExtInst{module, inst}.argument(1));
        if (place.part != 0 && place.component == Id::None) declarations.push_back({inst, place.part});
    }
}

void VariableParts::setPlace(Id pointer, Place place) {
    places[pointer] = place;
    placed.push_back(pointer);
}

VariableParts::Place VariableParts::placeOf(Id pointer) {
    if (const Place known = places.get(pointer); known.part != 0 || module.op(pointer) != OpVariable) return known;
    const spv::StorageClass storage = storageClassOf(module, pointer);
    if (storage != spv::StorageClass::Function && (storage != spv::StorageClass::Private || !withPrivates)) return {};
    const Place root{static_cast<uint32_t>(parts.size())};
    parts.push_back({.type = pointeeOf(module, pointer), .variable = pointer});
    parts.back().pinned = hasDecoration(module, pointer, spv::Decoration::Volatile) || isExported(module, pointer) ||
                          isBarredFromPhis(module, parts.back().type);
    parts.back().wholeCost = view::Variable{module, pointer}.initializer() != Id::None ? 1 : 0;
    setPlace(pointer, root);
    return root;
}

void VariableParts::scan(Id inst, uint32_t block) {
    switch (module.op(inst)) {
    case OpPhi: return;
    case OpVariable: placeOf(inst); return;
    case OpAccessChain:
    case OpInBoundsAccessChain: scanChain(inst, placeOf(view::AccessChain{module, inst}.base())); return;
    case OpStore: {
        const view::Store store{module, inst};
        if (isPointer(module, store.value())) pinOperands(inst, view::Store::valueAt);
        scanAccess(inst, block, placeOf(store.pointer()));
        return;
    }
    case OpLoad: scanAccess(inst, block, placeOf(view::Load{module, inst}.pointer())); return;
    case OpCopyObject:
        if (const Place place = placeOf(view::Unary{module, inst}.operand()); place.part != 0) {
            setPlace(inst, place);
            copies.push_back(inst);
        }
        return;
    case OpCopyMemory: {
        const view::CopyMemory copy{module, inst};
        if (copy.targetMemory().bits() != 0 || copy.sourceMemory().bits() != 0 ||
            pointeeOf(module, copy.target()) != pointeeOf(module, copy.source()) ||
            (placeOf(copy.target()).part == 0 && placeOf(copy.source()).part == 0))
            break;
        copies.push_back(inst);
        return;
    }
    case OpExtInst:
        if (!isDebugInfo(module, inst)) break;
        debugUsers.push_back(inst);
        return;
    default: break;
    }
    pinOperands(inst, 0);
}

void VariableParts::pinOperands(Id inst, uint32_t from) {
    for (uint32_t i = from; i < module.count(inst); ++i)
        if (module.isIdAt(inst, i)) pin(placeOf(module.arg(inst, i)).part);
}

void VariableParts::pin(uint32_t part) {
    if (part == 0) return;
    parts[part].pinned = true;
    while ((part = parts[part].parent) != 0) parts[part].pinnedBelow = true;
}

bool VariableParts::addChildren(uint32_t part) {
    if (parts[part].firstChild != 0) return true;
    const Part whole = parts[part];
    const uint32_t count = elementCount(module, whole.type);
    if (count == 0 || count > maxChildren || whole.depth == maxPartDepth) return false;
    parts[part].firstChild = static_cast<uint32_t>(parts.size());
    parts[part].childCount = count;
    for (uint32_t i = 0; i < count; ++i) {
        parts.push_back({.type = elementType(module, whole.type, i),
                         .variable = whole.variable,
                         .parent = part,
                         .depth = static_cast<uint8_t>(whole.depth + 1)});
    }
    return true;
}

void VariableParts::scanChain(Id chain, Place base) {
    if (base.part == 0) return;
    Place place = base;
    bool isTracked = true;
    for (const Id step : view::AccessChain{module, chain}.indices()) {
        if (!isTracked) break;
        const Id type = parts[place.part].type;
        const auto index = constantBits(module, step);
        if (module.op(type) == OpTypeVector || isCooperativeMatrixType(module, type)) {
            isTracked = module.op(type) == OpTypeVector ? index.value_or(0) < elementCount(module, type)
                                                        : index.value_or(UINT64_MAX) <= UINT32_MAX;
            place.component = step;
        } else {
            isTracked =
                index && *index < elementCount(module, type) && !parts[place.part].pinned && addChildren(place.part);
            if (isTracked) place.part = parts[place.part].firstChild + static_cast<uint32_t>(*index);
        }
    }
    chains.push_back({chain, base.part, place.part});
    if (isTracked)
        setPlace(chain, place);
    else
        pin(place.part);
}

void VariableParts::scanAccess(Id inst, uint32_t block, Place place) {
    if (place.part == 0) return;
    if (hasMemoryAccess(module, inst, spv::MemoryAccessMask::Volatile)) pin(place.part);
    accesses.push_back({inst, block, place});
    const view::Store store{module, inst};
    // Storing an undefined value takes no code, however many pieces there are.
    if (!store || module.op(store.value()) != OpUndef) parts[place.part].wholeCost = 1;
    if (store)
        for (uint32_t part = place.part; (part = parts[part].parent) != 0;) parts[part].storedBelow = true;
}

void VariableParts::decideFates() {
    for (uint32_t number = 1; number < parts.size(); ++number) {
        Part& part = parts[number];
        const Part& around = parts[part.parent];
        if (part.parent != 0 && around.fate != Fate::Split) {
            part.fate = staysInMemory(part.parent) ? Fate::InsideMemory : Fate::InsideValue;
            part.owner = around.owner;
            continue;
        }
        part.owner = number;
        part.wholeCost = std::max(part.wholeCost, around.wholeCost) * std::max(part.childCount, 1U);
        // An array that is copied whole and indexed dynamically further in is better left in one piece.
        const bool splitsBadly = module.op(part.type) == OpTypeStruct ? part.wholeCost > maxPiecesOfWholeStruct
                                                                      : part.wholeCost > maxPiecesOfWholeAccess ||
                                                                            (part.wholeCost != 0 && part.pinnedBelow);
        if (part.pinned)
            part.fate = Fate::Memory;
        else if (!part.storedBelow && !part.pinnedBelow)
            part.fate = Fate::Value;
        else
            part.fate = splitsBadly ? Fate::Memory : Fate::Split;
    }
}

} // namespace muster
