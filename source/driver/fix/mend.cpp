#include "driver/fix/mend.hpp"

#include "diagnostics/policy.hpp"
#include "diagnostics/rules.hpp"
#include "driver/fix/module_difference.hpp"
#include "driver/fix/source_text.hpp"
#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace muster::driver {
namespace {

/// Each try compiles and checks the shader again. A count gives the same result on every machine.
constexpr size_t mostTriesForRace = 40;
constexpr size_t mostRaces = 32;

bool isAboutBarrier(const Diagnostic& each) {
    return hasRule(each, RuleId::DivergentBarrier) || hasRule(each, RuleId::RacyExit);
}

size_t countBarrierFindings(const Result& result) {
    return static_cast<size_t>(std::ranges::count_if(result.diagnostics, isAboutBarrier));
}

uint32_t countBarriers(const Result& result) {
    uint32_t count = 0;
    for (const Verdict& verdict : result.verdicts) count += verdict.barriers;
    return count;
}

/// With these, a front end sees the edited files, and the check can't be told to overlook a barrier.
Options optionsWith(Options options, std::span<const EditedFile> files) {
    options.strict = false;
    std::erase(options.disabledRules, nameOf(RuleId::DivergentBarrier));
    std::erase(options.disabledRules, nameOf(RuleId::RacyExit));
    options.frontEnd.include = [files](const std::string& path) -> std::optional<std::string> {
        for (const EditedFile& file : files)
            if (isFile(path) && canonicalPath(path) == canonicalPath(file.path)) return file.bytes;
        return std::nullopt;
    };
    return options;
}

bool gainsOnlyBarriers(const Unit& unit, std::span<const EditedFile> files) {
    const auto holdsFor = [&](const Source& source, frontend::Role role) {
        const auto before = frontend::translate(source, optionsWith(unit.options, {}), role).words;
        const auto after = frontend::translate(source, optionsWith(unit.options, files), role).words;
        return !before.empty() && !after.empty() && differsOnlyInBarriers(before, after);
    };
    return holdsFor(unit.inputs.front(), frontend::Role::Shader) &&
           std::ranges::all_of(unit.options.libraries,
                               [&](const Source& library) { return holdsFor(library, frontend::Role::Library); });
}

// One race may need two barriers: in a loop, one after the write and one after the read. So the search for a race
// tries each place alone, and then goes on from those after which the same two lines still race, with the places that
// the check proposes then. At the end, barriers that later ones have made needless are taken out again.
class Mender {
public:
    Mender(const Unit& checked, const Result& found) : unit(checked), filesRead(found.dependencies) {}

    void run(JobResult& outcome) {
        const Attempt start = attempt({});
        Attempt best = start;
        std::set<Race> tried;
        while (tried.size() < mostRaces) {
            const auto next = std::ranges::find_if(best.races, [&](const auto& each) {
                return !tried.contains(each.first) && each.second.severity == Severity::Error;
            });
            if (next == best.races.end()) break;
            tried.insert(next->first);
            if (auto better = mendRace(best, next->first)) best = std::move(*better);
        }
        dropNeedless(best);
        // Where some barrier is at risk, the check doesn't list all others that are, so ours can't be vouched for.
        if (best.barriers.empty() || best.barrierFindings != 0) return;
        outcome.editedFiles = filesWith(best.barriers);
        describe(best, outcome);
    }

private:
    using Place = std::pair<std::string, NewBarrier>;
    using Line = std::pair<std::string, uint32_t>; ///< In the file as it was.
    using Race = std::set<Line>;

    struct Attempt {
        std::vector<Place> barriers;
        std::map<Race, Diagnostic> races{}; ///< Their locations are mapped back to the files as they were.
        bool compiles = false;
        size_t barrierFindings = 0;
        uint32_t barrierCount = 0;
    };

    /// Only a file that the front end has read can be edited: not one that a module's line information names.
    const SourceText* textOf(const std::string& path) {
        if (const auto known = texts.find(path); known != texts.end()) return &known->second;
        const auto isSame = [&](const std::string& read) { return canonicalPath(read) == canonicalPath(path); };
        if (!isFile(path) || std::ranges::none_of(filesRead, isSame)) return nullptr;
        // Edits under two names of one file would undo each other.
        if (std::ranges::any_of(texts, [&](const auto& each) { return isSame(each.first); })) return nullptr;
        Language language = unit.inputs.front().language;
        for (const Source& library : unit.options.libraries)
            if (isSame(library.path)) language = frontend::languageOfPath(path);
        if (language == Language::ByExtension) language = frontend::languageOfPath(path);
        if (language == Language::ByExtension && extension(path) != ".glsl")
            language = frontend::languageOfPath(unit.inputs.front().path);
        if (language == Language::Spirv || language == Language::SpirvAssembly) return nullptr;
        const bool isGlsl = language != Language::Slang && language != Language::Hlsl;
        return &texts.try_emplace(path, path, readFile(path), isGlsl).first->second;
    }

    std::map<std::string, std::vector<SourceEdit>> editsFor(const std::vector<Place>& barriers) const {
        std::map<std::string, std::vector<NewBarrier>> byFile;
        for (const auto& [path, barrier] : barriers) byFile[path].push_back(barrier);
        std::map<std::string, std::vector<SourceEdit>> edits;
        for (const auto& [path, list] : byFile) edits[path] = texts.at(path).editsFor(list);
        return edits;
    }

    std::vector<EditedFile> filesWith(const std::vector<Place>& barriers) const {
        std::vector<EditedFile> files;
        for (const auto& [path, edits] : editsFor(barriers))
            files.push_back({path, contentHash(texts.at(path).bytes()), texts.at(path).bytesWith(edits)});
        return files;
    }

    static Race raceOf(const Diagnostic& finding) {
        const Location& other = placeOfCause(finding);
        return {{finding.location.file, finding.location.line}, {other.file, other.line}};
    }

    Attempt attempt(std::vector<Place> barriers) const {
        const std::vector<EditedFile> files = filesWith(barriers);
        auto edits = editsFor(barriers);
        const auto mapBack = [&](Location& location) {
            for (const SourceEdit& edit : edits[location.file]) {
                if (edit.line == location.line) location.column = 0;
                if (edit.line < location.line)
                    location.line =
                        std::max(edit.line, location.line - std::min(location.line, countLineBreaks(edit.text)));
            }
        };
        Result result = check(unit.inputs.front(), optionsWith(unit.options, files));
        Attempt made{.barriers = std::move(barriers),
                     .compiles = result.status <= Status::Findings,
                     .barrierFindings = countBarrierFindings(result),
                     .barrierCount = countBarriers(result)};
        for (Diagnostic& finding : result.diagnostics) {
            // A race that is left only for some subgroup sizes isn't gone.
            const bool counts = hasRule(finding, RuleId::DataRace) || hasRule(finding, RuleId::SubgroupSize) ||
                                (finding.severity == Severity::Error && !finding.proposals.empty());
            if (!counts) continue;
            mapBack(finding.location);
            for (Note& note : finding.notes) mapBack(note.location);
            for (BarrierProposal& proposal : finding.proposals) mapBack(proposal.location);
            made.races.emplace(raceOf(finding), std::move(finding));
        }
        return made;
    }

    /// What the check proposes; then, in case its lines are too coarse, around those statements and the two accesses.
    std::vector<Place> placesFor(const Diagnostic& race) {
        using enum BarrierProposal::Place;
        std::vector<Place> places;
        const auto add = [&](const std::string& path, const std::vector<NewBarrier>& barriers) {
            for (const NewBarrier& barrier : barriers)
                if (std::ranges::count(places, Place{path, barrier}) == 0) places.emplace_back(path, barrier);
        };
        std::vector<BarrierProposal> proposals = race.proposals;
        for (const auto side : {BeforeStatement, AfterStatement, EndOfLoopBody})
            for (const Location& access : {race.location, placeOfCause(race)})
                if (!race.proposals.empty()) proposals.push_back({access, side, race.proposals.front().memory});
        for (const BarrierProposal& proposal : proposals)
            if (const SourceText* text = textOf(proposal.location.file))
                add(proposal.location.file, text->placesFor(proposal));
        for (const auto& [path, barrier] : std::vector(places)) add(path, texts.at(path).placesAround(barrier));
        return places;
    }

    std::optional<Attempt> mendRace(const Attempt& from, const Race& race) {
        std::vector<Attempt> halfWay{from};
        size_t tries = 0;
        for (size_t index = 0; index < halfWay.size() && tries < mostTriesForRace; ++index) {
            const Attempt base = halfWay[index];
            for (const Place& place : placesFor(base.races.at(race))) {
                if (std::ranges::count(base.barriers, place) != 0) continue;
                if (++tries > mostTriesForRace) break;
                std::vector<Place> barriers = base.barriers;
                barriers.push_back(place);
                Attempt next = attempt(std::move(barriers));
                if (!next.compiles || next.barrierFindings > from.barrierFindings ||
                    next.barrierCount <= base.barrierCount)
                    continue;
                if (next.races.contains(race))
                    halfWay.push_back(std::move(next));
                else if (gainsOnlyBarriers(unit, filesWith(next.barriers)))
                    return blame(std::move(next), from, race);
            }
        }
        return std::nullopt;
    }

    Attempt blame(Attempt mended, const Attempt& from, const Race& race) {
        for (size_t index = from.barriers.size(); index < mended.barriers.size(); ++index)
            raceOfBarrier[mended.barriers[index]] = race;
        return mended;
    }

    void dropNeedless(Attempt& best) const {
        for (size_t index = 0; best.barriers.size() > 1 && index < best.barriers.size(); ++index) {
            std::vector<Place> fewer = best.barriers;
            fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
            Attempt without = attempt(std::move(fewer));
            const auto isLeftAnyway = [&](const auto& each) { return best.races.contains(each.first); };
            if (!without.compiles || without.barrierFindings > best.barrierFindings ||
                !std::ranges::all_of(without.races, isLeftAnyway) ||
                !gainsOnlyBarriers(unit, filesWith(without.barriers)))
                continue;
            best = std::move(without);
            --index;
        }
    }

    /// Each edit goes with one finding, so that applying all of a report's fixes gives the file that --fix writes.
    void describe(const Attempt& best, JobResult& outcome) const {
        const std::vector<Diagnostic>& findings = outcome.result.diagnostics;
        const auto findingFor = [&](const Place& place) {
            // A race that showed only once another was mended goes with the first that is gone.
            auto found = std::ranges::find(findings, raceOfBarrier.at(place), raceOf);
            if (found == findings.end())
                found = std::ranges::find_if(findings, [&](const Diagnostic& each) {
                    return !each.proposals.empty() && !best.races.contains(raceOf(each));
                });
            return found == findings.end() ? 0 : static_cast<size_t>(found - findings.begin());
        };
        std::map<size_t, std::vector<Place>> byFinding;
        std::map<std::pair<std::string, size_t>, size_t> findingOfStatement; // Barriers at one share its braces.
        for (const Place& place : best.barriers) {
            const auto known = findingOfStatement.try_emplace({place.first, place.second.statement}, findingFor(place));
            byFinding[known.first->second].push_back(place);
        }
        for (const auto& [finding, places] : byFinding) {
            Mend& mend = outcome.mends.emplace_back(Mend{.diagnostic = finding});
            for (const auto& [path, edits] : editsFor(places))
                mend.edits.insert(mend.edits.end(), edits.begin(), edits.end());
        }
    }

    const Unit& unit;
    std::vector<std::string> filesRead;
    std::map<std::string, SourceText> texts;
    std::map<Place, Race> raceOfBarrier;
};

} // namespace

bool hasRaceToMend(const Result& result) {
    return std::ranges::any_of(result.diagnostics, [](const Diagnostic& each) {
        return each.severity == Severity::Error && !each.proposals.empty();
    });
}

void findMends(const Unit& unit, JobResult& outcome) {
    if (hasRaceToMend(outcome.result) && !unit.inputs.front().contents) Mender(unit, outcome.result).run(outcome);
}

bool toleratesEdits(const Unit& unit, std::span<const EditedFile> files) {
    const Result before = check(unit.inputs.front(), optionsWith(unit.options, {}));
    const Result after = check(unit.inputs.front(), optionsWith(unit.options, files));
    return after.status <= Status::Findings && gainsOnlyBarriers(unit, files) &&
           (countBarrierFindings(after) == 0 || countBarriers(after) == countBarriers(before));
}

} // namespace muster::driver
