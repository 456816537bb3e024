#include "support/workers/workers.hpp"

#include "support/os.hpp"
#include "support/refusal.hpp"

#include <fmt/format.h>
#include <uv.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <optional>
#include <utility>
#include <vector>

namespace muster {
namespace {

/// Requests and responses go over this descriptor of the worker, each after its length. The standard streams stay the
/// starter's own, so nothing that a library prints can get among them.
constexpr int channelDescriptor = 3;
using MessageLength = uint64_t;

std::string framed(std::string_view message) {
    const MessageLength length = message.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(message);
}

void requireStarted(int error) {
    if (error < 0)
        throw Refusal({.rule = "io",
                       .message = fmt::format("cannot start a worker process: {}", uv_strerror(error)),
                       .fix = "run fewer jobs at once (-j), or raise the limits on processes, memory and open files"});
}

/// libuv's callbacks only take notes here. The pool acts on them between turns of the loop, where it may throw.
struct Worker {
    uv_process_t process{};
    uv_pipe_t channel{};
    uv_timer_t timer{};
    uv_write_t write{};
    std::string sending;
    std::string received;
    std::array<char, 1 << 16> chunk{};
    std::optional<size_t> job;
    std::optional<std::string> ending; ///< How the process ended, once it has.
    bool isLate = false;
    bool isDismissed = false;

    static Worker& of(const auto* handle) { return *static_cast<Worker*>(handle->data); }
    uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&channel); }

    void start(uv_loop_t& loop, std::span<const std::string> command) {
        process.data = channel.data = timer.data = this;
        uv_pipe_init(&loop, &channel, 0);
        uv_timer_init(&loop, &timer);
        std::vector<char*> arguments;
        for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
        arguments.push_back(nullptr);
        std::array<uv_stdio_container_t, channelDescriptor + 1> streams{};
        for (int standard = 0; standard < channelDescriptor; ++standard)
            streams[standard] = {.flags = UV_INHERIT_FD, .data = {.fd = standard}};
        streams[channelDescriptor] = {
            .flags = static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE),
            .data = {.stream = stream()}};
        const uv_process_options_t options{.exit_cb = noteExit,
                                           .file = arguments[0],
                                           .args = arguments.data(),
                                           .stdio_count = streams.size(),
                                           .stdio = streams.data()};
        const int error = uv_spawn(&loop, &process, &options);
        if (error < 0) ending = uv_strerror(error);
        requireStarted(error);
        uv_read_start(stream(), lendChunk, noteBytes);
    }

    void send(size_t index, std::string_view request, double timeoutSeconds) {
        job = index;
        sending = framed(request);
        uv_buf_t buffer{};
        buffer.base = sending.data();
        buffer.len = sending.size();
        const os::BrokenPipesIgnored quietly; // The process's exit tells of a failure.
        uv_write(&write, stream(), &buffer, 1, nullptr);
        uv_update_time(timer.loop);
        const auto milliseconds = static_cast<uint64_t>(std::min(timeoutSeconds, 1e9) * 1e3);
        if (timeoutSeconds > 0) uv_timer_start(&timer, [](uv_timer_t* own) { of(own).isLate = true; }, milliseconds, 0);
    }

    std::optional<std::string> takeResponse() {
        MessageLength length = 0;
        if (received.size() < sizeof length) return std::nullopt;
        std::memcpy(&length, received.data(), sizeof length);
        if (received.size() - sizeof length < length) return std::nullopt;
        std::string response = received.substr(sizeof length);
        received.clear();
        return response;
    }

    /// An idle worker ends when its channel does. It gets to, since a profiler or a driver may have more to write.
    void dismiss(bool byForce) {
        if (byForce && !ending) uv_process_kill(&process, SIGKILL);
        if (std::exchange(isDismissed, true)) return;
        uv_close(reinterpret_cast<uv_handle_t*>(&channel), nullptr);
        uv_close(reinterpret_cast<uv_handle_t*>(&timer), nullptr);
    }

    static void lendChunk(uv_handle_t* handle, size_t /*suggested*/, uv_buf_t* buffer) {
        *buffer = uv_buf_init(of(handle).chunk.data(), static_cast<unsigned>(of(handle).chunk.size()));
    }
    static void noteBytes(uv_stream_t* handle, ssize_t count, const uv_buf_t* buffer) {
        if (count > 0) of(handle).received.append(buffer->base, static_cast<size_t>(count));
        if (count < 0) uv_read_stop(handle);
    }
    static void noteExit(uv_process_t* handle, int64_t code, int signal) {
        of(handle).ending = signal != 0 ? os::nameOfSignal(signal) : fmt::format("exit code {}", code);
    }
};

/// Owns the loop and every worker that it has started, since libuv points at them until it is closed.
class Pool {
public:
    Pool() { requireStarted(uv_loop_init(&loop)); }
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool() {
        for (Worker& worker : workers) worker.dismiss(worker.job.has_value());
        uv_run(&loop, UV_RUN_DEFAULT);
        for (Worker& worker : workers) uv_close(reinterpret_cast<uv_handle_t*>(&worker.process), nullptr);
        uv_run(&loop, UV_RUN_DEFAULT);
        uv_loop_close(&loop);
    }

    Worker* start(std::span<const std::string> command) {
        workers.emplace_back().start(loop, command);
        return &workers.back();
    }

    void waitForNews() {
        const os::BrokenPipesIgnored quietly;
        uv_run(&loop, UV_RUN_ONCE);
    }

private:
    uv_loop_t loop{};
    std::list<Worker> workers;
};

std::optional<JobOutcome> outcomeOf(Worker& worker, double timeoutSeconds) {
    using enum JobOutcome::Kind;
    if (auto response = worker.takeResponse()) return JobOutcome{Done, std::move(*response)};
    if (worker.ending) return JobOutcome{Crashed, *worker.ending};
    if (worker.isLate) return JobOutcome{TimedOut, fmt::format("no result after {} s", timeoutSeconds)};
    return std::nullopt;
}

} // namespace

void askWorkers(std::span<const std::string> command, size_t count, const PoolOptions& options,
                const std::function<std::string(size_t job)>& request,
                const std::function<void(size_t job, JobOutcome outcome)>& finished) {
    if (count == 0) return;
    Pool pool;
    std::vector<Worker*> slots(std::min<size_t>(count, options.workers ? options.workers : uv_available_parallelism()));
    std::vector<std::optional<JobOutcome>> outcomes(count);
    size_t nextToStart = 0;
    size_t nextToReport = 0;
    while (true) {
        for (Worker*& worker : slots) {
            if (worker && worker->job) {
                const auto& outcome = outcomes[*worker->job] = outcomeOf(*worker, options.timeoutSeconds);
                if (!outcome) continue;
                worker->job.reset();
                uv_timer_stop(&worker->timer);
                if (worker->isLate || worker->ending ||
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

void serveRequests(const std::function<std::string(std::string_view request)>& answer) noexcept {
    os::endWithParent();
    std::FILE* requests = fdopen(channelDescriptor, "rb");
    std::FILE* responses = fdopen(channelDescriptor, "wb");
    if (!requests || !responses) std::_Exit(2);
    for (MessageLength length = 0; std::fread(&length, sizeof length, 1, requests) == 1;) {
        std::string request(length, '\0');
        if (std::fread(request.data(), 1, length, requests) != length) break;
        const std::string response = framed(answer(request));
        std::fwrite(response.data(), 1, response.size(), responses);
        std::fflush(nullptr);
    }
    std::_Exit(0); // Taking a front end apart is slow, and serves nobody.
}

} // namespace muster
