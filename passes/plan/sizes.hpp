#pragma once

#include "passes/transform/fold/constant_folder.hpp"

namespace muster::plan {

/// The bytes that a value of a type takes in one invocation, without padding. Handles and logical pointers take none.
/// Specialization constants count with their defaults, and a cooperative matrix as spread over 32 invocations.
class Sizes {
public:
    Sizes(Module& target, ConstantFolder& evaluator) : module(target), folder(evaluator) {}

    /// At most `UINT32_MAX`.
    uint32_t of(Id type);
    /// The value of an integer constant or, unless it is specialized, of a specialization constant; 0 if unknown.
    uint32_t defaultOf(Id constant);

private:
    void measure(Id global);
    uint64_t bytesOf(Id type) const;
    Id defaultConstant(Id constant);

    Module& module;
    ConstantFolder& folder;
    IdSet measured;
    IdMap<uint32_t> numbers; ///< A type's bytes, or a constant's value.
    IdMap<Id> defaults;
};

} // namespace muster::plan
