// Finds the barriers that end a shader's races, and verifies them. It writes nothing.
#pragma once

#include "driver/run_job.hpp"

#include <span>

namespace muster::driver {

/// An error for which the check proposes a barrier.
bool hasRaceToMend(const Result& result);

/// Fills in the outcome's `mends` and `editedFiles`, from the result of checking the unit.
void findMends(const Unit& unit, JobResult& outcome);

/// For a shader that shares a file with a mended one: whether it too gains nothing but barriers, all reached uniformly.
bool toleratesEdits(const Unit& unit, std::span<const EditedFile> files);

} // namespace muster::driver
