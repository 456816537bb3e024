#include "passes/transform/link/declarations.hpp"

#include "ir/decorations.hpp"
#include "ir/type_names.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/link/type_shapes.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace muster {
namespace {

using spv::Decoration;
constexpr size_t memberKeyLength = 8;

uint32_t arrayStrideOf(const Module& module, Id type) {
    return decorationValue(module, type, Decoration::ArrayStride).value_or(0);
}

/// Where each member is: its offset in memory, or else its position.
std::vector<uint32_t> placesOfMembers(const Module& module, Id structType, bool isInMemory) {
    std::vector<uint32_t> places(module.count(structType));
    for (uint32_t i = 0; i < places.size(); ++i) {
        const Id offset = isInMemory ? findMemberDecoration(module, structType, i, Decoration::Offset) : Id::None;
        places[i] = offset != Id::None ? view::Decoration{module, offset}.value() : i;
    }
    return places;
}

/// How readily a type is seen through to its first part, when the other side has no such wrapper.
unsigned wrapperRank(const Module& module, Id type) {
    switch (module.op(type)) {
    case OpTypeStruct: return module.count(type) == 1 ? 5 : module.count(type) > 1 ? 3 : 0;
    case OpTypeArray:
    case OpTypeRuntimeArray: return 4;
    case OpTypeMatrix: return 2;
    case OpTypeVector: return 1;
    default: return 0;
    }
}

} // namespace

std::vector<Id> valueTypesOf(const Module& module, Id symbol) {
    std::vector<Id> types;
    const auto add = [&](Id value) {
        const bool isReference = isLogicalPointer(module, value) && pointeeOf(module, value) != Id::None;
        types.push_back(isReference ? pointeeOf(module, value) : module.type(value));
    };
    add(symbol);
    if (module.op(symbol) == OpFunction)
        for (const Id parameter : module.parameters(symbol)) add(parameter);
    return types;
}

Declarations::Declarations(const Module& source, std::span<const LibraryNote> notes) : module(source) {
    for (const LibraryNote& note : notes)
        if (note.kind != LibraryNote::Kind::Mode) noted[note.target] = note.words;
}

std::vector<std::string> Declarations::directionsOf(Id function) const {
    std::vector<std::string> directions;
    const std::vector<std::string>& words = noted.get(function);
    for (const Id parameter : module.parameters(function)) {
        if (!isLogicalPointer(module, parameter))
            directions.emplace_back("in");
        else
            directions.emplace_back(directions.size() < words.size() ? std::string_view(words[directions.size()])
                                                                     : LibraryNote::unknownWord);
    }
    return directions;
}

/// Hashes stand for the names, so that a stripped library can keep them and give nothing away.
std::vector<std::string> Declarations::memberKeysOf(Id structType) const {
    if (noted.get(structType).size() == module.count(structType)) return noted.get(structType);
    std::vector<std::string> keys;
    for (uint32_t i = 0; i < module.count(structType); ++i) {
        const std::string name = memberName(module, structType, i);
        keys.push_back(name.empty() ? std::string(LibraryNote::unknownWord)
                                    : contentHash(name).substr(0, memberKeyLength));
    }
    return keys;
}

std::string Declarations::differenceOfSymbols(Id import, Id exported) const {
    if (module.op(import) == OpFunction) {
        const std::vector<std::string> wanted = directionsOf(import);
        const std::vector<std::string> offered = directionsOf(exported);
        for (size_t i = 0; i < wanted.size(); ++i)
            if (wanted[i] != offered[i] && wanted[i] != LibraryNote::unknownWord &&
                offered[i] != LibraryNote::unknownWord)
                return fmt::format("parameter {} is '{}' in the stub, but '{}' in the library", i + 1, wanted[i],
                                   offered[i]);
    }
    const std::vector<Id> wanted = valueTypesOf(module, import);
    const std::vector<Id> offered = valueTypesOf(module, exported);
    for (size_t i = 0; i < wanted.size(); ++i)
        if (std::string difference = differenceOfTypes({wanted[i], offered[i]}); !difference.empty()) return difference;
    return {};
}

std::string Declarations::differenceOfTypes(TypePair first) const {
    std::vector<TypePair> pending{first};
    std::set<std::tuple<Id, Id, uint32_t, uint32_t>> seen; // A struct may hold the address of another of its kind.
    std::string difference;
    while (!pending.empty() && difference.empty()) {
        const TypePair pair = pending.back();
        pending.pop_back();
        if (pair.a == pair.b || pair.a == Id::None || pair.b == Id::None ||
            !seen.emplace(pair.a, pair.b, pair.strideOfA, pair.strideOfB).second)
            continue;
        if (isAddressType(module, pair.a) && isAddressType(module, pair.b))
            pending.push_back({view::PointerType{module, pair.a}.pointee(), view::PointerType{module, pair.b}.pointee(),
                               true, arrayStrideOf(module, pair.a), arrayStrideOf(module, pair.b)});
        else if (pair.isInMemory)
            difference = pairInMemory(pair, pending);
        else if (module.op(pair.a) == OpTypeStruct)
            difference = pairMembers(pair, pending);
        else
            pending.push_back({elementType(module, pair.a), elementType(module, pair.b)});
    }
    return difference;
}

/// Members may have other names on the two sides, but one name must not stand in two places.
std::string Declarations::pairMembers(const TypePair& structs, std::vector<TypePair>& pending) const {
    const std::vector<std::string> keysOfA = memberKeysOf(structs.a);
    const std::vector<std::string> keysOfB = memberKeysOf(structs.b);
    const std::vector<uint32_t> placesInA = placesOfMembers(module, structs.a, structs.isInMemory);
    const std::vector<uint32_t> placesInB = placesOfMembers(module, structs.b, structs.isInMemory);
    for (uint32_t i = 0; i < keysOfA.size(); ++i) {
        for (uint32_t j = 0; j < keysOfB.size(); ++j) {
            if (placesInA[i] == placesInB[j]) {
                pending.push_back(
                    {elementType(module, structs.a, i), elementType(module, structs.b, j), structs.isInMemory});
            } else if (keysOfA[i] == keysOfB[j] && keysOfA[i] != LibraryNote::unknownWord) {
                const uint32_t start = structs.isInMemory ? 0 : 1;
                return fmt::format("member '{}' of '{}' is at {} {} on one side, and {} on the other",
                                   memberName(module, structs.a, i), describeType(module, structs.a),
                                   structs.isInMemory ? "offset" : "position", placesInA[i] + start,
                                   placesInB[j] + start);
            }
        }
    }
    return {};
}

/// The languages wrap the same bytes differently, so a wrapper that only one side has is taken off:
///
///     GLSL    buffer Items { Item items[]; }  ->  Item[]  ->  Item
///     Slang   Item*                           ->  Item        Item
std::string Declarations::pairInMemory(const TypePair& pair, std::vector<TypePair>& pending) const {
    const unsigned rankOfA = wrapperRank(module, pair.a);
    const unsigned rankOfB = wrapperRank(module, pair.b);
    if (rankOfA == 0 && rankOfB == 0) {
        if (isHandleType(module, pair.a)) return {};
        return fmt::format("the same memory holds '{}' on one side, and '{}' on the other",
                           describeType(module, pair.a), describeType(module, pair.b));
    }
    if (rankOfA == rankOfB && module.op(pair.a) == OpTypeStruct && module.count(pair.a) > 1)
        return pairMembers(pair, pending);

    const auto strideOf = [&](Id type, unsigned rank, uint32_t ofPointer) {
        return rank >= std::max(rankOfA, rankOfB) && view::ArrayType{module, type}    ? arrayStrideOf(module, type)
               : module.op(rankOfA > rankOfB ? pair.a : pair.b) == OpTypeRuntimeArray ? ofPointer
                                                                                      : 0;
    };
    const uint32_t strideOfA = strideOf(pair.a, rankOfA, pair.strideOfA);
    const uint32_t strideOfB = strideOf(pair.b, rankOfB, pair.strideOfB);
    if (strideOfA != strideOfB && strideOfA != 0 && strideOfB != 0)
        return fmt::format("elements in memory are {} bytes apart on one side, and {} on the other", strideOfA,
                           strideOfB);
    TypePair inner = pair;
    if (rankOfA >= rankOfB) inner.a = elementType(module, pair.a);
    if (rankOfB >= rankOfA) inner.b = elementType(module, pair.b);
    pending.push_back(inner);
    return {};
}

std::vector<LibraryNote> Declarations::notesToStore() const {
    std::vector<LibraryNote> notes;
    const auto add = [&](Id target, LibraryNote::Kind kind, std::vector<std::string> words) {
        if (std::ranges::any_of(words, [](const std::string& word) { return word != LibraryNote::unknownWord; }))
            notes.push_back({target, kind, std::move(words)});
    };
    for (const Id type : module.children(Id::Globals))
        if (module.op(type) == OpTypeStruct && module.count(type) > 1)
            add(type, LibraryNote::Kind::Members, memberKeysOf(type));
    for (const Id function : module.children(Id::Functions))
        if (hasDecoration(module, function, Decoration::LinkageAttributes))
            add(function, LibraryNote::Kind::Directions, directionsOf(function));
    return notes;
}

} // namespace muster
