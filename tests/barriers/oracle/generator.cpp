#include "generator.hpp"

#include <fmt/format.h>

#include <utility>

namespace muster::oracle {
namespace {

constexpr const char* variableNames[] = {"u0", "u1", "v0", "v1", "uniformFlag", "varyingFlag"};
constexpr unsigned firstFlag = 4;
constexpr uint32_t mostLaps = 3;
constexpr uint32_t hashFactor = 0x9E3779B1;

struct Operator {
    const char* text;
    uint32_t (*apply)(uint32_t, uint32_t);
};
constexpr Operator arithmetic[] = {
    {"+", [](uint32_t a, uint32_t b) { return a + b; }}, {"-", [](uint32_t a, uint32_t b) { return a - b; }},
    {"*", [](uint32_t a, uint32_t b) { return a * b; }}, {"&", [](uint32_t a, uint32_t b) { return a & b; }},
    {"|", [](uint32_t a, uint32_t b) { return a | b; }}, {"^", [](uint32_t a, uint32_t b) { return a ^ b; }}};
constexpr Operator comparisons[] = {{"<", [](uint32_t a, uint32_t b) -> uint32_t { return a < b; }},
                                    {">=", [](uint32_t a, uint32_t b) -> uint32_t { return a >= b; }},
                                    {"==", [](uint32_t a, uint32_t b) -> uint32_t { return a == b; }},
                                    {"!=", [](uint32_t a, uint32_t b) -> uint32_t { return a != b; }}};

Expression combine(const Expression& left, Operator op, const Expression& right) {
    return {fmt::format("({} {} {})", left.text, op.text, right.text),
            [a = left.meaning, op, b = right.meaning](Frame& frame) {
                const uint32_t first = a(frame);
                return op.apply(first, b(frame));
            }};
}

Expression lowBits(const Expression& value, uint32_t mask) {
    return {fmt::format("({} & {}u)", value.text, mask),
            [whole = value.meaning, mask](Frame& frame) { return whole(frame) & mask; }};
}

Expression variableAt(unsigned slot) {
    return {variableNames[slot], [slot](Frame& frame) { return frame.variables[slot]; }};
}

Statement assign(unsigned slot, const Expression& value) {
    return {fmt::format("{} = {};\n", variableNames[slot], value.text), [slot, result = value.meaning](Frame& frame) {
                frame.variables[slot] = result(frame);
                return Flow::Next;
            }};
}

Statement jump(const char* text, Flow flow) {
    return {text, [flow](Frame&) { return flow; }};
}

Statement returning(const Expression& value) {
    return {fmt::format("return {};\n", value.text), [result = value.meaning](Frame& frame) {
                frame.result = result(frame);
                return Flow::Return;
            }};
}

} // namespace

Statement sequence(const Statement& first, const Statement& second) {
    return {first.text + second.text, [a = first.meaning, b = second.meaning](Frame& frame) {
                const Flow flow = a(frame);
                return flow == Flow::Next ? b(frame) : flow;
            }};
}

Expression constant(uint32_t value) {
    return {fmt::format("{}u", value), [value](Frame&) { return value; }};
}

Expression Generator::variable(bool uniform) { return variableAt(dice.below(2) + (uniform ? 0 : 2)); }

Expression Generator::counter() {
    if (place.loops == 0) return constant(dice.below(3));
    const unsigned loop = dice.below(place.loops);
    return {fmt::format("lap{}", loop), [loop](Frame& frame) { return frame.laps[loop]; }};
}

Expression Generator::value(bool uniform, unsigned depth) {
    if (depth == 0 || dice.percent(60)) return leaf(uniform && !slips());
    const Expression left = value(uniform, depth - 1);
    const Expression right = value(uniform || dice.percent(50), depth - 1);
    if (dice.percent(80)) return combine(left, dice.pick(arithmetic), right);
    const Expression test = condition(uniform, 0);
    return {fmt::format("({} ? {} : {})", test.text, left.text, right.text),
            [is = test.meaning, a = left.meaning, b = right.meaning](Frame& frame) {
                return is(frame) != 0 ? a(frame) : b(frame);
            }};
}

Expression Generator::compare(const Expression& left, const Expression& right) {
    return dice.percent(50) ? combine(left, dice.pick(comparisons), right)
                            : combine(right, dice.pick(comparisons), left);
}

Expression Generator::condition(bool uniform, unsigned depth) {
    if (dice.percent(15)) return variableAt(firstFlag + (uniform && !slips() ? 0 : 1));
    if (depth == 0 || dice.percent(80)) {
        const Expression tested = depth != 0 && dice.percent(10) ? call(uniform) : value(uniform, depth);
        const uint32_t mask = dice.oneOf({1U, 3U});
        const Operator comparison = dice.pick(comparisons);
        return combine(lowBits(tested, mask), comparison, constant(dice.between(1, mask)));
    }
    const Expression left = condition(uniform, 0);
    const Place outer = std::exchange(place, inside(uniform));
    const Expression right = condition(uniform || dice.percent(50), depth);
    place = outer;
    const bool isOr = dice.percent(50);
    return {fmt::format("({} {} {})", left.text, isOr ? "||" : "&&", right.text),
            [a = left.meaning, isOr, b = right.meaning](Frame& frame) {
                return (a(frame) != 0) == isOr ? uint32_t{isOr} : b(frame);
            }};
}

/// A number for this place, in these iterations and through these calls.
Expression Generator::site() {
    const auto own = static_cast<uint32_t>(random::Dice(++sites).bits());
    std::string text = fmt::format("(path + {}u)", own);
    for (unsigned loop = 0; loop < place.loops; ++loop)
        text = fmt::format("({} * {}u + lap{})", text, hashFactor, loop);
    return {text, [own, loops = place.loops](Frame& frame) {
                uint32_t hash = frame.path + own;
                for (unsigned loop = 0; loop < loops; ++loop) hash = hash * hashFactor + frame.laps[loop];
                return hash;
            }};
}

Statement Generator::barrier() {
    const Expression which = site();
    return {fmt::format("BARRIER({});\n", which.text), [number = which.meaning](Frame& frame) {
                frame.run.act({.kind = Action::Barrier, .value = number(frame)});
                return Flow::Next;
            }};
}

Expression Generator::call(bool uniform) {
    if (callees.empty()) return value(uniform);
    const unsigned index = dice.below(callees.size());
    const Function& callee = callees[index];
    // The result is uniform if the callee is meant for the whole workgroup.
    if ((callee.needsAll ? !place.isUniform : uniform) && !slips()) return value(uniform);
    const Expression path = site();
    const Expression first = value(true, 0);
    const Expression second = value(false, 0);
    const unsigned changed = callee.needsAll || slips() ? 1 : 3;
    return {fmt::format("f{}({} * 3u, {}, {}, {})", index, path.text, first.text, second.text, variableNames[changed]),
            [=, body = callee.body.meaning](Frame& frame) {
                Frame inner{frame.run, path.meaning(frame) * 3};
                inner.variables[0] = first.meaning(frame);
                inner.variables[2] = second.meaning(frame);
                inner.variables[1] = frame.variables[changed];
                inner.variables[3] = frame.run.lane;
                body(inner);
                frame.variables[changed] = inner.variables[1];
                return inner.result;
            }};
}

Statement Generator::assignment() {
    const bool uniform = picksUniformTarget();
    if (dice.percent(25)) {
        const bool truth = dice.percent(70);
        const Expression literal{truth ? "true" : "false", constant(truth ? 1 : 0).meaning};
        return assign(firstFlag + (uniform ? 0 : 1), dice.percent(60) ? literal : condition(uniform, 0));
    }
    const unsigned slot = dice.below(2) + (uniform ? 0 : 2);
    return assign(slot, dice.percent(35) ? call(uniform) : value(uniform || dice.percent(30)));
}

Statement Generator::exit() {
    const auto mayLeave = [&](bool leavesUniform) { return place.isUniform || !leavesUniform || slips(); };
    if (place.canBreak && dice.percent(50) && mayLeave(place.breaksUniform)) return jump("break;\n", Flow::Break);
    if (place.loops != 0 && dice.percent(50) && mayLeave(place.continuesUniform))
        return jump("continue;\n", Flow::Continue);
    if (dice.percent(50) || !mayLeave(place.returnsUniform)) return jump("", Flow::Next);
    return isInMain ? jump("return;\n", Flow::Return) : returning(value(true, 0));
}

Generator::Place Generator::inside(bool uniform) const {
    Place inner = place;
    ++inner.depth;
    inner.isUniform &= uniform;
    return inner;
}

Statement Generator::branch() {
    const bool uniform = dice.percent(60);
    const Expression test = condition(uniform);
    const Statement taken = block(inside(uniform), 2);
    const Statement other = dice.percent(35) ? block(inside(uniform), 2) : jump("", Flow::Next);
    return {fmt::format("if ({}) {{\n{}}}{}\n", test.text, taken.text,
                        other.text.empty() ? "" : " else {\n" + other.text + "}"),
            [is = test.meaning, a = taken.meaning, b = other.meaning](Frame& frame) {
                return is(frame) != 0 ? a(frame) : b(frame);
            }};
}

Statement Generator::choice() {
    const bool uniform = dice.percent(65);
    const Expression selector = lowBits(value(uniform), 3);
    Place inner = inside(uniform);
    inner.canBreak = true;
    inner.breaksUniform = inner.isUniform;
    std::string text;
    std::vector<Statement> cases;
    for (const char* label : {"case 0u", "case 1u", "default"}) {
        cases.push_back(block(inner, 1));
        if (dice.percent(70)) cases.back() = sequence(cases.back(), jump("break;\n", Flow::Break));
        text += fmt::format("{}: {{\n{}}}\n", label, cases.back().text);
    }
    return {fmt::format("switch ({}) {{\n{}}}\n", selector.text, text), [=](Frame& frame) {
                Flow flow = Flow::Next;
                for (size_t i = std::min(selector.meaning(frame), 2U); i < cases.size() && flow == Flow::Next; ++i)
                    flow = cases[i].meaning(frame);
                return flow == Flow::Break ? Flow::Next : flow;
            }};
}

Statement Generator::loop() {
    const bool uniform = dice.percent(70);
    const unsigned level = place.loops;
    Place inner = inside(uniform);
    ++inner.loops;
    inner.canBreak = true;
    inner.breaksUniform = inner.continuesUniform = inner.isUniform;

    const Place outer = std::exchange(place, inner);
    const Expression lap{fmt::format("lap{}", level), [level](Frame& frame) { return frame.laps[level]; }};
    const Operator less = comparisons[0];
    Expression test =
        combine(lap, less,
                uniform && dice.percent(40) ? constant(dice.between(1, mostLaps)) : lowBits(value(uniform), mostLaps));
    if (dice.percent(35)) {
        const Expression also = condition(uniform);
        test = {fmt::format("{} < {}u && {}", lap.text, mostLaps, also.text),
                [=](Frame& frame) { return frame.laps[level] < mostLaps ? also.meaning(frame) : 0; }};
    }
    const std::string special = specialLoop(uniform);
    place = outer;
    const Statement body = block(inner, 4);

    const unsigned form = dice.below(4);
    const bool testsLast = form == 0;
    if (testsLast && dice.percent(30)) test = {"false", constant(0).meaning};
    std::string text = fmt::format("for (uint {0} = 0u; {1}; {0}++) {{\n{2}}}\n", lap.text, test.text, body.text);
    if (testsLast)
        text = fmt::format("{{ uint {0} = 0u; do {{\n{2}}} while ({0}++, {1}); }}\n", lap.text, test.text, body.text);
    if (form == 1)
        text =
            fmt::format("for (uint {0} = 0u;; {0}++) {{\nif (!({1})) break;\n{2}}}\n", lap.text, test.text, body.text);
    if (!special.empty())
        text = fmt::format("{{ uint {0} = 0u; for ({1}, {0}++) {{\n{2}}} }}\n", lap.text, special, body.text);
    return {text, [level, testsLast, goesOn = test.meaning, once = body.meaning](Frame& frame) {
                uint32_t& laps = frame.laps[level];
                for (laps = 0; (testsLast && laps == 0) || goesOn(frame) != 0; ++laps) {
                    const Flow flow = once(frame);
                    if (flow == Flow::Return) return flow;
                    if (flow == Flow::Break) break;
                }
                return Flow::Next;
            }};
}

Statement Generator::statement() {
    if (place.depth < 3 && dice.percent(50 - 12 * place.depth)) {
        if (place.loops < 2 && dice.percent(40)) return loop();
        return dice.percent(85) ? branch() : choice();
    }
    if (place.isUniform ? dice.percent(35) : slips()) return barrier();
    return dice.percent(simplePercent) ? simpleStatement() : assignment();
}

Statement Generator::block(Place inner, unsigned most) {
    const Place outer = std::exchange(place, inner);
    Statement all = statement();
    for (unsigned more = dice.between(most / 2, most); more > 1; --more) all = sequence(all, statement());
    if (place.depth != 0 && place.loops == outer.loops && dice.percent(50)) all = sequence(all, exit());
    place = outer;
    return all;
}

Statement Generator::functions() {
    const char* locals = "uint v1 = lane; bool uniformFlag = false, varyingFlag = false; LOCALS\n";
    std::string text;
    for (unsigned count = dice.below(3); callees.size() < count;) {
        const bool needsAll = dice.percent(65);
        const Statement start = block({.isUniform = needsAll, .returnsUniform = needsAll}, 3);
        const Statement body = sequence(start, returning(value(true)));
        text += fmt::format("uint f{}(uint path, uint u0, uint v0, inout uint u1) {{\n{}{}}}\n", callees.size(), locals,
                            body.text);
        callees.push_back({body, needsAll});
    }
    isInMain = true;
    Statement body = block({}, 6);
    if (dice.percent(70)) body = sequence(body, barrier());
    text += fmt::format("void main() {{\nuint path = 0u, u0 = count, u1 = 1u, v0 = lane + 1u;\n{}{}}}\n", locals,
                        body.text);
    return {text, [all = body.meaning](Frame& frame) {
                frame.variables = {frame.run.count, 1, frame.run.lane + 1, frame.run.lane};
                return all(frame);
            }};
}

} // namespace muster::oracle
