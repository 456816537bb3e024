#include "tools/muster/summary.hpp"

#include "diagnostics/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

namespace muster::cli {
namespace {

using SharedMemory = Verdict::SharedMemory;

std::string counted(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Those that a proof rests on.
std::set<std::string> assumptionsOf(const Verdict& verdict) {
    std::set<std::string> all;
    if (verdict.kind == Verdict::Kind::ProvedUnderAssumptions)
        all.insert(verdict.assumptions.begin(), verdict.assumptions.end());
    if (verdict.sharedMemory == SharedMemory::Proved)
        all.insert(verdict.sharedMemoryAssumptions.begin(), verdict.sharedMemoryAssumptions.end());
    return all;
}

std::string listEntryPoint(const Report::EntryPoint& entryPoint) {
    const Verdict& verdict = entryPoint.verdict;
    constexpr const char* ofBarriers[] = {"proved to reach every barrier together",
                                          "proved to reach every barrier together, under assumptions", "has findings"};
    constexpr const char* ofMemory[] = {"shared memory not checked", "no shared memory",
                                        "shared memory proved free of races", "shared memory unproved",
                                        "a finding in shared memory"};
    const bool isTrivial = verdict.barriers == 0 && verdict.kind != Verdict::Kind::Findings;
    std::string text = fmt::format("{}: {} ({}, {}): {}{}\n", entryPoint.input, verdict.entryPoint, entryPoint.stage,
                                   counted(verdict.barriers, "barrier"),
                                   isTrivial ? "" : fmt::format("{}; ", ofBarriers[static_cast<size_t>(verdict.kind)]),
                                   ofMemory[static_cast<size_t>(verdict.sharedMemory)]);
    for (const std::string& assumption : assumptionsOf(verdict))
        text += fmt::format("  assuming that {}\n", assumption);
    for (const Diagnostic& pair : verdict.unproved) {
        text += fmt::format("  {}: {}\n", describe(pair.location), pair.message);
        for (const Note& note : pair.notes) text += fmt::format("    {}: {}\n", describe(note.location), note.message);
    }
    return text;
}

} // namespace

std::string summaryOf(const Report& report, bool listsEntryPoints) {
    std::string text;
    std::map<std::string, size_t> assumptions;
    std::map<SharedMemory, size_t> byMemory;
    size_t withBarriers = 0, reached = 0, reachedAssuming = 0;
    for (const Report::EntryPoint& entryPoint : report.entryPoints) {
        const Verdict& verdict = entryPoint.verdict;
        withBarriers += verdict.barriers != 0 ? 1 : 0;
        reached += verdict.barriers != 0 && verdict.kind != Verdict::Kind::Findings ? 1 : 0;
        reachedAssuming += verdict.barriers != 0 && verdict.kind == Verdict::Kind::ProvedUnderAssumptions ? 1 : 0;
        ++byMemory[verdict.sharedMemory];
        if (listsEntryPoints)
            text += listEntryPoint(entryPoint);
        else
            for (const std::string& assumption : assumptionsOf(verdict)) ++assumptions[assumption];
    }
    const auto addLine = [&](size_t count, std::string_view line) {
        if (count != 0) text.append(line).append("\n");
    };
    const auto addMemory = [&](SharedMemory kind, std::string_view words) {
        addLine(byMemory[kind], fmt::format("  {} {}", byMemory[kind], words));
    };
    text += fmt::format("{} ({} with barriers): {} with findings\n", counted(report.entryPoints.size(), "entry point"),
                        withBarriers, report.count(Verdict::Kind::Findings));
    addLine(reached, fmt::format("  {} proved to reach every barrier together{}", reached,
                                 reachedAssuming != 0 ? fmt::format(", {} under assumptions", reachedAssuming) : ""));
    addMemory(SharedMemory::Proved, "proved free of races in shared memory");
    addMemory(SharedMemory::Unproved,
              listsEntryPoints ? "with shared memory unproved" : "with shared memory unproved; --verbose says why");
    addMemory(SharedMemory::NotChecked, "not checked for races");
    for (const auto& [assumption, count] : assumptions)
        text += fmt::format("  {} assuming that {}\n", count, assumption);

    size_t allowed = 0, accepted = 0;
    for (const Diagnostic& each : report.diagnostics)
        if (isAccepted(each)) ++(each.isAllowedInSource ? allowed : accepted);
    addLine(accepted, counted(accepted, "finding") + " accepted by the baseline");
    addLine(allowed, counted(allowed, "finding") + " allowed by a comment");
    addLine(report.skippedInputs, counted(report.skippedInputs, "file") + " skipped: no shader, or no entry point");
    addLine(report.failedInputs, counted(report.failedInputs, "input") + " could not be checked");
    return printable(text);
}

std::string summaryOfRun(const Report& report, bool optimizes, bool listsEntryPoints) {
    const Report::Run run = report.run.value_or(Report::Run{});
    if (run.shaders == 0) return "muster: the program made no shader, or else it went past the Vulkan loader\n";
    std::string text = fmt::format("muster: the program made {}; equal ones count once below\n{}",
                                   counted(run.shaders, "shader"), summaryOf(report, listsEntryPoints));
    if (run.withoutCode != 0)
        text += counted(run.withoutCode, "shader") + " came without SPIR-V, as an identifier or a driver's binary\n";
    if (run.unfinished != 0) text += counted(run.unfinished, "check") + " interrupted\n";
    if (optimizes)
        text += fmt::format("{} optimized, {} left unchanged\n", counted(run.optimized, "shader"),
                            run.shaders - run.optimized);
    return text;
}

} // namespace muster::cli
