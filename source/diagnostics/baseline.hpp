// The findings that a project knows of and accepts. docs/barrier-check.md describes the file.
#pragma once

#include <muster/diagnostic.hpp>

#include <functional>
#include <span>
#include <string_view>

namespace muster {

/// A baseline, to be stored at `path`, that accepts all the findings among the diagnostics. Of the one that is there,
/// it keeps the entries of the files that `keepsEntriesOf` picks.
std::string renderBaseline(const std::string& path, std::span<const Diagnostic> diagnostics,
                           const std::function<bool(const std::string& file)>& keepsEntriesOf);
/// Entries for `Options::acceptedFindings`. Throws `Refusal` if the text isn't a baseline.
std::vector<std::string> parseBaseline(const std::string& path, std::string_view text);

/// An entry is a fingerprint, or a fingerprint, a space and the file that the cause is in.
bool accepts(std::string_view entry, const Diagnostic& finding);

} // namespace muster
