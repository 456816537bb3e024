// `muster build`. It works in the manifest's folder, so that no output and no cache key depends on where that is.
#pragma once

#include "driver/baseline.hpp"
#include "driver/batch.hpp"
#include "driver/plan_jobs.hpp"
#include "driver/project/cache.hpp"
#include "driver/project/steps.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace muster::project {

struct BuildListener {
    std::function<void(const Step&, driver::JobResult)> stepFinished{};
    std::function<void(const Step&, size_t compiled, size_t toCompile)> progressed{};
    std::function<void(const Diagnostic&)> remark{};
};

struct BuildTotals {
    Status status = Status::Ok;
    size_t outputs = 0;
    size_t compiled = 0;
    size_t cached = 0;
    size_t removed = 0;
};

class Build {
public:
    /// `parsedGroups` has the arguments of each of the manifest's groups.
    Build(std::string manifestFile, Manifest parsed, std::vector<driver::Recipe> parsedGroups);

    /// Refuses to replace a file that it didn't write.
    void writeNinjaFile(const std::string& path) const;

    BuildTotals run(const PoolOptions& pool, const BuildListener& listener);

private:
    driver::Job jobOf(size_t step) const;
    std::vector<std::string> outputsOf(const Step& step) const;
    std::string recipeOf(size_t step) const;
    std::string nameOfBuild() const;
    size_t removeOrphans();
    driver::OverwriteGuard guard() const;
    void deliver(size_t step, driver::JobResult& outcome, const driver::OverwriteGuard& protection);

    std::string manifestName;
    Manifest manifest;
    std::vector<driver::Recipe> groups;
    Cache cache;
    std::map<std::string, driver::Baseline> baselines;
    std::map<std::string, std::string> written; ///< The hash of each output that this build or an earlier one wrote.
    std::vector<Step> steps;
    std::vector<std::string> toolIdentities; ///< By group.
};

} // namespace muster::project
