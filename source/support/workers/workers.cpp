#include "support/workers/workers.hpp"

#include "support/os.hpp"
#include "support/workers/worker_process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <optional>
#include <utility>
#include <vector>

namespace muster {

struct PoolWorker {
    WorkerProcess process;
    uv_timer_t timer{};
    std::optional<size_t> job;
    bool isLate = false;

    explicit PoolWorker(uv_loop_t& loop) : process(loop) {
        uv_timer_init(&loop, &timer);
        timer.data = this;
    }

    void send(size_t index, std::string_view request, double timeoutSeconds) {
        job = index;
        process.requests.send(request);
        uv_update_time(timer.loop);
        const auto milliseconds = static_cast<uint64_t>(std::min(timeoutSeconds, 1e9) * 1e3);
        const auto noteLate = [](uv_timer_t* own) { static_cast<PoolWorker*>(own->data)->isLate = true; };
        if (timeoutSeconds > 0) uv_timer_start(&timer, noteLate, milliseconds, 0);
    }

    void dismiss(bool byForce) {
        process.dismiss(byForce);
        if (auto* handle = reinterpret_cast<uv_handle_t*>(&timer); uv_is_closing(handle) == 0)
            uv_close(handle, nullptr);
    }
};

/// Owns the loop and every worker that it has started, since libuv points at them until it is closed.
class WorkerPool {
public:
    WorkerPool() { requireStarted(uv_loop_init(&loop)); }
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;
    ~WorkerPool() {
        for (PoolWorker& worker : workers) worker.dismiss(worker.job.has_value());
        uv_run(&loop, UV_RUN_DEFAULT);
        uv_loop_close(&loop);
    }

    PoolWorker* start(std::span<const std::string> command) {
        workers.emplace_back(loop).process.start(command, WorkerProcess::Prints::Shared);
        return &workers.back();
    }

    void waitForNews() {
        const os::BrokenPipesIgnored quietly;
        uv_run(&loop, UV_RUN_ONCE);
    }

private:
    uv_loop_t loop{};
    std::list<PoolWorker> workers;
};

namespace {

std::optional<JobOutcome> outcomeOf(PoolWorker& worker, double timeoutSeconds) {
    using enum JobOutcome::Kind;
    if (auto response = worker.process.responses.takeMessage()) return JobOutcome{Done, std::move(*response)};
    if (worker.process.ending) return JobOutcome{Crashed, *worker.process.ending};
    if (worker.isLate) return JobOutcome{TimedOut, fmt::format("no result after {} s", timeoutSeconds)};
    return std::nullopt;
}

/// A worker ends when its starter has no more to say. Taking a front end apart is slow, and serves nobody.
std::string receiveFromStarter() {
    static std::FILE* const requests = fdopen(requestDescriptor, "rb");
    if (!requests) std::_Exit(2);
    MessageLength length = 0;
    if (std::fread(&length, sizeof length, 1, requests) != 1) std::_Exit(0);
    std::string message(length, '\0');
    if (std::fread(message.data(), 1, length, requests) != length) std::_Exit(0);
    return message;
}

void sendToStarter(std::string_view message) {
    static std::FILE* const responses = fdopen(responseDescriptor, "wb");
    if (!responses) std::_Exit(2);
    std::fflush(nullptr); // What was printed gets there first.
    const std::string bytes = framed(message);
    std::fwrite(bytes.data(), 1, bytes.size(), responses);
    std::fflush(responses);
}

} // namespace

unsigned workerCount(const PoolOptions& options) {
    return options.workers != 0 ? options.workers : uv_available_parallelism();
}

void askWorkers(std::span<const std::string> command, size_t count, const PoolOptions& options,
                const std::function<std::string(size_t job)>& request,
                const std::function<void(size_t job, JobOutcome outcome)>& finished) {
    if (count == 0) return;
    WorkerPool pool;
    std::vector<PoolWorker*> slots(std::min<size_t>(count, workerCount(options)));
    std::vector<std::optional<JobOutcome>> outcomes(count);
    size_t nextToStart = 0;
    size_t nextToReport = 0;
    while (true) {
        for (PoolWorker*& worker : slots) {
            if (worker && worker->job) {
                const auto& outcome = outcomes[*worker->job] = outcomeOf(*worker, options.timeoutSeconds);
                if (!outcome) continue;
                worker->job.reset();
                uv_timer_stop(&worker->timer);
                if (worker->isLate || worker->process.ending ||
                    (options.spoilsWorker && options.spoilsWorker(outcome->message)))
                    std::exchange(worker, nullptr)->dismiss(true);
            }
            if (nextToStart == count) continue;
            if (!worker) worker = pool.start(command);
            worker->send(nextToStart, request(nextToStart), options.timeoutSeconds);
            ++nextToStart;
        }
        for (; nextToReport < count && outcomes[nextToReport]; ++nextToReport)
            finished(nextToReport, std::move(*outcomes[nextToReport]));
        if (nextToReport == count) return;
        pool.waitForNews();
    }
}

struct LoneWorker::Running {
    explicit Running(std::span<const std::string> words) : worker(*pool.start(words)) {}
    WorkerPool pool;
    PoolWorker& worker;
};

LoneWorker::LoneWorker(std::vector<std::string> words) : command(std::move(words)) {}
LoneWorker::~LoneWorker() = default;

JobOutcome LoneWorker::ask(std::string_view request, double timeoutSeconds) {
    if (!running) running = std::make_unique<Running>(command);
    PoolWorker& worker = running->worker;
    worker.send(0, request, timeoutSeconds);
    std::optional<JobOutcome> outcome;
    while (!(outcome = outcomeOf(worker, timeoutSeconds))) running->pool.waitForNews();
    uv_timer_stop(&worker.timer);
    if (worker.isLate || worker.process.ending)
        running.reset(); // It still has its job, so it is killed.
    else
        worker.job.reset();
    return std::move(*outcome);
}

void serveRequests(const std::function<std::string(std::string_view request)>& answer) noexcept {
    os::endWithParent();
    while (true) sendToStarter(answer(receiveFromStarter()));
}

std::string askStarter(std::string_view question) {
    sendToStarter(question);
    return receiveFromStarter();
}

} // namespace muster
