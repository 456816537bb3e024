#include "kernel.hpp"

#include "ir/location.hpp"
#include "ir/reader.hpp"
#include "passes/check/faults/describe.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <span>
#include <stdexcept>

namespace muster::test {
namespace {

std::string withPreamble(const std::string& glsl) {
    std::string text = "#version 460\n";
    for (const char* extension :
         {"KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_ballot", "KHR_shader_subgroup_clustered",
          "KHR_shader_subgroup_quad", "KHR_shader_subgroup_shuffle", "KHR_shader_subgroup_shuffle_relative",
          "KHR_shader_subgroup_vote", "KHR_memory_scope_semantics", "KHR_cooperative_matrix",
          "EXT_shader_explicit_arithmetic_types", "EXT_buffer_reference2", "EXT_shared_memory_block",
          "EXT_nonuniform_qualifier", "ARB_shader_clock", "EXT_bfloat16", "EXT_float_e4m3", "EXT_float_e5m2"})
        text += std::string("#extension GL_") + extension + " : enable\n";
    return text +
           "layout(binding = 0) coherent buffer Data { uint data[]; };\n#define lane gl_LocalInvocationIndex\n#define "
           "group gl_WorkGroupID.x\n#line 1\n" +
           glsl;
}

} // namespace

std::string mainOf(uint32_t invocations, const std::string& declarations, const std::string& body) {
    return "layout(local_size_x = " + std::to_string(invocations) + ") in; " + declarations + " void main() { " + body +
           "\n}\n";
}

Kernel::Kernel(const std::string& glsl, Level level) : Kernel(Source{"kernel.comp", withPreamble(glsl)}, level) {}

Kernel::Kernel(const Source& source, Level level) {
    const Result result =
        compile(source, {.level = level, .targetEnv = "vulkan1.3", .check = false, .debugInfo = true});
    if (result.status != Status::Ok) throw std::runtime_error(result.diagnostics.front().message);
    readModule(module, result.spirv);
    setup.entryPoint = module.first(Id::EntryPoints);
    dispatch.maxSteps = 20'000'000;
}

execute::Outcome Kernel::run(uint32_t workgroups) {
    execute::Dispatch bound = dispatch;
    bound.workgroups = {workgroups, 1, 1};
    if (!data.empty()) {
        bound.buffers.push_back({{0, 0}, static_cast<uint32_t>(bound.memory.size())});
        bound.memory.push_back(std::as_writable_bytes(std::span(data)));
    }
    return execute::Program(module, setup).run(bound);
}

std::vector<std::string> Kernel::faults(uint32_t workgroups) {
    const execute::Outcome outcome = run(workgroups);
    std::vector<std::string> found;
    for (const execute::Fault& fault : outcome.faults) {
        found.push_back(describe(module, fault).rule);
        if (fault.kind != execute::FaultKind::UninitializedLocal)
            found.back() += " " + std::to_string(locate(module, fault.first.inst).line);
        if (fault.second) found.back() += " " + std::to_string(locate(module, fault.second->inst).line);
    }
    if (outcome.ending != execute::Ending::Finished) found.emplace_back("stopped");
    return found;
}

std::vector<uint32_t> Kernel::words(size_t count, uint32_t workgroups) {
    EXPECT_EQ(faults(workgroups), std::vector<std::string>{});
    return {data.begin(), data.begin() + static_cast<ptrdiff_t>(count)};
}

std::vector<float> Kernel::floats(size_t count) {
    std::vector<float> values;
    for (const uint32_t word : words(count)) values.push_back(std::bit_cast<float>(word));
    return values;
}

Diagnostic Kernel::diagnostic(uint32_t workgroups) { return describe(module, run(workgroups).faults.at(0)); }

} // namespace muster::test
