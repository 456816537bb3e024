#include "passes/transform/debug/debug_scopes.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/debug/debug_values.hpp"

#include <map>

namespace muster {
namespace {

constexpr uint32_t firstArgument = view::ExtInst::argumentsAt;

class ScopeEmitter {
public:
    explicit ScopeEmitter(Module& target) : module(target) {}

    void run() {
        for (const Id function : module.children(Id::Functions)) {
            for (const Id block : module.blocks(function)) {
                repairDescriptions(block);
                dropRepeatedDebugValues(module, block);
                emitInto(block);
            }
        }
    }

private:
    Id setOf(Id inst) const { return view::ExtInst{module, inst}.set(); }
    static bool opensBlock(Op op) { return op == OpPhi || isVariable(op); }

    void repairDescriptions(Id block) {
        Id lastOpener = Id::None;
        for (const Id inst : module.children(block))
            if (opensBlock(module.op(inst))) lastOpener = inst;
        const Id code = lastOpener != Id::None ? module.next(lastOpener) : Id::None;
        bool isEarly = lastOpener != Id::None;
        for (const Id inst : module.children(block)) {
            isEarly = isEarly && inst != lastOpener;
            if (!isDebugInfo(module, inst)) continue;
            if (isEarly) module.insertBefore(code, inst);
            if (isDebug(module, inst, DebugOp::Declare)) repairDeclaration(inst);
        }
    }

    /// It must name a variable or a parameter, which inlining and specialization may have replaced.
    void repairDeclaration(Id declaration) {
        const Id subject = module.arg(declaration, firstArgument + 1);
        if (module.op(subject) == OpVariable || module.op(subject) == OpFunctionParameter) return;
        if (isLogicalPointer(module, subject))
            module.erase(declaration);
        else
            module.setOperand(declaration, 1, DebugOp::Value);
    }

    void emitInto(Id block) {
        // Both end with their block.
        std::pair<Id, Id> scope;
        Id line = Id::None;
        Id latest = Id::None;
        const Id merge = module.mergeInstruction(block);
        for (const Id inst : module.children(block)) {
            if (opensBlock(module.op(inst)) || module[inst].origin == 0) continue;
            const Origin origin = module.origin(inst);
            const auto wanted = scopeOf(inst);
            if (wanted != scope) {
                latest = origin.debugScope != Id::None ? origin.debugScope : latest;
                std::vector<Operand> operands{setOf(latest),
                                              wanted.first != Id::None ? DebugOp::Scope : DebugOp::NoScope};
                for (const Id argument : {wanted.first, wanted.second})
                    if (argument != Id::None) operands.emplace_back(argument);
                module.insertBefore(inst, module.create(OpExtInst, voidType(module), operands));
                scope = wanted;
            }
            if (origin.debugLine != Id::None && (line == Id::None || !module.sameContent(line, origin.debugLine)))
                module.insertBefore(inst, module.clone(origin.debugLine));
            else if (origin.debugLine == Id::None && line != Id::None)
                module.insertBefore(inst, module.create(OpExtInst, voidType(module), {setOf(line), DebugOp::NoLine}));
            line = origin.debugLine;
            // Nothing may come between a merge instruction and its branch.
            if (inst == merge) break;
        }
    }

    Id optionalArgument(Id inst, uint32_t i) const {
        return firstArgument + i < module.count(inst) ? module.arg(inst, firstArgument + i) : Id::None;
    }

    /// The lexical scope and the DebugInlinedAt.
    std::pair<Id, Id> scopeOf(Id inst) {
        const Id scope = module.origin(inst).debugScope;
        if (scope == Id::None) return {};
        const Id outer = chainOf(module[inst].inlinedAt);
        const bool sameSet = outer != Id::None && setOf(outer) == setOf(scope);
        return {optionalArgument(scope, 0), extend(optionalArgument(scope, 1), sameSet ? outer : Id::None)};
    }

    /// The DebugInlinedAt for an inlined call. A call without a scope has none of its own.
    Id chainOf(Id innermost) {
        std::vector<Id> calls;
        Id call = innermost;
        for (; call != Id::None && !hasChain.contains(call); call = module[call].inlinedAt) calls.push_back(call);
        Id chain = chains.get(call);
        for (size_t i = calls.size(); i-- > 0;) {
            const Origin origin = module.origin(calls[i]);
            if (const Id scope = origin.debugScope; scope != Id::None) {
                if (chain != Id::None && setOf(chain) != setOf(scope)) chain = Id::None;
                chain = addInlinedAt(setOf(scope), lineOperand(origin), optionalArgument(scope, 0),
                                     extend(optionalArgument(scope, 1), chain));
            }
            hasChain.insert(calls[i]);
            chains[calls[i]] = chain;
        }
        return chain;
    }

    Operand lineOperand(const Origin& call) {
        const uint32_t number = call.line != Id::None ? view::Line{module, call.line}.line() : 0;
        if (instructionSetOf(module, call.debugScope) == InstructionSet::OpenClDebugInfo) return number;
        return call.debugLine != Id::None ? optionalArgument(call.debugLine, 1) : uintConstant(module, number);
    }

    /// A copy of a chain that the input had already, with `outer` at its end.
    Id extend(Id existing, Id outer) {
        if (existing == Id::None || outer == Id::None) return existing == Id::None ? outer : existing;
        std::vector<Id> links;
        Id link = existing;
        for (; link != Id::None && !extended.contains({link, outer}); link = optionalArgument(link, 2))
            links.push_back(link);
        Id chain = link != Id::None ? extended.at({link, outer}) : outer;
        for (size_t i = links.size(); i-- > 0;) {
            chain = addInlinedAt(setOf(links[i]), module.operands(links[i])[firstArgument],
                                 optionalArgument(links[i], 1), chain);
            extended[{links[i], outer}] = chain;
        }
        return chain;
    }

    /// Not interned: two calls on one line are two frames to a debugger.
    Id addInlinedAt(Id set, Operand line, Id scope, Id outer) {
        std::vector<Operand> operands{set, DebugOp::InlinedAt, line, scope};
        if (outer != Id::None) operands.emplace_back(outer);
        const Id inlinedAt = module.create(OpExtInst, voidType(module), operands);
        module.append(Id::Globals, inlinedAt);
        return inlinedAt;
    }

    Module& module;
    IdSet hasChain;
    IdMap<Id> chains;
    std::map<std::pair<Id, Id>, Id> extended;
};

} // namespace

void emitDebugScopes(Module& module) {
    if (hasDebugInfo(module)) ScopeEmitter(module).run();
}

} // namespace muster
