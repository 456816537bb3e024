#pragma once

#include "passes/analysis/memory/memory.hpp"

namespace muster {
namespace uniform = analysis;
}
