// What is known of 32-bit integers, the workgroup's size included. Worked out on demand.
#pragma once

#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/control/branches.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/integers/sum.hpp"

#include <functional>
#include <map>

namespace muster::analysis {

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
};

class Integers {
public:
    Integers(const Module& source, const Cfg& graph, const Workgroup& shape, Parts& valueParts,
             const Branches& decisions);

    /// Anything but a 32-bit integer is a symbol of its own.
    Sum sumOf(Part part);
    /// The same, with its range narrowed by the tests on the way to a block. A test against an unknown adds another
    /// way to write it to `others`: after `i > k`, it is `k` plus something positive.
    Sum sumAt(Part part, uint32_t block, std::vector<Sum>* others = nullptr);
    /// A new symbol.
    Sum anyIn(Range range) { return add({.range = range}); }
    const Symbol& operator[](uint32_t symbol) const { return symbols[symbol]; }

    /// For an operation that drops or cancels some of its operands' terms, the symbols that decide its result.
    std::optional<std::vector<uint32_t>> supportOf(Part result);
    /// The tests for which that relied on `Workgroup::trustsCounters`.
    const std::vector<Id>& trustedTests() const { return trusted; }

    /// How a symbol in one invocation relates to itself in another: by this much less, or in no known way.
    using Distance = std::function<std::optional<int64_t>(const Symbol&)>;
    /// Whether `a` in one invocation can never be `b` in another.
    bool differ(const Sum& a, const Sum& b, const Distance& distance) const;

private:
    /// The first word of a symbol's name.
    enum SymbolName : uint32_t { NameOfSpecId, NameOfBuiltIn, NameOfLoad, NameOfIteration, NameOfProduct, NameOfValue };

    // integers.cpp: from instructions to sums.
    std::optional<Sum> evaluate(Part part);
    std::optional<Sum> evaluateLoad(Part part);
    std::optional<Sum> evaluateBuiltIn(spv::BuiltIn builtIn, uint32_t axis);
    std::optional<Sum> evaluateSpecConstant(Id constant);
    std::optional<Sum> evaluateChoice(Part part, std::span<const Part> options);
    std::optional<Sum> evaluateRemainder(Part part, const Sum& dividend, const Sum& divisor, bool isSigned);
    std::optional<Sum> evaluateExtreme(Part part, GLSLstd450 which);
    std::optional<Sum> multiply(const Sum& a, const Sum& b);
    std::optional<Sum> tightened(std::optional<Sum> sum) const;
    Sum unknown(Part part, Symbol symbol = {});
    Sum named(std::vector<uint32_t> name, Symbol symbol);
    Sum add(Symbol symbol);
    Sum sumOfSymbol(uint32_t symbol) const { return {symbol, symbols[symbol].range}; }
    Range rangeOfTerm(Term term) const { return symbols[term.symbol].range * Range{term.factor, term.factor}; }
    int64_t alignmentOf(const Sum& sum) const;

    // integer_flow.cpp: loop counters.
    std::optional<Sum> evaluateCounter(Part phi);
    std::optional<Sum> stepOf(Part phi, Part next);
    Range counterRange(Part phi, Part next, const Sum& start, const Sum& step);

    // integer_proofs.cpp: from sums to conclusions.
    struct Blocks {
        std::vector<uint32_t> support; ///< These say in which block of values it lies,
        Range offset;                  ///< and this, where in the block.
    };
    std::optional<Blocks> inBlocksOf(const Sum& sum, int64_t size, bool isSigned) const;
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
};

/// Push constants, and uniform blocks that aren't declared aliased.
bool isReadOnlyBlock(const Module& module, Id variable);

} // namespace muster::analysis
