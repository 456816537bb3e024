// Reads what a module that was compiled with `Options::instrument` reports from the device.
#pragma once

#include <muster/diagnostic.hpp>

#include <array>
#include <optional>
#include <span>

namespace muster {

/// One check in an instrumented module.
struct Site {
    enum class OperandType : uint8_t { Uint32, Int32, Uint64, Int64, Float32 };

    std::string condition{};             ///< Such as "index-in-range".
    Severity severity = Severity::Error; ///< A warning for a condition that is only advice.
    Location location{};
    std::vector<Location> callers{}; ///< The innermost calls that lead there.
    std::string subject{};           ///< The array, variable or constant concerned, if it has a name.
    std::array<OperandType, 2> operandTypes{};
};

/// Bind a storage buffer of `reportBytes` at `set` and `binding`, and fill it with zeros before each dispatch or draw.
struct Instrumentation {
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t reportBytes = 0; ///< 0 if nothing needed a check; the module then has no such binding.
    std::vector<Site> sites{};
};

/// A check that failed, with the values of the first invocation that reported it.
struct Violation {
    uint32_t site = 0;
    uint32_t count = 0;
    std::array<uint32_t, 3> invocation{};
    std::array<uint64_t, 2> operands{}; ///< The bits of values of the site's `operandTypes`.
    Diagnostic diagnostic{};            ///< All of this in words.
};

/// The table of sites travels inside the module. Gives nothing if there is none, or it is damaged. Of a newer muster's
/// table it gives the buffer to bind, but no sites.
std::optional<Instrumentation> readInstrumentation(std::span<const uint32_t> spirv);

/// The violations in a report buffer, by site. Only the first 32 bytes for each site need to be read back.
std::vector<Violation> decodeReport(const Instrumentation& instrumentation, std::span<const uint32_t> report);

} // namespace muster
