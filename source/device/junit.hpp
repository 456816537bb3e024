#pragma once

#include "device/suite.hpp"

namespace muster::device {

/// A JUnit XML report with one test case for each script.
std::string junitReport(std::span<const TestResult> results, const DeviceInfo& device);

} // namespace muster::device
