#pragma once

#include "device/run/compiled_stage.hpp"

#include <muster/instrument.hpp>

#include <set>

namespace muster::device {

/// The report buffers of a script's instrumented shaders.
class RuntimeChecks {
public:
    /// A place that the script leaves free, and another for each `shader`.
    static BindingPoint freePlace(const Script& script, size_t shader);

    /// Adds the buffers to the script, and binds them.
    RuntimeChecks(Script& target, const Stages& stages);

    /// After a pipeline has run: what it violated, each place once in a script. Clears its buffers.
    std::vector<Diagnostic> collect(uint32_t pipeline, uint32_t line);

private:
    struct Report {
        Instrumentation table;
        uint32_t shader;
        uint32_t buffer;
    };

    Script& script;
    std::map<uint32_t, Report> reports;       ///< By binding.
    std::vector<std::set<uint32_t>> bindings; ///< By pipeline.
    std::set<std::string> reported;
};

} // namespace muster::device
