#include "passes/plan/conditions/find_conditions.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/control/barrier.hpp"
#include "passes/plan/conditions/unique_stores.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>

namespace muster::plan {
namespace {

using analysis::Range;
using analysis::TermId;

/// Stores that are ordered by a subgroup barrier or by a lock look like races to a check that counts barriers.
bool ordersStoresByOtherMeans(const Module& module, Id function) {
    bool hasOtherBarrier = false, hasFence = false, readsAtomically = false;
    const auto isAtomic = [&](Id inst) { return has(factsOf(module.op(inst)), Fact::Atomic); };
    module.forEachInstruction(function, [&](Id inst) {
        const Op op = module.op(inst);
        hasOtherBarrier |= has(factsOf(op), Fact::Collective) && !has(factsOf(op), Fact::Writes) &&
                           (op != OpControlBarrier || !analysis::isWorkgroupBarrier(module, inst));
        hasFence |= op == OpMemoryBarrier ||
                    (isAtomic(inst) && constantBits(module, view::Atomic{module, inst}.semantics()) != 0U);
        // A lock is an atomic whose result is tested, as in `ticket + 1 == count`; a counter's is used as an index.
        if (!analysis::comparisonOf(module, inst)) return;
        module.forEachArg(inst, [&](Id side) {
            readsAtomically |= isAtomic(side);
            if (module.op(side) == OpIAdd || module.op(side) == OpISub || module.op(side) == OpBitcast ||
                module.op(side) == OpPhi)
                module.forEachArg(side, [&](Id operand) { readsAtomically |= isAtomic(operand); });
        });
    });
    return hasOtherBarrier || (hasFence && readsAtomically);
}

class Search {
public:
    Search(const Module& source, analysis::Terms& numbered, FunctionFacts& function, const IdSet& deadInstructions)
        : module(source), terms(numbered), facts(function), dead(deadInstructions),
          bounds(source, function.cfg, numbered, function.workgroup(), function.sums()) {
        const Workgroup* workgroup = facts.workgroup();
        if (workgroup == nullptr || workgroup->model == spv::ExecutionModel::TessellationControl) return;
        stores.emplace(module, facts.function, terms, *workgroup);
        canClaim = !ordersStoresByOtherMeans(module, facts.function);
    }

    std::vector<Condition> run() {
        bounds.visitBlocks([&](uint32_t block, bool mayRun) {
            isUnreachable = !mayRun;
            for (const Id each : module.children(facts.cfg[block].label)) {
                inst = each;
                const Fact instFacts = factsOf(module, inst);
                if (has(instFacts, Fact::Structure | Fact::DebugInfo) || dead.contains(inst)) continue;
                if (block == 0) addWorkgroupSize();
                addArithmetic();
                if (analysis::dereferences(module, inst)) addAccesses();
                if (mayRun && has(instFacts, Fact::Reads) && facts.readsBack(inst))
                    list(ConditionKind::PersistentState).operand = module.op(inst) == OpCopyMemory ? 1 : 0;
                if (has(instFacts, Fact::Unknown) && mayRun) list(ConditionKind::Opaque);
            }
        });
        if (stores)
            for (const uint32_t index : stores->proved()) conditions[index].proof = Proof::ByAnalysis;
        return std::move(conditions);
    }

private:
    Condition& add(ConditionKind kind, bool holds, bool byLiterals = false) {
        const Proof proof = holds && byLiterals      ? Proof::ByLiterals
                            : holds || isUnreachable ? Proof::ByAnalysis
                                                     : Proof::Open;
        return conditions.emplace_back(
            Condition{.kind = kind, .consequence = ruleOf(kind).consequence, .proof = proof, .inst = inst});
    }
    Condition& list(ConditionKind kind) {
        Condition& condition = add(kind, false);
        condition.isCheckable = false;
        return condition;
    }

    /// `holds(a, b)` is asked for the terms of each component of two operands.
    template <class Holds>
    Condition& addForOperands(ConditionKind kind, Holds&& holds) {
        const analysis::Operation operation(module, inst);
        const Id a = operation.arg(0);
        const Id b = operation.arg(1);
        bool always = true;
        for (uint32_t lane = 0; always && lane < componentCount(module, module.type(inst)); ++lane) {
            const TermId x = terms.of(a, lane);
            always = holds(x, terms.of(b, lane));
        }
        const bool secondDecides = kind == ConditionKind::ShiftInRange || kind == ConditionKind::NonZeroDivisor;
        return add(kind, always, isConstant(module, b) && (secondDecides || isConstant(module, a)));
    }

    void addArithmetic() {
        using enum ConditionKind;
        const Op op = module.op(inst);
        if (op == OpVectorExtractDynamic || op == OpVectorInsertDynamic) return addComponentIndex();
        const uint32_t width = bitWidth(module, module.type(inst));
        if (width == 0) return;
        const Range signedValues = asSigned(analysis::everything(width), width);
        switch (op) {
        case OpShiftLeftLogical:
        case OpShiftRightLogical:
        case OpShiftRightArithmetic:
            addForOperands(ShiftInRange, [&](TermId, TermId amount) { return bounds.of(amount, false).high < width; });
            break;
        case OpUDiv:
        case OpUMod:
        case OpSDiv:
        case OpSRem:
        case OpSMod:
            addForOperands(NonZeroDivisor, [&](TermId dividend, TermId divisor) {
                const Range values = bounds.of(divisor);
                return !contains(values, 0, width) && (op == OpUDiv || op == OpUMod || !contains(values, -1, width) ||
                                                       !contains(bounds.of(dividend), signedValues.low, width));
            });
            break;
        case OpIMul: {
            const bool mustNotWrap = hasDecoration(module, inst, spv::Decoration::NoSignedWrap);
            if (!mustNotWrap && !view::IntType{module, scalarType(module, module.type(inst))}.isSigned()) break;
            Condition& condition = addForOperands(MultiplyInRange, [&](TermId a, TermId b) {
                const Range values = bounds.of(a, true) * bounds.of(b, true);
                return values.isBounded() && values.isWithin(signedValues);
            });
            if (mustNotWrap) condition.consequence = Consequence::Error;
            break;
        }
        default:
            if (glslOpcode(module, inst) != GLSLstd450Pow) break;
            addForOperands(PowDomain, [&](TermId base, TermId exponent) {
                const int64_t least = bounds.of(base).low;
                return least > 0 || (least == 0 && bounds.of(exponent).low > 0);
            });
        }
    }

    bool isInside(TermId index, TermId length) {
        // Indices are signed, which matters for narrow ones.
        if (terms[index].width < 32 && bounds.of(index, true).low < 0) return false;
        return bounds.isBelow(index, length);
    }

    void addComponentIndex() {
        const uint32_t operand = module.count(inst) - 1;
        const Id vector = module.type(view::VectorExtractDynamic{module, inst}.vector());
        const Id index = module.arg(inst, operand);
        if (module.op(vector) != OpTypeVector) return;
        const bool holds = bounds.of(terms.of(index), true).isWithin({0, componentCount(module, vector) - 1});
        add(ConditionKind::IndexInRange, holds, isConstant(module, index)).operand = operand;
    }

    void addAccesses() {
        // What a store stores may be a pointer too.
        const uint32_t operands = module.op(inst) == OpStore ? 1 : module.count(inst);
        for (uint32_t operand = 0; operand < operands; ++operand) {
            if (!module.isIdAt(inst, operand) || !isPointer(module, module.arg(inst, operand))) continue;
            path.trace(module, module.arg(inst, operand));
            addIndices(operand);
            addArrayLengths(pointeeOf(module, path.base));
            if (operand == 0 && (module.op(inst) == OpStore || module.op(inst) == OpCopyMemory)) addStore();
        }
    }

    void addIndices(uint32_t operand) {
        // An offset from a bare pointer, whose bounds nobody knows.
        const bool isOffset =
            basePointer(module, path.base) != path.base && module.op(path.base) != OpImageTexelPointer;
        if (isOffset) list(ConditionKind::IndexInRange).operand = operand;
        Id type = pointeeOf(module, path.base);
        for (uint32_t step = 0; step < path.indices.size();
             type = analysis::indexedType(module, type, path.indices[step++])) {
            if (module.op(type) == OpTypeStruct || isCooperativeMatrixType(module, type)) continue;
            const Id index = path.indices[step];
            const TermId length = terms.lengthOf(path, step);
            const bool isFirst = module.op(type) != OpTypeRuntimeArray && constantBits(module, index) == 0U;
            Condition& condition =
                add(ConditionKind::IndexInRange, isFirst || (length != 0 && isInside(terms.of(index), length)),
                    isConstant(module, index));
            condition.operand = operand;
            condition.step = step;
            condition.isCheckable = length != 0;
        }
    }

    void addStore() {
        const Space space = spaceOf(module, path.base);
        if (space != Space::Shared && space != Space::Buffer) return;
        const auto index = static_cast<uint32_t>(conditions.size());
        Condition& condition = add(ConditionKind::UniqueStoreIndex, false);
        condition.isCheckable = canClaim && module.op(path.base) == OpVariable;
        if (isUnreachable) return;
        if (stores) stores->add(index, path, facts.intervalOf(inst), bounds);
        // Raising a flag: whoever wins, the memory ends up the same.
        using analysis::Fixed;
        const Fixed scope = space == Space::Shared ? Fixed::Workgroup : Fixed::Dispatch;
        const auto isFixed = [&](Id value) {
            for (uint32_t lane = 0; lane < componentCount(module, module.type(value)); ++lane)
                if (const TermId term = terms.of(value, lane); terms[term].fixed > scope) return false;
            return true;
        };
        if (module.op(inst) == OpStore && isFixed(view::Store{module, inst}.value()) &&
            std::all_of(path.indices.begin(), path.indices.end(), isFixed))
            condition.consequence = Consequence::Advice;
    }

    void addSize(Id constant) {
        if (constant == Id::None || isConstant(module, constant) || !seen.insert(constant).second) return;
        // It matters whether or not this place is reached.
        Condition& condition = add(ConditionKind::SpecializationInput, false);
        const TermId term = terms.of(constant);
        const bool isDerived = module.op(constant) == OpSpecConstantOp && terms[term].op != OpNop;
        const bool holds = isDerived && asSigned(bounds.everywhere(term), terms[term].width).low >= 1;
        condition.proof = holds ? Proof::ByAnalysis : Proof::Open;
        condition.constant = constant;
    }

    void addWorkgroupSize() {
        if (facts.workgroup() == nullptr) return;
        for (const Id constant : facts.workgroup()->specialized) addSize(constant);
    }

    void addArrayLengths(Id outermost) {
        if (!seen.insert(outermost).second) return;
        for (std::vector<Id> types{outermost}; !types.empty();) {
            const Id type = types.back();
            types.pop_back();
            if (module.op(type) == OpTypeArray) addSize(view::ArrayType{module, type}.length());
            const uint32_t parts = module.op(type) == OpTypeStruct ? module.count(type) : 1;
            for (uint32_t i = 0; i < parts; ++i)
                if (const Id part = elementType(module, type, i); seen.insert(part).second) types.push_back(part);
        }
    }

    const Module& module;
    analysis::Terms& terms;
    FunctionFacts& facts;
    const IdSet& dead;
    analysis::Bounds bounds;
    std::optional<UniqueStores> stores;
    bool canClaim = false;
    std::vector<Condition> conditions;
    std::set<Id> seen; ///< Types and specialization constants.
    Id inst = Id::None;
    bool isUnreachable = false;
    AccessPath path;
};

} // namespace

std::vector<Condition> ConditionFinder::find(FunctionFacts& facts, const IdSet& dead) {
    terms.number(facts.cfg, [&](Id load) { return facts.loadsUnchanging(load); });
    return Search(module, terms, facts, dead).run();
}

std::string subjectOf(const Module& module, const Condition& condition) {
    if (condition.kind == ConditionKind::Opaque) return std::string(opcodeName(module, condition.inst));
    if (condition.constant != Id::None) {
        const auto specId = decorationValue(module, condition.constant, spv::Decoration::SpecId);
        const std::string name = nameOf(module, condition.constant);
        return name.empty() && specId ? "constant_id " + std::to_string(*specId) : name;
    }
    const bool isAboutMemory = condition.kind == ConditionKind::IndexInRange ||
                               condition.kind == ConditionKind::UniqueStoreIndex ||
                               condition.kind == ConditionKind::PersistentState;
    if (!isAboutMemory) return "";
    Id operand = pointerBehind(module, module.arg(condition.inst, condition.operand));
    if (const view::ImageTexelPointer texel{module, operand}) operand = texel.imagePointer();
    if (!isPointer(module, operand)) return nameOf(module, view::Unary{module, condition.inst}.operand());
    const AccessPath path(module, operand);
    return path.describe(module, std::min<size_t>(condition.step, path.indices.size()));
}

} // namespace muster::plan
