// The work of one job. It reads files and writes none: whoever asked for it does that.
#pragma once

#include "diagnostics/source_edit.hpp"
#include "driver/job.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::driver {

struct OutputFile {
    /// What an earlier run would have left at the path, and so what may be replaced.
    enum class Kind : uint8_t {
        Module,
        ModuleInPlace,     ///< It may replace its own input, as spirv-opt's does.
        SignedDisassembly, ///< "a.spvasm" for "a.spv", which may well be that module's source.
        Depfile,
        Reflection,
        Other,
    };
    std::string path{};
    std::string bytes{};
    Kind kind = Kind::Module;
};

/// How a `SignedDisassembly` ends.
constexpr std::string_view disassemblySignature = "; Disassembled by muster\n";

/// A file that a front end read, or looked for: one that appears later can hide an include further down the path.
struct FileState {
    std::string path{};
    std::string hash{}; ///< Empty if there was no such file.
};

/// The verified edits that end one race.
struct Mend {
    size_t diagnostic = 0; ///< Its position in the result.
    std::vector<SourceEdit> edits{};
};

struct JobResult {
    Result result{};                 ///< Of all the units, without their modules.
    std::vector<OutputFile> files{}; ///< Empty if the job failed.
    std::vector<FileState> filesSeen{};
    bool isPassedOver = false;
    std::vector<Mend> mends{};
    std::vector<EditedFile> editedFiles{};     ///< With all the mends.
    std::vector<std::string> inputOfVerdict{}; ///< Of a pipeline, whose entry points come from several inputs.
};

JobResult runJob(const Job& job);

/// What `work` returns, or else its exception as a failed result.
Result resultOf(const std::function<Result()>& work);

/// The diagnostic for a fault of muster's own.
Diagnostic internalError(std::string message, Location location = {});

// For the way to a worker and back, and for the cache.
std::string packJob(const Job& job);
Job unpackJob(std::string_view bytes);
std::string packResult(const JobResult& result);
JobResult unpackResult(std::string_view bytes);

} // namespace muster::driver
