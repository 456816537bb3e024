// Differential testing: random shaders must give the same results on lavapipe and the reference device, at every level.
#include "trial.hpp"

#include "support/files.hpp"
#include "support/os.hpp"
#include "support/serialize.hpp"
#include "tests/support/forked_workers.hpp"

#include <fmt/format.h>

#include <map>

namespace muster::random {
namespace {

constexpr const char* usage = R"(usage: muster_random_tests FIRST_SEED COUNT [SIZE] [-O | --untouched]
With -O only that level is tried, which takes half the time. With --untouched none is: only the two devices are compared.
The first failure of each kind is shrunk, and saved as random-SEED.comp and random-SEED.spv.
)";
constexpr double timeoutSeconds = 60;
constexpr const char* hang = "a hang";

const std::vector<Level> allLevels{Level::O0, Level::O1, Level::O2};

Failure failureOf(const JobOutcome& outcome) {
    if (outcome.kind == JobOutcome::Kind::Done) return fromBytes<Failure>(outcome.message);
    return {outcome.kind == JobOutcome::Kind::Crashed ? "a crash" : hang, outcome.message, allLevels};
}

Failure runApart(const Trial& trial, const std::string& text, const std::vector<Level>& levels) {
    Failure failure;
    runInForks(
        1, {.workers = 1, .timeoutSeconds = timeoutSeconds}, [&](size_t) { return toBytes(trial.run(text, levels)); },
        [&](size_t, const JobOutcome& outcome) { failure = failureOf(outcome); });
    return failure;
}

void shrinkAndSave(uint64_t seed, unsigned size, Failure failure) {
    Trial trial(seed, size);
    trial.input("#version 460\nvoid main() {}"); // Each worker inherits a front end that has started.
    shrink(trial.shader.syntax, [&](const std::string& text) {
        if (failure.kind == hang) return false; // Each try would take the whole timeout.
        Failure again = runApart(trial, text, failure.levels);
        if (again.kind != failure.kind) return false;
        failure = std::move(again);
        return true;
    });
    const std::string text = print(trial.shader.syntax);
    writeFile(fmt::format("random-{}.comp", seed), text);
    fmt::print("\nseed {}, shrunk: {}: {}\n{}\n{}", seed, failure.kind, failure.detail, trial.describe(), text);
    if (!runApart(trial, text, {}).kind.empty())
        fmt::print("It fails without muster's passes too.\n");
    else
        writeFile(fmt::format("random-{}.spv", seed), asBytes(trial.input(text)));
}

int runSeeds(uint64_t first, size_t count, unsigned size, const std::vector<Level>& levels) {
    // Nearly all the time goes to the driver's compiler, whose output runs once.
    os::setEnvironmentVariable("GALLIVM_PERF", "nopt");
    os::setEnvironmentVariable("LP_NUM_THREADS", "0");
    os::setEnvironmentVariable("MESA_SHADER_CACHE_DISABLE", "true");

    std::map<std::string, std::pair<uint64_t, Failure>> firstOfKind;
    size_t failures = 0;
    runInForks(
        count, {.timeoutSeconds = timeoutSeconds},
        [&](size_t job) {
            const Trial trial(first + job, size);
            return toBytes(trial.run(print(trial.shader.syntax), levels));
        },
        [&](size_t job, const JobOutcome& outcome) {
            const Failure failure = failureOf(outcome);
            if (failure.kind.empty()) return;
            ++failures;
            fmt::print("seed {}: {}: {}\n", first + job, failure.kind,
                       failure.detail.substr(0, failure.detail.find('\n')));
            std::fflush(stdout);
            firstOfKind.try_emplace(failure.kind, first + job, failure);
        });
    fmt::print("{} of {} shaders failed\n", failures, count);
    for (const auto& [kind, example] : firstOfKind) {
        std::fflush(stdout);
        shrinkAndSave(example.first, size, example.second);
    }
    return failures ? 1 : 0;
}

} // namespace
} // namespace muster::random

int main(int argc, char** argv) {
    std::vector<muster::Level> levels = muster::random::allLevels;
    if (const std::string_view last = argv[argc - 1]; last == "-O" || last == "--untouched") {
        levels = last == "-O" ? std::vector{muster::Level::O2} : std::vector<muster::Level>{};
        --argc;
    }
    if (argc < 3 || argc > 4) {
        fmt::print(stderr, "{}", muster::random::usage);
        return 2;
    }
    return muster::random::runSeeds(std::stoull(argv[1]), std::stoul(argv[2]), argc > 3 ? std::stoi(argv[3]) : 1,
                                    levels);
}
