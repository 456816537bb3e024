#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace muster::analysis {

/// The widest set of invocations for which a value is the same.
enum class Scope : uint8_t { Constant, Dispatch, Workgroup, Subgroup, Invocation };

/// How much a value varies. More bits mean more variation, so `|` joins two of them and `&` meets them.
struct Variation {
    /// The same twice over: as things are, and as they would be if every race were settled.
    enum View : uint8_t { Actual, WithoutRaces };
    /// It depends on a load that races, whatever else makes it vary.
    static constexpr uint16_t raceBit = 1 << 8;

    /// Each view has four bits, of which a scope sets as many as its number.
    static constexpr Variation of(Scope scope) {
        return {static_cast<uint16_t>(((1U << static_cast<unsigned>(scope)) - 1) * 0x11U)};
    }
    static constexpr Variation racy() { return {0xF | raceBit}; }

    Scope scope(View view = Actual) const;
    bool splitsWorkgroup(View view = Actual) const { return scope(view) > Scope::Workgroup; }
    bool dependsOnRace() const { return (bits & raceBit) != 0; }

    uint16_t bits = 0;
};

/// Nodes that vary as much as those that they depend on. Each rises a bounded number of times, so solving is linear.
class DependenceGraph {
public:
    using Node = uint32_t;
    static constexpr Node none = UINT32_MAX;

    Node add();
    size_t size() const { return nodes.size(); }
    /// A node that varies only as much as both do. `explained` is the one that explanations follow.
    Node addMeet(Node explained, Node bound);
    void depend(Node user, Node used);
    void raise(Node node, Variation variation) { lift(node, variation.bits, none); }
    /// Brings every variation up to date.
    void propagate();

    Variation variationOf(Node node) const { return {nodes[node].bits}; }
    /// For a node that splits the workgroup: the one that made it do so, or `none` if it was raised itself.
    Node causeOf(Node node, Variation::View view) const { return nodes[node].causes[view]; }
    /// Where the chain of causes ends.
    Node rootOf(Node node, Variation::View view) const { return nodes[node].roots[view]; }
    /// A racing load that the node depends on, or `none`.
    Node raceOf(Node node) const { return nodes[node].race; }
    /// The nodes that one depends on.
    const std::vector<Node>& inputsOf(Node node);

private:
    struct Entry {
        uint16_t bits = 0;
        uint32_t firstUse = none;
        std::array<Node, 2> meets{none, none};
        std::array<Node, 2> causes{none, none};
        std::array<Node, 2> roots{none, none};
        Node race = none;
    };
    struct Use {
        Node user;
        uint32_t next;
    };
    void lift(Node node, uint16_t bits, Node cause);
    void pass(Node used, const Use& use);

    std::vector<Entry> nodes;
    std::vector<Use> uses;
    std::vector<Node> risen;
    std::vector<std::vector<Node>> inputs; ///< By node. Only findings need them, so they are listed on demand.
    size_t listedUses = 0;
};

} // namespace muster::analysis
