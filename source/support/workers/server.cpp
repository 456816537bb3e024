#include "support/workers/server.hpp"

#include "support/files.hpp"
#include "support/os.hpp"
#include "support/workers/local_socket.hpp"
#include "support/workers/server_protocol.hpp"
#include "support/workers/worker_process.hpp"
#include "support/workers/workers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <utility>

namespace muster {
namespace {

size_t mostWorkers(const ServerLimits& limits) {
    uint64_t memory = uv_get_total_memory();
    if (const uint64_t allowed = uv_get_constrained_memory(); allowed != 0) memory = std::min(memory, allowed);
    return std::clamp<size_t>(memory / 2 / limits.workerBytes, 1, uv_available_parallelism());
}

struct ServerWorker {
    explicit ServerWorker(uv_loop_t& loop) : process(loop) {}
    enum class State : uint8_t { Idle, Busy, Dismissed };
    WorkerProcess process;
    State state = State::Idle;
    double lastUsed = 0;
};

struct Client {
    Client(uv_loop_t& loop, double now) : pipe(loop), owesSince(now) {}
    enum class State : uint8_t { New, Queued, Served, Finished };
    Pipe pipe;
    State state = State::New;
    ServerWorker* worker = nullptr;
    std::optional<double> owesSince; ///< When it became the client's turn to speak, or to hang up.
};

class Server {
public:
    Server(std::string socketPath, std::span<const std::string> command, const ServerLimits& limits)
        : path(std::move(socketPath)), socketIdentity(os::identityOfFile(path)), workerCommand(command),
          idleSeconds(limits.idleSeconds), capacity(mostWorkers(limits)) {
        requireStarted(uv_loop_init(&loop));
        loop.data = this;
        Pipe& own = listener.emplace(loop);
        requireStarted(os::openListener(*reinterpret_cast<uv_pipe_t*>(own.stream()), path));
        requireStarted(uv_listen(own.stream(), SOMAXCONN, [](uv_stream_t* stream, int status) {
            if (status == 0) static_cast<Server*>(stream->loop->data)->accept();
        }));
        uv_timer_init(&loop, &clock);
        constexpr auto milliseconds = static_cast<uint64_t>(secondsBetweenSigns * 1e3);
        const auto noteTick = [](uv_timer_t* timer) { static_cast<Server*>(timer->loop->data)->isTickDue = true; };
        uv_timer_start(&clock, noteTick, milliseconds, milliseconds);
        lastBusy = lastProgress = now();
    }

    /// A stopper's connection stays open, so that the end of this process is what it hears.
    void run() {
        while (!isStopping) {
            uv_run(&loop, UV_RUN_ONCE);
            for (Client& client : clients) attend(client);
            if (std::exchange(isTickDue, false)) tick();
            for (ServerWorker& worker : workers)
                if (worker.state == ServerWorker::State::Idle && worker.process.ending) dismiss(worker);
            std::erase_if(workers, [](const ServerWorker& worker) { return worker.process.isGone(); });
            std::erase_if(clients, [](const Client& client) { return client.pipe.isClosed(); });
            if (!isStopping) serveQueue();
        }
        if (ownsSocket()) removeFile(path);
        for (ServerWorker& worker : workers) dismiss(worker);
        while (!std::ranges::all_of(workers, [](const ServerWorker& worker) { return worker.process.isGone(); }))
            uv_run(&loop, UV_RUN_ONCE);
    }

private:
    double now() const { return static_cast<double>(uv_now(&loop)) / 1e3; }
    bool ownsSocket() const { return !socketIdentity.empty() && os::identityOfFile(path) == socketIdentity; }

    void accept() {
        Client& client = clients.emplace_back(loop, now());
        if (uv_accept(listener->stream(), client.pipe.stream()) == 0 && os::isFromThisUser(*client.pipe.stream()))
            client.pipe.startReading();
        else
            drop(client);
    }

    void attend(Client& client) {
        if (client.state == Client::State::New)
            if (const auto opening = client.pipe.takeMessage()) greet(client, signalOf(*opening));
        if (client.state == Client::State::Served) relay(client);
        if (client.pipe.hasEnded()) drop(client);
    }

    void greet(Client& client, Signal opening) {
        client.state = opening == Signal::Job ? Client::State::Queued : Client::State::Finished;
        if (opening == Signal::Job) client.owesSince.reset();
        if (opening == Signal::Stop) isStopping = true;
        if (opening == Signal::Describe)
            client.pipe.send(fmt::format(
                "{}: process {}, {} of at most {} workers, {} busy, {} compiled", path, uv_os_getpid(), workers.size(),
                capacity, std::ranges::count(workers, ServerWorker::State::Busy, &ServerWorker::state), jobsDone));
    }

    void relay(Client& client) {
        ServerWorker& worker = *client.worker;
        // What a job prints belongs on its client's streams, so the client has to run that job itself.
        if (worker.process.hasPrinted()) return drop(client);
        if (const auto message = client.pipe.takeMessage()) {
            client.owesSince.reset();
            worker.process.requests.send(*message);
        }
        const auto message = worker.process.responses.takeMessage();
        if (!message) {
            if (worker.process.ending) drop(client);
            return;
        }
        client.pipe.send(*message);
        client.owesSince = now();
        if (signalOf(*message) == Signal::Question) return;
        client.state = Client::State::Finished;
        client.worker = nullptr;
        worker.state = ServerWorker::State::Idle;
        worker.lastUsed = lastProgress = now();
        ++jobsDone;
        if (signalOf(*message) == Signal::LastResponse) dismiss(worker);
    }

    /// This is also what ends a hang: the client's time runs out, and it goes.
    void drop(Client& client) {
        if (client.worker) dismiss(*std::exchange(client.worker, nullptr));
        client.state = Client::State::Finished;
        client.pipe.close();
    }

    static void dismiss(ServerWorker& worker) {
        worker.state = ServerWorker::State::Dismissed;
        worker.process.dismiss(true);
    }

    void serveQueue() {
        for (Client& client : clients) {
            if (client.state != Client::State::Queued) continue;
            client.worker = freeWorker();
            if (!client.worker) return;
            client.worker->state = ServerWorker::State::Busy;
            client.state = Client::State::Served;
            client.owesSince = lastBusy = lastProgress = now();
            client.pipe.send(signalled(Signal::Begin));
        }
    }

    /// The oldest is the warmest. Preferring it also lets the others idle out once a burst is over.
    ServerWorker* freeWorker() {
        const auto idle = std::ranges::find(workers, ServerWorker::State::Idle, &ServerWorker::state);
        if (idle != workers.end()) return &*idle;
        if (workers.size() >= capacity) return nullptr;
        workers.emplace_back(loop).process.start(workerCommand, WorkerProcess::Prints::Caught);
        return &workers.back();
    }

    void tick() {
        for (Client& client : clients) {
            const bool isQueued = client.state == Client::State::Queued;
            const bool isSuspended = client.owesSince && now() - *client.owesSince > secondsOfSilence;
            // Nobody waits behind jobs that may never end.
            if (isSuspended || (isQueued && now() - lastProgress > secondsOfSilence)) {
                drop(client);
            } else if (isQueued || client.state == Client::State::Served) {
                client.pipe.send(signalled(Signal::Alive));
                lastBusy = now();
            }
        }
        for (ServerWorker& worker : workers)
            if (worker.state == ServerWorker::State::Idle && now() - worker.lastUsed > idleSeconds) dismiss(worker);
        if (clients.empty() && (now() - lastBusy > idleSeconds || !ownsSocket())) isStopping = true;
    }

    const std::string path;
    const std::string socketIdentity;
    const std::span<const std::string> workerCommand;
    const double idleSeconds;
    const size_t capacity;
    uv_loop_t loop{};
    uv_timer_t clock{};
    std::optional<Pipe> listener;
    std::list<Client> clients; ///< In the order of their arrival.
    std::list<ServerWorker> workers;
    double lastBusy = 0;
    double lastProgress = 0; ///< When a job last began or ended.
    size_t jobsDone = 0;
    bool isTickDue = false;
    bool isStopping = false;
};

} // namespace

void runServer(const std::string& socketPath, std::span<const std::string> workerCommand, const ServerLimits& limits) {
    os::detachFromStarter();
    const os::BrokenPipesIgnored quietly;
    Server server(socketPath, workerCommand, limits);
    server.run();
    std::_Exit(0);
}

void serveClients(const ServerLimits& limits,
                  const std::function<std::string(std::string_view request, const Correspondent&)>& answer) {
    serveRequests([&](std::string_view request) {
        const std::string response = answer(
            request, [](std::string_view question) { return askStarter(signalled(Signal::Question, question)); });
        size_t bytes = 0;
        uv_resident_set_memory(&bytes);
        return signalled(bytes > limits.workerBytes ? Signal::LastResponse : Signal::Response, response);
    });
}

} // namespace muster
