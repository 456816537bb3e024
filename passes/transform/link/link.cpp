#include "passes/transform/link/link.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/link/adapt_call.hpp"
#include "passes/transform/link/check_calls.hpp"
#include "passes/transform/link/environments.hpp"
#include "passes/transform/link/library_modes.hpp"
#include "passes/transform/link/linkage.hpp"
#include "passes/transform/link/resolve_imports.hpp"
#include "passes/transform/link/resources.hpp"
#include "passes/transform/stage/leftovers.hpp"
#include "passes/transform/stage/markers.hpp"
#include "passes/transform/stage/trim_capabilities.hpp"

namespace muster {
namespace {

class Linker {
public:
    Linker(Module& target, std::span<const LinkInput> all) : module(target), inputs(all) {}

    void run(uint32_t maxVersion) {
        const std::vector<LibraryNote> notes = takeLibraryNotes(module);
        const Declarations declarations(module, notes);
        LibraryModes modes(module, inputs, notes);
        declareStubs(module);
        prepareLibraries(module, inputs, declarations);
        makesLibrary = module.first(Id::EntryPoints) == Id::None;
        mergeSpecConstants(module);
        std::vector<Id> roots = findRoots();
        const std::vector<Id> calls = resolveImports(module, declarations, roots, makesLibrary);
        keepOnly(roots);
        mergeEnvironments(module, inputs, maxVersion);
        if (inputs.size() > 1) mergeResources(module, inputs, declarations);
        for (const Id call : calls) adaptCall(module, call);
        declareLinkage();
        removeDeadGlobals(module, Preserved{});
        if (makesLibrary && inputs.front().role == LinkInput::Role::LibraryPart) trimCapabilities(module);
        modes.handOn();
        if (makesLibrary)
            for (const LibraryNote& note : declarations.notesToStore()) addLibraryNote(module, note);
    }

private:
    bool onlyServesImports(Id inst) const { return inputs[inputOf(module, inst)].role == LinkInput::Role::Library; }

    std::vector<Id> findRoots() const {
        std::vector<Id> roots;
        IdSet seen;
        for (const Id entryPoint : module.children(Id::EntryPoints))
            if (seen.insert(entryFunction(module, entryPoint))) roots.push_back(entryFunction(module, entryPoint));
        if (!makesLibrary) return roots;
        for (const Id function : module.children(Id::Functions))
            if (isExported(module, function) && !onlyServesImports(function)) roots.push_back(function);
        if (roots.empty() && inputs.front().role == LinkInput::Role::LibraryPart)
            throw Refusal(RuleId::Usage, "this library exports no function",
                          "define one that is neither generic nor a stub; in SPIR-V, give it Export linkage");
        return roots;
    }

    void keepOnly(std::span<const Id> roots) {
        IdSet isRoot;
        for (const Id root : roots) isRoot.insert(root);
        for (const Id function : module.children(Id::Functions))
            if (isExported(module, function) && !(makesLibrary && isRoot.contains(function)))
                removeDecoration(module, function, spv::Decoration::LinkageAttributes);
        removeDeadFunctions(module);

        for (const Id global : module.children(Id::Globals)) {
            if (!isVariable(module.op(global)) && !hasDecoration(module, global, spv::Decoration::SpecId)) continue;
            const bool isImport = isImported(module, global);
            if (!makesLibrary || onlyServesImports(global)) removeLinkageOf(global);
            if (isImport || onlyServesImports(global)) unwanted.push_back(global);
        }
        eraseUnreached();
    }

    void removeLinkageOf(Id variable) {
        if (isExported(module, variable)) removeDecoration(module, variable, spv::Decoration::LinkageAttributes);
    }

    /// Unlike a shader's own, a library's resources and constants are no part of the interface unless they are used.
    void eraseUnreached() {
        IdSet reached;
        std::vector<Id> pending;
        const auto visit = [&](Id inst) {
            if (isDebugInfo(module, inst)) return;
            forEachReference(module, inst, [&](Id id) {
                if (module.isGlobal(id) && reached.insert(id)) pending.push_back(id);
            });
        };
        for (const Id function : module.children(Id::Functions)) {
            visit(function);
            module.forEachInstruction(function, visit);
        }
        for (const Id global : module.children(Id::Globals))
            if (isVariable(module.op(global)) && !onlyServesImports(global)) visit(global);
        for (size_t i = 0; i < pending.size(); ++i) visit(pending[i]);
        for (const Id global : unwanted) {
            if (reached.contains(global)) continue;
            // What is made from a constant is dead too, and goes with the other dead globals.
            if (isVariable(module.op(global)))
                module.erase(global);
            else
                removeDecoration(module, global, spv::Decoration::SpecId);
        }
    }

    void declareLinkage() {
        if (makesLibrary) return addCapability(module, spv::Capability::Linkage);
        for (const Id inst : module.children(Id::Capabilities))
            if (view::Capability{module, inst}.capability() == spv::Capability::Linkage) module.erase(inst);
        for (const Id inst : module.children(Id::Extensions))
            if (view::Text{module, inst}.text() == "SPV_KHR_linkonce_odr") module.erase(inst);
    }

    Module& module;
    std::span<const LinkInput> inputs;
    bool makesLibrary = false;
    std::vector<Id> unwanted;
};

} // namespace

void linkInputs(Module& module, std::span<const LinkInput> inputs, uint32_t maxVersion) {
    refuseNewerMarkers(module);
    const bool standsAlone = inputs.size() == 1 && inputs.front().role == LinkInput::Role::Shader &&
                             module.version <= maxVersion && !hasCapability(module, spv::Capability::Linkage) &&
                             findMarkers(module, Marker::Imported).empty();
    if (!standsAlone) Linker(module, inputs).run(maxVersion);
    checkResults(module);
}

} // namespace muster
