#include "passes/check/barriers/modes.hpp"

#include "ir/types.hpp"
#include "passes/analysis/composites/parts.hpp"
#include "passes/analysis/memory/aliasing.hpp"
#include "passes/execute/scalar_evaluation.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace muster::analysis {
namespace {

constexpr size_t largestMode = 24;
constexpr size_t mostClauses = 16;
/// Beyond this many tests of one integer, each stands for itself, since its cases would outnumber the limit on all.
constexpr size_t mostRelatedTests = 64;

/// Tests that are each other's opposite are one mode, so each comparison is written as a less-than or an equality.
struct PlainComparison {
    Op written;
    Op plain;
    bool isSwapped;
    bool isNegated;
};
constexpr PlainComparison plainComparisons[] = {
    {OpINotEqual, OpIEqual, false, true},
    {OpUGreaterThan, OpULessThan, true, false},
    {OpSGreaterThan, OpSLessThan, true, false},
    {OpUGreaterThanEqual, OpULessThan, false, true},
    {OpSGreaterThanEqual, OpSLessThan, false, true},
    {OpULessThanEqual, OpULessThan, true, true},
    {OpSLessThanEqual, OpSLessThan, true, true},
    {OpFUnordNotEqual, OpFOrdEqual, false, true},
};

bool isBoolean(const Module& module, Id value) { return module.op(module.type(value)) == OpTypeBool; }

bool isWord(const Module& module, Id value) {
    return module.op(module.type(value)) == OpTypeInt && bitWidth(module, module.type(value)) == 32;
}

/// Whether it gives the same value whenever it runs in one workgroup, if its operands do.
bool isRepeatable(const Module& module, Id inst) {
    const Op op = module.op(inst);
    if (const view::Load load{module, inst}) {
        const Id variable = basePointer(module, load.pointer());
        const auto builtIn = builtInOf(module, variable);
        return isLogicalPointer(module, load.pointer()) &&
               (isReadOnlyBlock(module, variable) || builtIn == spv::BuiltIn::WorkgroupId ||
                builtIn == spv::BuiltIn::NumWorkgroups);
    }
    return has(factsOf(op), Fact::Constant | Fact::SpecConstant | Fact::ElementWise) || isAccessChain(op) ||
           op == OpVariable || op == OpCompositeExtract || op == OpBitcast;
}

/// What a switch or a comparison with a constant tests, if that is an integer of 32 bits; or else None.
Id integerTestedBy(const Module& module, Id test) {
    if (const view::Switch cases{module, test})
        return cases.caseCount() != 0 && isWord(module, cases.selector()) ? cases.selector() : Id::None;
    const Operation operation(module, test);
    if (operation.op < OpIEqual || operation.op > OpSLessThanEqual || !isWord(module, operation.arg(0)))
        return Id::None;
    if (constantBits(module, operation.arg(1))) return operation.arg(0);
    return constantBits(module, operation.arg(0)) ? operation.arg(1) : Id::None;
}

/// One value at least from each stretch of the integers in which the test has one outcome.
void addTurningPoints(const Module& module, Id test, std::set<uint32_t>& values) {
    const auto addAround = [&](uint64_t bits) {
        for (const uint32_t step : {UINT32_MAX, 0U, 1U}) values.insert(static_cast<uint32_t>(bits) + step);
    };
    addAround(0);
    addAround(uint64_t{1} << 31);
    if (const view::Switch cases{module, test}) {
        for (uint32_t i = 0; i < cases.caseCount(); ++i) addAround(cases.caseValue(i));
        return;
    }
    const Operation operation(module, test);
    for (const uint32_t side : {0U, 1U})
        if (const auto bits = constantBits(module, operation.arg(side))) addAround(*bits);
}

uint64_t outcomeFor(const Module& module, Id comparison, uint32_t value) {
    const Operation operation(module, comparison);
    const std::array operands{Scalar{constantBits(module, operation.arg(0)).value_or(value), 32},
                              Scalar{constantBits(module, operation.arg(1)).value_or(value), 32}};
    return evaluateScalar(operation.op, GLSLstd450Bad, operands, {0, 1}).value();
}

} // namespace

Modes::Modes(const Module& source, const Cfg& graph, Uniformity& analysis)
    : module(source), cfg(graph), uniformity(analysis) {
    const Id function = module.parent(cfg[0].label);
    for (const Id global : module.children(Id::Globals)) addTest(global);
    module.forEachInstruction(function, [&](Id inst) { addTest(inst); });
    for (const Id global : module.children(Id::Globals)) addUses(global);
    module.forEachInstruction(function, [&](Id inst) { addUses(inst); });
}

void Modes::addTest(Id inst) {
    const Id integer =
        isBoolean(module, inst) || module.op(inst) == OpSwitch ? integerTestedBy(module, inst) : Id::None;
    const auto addAs = [&](Id tested) {
        Subject subject{.tests = {}, .isInteger = tested != inst, .unknowns = {}, .index = {}};
        Test test{inst};
        std::optional<Expression> expression = describe(tested, subject, test);
        if (!expression) return true;
        Subject& known = subjects.try_emplace(std::move(*expression), std::move(subject)).first->second;
        if (known.isInteger && known.tests.size() == mostRelatedTests) return false;
        known.tests.push_back(test);
        subjectOfTest[inst] = &known;
        return true;
    };
    if (integer != Id::None && (isConstant(module, integer) || addAs(integer))) return;
    if (isBoolean(module, inst) && !isConstant(module, inst) && Operation(module, inst).op != OpLogicalNot) addAs(inst);
}

void Modes::addUses(Id inst) {
    const auto count = [&](Id test) {
        if (const Operation negation(module, test); negation.op == OpLogicalNot) test = negation.arg(0);
        if (const auto found = subjectOfTest.find(test); found != subjectOfTest.end()) ++found->second->uses;
    };
    const Op op = Operation(module, inst).op;
    if (op == OpSwitch) count(inst);
    if (op == OpBranchConditional || op == OpLogicalAnd || op == OpLogicalOr || op == OpSelect || op == OpPhi)
        module.forEachArg(inst, count);
}

bool Modes::isMadeOnce(Id value) const {
    if (module.op(module.parent(value)) != OpLabel) return false;
    const uint32_t block = cfg.blockOf(value);
    return block != Cfg::none && cfg[block].loop == Cfg::none;
}

std::optional<Modes::Expression> Modes::describe(Id value, Subject& subject, Test& test) const {
    Expression expression;
    std::vector<Id> pending{value};
    for (size_t next = 0; next < pending.size(); ++next) {
        const Id inst = pending[next];
        const bool isFollowed = next < largestMode && isRepeatable(module, inst);
        if (!isFollowed && !isMadeOnce(inst)) return std::nullopt;
        if (!isFollowed) subject.unknowns.push_back(inst);
        if (!isFollowed || (module.isGlobal(inst) && module.op(inst) != OpSpecConstantOp)) {
            subject.usesWorkgroupId |= builtInOf(module, inst) == spv::BuiltIn::WorkgroupId;
            expression.insert(expression.end(), {0, indexOf(inst)});
            continue;
        }
        const Operation operation(module, inst);
        PlainComparison form{operation.op, operation.op, false, false};
        for (const PlainComparison& each : plainComparisons)
            if (next == 0 && each.written == operation.op) form = each;
        test.isNegated ^= form.isNegated;
        expression.insert(expression.end(),
                          {static_cast<uint32_t>(form.plain), indexOf(module.type(inst)), operation.count()});
        for (uint32_t i = 0; i < operation.count(); ++i) {
            if (module.isIdAt(inst, operation.positionOf(i)))
                pending.push_back(operation.arg(form.isSwapped ? 1 - i : i));
            else
                expression.push_back(operation.literal(i));
        }
    }
    return expression;
}

// A value's scope is only among those that compute it together, so all must do that.
bool Modes::isUniform(const Subject& subject) {
    return std::ranges::all_of(subject.unknowns,
                               [&](Id value) { return uniformity.scopeOf(value) <= Scope::Workgroup; }) &&
           std::ranges::all_of(subject.unknowns, [&](Id value) {
               return uniformity.controlScopeOf(cfg.blockOf(value)) <= Scope::Workgroup;
           });
}

Mode Modes::casesOf(const Subject& subject, Id wanted, bool truth) const {
    std::set<uint32_t> values{0, 1};
    for (const Test& test : subject.tests)
        if (subject.isInteger) addTurningPoints(module, test.inst, values);

    Mode mode{{}, subject.usesWorkgroupId || !subject.unknowns.empty()};
    std::set<std::vector<uint64_t>> seen;
    for (const uint32_t value : values) {
        std::vector<Specialization::Known> known;
        std::vector<uint64_t> outcomes;
        bool reachesFault = false;
        for (const auto [test, isNegated] : subject.tests) {
            const bool isSwitch = module.op(test) == OpSwitch;
            const uint64_t bits = isSwitch            ? value
                                  : subject.isInteger ? outcomeFor(module, test, value)
                                                      : value ^ uint32_t{isNegated};
            known.push_back({test, bits});
            outcomes.push_back(isSwitch ? indexOf(takenTarget(module, test, value)) : bits);
            reachesFault |= test == wanted && (bits != 0) == truth;
        }
        if (seen.insert(std::move(outcomes)).second)
            mode.cases.insert(reachesFault ? mode.cases.end() : mode.cases.begin(), std::move(known));
    }
    return mode;
}

std::optional<size_t> Modes::behind(Id test, bool truth) {
    std::vector<std::pair<Id, bool>> pending{{test, truth}};
    for (size_t next = 0; next < std::min(pending.size(), mostClauses); ++next) {
        const auto [clause, outcome] = pending[next];
        if (const auto found = subjectOfTest.find(clause); found != subjectOfTest.end()) {
            Subject& subject = *found->second;
            if (!subject.index && subject.uses >= 2 && isUniform(subject)) {
                subject.index = all.size();
                all.push_back(casesOf(subject, clause, outcome));
            }
            if (subject.index) return subject.index;
        }
        const Op op = Operation(module, clause).op;
        if (op != OpLogicalNot && op != OpLogicalAnd && op != OpLogicalOr && op != OpPhi) continue;
        const bool wanted = outcome != (op == OpLogicalNot);
        module.forEachArg(clause, [&](Id operand) { pending.emplace_back(operand, wanted); });
    }
    return std::nullopt;
}

} // namespace muster::analysis
