#include "driver/project/cache.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/wire.hpp"

namespace muster::project {
namespace {

std::string hashOrNothing(const std::optional<std::string>& text) { return text ? contentHash(*text) : ""; }

std::string outputKey(const std::string& recipe, const std::vector<FileState>& files) {
    return contentHash(recipe + wire::pack(files));
}

} // namespace

IncludeCallback recordingReader(std::vector<FileState>& seen) {
    return [&seen](const std::string& path) {
        std::optional<std::string> text = readFileIfPresent(path);
        seen.push_back({path, hashOrNothing(text)});
        return text;
    };
}

Cache::Cache(const std::string& folder) : records(joinPath(folder, "v1")) {
    if (!isFolder(records)) writeFile(joinPath(records, ".gitignore"), "*\n");
}

std::optional<CacheEntry> Cache::find(const std::string& recipe, std::vector<FileState>& files) try {
    const auto listed = load(contentHash(recipe));
    if (!listed) return std::nullopt;
    files.clear();
    for (std::string& path : wire::unpack<std::vector<std::string>>(*listed)) {
        auto known = hashByPath.find(path);
        if (known == hashByPath.end()) known = hashByPath.emplace(path, hashOrNothing(readFileIfPresent(path))).first;
        files.push_back({std::move(path), known->second});
    }
    const auto entry = load(outputKey(recipe, files));
    return entry ? std::optional(wire::unpack<CacheEntry>(*entry)) : std::nullopt;
} catch (const Refusal&) {
    return std::nullopt; // Compiling will replace the record, or report the source that can't be read.
}

void Cache::store(const std::string& recipe, const std::vector<FileState>& files, const CacheEntry& entry) const {
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const FileState& file : files) paths.push_back(file.path);
    save(outputKey(recipe, files), wire::pack(entry));
    save(contentHash(recipe), wire::pack(paths));
}

std::string Cache::recordPath(const std::string& key) const {
    return records + "/" + key.substr(0, 2) + "/" + key.substr(2);
}

// The checksum covers the key, so a record under the wrong name is damaged too.
std::optional<std::string> Cache::load(const std::string& key) const {
    const std::string record = readFileIfPresent(recordPath(key)).value_or("");
    if (record.size() < key.size()) return std::nullopt;
    std::string payload = record.substr(key.size());
    return record.starts_with(contentHash(key + payload)) ? std::optional(std::move(payload)) : std::nullopt;
}

void Cache::save(const std::string& key, const std::string& payload) const {
    writeFileIfChanged(recordPath(key), contentHash(key + payload) + payload);
}

} // namespace muster::project
