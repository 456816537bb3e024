#include "support/os.hpp"

#include "support/files.hpp"
#include "support/native_path.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"
#include "support/win32.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <vector>

namespace muster::os {
namespace {

constexpr size_t longestPath = 32768;
constexpr int timeIsUp = 0; ///< In place of a signal.
/// Windows takes a path that starts so as it is, and with no limit of 260 characters.
constexpr std::wstring_view verbatim = LR"(\\?\)";
constexpr std::wstring_view verbatimServer = LR"(\\?\UNC\)";
const LastWords* lastWords = nullptr;
HANDLE lastWordsTimer = nullptr;

std::string lastErrorInWords() {
    return std::string(trim(std::system_category().message(static_cast<int>(GetLastError()))));
}

int lastErrorAsErrno() {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return ENOENT;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_INVALID_NAME: return EINVAL;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    default: return EACCES;
    }
}

bool writeAll(HANDLE file, std::string_view bytes) {
    while (!bytes.empty()) {
        DWORD count = 0;
        if (!WriteFile(file, bytes.data(), static_cast<DWORD>(std::min<size_t>(bytes.size(), 1 << 30)), &count,
                       nullptr))
            return false;
        bytes.remove_prefix(count);
    }
    return true;
}

std::string readFromStart(HANDLE file) {
    SetFilePointer(file, 0, nullptr, FILE_BEGIN);
    std::string bytes;
    std::array<char, 4096> chunk{};
    for (DWORD count = 0; ReadFile(file, chunk.data(), DWORD{4096}, &count, nullptr) && count != 0;)
        bytes.append(chunk.data(), count);
    return bytes;
}

/// No other running thread of any process makes the same one.
std::string uniqueName() {
    static std::atomic<unsigned> made = 0;
    return fmt::format("muster-{}-{}-{}", GetCurrentProcessId(), GetTickCount64(), made++);
}

std::string inTemporaryFolder(const std::string& name) {
    return joinPath(toUtf8(std::filesystem::temp_directory_path().native()), name);
}

/// For a function of Windows that fills a buffer, or else returns the size that it needs. Empty if it fails.
std::wstring textFrom(const auto& fill) {
    std::wstring text(MAX_PATH, L'\0');
    while (true) {
        const size_t room = text.size();
        text.resize(fill(text.data(), static_cast<DWORD>(room)));
        if (text.size() < room) return text;
    }
}

/// With backslashes, and without "." and "..".
std::wstring fullPath(const std::string& path) {
    const std::wstring given = toWide(path);
    const std::wstring full =
        textFrom([&](wchar_t* text, DWORD room) { return GetFullPathNameW(given.c_str(), room, text, nullptr); });
    return full.empty() ? given : full;
}

std::wstring withoutVerbatim(const std::wstring& path) {
    if (path.starts_with(verbatimServer)) return LR"(\\)" + path.substr(verbatimServer.size());
    const bool hasDrive = path.starts_with(verbatim) && path.find(L':') == verbatim.size() + 1;
    return hasDrive ? path.substr(verbatim.size()) : path;
}

/// With "[", a set such as [a-c] or [!x]. Gives how much of the pattern one character takes, or 0 if it doesn't match.
size_t matchCharacter(std::wstring_view pattern, wchar_t character) {
    const size_t first = pattern.starts_with(L"[!") || pattern.starts_with(L"[^") ? 2 : 1;
    const size_t end = pattern[0] == L'[' ? pattern.find(L']', first + 1) : std::wstring_view::npos;
    if (end == std::wstring_view::npos) return pattern[0] == L'?' || pattern[0] == character ? 1 : 0;
    bool isInSet = false;
    for (size_t at = first; at < end; ++at) {
        const wchar_t low = pattern[at];
        if (at + 2 < end && pattern[at + 1] == L'-') at += 2;
        isInSet |= low <= character && character <= pattern[at];
    }
    return isInSet == (first == 1) ? end + 1 : 0;
}

} // namespace

const Conventions conventions{.programSuffix = ".exe",
                              .libraryPrefix = "",
                              .librarySuffix = ".dll",
                              .vulkanLoader = "vulkan-1.dll",
                              .searchPathSeparator = ';',
                              .hasLinks = false,
                              .hasDrives = true};

std::wstring toWide(std::string_view utf8) {
    std::wstring wide(utf8.size(), L'\0');
    const auto size = static_cast<int>(utf8.size());
    wide.resize(static_cast<size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size)));
    return wide;
}

std::string toUtf8(std::wstring_view wide) {
    std::string utf8(3 * wide.size(), '\0');
    utf8.resize(static_cast<size_t>(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                                        utf8.data(), static_cast<int>(utf8.size()), nullptr, nullptr)));
    return utf8;
}

std::vector<std::string> startProgram(int /*count*/, char** /*arguments*/) {
    for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
    // A worker that crashes must end, and not wait for a click.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    // The code page belongs to the console, which outlasts this process.
    static const UINT codePage = GetConsoleOutputCP();
    if (codePage != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(codePage); });

    int count = 0;
    wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> words;
    for (const wchar_t* word : std::span(wide, static_cast<size_t>(count))) words.push_back(toUtf8(word));
    LocalFree(wide);
    return words;
}

SharedLibrary::SharedLibrary(const std::string& name, const std::string& fix) {
    // With a full path, what the library needs is looked for beside it.
    const bool hasFolder = !folderOf(name).empty();
    const std::filesystem::path path = hasFolder ? nativePath(canonicalPath(name)) : parsedPath(name);
    // So is what it loads later by name, as Slang does its optimizer.
    if (hasFolder) AddDllDirectory(path.parent_path().c_str());
    handle = LoadLibraryExW(path.c_str(), nullptr,
                            LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (hasFolder ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0));
    if (!handle)
        throw Refusal({.rule = "missing-library",
                       .message = fmt::format("cannot load {}: {}", name, lastErrorInWords()),
                       .fix = fix});
}

void* SharedLibrary::symbol(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle), name));
}

bool matchesWildcards(const std::string& pattern, const std::string& name) {
    if (name.starts_with('.') && !pattern.starts_with('.')) return false;
    const std::wstring wanted = toWide(pattern);
    // The places in the pattern that the name so far can lead to.
    std::vector<bool> reached(wanted.size() + 1);
    reached[0] = true;
    const auto skipStars = [&] {
        for (size_t at = 0; at < wanted.size(); ++at)
            if (reached[at] && wanted[at] == L'*') reached[at + 1] = true;
    };
    for (const wchar_t character : toWide(name)) {
        skipStars();
        std::vector<bool> next(reached.size());
        for (size_t at = 0; at < wanted.size(); ++at) {
            if (!reached[at]) continue;
            if (wanted[at] == L'*')
                next[at] = true;
            else if (const size_t taken = matchCharacter(std::wstring_view(wanted).substr(at), character))
                next[at + taken] = true;
        }
        reached = std::move(next);
    }
    skipStars();
    return reached.back();
}

std::string ownPath() { return canonicalPath(pathOfCode(&lastWords)); }

std::string pathOfCode(const void* address) {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       static_cast<const wchar_t*>(address), &module);
    std::wstring path(longestPath, L'\0');
    path.resize(GetModuleFileNameW(module, path.data(), DWORD{longestPath}));
    return toUtf8(path);
}

std::string environmentVariable(const char* name) {
    std::wstring value(longestPath, L'\0');
    value.resize(GetEnvironmentVariableW(toWide(name).c_str(), value.data(), DWORD{longestPath}));
    return toUtf8(value);
}

void setEnvironmentVariable(const char* name, const std::string& value) {
    _wputenv_s(toWide(name).c_str(), toWide(value).c_str());
}

bool errorsGoToTerminal() {
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(errors, &mode) && SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::string userCacheFolder() { return environmentVariable("LOCALAPPDATA"); }

std::string createTemporaryFolder() {
    const std::string path = inTemporaryFolder(uniqueName());
    return CreateDirectoryW(nativePath(path).c_str(), nullptr) ? path : "";
}

/// As CommandLineToArgvW reads it: backslashes are special only before a quote.
std::string quotedWord(const std::string& word) {
    if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
    std::string quoted = "\"";
    size_t backslashes = 0;
    for (const char c : word) {
        if (c == '"') quoted.append(backslashes + 1, '\\');
        quoted += c;
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    return quoted.append(backslashes, '\\') + '"';
}

std::string nameOfSignal(int signal) { return fmt::format("signal {}", signal); }

// libuv starts workers in a job that ends with their parent, and a broken pipe is only an error.
void endWithParent() {}
BrokenPipesIgnored::BrokenPipesIgnored() : previous(nullptr) {}
BrokenPipesIgnored::~BrokenPipesIgnored() = default;

LastWords::LastWords(Ending afterCrash, Ending afterTimeout, double seconds)
    : crash(std::move(afterCrash)), timeout(std::move(afterTimeout)) {
    lastWords = this;
    ULONG spareStack = 1 << 16; // The crash may be that the usual one is full.
    SetThreadStackGuarantee(&spareStack);
    SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*) -> LONG {
        speak(SIGSEGV);
        return EXCEPTION_EXECUTE_HANDLER;
    });
    std::signal(SIGABRT, speak);
    if (seconds > 0)
        CreateTimerQueueTimer(
            &lastWordsTimer, nullptr, [](void*, BOOLEAN) { speak(timeIsUp); }, nullptr,
            static_cast<DWORD>(std::min(seconds, 1e6) * 1e3), 0, WT_EXECUTEONLYONCE);
}

LastWords::~LastWords() {
    if (lastWordsTimer) DeleteTimerQueueTimer(nullptr, std::exchange(lastWordsTimer, nullptr), INVALID_HANDLE_VALUE);
    SetUnhandledExceptionFilter(nullptr);
    std::signal(SIGABRT, SIG_DFL);
}

void LastWords::speak(int signal) {
    const Ending& ending = signal == timeIsUp ? lastWords->timeout : lastWords->crash;
    writeAll(GetStdHandle(ending.goesToOutput ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE), ending.text);
    TerminateProcess(GetCurrentProcess(), static_cast<UINT>(ending.exitCode));
}

// A handle has only 32 significant bits.
FolderLock::FolderLock(const std::string& folder)
    : descriptor(HandleToLong(
          CreateMutexW(nullptr, FALSE, toWide("muster-" + contentHash(lowerCase(canonicalPath(folder)))).c_str()))) {
    WaitForSingleObject(LongToHandle(descriptor), INFINITE);
}

FolderLock::~FolderLock() {
    const Handle mutex(LongToHandle(descriptor));
    ReleaseMutex(mutex.get());
}

std::filesystem::path parsedPath(const std::string& path) { return withoutVerbatim(toWide(path)); }

std::filesystem::path nativePath(const std::string& path) {
    constexpr size_t longestPlain = MAX_PATH - 13; // A new folder must leave room for a short name.
    const std::wstring full = fullPath(path);
    if (full.size() <= longestPlain || full.starts_with(verbatim)) return full;
    return full.starts_with(LR"(\\)") ? std::wstring(verbatimServer) + full.substr(2) : std::wstring(verbatim) + full;
}

// MinGW's generic_string would make /server of //server.
std::string textOf(const std::filesystem::path& path) {
    std::string text;
    for (const char c : toUtf8(withoutVerbatim(path.native())))
        if (c != '/' && c != '\\')
            text += c;
        else if (text.size() < 2 || text.back() != '/')
            text += '/';
    return text;
}

std::string absolutePath(const std::string& path) { return textOf(fullPath(path)); }

std::string resolvedPath(const std::string& path) {
    if (isDevice(path)) return path;
    // Only what exists can be asked for its name, so the names after that stay as they are.
    for (size_t end = path.size(); end != std::string::npos && end > 2; end = path.rfind('/', end - 1)) {
        const Handle file(CreateFileW(nativePath(path.substr(0, end)).c_str(), 0,
                                      FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                                      FILE_FLAG_BACKUP_SEMANTICS, nullptr));
        if (!file) continue;
        const std::wstring name =
            textFrom([&](wchar_t* text, DWORD room) { return GetFinalPathNameByHandleW(file.get(), text, room, 0); });
        return name.empty() ? path : textOf(name + toWide(path.substr(end)));
    }
    return path;
}

// MinGW's directory_iterator takes no long path, and knows no links.
std::vector<FolderEntry> listFolder(const std::string& path, std::error_code& error) {
    std::vector<FolderEntry> entries;
    WIN32_FIND_DATAW found{};
    HANDLE search = FindFirstFileW(nativePath(joinPath(path, "*")).c_str(), &found);
    for (bool hasNext = search != INVALID_HANDLE_VALUE; hasNext; hasNext = FindNextFileW(search, &found)) {
        std::string name = toUtf8(found.cFileName);
        const bool isLink = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                            IsReparseTagNameSurrogate(found.dwReserved0);
        if (name != "." && name != "..")
            entries.push_back({std::move(name), (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0, isLink});
    }
    // The second is for the root of an empty drive, which lacks even ".".
    const bool isWhole = GetLastError() == ERROR_NO_MORE_FILES || GetLastError() == ERROR_FILE_NOT_FOUND;
    error.assign(isWhole ? 0 : lastErrorAsErrno(), std::generic_category());
    if (search != INVALID_HANDLE_VALUE) FindClose(search);
    return entries;
}

// MinGW's last_write_time reads and writes only whole seconds.
int64_t timeOfFile(const std::string& path) {
    WIN32_FILE_ATTRIBUTE_DATA about{};
    if (!GetFileAttributesExW(nativePath(path).c_str(), GetFileExInfoStandard, &about)) return 0;
    return (int64_t{about.ftLastWriteTime.dwHighDateTime} << 32) | about.ftLastWriteTime.dwLowDateTime;
}

void touchFile(const std::string& path) {
    const Handle file(CreateFileW(nativePath(path).c_str(), FILE_WRITE_ATTRIBUTES,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING, 0,
                                  nullptr));
    FILETIME now{};
    GetSystemTimeAsFileTime(&now);
    if (file) SetFileTime(file.get(), nullptr, nullptr, &now);
}

std::FILE* openForReading(const std::string& path) {
    std::FILE* file = _wfopen(nativePath(path).c_str(), L"rbN");
    if (file == nullptr && errno == EACCES && isFolder(path)) errno = EISDIR;
    return file;
}

bool isDevice(const std::string& path) { return lowerCase(fileName(path)) == "nul"; }

int replaceFile(const std::string& path, std::string_view bytes) {
    if (isDevice(path)) return 0;
    if (isFolder(path)) return EISDIR;
    const DWORD attributes = GetFileAttributesW(nativePath(path).c_str());
    const bool isLink = attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
    const std::string target = isLink ? canonicalPath(path) : path;
    const std::filesystem::path staged = nativePath(joinPath(folderOf(target), "." + uniqueName() + ".tmp"));
    Handle file(CreateFileW(staged.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr));
    if (!file) return lastErrorAsErrno();
    int error = writeAll(file.get(), bytes) ? 0 : lastErrorAsErrno();
    file = Handle();
    // A file can't be replaced while another process has it open, as virus scanners and indexers briefly do.
    constexpr int attempts = 50;
    for (int attempt = 1; error == 0; ++attempt) {
        if (MoveFileExW(staged.c_str(), nativePath(target).c_str(), MOVEFILE_REPLACE_EXISTING)) return 0;
        if (const int cause = lastErrorAsErrno(); cause != EACCES || attempt == attempts)
            error = cause;
        else
            Sleep(20);
    }
    DeleteFileW(staged.c_str());
    return error;
}

Handle startProcess(std::span<const std::string> arguments, const ProcessSetup& setup) {
    std::wstring line;
    for (const std::string& argument : arguments) line += (line.empty() ? L"" : L" ") + toWide(quotedWord(argument));
    std::wstring environment;
    for (const std::string& variable : setup.environment) environment.append(toWide(variable)).push_back(L'\0');

    STARTUPINFOEXW startup{};
    startup.StartupInfo.cb = sizeof startup;
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<char> attributes(size);
    startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
    InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
    std::vector<Handle> copies;
    std::vector<HANDLE> inherited;
    HANDLE* slots[] = {&startup.StartupInfo.hStdInput, &startup.StartupInfo.hStdOutput, &startup.StartupInfo.hStdError};
    for (size_t index = 0; index < setup.streams.size(); ++index) {
        startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        HANDLE self = GetCurrentProcess();
        // A program with a window may lack a stream, and then so does its child.
        if (setup.streams[index] == INVALID_HANDLE_VALUE ||
            !DuplicateHandle(self, setup.streams[index], self, slots[index], 0, TRUE, DUPLICATE_SAME_ACCESS))
            continue;
        inherited.push_back(copies.emplace_back(*slots[index]).get());
    }
    if (!inherited.empty())
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(),
                                  inherited.size() * sizeof(HANDLE), nullptr, nullptr);
    PROCESS_INFORMATION started{};
    CreateProcessW(nullptr, line.data(), nullptr, nullptr, !inherited.empty(),
                   setup.flags | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT,
                   environment.empty() ? nullptr : environment.data(),
                   setup.folder.empty() ? nullptr : toWide(setup.folder).c_str(), &startup.StartupInfo, &started);
    const DWORD error = GetLastError();
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    copies.clear();
    if (started.hThread) CloseHandle(started.hThread);
    SetLastError(error);
    return Handle(started.hProcess);
}

ProcessResult run(std::span<const std::string> arguments, std::string_view input) {
    const auto refuse = [&](const char* fix) {
        throw Refusal({.rule = "io",
                       .message = fmt::format("cannot run '{}': {}", arguments[0], lastErrorInWords()),
                       .fix = fix});
    };
    // Files never fill up as pipes do, so nothing has to be read while the program runs.
    std::array<Handle, 3> files;
    for (Handle& file : files) {
        file = Handle(CreateFileW(nativePath(inTemporaryFolder(uniqueName())).c_str(), GENERIC_READ | GENERIC_WRITE, 0,
                                  nullptr, CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr));
        if (!file) refuse("set TEMP to a folder that can be written");
    }
    if (!writeAll(files[0].get(), input)) refuse("free some space in the folder TEMP");
    SetFilePointer(files[0].get(), 0, nullptr, FILE_BEGIN);
    const HANDLE streams[] = {files[0].get(), files[1].get(), files[2].get()};
    const Handle process = startProcess(arguments, {.streams = streams, .flags = CREATE_NO_WINDOW});
    if (!process) refuse("install it, or give its full path");
    WaitForSingleObject(process.get(), INFINITE);
    DWORD exitCode = 0;
    GetExitCodeProcess(process.get(), &exitCode);
    return {static_cast<int>(exitCode), readFromStart(streams[1]), readFromStart(streams[2])};
}

// Large pages take a privilege here.
void preferLargePages(void* /*start*/, size_t /*size*/) {}

} // namespace muster::os
