#include "passes/transform/debug/strip_debug_info.hpp"

#include "ir/facts.hpp"

namespace muster {

void stripDebugInfo(Module& module) {
    for (uint32_t index = indexOf(Id::FirstInstruction); index < module.size(); ++index) {
        const auto inst = static_cast<Id>(index);
        module[inst].names = Id::None;
        // The table of sites of an instrumented module.
        if (module.op(inst) == OpSourceExtension && module.string(inst, 0).starts_with("muster.")) continue;
        if (module.parent(inst) == Id::Sources || module.parent(inst) == Id::Processes || isDebugInfo(module, inst))
            module.erase(inst);
    }
    for (Origin& origin : module.origins) origin.line = origin.debugLine = origin.debugScope = Id::None;

    bool hasNonSemantic = false;
    for (const Id import : module.children(Id::Imports)) {
        if (isDebugInfoImport(module, import))
            module.erase(import);
        else
            hasNonSemantic = hasNonSemantic || instructionSetOfImport(module, import) == InstructionSet::NonSemantic;
    }
    for (const Id extension : module.children(Id::Extensions)) {
        const std::string name = module.string(extension, 0);
        if (!hasNonSemantic && (name == "SPV_KHR_non_semantic_info" || name == "SPV_KHR_relaxed_extended_instruction"))
            module.erase(extension);
    }
}

void forgetDescriptionsOf(Module& module, const IdSet& ids) {
    constexpr uint32_t subjectOperand = 9;
    for (const Id global : module.children(Id::Globals)) {
        if (!isDebug(module, global, DebugOp::GlobalVariable) || module.count(global) <= subjectOperand) continue;
        const Id subject = module.arg(global, subjectOperand);
        if (has(factsOf(module.op(subject)), Fact::SpecConstant) && ids.contains(subject)) module.erase(global);
    }
}

} // namespace muster
