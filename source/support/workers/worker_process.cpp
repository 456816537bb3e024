#include "support/workers/worker_process.hpp"

#include "support/os.hpp"
#include "support/refusal.hpp"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <utility>
#include <vector>

namespace muster {
namespace {

/// Makes a pipe, and holds the child's end of it until the child has its own copy.
class ChildEnd {
public:
    ChildEnd(Pipe& own, bool childReads) : loop(own.stream()->loop) {
        std::array<uv_file, 2> ends{};
        requireStarted(uv_pipe(ends.data(), childReads ? 0 : UV_NONBLOCK_PIPE, childReads ? UV_NONBLOCK_PIPE : 0));
        descriptor = ends[childReads ? 0 : 1];
        own.open(ends[childReads ? 1 : 0]);
        if (!childReads) own.startReading();
    }
    ChildEnd(const ChildEnd&) = delete;
    ChildEnd& operator=(const ChildEnd&) = delete;
    ~ChildEnd() {
        uv_fs_t request{};
        uv_fs_close(loop, &request, descriptor, nullptr);
    }

    uv_file descriptor = -1;

private:
    uv_loop_t* loop;
};

} // namespace

void requireStarted(int error) {
    if (error < 0)
        throw Refusal({.rule = "io",
                       .message = fmt::format("cannot start a worker process: {}", uv_strerror(error)),
                       .fix = "run fewer jobs at once (-j), or raise the limits on processes, memory and open files"});
}

void WorkerProcess::start(std::span<const std::string> command, Prints destination) {
    std::vector<char*> arguments;
    for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);

    const ChildEnd requestEnd(requests, true);
    const ChildEnd responseEnd(responses, false);
    std::optional<ChildEnd> printEnd;
    if (destination == Prints::Caught) printEnd.emplace(prints, false);
    const auto inherit = [](int descriptor) { return uv_stdio_container_t{UV_INHERIT_FD, {.fd = descriptor}}; };
    std::array streams{inherit(0), inherit(printEnd ? printEnd->descriptor : 1),
                       inherit(printEnd ? printEnd->descriptor : 2), inherit(requestEnd.descriptor),
                       inherit(responseEnd.descriptor)};
    const auto noteExit = [](uv_process_t* handle, int64_t code, int signal) {
        static_cast<WorkerProcess*>(handle->data)
            ->noteEnding(signal != 0 ? os::nameOfSignal(signal) : fmt::format("exit code {}", code));
    };
    const uv_process_options_t options{.exit_cb = noteExit,
                                       .file = arguments[0],
                                       .args = arguments.data(),
                                       .stdio_count = static_cast<int>(streams.size()),
                                       .stdio = streams.data()};
    const int error = uv_spawn(requests.stream()->loop, &process, &options);
    process.data = this;
    isOpen = true;
    if (error < 0) noteEnding(uv_strerror(error));
    requireStarted(error);
}

void WorkerProcess::dismiss(bool byForce) {
    if (byForce && isOpen && !ending) uv_process_kill(&process, SIGKILL);
    for (Pipe* pipe : {&requests, &responses, &prints}) pipe->close();
}

void WorkerProcess::noteEnding(std::string how) {
    ending = std::move(how);
    uv_close(reinterpret_cast<uv_handle_t*>(&process),
             [](uv_handle_t* handle) { static_cast<WorkerProcess*>(handle->data)->isOpen = false; });
}

} // namespace muster
