#include "support/files.hpp"
#include "support/workers/local_socket.hpp"
#include "support/workers/pipe.hpp"
#include "support/workers/server.hpp"
#include "support/workers/server_protocol.hpp"

#include <chrono>

namespace muster {
namespace {

constexpr std::string_view socketExtension = ".server";

/// Empty if the server has gone, or is silent.
std::string receiveMessage(const os::Connection& server) {
    MessageLength length = 0;
    if (!server.receive({reinterpret_cast<char*>(&length), sizeof length})) return {};
    std::string message(length, '\0');
    if (!server.receive(message)) message.clear();
    return message;
}

std::optional<os::Connection> connectOrStart(const ServerLaunch& launch) {
    const auto folder = os::serverFolder(true);
    if (!folder) return std::nullopt;
    const std::string path = joinPath(*folder, launch.name).append(socketExtension);
    if (auto server = os::Connection::open(path, secondsOfSilence)) return server;
    std::vector<std::string> command = launch.command;
    command.push_back(path);
    os::startServer(path, command, launch.environment);
    return os::Connection::open(path, secondsOfSilence);
}

/// Each server's one answer to the signal.
std::vector<std::string> tellEveryServer(Signal signal) {
    std::vector<std::string> answers;
    const auto folder = os::serverFolder(false);
    for (const std::string& path : folder ? entriesBelow(*folder) : std::vector<std::string>{}) {
        if (!path.ends_with(socketExtension)) continue;
        constexpr double secondsToAnswer = 10;
        const auto server = os::Connection::open(path, secondsToAnswer);
        if (server && server->send(framed(signalled(signal)))) answers.push_back(receiveMessage(*server));
        os::removeIfAbandoned(path);
    }
    std::erase(answers, "");
    return answers;
}

} // namespace

std::optional<std::string> askServer(const ServerLaunch& launch, std::string_view request, double secondsInQueue,
                                     const Correspondent& replyTo) {
    using Clock = std::chrono::steady_clock;
    const auto arrival = Clock::now();
    const auto server = connectOrStart(launch);
    if (!server || !server->send(framed(signalled(Signal::Job)))) return std::nullopt;
    for (bool hasBegun = false;;) {
        const std::string message = receiveMessage(*server);
        switch (signalOf(message)) {
        case Signal::Alive:
            if (!hasBegun && Clock::now() - arrival > std::chrono::duration<double>(secondsInQueue))
                return std::nullopt;
            break;
        case Signal::Begin:
            hasBegun = true;
            if (!server->send(framed(request))) return std::nullopt;
            break;
        case Signal::Question:
            if (!server->send(framed(replyTo(std::string_view(message).substr(1))))) return std::nullopt;
            break;
        case Signal::Response:
        case Signal::LastResponse: return message.substr(1);
        default: return std::nullopt;
        }
    }
}

std::vector<std::string> describeServers() { return tellEveryServer(Signal::Describe); }

void stopServers() { tellEveryServer(Signal::Stop); }

} // namespace muster
