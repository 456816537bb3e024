// The findings that a project knows of and accepts. docs/findings.md describes the file.
#pragma once

#include "driver/job.hpp"

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace muster::driver {

/// A finding is accepted for one input in one permutation, and only with the causes and callers that it had.
class Baseline {
public:
    enum class Use : uint8_t {
        Read,
        Write, ///< Every finding is accepted and recorded. The file need not exist.
    };
    /// Throws `Refusal` if the file is no baseline, so that nothing else is overwritten either.
    Baseline(std::string file, Use chosen);
    /// For reading, with the file's text at hand.
    Baseline(std::string file, std::string_view text);

    bool isBeingWritten() const { return use == Use::Write; }
    /// What to tell the user once, if the file is of version 1.
    std::optional<Diagnostic> advice() const;

    /// Lets the job's units accept what the baseline holds for them.
    void applyTo(Job& job) const;

    void record(const Job& job, const Result& result);
    /// What a run knows of the permutations of its inputs.
    enum class Coverage : uint8_t {
        OwnPermutation, ///< One command of a build, whose other commands have other macros.
        AllIfPlain,     ///< A run with no macros stands for all permutations.
        All,
    };
    /// Writes what was recorded, and keeps the entries that this run says nothing about. Returns a note if some of
    /// those are of version 1. Throws `Refusal` if an input could not be checked.
    std::optional<Diagnostic> write(Coverage coverage) const;

private:
    /// What was compiled.
    struct Subject {
        std::string input;                    ///< From the baseline's folder.
        std::vector<std::string> permutation; ///< The macros and frozen constants, sorted.
        auto operator<=>(const Subject&) const = default;
    };
    struct Entry {
        std::string file; ///< Of the cause.
        std::string rule;
        std::string fingerprint;
        std::vector<std::string> parts;
        auto operator<=>(const Entry&) const = default;
    };
    struct Contents {
        int version = 0; ///< 0 if there is no file yet.
        std::map<Subject, std::set<Entry>> findings;
        std::set<Entry> fromVersion1; ///< These know only the file of their cause.
    };

    Contents read() const;
    Contents parse(std::string_view text) const;
    std::string render(const Contents& contents) const;
    std::string storedPath(const std::string& path) const;
    std::string pathHere(const std::string& stored) const;
    Subject subjectOf(const Source& input, const Options& options) const;

    std::string filePath;
    Use use;
    Contents stored;
    std::map<Subject, std::set<Entry>> recorded;
    std::set<std::string> rulesApplied;
    std::map<std::string, bool> filesRead; ///< With whether a job that had no macros read it.
    bool lacksInputs = false;
};

} // namespace muster::driver
