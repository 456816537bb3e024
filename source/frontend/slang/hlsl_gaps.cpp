#include "frontend/slang/hlsl_gaps.hpp"

#include "diagnostics/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace muster::frontend {
namespace {

constexpr std::string_view dxcRecipe = "keep DXC, and let muster replace its optimizer: run 'dxc -spirv -O0 ... -Fo "
                                       "raw.spv', and then 'muster spirv-opt --legalize-hlsl -O raw.spv -o out.spv'";

struct HlslGap {
    SlangCode code;
    std::string_view token; ///< Starts a token on the line of the error or of one of its notes, unless it is empty.
    std::string_view construct;
    std::string_view workaround;
};

constexpr HlslGap hlslGaps[] = {
    {SlangCode::CyclicInclude, "", "include cycles, even those that a guard ends", "add #pragma once to the file"},
    {SlangCode::UnavailableInStage, "IncrementCounter", "the hidden counter of a RWStructuredBuffer in SPIR-V",
     "use an AppendStructuredBuffer, or InterlockedAdd on a buffer of your own"},
    {SlangCode::UnavailableInStage, "DecrementCounter", "the hidden counter of a RWStructuredBuffer in SPIR-V",
     "use a ConsumeStructuredBuffer, or InterlockedAdd on a buffer of your own"},
    {SlangCode::UndefinedName, "min16", "the types of minimum precision", "give -Dmin16float=float and its like"},
    {SlangCode::ArgumentIsNoVariable, "", "most conversions of an out or inout argument",
     "pass a variable of the parameter's own type"},
    {SlangCode::NoOverloadOrFailedImport, "?", "the operator ?: on matrices", "choose for each row with select()"},
    {SlangCode::TypeMismatch, "", "HLSL's conversions that drop components, such as from a vector to a scalar",
     "where that is meant, name the components, as in v.x"},
};

bool standsAtError(const Expansion& source, std::string_view wanted, const Diagnostic& error) {
    for (const Expansion::Unit& unit : source.units()) {
        for (const std::string_view token : unit.tokens) {
            if (!token.starts_with(wanted)) continue;
            const Location place = source.locate(token);
            const auto isThere = [&](const Location& other) {
                return other.line == place.line && other.file == place.file;
            };
            if (isThere(error.location) || std::ranges::any_of(error.notes, isThere, &Note::location)) return true;
        }
    }
    return false;
}

std::string fixOfGap(std::string_view construct, std::string_view workaround) {
    return fmt::format("Slang, which compiles HLSL here, lacks {}: {}; or {}", construct, workaround, dxcRecipe);
}

} // namespace

void explainHlslGaps(const Expansion& source, std::vector<SlangMessage>& messages) {
    // Slang's parser loses its way in a template, so none of its errors from there on helps.
    constexpr std::array<std::string_view, 2> startOfTemplate{"template", "<"};
    if (const auto found = std::ranges::search(source.units().front().tokens, startOfTemplate); !found.empty()) {
        messages = {{SlangCode::None,
                     diagnose(RuleId::SourceError, "this is a template of HLSL 2021",
                              fixOfGap("templates", "write one of Slang's generics"), source.locate(found.front()))}};
        return;
    }
    Diagnostic* lastError = nullptr;
    bool hasNamedGap = false;
    for (SlangMessage& message : messages) {
        if (message.diagnostic.severity != Severity::Error || !hasRule(message.diagnostic, RuleId::SourceError))
            continue;
        lastError = &message.diagnostic;
        const auto* gap = std::ranges::find_if(hlslGaps, [&](const HlslGap& each) {
            return each.code == message.code && (each.token.empty() || standsAtError(source, each.token, *lastError));
        });
        if (gap == std::end(hlslGaps)) continue;
        lastError->fix = fixOfGap(gap->construct, gap->workaround);
        hasNamedGap = true;
    }
    if (lastError != nullptr && !hasNamedGap)
        lastError->fix = fmt::format("correct the source, or give the -D and -I flags that it is built with. If DXC "
                                     "takes it as it is, Slang lacks something that it uses: {}",
                                     dxcRecipe);
}

} // namespace muster::frontend
