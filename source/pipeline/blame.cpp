#include "pipeline/blame.hpp"

#include "diagnostics/refusal.hpp"
#include "diagnostics/stage_names.hpp"
#include "ir/decorations.hpp"
#include "ir/markers.hpp"
#include "ir/reader.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "ir/writer.hpp"
#include "passes/transform/fold/spec_constants.hpp"
#include "passes/transform/stage/workgroup_size.hpp"
#include "pipeline/flow_faults.hpp"
#include "pipeline/open_modules.hpp"
#include "pipeline/pass_list.hpp"
#include "pipeline/validation.hpp"

#include <vector>

namespace muster {
namespace {

/// The validator first sees a wrong length, size or scope when that is a plain constant.
std::optional<std::string> errorOnceFolded(Module& module, const std::string& targetEnv) {
    foldGlobals(module);
    settleLocalSizes(module);
    return validationError(writeModule(module), targetEnv);
}

void clearInterface(Module& module, view::EntryPoint entryPoint) {
    std::vector<Operand> operands = module.copyOperands(entryPoint.id);
    operands.resize(entryPoint.interfaceAt());
    module.setOperands(entryPoint.id, operands);
}

/// All functions stay, but no entry point reaches one. So the validator judges them by the rules that hold in every
/// stage, and doesn't object to code that a stage test would remove.
void detachEntryPoints(Module& module) {
    IdMap<Id> kernels;
    for (const Id inst : module.children(Id::EntryPoints)) {
        const view::EntryPoint entryPoint{module, inst};
        Id& kernel = kernels[entryPoint.function()];
        if (kernel == Id::None) kernel = addEmptyKernel(module);
        module.setOperand(inst, view::EntryPoint::functionAt, kernel);
        clearInterface(module, entryPoint);
    }
    for (const Id mode : module.children(Id::ExecutionModes))
        if (const Id kernel = kernels.get(view::ExecutionMode{module, mode}.function()); kernel != Id::None)
            module.setOperand(mode, view::ExecutionMode::functionAt, kernel);
}

std::optional<std::string> faultInStage(const Module& input, Stage stage, const std::string& targetEnv) {
    Module module = closedFor(stage, input);
    detachEntryPoints(module);
    if (auto error = errorOnceFolded(module, targetEnv)) return error;
    const std::vector<Id> markers = findMarkers(module, Marker::Stage);
    if (markers.empty() || stage == Stage::Unknown) return std::nullopt;
    for (const Id marker : markers)
        module.replace(marker, makeConstant(module, module.type(marker), static_cast<uint32_t>(stage)));
    if (const auto error = errorOnceFolded(module, targetEnv))
        throw Refusal(RuleId::InvalidSpirv,
                      "a constant that is computed from the stage is not valid in the " +
                          std::string(identifierOf(stage)) + " stage: " + *error,
                      "give that length, size or scope a valid value in each stage that uses it",
                      {.file = input.inputs.front().path});
    return std::nullopt;
}

/// What its entry points reach once the stage tests are gone.
std::optional<std::string> faultOnceSpecialized(Module open, const std::string& targetEnv) {
    closeForVulkan(open);
    // Without their marker, stubs are functions like any other.
    for (const Id marker : findMarkers(open, Marker::Imported)) removeDecoration(open, marker, spv::Decoration::SpecId);
    Module module;
    const LinkInput input =
        readLinkInput(module, writeModule(open), open.inputs.front(), LinkInput::Role::Shader, false);
    const Options options{.level = Level::O0, .targetEnv = targetEnv, .check = false};
    Result ignored;
    PassRunner runner(options, ignored);
    try {
        runPasses(module, {.sources = {}, .inputs = {&input, 1}, .options = options}, runner, ignored);
    } catch (const Refusal&) {
        return std::nullopt; // Its stage tests need a library's results, so it can't be closed alone.
    }
    return errorOnceFolded(module, targetEnv);
}

} // namespace

std::optional<std::string> faultOnceClosed(std::span<const uint32_t> words, const std::string& path,
                                           const std::set<Stage>& stages, const std::string& targetEnv) {
    Module module;
    readModule(module, words, {path});
    if (auto error = selectionWithoutMerge(module)) return error;
    if (!isOpen(module)) return errorOnceFolded(module, targetEnv);
    for (const Stage stage : stages)
        if (auto error = faultInStage(module, stage, targetEnv)) return error;
    if (module.first(Id::EntryPoints) == Id::None) return faultInStage(module, Stage::Unknown, targetEnv);
    return faultOnceSpecialized(module, targetEnv);
}

void refuseClashOfInputs(Module linked, const std::string& error, const std::string& targetEnv) {
    const auto isValid = [&] { return !validationError(writeModule(linked), targetEnv); };
    // The variables clash if the module is invalid without its code, and valid without them too.
    for (const Id function : linked.children(Id::Functions))
        for (const Id block : linked.blocks(function)) linked.erase(block);
    for (const Id section : {Id::Globals, Id::Trailer})
        for (const Id inst : linked.children(section))
            if (isExtended(linked.op(inst))) linked.erase(inst);
    closeForVulkan(linked);
    bool variablesClash = !isValid();
    for (const Id entryPoint : linked.children(Id::EntryPoints)) clearInterface(linked, {linked, entryPoint});
    for (const Id global : linked.children(Id::Globals))
        if (isVariable(linked.op(global))) linked.erase(global);
    variablesClash = variablesClash && isValid();

    throw Refusal(variablesClash ? RuleId::BindingClash : RuleId::IncompatibleInputs,
                  "the inputs don't fit in one module: " + error.substr(0, error.find('\n')),
                  variablesClash ? "declare those variables alike in each input, give them different locations, or use "
                                   "them in one input only"
                                 : "compile each input to its own module with --out-dir, or compile all for the same "
                                   "stage, memory model and extensions");
}

} // namespace muster
