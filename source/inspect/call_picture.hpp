#pragma once

#include "inspect/call_nodes.hpp"

namespace muster::inspection {

/// The call graph as inline SVG, with callers left of their callees.
std::string callPicture(std::span<const CallNode> nodes);

} // namespace muster::inspection
