// Modes: values that are settled once and may be tested often, as `USE_SHARED`, `params.passes` or the length of a
// workgroup's row. Code is often right only because two tests of one agree, so a fault behind a mode is tried for each
// way in which its tests can come out together:
//
//     if (pass < 2 && x >= n) return;       three cases:  pass < 2   2 <= pass <= 4   pass > 4
//     if (pass > 4) barrier();
#pragma once

#include "passes/analysis/uniformity/uniformity.hpp"
#include "passes/check/specializer.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace muster::analysis {

struct Mode {
    /// Each gives all the tests their outcomes. The likeliest to fail is the last.
    std::vector<std::vector<Specialization::Known>> cases;
    /// Other workgroups may be in another case, and run the code that this one leaves out.
    bool differsBetweenWorkgroups = false;
};

class Modes {
public:
    Modes(const Module& source, const Cfg& graph, Uniformity& analysis);

    /// The mode that a condition, a part of it or a switch tests, if another test shares it: its index in `all`.
    /// `truth` is the outcome that leads to the fault.
    std::optional<size_t> behind(Id test, bool truth);

    std::vector<Mode> all;

private:
    /// The same for all the instructions that compute one value.
    using Expression = std::vector<uint32_t>;
    struct Test {
        Id inst;
        bool isNegated = false; ///< For a boolean mode: it is the opposite.
    };
    struct Subject {
        std::vector<Test> tests;
        uint32_t uses = 0;
        bool isInteger = false;
        bool usesWorkgroupId = false;
        std::vector<Id> unknowns; ///< Values that are made once, and must be uniform for it to be a mode.
        std::optional<size_t> index;
    };

    void addTest(Id inst);
    void addUses(Id inst);
    std::optional<Expression> describe(Id value, Subject& subject, Test& test) const;
    bool isMadeOnce(Id value) const;
    bool isUniform(const Subject& subject);
    Mode casesOf(const Subject& subject, Id wanted, bool truth) const;

    const Module& module;
    const Cfg& cfg;
    Uniformity& uniformity;
    std::map<Expression, Subject> subjects;
    std::unordered_map<Id, Subject*> subjectOfTest;
};

} // namespace muster::analysis
