#include "frontend/glsl/log.hpp"

#include "frontend/languages.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

namespace muster::frontend {
namespace {

/// Takes "file:line:column: " off the front of a message. The file's own name may hold colons.
std::optional<Location> takeLocation(std::string_view& message) {
    const char* end = message.data() + message.size();
    for (size_t colon = message.find(':'); colon != std::string_view::npos; colon = message.find(':', colon + 1)) {
        Location location{.file = std::string(message.substr(0, colon))};
        auto parsed = std::from_chars(message.data() + colon + 1, end, location.line);
        if (parsed.ec != std::errc{} || parsed.ptr == end || *parsed.ptr != ':') continue;
        if (const auto column = std::from_chars(parsed.ptr + 1, end, location.column); column.ec == std::errc{})
            parsed = column;
        if (!std::string_view(parsed.ptr, end).starts_with(": ")) continue;
        message = {parsed.ptr + 2, end};
        return location;
    }
    return std::nullopt;
}

} // namespace

void parseGlslangLog(std::string_view log, const std::string& path, std::vector<Diagnostic>& diagnostics,
                     bool withRunWarnings) {
    for (std::string_view line : split(log, '\n')) {
        line = trim(line);
        if (line.empty() || line.ends_with("No code generated.") || line.ends_with("compilation terminated")) continue;
        const std::string label = lowerCase(line.substr(0, line.find(": ")));
        const bool warning =
            label == "warning" || label == "tbd functionality" || (withRunWarnings && label.starts_with("warning, "));
        if (!warning && !label.ends_with("error") && label != "missing functionality" && label != "unimplemented") {
            if (!diagnostics.empty()) diagnostics.back().message.append(" ").append(line);
            continue;
        }
        if (label == "error" || label == "warning") line.remove_prefix(std::min(line.size(), label.size() + 2));
        Location location = takeLocation(line).value_or(Location{.file = path});
        if (line.starts_with("'' : ")) line.remove_prefix(5);
        diagnostics.push_back(
            sourceDiagnostic(warning ? Severity::Warning : Severity::Error, std::move(location), line));
    }
}

} // namespace muster::frontend
