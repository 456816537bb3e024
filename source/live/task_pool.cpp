#include "live/task_pool.hpp"

#include "diagnostics/rules.hpp"
#include "driver/run_job.hpp"
#include "support/os.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace muster::live {
namespace {

ShaderOutcome askWorker(LoneWorker& worker, const ShaderTask& task, double timeoutSeconds) {
    ShaderOutcome outcome;
    const Location place{.file = task.input};
    outcome.result = driver::resultOf([&]() -> Result {
        const JobOutcome answer = worker.ask(packTask(task), timeoutSeconds);
        if (answer.kind == JobOutcome::Kind::TimedOut)
            return {.status = Status::BadInput,
                    .diagnostics = {diagnose(RuleId::Limit, answer.message, "raise --timeout", place)}};
        if (answer.kind == JobOutcome::Kind::Crashed)
            return {.status = Status::InternalError,
                    .diagnostics = {driver::internalError(
                        fmt::format("muster crashed on this shader ({}); --dump saves it", answer.message), place)}};
        outcome = unpackOutcome(answer.message);
        return std::move(outcome.result);
    });
    return outcome;
}

} // namespace

TaskPool::TaskPool(PoolOptions chosen, std::function<void()> onOutcome)
    : options(std::move(chosen)), notify(std::move(onOutcome)) {}

TaskPool::~TaskPool() {
    {
        const std::lock_guard lock(mutex);
        isClosing = true;
    }
    changed.notify_all();
    for (std::thread& thread : threads) thread.join();
}

void TaskPool::add(ShaderTask task, Finished finished) {
    const std::lock_guard lock(mutex);
    waiting.emplace_back(std::move(task), std::move(finished));
    ++uncollected;
    if (threads.size() < std::min<size_t>(workerCount(options), uncollected)) threads.emplace_back([this] { serve(); });
    changed.notify_one();
}

void TaskPool::collect() {
    std::unique_lock lock(mutex);
    auto taken = std::exchange(done, {});
    lock.unlock();
    uncollected -= taken.size();
    for (auto& [outcome, finished] : taken) finished(std::move(outcome));
}

void TaskPool::serve() {
    LoneWorker worker({os::ownPath(), std::string(shaderWorkerFlag)});
    std::unique_lock lock(mutex);
    while (true) {
        changed.wait(lock, [&] { return isClosing || !waiting.empty(); });
        if (isClosing) return;
        auto [task, finished] = std::move(waiting.front());
        waiting.pop_front();
        lock.unlock();
        ShaderOutcome outcome = askWorker(worker, task, options.timeoutSeconds);
        lock.lock();
        done.emplace_back(std::move(outcome), std::move(finished));
        notify();
    }
}

} // namespace muster::live
