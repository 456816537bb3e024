#include "driver/project/cache.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/native_path.hpp"
#include "support/os.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <tuple>
#include <utility>

namespace muster::project {
namespace {

using driver::FileState;

constexpr size_t keyLength = 32;

/// Each path and each hash ends in a zero byte, which neither can hold.
std::string listOf(const std::vector<FileState>& files) {
    std::string list;
    for (const auto& [path, hash] : files) list.append(path).append(1, '\0').append(hash).append(1, '\0');
    return list;
}

std::vector<FileState> filesIn(std::string_view list) {
    const std::vector<std::string_view> fields = split(list, '\0');
    std::vector<FileState> files;
    for (size_t at = 0; at + 2 < fields.size(); at += 2)
        files.push_back({std::string(fields[at]), std::string(fields[at + 1])});
    return files;
}

// The checksum covers the file's name, so a record under the wrong name is damaged too.
std::optional<std::string> loadRecord(const std::string& path) {
    const std::string record = readFileIfPresent(path).value_or("");
    if (record.size() < keyLength) return std::nullopt;
    std::string payload = record.substr(keyLength);
    return record.starts_with(contentHash(fileName(path) + payload)) ? std::optional(std::move(payload)) : std::nullopt;
}

void saveRecord(const std::string& path, const std::string& payload) {
    writeFileIfChanged(path, contentHash(fileName(path) + payload) + payload);
}

} // namespace

Cache::Cache(std::string cacheFolder) : folder(std::move(cacheFolder)) {}

std::optional<driver::JobResult> Cache::find(const std::string& recipe) try {
    const std::string listPath = recordPath(contentHash(recipe));
    const auto listed = loadRecord(listPath);
    if (!listed) return std::nullopt;
    std::vector<FileState> files = filesIn(*listed);
    for (auto& [path, hash] : files) {
        auto known = hashByPath.find(path);
        if (known == hashByPath.end()) {
            const auto text = readFileIfPresent(path);
            known = hashByPath.emplace(path, text ? contentHash(*text) : "").first;
        }
        hash = known->second;
    }
    const std::string resultPath = recordPath(contentHash(recipe + listOf(files)));
    const auto packed = loadRecord(resultPath);
    if (!packed) return std::nullopt;
    os::touchFile(resultPath);
    os::touchFile(listPath);
    return driver::unpackResult(*packed);
} catch (const Refusal&) {
    return std::nullopt; // Compiling will replace the record, or report the source that can't be read.
}

void Cache::store(const std::string& recipe, const driver::JobResult& outcome) const {
    if (const std::string ignore = joinPath(folder, "v1/.gitignore"); !isFile(ignore)) writeFile(ignore, "*\n");
    driver::JobResult lasting = outcome;
    lasting.result.passTimes.clear();
    saveRecord(recordPath(contentHash(recipe + listOf(outcome.filesSeen))), driver::packResult(lasting));
    saveRecord(recordPath(contentHash(recipe)), listOf(outcome.filesSeen));
}

void Cache::shrinkTo(uint64_t bytes) const {
    namespace fs = std::filesystem;
    std::vector<std::tuple<int64_t, uint64_t, std::string>> records;
    for (std::string& path : entriesBelow(joinPath(folder, "v1"))) {
        const std::string key = fileName(folderOf(path)) + fileName(path);
        if (key.size() != keyLength || key.find_first_not_of("0123456789abcdef") != std::string::npos) continue;
        std::error_code gone; // Another build may be shrinking it too.
        const int64_t time = os::timeOfFile(path);
        const uint64_t size = fs::file_size(os::nativePath(path), gone);
        if (!gone) records.emplace_back(time, size, std::move(path));
    }
    std::sort(records.rbegin(), records.rend());
    uint64_t total = 0;
    std::error_code readOnly;
    for (const auto& [time, size, path] : records) {
        total += size;
        if (total > bytes) fs::remove(os::nativePath(path), readOnly);
    }
}

std::vector<FileState> Cache::outputsOf(const std::string& build) const {
    return filesIn(loadRecord(outputsPath(build)).value_or(""));
}

void Cache::storeOutputs(const std::string& build, const std::vector<FileState>& outputs) const {
    saveRecord(outputsPath(build), listOf(outputs));
}

std::string Cache::recordPath(const std::string& key) const {
    return joinPath(folder, "v1/" + key.substr(0, 2) + "/" + key.substr(2));
}

std::string Cache::outputsPath(const std::string& build) const {
    return joinPath(folder, "v1/outputs-1/" + contentHash(build));
}

} // namespace muster::project
