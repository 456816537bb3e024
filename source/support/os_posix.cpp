#include "support/os.hpp"

#include "support/files.hpp"
#include "support/native_path.hpp"
#include "support/refusal.hpp"

#include <fmt/format.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

namespace muster::os {
namespace {

constexpr int fatalSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM};
const LastWords* lastWords = nullptr;

struct Descriptor {
    int number;
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number >= 0) close(number);
    }
};

int checked(int result, const char* action) {
    if (result < 0)
        throw Refusal({.rule = "io",
                       .message = fmt::format("cannot {}: {}", action, std::generic_category().message(errno)),
                       .fix = "run fewer jobs at once (-j), or raise the limits on processes, memory and open files"});
    return result;
}

bool writeAll(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(file, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        bytes.remove_prefix(static_cast<size_t>(count));
    }
    return true;
}

int waitForExit(pid_t id) {
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

std::string descriptorPath(int file) { return fmt::format("/proc/self/fd/{}", file); }

} // namespace

const Conventions conventions{.programSuffix = "",
                              .libraryPrefix = "lib",
                              .librarySuffix = ".so",
                              .vulkanLoader = "libvulkan.so.1",
                              .searchPathSeparator = ':',
                              .hasLinks = true,
                              .hasDrives = false};

std::vector<std::string> startProgram(int count, char** arguments) {
    std::signal(SIGXFSZ, SIG_IGN); // A write past the limit on file sizes then fails, and doesn't end the process.
    return {arguments, arguments + count};
}

SharedLibrary::SharedLibrary(const std::string& name, const std::string& fix)
    : handle(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (!handle)
        throw Refusal({.rule = "missing-library", .message = fmt::format("cannot load {}", dlerror()), .fix = fix});
}

void* SharedLibrary::symbol(const char* name) const { return dlsym(handle, name); }

bool matchesWildcards(const std::string& pattern, const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0;
}

std::string ownPath() { return canonicalPath(pathOfCode(reinterpret_cast<void*>(&waitForExit))); }

std::string pathOfCode(const void* address) {
    Dl_info info{};
    link_map* object = nullptr;
    dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    return object && *object->l_name ? object->l_name : "/proc/self/exe";
}

std::string environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

void setEnvironmentVariable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

bool errorsGoToTerminal() { return isatty(STDERR_FILENO) != 0; }

std::string userCacheFolder() {
    const std::string cache = environmentVariable("XDG_CACHE_HOME");
    return cache.empty() ? joinPath(environmentVariable("HOME"), ".cache") : cache;
}

std::string createTemporaryFolder() {
    std::string path = std::filesystem::temp_directory_path() / "muster-XXXXXX";
    return mkdtemp(path.data()) != nullptr ? path : "";
}

std::string quotedWord(const std::string& word) {
    constexpr std::string_view harmless = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:";
    if (!word.empty() && word.find_first_not_of(harmless) == std::string::npos) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

std::string nameOfSignal(int signal) { return strsignal(signal); }

void endWithParent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

BrokenPipesIgnored::BrokenPipesIgnored() : previous(std::signal(SIGPIPE, SIG_IGN)) {}
BrokenPipesIgnored::~BrokenPipesIgnored() { std::signal(SIGPIPE, previous); }

LastWords::LastWords(Ending afterCrash, Ending afterTimeout, double seconds)
    : crash(std::move(afterCrash)), timeout(std::move(afterTimeout)) {
    lastWords = this;
    static char spareStack[1 << 16]; // The crash may be that the usual one is full.
    const stack_t stack{.ss_sp = spareStack, .ss_size = sizeof spareStack};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_handler = speak;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : fatalSignals) sigaction(signal, &action, nullptr);
    const auto microseconds = static_cast<int64_t>(std::ceil(std::min(seconds, 1e8) * 1e6));
    const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

LastWords::~LastWords() {
    const itimerval stopped{};
    setitimer(ITIMER_REAL, &stopped, nullptr);
    for (const int signal : fatalSignals) std::signal(signal, SIG_DFL);
}

void LastWords::speak(int signal) {
    const Ending& ending = signal == SIGALRM ? lastWords->timeout : lastWords->crash;
    writeAll(ending.goesToOutput ? STDOUT_FILENO : STDERR_FILENO, ending.text);
    _exit(ending.exitCode);
}

FolderLock::FolderLock(const std::string& folder)
    : descriptor(open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor, LOCK_EX);
}

FolderLock::~FolderLock() { close(descriptor); }

std::filesystem::path parsedPath(const std::string& path) { return path; }
std::filesystem::path nativePath(const std::string& path) { return path; }
std::string textOf(const std::filesystem::path& path) { return path.generic_string(); }

std::string absolutePath(const std::string& path) { return textOf(std::filesystem::absolute(path)); }

std::string resolvedPath(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code unresolvable;
    fs::path canonical = fs::weakly_canonical(path, unresolvable);
    // That stops at a link whose target doesn't exist yet.
    constexpr int maxLinks = 40;
    std::error_code missing;
    for (int link = 0; link < maxLinks && !unresolvable && fs::is_symlink(canonical, missing); ++link)
        canonical = fs::weakly_canonical(canonical.parent_path() / fs::read_symlink(canonical), unresolvable);
    return unresolvable ? path : textOf(canonical);
}

std::vector<FolderEntry> listFolder(const std::string& path, std::error_code& error) {
    std::vector<FolderEntry> entries;
    std::error_code unknown;
    for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error))
        entries.push_back({entry->path().filename(), entry->is_directory(unknown), entry->is_symlink(unknown)});
    return entries;
}

int64_t timeOfFile(const std::string& path) {
    struct stat about{};
    return stat(path.c_str(), &about) == 0 ? about.st_mtim.tv_sec * 1'000'000'000 + about.st_mtim.tv_nsec : 0;
}

void touchFile(const std::string& path) {
    std::error_code readOnly;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), readOnly);
}

std::FILE* openForReading(const std::string& path) { return std::fopen(path.c_str(), "rb"); }

bool isDevice(const std::string& path) { return path.starts_with("/dev/"); }

int replaceFile(const std::string& path, std::string_view bytes) {
    struct stat existing{};
    const bool exists = stat(path.c_str(), &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) { // Such as /dev/null, which a rename would replace.
        const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
        return device.number >= 0 && writeAll(device.number, bytes) ? 0 : errno;
    }
    if (!exists && errno == ELOOP) return errno;
    const mode_t permissions = existing.st_mode & ALLPERMS;
    const bool isLink = lstat(path.c_str(), &existing) == 0 && S_ISLNK(existing.st_mode);
    const std::string target = isLink ? canonicalPath(path) : path;
    const std::string folder = folderOf(target);
    const std::string staged = joinPath(folder, fmt::format(".muster-{}.tmp", gettid()));

    // A file that has no name until it is whole leaves nothing behind when the process is killed.
    const Descriptor unnamed(open(folder.empty() ? "." : folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    const auto nameIt = [&](const std::string& name) {
        return linkat(AT_FDCWD, descriptorPath(unnamed.number).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (unnamed.number >= 0 && !writeAll(unnamed.number, bytes)) return errno;
    if (unnamed.number >= 0 && !exists && nameIt(target)) return 0;
    bool written = unnamed.number >= 0 && nameIt(staged);
    if (!written) { // Network file systems have no unnamed files.
        const Descriptor named(open(staged.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
        written = named.number >= 0 && writeAll(named.number, bytes);
    }
    if (written && exists) chmod(staged.c_str(), permissions);
    if (written && rename(staged.c_str(), target.c_str()) == 0) return 0;
    const int error = errno;
    unlink(staged.c_str());
    return error;
}

ProcessResult run(std::span<const std::string> arguments, std::string_view input) {
    // Files in memory never fill up as pipes do, so nothing has to be read while the program runs.
    const auto memoryFile = [] { return Descriptor(checked(memfd_create("muster", MFD_CLOEXEC), "start a program")); };
    const Descriptor streams[] = {memoryFile(), memoryFile(), memoryFile()};
    checked(writeAll(streams[0].number, input) ? 0 : -1, "pass input to a program");
    lseek(streams[0].number, 0, SEEK_SET);

    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; ++stream) {
        if (stream != STDIN_FILENO) fcntl(streams[stream].number, F_SETFL, O_APPEND);
        posix_spawn_file_actions_adddup2(&actions, streams[stream].number, stream);
    }
    pid_t id = 0;
    const int error = posix_spawnp(&id, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw Refusal(
            {.rule = "io",
             .message = fmt::format("cannot run '{}': {}", arguments[0], std::generic_category().message(error)),
             .fix = "install it, or give its full path"});

    const int status = waitForExit(id);
    return {.exitCode = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
            .output = readFile(descriptorPath(streams[1].number)),
            .errors = readFile(descriptorPath(streams[2].number))};
}

void preferLargePages(void* start, size_t size) {
    constexpr size_t pageSize = size_t{2} << 20;
    // Below that, half-empty pages would add too much to the peak of memory.
    if (size < 4 * pageSize) return;
    if (std::align(pageSize, pageSize, start, size) != nullptr) madvise(start, size - size % pageSize, MADV_HUGEPAGE);
}

} // namespace muster::os
