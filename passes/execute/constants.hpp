#pragma once

#include "ir/module.hpp"
#include "passes/execute/execute.hpp"

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::execute {

/// The most scalars in one value, and in all of an invocation's values and variables together.
constexpr uint32_t maxScalars = 1 << 20;

/// Thrown during translation for a type, a constant or an instruction that the executor lacks.
struct Lack {};

[[noreturn]] void refuseSize(const char* what);

/// The values of a module's constants once it is specialized, and the sizes of its types, which depend on them.
///
/// The executor takes every value as a flat run of scalars: a `struct { vec2 a; mat2 b; }` is six. A pointer, an image
/// and a sampler are one each, and a cooperative matrix is one invocation's share of its elements.
class Constants {
public:
    Constants(const Module& source, const Setup& setup);

    /// Nothing may have been asked yet that depends on it.
    void specialize(uint32_t specId, uint64_t bits) { bySpecId[specId] = bits; }
    /// Needed before the first question about a cooperative matrix.
    void setInvocations(uint32_t count) { invocations = count; }

    std::span<const uint64_t> scalarsOf(Id constant);
    uint64_t valueOf(Id constant);
    /// More than `maxScalars` stands for any larger number.
    uint32_t sizeOf(Id type);
    /// The number of members, elements, columns or components.
    uint64_t lengthOf(Id type);
    /// The scalars that come before a member, an element, a column or a component.
    uint32_t startOf(Id type, uint64_t index);
    /// The same for the literal indices of an extraction.
    uint32_t startOf(Id type, std::span<const Operand> path);
    /// The type of each scalar.
    std::vector<Id> scalarTypes(Id type);
    /// How many invocations share a cooperative matrix of this type.
    uint32_t holdersOf(Id matrixType);

private:
    struct Entry {
        uint32_t size = 0;
        std::vector<uint64_t> scalars{}; ///< Of a struct type: where each member starts.
    };

    const Entry& resolve(Id global);
    Entry measure(Id type);
    std::vector<uint64_t> evaluate(Id constant);
    std::vector<uint64_t> evaluateOperation(Id constant);

    const Module& module;
    std::unordered_map<uint32_t, uint64_t> bySpecId;
    std::unordered_map<Id, Entry> entries;
    uint64_t scalarsKept = 0;
    uint32_t subgroupSize;
    uint32_t invocations = 1;
};

/// The bits of a scalar type, or of the scalars in a vector, a matrix or a cooperative matrix. A pointer has 64.
uint32_t scalarWidth(const Module& module, Id type);
Id innermostComponent(const Module& module, Id type);

} // namespace muster::execute
