// The value of a scalar in one lane, as far as it is known without the inputs.
//
// A term is a number plus a *base*, and a base is a sum of multiples of unknown *atoms*, all modulo 2^width:
//
//     gl_GlobalInvocationID.x + count      in lane 5:   5 + (64 × workgroup + count)
//                                          in lane 6:   6 + (64 × workgroup + count)
//
// Local ids are concrete, so most indices have no base at all, and the lanes of the others share theirs. Equal bases
// have equal numbers. What isn't a sum becomes an atom, and the same operation on the same terms gives the same atom.
//
// A *private* atom stands for a different unknown in each lane, such as an element that the lane has loaded.
#pragma once

#include "ir/facts.hpp"
#include "passes/check/races/prover/arc.hpp"
#include "passes/check/races/prover/guards.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::races {

struct Term {
    uint64_t offset = 0; ///< A boolean, whose width is 1, has its `Guard` here.
    uint32_t base = 0;   ///< 0 for none.
    uint32_t width = 32;

    static Term of(Guard guard) { return {static_cast<uint64_t>(guard), 0, 1}; }
    static Term of(uint64_t value, uint32_t width);

    bool isBoolean() const { return width == 1; }
    bool isConstant() const { return base == 0 && (width != 1 || offset <= 1); }
    Guard guard() const { return static_cast<Guard>(offset); }
    /// Without the number.
    Term bare() const { return {0, base, width}; }
    bool operator==(const Term&) const = default;
};

/// No two invocations get overlapping runs `[ticket, ticket + amount)` from one counter between two resets of it.
struct Ticket {
    Term counter{}; ///< Names the counter and its latest reset.
    uint64_t amount = 0;
};

class Terms {
public:
    struct Addend {
        uint32_t atom;
        uint64_t factor;
    };
    struct Base {
        std::vector<Addend> addends{}; ///< By ascending atom.
        Arc arc{};
        Arc tameArc{}; ///< If no loop has more than `mostTurns` turns.
        bool isPrivate = false;
        bool countsTurns = false;
    };
    struct Atom {
        Arc arc{};
        bool isPrivate = false;
        bool countsTurns = false;
        std::optional<Ticket> ticket{};
        uint32_t base = 0; ///< The one that is just this atom.
    };
    /// What a variable of the guards says.
    struct Predicate {
        enum Kind : uint8_t { Opaque, Less, Equal };
        Kind kind = Opaque;
        Term left{};
        Term right{};
    };

    /// A counter that wraps round would spoil every proof by remainders, unless its modulus is a power of two.
    static constexpr uint64_t mostTurns = 1'000'000;

    Terms(Guards& conditions, Budget& steps);

    const Base& baseOf(Term term) const { return bases[term.base]; }
    const Atom& atom(uint32_t number) const { return atoms[number]; }
    const Predicate& predicate(uint32_t number) const { return predicates[number]; }
    Arc arcOf(Term term) const;
    /// The same, if no loop has more than `mostTurns` turns. `reliesOnFewTurns` tells whether that was ever used.
    Arc tameArcOf(Term term);
    bool reliesOnFewTurns() const { return usedTameArc; }
    bool isPrivate(Term term) const {
        return term.isBoolean() ? guards.isPrivate(term.guard()) : baseOf(term).isPrivate;
    }

    /// Each of these is a new atom or, for a width of 1, a new predicate.
    Term unknown(Arc arc, bool isPrivate);
    Term turnCount(uint32_t width, bool isPrivate);
    Term ticket(Ticket drawn, uint32_t width);
    /// A function that nothing is known about, but that it is one.
    Term opaque(uint64_t function, std::span<const Term> operands, Arc arc);

    Term add(Term a, Term b);
    Term subtract(Term a, Term b) { return add(a, scale(b, UINT64_MAX)); }
    Term scale(Term a, uint64_t factor);
    Term multiply(Term a, Term b);
    Term select(Guard condition, Term ifTrue, Term ifFalse);
    Guard less(Term a, Term b, bool isSigned);
    Guard equal(Term a, Term b);
    /// A sum of these, which needn't be sorted.
    Term sum(std::vector<Addend> addends, uint64_t offset, uint32_t width);

    Guards& guards;

private:
    using Key = std::vector<uint64_t>;
    struct KeyHash {
        size_t operator()(const Key& key) const;
    };
    /// The number under `key`, which is 0 if it is new.
    uint32_t& lookUp();
    Term addAtom(const Atom& made);
    Guard addPredicate(const Predicate& made, bool isPrivate);
    Guard comparison(Predicate::Kind kind, Term left, Term right);
    void startKey(uint64_t kind, std::span<const Term> operands);

    Budget& budget;
    std::vector<Atom> atoms;
    std::vector<Base> bases;
    std::vector<Predicate> predicates;
    std::unordered_map<Key, uint32_t, KeyHash> numbers;
    Key key;
    /// Neighbouring lanes mostly ask the same, so the latest sum and multiple of bases are kept.
    struct Latest {
        uint32_t base = 0;
        uint64_t with = 0;
        Term result{};
    } latestSum, latestMultiple;
    bool usedTameArc = false;
};

} // namespace muster::races
