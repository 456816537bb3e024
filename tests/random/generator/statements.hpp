#pragma once

#include "expressions.hpp"

namespace muster::random {

struct Statements : Expressions {
    using Expressions::Expressions;

    /// The statement that leaves the current function, as a pattern; empty where it may not be left.
    std::string_view exit;
    const Type* resultType = nullptr;
    bool loops = false;
    bool switches = false;
    bool atomics = false;
    bool precise = false;
    bool specConstants = false;

    /// Statements of about this total size. What they declare stays in scope.
    Syntax sequence(unsigned size);
    /// Mixes some of the variable's scalars into the shader's result.
    Syntax observe(const Variable& variable);
    Syntax observeFrom(size_t firstVariable);
    Syntax callStatement(Function& function);
    std::string newName(char prefix);

private:
    Syntax statement(unsigned size);
    Syntax block(unsigned size, bool mayJump);
    Syntax declaration(const Type& type);
    Syntax assignment();
    Syntax branch(unsigned size);
    Syntax loop(unsigned size);
    Syntax selection(unsigned size);
    Syntax jump();
    unsigned someDepth() { return dice.oneOf({0U, 1U, 1U, 2U, 2U, 3U}); }

    unsigned names = 0;
    bool mayBreak = false;
    bool mayContinue = false;
};

} // namespace muster::random
