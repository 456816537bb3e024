#include "support/files.hpp"
#include "support/os.hpp"
#include "support/workers/local_socket.hpp"

#include <fmt/format.h>
#include <uv.h>

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

namespace muster::os {
namespace {

/// Where a server finds the socket that `startServer` has made for it.
constexpr int listenerDescriptor = 3;

bool isPeerThisUser(int connection) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

class LocalSocket {
public:
    LocalSocket(const std::string& path, int flags) {
        if (path.size() >= sizeof address.sun_path) return;
        path.copy(address.sun_path, path.size());
        descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    }
    LocalSocket(const LocalSocket&) = delete;
    LocalSocket& operator=(const LocalSocket&) = delete;
    ~LocalSocket() {
        if (descriptor >= 0) close(descriptor);
    }

    bool connect() const { return ::connect(descriptor, name(), sizeof address) == 0; }
    bool listen() const {
        return bind(descriptor, name(), sizeof address) == 0 && ::listen(descriptor, SOMAXCONN) == 0;
    }

    int descriptor = -1;

private:
    const sockaddr* name() const { return reinterpret_cast<const sockaddr*>(&address); }
    sockaddr_un address{.sun_family = AF_UNIX};
};

/// A socket looks abandoned between `bind` and `listen`, so whoever makes or removes one holds this. It gives up after
/// a second, since its holder may have been suspended.
class SocketFolderLock {
public:
    explicit SocketFolderLock(const std::string& path)
        : descriptor(open(folderOf(path).c_str(), O_RDONLY | O_CLOEXEC)) {
        for (int attempt = 0; attempt < 1000; ++attempt) {
            isHeld = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
            if (isHeld || errno != EWOULDBLOCK) return;
            usleep(1000);
        }
    }
    SocketFolderLock(const SocketFolderLock&) = delete;
    SocketFolderLock& operator=(const SocketFolderLock&) = delete;
    ~SocketFolderLock() {
        if (descriptor >= 0) close(descriptor);
    }

    bool isHeld = false;

private:
    int descriptor;
};

void unlinkIfNobodyListens(const std::string& path) {
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) return;
    if (const LocalSocket probe(path, SOCK_NONBLOCK); !probe.connect() && errno == ECONNREFUSED) unlink(path.c_str());
}

std::vector<char*> pointersTo(std::span<const std::string> words) {
    std::vector<char*> pointers;
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

bool spawnDetached(int listener, std::span<const std::string> command, std::span<const std::string> environment) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, listener, listenerDescriptor);
    for (int stream = 0; stream < listenerDescriptor; ++stream)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t id = 0;
    const int error = posix_spawn(&id, command[0].c_str(), &actions, &attributes, pointersTo(command).data(),
                                  pointersTo(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0;
}

} // namespace

std::optional<std::string> serverFolder(bool mayCreate) {
    std::string folder = environmentVariable("MUSTER_SERVER_FOLDER");
    if (folder.empty()) {
        std::string parent;
        for (const char* name : {"XDG_RUNTIME_DIR", "TMPDIR"})
            if (!parent.starts_with('/')) parent = environmentVariable(name);
        folder = fmt::format("{}/muster-{}", parent.starts_with('/') ? parent : "/tmp", geteuid());
    }
    if (!folder.starts_with('/')) folder = joinPath(canonicalPath("."), folder);
    if (mayCreate) mkdir(folder.c_str(), S_IRWXU);
    struct stat status{};
    const bool isPrivate = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                           status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
    return isPrivate ? std::optional(folder) : std::nullopt;
}

std::optional<Connection> Connection::open(const std::string& path, double secondsOfSilence) {
    LocalSocket opened(path, 0);
    const auto microseconds = static_cast<int64_t>(secondsOfSilence * 1e6) + 1;
    const timeval limit{microseconds / 1'000'000, microseconds % 1'000'000};
    for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO})
        setsockopt(opened.descriptor, SOL_SOCKET, direction, &limit, sizeof limit);
    if (!opened.connect() || !isPeerThisUser(opened.descriptor)) return std::nullopt;
    return Connection(std::exchange(opened.descriptor, -1), secondsOfSilence);
}

Connection::~Connection() {
    if (descriptor >= 0) close(descriptor);
}

bool Connection::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        bytes.remove_prefix(static_cast<size_t>(count));
    }
    return true;
}

bool Connection::receive(std::span<char> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = recv(descriptor, bytes.data(), bytes.size(), 0);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        bytes = bytes.subspan(static_cast<size_t>(count));
    }
    return true;
}

void startServer(const std::string& path, std::span<const std::string> command,
                 std::span<const std::string> environment) {
    const LocalSocket listener(path, 0);
    if (listener.descriptor < 0) return;
    {
        const SocketFolderLock lock(path);
        if (!lock.isHeld) return;
        unlinkIfNobodyListens(path);
        // The file gets the socket's mode.
        fchmod(listener.descriptor, S_IRUSR | S_IWUSR);
        if (!listener.listen()) return;
    }
    if (!spawnDetached(listener.descriptor, command, environment)) unlink(path.c_str());
}

void removeIfAbandoned(const std::string& path) {
    if (const SocketFolderLock lock(path); lock.isHeld) unlinkIfNobodyListens(path);
}

void detachFromStarter() {
    DIR* listing = opendir("/proc/self/fd");
    if (!listing || chdir("/") != 0) std::_Exit(2);
    while (const dirent* entry = readdir(listing)) {
        const auto descriptor = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
        if (descriptor > listenerDescriptor && descriptor != dirfd(listing)) close(descriptor);
    }
    closedir(listing);
    fcntl(listenerDescriptor, F_SETFD, FD_CLOEXEC);
}

int openListener(uv_pipe_s& listener, const std::string& /*path*/) {
    return uv_pipe_open(&listener, listenerDescriptor);
}

bool isFromThisUser(uv_stream_s& connection) {
    int descriptor = -1;
    return uv_fileno(reinterpret_cast<uv_handle_t*>(&connection), &descriptor) == 0 && isPeerThisUser(descriptor);
}

std::string identityOfFile(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {};
    return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec);
}

std::string identityOfProcess() {
    std::string identity = identityOfFile("/proc/self/exe");
    for (const auto resource : {RLIMIT_STACK, RLIMIT_AS, RLIMIT_DATA}) {
        rlimit limit{};
        getrlimit(resource, &limit);
        identity += fmt::format(" {}", limit.rlim_cur);
    }
    cpu_set_t processors{};
    sched_getaffinity(0, sizeof processors, &processors);
    return identity + fmt::format(" {} {}", getpriority(PRIO_PROCESS, 0), CPU_COUNT(&processors));
}

std::vector<std::string> wholeEnvironment() {
    std::vector<std::string> variables;
    for (char** each = environ; each && *each; ++each) variables.emplace_back(*each);
    return variables;
}

} // namespace muster::os
