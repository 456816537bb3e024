// The results of a run, in the forms that programs read. docs/findings.md describes them.
#pragma once

#include "diagnostics/policy.hpp"
#include "diagnostics/source_edit.hpp"

#include <muster/muster.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

struct Report {
    struct EntryPoint {
        std::string input;
        std::string stage;
        Verdict verdict;
    };
    std::vector<Diagnostic> diagnostics{};
    std::vector<EntryPoint> entryPoints{};
    std::map<size_t, std::vector<SourceEdit>> fixes{}; ///< By the position of their diagnostic.
    size_t failedInputs = 0;
    size_t skippedInputs = 0; ///< Files of folders that are no shaders, or have no entry point.

    size_t count(Verdict::Kind kind) const;
};

std::string renderJson(const Report& report);
std::string renderSarif(const Report& report, std::string_view toolVersion);

} // namespace muster
