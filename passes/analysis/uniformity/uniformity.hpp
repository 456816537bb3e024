// Over which invocations each value is the same. docs/barrier-check.md has the rules.
#pragma once

#include "ir/effects.hpp"
#include "passes/analysis/phases/writes.hpp"
#include "passes/analysis/uniformity/dependence_graph.hpp"
#include "passes/analysis/uniformity/local_memory.hpp"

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
        };
        Kind kind = Instruction;
        Id inst = Id::None;
        Id variable = Id::None;
        uint32_t field = Index::any; ///< The first index into the variable, such as a built-in's axis.
        Id write = Id::None;
        Space space = Space::Other;
        Phases::Route route{};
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

    /// An instruction that may write, in any workgroup, what a load, an atomic or an image instruction reads; or None.
    Id anyWriteTo(Id read);
    /// The same number for accesses of shared, output or device memory that can run between the same two barriers.
    uint32_t phaseOf(Id access);

    /// What the answers so far rely on.
    struct Reliance {
        bool separateBindings = false;
        bool ownLocations = false; ///< No other workgroup writes where an address depends on the workgroup.
        bool deviceBarriers = false;
        std::vector<Id> assertions; ///< Uses of `assumeUniform`.
    };
    const Reliance& reliance() const { return relied; }

    Parts parts;
    Branches branches;
    Integers integers;

private:
    using Node = DependenceGraph::Node;
    struct Subject {
        enum Kind : uint8_t { Helper, Value, Choice, Join, LoopExit, Leaving, Version };
        Kind kind = Helper;
        Part part{};
        /// A block. For a value, the way on from its phi's block that it is asked about, or `none`.
        uint32_t block = Cfg::none;
        uint32_t track = 0;
        LocalMemory::Version version{};
    };

    // uniformity.cpp
    Node add(const Subject& subject);
    Node nodeFor(const Subject& subject);
    Variation solve(Node node);
    void vary(Node node, Scope scope, const Explanation::Origin& origin);
    void raise(Node node, Scope scope) { graph.raise(node, Variation::of(scope, scope >= Scope::Workgroup)); }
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
    bool isInvariant(Part part, uint32_t loop);
    void expand(Node node);
    void expandValue(Node node, Part part, uint32_t way);
    uint64_t outcomeOf(Part part);
    void expandPhi(Node node, Part part, uint32_t way);
    void expandElementWise(Node node, Part part);
    void expandSubgroupOperation(Node node, Part part);
    bool expandElements(Node node, Part part);

    // memory_rules.cpp
    Place placeRead(Part read);
    void expandRead(Node node, Part read);
    void expandInput(Node node, Id load, const Place& place);
    void expandLocalRead(Node node, Id load, const Place& place);
    void expandVersion(Node node, const Subject& subject);
    void expandStore(Node node, uint32_t track, const LocalMemory::Store& store);
    void useVersion(Node user, uint32_t track, uint32_t block, uint32_t event);
    void useStoredValue(Node user, uint32_t track, const LocalMemory::Store& store, uint32_t block);
    void settleReads();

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
    };
    std::vector<OpenRead> openReads;
    Reliance relied;
    std::vector<Scope> controlScopes;

    std::optional<Effects> lazyEffects;
    std::optional<Memory> lazyMemory;
    std::optional<Phases> lazyPhases;
    std::optional<Writes> lazyWrites;
    std::optional<LocalMemory> lazyLocals;
};

} // namespace muster::analysis
