#pragma once

#include "passes/plan/conditions/condition.hpp"
#include "passes/transform/instrument/built_ins.hpp"
#include "passes/transform/instrument/report_format.hpp"

namespace muster::plan {

/// A check's outcome. All three may be vectors, with one check in each component.
struct Failure {
    const Condition* condition;
    Id happened;
    std::array<Id, 2> operands;
};

/// Declares the report buffer, and writes the code that fills it: a record for each site, then the claims of
/// `StoreClaims`.
class ReportBuffer {
public:
    ReportBuffer(CodeWriter& writer, Instrumentation& table, uint32_t sites, uint32_t claimWords);

    struct Entry {
        uint32_t site;
        std::array<Id, 4> words; ///< The operands of the first component that failed, two words each.
    };
    Entry addSite(const Failure& failure);
    /// Counts a failure at a site, and records it if it is the first there.
    void write(Id site, const std::array<Id, 4>& words, BuiltIns& builtIns);
    /// Writes a claim's word if that is 0, and gives what it was.
    Id claimWord(Id index, Id value);

private:
    Id pointerTo(Id type, std::initializer_list<Id> indices);
    Id declareArray(Id element, uint32_t length, uint32_t stride);
    Id declareStruct(std::initializer_list<std::pair<Id, uint32_t>> membersAndOffsets);
    std::array<Id, 2> packOperand(Id value, Site::OperandType& type);

    CodeWriter& code;
    Module& module;
    Instrumentation& instrumentation;
    spv::StorageClass storage;
    spv::Scope scope;
    Id variable = Id::None;
};

/// Whether any component is true.
Id anyOf(CodeWriter& code, Id truths);

} // namespace muster::plan
