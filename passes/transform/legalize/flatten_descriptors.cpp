#include "passes/transform/legalize/legalize.hpp"

#include "diagnostics/refusal.hpp"
#include "ir/builder.hpp"
#include "ir/decorations.hpp"
#include "ir/location.hpp"
#include "ir/views.hpp"

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace muster {
namespace {

bool isBoundVariable(const Module& module, Id id) {
    return module.op(id) == OpVariable && hasDecoration(module, id, spv::Decoration::Binding);
}
bool holdsStruct(const Module& module, Id id) {
    return isBoundVariable(module, id) && storageClassOf(module, id) == spv::StorageClass::UniformConstant &&
           module.op(innermostPointee(module, id)) == OpTypeStruct;
}
bool isNestedArray(const Module& module, Id id) {
    if (!isBoundVariable(module, id)) return false;
    const view::ArrayType outer{module, pointeeOf(module, id)};
    return outer && module.op(outer.element()) == OpTypeArray && elementCount(module, outer.element()) != 0;
}

class DescriptorFlattener {
public:
    explicit DescriptorFlattener(Module& target) : module(target) {}

    void run() {
        for (const Id global : module.children(Id::Globals))
            if (holdsStruct(module, global) || isNestedArray(module, global)) originals.push_back(global);
        if (originals.empty()) return;
        for (const Id function : module.children(Id::Functions)) {
            module.forEachInstruction(function, [&](Id inst) {
                if (const view::AccessChain chain{module, inst}) redirect(chain);
            });
        }
        retireOriginals();
    }

private:
    /// The validator has bounded the depth of the type.
    uint32_t bindingsIn(Id type) {
        if (const uint32_t known = bindingCounts.get(type); known != 0) return known;
        uint32_t count = 1;
        if (const view::ArrayType array{module, type}) {
            count = elementCount(module, type) * bindingsIn(array.element());
        } else if (const view::StructType structure{module, type}) {
            count = 0;
            for (const Id member : structure.members()) count += bindingsIn(member);
        }
        return bindingCounts[type] = count;
    }

    Id addVariableLike(Id original, Id type) {
        const Id pointer = pointerType(module, storageClassOf(module, original), type);
        const Id variable = module.clone(original);
        module[variable].type = pointer;
        module.append(Id::Globals, variable);
        if (holdsStruct(module, variable) || isNestedArray(module, variable)) originals.push_back(variable);
        return variable;
    }

    Id partOf(Id whole, uint32_t index) {
        Id& part = parts[{whole, index}];
        if (part != Id::None) return part;
        const Id type = pointeeOf(module, whole);
        const bool isStruct = module.op(type) == OpTypeStruct;
        uint32_t binding = *decorationValue(module, whole, spv::Decoration::Binding);
        if (isStruct)
            for (uint32_t i = 0; i < index; ++i) binding += bindingsIn(elementType(module, type, i));
        else
            binding += index * bindingsIn(elementType(module, type));
        part = addVariableLike(whole, elementType(module, type, index));
        removeDecoration(module, part, spv::Decoration::Binding);
        decorate(module, part, {spv::Decoration::Binding, binding});
        if (const std::string name = nameOf(module, whole); !name.empty())
            setName(module, part,
                    name + (isStruct ? "." + memberName(module, type, index) : "[" + std::to_string(index) + "]"));
        return part;
    }

    /// The same variable with its two outer dimensions as one.
    Id joinedRowsOf(Id nested) {
        Id& joined = parts[{nested, 0}];
        if (joined != Id::None) return joined;
        const view::ArrayType outer{module, pointeeOf(module, nested)};
        const view::ArrayType row{module, outer.element()};
        const uint32_t length = elementCount(module, outer.id) * elementCount(module, row.id);
        const Id type = length == 0
                            ? module.intern(OpTypeRuntimeArray, Id::None, {row.element()})
                            : module.intern(OpTypeArray, Id::None, {row.element(), uintConstant(module, length)});
        return joined = addVariableLike(nested, type);
    }

    Id joinedIndex(Id chain, Id row, uint32_t rowLength, Id column) {
        const auto knownRow = constantBits(module, row);
        const auto knownColumn = constantBits(module, column);
        if (knownRow && knownColumn)
            return uintConstant(module, static_cast<uint32_t>(*knownRow * rowLength + *knownColumn));
        const Builder builder = Builder::before(module, chain);
        const Id type = intType(module);
        const auto asWord = [&](Id index) {
            return bitWidth(module, module.type(index)) == 32 ? index : builder.emit(OpUConvert, type, {index});
        };
        const Id start = builder.emit(OpIMul, type, {asWord(row), uintConstant(module, rowLength)});
        const Id sum = builder.emit(OpIAdd, type, {start, asWord(column)});
        if (hasDecoration(module, row, spv::Decoration::NonUniform) ||
            hasDecoration(module, column, spv::Decoration::NonUniform))
            decorate(module, sum, {spv::Decoration::NonUniform});
        return sum;
    }

    void redirect(view::AccessChain chain) {
        Id base = chain.base();
        std::vector<Id> indices(chain.indices().begin(), chain.indices().end());
        // A chain that stopped at a row has been redirected as far as it could be, and this one goes on from there.
        if (const view::AccessChain earlier{module, base}; earlier && isNestedArray(module, earlier.base())) {
            indices.insert(indices.begin(), earlier.indices().begin(), earlier.indices().end());
            base = earlier.base();
        }
        if (!holdsStruct(module, base) && !isNestedArray(module, base)) return;
        while (holdsStruct(module, base) && !indices.empty()) {
            const auto index = constantBits(module, indices.front());
            if (!index || *index >= elementCount(module, pointeeOf(module, base)))
                throw Refusal(RuleId::InvalidSpirv,
                              "an array of structs that hold resources needs a constant index within its bounds, "
                              "since each resource in it has a binding of its own",
                              "make it a struct of arrays, or mark the loop with [unroll]", locate(module, chain.id));
            base = partOf(base, static_cast<uint32_t>(*index));
            indices.erase(indices.begin());
        }
        while (isNestedArray(module, base) && indices.size() > 1) {
            const uint32_t rowLength = elementCount(module, elementType(module, pointeeOf(module, base)));
            indices[1] = joinedIndex(chain.id, indices[0], rowLength, indices[1]);
            indices.erase(indices.begin());
            base = joinedRowsOf(base);
        }
        if (indices.empty()) return module.replace(chain.id, base);
        indices.insert(indices.begin(), base);
        module.setOperands(chain.id, std::vector<Operand>(indices.begin(), indices.end()));
    }

    /// As private variables that nothing uses, they are removed even where bindings are preserved.
    void retireOriginals() {
        for (const Id function : module.children(Id::Functions)) removeUnusedChains(function);
        IdSet isUsed;
        for (const Id function : module.children(Id::Functions)) {
            module.forEachInstruction(function, [&](Id inst) {
                if (!isDebugInfo(module, inst)) module.forEachArg(inst, [&](Id arg) { isUsed.insert(arg); });
            });
        }
        for (const Id original : originals) {
            if (isUsed.contains(original)) continue;
            const Id type = pointerType(module, spv::StorageClass::Private, pointeeOf(module, original));
            module[original].type = type;
            module[original].decorations = Id::None;
            module.setOperands(original, {spv::StorageClass::Private});
        }
    }

    /// Those to a row of a nested array, which every later chain now passes by.
    void removeUnusedChains(Id function) {
        IdSet isUsed;
        module.forEachInstruction(function,
                                  [&](Id inst) { module.forEachArg(inst, [&](Id arg) { isUsed.insert(arg); }); });
        module.forEachInstruction(function, [&](Id inst) {
            if (isAccessChain(module.op(inst)) && !isUsed.contains(inst)) module.erase(inst);
        });
    }

    Module& module;
    std::vector<Id> originals;
    std::map<std::pair<Id, uint32_t>, Id> parts;
    IdMap<uint32_t> bindingCounts;
};

} // namespace

bool hasNestedDescriptors(const Module& module) {
    for (const Id global : module.children(Id::Globals))
        if (holdsStruct(module, global) || isNestedArray(module, global)) return true;
    return false;
}

bool indexesDescriptorStructs(const Module& module) {
    bool found = false;
    for (const Id function : module.children(Id::Functions)) {
        module.forEachInstruction(function, [&](Id inst) {
            const view::AccessChain chain{module, inst};
            if (!chain || storageClassOf(module, inst) != spv::StorageClass::UniformConstant) return;
            Id type = pointeeOf(module, chain.base());
            for (const Id index : chain.indices()) {
                found |= module.op(withoutArrays(module, type)) == OpTypeStruct && !isConstant(module, index);
                type = typeAlong(module, type, Operands{index});
            }
        });
    }
    return found;
}

void flattenDescriptors(Module& module) { DescriptorFlattener(module).run(); }

} // namespace muster
