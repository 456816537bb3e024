#include "passes/transform/link/environments.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/effects.hpp"
#include "ir/location.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/transform/link/raise_version.hpp"
#include "passes/transform/stage/workgroup_size.hpp"

#include <map>

namespace muster {
namespace {

std::string spellVersion(uint32_t version) { return "SPIR-V 1." + std::to_string(version >> 8 & 0xFF); }

class EnvironmentMerger {
public:
    EnvironmentMerger(Module& target, std::span<const LinkInput> all) : module(target), inputs(all) {
        std::vector<bool> hasCode(inputs.size());
        for (const Id function : module.children(Id::Functions)) hasCode[inputOf(module, function)] = true;
        for (const Id global : module.children(Id::Globals))
            if (isVariable(module.op(global))) hasCode[inputOf(module, global)] = true;
        for (uint32_t input = 0; input < inputs.size(); ++input)
            if (hasCode[input] || inputs[input].role != LinkInput::Role::Library) used.push_back(input);
    }

    void run(uint32_t maxVersion) {
        refuseDuplicateEntryPoints();
        const bool needsSizeIds = mergeWorkgroupSizes();
        if (used.size() < inputs.size()) dropUnusedInputs();
        mergeVersions(needsSizeIds, maxVersion);
        if (inputs.size() == 1) return;
        mergeModels();
        mergeSources();
    }

private:
    const std::string& path(uint32_t input) const { return module.inputs[input].path; }

    void refuseDuplicateEntryPoints() const {
        std::map<std::pair<spv::ExecutionModel, std::string>, Id> known;
        for (const Id entryPoint : module.children(Id::EntryPoints)) {
            const std::string name = entryName(module, entryPoint);
            const Id first = known.try_emplace({executionModelOf(module, entryPoint), name}, entryPoint).first->second;
            if (first == entryPoint) continue;
            throw Refusal(
                RuleId::DuplicateExport,
                inputPathOf(module, first) + " and " + inputPathOf(module, entryPoint) + " both have an entry point '" +
                    name + "' for " + describeStages(static_cast<StageSet>(stageOfEntry(module, entryPoint))),
                "compile each to SPIR-V under its own name with --entry first, or to its own module with --out-dir",
                locate(module, entryFunction(module, entryPoint)));
        }
    }

    /// A WorkgroupSize constant would hold for the entry points of every input. Returns whether LocalSizeId is needed.
    bool mergeWorkgroupSizes() {
        std::vector<Id> sizes(inputs.size(), Id::None);
        for (size_t input = 0; input < inputs.size(); ++input) {
            forEachDeclaration(module, inputs[input], Id::Globals, [&](Id global) {
                if (isWorkgroupSizeConstant(module, global)) sizes[input] = global;
            });
        }
        std::vector<Id> sized;
        for (const Id entryPoint : module.children(Id::EntryPoints))
            if (hasWorkgroupSize(stageOfEntry(module, entryPoint))) sized.push_back(entryPoint);
        Id common = sized.empty() ? Id::None : sizes[inputOf(module, sized.front())];
        for (const Id entryPoint : sized)
            if (sizes[inputOf(module, entryPoint)] != common) common = Id::None;

        bool anyLowered = false;
        for (const Id entryPoint : sized) {
            const Id size = sizes[inputOf(module, entryPoint)];
            if (size == common) continue;
            setWorkgroupSize(module, entryFunction(module, entryPoint), size);
            anyLowered = true;
        }
        for (const Id size : sizes)
            if (size != common && isWorkgroupSizeConstant(module, size)) dropWorkgroupSizeBuiltIn(module, size);
        return anyLowered && settleLocalSizes(module);
    }

    void dropUnusedInputs() {
        for (const Id section :
             {Id::Capabilities, Id::Extensions, Id::Imports, Id::Sources, Id::Processes, Id::Globals, Id::Trailer}) {
            IdSet kept;
            for (const uint32_t input : used)
                forEachDeclaration(module, inputs[input], section, [&](Id id) { kept.insert(id); });
            const bool holdsValues = section == Id::Globals || section == Id::Trailer;
            for (const Id inst : module.children(section))
                if (!kept.contains(inst) && (!holdsValues || isExtended(module.op(inst)))) module.erase(inst);
        }
    }

    void mergeVersions(bool needsSizeIds, uint32_t maxVersion) {
        uint32_t oldest = UINT32_MAX;
        uint32_t newest = 0;
        for (const uint32_t input : used) {
            oldest = std::min(oldest, inputs[input].version);
            newest = std::max(newest, inputs[input].version);
            if (inputs[input].version > maxVersion)
                throw Refusal(RuleId::IncompatibleInputs,
                              "this is " + spellVersion(inputs[input].version) + ", but the target takes " +
                                  spellVersion(maxVersion) + " at most",
                              "build it with the same --target-env, or choose a newer one", {.file = path(input)});
        }
        // LocalSizeId came with Vulkan 1.3.
        if (needsSizeIds) newest = 0x10600;
        if (newest > maxVersion)
            throw Refusal(RuleId::IncompatibleInputs,
                          "entry points with different workgroup sizes, one of them a specialization constant, need "
                          "Vulkan 1.3 to share a module",
                          "use --target-env vulkan1.3, or compile each to its own module with --out-dir");
        module.version = newest;
        raiseVersion(module, oldest);
    }

    /// Whether an instruction of that memory model would mean something else in the other.
    bool dependsOnMemoryModel(Id inst, bool isVulkan) const {
        const Op op = module.op(inst);
        const Fact facts = factsOf(module, inst);
        if (op == OpFunctionCall || !has(facts, Fact::Reads | Fact::Writes | Fact::Synchronizes)) return false;
        if (has(facts, Fact::Atomic) || op == OpControlBarrier || op == OpMemoryBarrier) return true;
        if (op == OpLoad || op == OpStore) {
            using enum spv::MemoryAccessMask;
            const Id pointer = op == OpLoad ? view::Load{module, inst}.pointer() : view::Store{module, inst}.pointer();
            if (!isVulkan) return storageClassOf(module, pointer) == spv::StorageClass::Workgroup;
            return hasMemoryAccess(module, inst, ~(Volatile | Aligned | Nontemporal));
        }
        return isVulkan && (has(facts, Fact::Unknown) || op == OpImageRead || op == OpImageWrite ||
                            op == OpImageSparseRead || op == OpCopyMemory);
    }

    bool involvesCooperativeMatrix(Id inst) const {
        bool found = isCooperativeMatrixType(module, module.type(inst));
        module.forEachArg(inst, [&](Id arg) { found = found || isCooperativeMatrixType(module, module.type(arg)); });
        return found;
    }

    bool isCoherentOrVolatile(Id inst) const {
        for (Id link = module[inst].decorations; link != Id::None; link = module[link].decorations)
            if (decorationKind(module, link) == spv::Decoration::Coherent ||
                decorationKind(module, link) == spv::Decoration::Volatile)
                return true;
        return false;
    }

    spv::MemoryModel chooseMemoryModel() const {
        const auto isVulkan = [&](uint32_t input) { return inputs[input].memoryModel == spv::MemoryModel::Vulkan; };
        if (std::none_of(used.begin(), used.end(), isVulkan) || std::all_of(used.begin(), used.end(), isVulkan))
            return inputs[used.front()].memoryModel;
        Id needs[2] = {}; // What needs the older model, and what needs Vulkan's.
        for (const Id global : module.children(Id::Globals))
            if (isCoherentOrVolatile(global)) needs[0] = global;
        for (const Id function : module.children(Id::Functions)) {
            const bool vulkan = isVulkan(inputOf(module, function));
            module.forEachInstruction(function, [&](Id inst) {
                if (dependsOnMemoryModel(inst, vulkan) || (vulkan && involvesCooperativeMatrix(inst)))
                    needs[vulkan] = inst;
            });
        }
        if (needs[0] == Id::None)
            return needs[1] != Id::None ? spv::MemoryModel::Vulkan : inputs[used.front()].memoryModel;
        if (needs[1] == Id::None) return spv::MemoryModel::GLSL450;
        throw Refusal(Diagnostic{.rule = std::string(nameOf(RuleId::IncompatibleInputs)),
                                 .location = locate(module, needs[0]),
                                 .message = inputPathOf(module, needs[0]) +
                                            " relies on the GLSL450 memory model here, and " +
                                            inputPathOf(module, needs[1]) + " on Vulkan's",
                                 .notes = {{locate(module, needs[1]), "this relies on Vulkan's memory model"}},
                                 .fix = "build both for one memory model: '#pragma use_vulkan_memory_model' in GLSL, "
                                        "'-capability vk_mem_model' for Slang"});
    }

    spv::AddressingModel chooseAddressing() const {
        using enum spv::AddressingModel;
        spv::AddressingModel chosen = inputs[used.front()].addressing;
        for (const uint32_t input : used) {
            const spv::AddressingModel own = inputs[input].addressing;
            if (chosen == Logical && own == PhysicalStorageBuffer64) chosen = own;
            if (own != chosen && (own != Logical || chosen != PhysicalStorageBuffer64))
                throw Refusal(RuleId::IncompatibleInputs,
                              "this has an addressing model that " + path(used.front()) + " can't share",
                              "build both as Vulkan shaders", {.file = path(input)});
        }
        return chosen;
    }

    void mergeSources() {
        for (const Id inst : module.children(Id::Sources)) {
            const bool hasText = module.op(inst) == OpSourceContinued ||
                                 (module.op(inst) == OpSource && view::Source{module, inst}.file() != Id::None);
            if (!hasText && module.internExisting(inst) != inst) module.erase(inst);
        }
    }

    void mergeModels() {
        const spv::MemoryModel model = chooseMemoryModel();
        const Id merged = module.create(OpMemoryModel, Id::None, {chooseAddressing(), model});
        for (const Id inst : module.children(Id::MemoryModel))
            if (module.op(inst) == OpMemoryModel) module.erase(inst);
        module.prepend(Id::MemoryModel, merged);
        if (model == spv::MemoryModel::Vulkan) return;
        for (const Id inst : module.children(Id::Capabilities)) {
            const auto capability = view::Capability{module, inst}.capability();
            if (capability == spv::Capability::VulkanMemoryModel ||
                capability == spv::Capability::VulkanMemoryModelDeviceScope)
                module.erase(inst);
        }
        for (const Id inst : module.children(Id::Extensions))
            if (view::Text{module, inst}.text() == "SPV_KHR_vulkan_memory_model") module.erase(inst);
    }

    Module& module;
    std::span<const LinkInput> inputs;
    std::vector<uint32_t> used;
};

} // namespace

void mergeEnvironments(Module& module, std::span<const LinkInput> inputs, uint32_t maxVersion) {
    EnvironmentMerger(module, inputs).run(maxVersion);
}

} // namespace muster
