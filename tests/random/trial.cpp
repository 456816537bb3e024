#include "trial.hpp"

#include "device/dispatch.hpp"
#include "support/files.hpp"
#include "tools/fuzz/dice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spirv-tools/optimizer.hpp>

#include <algorithm>

namespace muster::random {
namespace {

using Words = std::vector<uint32_t>;

const char* flagOf(Level level) { return level == Level::O0 ? "-O0" : level == Level::O1 ? "-O1" : "-O"; }

spv_target_env environmentNamed(const std::string& name) {
    spv_target_env environment{};
    spvParseTargetEnv(name.c_str(), &environment);
    return environment;
}

std::string validationError(const Words& module, const std::string& targetEnv) {
    std::string error;
    spvtools::SpirvTools tools(environmentNamed(targetEnv));
    tools.SetMessageConsumer(
        [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { error += text; });
    return tools.Validate(module) ? "" : error;
}

const device::DeviceOptions lavapipe{.selector = "lavapipe"};
const device::DeviceOptions reference{.selector = "reference"};

device::KernelResult resultsOf(const Words& module, const Shader& shader, const device::DeviceOptions& chosen) {
    device::Kernel kernel{.spirv = module, .pushConstants = shader.pushConstants};
    if (chosen.isReference()) kernel.subgroupSize = device::findDevice(lavapipe).subgroupSize;
    for (uint32_t i = 0; i < shader.buffers.size(); ++i) kernel.buffers[i] = shader.buffers[i];
    for (uint32_t i = 0; i < shader.specValues.size(); ++i) kernel.specialization[i] = shader.specValues[i];
    return device::dispatch(kernel, chosen);
}

/// The shaders are fully defined, so even a warning is one.
std::string firstDifference(const device::KernelResult& expected, const device::KernelResult& actual) {
    if (!actual.faults.empty()) return fmt::format("{} [{}]", actual.faults[0].message, actual.faults[0].rule);
    for (const auto& [binding, words] : expected.buffers) {
        const auto [want, got] = std::ranges::mismatch(words, actual.buffers.at(binding));
        if (want != words.end())
            return fmt::format("binding {}, word {}: {:#x} instead of {:#x}", binding, want - words.begin(), *got,
                               *want);
    }
    return "";
}

} // namespace

Trial::Trial(uint64_t seed, unsigned size) : shader(generateShader(seed, size)) {
    Dice dice(~seed);
    debugInfo = dice.percent(15);
    freezeSpecValues = dice.percent(40);
    if (dice.percent(35))
        for (const char* pass :
             {"--merge-return", "--scalar-replacement", "--convert-local-access-chains", "--ssa-rewrite",
              "--simplify-instructions", "--eliminate-dead-code-aggressive", "--merge-blocks", "--if-conversion"})
            if (dice.percent(70)) reshaping.emplace_back(pass);
}

std::string Trial::describe() const {
    std::string text = "--target-env " + shader.targetEnv + (debugInfo ? " -g" : "");
    if (!shader.specValues.empty())
        text +=
            fmt::format("; specialization constants {}{}", shader.specValues, freezeSpecValues ? ", frozen at -O" : "");
    if (!reshaping.empty()) text += fmt::format("; after spirv-opt {}", fmt::join(reshaping, " "));
    return text;
}

Words Trial::input(const std::string& text) const {
    const Options options{.level = Level::Untouched,
                          .targetEnv = shader.targetEnv,
                          .check = false,
                          .validate = false,
                          .debugInfo = debugInfo};
    Words words = compile({.path = "random.comp", .contents = text}, options).spirv;
    if (words.empty() || reshaping.empty()) return words;
    spvtools::Optimizer optimizer(environmentNamed(shader.targetEnv));
    optimizer.SetMessageConsumer([](auto&&...) {});
    optimizer.RegisterPassesFromFlags(reshaping);
    Words reshaped;
    const bool usable = optimizer.Run(words.data(), words.size(), &reshaped, {}, true) &&
                        validationError(reshaped, shader.targetEnv).empty();
    return usable ? reshaped : words;
}

Failure Trial::run(const std::string& text, const std::vector<Level>& levels) const {
    const Words original = input(text);
    if (original.empty()) return {"the front end refuses the shader"};
    const Source source{.path = "random.spv", .contents = std::string(asBytes(original))};

    // The cheap ways to fail come first, at every level.
    std::vector<Words> outputs;
    for (Level level : levels) {
        Options options{.level = level,
                        .targetEnv = shader.targetEnv,
                        .check = level == Level::O1,
                        .validate = false,
                        .debugInfo = debugInfo};
        if (level == Level::O2 && freezeSpecValues)
            for (uint32_t id = 0; id < shader.specValues.size(); ++id) {
                const uint32_t value = shader.specValues[id];
                const std::string declared = fmt::format("constant_id = {}", id);
                if (text.find(declared) == std::string::npos) continue;
                options.frozenSpecValues.push_back({id, id == 0   ? std::to_string(static_cast<int32_t>(value))
                                                        : id == 1 ? std::to_string(value)
                                                        : value   ? "true"
                                                                  : "false"});
            }
        Result result = compile(source, options);
        if (result.status != Status::Ok)
            return {fmt::format("{} reports {}", flagOf(level), result.diagnostics.at(0).rule),
                    result.diagnostics[0].message,
                    {level}};
        if (std::string error = validationError(result.spirv, shader.targetEnv); !error.empty()) {
            if (std::string inherited = validationError(original, shader.targetEnv); !inherited.empty())
                return {"the front end's output is invalid", inherited, {level}};
            return {fmt::format("{} gives invalid SPIR-V", flagOf(level)), error, {level}};
        }
        outputs.push_back(std::move(result.spirv));
    }

    const device::KernelResult expected = resultsOf(original, shader, lavapipe);
    const device::KernelResult second = resultsOf(original, shader, reference);
    if (std::string difference = firstDifference(expected, second); !difference.empty())
        return {"the reference device " + (second.faults.empty() ? "differs" : "reports " + second.faults[0].rule),
                difference};
    for (size_t i = 0; i < levels.size(); ++i) {
        if (outputs[i] == (i == 0 ? original : outputs[i - 1])) continue;
        for (const device::DeviceOptions& each : {reference, lavapipe})
            if (std::string difference = firstDifference(expected, resultsOf(outputs[i], shader, each));
                !difference.empty())
                return {fmt::format("{} changes the results on {}", flagOf(levels[i]), each.selector),
                        difference,
                        {levels[i]}};
    }
    return {};
}

} // namespace muster::random
