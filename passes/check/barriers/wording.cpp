#include "passes/check/barriers/wording.hpp"

#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "passes/check/causes.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>

namespace muster::analysis {
namespace {

class FindingWriter {
    using Root = Explanation::Origin;
    using Exit = Reconvergence::Exit;

public:
    FindingWriter(const Module& source, const Fault& described, const EntryPointFaults& found)
        : module(source), fault(described), all(found), origin(described.why.origin), notes(source, diagnostic) {}

    Diagnostic write() {
        const bool isRace = origin.kind == Root::Race;
        diagnostic = diagnose(ruleOfFault(fault),
                              isRace ? "a race decides which invocations reach this " + barrierName()
                                     : "not every invocation reaches this " + barrierName(),
                              isRace ? raceFix() : divergenceFix(), locate(module, fault.barrier));
        noteExit();
        // The calls that both share matter only to the barrier: they say which copy this is.
        notes.noteCalls(fault.barrier, Id::None, fmt::format("the {} is reached", barrierName()));
        notes.noteCalls(fault.branch, fault.barrier, "the condition is reached");
        notes.noteCauses(fault.why, conditionSite(module, fault.branch));
        if (all.exhaustedCases != 0)
            notes.note(fault.barrier, fmt::format("the proof by cases stopped at its limit of {} cases, so this may be "
                                                  "a false alarm; --assume-spec leaves fewer",
                                                  all.exhaustedCases));
        if (sharedBinding(module, origin))
            diagnostic.fix += "; or, if they are different resources, give each its own binding (for HLSL registers, "
                              "with -fvk-u-shift)";
        addSetting();
        return std::move(diagnostic);
    }

private:
    void addSetting() {
        const Setting& setting = all.safeSetting;
        if (setting.description.empty()) {
            if (const auto id = decorationValue(module, fault.sizeConstant, spv::Decoration::SpecId))
                diagnostic.fix +=
                    fmt::format("; or, if the workgroup's size rules this out, pass --assume-spec {}=VALUE", *id);
            return;
        }
        notes.note(fault.barrier, "it is safe if " + setting.description);
        diagnostic.fix += fmt::format("; or, if {}, pass", setting.description);
        for (const SpecValue& each : setting.values)
            diagnostic.fix += fmt::format(" --assume-spec {}={}", each.id, each.value);
        if (setting.subgroupSizes.size() == 1)
            diagnostic.fix += fmt::format(" --assume-subgroup-size {}", setting.subgroupSizes[0]);
        else if (!setting.subgroupSizes.empty())
            diagnostic.fix += " --assume-subgroup-size with that number";
    }

    std::string barrierName() const {
        const Op op = module.op(fault.barrier);
        if (op == OpSetMeshOutputsEXT) return "call of SetMeshOutputs";
        if (op == OpEmitMeshTasksEXT || op == OpFunctionCall) return "call of EmitMeshTasks";
        return has(factsOf(op), Fact::Collective) ? "barrier" : "cooperative matrix operation";
    }

    /// Slang writes a loop's test as `if (test) {} else break`, and gives the break no line of its own.
    bool isLoopTest() const {
        if (fault.way != Exit::LoopBreak || fault.exit == fault.branch) return fault.way == Exit::LoopBreak;
        const view::Merge merge{module, module.mergeInstruction(module.parent(fault.branch))};
        const view::BranchConditional branch{module, fault.branch};
        return branch && merge && branch.trueTarget() == merge.mergeBlock() &&
               branch.falseTarget() == module.parent(fault.exit);
    }

    void noteExit() {
        const Id condition = conditionSite(module, fault.branch);
        const char* differs = origin.kind == Root::Race ? "may differ" : "differs";
        if (fault.way == Exit::None)
            return notes.note(condition,
                              fmt::format("it depends on this condition, which {} between invocations", differs));
        if (isLoopTest())
            return notes.note(condition,
                              fmt::format("the loop ends on this condition, which {} between invocations", differs));
        const char* action = fault.way == Exit::Return      ? "return"
                             : fault.way == Exit::Continue  ? "skip the rest of the iteration"
                             : fault.way == Exit::LoopBreak ? "leave the loop"
                                                            : "break out";
        notes.note(fault.exit, fault.neverEnds
                                   ? "some invocations never leave this loop, since nothing can change what it tests"
                                   : fmt::format("some invocations {} here", action));
        notes.note(condition, fmt::format("because this condition {} between invocations", differs));
    }

    std::string raceFix() const {
        const auto position = [&](Id inst) {
            const Location location = locate(module, inst);
            return location.line != 0 ? fmt::format("line {}", location.line)
                                      : fmt::format("word {}", location.wordOffset);
        };
        const std::string load = "the load at " + position(origin.inst);
        const std::string write = "the write at " + position(origin.write);
        const char* needed =
            origin.space == Space::Buffer  ? "memoryBarrierBuffer() and barrier(), or AllMemoryBarrierWithGroupSync(),"
            : origin.space == Space::Image ? "memoryBarrierImage() and barrier(), or AllMemoryBarrierWithGroupSync(),"
            : origin.route.passesBarrier   ? "barrier(), or GroupMemoryBarrierWithGroupSync(),"
                                           : "a barrier";
        return fmt::format("put {} on every path from {} to {}, where all invocations pass", needed,
                           origin.route.isLater ? load : write, origin.route.isLater ? write : load);
    }

    std::string controlFix() const {
        if (origin.kind == Root::Uninitialized) return "initialize it on every path";
        if (fault.neverEnds) return "give the loop a way to end that doesn't wait for what comes after the barrier";
        if (origin.kind == Root::Polled)
            return "let one invocation load the value and put it in a shared variable, which all read between two "
                   "barriers";
        if (origin.kind == Root::OtherWorkgroups)
            return "let one invocation load the value and put it in a shared variable, which all read after a barrier; "
                   "or, if one workgroup is dispatched, pass --assume-one-workgroup";
        if (has(factsOf(module.op(origin.inst)), Fact::Atomic) && fault.way != Exit::None)
            return "let one invocation make the atomic operation and put its result in a shared variable, which all "
                   "read after a barrier";
        if (fault.way == Exit::None)
            return fmt::format("move the {} out of the branch, and guard only the work around it", barrierName());
        if (isLoopTest())
            return "loop to a bound that the whole workgroup shares, and guard the work in the body instead";
        if (fault.isInLoop && fault.way != Exit::Continue)
            return "keep those invocations in the loop and guard their work; to end it early, let all decide by a "
                   "shared flag between two barriers";
        return "keep those invocations running, and guard their loads and stores instead";
    }

    std::string divergenceFix() const {
        std::string fix = controlFix();
        const bool isOfSubgroup =
            isSameInSubgroup(module, origin.inst) || builtInOf(module, origin.variable) == spv::BuiltIn::SubgroupId;
        if (isOfSubgroup && all.safeSetting.description.empty())
            fix += "; or, if the workgroup is one subgroup, pass --assume-subgroup-size";
        return fix;
    }

    const Module& module;
    const Fault& fault;
    const EntryPointFaults& all;
    const Root& origin;
    Diagnostic diagnostic;
    NoteWriter notes;
};

} // namespace

Diagnostic putIntoWords(const Module& module, const Fault& fault, const EntryPointFaults& all) {
    return FindingWriter(module, fault, all).write();
}

} // namespace muster::analysis
