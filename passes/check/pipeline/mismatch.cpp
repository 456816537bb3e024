#include "passes/check/pipeline/mismatch.hpp"

#include "diagnostics/rules.hpp"
#include "ir/location.hpp"
#include "passes/analysis/memory/pointer_uses.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <utility>

namespace muster {
namespace {

/// Front ends give few global variables a line. The first use then stands in for the declaration.
Location placeOfSide(const MismatchSide& side) {
    const Module& module = *side.stage.module;
    if (side.variable != Id::None) {
        if (Location own = locate(module, side.variable); own.line != 0) return own;
        IdSet variables;
        variables.insert(side.variable);
        const auto uses = analysis::usesOfVariables(module, CallGraph(module), side.stage.entryPoint, variables);
        if (!uses.empty()) return locate(module, uses.front().inst);
    }
    return locate(module, entryFunction(module, side.stage.entryPoint));
}

} // namespace

Diagnostic mismatch(const MismatchSide& earlier, const MismatchSide& later, std::string message, std::string fix) {
    Diagnostic finding = diagnose(RuleId::InterfaceMismatch, std::move(message), std::move(fix), placeOfSide(later));
    finding.notes.push_back({placeOfSide(earlier), earlier.note});
    finding.entryPoints = {later.stage.position};
    // The words hold both declarations and no line, so this outlasts edits to anything else.
    finding.fingerprint = contentHash(fmt::format("{}\n{}", finding.message, earlier.note)).substr(0, 16);
    return finding;
}

} // namespace muster
