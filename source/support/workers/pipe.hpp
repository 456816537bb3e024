// One end of a pipe or a local socket in a libuv loop, carrying whole messages.
#pragma once

#include <uv.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace muster {

/// Each message goes after its length.
using MessageLength = uint64_t;
std::string framed(std::string_view message);

/// libuv's callbacks only take notes here. The owner acts on them between turns of the loop, where it may throw.
/// libuv points at the object, so it must live until `isClosed`.
class Pipe {
public:
    explicit Pipe(uv_loop_t& loop);
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;

    uv_stream_t* stream() { return reinterpret_cast<uv_stream_t*>(&handle); }
    /// Takes the descriptor over. Returns libuv's error code, or 0.
    int open(uv_file descriptor) { return uv_pipe_open(&handle, descriptor); }
    void startReading();

    /// Never blocks, and never tells of a failure: the other side's end does that.
    void send(std::string_view message);
    std::optional<std::string> takeMessage();
    bool hasBytes() const { return !received.empty(); }
    bool hasEnded() const { return reachedEnd; }

    void close();
    bool isClosed() const { return wasClosed; }

private:
    uv_pipe_t handle{};
    std::string received;
    bool reachedEnd = false;
    bool wasClosed = false;
};

} // namespace muster
