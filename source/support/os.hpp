// What the standard library leaves to the operating system. os_posix.cpp and os_windows.cpp implement it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace muster::os {

struct Conventions {
    const char* programSuffix;
    const char* libraryPrefix;
    const char* librarySuffix;
    const char* vulkanLoader;
    char searchPathSeparator;
    bool hasLinks;  ///< Whether any user may make a symbolic link.
    bool hasDrives; ///< Whether a path may start as C: or //server does, and a backslash separates its folders too.
};
extern const Conventions conventions;

inline std::string programFileName(const std::string& name) { return name + conventions.programSuffix; }
inline std::string libraryFileName(const std::string& name) {
    return conventions.libraryPrefix + name + conventions.librarySuffix;
}

/// The first thing for `main` to call. Sets up the streams and signals, and gives the arguments in UTF-8.
std::vector<std::string> startProgram(int count, char** arguments);

/// A shared library that stays loaded until the process ends. Throws a `Refusal` ("missing-library") with the
/// loader's reason and `fix`. A name without a folder is searched for as the program's own libraries are.
class SharedLibrary {
public:
    SharedLibrary(const std::string& name, const std::string& fix);
    template <class Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }

private:
    void* symbol(const char* name) const;
    void* handle;
};

/// The file that holds this code: the program, or the shared library that muster was linked into.
std::string ownPath();
/// The same for any code, as the loader was given it: links are not resolved.
std::string pathOfCode(const void* address);
/// Matches one file name against a pattern with *, ? and [...]. Only a literal dot matches a leading dot.
bool matchesWildcards(const std::string& pattern, const std::string& name);
std::string environmentVariable(const char* name); ///< Empty if it isn't set.
void setEnvironmentVariable(const char* name, const std::string& value);
bool errorsGoToTerminal();
std::string userCacheFolder();
/// A new folder that is the user's alone. Empty if none can be made.
std::string createTemporaryFolder();
/// As it must be written in a command line to arrive as one argument.
std::string quotedWord(const std::string& word);

/// "Segmentation fault".
std::string nameOfSignal(int signal);
/// Has this process killed when its parent ends.
void endWithParent();

/// While one exists, a write to a pipe that nobody reads fails, rather than ends the process.
class BrokenPipesIgnored {
public:
    BrokenPipesIgnored();
    ~BrokenPipesIgnored();
    BrokenPipesIgnored(const BrokenPipesIgnored&) = delete;
    BrokenPipesIgnored& operator=(const BrokenPipesIgnored&) = delete;

private:
    void (*previous)(int);
};

/// While one exists, a crash or the end of the time allowed prints a prepared text, and ends the
/// process with its exit code. There can be one at a time.
class LastWords {
public:
    struct Ending {
        std::string text;
        int exitCode = 0;
        bool goesToOutput = false; ///< Rather than to standard error.
    };
    LastWords(Ending afterCrash, Ending afterTimeout, double seconds);
    ~LastWords();
    LastWords(const LastWords&) = delete;
    LastWords& operator=(const LastWords&) = delete;

private:
    static void speak(int signal);
    Ending crash;
    Ending timeout;
};

/// While one exists, any other process that makes one for the same folder waits.
class FolderLock {
public:
    explicit FolderLock(const std::string& folder);
    ~FolderLock();
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int descriptor;
};

/// From the current folder and the names alone.
std::string absolutePath(const std::string& path);
/// For an absolute path: with its links resolved, and each name as the disk has it. The file need not exist.
std::string resolvedPath(const std::string& path);

struct FolderEntry {
    std::string name;
    bool isFolder = false; ///< Or a link to one.
    bool isLink = false;
};
/// In no order. After an error, it gives those that were read before.
std::vector<FolderEntry> listFolder(const std::string& path, std::error_code& error);

/// When a file was last written or touched, as a number that is good only for comparing. 0 if there is no such file.
int64_t timeOfFile(const std::string& path);
/// Sets that time to now, if it may.
void touchFile(const std::string& path);

/// As `std::fopen` for bytes, with a path in UTF-8.
std::FILE* openForReading(const std::string& path);
/// Such as /dev/null, which several outputs may share.
bool isDevice(const std::string& path);
/// Gives the file its new contents in one step, and keeps its permissions. Returns the `errno` of a failure, or 0.
int replaceFile(const std::string& path, std::string_view bytes);

struct ProcessResult {
    int exitCode = 0; ///< 128 plus the signal's number if one ended it.
    std::string output{};
    std::string errors{};
};

/// Runs a program, found through PATH, to its end; no shell is involved. Throws a `Refusal` if it can't start.
/// It needs only the C library, as the plugin must.
ProcessResult run(std::span<const std::string> arguments, std::string_view input = {});

/// A hint for a large array that is walked with gaps, which would otherwise wait on the page tables.
void preferLargePages(void* start, size_t size);

} // namespace muster::os
