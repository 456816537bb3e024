#include "tools/muster/batch.hpp"

#include "diagnostics/refusal.hpp"
#include "frontend/frontend.hpp"
#include "support/wire.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::cli {
namespace {

constexpr const char* reportFix =
    "report this to muster's maintainers, with the input, the command and 'muster --version'";

/// The source on which a front end crashes by itself, without any pass of ours.
std::optional<std::string> frontEndCulprit(std::span<const Source> inputs, const Options& options,
                                           const PoolOptions& pool) {
    std::vector<Source> sources(inputs.begin(), inputs.end());
    sources.insert(sources.end(), options.libraries.begin(), options.libraries.end());
    const auto translate = [&](size_t index) {
        const auto role = options.library || index >= inputs.size() ? frontend::Role::Library : frontend::Role::Shader;
        resultOf([&] { return Result{.spirv = frontend::translate(sources[index], options, role).words}; });
        return std::string();
    };
    std::optional<std::string> culprit;
    runInWorkers(sources.size(), pool, translate, [&](size_t index, const JobOutcome& outcome) {
        if (outcome.kind == JobOutcome::Kind::Crashed && !culprit) culprit = sources[index].path;
    });
    return culprit;
}

Result explainLoss(const Batch& batch, size_t job, const JobOutcome& outcome, const PoolOptions& pool) {
    const auto failure = [](Status status, const Refusal& cause) {
        return Result{.status = status, .diagnostics = {cause.diagnostic}};
    };
    const Location input{.file = batch.inputs(job).front().path};
    if (outcome.kind == JobOutcome::Kind::TimedOut)
        return failure(Status::BadInput,
                       {"limit", outcome.message, "make the shader smaller, or raise --timeout", input});
    if (const auto culprit = frontEndCulprit(batch.inputs(job), batch.options(job), pool))
        return failure(Status::BadInput,
                       {"front-end-crash",
                        fmt::format("the front end crashed on this file ({})", outcome.message),
                        "look for very deep nesting, or in a library for a call to a function with no body; "
                        "glslang's or Slang's maintainers will want the file",
                        {.file = *culprit}});
    return failure(
        Status::InternalError,
        {"internal-error", fmt::format("muster crashed on this file ({})", outcome.message), reportFix, input});
}

} // namespace

Result resultOf(const std::function<Result()>& work) {
    try {
        return work();
    } catch (const Refusal& refusal) {
        return {.status = Status::BadInput, .diagnostics = {refusal.diagnostic}};
    } catch (const std::bad_alloc&) {
        return {.status = Status::BadInput,
                .diagnostics = {{.rule = "limit",
                                 .message = "out of memory",
                                 .fix = "run fewer jobs at once (-j), or allow more memory"}}};
    } catch (const std::exception& error) {
        return {.status = Status::InternalError,
                .diagnostics = {{.rule = "internal-error", .message = error.what(), .fix = reportFix}}};
    }
}

Status runBatch(const Batch& batch, const PoolOptions& pool) {
    Status worst = Status::Ok;
    const auto work = [&](size_t job) { return wire::pack(resultOf([&] { return batch.work(job); })); };
    runInWorkers(batch.count, pool, work, [&](size_t job, const JobOutcome& outcome) {
        Result result = outcome.kind == JobOutcome::Kind::Done ? wire::unpack<Result>(outcome.message)
                                                               : explainLoss(batch, job, outcome, pool);
        worst = std::max(worst, result.status);
        batch.finished(job, std::move(result));
    });
    return worst;
}

Status runForEach(std::span<const Source> sources, const Options& options, const PoolOptions& pool,
                  std::function<Result(size_t job)> work, std::function<void(size_t job, Result result)> finished) {
    return runBatch({.count = sources.size(),
                     .inputs = [&](size_t job) { return sources.subspan(job, 1); },
                     .options = [&](size_t) { return options; },
                     .work = std::move(work),
                     .finished = std::move(finished)},
                    pool);
}

} // namespace muster::cli
