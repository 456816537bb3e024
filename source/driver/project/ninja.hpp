#pragma once

#include "driver/plan_jobs.hpp"
#include "driver/project/steps.hpp"

namespace muster::project {

/// How every file that `ninjaFile` makes starts.
constexpr std::string_view ninjaSignature = "# Written by 'muster build --emit-ninja'";

/// One `muster compile` command per step, which depends on nothing but its arguments and the files that it reads.
/// `recipes` has each group's; `tool` is muster's path.
std::string ninjaFile(const Manifest& manifest, const std::vector<Step>& steps,
                      const std::vector<driver::Recipe>& recipes, const std::string& tool);

} // namespace muster::project
