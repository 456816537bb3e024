#include "passes/check/graphics/check_graphics.hpp"

#include "ir/call_graph.hpp"
#include "passes/check/graphics/derivatives.hpp"
#include "passes/check/graphics/descriptors.hpp"
#include "passes/check/graphics/unset_locals.hpp"
#include "passes/check/graphics/warnings.hpp"

#include <cstdint>

namespace muster {

static std::vector<Diagnostic> warnAboutEntryPoints(const Module& module) {
    const analysis::SizeDeclarations declared(module);
    graphics::Warnings warnings(module);
    uint32_t position = 0;
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const Id function = entryFunction(module, entryPoint);
        const Cfg cfg(module, function);
        const analysis::Workgroup workgroup(module, entryPoint, declared);
        warnings.startEntryPoint(position++);
        graphics::checkDerivatives(module, cfg, workgroup, graphics::quadLayoutOf(module, function, declared.modes),
                                   warnings);
        graphics::checkDescriptorChoices(module, cfg, workgroup, warnings);
        graphics::checkUnsetLocals(module, cfg, warnings);
    }
    return warnings.take();
}

std::vector<Diagnostic> checkGraphics(const Module& module, const Assumptions& stated, const Specializer& specialize) {
    std::vector<Diagnostic> warnings = warnAboutEntryPoints(module);
    // Stated constants may turn off the code that is at fault. Most modules have no warning, and need no copy.
    if (warnings.empty() || stated.specValues.empty()) return warnings;
    return warnAboutEntryPoints(specialize(module, {.specValues = stated.specValues}));
}

} // namespace muster
