#include "passes/transform/dead/remove_dead_code.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/interface.hpp"

#include <utility>

namespace muster {
namespace {

using spv::StorageClass;

/// muster doesn't know what a NonSemantic instruction of another set says, so it can't keep that true of code that has
/// changed. One is dropped once it names something that is gone, a label, or what it can no longer refer to.
void dropStaleNonSemantics(Module& module) {
    bool hasAny = false;
    for (const Id import : module.children(Id::Imports))
        hasAny |= instructionSetOfImport(module, import) == InstructionSet::NonSemantic;
    for (bool again = hasAny; std::exchange(again, false);) {
        IdSet earlier;
        const auto dropIfStale = [&](Id inst) {
            if (instructionSetOf(module, inst) != InstructionSet::NonSemantic) return;
            const bool isInFunction = module.op(module.parent(inst)) == OpLabel;
            const bool mayLookAhead = module.op(inst) == OpExtInstWithForwardRefsKHR;
            bool isStale = false;
            module.forEachArg(inst, [&](Id arg) {
                const Id home = module.parent(arg);
                const bool isLocal = module.op(home) == OpLabel || module.op(home) == OpFunction;
                const bool comesLater = home == Id::Trailer || (home == Id::Functions && !earlier.contains(arg));
                isStale |= !module.isAlive(arg) || module.op(arg) == OpLabel ||
                           (isInFunction ? comesLater && !mayLookAhead : isLocal);
            });
            if (isStale) module.erase(inst);
            again |= isStale;
        };
        for (const Id inst : module.children(Id::Globals)) dropIfStale(inst);
        for (const Id function : module.children(Id::Functions)) {
            earlier.insert(function);
            module.forEachInstruction(function, dropIfStale);
        }
        for (const Id inst : module.children(Id::Trailer)) dropIfStale(inst);
    }
}

/// Debug information may describe a variable or a function, but doesn't keep it.
void forgetErasedOperands(Module& module) {
    dropStaleNonSemantics(module);
    for (const Id section : {Id::Globals, Id::Trailer}) {
        for (const Id inst : module.children(section)) {
            const view::ExtInst description{module, inst};
            if (!description) continue;
            for (uint32_t i = view::ExtInst::argumentsAt; i < module.count(inst); ++i) {
                if (!module.isIdAt(inst, i) || module.isAlive(module.arg(inst, i))) continue;
                const Id none = module.intern(OpExtInst, description.type(), {description.set(), DebugOp::InfoNone});
                module.setOperand(inst, i, none);
            }
        }
    }
}

bool isBoundByApplication(const Module& module, Id variable) {
    const VariableRole role = roleOfVariable(module, variable);
    return role == VariableRole::Descriptor || role == VariableRole::PushConstants;
}

/// Merely declaring such an input makes a fragment shader run once per sample, or a geometry shader pass it on.
bool actsWithoutLoad(const Module& module, Id input) {
    for (const Id holder : {input, innermostPointee(module, input)})
        for (Id link = module[holder].decorations; link != Id::None; link = module[link].decorations)
            if (decorationKind(module, link) == spv::Decoration::Sample ||
                decorationKind(module, link) == spv::Decoration::PassthroughNV)
                return true;
    const auto builtIn = decorationValue(module, input, spv::Decoration::BuiltIn);
    return builtIn == static_cast<uint32_t>(spv::BuiltIn::SampleId) ||
           builtIn == static_cast<uint32_t>(spv::BuiltIn::SamplePosition);
}

/// NVIDIA's ray tracing instructions name these by their Location, and not by their id.
bool isNamedByLocation(const Module& module, Id variable) {
    const StorageClass storage = storageClassOf(module, variable);
    return (storage == StorageClass::RayPayloadKHR || storage == StorageClass::IncomingRayPayloadKHR ||
            storage == StorageClass::CallableDataKHR || storage == StorageClass::IncomingCallableDataKHR) &&
           hasDecoration(module, variable, spv::Decoration::Location);
}

class DeadGlobalRemover {
public:
    DeadGlobalRemover(Module& target, Preserved kept) : module(target), preserved(kept), live(target.size()) {}

    void run() {
        for (const Id function : module.children(Id::Functions)) markUsesOf(function);
        const CallGraph graph(module);
        for (const Id entryPoint : module.children(Id::EntryPoints)) updateInterface(entryPoint, graph);
        for (const Id section : {Id::EntryPoints, Id::ExecutionModes, Id::Trailer})
            for (const Id inst : module.children(section)) pending.push_back(inst);
        for (const Id global : module.children(Id::Globals))
            if (isRoot(global)) mark(global);
        while (!pending.empty()) {
            const Id inst = pending.back();
            pending.pop_back();
            markOperands(inst);
        }
        for (const Id global : module.children(Id::Globals)) {
            const view::ForwardPointer forward{module, global};
            if (!live.contains(forward ? forward.pointerType() : global)) module.erase(global);
        }
        forgetErasedOperands(module);
        for (const Id description : descriptions) {
            bool describesNothing = false;
            module.forEachArg(description, [&](Id arg) { describesNothing |= !module.isAlive(arg); });
            if (describesNothing) module.erase(description);
        }
    }

private:
    void mark(Id id) {
        if (module.isGlobal(id) && live.insert(id)) pending.push_back(id);
    }

    Id initializerOf(Id variable) const { return view::Variable{module, variable}.initializer(); }

    void markOperands(Id inst) {
        const bool describes = isDebugInfo(module, inst);
        forEachReference(module, inst, [&](Id arg) {
            if (!module.isGlobal(arg)) return;
            if (isVariable(module.op(arg))) {
                if (describes) return;
                // A pointer's initializer may be another variable.
                for (Id used = arg; usedVariables != nullptr && isVariable(module.op(used)); used = initializerOf(used))
                    usedVariables->push_back(used);
            }
            mark(arg);
        });
    }

    void markUsesOf(Id function) {
        variablesIndex[function] = static_cast<uint32_t>(variables.size());
        usedVariables = &variables.emplace_back();
        markOperands(function);
        for (const Id parameter : module.parameters(function)) markOperands(parameter);
        module.forEachInstruction(function, [&](Id inst) {
            markOperands(inst);
            if (isDebugInfo(module, inst)) descriptions.push_back(inst);
            if (module[inst].origin != 0) markLocation(module.origin(inst));
            for (Id call = module[inst].inlinedAt; call != Id::None && live.insert(call); call = module[call].inlinedAt)
                markLocation(module.origin(call));
        });
        usedVariables = nullptr;
    }

    /// Debug lines and scopes are outside the blocks until they are written, but their constants must stay.
    void markLocation(const Origin& origin) {
        if (origin.debugLine != Id::None && live.insert(origin.debugLine)) pending.push_back(origin.debugLine);
    }

    bool staysListed(Id variable) const {
        const StorageClass storage = storageClassOf(module, variable);
        // Workgroup blocks overlay each other, so the initializer of one clears the others too.
        if (storage == StorageClass::Workgroup) return initializerOf(variable) != Id::None;
        if (storage == StorageClass::Private) return false;
        if (storage == StorageClass::Output) return preserved.outputs;
        if (storage == StorageClass::Input) return preserved.interface || actsWithoutLoad(module, variable);
        if (storage == StorageClass::HitAttributeKHR) return preserved.interface;
        const bool isBound = storage == StorageClass::ShaderRecordBufferKHR || isBoundByApplication(module, variable);
        return !isBound || preserved.interface || preserved.bindings;
    }

    void updateInterface(Id entryPoint, const CallGraph& graph) {
        const Id function = entryFunction(module, entryPoint);
        std::vector<Id> used;
        for (const Id reached : graph.reachedFrom({&function, 1}))
            for (const Id variable : variables[variablesIndex[reached]])
                if (std::exchange(usedBy[variable], entryPoint) != entryPoint) used.push_back(variable);
        std::vector<Operand> operands = module.copyOperands(entryPoint);
        const uint32_t start = interfaceStart(module, entryPoint);
        operands.resize(start);
        const auto list = [&](Id variable) {
            const StorageClass storage = storageClassOf(module, variable);
            const bool belongs =
                module.version >= 0x10400 || storage == StorageClass::Input || storage == StorageClass::Output;
            if (belongs && std::exchange(listedBy[variable], entryPoint) != entryPoint) operands.emplace_back(variable);
        };
        for (uint32_t i = start; i < module.count(entryPoint); ++i) {
            const Id variable = module.arg(entryPoint, i);
            if (module.isAlive(variable) && (usedBy[variable] == entryPoint || staysListed(variable))) list(variable);
        }
        for (const Id variable : used) list(variable);
        module.setOperands(entryPoint, operands);
    }

    bool isRoot(Id global) const {
        const Op op = module.op(global);
        if (isVariable(op))
            return isExported(module, global) || isNamedByLocation(module, global) ||
                   (preserved.bindings && isBoundByApplication(module, global));
        if (op == OpUndef || has(factsOf(op), Fact::Type)) return false;
        if (!has(factsOf(op), Fact::Constant | Fact::SpecConstant)) return true;
        return hasDecoration(module, global, spv::Decoration::BuiltIn) ||
               (preserved.specConstants && hasDecoration(module, global, spv::Decoration::SpecId));
    }

    Module& module;
    Preserved preserved;
    IdSet live;
    std::vector<Id> pending;
    std::vector<Id> descriptions;
    std::vector<std::vector<Id>> variables; ///< The global ones that each function mentions.
    std::vector<Id>* usedVariables = nullptr;
    IdMap<uint32_t> variablesIndex;
    IdMap<Id> usedBy;
    IdMap<Id> listedBy;
};

} // namespace

void removeDeadFunctions(Module& module) {
    std::vector<Id> roots = rootFunctions(module);
    for (const Id section : {Id::Globals, Id::Trailer}) {
        for (const Id inst : module.children(section)) {
            if (!isExtended(module.op(inst)) || isDebugInfo(module, inst)) continue;
            module.forEachArg(inst, [&](Id arg) {
                if (module.op(arg) == OpFunction) roots.push_back(arg);
            });
        }
    }
    IdSet reached;
    for (const Id function : CallGraph(module).reachedFrom(roots)) reached.insert(function);
    for (const Id function : module.children(Id::Functions))
        if (!reached.contains(function)) module.erase(function);
    forgetErasedOperands(module);
}

void removeDeadGlobals(Module& module, Preserved preserved) {
    if (module.next(module.first(Id::Functions)) != Id::None) removeDeadFunctions(module);
    DeadGlobalRemover(module, preserved).run();
}

} // namespace muster
