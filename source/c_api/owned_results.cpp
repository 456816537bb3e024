#include "c_api/owned_results.hpp"

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace muster {
namespace {

/// Makes the C form of each C++ type. Its arrays last as long as `memory`.
class CViews {
public:
    explicit CViews(std::pmr::memory_resource& memory) : allocator(&memory) {}

    template <class Item>
    auto arrayOf(const std::vector<Item>& items) {
        return arrayOf(items, [&](const Item& each) { return viewOf(each); });
    }
    const muster_details* const* detailsOf(const std::vector<Diagnostic>& diagnostics) {
        return arrayOf(diagnostics, [&](const Diagnostic& each) {
            return keep(muster_details{each.witness ? keep(viewOf(*each.witness)) : nullptr, arrayOf(each.proposals),
                                       each.proposals.size()});
        });
    }

private:
    template <class Item, class Convert>
    auto arrayOf(const std::vector<Item>& items, const Convert& convert) -> const decltype(convert(items[0]))* {
        auto* views = allocator.allocate_object<decltype(convert(items[0]))>(items.size());
        for (size_t index = 0; index < items.size(); ++index) std::construct_at(views + index, convert(items[index]));
        return views;
    }
    template <class View>
    const View* keep(const View& view) {
        return allocator.new_object<View>(view);
    }

    static const char* viewOf(const std::string& text) { return text.c_str(); }
    static muster_location viewOf(const Location& at) {
        return {at.file.c_str(), at.line, at.column, at.function.c_str(), at.wordOffset};
    }
    static muster_module viewOf(const std::vector<uint32_t>& words) { return {words.data(), words.size()}; }
    static muster_note viewOf(const Note& note) { return {viewOf(note.location), note.message.c_str()}; }
    static muster_invocation viewOf(const Witness::Invocation& each) {
        return {{each.workgroup[0], each.workgroup[1], each.workgroup[2]},
                {each.localId[0], each.localId[1], each.localId[2]},
                each.localIndex};
    }
    static muster_witness_input viewOf(const Witness::Input& input) {
        return {input.name.c_str(), input.value.c_str()};
    }
    static muster_iteration viewOf(const Witness::Iteration& each) {
        return {each.invocation, viewOf(each.loop), each.turn};
    }
    static muster_barrier_proposal viewOf(const BarrierProposal& each) {
        return {viewOf(each.location), static_cast<muster_barrier_place>(each.place),
                static_cast<muster_memory>(each.memory)};
    }
    muster_witness viewOf(const Witness& witness);
    muster_diagnostic viewOf(const Diagnostic& diagnostic);
    const muster_verdict* viewOf(const Verdict& verdict);
    muster_site viewOf(const Site& site);

    std::pmr::polymorphic_allocator<> allocator;
};

muster_witness CViews::viewOf(const Witness& witness) {
    return {.invocations = arrayOf(witness.invocations),
            .invocation_count = witness.invocations.size(),
            .element = witness.element.c_str(),
            .inputs = arrayOf(witness.inputs),
            .input_count = witness.inputs.size(),
            .iterations = arrayOf(witness.iterations),
            .iteration_count = witness.iterations.size()};
}

muster_diagnostic CViews::viewOf(const Diagnostic& diagnostic) {
    return {.rule = diagnostic.rule.c_str(),
            .severity = static_cast<muster_severity>(diagnostic.severity),
            .location = viewOf(diagnostic.location),
            .message = diagnostic.message.c_str(),
            .notes = arrayOf(diagnostic.notes),
            .note_count = diagnostic.notes.size(),
            .fix = diagnostic.fix.c_str(),
            .fingerprint = diagnostic.fingerprint.c_str()};
}

const muster_verdict* CViews::viewOf(const Verdict& verdict) {
    return keep(muster_verdict{.entry_point = verdict.entryPoint.c_str(),
                               .stage = static_cast<uint32_t>(verdict.stage),
                               .kind = static_cast<muster_verdict_kind>(verdict.kind),
                               .barriers = verdict.barriers,
                               .assumptions = arrayOf(verdict.assumptions),
                               .assumption_count = verdict.assumptions.size(),
                               .shared_memory = static_cast<muster_shared_memory>(verdict.sharedMemory),
                               .shared_memory_assumptions = arrayOf(verdict.sharedMemoryAssumptions),
                               .shared_memory_assumption_count = verdict.sharedMemoryAssumptions.size(),
                               .unproved = arrayOf(verdict.unproved),
                               .unproved_count = verdict.unproved.size()});
}

muster_site CViews::viewOf(const Site& site) {
    return {.condition = site.condition.c_str(),
            .severity = static_cast<muster_severity>(site.severity),
            .location = viewOf(site.location),
            .subject = site.subject.c_str(),
            .callers = arrayOf(site.callers),
            .caller_count = site.callers.size()};
}

} // namespace

OwnedResult::OwnedResult(Result given) : muster_result{}, owned(std::move(given)) {
    CViews views(arrays);
    static_cast<muster_result&>(*this) = {.status = static_cast<muster_status>(owned.status),
                                          .spirv = owned.spirv.data(),
                                          .word_count = owned.spirv.size(),
                                          .diagnostics = views.arrayOf(owned.diagnostics),
                                          .diagnostic_count = owned.diagnostics.size(),
                                          .dependencies = views.arrayOf(owned.dependencies),
                                          .dependency_count = owned.dependencies.size(),
                                          .details = views.detailsOf(owned.diagnostics),
                                          .verdicts = views.arrayOf(owned.verdicts),
                                          .verdict_count = owned.verdicts.size()};
}

OwnedResult::OwnedResult(PipelineResult given) : OwnedResult(std::move(given.result)) {
    ownedModules = std::move(given.modules);
    modules = CViews(arrays).arrayOf(ownedModules);
    module_count = ownedModules.size();
}

OwnedInstrumentation::OwnedInstrumentation(Instrumentation given) : muster_instrumentation{}, owned(std::move(given)) {
    static_cast<muster_instrumentation&>(*this) = {.report = {owned.set, owned.binding},
                                                   .report_bytes = owned.reportBytes,
                                                   .sites = CViews(arrays).arrayOf(owned.sites),
                                                   .site_count = owned.sites.size()};
}

} // namespace muster
