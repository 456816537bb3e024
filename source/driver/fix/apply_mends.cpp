#include "driver/fix/apply_mends.hpp"

#include "diagnostics/refusal.hpp"
#include "driver/fix/mend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace muster::driver {
namespace {

Job withGoal(Job job, Unit::Goal goal) {
    job.units.front().goal = goal;
    return job;
}

bool isCurrent(const EditedFile& file) { return contentHash(readFile(file.path)) == file.hashBefore; }

/// A barrier that mends one shader could hang another that includes the same file.
std::optional<std::string> firstToObject(std::span<const Job> jobs, const std::vector<size_t>& sharers,
                                         const std::vector<EditedFile>& files, const PoolOptions& pool) {
    std::optional<std::string> objector;
    const auto jobAt = [&](size_t index) {
        Job job = withGoal(jobs[sharers[index]], Unit::Goal::TryEdits);
        job.editedFiles = files;
        return job;
    };
    runInPool(sharers.size(), jobAt, pool, [&](size_t index, const JobResult& outcome) {
        if (outcome.result.status != Status::Ok && !objector)
            objector = jobs[sharers[index]].units.front().inputs.front().path;
    });
    return objector;
}

JobResult remarkAt(const std::string& file, std::string message) {
    return {.result = {.diagnostics = {
                           {.severity = Severity::Note, .location = {.file = file}, .message = std::move(message)}}}};
}

JobResult remarkOnUnmended(const Source& input) {
    const bool isModule = extension(input.path) == ".spv" || extension(input.path) == ".spvasm";
    return remarkAt(input.path, isModule || input.contents
                                    ? "nothing is fixed, since --fix needs a source file that it can compile again"
                                    : "nothing is fixed: no new barrier both ends a race here and leaves every barrier "
                                      "reached by all invocations");
}

/// In place of the findings, notes that say what was done about them.
JobResult reportOfMends(JobResult outcome) {
    JobResult report{.mends = std::move(outcome.mends)};
    for (Mend& mend : report.mends) {
        const Diagnostic& race = outcome.result.diagnostics[mend.diagnostic];
        mend.diagnostic = report.result.diagnostics.size();
        Diagnostic done{.rule = race.rule, .severity = Severity::Note};
        for (const SourceEdit& edit : mend.edits) {
            if (edit.text.find(';') == std::string::npos) continue; // A brace.
            // Where it is now: after the lines that earlier edits have added, and its own first line break.
            Location place{.file = edit.file,
                           .line = edit.line + (edit.text[0] == '\r' || edit.text[0] == '\n' ? 1 : 0)};
            for (const Mend& other : report.mends)
                for (const SourceEdit& each : other.edits)
                    if (each.file == edit.file && each.offset < edit.offset) place.line += countLineBreaks(each.text);
            if (done.message.empty()) {
                done.location = place;
                done.message = "fixed: inserted this barrier, and verified it";
            } else {
                done.notes.push_back({place, "and this one"});
            }
        }
        report.result.diagnostics.push_back(std::move(done));
    }
    return report;
}

} // namespace

void applyMends(std::span<const Job> jobs, const PoolOptions& pool, const JobFinished& finished) {
    std::map<size_t, JobResult> mended;
    std::map<std::string, std::set<size_t>> readersOf;
    runInPool(
        jobs.size(), [&](size_t index) { return withGoal(jobs[index], Unit::Goal::Mend); }, pool,
        [&](size_t index, JobResult outcome) {
            if (outcome.result.status > Status::Findings) return;
            for (const std::string& path : outcome.result.dependencies) readersOf[canonicalPath(path)].insert(index);
            if (!outcome.editedFiles.empty())
                mended[index] = std::move(outcome);
            else if (hasRaceToMend(outcome.result))
                finished(index, remarkOnUnmended(jobs[index].units.front().inputs.front()));
        });
    const auto apply = [&](size_t index, JobResult& outcome) {
        if (!std::ranges::all_of(outcome.editedFiles, isCurrent)) // An earlier shader's mend has changed it.
            runInPool(
                1, [&](size_t) { return withGoal(jobs[index], Unit::Goal::Mend); }, pool,
                [&](size_t, JobResult again) { outcome = std::move(again); });
        if (outcome.editedFiles.empty()) return;
        std::set<size_t> sharers;
        for (const EditedFile& file : outcome.editedFiles) sharers.merge(std::set(readersOf[canonicalPath(file.path)]));
        sharers.erase(index);
        if (const auto objector = firstToObject(jobs, {sharers.begin(), sharers.end()}, outcome.editedFiles, pool)) {
            return finished(
                index,
                remarkAt(
                    outcome.editedFiles.front().path,
                    fmt::format("this file is left as it is: a barrier here would mend '{}', but is not safe in '{}'",
                                jobs[index].units.front().inputs.front().path, *objector)));
        }
        for (const EditedFile& file : outcome.editedFiles) {
            if (!isCurrent(file))
                throw Refusal(RuleId::Io, "this file changed while its fix was being verified", "run --fix again",
                              {.file = file.path});
            if (isReadOnly(file.path))
                throw Refusal(RuleId::Io, "this file is read-only, so its fix is not written",
                              "check it out or make it writable, and run --fix again", {.file = file.path});
        }
        for (const EditedFile& file : outcome.editedFiles) writeFile(file.path, file.bytes);
        finished(index, reportOfMends(std::move(outcome)));
    };
    for (auto& entry : mended) {
        Result failure = resultOf([&] {
            apply(entry.first, entry.second);
            return Result{};
        });
        if (failure.status != Status::Ok) finished(entry.first, {.result = std::move(failure)});
    }
}

} // namespace muster::driver
