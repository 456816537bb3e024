#pragma once

#include "ir/module.hpp"

namespace muster {

/// Which function mentions which, as it was when this was made. Besides calls, a few cooperative matrix instructions
/// name a function.
class CallGraph {
public:
    struct Edge {
        Id site; ///< The instruction.
        Id callee;
    };

    /// Throws the `call-cycle` refusal if a function can reach itself.
    explicit CallGraph(const Module& module);

    std::span<const Edge> edges(Id function) const {
        const Span span = spans.get(function);
        return {edgeList.data() + span.first, span.count};
    }
    bool isEmpty() const { return edgeList.empty(); }
    /// Every function, each after all that it mentions.
    std::span<const Id> calleesFirst() const { return order; }
    /// `roots` and all that they reach, each after all that it mentions.
    std::vector<Id> reachedFrom(std::span<const Id> roots) const;

private:
    struct Span {
        uint32_t first = 0;
        uint32_t count = 0;
    };
    const Module* source;
    IdMap<Span> spans;
    std::vector<Edge> edgeList;
    std::vector<Id> order;
    mutable IdMap<uint32_t> marks;
    mutable uint32_t searches = 0;
};

inline spv::ExecutionModel executionModelOf(const Module& module, Id entryPoint) {
    return module.literal<spv::ExecutionModel>(entryPoint, 0);
}
inline Id entryFunction(const Module& module, Id entryPoint) { return module.arg(entryPoint, 1); }
inline std::string entryName(const Module& module, Id entryPoint) { return module.string(entryPoint, 2); }
/// The operand at which an OpEntryPoint's list of variables starts.
inline uint32_t interfaceStart(const Module& module, Id entryPoint) {
    return 3 + static_cast<uint32_t>(entryName(module, entryPoint).size() / 4);
}
/// Those with a body.
std::vector<Id> definedFunctions(const Module& module);
bool isExported(const Module& module, Id id);
/// The functions of entry points, and exported ones; each once.
std::vector<Id> rootFunctions(const Module& module);

} // namespace muster
