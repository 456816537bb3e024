// Paths are UTF-8 strings. Failures throw a `Refusal` with the rule "io".
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

constexpr size_t maxInputBytes = size_t{256} << 20;
[[noreturn]] void refuseOversizedInput(const std::string& path);

/// A file of more than `maxInputBytes` is refused with the rule "limit".
std::string readFile(const std::string& path);
/// Nothing if there is no such file.
std::optional<std::string> readFileIfPresent(const std::string& path);
std::string readStandardInput();

/// Replaces the file in one step, so that it is never seen half written. Creates its folders; "-" is standard output.
void writeFile(const std::string& path, std::string_view bytes);
/// Leaves the file and its time alone if it holds these bytes already. Returns whether it wrote.
bool writeFileIfChanged(const std::string& path, std::string_view bytes);

bool isFile(const std::string& path);
bool isFolder(const std::string& path);
bool isReadOnly(const std::string& path); ///< By its permissions, as version control marks a file.
bool isLink(const std::string& path);
/// Does nothing if there is no such file.
void removeFile(const std::string& path);
void createFolders(const std::string& path);
void changeFolder(const std::string& path);
/// Makes `path` a symbolic link to `target`, unless it leads there already.
void linkFile(const std::string& path, const std::string& target);

/// The files that a pattern matches, sorted. Besides *, ? and [...] within a name, ** stands for any folders.
std::vector<std::string> matchFiles(const std::string& pattern);

/// Whether `matchFiles` would find a file at this path.
bool matchesPath(const std::string& pattern, const std::string& path);

/// Replaces each folder by the files in and below it that `wanted` accepts, sorted. Other paths stay as they are.
std::vector<std::string> expandFolders(std::span<const std::string> paths,
                                       const std::function<bool(const std::string& path)>& wanted);

/// Everything in and below a folder but the folders that could be listed, sorted. Links to folders aren't followed.
std::vector<std::string> entriesBelow(const std::string& folder);

/// With one forward slash for each run of separators.
std::string withSlashes(const std::string& path);
/// As C:/ does on Windows.
bool startsWithDrive(std::string_view path);
std::string fileName(const std::string& path);
std::string folderOf(const std::string& path);  ///< Empty for a bare name.
std::string extension(const std::string& path); ///< In lower case, with its dot.
/// `path` itself if it is absolute or `folder` is empty.
std::string joinPath(const std::string& folder, const std::string& path);
/// Absolute, with links resolved; the file need not exist.
std::string canonicalPath(const std::string& path);
/// `path` as seen from `folder`, worked out from the names alone.
std::string relativePath(const std::string& path, const std::string& folder);

/// Where an installed muster keeps its plugin and the libraries that it brings: `muster` beside the shared library,
/// or lib/muster beside the command's bin.
std::string privateLibraryFolder();

inline std::string_view asBytes(std::span<const uint32_t> words) {
    return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

} // namespace muster
