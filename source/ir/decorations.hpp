// Decorations and names. An instruction's decorations are a chain of detached OpDecorate, OpMemberDecorate, …
// instructions without their target operand, linked through their own `decorations` field. Chains are interned and
// never change, so copying the field copies them all. Don't decorate an interned type or constant: intern another.
#pragma once

#include "ir/module.hpp"

#include <optional>

namespace muster {

inline bool isMemberDecoration(Op op) {
    return op == OpMemberDecorate || op == OpMemberDecorateString || op == OpMemberDecorateIdEXT;
}
inline spv::Decoration decorationKind(const Module& module, Id link) {
    return module.literal<spv::Decoration>(link, isMemberDecoration(module.op(link)) ? 1 : 0);
}

/// The link of that kind, whose parameters start at operand 1; or None.
Id findDecoration(const Module& module, Id target, spv::Decoration kind);
/// The same for a struct's member; the parameters start at operand 2.
Id findMemberDecoration(const Module& module, Id structType, uint32_t member, spv::Decoration kind);
inline bool hasDecoration(const Module& module, Id target, spv::Decoration kind) {
    return module[target].decorations != Id::None && findDecoration(module, target, kind) != Id::None;
}
/// The first parameter, as of Binding, SpecId or BuiltIn.
std::optional<uint32_t> decorationValue(const Module& module, Id target, spv::Decoration kind);

/// Calls `visit(Id)` for all that an instruction needs: its result type, its id operands and those of its decorations.
template <class Visit>
void forEachReference(const Module& module, Id inst, Visit&& visit) {
    if (module.type(inst) != Id::None) visit(module.type(inst));
    module.forEachArg(inst, visit);
    for (Id link = module[inst].decorations; link != Id::None; link = module[link].decorations)
        if (module.op(link) == OpDecorateId || module.op(link) == OpMemberDecorateIdEXT) module.forEachArg(link, visit);
}

/// Adds a link, such as `decorate(module, id, {spv::Decoration::Binding, 3u})`.
void decorate(Module& module, Id target, Operands operands, Op op = OpDecorate);
/// Adds a decoration without parameters, unless it is there.
void ensureDecoration(Module& module, Id target, spv::Decoration kind);
void removeDecoration(Module& module, Id target, spv::Decoration kind);

/// Its OpName or, failing that, its OpNameHint; else empty. Works on erased instructions too.
std::string nameOf(const Module& module, Id id);
std::string memberName(const Module& module, Id structType, uint32_t member);
void setName(Module& module, Id id, std::string_view name);

} // namespace muster
