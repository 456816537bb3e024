#pragma once

#include "diagnostics/report.hpp"
#include "diagnostics/text.hpp"
#include "driver/baseline.hpp"
#include "live/checks.hpp"
#include "live/task_pool.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace muster::live {

struct CheckerOptions {
    Options options{};
    PoolOptions pool{};
    std::string dumpFolder{};
    driver::Baseline* baseline = nullptr;
};

/// The diagnostics of one shader that no other has had.
struct News {
    std::vector<Diagnostic> diagnostics;
    std::vector<Source> sources; ///< For their excerpts.
};

/// muster's side of protocol.hpp: serves every layer that writes to the folder.
class Checker {
public:
    /// `onWork` is called on another thread when `advance` has something to do.
    Checker(SharedFolder shared, CheckerOptions chosen, const std::function<void()>& onWork);

    /// Takes new requests and finished tasks, and answers what it can. It never waits.
    std::vector<News> advance(bool programHasEnded);
    bool isIdle() const { return checking.isIdle() && optimizing.isIdle(); }

    Report report() const;
    Status status() const { return worst; }
    /// Grows whenever the report would change.
    size_t changes() const { return changeCount; }

private:
    using Clock = std::chrono::steady_clock;

    struct Client {
        std::string name;
        LogReader requests;
        std::multimap<uint64_t, size_t> checksOfObjects{};
        Causes told{};
        /// Requests are counted in the order of the log.
        uint64_t requestCount = 0;
        std::set<uint64_t> untold{};                         ///< The requests whose findings it has yet to get.
        std::deque<std::pair<uint64_t, uint64_t>> flushes{}; ///< Each one's count and id.
        size_t awaitedModules = 0;
        Clock::time_point lastPulse{};
        bool hasEnded = false;
    };
    /// One request for a check.
    struct Use {
        Client* client;
        uint64_t count;
        size_t check;
        Clock::time_point time;
    };
    struct Optimization {
        bool isDone = false;
        std::string module{};
        std::vector<std::pair<Client*, uint64_t>> requests{};
    };

    void take(Client& client, Request request);
    size_t findOrStartCheck(const Shader& shader, const std::string& key);
    void optimize(Client& client, uint64_t id, size_t check, const std::string& key);
    void answer(Optimization& optimization);
    void tell(const Use& use, std::vector<News>& news);
    void reply(const Client& client, const Reply& message) const;
    driver::Job jobFor(const Check& check) const;
    ShaderTask taskFor(const Check& check) const;

    SharedFolder folder;
    CheckerOptions settings;
    std::map<std::string, Client> clients;
    std::deque<Check> checks;
    std::map<std::string, size_t> checksByKey;
    std::map<std::string, Optimization> optimizations;
    std::multimap<size_t, Use> usesOfOpenChecks;
    std::vector<Use> usesOfDoneChecks;
    Causes announced;
    TextRenderer renderer;
    Status worst = Status::Ok;
    size_t changeCount = 0;
    size_t shaderCount = 0;
    size_t shadersWithoutCode = 0;
    size_t shadersOptimized = 0;
    /// Apart, so that an application which waits for a module never waits for a slow check.
    TaskPool checking;
    TaskPool optimizing;
};

} // namespace muster::live
