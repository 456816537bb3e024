#include "passes/transform/instrument/store_claims.hpp"

#include "ir/views.hpp"
#include "passes/analysis/memory/aliasing.hpp"

#include <algorithm>

namespace muster::plan {
namespace {

constexpr uint32_t checkedWorkgroups = 4096; // Each of their invocations gives up at its first miss,
constexpr uint32_t patientWorkgroups = 64;   // except in these.
constexpr uint32_t toleratedMisses = 16;
constexpr uint64_t mostUnitsClaimed = 16; // By one store.
constexpr std::array<uint32_t, 2> hashMultipliers{0x9E3779B1, 0x85EBCA6B};

} // namespace

StoreClaims::StoreClaims(CodeWriter& writer, ReportBuffer& buffer, BuiltIns& inputs, Id function,
                         std::span<const Condition> conditions)
    : code(writer), report(buffer), builtIns(inputs),
      barriersPassed(addLocalVariable(writer.module, function, intType(writer.module))),
      missesLeft(addLocalVariable(writer.module, function, intType(writer.module))), entryFunction(function),
      layout(writer.module, Layout::Rules::Explicit) {
    for (const Condition& condition : conditions) {
        if (condition.kind != ConditionKind::UniqueStoreIndex) continue;
        const Id pointer = code.module.arg(condition.inst, condition.operand);
        const Id variable = analysis::AccessPath(code.module, pointer).base;
        Views& known = viewsOf(variable);
        if (known.first == Id::None) known.first = variable;
        known.areSeveral |= known.first != variable;
        known.unit = std::clamp(layout.alignment(pointeeOf(code.module, pointer)), 1U, known.unit);
    }
    const Id position = builtIns.load(spv::BuiltIn::WorkgroupId, 3);
    const Id counts = builtIns.load(spv::BuiltIn::NumWorkgroups, 3);
    workgroup = code.extract(position, 2);
    for (const uint32_t axis : {1U, 0U}) {
        const Id rows = code.combine(OpIMul, workgroup, code.extract(counts, axis));
        workgroup = code.combine(OpIAdd, rows, code.extract(position, axis));
    }
    const auto isAmongFirst = [&](uint32_t count) { return code.compare(OpULessThan, workgroup, code.number(count)); };
    const Id zero = code.number(0);
    const Id one = code.number(1);
    const Id patience = code.number(toleratedMisses);
    const Id misses = code.select(isAmongFirst(checkedWorkgroups), one, zero);
    code.store(barriersPassed, zero);
    code.store(missesLeft, code.select(isAmongFirst(patientWorkgroups), patience, misses));
}

void StoreClaims::countBarrier() {
    const Id one = code.number(1);
    code.store(barriersPassed, code.combine(OpIAdd, code.load(barriersPassed), one));
}

Id StoreClaims::mix(Id hash, Id value, uint32_t multiplier) {
    const Id factor = code.number(multiplier);
    const Id product = code.combine(OpIMul, code.combine(OpBitwiseXor, hash, value), factor);
    return code.combine(OpBitwiseXor, product, code.combine(OpShiftRightLogical, product, code.number(15)));
}

StoreClaims::Views& StoreClaims::viewsOf(Id variable) {
    const analysis::Allocation allocation = allocationOf(code.module, analysis::spaceOf(code.module, variable),
                                                         variable, analysis::AliasPolicy::BindingsAreSeparate);
    // Nobody knows where aliased descriptors lie against each other.
    return views[allocation.isAnywhere() ? allocation.object : allocation.region];
}

StoreClaims::Element StoreClaims::elementAt(const analysis::AccessPath& path) {
    // The outermost array's index stays out of the hash, so that one array's elements never share a slot.
    Element element{path.base, Id::None, {code.load(barriersPassed)}};
    if (analysis::spaceOf(code.module, path.base) == analysis::Space::Shared) element.context.push_back(workgroup);
    for (size_t step = 0; step < path.indices.size(); ++step) {
        const Id index = code.resized(path.indices[step], 32, true);
        if (element.index == Id::None && code.module.op(path.typeAfter(code.module, step)) != OpTypeStruct)
            element.index = index;
        else
            element.context.push_back(index);
    }
    if (element.index == Id::None) element.index = code.number(0);
    return element;
}

void StoreClaims::claim(const Condition& condition, FailureLog& log) {
    const analysis::AccessPath path(code.module, code.module.arg(condition.inst, condition.operand));
    if (viewsOf(path.base).areSeveral) return claimBytes(condition, path, log);
    Element element{};
    claimElement([&] { return element = elementAt(path); },
                 [&](Id isRace, Id owner) {
                     log.addNow({&condition, isRace, {element.index, code.combine(OpISub, owner, code.number(1))}});
                 });
}

void StoreClaims::claimBytes(const Condition& condition, const analysis::AccessPath& path, FailureLog& log) {
    Module& module = code.module;
    const Views& known = viewsOf(path.base);
    const Id zero = code.number(0);
    const Element named = elementAt(path);
    Element start{known.first, zero, {code.load(barriersPassed)}};
    if (analysis::spaceOf(module, path.base) == analysis::Space::Shared) start.context.push_back(workgroup);
    Layout::Part part{pointeeOf(module, path.base)};
    bool isInBlock = false;
    for (const Id index : path.indices) {
        if (module.op(part.type) == OpTypeStruct) {
            isInBlock = true;
            part = layout.part(part, *constantBits(module, index));
            continue;
        }
        const Id number = code.resized(index, 32, true);
        const Id stride = code.number(static_cast<uint32_t>(layout.stride(part) / known.unit));
        if (isInBlock)
            start.index = code.combine(OpIAdd, start.index, code.combine(OpIMul, number, stride));
        else
            start.context.push_back(number); // It picks a descriptor.
        part = layout.part(part, 0);
    }

    const Id rival = addLocalVariable(module, entryFunction, intType(module));
    code.store(rival, zero);
    for (uint64_t unit = 0; unit < std::min(layout.extent(part) / known.unit, mostUnitsClaimed); ++unit) {
        const uint64_t offset = part.offset + unit * known.unit;
        if (elementCount(module, layout.pathAt(part, offset).end.type) != 0) continue; // Padding.
        Element element = start;
        element.index = code.combine(OpIAdd, start.index, code.number(static_cast<uint32_t>(offset / known.unit)));
        claimElement([&] { return element; },
                     [&](Id isRace, Id owner) { code.store(rival, code.select(isRace, owner, code.load(rival))); });
    }
    const Id owner = code.load(rival);
    const Id isRace = code.compare(OpINotEqual, owner, zero);
    log.addNow({&condition, isRace, {named.index, code.combine(OpISub, owner, code.number(1))}});
}

void StoreClaims::claimElement(const std::function<Element()>& find, const std::function<void(Id, Id)>& conclude) {
    const Id zero = code.number(0);
    const Id one = code.number(1);
    const Id left = code.load(missesLeft);
    code.onlyIf(code.compare(OpINotEqual, left, zero), true, [&] {
        const Element element = find();
        if (variableNumbers[element.variable] == 0) variableNumbers[element.variable] = ++variables;
        std::array<Id, 2> hashes{};
        for (size_t i = 0; i < hashes.size(); ++i) {
            hashes[i] = code.number(variableNumbers[element.variable] * hashMultipliers[1 - i]);
            for (const Id value : element.context) hashes[i] = mix(hashes[i], value, hashMultipliers[i]);
        }
        const std::array key{code.combine(OpBitwiseOr, hashes[0], one), code.combine(OpIAdd, hashes[1], element.index)};
        const Id slot = code.combine(OpBitwiseAnd, key[1], code.number(slots - 1));
        // Gives what a word held, and whether that was another's.
        const auto contest = [&](uint32_t word, Id value) {
            const Id held = report.claimWord(code.combine(OpIAdd, slot, code.number(word * slots)), value);
            const Id isTaken = code.compare(OpINotEqual, held, zero);
            return std::pair(held, code.combine(OpLogicalAnd, isTaken, code.compare(OpINotEqual, held, value)));
        };
        code.store(missesLeft, code.combine(OpISub, left, one));
        code.onlyIf(contest(0, key[0]).second, false, [&] {
            code.onlyIf(contest(1, key[1]).second, false, [&] {
                code.store(missesLeft, left);
                const Id group = code.combine(OpShiftLeftLogical, workgroup, code.number(localIndexBits));
                const Id self = code.combine(OpBitwiseOr, group, builtIns.load(spv::BuiltIn::LocalInvocationIndex));
                const auto [owner, isRace] = contest(2, code.combine(OpIAdd, self, one));
                conclude(isRace, owner);
            });
        });
    });
}

} // namespace muster::plan
