#pragma once

#include "passes/analysis/layout/layout.hpp"

#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>

namespace muster::reflection {

using Json = nlohmann::ordered_json;

/// Describes types in the fields that blocks' members, inputs, outputs and specialization constants have in common.
class TypeDescriber {
public:
    TypeDescriber(const Module& source, const Layout& explicitLayout) : module(source), layout(explicitLayout) {}

    /// Adds `type`, and whichever of `typeName`, `components`, `columns` and `arrayLengths` apply.
    void addShape(Json& to, Id type) const;
    /// A struct's members with their layout, and theirs. `depth` counts the structs around it.
    Json members(const Layout::Part& whole, uint32_t depth = 0);
    /// The VkFormat of one location of it; null for a struct.
    Json vertexFormat(Id type) const;

private:
    const Module& module;
    const Layout& layout;
    size_t described = 0;
};

} // namespace muster::reflection
