#include "support/workers/server.hpp"

#include "tools/muster/command.hpp"

#include <fmt/format.h>

#include <memory>

namespace muster::cli {
namespace {

Status runServerCommand(const std::vector<std::string>& words) {
    if (words.size() != 1) refuseUsage("'muster server' takes one word", "give status or stop");
    if (parseChoice("what to do with the server", words[0], {"status", "stop"}) == 1) {
        stopServers();
        return Status::Ok;
    }
    const std::vector<std::string> lines = describeServers();
    for (const std::string& line : lines) fmt::print("{}\n", line);
    if (lines.empty()) fmt::print("No server is running.\n");
    return Status::Ok;
}

} // namespace

Command serverCommand() {
    const auto words = std::make_shared<std::vector<std::string>>();
    return {
        .name = "server",
        .summary = "Show or stop the servers that keep the front ends warm",
        .examples = "muster server status\nmuster server stop",
        .operands = {"action", "status|stop",
                     "A server starts when it is needed, and ends after an idle minute. MUSTER_SERVER=0 turns it off.",
                     appendTo(*words)},
        .run = [words] { return runServerCommand(*words); }};
}

} // namespace muster::cli
