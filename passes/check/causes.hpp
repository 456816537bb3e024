// The notes that lead from a value that varies back to where the variation comes from. Any rule may use them.
#pragma once

#include "passes/analysis/uniformity/uniformity.hpp"

#include <muster/diagnostic.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace muster::analysis {

/// Adds notes to a diagnostic that has its location already.
class NoteWriter {
public:
    NoteWriter(const Module& source, Diagnostic& target) : module(source), diagnostic(target) {}

    void note(Id inst, std::string message);
    /// "`what` through this call of 'f'", for the calls that lead to `inst` and not to `other` too.
    void noteCalls(Id inst, Id other, const std::string& what);
    /// Each named value with the next thing that it depends on, and last the origin. `site` computes the value that
    /// is explained, and `unnamed` is what to call it as long as it has no name.
    void noteCauses(const Explanation& why, Id site, std::string unnamed = "the condition");

private:
    void noteSteps(const Explanation& why, Id site);
    void noteOrigin(const Explanation::Origin& origin, Id site);
    void noteRacingWrite(const Explanation::Origin& origin);
    void noteStep(Id inst, std::string message);
    void passThrough(Id inst, const std::string& name);
    std::string subject() const { return subjectName.empty() ? unnamedSubject : "'" + subjectName + "'"; }
    std::string link(const char* plain) const {
        return readsByAddress ? "is read at an address that depends on" : plain;
    }

    const Module& module;
    Diagnostic& diagnostic;

    // The value that the next note is about.
    Id named = Id::None;
    std::string subjectName;
    std::string unnamedSubject;
    bool readsByAddress = false;
    size_t stepNotes = 0;
};

/// The name that the user gave a value or a variable. Empty for what a front end made up.
std::string userName(const Module& module, Id value);
/// A specialization constant by its name in quotes, or by its number.
std::string describeConstant(const Module& module, Id constant);
/// Where a branch's condition is written. A front end may leave the branch itself with the line of what came before.
Id conditionSite(const Module& module, Id branch);
/// The same for all copies of an instruction, and for all the instructions of a source line.
std::string placeKey(const Module& module, Id inst);

bool isSameInSubgroup(const Module& module, Id inst);
/// The binding, if a load and a write meet only because their variables share it.
std::optional<uint32_t> sharedBinding(const Module& module, const Explanation::Origin& origin);

} // namespace muster::analysis
