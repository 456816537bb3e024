#include "passes/analysis/phases/ownership.hpp"

#include "ir/effects.hpp"
#include "ir/types.hpp"

#include <algorithm>
#include <cstdlib>

namespace muster::analysis {

constexpr uint32_t allAxes = 7;
constexpr uint32_t deepestProvenance = 32;
/// The key of the digit whose pitch is 1.
constexpr uint64_t unitPitch = 0;

static uint64_t mixed(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15 + 1;
    return hash ^ hash >> 29;
}

void Ownership::Provenance::include(const Provenance& other) {
    highAxes |= other.highAxes;
    lowAxes |= other.lowAxes;
    shape = mixed(shape, other.shape);
    isFixed &= other.isFixed;
}

Ownership::Provenance Ownership::ofSum(const Sum& sum) {
    Provenance whole;
    auto shape = static_cast<uint64_t>(sum.constant);
    for (const Addend& addend : sum.addends()) {
        uint64_t product = 0;
        for (const uint32_t factor : std::vector(integers[addend.symbol].factors)) {
            const Provenance part = ofSymbol(factor);
            whole.include(part);
            product += part.shape;
        }
        shape += mixed(product, static_cast<uint64_t>(addend.factor));
    }
    whole.shape = shape;
    return whole;
}

Ownership::Provenance Ownership::ofSymbol(uint32_t symbol) {
    const Symbol::Kind kind = integers[symbol].kind;
    const uint32_t axes = kind == Symbol::Kind::WorkgroupId ? 1U << integers[symbol].axis : 0;
    const Provenance plain{axes, axes, mixed(1, symbol), kind == Symbol::Kind::Fixed};
    const Part part = integers[symbol].part;
    if (kind != Symbol::Kind::Value || part.value == Id::None || depth == deepestProvenance) return plain;
    if (const auto [entry, isNew] = known.try_emplace(symbol, plain); !isNew) return entry->second;
    ++depth;
    const Provenance found = ofValue(part);
    --depth;
    return known[symbol] = found;
}

Ownership::Provenance Ownership::ofValue(Part part) {
    const Id inst = part.value;
    if (module.isGlobal(inst)) return {.shape = mixed(2, part.key())};
    const Fact facts = factsOf(module, inst);
    const Id target = readTarget(module, inst);
    // A ticket, drawn from a counter.
    if (has(facts, Fact::Atomic)) return {allAxes, allAxes, mixed(2, part.key()), false};
    if (target != Id::None) return ofRead(part, target);

    const Operation operation(module, inst);
    const GLSLstd450 glsl = glslOpcode(module, inst);
    // One that picks among its operands gives what the poorest of them does: `min(g, last)` is `last` for many.
    const bool picks =
        operation.op == OpPhi || operation.op == OpSelect || (glsl >= GLSLstd450FMin && glsl <= GLSLstd450SClamp);
    Provenance found{.shape =
                         mixed(static_cast<uint64_t>(operation.op) << 32 | glsl, static_cast<uint64_t>(part.path))};
    Provenance poorest{allAxes, allAxes};
    const auto take = [&](Id operand, bool isCandidate) {
        const bool isByPart = picks || has(facts, Fact::ElementWise) || operation.op == OpBitcast;
        const bool isAlike = componentCount(module, module.type(operand)) == componentCount(module, module.type(inst));
        const Provenance each = ofPart({operand, isByPart && isAlike ? part.path : Path::Whole});
        found.include(each);
        if (isCandidate) poorest = {poorest.highAxes & each.highAxes, poorest.lowAxes & each.lowAxes};
    };
    if (const view::Phi phi{module, inst}) {
        // A loop's first iteration has what comes in from before it.
        for (uint32_t i = 0; i < phi.size(); ++i)
            if (cfg.number(phi.block(i)) < cfg.blockOf(inst) && module.op(phi.value(i)) != OpUndef)
                take(phi.value(i), true);
        found.shape = mixed(2, part.key());
        found.isFixed = false;
    } else {
        for (uint32_t i = 0; i < operation.count(); ++i)
            if (module.isIdAt(inst, operation.positionOf(i)))
                take(operation.arg(i), operation.op != OpSelect || i != 0);
    }
    if (picks) return {poorest.highAxes, poorest.lowAxes, found.shape, found.isFixed};
    found.isFixed &= isPure(facts);

    switch (operation.op) {
    case OpUDiv:
    case OpSDiv:
        // The global id over a specialized size loses only the local id.
        if (integers.isWorkgroupSize(integers.sumOf(parts.operand(part, operation.arg(1))))) break;
        [[fallthrough]];
    case OpShiftRightLogical:
    case OpShiftRightArithmetic: found.lowAxes = 0; break;
    case OpUMod:
    case OpSMod:
    case OpSRem: found.highAxes = 0; break;
    case OpBitwiseAnd: (integers.possibleBits(part) % 2 == 0 ? found.lowAxes : found.highAxes) = 0; break;
    case OpBitwiseOr:
        if (!found.isFixed && (module.isGlobal(operation.arg(0)) || module.isGlobal(operation.arg(1))))
            found.lowAxes = 0;
        break;
    default:
        if (module.op(parts.typeOf(part)) == OpTypeBool) found.highAxes = found.lowAxes = 0;
    }
    return found;
}

Ownership::Provenance Ownership::ofRead(Part part, Id target) {
    const Place place = placeOf(module, parts, part.value, target);
    // A table of the host's gives different workgroups different entries.
    Provenance found =
        isVariable(module.op(place.root)) ? Provenance{.shape = indexOf(place.root)} : ofPart({place.root});
    for (const Index& index : place.indices)
        found.include(index.constant != Index::any ? Provenance{.shape = index.constant} : ofPart(index.value));
    for (Path path = part.path; path != Path::Whole; path = parts.tail(path))
        found.include({.shape = parts.head(path)});
    if (const view::ImageAccess image{module, part.value}) {
        for (uint32_t i = 0; i < componentCount(module, module.type(image.coordinate())); ++i)
            found.include(ofPart(parts.component(image.coordinate(), i)));
    }
    if (place.space == Space::Input) {
        const auto builtIn = builtInOf(module, place.root);
        const bool isId = builtIn == spv::BuiltIn::WorkgroupId || builtIn == spv::BuiltIn::GlobalInvocationId;
        return {isId ? allAxes : 0, isId ? allAxes : 0, found.shape, false};
    }
    if (place.space == Space::Constant || isOnDevice(place.space)) return found;

    // What the workgroup has put in shared or local memory, such as its ticket, is its own. Two loads give the same
    // only if one instruction writes it.
    if (writeCounts.empty()) {
        writeCounts[Id::None] = 0;
        for (const Memory::Event& event : memory.events())
            if (event.kind == Memory::Event::Write) ++writeCounts[basePointer(module, event.target)];
    }
    return {allAxes, allAxes, writeCounts[place.root] <= 1 ? found.shape : mixed(2, part.key()), false};
}

Ownership::Provenance Ownership::ofAddress(const Located& access) {
    Provenance found = isAddressType(module, module.type(access.root)) ? ofPart({access.root}) : Provenance{};
    for (const std::optional<Sum>& index : access.indices)
        if (index) found.include(ofSum(*index));
    return found;
}

bool Ownership::dependsOnWorkgroup(const Located& access) { return ofAddress(access).isOwn(); }

std::map<uint64_t, Ownership::Digit> Ownership::digitsOf(const Sum& index, uint32_t block) {
    std::map<uint64_t, Digit> digits{{unitPitch, {.rest = Range::just(index.constant)}}};
    for (const Addend& addend : index.addends()) {
        uint64_t pitch = unitPitch;
        bool countsWorkgroups = false;
        Provenance provenance{.shape = static_cast<uint64_t>(addend.factor)};
        Range values = Range::just(addend.factor);
        for (const uint32_t factor : std::vector(integers[addend.symbol].factors)) {
            if (const Provenance each = ofSymbol(factor); each.isFixed) {
                pitch += each.shape;
                countsWorkgroups |= integers[factor].builtIn == spv::BuiltIn::NumWorkgroups;
            } else {
                provenance.include(each);
                values = values * integers.narrowed(integers.sumOfSymbol(factor), block).range;
            }
        }
        Digit& digit = digits[pitch];
        digit.countsWorkgroups = countsWorkgroups;
        if (provenance.isOwn())
            digit.own.push_back({provenance, addend, values});
        else
            digit.rest = digit.rest + values;
    }
    return digits;
}

/// What an index adds to the addends that both accesses have, as far as the tests on the way to the access bound that.
Range Ownership::restOf(const Located& access, size_t level, const std::vector<Addend>& shared) {
    Range rest;
    const auto consider = [&](std::optional<Sum> form) {
        for (const Addend& addend : shared)
            if (form) form = form->plus(integers.sumOfSymbol(addend.symbol), -addend.factor);
        if (form) rest = intersect(rest, integers.narrowed(*integers.tightened(form), blockOf(access)).range);
    };
    consider(access.indices[level]);
    for (const auto& [where, form] : access.otherForms)
        if (where == level) consider(form);
    return rest;
}

/// What one index tells of the workgroup, given that it is the same for both accesses.
Ownership::Provenance Ownership::sharedPart(const Located& read, const Located& write, size_t level) {
    if (!read.indices[level] || !write.indices[level]) return {};
    const std::array accesses{&read, &write};
    std::array digits{digitsOf(*read.indices[level], blockOf(read)), digitsOf(*write.indices[level], blockOf(write))};
    for (const auto& [pitch, digit] : digits[1]) digits[0][pitch].countsWorkgroups |= digit.countsWorkgroups;

    Provenance told;
    // `n * (g + 1) - 1` is the last of this workgroup's `n`, so a negative unit borrows from the digits above it.
    std::array<int64_t, 2> borrows{};
    for (auto& [pitch, digit] : digits[0]) {
        const std::array sides{&digit, &digits[1][pitch]};
        std::array<std::vector<Addend>, 2> shared;
        std::array<Range, 2> rests;
        int64_t stride = Range::limit;
        for (const size_t side : {0, 1}) {
            rests[side] = sides[side]->rest + Range::just(-borrows[side]);
            for (const Digit::Own& own : sides[side]->own) {
                const auto isTwin = [&](const Digit::Own& other) {
                    return other.provenance.shape == own.provenance.shape;
                };
                if (std::none_of(sides[1 - side]->own.begin(), sides[1 - side]->own.end(), isTwin)) {
                    rests[side] = rests[side] + own.values;
                    continue;
                }
                shared[side].push_back(own.addend);
                told.include(own.provenance);
                stride = std::min(stride,
                                  saturatedProduct(std::abs(own.addend.factor), integers[own.addend.symbol].alignment));
            }
            if (digits[0].size() == 1)
                rests[side] = intersect(rests[side], restOf(*accesses[side], level, shared[side]));
        }
        if (!shared[0].empty()) {
            if (!(rests[1] - rests[0]).isWithin({1 - stride, stride - 1})) return {};
        } else if (!sides[0]->own.empty()) {
            return {};
        } else if (pitch == unitPitch) {
            for (const size_t side : {0, 1}) {
                if (rests[side].low < 0 && rests[side].high >= 0) return {};
                borrows[side] = rests[side].high < 0 ? 1 : 0;
            }
        } else if (!digit.countsWorkgroups && rests[0].isSingle() && rests[1].isSingle() && rests[0] != rests[1]) {
            return {}; // A distance that the host chooses, as in `ready[g - distance]`.
        }
    }
    return told;
}

/// For device addresses that are computed alike: whether the indices are too, as far as they don't pick other fields.
bool Ownership::haveOneAddress(const Located& read, const Located& write) {
    for (size_t level = 0; level < std::min(read.indices.size(), write.indices.size()); ++level) {
        if (!read.indices[level] || !write.indices[level]) return false;
        if (ofSum(*read.indices[level]).shape != ofSum(*write.indices[level]).shape)
            return level == 1 && module.op(pointeeOf(module, read.root)) == OpTypeStruct;
    }
    return true;
}

bool Ownership::keepsApart(const Located& read, const Located& write) {
    Provenance told;
    const bool isOneType = module.type(read.root) == module.type(write.root);
    if (write.isOpaque || (read.addressSources & write.addressSources) == 0) {
        // Nothing in the code says that the write goes anywhere near.
        told = ofAddress(read);
    } else if (read.root == write.root || (isOneType && isAddressType(module, module.type(read.root)) &&
                                           ofPart({read.root}).shape == ofPart({write.root}).shape)) {
        if (isAddressType(module, module.type(read.root)) && haveOneAddress(read, write)) told = ofPart({read.root});
        for (size_t level = 0; level < std::min(read.indices.size(), write.indices.size()); ++level)
            told.include(sharedPart(read, write, level));
    }

    if (!usedAxes) usedAxes = axesInUse(module, module.parent(cfg[0].label), parts);
    const uint32_t axes = told.highAxes & told.lowAxes;
    for (uint32_t axis = 0; axis < 3 && axes != 0; ++axis) {
        if (((*usedAxes & ~axes) >> axis & 1) == 0) continue;
        // Both may be for one row of workgroups only.
        const Range row = integers.narrowed(integers.workgroupId(axis), blockOf(read)).range;
        if (!row.isSingle() || row != integers.narrowed(integers.workgroupId(axis), blockOf(write)).range) return false;
    }
    return axes != 0;
}

} // namespace muster::analysis
