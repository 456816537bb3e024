// The in-memory half of the benchmark (see bench.py), and the program to profile.
#include "diagnostics/refusal.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <muster/muster.hpp>
#include <spirv-tools/linker.hpp>
#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <map>
#include <stdexcept>

namespace {

constexpr const char* usage = R"(usage: muster_time muster|spirv-opt REPEATS [FLAG...] PATH...
Prints the least processor time, in seconds, that all the modules take on one thread. Nothing is validated.
  muster's flags:    -O0, -O1, -O, --check, --time-passes
  spirv-opt's flags: its passes
A module a.spv is first linked with a.spv.lib, if there is such a file.
)";

struct Input {
    muster::Source module;
    std::vector<muster::Source> libraries;
};

using Times = std::map<std::string, double>;

double processorSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

Times timeMuster(const std::vector<Input>& inputs, const std::vector<std::string>& flags) {
    const auto has = [&](const char* flag) { return std::find(flags.begin(), flags.end(), flag) != flags.end(); };
    muster::Options options{.check = has("--check"), .validate = false, .timePasses = has("--time-passes")};
    if (has("-O0")) options.level = muster::Level::O0;
    if (has("-O")) options.level = muster::Level::O2;
    Times times;
    const double start = processorSeconds();
    for (const Input& input : inputs) {
        options.libraries = input.libraries;
        const muster::Result result = muster::compile(input.module, options);
        if (result.status > muster::Status::Findings)
            throw std::runtime_error(input.module.path + ": " + result.diagnostics.at(0).message);
        for (const muster::PassTime& pass : result.passTimes) times[pass.pass] += pass.seconds;
    }
    times["total"] = processorSeconds() - start;
    return times;
}

std::vector<uint32_t> wordsOf(const muster::Source& source) {
    std::vector<uint32_t> words(source.contents->size() / 4);
    std::memcpy(words.data(), source.contents->data(), words.size() * 4);
    return words;
}

Times timePeer(const std::vector<Input>& inputs, const std::vector<std::string>& flags) {
    constexpr spv_target_env environment = SPV_ENV_UNIVERSAL_1_6;
    const spvtools::Context context(environment);
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    double seconds = 0;
    for (const Input& input : inputs) {
        spvtools::Optimizer optimizer(environment);
        if (!optimizer.RegisterPassesFromFlags(flags)) throw std::runtime_error("spirv-opt has no such pass");
        std::vector<std::vector<uint32_t>> modules{wordsOf(input.module)};
        for (const muster::Source& library : input.libraries) modules.push_back(wordsOf(library));
        std::vector<uint32_t> words = modules[0];
        std::vector<uint32_t> output;
        const double start = processorSeconds();
        if ((modules.size() > 1 && spvtools::Link(context, modules, &words) != SPV_SUCCESS) ||
            !optimizer.Run(words.data(), words.size(), &output, options))
            throw std::runtime_error(input.module.path + ": SPIRV-Tools failed");
        seconds += processorSeconds() - start;
    }
    return {{"total", seconds}};
}

void measure(const std::vector<std::string>& arguments) {
    std::vector<std::string> flags;
    std::vector<std::string> paths;
    for (size_t i = 2; i < arguments.size(); ++i)
        (arguments[i].starts_with('-') ? flags : paths).push_back(arguments[i]);
    std::vector<Input> inputs;
    for (const std::string& path :
         muster::expandFolders(paths, [](const auto& file) { return file.ends_with(".spv"); })) {
        Input& input = inputs.emplace_back(Input{{.path = path, .contents = muster::readFile(path)}});
        if (auto library = muster::readFileIfPresent(path + ".lib"))
            input.libraries.push_back(
                {.path = path + ".lib", .contents = library, .language = muster::Language::Spirv});
    }
    Times best;
    for (int repeat = std::stoi(arguments[1]); repeat > 0; --repeat) {
        const Times times = (arguments[0] == "muster" ? timeMuster : timePeer)(inputs, flags);
        if (best.empty() || times.at("total") < best.at("total")) best = times;
    }
    for (const auto& [name, seconds] : best) fmt::print("{}\t{:.6f}\n", name, seconds);
}

} // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    try {
        if (arguments.size() < 3 || (arguments[0] != "muster" && arguments[0] != "spirv-opt"))
            throw std::runtime_error(usage);
        measure(arguments);
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
