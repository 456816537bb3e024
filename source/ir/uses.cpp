#include "ir/uses.hpp"

#include "ir/call_graph.hpp"

namespace muster {

Uses::Uses(const Module& module) : Uses(module, definedFunctions(module)) {}

Uses::Uses(const Module& module, std::span<const Id> functions) : heads(module.size()), links(1) {
    links.reserve(module.size());
    for (const Id function : functions) {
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
