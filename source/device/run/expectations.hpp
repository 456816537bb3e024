#pragma once

#include "device/png.hpp"
#include "device/script/script.hpp"
#include "diagnostics/rules.hpp"

namespace muster::device {

struct Mismatch {
    struct Pictures {
        Picture actual, expected;
        Picture difference; ///< Red where a pixel is wrong, brighter for a larger error, and grey elsewhere.
    };

    std::string message{};
    std::vector<std::string> details{}; ///< The first values or pixels that differ.
    std::optional<Pictures> pictures{};
};

/// Also writes the pictures, unless the start of their paths is empty.
Diagnostic report(const Mismatch& mismatch, RuleId rule, Location location, const std::string& picturePrefix);

/// Nothing if the expectation holds.
std::optional<Mismatch> verify(const Script& script, const ExpectValues& expect);
std::optional<Mismatch> verify(const Script& script, const ExpectColor& expect);
std::optional<Mismatch> verify(const Script& script, const ExpectBuffer& expect);

enum class Exactness : uint8_t {
    SameBits,
    /// Floats may differ in their last bits and normalized values by one step, as a driver's own rounding would.
    UpToRounding,
};

/// For two buffers of one type and size. `expectedName` says what the second is in the message.
std::optional<Mismatch> compareBuffers(const Buffer& actual, const Buffer& expected, std::string_view expectedName,
                                       Exactness exactness);

} // namespace muster::device
