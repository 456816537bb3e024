// Two declarations can have the same SPIR-V types and still mean different things: one parameter is `inout` and the
// other is not, or two members of one type have changed places. This is where the linker learns of that.
#pragma once

#include "ir/library_notes.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

class Declarations {
public:
    /// Without notes it goes by names and types alone.
    explicit Declarations(const Module& source, std::span<const LibraryNote> notes = {});

    /// For each parameter "in", "out", "inout" or `LibraryNote::unknownWord`.
    std::vector<std::string> directionsOf(Id function) const;

    /// Why an import can't stand for an export whose types are logically the same; empty if it can.
    std::string differenceOfSymbols(Id import, Id exported) const;
    /// The same for two types that describe the same memory.
    std::string differenceInMemory(Id a, Id b) const { return differenceOfTypes({a, b, true}); }

    /// The notes that a library needs to tell all this to its users.
    std::vector<LibraryNote> notesToStore() const;

private:
    struct TypePair {
        Id a;
        Id b;
        bool isInMemory = false;
        uint32_t strideOfA = 0; ///< If the type is what a pointer with an ArrayStride points to.
        uint32_t strideOfB = 0;
    };
    std::vector<std::string> memberKeysOf(Id structType) const;
    std::string differenceOfTypes(TypePair first) const;
    std::string pairMembers(const TypePair& structs, std::vector<TypePair>& pending) const;
    std::string pairInMemory(const TypePair& pair, std::vector<TypePair>& pending) const;

    const Module& module;
    IdMap<std::vector<std::string>> noted;
};

/// A function's result and parameters, or what a variable holds; as values, however they are passed.
std::vector<Id> valueTypesOf(const Module& module, Id symbol);

} // namespace muster
