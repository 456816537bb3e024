#pragma once

#include "live/protocol.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace muster::layer {

/// One VkInstance's line to the muster process. Any thread may use it.
class Client {
public:
    using Clock = std::chrono::steady_clock;

    /// Finds the muster process, or starts one. Throws if it can't.
    Client();
    ~Client();
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    const live::LayerSettings& settings() const { return chosen; }
    /// False once the layer has failed, as on a full disk. It then only passes calls on.
    bool isConnected() const { return !isLost; }
    /// Says why on standard error, once.
    void giveUp(std::string_view reason) noexcept;

    uint64_t newNumber() { return ++lastNumber; }
    std::string storeModule(std::string_view bytes) const { return folder.storeModule(bytes); }
    std::string loadModule(const std::string& hash) const;

    /// Never waits for muster. Returns the request's id.
    uint64_t send(live::Request request);
    /// The answer's text. It is empty if there is none by the deadline, or if muster has fallen silent.
    std::string awaitAnswer(uint64_t id, Clock::time_point deadline = Clock::time_point::max());
    /// Those that have come since the last call.
    std::vector<live::Reply> takeFindings();

private:
    /// With the mutex held.
    void readReplies();

    live::SharedFolder folder;
    live::LayerSettings chosen;
    std::string name = live::uniqueName();
    std::atomic<uint64_t> lastNumber = 0;
    std::atomic<bool> isLost = false;

    std::mutex mutex; ///< For both logs, and all below.
    live::LogReader replies;
    uint64_t replyCount = 0;
    bool isSilent = false; ///< Nobody waits for muster until it is heard again. Requests are still written.
    std::map<uint64_t, std::string> answers;
    std::vector<live::Reply> findings;
};

} // namespace muster::layer
