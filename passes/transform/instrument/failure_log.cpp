#include "passes/transform/instrument/failure_log.hpp"

namespace muster::plan {

void FailureLog::expectInLoop(Id function, const Condition& condition) {
    Kept& variables = keptFor(condition);
    if (variables.site != Id::None) return;
    const auto declare = [&] {
        const Id variable = addLocalVariable(code.module, function, intType(code.module));
        code.module.setOperands(variable, {spv::StorageClass::Function, code.number(0)});
        return variable;
    };
    variables.site = declare();
    for (Id& word : variables.words) word = declare();
}

void FailureLog::add(const Failure& failure) {
    constexpr size_t longestWait = 8; // Their operands stay live that long.
    if (isInLoop) return keep(failure);
    waiting.push_back(failure);
    if (waiting.size() >= longestWait) writeWaiting();
}

void FailureLog::addNow(const Failure& failure) {
    if (isInLoop) return keep(failure);
    code.onlyIf(anyOf(code, failure.happened), true, [&] {
        const ReportBuffer::Entry entry = report.addSite(failure);
        report.write(code.number(entry.site), entry.words, builtIns);
    });
}

void FailureLog::keep(const Failure& failure) {
    const Kept& variables = keptFor(*failure.condition);
    const ReportBuffer::Entry entry = report.addSite(failure);
    const Id isEmpty = code.compare(OpIEqual, code.load(variables.site), code.number(0));
    const Id isFirst = code.combine(OpLogicalAnd, isEmpty, anyOf(code, failure.happened));
    const auto update = [&](Id variable, Id value) {
        code.store(variable, code.select(isFirst, value, code.load(variable)));
    };
    update(variables.site, code.number(entry.site + 1));
    for (size_t i = 0; i < entry.words.size(); ++i)
        if (constantBits(code.module, entry.words[i]) != 0U) update(variables.words[i], entry.words[i]);
}

void FailureLog::writeWaiting() {
    const auto writeAll = [&] {
        for (const Failure& failure : waiting) addNow(failure);
    };
    if (waiting.size() > 1) {
        Id any = Id::None;
        for (const Failure& failure : waiting) any = code.either(any, anyOf(code, failure.happened));
        code.onlyIf(any, true, writeAll);
    } else {
        writeAll();
    }
    waiting.clear();
}

void FailureLog::writeKept() {
    for (const Kept& variables : kept) {
        if (variables.site == Id::None) continue;
        const Id zero = code.number(0);
        const Id site = code.load(variables.site);
        std::array<Id, 4> words{};
        for (size_t i = 0; i < words.size(); ++i) {
            words[i] = code.load(variables.words[i]);
            code.store(variables.words[i], zero);
        }
        code.store(variables.site, zero);
        code.onlyIf(code.compare(OpINotEqual, site, zero), true,
                    [&] { report.write(code.combine(OpISub, site, code.number(1)), words, builtIns); });
    }
}

} // namespace muster::plan
