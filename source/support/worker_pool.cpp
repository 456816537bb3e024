#include "support/worker_pool.hpp"

#include "support/child_process.hpp"
#include "support/os.hpp"
#include "support/wire.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <memory>

namespace muster {
namespace {

double secondsNow() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Worker {
    std::optional<os::ChildProcess> process;
    std::optional<size_t> job;
    double started = 0;

    Worker() = default;
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() {
        if (job && process) process->stop(); // The caller has thrown, and nobody waits for this job.
    }

    JobOutcome collect() {
        if (auto response = process->receive()) return {JobOutcome::Kind::Done, std::move(*response)};
        return {JobOutcome::Kind::Crashed, discard()};
    }

    std::string discard() {
        std::string ending = process->stop();
        process.reset();
        return ending;
    }
};

} // namespace

void runInWorkers(size_t count, const PoolOptions& options, const std::function<std::string(size_t job)>& work,
                  const std::function<void(size_t job, JobOutcome outcome)>& finished) {
    const auto answer = [&](std::string_view request) { return work(wire::unpack<size_t>(request)); };
    std::vector<Worker> workers(std::min<size_t>(count, options.workers ? options.workers : os::processorCount()));
    std::vector<std::optional<JobOutcome>> outcomes(count);
    size_t nextToStart = 0;
    size_t nextToReport = 0;
    while (true) {
        std::vector<Worker*> busy;
        for (Worker& worker : workers) {
            if (!worker.job && nextToStart < count) {
                if (!worker.process) worker.process.emplace(answer);
                worker.job = nextToStart++;
                worker.started = secondsNow();
                worker.process->send(wire::pack(*worker.job));
            }
            if (worker.job) busy.push_back(&worker);
        }
        for (; nextToReport < count && outcomes[nextToReport]; ++nextToReport)
            finished(nextToReport, std::move(*outcomes[nextToReport]));
        if (busy.empty()) return;

        std::sort(busy.begin(), busy.end(), [](const Worker* a, const Worker* b) { return *a->job < *b->job; });
        std::vector<const os::ChildProcess*> processes;
        processes.reserve(busy.size());
        for (const Worker* worker : busy) processes.push_back(&*worker->process);
        Worker& oldest = *busy.front();
        const bool timed = options.timeoutSeconds > 0;
        const auto secondsLeft = [&] { return std::max(0.0, oldest.started + options.timeoutSeconds - secondsNow()); };

        if (const auto ready = os::ChildProcess::waitForAny(processes, timed ? secondsLeft() : -1)) {
            Worker& worker = *busy[*ready];
            const JobOutcome& outcome = outcomes[*worker.job].emplace(worker.collect());
            if (worker.process && options.spoilsWorker && options.spoilsWorker(outcome.message)) worker.discard();
            worker.job.reset();
        } else if (timed && secondsLeft() == 0) {
            oldest.discard();
            outcomes[*oldest.job] = {JobOutcome::Kind::TimedOut,
                                     fmt::format("no result after {} s", options.timeoutSeconds)};
            oldest.job.reset();
        }
    }
}

} // namespace muster
