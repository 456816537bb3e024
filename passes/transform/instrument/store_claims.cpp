#include "passes/transform/instrument/store_claims.hpp"

#include "passes/analysis/memory/memory.hpp"
#include "passes/plan/access_path.hpp"

namespace muster::plan {
namespace {

constexpr uint32_t checkedWorkgroups = 4096; // Each of their invocations gives up at its first miss,
constexpr uint32_t patientWorkgroups = 64;   // except in these.
constexpr uint32_t toleratedMisses = 16;
constexpr std::array<uint32_t, 2> hashMultipliers{0x9E3779B1, 0x85EBCA6B};

} // namespace

StoreClaims::StoreClaims(CodeWriter& writer, ReportBuffer& buffer, BuiltIns& inputs, Id function)
    : code(writer), report(buffer), builtIns(inputs),
      barriersPassed(addLocalVariable(writer.module, function, intType(writer.module))),
      missesLeft(addLocalVariable(writer.module, function, intType(writer.module))) {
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

void StoreClaims::claim(const Condition& condition, FailureLog& log) {
    Module& module = code.module;
    AccessPath path;
    path.trace(module, module.arg(condition.inst, 0));
    if (variableNumbers[path.base] == 0) variableNumbers[path.base] = ++variables;
    const Id zero = code.number(0);
    const Id one = code.number(1);
    const Id left = code.load(missesLeft);
    code.onlyIf(code.compare(OpINotEqual, left, zero), true, [&] {
        // The outermost array's index stays out of the hash, so that one array's elements never share a slot.
        std::vector<Id> context{code.load(barriersPassed)};
        if (analysis::spaceOf(module, path.base) == analysis::Space::Shared) context.push_back(workgroup);
        Id element = Id::None;
        for (size_t step = 0; step < path.indices.size(); ++step) {
            const Id index = code.resized(path.indices[step], 32, true);
            if (element == Id::None && module.op(path.typeAfter(module, step)) != OpTypeStruct)
                element = index;
            else
                context.push_back(index);
        }
        if (element == Id::None) element = zero;
        std::array<Id, 2> hashes{};
        for (size_t i = 0; i < hashes.size(); ++i) {
            hashes[i] = code.number(variableNumbers[path.base] * hashMultipliers[1 - i]);
            for (const Id value : context) hashes[i] = mix(hashes[i], value, hashMultipliers[i]);
        }
        const std::array key{code.combine(OpBitwiseOr, hashes[0], one), code.combine(OpIAdd, hashes[1], element)};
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
                log.addNow({&condition, isRace, {element, code.combine(OpISub, owner, one)}});
            });
        });
    });
}

} // namespace muster::plan
