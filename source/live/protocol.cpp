#include "live/protocol.hpp"

#include "support/files.hpp"
#include "support/native_path.hpp"
#include "support/os.hpp"
#include "support/refusal.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

namespace muster::live {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LayerSettings, optimizes, waits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Constant, id, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shader, module, moduleName, entry, stage, constants, subgroupSizes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, kind, id, object, name, shader)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, kind, id, rule, text)

namespace {

[[noreturn]] void refuseTemporaryFile(const std::string& path, const std::error_code& error) {
    throw Refusal({.rule = "io",
                   .message = "cannot create '" + path + "': " + error.message(),
                   .fix = "make room there, or set TMPDIR to a folder that you can write to"});
}

} // namespace

template <class Message>
std::string encode(const Message& message) {
    // An application's names need not be UTF-8.
    return nlohmann::json(message).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

template <class Message>
std::optional<Message> decode(std::string_view line) {
    try {
        return nlohmann::json::parse(line).get<Message>();
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

template std::string encode(const LayerSettings&);
template std::string encode(const Request&);
template std::string encode(const Reply&);
template std::optional<LayerSettings> decode(std::string_view);
template std::optional<Request> decode(std::string_view);
template std::optional<Reply> decode(std::string_view);

std::string uniqueName() {
    std::random_device dice;
    const uint32_t words[] = {dice(), dice(), dice()};
    return contentHash(asBytes(words)).substr(0, 16);
}

SharedFolder SharedFolder::create() {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::path parent = fs::temp_directory_path(error);
    if (error) refuseTemporaryFile("a temporary folder", error);
    // The application may change its working folder.
    const fs::path folder = fs::absolute(parent) / (prefix + uniqueName());
    if (fs::create_directory(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
    for (const char* part : {"modules", "requests", "replies"})
        if (!error) fs::create_directory(folder / part, error);
    SharedFolder made{os::textOf(folder)};
    if (error) refuseTemporaryFile(made.path, error);
    return made;
}

void SharedFolder::remove() const {
    std::error_code ignored;
    std::filesystem::remove_all(os::nativePath(path), ignored);
}

std::string SharedFolder::storeModule(std::string_view bytes) const {
    std::string hash = contentHash(bytes).substr(0, 16);
    const std::string file = module(hash);
    // `writeFile` would bring back the folder of a run that has ended.
    if (const int error = isFile(file) ? 0 : os::replaceFile(file, bytes))
        refuseTemporaryFile(file, {error, std::generic_category()});
    return hash;
}

bool appendToLog(const std::string& path, std::string_view lines) {
    std::ofstream file(os::nativePath(path), std::ios::binary | std::ios::app);
    return file.write(lines.data(), static_cast<std::streamsize>(lines.size())).flush().good();
}

std::vector<std::string> LogReader::newLines() {
    std::ifstream file(os::nativePath(path), std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    std::vector<std::string> lines;
    // A line that reaches the end of the file is still being written.
    for (std::string line; std::getline(file, line) && !file.eof();) {
        offset += line.size() + 1;
        lines.push_back(line);
    }
    return lines;
}

} // namespace muster::live
