// What depends on a marker.
#pragma once

#include "ir/markers.hpp"

namespace muster {

/// `roots` and the globals that are made from them, debug information aside. Each comes after those that it is made
/// from, except that pointers with a forward declaration come first.
std::vector<Id> globalsMadeFrom(const Module& module, std::span<const Id> roots);

/// The function's first instruction, debug information aside, whose type or operand is one of `ids`; or None.
Id findMention(const Module& module, Id function, const IdSet& ids);

} // namespace muster
