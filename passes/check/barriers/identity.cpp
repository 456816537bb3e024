#include "passes/check/barriers/identity.hpp"

#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/types.hpp"
#include "passes/analysis/memory/access_path.hpp"
#include "passes/check/barriers/wording.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

namespace muster::analysis {
namespace {

/// How far what is uniform is spelt out.
constexpr uint32_t operandDepth = 3;

std::string functionOf(const Module& module, Id inst) {
    const std::string name = nameOf(module, module.origin(inst).function);
    return name.substr(0, name.find('('));
}

std::string callersOf(const Module& module, Id inst) {
    std::string chain;
    for (Id at = inst; at != Id::None; at = module[at].inlinedAt) chain += functionOf(module, at) + "<";
    return chain;
}

std::string describePointer(const Module& module, Id pointer) {
    const AccessPath path(module, pointer);
    if (!module.isGlobal(path.base)) return "local";
    std::string name = path.describe(module, path.indices.size());
    if (!nameOf(module, path.base).empty() || !displayName(module, path.base).empty()) return name;
    // A stripped module has only numbers.
    std::string numbers = fmt::format("{} {}", nameOf(storageClassOf(module, path.base)),
                                      decorationValue(module, path.base, spv::Decoration::Binding).value_or(0));
    for (const Id index : path.indices) numbers += fmt::format(" {}", constantIndex(module, index).value_or(-1));
    return numbers;
}

std::string describeValue(const Module& module, Id value, uint32_t depth) {
    if (const auto bits = constantBits(module, value)) return fmt::format("{:x}", *bits);
    if (const auto specId = decorationValue(module, value, spv::Decoration::SpecId))
        return fmt::format("spec {}", *specId);
    if (isPointer(module, value)) return describePointer(module, value);
    // Phis come and go with the control flow around them.
    if (value == Id::None || module.op(value) == OpPhi || module.op(value) == OpUndef || depth == 0) return "";
    const Operation operation(module, value);
    std::string text(isExtended(operation.op) ? opcodeName(module, value) : nameOf(operation.op));
    for (uint32_t i = 0; i < operation.count(); ++i)
        text += "(" +
                (module.isIdAt(value, operation.positionOf(i)) ? describeValue(module, operation.arg(i), depth - 1)
                                                               : std::to_string(operation.literal(i))) +
                ")";
    return text;
}

const char* nameOfExit(Reconvergence::Exit exit) {
    using enum Reconvergence::Exit;
    switch (exit) {
    case None: return "branch";
    case Continue: return "continue";
    case SwitchBreak:
    case LoopBreak: return "break";
    default: return "return";
    }
}

} // namespace

std::string describeClause(const Module& module, std::span<const Id> varyingValues) {
    std::set<std::string> lines;
    for (const Id value : varyingValues) {
        if (const view::Phi phi{module, value}) {
            for (const Id incoming : phi.values())
                if (module.op(phi.type()) != OpTypeBool) lines.insert(describeValue(module, incoming, operandDepth));
        } else {
            lines.insert(describeValue(module, value, operandDepth));
        }
    }
    std::string all;
    for (const std::string& line : lines) all += line.empty() ? "" : line + "\n";
    return contentHash(all);
}

std::vector<std::string> identitiesOf(const Module& module, Id entryPoint, const Fault& fault) {
    const Id write = fault.why.origin.write;
    const std::string common =
        fmt::format("{}\n{} {}\n{}\n{}\n{}\n", nameOf(ruleOfFault(fault)), nameOf(executionModelOf(module, entryPoint)),
                    entryName(module, entryPoint), callersOf(module, fault.branch), nameOfExit(fault.way),
                    callersOf(module, write));
    std::vector<std::string> identities;
    for (const std::string& clause : fault.clauses) identities.push_back(common + clause);
    if (identities.empty()) identities.push_back(common);
    return identities;
}

std::string identityInVersion1(const Module& module, const Fault& fault) {
    using Root = Explanation::Origin;
    using Exit = Reconvergence::Exit;
    constexpr Root::Kind kinds[] = {Root::BuiltIn,     Root::Input,           Root::Uninitialized,
                                    Root::Instruction, Root::OtherWorkgroups, Root::Race};
    constexpr Exit exits[] = {Exit::None, Exit::SwitchBreak, Exit::Continue, Exit::LoopBreak, Exit::Return};
    const Root& origin = fault.why.origin;

    // The first value on the way from the condition that has a name, of those that version 1 took for the user's.
    std::string firstName;
    for (const Explanation::Step& step : fault.why.steps) {
        if (origin.write != Id::None || !firstName.empty()) break;
        if (step.kind == Explanation::Step::Choice) continue;
        const bool isStore = step.kind == Explanation::Step::Store;
        const std::string name =
            nameOf(module, isStore ? basePointer(module, view::Store{module, step.inst}.pointer()) : step.inst);
        if (name != "param" && !name.starts_with("param.") && !name.starts_with('@') && name != "indexable")
            firstName = name.substr(name.starts_with("in.var.") ? 7 : 0);
    }
    const Id cause = origin.write != Id::None ? origin.inst : fault.branch;
    const std::string file = locate(module, cause).file;
    // Version 1 knew such a load only if the workgroup's own invocations race there too.
    const Root::Kind kind = origin.isByAddress ? Root::Race : origin.kind;
    const Exit way = fault.leavesRegion ? Exit::Return : fault.way;
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", std::find(std::begin(kinds), std::end(kinds), kind) - kinds,
                       file.substr(file.find_last_of("/\\") + 1), functionOf(module, cause),
                       std::find(std::begin(exits), std::end(exits), way) - exits, firstName,
                       nameOf(module, origin.variable));
}

} // namespace muster::analysis
