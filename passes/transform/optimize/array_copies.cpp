// Front ends copy an array to pass it or to index it: whole, or element by element where the layouts differ.
//
//     copy = table.rows;                                         copy[k]  ->  table.rows[k]
//     copy = Row[](table.rows[0], table.rows[1], …);
//     for (i…) copy[i] = table.rows[i];
//
// If every store to a variable puts a part of one read-only original in the same part of the variable, then the
// variable holds nothing else. Reading what has not been stored yet is undefined, so that may as well see the original
// too.
#include "ir/builder.hpp"
#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/uses.hpp"
#include "ir/views.hpp"
#include "passes/transform/optimize/memory_writes.hpp"
#include "passes/transform/optimize/optimize.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace muster {
namespace {

/// A variable that is only loaded and stored, directly or through one access chain.
struct Copy {
    std::vector<Id> stores;
    std::vector<Id> loads;
};

/// A pointer, and then the indices into what it points to.
using Address = std::vector<Operand>;

class ArrayCopyForwarder {
public:
    explicit ArrayCopyForwarder(Module& target)
        : module(target), effects(target), memory(target, effects), uses(target) {}

    void run(Id function, std::span<const Id> variables) {
        const Cfg cfg(module, function);
        memory.analyze(cfg);
        for (const Id variable : variables) {
            const std::optional<Copy> copy = findCopy(variable);
            if (!copy) continue;
            const view::Store first{module, copy->stores.front()};
            if (copy->stores.size() == 1 && first.pointer() == variable && isConstant(module, first.value())) {
                module.setOperands(variable, {spv::StorageClass::Function, first.value()});
                module.erase(first.id);
            } else if (const Address original = originalOf(*copy); mayStandIn(cfg, original, variable, *copy)) {
                readFrom(original, *copy);
            }
        }
    }

private:
    static Id idIn(const Address& address, size_t i) { return static_cast<Id>(address[i].word); }
    bool isPlainLoad(Id inst) const {
        return module.op(inst) == OpLoad && module.count(inst) == 1 && !effects.isVolatileAccess(inst);
    }

    std::optional<Copy> findCopy(Id variable) const {
        Copy copy;
        bool fits = view::Variable{module, variable}.initializer() == Id::None;
        const auto noteAccess = [&](Id pointer, Id user) {
            if (const view::Store store{module, user};
                store && store.value() != pointer && !effects.isVolatileAccess(user))
                copy.stores.push_back(user);
            else if (isPlainLoad(user))
                copy.loads.push_back(user);
            else
                fits &= isDebugInfo(module, user);
        };
        uses.forEachUser(variable, [&](Id user) {
            if (isAccessChain(module.op(user)))
                uses.forEachUser(user, [&](Id access) { noteAccess(user, access); });
            else
                noteAccess(variable, user);
        });
        if (!fits || copy.stores.empty()) return std::nullopt;
        return copy;
    }

    /// Constant indices are all of one type, so that equal addresses compare equal.
    Address addressOf(Id pointer) {
        const view::AccessChain chain{module, pointer};
        if (!chain) return {pointer};
        Address address = module.copyOperands(pointer);
        for (size_t i = 1; i < address.size(); ++i)
            if (const auto index = constantBits(module, idIn(address, i)); index && *index <= INT32_MAX)
                address[i] = uintConstant(module, static_cast<uint32_t>(*index));
        return address;
    }

    /// Where a value was loaded from, apart from its layout; empty if that isn't known. `budget` bounds the walk, since
    /// constructions may share their parts.
    Address sourceOf(Id value, int depth) {
        constexpr int deepest = 16;
        if (depth == deepest || budget == 0 || hasDecoration(module, value, spv::Decoration::NonUniform)) return {};
        --budget;
        if (isPlainLoad(value)) {
            const Id pointer = view::Load{module, value}.pointer();
            const bool fits = memory.regionOf(pointer).kind == MemoryWrites::Kind::ReadOnly &&
                              !hasDecoration(module, pointer, spv::Decoration::NonUniform);
            return fits ? addressOf(pointer) : Address{};
        }
        if (module.op(value) == OpCopyLogical) return sourceOf(view::Unary{module, value}.operand(), depth + 1);
        if (const view::CompositeExtract extract{module, value}) {
            Address address = sourceOf(extract.composite(), depth + 1);
            for (const uint32_t index : extract.indices())
                if (!address.empty()) address.emplace_back(uintConstant(module, index));
            return address;
        }
        if (module.op(value) != OpCompositeConstruct || module.count(value) != elementCount(module, module.type(value)))
            return {};
        Address whole;
        for (uint32_t i = 0; i < module.count(value); ++i) {
            const Address part = sourceOf(module.arg(value, i), depth + 1);
            const Operand index = uintConstant(module, i);
            if (!agreeOn(whole, part, {&index, 1})) return {};
        }
        return whole;
    }

    /// Whether `part` is `whole` followed by `path`. An empty `whole` is set so that it is.
    static bool agreeOn(Address& whole, const Address& part, std::span<const Operand> path) {
        if (part.size() <= path.size() || !std::equal(path.rbegin(), path.rend(), part.rbegin())) return false;
        const auto start = std::span(part).first(part.size() - path.size());
        if (whole.empty()) whole.assign(start.begin(), start.end());
        return std::ranges::equal(whole, start);
    }

    Address originalOf(const Copy& copy) {
        Address original;
        for (const Id inst : copy.stores) {
            const view::Store store{module, inst};
            const Address target = addressOf(store.pointer());
            if (!agreeOn(original, sourceOf(store.value(), 0), std::span(target).subspan(1))) return {};
        }
        return original;
    }

    /// Whether the path reaches the same type in both, through arrays of the same length.
    bool leadsAlike(Id copied, Id original, std::span<const Operand> path) const {
        for (const Operand& index : path) {
            if (module.op(copied) != module.op(original) || elementCount(module, copied) == 0 ||
                elementCount(module, copied) != elementCount(module, original))
                return false;
            copied = typeAlong(module, copied, {&index, 1});
            original = typeAlong(module, original, {&index, 1});
        }
        return copied == original;
    }

    bool mayStandIn(const Cfg& cfg, const Address& original, Id variable, const Copy& copy) {
        if (original.empty()) return false;
        // A copy may be indexed freely. Push constants, arrays of blocks and some inputs may not, and the index that
        // picks a block may be uniform only where the copy is made.
        const Id base = idIn(original, 0);
        const spv::StorageClass storage = storageClassOf(module, base);
        const bool isInBlock = module.op(pointeeOf(module, base)) == OpTypeStruct ||
                               (original.size() > 1 && module.isGlobal(idIn(original, 1)));
        if (module.op(base) != OpVariable || storage == spv::StorageClass::Input ||
            storage == spv::StorageClass::PushConstant || storage == spv::StorageClass::UniformConstant ||
            (!isInBlock && (storage == spv::StorageClass::Uniform || storage == spv::StorageClass::StorageBuffer)))
            return false;

        // An index that is computed must be the same at each load as it was when the copy was made.
        const bool isFixed = std::all_of(original.begin() + 1, original.end(),
                                         [&](Operand index) { return module.isGlobal(static_cast<Id>(index.word)); });
        const Id store = copy.stores.front();
        if (!isFixed && (copy.stores.size() > 1 || view::Store{module, store}.pointer() != variable)) return false;
        const Id copied = typeAlong(module, pointeeOf(module, base), std::span(original).subspan(1));
        return std::ranges::all_of(copy.loads, [&](Id load) {
            const uint32_t home = cfg.blockOf(store);
            const bool follows =
                cfg.blockOf(load) == home ? memory.precedes(store, load) : cfg.dominates(home, cfg.blockOf(load));
            const Address read = addressOf(view::Load{module, load}.pointer());
            return (isFixed || follows) && leadsAlike(pointeeOf(module, variable), copied, std::span(read).subspan(1));
        });
    }

    /// Each load gets a chain of its own, since a store may share the one that it has.
    void readFrom(const Address& original, const Copy& copy) {
        for (const Id load : copy.loads) {
            Address address = original;
            const Address read = addressOf(view::Load{module, load}.pointer());
            address.insert(address.end(), read.begin() + 1, read.end());
            const Id type = pointerType(module, storageClassOf(module, idIn(original, 0)), module.type(load));
            module.setOperand(load, view::Load::pointerAt,
                              Builder::before(module, load).emit(OpAccessChain, type, address));
        }
    }

    Module& module;
    const Effects effects;
    MemoryWrites memory;
    const Uses uses;
    size_t budget = 8 * module.size();
};

} // namespace

void forwardArrayCopies(Module& module) {
    std::optional<ArrayCopyForwarder> forwarder;
    for (const Id function : definedFunctions(module)) {
        std::vector<Id> variables;
        for (const Id inst : module.children(module.entryBlock(function))) {
            if (module.op(inst) == OpVariable)
                variables.push_back(inst);
            else if (!isDebugInfo(module, inst))
                break;
        }
        if (variables.empty()) continue;
        if (!forwarder) forwarder.emplace(module);
        forwarder->run(function, variables);
    }
}

} // namespace muster
