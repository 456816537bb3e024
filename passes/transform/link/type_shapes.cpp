#include "passes/transform/link/type_shapes.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/link/link_input.hpp"

#include <set>

namespace muster {
namespace {

using Key = std::vector<uint32_t>;

/// The opcode and operands, with `number(Id)` for each id.
template <class Number>
Key contentKey(const Module& module, Id inst, Number&& number) {
    const Op op = module.op(inst);
    Key key{static_cast<uint32_t>(op), module.count(inst), indexOf(module.type(inst))};
    for (uint32_t i = 0; i < module.count(inst); ++i)
        key.push_back(module.isIdAt(inst, i) ? number(module.arg(inst, i)) : module.literal(inst, i));
    if (op == OpTypeArray && elementCount(module, inst) != 0)
        key.insert(key.erase(key.end() - 1), {0, elementCount(module, inst)});
    constexpr size_t depthInKey = 5; // Slang says "unknown" (2) where glslang says "no" (0).
    if (op == OpTypeImage) key[depthInKey] &= 1;
    return key;
}

void appendKey(Key& key, const Key& more) { key.insert(key.end(), more.begin(), more.end()); }

/// The offsets of a struct's members, or an array's stride.
Key placementKey(const Module& module, Id type) {
    Key key(module.op(type) == OpTypeStruct ? module.count(type) : 0);
    for (Id link = module[type].decorations; link != Id::None; link = module[link].decorations)
        if (const view::Decoration each{module, link}; each.isOfMember() && each.kind() == spv::Decoration::Offset)
            key.at(each.member()) = each.value();
    key.push_back(decorationValue(module, type, spv::Decoration::ArrayStride).value_or(0));
    return key;
}

} // namespace

std::vector<uint32_t> decorationKey(const Module& module, Id inst) {
    std::vector<Key> links;
    for (Id link = module[inst].decorations; link != Id::None; link = module[link].decorations)
        links.push_back(contentKey(module, link, indexOf));
    std::sort(links.begin(), links.end());
    Key key;
    for (const Key& link : links) appendKey(key, link);
    return key;
}

TypeShapes::TypeShapes(const Module& module, Likeness likeness) {
    std::map<Key, uint32_t> known;
    const auto number = [&](Id id) { return shapes.get(id) != 0 ? shapes.get(id) : indexOf(id); };
    const auto enter = [&](Id type, Key key) {
        shapes[type] = known.try_emplace(std::move(key), indexOf(type)).first->second;
    };
    // Types come after their parts, except for these.
    for (const Id type : module.children(Id::Globals))
        if (isAddressType(module, type)) enter(type, likeness == Likeness::Exact ? decorationKey(module, type) : Key{});
    for (const Id type : module.children(Id::Globals)) {
        const Op op = module.op(type);
        if (!has(factsOf(op), Fact::Type) || isAddressType(module, type)) continue;
        if (likeness == Likeness::InMemory && op == OpTypeStruct && module.count(type) == 1) {
            shapes[type] = number(elementType(module, type));
        } else if (likeness == Likeness::InMemory && op == OpTypeMatrix) {
            enter(type, {static_cast<uint32_t>(op),
                         elementCount(module, type) * elementCount(module, elementType(module, type))});
        } else {
            Key key = contentKey(module, type, number);
            if (likeness == Likeness::Exact) appendKey(key, decorationKey(module, type));
            if (likeness == Likeness::InMemory) appendKey(key, placementKey(module, type));
            enter(type, std::move(key));
        }
    }
}

TypeMerger::TypeMerger(Module& target)
    : module(target), shapes(target, TypeShapes::Likeness::Exact), forward(forwardDeclaredPointers(target)) {}

bool TypeMerger::unify(Id a, Id b) {
    std::vector<std::pair<Id, Id>> pairs;
    std::set<std::pair<Id, Id>> seen;
    const auto add = [&](Id left, Id right) {
        if (left != right && seen.emplace(left, right).second) pairs.emplace_back(left, right);
    };
    add(module.resolve(a), module.resolve(b));
    for (size_t at = 0; at < pairs.size(); ++at) {
        const auto [left, right] = pairs[at];
        if (shapes[left] != shapes[right] || module.count(left) != module.count(right)) return false;
        for (uint32_t i = 0; i < module.count(left); ++i)
            if (module.isIdAt(left, i) && shapes[module.arg(left, i)] != 0)
                add(module.arg(left, i), module.arg(right, i));
    }
    for (auto [left, right] : pairs) {
        left = module.resolve(left);
        right = module.resolve(right);
        if (left != right) module.replace(std::max(left, right), std::min(left, right));
    }
    return true;
}

void TypeMerger::mergeNamesakes() {
    std::vector<Id> structs;
    for (const Id type : module.children(Id::Globals))
        if (module.op(type) == OpTypeStruct) structs.push_back(type);
    std::map<std::pair<uint32_t, std::set<Key>>, Id> known;
    for (const Id type : structs) {
        if (!module.isAlive(type)) continue;
        std::set<Key> names;
        for (Id link = module[type].names; link != Id::None; link = module[link].names)
            names.insert(contentKey(module, link, indexOf));
        const Id first = known.try_emplace({shapes[type], std::move(names)}, type).first->second;
        if (inputOf(module, first) != inputOf(module, type)) unify(first, type);
    }
}

void TypeMerger::mergeDuplicates() {
    std::map<Key, Id> known;
    for (const Id global : module.children(Id::Globals)) {
        const Op op = module.op(global);
        // Pointers that became one have two forward declarations.
        if ((!isInterned(op) && op != OpTypeForwardPointer) || forward.contains(global)) continue;
        Key key = contentKey(module, global, indexOf);
        appendKey(key, decorationKey(module, global));
        const Id first = known.try_emplace(std::move(key), global).first->second;
        if (first != global) module.replace(global, first);
    }
    // Their operands may have changed, and with those their place in the table.
    for (const auto& [key, global] : known) module.internExisting(global);
}

void TypeMerger::finish() {
    mergeNamesakes();
    mergeDuplicates();
    relaxLogicalCopies(module);
}

} // namespace muster
