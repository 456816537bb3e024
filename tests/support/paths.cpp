#include "tests/support/paths.hpp"

namespace muster::test {

std::string sourcePath(const std::string& relative) { return MUSTER_SOURCE_DIR "/" + relative; }
std::string buildPath(const std::string& relative) { return MUSTER_BINARY_DIR "/" + relative; }
std::string dependencyPath(const std::string& relative) { return MUSTER_DEPENDENCY_DIR + relative; }

} // namespace muster::test
