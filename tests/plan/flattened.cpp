#include "tests/plan/flattened.hpp"

#include "device/dispatch.hpp"
#include "ir/verifier.hpp"
#include "ir/writer.hpp"
#include "passes/transform/dead/remove_dead_code.hpp"
#include "passes/transform/ssa/localize_handles.hpp"
#include "pipeline/observe.hpp"
#include "pipeline/validation.hpp"
#include "support/os.hpp"

#include <muster/instrument.hpp>

#include <stdexcept>

namespace muster::test {

Module flattened(const Source& source, Level level, const std::string& targetEnv) {
    Module copy;
    const Result result = observe(source, {.level = level, .targetEnv = targetEnv, .check = false},
                                  {.flattened = [&](Module& module, const Result&, PassRunner&) { copy = module; }});
    if (result.status != Status::Ok) throw std::runtime_error(result.diagnostics.at(0).message);
    return copy;
}

Module flattened(const random::Shader& shader, Level level) {
    return flattened({.path = "random.comp", .contents = print(shader.syntax)}, level, shader.targetEnv);
}

Words finished(Module& module, const std::string& targetEnv) {
    localizeHandles(module);
    removeDeadGlobals(module, {});
    verifyModule(module);
    Words spirv = writeModule(module);
    if (const auto error = validationError(spirv, targetEnv)) throw std::runtime_error(*error);
    return spirv;
}

std::map<uint32_t, Words> resultsOf(const Words& spirv, const random::Shader& shader) {
    device::Kernel kernel{.spirv = spirv, .pushConstants = shader.pushConstants};
    for (uint32_t i = 0; i < shader.buffers.size(); ++i) kernel.buffers[i] = shader.buffers[i];
    for (uint32_t i = 0; i < shader.specValues.size(); ++i) kernel.specialization[i] = shader.specValues[i];
    if (const auto table = readInstrumentation(spirv); table && table->reportBytes != 0)
        kernel.buffers[table->binding].resize(table->reportBytes / 4);
    return device::dispatch(kernel).buffers;
}

uint64_t seedCount(uint64_t usual) {
    const std::string asked = os::environmentVariable("MUSTER_SEEDS");
    return asked.empty() ? usual : std::stoull(asked);
}

} // namespace muster::test
