#pragma once

#include "passes/transform/instrument/code_writer.hpp"

#include <map>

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
    std::map<spv::BuiltIn, Id> variables;
};

} // namespace muster::plan
