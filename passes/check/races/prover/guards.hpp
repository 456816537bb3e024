// Conditions on unknown inputs, such as the one under which a lane runs a block.
//
// A guard is a reduced binary decision diagram over predicates, so equal conditions have equal numbers. After
// `if (a) … else …` the two guards `g ∧ a` and `g ∧ ¬a` join to `g` again, with no rule to say so.
//
// A *private* predicate is about a value of the lane that it is used in, such as "my element is negative". Two lanes
// with the same private guard may disagree. To ask about two lanes at once, one takes the `twin` of each predicate.
#pragma once

#include "passes/check/races/prover/budget.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace muster::races {

enum class Guard : uint32_t { Never, Always };

class Guards {
public:
    struct Node {
        /// Twice the predicate's number, plus 1 for its twin. Newer ones are nearer the root, which makes it cheap to
        /// add a condition to a long path.
        uint32_t variable = 0;
        Guard ifFalse = Guard::Never;
        Guard ifTrue = Guard::Never;
        uint16_t depth = 0;
        bool isPrivate = false; ///< This predicate, or any below it.
        bool asksPrivate = false;

        uint32_t predicate() const { return variable / 2; }
        bool isTwin() const { return variable % 2 != 0; }
    };

    explicit Guards(Budget& steps);

    Guard predicate(uint32_t number, bool isPrivate);
    Guard choose(Guard condition, Guard ifTrue, Guard ifFalse);
    Guard both(Guard a, Guard b) { return a == Guard::Always ? b : choose(b, a, Guard::Never); }
    Guard either(Guard a, Guard b) { return a == Guard::Never ? b : choose(b, Guard::Always, a); }
    Guard opposite(Guard a) { return choose(a, Guard::Never, Guard::Always); }
    /// `a` and not `b`.
    Guard without(Guard a, Guard b) { return choose(b, Guard::Never, a); }
    bool implies(Guard a, Guard b) { return a == b || without(a, b) == Guard::Never; }

    /// A simpler guard that agrees with `guard` wherever `context` holds.
    Guard within(Guard guard, Guard context);
    /// What a guard says about public predicates alone.
    Guard publicPart(Guard guard);
    /// The same condition, in another lane.
    Guard twin(Guard guard);

    static bool isDecided(Guard guard) { return guard <= Guard::Always; }
    bool isPrivate(Guard guard) const { return (*this)[guard].isPrivate; }
    const Node& operator[](Guard guard) const { return nodes[static_cast<uint32_t>(guard)]; }

private:
    struct Triple {
        uint32_t a = 0, b = 0, c = 0;
        bool operator==(const Triple&) const = default;
    };
    struct Result {
        Triple key{};
        Guard guard = Guard::Never;
    };
    static size_t hashOf(Triple key);
    Guard& placeOf(Triple key);
    void grow();
    Guard make(uint32_t variable, bool asksPrivate, Guard ifFalse, Guard ifTrue);
    Guard arm(Guard guard, uint32_t variable, bool truth) const;
    template <class Compute>
    Guard remembered(Triple key, Compute&& compute);

    Budget& budget;
    std::vector<Node> nodes;
    std::vector<Guard> unique;   ///< A hash table of the nodes, in which `Never` is a free place.
    std::vector<Result> results; ///< A cache: a result replaces the one that had its place.
};

} // namespace muster::races
