// What the plan costs beside -O1, and how many runtime conditions it proves. docs/inspect.md has the figures.
#include "passes/plan/plan.hpp"
#include "passes/transform/fold/find_known_constants.hpp"
#include "pipeline/observe.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <ctime>
#include <stdexcept>

namespace muster {
namespace {

/// The least processor time of three runs.
double secondsFor(const std::function<void()>& work) {
    std::clock_t least = 0;
    for (int repeat = 0; repeat < 3; ++repeat) {
        const std::clock_t start = std::clock();
        work();
        const std::clock_t taken = std::clock() - start;
        if (repeat == 0 || taken < least) least = taken;
    }
    return static_cast<double>(least) / CLOCKS_PER_SEC;
}

struct Figures {
    double planSeconds = 0;
    double compileSeconds = 0;
    double bareCompileSeconds = 0;
    using ByProof = std::array<size_t, 3>;
    std::array<ByProof, plan::conditionRules.size()> conditions{};

    void add(const Source& source) {
        const auto measure = [&](Module& module, const Result&, PassRunner&) {
            planSeconds += secondsFor([&] { plan::makePlan(module, findKnownConstants(module)); });
            for (const plan::FunctionPlan& function : plan::makePlan(module, findKnownConstants(module)).functions)
                for (const plan::Condition& each : function.conditions)
                    ++conditions[static_cast<size_t>(each.kind)][static_cast<size_t>(each.proof)];
        };
        const Result result = observe(source, {.check = false, .validate = false}, {.flattened = measure});
        if (result.status != Status::Ok)
            throw std::runtime_error(source.path + ": " + result.diagnostics.at(0).message);
        compileSeconds += secondsFor([&] { compile(source); });
        bareCompileSeconds += secondsFor([&] { compile(source, {.check = false, .validate = false}); });
    }

    void print() const {
        fmt::print("The plan takes {:.3f} s: {:.2f} of -O1, and {:.2f} of -O1 --no-check --no-validate.\n\n",
                   planSeconds, planSeconds / compileSeconds, planSeconds / bareCompileSeconds);
        fmt::print("| condition | by literals | by analysis | open | proved |\n|---|--:|--:|--:|--:|\n");
        const auto row = [](std::string_view name, const ByProof& counts) {
            const auto [open, literal, analysed] = counts;
            fmt::print("| {} | {} | {} | {} | {}% |\n", name, literal, analysed, open,
                       100 * (literal + analysed) / std::max<size_t>(open + literal + analysed, 1));
        };
        ByProof total{};
        for (size_t kind = 0; kind < static_cast<size_t>(plan::ConditionKind::PersistentState); ++kind) {
            row(fmt::format("`{}`", plan::conditionRules[kind].name), conditions[kind]);
            for (size_t proof = 0; proof < total.size(); ++proof) total[proof] += conditions[kind][proof];
        }
        row("all", total);
    }
};

} // namespace
} // namespace muster

int main(int count, char** arguments) try {
    using namespace muster;
    if (count < 2)
        throw std::runtime_error("usage: muster_plan_figures PATH...\nEach is a .spv file or a folder of them.");
    Figures figures;
    const std::vector<std::string> paths(arguments + 1, arguments + count);
    for (const std::string& path : expandFolders(paths, [](const auto& file) { return file.ends_with(".spv"); }))
        figures.add({.path = path, .contents = readFile(path)});
    figures.print();
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
