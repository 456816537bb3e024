#include "driver/project/steps.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <map>
#include <numeric>
#include <set>
#include <span>

namespace muster::project {
namespace {

constexpr size_t mostSteps = 1'000'000;

using Permutation = std::vector<Define>;

void checkStepCount(size_t count, const ShaderGroup& group) {
    if (count > mostSteps)
        throw Refusal(RuleId::Limit, fmt::format("this makes more than {} outputs", mostSteps),
                      "turn some of the permutations into specialization constants", group.location);
}

/// The folders that a pattern names outright.
std::string baseOf(const std::string& pattern) {
    return folderOf(isFile(pattern) ? pattern : pattern.substr(0, pattern.find_first_of("*?[")));
}

bool isWithin(const std::string& path, const std::string& folder) {
    return (relativePath(path, "") + "/").starts_with(relativePath(folder, "") + "/");
}

struct Matches {
    std::map<std::string, std::string> sources; ///< By path: the part of it below its pattern's base.
    const SourcePattern* unmatched = nullptr;
};

Matches matchSources(const ShaderGroup& group, const std::string& outputFolder,
                     const std::set<std::string>& earlierOutputs, const std::vector<Step>& planned) {
    const std::string outputs = relativePath(outputFolder, "") + "/";
    Matches matches;
    for (const SourcePattern& source : group.sources) {
        const std::string& pattern = source.pattern;
        if (pattern.starts_with('!')) {
            std::erase_if(matches.sources,
                          [&](const auto& each) { return matchesPath(pattern.substr(1), each.first); });
            continue;
        }
        const std::string base = baseOf(pattern);
        const bool wantsOutputs = isWithin(base, outputFolder);
        std::vector<std::string> paths = matchFiles(pattern);
        std::erase_if(paths, [&](const std::string& path) {
            return earlierOutputs.contains(path) || (!wantsOutputs && path.starts_with(outputs));
        });
        if (wantsOutputs || paths.empty())
            for (const Step& step : planned)
                for (const Product& product : step.products)
                    if (matchesPath(pattern, product.output) && (wantsOutputs || outputs == "./"))
                        paths.push_back(relativePath(product.output, ""));
        if (paths.empty()) return {.unmatched = &source};
        for (const std::string& path : paths) matches.sources.emplace(path, relativePath(path, base));
    }
    return matches;
}

bool isExcluded(const Permutation& permutation, const ShaderGroup& group) {
    const auto holds = [&](const Axis& condition) {
        return std::any_of(permutation.begin(), permutation.end(), [&](const Define& define) {
            return define.name == condition.name &&
                   std::count(condition.values.begin(), condition.values.end(), define.value) > 0;
        });
    };
    return std::any_of(group.exclusions.begin(), group.exclusions.end(), [&](const std::vector<Axis>& conditions) {
        return std::all_of(conditions.begin(), conditions.end(), holds);
    });
}

std::vector<Permutation> permutationsOf(const ShaderGroup& group) {
    size_t count = 1;
    for (const Axis& axis : group.axes) checkStepCount(count *= axis.values.size(), group);
    std::vector<Permutation> permutations;
    for (size_t index = 0; index < count; ++index) {
        Permutation permutation;
        size_t stride = count;
        for (const Axis& axis : group.axes) {
            stride /= axis.values.size();
            permutation.push_back({axis.name, axis.values[index / stride % axis.values.size()]});
        }
        if (!isExcluded(permutation, group)) permutations.push_back(std::move(permutation));
    }
    return permutations;
}

std::string fitForFileName(std::string value) {
    for (char& c : value)
        if (!std::isalnum(static_cast<unsigned char>(c)) && c != '-') c = '_';
    return value;
}

std::string fillTemplate(const ShaderGroup& group, const std::string& name, const Permutation& permutation) {
    std::map<std::string, std::string> values{{"name", name},
                                              {"stem", name.substr(0, name.size() - extension(name).size())}};
    for (const Define& define : permutation) values[define.name] = fitForFileName(define.value);
    std::string filled;
    for (std::string_view rest = group.output;;) {
        const size_t open = rest.find('{');
        filled += rest.substr(0, open);
        if (open == std::string_view::npos) return filled;
        const size_t close = rest.find('}', open);
        const auto value = values.find(std::string(rest.substr(open + 1, close - open - 1)));
        if (close == std::string_view::npos || value == values.end())
            throw Refusal(RuleId::Manifest, fmt::format("'{}' has an unknown placeholder", group.output),
                          "use {name}, {stem}, or a permutation's name in braces", group.location);
        filled += value->second;
        rest.remove_prefix(close + 1);
    }
}

std::string nameWith(std::string name, const Permutation& permutation) {
    for (const Define& define : permutation) name += fmt::format(".{}_{}", define.name, fitForFileName(define.value));
    return name;
}

} // namespace

std::vector<Step> planSteps(const Manifest& manifest, const std::set<std::string>& earlierOutputs,
                            const std::function<std::string(size_t group, const std::string& name)>& nameOutput) {
    std::vector<Step> steps;
    std::map<std::string, std::string> makerOfOutput;
    std::deque<size_t> waiting(manifest.groups.size());
    std::iota(waiting.begin(), waiting.end(), size_t{0});
    std::stable_partition(waiting.begin(), waiting.end(), [&](size_t index) {
        return std::ranges::none_of(manifest.groups[index].sources, [&](const SourcePattern& source) {
            return isWithin(baseOf(source.pattern), manifest.outputFolder);
        });
    });
    for (size_t postponed = 0; !waiting.empty(); waiting.pop_front()) {
        const size_t index = waiting.front();
        const ShaderGroup& group = manifest.groups[index];
        const auto [sources, unmatched] = matchSources(group, manifest.outputFolder, earlierOutputs, steps);
        if (unmatched && ++postponed > waiting.size())
            throw Refusal(RuleId::Manifest, fmt::format("no file matches '{}'", unmatched->pattern),
                          "paths start from the manifest's folder, and are written with /", unmatched->location);
        if (unmatched) { // A later group may make what it wants.
            waiting.push_back(index);
            continue;
        }
        postponed = 0;
        const std::vector<Permutation> permutations = permutationsOf(group);
        const size_t firstStep = steps.size();
        for (const auto& [source, name] : sources) {
            // A pipeline's later sources join the steps of its first.
            if (!group.isPipeline || steps.size() == firstStep) {
                checkStepCount(steps.size() + permutations.size(), group);
                for (const Permutation& permutation : permutations) steps.push_back({index, permutation, {}});
            }
            for (Step& step : std::span(steps).last(permutations.size())) {
                const std::string maker = nameWith(source, step.defines);
                const std::string file = group.output.empty() ? nameOutput(index, nameWith(name, step.defines))
                                                              : fillTemplate(group, name, step.defines);
                const std::string output = joinPath(manifest.outputFolder, joinPath(group.folder, file));
                step.products.push_back({source, output});
                if (const auto [known, isNew] = makerOfOutput.emplace(output, maker); !isNew)
                    throw Refusal(
                        RuleId::Manifest,
                        fmt::format("'{}' and '{}' would both be written to '{}'", known->second, maker, output),
                        group.isPipeline
                            ? "give each pipeline a name, as in name = \"water\", or tell them apart with output"
                            : "tell them apart with output, as in output = \"fast/{name}.{TILE}.spv\"",
                        group.location);
            }
        }
    }
    return steps;
}

} // namespace muster::project
