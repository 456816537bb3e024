#include "passes/transform/link/linkage.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/debug/strip_debug_info.hpp"
#include "passes/transform/stage/markers.hpp"

namespace muster {
namespace {

// The front ends' names for what they add; see source/frontend/stubs.hpp and source/frontend/library.hpp.
constexpr std::string_view wrappedStubPrefix = "muster_stub_";
constexpr std::string_view initializerEntryName = "muster_initialize";
constexpr uint64_t initializerEntryWidth = 1021;

void setLinkage(Module& module, Id id, std::string_view name, spv::LinkageType type) {
    std::vector<Operand> operands{spv::Decoration::LinkageAttributes};
    appendString(operands, name);
    operands.emplace_back(type);
    removeDecoration(module, id, spv::Decoration::LinkageAttributes);
    decorate(module, id, operands);
}

std::string sourceName(const Module& module, Id function) {
    std::string name = nameOf(module, function);
    name = name.substr(0, name.find('('));
    if (const size_t at = name.find(wrappedStubPrefix); at != std::string::npos)
        name.erase(at, wrappedStubPrefix.size());
    return name;
}

void declareStub(Module& module, Id function, Id marker) {
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        if (entryFunction(module, entryPoint) == function)
            throw Refusal(RuleId::UnknownCallee,
                          "entry point '" + entryName(module, entryPoint) +
                              "' is marked as imported, or a stub was inlined into it",
                          "mark only the stub, and give muster the source, or SPIR-V that was built with -O0",
                          locate(module, marker));
    }
    const std::string name = sourceName(module, function);
    if (name.empty())
        throw Refusal(RuleId::UnknownCallee, "a stub has no name, so no library can serve it",
                      "link the shader before its names are stripped", locate(module, marker));
    for (const Id block : module.blocks(function)) module.erase(block);
    setName(module, function, name);
    setLinkage(module, function, name, spv::LinkageType::Import);
}

bool leavesUnwritten(const Module& module, Id function, Id parameter) {
    bool onlyLoaded = true;
    module.forEachInstruction(function, [&](Id inst) {
        if (module.op(inst) == OpLoad || isAccessChain(module.op(inst)) || isDebugInfo(module, inst)) return;
        module.forEachArg(inst, [&](Id arg) {
            onlyLoaded = onlyLoaded && !(isPointer(module, arg) && basePointer(module, arg) == parameter);
        });
    });
    return onlyLoaded;
}

/// A GLSL function may write to an `in` parameter, since glslang's callers pass a copy. Slang's callers pass the
/// struct or array itself, so the function has to make the copy.
void copyWrittenInputs(Module& module, Id function, std::span<const std::string> directions) {
    size_t position = 0;
    for (const Id parameter : module.parameters(function)) {
        if (directions[position++] != "in" || !isLogicalPointer(module, parameter)) continue;
        const Id type = pointeeOf(module, parameter);
        if ((module.op(type) != OpTypeStruct && module.op(type) != OpTypeArray) ||
            storageClassOf(module, parameter) != spv::StorageClass::Function ||
            leavesUnwritten(module, function, parameter))
            continue;
        const Id given = module.clone(parameter);
        module.insertBefore(parameter, given);
        const Id copy = addLocalVariable(module, function, type);
        module[copy].names = module[parameter].names;
        module.replace(parameter, copy);
        const Builder builder = Builder::before(module, startOfCode(module, function));
        builder.store(copy, builder.load(given));
    }
}

/// Slang keeps `WorkgroupSize()` in a nameless global, which the entry point sets.
void refuseWorkgroupSize(Module& module, Id initializer) {
    module.forEachInstruction(initializer, [&](Id inst) {
        const view::Store store{module, inst};
        if (!store || !module.isGlobal(store.pointer()) || !nameOf(module, store.pointer()).empty() ||
            constantBits(module, constantElement(module, store.value(), 0)) != initializerEntryWidth)
            return;
        throw Refusal(RuleId::UnsupportedInstruction,
                      "a library calls WorkgroupSize(), but has no workgroup size of its own",
                      "pass the size to the library's function as a parameter", {.file = inputPathOf(module, inst)});
    });
}

/// Makes the leading stores of constants into the variables' initializers. Returns whether any work is left.
bool hoistConstantInitializers(Module& module, Id function) {
    IdSet mentioned;
    const Effects effects(module);
    for (const Id inst : module.children(module.entryBlock(function))) {
        if (module.op(inst) == OpFunctionCall) break;
        if (isDebugInfo(module, inst)) continue;
        const view::Store store{module, inst};
        const Id variable = store ? store.pointer() : Id::None;
        if (module.isGlobal(variable) && storageClassOf(module, variable) == spv::StorageClass::Private &&
            !mentioned.contains(variable) &&
            has(factsOf(module.op(store.value())), Fact::Constant | Fact::SpecConstant)) {
            module.setOperands(variable, {spv::StorageClass::Private, store.value()});
            module.erase(inst);
        } else {
            module.forEachArg(inst, [&](Id arg) { mentioned.insert(arg); });
        }
    }
    bool hasWork = false;
    module.forEachInstruction(function, [&](Id inst) { hasWork = hasWork || effects.hasSideEffects(inst); });
    return hasWork;
}

void exportFunctions(Module& module, std::span<const Id> functions) {
    // Slang has chosen its exports, under mangled names. In GLSL every function is one.
    const bool chosen =
        std::any_of(functions.begin(), functions.end(), [&](Id each) { return isExported(module, each); });
    for (const Id function : functions) {
        if (module.entryBlock(function) == Id::None) continue;
        const std::string name = sourceName(module, function);
        const bool isGenerated = name.empty() || name == "main" || name.starts_with("muster_") ||
                                 name.find(".muster_") != std::string::npos || name.find('$') != std::string::npos;
        if (isGenerated)
            removeDecoration(module, function, spv::Decoration::LinkageAttributes);
        else if (!chosen || isExported(module, function))
            setLinkage(module, function, name, spv::LinkageType::Export);
    }
}

} // namespace

bool isImported(const Module& module, Id id) {
    return hasDecoration(module, id, spv::Decoration::LinkageAttributes) && !isExported(module, id);
}

std::string linkageName(const Module& module, Id id) {
    return view::Decoration{module, findDecoration(module, id, spv::Decoration::LinkageAttributes)}.text();
}

Id startOfCode(const Module& module, Id function) {
    Id start = module.first(module.entryBlock(function));
    for (const Id inst : module.children(module.entryBlock(function))) {
        if (isVariable(module.op(inst)))
            start = module.next(inst);
        else if (!isDebugInfo(module, inst))
            break;
    }
    return start;
}

void declareStubs(Module& module) {
    const std::vector<Id> markers = globalsMadeFrom(module, findMarkers(module, Marker::Imported));
    if (markers.empty()) return;
    IdSet marks;
    for (const Id marker : markers) marks.insert(marker);
    for (const Id function : module.children(Id::Functions))
        if (const Id marker = findMention(module, function, marks); marker != Id::None)
            declareStub(module, function, marker);
    forgetDescriptionsOf(module, marks);
    for (const Id marker : markers) module.erase(marker);
}

void prepareLibraries(Module& module, std::span<const LinkInput> inputs, const Declarations& declarations) {
    const auto isLibrary = [&](Id inst) { return inputs[inputOf(module, inst)].role != LinkInput::Role::Shader; };
    std::vector<std::vector<Id>> functions(inputs.size());
    for (const Id function : module.children(Id::Functions)) {
        if (!isLibrary(function) || !inputs[inputOf(module, function)].fromSource) continue;
        functions[inputOf(module, function)].push_back(function);
        copyWrittenInputs(module, function, declarations.directionsOf(function));
    }
    for (const std::vector<Id>& ofOneInput : functions) exportFunctions(module, ofOneInput);

    for (const Id mode : module.children(Id::ExecutionModes))
        if (isLibrary(view::ExecutionMode{module, mode}.function())) module.erase(mode);
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        if (!isLibrary(entryPoint)) continue;
        const Id function = entryFunction(module, entryPoint);
        if (inputs[inputOf(module, entryPoint)].fromSource) {
            removeDecoration(module, function, spv::Decoration::LinkageAttributes);
            const bool initializes = entryName(module, entryPoint) == initializerEntryName ||
                                     nameOf(module, function) == initializerEntryName;
            if (initializes) refuseWorkgroupSize(module, function);
            if (initializes && hoistConstantInitializers(module, function))
                setLinkage(module, function, initializerName, spv::LinkageType::Export);
        }
        module.erase(entryPoint);
    }
    for (const Id global : module.children(Id::Globals))
        if (isDebug(module, global, DebugOp::EntryPoint) && isLibrary(global)) module.erase(global);
}

} // namespace muster
