#include "passes/transform/varyings/link_stages.hpp"

#include "ir/builder.hpp"
#include "ir/decorations.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/transform/varyings/ownership.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace muster {
namespace {

using analysis::VaryingAccess;
using analysis::VaryingPiece;
using analysis::VaryingWord;

bool isCaptured(const Module& module, Id variable) {
    const Id block = innermostPointee(module, variable);
    for (const Id holder : {variable, block})
        for (Id link = module[holder].decorations; link != Id::None; link = module[link].decorations)
            if (decorationKind(module, link) == spv::Decoration::Offset) return true;
    return false;
}

bool holdsAny(const std::set<VaryingWord>& set, const std::vector<VaryingWord>& words) {
    return std::ranges::any_of(words, [&](VaryingWord word) { return set.contains(word); });
}

class OutputDropper {
public:
    OutputDropper(Module& target, Id entry, const InputsInUse& nextStage)
        : module(target), entryPoint(entry), next(nextStage), outputs(target, entry, VariableRole::Output) {}

    bool run() {
        for (std::span<const VaryingPiece> rest = outputs.pieces; !rest.empty();) {
            const Id variable = rest.front().variable;
            const std::span<const VaryingPiece> pieces = outputs.piecesOf(variable);
            rest = rest.subspan(pieces.size());
            if (!isCaptured(module, variable) && !isListedElsewhere(module, entryPoint, variable))
                trim(variable, pieces);
        }
        return changed;
    }

private:
    /// A shader may read its own output. One that the next stage doesn't declare then becomes a local variable.
    void trim(Id variable, std::span<const VaryingPiece> pieces) {
        std::vector<VaryingAccess> accesses;
        std::set<VaryingWord> readBack;
        for (const VaryingAccess& access : outputs.accesses) {
            if (access.variable != variable) continue;
            accesses.push_back(access);
            if (module.op(access.inst) != OpStore)
                for (const VaryingWord word : access.words()) readBack.insert(word);
        }
        const bool mayGo = !holdsAny(next.declared, VaryingAccess{.pieces = pieces}.words());
        if (mayGo && !readBack.empty() && canBeLocal(pieces, accesses)) {
            unlist(variable);
            return makeLocal(variable);
        }
        for (const VaryingAccess& access : accesses) {
            const std::vector<VaryingWord> words = access.words();
            if (module.op(access.inst) != OpStore || holdsAny(next.read, words) || holdsAny(readBack, words)) continue;
            module.erase(access.inst);
            changed = true;
        }
        if (mayGo && readBack.empty()) unlist(variable);
    }

    bool canBeLocal(std::span<const VaryingPiece> pieces, const std::vector<VaryingAccess>& accesses) const {
        // In these two stages an invocation can read what another has written.
        const Stage stage = stageOfEntry(module, entryPoint);
        if (stage == Stage::TessellationControl || stage == Stage::Mesh) return false;
        const auto isPlain = [&](const VaryingAccess& access) {
            return (module.op(access.inst) == OpLoad || module.op(access.inst) == OpStore) &&
                   module.parent(module.parent(access.inst)) == entryFunction(module, entryPoint);
        };
        return std::ranges::all_of(accesses, isPlain) && std::ranges::all_of(pieces, [&](const VaryingPiece& piece) {
                   return canFormConstant(module, scalarType(module, piece.type));
               });
    }

    void makeLocal(Id variable) {
        const Id function = entryFunction(module, entryPoint);
        const Id local = addLocalVariable(module, function, pointeeOf(module, variable));
        if (const Id initializer = view::Variable{module, variable}.initializer(); initializer != Id::None)
            module.setOperands(local, {spv::StorageClass::Function, initializer});
        module.forEachInstruction(function, [&](Id inst) {
            if (isDebugInfo(module, inst)) return;
            for (uint32_t i = 0; i < module.count(inst); ++i)
                if (module.isIdAt(inst, i) && module.arg(inst, i) == variable) module.setOperand(inst, i, local);
            if (!isPointer(module, inst) || analysis::AccessPath(module, inst).base != local) return;
            const Id type = pointerType(module, spv::StorageClass::Function, pointeeOf(module, inst));
            module[inst].type = type;
        });
    }

    void unlist(Id variable) {
        std::vector<Operand> operands = module.copyOperands(entryPoint);
        std::erase(operands, Operand(variable));
        module.setOperands(entryPoint, operands);
        changed = true;
    }

    Module& module;
    Id entryPoint;
    const InputsInUse& next;
    analysis::Varyings outputs;
    bool changed = false;
};

} // namespace

std::optional<InputsInUse> findInputsInUse(const Module& module, Id entryPoint) {
    const analysis::Varyings inputs(module, entryPoint, VariableRole::Input);
    if (!inputs.isKnown) return std::nullopt;
    // Such a geometry shader hands on inputs that it never loads.
    if (hasCapability(module, spv::Capability::GeometryShaderPassthroughNV)) return std::nullopt;
    InputsInUse inUse;
    for (const VaryingWord word : VaryingAccess{.pieces = inputs.pieces}.words()) inUse.declared.insert(word);
    for (const VaryingAccess& access : inputs.accesses)
        for (const VaryingWord word : access.words()) inUse.read.insert(word);
    return inUse;
}

bool dropUnreadOutputs(Module& module, Id entryPoint, const InputsInUse& next) {
    return OutputDropper(module, entryPoint, next).run();
}

} // namespace muster
