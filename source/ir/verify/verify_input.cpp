// The walk over a module, and all that concerns a function as a whole: its type, its blocks, and dominance.
#include "ir/verify/verify_input.hpp"

#include "ir/cfg.hpp"
#include "ir/types.hpp"
#include "ir/verify/context.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace muster {
namespace {

using verify::Context;
using verify::TypeInfo;

class FunctionVerifier {
public:
    FunctionVerifier(Context& shared, Id verified) : context(shared), module(shared.module), function(verified) {}

    void run() {
        for (const Id block : module.blocks(function)) verifyShape(block);
        verify::verifyStructure(context, function);
        const Cfg cfg(module, function);
        latestPhi.resize(cfg.size());
        for (const Id label : module.blocks(function)) {
            const uint32_t block = cfg.number(label);
            context.current = label;
            if (block == Cfg::none)
                verifyLeftOut(label);
            else if (block != 0)
                require(precedes(cfg[cfg[block].dominator].label, label), "a block follows its dominator");
            for (const Id inst : module.children(label)) {
                context.current = inst;
                if (module.op(inst) == OpPhi)
                    verifyPhi(cfg, {module, inst}, block);
                else
                    verifyInstruction(cfg, inst, block);
                if (module[inst].decorations != Id::None) verify::verifyDecorations(context, inst);
            }
        }
    }

private:
    using Kind = TypeInfo::Kind;

    void require(bool holds, const char* rule) const { context.require(holds, rule); }
    bool isOwnLabel(Id id) const { return module.op(id) == OpLabel && module.parent(id) == function; }
    /// The reader notes the origins of a function's instructions in their order.
    bool precedes(Id first, Id second) const { return module[first].origin < module[second].origin; }

    /// The reader has seen to it that each block has one terminator, at its end.
    void verifyShape(Id block) {
        const bool isFirst = block == module.entryBlock(function);
        const Id terminator = module.terminator(block);
        const Op branch = module.op(terminator);
        verify::verifyDecorations(context, block);
        bool isLeading = true;
        size_t leading = 0;
        for (const Id inst : module.children(block)) {
            context.current = inst;
            const Op op = module.op(inst);
            if (op == OpPhi || isVariable(op)) {
                require(isLeading && isFirst == (op != OpPhi), "phis start a block, and variables a function");
                require(++leading <= 524'287, "SPIR-V limits the local variables");
            } else if (!isDebugInfo(module, inst)) {
                isLeading = false;
            }
            if (op != OpSelectionMerge && op != OpLoopMerge) continue;
            require(module.next(inst) == terminator &&
                        (branch == OpBranchConditional || branch == (op == OpLoopMerge ? OpBranch : OpSwitch)),
                    "a merge stands before its kind of branch");
            module.forEachArg(inst, [&](Id exit) { require(isOwnLabel(exit), "an exit is a block of the function"); });
        }
        require(branch != OpSwitch || module.mergeInstruction(block) != Id::None, "a switch has a merge block");
        forEachTargetOperand(module, terminator, [&](uint32_t i) {
            require(isOwnLabel(module.arg(terminator, i)), "a branch goes to a block of the function");
        });
    }

    /// A block that nothing leads to.
    void verifyLeftOut(Id label) const {
        const view::Branch branch{module, module.terminator(label)};
        require(
            module.mergeInstruction(label) == Id::None && !view::Choice{module, branch.id} &&
                (!branch || (module.op(module.first(branch.target())) != OpPhi && precedes(label, branch.target()))),
            "a dead block has no part in the control flow");
    }

    /// `user` is the instruction, or for a phi the end of the block that the value comes from.
    void verifyUse(const Cfg& cfg, Id value, Id user, uint32_t block) const {
        const Kind kind = context.infoOf(value).kind;
        require(kind != Kind::None && kind != Kind::Void, "an operand is a value");
        const Id home = module.parent(value);
        if (home == Id::Globals || home == function) return;
        require(isOwnLabel(home), "an operand is of the same function");
        const uint32_t from = cfg.number(home);
        const bool dominates = home == module.parent(user) || from == 0 ||
                               (from != Cfg::none && block != Cfg::none && cfg.dominates(from, block));
        require(dominates && precedes(value, user), "a definition dominates its uses");
    }

    void verifyPhi(const Cfg& cfg, view::Phi phi, uint32_t block) {
        require(block != Cfg::none && (context.isData(phi.type()) || context.info(phi.type()).kind == Kind::Unknown),
                "a phi chooses data");
        const auto sources = cfg.predecessors(block);
        require(!sources.empty() && module.count(phi.id) == 2 * sources.size(),
                "a phi has a value for each predecessor");
        for (const uint32_t source : sources) latestPhi[source] = phi.id;
        for (uint32_t i = 0; i < phi.size(); ++i) {
            const uint32_t source = isOwnLabel(phi.block(i)) ? cfg.number(phi.block(i)) : Cfg::none;
            require(source != Cfg::none && std::exchange(latestPhi[source], Id::None) == phi.id,
                    "a phi names each predecessor once");
            require(module.type(phi.value(i)) == phi.type(), "a phi's values have its type");
            verifyUse(cfg, phi.value(i), module.terminator(phi.block(i)), source);
        }
    }

    void verifyInstruction(const Cfg& cfg, Id inst, uint32_t block) const {
        const Op op = module.op(inst);
        verify::Operation operation{op, module.type(inst), module.operands(inst)};
        if (op == OpSelectionMerge || op == OpLoopMerge || op == OpBranch) return;
        if (isExtended(op) && instructionSetOf(module, inst) != InstructionSet::Glsl) return context.meetUnknown();
        if (op == OpCooperativeMatrixLengthKHR)
            return require(context.isScalar(operation.type, TypeInfo::Scalar::Int) &&
                               module.op(operation.id(0)) == OpTypeCooperativeMatrixKHR,
                           "a cooperative matrix's length is an integer");

        std::span<const Operand> values = operation.operands;
        if (op == OpBranchConditional || op == OpSwitch) values = values.first(1);
        if (isExtended(op)) values = values.subspan(view::ExtInst::argumentsAt);
        if (op == OpFunctionCall) values = values.subspan(view::Call::argumentsAt);
        // These take a function besides their values.
        const bool takesFunction = op == OpCooperativeMatrixReduceNV || op == OpCooperativeMatrixPerElementOpNV ||
                                   op == OpCooperativeMatrixLoadTensorNV;
        bool usesUnknown = context.info(operation.type).kind == Kind::Unknown;
        for (const Operand& operand : values) {
            const auto value = static_cast<Id>(operand.word);
            if (!operand.isId || (takesFunction && module.op(value) == OpFunction)) continue;
            verifyUse(cfg, value, inst, block);
            usesUnknown |= context.infoOf(value).kind == Kind::Unknown;
        }
        if (usesUnknown) return;
        require(operation.type == Id::None || context.info(operation.type).kind != Kind::None, "a result has a type");
        if (op == OpExtInst)
            verify::verifyGlslOperation(context, view::ExtInst{module, inst}.number(), {op, operation.type, values});
        else if (!verifyControl(operation) && !verify::verifyOperation(context, operation))
            context.meetUnknown();
    }

    bool verifyControl(const verify::Operation& operation) const {
        switch (operation.op) {
        case OpReturn: require(context.infoOf(function).kind == Kind::Void, "a function returns its result"); break;
        case OpReturnValue:
            require(module.type(operation.id(0)) == module.type(function), "a function returns its own type");
            break;
        case OpBranchConditional:
            require(context.isScalar(module.type(operation.id(0)), TypeInfo::Scalar::Bool) &&
                        (operation.operands.size() == 3 || operation.operands.size() == 5),
                    "a condition is a boolean");
            break;
        case OpSwitch: verifySwitch({module, context.current}); break;
        case OpFunctionCall: verifyCall({module, context.current}); break;
        default: return false;
        }
        return true;
    }

    void verifySwitch(view::Switch cases) const {
        require(context.isScalar(module.type(cases.selector()), TypeInfo::Scalar::Int), "a selector is an integer");
        require(cases.caseCount() <= 16'383, "SPIR-V limits the cases");
        std::vector<uint64_t> values;
        const uint64_t mask = widthMask(context.infoOf(cases.selector()).width);
        for (uint32_t i = 0; i < cases.caseCount(); ++i) values.push_back(cases.caseValue(i) & mask);
        std::ranges::sort(values);
        require(std::ranges::adjacent_find(values) == values.end(), "no two cases have one value");
    }

    void verifyCall(view::Call call) const {
        require(module.op(call.callee()) == OpFunction && module.type(call.callee()) == call.type(),
                "a call gives its function's result");
        const view::IdList parameters =
            view::FunctionType{module, view::Function{module, call.callee()}.functionType()}.parameters();
        require(parameters.size() == call.arguments().size(), "a call has an argument for each parameter");
        for (uint32_t i = 0; i < parameters.size(); ++i)
            require(module.type(call.argument(i)) == parameters[i], "an argument has its parameter's type");
    }

    Context& context;
    const Module& module;
    const Id function;
    std::vector<Id> latestPhi; ///< By block: the phi that has yet to name it.
};

void verifyHeading(Context& context, view::Function function) {
    const Module& module = context.module;
    context.current = function.id;
    const view::FunctionType type{module, function.functionType()};
    context.require(type && module.isGlobal(type.id) && type.result() == function.type(),
                    "a function has its type's result");
    uint32_t count = 0;
    for (const Id parameter : module.parameters(function.id)) {
        context.require(count < type.parameters().size() && module.type(parameter) == type.parameters()[count++],
                        "a function has its type's parameters");
        verify::verifyDecorations(context, parameter);
    }
    context.require(count == type.parameters().size(), "a function has its type's parameters");
    context.require(module.entryBlock(function.id) != Id::None, "a function has a body");
    verify::verifyDecorations(context, function.id);
}

} // namespace

std::optional<Doubt> verifyInput(const Module& module, Unknowns unknowns) try {
    Context context{module, unknowns, IdMap<TypeInfo>(module.size())};
    if (module.first(Id::Trailer) != Id::None) context.meetUnknown();
    // The reader takes debug scopes and lines out of the blocks, where the walk below would have met them.
    if (hasDebugInfo(module)) context.meetUnknown();
    verify::verifyDeclarations(context);
    for (const Id function : module.children(Id::Functions)) verifyHeading(context, {module, function});
    for (const Id function : module.children(Id::Functions)) FunctionVerifier(context, function).run();
    verify::verifyEntryPoints(context);
    return std::nullopt;
} catch (const Doubt& doubt) {
    return doubt;
}

} // namespace muster
