#include "passes/transform/debug/strip_non_semantic.hpp"

#include "ir/decorations.hpp"
#include "ir/facts.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace muster {
namespace {

bool isNonSemanticSet(InstructionSet set) {
    return set == InstructionSet::NonSemantic || set == InstructionSet::ShaderDebugInfo;
}

/// Returns whether a decoration with a string is left.
bool removeReflectionDecorations(Module& module, Id target) {
    using enum spv::Decoration;
    std::vector<Id> links;
    for (Id link = module[target].decorations; link != Id::None; link = module[link].decorations) links.push_back(link);
    const size_t removed = std::erase_if(links, [&](Id link) {
        const spv::Decoration kind = decorationKind(module, link);
        return kind == UserSemantic || kind == UserTypeGOOGLE || kind == CounterBuffer;
    });
    if (removed > 0) {
        module[target].decorations = Id::None;
        for (size_t i = links.size(); i-- > 0;)
            decorate(module, target, module.copyOperands(links[i]), module.op(links[i]));
    }
    return std::ranges::any_of(links, [&](Id link) {
        return module.op(link) == OpDecorateString || module.op(link) == OpMemberDecorateString;
    });
}

} // namespace

void stripNonSemantic(Module& module) {
    bool hasStringDecorations = false;
    for (uint32_t index = indexOf(Id::FirstInstruction); index < module.size(); ++index) {
        const auto inst = static_cast<Id>(index);
        if (!module.isAlive(inst)) continue;
        if (isNonSemanticSet(instructionSetOf(module, inst)))
            module.erase(inst);
        else if (module.parent(inst) != Id::None) // The links of a chain have no parent.
            hasStringDecorations |= removeReflectionDecorations(module, inst);
    }
    for (Origin& origin : module.origins)
        for (Id* debug : {&origin.debugLine, &origin.debugScope})
            if (!module.isAlive(*debug)) *debug = Id::None;
    for (const Id import : module.children(Id::Imports))
        if (isNonSemanticSet(instructionSetOfImport(module, import))) module.erase(import);
    for (const Id extension : module.children(Id::Extensions)) {
        const std::string name = view::Text{module, extension}.text();
        if (name == "SPV_KHR_non_semantic_info" || name == "SPV_KHR_relaxed_extended_instruction" ||
            name == "SPV_GOOGLE_hlsl_functionality1" || name == "SPV_GOOGLE_user_type" ||
            (name == "SPV_GOOGLE_decorate_string" && !hasStringDecorations))
            module.erase(extension);
    }
}

} // namespace muster
