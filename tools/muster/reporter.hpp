#pragma once

#include "diagnostics/report.hpp"
#include "tools/muster/command.hpp"
#include "tools/muster/console.hpp"

namespace muster::cli {

enum class ReportFormat : uint8_t { Text, Json, Sarif };
Flag formatFlag(ReportFormat& format);

/// Gathers a batch's results. Text is printed as it comes; JSON and SARIF go to standard output at the end.
class Reporter {
public:
    Reporter(ReportFormat chosen, std::span<const Source> sources) : format(chosen), console(sources) {}

    void add(const std::string& input, Result result);
    void finish() const;
    const Report& report() const { return gathered; }

private:
    ReportFormat format;
    Console console;
    Report gathered;
};

} // namespace muster::cli
