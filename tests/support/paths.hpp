#pragma once

#include <string>

namespace muster::test {

/// Absolute paths from relative ones, in the checkout ("tests/cases"), the build folder ("bin/muster") and the
/// dependencies' prefix ("bin/slangc").
std::string sourcePath(const std::string& relative);
std::string buildPath(const std::string& relative);
std::string dependencyPath(const std::string& relative);

} // namespace muster::test
