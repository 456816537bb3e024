#include "passes/execute/run/reports.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>

namespace muster::execute {
namespace {

Invocation invocationOf(const RunState& run, uint32_t thread) {
    const Size3& size = run.code.workgroupSize;
    const auto lane = static_cast<uint32_t>(thread & widthMask(run.code.laneBits));
    return {run.workgroupId(thread >> run.code.laneBits),
            {lane % size[0], lane / size[0] % size[1], lane / size[0] / size[1]},
            lane};
}

Event eventOf(const RunState& run, const Stamp& stamp) {
    const Code& code = run.code;
    const Step& step = code.steps[stamp.step];
    const Block& block = code.blocks[step.block];
    Event event{step.inst, step.mode, invocationOf(run, stamp.thread), {}, {}};
    const uint32_t bits = block.loop != none ? bitsPerTurn(code.loops[block.loop].depth) : 0;
    for (uint32_t loop = block.loop, level = 0; loop != none; loop = code.loops[loop].outer, ++level) {
        const uint64_t turn = level < maxLoopsInStamp ? stamp.turns >> (level * bits) & widthMask(bits) : 0;
        event.turns.push_back({code.loops[loop].header, static_cast<uint32_t>(turn)});
    }
    std::ranges::reverse(event.turns);
    for (uint32_t site = block.call; site != none; site = code.calls[site].outer)
        event.calls.push_back(code.calls[site].call);
    return event;
}

/// The way from a local variable to the array that starts at one of its slots.
std::vector<uint32_t> pathInSlots(const Code& code, const Indexing& indexing, uint64_t slot) {
    std::vector<uint32_t> path;
    uint64_t within = slot - indexing.variableSlot;
    for (Id type = view::Variable{code.module, indexing.variable}.dataType();
         type != indexing.array && type != Id::None;) {
        const uint64_t length = code.constants.lengthOf(type);
        if (length == 0) break;
        uint32_t index = 0;
        while (index + 1 < length && code.constants.startOf(type, index + 1) <= within) ++index;
        within -= code.constants.startOf(type, index);
        path.push_back(index);
        type = elementType(code.module, type, index);
    }
    return path;
}

std::vector<uint32_t> texelAt(const Code& code, const View& view, uint64_t offset) {
    const view::ImageType type = view::imageTypeIn(code.module, code.variables[view.variable].declared.element);
    if (!type) return {};
    const bool isLine = type.dim() == spv::Dim::Dim1D || type.dim() == spv::Dim::Buffer;
    constexpr uint32_t side = 1U << madeUpAxisBits;
    const Size3 size = view.image != nullptr ? view.image->levels[view.level].size
                       : isLine              ? Size3{side * side, 1, 0}
                                             : Size3{side, side, 0};
    const uint64_t number =
        offset / (view.image != nullptr ? view.image->samples * view.image->format.bytes : madeUpTexelBytes);
    std::vector<uint32_t> texel{static_cast<uint32_t>(number % size[0])};
    if (!isLine) texel.push_back(static_cast<uint32_t>(number / size[0] % size[1]));
    if (type.isArrayed() || type.dim() == spv::Dim::Dim3D || type.dim() == spv::Dim::Cube)
        texel.push_back(static_cast<uint32_t>(number / size[0] / size[1]));
    return texel;
}

std::optional<Place> placeOf(const RunState& run, const Incident& incident) {
    const Code& code = run.code;
    const Indexing* indexing = incident.indexing != none ? &code.indexings[incident.indexing] : nullptr;
    if (indexing != nullptr && indexing->kind == Indexing::Kind::Local) {
        Place place{.variable = indexing->variable};
        if (place.variable != Id::None) place.path = pathInSlots(code, *indexing, incident.offset);
        return place;
    }
    if (incident.view == 0) return std::nullopt;
    const View& view = run.memory.view(incident.view);
    Place place{.memory = view.memory, .element = view.element, .offset = incident.offset};
    if (view.variable == none && incident.bound == Fault::Bound::Bytes) place.offset = 0;
    if (view.variable == none) return place;
    const Variable& variable = code.variables[view.variable];
    place.variable = variable.declared.variable;
    if (incident.bound == Fault::Bound::Descriptors) return place;
    if (view.memory == MemoryKind::Image)
        place.texel = texelAt(code, view, incident.offset);
    else if (incident.bound != Fault::Bound::Bytes)
        place.path = code.pathTo(variable, incident.offset, indexing != nullptr ? indexing->array : Id::None);
    if (variable.isDescriptorArray) place.path.insert(place.path.begin(), view.element);
    return place;
}

Fault faultOf(const RunState& run, Incident incident) {
    const Code& code = run.code;
    if (incident.kind == FaultKind::Race && incident.first.thread == incident.second.thread) {
        // Any lane of its scope may have moved the element of a matrix, so a neighbour is as good a witness.
        Stamp& collective = code.steps[incident.first.step].isCollective ? incident.first : incident.second;
        const uint64_t lane = collective.thread & widthMask(code.laneBits);
        collective.thread = (lane ^ 1) < code.lanes ? collective.thread ^ 1 : collective.thread - 1;
    }
    Fault fault{.kind = incident.kind,
                .first = eventOf(run, incident.first),
                .place = placeOf(run, incident),
                .use = incident.use,
                .harmless = incident.harmless,
                .index = incident.index,
                .length = incident.length,
                .bound = incident.bound,
                .exit = incident.exit,
                .hasReturned = incident.hasReturned};
    if (incident.second.tick != 0) {
        fault.second = eventOf(run, incident.second);
        const uint32_t difference = incident.first.thread ^ incident.second.thread;
        fault.inOneSubgroup = difference >> code.laneBits == 0 && difference < code.subgroupSize;
    }
    if (fault.kind == FaultKind::EndlessLoop) {
        fault.first.inst = code.module.mergeInstruction(fault.first.turns.back().header);
        fault.first.turns.back().turn = static_cast<uint32_t>(incident.index);
    }
    return fault;
}

} // namespace

std::vector<Fault> faultsOf(const RunState& run) {
    const auto instOf = [&](const Stamp& stamp) { return run.code.steps[stamp.step].inst; };
    IdSet racing;
    for (const Incident& incident : run.faults.incidents()) {
        if (incident.kind != FaultKind::Race || incident.harmless != Harmless::No) continue;
        racing.insert(instOf(incident.first));
        racing.insert(instOf(incident.second));
    }
    std::vector<Fault> faults;
    bool haveParted = false;
    for (const Incident& incident : run.faults.incidents()) {
        // Invocations that miss a barrier also miss the stores before it.
        haveParted |= incident.kind == FaultKind::DivergentBarrier;
        if (haveParted && incident.kind == FaultKind::UninitializedRead) continue;
        const bool isLesser = incident.kind == FaultKind::UninitializedRead ||
                              (incident.harmless != Harmless::No && racing.contains(instOf(incident.second)));
        if (!isLesser || !racing.contains(instOf(incident.first))) faults.push_back(faultOf(run, incident));
    }
    return faults;
}

} // namespace muster::execute
