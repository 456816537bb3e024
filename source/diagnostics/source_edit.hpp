#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace muster {

/// Text to insert into a source file. Positions are those of the file before any edit.
struct SourceEdit {
    std::string file{};
    size_t offset = 0; ///< In its text as UTF-8, without a byte order mark.
    uint32_t line = 0;
    uint32_t column = 0; ///< In UTF-16 units, as SARIF counts.
    std::string text{};
};

} // namespace muster
