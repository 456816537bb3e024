// A child process that answers requests, as its starter's libuv loop sees it.
#pragma once

#include "support/workers/pipe.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace muster {

/// The worker's ends of its two pipes. They aren't its standard streams, so nothing that a library prints can get among
/// the messages. Nor are they sockets, which a sandbox may forbid.
constexpr int requestDescriptor = 3;
constexpr int responseDescriptor = 4;

/// Throws a `Refusal` for an error code of libuv's.
void requireStarted(int error);

/// It must be dismissed, and then live until `isGone`.
class WorkerProcess {
public:
    enum class Prints : uint8_t { Shared, Caught }; ///< Where its standard output and error go.

    explicit WorkerProcess(uv_loop_t& loop) : requests(loop), responses(loop), prints(loop) {}

    void start(std::span<const std::string> command, Prints destination);
    /// An idle worker ends when its requests do. It gets to, since a profiler or a driver may have more to write.
    void dismiss(bool byForce);
    bool isGone() const { return !isOpen && requests.isClosed() && responses.isClosed() && prints.isClosed(); }
    bool hasPrinted() const { return prints.hasBytes(); }

    Pipe requests;
    Pipe responses;
    std::optional<std::string> ending; ///< How the process ended, once it has: "Segmentation fault".

private:
    void noteEnding(std::string how);

    Pipe prints;
    uv_process_t process{};
    bool isOpen = false;
};

} // namespace muster
