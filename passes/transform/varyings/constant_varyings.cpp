#include "passes/transform/varyings/link_stages.hpp"

#include "ir/type_names.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/varyings/ownership.hpp"

#include <span>
#include <vector>

namespace muster {
namespace {

using analysis::VaryingAccess;
using analysis::VaryingPiece;
using analysis::VaryingWord;

/// The part of a value at a path, if the value is a constant or was put together from its parts; else None.
Id partAlong(const Module& module, Id value, std::span<const uint32_t> path) {
    for (const uint32_t index : path) {
        const bool listsParts = module.op(value) == OpConstantComposite || module.op(value) == OpCompositeConstruct;
        if (module.op(value) == OpConstantNull) break;
        if (!listsParts || module.count(value) != elementCount(module, module.type(value))) return Id::None;
        value = module.arg(value, index);
    }
    return value;
}

class ConstantFinder {
public:
    explicit ConstantFinder(const Module& source) : module(source) {}

    /// `value` is None if it is unknown.
    void noteWrite(const VaryingAccess& access, Id value) {
        for (const VaryingPiece& piece : access.pieces) {
            const std::string type = describeType(module, scalarType(module, piece.type));
            for (uint32_t component = 0; component < piece.components; ++component) {
                if (access.component && component != *access.component) continue;
                std::vector<uint32_t> rest(piece.path.begin() + std::ptrdiff_t(access.depth.value_or(0)),
                                           piece.path.end());
                if (piece.components > 1 && !access.component) rest.push_back(component);
                const Id part = access.depth ? partAlong(module, value, rest) : Id::None;
                const auto bits =
                    module.op(part) == OpConstantNull ? std::optional<uint64_t>(0) : constantBits(module, part);
                const VaryingWord word = piece.word(component * piece.wordsPerComponent);
                const ConstantComponent constant{type, bits.value_or(0)};
                if (!bits || constants.try_emplace(word, constant).first->second != constant) varying.insert(word);
            }
        }
    }

    ConstantOutputs result() const {
        ConstantOutputs found = constants;
        for (const VaryingWord word : varying) found.erase(word);
        return found;
    }

private:
    const Module& module;
    ConstantOutputs constants;
    std::set<VaryingWord> varying;
};

/// None unless every component that the load takes is known.
Id constantLoadedBy(Module& module, const VaryingAccess& load, const ConstantOutputs& constants) {
    if (load.pieces.size() != 1 || load.depth != load.pieces.front().path.size()) return Id::None;
    const VaryingPiece& piece = load.pieces.front();
    const Id scalar = scalarType(module, piece.type);
    if (!canFormConstant(module, scalar)) return Id::None;
    std::vector<Operand> parts;
    Id last = Id::None;
    for (uint32_t component = 0; component < piece.components; ++component) {
        if (load.component && component != *load.component) continue;
        const auto known = constants.find(piece.word(component * piece.wordsPerComponent));
        if (known == constants.end() || known->second.type != describeType(module, scalar)) return Id::None;
        last = makeConstant(module, scalar, known->second.bits);
        parts.emplace_back(last);
    }
    return parts.size() == 1 ? last : module.intern(OpConstantComposite, piece.type, parts);
}

} // namespace

ConstantOutputs findConstantOutputs(const Module& module, Id entryPoint) {
    const analysis::Varyings outputs(module, entryPoint, VariableRole::Output);
    ConstantFinder finder(module);
    for (const VaryingAccess& access : outputs.accesses) {
        const view::Store store{module, access.inst};
        if (module.op(access.inst) != OpLoad) finder.noteWrite(access, store ? store.value() : Id::None);
    }
    // An initializer is rare, and counts as a value that isn't known.
    for (const VaryingPiece& piece : outputs.pieces)
        if (view::Variable{module, piece.variable}.initializer() != Id::None)
            finder.noteWrite({.pieces = {&piece, 1}}, Id::None);
    return finder.result();
}

bool adoptConstantInputs(Module& module, Id entryPoint, const ConstantOutputs& constants) {
    const analysis::Varyings inputs(module, entryPoint, VariableRole::Input);
    bool changed = false;
    for (const VaryingAccess& access : inputs.accesses) {
        if (module.op(access.inst) != OpLoad || isListedElsewhere(module, entryPoint, access.variable)) continue;
        const Id constant = constantLoadedBy(module, access, constants);
        if (constant == Id::None) continue;
        module.replace(access.inst, constant);
        changed = true;
    }
    return changed;
}

} // namespace muster
