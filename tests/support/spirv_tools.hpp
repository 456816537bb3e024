#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace muster::test {

/// Throws if the text doesn't assemble.
std::vector<uint32_t> assemble(const std::string& text);
/// With friendly names and no header.
std::string disassemble(std::span<const uint32_t> words);
/// How often `needle` stands in `text`.
size_t occurrences(const std::string& text, const std::string& needle);

/// Fails the test unless the file holds `actual`. With MUSTER_UPDATE_EXPECTED set, it writes the file instead.
void expectFileHolds(const std::string& path, const std::string& actual);

} // namespace muster::test
