// Over which invocations each value is the same. docs/analysis.md tells the whole story.
//
// A value varies as much as what it depends on: its operands, the branches that choose between its incoming values, and
// the exits of the loops that it is carried out of. A question adds the nodes of that graph that it needs, and
// variation then flows along the edges from the sources, such as the local id and loads that aren't settled:
//
//     lane ──> lane < 8 ──> branch ──> x = phi(1, 2) ──> x == 1 ──> the branch around a barrier
#pragma once

#include "ir/effects.hpp"
#include "passes/analysis/control/reconvergence.hpp"
#include "passes/analysis/phases/writes.hpp"
#include "passes/analysis/uniformity/dependence_graph.hpp"
#include "passes/analysis/uniformity/local_memory.hpp"
#include "passes/analysis/uniformity/reliance.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace muster::analysis {

/// Why a value differs within the workgroup: the steps from it back to where the difference comes from.
struct Explanation {
    struct Step {
        enum Kind : uint8_t { Value, Choice, LoopExit, Store };
        Kind kind;
        Id inst; ///< For a choice, the branch; for a loop's exit, the value that leaves it, if there is one.
    };
    struct Origin {
        enum Kind : uint8_t {
            BuiltIn,
            Input,
            Uninitialized,
            Instruction,     ///< An atomic, a subgroup operation, or one that is unknown.
            OtherWorkgroups, ///< They may write what `inst` reads.
            Race,
            Polled, ///< A loop waits for somebody outside the dispatch to write what `inst` reads.
        };
        Kind kind = Instruction;
        Id inst = Id::None;
        Id variable = Id::None;
        uint32_t field = Index::any; ///< The first index into the variable, such as a built-in's axis.
        Id write = Id::None;
        Space space = Space::Other;
        Phases::Route route{};
        bool isByAddress = false; ///< The address depends on the workgroup, and yet another one may write there.
    };
    std::vector<Step> steps;
    Origin origin;
    std::optional<Origin> race{}; ///< One that it depends on as well.
};

/// The analysis of one entry point of any stage, once it is inlined and in SSA form. It looks only at what the
/// questions depend on, and remembers the answers; the function must not change meanwhile.
///
/// A value's scope is among the invocations that compute it together.
class Uniformity {
public:
    Uniformity(const Module& source, const Cfg& controlFlow, const Workgroup& shape);
    Uniformity(const Uniformity&) = delete;
    Uniformity& operator=(const Uniformity&) = delete;

    /// That of its most varying part.
    Scope scopeOf(Id value);
    /// The widest scope of which all invocations or none run a block together.
    Scope controlScopeOf(uint32_t block);

    /// Of the condition that a block branches on.
    Variation variationOfBranch(uint32_t block);
    /// For a branch that splits the workgroup in that view.
    Explanation explainBranch(uint32_t block, Variation::View view);
    /// Of a value as a block uses it, so that leaving a loop at different iterations counts.
    Variation variationAt(Id value, uint32_t block);
    /// For a value that splits the workgroup there, in that view.
    Explanation explainAt(Id value, uint32_t block, Variation::View view);

    /// One of the tests that a condition joins with `&&`, `||` or branches.
    using Clause = DependenceGraph::Node;
    /// Those that make a branch split the workgroup: by a race, or else without one.
    std::vector<Clause> clausesOf(uint32_t block, bool byRace);
    /// The varying values that a clause is computed from, the nearest first.
    std::vector<Id> valuesIn(Clause clause);

    const Reconvergence& reconvergence();
    /// For a loop without barriers: whether an invocation that goes round once is certain never to come out.
    bool neverEnds(uint32_t loop);

    /// An instruction that may write, in any workgroup, what a load, an atomic or an image instruction reads; or None.
    Id anyWriteTo(Id read);
    /// The same number for accesses of shared, output or device memory that can run between the same two barriers.
    uint32_t phaseOf(Id access);

    /// What the answers so far rely on.
    Reliance reliance() const;

    /// If it is set, the values that it accepts count as the same for the whole dispatch, whatever they are. It is also
    /// asked about OpUndef, and about None, which stands for an undefined component.
    std::function<bool(Id)> isTakenAsUniform;
    /// If it is set, the reads that it accepts count as written by other workgroups, whatever the function writes.
    std::function<bool(Id)> isDisturbed;

    Parts parts;
    Branches branches;
    Integers integers;

private:
    using Node = DependenceGraph::Node;
    struct Subject {
        enum Kind : uint8_t {
            Helper,
            Value,
            Choice,   ///< Which way a block's branch goes.
            Join,     ///< By which edge a block is entered.
            LoopExit, ///< In which iteration a loop is left.
            Leaving,  ///< The same, on behalf of a value that is used after the loop.
            Version,  ///< What a part of a local variable holds.
        };
        Kind kind = Helper;
        Part part{};
        /// A block. For a phi, the successor of its block that it is asked about, or `none`; see `flagSuccessor`.
        uint32_t block = Cfg::none;
        uint32_t track = 0;
        LocalMemory::Version version{};
        ReadAspect aspect{};       ///< Of a read.
        uint8_t excludedEdges = 0; ///< Of a phi: a bit for each of its entries that can't be the one in use.
    };

    // uniformity.cpp
    Node add(const Subject& subject);
    Node nodeFor(const Subject& subject);
    Node nodeAt(Id value, uint32_t block);
    Variation solve(Node node);
    Explanation explain(Node start, Variation::View view);
    std::vector<Node> varyingInputs(Node start, const std::function<bool(Node)>& goesThrough);
    Scope scopeOfSubgroup(uint32_t block);
    void vary(Node node, Scope scope, const Explanation::Origin& origin);
    void raise(Node node, Scope scope) { graph.raise(node, Variation::of(scope)); }
    Node bounded(Node node, Scope scope);
    Memory& memory();
    Phases& phases();
    Writes& writes();
    LocalMemory& locals();

    // value_rules.cpp
    void use(Node user, Part part, uint32_t block, uint32_t from = Cfg::none);
    void useOperands(Node user, Id inst, uint32_t first = 0);
    void useSyncDependences(Node user, uint32_t join, std::span<const Branches::Arrival> arrivals);
    void useSymbols(Node user, std::span<const uint32_t> symbols, uint32_t block);
    uint32_t flagSuccessor(Id phi, uint32_t block, uint32_t from) const;
    uint8_t excludedEdges(Id phi, uint32_t block, uint32_t from);
    void expand(Node node);
    void expandValue(Node node, const Subject& subject);
    uint64_t outcomeOf(Part part);
    void expandPhi(Node node, const Subject& subject);
    void expandElementWise(Node node, Part part);
    void expandSubgroupOperation(Node node, Part part);
    bool expandElements(Node node, Part part);
    bool contradictsAssertion(Part asserted);
    bool readsMissingInvocation(Id inst);

    // loop_rules.cpp
    bool isInvariant(Part part, uint32_t loop, std::vector<Part>* reads = nullptr);
    const std::optional<std::vector<Part>>& awaitedReads(uint32_t loop);
    bool isPolled(Part read, bool expectsChange);

    // memory_rules.cpp
    Place placeRead(Part read);
    bool isPlainRead(Id inst, uint32_t bits = allBits);
    std::optional<Node> aspectOfRead(Part result);
    void expandRead(Node node, Part read, ReadAspect aspect = {});
    void expandInput(Node node, Id load, const Place& place);
    void expandLocalRead(Node node, Id load, const Place& place);
    void expandVersion(Node node, const Subject& subject);
    void expandStore(Node node, uint32_t track, const LocalMemory::Store& store);
    void useVersion(Node user, uint32_t track, uint32_t block, uint32_t event);
    void useStoredValue(Node user, uint32_t track, const LocalMemory::Store& store, uint32_t block);
    void settleReads();
    struct OpenRead;
    Variation judgeRead(const OpenRead& open);

    const Module& module;
    const Cfg& cfg;
    const Workgroup& workgroup;
    /// What varies less than this is the same for the workgroup, because that is one subgroup or one invocation.
    Scope workgroupSpans = Scope::Workgroup;

    DependenceGraph graph;
    std::vector<Subject> subjects; ///< By node.
    Node expanded = 0;
    IdMap<Node> wholeValues{0, DependenceGraph::none};
    struct KeyHash {
        size_t operator()(const std::pair<uint64_t, uint64_t>& key) const {
            return static_cast<size_t>(key.first * 0x9E3779B97F4A7C15 + key.second);
        }
    };
    std::unordered_map<std::pair<uint64_t, uint64_t>, Node, KeyHash> otherNodes;
    std::unordered_map<Node, Explanation::Origin> origins;

    /// A read of memory that may be written, which is judged once its address is.
    struct OpenRead {
        Node node;
        Node address;
        Part read;
        ReadAspect aspect;
    };
    std::vector<OpenRead> openReads;
    Reliance relied;
    std::vector<Scope> controlScopes;

    std::map<uint32_t, std::optional<std::vector<Part>>> awaited; ///< By loop.

    std::optional<Effects> lazyEffects;
    std::optional<Reconvergence> lazyReconvergence;
    std::optional<Memory> lazyMemory;
    std::optional<Phases> lazyPhases;
    std::optional<Writes> lazyWrites;
    std::optional<LocalMemory> lazyLocals;
};

} // namespace muster::analysis
