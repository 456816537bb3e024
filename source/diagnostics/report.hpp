// The results of a run, in the forms that programs read. docs/findings.md describes them.
#pragma once

#include "diagnostics/policy.hpp"
#include "diagnostics/source_edit.hpp"

#include <muster/muster.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

struct Report {
    /// How a running application has used an entry point.
    struct Use {
        std::string module; ///< Its hash.
        std::vector<std::string> debugNames;
        std::vector<SpecValue> specValues;
        std::vector<uint32_t> subgroupSizes;
    };
    struct EntryPoint {
        std::string input;
        std::string stage;
        Verdict verdict;
        std::optional<Use> use{};
    };
    /// What `muster run` counts. A shader is a stage of a pipeline or a shader object, each time that one is made.
    struct Run {
        size_t shaders = 0;
        size_t withoutCode = 0; ///< They came as identifiers or as a driver's binaries.
        size_t unfinished = 0;  ///< Checks that are still under way.
        size_t optimized = 0;
    };
    std::vector<Diagnostic> diagnostics{};
    std::vector<EntryPoint> entryPoints{};
    std::map<size_t, std::vector<SourceEdit>> fixes{}; ///< By the position of their diagnostic.
    size_t failedInputs = 0;
    size_t skippedInputs = 0; ///< Files of folders that are no shaders, or have no entry point.
    std::optional<Run> run{};

    size_t count(Verdict::Kind kind) const;
};

std::string renderJson(const Report& report);
std::string renderSarif(const Report& report, std::string_view toolVersion);

} // namespace muster
