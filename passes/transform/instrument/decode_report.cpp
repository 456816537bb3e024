#include "ir/types.hpp"
#include "passes/plan/conditions/condition.hpp"
#include "passes/transform/instrument/report_format.hpp"

#include <fmt/format.h>

#include <bit>

namespace muster {
namespace {

std::string operandText(uint64_t bits, Site::OperandType type) {
    switch (type) {
    case Site::OperandType::Int32: return std::to_string(signExtend(bits, 32));
    case Site::OperandType::Int64: return std::to_string(signExtend(bits, 64));
    case Site::OperandType::Float32: return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
    default: return std::to_string(bits);
    }
}

std::string whatHappened(plan::ConditionKind kind, const Site& site, const Violation& violation) {
    const std::string a = operandText(violation.operands[0], site.operandTypes[0]);
    const std::string b = operandText(violation.operands[1], site.operandTypes[1]);
    const auto subjectOr = [&](const char* otherwise) {
        return site.subject.empty() ? otherwise : "'" + site.subject + "'";
    };
    using enum plan::ConditionKind;
    switch (kind) {
    case ShiftInRange: return fmt::format("{} is shifted by {} bits", a, b);
    case NonZeroDivisor: return fmt::format("{} is divided by {}", a, b);
    case MultiplyInRange: return fmt::format("{} * {} overflows", a, b);
    case PowDomain: return fmt::format("pow({}, {}) is undefined", a, b);
    case IndexInRange: return fmt::format("index {} is outside {}, whose length is {}", a, subjectOr("its array"), b);
    case SpecializationInput: return fmt::format("{} is {}, which is no valid size", subjectOr("a constant"), a);
    default:
        return fmt::format("two invocations store to {} (index {}) with no barrier between; the other is local "
                           "invocation {} of workgroup {}",
                           subjectOr("one element"), a, violation.operands[1] & widthMask(plan::localIndexBits),
                           violation.operands[1] >> plan::localIndexBits);
    }
}

Diagnostic explain(const Site& site, const Violation& violation) {
    Diagnostic diagnostic{.rule = site.condition, .severity = site.severity, .location = site.location};
    diagnostic.message = "a check fails";
    for (size_t kind = 0; kind < plan::conditionRules.size(); ++kind) {
        if (plan::conditionRules[kind].name != site.condition) continue;
        diagnostic.message = whatHappened(static_cast<plan::ConditionKind>(kind), site, violation);
        diagnostic.fix = plan::conditionRules[kind].fix;
    }
    const auto [x, y, z] = violation.invocation;
    diagnostic.message += fmt::format(", in invocation ({}, {}, {})", x, y, z);
    if (violation.count > 1) diagnostic.message += fmt::format(", the first of at least {} times", violation.count);
    for (const Location& caller : site.callers) diagnostic.notes.push_back({caller, "called from here"});
    return diagnostic;
}

} // namespace

std::vector<Violation> decodeReport(const Instrumentation& instrumentation, std::span<const uint32_t> report) {
    std::vector<Violation> violations;
    const size_t sites = std::min(instrumentation.sites.size(), report.size() / plan::recordWords);
    for (uint32_t site = 0; site < sites; ++site) {
        const auto record = report.subspan(size_t{site} * plan::recordWords, plan::recordWords);
        if (record[plan::countWord] == 0) continue;
        const auto operand = [&](size_t at) { return uint64_t{record[at + 1]} << 32 | record[at]; };
        Violation violation{.site = site,
                            .count = record[plan::countWord],
                            .invocation = {record[0], record[1], record[2]},
                            .operands = {operand(plan::firstOperandWord), operand(plan::firstOperandWord + 2)}};
        violation.diagnostic = explain(instrumentation.sites[site], violation);
        violations.push_back(std::move(violation));
    }
    return violations;
}

} // namespace muster
