// How a user's commands find and start that user's servers. It is all that a server needs besides libuv.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct uv_pipe_s;   // NOLINT(readability-identifier-naming): libuv's own name.
struct uv_stream_s; // NOLINT(readability-identifier-naming)

namespace muster::os {

/// The folder of this user's sockets. Nothing if it is missing, is another's, or is open to others.
std::optional<std::string> serverFolder(bool mayCreate);

/// A client's blocking end of a connection. A call fails once it has waited for `secondsOfSilence`.
class Connection {
public:
    /// Nothing if nobody listens at that path, or if another user does.
    static std::optional<Connection> open(const std::string& path, double secondsOfSilence);
    Connection(Connection&& other) noexcept
        : descriptor(std::exchange(other.descriptor, -1)), patience(other.patience) {}
    Connection& operator=(Connection&& other) noexcept {
        std::swap(descriptor, other.descriptor);
        patience = other.patience;
        return *this;
    }
    ~Connection();

    bool send(std::string_view bytes) const;
    /// Fills all of `bytes`.
    bool receive(std::span<char> bytes) const;

private:
    Connection(int opened, double secondsOfSilence) : descriptor(opened), patience(secondsOfSilence) {}
    int descriptor;
    double patience;
};

/// For a server that `startServer` has started. Returns libuv's error code, or 0.
int openListener(uv_pipe_s& listener, const std::string& path);

/// Does nothing if somebody listens at `path`. Otherwise it listens there, and hands that socket to a new process, so
/// clients can connect as soon as it returns. The process has exactly that environment, and a session of its own.
void startServer(const std::string& path, std::span<const std::string> command,
                 std::span<const std::string> environment);

/// Removes the socket that a killed server has left.
void removeIfAbandoned(const std::string& path);

/// For a new server: gives up the starter's folder, and every descriptor above the listener's.
void detachFromStarter();

bool isFromThisUser(uv_stream_s& connection);

/// Differs once another file is at the path, or this one is written to. Empty if there is none.
std::string identityOfFile(const std::string& path);
/// Of the file that this process runs, even if another has its name by now, and of what a child would inherit that
/// could change its results or its speed: the limits on memory, the priority and the processors.
std::string identityOfProcess();

/// Each as NAME=VALUE.
std::vector<std::string> wholeEnvironment();

} // namespace muster::os
