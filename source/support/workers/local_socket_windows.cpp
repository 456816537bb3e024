// A server listens at a named pipe. Pipes lie in no folder, so an empty file stands for each, at the path where a
// socket would be. The pipe is named after that path. Anyone may make a pipe of any name, so both sides check who the
// other is.
#include "support/files.hpp"
#include "support/native_path.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "support/workers/local_socket.hpp"

#include <fmt/format.h>
#include <uv.h>

#include "support/win32.hpp" // After uv.h, which has to include winsock2.h first.

#include <algorithm>
#include <cwchar>
#include <utility>

namespace muster::os {
namespace {

std::string pipeOf(const std::string& path) { return R"(\\.\pipe\muster-)" + contentHash(path); }

/// Without connecting to it.
bool isListenedAt(const std::string& path) {
    return WaitNamedPipeW(toWide(pipeOf(path)).c_str(), 1) || GetLastError() == ERROR_SEM_TIMEOUT;
}

/// The bytes of the user's SID, and whether the process is elevated. Empty if that can't be found out.
std::string userOf(DWORD processId) {
    const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, processId));
    HANDLE opened = nullptr;
    if (!process || !OpenProcessToken(process.get(), TOKEN_QUERY, &opened)) return {};
    const Handle token(opened);
    struct {
        TOKEN_USER user;
        char sid[SECURITY_MAX_SID_SIZE];
    } owner{};
    TOKEN_ELEVATION elevation{};
    DWORD size = 0;
    if (!GetTokenInformation(opened, TokenUser, &owner, sizeof owner, &size) ||
        !GetTokenInformation(opened, TokenElevation, &elevation, sizeof elevation, &size))
        return {};
    return std::string(static_cast<const char*>(owner.user.User.Sid), GetLengthSid(owner.user.User.Sid)) +
           (elevation.TokenIsElevated ? "+" : "-");
}

bool isThisUser(DWORD processId) {
    const std::string user = userOf(processId);
    return !user.empty() && user == userOf(GetCurrentProcessId());
}

/// Repeats `start`, which begins a read or a write, until `size` bytes have gone.
bool transfer(HANDLE pipe, size_t size, double seconds, const auto& start) {
    const Handle event(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    for (size_t done = 0; done < size;) {
        OVERLAPPED operation{};
        operation.hEvent = event.get();
        if (!start(done, static_cast<DWORD>(std::min<size_t>(size - done, 1 << 20)), &operation)) {
            if (GetLastError() != ERROR_IO_PENDING) return false;
            if (WaitForSingleObject(event.get(), static_cast<DWORD>(seconds * 1e3)) != WAIT_OBJECT_0) CancelIo(pipe);
        }
        DWORD count = 0;
        if (!GetOverlappedResult(pipe, &operation, &count, TRUE) || count == 0) return false;
        done += count;
    }
    return true;
}

} // namespace

std::optional<std::string> serverFolder(bool mayCreate) {
    std::string folder = environmentVariable("MUSTER_SERVER_FOLDER");
    if (folder.empty() && userCacheFolder().empty()) return std::nullopt;
    folder = canonicalPath(folder.empty() ? joinPath(userCacheFolder(), "muster-servers") : folder);
    if (mayCreate) CreateDirectoryW(nativePath(folder).c_str(), nullptr);
    return isFolder(folder) ? std::optional(folder) : std::nullopt;
}

std::optional<Connection> Connection::open(const std::string& path, double secondsOfSilence) {
    const std::wstring name = toWide(pipeOf(path));
    Handle pipe;
    // The flags keep whoever listens from acting as this user.
    do {
        pipe = Handle(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                                  FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr));
    } while (!pipe && GetLastError() == ERROR_PIPE_BUSY &&
             WaitNamedPipeW(name.c_str(), static_cast<DWORD>(secondsOfSilence * 1e3)));
    ULONG server = 0;
    if (!pipe || !GetNamedPipeServerProcessId(pipe.get(), &server) || !isThisUser(server)) return std::nullopt;
    return Connection(HandleToLong(pipe.release()), secondsOfSilence); // A handle has only 32 significant bits.
}

Connection::~Connection() {
    if (descriptor >= 0) CloseHandle(LongToHandle(descriptor));
}

bool Connection::send(std::string_view bytes) const {
    HANDLE pipe = LongToHandle(descriptor);
    return transfer(pipe, bytes.size(), patience, [&](size_t done, DWORD size, OVERLAPPED* operation) {
        return WriteFile(pipe, bytes.data() + done, size, nullptr, operation);
    });
}

bool Connection::receive(std::span<char> bytes) const {
    HANDLE pipe = LongToHandle(descriptor);
    return transfer(pipe, bytes.size(), patience, [&](size_t done, DWORD size, OVERLAPPED* operation) {
        return ReadFile(pipe, bytes.data() + done, size, nullptr, operation);
    });
}

/// A pipe can't be handed over, so this waits until the new process listens.
void startServer(const std::string& path, std::span<const std::string> command,
                 std::span<const std::string> environment) {
    const FolderLock lock(folderOf(path));
    if (isListenedAt(path) || replaceFile(path, "") != 0) return;
    std::vector<std::string> variables(environment.begin(), environment.end());
    // Windows' own libraries need the first, and the loader may find muster's through the second.
    for (const char* name : {"SystemRoot", "PATH"})
        if (const std::string value = environmentVariable(name); !value.empty())
            variables.push_back(name + ("=" + value));
    // A process that is given no streams may get its starter's, and whoever reads those would wait for the server to
    // end.
    const Handle nowhere(CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                     OPEN_EXISTING, 0, nullptr));
    const HANDLE streams[] = {nowhere.get(), nowhere.get(), nowhere.get()};
    // A folder can't be removed while it is the current one of the server, or of the host of its console.
    const Handle server = startProcess(command, {.streams = streams,
                                                 .environment = variables,
                                                 .folder = environmentVariable("SystemRoot"),
                                                 .flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP});
    constexpr int mostWaits = 1000;
    for (int wait = 0; server && wait < mostWaits && !isListenedAt(path); ++wait)
        if (WaitForSingleObject(server.get(), 5) != WAIT_TIMEOUT) break;
}

void removeIfAbandoned(const std::string& path) {
    const FolderLock lock(folderOf(path));
    if (!isListenedAt(path) && readFileIfPresent(path) == "") DeleteFileW(nativePath(path).c_str());
}

// `startServer` has given it nothing of the starter's.
void detachFromStarter() {}

int openListener(uv_pipe_s& listener, const std::string& path) { return uv_pipe_bind(&listener, pipeOf(path).c_str()); }

bool isFromThisUser(uv_stream_s& connection) {
    HANDLE pipe = nullptr;
    ULONG client = 0;
    return uv_fileno(reinterpret_cast<uv_handle_t*>(&connection), &pipe) == 0 &&
           GetNamedPipeClientProcessId(pipe, &client) && isThisUser(client);
}

std::string identityOfFile(const std::string& path) {
    const Handle file(CreateFileW(nativePath(path).c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                  nullptr, OPEN_EXISTING, 0, nullptr));
    BY_HANDLE_FILE_INFORMATION about{};
    if (!file || !GetFileInformationByHandle(file.get(), &about)) return {};
    return fmt::format("{} {}.{} {} {}.{}", about.dwVolumeSerialNumber, about.nFileIndexHigh, about.nFileIndexLow,
                       about.nFileSizeLow, about.ftLastWriteTime.dwHighDateTime, about.ftLastWriteTime.dwLowDateTime);
}

std::string identityOfProcess() {
    DWORD_PTR processors = 0;
    DWORD_PTR ofSystem = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &processors, &ofSystem);
    return fmt::format("{} {} {} {}", identityOfFile(ownPath()), contentHash(userOf(GetCurrentProcessId())),
                       GetPriorityClass(GetCurrentProcess()), processors);
}

std::vector<std::string> wholeEnvironment() {
    std::vector<std::string> variables;
    wchar_t* block = GetEnvironmentStringsW();
    for (const wchar_t* each = block; *each != L'\0'; each += std::wcslen(each) + 1) variables.push_back(toUtf8(each));
    FreeEnvironmentStringsW(block);
    return variables;
}

} // namespace muster::os
