// Writes both forms of a kernel at once, so that they can't drift apart.
#pragma once

#include "kernel.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace muster::race_oracle {

/// A `uint` or a `bool` of GLSL.
struct Term {
    Term(uint32_t constant); // Implicit, so that formulas can hold plain numbers.
    Term(std::string glsl, Evaluator meaning, uint32_t bound, uint32_t inputs);
    static Term ofRegister(std::string name, uint32_t index, uint32_t bound = UINT32_MAX);

    std::string text;
    Evaluator evaluate;
    uint32_t most;           ///< No value is larger.
    uint32_t inputsUsed = 0; ///< As in `Kernel`.
};

Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator*(const Term& a, const Term& b);
Term operator/(const Term& a, const Term& b);
Term operator%(const Term& a, const Term& b);
Term operator^(const Term& a, const Term& b);
Term operator&(const Term& a, const Term& b);
Term operator|(const Term& a, const Term& b);
Term isBelow(const Term& a, const Term& b);
Term isEqual(const Term& a, const Term& b);
Term isUnequal(const Term& a, const Term& b);
Term choose(const Term& condition, const Term& a, const Term& b);
/// The term, with a bound that the caller knows from where it stands.
Term atMost(Term term, uint32_t bound);

/// A word of shared memory.
struct Cell {
    std::string text;
    Term address;
};

class Writer {
public:
    using Body = std::function<void()>;

    /// A variable, and the register that holds it.
    struct Variable : Term {
        uint32_t index;
    };
    Variable declare(std::string_view stem, const Term& value, uint32_t bound = UINT32_MAX);
    void assign(const Variable& variable, const Term& value);
    Variable load(const Cell& cell);
    void store(const Cell& cell, const Term& value);
    /// Returns the value that the cell had.
    Variable atomic(Step::Kind kind, const Cell& cell, const Term& value);
    void barrier(Step::Kind kind);
    /// GLSL that means nothing to the interpreter.
    void line(std::string_view text);

    void when(const Term& condition, const Body& body, const Body& otherwise = {});
    /// `for (uint i = first; test(i); i = next(i)) body(i)`, where `i` is at most `bound` in the body.
    using Formula = std::function<Term(const Term&)>;
    void loop(const Term& first, const Formula& test, const Formula& next, uint32_t bound,
              const std::function<void(const Term&)>& body);

    Kernel kernel;

private:
    Variable newVariable(std::string_view stem, uint32_t bound);
    size_t add(Step::Kind kind, uint32_t target, const Term& value, const Term& address = 0);
    void indented(const Body& body);
    void jumpHere(size_t jump) { kernel.steps[jump].target = static_cast<uint32_t>(kernel.steps.size()); }

    size_t depth = 0;
};

} // namespace muster::race_oracle
