#pragma once

#include "passes/transform/instrument/report_buffer.hpp"

namespace muster::plan {

/// Decides when one function's failures reach the report buffer, so that checks add few branches.
///
/// Outside loops they wait for each other and share a branch. In a loop an invocation only keeps its first error and
/// its first advice in variables, so the loop has no new branch and a driver can still unroll it.
class FailureLog {
public:
    FailureLog(CodeWriter& writer, ReportBuffer& buffer, BuiltIns& inputs)
        : code(writer), report(buffer), builtIns(inputs) {}

    /// Call it first, for each condition that is in a loop.
    void expectInLoop(Id function, const Condition& condition);

    /// What it uses must dominate the next `writeWaiting`.
    void add(const Failure& failure);
    /// The same from inside a branch.
    void addNow(const Failure& failure);
    void writeWaiting();
    /// Call it wherever the invocation may end, and between loops.
    void writeKept();

    bool isInLoop = false;

private:
    /// Variables for a site's number plus one, and for its operands' words.
    struct Kept {
        Id site = Id::None;
        std::array<Id, 4> words{};
    };
    Kept& keptFor(const Condition& condition) { return kept[condition.consequence == Consequence::Advice ? 1 : 0]; }
    void keep(const Failure& failure);

    CodeWriter& code;
    ReportBuffer& report;
    BuiltIns& builtIns;
    std::vector<Failure> waiting;
    std::array<Kept, 2> kept;
};

} // namespace muster::plan
