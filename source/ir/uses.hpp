#pragma once

#include "ir/module.hpp"

namespace muster {

/// The users of each function's own values and labels, as they were when this was made. Users of globals aren't kept.
class Uses {
public:
    explicit Uses(const Module& module);
    Uses(const Module& module, std::span<const Id> functions);

    /// Calls `visit(user)` once for each operand that is `value`.
    template <class Visit>
    void forEachUser(Id value, Visit&& visit) const {
        for (uint32_t use = heads.get(value); use != 0; use = links[use].next) visit(links[use].user);
    }

private:
    struct Link {
        Id user;
        uint32_t next;
    };
    IdMap<uint32_t> heads;
    std::vector<Link> links;
};

} // namespace muster
