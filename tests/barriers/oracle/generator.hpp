// The control flow of random kernels: branches, switches, loops, calls, exits, flags and barriers.
#pragma once

#include "code.hpp"
#include "tools/fuzz/dice.hpp"

namespace muster::oracle {

Expression constant(uint32_t value);
Statement sequence(const Statement& first, const Statement& second);

/// Kernels made at random would nearly all diverge. So each value is meant to be uniform or not, and the generator
/// keeps to that but for rare slips: most kernels are right, or one step from it.
class Generator {
public:
    explicit Generator(uint64_t seed) : dice(seed), slipPercent(dice.oneOf({2U, 5U, 10U})) {}
    Generator(const Generator&) = delete;
    Generator& operator=(const Generator&) = delete;
    virtual ~Generator() = default;

protected:
    /// `main` and its callees. They need `lane`, `count`, and the macros LOCALS and BARRIER(which).
    Statement functions();

    virtual Expression leaf(bool uniform) = 0;
    /// One without control flow of its own.
    virtual Statement simpleStatement() = 0;
    /// A loop's header over the counter `i`, or nothing for an ordinary one.
    virtual std::string specialLoop(bool /*uniform*/) { return ""; }

    bool slips() { return dice.percent(slipPercent); }
    Expression variable(bool uniform);
    /// That of a loop around here, or a constant.
    Expression counter();
    Expression value(bool uniform, unsigned depth = 1);
    Expression condition(bool uniform, unsigned depth = 1);
    Expression compare(const Expression& left, const Expression& right);
    Statement barrier();
    bool isUniformHere() const { return place.isUniform; }
    /// Whether to assign to a variable that is meant to be uniform.
    bool picksUniformTarget() { return place.isUniform ? dice.percent(60) : slips(); }

    random::Dice dice;
    unsigned simplePercent = 35;

private:
    struct Place {
        unsigned depth = 0;
        unsigned loops = 0;
        bool isUniform = true;
        bool canBreak = false;
        // Whether the statement that an exit leaves is meant to be run by all together.
        bool breaksUniform = false;
        bool continuesUniform = false;
        bool returnsUniform = true;
    };
    struct Function {
        Statement body;
        bool needsAll;
    };

    Expression site();
    Expression call(bool uniform);
    Statement assignment();
    Statement exit();
    Statement branch();
    Statement choice();
    Statement loop();
    Statement statement();
    Statement block(Place inner, unsigned most);
    Place inside(bool uniform) const;

    unsigned slipPercent;
    Place place;
    std::vector<Function> callees;
    bool isInMain = false;
    uint32_t sites = 0;
};

} // namespace muster::oracle
