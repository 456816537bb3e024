// Views of types; see views.hpp. OpTypeVoid, OpTypeBool, OpTypeSampler, OpTypeAccelerationStructureKHR and
// OpTypeRayQueryKHR have no operands, and so no view.
#pragma once

#include "ir/view_base.hpp"

namespace muster::view {

struct IntType : Of<OpTypeInt> {
    using Of::Of;
    uint32_t width() const { return literal(0); }
    bool isSigned() const { return literal(1) != 0; }
};

struct FloatType : Of<OpTypeFloat> {
    using Of::Of;
    uint32_t width() const { return literal(0); }
    /// False for bfloat16 and the 8-bit floats, which have an `encoding`.
    bool isIeee() const { return count() == 1; }
    spv::FPEncoding encoding() const { return literal<spv::FPEncoding>(1); }
};

struct VectorType : Of<OpTypeVector> {
    using Of::Of;
    Id component() const { return arg(0); }
    uint32_t size() const { return literal(1); }
};

/// A cooperative or long vector.
struct IdVectorType : Of<OpTypeCooperativeVectorNV> {
    using Of::Of;
    Id component() const { return arg(0); }
    /// The id of a constant.
    Id length() const { return arg(1); }
};

struct MatrixType : Of<OpTypeMatrix> {
    using Of::Of;
    Id column() const { return arg(0); }
    uint32_t columnCount() const { return literal(1); }
    uint32_t rowCount() const { return VectorType{*module, column()}.size(); }
    Id component() const { return VectorType{*module, column()}.component(); }
};

struct ArrayType : Of<OpTypeArray, OpTypeRuntimeArray> {
    using Of::Of;
    static constexpr uint32_t elementAt = 0, lengthAt = 1;
    bool isRuntime() const { return op() == OpTypeRuntimeArray; }
    Id element() const { return arg(elementAt); }
    /// The id of a constant or a specialization constant. None for a runtime array.
    Id length() const { return optionalArg(lengthAt); }
};

struct StructType : Of<OpTypeStruct> {
    using Of::Of;
    IdList members() const { return ids(0); }
    Id member(uint32_t i) const { return arg(i); }
};

struct PointerType : Of<OpTypePointer, OpTypeUntypedPointerKHR> {
    using Of::Of;
    static constexpr uint32_t storageClassAt = 0, pointeeAt = 1;
    spv::StorageClass storageClass() const { return literal<spv::StorageClass>(storageClassAt); }
    /// None for an untyped pointer.
    Id pointee() const { return optionalArg(pointeeAt); }
};

struct ForwardPointer : Of<OpTypeForwardPointer> {
    using Of::Of;
    Id pointerType() const { return arg(0); }
    spv::StorageClass storageClass() const { return literal<spv::StorageClass>(1); }
};

struct FunctionType : Of<OpTypeFunction> {
    using Of::Of;
    static constexpr uint32_t parametersAt = 1;
    Id result() const { return arg(0); }
    IdList parameters() const { return ids(parametersAt); }
};

struct ImageType : Of<OpTypeImage> {
    using Of::Of;
    /// The type of a texel's components.
    Id sampledType() const { return arg(0); }
    spv::Dim dim() const { return literal<spv::Dim>(1); }
    bool isDepth() const { return literal(2) == 1; }
    bool isArrayed() const { return literal(3) != 0; }
    bool isMultisampled() const { return literal(4) != 0; }
    /// A sampled image or a uniform texel buffer.
    bool isSampled() const { return literal(5) == 1; }
    /// A storage image, a storage texel buffer or an input attachment.
    bool isStorage() const { return literal(5) == 2; }
    spv::ImageFormat format() const { return literal<spv::ImageFormat>(6); }
};

struct SampledImageType : Of<OpTypeSampledImage> {
    using Of::Of;
    Id image() const { return arg(0); }
};

/// The scope, the sizes and the use are ids of constants.
struct CooperativeMatrixType : Of<OpTypeCooperativeMatrixKHR, OpTypeCooperativeMatrixNV> {
    using Of::Of;
    Id component() const { return arg(0); }
    Id scope() const { return arg(1); }
    Id rows() const { return arg(2); }
    Id columns() const { return arg(3); }
    /// None for NVIDIA's older type.
    Id use() const { return optionalArg(4); }
};

struct TensorType : Of<OpTypeTensorARM> {
    using Of::Of;
    Id element() const { return arg(0); }
    Id rank() const { return optionalArg(1); }
    Id shape() const { return optionalArg(2); }
};

/// The image type in an image or a sampled image type. It tests false for any other type.
inline ImageType imageTypeIn(const Module& module, Id type) {
    const SampledImageType sampled{module, type};
    return {module, sampled ? sampled.image() : type};
}

} // namespace muster::view
