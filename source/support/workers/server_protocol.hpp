#pragma once

#include <string>
#include <string_view>

namespace muster {

/// The first byte of each message. A client opens with one of the first three, which every build must understand.
///
///     client: Job            request            reply
///     server:      Alive… Begin      Alive… Question   … Response
enum class Signal : char {
    Job = 'J',
    Describe = 'D',
    Stop = 'S',
    Alive = 'A',
    Begin = 'B',
    Question = 'Q',
    Response = 'R',
    LastResponse = 'L', ///< The worker has grown too large to keep.
};

inline std::string signalled(Signal signal, std::string_view body = {}) {
    return std::string(1, static_cast<char>(signal)).append(body);
}
inline Signal signalOf(std::string_view message) { return static_cast<Signal>(message.empty() ? '\0' : message[0]); }

/// A server gives a sign of life this often, so a client can tell a long job from a server that has been suspended.
constexpr double secondsBetweenSigns = 0.25;
/// After this long without a word that it owes, either side gives up on the other.
constexpr double secondsOfSilence = 3;

} // namespace muster
