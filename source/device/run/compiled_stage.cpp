#include "device/run/compiled_stage.hpp"

#include "ir/decorations.hpp"
#include "ir/markers.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace muster::device {
namespace {

std::shared_ptr<const Module> readStage(const Words& words, const std::string& path) {
    auto module = std::make_shared<Module>();
    readModule(*module, words, {path});
    return module;
}

SpecConstantValues valuesOf(const Module& module, const AttachedShader& attached) {
    std::map<uint32_t, uint64_t> chosen;
    for (const Specialization& each : attached.specializations) chosen[each.id] = each.pattern;
    return SpecConstantValues(module, chosen);
}

} // namespace

CompiledStage::CompiledStage(Words spirv, const std::string& path, const AttachedShader& attached)
    : words(std::move(spirv)), module(readStage(words, path)),
      // The six stages that scripts can run are in the same order in both enums.
      model(static_cast<spv::ExecutionModel>(std::countr_zero(static_cast<uint32_t>(attached.stage)))),
      entryPoint(findEntryPoint(*module, model, attached.entry)), values(valuesOf(*module, attached)),
      layout(*module, Layout::Rules::Explicit, values) {
    if (entryPoint == Id::None) return;
    const CallGraph graph(*module);
    const Id root = entryFunction(*module, entryPoint);
    functions = graph.reachedFrom({&root, 1});
    variables = variablesOfEntryPoint(*module, graph, entryPoint);
    workgroupSize = values.workgroupSize(entryPoint);
}

uint32_t CompiledStage::modeValue(spv::ExecutionMode mode) const {
    for (const Id inst : module->children(Id::ExecutionModes)) {
        const view::ExecutionMode each{*module, inst};
        if (each.mode() == mode && each.function() == entryFunction(*module, entryPoint))
            return each.literalParameter(0);
    }
    return 0;
}

bool CompiledStage::usesSubgroups() const {
    bool found = std::ranges::any_of(variables, [](const InterfaceVariable& each) {
        using enum spv::BuiltIn;
        return (each.builtIn >= SubgroupSize && each.builtIn <= SubgroupLocalInvocationId) ||
               (each.builtIn >= SubgroupEqMask && each.builtIn <= SubgroupLtMask);
    });
    const auto isSubgroup = [&](Id scope) { return values(scope) == static_cast<uint64_t>(spv::Scope::Subgroup); };
    forEachInstruction([&](Id inst) {
        found |= view::SubgroupOp{*module, inst} || isCooperativeMatrixType(*module, module->type(inst));
        if (const view::Atomic atomic{*module, inst}) found |= isSubgroup(atomic.scope());
        if (const view::Barrier barrier{*module, inst})
            found |= isSubgroup(barrier.memoryScope()) || (barrier.isControl() && isSubgroup(barrier.executionScope()));
    });
    return found;
}

bool CompiledStage::usesMusterApi() const {
    for (const Id global : module->children(Id::Globals))
        if (const auto id = decorationValue(*module, global, spv::Decoration::SpecId); id && isMarker(*id)) return true;
    return false;
}

} // namespace muster::device
