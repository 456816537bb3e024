// Integers of 32 and 64 bits as affine sums, worked out on demand.
//
// The ids, the push constants, the number of times that a loop has gone round, and each value whose arithmetic isn't
// followed are symbols. In a workgroup of 64:
//
//     gl_GlobalInvocationID.x                      64 * group + lane      lane is in 0..63
//     gl_GlobalInvocationID.x - group * 64         lane
//     for (i = lane; …; i += 64) i                 lane + 64 * iteration
//
// Sums show what cancels, and which values differ. bounds.hpp has the other view, ranges that follow the branches.
#pragma once

#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/control/branches.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/integers/sum.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace muster::analysis {

constexpr int64_t largestSubgroup = 128;

/// An unknown in a `Sum`.
struct Symbol {
    enum class Kind : uint8_t {
        Fixed,       ///< The same everywhere in the dispatch: a specialization constant, a push constant.
        WorkgroupId, ///< One axis.
        LocalId,
        Iteration, ///< How often the loop at `block` has gone round.
        Value,
        Product,
    };
    Kind kind = Kind::Value;
    Part part{};
    uint32_t block = Cfg::none; ///< Where a value or a iteration is made.
    Range range = wordRange(false);
    int64_t alignment = 1;           ///< It is a multiple of this.
    std::vector<uint32_t> factors{}; ///< Ascending; itself, unless it is a product.
    int64_t modulus = 0;             ///< If set, it equals `residue` modulo this.
    Sum residue{};
    spv::BuiltIn builtIn = spv::BuiltIn::Max; ///< The one that it stands for.
    uint32_t axis = 0;
};

class Integers {
public:
    Integers(const Module& source, const Cfg& graph, const Workgroup& shape, Parts& valueParts,
             const Branches& decisions);

    /// Anything but an integer of 32 or 64 bits is a symbol of its own.
    Sum sumOf(Part part);
    Sum sumOfComponent(Id value, uint32_t index) { return sumOf(parts.component(value, index)); }
    /// A sum with its range narrowed by the tests on the way to a block. A test against an unknown adds another way to
    /// write it to `others`: after `i > k`, it is `k` plus something positive.
    Sum narrowed(Sum sum, uint32_t block, std::vector<Sum>* others = nullptr);
    Sum sumAt(Part part, uint32_t block, std::vector<Sum>* others = nullptr) {
        return narrowed(sumOf(part), block, others);
    }
    /// A new symbol.
    Sum anyIn(Range range) { return add({.range = range}); }
    Sum workgroupId(uint32_t axis);
    /// Whether it is a specialized size of the workgroup, along one axis or in all.
    bool isWorkgroupSize(const Sum& sum) const {
        return std::any_of(extents.begin(), extents.end(), [&](const Extent& extent) {
            return sum.hasAddendsOf(extent.size) && sum.constant == extent.size.constant && !sum.isConstant();
        });
    }
    Sum sumOfSymbol(uint32_t symbol) const { return {symbol, symbols[symbol].range}; }
    /// With a range no wider than its symbols allow, which helps after addends have cancelled.
    std::optional<Sum> tightened(std::optional<Sum> sum) const;
    /// The reference lasts until the next symbol is made.
    const Symbol& operator[](uint32_t symbol) const { return symbols[symbol]; }
    /// The low 32 bits that may be set in a value.
    uint32_t possibleBits(Part part);
    /// False once a specialization constant was taken for the workgroup's size although their defaults differ. That is
    /// right for uniformity, but not for the values themselves.
    bool areValuesExact() const { return isExact; }

    enum class OneSubgroup : uint8_t { Unknown, Certain, IfFull };
    /// Whether the tests on the way to a block say that the workgroup is one subgroup.
    OneSubgroup isOneSubgroup(uint32_t block);

    /// Whether two tests can't both have come out that way, as long as what they compute with stays the same.
    bool contradict(const Branches::Guard& a, const Branches::Guard& b);
    /// Whether a test can come out that way only after the loop has gone round.
    bool failsInFirstTurn(const Branches::Guard& guard, uint32_t loop);

    /// The support of an operation that drops or cancels some of its operands' addends: the symbols that its result
    /// really depends on.
    std::optional<std::vector<uint32_t>> supportOf(Part result);
    /// The tests for which that relied on `Workgroup::trustsCounters`.
    const std::vector<Id>& trustedTests() const { return trusted; }

    /// The dependence distance: how much larger a symbol is at the second access than at the first, if that is known.
    using Distance = std::function<std::optional<int64_t>(const Symbol&)>;
    /// Whether `a` in one invocation can never be `b` in another.
    bool differ(const Sum& a, const Sum& b, const Distance& distance) const;

private:
    /// The first word of a symbol's name.
    enum SymbolName : uint32_t { NameOfSpecId, NameOfBuiltIn, NameOfLoad, NameOfIteration, NameOfProduct };

    // integers.cpp: from instructions to sums.
    std::optional<Sum> evaluate(Part part, bool isWide);
    std::optional<Sum> evaluateConversion(Part part, const Operation& conversion);
    std::optional<Sum> evaluateQuotient(Part part, const Sum& dividend, std::optional<int64_t> divisor, bool isSigned);
    std::optional<Sum> evaluateBitwise(Part part, Op op, const Sum& a, const Sum& b);
    std::optional<Sum> evaluateLoad(Part part);
    std::optional<Sum> evaluateBuiltIn(Part part, spv::BuiltIn builtIn, uint32_t axis);
    Sum builtInSymbol(spv::BuiltIn builtIn, uint32_t axis, Symbol::Kind kind, Range range);
    std::optional<Sum> evaluateSpecConstant(Id constant);
    std::optional<Sum> evaluateChoice(Part part, std::span<const Part> options);
    std::optional<Sum> evaluateRemainder(Part part, const Sum& dividend, const Sum& divisor, bool isSigned);
    std::optional<Sum> evaluateExtreme(Part part);
    std::optional<Sum> multiply(const Sum& a, const Sum& b);
    Sum unknown(Part part, Symbol symbol = {});
    Sum named(std::vector<uint32_t> name, Symbol symbol);
    Sum add(Symbol symbol);
    Range rangeOf(Addend addend) const { return symbols[addend.symbol].range * Range::just(addend.factor); }
    int64_t alignmentOf(const Sum& sum) const;

    // induction.cpp: loop counters.
    std::optional<Sum> evaluateCounter(Part phi);
    std::optional<Sum> stepOf(Part phi, Part next);
    Range counterRange(Part phi, Part next, const Sum& start, const Sum& step);

    // proofs.cpp: from sums to conclusions.
    struct Blocks {
        std::vector<uint32_t> support; ///< These say in which block of values it lies,
        Range offset;                  ///< and this, where in the block.
    };
    std::optional<Blocks> inBlocksOf(const Sum& sum, int64_t size, bool isSigned, bool followsRemainders = true) const;
    std::optional<Blocks> inWorkgroups(const Sum& sum, size_t extent, bool isSigned) const;
    std::optional<std::vector<uint32_t>> supportOfQuotient(const Sum& dividend, const Sum& divisor,
                                                           bool isSigned) const;
    std::optional<std::vector<uint32_t>> supportOfComparison(const Sum& left, const Sum& right,
                                                             const Comparison& comparison) const;
    std::optional<std::vector<uint32_t>> supportOfShiftedLoop(Id test, const Sum& counter, const Sum& end);
    std::vector<int64_t> blockSizes(const Sum& a, const Sum& b) const;
    bool differModulo(const Sum& a, const Sum& b, int64_t modulus, const Distance& distance) const;

    const Module& module;
    const Cfg& cfg;
    const Workgroup& workgroup;
    Parts& parts;
    const Branches& branches;

    /// The three axes of the workgroup, then the local index: a position and the size that it stays below.
    struct Extent {
        Sum position;
        Sum size;
    };
    std::array<Extent, 4> extents;
    std::vector<Symbol> symbols;
    std::map<std::vector<uint32_t>, uint32_t> symbolsByName;
    std::unordered_map<uint64_t, Sum> sums;
    std::vector<Id> trusted;
    uint32_t depth = 0;
    bool isExact = true;
};

} // namespace muster::analysis
