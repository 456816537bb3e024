// The names under which the Slang front end gives `FrontEndOptions::sideFile` what slangc's flags ask for.
#pragma once

namespace muster::frontend {

constexpr const char* slangListingName = "listing";       ///< What slangc prints, as for -E.
constexpr const char* slangReflectionName = "reflection"; ///< For -reflection-json.
constexpr const char* slangModuleName = "module";         ///< For an -o that names a .slang-module.
constexpr const char* slangCoverageName = "coverage";     ///< The manifest of -trace-coverage and its kin.

} // namespace muster::frontend
