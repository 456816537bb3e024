// What the Vulkan layer and the muster process that checks for it say to each other. They share a private folder:
//
//     settings.json       by muster, before the layer says anything
//     modules/HASH.spv    by the layer; muster adds the optimized modules
//     requests/CLIENT     by the layer: one line of JSON for each `Request`. A client is one VkInstance
//     replies/CLIENT      by muster: one line for each `Reply`
//
// Files, unlike a pipe, never make the writer wait for the reader, and they keep what an application wrote just before
// it crashed. So the layer needs no thread of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace muster::live {

constexpr const char* layerName = "VK_LAYER_MUSTER_check";
/// `muster run` names the folder in this variable. Without it, the layer starts `muster --layer-start FOLDER`.
constexpr const char* folderVariable = "MUSTER_LAYER_FOLDER";
constexpr const char* startFlag = "--layer-start";

struct LayerSettings {
    bool optimizes = false;
    bool waits = false; ///< For the findings, before the driver gets a pipeline.
};

struct Constant {
    uint32_t id = 0;
    uint64_t bits = 0;
};

/// One stage of a pipeline, or a shader object.
struct Shader {
    std::string module{}; ///< The hash of its code. Empty if it came as an identifier or as a driver's binary.
    std::string moduleName{};
    std::string entry{};
    uint32_t stage = 0;
    std::vector<Constant> constants{};
    std::vector<uint32_t> subgroupSizes{}; ///< Those that the driver may choose. Empty if they are unknown.
};

struct Request {
    enum class Kind : uint8_t {
        Check,
        CheckAndOptimize, ///< Answered with the optimized module.
        Name,             ///< The application has named `object`.
        Flush,            ///< Answered after all findings about the client's earlier requests.
        End,
    };
    Kind kind = Kind::Check;
    uint64_t id = 0;     ///< That of the answer.
    uint64_t object = 0; ///< The layer's number for the pipeline or shader object.
    std::string name{};
    Shader shader{};
};

struct Reply {
    enum class Kind : uint8_t {
        Answer,  ///< `text` is the hash of the optimized module, or empty.
        Pulse,   ///< muster is still at work on an answer.
        Warning, ///< A finding, for the debug messenger.
        Error,
    };
    Kind kind = Kind::Answer;
    uint64_t id = 0;
    std::string rule{};
    std::string text{};
};

/// One line, with its line break.
template <class Message>
std::string encode(const Message& message);
/// Nothing for a line that is broken, as by a full disk.
template <class Message>
std::optional<Message> decode(std::string_view line);

struct SharedFolder {
    static constexpr const char* prefix = "muster-run-";
    std::string path;

    /// Makes an empty one among the temporary files, that only this user can read.
    static SharedFolder create();
    void remove() const;

    std::string settings() const { return path + "/settings.json"; }
    std::string module(const std::string& hash) const { return path + "/modules/" + hash + ".spv"; }
    std::string requests(const std::string& client = {}) const { return path + "/requests/" + client; }
    std::string replies(const std::string& client = {}) const { return path + "/replies/" + client; }

    /// Returns the module's hash. Throws if it can't be written.
    std::string storeModule(std::string_view bytes) const;
};

/// 16 hexadecimal digits that no other process comes up with.
std::string uniqueName();

/// Returns whether it could. No descriptor stays open, so an application may fork or close all of its own.
bool appendToLog(const std::string& path, std::string_view lines);

/// Follows a file that another process appends to.
class LogReader {
public:
    explicit LogReader(std::string file) : path(std::move(file)) {}
    /// The whole lines that have come since the last call.
    std::vector<std::string> newLines();

private:
    std::string path;
    uint64_t offset = 0;
};

} // namespace muster::live
