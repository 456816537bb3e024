// Two footprints overlap if the difference of their addresses lies in a small window around 0. That difference is a
// sum of multiples of unknowns, and it is written in two ways, since each shows what the other hides:
//
//   by indices   each index is one unknown, with its bounds      tile[row * 16 + j] with j < 16: rows are apart
//   by atoms     what the two have in common cancels             tile[start + lane] and tile[start + 64 * turn + lane]
//
// If one unknown is left, the window says what it must be, and the guards may rule that out: `sums[lane]` meets another
// lane's `sums[lane + s]` only for an `s` that fails `lane < s`.
#include "passes/check/races/prover/overlap.hpp"

#include "ir/types.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <vector>

namespace muster::races {
namespace {

int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }
int64_t ceilDivide(int64_t a, int64_t b) { return -floorDivide(-a, b); }

/// It adds `factor × n` for some n from 0 to `most`, and then its base has the value `first + step × n`.
struct Unknown {
    int64_t factor;
    int64_t most;
    uint32_t base;
    bool isTwin;
    uint32_t width;
    uint64_t first;
    uint64_t step;
};

/// `constant` plus the unknowns must lie from `low` to `high`.
struct Equation {
    int64_t low;
    int64_t high;
    int64_t constant;
    std::vector<Unknown> unknowns{};

    /// The large factors add up to a multiple of their divisor, which the small ones must make up for. With no large
    /// ones that is a test of bounds, and with no small ones a test of remainders.
    bool hasSolution() {
        std::ranges::sort(unknowns, {}, [](const Unknown& each) { return std::abs(each.factor); });
        int64_t from = low - constant;
        int64_t to = high - constant;
        for (size_t split = 0;; ++split) {
            int64_t divisor = 0;
            for (size_t i = split; i < unknowns.size(); ++i) divisor = std::gcd(divisor, unknowns[i].factor);
            if (divisor == 0) return from <= 0 && 0 <= to;
            if (ceilDivide(from, divisor) > floorDivide(to, divisor)) return false;
            const int64_t reach = unknowns[split].factor * unknowns[split].most;
            from -= std::max<int64_t>(reach, 0);
            to -= std::min<int64_t>(reach, 0);
        }
    }

    /// What the only unknown's base must be.
    std::optional<Constraint> solution() const {
        if (unknowns.size() != 1 || unknowns[0].factor == 0) return std::nullopt;
        const Unknown& only = unknowns[0];
        const int64_t from = (only.factor > 0 ? low : high) - constant;
        const int64_t to = (only.factor > 0 ? high : low) - constant;
        const auto least = static_cast<uint64_t>(std::max<int64_t>(ceilDivide(from, only.factor), 0));
        const auto most = static_cast<uint64_t>(std::min(floorDivide(to, only.factor), only.most));
        return Constraint{only.base, only.isTwin,
                          Arc::between(only.first + only.step * least, only.first + only.step * most, only.width)};
    }
};

class Comparison {
public:
    Comparison(Terms& known, const Footprint& first, const Footprint& second) : terms(known), a(first), b(second) {}

    /// Nothing if an index can't be in bounds.
    std::optional<Equation> byIndices() {
        Equation equation = window();
        std::vector<bool> isCancelled(b.indices.size());
        for (const OpenIndex& own : a.indices) {
            size_t match = 0;
            while (match < b.indices.size() && (isCancelled[match] || !cancel(own, b.indices[match]))) ++match;
            if (match < b.indices.size()) {
                isCancelled[match] = true;
                equation.constant += own.stride * signExtend(own.index.offset - b.indices[match].index.offset, 32);
            } else if (!addIndex(equation, own, false)) {
                return std::nullopt;
            }
        }
        for (size_t i = 0; i < b.indices.size(); ++i)
            if (!isCancelled[i] && !addIndex(equation, b.indices[i], true)) return std::nullopt;
        return equation;
    }

    /// Modulo 2^32. Atoms whose multiples may wrap keep only the power of two in their factor.
    Equation byAtoms() {
        Equation equation = window();
        if (!collectAtoms(equation)) return {0, 0, 0};
        int64_t reach = 0;
        for (const auto& [number, factor, isTwin] : atoms) {
            const Terms::Atom& atom = terms.atom(number);
            const Arc arc = terms.tameArcOf({0, atom.base, 32});
            const int64_t step = signExtend(static_cast<uint64_t>(factor) * arc.step, 32);
            const auto most = static_cast<int64_t>(arc.span / std::max<uint64_t>(arc.step, 1));
            equation.constant = signExtend(static_cast<uint64_t>(equation.constant) + factor * arc.start, 32);
            equation.unknowns.push_back({step, most, atom.base, isTwin, 32, arc.start, arc.step});
            reach = std::min(reach + std::abs(step) * std::min(most, farthest), farthest);
        }
        if (reach + std::abs(equation.constant) < farthest) return equation;
        int64_t grain = int64_t{1} << 32;
        for (const Unknown& each : equation.unknowns) grain = std::gcd(grain, each.factor);
        const bool fits = ceilDivide(equation.low - equation.constant, grain) <=
                          floorDivide(equation.high - equation.constant, grain);
        return {0, 0, fits ? 0 : 1};
    }

    /// Whether the addresses differ by a multiple of the difference of two tickets, and by too little besides to make
    /// up for it.
    bool areApartByTickets() {
        if (a.indices.empty() || a.indices.size() != b.indices.size()) return false;
        const std::optional<Ticket> own = ticketIn(a.indices[0]);
        const std::optional<Ticket> other = ticketIn(b.indices[0]);
        if (!own || !other || own->counter != other->counter || terms.isPrivate(own->counter)) return false;
        const int64_t slot = slotSize(a.indices[0]);
        if (slot <= 0 || slot != slotSize(b.indices[0])) return false;
        const auto rest = [&](const Footprint& whole) {
            const OpenIndex& index = whole.indices[0];
            return Footprint{whole.offset + index.stride * signExtend(index.index.offset, 32), whole.size,
                             whole.indices.subspan(1)};
        };
        return rest(a).end() <= rest(b).begin() + slot * static_cast<int64_t>(own->amount) &&
               rest(b).end() <= rest(a).begin() + slot * static_cast<int64_t>(other->amount);
    }

private:
    /// Sums within this can't differ from their true value by a multiple of 2^32.
    static constexpr int64_t farthest = int64_t{1} << 30;

    Equation window() const { return {1 - a.size, b.size - 1, a.offset - b.offset}; }

    bool cancel(const OpenIndex& own, const OpenIndex& other) const {
        return own.index.base == other.index.base && own.stride == other.stride && own.index.width == 32 &&
               !terms.isPrivate(own.index);
    }

    bool addIndex(Equation& equation, const OpenIndex& open, bool isSecond) {
        const Arc arc = terms.tameArcOf(open.index);
        const int64_t start = signExtend(arc.start, arc.width);
        // The step holds among small values only if they are all on one lap of the circle.
        const bool isOnOneLap = arc.span <= arc.mask() / 2 && std::abs(start / 2) < farthest / 2;
        const auto step = static_cast<int64_t>(std::max<uint64_t>(isOnOneLap ? arc.step : arc.grain(), 1));
        if (step <= 0 || step > farthest) return addAnyIndex(equation, open, isSecond, open.low, 1);
        const int64_t first = open.low + ((start % step - open.low) % step + step) % step;
        return first <= open.high && addAnyIndex(equation, open, isSecond, first, step);
    }

    bool addAnyIndex(Equation& equation, const OpenIndex& open, bool isSecond, int64_t first, int64_t step) const {
        const int64_t stride = isSecond ? -open.stride : open.stride;
        equation.constant += stride * first;
        equation.unknowns.push_back({stride * step, (open.high - first) / step, open.index.base,
                                     isSecond && terms.isPrivate(open.index), open.index.width,
                                     static_cast<uint64_t>(first) - open.index.offset, static_cast<uint64_t>(step)});
        return true;
    }

    bool collectAtoms(Equation& equation) {
        for (const bool isSecond : {false, true}) {
            for (const OpenIndex& open : (isSecond ? b : a).indices) {
                if (open.index.width != 32) return false;
                const auto stride = static_cast<uint64_t>(isSecond ? -open.stride : open.stride);
                equation.constant =
                    signExtend(static_cast<uint64_t>(equation.constant) + stride * open.index.offset, 32);
                for (const auto& [number, factor] : terms.baseOf(open.index).addends)
                    addAtom({number, stride * factor, isSecond && terms.atom(number).isPrivate});
            }
        }
        std::erase_if(atoms, [](const SignedAtom& each) { return static_cast<uint32_t>(each.factor) == 0; });
        return true;
    }

    struct SignedAtom {
        uint32_t number;
        uint64_t factor;
        bool isTwin;
    };
    void addAtom(const SignedAtom& added) {
        const auto same = std::ranges::find_if(
            atoms, [&](const SignedAtom& each) { return each.number == added.number && each.isTwin == added.isTwin; });
        if (same == atoms.end())
            atoms.push_back(added);
        else
            same->factor += added.factor;
    }

    std::optional<Ticket> ticketIn(const OpenIndex& open) const {
        const auto& addends = terms.baseOf(open.index).addends;
        return addends.size() == 1 && open.index.width == 32 ? terms.atom(addends[0].atom).ticket : std::nullopt;
    }
    int64_t slotSize(const OpenIndex& open) const {
        return open.stride *
               static_cast<int16_t>(std::min<uint64_t>(terms.baseOf(open.index).addends[0].factor, 0x8000));
    }

    Terms& terms;
    const Footprint& a;
    const Footprint& b;
    std::vector<SignedAtom> atoms;
};

} // namespace

int64_t Footprint::begin() const {
    int64_t first = offset;
    for (const OpenIndex& open : indices) first += open.stride * open.low;
    return first;
}

int64_t Footprint::end() const {
    int64_t last = offset + size;
    for (const OpenIndex& open : indices) last += open.stride * open.high;
    return last;
}

std::optional<Overlap> findOverlap(Terms& terms, const Footprint& a, const Footprint& b) {
    Comparison comparison(terms, a, b);
    if (comparison.areApartByTickets()) return std::nullopt;
    std::optional<Equation> byIndices = comparison.byIndices();
    if (!byIndices || !byIndices->hasSolution()) return std::nullopt;
    Equation byAtoms = comparison.byAtoms();
    if (!byAtoms.hasSolution()) return std::nullopt;
    return Overlap{byIndices->solution(), byAtoms.solution()};
}

} // namespace muster::races
