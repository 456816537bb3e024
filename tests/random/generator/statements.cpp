#include "statements.hpp"

#include "patterns.hpp"

#include <fmt/format.h>

#include <utility>

namespace muster::random {
namespace {

std::string replaced(std::string_view text, std::string_view from, const std::string& to) {
    std::string result(text);
    for (size_t at = 0; (at = result.find(from)) != std::string::npos;) result.replace(at, from.size(), to);
    return result;
}

} // namespace

std::string Statements::newName(char prefix) { return prefix + std::to_string(names++); }

Syntax Statements::sequence(unsigned size) {
    Syntax list;
    const unsigned end = cost.size + size;
    do list << statement(end - cost.size);
    while (++cost.size < end);
    return list;
}

Syntax Statements::statement(unsigned size) {
    if (size >= 6 && dice.percent(50)) {
        const unsigned inner = dice.between(size / 3, size - 2);
        if (loops && repeats * patterns::maxTrips <= maxIterations && dice.percent(45)) return loop(inner);
        return switches && dice.percent(40) ? selection(inner) : branch(inner);
    }
    if (!functions.empty() && dice.percent(25))
        if (Function& function = dice.pick(functions); canAfford(function)) return callStatement(function);
    if (dice.percent(mayBreak ? 25 : 8))
        return Syntax::statement() << "if (" << value(types.boolean(), 1) << ") {\n" << jump() << "}\n";
    if (atomics && dice.percent(10))
        return Syntax::statement() << expand(
                   dice.oneOf<std::string_view>({"hash += atomicAdd(slots[ID][$u % 8u], $u);\n",
                                                 "hash ^= atomicExchange(slots[ID][#p], $u);\n",
                                                 "atomicMax(slots[ID][#p], $u);\n", "atomicXor(tally, $u);\n"}),
                   types.word(), 1);
    if (dice.percent(10)) return observe(dice.pick(variables));
    return dice.percent(35) ? declaration(*dice.pick(palette)) : assignment();
}

Syntax Statements::block(unsigned size, bool mayJump) {
    const size_t outerVariables = variables.size();
    const size_t outerRepeatable = repeatable.size();
    Syntax body = Syntax::statement();
    body << sequence(size) << observeFrom(outerVariables);
    if (mayJump && dice.percent(25)) body << jump();
    variables.resize(outerVariables);
    repeatable.resize(outerRepeatable);
    return body;
}

Syntax Statements::declaration(const Type& type) {
    const std::string name = newName('v');
    Syntax node = Syntax::statement();
    if (precise && type.isBasic() && type.number == Number::Float && dice.percent(15)) node << "precise ";
    node << type.name << " " << name;
    if (type.shape != Shape::Scalar && dice.percent(30)) {
        node << ";\n";
        for (unsigned i = 0; i < type.width(); ++i)
            node << name << type.selector(i) << " = " << value(*type.parts[i], dice.below(2)) << ";\n";
    } else {
        node << " = " << value(type, someDepth()) << ";\n";
    }
    variables.push_back({name, &type});
    return node;
}

Syntax Statements::assignment() {
    const Type* type = dice.pick(palette);
    while (type->shape != Shape::Scalar && dice.percent(40)) type = dice.pick(type->parts);
    std::optional<Syntax> target = place(*type, true, 2);
    if (!target) return declaration(*type);
    Syntax node = Syntax::statement() << *target;
    if (type->isInteger() && dice.percent(8)) return node << dice.oneOf({"++;\n", "--;\n"});
    node << (type->isInteger() ? dice.oneOf({" = ", " = ", " += ", " -= ", " ^= ", " *= "}) : " = ");
    return node << value(*type, someDepth()) << ";\n";
}

Syntax Statements::callStatement(Function& function) {
    Syntax node = Syntax::statement();
    const size_t firstNew = variables.size();
    for (const Variable& parameter : function.parameters)
        if (parameter.writable && (!place(*parameter.type, true, 0) || dice.percent(30)))
            node << declaration(*parameter.type);
    const Syntax made = call(function, 1).value();
    if (!function.result || dice.percent(10)) return node << made << ";\n" << observeFrom(firstNew);
    variables.push_back({newName('v'), function.result});
    return node << function.result->name << " " << variables.back().name << " = " << made << ";\n";
}

Syntax Statements::branch(unsigned size) {
    Syntax node = Syntax::statement();
    node << dice.oneOf({"", "", "", "", "[[flatten]] ", "[[branch]] "});
    node << "if (" << value(types.boolean(), dice.between(1, 2)) << ") {\n";
    if (dice.percent(50)) return node << block(size, true) << "}\n";
    return node << block(size / 2, true) << "} else {\n" << block(size / 2, true) << "}\n";
}

Syntax Statements::loop(unsigned size) {
    const patterns::Loop& form = dice.pick(patterns::loops);
    const std::string counter = newName('i');
    const std::string trips =
        specConstants && dice.percent(25) ? "(specInt & 3)" : std::to_string(dice.oneOf({0, 1, 2, 2, 3, 3, 4}));
    const auto fill = [&](std::string_view text) {
        return expand(replaced(replaced(text, "#i", counter), "#n", trips), types.word(), 1);
    };
    const bool unroll = dice.percent(35) && cost.size + 4 * size < maxSize;
    const unsigned outerRepeats = std::exchange(repeats, repeats * patterns::maxTrips);
    const bool outerBreak = std::exchange(mayBreak, true);
    const bool outerContinue = std::exchange(mayContinue, true);
    const size_t outerRepeatable = repeatable.size();
    cost.iterations = std::max(cost.iterations, repeats);

    Syntax node = Syntax::statement();
    if (!form.head.starts_with("for")) node << "int " << counter << " = 0;\n";
    node << (unroll ? "[[unroll]] " : dice.percent(60) ? "[[dont_unroll]] " : "") << fill(form.head);
    variables.push_back({counter, &types.basic(Number::Signed, 32), false});
    variables.push_back({"uint(" + counter + ")", &types.word(), false});
    const unsigned sizeBefore = cost.size;
    node << block(size, dice.percent(30));
    if (unroll) cost.size += cost.size - sizeBefore;
    variables.resize(variables.size() - 2);
    repeatable.resize(outerRepeatable);
    node << fill(form.tail);

    repeats = outerRepeats;
    mayBreak = outerBreak;
    mayContinue = outerContinue;
    return node;
}

Syntax Statements::selection(unsigned size) {
    const bool isSigned = dice.percent(50);
    const unsigned arms = dice.between(1, 4);
    const unsigned defaultArm = dice.below(arms + 1);
    Syntax node = Syntax::statement();
    node << "switch (" << expand(isSigned ? "int($u % 6u) - 2" : "$u % 6u", types.word(), 1) << ") {\n";
    const bool outerBreak = std::exchange(mayBreak, true);
    std::vector<int> unused{0, 1, 2, 3, 4, 5, 6, 7};
    for (unsigned arm = 0; arm < arms; ++arm) {
        Syntax labelled{.kind = "case"};
        if (arm == defaultArm) labelled << "default:\n";
        for (unsigned n = dice.oneOf({1, 1, 2}) - (arm == defaultArm); n > 0; --n) {
            const auto label = unused.begin() + dice.below(unused.size());
            labelled << (isSigned ? fmt::format("case {}:\n", *label - 2) : fmt::format("case {}u:\n", *label));
            unused.erase(label);
        }
        labelled << "{\n" << block(size / arms, true) << "}\n";
        if (dice.percent(65)) labelled << (Syntax::statement() << "break;\n");
        node << labelled;
    }
    mayBreak = outerBreak;
    return node << "}\n";
}

Syntax Statements::jump() {
    Syntax node = Syntax::statement();
    if (mayContinue && dice.percent(30)) return node << "continue;\n";
    if (mayBreak && dice.percent(45)) return node << "break;\n";
    return node << expand(exit, resultType ? *resultType : types.word(), 1);
}

Syntax Statements::observe(const Variable& variable) {
    auto leaves = variable.type->leaves();
    Syntax node = Syntax::statement();
    for (unsigned n = dice.between(2, 4); n > 0 && !leaves.empty(); --n) {
        const auto chosen = leaves.begin() + dice.below(leaves.size());
        const Type& type = *chosen->second;
        std::string word = variable.name + chosen->first;
        if (type.number == Number::Float)
            word = fmt::format("int({})", word);
        else if (type.bits == 64)
            word = fmt::format("{0} + ({0} >> 32)", word);
        node << (Syntax::statement() << fmt::format("hash = hash * 31u + uint({});\n", word));
        leaves.erase(chosen);
    }
    return node;
}

Syntax Statements::observeFrom(size_t firstVariable) {
    Syntax list;
    for (size_t i = firstVariable; i < variables.size(); ++i)
        if (variables[i].writable && dice.percent(85)) list << observe(variables[i]);
    return list;
}

} // namespace muster::random
