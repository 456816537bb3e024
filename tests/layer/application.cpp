// A Vulkan application that does what its arguments say, in their order. Each is STEP or STEP=VALUE,VALUE…
#include "tests/layer/gpu.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

uint32_t number(const std::string& text) { return static_cast<uint32_t>(std::stoul(text, nullptr, 0)); }

class Application {
public:
    void take(const std::string& argument) {
        std::istringstream stream(argument);
        std::string step;
        std::getline(stream, step, '=');
        std::vector<std::string> values;
        for (std::string value; std::getline(stream, value, ',');) values.push_back(value);
        const std::map<std::string, std::function<void()>> steps{
            {"constant", [&] { choices.constants[number(values.at(0))] = number(values.at(1)); }},
            {"entry", [&] { choices.entry = values.at(0); }},
            {"module-name", [&] { choices.moduleName = values.at(0); }},
            {"pipeline-name", [&] { choices.pipelineName = values.at(0); }},
            {"inline", [&] { choices.isInline = true; }},
            {"require-subgroup-size", [&] { choices.requiresSubgroupSize = true; }},
            {"dispatch", [&] { choices.dispatches = true; }},
            {"messenger", [&] { withMessenger = true; }},

            {"module", [&] { gpu().makeUnusedModule(values.at(0), choices); }},
            {"compute", [&] { gpu().makeComputePipelines(values, choices); }},
            {"graphics", [&] { gpu().makeGraphicsPipeline(values, choices, false); }},
            {"libraries", [&] { gpu().makeGraphicsPipeline(values, choices, true); }},
            {"rays", [&] { gpu().makeRayTracingPipeline(values.at(0), choices); }},
            {"object", [&] { gpu().makeShaderObject(values.at(0), choices, false); }},
            {"binary", [&] { gpu().makeShaderObject(values.at(0), choices, true); }},
            {"threads", [&] { makeOnEightThreads(values); }},

            {"await-message", [&] { gpu().awaitMessage(); }},
            {"destroy-instance", [&] { current.reset(); }},
            {"say", [&] { std::puts(values.at(0).c_str()); }},
            {"await-input", [] { std::getchar(); }},
            {"exit", [&] { std::exit(static_cast<int>(number(values.at(0)))); }},
            {"crash", [] { std::raise(SIGKILL); }},
        };
        steps.at(step)();
        std::fflush(stdout);
    }

private:
    Gpu& gpu() {
        if (!current) current = std::make_unique<Gpu>(withMessenger);
        return *current;
    }

    /// Six share a device, and two have an instance each. Constant 0 goes from 1 to 4 on each.
    void makeOnEightThreads(const std::vector<std::string>& files) {
        Gpu& shared = gpu();
        const auto work = [&](Gpu& device) {
            Choices own = choices;
            for (uint32_t value = 1; value <= 4; ++value) {
                own.constants[0] = value;
                own.isInline = value % 2 == 0;
                device.makeComputePipelines(files, own);
                device.makeShaderObject(files.at(0), own, false);
            }
        };
        std::vector<std::jthread> threads;
        threads.reserve(8);
        for (int index = 0; index < 8; ++index)
            threads.emplace_back([&, index] { work(index < 6 ? shared : *std::make_unique<Gpu>(withMessenger)); });
    }

    Choices choices;
    bool withMessenger = false;
    std::unique_ptr<Gpu> current;
};

} // namespace

int main(int count, char** arguments) try {
    Application application;
    for (int index = 1; index < count; ++index) application.take(arguments[index]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "application: %s\n", error.what());
    return 77;
}
