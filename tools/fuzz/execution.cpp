#include "execution.hpp"

#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "passes/check/faults/describe.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/execute.hpp"

#include <muster/muster.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <vector>

namespace muster::fuzz {
namespace {

constexpr uint64_t stepBudget = 200'000;
constexpr uint32_t bindingCount = 8;

/// A small buffer, an image of two levels and a sampler at each of the first bindings.
class BoundResources {
public:
    explicit BoundResources(unsigned seed) {
        for (std::vector<std::byte>& bytes : memory) {
            bytes.resize(500);
            for (size_t i = 0; i < bytes.size(); i += 4) bytes[i] = static_cast<std::byte>((i / 4 + seed) % 7);
        }
    }

    void bindTo(execute::Dispatch& dispatch, unsigned choice) {
        using Sampler = execute::SamplerBinding;
        const execute::TexelFormat format{
            static_cast<execute::TexelFormat::Numeric>(choice % 8), 4, {{{0, 11}, {11, 11}, {22, 10}}}};
        const auto filter = static_cast<Sampler::Filter>(choice % 2);
        const auto address = static_cast<Sampler::Address>(choice % 5);
        dispatch.pushConstants = memory.back();
        for (uint32_t binding = 0; binding < bindingCount; ++binding) {
            dispatch.memory.emplace_back(memory[binding]);
            dispatch.buffers.push_back({{0, binding}, binding});
            dispatch.images.push_back({{0, binding}, format, {{binding, 0, {8, 4, 2}}, {binding, 256, {4, 2, 2}}}});
            dispatch.samplers.push_back({{0, binding}, filter, filter, filter, {address, address, address}});
        }
    }

private:
    std::array<std::vector<std::byte>, bindingCount + 1> memory;
};

void runEntryPoint(const Module& module, Id entryPoint, unsigned choice, unsigned inputs) {
    IdSet slice;
    for (uint32_t id = 0; id < module.size(); ++id)
        if ((id + inputs) % 5 != 0) slice.insert(static_cast<Id>(id));
    execute::Setup setup{.entryPoint = entryPoint, .subgroupSize = 1U << (choice >> 1 & 7)};
    if ((choice & 48) == 48) setup.slice = &slice;
    if ((choice & 192) == 192) setup.workgroupSize = execute::Size3{5, 3, 1};
    if ((inputs & 6) == 6) setup.specializations = {{0, inputs >> 4}, {1, inputs >> 5}};
    const execute::Program program(module, setup);

    execute::Dispatch dispatch{.workgroups = {2, 1, 2}, .maxSteps = stepBudget};
    BoundResources resources(inputs);
    if ((inputs & 1) != 0)
        resources.bindTo(dispatch, inputs >> 3);
    else
        dispatch.makeUp = [&](const execute::Question& question) {
            const uint64_t small = (question.offset / 4 + question.component + (inputs >> 3)) % 9 - 1;
            const uint32_t width = bitWidth(module, question.type);
            const bool isFloat = module.op(question.type) == OpTypeFloat && width >= 16;
            return isFloat ? execute::encodeFloat(static_cast<double>(static_cast<int64_t>(small)) / 2, width) : small;
        };
    const execute::Outcome outcome = program.run(dispatch);
    if (outcome.steps > stepBudget) throw std::logic_error("the run outran its budget");
    for (const execute::Fault& fault : outcome.faults)
        if (const Diagnostic diagnostic = describe(module, fault); diagnostic.message.empty() || diagnostic.fix.empty())
            throw std::logic_error("a fault has no message or no fix");
}

} // namespace

void fuzzExecutor(std::string_view bytes) {
    // The header's generator word means nothing to a compiler, so it chooses the options.
    const unsigned choice = bytes.size() > 8 ? static_cast<uint8_t>(bytes[8]) : 0;
    const unsigned inputs = bytes.size() > 9 ? static_cast<uint8_t>(bytes[9]) : 0;
    const Result result =
        compile(Source{.path = "fuzzed.spv", .contents = std::string(bytes)},
                {.level = (choice & 1) != 0 ? Level::O1 : Level::Untouched, .check = false, .maxInstructions = 50'000});
    if (result.status != Status::Ok) return;
    Module module;
    readModule(module, result.spirv);
    for (const Id entryPoint : module.children(Id::EntryPoints)) runEntryPoint(module, entryPoint, choice, inputs);
}

} // namespace muster::fuzz
