#pragma once

#include <muster/muster.hpp>

#include <unordered_map>

namespace muster::project {

/// A file that a front end read, or looked for: one that appears later can hide an include further down the path.
struct FileState {
    std::string path;
    std::string hash; ///< Empty if there was no such file.
};

/// Reads files for a front end, and notes exactly what it saw.
IncludeCallback recordingReader(std::vector<FileState>& seen);

struct CacheEntry {
    std::string output;
    std::vector<Diagnostic> warnings;
};

/// Outputs by content. A recipe (tools, flags and the source's path) leads to the files that it last read, and the
/// recipe with those files' hashes leads to the output. Each record is written in one step and carries a checksum, so
/// runs can share a folder, and a damaged record is a miss.
class Cache {
public:
    explicit Cache(const std::string& folder);

    /// On a hit, also gives the files that the output depends on.
    std::optional<CacheEntry> find(const std::string& recipe, std::vector<FileState>& files);
    void store(const std::string& recipe, const std::vector<FileState>& files, const CacheEntry& entry) const;

private:
    std::string recordPath(const std::string& key) const;
    std::optional<std::string> load(const std::string& key) const;
    void save(const std::string& key, const std::string& payload) const;

    std::string records;
    std::unordered_map<std::string, std::string> hashByPath;
};

} // namespace muster::project
