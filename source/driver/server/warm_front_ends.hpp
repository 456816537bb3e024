// A small shader spends most of its time in the start-up of glslang or Slang, and builds start a process for each. So
// the command hands that work to a server of the same user, which has one of the two loaded already.
//
// The server is a function from text and flags to words and messages. The client reads every file for it.
#pragma once

#include "frontend/remote.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace muster::driver {

/// Unless MUSTER_SERVER is 0.
bool wantsServers();

/// Nothing if the server can't or mustn't do it. The work has then had no effect, and is for this process to do.
std::optional<frontend::Translation> translateInServer(frontend::Compiler compiler, const Source& source,
                                                       const Options& options, frontend::Role role,
                                                       double secondsInQueue);

/// With one of these as its first argument, the program must call `runServerPart` with all its arguments.
constexpr std::string_view serverFlag = "--front-end-server";
constexpr std::string_view serverWorkerFlag = "--front-end-worker";
[[noreturn]] void runServerPart(std::span<const std::string> arguments);

} // namespace muster::driver
