// The places and spellings are those of the Khronos layers.
#include "support/files.hpp"
#include "support/os.hpp"
#include "support/text.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/run.hpp"
#include "tools/muster/words.hpp"

#include <fmt/format.h>

#include <string_view>

namespace muster::cli {
namespace {

std::string layerSettingsText() {
    const std::string name = "vk_layer_settings.txt";
    std::string data = os::environmentVariable("XDG_DATA_HOME");
    if (data.empty()) data = joinPath(os::environmentVariable("HOME"), ".local/share");
    const std::string given = os::environmentVariable("VK_LAYER_SETTINGS_PATH");
    for (const std::string& path : {joinPath(data, "vulkan/settings.d/" + name), given, joinPath(given, name), name})
        if (isFile(path) && !isFolder(path)) return asUtf8(readFile(path), path);
    return {};
}

std::string layerSetting(std::string_view text, const std::string& capitals) {
    std::string value = os::environmentVariable(("VK_MUSTER_CHECK_" + capitals).c_str());
    if (!value.empty()) return value;
    for (const std::string_view line : split(text, '\n')) {
        const size_t equals = line.find('=');
        if (equals != std::string_view::npos && trim(line.substr(0, equals)) == "muster_check." + lowerCase(capitals))
            value = trim(line.substr(equals + 1));
    }
    return value;
}

} // namespace

std::vector<std::string> flagsFromLayerSettings() {
    const std::string text = layerSettingsText();
    std::vector<std::string> flags;
    for (const std::string key : {"REPORT", "DUMP", "BASELINE"})
        if (const std::string value = layerSetting(text, key); !value.empty())
            flags.push_back(fmt::format("--{}={}", lowerCase(key), value));
    for (const std::string key : {"OPTIMIZE", "WAIT"}) {
        const std::string value = lowerCase(layerSetting(text, key));
        if (!value.empty() &&
            parseChoice("muster_check." + lowerCase(key), value, {"false", "true", "0", "1"}) % 2 == 1)
            flags.push_back("--" + lowerCase(key));
    }
    const std::vector<std::string> others = splitWords(layerSetting(text, "FLAGS"));
    flags.insert(flags.end(), others.begin(), others.end());
    return flags;
}

} // namespace muster::cli
