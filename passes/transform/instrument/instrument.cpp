#include "passes/transform/instrument/instrument.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "passes/analysis/control/barrier.hpp"
#include "passes/plan/conditions/find_conditions.hpp"
#include "passes/transform/cfg/loop_headers.hpp"
#include "passes/transform/instrument/operation_checks.hpp"
#include "passes/transform/instrument/store_claims.hpp"

#include <fmt/format.h>

namespace muster {
namespace plan {
namespace {

struct FunctionConditions {
    Id function;
    Id entryPoint; ///< None if several share the function.
    std::vector<Condition> conditions;
};

/// Other functions are callbacks of cooperative matrices, which may have no side effects, or a library's.
std::vector<FunctionConditions> findEntryPointConditions(const Module& module, const Assumptions& assumptions) {
    const Effects effects(module);
    const IdMap<Id> folded;
    const IdMap<Id> entryPoints = entryPointsByFunction(module);
    ConditionFinder finder(module, folded);
    std::vector<FunctionConditions> result;
    for (const Id function : module.children(Id::Functions)) {
        if (entryPoints.get(function) == Id::None) continue;
        FunctionFacts facts(module, effects, function, entryPoints, assumptions);
        result.push_back({function, facts.entryPoint, finder.find(facts, IdSet())});
    }
    return result;
}

bool isClaim(const Condition& condition) { return condition.kind == ConditionKind::UniqueStoreIndex; }

/// After it the invocation may be over, or a helper whose writes are dropped. A call that is left wraps a discard.
bool mayEndWrites(Op op) {
    return isReturn(op) || has(factsOf(op), Fact::Abort) || op == OpDemoteToHelperInvocation ||
           op == OpReportIntersectionKHR || op == OpFunctionCall;
}

/// Without the loops that run once, such as those that stand for early returns.
IdSet findBlocksInLoops(const Module& module, Id function) {
    const Cfg cfg(module, function);
    IdSet blocks;
    for (uint32_t block = 0, end = 0; block < cfg.size(); ++block) {
        if (cfg[block].isLoopHeader()) {
            const uint32_t latch = cfg.predecessors(block).back();
            if (latch >= block && cfg[latch].reachable && !analysis::isDeadBackEdge(module, cfg, latch, block))
                end = std::max(end, cfg[block].merge);
        }
        if (block < end) blocks.insert(cfg[block].label);
    }
    return blocks;
}

class FunctionInstrumenter {
public:
    FunctionInstrumenter(CodeWriter& writer, ReportBuffer& buffer, const FunctionConditions& wanted)
        : code(writer), module(writer.module), report(buffer), function(wanted.function), conditions(wanted.conditions),
          builtIns(writer, wanted.entryPoint), log(writer, buffer, builtIns) {}

    void run(bool reportsEverything) {
        for (size_t i = conditions.size(); i-- > 0;)
            if (conditions[i].constant == Id::None) firstCondition[conditions[i].inst] = static_cast<uint32_t>(i + 1);
        moveOutOfLoopHeaders(module, function,
                             [&](Id inst) { return firstCondition.get(inst) != 0 || mayEndWrites(module.op(inst)); });
        if (!reportsEverything) blocksInLoops = findBlocksInLoops(module, function);
        for (const Condition& condition : conditions)
            if (blocksInLoops.contains(module.parent(condition.inst))) log.expectInLoop(function, condition);
        std::vector<Id> blocks;
        std::vector<Id> phis;
        for (const Id block : module.blocks(function)) {
            blocks.push_back(block);
            for (const Id phi : module.phis(block)) phis.push_back(phi);
        }
        IdMap<Id> lastPiece;
        for (const Id block : blocks) lastPiece[block] = rewriteBlock(block);
        for (const Id inst : phis) {
            const view::Phi phi{module, inst};
            for (uint32_t i = 0; i < phi.size(); ++i)
                module.setOperand(inst, view::Phi::blockAt(i), lastPiece[phi.block(i)]);
        }
        for (const auto& [access, phi] : skippable) module.replace(access, phi);
    }

private:
    /// Takes the instructions out, and puts them back one by one with their checks. Returns the block that it ends in.
    Id rewriteBlock(Id block) {
        const Id merge = module.mergeInstruction(block);
        const Id exit = merge != Id::None ? merge : module.terminator(block);
        instructions.clear();
        for (const Id inst : module.children(block)) {
            instructions.push_back(inst);
            module.detach(inst);
        }
        code.block = block;
        log.isInLoop = blocksInLoops.contains(block);
        const view::Branch branch{module, exit};
        const bool entersLoop = !log.isInLoop && branch && blocksInLoops.contains(branch.target());
        bool isStarting = block == module.entryBlock(function);
        for (const Id inst : instructions) {
            const Fact facts = factsOf(module, inst);
            code.locatedLike = inst;
            if (isStarting && !isVariable(module.op(inst)) && !has(facts, Fact::DebugInfo)) {
                isStarting = false;
                start();
            }
            const bool endsWrites = mayEndWrites(module.op(inst));
            if (inst == exit || endsWrites) log.writeWaiting();
            if (endsWrites || (inst == exit && entersLoop)) log.writeKept();
            if (firstCondition.get(inst) != 0)
                writeChecked(inst);
            else
                module.append(code.block, inst);
            if (claims && analysis::isWorkgroupBarrier(module, inst)) claims->countBarrier();
        }
        return code.block;
    }

    void start() {
        if (std::any_of(conditions.begin(), conditions.end(), isClaim))
            claims.emplace(code, report, builtIns, function, conditions);
        for (const Condition& condition : conditions)
            if (condition.constant != Id::None) log.add(checkOperands(code, condition));
    }

    void writeChecked(Id inst) {
        Id isSkipped = Id::None;
        const Condition* claim = nullptr;
        for (size_t i = firstCondition.get(inst) - 1; i < conditions.size() && conditions[i].inst == inst;) {
            const size_t first = i++;
            const Condition& condition = conditions[first];
            if (isClaim(condition)) {
                claim = &condition;
            } else if (condition.step != Condition::noStep) {
                while (i < conditions.size() && conditions[i].inst == inst && conditions[i].step != Condition::noStep &&
                       conditions[i].operand == condition.operand)
                    ++i;
                std::vector<Failure> failures;
                const Id fails = checkIndices(code, conditions.subspan(first, i - first), failures);
                for (const Failure& failure : failures) log.add(failure);
                if (fails != Id::None) isSkipped = code.either(isSkipped, fails);
            } else if (condition.constant == Id::None) {
                log.add(checkOperands(code, condition));
            }
        }
        if (isSkipped == Id::None) {
            module.append(code.block, inst);
            if (claim != nullptr) claims->claim(*claim, log);
            return;
        }
        const Id access = module.type(inst) != Id::None ? module.clone(inst) : inst;
        const auto [skipping, accessing] = code.onlyIf(isSkipped, false, [&] {
            module.append(code.block, access);
            if (claim != nullptr) claims->claim(*claim, log);
        });
        if (access == inst) return;
        const Id zero = code.constantLike(inst, 0);
        skippable.emplace_back(inst, code.emit(OpPhi, module.type(inst), {zero, skipping, access, accessing}));
        module[skippable.back().second].decorations = module[inst].decorations;
    }

    CodeWriter& code;
    Module& module;
    ReportBuffer& report;
    Id function;
    std::span<const Condition> conditions;
    BuiltIns builtIns;
    FailureLog log;
    IdSet blocksInLoops;
    std::optional<StoreClaims> claims;
    IdMap<uint32_t> firstCondition; ///< Plus one.
    std::vector<Id> instructions;
    /// Accesses and the phis that take their place. They are replaced last, since their sites still describe them.
    std::vector<std::pair<Id, Id>> skippable;
};

Instrumentation chooseBinding(const Module& module, const std::optional<BindingPoint>& chosen) {
    Instrumentation table{.set = chosen ? chosen->set : 0, .binding = chosen ? chosen->binding : 0};
    for (const Id global : module.children(Id::Globals)) {
        const auto binding = decorationValue(module, global, spv::Decoration::Binding);
        if (!binding || decorationValue(module, global, spv::Decoration::DescriptorSet).value_or(0) != table.set)
            continue;
        if (!chosen)
            table.binding = std::max(table.binding, *binding + 1);
        else if (*binding == table.binding)
            throw Refusal(RuleId::Usage,
                          fmt::format("the report buffer can't be at set {}, binding {}: '{}' is there", table.set,
                                      table.binding, analysis::displayName(module, global)),
                          "choose another place with --report-binding, or leave that out to get a free one");
    }
    return table;
}

} // namespace
} // namespace plan

void instrument(Module& module, const InstrumentOptions& options) {
    using namespace plan;
    if (hasSiteTable(module))
        throw Refusal(RuleId::Usage, "the module is instrumented already",
                      "leave out --instrument, or start from the source");
    Instrumentation table = chooseBinding(module, options.report);
    std::vector<FunctionConditions> functions = findEntryPointConditions(module, options.assumptions);
    size_t sites = 0;
    bool hasClaims = false;
    std::vector<Id> sizes;
    for (FunctionConditions& function : functions) {
        std::erase_if(function.conditions, [&](const Condition& condition) {
            return !condition.isCheckable || (condition.proof != Proof::Open && !options.checksEverything);
        });
        sites += function.conditions.size();
        for (const Condition& condition : function.conditions) {
            hasClaims |= isClaim(condition);
            if (condition.constant != Id::None) sizes.push_back(condition.constant);
        }
    }
    if (sites != 0) {
        boundSizes(module, sizes);
        CodeWriter code(module);
        ReportBuffer report(code, table, static_cast<uint32_t>(sites),
                            hasClaims ? StoreClaims::slots * StoreClaims::slotWords : 0);
        for (const FunctionConditions& function : functions)
            if (!function.conditions.empty())
                FunctionInstrumenter(code, report, function).run(options.checksEverything);
    }
    addSiteTable(module, table);
}

} // namespace muster
