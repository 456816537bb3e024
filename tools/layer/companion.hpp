// All that the layer asks of the operating system itself. Each platform has one file for it.
#pragma once

#include <string>
#include <vector>

namespace muster::layer {

/// Runs a program and waits for it to end, however it fares. Of this process it gets only standard error. Its standard
/// input ends when this process does, which is how the processes that it leaves behind learn of that.
void startCompanion(const std::string& program, const std::vector<std::string>& arguments);

} // namespace muster::layer
