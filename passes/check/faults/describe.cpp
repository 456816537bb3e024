#include "passes/check/faults/describe.hpp"

#include "diagnostics/rules.hpp"
#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"
#include "passes/check/causes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace muster::execute {
namespace {

bool isWriting(const Event& event) { return event.mode == AccessMode::Write || event.mode == AccessMode::AtomicWrite; }

const char* verbOf(const Event& event) {
    switch (event.mode) {
    case AccessMode::Write: return "writes";
    case AccessMode::AtomicWrite: return "atomically updates";
    case AccessMode::AtomicRead: return "atomically reads";
    default: return "reads";
    }
}

std::string spellId(const Size3& id) {
    return id[1] == 0 && id[2] == 0 ? std::to_string(id[0]) : fmt::format("({}, {}, {})", id[0], id[1], id[2]);
}

std::string memoryName(MemoryKind memory) {
    switch (memory) {
    case MemoryKind::Shared: return "shared memory";
    case MemoryKind::Payload: return "the payload";
    case MemoryKind::Output: return "an output";
    case MemoryKind::PushConstant: return "push constants";
    case MemoryKind::Input: return "an input";
    case MemoryKind::Local: return "an array";
    default: return "a resource";
    }
}

/// A loop's header often has no line, and its merge instruction has that of the `for` or `while`.
Location locateLoop(const Module& module, Id header) { return locate(module, module.mergeInstruction(header)); }

class FaultWriter {
public:
    FaultWriter(const Module& source, const Fault& described, const std::function<uint32_t(const Location&)>& lines)
        : module(source), fault(described), shownLine(lines),
          element(described.place ? elementName(source, *described.place) : "") {}

    Diagnostic write() {
        switch (fault.kind) {
        case FaultKind::Race: writeRace(); break;
        case FaultKind::OutOfBounds: writeOutOfBounds(); break;
        case FaultKind::UninitializedRead: writeUninitializedRead(); break;
        case FaultKind::DivergentBarrier: writeParting(); break;
        case FaultKind::EndlessLoop:
            begin(RuleId::EndlessLoop, fault.first,
                  fmt::format("{} was still in this loop after {} turns, when the reference device stopped it",
                              who(fault.first), fault.index),
                  "make sure that its condition becomes false, and that what it waits for is written");
            break;
        default: writeCondition();
        }
        diagnostic.witness = witness();
        return std::move(diagnostic);
    }

private:
    void begin(RuleId rule, const Event& event, std::string message, std::string fix) {
        diagnostic = diagnose(rule, std::move(message), std::move(fix), locate(module, event.inst));
    }
    void note(Id inst, std::string message) { diagnostic.notes.push_back({locate(module, inst), std::move(message)}); }

    std::string who(const Event& event) const {
        const Size3& workgroup = event.invocation.workgroup;
        const bool namesWorkgroup = workgroup != Size3{} || (fault.second && fault.first.invocation.workgroup !=
                                                                                 fault.second->invocation.workgroup);
        return "invocation " + spellId(event.invocation.localId) +
               (namesWorkgroup ? " of workgroup " + spellId(workgroup) : "");
    }

    /// Such as ", in turn 2 of the loop at line 9".
    std::string when(const Event& event) const {
        std::vector<std::string> turns;
        for (const LoopTurn& turn : event.turns) {
            Location loop = locateLoop(module, turn.header);
            if (shownLine && loop.line != 0) loop.line = shownLine(loop);
            if (turn.turn != 0)
                turns.push_back(fmt::format("turn {} of the loop at {} {}", turn.turn, loop.line != 0 ? "line" : "word",
                                            loop.line != 0 ? loop.line : loop.wordOffset));
        }
        return turns.empty() ? "" : fmt::format(", in {}", fmt::join(turns, " and "));
    }

    /// The calls that lead to an event, whether they are still there or were inlined. The innermost is first.
    std::vector<Id> callsTo(const Event& event) const {
        std::vector<Id> calls;
        const auto addInlined = [&](Id inst) {
            for (Id call = module[inst].inlinedAt; call != Id::None; call = module[call].inlinedAt)
                calls.push_back(call);
        };
        addInlined(event.inst);
        for (const Id call : event.calls) {
            calls.push_back(call);
            addInlined(call);
        }
        return calls;
    }

    /// Leaves out the calls that `told` has too.
    void noteCalls(const Event& event, const std::string& what, const std::vector<Id>& told = {}) {
        constexpr size_t mostCalls = 6;
        const std::vector<Id> calls = callsTo(event);
        const auto own = static_cast<size_t>(
            calls.rend() - std::mismatch(calls.rbegin(), calls.rend(), told.rbegin(), told.rend()).first);
        for (size_t i = 0; i < std::min(own, mostCalls); ++i) {
            const Id callee = module.origin(i == 0 ? event.inst : calls[i - 1]).function;
            if (callee != Id::None)
                note(calls[i],
                     fmt::format("{} is reached through this call of '{}'", what, functionName(module, callee)));
        }
    }

    void noteUse() {
        const char* fate = fault.use == Use::Branch    ? "decides a branch"
                           : fault.use == Use::Address ? "chooses an address"
                                                       : "is stored";
        note(fault.second->inst, fmt::format("the value {} here, in {}", fate, who(*fault.second)));
    }

    void writeRace() {
        // The finding stands at the load, if there is one: that is where the wrong value appears.
        const bool leadsWithFirst = !isWriting(fault.first);
        const Event& main = leadsWithFirst ? fault.first : *fault.second;
        const Event& other = leadsWithFirst ? *fault.second : fault.first;
        begin(fault.harmless == Harmless::No ? RuleId::DataRace : RuleId::HarmlessRace, main,
              fmt::format("{} {} '{}' while {} {} it", who(main), verbOf(main), element, who(other), verbOf(other)),
              raceFix());
        // The first note is where a finding's cause is taken to be, so it has the other access.
        for (const Event* event : {&other, &main}) {
            const bool isFirst = event == &other;
            note(event->inst, fmt::format("{} {} it here{}{}", who(*event), verbOf(*event), when(*event),
                                          isFirst ? "" : ", and nothing orders the two"));
            noteCalls(*event, isWriting(*event) ? "the write" : "the read",
                      isFirst ? std::vector<Id>() : callsTo(other));
        }
        if (fault.harmless != Harmless::No) note(main.inst, whyHarmless());
    }

    const char* whyHarmless() const {
        switch (fault.harmless) {
        case Harmless::EqualValues: return "it does no harm here, since all of them store the same value";
        case Harmless::ValueUnused: return "it does no harm here, since what may differ is never used";
        case Harmless::GuessForAtomic:
            return "it does no harm in practice, since the atomic makes up for a stale value";
        case Harmless::BarrierAfterLoad:
            return "it does no harm, since a barrier makes the write wait, though it doesn't release this memory";
        default: return "it does no harm in practice, since this is a coherent flag that workgroups poll";
        }
    }

    std::string raceFix() const {
        if (fault.harmless == Harmless::PolledFlag) return "read and write the flag with atomics";
        if (fault.harmless == Harmless::GuessForAtomic) return "load it with an atomic too";
        if (fault.first.invocation.workgroup != fault.second->invocation.workgroup)
            return "no barrier orders two workgroups: give each its own elements, use atomics, or split the work into "
                   "two dispatches; if a flag or a counter is to order them, put a memory barrier before it is written "
                   "and after it is read";
        const auto turnsOf = [](const Event& event) { return event.turns.empty() ? 0 : event.turns.back().turn; };
        if (fault.first.inst == fault.second->inst && turnsOf(fault.first) == turnsOf(*fault.second) &&
            fault.first.calls == fault.second->calls)
            return "let only one invocation store there, or give each its own element";
        const MemoryKind memory = fault.place->memory;
        const char* barrier =
            memory == MemoryKind::Buffer ? "memoryBarrierBuffer() and barrier(), or DeviceMemoryBarrierWithGroupSync(),"
            : memory == MemoryKind::Image ? "memoryBarrierImage() and barrier(), or DeviceMemoryBarrierWithGroupSync(),"
                                          : "barrier(), or GroupMemoryBarrierWithGroupSync(),";
        return fmt::format("put {} between the two accesses, where all invocations pass", barrier);
    }

    void writeOutOfBounds() {
        const Event& access = *fault.second;
        std::string message;
        if (!fault.place)
            message = fmt::format("{} {} through a pointer to no buffer", who(access), verbOf(access));
        else if (fault.bound == Fault::Bound::Bytes)
            message = fmt::format("{} {} byte {} of '{}', which has {} bytes", who(access), verbOf(access), fault.index,
                                  element, fault.length);
        else if (fault.place && fault.place->variable == Id::None && fault.place->memory == MemoryKind::Local)
            message = fmt::format("index {} is outside a vector of {} components, in {}", fault.index, fault.length,
                                  who(fault.first));
        else
            message = fmt::format("index {} is outside '{}', whose length is {}, in {}", fault.index, element,
                                  fault.length, who(fault.first));
        const bool isOfHost = fault.bound == Fault::Bound::RuntimeArray || fault.bound == Fault::Bound::Bytes;
        begin(RuleId::OutOfBounds, fault.first, message + when(fault.first),
              fmt::format("compare the index with the length first, or {}",
                          isOfHost ? "bind a larger buffer" : "make the array longer"));
        const Location used = locate(module, access.inst);
        if (used.line != diagnostic.location.line && access.mode != AccessMode::None)
            note(access.inst, fmt::format("it {} the element here", verbOf(access)));
        noteCalls(fault.first, "the access");
    }

    void writeUninitializedRead() {
        begin(RuleId::UninitializedRead, fault.first,
              fmt::format("{} {} '{}', which nothing has written{}", who(fault.first), verbOf(fault.first), element,
                          when(fault.first)),
              "write every element that is read, and put a barrier between the two");
        noteCalls(fault.first, "the read");
        noteUse();
    }

    void writeParting() {
        const Op op = module.op(fault.first.inst);
        const char* name = op == OpSetMeshOutputsEXT  ? "call of SetMeshOutputs"
                           : op == OpEmitMeshTasksEXT ? "call of EmitMeshTasks"
                                                      : "barrier";
        const bool returns = fault.hasReturned || (fault.exit != Id::None && isReturn(module.origin(fault.exit).op));
        begin(RuleId::DivergentBarrier, fault.first,
              fmt::format("{} reaches this {} and {} {}{}", who(fault.first), name, who(*fault.second),
                          returns ? "returns" : "doesn't", when(fault.first)),
              fmt::format("let all invocations reach the {}, and guard only the work around it", name));
        if (fault.second->inst != fault.first.inst) note(fault.second->inst, "they part at this branch");
        if (returns && fault.exit != Id::None) note(fault.exit, fmt::format("{} returns here", who(*fault.second)));
        noteCalls(fault.first, fmt::format("the {}", name));
    }

    void writeCondition() {
        const auto say = [&](RuleId rule, const std::string& what, std::string fix) {
            begin(rule, fault.first, fmt::format("{}, in {}{}", what, who(fault.first), when(fault.first)),
                  std::move(fix));
        };
        const std::string_view operation = opcodeName(module, fault.first.inst);
        switch (fault.kind) {
        case FaultKind::ZeroDivisor:
            say(RuleId::NonZeroDivisor,
                fault.index == 0 ? "an integer is divided by 0" : "the least integer is divided by -1",
                "test the divisor first, or bound it with max()");
            break;
        case FaultKind::Overflow:
            say(RuleId::MultiplyInRange, fmt::format("this {} overflows, though it is declared not to", operation),
                "use a wider type");
            break;
        case FaultKind::Unreachable:
            say(RuleId::UnreachableCode, "this OpUnreachable is reached", "return a value on every path");
            break;
        case FaultKind::ShiftOutOfRange:
            say(RuleId::ShiftInRange, fmt::format("a value of {} bits is shifted by {}", fault.length, fault.index),
                "mask the shift, or handle the large ones apart");
            break;
        case FaultKind::PowDomain:
            say(RuleId::PowDomain, "pow gets a negative base, or 0 with an exponent of 0 or less",
                "bound the base with max() or abs()");
            break;
        case FaultKind::UninitializedLocal: {
            const std::string name =
                isVariable(module.op(fault.first.inst)) ? analysis::userName(module, fault.first.inst) : "";
            begin(RuleId::UninitializedLocal, *fault.second,
                  fmt::format("{} uses {} before it is set{}", who(*fault.second),
                              name.empty() ? "a local variable" : "'" + name + "'", when(*fault.second)),
                  "give it a value on every path");
            break;
        }
        default:
            say(RuleId::UndefinedValue, fmt::format("the result of this {} is undefined", operation),
                has(factsOf(module, fault.first.inst), Fact::Convergent)
                    ? "read only from active invocations of the subgroup"
                : view::ImageAccess{module, fault.first.inst}
                    ? "keep the coordinates inside the image"
                    : "keep its operands in the range for which it is defined");
        }
        diagnostic.severity = fault.second ? Severity::Warning : Severity::Error;
        if (fault.kind == FaultKind::UninitializedLocal) return noteCalls(*fault.second, "the use");
        noteCalls(fault.first, "it");
        if (fault.second) noteUse();
    }

    Witness witness() const {
        Witness result{.element = element};
        const bool hasTwo = fault.kind == FaultKind::Race || fault.kind == FaultKind::DivergentBarrier;
        for (uint32_t position = 0; position < (hasTwo ? 2 : 1); ++position) {
            const Event& event =
                position == 0 && fault.kind != FaultKind::UninitializedLocal ? fault.first : *fault.second;
            result.invocations.push_back(
                {event.invocation.workgroup, event.invocation.localId, event.invocation.localIndex});
            for (const LoopTurn& turn : event.turns)
                if (turn.turn != 0) result.iterations.push_back({position, locateLoop(module, turn.header), turn.turn});
        }
        return result;
    }

    const Module& module;
    const Fault& fault;
    const std::function<uint32_t(const Location&)>& shownLine;
    std::string element;
    Diagnostic diagnostic;
};

} // namespace

std::string elementName(const Module& module, const Place& place) {
    if (place.variable == Id::None && place.memory == MemoryKind::Local) return "a vector";
    if (place.variable == Id::None)
        return place.offset == 0 ? "a device address" : fmt::format("a device address + {}", place.offset);
    std::string name = analysis::userName(module, place.variable);

    const auto binding = decorationValue(module, place.variable, spv::Decoration::Binding);
    const std::string unnamed = binding ? fmt::format("binding {}", *binding) : memoryName(place.memory);
    Id type = view::Variable{module, place.variable}.dataType();
    for (const uint32_t index : place.path) {
        if (const view::StructType block{module, type}) {
            const std::string member = memberName(module, type, index);
            // The members of a GLSL block without a name are in scope. Slang and DXC wrap a buffer's array in a struct.
            const bool isWrapper = block.members().size() == 1 &&
                                   (member.empty() || member == "__member0" || member == "@data") &&
                                   module.op(block.member(0)) == OpTypeRuntimeArray;
            if (name.empty() && !member.empty())
                name = member;
            else if (!isWrapper)
                name =
                    (name.empty() ? unnamed : name) + (member.empty() ? fmt::format(".member{}", index) : "." + member);
        } else {
            if (name.empty()) name = unnamed;
            name += module.op(type) == OpTypeVector && index < 4 ? std::string{'.', "xyzw"[index]}
                                                                 : fmt::format("[{}]", index);
        }
        type = elementType(module, type, index);
    }
    if (name.empty()) name = unnamed;
    return place.texel.empty() ? name : fmt::format("{}[{}]", name, fmt::join(place.texel, ", "));
}

Diagnostic describe(const Module& module, const Fault& fault,
                    const std::function<uint32_t(const Location&)>& shownLine) {
    return FaultWriter(module, fault, shownLine).write();
}

} // namespace muster::execute
