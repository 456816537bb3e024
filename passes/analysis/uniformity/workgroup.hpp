#pragma once

#include "passes/analysis/control/workgroup.hpp"

namespace muster {
namespace uniform = analysis;
}
