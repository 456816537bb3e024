#include "expressions.hpp"

#include "patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace muster::random {
namespace {

unsigned traitsOf(const Type& type) {
    using namespace patterns;
    if (type.shape == Shape::Matrix && type.width() == type.parts[0]->width()) return Aggregate | Square;
    if (!type.isBasic()) return Aggregate;
    constexpr unsigned byNumber[] = {Bool, Integer | Signed, Integer | Unsigned, Float};
    return Basic | byNumber[static_cast<int>(type.number)] | (type.shape == Shape::Scalar ? Scalar : Vector) |
           (type.bits == 32 ? Bits32 : Any);
}

std::string_view pickPattern(std::span<const patterns::Pattern> table, unsigned traits, Dice& dice) {
    for (;;)
        if (const patterns::Pattern& pattern = dice.pick(table); (pattern.needs & ~traits) == 0) return pattern.text;
}

bool canSwizzle(const Type& from, const Type& to, bool toWrite) {
    return from.shape == Shape::Vector && to.shape == Shape::Vector && from.parts[0] == to.parts[0] &&
           (!toWrite || to.width() <= from.width());
}

bool holds(const Type& outer, const Type& inner, bool toWrite) {
    return &outer == &inner || canSwizzle(outer, inner, toWrite) ||
           std::any_of(outer.parts.begin(), outer.parts.end(),
                       [&](const Type* part) { return holds(*part, inner, toWrite); });
}

} // namespace

Syntax Expressions::value(const Type& type, unsigned depth) {
    cost.size += type.isBasic() ? 1 : type.width();
    const size_t calls = callsMade;
    Syntax node = depth == 0 || dice.percent(15) ? leaf(type, depth) : compose(type, depth - 1);
    node.kind = type.name;
    node.simplest = literalOfOnes(type);
    if (depth == 1 && calls == callsMade) repeatable.push_back(node);
    return node;
}

Syntax Expressions::leaf(const Type& type, unsigned depth) {
    if (type.isBasic() && dice.percent(inputPercent)) {
        const std::string input =
            fmt::format("inputs[ID * {}u + {}u]", inputsPerInvocation, dice.below(inputsPerInvocation));
        const char* mask = type.number == Number::Bool ? " & 1u" : type.number == Number::Float ? " & 15u" : "";
        return {.text = fmt::format("{}({}{})", type.name, input, mask)};
    }
    if (!dice.percent(literalPercent))
        if (std::optional<Syntax> found = place(type, false, depth)) return *found;
    // After a comma, glslang leaves the folding to us.
    const std::string literal = randomLiteral(type, dice);
    return {.text = dice.percent(50) ? literal : "(0, " + literal + ")"};
}

Syntax Expressions::compose(const Type& type, unsigned depth) {
    if (dice.percent(25))
        for (Function& function : functions)
            if (function.result == &type && canAfford(function) && dice.percent(60))
                if (std::optional<Syntax> made = call(function, depth)) return *made;
    if (!repeatable.empty() && dice.percent(25))
        if (const Syntax& earlier = dice.pick(repeatable); earlier.kind == type.name) return earlier;
    if (type.shape != Shape::Scalar && dice.percent(type.isBasic() ? 25 : 60)) return construct(type, depth);
    if (type.isBasic() && dice.percent(type.number == Number::Bool ? 4 : 15)) return convert(type, depth);
    if (dice.percent(15))
        if (const Type& outer = *dice.pick(palette); &outer != &type && holds(outer, type, false)) {
            Syntax part;
            part << "(" << value(outer, depth) << ")";
            descend(part, outer, type, false, depth);
            return part;
        }
    return expand(pickPattern(patterns::values, traitsOf(type) | features, dice), type, depth, type.bits == 16 ? 1 : 2);
}

Syntax Expressions::construct(const Type& type, unsigned depth) {
    Syntax node;
    node << type.name << "(";
    const bool isVector = type.shape == Shape::Vector;
    if (isVector && dice.percent(20)) return node << value(*type.parts[0], depth) << ")";
    for (unsigned i = 0; i < type.width();) {
        const unsigned count = isVector && dice.percent(30) ? dice.between(1, type.width() - i) : 1;
        const Type& part = isVector ? types.resized(type, count) : *type.parts[i];
        node << (i ? ", " : "") << value(part, dice.below(depth + 1));
        i += count;
    }
    return node << ")";
}

Syntax Expressions::convert(const Type& type, unsigned depth) {
    const Type& from = dice.percent(15) ? types.boolean(type.width()) : anyNumber(type.width());
    std::string_view operand = "$T";
    if (type.number == Number::Float && from.isInteger())
        operand = from.number == Number::Signed && dice.percent(50) ? "$T >> (#w - 4)" : "$T & #T(15)";
    if (type.number == Number::Unsigned && from.number == Number::Float) operand = "abs($T)";
    return Syntax{} << type.name << "(" << expand(operand, from, depth) << ")";
}

Syntax Expressions::wide(const Type& type, unsigned depth, unsigned levels) {
    if (levels == 0 || dice.percent(levels == 1 && type.bits != 16 ? 60 : 0)) return value(type, depth / 2);
    ++cost.size;
    if (type.shape == Shape::Matrix) return expand(dice.pick(patterns::wideMatrices), type, 0);
    return expand(pickPattern(patterns::wideFloats, traitsOf(type), dice), type, depth, levels - 1);
}

const Type& Expressions::anyNumber(unsigned width) {
    for (;;)
        if (const Type& type = *dice.pick(palette); type.isBasic() && type.number != Number::Bool)
            return types.resized(type, width);
}

Syntax Expressions::expand(std::string_view pattern, const Type& type, unsigned depth, unsigned wideLevels) {
    const Type& number = anyNumber(type.isBasic() ? type.width() : 1);
    const Type& any = *dice.pick(palette);
    const unsigned vectorWidth = dice.between(2, 4);
    // An operand that is written twice must not hide a call from the accounts.
    const unsigned outerMaxSize = maxSize;
    if (pattern.find("$1") != std::string_view::npos) maxSize = 0;
    Syntax node;
    for (size_t i = 0; i < pattern.size(); ++i) {
        if (pattern[i] != '$' && pattern[i] != '#') {
            node.text += pattern[i];
            continue;
        }
        switch (pattern[++i]) {
        case 'T': pattern[i - 1] == '#' ? node << type.name : node << value(type, depth); break;
        case 'S': node << value(types.resized(type, 1), depth / 2); break;
        case 'V': node << value(types.resized(type, vectorWidth), depth); break;
        case 'B': node << value(types.boolean(type.width()), depth); break;
        case 'b': node << value(types.boolean(), depth); break;
        case 'u': node << value(types.word(), depth); break;
        case 'N': node << value(number, depth); break;
        case 'X': node << value(any, depth / 2); break;
        case 'K': node << randomLiteral(type, dice); break;
        case '1': node << Syntax(node.children.front()); break;
        case 'W': node << wide(type, depth, wideLevels); break;
        case 'Y': node << wide(types.resized(type, vectorWidth), depth, wideLevels); break;
        case 'M': node << wide(types.matrix(type.width(), type.width()), depth, wideLevels); break;
        case 'w': node << std::to_string(type.bits - 1); break;
        case 'm': node << fmt::format("{:#x}l", (uint64_t{1} << (type.bits - 1)) - 1); break;
        case 'p': node << std::to_string(dice.oneOf({1, 2, 2, 3, 4, 4, 7})); break;
        default: throw std::logic_error(fmt::format("unknown placeholder in {}", pattern));
        }
    }
    maxSize = outerMaxSize;
    return node;
}

std::optional<Syntax> Expressions::place(const Type& type, bool toWrite, unsigned depth) {
    std::vector<const Variable*> fitting;
    for (const Variable& variable : variables)
        if ((variable.writable || !toWrite) && holds(*variable.type, type, toWrite)) fitting.push_back(&variable);
    if (fitting.empty()) return std::nullopt;
    const unsigned first = dice.below(fitting.size());
    const unsigned second = dice.below(fitting.size());
    const Variable& variable = *fitting[favoursGlobals ? std::min(first, second) : std::max(first, second)];
    Syntax path{.text = variable.name};
    descend(path, *variable.type, type, toWrite, depth);
    return path;
}

void Expressions::descend(Syntax& path, const Type& from, const Type& to, bool toWrite, unsigned depth) {
    if (canSwizzle(from, to, toWrite) && (&from != &to || dice.percent(25))) {
        std::string unused = std::string("xyzw").substr(0, from.width());
        path << ".";
        for (unsigned i = 0; i < to.width(); ++i) {
            const unsigned chosen = dice.below(unused.size());
            path.text += unused[chosen];
            if (toWrite) unused.erase(chosen, 1);
        }
        return;
    }
    if (&from == &to) return;
    unsigned part = 0;
    do part = dice.below(from.parts.size());
    while (!holds(*from.parts[part], to, toWrite));
    if (from.shape != Shape::Struct && depth > 0 && dice.percent(from.shape == Shape::Array ? 40 : 15)) {
        cost.size += 4;
        path << "[" << value(types.word(), depth - 1) << fmt::format(" % {}u]", from.width());
    } else {
        path << from.selector(part);
    }
    descend(path, *from.parts[part], to, toWrite, depth);
}

bool Expressions::canAfford(const Function& function) const {
    return cost.size + function.cost.size <= maxSize && repeats * function.cost.iterations <= maxIterations;
}

std::optional<Syntax> Expressions::call(Function& function, unsigned depth) {
    cost.size += function.cost.size;
    cost.iterations = std::max(cost.iterations, repeats * function.cost.iterations);
    ++callsMade;
    Syntax node{.text = function.name + "("};
    for (const Variable& parameter : function.parameters) {
        std::optional<Syntax> argument =
            parameter.writable ? place(*parameter.type, true, depth) : value(*parameter.type, depth);
        if (!argument) {
            cost.size -= function.cost.size;
            return std::nullopt;
        }
        node << (node.children.empty() ? "" : ", ") << *argument;
    }
    function.called = true;
    return node << ")";
}

} // namespace muster::random
