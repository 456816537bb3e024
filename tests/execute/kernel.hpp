#pragma once

#include "passes/execute/execute.hpp"

#include <muster/muster.hpp>

#include <string>
#include <vector>

namespace muster::test {

/// A shader, compiled. A compute shader is given without its first lines, which declare all extensions, `uint data[]`
/// at binding 0, and `lane` and `group` for the local index and the workgroup's id. Its line 1 is the first that is
/// given.
class Kernel {
public:
    explicit Kernel(const std::string& glsl, Level level = Level::Untouched);
    explicit Kernel(const Source& source, Level level = Level::Untouched);

    /// With `data` at binding 0, after the memory that `dispatch` has.
    execute::Outcome run(uint32_t workgroups = 1);
    /// Of a run. Each is a rule with the lines of its instructions, such as "data-race 3 5".
    std::vector<std::string> faults(uint32_t workgroups = 1);
    /// The first words of `data`, after a run that must have no faults.
    std::vector<uint32_t> words(size_t count, uint32_t workgroups = 1);
    std::vector<float> floats(size_t count);
    /// Of a run's first fault.
    Diagnostic diagnostic(uint32_t workgroups = 1);

    Module module;
    execute::Setup setup;
    execute::Dispatch dispatch;
    std::vector<uint32_t> data = std::vector<uint32_t>(1024);
};

/// One that declares its size, and whose `main` holds `body`.
std::string mainOf(uint32_t invocations, const std::string& declarations, const std::string& body);

} // namespace muster::test
