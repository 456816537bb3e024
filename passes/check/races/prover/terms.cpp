#include "passes/check/races/prover/terms.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace muster::races {
namespace {

/// The first word of a key. Those of `opaque`'s callers are below these.
enum KeyKind : uint64_t { KeyOfBase = UINT64_MAX - 7, KeyOfProduct, KeyOfSelection, KeyOfComparison };

Arc arcOfProduct(const Arc& a, const Arc& b) {
    if (a.high() <= a.mask() / std::max<uint64_t>(b.high(), 1))
        return Arc::between(a.low() * b.low(), a.high() * b.high(), a.width);
    return Arc::all(a.width);
}

} // namespace

Term Term::of(uint64_t value, uint32_t width) { return {value & widthMask(width), 0, width}; }

size_t Terms::KeyHash::operator()(const Key& words) const {
    uint64_t hash = 0;
    for (const uint64_t word : words) hash = (hash ^ word ^ hash >> 29) * 0x9E3779B97F4A7C15;
    return static_cast<size_t>(hash >> 16);
}

Terms::Terms(Guards& conditions, Budget& steps) : guards(conditions), budget(steps), bases(1), predicates(1) {}

Arc Terms::arcOf(Term term) const {
    return term.base == 0 ? Arc::of(term.offset, term.width) : baseOf(term).arc.plus(term.offset);
}

Arc Terms::tameArcOf(Term term) {
    if (!baseOf(term).countsTurns) return arcOf(term);
    usedTameArc = true;
    return baseOf(term).tameArc.plus(term.offset);
}

void Terms::startKey(uint64_t kind, std::span<const Term> operands) {
    key.assign(1, kind);
    for (const Term& operand : operands) {
        key.push_back(operand.offset);
        key.push_back(uint64_t{operand.base} << 8 | operand.width);
    }
}

uint32_t& Terms::lookUp() {
    budget.spend(12);
    uint32_t& number = numbers[key];
    if (number == 0) budget.spend(60);
    return number;
}

Term Terms::addAtom(const Atom& made) {
    const auto number = static_cast<uint32_t>(atoms.size());
    atoms.push_back(made);
    const Term term = sum({{number, 1}}, 0, made.arc.width);
    atoms[number].base = term.base;
    return term;
}

Guard Terms::addPredicate(const Predicate& made, bool isPrivate) {
    predicates.push_back(made);
    return guards.predicate(static_cast<uint32_t>(predicates.size() - 1), isPrivate);
}

Term Terms::unknown(Arc arc, bool isPrivate) {
    if (arc.width == 1) return Term::of(addPredicate({}, isPrivate));
    return arc.span == 0 ? Term::of(arc.start, arc.width) : addAtom({.arc = arc, .isPrivate = isPrivate});
}

Term Terms::turnCount(uint32_t width, bool isPrivate) {
    return addAtom({.arc = Arc::all(width), .isPrivate = isPrivate, .countsTurns = width >= 32});
}

Term Terms::ticket(Ticket drawn, uint32_t width) {
    return addAtom({.arc = Arc::all(width), .isPrivate = true, .ticket = drawn});
}

Term Terms::opaque(uint64_t function, std::span<const Term> operands, Arc arc) {
    if (arc.span == 0) return Term::of(arc.start, arc.width);
    startKey(function, operands);
    key.push_back(arc.width);
    uint32_t& number = lookUp();
    if (number == 0) {
        const Term made = unknown(arc, std::ranges::any_of(operands, [&](Term each) { return isPrivate(each); }));
        number = made.isBoolean() ? static_cast<uint32_t>(made.offset) : made.base;
    }
    return arc.width == 1 ? Term::of(static_cast<Guard>(number)) : Term{0, number, arc.width};
}

Term Terms::sum(std::vector<Addend> addends, uint64_t offset, uint32_t width) {
    const uint64_t mask = widthMask(width);
    std::ranges::sort(addends, {}, &Addend::atom);
    Base made{.arc = Arc::of(0, width), .tameArc = Arc::of(0, width)};
    for (const Addend& addend : addends) {
        if (made.addends.empty() || made.addends.back().atom != addend.atom) made.addends.push_back({addend.atom, 0});
        made.addends.back().factor = (made.addends.back().factor + addend.factor) & mask;
    }
    std::erase_if(made.addends, [](const Addend& addend) { return addend.factor == 0; });
    if (made.addends.empty()) return Term::of(offset, width);

    key.assign(1, KeyOfBase);
    for (const Addend& addend : made.addends) key.insert(key.end(), {addend.atom, addend.factor});
    budget.spend(20);
    uint32_t& number = lookUp();
    if (number == 0) {
        for (const auto& [index, factor] : made.addends) {
            const Atom& each = atoms[index];
            made.arc = made.arc.plus(each.arc.times(factor));
            made.tameArc =
                made.tameArc.plus((each.countsTurns ? Arc::between(0, mostTurns, width) : each.arc).times(factor));
            made.isPrivate |= each.isPrivate;
            made.countsTurns |= each.countsTurns;
        }
        number = static_cast<uint32_t>(bases.size());
        bases.push_back(std::move(made));
    }
    return {offset & mask, number, width};
}

Term Terms::add(Term a, Term b) {
    const uint64_t offset = (a.offset + b.offset) & widthMask(a.width);
    if (a.base == 0 || b.base == 0) return {offset, a.base | b.base, a.width};
    if (latestSum.base != a.base || latestSum.with != b.base) {
        std::vector<Addend> addends = baseOf(a).addends;
        addends.insert(addends.end(), baseOf(b).addends.begin(), baseOf(b).addends.end());
        latestSum = {a.base, b.base, sum(std::move(addends), 0, a.width)};
    }
    return {offset, latestSum.result.base, a.width};
}

Term Terms::scale(Term a, uint64_t factor) {
    const Term number = Term::of(a.offset * factor, a.width);
    if (a.base == 0) return number;
    if (latestMultiple.base != a.base || latestMultiple.with != factor) {
        std::vector<Addend> addends = baseOf(a).addends;
        for (Addend& addend : addends) addend.factor *= factor;
        latestMultiple = {a.base, factor, sum(std::move(addends), 0, a.width)};
    }
    return {number.offset, latestMultiple.result.base, a.width};
}

// (A + a)(B + b) is AB + aB + bA + ab, so lanes that differ only in their numbers share the atom AB.
Term Terms::multiply(Term a, Term b) {
    if (a.base == 0 || b.base == 0) return a.base == 0 ? scale(b, a.offset) : scale(a, b.offset);
    uint64_t factor = 1;
    std::array<Term, 2> factors{a.bare(), b.bare()};
    for (Term& each : factors) {
        if (baseOf(each).addends.size() != 1) continue;
        const Addend only = baseOf(each).addends[0];
        factor *= only.factor;
        each.base = atoms[only.atom].base;
    }
    if (factors[0].base > factors[1].base) std::swap(factors[0], factors[1]);
    const Term product = opaque(KeyOfProduct, factors, arcOfProduct(arcOf(factors[0]), arcOf(factors[1])));
    const Term leading = scale(product, factor);
    const Term middle = scale(a.bare(), b.offset);
    return add(add(leading, middle), scale(b, a.offset));
}

Term Terms::select(Guard condition, Term ifTrue, Term ifFalse) {
    if (Guards::isDecided(condition) || ifTrue == ifFalse) return condition == Guard::Never ? ifFalse : ifTrue;
    if (ifTrue.isBoolean()) return Term::of(guards.choose(condition, ifTrue.guard(), ifFalse.guard()));
    const uint32_t width = ifTrue.width;
    if (ifTrue.base == ifFalse.base) {
        // As a multiple of a bit, the choice stays linear, and all lanes can share the bit.
        const std::array operands{Term::of(condition)};
        return add(ifFalse,
                   scale(opaque(KeyOfSelection, operands, Arc::between(0, 1, width)), ifTrue.offset - ifFalse.offset));
    }
    const Term number = Term::of(ifFalse.offset, width);
    const std::array operands{Term::of(condition), subtract(ifTrue, number), ifFalse.bare()};
    return add(opaque(KeyOfSelection, operands, arcOf(operands[1]).hull(arcOf(operands[2]))), number);
}

Guard Terms::comparison(Predicate::Kind kind, Term left, Term right) {
    startKey(KeyOfComparison + uint64_t{kind}, std::array{left, right});
    uint32_t& number = lookUp();
    if (number == 0)
        number = static_cast<uint32_t>(addPredicate({kind, left, right}, isPrivate(left) || isPrivate(right)));
    return static_cast<Guard>(number);
}

Guard Terms::less(Term a, Term b, bool isSigned) {
    if (isSigned) {
        // Half a turn of the circle puts the least signed value at 0.
        const Term half = Term::of(uint64_t{1} << (a.width - 1), a.width);
        a = add(a, half);
        b = add(b, half);
    }
    const Arc left = arcOf(a);
    const Arc right = arcOf(b);
    if (left.high() < right.low()) return Guard::Always;
    if (left.low() >= right.high() || a == b) return Guard::Never;
    if (a.base == b.base && !left.wraps() && !right.wraps())
        return left.start < right.start ? Guard::Always : Guard::Never;
    // `3 < x` is not `x < 4`, so that both spellings are one predicate.
    if (a.base == 0) return guards.opposite(comparison(Predicate::Less, b, Term::of(a.offset + 1, a.width)));
    return comparison(Predicate::Less, a, b);
}

Guard Terms::equal(Term a, Term b) {
    if (a.isBoolean()) return guards.choose(a.guard(), b.guard(), guards.opposite(b.guard()));
    Term difference = subtract(a, b);
    if (!arcOf(difference).contains(0)) return Guard::Never;
    if (difference.base == 0) return Guard::Always;
    if (baseOf(difference).addends[0].factor > widthMask(a.width) / 2) difference = scale(difference, UINT64_MAX);
    return comparison(Predicate::Equal, difference.bare(), Term::of(0 - difference.offset, a.width));
}

} // namespace muster::races
