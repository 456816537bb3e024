#include "passes/plan/access_path.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "passes/analysis/control/workgroup.hpp"

namespace muster::plan {

void AccessPath::trace(const Module& module, Id pointer) {
    indices.clear();
    for (base = pointer; isAccessChain(module.op(base)) || module.op(base) == OpCopyObject; base = module.arg(base, 0))
        for (uint32_t i = module.count(base); i-- > 1;) indices.push_back(module.arg(base, i));
    std::reverse(indices.begin(), indices.end());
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
    if (const auto builtIn = analysis::builtInOf(module, variable)) return std::string(nameOf(*builtIn));
    const Id type = pointeeOf(module, variable);
    return module.op(type) == OpTypeStruct ? nameOf(module, type) : "";
}

} // namespace muster::plan
