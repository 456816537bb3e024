#include "frontend/stubs.hpp"

#include "frontend/call_errors.hpp"
#include "frontend/parameter_directions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::frontend {
namespace {

/// What muster.glsl makes of `muster_imported()`.
constexpr std::string_view glslImportCall[] = {"muster_useMarker", "(", "muster_importMarker", ")"};

std::string wrapperFor(const SourceFunction& function) {
    std::string copiesIn;
    std::string copiesOut;
    std::string arguments;
    for (const SourceParameter& parameter : function.parameters()) {
        arguments += arguments.empty() ? "" : ", ";
        if (parameter.direction == "in") {
            arguments += fmt::format("muster::stubArgument({})", parameter.name);
            continue;
        }
        const std::string copy = fmt::format("muster_{}", parameter.name);
        arguments += copy;
        copiesOut += fmt::format("{} = {}; ", parameter.name, copy);
        copiesIn += parameter.direction == "inout"
                        ? fmt::format("var {} = {}; ", copy, parameter.name)
                        : fmt::format("{} {}{}; ", spell(parameter.type), copy, spell(parameter.arraySizes));
    }
    return fmt::format(" [__unsafeForceInlineEarly] {}{} {{ {}{}return {}{}({}); }}",
                       holdsToken(function.attributes, "mutating") ? "[mutating] " : "", spell(function.head), copiesIn,
                       copiesOut.empty() ? "" : "defer { " + copiesOut + "} ", wrappedStubPrefix, function.name(),
                       arguments);
}

bool callsImported(Tokens body, bool mayBeUnqualified) {
    constexpr std::string_view call[] = {"imported", "(", ")"};
    for (size_t i = 1; i + std::size(call) <= body.size(); ++i) {
        if (!std::equal(std::begin(call), std::end(call), &body[i])) continue;
        if (isOneOf(body[i - 1], {"::", "."}) ? body[i - 2] == "muster" : mayBeUnqualified) return true;
    }
    return false;
}

void convertGlslResults(Expansion& source) {
    for (const SourceFunction& function : findFunctions(source.units().front().tokens)) {
        const Tokens call(std::ranges::search(function.body, glslImportCall));
        if (call.empty() || !function.isPlain() || *(call.data() - 1) != "return" || !source.canEdit(call)) continue;
        source.insertBefore(call.front(), fmt::format("{}(", function.head[function.open - 2]));
        source.insertAfter(call.back(), ")");
    }
}

} // namespace

void shieldFromSpecialization(Expansion& source, const SourceFunction& function) {
    if (!source.canEdit(function.head) || !source.canEdit(function.body) || source.isEdited(function.name())) return;
    source.insertBefore(function.name(), std::string(wrappedStubPrefix));
    source.insertAfter(function.body.back(), wrapperFor(function));
}

bool wrapSlangStubs(Expansion& source) {
    constexpr std::string_view usingMuster[] = {"namespace", "muster"};
    constexpr std::string_view usingMusterBriefly[] = {"using", "muster"};
    bool found = false;
    for (const Expansion::Unit& unit : source.units()) {
        const bool mayBeUnqualified = !std::ranges::search(unit.tokens, usingMuster).empty() ||
                                      !std::ranges::search(unit.tokens, usingMusterBriefly).empty();
        for (const SourceFunction& function : findFunctions(unit.tokens)) {
            if (!function.isPlain() || !callsImported(function.body, mayBeUnqualified)) continue;
            found = true;
            shieldFromSpecialization(source, function);
        }
    }
    return found;
}

Translation translateGlslWithStubs(const Request& request, const std::function<Translation(const Request&)>& translate,
                                   const Expansion::Preprocess& preprocess) {
    Translation result = translate(request);
    const bool isLibrary = request.role == Role::Library;
    nameGlslCallErrors(result.diagnostics);
    const bool mayHaveStubs = mayMention(request, "muster_imported");
    if (result.needsNoModule || (!isLibrary && !mayHaveStubs && !hasCallCycle(result.diagnostics))) return result;
    Expansion source(request, preprocess);
    if (result.words.empty()) convertGlslResults(source);
    if (source.isEdited()) source.withEditedFiles([&](const Request& edited) { result = translate(edited); });
    nameGlslCallErrors(result.diagnostics);
    spellOutCallCycles(source, result.diagnostics);
    if (isLibrary || !std::ranges::search(source.units().front().tokens, glslImportCall).empty())
        noteParameterDirections(source, result.words);
    return result;
}

} // namespace muster::frontend
