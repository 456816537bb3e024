#pragma once

#include <string_view>

namespace muster::fuzz {

/// Runs a module on the reference device's executor, if it is valid. That must neither crash nor outrun its budget.
void fuzzExecutor(std::string_view bytes);

} // namespace muster::fuzz
