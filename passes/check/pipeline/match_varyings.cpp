// Vulkan's "Interface Matching", with structs and blocks taken apart: front ends differ in which of those they keep,
// and only the members have locations.
#include "passes/check/pipeline/check_pipeline.hpp"

#include "ir/stage_rules.hpp"
#include "ir/type_names.hpp"
#include "ir/types.hpp"
#include "passes/analysis/varyings/varyings.hpp"
#include "passes/check/pipeline/mismatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace muster {
namespace {

using analysis::VaryingPiece;
using analysis::VaryingWord;

std::string slotInWords(VaryingWord word) {
    return fmt::format("location {}{}", word.location(),
                       word.component() != 0 ? fmt::format(", component {}", word.component()) : "");
}

/// Such as "'float3 normal' at location 1".
std::string declarationOf(const Module& module, const VaryingPiece& piece) {
    const VaryingPiece* start = &piece;
    while (!start->isFirstOfDeclared) --start;
    return fmt::format("'{}{}{}{}' at {}",
                       piece.first.isPerPatch ? "patch "
                       : piece.isPerPrimitive ? "perprimitive "
                                              : "",
                       describeType(module, piece.declared), piece.name.empty() ? "" : " ", piece.name,
                       slotInWords(start->first));
}

class VaryingMatcher {
public:
    VaryingMatcher(const PipelineStage& earlier, const PipelineStage& later, bool allowsWiderVectors)
        : producer(earlier), consumer(later), outputs(*earlier.module, earlier.entryPoint, VariableRole::Output),
          inputs(*later.module, later.entryPoint, VariableRole::Input), hasMaintenance4(allowsWiderVectors) {
        for (const VaryingPiece& piece : outputs.pieces)
            for (uint32_t index = 0; index < piece.wordCount(); ++index) outputAt.emplace(piece.word(index), &piece);
        for (const analysis::VaryingAccess& access : inputs.accesses)
            for (const VaryingPiece& piece : access.pieces) piecesRead.insert(&piece);
    }

    void run(std::vector<Diagnostic>& findings) const {
        if (!outputs.isKnown) return;
        for (auto input = inputs.pieces.begin(); input != inputs.pieces.end();) {
            const auto end = std::find_if(input + 1, inputs.pieces.end(),
                                          [](const VaryingPiece& each) { return each.isFirstOfDeclared; });
            if (std::optional<Diagnostic> finding = match(*input)) {
                if (std::none_of(input, end, [&](const VaryingPiece& each) { return piecesRead.contains(&each); })) {
                    // Vulkan forbids it all the same, but no value goes wrong.
                    finding->severity = Severity::Warning;
                    finding->fix = "remove the input, which nothing reads; or " + finding->fix;
                }
                findings.push_back(std::move(*finding));
            }
            input = end;
        }
    }

private:
    const VaryingPiece* findOutput(VaryingWord word) const {
        auto found = outputAt.find(word);
        if (found == outputAt.end()) found = outputAt.find({!word.isPerPatch, word.number});
        return found != outputAt.end() ? found->second : nullptr;
    }

    bool isWiderVector(const VaryingPiece& output, const VaryingPiece& input) const {
        return output.declared == output.type && input.declared == input.type && output.components > input.components &&
               describeType(*producer.module, scalarType(*producer.module, output.type)) ==
                   describeType(*consumer.module, scalarType(*consumer.module, input.type));
    }

    /// Judges a whole declaration by its first piece: equal types that start together lie alike.
    std::optional<Diagnostic> match(const VaryingPiece& input) const {
        const std::string from = nameOfShader(producer.stage);
        const std::string reads =
            fmt::format("{} takes {}", nameOfShader(consumer.stage), declarationOf(*consumer.module, input));
        const VaryingPiece* output = findOutput(input.first);
        if (output == nullptr) {
            const auto namesake = std::ranges::find(outputs.pieces, input.name, &VaryingPiece::name);
            const bool isMisplaced = !input.name.empty() && namesake != outputs.pieces.end();
            return mismatch({producer, isMisplaced ? namesake->variable : Id::None,
                             isMisplaced ? fmt::format("{} gives {}", from, declarationOf(*producer.module, *namesake))
                                         : from + " is here"},
                            {consumer, input.variable}, fmt::format("{}, but {} has no output there", reads, from),
                            isMisplaced ? "give both the same location: stages are matched by that, and not by name"
                                        : "add the output, or correct the location");
        }
        const std::string given = declarationOf(*producer.module, *output);
        const auto report = [&](const char* fix) {
            return mismatch({producer, output->variable, "this is the output"}, {consumer, input.variable},
                            fmt::format("{}, but {} gives {}", reads, from, given), fix);
        };
        if (output->first.isPerPatch != input.first.isPerPatch || output->isPerPrimitive != input.isPerPrimitive)
            return report("qualify both alike");
        if (output->first != input.first || !output->isFirstOfDeclared)
            return report("start both at the same location and component");
        if (describeType(*producer.module, output->declared) == describeType(*consumer.module, input.declared))
            return std::nullopt;
        if (!isWiderVector(*output, input)) return report("give both the same type");
        if (hasMaintenance4) return std::nullopt;
        Diagnostic warning = report("give both the same type; a wider output needs the feature maintenance4, which "
                                    "--target-env vulkan1.3 takes for granted");
        warning.severity = Severity::Warning;
        return warning;
    }

    const PipelineStage& producer;
    const PipelineStage& consumer;
    analysis::Varyings outputs;
    analysis::Varyings inputs;
    bool hasMaintenance4;
    std::map<VaryingWord, const VaryingPiece*> outputAt;
    std::set<const VaryingPiece*> piecesRead;
};

} // namespace

void checkVaryings(std::span<const PipelineStage> stages, bool hasMaintenance4, std::vector<Diagnostic>& findings) {
    for (size_t next = 1; next < stages.size() && !isRayTracing(stages[next].stage); ++next) {
        // Such a geometry shader hands on outputs that it doesn't declare.
        if (stages[next - 1].stage == Stage::Geometry &&
            hasCapability(*stages[next - 1].module, spv::Capability::GeometryShaderPassthroughNV))
            continue;
        VaryingMatcher(stages[next - 1], stages[next], hasMaintenance4).run(findings);
    }
}

} // namespace muster
