// Workers that outlive a command, and serve the same user's later ones.
//
//     client ──socket──► server ──pipes──► worker
//     client ──────────►  (queue)    ────► worker
//
// The server only queues clients and passes messages on, so no job can crash it. A job has a worker to itself, and may
// ask its client questions. Whatever goes wrong, the client just gets no response, and does the job itself.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

struct ServerLaunch {
    std::string name{};                     ///< Of its socket. Clients that give the same name share a server.
    std::vector<std::string> command{};     ///< It must call `runServer`, with the argument that is added to it.
    std::vector<std::string> environment{}; ///< All that the server gets.
};

/// Gives the reply to a question.
using Correspondent = std::function<std::string(std::string_view question)>;

/// Starts the server if there is none. Gives up after `secondsInQueue` without a worker, but waits for as long as a
/// worker works.
std::optional<std::string> askServer(const ServerLaunch& launch, std::string_view request, double secondsInQueue,
                                     const Correspondent& replyTo);

struct ServerLimits {
    double idleSeconds = 60;
    /// A worker that holds more than this after a job is replaced. There is one for each processor, as far as that many
    /// fit in half of the memory.
    uint64_t workerBytes = uint64_t{512} << 20;
};

/// Serves until it is told to stop, has been idle for too long, or its socket is removed.
/// `workerCommand` must call `serveClients`.
[[noreturn]] void runServer(const std::string& socketPath, std::span<const std::string> workerCommand,
                            const ServerLimits& limits);

[[noreturn]] void
serveClients(const ServerLimits& limits,
             const std::function<std::string(std::string_view request, const Correspondent&)>& answer);

/// A line about each of this user's servers, of any build.
std::vector<std::string> describeServers();
/// Returns once they and their workers have ended.
void stopServers();

} // namespace muster
