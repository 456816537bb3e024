#include "passes/check/graphics/descriptors.hpp"

#include "diagnostics/rules.hpp"
#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/analysis/interface/interface.hpp"
#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/causes.hpp"
#include "passes/check/graphics/agreement.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fmt/format.h>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace muster::graphics {
namespace {

constexpr size_t mostOperandSteps = 64;

bool isMarked(const Module& module, Id value) { return hasDecoration(module, value, spv::Decoration::NonUniform); }

/// The pointers and images through which an instruction accesses memory. Loading a handle accesses none yet.
std::vector<Id> accessedOperands(const Module& module, Id inst) {
    if (const view::ImageAccess access{module, inst}) return {access.image()};
    if (const view::ImageQuery query{module, inst}) return {query.image()};
    if (const view::Atomic atomic{module, inst}) return {atomic.pointer()};
    if (const view::Store store{module, inst}) return {store.pointer()};
    if (const view::CopyMemory copy{module, inst}) return {copy.target(), copy.source()};
    if (const view::Load load{module, inst}; load && !isHandleType(module, load.type())) return {load.pointer()};
    return {};
}

/// One element of an array of descriptors.
struct DescriptorChoice {
    Id variable;
    Id index;
    bool isMarkedOnTheWay; ///< Something between the index and the access has `NonUniform`.
};

/// Those that a pointer or an image comes from: two, where an image and a sampler are joined.
std::vector<DescriptorChoice> descriptorChoicesIn(const Module& module, Id operand) {
    std::vector<DescriptorChoice> choices;
    for (std::vector<std::pair<Id, bool>> pending{{operand, false}}; !pending.empty();) {
        const Id value = pending.back().first;
        const bool hasMark = pending.back().second || isMarked(module, value);
        pending.pop_back();
        const auto follow = [&](Id source) { pending.emplace_back(source, hasMark); };
        if (const view::SampledImage joined{module, value}) {
            follow(joined.sampler());
            follow(joined.image());
        } else if (const view::ImageOf image{module, value}) {
            follow(image.sampledImage());
        } else if (const view::ImageTexelPointer texel{module, value}) {
            follow(texel.imagePointer());
        } else if (const view::Load load{module, value}; load && isHandleType(module, load.type())) {
            follow(load.pointer());
        } else if (module.op(value) == OpCopyObject) {
            follow(view::Unary{module, value}.operand());
        } else if (const view::AnyAccessChain chain{module, value}) {
            if (!isVariable(module.op(chain.base())))
                follow(chain.base());
            else if (view::ArrayType{module, chain.baseType()} && !chain.indices().empty() &&
                     roleOfVariable(module, chain.base()) == VariableRole::Descriptor &&
                     !isConstant(module, chain.indices().front()))
                choices.push_back(
                    {chain.base(), chain.indices().front(), hasMark || isMarked(module, chain.indices().front())});
        }
    }
    return choices;
}

/// Says whether a value can differ among the invocations of a subgroup that run a block together. Beyond what the
/// uniformity analysis knows, the branches that lead there may have sorted them, as in a waterfall loop:
///
///     if (material == subgroupBroadcastFirst(material)) texture(textures[material + 1], uv)
class SubgroupAgreement {
public:
    SubgroupAgreement(const Module& source, const Cfg& cfg, const analysis::Workgroup& workgroup)
        : module(source), uniformity(source, cfg, workgroup) {
        uniformity.isTakenAsUniform = [&source](Id value) { return isTakenAsSameForSubgroup(source, value); };
    }

    bool canDiffer(Id value, uint32_t block) {
        if (!varies(value, block) || explain(value, block).origin.kind == analysis::Explanation::Origin::Uninitialized)
            return false;
        std::vector<Id> pinned;
        for (const analysis::Branches::Guard& guard : uniformity.branches.guards(block)) {
            if (guard.truth && module.op(guard.condition) == OpGroupNonUniformElect) return false;
            pin(guard, pinned);
        }
        // It is the same if all that varies in it goes back to pinned values.
        std::vector<Id> pending{value};
        for (size_t next = 0; next < pending.size(); ++next) {
            const Id each = pending[next];
            if (!varies(each, block) || std::ranges::any_of(pinned, [&](Id other) { return areEqual(each, other); }))
                continue;
            const bool isLookUp = module.op(each) == OpLoad && !isInput(view::Load{module, each}.pointer()) &&
                                  isReadOnly(view::Load{module, each}.pointer());
            if ((!isPure(factsOf(module, each)) && !isLookUp) || pending.size() > mostOperandSteps) return true;
            module.forEachArg(each, [&](Id operand) { pending.push_back(operand); });
        }
        return pinned.empty();
    }

    analysis::Explanation explain(Id value, uint32_t block) {
        return uniformity.explainAt(value, block, analysis::Variation::WithoutRaces);
    }

private:
    bool varies(Id value, uint32_t block) {
        return uniformity.variationAt(value, block).scope(analysis::Variation::WithoutRaces) ==
               analysis::Scope::Invocation;
    }

    /// Adds the values that a guard makes the same for those who pass it.
    void pin(const analysis::Branches::Guard& guard, std::vector<Id>& pinned) {
        if (guard.truth && module.op(guard.condition) == OpGroupNonUniformAllEqual)
            pinned.push_back(view::SubgroupOp{module, guard.condition}.value());
        const auto comparison = analysis::comparisonOf(module, guard.condition, guard.truth);
        if (!comparison || comparison->kind != analysis::Comparison::Equal) return;
        if (!varies(comparison->left, guard.block)) pinned.push_back(comparison->right);
        if (!varies(comparison->right, guard.block)) pinned.push_back(comparison->left);
    }

    bool isInput(Id pointer) const { return analysis::spaceOf(module, pointer) == analysis::Space::Input; }
    bool isReadOnly(Id pointer) const {
        const Id variable = basePointer(module, pointer);
        return isVariable(module.op(variable)) && module.isGlobal(variable) &&
               !classifyVariable(module, variable).isWritable;
    }

    /// Front ends load an input anew each time that the source names it, so equal values need not be one instruction.
    bool areEqual(Id first, Id second) const {
        std::vector<std::pair<Id, Id>> pending{{first, second}};
        for (size_t next = 0; next < pending.size(); ++next) {
            const auto [a, b] = pending[next];
            if (a == b) continue;
            const view::Load load{module, a};
            const bool isRepeatable = load ? isReadOnly(load.pointer()) : isPure(factsOf(module, a));
            if (!isRepeatable || module.isGlobal(a) || module.op(a) != module.op(b) ||
                module.type(a) != module.type(b) || module.count(a) != module.count(b) ||
                pending.size() > mostOperandSteps)
                return false;
            for (uint32_t i = 0; i < module.count(a); ++i) {
                if (module.isIdAt(a, i) && module.isIdAt(b, i))
                    pending.emplace_back(module.arg(a, i), module.arg(b, i));
                else if (module.literal(a, i) != module.literal(b, i))
                    return false;
            }
        }
        return true;
    }

    const Module& module;
    analysis::Uniformity uniformity;
};

Diagnostic describeChoice(const Module& module, Id site, const DescriptorChoice& choice,
                          const analysis::Explanation& why) {
    const InterfaceVariable array = classifyVariable(module, choice.variable);
    const std::string name = analysis::userName(module, choice.variable);
    const bool isMarkedInVain = choice.isMarkedOnTheWay || std::ranges::any_of(why.steps, [&](const auto& step) {
                                    return isMarked(module, step.inst);
                                });
    Diagnostic warning = diagnose(
        RuleId::MissingNonUniform,
        fmt::format("the index into {} can differ within a subgroup, and this access isn't marked NonUniform",
                    name.empty()
                        ? fmt::format("the descriptors at set {}, binding {}", array.set, array.binding.value_or(0))
                        : "'" + name + "'"),
        isMarkedInVain
            ? "the mark that is there doesn't carry over to the access through a variable, a call or a computation: "
              "put "
              "nonuniformEXT() or NonUniformResourceIndex() around the whole index, in the expression that makes the "
              "access, and in GLSL also around a constructor such as sampler2D()"
            : "put nonuniformEXT() around the index in GLSL, or NonUniformResourceIndex() in HLSL and Slang",
        locate(module, site));
    analysis::NoteWriter(module, warning).noteCauses(why, site, "the index");
    return warning;
}

} // namespace

void checkDescriptorChoices(const Module& module, const Cfg& cfg, const analysis::Workgroup& workgroup,
                            Warnings& warnings) {
    // With descriptor heaps, Vulkan takes every access as one that may differ.
    if (hasCapability(module, spv::Capability::DescriptorHeapEXT)) return;
    std::optional<SubgroupAgreement> subgroup;
    const auto checkAccess = [&](Id site, Id operand, uint32_t block) {
        for (const DescriptorChoice& choice : descriptorChoicesIn(module, operand)) {
            // GLSL has no way to mark the pointer of an atomic on a buffer, so a marked index is all that can be asked.
            if (choice.isMarkedOnTheWay && view::Atomic{module, site}) continue;
            if (!subgroup) subgroup.emplace(module, cfg, workgroup);
            if (!subgroup->canDiffer(choice.index, block)) continue;
            return warnings.add({nameOf(RuleId::MissingNonUniform), site, site, nameOf(module, choice.variable)}, [&] {
                return describeChoice(module, site, choice, subgroup->explain(choice.index, block));
            });
        }
    };
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        if (!cfg[block].reachable) continue;
        for (const Id inst : module.children(cfg[block].label))
            for (const Id operand : accessedOperands(module, inst))
                if (!isMarked(module, operand)) checkAccess(inst, operand, block);
    }
}

} // namespace muster::graphics
