#include "tests/support/forked_workers.hpp"

#include "support/os.hpp"

#include <fmt/format.h>

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

namespace muster {
namespace {

bool receiveAll(int channel, void* bytes, size_t size) {
    return size == 0 || recv(channel, bytes, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

/// The fork ends itself with an alarm when a job takes too long.
[[noreturn]] void serveForkedJobs(int channel, double timeoutSeconds,
                                  const std::function<std::string(size_t job)>& work) noexcept {
    os::endWithParent();
    for (size_t job = 0; receiveAll(channel, &job, sizeof job);) {
        alarm(static_cast<unsigned>(std::ceil(timeoutSeconds)));
        const std::string response = work(job);
        alarm(0);
        std::fflush(nullptr);
        const size_t length = response.size();
        send(channel, &length, sizeof length, 0);
        send(channel, response.data(), length, 0);
    }
    _exit(0);
}

struct Fork {
    pid_t id = 0;
    int channel = -1;
    std::optional<size_t> job;

    Fork() = default;
    Fork(const Fork&) = delete;
    Fork& operator=(const Fork&) = delete;
    ~Fork() { stop(); }

    void start(double timeoutSeconds, const std::function<std::string(size_t job)>& work) {
        int ends[2];
        std::fflush(nullptr); // Or the fork would print the buffered output again.
        id = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
        if (id < 0) throw std::runtime_error("cannot fork a worker");
        if (id == 0) serveForkedJobs(ends[1], timeoutSeconds, work);
        close(ends[1]);
        channel = ends[0];
    }

    /// Returns the status that it ended with.
    int stop() {
        int status = 0;
        if (id <= 0) return status;
        kill(id, SIGKILL);
        waitpid(std::exchange(id, 0), &status, 0);
        close(channel);
        return status;
    }

    JobOutcome collect(double timeoutSeconds) {
        using enum JobOutcome::Kind;
        if (size_t length = 0; receiveAll(channel, &length, sizeof length))
            if (std::string response(length, '\0'); receiveAll(channel, response.data(), length))
                return {Done, std::move(response)};
        const int status = stop();
        if (!WIFSIGNALED(status)) return {Crashed, fmt::format("exit code {}", WEXITSTATUS(status))};
        if (WTERMSIG(status) == SIGALRM) return {TimedOut, fmt::format("no result after {} s", timeoutSeconds)};
        return {Crashed, os::nameOfSignal(WTERMSIG(status))};
    }
};

} // namespace

void runInForks(size_t count, const PoolOptions& options, const std::function<std::string(size_t job)>& work,
                const std::function<void(size_t job, JobOutcome outcome)>& finished) {
    std::vector<Fork> forks(options.workers ? options.workers : std::max(1U, std::thread::hardware_concurrency()));
    std::vector<std::optional<JobOutcome>> outcomes(count);
    for (size_t nextToStart = 0, nextToReport = 0; nextToReport < count;) {
        std::vector<pollfd> channels;
        for (Fork& each : forks) {
            if (!each.job && nextToStart < count) {
                if (each.id == 0) each.start(options.timeoutSeconds, work);
                send(each.channel, &each.job.emplace(nextToStart++), sizeof(size_t), MSG_NOSIGNAL);
            }
            channels.push_back({.fd = each.job ? each.channel : -1, .events = POLLIN});
        }
        poll(channels.data(), channels.size(), -1);
        for (size_t index = 0; index < forks.size(); ++index)
            if (Fork& each = forks[index]; channels[index].revents != 0)
                outcomes[*std::exchange(each.job, std::nullopt)] = each.collect(options.timeoutSeconds);
        for (; nextToReport < count && outcomes[nextToReport]; ++nextToReport)
            finished(nextToReport, std::move(*outcomes[nextToReport]));
    }
}

} // namespace muster
