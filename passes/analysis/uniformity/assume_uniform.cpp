#include "passes/analysis/uniformity/assume_uniform.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/transform/fold/spec_constants.hpp"
#include "passes/transform/stage/markers.hpp"

namespace muster {

Id assertedValue(const Module& module, Id inst) {
    if (module.op(inst) != OpSelect) return Id::None;
    const Id condition = module.arg(inst, 0);
    const bool isVector =
        module.op(condition) == OpCompositeConstruct || module.op(condition) == OpSpecConstantComposite;
    const Id marker = isVector ? module.arg(condition, 0) : condition;
    if (module.op(marker) != OpSpecConstantFalse ||
        decorationValue(module, marker, spv::Decoration::SpecId) != static_cast<uint32_t>(Marker::AssumeUniform))
        return Id::None;
    for (uint32_t i = 1; isVector && i < module.count(condition); ++i)
        if (module.arg(condition, i) != marker) return Id::None;
    return module.arg(inst, 2);
}

void removeUniformAssertions(Module& module) {
    const std::vector<Id> markers = findMarkers(module, Marker::AssumeUniform);
    if (markers.empty()) return;
    std::vector<Id> vectors;
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            const Id value = assertedValue(module, inst);
            if (value == Id::None) return;
            if (module.op(module.arg(inst, 0)) == OpCompositeConstruct) vectors.push_back(module.arg(inst, 0));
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
