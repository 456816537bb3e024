#include "passes/check/causes.hpp"

#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "passes/analysis/uniformity/assume_uniform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

namespace muster::analysis {
namespace {

using Root = Explanation::Origin;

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

const char* nameOfSpace(Space space) {
    return space == Space::Buffer   ? "buffers"
           : space == Space::Image  ? "images"
           : space == Space::Output ? "outputs"
                                    : "shared memory";
}

std::string nameOfVariable(const Module& module, const Root& origin) {
    std::string name = userName(module, origin.variable);
    // GLSL's blocks need no name, since their members are in scope.
    if (name.empty() && origin.field != Index::any && isVariable(module.op(origin.variable)))
        name = memberName(module, pointeeOf(module, origin.variable), origin.field);
    if (!name.empty() && !name.starts_with("__")) return "'" + name + "'";
    if (const auto binding = decorationValue(module, origin.variable, spv::Decoration::Binding))
        return fmt::format("binding {}", *binding);
    return origin.space == Space::Shared ? "shared memory" : origin.space == Space::Output ? "an output" : "memory";
}

std::string describeOrigin(const Module& module, const Root& origin) {
    switch (origin.kind) {
    case Root::BuiltIn: {
        const std::string name = nameOf(module, origin.variable);
        const bool isScalar = module.op(pointeeOf(module, origin.variable)) != OpTypeVector;
        const std::string axis = origin.field < 3 && !isScalar ? std::string{'.', "xyz"[origin.field]} : "";
        if (name.starts_with("gl_")) return name + axis;
        const spv::BuiltIn builtIn = *builtInOf(module, origin.variable);
        return fmt::format("the built-in {}{}{}", nameOf(builtIn), axis, semanticOf(builtIn));
    }
    case Root::Input:
        if (view::ImageAccess{module, origin.inst}) return "an input attachment";
        return fmt::format("an input, {}", nameOfVariable(module, origin));
    case Root::Uninitialized:
        if (origin.space == Space::Shared) return nameOfVariable(module, origin) + ", which nothing has written yet";
        return !userName(module, origin.variable).empty()
                   ? fmt::format("{}, which may not be initialized", nameOfVariable(module, origin))
                   : "a variable that may not be initialized";
    case Root::Polled:
        return fmt::format("this load of {}, which a loop polls: it may change between two invocations' loads",
                           nameOfVariable(module, origin));
    default: break;
    }
    const std::string_view name = opcodeName(module, origin.inst);
    if (view::Atomic{module, origin.inst}) return "an atomic operation, which gives each invocation its own result";
    if (isSameInSubgroup(module, origin.inst))
        return fmt::format("{}, whose result is the same within a subgroup at best", name);
    return fmt::format("{}, whose result may differ between invocations", name);
}

} // namespace

std::string userName(const Module& module, Id value) {
    // Those of glslang, then DXC's prefixes. Names that start with two underscores are reserved in every language.
    constexpr std::string_view temporaries[] = {"param",     "indexable", "flattenTemp", "scalarCopy", "storeTemp",
                                                "coordTemp", "intermVec", "tempArg",     "tempReturn"};
    constexpr std::string_view prefixes[] = {"@", "__", "param.", "temp.var."};

    std::string name = nameOf(module, value);
    const bool isNumbered =
        name.size() > 2 && name.starts_with("_S") && name.find_first_not_of("0123456789", 2) == name.npos;
    if (isNumbered || std::find(std::begin(temporaries), std::end(temporaries), name) != std::end(temporaries) ||
        std::any_of(std::begin(prefixes), std::end(prefixes), [&](auto prefix) { return name.starts_with(prefix); }))
        return "";
    // DXC's inputs, and the copies that Slang makes for a debugger.
    for (const std::string_view prefix : {"in.var.", "_dbgvar_"})
        if (name.starts_with(prefix)) return name.substr(prefix.size());
    return name;
}

std::string describeConstant(const Module& module, Id constant) {
    if (const std::string name = userName(module, constant); !name.empty()) return "'" + name + "'";
    return fmt::format("specialization constant {}",
                       decorationValue(module, constant, spv::Decoration::SpecId).value());
}

Id conditionSite(const Module& module, Id branch) {
    const Id condition = view::Choice{module, branch}.selector();
    const bool isAtHand = module.parent(condition) == module.parent(branch) && module.op(condition) != OpPhi &&
                          nameOf(module, condition).empty() && module[condition].inlinedAt == module[branch].inlinedAt;
    return isAtHand ? condition : branch;
}

std::string placeKey(const Module& module, Id inst) {
    const Location at = locate(module, inst);
    return fmt::format("{}:{}:{}", at.file, at.line, at.line != 0 ? at.column : at.wordOffset);
}

bool isSameInSubgroup(const Module& module, Id inst) {
    return has(factsOf(module.op(inst)), Fact::Agreed) &&
           view::SubgroupOp{module, inst}.operation() == spv::GroupOperation::Reduce;
}

std::optional<uint32_t> sharedBinding(const Module& module, const Root& origin) {
    if (origin.write == Id::None || module.count(origin.write) == 0 || !module.isIdAt(origin.write, 0)) return {};
    const Id written = basePointer(module, pointerBehind(module, view::Unary{module, origin.write}.operand()));
    const auto binding = decorationValue(module, written, spv::Decoration::Binding);
    const bool isShared = binding == decorationValue(module, origin.variable, spv::Decoration::Binding);
    return isShared && written != origin.variable ? binding : std::nullopt;
}

void NoteWriter::note(Id inst, std::string message) {
    // glslang gives no line to the branch after an `&&`, so that takes the line of the code before it.
    Location place = locate(module, inst);
    Id near = inst;
    for (size_t steps = 1;
         diagnostic.location.line != 0 && place.line == 0 && near != Id::None && steps < mostStepsToLine; ++steps) {
        const Id previous = module.previous(near);
        near = previous != Id::None ? previous : module.last(module.previous(module.parent(near)));
        if (Location earlier = locate(module, near); earlier.line != 0) place = std::move(earlier);
    }
    diagnostic.notes.push_back({std::move(place), std::move(message)});
}

void NoteWriter::noteCalls(Id inst, Id other, const std::string& what) {
    const auto chainOf = [&](Id from) {
        std::vector<Id> calls;
        for (Id call = module[from].inlinedAt; call != Id::None; call = module[call].inlinedAt) calls.push_back(call);
        return calls;
    };
    std::vector<Id> calls = chainOf(inst);
    for (std::vector<Id> others = chainOf(other); !calls.empty() && !others.empty() && calls.back() == others.back();
         others.pop_back())
        calls.pop_back();
    for (size_t i = 0; i < calls.size(); ++i) {
        if (i + 1 >= mostCallNotes && i + 1 < calls.size()) continue;
        const std::string name = functionName(module, module.origin(i == 0 ? inst : calls[i - 1]).function);
        const bool isMadeUpBySlang = name.ends_with("_wtwrapper");
        if (!isMadeUpBySlang) note(calls[i], fmt::format("{} through this call of '{}'", what, name));
    }
}

void NoteWriter::noteCauses(const Explanation& why, Id site, std::string unnamed) {
    named = Id::None;
    subjectName.clear();
    unnamedSubject = std::move(unnamed);
    readsByAddress = false;
    stepNotes = 0;
    noteSteps(why, site);
    noteOrigin(why.origin, site);
}

void NoteWriter::noteStep(Id inst, std::string message) {
    if (stepNotes++ < mostStepNotes) note(inst, std::move(message));
}

void NoteWriter::passThrough(Id inst, const std::string& name) {
    if (name != subjectName && (named != Id::None || readsByAddress))
        noteStep(named != Id::None ? named : inst, fmt::format("{} {} '{}'", subject(), link("depends on"), name));
    // A phi has no line of its own, so a later step under the same name says more.
    if (name != subjectName || module.op(named) == OpPhi) named = inst;
    if (name != subjectName) readsByAddress = false;
    subjectName = name;
}

void NoteWriter::noteSteps(const Explanation& why, Id site) {
    using Step = Explanation::Step;
    bool leavesLoop = false;
    for (const Step& step : why.steps) {
        if (step.kind == Step::Choice) {
            noteStep(conditionSite(module, step.inst),
                     subject() +
                         (leavesLoop ? " leaves a loop that invocations exit at different iterations, on this condition"
                                     : " is chosen by this condition, which differs too"));
            named = Id::None;
            subjectName.clear();
            unnamedSubject = "that condition";
            leavesLoop = false;
            continue;
        }
        leavesLoop |= step.kind == Step::LoopExit;
        if (step.kind == Step::Value && assertedValue(module, step.inst) != Id::None) {
            const Id call = module[step.inst].inlinedAt;
            noteStep(call != Id::None ? call : step.inst,
                     "assumeUniform can't hold here, since the local id is part of the value");
        }
        const bool isStore = step.kind == Step::Store;
        const std::string name =
            userName(module, isStore ? basePointer(module, view::Store{module, step.inst}.pointer()) : step.inst);
        const bool isOnTheWay = step.kind == Step::Value && step.inst != why.origin.inst;
        const Id target = isOnTheWay ? readTarget(module, step.inst) : Id::None;
        const bool readsMemory = target != Id::None && spaceOf(module, target) != Space::Local;
        if (!name.empty()) {
            passThrough(step.inst, name);
            if (target != Id::None) readsByAddress = readsMemory;
        } else if (readsMemory) {
            readsByAddress = true;
        } else if (step.kind != Step::LoopExit && diagnostic.location.line == 0 && step.inst != why.origin.inst &&
                   step.inst != site && named == Id::None) {
            noteStep(step.inst, fmt::format("by way of this {}", opcodeName(module, step.inst)));
        }
    }
}

void NoteWriter::noteOrigin(const Root& origin, Id site) {
    if (origin.write == Id::None) {
        const bool isAtInstruction =
            origin.kind == Root::Instruction || origin.kind == Root::Polled || named == Id::None;
        const Id place = isAtInstruction ? origin.inst : named;
        const bool isItself = origin.kind == Root::Uninitialized && !subjectName.empty() && !readsByAddress &&
                              (origin.variable == Id::None || userName(module, origin.variable) == subjectName);
        return note(place != Id::None ? place : site,
                    isItself ? subject() + " may not be initialized"
                             : fmt::format("{} {} {}", subject(), link("comes from"), describeOrigin(module, origin)));
    }
    note(origin.inst,
         fmt::format("{} {} this load of {}", subject(), link("comes from"), nameOfVariable(module, origin)));
    if (origin.kind == Root::OtherWorkgroups)
        note(origin.write, "other workgroups may write there at any time, here");
    else
        noteRacingWrite(origin);
    if (const auto binding = sharedBinding(module, origin))
        note(origin.write, fmt::format("it writes through another variable, but both have binding {}", *binding));
    noteCalls(origin.write, origin.inst, "the write is reached");
}

void NoteWriter::noteRacingWrite(const Root& origin) {
    const Phases::Route& route = origin.route;
    const char* when = !route.goesRound ? "" : route.isLater ? " in the next iteration" : " in the iteration before";
    if (route.passesBarrier)
        note(origin.write, fmt::format("this writes there{}, and the barrier between them doesn't order {}", when,
                                       nameOfSpace(origin.space)));
    else if (route.isLater)
        note(origin.write, fmt::format("this may overwrite it{}, while a slow invocation has yet to load it", when));
    else
        note(origin.write, fmt::format("this writes there{}, and no barrier makes the load wait for it", when));
}

} // namespace muster::analysis
