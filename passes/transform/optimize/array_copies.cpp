#include "ir/call_graph.hpp"
#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/uses.hpp"
#include "ir/views.hpp"
#include "passes/transform/optimize/memory_writes.hpp"
#include "passes/transform/optimize/optimize.hpp"

#include <optional>

namespace muster {
namespace {

/// A variable that is stored once, whole, and otherwise only read through access chains.
struct Copy {
    Id store = Id::None;
    std::vector<Id> chains;
};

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
            const Id value = view::Store{module, copy->store}.value();
            // A read before the store is undefined, so it may as well see the value.
            if (isConstant(module, value)) {
                module.setOperands(variable, {spv::StorageClass::Function, value});
                module.erase(copy->store);
            } else {
                readFromOriginal(cfg, *copy, value);
            }
        }
    }

private:
    bool isOnlyLoaded(Id pointer) const {
        bool onlyLoaded = true;
        uses.forEachUser(pointer, [&](Id user) {
            onlyLoaded &= (module.op(user) == OpLoad && module.count(user) == 1) || isDebugInfo(module, user);
        });
        return onlyLoaded;
    }

    std::optional<Copy> findCopy(Id variable) const {
        Copy copy;
        bool fits = view::Variable{module, variable}.initializer() == Id::None;
        uses.forEachUser(variable, [&](Id user) {
            if (isAccessChain(module.op(user)) && isOnlyLoaded(user))
                copy.chains.push_back(user);
            else if (const view::Store store{module, user};
                     store && store.pointer() == variable && copy.store == Id::None)
                copy.store = user;
            else
                fits &= isDebugInfo(module, user);
        });
        if (!fits || copy.store == Id::None || effects.isVolatileAccess(copy.store)) return std::nullopt;
        return copy;
    }

    void readFromOriginal(const Cfg& cfg, const Copy& copy, Id value) {
        std::vector<Operand> path;
        for (; module.op(value) == OpCopyLogical || module.op(value) == OpCompositeExtract;
             value = view::Unary{module, value}.operand())
            for (uint32_t i = module.count(value); i-- > view::CompositeExtract::indicesAt;)
                path.insert(path.begin(), uintConstant(module, module.literal(value, i)));
        if (module.op(value) != OpLoad || module.count(value) != 1 || effects.isVolatileAccess(value)) return;
        const Id original = view::Load{module, value}.pointer();
        const spv::StorageClass storage = storageClassOf(module, original);
        const Id copied = typeAlong(module, pointeeOf(module, original), path);
        // A copy may be indexed freely. Push constants, arrays of blocks and some inputs may not, and the index that
        // picks a block may be uniform only where the copy is made.
        const Id variable = basePointer(module, original);
        const view::AccessChain way{module, original};
        const bool picksBlock =
            storage == spv::StorageClass::Uniform && module.op(pointeeOf(module, variable)) != OpTypeStruct &&
            !(way && way.base() == variable && !way.indices().empty() && module.isGlobal(way.indices().front()));
        if (memory.regionOf(original).kind != MemoryWrites::Kind::ReadOnly || storage == spv::StorageClass::Input ||
            storage == spv::StorageClass::PushConstant || picksBlock ||
            hasDecoration(module, original, spv::Decoration::NonUniform))
            return;
        const uint32_t home = cfg.blockOf(copy.store);
        for (const Id chain : copy.chains) {
            if (!cfg.dominates(home, cfg.blockOf(chain)) ||
                (cfg.blockOf(chain) == home && !memory.precedes(copy.store, chain)) ||
                typeAlong(module, copied, view::AccessChain{module, chain}.indices().operands()) !=
                    pointeeOf(module, chain))
                return;
        }
        path.insert(path.begin(), original);
        for (const Id chain : copy.chains) {
            std::vector<Operand> operands = path;
            const auto indices = view::AccessChain{module, chain}.indices().operands();
            operands.insert(operands.end(), indices.begin(), indices.end());
            const Id type = pointerType(module, storage, pointeeOf(module, chain));
            module[chain].type = type;
            module.setOperands(chain, operands);
        }
    }

    Module& module;
    const Effects effects;
    MemoryWrites memory;
    const Uses uses;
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
