// Loads, local variables, and the addresses of accesses to shared memory.
#include "passes/check/races/prover/machine.hpp"

#include "ir/types.hpp"
#include "passes/check/races/prover/feasibility.hpp"

#include <utility>

namespace muster::races {
namespace {

/// Far more than any device has.
constexpr uint64_t mostSharedBytes = uint64_t{1} << 22;

bool isAtomicAddition(Op op) { return op == OpAtomicIAdd || op == OpAtomicIIncrement; }

} // namespace

Value Machine::load(Id inst) {
    const Id pointer = view::Load{module, inst}.pointer();
    const Id type = module.type(inst);
    const analysis::AccessPath path(module, pointer);
    const Space space = analysis::spaceOf(module, pointer);
    if (space == Space::Local) return loadLocal(path, type);
    if (space == Space::Input) {
        const auto which = analysis::builtInOf(module, path.base);
        const std::optional<Value> whole = which ? builtIn(*which) : std::nullopt;
        if (whole && path.indices.empty() && whole->size() == widthsOf(type).size() && bitWidth(module, type) == 32)
            return *whole;
        if (!whole || path.indices.size() != 1 || bitWidth(module, type) != 32) return unknown(type, true);
        const auto component = analysis::constantIndex(module, path.indices[0]);
        return component && static_cast<uint64_t>(*component) < whole->size() ? Value{(*whole)[*component]}
                                                                              : unknown(type, true);
    }

    std::vector<const Lanes*> operands;
    for (const Id index : path.indices) operands.push_back(&scalarOf(index));
    const bool hasVariable = isVariable(module.op(path.base));
    if (!hasVariable) operands.push_back(&scalarOf(path.base));
    Lanes contents;
    const std::span<const Access> accesses = kernel.accessesOf(inst);
    if (space == Space::Shared && !accesses.empty()) {
        // Without a race, all lanes that load one address together get one value.
        contents = {{regions[accesses[0].region].contents}};
        operands.push_back(&contents);
    } else if (space != Space::Constant) {
        if (space != Space::Buffer || effects.isVolatileAccess(inst) || effects.isCoherentRead(inst) ||
            (!accesses.empty() && kernel.isWritten(accesses[0].region)))
            return unknown(type, true);
        proof->reliesOnSeparateBindings = true;
    }
    const Id name = module.op(path.base) == OpVariable ? path.base : inst;
    return functionOf(uint64_t{indexOf(name)} << 32, type, operands);
}

std::optional<Value> Machine::builtIn(spv::BuiltIn which) {
    if (const auto known = builtIns.find(which); known != builtIns.end()) return known->second;
    const Mask everyLane(laneCount, Guard::Always);
    const auto numbers = [&](auto&& numberOf) {
        return eachLane(everyLane, [&](size_t lane) { return Term::of(numberOf(lane), 32); });
    };
    const uint32_t subgroupSize = setting.subgroupSize;
    Value value;
    using enum spv::BuiltIn;
    switch (which) {
    case LocalInvocationIndex: value = {numbers([](size_t lane) { return lane; })}; break;
    case SubgroupLocalInvocationId: value = {numbers([&](size_t lane) { return lane % subgroupSize; })}; break;
    case SubgroupId: value = {numbers([&](size_t lane) { return lane / subgroupSize; })}; break;
    case SubgroupSize: value = {{{Term::of(subgroupSize, 32)}}}; break;
    case NumSubgroups: value = {{{Term::of((laneCount + subgroupSize - 1) / subgroupSize, 32)}}}; break;
    case LocalInvocationId:
        for (uint32_t axis = 0, below = 1; axis < 3; below *= setting.size[axis++])
            value.push_back(numbers([&](size_t lane) { return lane / below % setting.size[axis]; }));
        break;
    case WorkgroupId:
    case NumWorkgroups:
        // As in the barrier check, global ids are below 2^31.
        for (const uint32_t extent : setting.size) {
            const uint64_t most = kernel.workgroup.isOnlyOne ? 1 : (uint64_t{1} << 31) / extent;
            const uint64_t first = which == NumWorkgroups ? 1 : 0;
            value.push_back({{terms.unknown(Arc::between(first, first + most - 1, 32), false)}});
        }
        break;
    case GlobalInvocationId: {
        const Value local = *builtIn(LocalInvocationId);
        const Value group = *builtIn(WorkgroupId);
        for (uint32_t axis = 0; axis < 3; ++axis) {
            const Term first = terms.scale(group[axis][0], setting.size[axis]);
            value.push_back(eachLane(everyLane, [&](size_t lane) { return terms.add(first, local[axis][lane]); }));
        }
        break;
    }
    default: return std::nullopt;
    }
    return builtIns[which] = std::move(value);
}

/// Where a lane's path leads among the scalars of a local variable of that type.
std::optional<uint32_t> Machine::placeIn(const analysis::AccessPath& path, size_t lane, Id type) {
    uint32_t position = 0;
    for (const Id index : path.indices) {
        const Term term = scalarOf(index)[lane];
        const auto step = term.isConstant() ? positionOf(type, term.offset) : std::nullopt;
        if (!step) return std::nullopt;
        position += *step;
        type = elementType(module, type, static_cast<uint32_t>(term.offset));
    }
    return position;
}

Machine::Variable* Machine::localAt(Id variable) {
    if (module.op(variable) != OpVariable) return nullptr;
    const auto [known, isNew] = locals.try_emplace(variable);
    if (isNew) {
        const Id initializer = view::Variable{module, variable}.initializer();
        const size_t size = widthsOf(pointeeOf(module, variable)).size();
        known->second.value = initializer != Id::None ? valueOf(initializer) : Value(size);
        known->second.isSet.assign(size, initializer != Id::None ? Mask(laneCount, Guard::Always) : Mask());
    }
    return &known->second;
}

Value Machine::loadLocal(const analysis::AccessPath& path, Id type) {
    Value value = unknown(type, true);
    const Variable* variable = localAt(path.base);
    if (variable == nullptr) return value;
    const Id whole = pointeeOf(module, path.base);
    for (size_t scalar = 0; scalar < value.size(); ++scalar) {
        const Term otherwise = value[scalar][0];
        budget.spend(uint64_t{10} * laneCount);
        value[scalar] = eachLane(active, [&](size_t lane) {
            const auto position = placeIn(path, lane, whole);
            if (!position) return otherwise;
            const Mask& isSet = variable->isSet[*position + scalar];
            return !isSet.empty() && conditions.implies(active[lane], isSet[lane])
                       ? variable->value[*position + scalar][lane]
                       : otherwise;
        });
    }
    return value;
}

// A store replaces what is known of a scalar, even if it happens only for some inputs.
void Machine::storeLocal(const Access& access) {
    const view::Store store{module, access.inst};
    Variable* variable = localAt(access.path.base);
    if (variable == nullptr || !store) return forgetContents(access);
    const Value& stored = valueOf(store.value());
    budget.spend((10 + stored.size()) * laneCount);
    for (uint32_t lane = 0; lane < laneCount; ++lane) {
        if (active[lane] == Guard::Never) continue;
        const auto position = placeIn(access.path, lane, pointeeOf(module, access.path.base));
        if (!position) {
            budget.spend(variable->isSet.size());
            for (Mask& isSet : variable->isSet)
                if (!isSet.empty()) isSet[lane] = Guard::Never;
            continue;
        }
        for (size_t scalar = 0; scalar < stored.size(); ++scalar) {
            Mask& isSet = variable->isSet[*position + scalar];
            std::vector<Term>& held = variable->value[*position + scalar].terms;
            isSet.resize(laneCount);
            held.resize(laneCount, held.empty() ? stored[scalar][lane] : Term(held[0]));
            isSet[lane] = active[lane];
            held[lane] = stored[scalar][lane];
        }
    }
}

void Machine::forgetContents(const Access& write) {
    if (write.space == Space::Local) {
        if (localAt(write.path.base) == nullptr) throw GaveUp{"a local variable is written through a computed pointer"};
        for (Mask& isSet : localAt(write.path.base)->isSet) isSet.clear();
        return;
    }
    Region& region = regions[write.region];
    region.contents = terms.unknown(Arc::all(32), areTurnsPrivate);
    if (!isAtomicAddition(module.op(write.inst))) region.resets = region.contents;
}

/// An addition of a constant to a counter in shared memory draws a ticket, unless other atomics may set the counter
/// back at any time. A plain store can't: that would be a race, and is found as one.
Value Machine::atomic(Id inst) {
    const view::Atomic update{module, inst};
    const Id type = module.type(inst);
    const std::span<const Access> accesses = kernel.accessesOf(inst);
    if (!isAtomicAddition(update.op()) || accesses.empty() || accesses[0].space != Space::Shared)
        return unknown(type, true);
    const Access& access = accesses[0];
    const auto amountOf = [&](Id addition) {
        const Id added = view::Atomic{module, addition}.value();
        return added == Id::None ? 1 : module.isGlobal(added) ? constants(added).value_or(UINT64_MAX) : UINT64_MAX;
    };
    constexpr uint64_t largestAmount = 1024;
    for (const Access& other : kernel.accesses)
        if (other.region == access.region && other.isAtomic && other.writes &&
            (!isAtomicAddition(module.op(other.inst)) || amountOf(other.inst) > largestAmount))
            return unknown(type, true);
    std::vector<Term> counter{regions[access.region].resets};
    for (const Id index : access.path.indices) {
        if (!scalarOf(index).isSame()) return unknown(type, true);
        counter.push_back(scalarOf(index)[0]);
    }
    const Term name = terms.opaque(uint64_t{indexOf(access.path.base)} << 32 | UINT32_MAX, counter, Arc::all(32));
    proof->reliesOnTickets = true;
    return {{{terms.ticket({name, amountOf(inst)}, bitWidth(module, type))}}};
}

const Layout& Machine::layoutOf(Id variable) const {
    const view::Variable declared{module, variable};
    return hasExplicitLayout(module, declared.storageClass(), declared.dataType()) ? explicitLayout : naturalLayout;
}

void Machine::touch(const Access& access) {
    if (access.path.base == Id::None) throw GaveUp{"an instruction that muster doesn't know may write shared memory"};
    if (module.op(access.path.base) != OpVariable) throw GaveUp{"shared memory is reached through a computed pointer"};
    const Layout& layout = layoutOf(access.path.base);
    Layout::Part part{pointeeOf(module, access.path.base)};
    const uint64_t bytes = layout.size(part);
    if (bytes == 0 || bytes > mostSharedBytes) throw GaveUp{"a shared variable's size is unknown, or too large"};

    Address address;
    for (const Id index : access.path.indices) {
        if (module.op(part.type) == OpTypeStruct) {
            part = layout.part(part, static_cast<uint64_t>(*analysis::constantIndex(module, index)));
            continue;
        }
        const auto length = layout.count(part.type);
        if (length.value_or(0) == 0) throw GaveUp{"a shared variable's size is unknown, or too large"};
        address.steps.push_back({&scalarOf(index), static_cast<int64_t>(layout.stride(part)), *length});
        part = layout.part(part, 0);
    }
    address.offset = part.offset;
    PendingAccesses::Batch batch{.inst = access.inst,
                                 .region = access.region,
                                 .writes = access.writes,
                                 .isAtomic = access.isAtomic,
                                 .isCooperative = !access.isExact,
                                 .size = static_cast<uint32_t>(layout.extent(part))};
    if (access.isExact && view::CooperativeMatrixAccess{module, access.inst}) {
        touchMatrix(batch, access, address, bytes);
    } else {
        for (uint32_t lane = 0; lane < laneCount; ++lane)
            if (active[lane] != Guard::Never) addTouch(batch, address, lane);
    }
    if (access.writes) {
        std::vector<bool>& written = proof->mayWrite[access.inst];
        written.resize(bytes);
        std::pair<int64_t, int64_t> latest;
        for (const PendingAccesses::Touch& each : batch.touches) {
            const std::pair span(batch.footprintOf(each).begin(),
                                 std::min<int64_t>(batch.footprintOf(each).end(), bytes));
            if (span.first >= span.second || std::exchange(latest, span) == span) continue;
            budget.spend(static_cast<uint64_t>(span.second - span.first) / 128);
            std::fill(written.begin() + span.first, written.begin() + span.second, true);
        }
    }
    pending.add(std::move(batch));
}

/// False if an index can't be in bounds.
bool Machine::addTouch(PendingAccesses::Batch& batch, const Address& address, uint32_t lane) {
    PendingAccesses::Touch added{static_cast<uint32_t>(address.offset), active[lane],
                                 static_cast<uint32_t>(batch.indices.size()), 0, static_cast<uint16_t>(lane)};
    for (const auto& [lanes, stride, length] : address.steps) {
        const Term index = (*lanes)[lane];
        budget.spend(index.isConstant() ? 1 : 30 + 4 * conditions[active[lane]].depth);
        if (index.isConstant() && index.offset < length) {
            added.offset += static_cast<uint32_t>(index.offset * stride);
        } else if (const auto bounds = boundsUnder(terms, index, active[lane], length)) {
            batch.indices.push_back(
                {index, stride, static_cast<int64_t>(bounds->first), static_cast<int64_t>(bounds->second)});
            ++added.indexCount;
        } else {
            // Indices are taken to be in bounds. So a count from the host ends a loop before it gets this far.
            if (active[lane] == Guard::Always) throw GaveUp{"an index is out of bounds"};
            if (isPastUnknownTurn && !isSkipping && !mayLanesBeAbsent && index.isConstant() &&
                !conditions.isPrivate(active[lane]))
                pending.ruleOut(active[lane]);
            if (!pending.isAnyRunLeft()) throw GaveUp{"an index is out of bounds"};
            batch.indices.resize(added.firstIndex);
            return false;
        }
    }
    batch.touches.push_back(added);
    return true;
}

/// Each row or column is one touch, which the first lane of the matrix's scope makes for all.
void Machine::touchMatrix(PendingAccesses::Batch& batch, const Access& access, const Address& address, uint64_t bytes) {
    const view::CooperativeMatrixAccess matrix{module, access.inst};
    const view::CooperativeMatrixType type = matrix.matrixType();
    const uint64_t order = constants(matrix.layout()).value_or(2);
    const uint64_t rows = constants(type.rows()).value_or(0);
    const uint64_t columns = constants(type.columns()).value_or(0);
    if (order > 1 || rows == 0 || columns == 0 || rows * columns > bytes || matrix.stride() == Id::None)
        throw GaveUp{"a cooperative matrix has a layout that the proof doesn't know"};
    const uint64_t elementBytes = address.steps.empty() ? batch.size : address.steps.back().stride;
    const uint64_t lines = order == 0 ? rows : columns;
    batch.isCooperative = true;
    batch.size = static_cast<uint32_t>((order == 0 ? columns : rows) * bitWidth(module, type.component()) / 8);
    const bool isOfSubgroup = constants(type.scope()) == static_cast<uint64_t>(spv::Scope::Subgroup);
    const uint32_t scope = isOfSubgroup ? setting.subgroupSize : laneCount;
    batch.lanesOfTouch = scope;
    for (uint32_t lane = 0; lane < laneCount; ++lane) {
        if (active[lane] == Guard::Never) continue;
        const Term stride = scalarOf(matrix.stride())[lane];
        if (!stride.isConstant()) throw GaveUp{"a cooperative matrix's stride depends on an input"};
        if (batch.writes && lines > 1 && stride.offset * elementBytes < batch.size)
            throw GaveUp{"the rows of a cooperative matrix overlap"};
        if (addTouch(batch, address, lane)) {
            if (stride.offset > bytes) throw GaveUp{"an index is out of bounds"};
            for (uint64_t line = 1; line < lines; ++line) {
                batch.touches.push_back(batch.touches.back());
                batch.touches.back().offset += static_cast<uint32_t>(stride.offset * elementBytes);
                if (batch.touches.back().offset > mostSharedBytes) throw GaveUp{"an index is out of bounds"};
            }
        }
        // Its operands and its control flow must be the same in the whole scope.
        const uint32_t end = std::min((lane / scope + 1) * scope, laneCount);
        for (; lane + 1 < end; ++lane)
            for (const auto& step : address.steps)
                if ((*step.index)[lane + 1] != (*step.index)[lane] || active[lane + 1] != active[lane])
                    throw GaveUp{"the invocations that share a cooperative matrix may disagree on its place"};
    }
}

} // namespace muster::races
