#include "support/workers/pipe.hpp"

#include "support/os.hpp"

#include <array>
#include <cstring>

namespace muster {

std::string framed(std::string_view message) {
    const MessageLength length = message.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(message);
}

Pipe::Pipe(uv_loop_t& loop) {
    uv_pipe_init(&loop, &handle, 0);
    handle.data = this;
}

void Pipe::startReading() {
    const auto lendChunk = [](uv_handle_t* /*handle*/, size_t /*suggested*/, uv_buf_t* buffer) {
        thread_local std::array<char, 1 << 16> chunk;
        *buffer = uv_buf_init(chunk.data(), static_cast<unsigned>(chunk.size()));
    };
    const auto noteBytes = [](uv_stream_t* source, ssize_t count, const uv_buf_t* buffer) {
        Pipe& pipe = *static_cast<Pipe*>(source->data);
        if (count > 0) pipe.received.append(buffer->base, static_cast<size_t>(count));
        if (count >= 0) return;
        pipe.reachedEnd = true;
        uv_read_stop(source);
    };
    reachedEnd = uv_read_start(stream(), lendChunk, noteBytes) < 0;
}

void Pipe::send(std::string_view message) {
    struct Write {
        uv_write_t request;
        std::string bytes;
    };
    auto* write = new Write{{}, framed(message)};
    write->request.data = write;
    const uv_buf_t buffer = uv_buf_init(write->bytes.data(), static_cast<unsigned>(write->bytes.size()));
    const auto forget = [](uv_write_t* request, int /*status*/) { delete static_cast<Write*>(request->data); };
    const os::BrokenPipesIgnored quietly;
    if (uv_write(&write->request, stream(), &buffer, 1, forget) < 0) delete write;
}

std::optional<std::string> Pipe::takeMessage() {
    MessageLength length = 0;
    if (received.size() < sizeof length) return std::nullopt;
    std::memcpy(&length, received.data(), sizeof length);
    if (received.size() - sizeof length < length) return std::nullopt;
    std::string message = received.substr(sizeof length, length);
    received.erase(0, sizeof length + length);
    if (received.empty()) received.shrink_to_fit();
    return message;
}

void Pipe::close() {
    auto* own = reinterpret_cast<uv_handle_t*>(&handle);
    if (uv_is_closing(own) == 0)
        uv_close(own, [](uv_handle_t* closed) { static_cast<Pipe*>(closed->data)->wasClosed = true; });
}

} // namespace muster
