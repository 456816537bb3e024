#include "passes/analysis/memory/access_path.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>

namespace muster::analysis {

void AccessPath::trace(const Module& module, Id pointer) {
    indices.clear();
    for (base = pointer;;) {
        if (const view::AccessChain chain{module, base}) {
            for (uint32_t i = chain.indices().size(); i-- > 0;) indices.push_back(chain.indices()[i]);
            base = chain.base();
        } else if (module.op(base) == OpCopyObject) {
            base = view::Unary{module, base}.operand();
        } else {
            return std::reverse(indices.begin(), indices.end());
        }
    }
}

std::optional<int64_t> constantIndex(const Module& module, Id index) {
    const auto bits = constantBits(module, index);
    return bits ? std::optional(signExtend(*bits, bitWidth(module, module.type(index)))) : std::nullopt;
}

Id indexedType(const Module& module, Id type, Id index) {
    return elementType(module, type, static_cast<uint32_t>(constantBits(module, index).value_or(0)));
}

Id AccessPath::typeAfter(const Module& module, size_t steps) const {
    Id type = pointeeOf(module, base);
    for (size_t step = 0; step < steps; ++step) type = indexedType(module, type, indices[step]);
    return type;
}

std::string AccessPath::describe(const Module& module, size_t steps) const {
    std::string text = nameOf(module, base);
    Id type = pointeeOf(module, base);
    for (size_t step = 0; step < steps; type = indexedType(module, type, indices[step++])) {
        const auto known = constantBits(module, indices[step]);
        if (module.op(type) == OpTypeStruct) {
            // Slang wraps buffers and arrays in structs whose one member has no name in the source.
            const std::string member = memberName(module, type, static_cast<uint32_t>(known.value_or(0)));
            if (!member.empty() && !member.starts_with("__")) text += (text.empty() ? "" : ".") + member;
            continue;
        }
        if (text.empty()) text = displayName(module, base);
        if (module.op(type) == OpTypeVector && known.value_or(4) < 4)
            text += {'.', "xyzw"[*known]};
        else
            text += "[" + (known ? std::to_string(*known) : "") + "]";
    }
    return text.empty() ? displayName(module, base) : text;
}

bool dereferences(const Module& module, Id inst) {
    return has(factsOf(module, inst), Fact::Reads | Fact::Writes) || module.op(inst) == OpImageTexelPointer ||
           module.op(inst) == OpArrayLength;
}

std::string displayName(const Module& module, Id variable) {
    if (std::string name = nameOf(module, variable); !name.empty()) return name;
    if (const auto builtIn = decorationValue(module, variable, spv::Decoration::BuiltIn))
        return std::string(nameOf(static_cast<spv::BuiltIn>(*builtIn)));
    const Id type = pointeeOf(module, variable);
    return module.op(type) == OpTypeStruct ? nameOf(module, type) : "";
}

} // namespace muster::analysis
