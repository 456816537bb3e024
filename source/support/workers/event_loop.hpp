#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace muster {

/// For a process that serves another program for as long as that one runs.
class EventLoop {
public:
    struct Ending {
        int exitCode = 0; ///< 128 plus the signal's number if one ended it.
        std::string signal{};
    };

    /// From here on, a request to end this process, such as Ctrl+C, is meant for the program.
    EventLoop();
    ~EventLoop();
    EventLoop(const EventLoop&) = delete;
    EventLoop& operator=(const EventLoop&) = delete;

    /// Starts the program, found through PATH, with this process's streams. Throws a `Refusal` if it can't.
    void startProgram(std::span<const std::string> command);
    /// The program is running already, and holds the other end of standard input.
    void followInput();
    /// A change to a file in it ends `wait` early.
    void watchFolder(const std::string& path);

    /// Returns when something has happened, and at the latest after that long.
    void wait(std::chrono::milliseconds longest);
    /// Ends `wait` early, from any thread.
    void wake();

    const std::optional<Ending>& ending() const;
    /// Whether this process was asked to end after the program had.
    bool isInterrupted() const;

private:
    struct State;
    std::unique_ptr<State> state;
};

/// Starts a program with this process's streams, and lets it outlive this one. Throws a `Refusal` if it can't.
void startDetached(std::span<const std::string> command);

/// Lets all other programs go first.
void lowerOwnPriority();

} // namespace muster
