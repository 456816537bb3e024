// The operating system's side of the worker pool.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace muster::os {

/// A copy of this process that answers each request with one response.
class ChildProcess {
public:
    explicit ChildProcess(const std::function<std::string(std::string_view request)>& answer);
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    void send(std::string_view request) const;
    /// Waits for the response; nothing if the child has died.
    std::optional<std::string> receive() const;
    /// Ends the child now, and says how it ended if it was dead already.
    std::string stop();

    /// The index of a child that has responded or died; nothing if the time, unless negative, ran out first.
    static std::optional<size_t> waitForAny(std::span<const ChildProcess* const> children, double seconds);

private:
    int id = 0;
    int channel = -1;
};

} // namespace muster::os
