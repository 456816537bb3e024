// Sends damaged modules through the API, which must refuse or compile each without a crash, a hang or an internal
// error.
//
//     muster_damage_tests FIRST_SEED COUNT SHADER_OR_FOLDER...
//
// A module that fails is written to the current folder. Run it in the `asan` build to see more than plain crashes.
#include "damage.hpp"
#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "inspect/inspect.hpp"
#include "ir/facts.hpp"
#include "ir/reader.hpp"
#include "ir/verify/verify_input.hpp"
#include "support/files.hpp"
#include "tests/support/forked_workers.hpp"
#include "tools/fuzz/dice.hpp"
#include "tools/fuzz/spirv_mutator.hpp"

#include <muster/muster.hpp>

#include <fmt/format.h>

#include <cstdio>
#include <map>

namespace muster::test {
namespace {

using Words = std::vector<uint32_t>;

bool isVouchedFor(const Words& words) try {
    Module module;
    readModule(module, words);
    return !verifyInput(module);
} catch (const Refusal&) {
    return false;
}

/// What the verifier doubts goes to the Khronos validator. So three seeds in four search for damage that it lets by.
Words damaged(const std::vector<Words>& originals, uint64_t seed) {
    random::Dice dice(seed);
    const Words& original = dice.pick(originals);
    Words words;
    for (int tries = seed % 4 == 0 ? 1 : 20; tries > 0; --tries) {
        words = dice.percent(15) ? fuzz::mutateModule(original, dice.bits()) : damageModule(original, dice.bits());
        if (words != original && isVouchedFor(words)) break;
    }
    return words;
}

/// Returns the status as a digit. An internal error has its message after that.
std::string sendThroughApi(const Words& words, uint64_t seed) {
    random::Dice dice(~seed);
    const Source source{.path = "damaged.spv", .contents = std::string(asBytes(words))};
    const unsigned task = dice.below(8);
    const Options options{.level = dice.oneOf({Level::O0, Level::O1, Level::O2, Level::O2}),
                          .check = task < 3 || dice.percent(50),
                          .maxInstructions = 50'000,
                          .instrument = task == 3,
                          .checks = task < 2 ? Checks::All : Checks::Barriers};
    std::string view;
    const Result result = task < 2    ? check(source, options)
                          : task == 2 ? inspection::inspect(source, options, {}, view)
                                      : compile(source, options);
    const std::string status = std::to_string(static_cast<int>(result.status));
    return result.status == Status::InternalError ? status + " " + result.diagnostics.back().message : status;
}

int run(std::span<const std::string> arguments) {
    if (arguments.size() < 3) {
        fmt::print(stderr, "usage: muster_damage_tests FIRST_SEED COUNT SHADER_OR_FOLDER...\n");
        return 2;
    }
    std::vector<Words> originals;
    std::map<std::string, size_t> doubts;
    for (const std::string& path : expandFolders(arguments.subspan(2), frontend::isShaderFile)) {
        if (extension(path) == ".slang" || extension(path) == ".hlsl") continue; // Slang is slow to start.
        try {
            const Words words = frontend::translate({.path = path}, {}, frontend::Role::Shader).words;
            Module module;
            readModule(module, words);
            if (const auto doubt = verifyInput(module))
                ++doubts[fmt::format("{}: {}", opcodeName(module, doubt->inst), doubt->rule)];
            originals.push_back(words);
        } catch (const Refusal&) {
            fmt::print("{} is left out, since it is no module to begin with\n", path);
        }
    }
    size_t doubted = 0;
    for (const auto& [doubt, count] : doubts) {
        fmt::print("{:6} undamaged modules are left to the validator for {}\n", count, doubt);
        doubted += count;
    }
    if (originals.empty() || 2 * doubted > originals.size()) {
        fmt::print("the verifier vouches for too few of the {} undamaged modules\n", originals.size());
        return 1;
    }

    const uint64_t first = std::stoull(arguments[0]);
    std::map<char, size_t> statuses;
    size_t failures = 0;
    std::fflush(stdout);
    runInForks(
        std::stoull(arguments[1]), {.timeoutSeconds = 120},
        [&](size_t job) { return sendThroughApi(damaged(originals, first + job), first + job); },
        [&](size_t job, const JobOutcome& outcome) {
            if (outcome.kind == JobOutcome::Kind::Done && outcome.message.size() == 1) {
                ++statuses[outcome.message[0]];
                return;
            }
            ++failures;
            const std::string path = fmt::format("damaged-{}.spv", first + job);
            fmt::print("{}: {}\n", path, outcome.message);
            std::fflush(stdout);
            writeFile(path, asBytes(damaged(originals, first + job)));
        });
    fmt::print("from {} modules: {} accepted, {} with findings, {} refused, {} failures\n", originals.size(),
               statuses['0'], statuses['1'], statuses['2'], failures);
    return failures == 0 ? 0 : 1;
}

} // namespace
} // namespace muster::test

int main(int count, char** arguments) {
    return muster::test::run(std::vector<std::string>(arguments + 1, arguments + count));
}
