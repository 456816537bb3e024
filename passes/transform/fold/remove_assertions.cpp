#include "passes/transform/fold/remove_assertions.hpp"

#include "ir/markers.hpp"
#include "ir/types.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"
#include "passes/transform/debug/strip_debug_info.hpp"
#include "passes/transform/fold/spec_constants.hpp"

namespace muster {

void removeUniformAssertions(Module& module) {
    const std::vector<Id> markers = findMarkers(module, Marker::AssumeUniform);
    if (markers.empty()) return;
    std::vector<Id> vectors;
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            const Id value = assertedValue(module, inst);
            if (value == Id::None) return;
            const Id condition = view::Select{module, inst}.condition();
            if (module.op(condition) == OpCompositeConstruct) vectors.push_back(condition);
            module.replace(inst, value);
        });
    }
    for (const Id vector : vectors)
        if (module.isAlive(vector)) module.replace(vector, makeConstant(module, module.type(vector), 0));
    IdSet marked;
    for (const Id marker : markers) marked.insert(marker);
    forgetDescriptionsOf(module, marked);
    for (const Id marker : markers) module.replace(marker, makeConstant(module, module.type(marker), 0));
    foldGlobals(module);
}

} // namespace muster
