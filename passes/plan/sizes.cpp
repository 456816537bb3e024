#include "passes/plan/sizes.hpp"

#include "ir/types.hpp"
#include "ir/views.hpp"

#include <algorithm>
#include <vector>

namespace muster::plan {

static uint32_t saturated(uint64_t number) { return static_cast<uint32_t>(std::min<uint64_t>(number, UINT32_MAX)); }

uint32_t Sizes::defaultOf(Id constant) const {
    return saturated(constantBits(module, known.defaults.get(constant)).value_or(0));
}

uint32_t Sizes::of(Id type) {
    for (std::vector<Id> stack; !measured.contains(type);) {
        const Id top = stack.empty() ? type : stack.back();
        const size_t waiting = stack.size();
        module.forEachArg(top, [&](Id part) {
            if (!isPointerType(module, top) && has(factsOf(module.op(part)), Fact::Type) && !measured.contains(part))
                stack.push_back(part);
        });
        if (stack.size() > waiting) continue;
        if (!stack.empty()) stack.pop_back();
        if (measured.insert(top)) bytes[top] = saturated(bytesOf(top));
    }
    return bytes.get(type);
}

uint64_t Sizes::bytesOf(Id type) const {
    constexpr uint32_t matrixSharers = 32;
    const uint64_t element = bytes.get(elementType(module, type));
    switch (module.op(type)) {
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeFloat: return (bitWidth(module, type) + 7) / 8;
    case OpTypeVector:
    case OpTypeMatrix: return element * elementCount(module, type);
    case OpTypeArray: return element * defaultOf(view::ArrayType{module, type}.length());
    case OpTypeCooperativeVectorNV: return element * defaultOf(view::IdVectorType{module, type}.length());
    case OpTypeCooperativeMatrixKHR:
    case OpTypeCooperativeMatrixNV: {
        const view::CooperativeMatrixType matrix{module, type};
        return uint64_t{defaultOf(matrix.rows())} * defaultOf(matrix.columns()) / matrixSharers * element;
    }
    case OpTypeStruct: {
        uint64_t total = 0;
        for (const Id member : view::StructType{module, type}.members()) total += bytes.get(member);
        return total;
    }
    default: return isAddressType(module, type) ? 8 : 0;
    }
}

} // namespace muster::plan
