// What the views show, and the words that they share.
#pragma once

#include "inspect/call_nodes.hpp"
#include "passes/plan/plan.hpp"

#include <map>

namespace muster::inspection {

using analysis::Scope;
using plan::FunctionPlan;

struct Resource {
    std::string name;
    std::string_view kind;
    std::optional<BindingPoint> place; ///< Push constants have none.
    bool isRead;
    bool isWritten;

    std::string_view access() const {
        return isRead && isWritten ? "read, write" : isWritten ? "write" : isRead ? "read" : "";
    }
};

/// An entry point or, in a library, a function.
struct Section {
    std::string name;
    std::string stage; ///< Empty for a function.
    const FunctionPlan& function;
    const plan::EntryPointPlan* entryPoint;
    const Verdict* verdict;
};

/// Open conditions that a reader can't tell apart, such as those of a function's inlined copies.
struct OpenCondition {
    const plan::Condition* first;
    std::string subject;
    size_t count;
};

class Subject {
public:
    Subject(const Source& source, const Module& flattened, const plan::Plan& made, std::span<const CallNode> nodes,
            const Result& outcome);

    const Location& locationOf(Id inst) const;
    /// Where an operation has no line, that of the next one in its block that has.
    const Location& locationOf(const FunctionPlan& function, uint32_t operation) const;
    /// Of a file that locations name; empty if its text is neither on disk nor in the module.
    std::span<const std::string> linesOf(const std::string& file) const;

    /// Its name in the source, or the place that it is loaded from; else empty.
    std::string nameOfValue(Id value) const;
    /// A name or, failing that, the value's number.
    std::string labelOf(const FunctionPlan& function, uint32_t value) const;
    std::vector<Resource> resourcesOf(const FunctionPlan& function) const;
    /// The gravest first.
    std::vector<OpenCondition> openConditionsOf(const FunctionPlan& function) const;
    /// Such as "compute, 64 x 1 x 1".
    static std::string shapeOf(const Section& section);

    const Source& input;
    const Module& module;
    const plan::Plan& plan;
    std::span<const CallNode> calls;
    const Result& checked;
    std::vector<Section> sections;

private:
    mutable std::map<uint32_t, Location> locations; ///< By origin.
    mutable std::map<std::string, std::vector<std::string>> files;
};

std::string_view wordFor(plan::Consequence consequence);
std::string_view wordFor(Scope uniformity);
std::string_view wordFor(const Verdict* verdict);
/// "1 slot", "2 slots".
std::string counted(uint64_t count, std::string_view noun);

std::string textView(const Subject& subject, bool showsAll);
std::string jsonView(const Subject& subject, bool listsProved);
std::string htmlView(const Subject& subject, const Assumptions& stated);

} // namespace muster::inspection
