#include "tests/support/spirv_tools.hpp"

#include "support/files.hpp"

#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

#include <cstdlib>
#include <stdexcept>

namespace muster::test {

std::vector<uint32_t> assemble(const std::string& text) {
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    std::string problem;
    tools.SetMessageConsumer(
        [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { problem = message; });
    std::vector<uint32_t> words;
    if (!tools.Assemble(text, &words)) throw std::runtime_error(problem);
    return words;
}

std::string disassemble(std::span<const uint32_t> words) {
    std::string text;
    spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
        .Disassemble(words.data(), words.size(), &text,
                     SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
    return text;
}

size_t occurrences(const std::string& text, const std::string& needle) {
    size_t count = 0;
    for (size_t at = text.find(needle); at != std::string::npos; at = text.find(needle, at + needle.size())) ++count;
    return count;
}

void expectFileHolds(const std::string& path, const std::string& actual) {
    if (std::getenv("MUSTER_UPDATE_EXPECTED") != nullptr) writeFileIfChanged(path, actual);
    EXPECT_EQ(readFileIfPresent(path).value_or("(no such file)"), actual) << "in " << path;
}

} // namespace muster::test
