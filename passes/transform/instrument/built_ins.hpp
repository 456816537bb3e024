#pragma once

#include "passes/transform/instrument/code_writer.hpp"

#include <map>
#include <optional>

namespace muster::plan {

/// Loads the built-ins of one entry point, and declares those that it lacks.
class BuiltIns {
public:
    BuiltIns(CodeWriter& writer, Id entryPoint);

    /// As unsigned integers.
    Id load(spv::BuiltIn builtIn, uint32_t components = 1);
    /// Three numbers that tell a person which invocation this is.
    Id invocation();

private:
    Id loadAsDeclared(spv::BuiltIn builtIn, Id type);

    CodeWriter& code;
    spv::ExecutionModel model;
    struct Declaration {
        Id variable = Id::None;
        std::optional<uint32_t> member{}; ///< If the variable is a block of built-ins.
    };
    std::map<spv::BuiltIn, Declaration> declarations;
};

} // namespace muster::plan
