#include "frontend/slang/library_edits.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/stubs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

namespace muster::frontend {
namespace {

/// The cases of a stage switch have scopes of their own, and don't fall through.
void openCases(Expansion& source, Tokens block) {
    bool isInCase = false;
    for (size_t at = 1; at + 1 < block.size(); ++at) {
        if (block[at] == "{") at += bracedBlock(block.subspan(at)).size() - 1;
        if (!isOneOf(block[at], {"case", "default"})) continue;
        if (isInCase) source.insertBefore(block[at], "} break; ");
        if (block[at] == "case") {
            ++at; // A capability that names a stage also has an inner form, which starts with an underscore.
            const Stage stage = stageOfName(block[at].substr(block[at].starts_with('_') ? 1 : 0));
            if (stage == Stage::Unknown)
                throw Refusal(RuleId::SourceError, fmt::format("Vulkan has no stage '{}'", block[at]),
                              "leave this case out of the library", source.locate(block[at]));
            source.replace(block[at], std::to_string(static_cast<uint32_t>(stage)));
        }
        ++at;
        isInCase = at + 1 < block.size() && !isOneOf(block[at + 1], {"case", "default"});
        if (isInCase) source.insertAfter(block[at], " {");
    }
    if (isInCase) source.insertBefore(block.back(), "} break; ");
}

bool takesDerivative(Tokens tokens) {
    for (size_t at = 2; at < tokens.size(); ++at) {
        const std::string_view word = tokens[at].substr(0, tokens[at].find('_'));
        if (tokens[at - 2] != "muster" && isOneOf(word, {"ddx", "ddy", "fwidth"})) return true;
        if (tokens[at - 1] == "." &&
            isOneOf(word, {"Sample", "SampleBias", "SampleCmp", "SampleCmpBias", "SampleCmpLevel",
                           "CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"}))
            return true;
    }
    return false;
}

/// The library's own module, which may have several files, and not those that it imports.
std::vector<Tokens> exportingUnits(const Expansion& source) {
    std::vector<Tokens> units;
    for (const Expansion::Unit& unit : source.units())
        if (!unit.tokens.empty() && (&unit == &source.units().front() || unit.tokens.front() == "implementing"))
            units.emplace_back(unit.tokens);
    return units;
}

bool isExportable(const SourceFunction& function) {
    return function.isPlain() && !function.name().starts_with("muster_") &&
           !holdsToken(function.attributes, "shader") && !holdsToken(function.attributes, "__unsafeForceInlineEarly");
}

bool takesTexture(const SourceFunction& function) {
    return std::ranges::any_of(function.parameters(), [](const SourceParameter& parameter) {
        return parameter.arraySizes.empty() && std::ranges::any_of(parameter.type, [](std::string_view word) {
                   return word.starts_with("Texture") || word.starts_with("RWTexture") || word.starts_with("Sampler");
               });
    });
}

std::string callersOf(const SourceFunction& function, size_t number) {
    // A parameter that has the function's name would hide it.
    const auto unhiding = [&](std::string_view word) { return word == function.name() ? "muster_namesake" : word; };
    std::vector<std::string_view> parameters;
    // Slang would inline a function that changes anything but a local variable. An `in` parameter counts as one.
    for (const std::string_view token : function.parameterList())
        if (!isOneOf(token, {"out", "inout"})) parameters.push_back(unhiding(token));
    std::string arguments;
    for (const SourceParameter& parameter : function.parameters())
        arguments += fmt::format("{}{}", arguments.empty() ? "" : ", ", unhiding(parameter.name));
    const Tokens modifiers = function.head.first(function.open);
    const std::string start = fmt::format("{}{}", holdsToken(modifiers, "static") ? "static " : "",
                                          holdsToken(modifiers, "func") ? "func" : "void");
    const char* object = holdsToken(function.attributes, "mutating") ? "var muster_this = this; muster_this." : "";
    return fmt::format(" [CudaKernel] {0} muster_kernel_{1}{2} {{ {5}{3}({4}); }} {0} muster_caller_{1}{2} {{ "
                       "muster_kernel_{1}({4}); }}",
                       start, number, spell(parameters), function.name(), arguments, object);
}

} // namespace

bool openStageSwitches(Expansion& source) {
    bool found = false;
    for (const Expansion::Unit& unit : source.units()) {
        const Tokens tokens = unit.tokens;
        if (!holdsToken(tokens, "__stage_switch")) continue;
        found = true;
        for (size_t at = 0; at + 1 < tokens.size(); ++at) {
            if (tokens[at] != "__stage_switch") continue;
            source.replace(tokens[at], "switch (uint(muster::currentStage()))");
            openCases(source, bracedBlock(tokens.subspan(at + 1)));
        }
        source.insertAfter(tokens.back(), " import muster;");
    }
    return found;
}

void shieldTextureParameters(Expansion& source) {
    const std::vector<Tokens> units = exportingUnits(source);
    for (const Tokens unit : units) {
        bool hasAny = false;
        for (const SourceFunction& function : findFunctions(unit)) {
            if (!isExportable(function) || !takesTexture(function)) continue;
            std::ptrdiff_t mentions = 0;
            for (const Tokens other : units) mentions += std::ranges::count(other, function.name());
            if (mentions == 1) continue;
            shieldFromSpecialization(source, function);
            hasAny = true;
        }
        if (hasAny) source.insertAfter(unit.back(), " import muster;");
    }
}

void addCallersForDerivatives(Expansion& source) {
    if (std::ranges::none_of(source.units(), [](const Expansion::Unit& unit) { return takesDerivative(unit.tokens); }))
        return;
    size_t count = 0;
    for (const Tokens unit : exportingUnits(source)) {
        for (const SourceFunction& function : findFunctions(unit)) {
            if (!isExportable(function) || !source.canEdit(function.body)) continue;
            // The caller must reach the export itself, and not a copy of its body.
            constexpr std::string_view forceInline[] = {"[", "ForceInline", "]"};
            for (const std::string_view token : std::ranges::search(function.attributes, forceInline))
                source.replace(token, "");
            // This adds no code, but counts as an effect, so that the call stays though its result is unused.
            source.insertAfter(function.body.front(), " spirv_asm { OpCapability Shader };");
            source.insertAfter(function.body.back(), callersOf(function, count++));
        }
    }
}

} // namespace muster::frontend
