// Long-lived worker processes, so that a crash or a hang costs one job.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

struct JobOutcome {
    enum class Kind : uint8_t { Done, Crashed, TimedOut };
    Kind kind = Kind::Done;
    std::string message{}; ///< The job's response if it is done; otherwise how it ended: "Segmentation fault".
};

struct PoolOptions {
    unsigned workers = 0;      ///< 0: one per processor.
    double timeoutSeconds = 0; ///< Per job; 0: none.
    /// If set and true for a response, the worker that gave it is replaced.
    std::function<bool(std::string_view response)> spoilsWorker{};
};

unsigned workerCount(const PoolOptions& options);

/// Sends the requests 0 to `count` - 1 to processes that run `command`, which must call `serveRequests`. What a worker
/// keeps, such as a compiler or a device, serves its later requests. `finished` is called in the order of the jobs.
void askWorkers(std::span<const std::string> command, size_t count, const PoolOptions& options,
                const std::function<std::string(size_t job)>& request,
                const std::function<void(size_t job, JobOutcome outcome)>& finished);

/// One worker, for requests that come one by one. It is started for the first, and again after a crash or a timeout.
/// All calls must come from one thread.
class LoneWorker {
public:
    explicit LoneWorker(std::vector<std::string> words);
    ~LoneWorker();
    LoneWorker(const LoneWorker&) = delete;
    LoneWorker& operator=(const LoneWorker&) = delete;

    JobOutcome ask(std::string_view request, double timeoutSeconds);

private:
    struct Running;
    std::vector<std::string> command;
    std::unique_ptr<Running> running;
};

/// A worker's side: answers requests until its starter has no more, and ends the process.
[[noreturn]] void serveRequests(const std::function<std::string(std::string_view request)>& answer) noexcept;

/// In the middle of a request, for a starter that expects questions, as a server does.
std::string askStarter(std::string_view question);

} // namespace muster
