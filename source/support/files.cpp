#include "support/files.hpp"

#include "support/native_path.hpp"
#include "support/os.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace muster {
namespace {

namespace fs = std::filesystem;

using os::nativePath;
using os::parsedPath;
using os::textOf;

[[noreturn]] void refuseAccess(std::string_view action, const std::string& path, int error) {
    const char* fix = "check the path and its permissions";
    if (error == ENOENT) fix = "check the path's spelling, and the folder that muster runs in";
    if (error == EISDIR) fix = "name a file, not a folder";
    if (error == ENOSPC || error == EFBIG) fix = "free some space, or write to another disk";
    throw Refusal({.rule = "io",
                   .location = {.file = path},
                   .message = fmt::format("cannot {}: {}", action, std::generic_category().message(error)),
                   .fix = fix});
}

[[noreturn]] void refuseAccess(std::string_view action, const std::string& path, std::error_code error) {
    refuseAccess(action, path, error.default_error_condition().value());
}

std::string readStream(std::FILE* stream, const std::string& path, size_t expectedSize) {
    std::string bytes(expectedSize + 1, '\0');
    size_t size = 0;
    while ((size += std::fread(bytes.data() + size, 1, bytes.size() - size, stream)) == bytes.size()) {
        if (size > maxInputBytes) refuseOversizedInput(path);
        bytes.resize(std::min(2 * size + 4096, maxInputBytes + 1));
    }
    if (std::ferror(stream)) refuseAccess("read this file", path, errno);
    bytes.resize(size);
    return bytes;
}

/// Visits all that is in and below a folder but the folders. Links to folders are visited, and not followed.
void walkFolder(const std::string& root, const auto& visit, const auto& noteUnlisted) {
    for (std::vector<std::string> unlisted{root}; !unlisted.empty();) {
        const std::string folder = std::move(unlisted.back());
        unlisted.pop_back();
        std::error_code error;
        for (const os::FolderEntry& entry : os::listFolder(folder, error))
            if (entry.isFolder && !entry.isLink)
                unlisted.push_back(joinPath(folder, entry.name));
            else
                visit(joinPath(folder, entry.name));
        if (error) noteUnlisted(folder, error);
    }
}

struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

} // namespace

void refuseOversizedInput(const std::string& path) {
    throw Refusal({.rule = "limit",
                   .location = {.file = path},
                   .message = fmt::format("this input is larger than {} MiB", maxInputBytes >> 20),
                   .fix = "check that it is a shader, and split it if it is"});
}

std::string readFile(const std::string& path) {
    const std::unique_ptr<std::FILE, FileCloser> file(os::openForReading(path));
    if (!file) refuseAccess("read this file", path, errno);
    std::error_code hasNoSize;
    const auto size = fs::file_size(nativePath(path), hasNoSize);
    if (!hasNoSize && size > maxInputBytes) refuseOversizedInput(path);
    return readStream(file.get(), path, hasNoSize ? 0 : size);
}

std::optional<std::string> readFileIfPresent(const std::string& path) {
    if (!isFile(path)) return std::nullopt;
    return readFile(path);
}

std::string readStandardInput() { return readStream(stdin, "<stdin>", 0); }

void writeFile(const std::string& path, std::string_view bytes) {
    if (path == "-") {
        if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
            refuseAccess("write the output", "<stdout>", errno);
        return;
    }
    int error = os::replaceFile(path, bytes);
    if (error == ENOENT) {
        createFolders(folderOf(path));
        error = os::replaceFile(path, bytes);
    }
    if (error != 0) refuseAccess("write this file", path, error);
}

bool writeFileIfChanged(const std::string& path, std::string_view bytes) {
    std::error_code missing;
    if (fs::file_size(nativePath(path), missing) == bytes.size() && readFile(path) == bytes) return false;
    writeFile(path, bytes);
    return true;
}

bool isFile(const std::string& path) {
    std::error_code missing;
    return fs::is_regular_file(nativePath(path), missing);
}

bool isFolder(const std::string& path) {
    std::error_code missing;
    return fs::is_directory(nativePath(path), missing);
}

bool isReadOnly(const std::string& path) {
    std::error_code missing;
    return (fs::status(nativePath(path), missing).permissions() & fs::perms::owner_write) == fs::perms::none;
}

bool isLink(const std::string& path) {
    std::error_code missing;
    return fs::is_symlink(nativePath(path), missing);
}

void removeFile(const std::string& path) {
    std::error_code error;
    fs::remove(nativePath(path), error);
    if (error) refuseAccess("remove this file", path, error);
}

void createFolders(const std::string& path) {
    // create_directories can't tell where a long path of Windows has its root.
    std::vector<std::string> missing;
    for (std::string folder = path; folder != folderOf(folder) && !isFolder(folder); folder = folderOf(folder))
        missing.push_back(folder);
    for (; !missing.empty(); missing.pop_back()) {
        std::error_code error;
        fs::create_directory(nativePath(missing.back()), error);
        if (error == std::errc::file_exists) error = std::make_error_code(std::errc::not_a_directory);
        if (error) refuseAccess("create this folder", path, error);
    }
}

void changeFolder(const std::string& path) {
    std::error_code error;
    fs::current_path(nativePath(path), error);
    if (error) refuseAccess("enter this folder", path, error);
}

void linkFile(const std::string& path, const std::string& target) {
    const auto leadsThere = [&] { return canonicalPath(path) == canonicalPath(joinPath(folderOf(path), target)); };
    if (leadsThere()) return;
    createFolders(folderOf(path));
    std::error_code error;
    if (fs::is_symlink(nativePath(path), error)) fs::remove(nativePath(path), error);
    fs::create_symlink(parsedPath(target), nativePath(path), error);
    if (error && !leadsThere()) refuseAccess("create this link", path, error); // Another run may have won.
}

std::vector<std::string> matchFiles(const std::string& pattern) {
    std::vector<fs::path> paths(1);
    for (const fs::path& segment : parsedPath(pattern)) {
        const std::string wanted = textOf(segment);
        const bool anyFolders = wanted == "**";
        std::vector<fs::path> found;
        for (size_t index = 0; index < paths.size(); ++index) {
            const fs::path folder = paths[index];
            std::error_code absent;
            if (!anyFolders && fs::exists(nativePath(textOf(folder / segment)), absent)) {
                found.push_back(folder / segment);
                continue;
            }
            if (anyFolders) found.push_back(folder);
            const auto entries = os::listFolder(folder.empty() ? "." : textOf(folder), absent);
            if (absent == std::errc::permission_denied) refuseAccess("list this folder", textOf(folder), absent);
            for (const os::FolderEntry& entry : entries) {
                if (!os::matchesWildcards(wanted, entry.name)) continue;
                if (!anyFolders || !entry.isFolder)
                    found.push_back(folder / parsedPath(entry.name));
                else if (!entry.isLink)
                    paths.push_back(folder / parsedPath(entry.name));
            }
        }
        paths = std::move(found);
    }
    std::vector<std::string> files;
    for (const fs::path& path : paths)
        if (isFile(textOf(path))) files.push_back(textOf(path.lexically_normal()));
    std::sort(files.begin(), files.end());
    files.erase(std::unique(files.begin(), files.end()), files.end());
    return files;
}

bool matchesPath(const std::string& pattern, const std::string& path) {
    const std::string normalPattern = textOf(parsedPath(pattern).lexically_normal());
    const std::string normalPath = textOf(parsedPath(path).lexically_normal());
    const std::vector<std::string_view> names = split(normalPath, '/');
    std::vector<bool> reached(names.size() + 1); // By how many names the pattern's segments so far can match.
    reached[0] = true;
    for (const std::string_view segment : split(normalPattern, '/')) {
        std::vector<bool> next(reached.size());
        for (size_t count = 0; count < reached.size(); ++count) {
            if (segment == "**")
                next[count] = reached[count] || (count > 0 && next[count - 1]);
            else if (count > 0 && reached[count - 1])
                next[count] = segment == names[count - 1] ||
                              os::matchesWildcards(std::string(segment), std::string(names[count - 1]));
        }
        reached = std::move(next);
    }
    return reached.back();
}

std::vector<std::string> entriesBelow(const std::string& folder) {
    std::vector<std::string> entries;
    walkFolder(
        folder, [&](std::string file) { entries.push_back(std::move(file)); },
        [&](const std::string& unlisted, std::error_code) { entries.push_back(withSlashes(unlisted)); });
    std::sort(entries.begin(), entries.end());
    return entries;
}

std::vector<std::string> expandFolders(std::span<const std::string> paths,
                                       const std::function<bool(const std::string& path)>& wanted) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        if (!isFolder(path)) {
            files.push_back(path);
            continue;
        }
        const auto first = std::ssize(files);
        walkFolder(
            path,
            [&](std::string file) {
                if (isFile(file) && wanted(file)) files.push_back(std::move(file));
            },
            [&](const std::string&, std::error_code error) { refuseAccess("list all of this folder", path, error); });
        std::sort(files.begin() + first, files.end());
    }
    return files;
}

std::string withSlashes(const std::string& path) { return textOf(parsedPath(path)); }
std::string fileName(const std::string& path) { return textOf(parsedPath(path).filename()); }
std::string folderOf(const std::string& path) { return textOf(parsedPath(path).parent_path()); }
std::string extension(const std::string& path) { return lowerCase(textOf(parsedPath(path).extension())); }

bool startsWithDrive(std::string_view path) {
    return os::conventions.hasDrives && path.size() > 2 && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
}

std::string joinPath(const std::string& folder, const std::string& path) {
    // MinGW doesn't take //server for a root.
    if (os::conventions.hasDrives && withSlashes(path).starts_with("//")) return withSlashes(path);
    return textOf(parsedPath(folder) / parsedPath(path));
}

std::string canonicalPath(const std::string& path) {
    return os::resolvedPath(os::absolutePath(path.empty() ? "." : path));
}

std::string relativePath(const std::string& path, const std::string& folder) {
    const auto normal = [](const std::string& name) {
        return parsedPath(os::absolutePath(name.empty() ? "." : name)).lexically_normal();
    };
    return textOf(normal(path).lexically_proximate(normal(folder)));
}

std::string privateLibraryFolder() {
    const std::string own = os::ownPath();
    const bool isLibrary = fileName(own).starts_with("libmuster.");
    return isLibrary ? joinPath(folderOf(own), "muster") : joinPath(folderOf(folderOf(own)), "lib/muster");
}

} // namespace muster
