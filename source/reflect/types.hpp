#pragma once

#include "ir/views.hpp"
#include "passes/analysis/layout/layout.hpp"

#include <muster/reflect.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace muster::reflection {

/// Describes the types of blocks' members, images, inputs and outputs.
class TypeDescriber {
public:
    TypeDescriber(const Module& source, const Layout& explicitLayout) : module(source), layout(explicitLayout) {}

    Type describe(Id type) const;
    Image describeImage(view::ImageType image) const;
    /// A struct's members with their layout, and theirs. `depth` counts the structs around it.
    std::vector<Member> members(const Layout::Part& whole, uint32_t depth = 0);
    /// The VkFormat of one location of it; 0 if there is none.
    uint32_t vertexFormat(Id type) const;

private:
    const Module& module;
    const Layout& layout;
    size_t described = 0;
};

} // namespace muster::reflection
