#include "passes/transform/stage/leftovers.hpp"

#include "ir/decorations.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

class LeftoverDropper {
public:
    LeftoverDropper(Module& target, const EarlierUsage& earlier, Preserved kept)
        : module(target), graph(target), modes(target), before(earlier), preserved(kept) {}

    void run() {
        const Usage anywhere(module, graph.reachedFrom(rootFunctions(module)));
        for (const Id entryPoint : module.children(Id::EntryPoints)) {
            const Id function = entryFunction(module, entryPoint);
            const Usage now(module, graph.reachedFrom({&function, 1}));
            dropVariables(entryPoint, now, anywhere);
            findUnneededModes(function, before.byEntryPoint.get(entryPoint), now.modes);
        }
        for (const Id mode : unneededModes) module.erase(mode);
        for (const Id global : module.children(Id::Globals))
            if (isVariable(module.op(global)))
                module.forEachArg(global, [&](Id initializer) { listed.insert(initializer); });
        for (const Id global : module.children(Id::Globals)) {
            if (before.variables.contains(global) && !anywhere.variables.contains(global) && !listed.contains(global) &&
                !isPreservedBinding(global))
                module.erase(global);
        }
    }

private:
    bool isPreservedBinding(Id variable) const {
        return preserved.bindings && hasDecoration(module, variable, spv::Decoration::Binding);
    }

    bool staysUnused(Id entryPoint, Id variable, bool isUsedElsewhere) const {
        if ((stagesOfVariable(module, variable) & stageBitOf(module, modes, entryPoint)) == 0) return false;
        if (!before.variables.contains(variable) || isPreservedBinding(variable)) return true;
        const bool feedsNextStage = storageClassOf(module, variable) == spv::StorageClass::Output &&
                                    stageOfEntry(module, entryPoint) != Stage::Fragment;
        return !isUsedElsewhere && (feedsNextStage || preserved.interface);
    }

    void dropVariables(Id entryPoint, const Usage& now, const Usage& anywhere) {
        std::vector<Operand> operands = module.copyOperands(entryPoint);
        operands.resize(interfaceStart(module, entryPoint));
        for (auto i = static_cast<uint32_t>(operands.size()); i < module.count(entryPoint); ++i) {
            const Id variable = module.arg(entryPoint, i);
            if (!now.variables.contains(variable) &&
                !staysUnused(entryPoint, variable, anywhere.variables.contains(variable)))
                continue;
            operands.emplace_back(variable);
            listed.insert(variable);
        }
        module.setOperands(entryPoint, operands);
    }

    void findUnneededModes(Id function, ModeUsage then, ModeUsage now) {
        for (const Id inst : modes.of(function)) {
            const auto mode = view::ExecutionMode{module, inst}.mode();
            const bool isDepthMode =
                mode == spv::ExecutionMode::DepthReplacing ||
                (mode >= spv::ExecutionMode::DepthGreater && mode <= spv::ExecutionMode::DepthUnchanged);
            if ((isDerivativeGroupMode(mode) && then.quads && !now.quads) ||
                (isInterlockMode(mode) && then.interlock && !now.interlock) ||
                (isDepthMode && then.depth && !now.depth))
                unneededModes.push_back(inst);
        }
    }

    Module& module;
    CallGraph graph;
    ExecutionModes modes;
    const EarlierUsage& before;
    Preserved preserved;
    IdSet listed;
    std::vector<Id> unneededModes;
};

} // namespace

Usage::Usage(const Module& module, std::span<const Id> functions) {
    for (const Id function : functions) {
        module.forEachInstruction(function, [&](Id inst) {
            const Op op = module.op(inst);
            if (isDebugInfo(module, inst)) return;
            modes.quads = modes.quads || has(factsOf(op), Fact::Derivative) ||
                          (has(factsOf(op), Fact::Subgroup) && nameOf(op).starts_with("OpGroupNonUniformQuad"));
            if (op == OpGroupNonUniformQuadAllKHR || op == OpGroupNonUniformQuadAnyKHR) quadVote = inst;
            modes.interlock = modes.interlock || op == OpBeginInvocationInterlockEXT;
            module.forEachArg(inst, [&](Id arg) {
                if (!isVariable(module.op(arg)) || !module.isGlobal(arg) || !variables.insert(arg)) return;
                modes.depth = modes.depth || builtInWithin(module, arg) == spv::BuiltIn::FragDepth;
                const spv::StorageClass storage = storageClassOf(module, arg);
                if (storage == spv::StorageClass::Output || storage == spv::StorageClass::TaskPayloadWorkgroupEXT)
                    outputs.push_back(arg);
                if (storage == spv::StorageClass::Input &&
                    module.op(scalarType(module, pointeeOf(module, arg))) == OpTypeInt)
                    integerInputs.push_back(arg);
            });
        });
    }
}

EarlierUsage::EarlierUsage(const Module& module, const CallGraph& graph)
    : variables(Usage(module, graph.calleesFirst()).variables) {
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const Id function = entryFunction(module, entryPoint);
        byEntryPoint[entryPoint] = Usage(module, graph.reachedFrom({&function, 1})).modes;
    }
}

void dropLeftovers(Module& module, const EarlierUsage& before, Preserved preserved) {
    LeftoverDropper(module, before, preserved).run();
}

} // namespace muster
