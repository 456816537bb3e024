// Views of cooperative matrix instructions; see views.hpp.
#pragma once

#include "ir/type_views.hpp"

namespace muster::view {

/// A load or a store. Khronos's and NVIDIA's forms order their operands differently:
///
///     KHR   pointer  [object]  layout  [stride]     [memory operands]
///     NV    pointer  [object]  stride  columnMajor  [memory operands]
struct CooperativeMatrixAccess : Of<OpCooperativeMatrixLoadKHR, OpCooperativeMatrixStoreKHR, OpCooperativeMatrixLoadNV,
                                    OpCooperativeMatrixStoreNV> {
    using Of::Of;
    bool isStore() const { return isOneOf<OpCooperativeMatrixStoreKHR, OpCooperativeMatrixStoreNV>(); }
    Id pointer() const { return arg(0); }
    /// The matrix that a store writes.
    Id object() const { return isStore() ? arg(1) : Id::None; }
    CooperativeMatrixType matrixType() const { return {*module, isStore() ? module->type(object()) : type()}; }
    /// The id of a constant: 0 or false for row-major, and 1 or true for column-major. Extensions add other layouts.
    Id layout() const { return arg(afterObject() + (isKhronos() ? 0 : 1)); }
    /// In elements of the type that the pointer points to.
    Id stride() const { return optionalArg(afterObject() + (isKhronos() ? 1 : 0)); }
    MemoryOperands memory() const { return {*module, id, afterObject() + 2}; }

private:
    bool isKhronos() const { return isOneOf<OpCooperativeMatrixLoadKHR, OpCooperativeMatrixStoreKHR>(); }
    uint32_t afterObject() const { return isStore() ? 2 : 1; }
};

/// A load or a store through a tensor layout. Its object is the matrix to store, or what clipped elements load as.
struct CooperativeMatrixTensorAccess : Of<OpCooperativeMatrixLoadTensorNV, OpCooperativeMatrixStoreTensorNV> {
    using Of::Of;
    bool isStore() const { return op() == OpCooperativeMatrixStoreTensorNV; }
    Id pointer() const { return arg(0); }
    Id object() const { return arg(1); }
    Id tensorLayout() const { return arg(2); }
    MemoryOperands memory() const { return {*module, id, 3}; }
};

/// a × b + c.
struct CooperativeMatrixMulAdd : Of<OpCooperativeMatrixMulAddKHR, OpCooperativeMatrixMulAddNV> {
    using Of::Of;
    Id a() const { return arg(0); }
    Id b() const { return arg(1); }
    Id c() const { return arg(2); }
    Mask<spv::CooperativeMatrixOperandsMask> flags() const { return {optionalLiteral(3)}; }
};

struct CooperativeMatrixLength : Of<OpCooperativeMatrixLengthKHR, OpCooperativeMatrixLengthNV> {
    using Of::Of;
    CooperativeMatrixType matrixType() const { return {*module, arg(0)}; }
};

} // namespace muster::view
