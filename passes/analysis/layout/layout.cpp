#include "passes/analysis/layout/layout.hpp"

#include "ir/decorations.hpp"
#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <utility>

namespace muster {
namespace {

uint64_t addBytes(uint64_t a, uint64_t b) { return a > UINT64_MAX - b ? UINT64_MAX : a + b; }
uint64_t repeatBytes(uint64_t bytes, uint64_t times) {
    return times != 0 && bytes > UINT64_MAX / times ? UINT64_MAX : bytes * times;
}
uint64_t alignBytes(uint64_t bytes, uint32_t alignment) {
    return addBytes(bytes, (alignment - bytes % alignment) % alignment);
}

bool isAnyArray(Op op) { return op == OpTypeArray || op == OpTypeRuntimeArray; }
bool repeatsOneType(Op op) {
    return isAnyArray(op) || op == OpTypeVector || op == OpTypeMatrix || op == OpTypeCooperativeVectorNV;
}

uint32_t scalarBytes(const Module& module, Id type) {
    if (module.op(type) == OpTypeBool) return 4;
    return isAddressType(module, type) ? 8 : (bitWidth(module, type) + 7) / 8;
}

} // namespace

bool hasExplicitLayout(const Module& module, spv::StorageClass storage, Id pointee) {
    using enum spv::StorageClass;
    if (storage == Workgroup) return hasDecoration(module, pointee, spv::Decoration::Block);
    return storage == Uniform || storage == StorageBuffer || storage == PushConstant ||
           storage == PhysicalStorageBuffer || storage == ShaderRecordBufferKHR;
}

Layout::Layout(const Module& source, Rules chosen, SpecializedValues values)
    : module(&source), rules(chosen), specialized(std::move(values)), known(1) {}

const Layout::Measures& Layout::measured(Id type) const {
    // Parts come before what holds them. So `measure` finds all that it asks for, and never gets here again.
    if (numbers.get(type) != 0) return known[numbers.get(type)];
    for (std::vector<Id> stack{type}; !stack.empty();) {
        const Id top = stack.back();
        const size_t waiting = stack.size();
        const uint32_t parts = module->op(top) == OpTypeStruct ? module->count(top) : repeatsOneType(module->op(top));
        for (uint32_t i = 0; i < parts && numbers.get(top) == 0; ++i)
            if (const Id inner = elementType(*module, top, i); numbers.get(inner) == 0) stack.push_back(inner);
        if (stack.size() > waiting) continue;
        stack.pop_back();
        if (numbers.get(top) != 0) continue;
        known.push_back(measure(top));
        numbers[top] = static_cast<uint32_t>(known.size() - 1);
        if (!repeatsOneType(module->op(top))) continue;
        known.back().size = span({top}, true);
        known.back().extent = span({top}, false);
    }
    return known[numbers.get(type)];
}

Layout::Measures Layout::measure(Id type) const {
    const Op op = module->op(type);
    Measures measures{.alignment = 1};
    if (op == OpTypeStruct) {
        placeMembers(type, measures);
    } else if (repeatsOneType(op)) {
        measures.alignment = alignment(elementType(*module, type));
        if (op == OpTypeVector || op == OpTypeMatrix)
            measures.length = elementCount(*module, type);
        else if (op == OpTypeArray)
            measures.length = lengthOf(view::ArrayType{*module, type}.length());
        else if (op == OpTypeCooperativeVectorNV)
            measures.length = lengthOf(view::IdVectorType{*module, type}.length());
    } else {
        measures.size = measures.extent = scalarBytes(*module, type);
        measures.alignment = std::max(1U, scalarBytes(*module, type));
        measures.length = 0;
    }
    return measures;
}

void Layout::placeMembers(Id type, Measures& measures) const {
    const uint32_t memberCount = module->count(type);
    measures.length = memberCount;
    measures.members.resize(memberCount);
    std::vector<std::optional<uint32_t>> offsets(memberCount);
    // One walk along the chain: a search for each member would take quadratic time.
    for (Id link = (*module)[type].decorations; rules == Rules::Explicit && link != Id::None;
         link = (*module)[link].decorations) {
        const view::Decoration decoration{*module, link};
        if (!decoration.isOfMember() || decoration.member() >= memberCount) continue;
        const uint32_t member = decoration.member();
        const spv::Decoration kind = decoration.kind();
        if (kind == spv::Decoration::Offset) offsets[member] = decoration.value();
        if (kind == spv::Decoration::MatrixStride) measures.members[member].matrixStride = decoration.value();
        if (kind == spv::Decoration::RowMajor) measures.members[member].isRowMajor = true;
    }
    for (uint32_t i = 0; i < memberCount; ++i) {
        Part& member = measures.members[i];
        member.type = elementType(*module, type, i);
        // Some producers put RowMajor on every member of a block.
        if (module->op(withoutArrays(*module, member.type)) != OpTypeMatrix) member = {member.type};
        member.offset = offsets[i] ? *offsets[i] : alignBytes(measures.size, alignment(member.type));
        measures.alignment = std::max(measures.alignment, alignment(member.type));
        measures.size = std::max(measures.size, addBytes(member.offset, size(member)));
        measures.extent = std::max(measures.extent, addBytes(member.offset, extent(member)));
    }
    if (memberCount > 0 && !offsets[0]) measures.size = alignBytes(measures.size, measures.alignment);
}

std::optional<uint64_t> Layout::lengthOf(Id constant) const {
    if (isConstant(*module, constant)) return constantBits(*module, constant);
    if (specialized) return specialized(constant);
    if (module->op(constant) != OpSpecConstant) return std::nullopt;
    const uint64_t high = module->count(constant) > 1 ? module->literal(constant, 1) : 0;
    return high << 32 | module->literal(constant, 0);
}

std::optional<uint64_t> Layout::count(Id type) const { return measured(type).length; }

Layout::Part Layout::part(const Part& whole, uint64_t index) const {
    if (module->op(whole.type) == OpTypeStruct) {
        Part member = measured(whole.type).members.at(index);
        member.offset = addBytes(whole.offset, member.offset);
        return member;
    }
    const Id type = elementType(*module, whole.type);
    const uint64_t offset = addBytes(whole.offset, repeatBytes(stride(whole), index));
    if (module->op(whole.type) == OpTypeVector) return {type, offset};
    return {type, offset, whole.matrixStride, whole.isRowMajor};
}

//  A mat2x3 (2 columns of 3 floats) with MatrixStride 16:
//
//      column-major:  | c0.x c0.y c0.z ---- | c1.x c1.y c1.z ---- |                       columns 16 apart
//      row-major:     | c0.x c1.x ---- ---- | c0.y c1.y ---- ---- | c0.z c1.z ---- ---- | columns 4 apart
uint64_t Layout::stride(const Part& whole) const {
    const Op op = module->op(whole.type);
    if (rules == Rules::Explicit)
        if (const auto stated = decorationValue(*module, whole.type, spv::Decoration::ArrayStride)) return *stated;
    if (!repeatsOneType(op)) return 0;
    const Id element = elementType(*module, whole.type);
    if (whole.matrixStride != 0 && op == OpTypeMatrix)
        return whole.isRowMajor ? alignment(element) : whole.matrixStride;
    if (whole.matrixStride != 0 && op == OpTypeVector && whole.isRowMajor) return whole.matrixStride;
    return size(element);
}

uint64_t Layout::span(Part whole, bool withPadding) const {
    const Op op = module->op(whole.type);
    if (withPadding) {
        if (op == OpTypeMatrix && whole.isRowMajor && whole.matrixStride != 0)
            return repeatBytes(whole.matrixStride, elementCount(*module, elementType(*module, whole.type)));
        if (op != OpTypeVector) return repeatBytes(stride(whole), count(whole.type).value_or(0));
    }
    // The last scalar lies in the last element of each level. Below the matrices' decorations it is known already.
    whole.offset = 0;
    do {
        const uint64_t length = count(whole.type).value_or(0);
        if (length == 0) return 0;
        whole = part(whole, length - 1);
    } while (whole.matrixStride != 0 && repeatsOneType(module->op(whole.type)));
    return addBytes(whole.offset, measured(whole.type).extent);
}

uint64_t Layout::size(const Part& whole) const {
    return whole.matrixStride != 0 ? span(whole, true) : measured(whole.type).size;
}

uint64_t Layout::extent(const Part& whole) const {
    return whole.matrixStride != 0 ? span(whole, false) : measured(whole.type).extent;
}

std::vector<Layout::Part> Layout::scalars(const Part& whole) const {
    std::vector<Part> found;
    for (std::vector<Part> stack{whole}; !stack.empty();) {
        const Part top = stack.back();
        stack.pop_back();
        const Op op = module->op(top.type);
        if (op != OpTypeStruct && !repeatsOneType(op)) found.push_back(top);
        for (uint64_t i = count(top.type).value_or(0); i-- > 0;) stack.push_back(part(top, i));
    }
    return found;
}

std::optional<uint64_t> Layout::indexAt(const Part& whole, uint64_t offset) const {
    if (offset < whole.offset) return std::nullopt;
    const Op op = module->op(whole.type);
    const std::optional<uint64_t> length = count(whole.type);
    if (op == OpTypeStruct) {
        // The member that starts last among those before the byte. It may be a runtime array, which has no end.
        std::optional<uint64_t> best;
        for (uint64_t i = 0; i < *length; ++i) {
            const uint64_t start = part(whole, i).offset;
            if (start <= offset && (!best || start >= part(whole, *best).offset)) best = i;
        }
        if (!best) return std::nullopt;
        const Part member = part(whole, *best);
        return !count(member.type) || offset - member.offset < size(member) ? best : std::nullopt;
    }
    const uint64_t step = repeatsOneType(op) ? stride(whole) : 0;
    if (step == 0) return std::nullopt;
    uint64_t within = offset - whole.offset;
    if (op == OpTypeMatrix && whole.isRowMajor && whole.matrixStride != 0) within %= whole.matrixStride;
    return !length || within / step < *length ? std::optional(within / step) : std::nullopt;
}

Layout::Path Layout::pathAt(const Part& whole, uint64_t offset) const {
    Path path{.indices = {}, .end = whole};
    while (const auto index = indexAt(path.end, offset)) {
        const Part inner = part(path.end, *index);
        if (count(inner.type) == 0 && offset - inner.offset >= size(inner)) break;
        path.indices.push_back(*index);
        path.end = inner;
    }
    return path;
}

std::string Layout::describe(const Part& whole, uint64_t offset) const {
    std::string text;
    Id type = whole.type;
    for (const uint64_t index : pathAt(whole, offset).indices) {
        const auto member = static_cast<uint32_t>(index);
        if (module->op(type) == OpTypeStruct) {
            const std::string name = memberName(*module, type, member);
            text += name.empty() ? ".member" + std::to_string(index) : "." + name;
        } else if (module->op(type) == OpTypeVector && index < 4) {
            text += {'.', "xyzw"[index]};
        } else {
            text += "[" + std::to_string(index) + "]";
        }
        type = elementType(*module, type, member);
    }
    return text;
}

} // namespace muster
