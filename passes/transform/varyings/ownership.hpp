#pragma once

#include "ir/views.hpp"

namespace muster {

/// Whether another entry point has this input or output too. It may then share the code that uses it.
inline bool isListedElsewhere(const Module& module, Id entryPoint, Id variable) {
    for (const Id other : module.children(Id::EntryPoints))
        for (const Id listed : view::EntryPoint{module, other}.variables())
            if (other != entryPoint && listed == variable) return true;
    return false;
}

} // namespace muster
