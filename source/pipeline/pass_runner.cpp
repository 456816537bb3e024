#include "pipeline/pass_runner.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/verifier.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>

namespace muster {
namespace {

bool verifiesPasses() {
#ifdef NDEBUG
    static const bool isAsked = std::getenv("MUSTER_VERIFY") != nullptr;
    return isAsked;
#else
    return true;
#endif
}

} // namespace

PassRunner::PassRunner(const Options& options, Result& result)
    : times(options.timePasses ? &result.passTimes : nullptr) {}

void PassRunner::step(const char* name, const std::function<void()>& body) {
    const auto start = std::chrono::steady_clock::now();
    try {
        body();
    } catch (const Refusal&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw Refusal(RuleId::Limit, fmt::format("muster ran out of memory in '{}'", name),
                      "split the shader, run fewer jobs with -j, or allow more memory");
    } catch (const std::exception& failure) {
        throw PassFailure{name, failure.what()};
    }
    if (times != nullptr)
        times->push_back({name, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
}

void PassRunner::run(const char* name, Module& module, const std::function<void()>& body) {
    if (selected) {
        if (selected->empty() || selected->front() != name) return;
        selected = selected->subspan(1);
    }
    step(name, body);
    static const char* const dumpFolder = std::getenv("MUSTER_DUMP");
    if (dumpFolder != nullptr)
        writeFile(joinPath(dumpFolder, fmt::format("{:02}-{}.txt", ++dumps, name)), dumpModule(module));
    if (!verifiesPasses()) return;
    try {
        verifyModule(module);
    } catch (const std::logic_error& failure) {
        throw PassFailure{name, failure.what()};
    }
}

} // namespace muster
