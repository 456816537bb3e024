#include "passes/check/pipeline/fields.hpp"

#include "ir/decorations.hpp"
#include "ir/type_names.hpp"
#include "ir/uses.hpp"
#include "passes/analysis/memory/pointer_uses.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace muster {
namespace {

/// The struct members on the way down from a block. Indices of arrays are left out.
using MemberPath = std::vector<uint32_t>;

std::set<MemberPath> usedPaths(const PipelineStage& stage, const InterfaceVariable& block) {
    const Module& module = *stage.module;
    IdSet variables;
    variables.insert(block.variable);
    const Uses uses(module);
    std::set<MemberPath> used;
    std::vector<std::pair<Id, MemberPath>> loaded;
    for (const auto& [inst, access] :
         analysis::usesOfVariables(module, CallGraph(module), stage.entryPoint, variables)) {
        MemberPath path;
        for (size_t step = 0; step < access.indices.size(); ++step)
            if (module.op(access.typeAfter(module, step)) == OpTypeStruct)
                path.push_back(static_cast<uint32_t>(constantBits(module, access.indices[step]).value_or(0)));
        if (module.op(inst) == OpLoad)
            loaded.emplace_back(inst, path);
        else if (module.op(inst) != OpArrayLength)
            used.insert(path);
    }
    // Slang loads whole structs, and then takes out what it wants.
    while (!loaded.empty()) {
        const Id value = loaded.back().first;
        const MemberPath path = std::move(loaded.back().second);
        loaded.pop_back();
        uses.forEachUser(value, [&](Id user) {
            MemberPath deeper = path;
            if (const view::CompositeExtract extract{module, user}) {
                Id type = module.type(value);
                for (const uint32_t index : extract.indices()) {
                    if (module.op(type) == OpTypeStruct) deeper.push_back(index);
                    type = elementType(module, type, index);
                }
            }
            if (module.op(user) == OpCompositeExtract || module.op(user) == OpCopyLogical)
                loaded.emplace_back(user, deeper);
            else if (!isDebugInfo(module, user))
                used.insert(path);
        });
    }
    return used;
}

BlockField describeField(const Module& module, const Layout& layout, Layout::Part part, const std::string& name,
                         std::vector<uint64_t> strides) {
    const bool isEndless = !layout.count(part.type).has_value();
    BlockField field{.declaration = describeType(module, part.type) + (name.empty() ? "" : " ") + name,
                     .offset = part.offset,
                     .end = isEndless ? UINT64_MAX : part.offset + layout.extent(part),
                     .strides = std::move(strides)};
    for (; view::ArrayType{module, part.type}; part = layout.part(part, 0))
        field.strides.push_back(layout.stride(part));
    field.components = componentCount(module, part.type);
    if (const view::MatrixType matrix{module, part.type}) {
        field.strides.push_back(part.matrixStride != 0 ? part.matrixStride : layout.stride(part));
        field.components = part.isRowMajor ? matrix.columnCount() : matrix.rowCount();
        part.type = matrix.column();
    }
    field.isFloat = module.op(scalarType(module, part.type)) == OpTypeFloat;
    field.width = static_cast<uint32_t>(layout.size(scalarType(module, part.type)));
    return field;
}

} // namespace

std::vector<BlockField> usedFields(const PipelineStage& stage, const InterfaceVariable& block) {
    const Module& module = *stage.module;
    const bool isPayload = block.role == VariableRole::TaskPayload;
    const Layout layout(module, isPayload ? Layout::Rules::Natural : Layout::Rules::Explicit);
    const std::set<MemberPath> used = usedPaths(stage, block);
    struct Pending {
        Layout::Part part;
        MemberPath path{};
        std::string name{};
        std::vector<uint64_t> strides{};
        bool isUsed = false;
    };
    constexpr size_t mostSteps = 4096; // Structs that each hold two of the next have more fields than can be listed.
    std::vector<BlockField> fields;
    std::vector<Pending> stack{{{isPayload ? block.type : block.element}}};
    for (size_t steps = 0; !stack.empty() && steps < mostSteps; ++steps) {
        Pending top = std::move(stack.back());
        stack.pop_back();
        top.isUsed |= used.contains(top.path);
        if (module.op(withoutArrays(module, top.part.type)) != OpTypeStruct) {
            if (top.isUsed) fields.push_back(describeField(module, layout, top.part, top.name, top.strides));
            continue;
        }
        for (; view::ArrayType{module, top.part.type}; top.part = layout.part(top.part, 0))
            top.strides.push_back(layout.stride(top.part));
        for (uint32_t index = elementCount(module, top.part.type); index-- > 0;) {
            Pending& member = stack.emplace_back(top);
            member.part = layout.part(top.part, index);
            member.path.push_back(index);
            if (const std::string name = memberName(module, top.part.type, index); !name.starts_with("__"))
                member.name += (top.name.empty() ? "" : ".") + name;
        }
    }
    return fields;
}

bool conflict(const BlockField& a, const BlockField& b) {
    if (a.offset >= b.end || b.offset >= a.end) return false;
    // A ByteAddressBuffer's words mean nothing by themselves.
    const auto isRaw = [](const BlockField& field) {
        return !field.isFloat && field.end == UINT64_MAX && field.offset == 0 && field.components == 1;
    };
    if (isRaw(a) || isRaw(b)) return false;
    // A vector of three is often declared as one of four, to show its padding.
    const bool fit = a.components == b.components || std::min(a.components, b.components) == 3;
    return !fit || a.offset != b.offset || a.strides != b.strides || a.isFloat != b.isFloat || a.width != b.width;
}

} // namespace muster
