#include "device/run/runtime_checks.hpp"

#include "device/run/shaders.hpp"

#include <fmt/format.h>

#include <cstring>

namespace muster::device {

BindingPoint RuntimeChecks::freePlace(const Script& script, size_t shader) {
    uint32_t first = 256; // Also past what a shader declares and doesn't use.
    for (const Pipeline& pipeline : script.pipelines)
        for (const Binding& each : pipeline.bindings)
            if (each.set == 0) first = std::max(first, each.binding + 1);
    return {0, first + static_cast<uint32_t>(shader)};
}

RuntimeChecks::RuntimeChecks(Script& target, const Stages& stages) : script(target), bindings(stages.size()) {
    for (size_t number = 0; number < stages.size(); ++number) {
        Pipeline& pipeline = script.pipelines[number];
        for (size_t i = 0; i < stages[number].size(); ++i) {
            const auto table = readInstrumentation(stages[number][i].words);
            if (!table || table->reportBytes == 0) continue;
            const auto buffer = static_cast<uint32_t>(script.buffers.size());
            const auto [report, isNew] =
                reports.try_emplace(table->binding, Report{*table, pipeline.shaders[i].shader, buffer});
            if (isNew)
                script.buffers.push_back(
                    {.name = "muster's report", .bytes = std::vector<uint8_t>(table->reportBytes)});
            pipeline.bind({.set = table->set, .binding = table->binding, .descriptors = {{report->second.buffer}}});
            bindings[number].insert(table->binding);
        }
    }
}

std::vector<Diagnostic> RuntimeChecks::collect(uint32_t pipeline, uint32_t line) {
    std::vector<Diagnostic> diagnostics;
    for (const uint32_t binding : bindings[pipeline]) {
        const Report& report = reports.at(binding);
        std::vector<uint8_t>& bytes = script.buffers[report.buffer].bytes;
        std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
        std::memcpy(words.data(), bytes.data(), bytes.size());
        std::fill(bytes.begin(), bytes.end(), 0);
        for (Violation& violation : decodeReport(report.table, words)) {
            // `a[i] += 1` has two sites, and an inlined function one for each call.
            const Site& site = report.table.sites[violation.site];
            const uint32_t place = site.location.line != 0 ? site.location.line : site.location.wordOffset;
            if (!reported
                     .insert(fmt::format("{} {} {} {} {}", binding, site.condition, place, site.subject,
                                         site.location.file))
                     .second)
                continue;
            moveIntoScript(violation.diagnostic, script, script.shaders[report.shader]);
            violation.diagnostic.notes.push_back({{script.path, line}, "in this run"});
            diagnostics.push_back(std::move(violation.diagnostic));
        }
    }
    return diagnostics;
}

} // namespace muster::device
