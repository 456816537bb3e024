#include "passes/check/barriers/wording.hpp"

#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"

#include <fmt/format.h>

namespace muster::analysis {
namespace {

using Root = Explanation::Origin;
using Step = Explanation::Step;
using Exit = Reconvergence::Exit;

constexpr size_t mostStepNotes = 8;
constexpr size_t mostCallNotes = 6;
constexpr size_t mostStepsToLine = 8;

const char* semanticOf(spv::BuiltIn builtIn) {
    switch (builtIn) {
    case spv::BuiltIn::GlobalInvocationId: return " (SV_DispatchThreadID)";
    case spv::BuiltIn::LocalInvocationId: return " (SV_GroupThreadID)";
    case spv::BuiltIn::LocalInvocationIndex: return " (SV_GroupIndex)";
    default: return "";
    }
}

bool isSameInSubgroup(const Module& module, Id inst) {
    return has(factsOf(module.op(inst)), Fact::Agreed) && !isPartial(module, inst);
}

class FindingWriter {
public:
    FindingWriter(const Module& source, const Fault& described)
        : module(source), fault(described), origin(described.why.origin) {}

    Diagnostic write() {
        const bool isRace = origin.kind == Root::Race;
        diagnostic = {.rule = isRace ? "racy-exit" : "divergent-barrier", .location = locate(module, fault.barrier)};
        diagnostic.message = isRace ? fmt::format("a race decides which invocations reach this {}", barrierName())
                                    : fmt::format("not every invocation reaches this {}", barrierName());
        noteExit();
        noteCalls(fault.barrier, fault.branch, fmt::format("the {} is reached", barrierName()));
        noteCalls(fault.branch, fault.barrier, "the condition is reached");
        noteSteps();
        noteOrigin();
        diagnostic.fix = isRace ? raceFix() : divergenceFix();
        if (sharedBinding())
            diagnostic.fix += "; or, if they are different resources, give each its own binding (for HLSL registers, "
                              "with -fvk-u-shift)";
        return std::move(diagnostic);
    }

    std::string identity() const {
        const Id cause = origin.write != Id::None ? origin.inst : fault.branch;
        const std::string file = locate(module, cause).file;
        const std::string function = nameOf(module, module.origin(cause).function);
        return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", static_cast<int>(origin.kind),
                           file.substr(file.find_last_of("/\\") + 1), function.substr(0, function.find('(')),
                           static_cast<int>(fault.way), origin.write != Id::None ? "" : firstName,
                           nameOf(module, origin.variable));
    }

private:
    void note(Id inst, std::string message) { diagnostic.notes.push_back({placeOf(inst), std::move(message)}); }

    /// glslang gives no line to the branch after an `&&`, so that takes the line of the code before it.
    Location placeOf(Id inst) const {
        Id near = inst;
        for (size_t steps = 0; hasLines() && near != Id::None && steps < mostStepsToLine; ++steps) {
            if (Location location = locate(module, near); location.line != 0) return location;
            const Id previous = module.previous(near);
            near = previous != Id::None ? previous : module.last(module.previous(module.parent(near)));
        }
        return locate(module, inst);
    }
    bool hasLines() const { return diagnostic.location.line != 0; }

    std::string barrierName() const {
        const Op op = module.op(fault.barrier);
        if (op == OpSetMeshOutputsEXT) return "call of SetMeshOutputs";
        if (op == OpEmitMeshTasksEXT || op == OpFunctionCall) return "call of EmitMeshTasks";
        return has(factsOf(op), Fact::Collective) ? "barrier" : "cooperative matrix operation";
    }

    /// Empty for what the front end made up.
    std::string sourceName(Id value) const {
        const std::string name = nameOf(module, value);
        const bool isMadeUp =
            name == "param" || name.starts_with("param.") || name.starts_with('@') || name == "indexable";
        return isMadeUp ? "" : name.substr(name.starts_with("in.var.") ? 7 : 0);
    }

    std::string variableName() const {
        std::string name = sourceName(origin.variable);
        // GLSL's blocks need no name, since their members are in scope.
        if (name.empty() && origin.field != Index::any && isVariable(module.op(origin.variable)))
            name = memberName(module, pointeeOf(module, origin.variable), origin.field);
        if (!name.empty()) return "'" + name + "'";
        if (const auto binding = decorationValue(module, origin.variable, spv::Decoration::Binding))
            return fmt::format("binding {}", *binding);
        return origin.space == Space::Shared ? "shared memory" : origin.space == Space::Output ? "an output" : "memory";
    }

    /// A front end may leave a branch with the line of what came before it.
    Id conditionSite(Id branch) const {
        const Id condition = module.arg(branch, 0);
        const bool isAtHand = module.parent(condition) == module.parent(branch) && module.op(condition) != OpPhi &&
                              nameOf(module, condition).empty() &&
                              module[condition].inlinedAt == module[branch].inlinedAt;
        return isAtHand ? condition : branch;
    }

    /// Slang writes a loop's test as `if (test) {} else break`, and gives the break no line of its own.
    bool isLoopTest() const {
        if (fault.way != Exit::LoopBreak || fault.exit == fault.branch) return fault.way == Exit::LoopBreak;
        const Id merge = module.mergeInstruction(module.parent(fault.branch));
        return module.op(fault.branch) == OpBranchConditional && merge != Id::None &&
               module.arg(fault.branch, 1) == module.arg(merge, 0) &&
               module.arg(fault.branch, 2) == module.parent(fault.exit);
    }

    void noteExit() {
        const Id condition = conditionSite(fault.branch);
        const char* differs = origin.kind == Root::Race ? "may differ" : "differs";
        if (fault.way == Exit::None)
            return note(condition, fmt::format("it depends on this condition, which {} between invocations", differs));
        if (isLoopTest())
            return note(condition,
                        fmt::format("the loop ends on this condition, which {} between invocations", differs));
        const char* action = fault.way == Exit::Return      ? "return"
                             : fault.way == Exit::Continue  ? "skip the rest of the iteration"
                             : fault.way == Exit::LoopBreak ? "leave the loop"
                                                            : "break out";
        note(fault.exit, fmt::format("some invocations {} here", action));
        note(condition, fmt::format("because this condition {} between invocations", differs));
    }

    /// The calls that lead to `inst`, as far as they don't lead to `other` too.
    void noteCalls(Id inst, Id other, const std::string& what) {
        const auto chainOf = [&](Id from) {
            std::vector<Id> calls;
            for (Id call = module[from].inlinedAt; call != Id::None; call = module[call].inlinedAt)
                calls.push_back(call);
            return calls;
        };
        std::vector<Id> calls = chainOf(inst);
        std::vector<Id> others = chainOf(other);
        // Calls that both share matter only to the barrier: they say which copy this is.
        while (inst != fault.barrier && !calls.empty() && !others.empty() && calls.back() == others.back()) {
            calls.pop_back();
            others.pop_back();
        }
        for (size_t i = 0; i < calls.size(); ++i) {
            if (i + 1 >= mostCallNotes && i + 1 < calls.size()) continue;
            const Id callee = module.origin(i == 0 ? inst : calls[i - 1]).function;
            const std::string name = functionName(module, callee);
            const bool isMadeUpBySlang = name.ends_with("_wtwrapper");
            if (!isMadeUpBySlang) note(calls[i], fmt::format("{} through this call of '{}'", what, name));
        }
    }

    /// Each named value is told with the next thing that it depends on.
    void noteSteps() {
        size_t told = 0;
        const auto tell = [&](Id inst, std::string message) {
            if (told++ < mostStepNotes) note(inst, std::move(message));
        };
        for (const Step& step : fault.why.steps) {
            const std::string name = step.kind == Step::Value ? sourceName(step.inst)
                                     : step.kind == Step::Store
                                         ? sourceName(basePointer(module, module.arg(step.inst, 0)))
                                         : "";
            if (step.kind == Step::LoopExit) {
                if (const std::string leaving = sourceName(step.inst); !leaving.empty()) take(step.inst, leaving, tell);
                leavesLoop = true;
            } else if (step.kind == Step::Choice) {
                tell(conditionSite(step.inst),
                     leavesLoop
                         ? fmt::format(
                               "{} leaves a loop that invocations exit at different iterations, on this condition",
                               subject())
                         : fmt::format("{} is chosen by this condition, which differs too", subject()));
                named = Id::None;
                subjectName.clear();
                leavesLoop = false;
                isAfterChoice = true;
            } else if (!name.empty()) {
                take(step.inst, name, tell);
            } else if (step.inst != origin.inst && step.kind == Step::Value &&
                       readTarget(module, step.inst) != Id::None &&
                       spaceOf(module, readTarget(module, step.inst)) != Space::Local) {
                readsByAddress = true;
            } else if (!hasLines() && step.inst != origin.inst && step.inst != conditionSite(fault.branch) &&
                       named == Id::None) {
                tell(step.inst, fmt::format("by way of this {}", opcodeName(module, step.inst)));
            }
            if (step.kind == Step::Value && !name.empty() && step.inst != origin.inst)
                if (const Id target = readTarget(module, step.inst); target != Id::None)
                    readsByAddress = spaceOf(module, target) != Space::Local;
        }
    }

    void take(Id inst, const std::string& name, auto&& tell) {
        if (firstName.empty()) firstName = name;
        if (name != subjectName && (named != Id::None || readsByAddress))
            tell(named != Id::None ? named : inst, fmt::format("{} {} '{}'", subject(), link("depends on"), name));
        // A phi has no line of its own, so a later step under the same name says more.
        if (name != subjectName || module.op(named) == OpPhi) named = inst;
        if (name != subjectName) readsByAddress = false;
        subjectName = name;
    }

    std::string subject() const {
        return !subjectName.empty() ? "'" + subjectName + "'" : isAfterChoice ? "that condition" : "the condition";
    }
    std::string link(const char* plain) const {
        return readsByAddress ? "is read at an address that depends on" : plain;
    }

    std::string describeSource() const {
        switch (origin.kind) {
        case Root::BuiltIn: {
            const std::string name = nameOf(module, origin.variable);
            const bool isScalar = module.op(pointeeOf(module, origin.variable)) != OpTypeVector;
            const std::string axis = origin.field < 3 && !isScalar ? std::string{'.', "xyz"[origin.field]} : "";
            if (name.starts_with("gl_")) return name + axis;
            const spv::BuiltIn builtIn = *builtInOf(module, origin.variable);
            return fmt::format("the built-in {}{}{}", nameOf(builtIn), axis, semanticOf(builtIn));
        }
        case Root::Input: return fmt::format("an input, {}", variableName());
        case Root::Uninitialized:
            return origin.variable != Id::None && !sourceName(origin.variable).empty()
                       ? fmt::format("{}, which may not be initialized", variableName())
                       : "a variable that may not be initialized";
        default: break;
        }
        const Fact facts = factsOf(module, origin.inst);
        const std::string_view name = opcodeName(module, origin.inst);
        if (has(facts, Fact::Atomic)) return "an atomic operation, which gives each invocation its own result";
        if (isSameInSubgroup(module, origin.inst))
            return fmt::format("{}, whose result is the same within a subgroup at best", name);
        return fmt::format("{}, whose result may differ between invocations", name);
    }

    void noteOrigin() {
        if (origin.write == Id::None) {
            Id site = origin.kind == Root::Instruction || named == Id::None ? origin.inst : named;
            if (site == Id::None) site = conditionSite(fault.branch);
            const bool isItself = origin.kind == Root::Uninitialized && !subjectName.empty() && !readsByAddress &&
                                  (origin.variable == Id::None || sourceName(origin.variable) == subjectName);
            return note(site, isItself ? subject() + " may not be initialized"
                                       : fmt::format("{} {} {}", subject(), link("comes from"), describeSource()));
        }
        note(origin.inst, fmt::format("{} {} this load of {}", subject(), link("comes from"), variableName()));
        if (origin.kind == Root::OtherWorkgroups)
            note(origin.write, "other workgroups may write there at any time, here");
        else
            noteRacingWrite();
        if (const auto binding = sharedBinding())
            note(origin.write, fmt::format("it writes through another variable, but both have binding {}", *binding));
        noteCalls(origin.write, origin.inst, "the write is reached");
    }

    /// The binding, if the load and the write meet only because their variables share it.
    std::optional<uint32_t> sharedBinding() const {
        if (origin.write == Id::None || module.count(origin.write) == 0 || !module.isIdAt(origin.write, 0)) return {};
        Id written = module.arg(origin.write, 0);
        if (module.op(written) == OpImageTexelPointer || (module.op(written) == OpLoad && !isPointer(module, written)))
            written = module.arg(written, 0);
        written = basePointer(module, written);
        const auto binding = decorationValue(module, written, spv::Decoration::Binding);
        const bool isShared = binding == decorationValue(module, origin.variable, spv::Decoration::Binding);
        return isShared && written != origin.variable ? binding : std::nullopt;
    }

    void noteRacingWrite() {
        const char* when = origin.route.goesRound
                               ? (origin.route.isLater ? " in the next iteration" : " in the iteration before")
                               : "";
        if (origin.route.passesBarrier)
            note(origin.write,
                 fmt::format("this writes there{}, and the barrier between them doesn't order {}", when, memoryKind()));
        else if (origin.route.isLater)
            note(origin.write,
                 fmt::format("this may overwrite it{}, while a slow invocation has yet to load it", when));
        else
            note(origin.write, fmt::format("this writes there{}, and no barrier makes the load wait for it", when));
    }

    const char* memoryKind() const {
        return origin.space == Space::Buffer   ? "buffers"
               : origin.space == Space::Image  ? "images"
               : origin.space == Space::Output ? "outputs"
                                               : "shared memory";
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
        if (isSameInSubgroup(module, origin.inst) || builtInOf(module, origin.variable) == spv::BuiltIn::SubgroupId)
            fix += "; or, if the workgroup is one subgroup, pass --assume-subgroup-size";
        if (const auto id = decorationValue(module, fault.specConstant, spv::Decoration::SpecId))
            fix += fmt::format(
                "; or, if the value of specialization constant {0} rules this out, pass --assume-spec {0}=VALUE", *id);
        return fix;
    }

    const Module& module;
    const Fault& fault;
    const Root& origin;
    Diagnostic diagnostic;

    // The value that the next note is about.
    Id named = Id::None;
    std::string subjectName;
    std::string firstName;
    bool readsByAddress = false;
    bool leavesLoop = false;
    bool isAfterChoice = false;
};

} // namespace

Wording putIntoWords(const Module& module, const Fault& fault) {
    FindingWriter writer(module, fault);
    Diagnostic diagnostic = writer.write();
    return {std::move(diagnostic), writer.identity()};
}

} // namespace muster::analysis
