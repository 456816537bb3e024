#include "passes/transform/stage/call_constants.hpp"

#include "ir/builder.hpp"
#include "ir/effects.hpp"
#include "ir/views.hpp"

namespace muster {
namespace {

bool isOnlyLoaded(const Module& module, Id function, Id pointer) {
    bool onlyLoaded = true;
    module.forEachInstruction(function, [&](Id inst) {
        if ((module.op(inst) == OpLoad && module.count(inst) == 1) || isDebugInfo(module, inst)) return;
        module.forEachArg(inst, [&](Id arg) { onlyLoaded = onlyLoaded && arg != pointer; });
    });
    return onlyLoaded;
}

/// So nothing can write it during the call.
bool passesLocalOnce(const Module& module, Id call, uint32_t position) {
    const Id argument = module.arg(call, position);
    if (module.op(argument) != OpVariable || module.isGlobal(argument)) return false;
    for (uint32_t i = view::Call::argumentsAt; i < module.count(call); ++i)
        if (i != position && basePointer(module, module.arg(call, i)) == argument) return false;
    return true;
}

} // namespace

Id constantResultOf(const Module& module, Id function) {
    Id result = Id::None;
    for (const Id block : module.blocks(function)) {
        if (module.op(module.terminator(block)) != OpReturnValue) continue;
        const Id value = view::Return{module, module.terminator(block)}.value();
        if (!isConstant(module, value) || (result != Id::None && value != result)) return Id::None;
        result = value;
    }
    return result;
}

bool useConstantResults(Module& module, Id function, const IdMap<Id>& results) {
    const auto resultOf = [&](Id value) {
        const view::Call call{module, value};
        return call ? results.get(call.callee()) : Id::None;
    };
    bool changed = false;
    module.forEachInstruction(function, [&](Id inst) {
        for (uint32_t i = 0; i < module.count(inst); ++i) {
            if (!module.isIdAt(inst, i) || resultOf(module.arg(inst, i)) == Id::None) continue;
            module.setOperand(inst, i, resultOf(module.arg(inst, i)));
            changed = changed || !isDebugInfo(module, inst);
        }
    });
    return changed;
}

void passByValue(Module& module, Id function, std::span<const Id> sites) {
    std::vector<Operand> signature = module.copyOperands(view::Function{module, function}.functionType());
    uint32_t position = 0;
    for (const Id parameter : module.parameters(function)) {
        ++position;
        const auto passesLocal = [&](Id call) { return passesLocalOnce(module, call, position); };
        if (bitWidth(module, pointeeOf(module, parameter)) == 0 ||
            !std::all_of(sites.begin(), sites.end(), passesLocal) || !isOnlyLoaded(module, function, parameter))
            continue;
        signature[position] = module[parameter].type = pointeeOf(module, parameter);
        module[parameter].decorations = Id::None;
        module.forEachInstruction(function, [&](Id inst) {
            if (const view::Load load{module, inst}; load && load.pointer() == parameter)
                module.replace(inst, parameter);
        });
        for (const Id call : sites)
            module.setOperand(call, position, Builder::before(module, call).load(module.arg(call, position)));
    }
    module.setOperand(function, view::Function::functionTypeAt, module.intern(OpTypeFunction, Id::None, signature));
}

bool useConstantArguments(Module& module, Id function, std::span<const Id> sites) {
    bool changed = false;
    uint32_t position = 0;
    for (const Id parameter : module.parameters(function)) {
        ++position;
        Id value = Id::None;
        bool agreed = true;
        for (const Id call : sites) {
            if (!module.isAlive(call)) continue;
            agreed = agreed && (value == Id::None || value == module.arg(call, position));
            value = module.arg(call, position);
        }
        if (!agreed || value == Id::None || !isConstant(module, value)) continue;
        module.insertBefore(parameter, module.clone(parameter));
        module.replace(parameter, value);
        changed = true;
    }
    return changed;
}

} // namespace muster
