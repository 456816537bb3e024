#include "passes/transform/stage/markers.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"

namespace muster {

std::vector<Id> globalsMadeFrom(const Module& module, std::span<const Id> roots) {
    if (roots.empty()) return {};
    std::vector<std::pair<Id, Id>> uses;
    for (const Id global : module.children(Id::Globals))
        if (!isDebugInfo(module, global))
            forEachReference(module, global, [&](Id part) { uses.emplace_back(part, global); });
    std::sort(uses.begin(), uses.end());
    const auto forEachUser = [&](Id part, auto&& visit) {
        auto use = std::lower_bound(uses.begin(), uses.end(), std::pair(part, Id::None));
        for (; use != uses.end() && use->first == part; ++use) visit(use->second);
    };

    std::vector<Id> found(roots.begin(), roots.end());
    IdMap<uint32_t> awaited;
    for (size_t i = 0; i < found.size(); ++i) {
        forEachUser(found[i], [&](Id user) {
            if (awaited[user]++ == 0) found.push_back(user);
        });
    }

    const IdSet forward = forwardDeclaredPointers(module);
    std::vector<Id> ordered;
    for (const Id global : found)
        if (awaited.get(global) == 0 || forward.contains(global)) ordered.push_back(global);
    for (size_t i = 0; i < ordered.size(); ++i) {
        forEachUser(ordered[i], [&](Id user) {
            if (--awaited[user] == 0 && !forward.contains(user)) ordered.push_back(user);
        });
    }
    return ordered;
}

Id findMention(const Module& module, Id function, const IdSet& ids) {
    const auto mentions = [&](Id inst) {
        bool found = false;
        forEachReference(module, inst, [&](Id part) { found = found || ids.contains(part); });
        return found && !isDebugInfo(module, inst);
    };
    if (mentions(function)) return function;
    for (const Id block : module.blocks(function))
        for (const Id inst : module.children(block))
            if (mentions(inst)) return inst;
    return Id::None;
}

} // namespace muster
