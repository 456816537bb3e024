// The lowering plan: a read-only overlay on an inlined module. Numbers index the flat arrays of their function's plan,
// and names, types and constants stay in the module.
#pragma once

#include "passes/analysis/uniformity/dependence_graph.hpp"
#include "passes/plan/conditions/condition.hpp"
#include "passes/plan/known_constants.hpp"

#include <muster/muster.hpp>

namespace muster::plan {

using analysis::Scope;

constexpr uint32_t none = UINT32_MAX;

struct Span {
    uint32_t first = 0;
    uint32_t count = 0;

    uint32_t end() const { return first + count; }
    template <class T>
    std::span<const T> in(const std::vector<T>& list) const {
        return {list.data() + first, count};
    }
    /// From `first` to the end of a list.
    static Span since(size_t first, const auto& list) {
        return {static_cast<uint32_t>(first), static_cast<uint32_t>(list.size() - first)};
    }
};

enum class Constness : uint8_t { NotConstant, Literal, Foldable };

struct Value {
    Id id = Id::None;
    uint32_t producer = none; ///< `none` for a global or a parameter.
    uint32_t consumers = 0;
    uint32_t firstUse = none; ///< A phi uses a value at the end of the block that brings it.
    uint32_t lastUse = none;
    uint32_t bytes = 0;
    Scope uniformity = Scope::Invocation;
    Constness constness = Constness::NotConstant;
    bool isOutput = false; ///< Of its block, so it lives past that block's end.
};

struct Hints {
    bool dead : 1 = false;
    bool aliasesFirstOperand : 1 = false;
    bool foldable : 1 = false;
    bool composesWithProducer : 1 = false;
    bool opaque : 1 = false;
    bool controlFlow : 1 = false;
};

/// Operations are numbered in order of execution.
struct Operation {
    Id inst = Id::None;
    uint32_t block = 0;
    uint32_t result = none;
    Span operands{}; ///< In `uses`.
    Span conditions{};
    uint32_t interval = none; ///< The barrier interval, if it accesses memory that the workgroup has in common.
    Hints hints{};
    uint64_t liveBytes = 0; ///< Right after it, without dead and foldable values.
};

struct Use {
    uint32_t value;
    uint32_t at; ///< The operation, or for a phi the last one of the block that brings the value.
};

struct Block {
    Id label = Id::None;
    Span operations{};
    Span values{};
    Span inputs{}; ///< In `lists`, like the rest: the values from elsewhere that it uses, constants aside.
    Span outputs{};
    Span successors{};
    uint32_t loop = none;      ///< The header of the innermost loop that can run it again.
    uint32_t outerLoop = none; ///< Of a loop's header: the loop around that one.
};

/// An input of a group that it reads from a variable itself.
struct BoundInput {
    uint32_t value;
    Id variable;
    Span indices; ///< In `lists`: each is a constant, a slot or an earlier bound input.
};

/// A longest run of pure, element-wise operations in a block. It can be called in place of its last operation.
struct Group {
    Span operations{}; ///< In `lists`, like the slots and the results.
    Span slots{};      ///< In order of definition.
    Span bound{};      ///< In `boundInputs`.
    Span results{};
    bool isHostWork = false;
};

struct FunctionPlan {
    Id function = Id::None;
    std::vector<Block> blocks{}; ///< The reachable ones, in order of execution.
    std::vector<Operation> operations{};
    std::vector<Value> values{}; ///< Its own, in order; then the parameters and the globals that it uses.
    std::vector<Use> uses{};
    std::vector<Condition> conditions{}; ///< The proved ones too.
    std::vector<Group> groups{};
    std::vector<BoundInput> boundInputs{};
    std::vector<uint32_t> lists{};
    Span parameters{}; ///< In `values`.
    Span inputs{};     ///< In `lists`: parameters, and the global variables that it reads.
    Span outputs{};    ///< The global variables that it writes, and the values that it returns.
    uint32_t intervals = 0;
    uint32_t peak = 0;       ///< The first operation with the most live bytes.
    Span liveAtPeak{};       ///< In `lists`, the largest first.
    uint64_t localBytes = 0; ///< Of the local and private variables that stay in memory.
    uint64_t sharedBytes = 0;
};

struct EntryPointPlan {
    Id entryPoint = Id::None;
    uint32_t function = 0;
    std::array<uint32_t, 3> workgroupSize{}; ///< With the defaults of specialization constants; 0 without a workgroup.
    bool isSizeSpecialized = false;
};

struct Plan {
    std::vector<FunctionPlan> functions;
    std::vector<EntryPointPlan> entryPoints;
};

struct PlanOptions {
    uint64_t foldingBudget = 1 << 20; ///< The largest value that counts as foldable, in bytes.
    Assumptions assumptions{};
};

/// Takes inlined SSA.
Plan makePlan(const Module& module, const KnownConstants& known, const PlanOptions& options = {});

} // namespace muster::plan
