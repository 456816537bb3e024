#include "support/workers/event_loop.hpp"

#include "support/os.hpp"
#include "support/refusal.hpp"

#include <fmt/format.h>
#include <uv.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <utility>
#include <vector>

namespace muster {
namespace {

constexpr std::array endingSignals{SIGINT, SIGTERM, SIGHUP};
/// A signal to the whole process group may get here only after the program has died of it.
constexpr uint64_t sameSignalMilliseconds = 500;

} // namespace

class OwnedLoop {
public:
    OwnedLoop() {
        if (const int error = uv_loop_init(&loop); error < 0)
            throw Refusal({.rule = "io",
                           .message = fmt::format("cannot wait for other processes: {}", uv_strerror(error)),
                           .fix = "raise the limits on memory and open files"});
    }
    /// Its handles must still exist.
    ~OwnedLoop() {
        uv_walk(&loop, [](uv_handle_t* handle, void*) { uv_close(handle, nullptr); }, nullptr);
        uv_run(&loop, UV_RUN_DEFAULT);
        uv_loop_close(&loop);
    }
    OwnedLoop(const OwnedLoop&) = delete;
    OwnedLoop& operator=(const OwnedLoop&) = delete;

    void spawn(uv_process_t& process, std::span<const std::string> command, unsigned flags, uv_exit_cb onExit) {
        std::vector<char*> words;
        for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
        words.push_back(nullptr);
        std::array<uv_stdio_container_t, 3> streams{};
        for (int stream = 0; stream < 3; ++stream) streams[stream] = {.flags = UV_INHERIT_FD, .data = {.fd = stream}};
        const uv_process_options_t options{.exit_cb = onExit,
                                           .file = words[0],
                                           .args = words.data(),
                                           .flags = flags,
                                           .stdio_count = streams.size(),
                                           .stdio = streams.data()};
        if (const int error = uv_spawn(&loop, &process, &options); error < 0)
            throw Refusal({.rule = "io",
                           .message = fmt::format("cannot run '{}': {}", command[0], uv_strerror(error)),
                           .fix = "give the path of an executable file, such as ./game"});
    }

    uv_loop_t loop{};
};

struct EventLoop::State {
    uv_process_t program{};
    uv_pipe_t input{};
    uv_fs_event_t watcher{};
    uv_timer_t timer{};
    uv_async_t waker{};
    std::array<uv_signal_t, endingSignals.size()> signals{};
    OwnedLoop owned;

    bool hasProgram = false;
    std::optional<Ending> ending;
    uint64_t endedAt = 0;
    bool isInterrupted = false;

    static State& of(const auto* handle) { return *static_cast<State*>(handle->loop->data); }

    void end(Ending how) {
        ending = std::move(how);
        endedAt = uv_now(&owned.loop);
    }

    void receive(int signal) {
        if (ending) isInterrupted |= uv_now(&owned.loop) - endedAt > sameSignalMilliseconds;
        // A terminal has sent its Ctrl+C to the program too, which may take a second one as an order to abort.
        const bool hasIt = signal == SIGINT && (uv_guess_handle(0) == UV_TTY || os::errorsGoToTerminal());
        if (hasProgram && !ending && !hasIt) uv_process_kill(&program, signal);
    }
};

EventLoop::EventLoop() : state(std::make_unique<State>()) {
    uv_loop_t* loop = &state->owned.loop;
    loop->data = state.get();
    uv_timer_init(loop, &state->timer);
    uv_async_init(loop, &state->waker, [](uv_async_t*) {});
    for (size_t index = 0; index < endingSignals.size(); ++index) {
        uv_signal_init(loop, &state->signals[index]);
        uv_signal_start(
            &state->signals[index], [](uv_signal_t* handle, int signal) { State::of(handle).receive(signal); },
            endingSignals[index]);
    }
}

EventLoop::~EventLoop() = default;

void EventLoop::startProgram(std::span<const std::string> command) {
    state->owned.spawn(state->program, command, 0, [](uv_process_t* handle, int64_t code, int signal) {
        State::of(handle).end(signal != 0 ? Ending{128 + signal, os::nameOfSignal(signal)}
                                          : Ending{static_cast<int>(code)});
    });
    state->hasProgram = true;
}

void EventLoop::followInput() {
    const auto lendByte = [](uv_handle_t*, size_t, uv_buf_t* buffer) {
        static char ignored = 0;
        *buffer = uv_buf_init(&ignored, 1);
    };
    const auto noteEnd = [](uv_stream_t* stream, ssize_t count, const uv_buf_t*) {
        if (count >= 0) return;
        uv_read_stop(stream);
        State::of(stream).end({});
    };
    uv_pipe_init(&state->owned.loop, &state->input, 0);
    if (uv_pipe_open(&state->input, 0) < 0 ||
        uv_read_start(reinterpret_cast<uv_stream_t*>(&state->input), lendByte, noteEnd) < 0)
        state->end({});
}

void EventLoop::watchFolder(const std::string& path) {
    uv_fs_event_init(&state->owned.loop, &state->watcher);
    uv_fs_event_start(&state->watcher, [](uv_fs_event_t*, const char*, int, int) {}, path.c_str(), 0);
}

void EventLoop::wait(std::chrono::milliseconds longest) {
    uv_update_time(&state->owned.loop);
    uv_timer_start(&state->timer, [](uv_timer_t*) {}, static_cast<uint64_t>(longest.count()), 0);
    uv_run(&state->owned.loop, UV_RUN_ONCE);
}

void EventLoop::wake() { uv_async_send(&state->waker); }
const std::optional<EventLoop::Ending>& EventLoop::ending() const { return state->ending; }
bool EventLoop::isInterrupted() const { return state->isInterrupted; }

void startDetached(std::span<const std::string> command) {
    uv_process_t process{};
    OwnedLoop().spawn(process, command, UV_PROCESS_DETACHED, nullptr);
}

void lowerOwnPriority() { uv_os_setpriority(uv_os_getpid(), UV_PRIORITY_LOW); }

} // namespace muster
