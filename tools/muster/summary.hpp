#pragma once

#include "diagnostics/report.hpp"

#include <string>

namespace muster::cli {

/// What `muster check` says at its end. With `listsEntryPoints`, each one's verdicts come first.
std::string summaryOf(const Report& report, bool listsEntryPoints);
/// The same for `muster run`.
std::string summaryOfRun(const Report& report, bool optimizes, bool listsEntryPoints);

} // namespace muster::cli
