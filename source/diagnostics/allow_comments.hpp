#pragma once

#include <muster/muster.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace muster {

/// The `// muster: allow RULE` comments of a compile's sources. A file is read only if a finding is in it.
class AllowComments {
public:
    /// A source that a module only names is added to `filesRead` if it has such a comment.
    AllowComments(const Options& chosen, std::span<const Source> given, std::vector<std::string>& filesRead)
        : options(chosen), inputs(given), dependencies(filesRead) {}

    bool allow(const Diagnostic& finding);

private:
    using Allowed = std::set<std::pair<uint32_t, std::string>>; ///< Lines and rules.

    const Allowed& allowedIn(const std::string& file);
    std::optional<std::string> read(std::string& path) const;

    const Options& options;
    std::span<const Source> inputs;
    std::vector<std::string>& dependencies;
    std::map<std::string, Allowed> byFile;
};

} // namespace muster
