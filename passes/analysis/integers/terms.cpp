#include "passes/analysis/integers/terms.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/control/workgroup.hpp"
#include "passes/analysis/interface/interface.hpp"

#include <algorithm>

namespace muster::analysis {
namespace {

constexpr uint32_t maxLanes = 16;

uint32_t hashOf(const Term& term) {
    uint64_t hash = term.bits * 31 + static_cast<uint32_t>(term.op) + (uint64_t{term.width} << 16);
    for (const TermId operand : term.operands) hash = (hash ^ hash >> 31 ^ operand) * 0x9E3779B97F4A7C15ULL;
    return static_cast<uint32_t>(hash >> 32);
}

Fixed fixedOf(const Module& module, Id value) {
    if (!isVariable(module.op(value)))
        return has(factsOf(module.op(value)), Fact::Constant | Fact::SpecConstant) ? Fixed::Dispatch : Fixed::Never;
    if (storageClassOf(module, value) != spv::StorageClass::Input) return Fixed::Dispatch;
    switch (builtInOf(module, value).value_or(spv::BuiltIn::Max)) {
    case spv::BuiltIn::NumWorkgroups: return Fixed::Dispatch;
    case spv::BuiltIn::WorkgroupId: return Fixed::Workgroup;
    default: return Fixed::Never;
    }
}

/// Whether OpArrayLength can tell the length of the runtime array that the first `steps` indices lead to.
bool canAskLength(const Module& module, const AccessPath& path, size_t steps) {
    return steps != 0 && module.op(path.base) == OpVariable &&
           isStorageBlock(module, storageClassOf(module, path.base), path.typeAfter(module, steps - 1));
}

} // namespace

Terms::Terms(const Module& source, const IdMap<Id>& foldedValues)
    : module(source), parts(source), folded(foldedValues), firstLane(source.size()) {}

void Terms::number(const Cfg& cfg, std::function<bool(Id)> isUnchanging) {
    loadsUnchanging = std::move(isUnchanging);
    subtractions.clear();
    for (const Id value : numbered) firstLane[value] = 0;
    numbered.clear();
    terms.assign(1, {});
    lanes.assign(1, 0);
    table.assign(256, 0);
    computed.clear();
    computedStart.clear();
    tracksFloats = false;
    module.forEachInstruction(module.parent(cfg[0].label),
                              [&](Id inst) { tracksFloats |= glslOpcode(module, inst) == GLSLstd450Pow; });
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        computedStart.push_back(static_cast<uint32_t>(computed.size()));
        if (!cfg[block].reachable) continue;
        for (const Id inst : module.children(cfg[block].label))
            if (module[inst].type != Id::None && folded.get(inst) == Id::None) define(inst);
    }
    computedStart.push_back(static_cast<uint32_t>(computed.size()));
    for (uint32_t block = 0; block < cfg.size(); ++block) {
        if (!cfg[block].reachable) continue;
        for (const Id phi : module.phis(cfg[block].label)) connectPhi(cfg, block, phi);
    }
}

TermId Terms::intern(Term term) {
    if (term.operands[0] != 0) {
        term.fixed = Fixed::Dispatch;
        for (const TermId operand : term.operands)
            if (operand != 0) term.fixed = std::max(term.fixed, terms[operand].fixed);
    }
    const auto slotOf = [&](const Term& wanted) -> TermId& {
        size_t at = hashOf(wanted) & (table.size() - 1);
        while (table[at] != 0 && terms[table[at]] != wanted) at = (at + 1) & (table.size() - 1);
        return table[at];
    };
    if (2 * terms.size() > table.size()) {
        table.assign(4 * table.size(), 0);
        for (TermId known = 1; known < terms.size(); ++known) slotOf(terms[known]) = known;
    }
    TermId& slot = slotOf(term);
    if (slot == 0) {
        slot = static_cast<TermId>(terms.size());
        terms.push_back(term);
    }
    return slot;
}

Term Terms::shaped(Op op, Id type) const {
    const bool isFloat = module.op(scalarType(module, type)) == OpTypeFloat;
    const uint32_t width = bitWidth(module, type);
    return {.op = op, .width = static_cast<uint8_t>(isFloat && width != 32 ? 0 : width), .isFloat = isFloat};
}

bool Terms::isTracked(Id type) const {
    const Term shape = shaped(OpNop, type);
    return shape.width != 0 && (tracksFloats || !shape.isFloat) && componentCount(module, type) <= maxLanes;
}

TermId Terms::constant(Id type, uint64_t bits) {
    Term term = shaped(OpConstant, type);
    term.bits = bits;
    term.fixed = Fixed::Dispatch;
    return intern(term);
}

TermId Terms::indexConstant(uint64_t index) {
    return intern({.op = OpConstant, .width = 32, .bits = index, .fixed = Fixed::Dispatch});
}

TermId Terms::part(TermId whole, TermId index, Id type) {
    Term term = module.op(type) == OpTypeVector ? Term{.op = OpCompositeExtract} : shaped(OpCompositeExtract, type);
    term.operands = {whole, index};
    return intern(term);
}

// Memory that nothing writes is one big value, so a pointer into it has the term of what a load would give.
TermId Terms::place(const AccessPath& path, size_t steps) {
    Id type = pointeeOf(module, path.base);
    Term base = module.op(type) == OpTypeVector ? Term{} : shaped(OpNop, type);
    base.bits = indexOf(path.base);
    base.fixed = fixedOf(module, path.base);
    TermId term = intern(base);
    for (size_t step = 0; step < steps; ++step) {
        type = indexedType(module, type, path.indices[step]);
        term = part(term, of(path.indices[step]), type);
    }
    return term;
}

TermId Terms::lengthOf(const AccessPath& path, size_t steps) {
    const Id type = path.typeAfter(module, steps);
    if (module.op(type) == OpTypeArray) return of(view::ArrayType{module, type}.length());
    if (const uint32_t count = elementCount(module, type); count != 0) return indexConstant(count);
    if (module.op(type) != OpTypeRuntimeArray || !canAskLength(module, path, steps)) return 0;
    return intern({.op = OpArrayLength,
                   .width = 32,
                   .operands = {place(path, steps - 1)},
                   .bits = constantBits(module, path.indices[steps - 1]).value_or(0)});
}

BuiltInPart Terms::builtInOf(TermId term) const {
    uint32_t component = 0;
    if (terms[term].op == OpCompositeExtract && terms[terms[term].operands[1]].op == OpConstant) {
        component = static_cast<uint32_t>(terms[terms[term].operands[1]].bits);
        term = terms[term].operands[0];
    }
    const auto variable = static_cast<Id>(terms[term].bits);
    if (terms[term].op != OpNop || module.op(variable) != OpVariable || component > 2) return {};
    return {analysis::builtInOf(module, variable).value_or(spv::BuiltIn::Max), component};
}

TermId Terms::of(Id value, uint32_t lane) {
    if (const Id known = folded.get(value); known != Id::None) value = known;
    if (firstLane.get(value) == 0) {
        if (module.isGlobal(value))
            defineGlobal(value);
        else
            assignUnknown(value);
    }
    return lanes[firstLane.get(value) + std::min(lane, componentCount(module, module.type(value)) - 1)];
}

void Terms::assign(Id value, std::span<const TermId> list) {
    firstLane[value] = static_cast<uint32_t>(lanes.size());
    lanes.insert(lanes.end(), list.begin(), list.end());
    numbered.push_back(value);
}

void Terms::assignParts(Id value, TermId whole) {
    const Id type = module.type(value);
    assign(value, {});
    if (module.op(type) != OpTypeVector) return lanes.push_back(whole);
    for (uint32_t lane = 0; lane < componentCount(module, type); ++lane)
        lanes.push_back(part(whole, indexConstant(lane), scalarType(module, type)));
}

void Terms::assignUnknown(Id value) {
    const Id type = module.type(value);
    assign(value, {});
    Term term = shaped(module.op(value) == OpPhi && isTracked(type) ? OpPhi : OpNop, type);
    term.fixed = fixedOf(module, value);
    for (uint64_t lane = 0; lane < componentCount(module, type); ++lane) {
        term.bits = indexOf(value) | lane << 32;
        lanes.push_back(intern(term));
    }
}

void Terms::defineGlobal(Id global) {
    std::vector<Id> stack{global};
    while (!stack.empty()) {
        const Id top = stack.back();
        const size_t waiting = stack.size();
        if (module.op(top) == OpSpecConstantOp || module.op(module.type(top)) == OpTypeVector) {
            module.forEachArg(top, [&](Id operand) {
                if (firstLane.get(operand) == 0) stack.push_back(operand);
            });
        }
        if (stack.size() > waiting) continue;
        stack.pop_back();
        if (firstLane.get(top) == 0 && !define(top)) assignUnknown(top);
    }
}

bool Terms::define(Id inst) {
    const Operation computation(module, inst);
    const Op op = computation.op;
    const Id type = module.type(inst);
    if (!isTracked(type) && (bitWidth(module, type) != 0 || isPointerType(module, type))) return false;
    if (op == OpLoad) return defineLoad(inst);
    if (op == OpCompositeExtract) return defineMove(inst);
    if (!isTracked(type)) return false;
    if (const auto bits = splatBits(module, inst)) {
        assign(inst, std::vector(componentCount(module, type), constant(type, *bits)));
    } else if (op == OpArrayLength && bitWidth(module, type) == 32) {
        const view::ArrayLength length{module, inst};
        scratch.trace(module, length.pointer());
        const TermId block = place(scratch, scratch.indices.size());
        assign(inst, std::array{intern({.op = op, .width = 32, .operands = {block}, .bits = length.member()})});
    } else if (op == OpAny || op == OpAll) {
        const Id truths = computation.arg(0);
        TermId all = of(truths);
        for (uint32_t lane = 1; lane < componentCount(module, module.type(truths)); ++lane)
            all = operation(op == OpAny ? OpLogicalOr : OpLogicalAnd, GLSLstd450Bad, type, {all, of(truths, lane)});
        assign(inst, std::array{all});
    } else {
        return defineMove(inst) || defineElementWise(inst, computation);
    }
    return true;
}

bool Terms::defineLoad(Id inst) {
    if (!loadsUnchanging(inst)) return false;
    scratch.trace(module, view::Load{module, inst}.pointer());
    if (module.op(scratch.base) != OpVariable) return false;
    assignParts(inst, place(scratch, scratch.indices.size()));
    return true;
}

TermId Terms::ofPart(Part wanted) {
    Id type = module.type(wanted.value);
    if (module.op(type) == OpTypeVector && wanted.path != Path::Whole) return of(wanted.value, parts.head(wanted.path));
    TermId term = of(wanted.value);
    for (Path path = wanted.path; path != Path::Whole; path = parts.tail(path)) {
        type = elementType(module, type, parts.head(path));
        term = part(term, indexConstant(parts.head(path)), type);
    }
    return term;
}

// Instructions that only pass components on.
bool Terms::defineMove(Id inst) {
    const Id type = module.type(inst);
    const view::Unary cast{module, inst};
    const bool keepsBits = cast.op() == OpBitcast && shaped(OpNop, module.type(cast.operand())) == shaped(OpNop, type);
    std::array<TermId, maxLanes> list{};
    const uint32_t count = componentCount(module, type);
    for (uint32_t lane = 0; lane < count; ++lane) {
        const Part source = parts.source(parts.component(keepsBits ? cast.operand() : inst, lane));
        if (source.value == inst || source.value == Id::None) return false;
        list[lane] = ofPart(source);
    }
    assign(inst, std::span(list).first(count));
    return true;
}

bool Terms::defineElementWise(Id inst, const Operation& computation) {
    const Op op = computation.op;
    const GLSLstd450 extended = glslOpcode(module, inst);
    const Id type = module.type(inst);
    if (extended == GLSLstd450Length || extended == GLSLstd450Distance ||
        (op == OpDot && computation.arg(0) == computation.arg(1))) {
        // All that matters is that it isn't negative.
        const TermId unknown = intern({.width = 32, .isFloat = true, .bits = indexOf(inst)});
        assign(inst, std::array{operation(OpExtInst, GLSLstd450FAbs, type, {unknown})});
        return true;
    }
    const Fact traits = isExtended(op) ? factsOf(module, inst) : factsOf(op);
    if (!has(traits, Fact::ElementWise) || computation.count() > 3) return false;
    std::array<TermId, maxLanes> list{};
    const uint32_t count = componentCount(module, type);
    for (uint32_t lane = 0; lane < count; ++lane) {
        std::array<TermId, 3> operands{};
        for (uint32_t i = 0; i < computation.count(); ++i) operands[i] = of(computation.arg(i), lane);
        if (has(traits, Fact::Commutative) && operands[0] > operands[1]) std::swap(operands[0], operands[1]);
        list[lane] = operation(op, extended, type, operands);
        if (op == OpISub) subtractions.try_emplace(list[lane], inst, lane);
    }
    assign(inst, std::span(list).first(count));
    return true;
}

TermId Terms::operation(Op op, GLSLstd450 extended, Id type, std::array<TermId, 3> operands) {
    const auto [a, b, c] = operands;
    const auto plain = [&](Op other, TermId x, TermId y = 0) { return operation(other, GLSLstd450Bad, type, {x, y}); };
    const auto clamp = [&, low = b, high = c](GLSLstd450 min, GLSLstd450 max) {
        return operation(op, min, type, {operation(op, max, type, {operands[0], low}), high});
    };
    switch (op) {
    case OpUGreaterThan: return plain(OpULessThan, b, a);
    case OpSGreaterThan: return plain(OpSLessThan, b, a);
    case OpUGreaterThanEqual: return plain(OpLogicalNot, plain(OpULessThan, a, b));
    case OpSGreaterThanEqual: return plain(OpLogicalNot, plain(OpSLessThan, a, b));
    case OpULessThanEqual: return plain(OpLogicalNot, plain(OpULessThan, b, a));
    case OpSLessThanEqual: return plain(OpLogicalNot, plain(OpSLessThan, b, a));
    case OpINotEqual: return plain(OpLogicalNot, plain(OpIEqual, a, b));
    case OpVectorTimesScalar: return plain(OpFMul, a, b);
    case OpIAdd: // How glslang turns the sign of a specialization constant.
        if (terms[a].op == OpConstant && terms[a].bits == 0) return b;
        if (terms[b].op == OpConstant && terms[b].bits == 0) return a;
        break;
    default: break;
    }
    if (extended == GLSLstd450UClamp) return clamp(GLSLstd450UMin, GLSLstd450UMax);
    if (extended == GLSLstd450SClamp) return clamp(GLSLstd450SMin, GLSLstd450SMax);
    if (extended == GLSLstd450FClamp || extended == GLSLstd450NClamp) return clamp(GLSLstd450FMin, GLSLstd450FMax);
    Term term = shaped(op, type);
    term.operands = operands;
    term.bits = extended;
    const TermId result = intern(term);
    computed.push_back(result);
    return result;
}

void Terms::connectPhi(const Cfg& cfg, uint32_t block, Id inst) {
    const view::Phi phi{module, inst};
    if (phi.size() != 2 || !isTracked(phi.type()) || folded.get(inst) != Id::None) return;
    const std::array sources{cfg.number(phi.block(0)), cfg.number(phi.block(1))};
    if (sources[0] == Cfg::none || sources[1] == Cfg::none) return;
    TermId condition = 0;
    bool swapped = sources[0] > sources[1];
    if (!cfg[block].isLoopHeader()) {
        const uint32_t header = cfg[block].dominator;
        const view::BranchConditional branch{module, module.terminator(cfg[header].label)};
        if (!branch || cfg[header].isLoopHeader()) return;
        const auto comesFrom = [&](uint32_t source, bool truth) {
            const uint32_t arm = cfg.number(branch.target(truth));
            if (arm == block) return source == header;
            return cfg.predecessors(arm).size() == 1 && cfg.dominates(arm, source);
        };
        swapped = comesFrom(sources[1], true) && comesFrom(sources[0], false);
        if (!swapped && !(comesFrom(sources[0], true) && comesFrom(sources[1], false))) return;
        condition = of(branch.condition());
    }
    for (uint32_t lane = 0; lane < componentCount(module, phi.type()); ++lane) {
        const std::array operands{condition, of(phi.value(swapped ? 1 : 0), lane),
                                  of(phi.value(swapped ? 0 : 1), lane)};
        terms[of(inst, lane)].operands = operands;
    }
}

} // namespace muster::analysis
