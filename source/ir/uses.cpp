#include "ir/uses.hpp"

namespace muster {

Uses::Uses(const Module& module) : heads(module.size()), links(1) {
    links.reserve(module.size());
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id user) {
            module.forEachArg(user, [&](Id value) {
                if (module.parent(value) < Id::FirstInstruction) return;
                links.push_back({user, heads[value]});
                heads[value] = static_cast<uint32_t>(links.size() - 1);
            });
        });
    }
}

} // namespace muster
