#pragma once

#include "driver/run_job.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace muster::project {

/// Results by content. A recipe (tools, flags and the source's path) leads to the files that it last read, and the
/// recipe with those files' hashes leads to the result. Each record is written in one step and carries a checksum, so
/// runs can share a folder, and a damaged record is a miss.
class Cache {
public:
    explicit Cache(std::string cacheFolder);

    std::optional<driver::JobResult> find(const std::string& recipe);
    void store(const std::string& recipe, const driver::JobResult& outcome) const;
    /// Files are hashed once. Call this after one may have changed.
    void forgetHashes() { hashByPath.clear(); }

    /// Removes the records that were used longest ago, until the rest fit.
    void shrinkTo(uint64_t bytes) const;

    /// What the last build of that name has written, each file with its hash. Unlike the records, these lists outlast
    /// a new muster and are never removed for their size.
    std::vector<driver::FileState> outputsOf(const std::string& build) const;
    void storeOutputs(const std::string& build, const std::vector<driver::FileState>& outputs) const;

private:
    std::string recordPath(const std::string& key) const;
    std::string outputsPath(const std::string& build) const;

    std::string folder;
    std::unordered_map<std::string, std::string> hashByPath;
};

} // namespace muster::project
