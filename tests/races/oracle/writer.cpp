#include "writer.hpp"

#include <algorithm>
#include <bit>
#include <fmt/format.h>
#include <utility>

namespace muster::race_oracle {
namespace {

template <class Operation>
Term combine(const Term& a, std::string_view symbol, const Term& b, uint64_t most, Operation operation) {
    return {fmt::format("({} {} {})", a.text, symbol, b.text),
            [left = a.evaluate, right = b.evaluate, operation](const Registers& registers) -> uint32_t {
                return operation(left(registers), right(registers));
            },
            static_cast<uint32_t>(std::min<uint64_t>(most, UINT32_MAX)), a.inputsUsed | b.inputsUsed};
}

uint64_t allBitsOf(const Term& a, const Term& b) { return (uint64_t{1} << std::bit_width(a.most | b.most)) - 1; }

} // namespace

Term::Term(uint32_t constant)
    : Term(fmt::format("{}u", constant), [constant](const Registers&) { return constant; }, constant, 0) {}

Term::Term(std::string glsl, Evaluator meaning, uint32_t bound, uint32_t inputs)
    : text(std::move(glsl)), evaluate(std::move(meaning)), most(bound), inputsUsed(inputs) {}

Term Term::ofRegister(std::string name, uint32_t index, uint32_t bound) {
    return {std::move(name), [index](const Registers& registers) { return registers[index]; }, bound,
            index < Sum ? 1U << index : 0};
}

Term operator+(const Term& a, const Term& b) { return combine(a, "+", b, uint64_t{a.most} + b.most, std::plus{}); }
Term operator-(const Term& a, const Term& b) { return combine(a, "-", b, UINT32_MAX, std::minus{}); }
Term operator*(const Term& a, const Term& b) {
    return combine(a, "*", b, uint64_t{a.most} * b.most, std::multiplies{});
}
Term operator/(const Term& a, const Term& b) { return combine(a, "/", b, a.most, std::divides{}); }
Term operator%(const Term& a, const Term& b) { return combine(a, "%", b, b.most - 1, std::modulus{}); }
Term operator^(const Term& a, const Term& b) { return combine(a, "^", b, allBitsOf(a, b), std::bit_xor{}); }
Term operator&(const Term& a, const Term& b) { return combine(a, "&", b, std::min(a.most, b.most), std::bit_and{}); }
Term operator|(const Term& a, const Term& b) { return combine(a, "|", b, allBitsOf(a, b), std::bit_or{}); }
Term isBelow(const Term& a, const Term& b) { return combine(a, "<", b, 1, std::less{}); }
Term isEqual(const Term& a, const Term& b) { return combine(a, "==", b, 1, std::equal_to{}); }
Term isUnequal(const Term& a, const Term& b) { return combine(a, "!=", b, 1, std::not_equal_to{}); }

Term choose(const Term& condition, const Term& a, const Term& b) {
    return {fmt::format("({} ? {} : {})", condition.text, a.text, b.text),
            [test = condition.evaluate, first = a.evaluate, second = b.evaluate](const Registers& registers) {
                return test(registers) != 0 ? first(registers) : second(registers);
            },
            std::max(a.most, b.most), condition.inputsUsed | a.inputsUsed | b.inputsUsed};
}

Term atMost(Term term, uint32_t bound) {
    term.most = std::min(term.most, bound);
    return term;
}

void Writer::line(std::string_view text) { kernel.glsl += fmt::format("{:{}}{}\n", "", 4 * depth + 4, text); }

size_t Writer::add(Step::Kind kind, uint32_t target, const Term& value, const Term& address) {
    kernel.inputsUsed |= value.inputsUsed | address.inputsUsed;
    kernel.steps.push_back({kind, target, value.evaluate, address.evaluate});
    return kernel.steps.size() - 1;
}

Writer::Variable Writer::newVariable(std::string_view stem, uint32_t bound) {
    const uint32_t index = kernel.registers++;
    return {Term::ofRegister(fmt::format("{}{}", stem, index - FirstFreeRegister), index, bound), index};
}

Writer::Variable Writer::declare(std::string_view stem, const Term& value, uint32_t bound) {
    Variable variable = newVariable(stem, bound);
    line(fmt::format("uint {} = {};", variable.text, value.text));
    add(Step::Assign, variable.index, value);
    return variable;
}

void Writer::assign(const Variable& variable, const Term& value) {
    line(fmt::format("{} = {};", variable.text, value.text));
    add(Step::Assign, variable.index, value);
}

Writer::Variable Writer::load(const Cell& cell) {
    Variable variable = newVariable("loaded", UINT32_MAX);
    line(fmt::format("uint {} = {};", variable.text, cell.text));
    add(Step::Load, variable.index, 0, cell.address);
    return variable;
}

void Writer::store(const Cell& cell, const Term& value) {
    line(fmt::format("{} = {};", cell.text, value.text));
    add(Step::Store, 0, value, cell.address);
}

Writer::Variable Writer::atomic(Step::Kind kind, const Cell& cell, const Term& value) {
    Variable variable = newVariable("old", UINT32_MAX);
    const std::string_view function = kind == Step::AtomicAdd ? "atomicAdd" : "atomicExchange";
    line(fmt::format("uint {} = {}({}, {});", variable.text, function, cell.text, value.text));
    add(kind, variable.index, value, cell.address);
    return variable;
}

void Writer::barrier(Step::Kind kind) {
    line(kind == Step::Barrier ? "barrier();" : "subgroupBarrier();");
    if (kind == Step::SubgroupBarrier) kernel.inputsUsed |= 1U << SubgroupSize;
    add(kind, 0, 0);
}

void Writer::indented(const Body& body) {
    ++depth;
    body();
    --depth;
}

void Writer::when(const Term& condition, const Body& body, const Body& otherwise) {
    line(fmt::format("if {} {{", condition.text));
    size_t jump = add(Step::JumpUnless, 0, condition);
    indented(body);
    if (otherwise) {
        jumpHere(std::exchange(jump, add(Step::JumpUnless, 0, 0)));
        line("} else {");
        indented(otherwise);
    }
    jumpHere(jump);
    line("}");
}

void Writer::loop(const Term& first, const Formula& test, const Formula& next, uint32_t bound,
                  const std::function<void(const Term&)>& body) {
    const Variable counter = newVariable("i", bound);
    line(fmt::format("for (uint {0} = {1}; {2}; {0} = {3}) {{", counter.text, first.text, test(counter).text,
                     next(counter).text));
    add(Step::Assign, counter.index, first);
    const size_t top = add(Step::JumpUnless, 0, test(counter));
    indented([&] { body(counter); });
    add(Step::Assign, counter.index, next(counter));
    add(Step::JumpUnless, static_cast<uint32_t>(top), 0);
    jumpHere(top);
    line("}");
}

} // namespace muster::race_oracle
