#include "ir/decorations.hpp"

#include "ir/views.hpp"

namespace muster {

Id findDecoration(const Module& module, Id target, spv::Decoration kind) {
    for (Id link = module[target].decorations; link != Id::None; link = module[link].decorations)
        if (!isMemberDecoration(module.op(link)) && decorationKind(module, link) == kind) return link;
    return Id::None;
}

Id findMemberDecoration(const Module& module, Id structType, uint32_t member, spv::Decoration kind) {
    for (Id link = module[structType].decorations; link != Id::None; link = module[link].decorations) {
        const view::Decoration decoration{module, link};
        if (decoration.isOfMember() && decoration.member() == member && decoration.kind() == kind) return link;
    }
    return Id::None;
}

std::optional<uint32_t> decorationValue(const Module& module, Id target, spv::Decoration kind) {
    const view::Decoration decoration{module, findDecoration(module, target, kind)};
    if (!decoration || decoration.parameterCount() == 0) return std::nullopt;
    return decoration.value();
}

void decorate(Module& module, Id target, Operands operands, Op op) {
    const Id chain = module.intern(op, Id::None, operands, module[target].decorations);
    module[target].decorations = chain;
}

void ensureDecoration(Module& module, Id target, spv::Decoration kind) {
    if (!hasDecoration(module, target, kind)) decorate(module, target, {kind});
}

void removeDecoration(Module& module, Id target, spv::Decoration kind) {
    if (!hasDecoration(module, target, kind)) return;
    std::vector<Id> kept;
    for (Id link = module[target].decorations; link != Id::None; link = module[link].decorations)
        if (isMemberDecoration(module.op(link)) || decorationKind(module, link) != kind) kept.push_back(link);
    module[target].decorations = Id::None;
    for (size_t i = kept.size(); i-- > 0;) decorate(module, target, module.operands(kept[i]), module.op(kept[i]));
}

std::string nameOf(const Module& module, Id id) {
    for (Id link = module[id].names; link != Id::None; link = module[link].names)
        if (module.op(link) != OpMemberName) return module.string(link, 0);
    return {};
}

std::string memberName(const Module& module, Id structType, uint32_t member) {
    for (Id link = module[structType].names; link != Id::None; link = module[link].names)
        if (module.op(link) == OpMemberName && module.literal(link, 0) == member) return module.string(link, 1);
    return {};
}

void setName(Module& module, Id id, std::string_view name) {
    std::vector<Operand> operands;
    appendString(operands, name);
    Id chain = module.create(OpName, Id::None, operands);
    for (Id link = module[id].names; link != Id::None; link = module[link].names) {
        if (module.op(link) != OpMemberName) continue;
        const Id copy = module.clone(link);
        module[copy].names = chain;
        chain = copy;
    }
    module[id].names = chain;
}

} // namespace muster
