#include "passes/transform/link/resources.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "passes/analysis/interface/interface.hpp"
#include "passes/transform/link/type_shapes.hpp"
#include "passes/transform/stage/describe.hpp"
#include "passes/transform/stage/leftovers.hpp"
#include "passes/transform/stage/markers.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace muster {
namespace {

using spv::Decoration;
using spv::StorageClass;

/// Where a variable is bound, in words; empty if nowhere.
std::string slotOf(const Module& module, Id variable) {
    const InterfaceVariable bound = classifyVariable(module, variable);
    switch (bound.role) {
    case VariableRole::PushConstants: return "the push constants";
    case VariableRole::IncomingRayPayload: return "the incoming ray payload";
    case VariableRole::IncomingCallableData: return "the incoming callable data";
    case VariableRole::HitAttributes: return "the hit attributes";
    case VariableRole::ShaderRecord: return "the shader record";
    case VariableRole::TaskPayload: return "the task payload";
    case VariableRole::Input:
    case VariableRole::Output: break;
    default: return bound.binding ? fmt::format("set {}, binding {}", bound.set, *bound.binding) : "";
    }
    const std::string_view direction = bound.role == VariableRole::Input ? "input" : "output";
    if (bound.builtIn) return fmt::format("{} {}", direction, nameOf(*bound.builtIn));
    if (!bound.location) return {};
    return fmt::format("{} location {}{}{}", direction, *bound.location,
                       bound.component != 0 ? fmt::format(", component {}", bound.component) : "",
                       bound.blendIndex != 0 ? ", index 1" : "");
}

/// What the source calls a resource. One without an instance name goes by its block, or by its only member.
std::vector<std::string> namesOf(const Module& module, Id variable, bool withBlock) {
    const Id block = innermostPointee(module, variable);
    std::vector<std::string> names{nameOf(module, variable)};
    if (withBlock) names.push_back(nameOf(module, block));
    if (withBlock && module.op(block) == OpTypeStruct && module.count(block) == 1)
        names.push_back(memberName(module, block, 0));
    std::erase(names, "");
    return names;
}

/// Of a block, and of the structs that it merely wraps; without those that a front end made up.
std::set<std::string> memberNamesOf(const Module& module, Id variable) {
    std::set<std::string> names;
    for (Id type = innermostPointee(module, variable); module.op(type) == OpTypeStruct;) {
        for (uint32_t i = 0; i < module.count(type); ++i) names.insert(memberName(module, type, i));
        type = module.count(type) == 1 ? elementType(module, type) : Id::None;
    }
    std::erase_if(names, [](const std::string& name) { return name.empty() || name.starts_with("__"); });
    return names;
}

/// A stripped module may mean anything. Equal names aren't enough for blocks: Slang calls one `globalParams`.
bool mayBeNamesakes(const Module& module, const Declarations& declarations, Id a, Id b) {
    if (!declarations.differenceInMemory(pointeeOf(module, a), pointeeOf(module, b)).empty()) return false;
    const auto some = memberNamesOf(module, a);
    const auto others = memberNamesOf(module, b);
    if (!std::includes(some.begin(), some.end(), others.begin(), others.end()) &&
        !std::includes(others.begin(), others.end(), some.begin(), some.end()))
        return false;
    const bool withBlock = nameOf(module, a).empty() || nameOf(module, b).empty();
    const auto left = namesOf(module, a, withBlock);
    const auto right = namesOf(module, b, withBlock);
    return left.empty() || right.empty() ||
           std::find_first_of(left.begin(), left.end(), right.begin(), right.end()) != left.end();
}

class InterfaceChecker {
public:
    InterfaceChecker(Module& target, std::span<const LinkInput> all)
        : module(target), inputs(all), graph(target), declarations(target),
          shapes(target, TypeShapes::Likeness::InMemory) {}

    void run() {
        checkSpecConstants();
        for (const Id entryPoint : module.children(Id::EntryPoints)) {
            const Id function = entryFunction(module, entryPoint);
            const Usage usage(module, graph.reachedFrom({&function, 1}));
            std::map<std::string, std::vector<Id>> slots;
            for (const Id variable : module.children(Id::Globals)) {
                if (!usage.variables.contains(variable)) continue;
                if (std::string slot = slotOf(module, variable); !slot.empty()) checkSlot(slots[slot], variable, slot);
            }
        }
    }

private:
    bool isFromLibrary(Id inst) const { return inputs[inputOf(module, inst)].role != LinkInput::Role::Shader; }

    [[noreturn]] void refuseClash(Id first, Id second, const std::string& slot) const {
        const auto describe = [&](Id each) { return variableName(module, each) + " of " + inputPathOf(module, each); };
        throw Refusal(Diagnostic{
            .rule = std::string(nameOf(RuleId::BindingClash)),
            .location = locate(module, first),
            .message = describe(first) + " and " + describe(second) + " differ, but both use " + slot,
            .notes = {{locate(module, second), variableName(module, second) + " is declared here"}},
            .fix = isVariable(module.op(first)) && builtInWithin(module, first)
                       ? "declare the built-in, or gl_PerVertex, alike in both: with the same members and qualifiers"
                       : "give one of them another number; or, if they are one thing, declare both with the same name "
                         "and type, and their members in the same order"});
    }

    void checkSpecConstants() const {
        std::map<uint32_t, Id> known;
        for (const Id constant : module.children(Id::Globals)) {
            const auto id = decorationValue(module, constant, Decoration::SpecId);
            if (!id || *id == static_cast<uint32_t>(Marker::AssumeUniform)) continue;
            const Id first = known.try_emplace(*id, constant).first->second;
            if (inputOf(module, first) != inputOf(module, constant) && isFromLibrary(constant))
                refuseClash(first, constant, "specialization constant " + std::to_string(*id));
        }
    }

    void checkSlot(std::vector<Id>& earlier, Id variable, const std::string& slot) {
        for (const Id other : earlier) {
            if (inputOf(module, other) == inputOf(module, variable)) continue;
            // Only descriptors may be declared twice, as with different qualifiers.
            if (!hasDecoration(module, variable, Decoration::Binding) ||
                !mayBeNamesakes(module, declarations, other, variable) ||
                descriptorKindOf(module, other) != descriptorKindOf(module, variable) ||
                shapes[pointeeOf(module, other)] != shapes[pointeeOf(module, variable)])
                refuseClash(other, variable, slot);
            if (descriptorKindOf(module, variable) != DescriptorKind::StorageBuffer &&
                module.op(innermostPointee(module, variable)) != OpTypeImage)
                continue;
            for (const Id alias : {other, variable}) {
                removeDecoration(module, alias, Decoration::Restrict);
                ensureDecoration(module, alias, Decoration::Aliased);
            }
        }
        earlier.push_back(variable);
    }

    Module& module;
    std::span<const LinkInput> inputs;
    CallGraph graph;
    Declarations declarations;
    TypeShapes shapes;
};

} // namespace

void mergeSpecConstants(Module& module) {
    // glslang declares a workgroup's size apart from a constant with the same id.
    std::map<uint32_t, std::vector<Id>> known;
    for (const Id constant : module.children(Id::Globals)) {
        if (module.op(constant) == OpSpecConstantOp && module[constant].decorations == Id::None) {
            if (const Id equal = module.internExisting(constant); equal != constant) module.replace(constant, equal);
            continue;
        }
        const auto id = decorationValue(module, constant, Decoration::SpecId);
        if (!id) continue;
        const std::string name = isMarker(*id) ? "" : nameOf(module, constant);
        std::vector<Id>& earlier = known[*id];
        const auto same = std::find_if(earlier.begin(), earlier.end(), [&](Id first) {
            return inputOf(module, first) != inputOf(module, constant) && module.sameContent(first, constant) &&
                   (name.empty() || nameOf(module, first).empty() || name == nameOf(module, first));
        });
        if (same != earlier.end())
            module.replace(constant, *same);
        else
            earlier.push_back(constant);
    }
}

void mergeResources(Module& module, std::span<const LinkInput> inputs, const Declarations& declarations) {
    std::vector<Id> variables;
    for (const Id global : module.children(Id::Globals))
        if (module.op(global) == OpVariable) variables.push_back(global);

    TypeMerger types(module);
    const auto isSame = [&](Id first, Id variable) {
        if (inputOf(module, first) == inputOf(module, variable) ||
            storageClassOf(module, first) != storageClassOf(module, variable))
            return false;
        const bool isFromLibrary = inputs[inputOf(module, variable)].role != LinkInput::Role::Shader;
        const bool isBuiltIn = builtInWithin(module, variable).has_value();
        const bool decoratedAlike = decorationKey(module, first) == decorationKey(module, variable);
        const bool isVarying = storageClassOf(module, variable) == StorageClass::Output ||
                               hasDecoration(module, variable, Decoration::Location);
        if (isVarying && !isFromLibrary) return false;
        const bool fits = isBuiltIn ? decoratedAlike || isFromLibrary
                                    : decoratedAlike && mayBeNamesakes(module, declarations, first, variable);
        return fits && types.unify(pointeeOf(module, first), pointeeOf(module, variable));
    };
    std::map<std::string, std::vector<Id>> slots;
    for (const Id variable : variables) {
        const std::string slot = slotOf(module, variable);
        if (slot.empty()) continue;
        std::vector<Id>& earlier = slots[slot];
        const auto same =
            std::find_if(earlier.begin(), earlier.end(), [&](Id first) { return isSame(first, variable); });
        if (same != earlier.end())
            module.replace(variable, *same);
        else
            earlier.push_back(variable);
    }
    types.finish();
}

void checkInterfaces(Module& module, std::span<const LinkInput> inputs) { InterfaceChecker(module, inputs).run(); }

} // namespace muster
