#include "diagnostics/refusal.hpp"
#include "frontend/languages.hpp"
#include "frontend/raw_module.hpp"
#include "frontend/target.hpp"
#include "support/text.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <optional>
#include <set>

namespace muster::frontend {
namespace {

constexpr uint32_t spirvMagic = 0x07230203;
constexpr size_t headerWordCount = 5;
constexpr unsigned newestMinor = 6;

void setMinorVersion(std::vector<uint32_t>& words, unsigned minor) { words[1] = 0x10000 | minor << 8; }

/// From the header that spirv-dis writes, which is a run of comments before the first instruction.
std::optional<unsigned> statedMinorVersion(std::string_view text) {
    for (std::string_view line : split(text, '\n')) {
        line = trim(line);
        if (!line.empty() && line[0] != ';') break;
        for (unsigned minor = 0; minor <= newestMinor; ++minor)
            if (line == fmt::format("; Version: 1.{}", minor)) return minor;
    }
    return std::nullopt;
}

/// Before SPIR-V 1.4 an entry point lists only its inputs and outputs.
bool listsOtherVariables(const RawModule& module) {
    std::set<uint32_t> listed;
    for (const RawInstruction& inst : module.instructions) {
        if (inst.op == spv::Op::OpEntryPoint)
            for (size_t at = 3 + inst.stringAt(2).size() / 4; at < inst.operands.size(); ++at)
                listed.insert(inst.at(at));
        if (inst.op != spv::Op::OpVariable || !listed.contains(inst.at(1))) continue;
        const auto storage = inst.at<spv::StorageClass>(2);
        if (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output) return true;
    }
    return false;
}

/// The oldest version in which the module is valid. A module with open stage queries may be valid in none, and gets the
/// oldest in which the validator's code isn't about versions.
unsigned oldestFittingVersion(std::vector<uint32_t> words, bool needsLegalizing) {
    const spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
    spvtools::ValidatorOptions options;
    options.SetBeforeHlslLegalization(needsLegalizing);
    options.SetFriendlyNames(false);
    std::optional<unsigned> plausible;
    for (unsigned minor = listsOtherVariables(RawModule(words)) ? 4 : 0; minor <= newestMinor; ++minor) {
        setMinorVersion(words, minor);
        spv_const_binary_t binary{words.data(), words.size()};
        const spv_result_t verdict = spvValidateWithOptions(context.CContext(), options, &binary, nullptr);
        if (verdict == SPV_SUCCESS) return minor;
        if (!plausible && verdict != SPV_ERROR_WRONG_VERSION && verdict != SPV_ERROR_MISSING_EXTENSION)
            plausible = minor;
    }
    return plausible.value_or(newestMinor);
}

} // namespace

bool startsAsSpirv(std::string_view bytes) {
    return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

std::vector<uint32_t> wordsOfBinary(std::string_view bytes, const std::string& path) {
    if (!startsAsSpirv(bytes))
        throw Refusal(RuleId::InvalidSpirv,
                      bytes.empty() ? "this file is empty" : "this file doesn't start with SPIR-V's magic number",
                      "build it again; if it is source or assembly, give it that language's extension or use -x",
                      {.file = path});
    if (bytes.size() % sizeof(uint32_t) != 0 || bytes.size() < headerWordCount * sizeof(uint32_t))
        throw Refusal(RuleId::InvalidSpirv, fmt::format("{} bytes are not a whole SPIR-V module", bytes.size()),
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
        result.diagnostics.push_back({.rule = std::string(nameOf(RuleId::InvalidSpirv)),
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
    setMinorVersion(result.words, minor ? *minor : oldestFittingVersion(result.words, request.options.legalize));
    return result;
}

} // namespace muster::frontend
