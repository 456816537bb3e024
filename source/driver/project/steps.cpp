#include "driver/project/steps.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace muster::project {
namespace {

constexpr size_t mostSteps = 1'000'000;

using Permutation = std::vector<Define>;

void checkStepCount(size_t count, const ShaderGroup& group) {
    if (count > mostSteps)
        throw Refusal("limit", fmt::format("this makes more than {} outputs", mostSteps),
                      "turn some of the permutations into specialization constants", group.location);
}

/// By path: the part of it below the folders that its pattern names outright.
std::map<std::string, std::string> matchSources(const ShaderGroup& group, const std::string& outputFolder) {
    const std::string outputs = relativePath(outputFolder, "") + "/";
    std::map<std::string, std::string> sources;
    for (const auto& [pattern, location] : group.sources) {
        if (pattern.starts_with('!')) {
            for (const std::string& path : matchFiles(pattern.substr(1))) sources.erase(path);
            continue;
        }
        const std::string base = folderOf(isFile(pattern) ? pattern : pattern.substr(0, pattern.find_first_of("*?[")));
        std::vector<std::string> paths = matchFiles(pattern);
        if (!(base + "/").starts_with(outputs))
            std::erase_if(paths, [&](const std::string& path) { return path.starts_with(outputs); });
        if (paths.empty())
            throw Refusal("manifest", fmt::format("no file matches '{}'", pattern),
                          "paths start from the manifest's folder, and are written with /", location);
        for (const std::string& path : paths) sources.emplace(path, relativePath(path, base));
    }
    return sources;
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
            throw Refusal("manifest", fmt::format("'{}' has an unknown placeholder", group.output),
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

std::vector<Step> planSteps(const Manifest& manifest,
                            const std::function<std::string(size_t group, const std::string& name)>& nameOutput) {
    std::vector<Step> steps;
    std::map<std::string, size_t> stepByOutput;
    for (size_t index = 0; index < manifest.groups.size(); ++index) {
        const ShaderGroup& group = manifest.groups[index];
        const std::vector<Permutation> permutations = permutationsOf(group);
        for (const auto& [source, name] : matchSources(group, manifest.outputFolder)) {
            checkStepCount(steps.size() + permutations.size(), group);
            for (const Permutation& permutation : permutations) {
                const std::string file = group.output.empty() ? nameOutput(index, nameWith(name, permutation))
                                                              : fillTemplate(group, name, permutation);
                const Step& step =
                    steps.emplace_back(Step{index, source, permutation, joinPath(manifest.outputFolder, file)});
                if (const auto [known, isNew] = stepByOutput.emplace(step.output, steps.size() - 1); !isNew)
                    throw Refusal("manifest",
                                  fmt::format("'{}' and '{}' would both be written to '{}'",
                                              nameWith(steps[known->second].source, steps[known->second].defines),
                                              nameWith(source, permutation), step.output),
                                  "tell them apart with output, as in output = \"fast/{name}.{TILE}.spv\"",
                                  group.location);
            }
        }
    }
    return steps;
}

} // namespace muster::project
