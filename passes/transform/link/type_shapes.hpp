#pragma once

#include "ir/module.hpp"

#include <map>

namespace muster {

/// Numbers the module's types so that those that are alike get the same number. Names never count, nor does the type
/// of an array's length, the Depth of an image (Vulkan ignores it), or what a buffer address points to.
class TypeShapes {
public:
    enum class Likeness : uint8_t {
        Exact,    ///< With the same decorations.
        Logical,  ///< With any decorations.
        InMemory, ///< With the same offsets and strides, however front ends lay out matrices and wrap things.
    };
    TypeShapes(const Module& module, Likeness likeness);

    uint32_t operator[](Id type) const { return shapes.get(type); }

private:
    IdMap<uint32_t> shapes;
};

/// An instruction's decorations, in an order that doesn't depend on the input's.
std::vector<uint32_t> decorationKey(const Module& module, Id inst);

/// Merges the types of several inputs.
class TypeMerger {
public:
    explicit TypeMerger(Module& target);

    /// Makes two types one if they are exactly alike, names aside.
    bool unify(Id a, Id b);
    /// Also merges the structs that different inputs declare alike, and then whatever has become a duplicate.
    void finish();

private:
    void mergeNamesakes();
    void mergeDuplicates();

    Module& module;
    TypeShapes shapes;
    IdSet forward;
};

} // namespace muster
