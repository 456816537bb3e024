#pragma once

#include "live/shader_task.hpp"
#include "support/workers/workers.hpp"

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace muster::live {

/// Worker processes for tasks that come one by one. Each is started when it is first needed, and has a thread here
/// that waits for it.
class TaskPool {
public:
    /// `onOutcome` is called on those threads.
    TaskPool(PoolOptions chosen, std::function<void()> onOutcome);
    /// Waits for the tasks that have begun.
    ~TaskPool();
    TaskPool(const TaskPool&) = delete;
    TaskPool& operator=(const TaskPool&) = delete;

    using Finished = std::function<void(ShaderOutcome outcome)>;
    /// A crash or a timeout arrives as a failed result.
    void add(ShaderTask task, Finished finished);
    /// Calls `finished`, on this thread, for the tasks that are done.
    void collect();
    bool isIdle() const { return uncollected == 0; }

private:
    void serve();

    PoolOptions options;
    std::function<void()> notify;
    std::vector<std::thread> threads;
    size_t uncollected = 0;

    std::mutex mutex; ///< For all below.
    std::condition_variable changed;
    std::deque<std::pair<ShaderTask, Finished>> waiting;
    std::vector<std::pair<ShaderOutcome, Finished>> done;
    bool isClosing = false;
};

} // namespace muster::live
