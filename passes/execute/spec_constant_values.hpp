// What a module's constants come to once a pipeline has chosen its specialization constants.
#pragma once

#include "ir/module.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace muster {

/// It serves as the `SpecializedValues` of a `Layout`. Answers are remembered, so an object belongs to one thread.
class SpecConstantValues {
public:
    /// `chosen` has bits by SpecId. The other constants keep their defaults.
    explicit SpecConstantValues(const Module& source, std::map<uint32_t, uint64_t> chosen = {});

    /// The bits of a scalar constant of any kind; nothing if it is undefined, as after a division by zero.
    std::optional<uint64_t> operator()(Id constant) const { return bitsOf(valueOf(constant)); }
    /// The same for one component of a vector.
    std::optional<uint64_t> component(Id constant, uint32_t index) const {
        return bitsOf(partOf(valueOf(constant), index));
    }
    /// Of an OpEntryPoint. It is 0 where it is unknown, and in a stage without workgroups.
    std::array<uint64_t, 3> workgroupSize(Id entryPoint) const;

private:
    /// A value without parts stands for each of its parts too: so do zero and the unknown value, of any type.
    struct Value {
        std::optional<uint64_t> bits{};
        std::vector<uint32_t> parts{};
    };

    std::optional<uint64_t> bitsOf(uint32_t value) const { return values[value].bits; }
    uint32_t valueOf(Id constant) const;
    uint32_t partOf(uint32_t value, uint32_t index) const;
    uint32_t add(Value value) const;
    uint32_t evaluate(Id constant) const;
    uint32_t evaluateOperation(Id constant) const;
    uint32_t evaluateInsertion(Id constant) const;
    uint32_t evaluateComponent(Id constant, uint32_t index) const;

    const Module* module;
    std::map<uint32_t, uint64_t> chosenBits;
    mutable IdMap<uint32_t> numbers; ///< Into `values`, whose entry 0 means "not yet", and is unknown.
    mutable std::vector<Value> values;
};

} // namespace muster
