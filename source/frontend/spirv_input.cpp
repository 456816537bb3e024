#include "diagnostics/refusal.hpp"
#include "frontend/languages.hpp"
#include "frontend/target.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

#include <algorithm>

namespace muster::frontend {
namespace {

constexpr uint32_t spirvMagic = 0x07230203;
constexpr size_t headerWordCount = 5;
constexpr unsigned newestMinor = 6;

void setMinorVersion(std::vector<uint32_t>& words, unsigned minor) { words[1] = 0x10000 | minor << 8; }

/// From the comment that spirv-dis writes.
std::optional<unsigned> statedMinorVersion(std::string_view text) {
    constexpr std::string_view comment = "; Version: 1.";
    const size_t at = text.find(comment);
    if (at == std::string_view::npos || at + comment.size() == text.size()) return std::nullopt;
    const auto minor = static_cast<unsigned>(text[at + comment.size()] - '0');
    return minor <= newestMinor ? std::optional(minor) : std::nullopt;
}

/// The oldest version in which the validator has no complaint that a newer one might settle.
unsigned oldestFittingVersion(std::vector<uint32_t> words) {
    std::string complaint;
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    tools.SetMessageConsumer([&](auto, const char*, const auto&, const char* message) { complaint = message; });
    for (unsigned minor = 0; minor <= newestMinor; ++minor) {
        setMinorVersion(words, minor);
        const auto mentions = [&](const char* word) { return complaint.find(word) != std::string::npos; };
        if (tools.Validate(words) || !(mentions("SPIR-V 1.") || mentions("version") || mentions("extension") ||
                                       mentions("OpEntryPoint interfaces")))
            return minor;
    }
    return newestMinor;
}

} // namespace

bool startsAsSpirv(std::string_view bytes) {
    return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

std::vector<uint32_t> wordsOfBinary(std::string_view bytes, const std::string& path) {
    if (!startsAsSpirv(bytes))
        throw Refusal("invalid-spirv",
                      bytes.empty() ? "this file is empty" : "this file doesn't start with SPIR-V's magic number",
                      "build it again; if it is source or assembly, give it that language's extension or use -x",
                      {.file = path});
    if (bytes.size() % sizeof(uint32_t) != 0 || bytes.size() < headerWordCount * sizeof(uint32_t))
        throw Refusal("invalid-spirv", fmt::format("{} bytes are not a whole SPIR-V module", bytes.size()),
                      "build or copy it again: it was cut short, or transferred as text", {.file = path});
    std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
    bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
    if (words[0] != spirvMagic)
        for (uint32_t& word : words) word = word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
    return words;
}

Translation assemble(const Request& request) {
    Translation result;
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    tools.SetMessageConsumer([&](auto, const char*, const spv_position_t& at, const char* message) {
        result.diagnostics.push_back({.rule = "invalid-spirv",
                                      .location = {.file = request.path,
                                                   .line = static_cast<uint32_t>(at.line + 1),
                                                   .column = static_cast<uint32_t>(at.column + 1)},
                                      .message = message,
                                      .fix = "correct the assembly; its syntax is that of spirv-as"});
    });
    if (!tools.Assemble(request.text(), &result.words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) return result;

    std::optional<unsigned> minor = statedMinorVersion(request.text());
    if (const auto target = requestedTarget(request.options); target && (!minor || *minor > target->spirv))
        minor = target->spirv;
    setMinorVersion(result.words, minor ? *minor : oldestFittingVersion(result.words));
    return result;
}

} // namespace muster::frontend
