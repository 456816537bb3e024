#include "passes/transform/link/library_modes.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/call_graph.hpp"
#include "ir/execution_modes.hpp"
#include "ir/location.hpp"
#include "ir/stage_rules.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>

namespace muster {
namespace {

using Modes = spv::ExecutionMode;
using Needs = spv::Capability;

struct CarriedMode {
    Modes mode;
    std::string_view name;
    uint32_t parameterCount;
    std::string_view choice; ///< Modes that make the same choice, for the same width of floats, exclude each other.
    Needs capability;
    std::string_view extension;
};

constexpr std::string_view controlsExtension = "SPV_KHR_float_controls";
constexpr std::string_view interlockExtension = "SPV_EXT_fragment_shader_interlock";
constexpr CarriedMode carriedModes[] = {
    {Modes::DenormPreserve, "DenormPreserve", 1, "denormals", Needs::DenormPreserve, controlsExtension},
    {Modes::DenormFlushToZero, "DenormFlushToZero", 1, "denormals", Needs::DenormFlushToZero, controlsExtension},
    {Modes::RoundingModeRTE, "RoundingModeRTE", 1, "rounding", Needs::RoundingModeRTE, controlsExtension},
    {Modes::RoundingModeRTZ, "RoundingModeRTZ", 1, "rounding", Needs::RoundingModeRTZ, controlsExtension},
    {Modes::SignedZeroInfNanPreserve, "SignedZeroInfNanPreserve", 1, "fast math", Needs::SignedZeroInfNanPreserve,
     controlsExtension},
    {Modes::FPFastMathDefault, "FPFastMathDefault", 2, "fast math", Needs::FloatControls2, "SPV_KHR_float_controls2"},
    {Modes::EarlyFragmentTests, "EarlyFragmentTests", 0, "", Needs::Shader, ""},
    {Modes::PostDepthCoverage, "PostDepthCoverage", 0, "", Needs::SampleMaskPostDepthCoverage,
     "SPV_KHR_post_depth_coverage"},
    {Modes::MaximallyReconvergesKHR, "MaximallyReconvergesKHR", 0, "", Needs::Shader, "SPV_KHR_maximal_reconvergence"},
    {Modes::SubgroupUniformControlFlowKHR, "SubgroupUniformControlFlowKHR", 0, "", Needs::Shader,
     "SPV_KHR_subgroup_uniform_control_flow"},
    {Modes::RequireFullQuadsKHR, "RequireFullQuadsKHR", 0, "", Needs::QuadControlKHR, "SPV_KHR_quad_control"},
    {Modes::QuadDerivativesKHR, "QuadDerivativesKHR", 0, "", Needs::QuadControlKHR, "SPV_KHR_quad_control"},
    {Modes::PixelInterlockOrderedEXT, "PixelInterlockOrderedEXT", 0, "interlock",
     Needs::FragmentShaderPixelInterlockEXT, interlockExtension},
    {Modes::PixelInterlockUnorderedEXT, "PixelInterlockUnorderedEXT", 0, "interlock",
     Needs::FragmentShaderPixelInterlockEXT, interlockExtension},
    {Modes::SampleInterlockOrderedEXT, "SampleInterlockOrderedEXT", 0, "interlock",
     Needs::FragmentShaderSampleInterlockEXT, interlockExtension},
    {Modes::SampleInterlockUnorderedEXT, "SampleInterlockUnorderedEXT", 0, "interlock",
     Needs::FragmentShaderSampleInterlockEXT, interlockExtension},
    {Modes::ShadingRateInterlockOrderedEXT, "ShadingRateInterlockOrderedEXT", 0, "interlock",
     Needs::FragmentShaderShadingRateInterlockEXT, interlockExtension},
    {Modes::ShadingRateInterlockUnorderedEXT, "ShadingRateInterlockUnorderedEXT", 0, "interlock",
     Needs::FragmentShaderShadingRateInterlockEXT, interlockExtension},
};

/// Null for a mode that is the entry point's own business, such as its workgroup size.
const CarriedMode* findCarriedMode(std::span<const uint32_t> mode) {
    for (const CarriedMode& row : carriedModes)
        if (mode.size() == 1 + row.parameterCount && mode[0] == static_cast<uint32_t>(row.mode)) return &row;
    return nullptr;
}

/// A type stands as its width, so that the numbers mean the same in every module.
std::vector<uint32_t> numbersOfMode(const Module& module, view::ExecutionMode mode) {
    std::vector<uint32_t> numbers{static_cast<uint32_t>(mode.mode())};
    for (uint32_t i = 0; i < mode.parameterCount(); ++i) {
        const Id id = mode.op() == OpExecutionModeId ? mode.idParameter(i) : Id::None;
        numbers.push_back(id == Id::None
                              ? mode.literalParameter(i)
                              : static_cast<uint32_t>(constantBits(module, id).value_or(bitWidth(module, id))));
    }
    return numbers;
}

bool modesContradict(std::span<const uint32_t> a, std::span<const uint32_t> b) {
    const CarriedMode* first = findCarriedMode(a);
    const CarriedMode* second = findCarriedMode(b);
    if (first == nullptr || second == nullptr || first->choice.empty() || first->choice != second->choice) return false;
    // SPIR-V forbids the two ways to control fast math on one entry point, whatever their widths.
    if (a.size() != b.size()) return true;
    return !std::ranges::equal(a, b) && (a.size() == 1 || a[1] == b[1]);
}

std::string spellMode(std::span<const uint32_t> mode) {
    return fmt::format("{}{}{}", findCarriedMode(mode)->name, mode.size() > 1 ? " " : "",
                       fmt::join(mode.subspan(1), " "));
}

bool beginsInterlock(const Module& module, Id function) {
    bool found = false;
    module.forEachInstruction(function, [&](Id inst) { found |= module.op(inst) == OpBeginInvocationInterlockEXT; });
    return found;
}

} // namespace

LibraryModes::LibraryModes(Module& target, std::span<const LinkInput> inputs, std::span<const LibraryNote> notes)
    : module(target) {
    const auto add = [&](Id function, const Mode& mode) {
        hasAny = true;
        modesOfFunction[function].insert(mode);
    };
    for (const LibraryNote& note : notes) {
        Mode mode;
        for (const std::string& word : note.words)
            mode.push_back(static_cast<uint32_t>(std::strtoul(word.c_str(), nullptr, 10)));
        if (note.kind == LibraryNote::Kind::Mode && findCarriedMode(mode) != nullptr) add(note.target, mode);
    }
    const ExecutionModes declared(module);
    for (const Id entryPoint : module.children(Id::EntryPoints)) {
        const uint32_t input = inputOf(module, entryPoint);
        if (inputs[input].role == LinkInput::Role::Shader) continue;
        for (const Id inst : declared.of(view::EntryPoint{module, entryPoint}.function())) {
            const Mode mode = numbersOfMode(module, {module, inst});
            const CarriedMode* row = findCarriedMode(mode);
            if (row == nullptr) continue;
            for (const Id function : definedFunctions(module))
                if (inputOf(module, function) == input &&
                    (!isInterlockMode(row->mode) || beginsInterlock(module, function)))
                    add(function, mode);
        }
    }
}

void LibraryModes::handOn() {
    if (!hasAny) return;
    const CallGraph graph(module);
    const auto modesReachedFrom = [&](Id root) {
        std::map<Mode, Id> modes; // With a function that asks for it.
        for (const Id function : graph.reachedFrom({&root, 1}))
            for (const Mode& mode : modesOfFunction.get(function)) modes.emplace(mode, function);
        return modes;
    };
    for (const Id entryPoint : module.children(Id::EntryPoints))
        for (const auto& [mode, function] : modesReachedFrom(view::EntryPoint{module, entryPoint}.function()))
            giveTo(entryPoint, mode, function);
    for (const Id exported : module.children(Id::Functions)) {
        if (!isExported(module, exported)) continue;
        for (const auto& [mode, function] : modesReachedFrom(exported)) {
            LibraryNote note{exported, LibraryNote::Kind::Mode};
            for (const uint32_t number : mode) note.words.push_back(std::to_string(number));
            addLibraryNote(module, note);
        }
    }
}

void LibraryModes::giveTo(Id entryPoint, const Mode& mode, Id function) {
    const CarriedMode& row = *findCarriedMode(mode);
    if ((stagesOfMode(row.mode) & static_cast<StageSet>(stageOfEntry(module, entryPoint))) == 0) return;
    const view::EntryPoint entry{module, entryPoint};
    const auto refuse = [&](const std::string& problem, std::string fix) {
        throw Refusal(RuleId::IncompatibleInputs,
                      fmt::format("{} relies on the execution mode {}, but entry point '{}' {}",
                                  inputPathOf(module, function), spellMode(mode), entry.name(), problem),
                      std::move(fix), locate(module, entry.function()));
    };
    const ExecutionModes declared(module);
    for (const Id inst : declared.of(entry.function())) {
        const Mode present = numbersOfMode(module, {module, inst});
        if (present == mode) return;
        if (modesContradict(present, mode))
            refuse("runs under " + spellMode(present),
                   "a mode holds for the whole entry point: build the shader and its libraries with the same one");
    }
    // This one also changes which decorations the shader's own code may have.
    if (row.mode == Modes::FPFastMathDefault) refuse("doesn't declare it", "declare the same mode in the shader");

    std::vector<Operand> operands{entry.function()};
    operands.insert(operands.end(), mode.begin(), mode.end());
    module.append(Id::ExecutionModes, module.create(OpExecutionMode, Id::None, operands));
    addCapability(module, row.capability);
    if (!row.extension.empty()) addExtension(module, row.extension);
}

} // namespace muster
