// The barrier check against what random kernels really do: none that diverges may pass.
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/serialize.hpp"
#include "tests/support/forked_workers.hpp"
#include "trials.hpp"

#include <fmt/format.h>
#include <muster/muster.hpp>
#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <utility>

namespace muster::oracle {
namespace {

constexpr const char* usage = R"(usage: muster_barrier_oracle lavapipe|interleavings FIRST_SEED COUNT
With a count of 1 it prints the kernel too.
)";

struct Judgement {
    bool diverges = false;
    bool needsNeighbour = false;
    bool isComplete = true;
    bool isReported = false;
    bool isRace = false;
    bool isHiddenByReshaping = false;
    bool hasWitness = false;
    bool failsToReplay = false;
};

Result checked(const Source& source) {
    Result result = check(source);
    if (result.status > Status::Findings) throw std::logic_error(result.diagnostics.at(0).message);
    return result;
}

/// The same kernel with control flow of other shapes than glslang's.
Source reshaped(const Source& source) {
    std::vector<uint32_t> words = compile(source, {.level = Level::Untouched, .check = false, .validate = false}).spirv;
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_1);
    optimizer.RegisterPassesFromFlags({"--eliminate-dead-branches", "--merge-return", "--ssa-rewrite",
                                       "--eliminate-dead-code-aggressive", "--merge-blocks", "--if-conversion"});
    if (!optimizer.Run(words.data(), words.size(), &words)) return source;
    return {.path = "random.spv", .contents = std::string(asBytes(words))};
}

Judgement judge(const Observation& observation, bool onLavapipe, uint64_t seed) {
    const Source source{.path = "random.comp", .contents = observation.glsl};
    const Result result = checked(source);
    Judgement judgement{observation.diverges, observation.needsNeighbour, observation.isComplete,
                        result.status == Status::Findings};
    for (const Diagnostic& each : result.diagnostics) {
        judgement.isRace |= each.rule == "racy-exit";
        // Each replay costs as much as the kernel's first run, so one witness stands for a kernel's others.
        if (each.witness && !std::exchange(judgement.hasWitness, true) && onLavapipe)
            judgement.failsToReplay = !replays(seed, *each.witness);
    }
    judgement.isHiddenByReshaping =
        onLavapipe && seed % 3 == 0 && observation.diverges && checked(reshaped(source)).status == Status::Ok;
    return judgement;
}

int runOracle(bool onLavapipe, uint64_t first, size_t count) {
    // Nearly all the time goes to the driver's compiler, whose output runs once.
    os::setEnvironmentVariable("GALLIVM_PERF", "nopt");
    os::setEnvironmentVariable("MESA_SHADER_CACHE_DISABLE", "true");
    os::setEnvironmentVariable("LP_NUM_THREADS", "0");

    size_t diverging = 0, races = 0, byNeighbours = 0, proved = 0, alarms = 0, incomplete = 0, failures = 0;
    size_t witnessed = 0, alarmsWitnessed = 0;
    const auto work = [&](size_t job) {
        const Observation observation = (onLavapipe ? observeOnLavapipe : observeInterleavings)(first + job);
        if (count == 1) writeFile("-", observation.glsl);
        return toBytes(judge(observation, onLavapipe, first + job));
    };
    runInForks(count, {.timeoutSeconds = 120}, work, [&](size_t job, const JobOutcome& outcome) {
        const auto fail = [&](std::string_view why) {
            ++failures;
            fmt::print(stderr, "seed {}: {}\n", first + job, why);
        };
        if (outcome.kind != JobOutcome::Kind::Done) return fail(outcome.message);
        const auto seen = fromBytes<Judgement>(outcome.message);
        if (seen.diverges && !seen.isReported)
            fail("it diverges, and the check finds nothing");
        else if (seen.isHiddenByReshaping)
            fail("it diverges, and the check finds nothing after spirv-opt");
        else if (seen.failsToReplay)
            fail("the invocations of its witness pass the same barriers");
        if (seen.hasWitness) ++(seen.diverges ? witnessed : alarmsWitnessed);
        if (onLavapipe && seen.diverges && !seen.hasWitness) fmt::print("seed {}: no witness\n", first + job);
        ++(seen.diverges ? diverging : !seen.isComplete ? incomplete : seen.isReported ? alarms : proved);
        byNeighbours += seen.needsNeighbour ? 1 : 0;
        races += seen.diverges && seen.isRace ? 1 : 0;
    });
    fmt::print("{} kernels, {} failures\n{} diverged ({} with a racy-exit, {} only by another workgroup)\n{} never "
               "diverged: {} proved, {} reported\n"
               "{} had too many interleavings\n",
               count, failures, diverging, races, byNeighbours, proved + alarms, proved, alarms, incomplete);
    fmt::print("{} of those that diverged got a witness, and {} of the others\n", witnessed, alarmsWitnessed);
    if (onLavapipe && count >= 100 && witnessed < diverging * 8 / 10) return 1;
    // Kernels that all diverge or all agree would test nothing, and neither would a check that reports them all.
    const bool isTelling = count < 100 || std::min({diverging, proved, onLavapipe ? count : races}) >= count / 20;
    if (!onLavapipe && count >= 100 && byNeighbours == 0) return 1;
    return failures == 0 && isTelling ? 0 : 1;
}

} // namespace
} // namespace muster::oracle

int main(int argc, char** argv) {
    const std::string_view mode = argc == 4 ? argv[1] : "";
    if (mode != "lavapipe" && mode != "interleavings") {
        fmt::print(stderr, "{}", muster::oracle::usage);
        return 2;
    }
    return muster::oracle::runOracle(mode == "lavapipe", std::stoull(argv[2]), std::stoul(argv[3]));
}
