// The race check against what random kernels really do: none that races may be proved, and none that never does may get
// an error.
#include "interpreter.hpp"
#include "kernel.hpp"

#include <algorithm>
#include <cstdint>
#include <fmt/format.h>
#include <muster/muster.hpp>
#include <optional>
#include <string>

namespace muster::race_oracle {
namespace {

constexpr const char* oracleUsage = R"(usage: muster_race_oracle FIRST_SEED COUNT
With a count of 1 it prints the kernel, its race and muster's findings too.
)";

struct Tally {
    uint64_t proved = 0, unproved = 0, found = 0;

    uint64_t total() const { return proved + unproved + found; }
    void print(const char* title) const {
        fmt::print("{} {}: {} proved, {} unproved, {} found\n", total(), title, proved, unproved, found);
    }
};

/// What is wrong with muster's answer, if anything.
std::optional<std::string> faultIn(const Result& result, const std::optional<std::string>& race) {
    for (const Diagnostic& each : result.diagnostics) {
        const bool isOfRace = each.rule == "data-race" || each.rule == "subgroup-size" || each.rule == "harmless-race";
        if (!isOfRace) return fmt::format("it gets {}: {}", each.rule, each.message);
        if (!race) return fmt::format("it never races, but gets {}: {}", each.rule, each.message);
    }
    using enum Verdict::SharedMemory;
    const Verdict::SharedMemory verdict = result.verdicts.at(0).sharedMemory;
    if (verdict == NotChecked || verdict == None) return "its shared memory was not checked";
    if (verdict == Proved && race) return "it is proved, but " + *race;
    return std::nullopt;
}

int runOracle(uint64_t first, uint64_t count) {
    Tally racing, raceFree;
    uint64_t failures = 0;
    for (uint64_t seed = first; seed < first + count; ++seed) {
        const Kernel kernel = generateKernel(seed);
        const Result result =
            check({.path = "random.comp", .contents = kernel.glsl}, {.targetEnv = "vulkan1.1", .checks = Checks::All});
        std::optional<std::string> race = findRace(kernel, Search::Exhaustive);
        if (!race && !result.diagnostics.empty()) race = findRace(kernel, Search::Wide);
        if (count == 1) {
            fmt::print("{}// {}\n", kernel.glsl, race.value_or("no race shows"));
            for (const Diagnostic& each : result.diagnostics)
                fmt::print("// line {}: {} [{}]\n", each.location.line, each.message, each.rule);
        }
        if (const auto fault = faultIn(result, race)) {
            ++failures;
            fmt::print(stderr, "seed {}: {}\n", seed, *fault);
        }
        using enum Verdict::SharedMemory;
        const Verdict::SharedMemory verdict = result.verdicts.empty() ? NotChecked : result.verdicts[0].sharedMemory;
        Tally& tally = race ? racing : raceFree;
        ++(verdict == Proved ? tally.proved : verdict == Findings ? tally.found : tally.unproved);
    }
    fmt::print("{} kernels, {} failures\n", count, failures);
    racing.print("race");
    raceFree.print("never race");
    // A check that answers "unproved" to everything is never wrong, and must not pass.
    const bool isTelling = count < 100 || std::min(racing.found, raceFree.proved) >= count / 8;
    if (!isTelling) fmt::print(stderr, "too few kernels were proved or found to race\n");
    return failures == 0 && isTelling ? 0 : 1;
}

} // namespace
} // namespace muster::race_oracle

int main(int argc, char** argv) {
    if (argc != 3) {
        fmt::print(stderr, "{}", muster::race_oracle::oracleUsage);
        return 2;
    }
    return muster::race_oracle::runOracle(std::stoull(argv[1]), std::stoull(argv[2]));
}
