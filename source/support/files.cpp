#include "support/files.hpp"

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

fs::path toPath(const std::string& path) { return {std::u8string(path.begin(), path.end())}; }

std::string toText(const fs::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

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
    const auto size = fs::file_size(toPath(path), hasNoSize);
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
    if (fs::file_size(toPath(path), missing) == bytes.size() && readFile(path) == bytes) return false;
    writeFile(path, bytes);
    return true;
}

bool isFile(const std::string& path) {
    std::error_code missing;
    return fs::is_regular_file(toPath(path), missing);
}

bool isFolder(const std::string& path) {
    std::error_code missing;
    return fs::is_directory(toPath(path), missing);
}

bool isReadOnly(const std::string& path) {
    std::error_code missing;
    return (fs::status(toPath(path), missing).permissions() & fs::perms::owner_write) == fs::perms::none;
}

bool isLink(const std::string& path) {
    std::error_code missing;
    return fs::is_symlink(toPath(path), missing);
}

void removeFile(const std::string& path) {
    std::error_code error;
    fs::remove(toPath(path), error);
    if (error) refuseAccess("remove this file", path, error);
}

void createFolders(const std::string& path) {
    std::error_code error;
    if (!path.empty()) fs::create_directories(toPath(path), error);
    if (error) refuseAccess("create this folder", path, error);
}

void changeFolder(const std::string& path) {
    std::error_code error;
    fs::current_path(toPath(path), error);
    if (error) refuseAccess("enter this folder", path, error);
}

void linkFile(const std::string& path, const std::string& target) {
    const auto leadsThere = [&] { return canonicalPath(path) == canonicalPath(joinPath(folderOf(path), target)); };
    if (leadsThere()) return;
    createFolders(folderOf(path));
    std::error_code error;
    if (fs::is_symlink(toPath(path), error)) fs::remove(toPath(path), error);
    fs::create_symlink(toPath(target), toPath(path), error);
    if (error && !leadsThere()) refuseAccess("create this link", path, error); // Another run may have won.
}

std::vector<std::string> matchFiles(const std::string& pattern) {
    std::vector<fs::path> paths(1);
    for (const fs::path& segment : toPath(pattern)) {
        const std::string wanted = toText(segment);
        const bool anyFolders = wanted == "**";
        std::vector<fs::path> found;
        for (size_t index = 0; index < paths.size(); ++index) {
            const fs::path folder = paths[index];
            std::error_code absent;
            if (!anyFolders && fs::exists(folder / segment, absent)) {
                found.push_back(folder / segment);
                continue;
            }
            if (anyFolders) found.push_back(folder);
            const fs::directory_iterator entries(folder.empty() ? "." : folder, absent);
            if (absent == std::errc::permission_denied) refuseAccess("list this folder", toText(folder), absent);
            for (const fs::directory_entry& entry : entries) {
                const fs::path name = entry.path().filename();
                if (!os::matchesWildcards(wanted, toText(name))) continue;
                if (!anyFolders || !entry.is_directory(absent))
                    found.push_back(folder / name);
                else if (!entry.is_symlink(absent))
                    paths.push_back(folder / name);
            }
        }
        paths = std::move(found);
    }
    std::vector<std::string> files;
    for (const fs::path& path : paths)
        if (isFile(toText(path))) files.push_back(toText(path.lexically_normal()));
    std::sort(files.begin(), files.end());
    files.erase(std::unique(files.begin(), files.end()), files.end());
    return files;
}

bool matchesPath(const std::string& pattern, const std::string& path) {
    const std::string normalPattern = toText(toPath(pattern).lexically_normal());
    const std::string normalPath = toText(toPath(path).lexically_normal());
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
    for (std::vector<fs::path> unlisted{toPath(folder)}; !unlisted.empty();) {
        const fs::path next = std::move(unlisted.back());
        unlisted.pop_back();
        std::error_code error;
        for (fs::directory_iterator entry(next, error); !error && entry != fs::directory_iterator();
             entry.increment(error)) {
            std::error_code unknown;
            if (entry->is_directory(unknown) && !entry->is_symlink(unknown))
                unlisted.push_back(entry->path());
            else
                entries.push_back(toText(entry->path()));
        }
        if (error) entries.push_back(toText(next));
    }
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
        try {
            for (const fs::directory_entry& entry : fs::recursive_directory_iterator(toPath(path))) {
                std::error_code brokenLink;
                std::string file = toText(entry.path());
                if (entry.is_regular_file(brokenLink) && wanted(file)) files.push_back(std::move(file));
            }
        } catch (const fs::filesystem_error& error) {
            refuseAccess("list all of this folder", path, error.code());
        }
        std::sort(files.begin() + first, files.end());
    }
    return files;
}

std::string fileName(const std::string& path) { return toText(toPath(path).filename()); }
std::string folderOf(const std::string& path) { return toText(toPath(path).parent_path()); }
std::string extension(const std::string& path) { return lowerCase(toText(toPath(path).extension())); }
std::string joinPath(const std::string& folder, const std::string& path) {
    return toText(toPath(folder) / toPath(path));
}

std::string canonicalPath(const std::string& path) {
    std::error_code unresolvable;
    const fs::path absolute = fs::absolute(toPath(path.empty() ? "." : path));
    fs::path canonical = fs::weakly_canonical(absolute, unresolvable);
    // That stops at a link whose target doesn't exist yet.
    constexpr int maxLinks = 40;
    std::error_code missing;
    for (int link = 0; link < maxLinks && !unresolvable && fs::is_symlink(canonical, missing); ++link)
        canonical = fs::weakly_canonical(canonical.parent_path() / fs::read_symlink(canonical), unresolvable);
    return toText(unresolvable ? absolute : canonical);
}

std::string relativePath(const std::string& path, const std::string& folder) {
    const auto normal = [](const std::string& name) {
        return fs::absolute(toPath(name.empty() ? "." : name)).lexically_normal();
    };
    return toText(normal(path).lexically_proximate(normal(folder)));
}

std::string privateLibraryFolder() {
    const std::string own = os::ownPath();
    const bool isLibrary = fileName(own).starts_with("libmuster.");
    return isLibrary ? joinPath(folderOf(own), "muster") : joinPath(folderOf(folderOf(own)), "lib/muster");
}

} // namespace muster
