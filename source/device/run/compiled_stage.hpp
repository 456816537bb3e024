#pragma once

#include "device/script/script.hpp"
#include "passes/analysis/interface/interface.hpp"
#include "passes/analysis/layout/layout.hpp"
#include "passes/execute/spec_constant_values.hpp"

#include <array>
#include <memory>
#include <vector>

namespace muster::device {

using Words = std::vector<uint32_t>;

/// One shader of one pipeline, as a device gets it. All that is known about it holds for the pipeline's specialization
/// constants.
struct CompiledStage {
    /// `path` names the module in diagnostics that have no source line.
    CompiledStage(Words spirv, const std::string& path, const AttachedShader& attached);

    /// Calls `visit(Id)` for each instruction that the entry point can reach.
    template <class Visit>
    void forEachInstruction(Visit&& visit) const {
        for (const Id function : functions) module->forEachInstruction(function, visit);
    }
    uint64_t invocations() const { return workgroupSize[0] * workgroupSize[1] * workgroupSize[2]; }
    /// The number that an execution mode has, such as OutputVertices; 0 if the entry point lacks the mode.
    uint32_t modeValue(spv::ExecutionMode mode) const;
    /// Whether the size of a subgroup can matter to it.
    bool usesSubgroups() const;
    /// Whether it has one of the specialization constants that muster replaces, and so can't work untouched.
    bool usesMusterApi() const;

    Words words; ///< What a driver gets. It never goes through muster's writer, so untouched shaders really are.
    std::shared_ptr<const Module> module;
    spv::ExecutionModel model;
    Id entryPoint = Id::None; ///< None if the module lacks it.
    std::vector<Id> functions;
    std::vector<InterfaceVariable> variables; ///< Those that it uses.
    SpecConstantValues values;
    Layout layout;
    std::array<uint64_t, 3> workgroupSize{}; ///< Of a compute shader.
};

/// Each pipeline's shaders, in the script's order.
using Stages = std::vector<std::vector<CompiledStage>>;

} // namespace muster::device
