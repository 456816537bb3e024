// Views of image instructions; see views.hpp.
#pragma once

#include "ir/type_views.hpp"

namespace muster::view {

/// The optional mask of an image instruction. The parameters of its bits follow it, in the order of the bits.
class ImageOperands : Base {
public:
    using Bit = spv::ImageOperandsMask;
    ImageOperands(const Module& source, Id instruction, uint32_t position)
        : Base(source, instruction), maskAt(position) {}

    uint32_t bits() const { return optionalLiteral(maskAt); }
    bool has(Bit wanted) const { return Mask<Bit>{bits()}.has(wanted); }
    Id bias() const { return parameter(Bit::Bias); }
    Id lod() const { return parameter(Bit::Lod); }
    Id gradientX() const { return parameter(Bit::Grad); }
    Id gradientY() const { return parameter(Bit::Grad, 1); }
    /// Constant or not.
    Id offset() const { return parameter(has(Bit::ConstOffset) ? Bit::ConstOffset : Bit::Offset); }
    /// A gather's four, constant or not.
    Id offsets() const { return parameter(has(Bit::ConstOffsets) ? Bit::ConstOffsets : Bit::Offsets); }
    Id sample() const { return parameter(Bit::Sample); }
    Id minLod() const { return parameter(Bit::MinLod); }
    Id availableScope() const { return parameter(Bit::MakeTexelAvailable); }
    Id visibleScope() const { return parameter(Bit::MakeTexelVisible); }

private:
    Id parameter(Bit bit, uint32_t which = 0) const {
        if (!has(bit)) return Id::None;
        constexpr Bit plain =
            Bit::NonPrivateTexel | Bit::VolatileTexel | Bit::SignExtend | Bit::ZeroExtend | Bit::Nontemporal;
        const Mask<Bit> earlier{bits() & (static_cast<uint32_t>(bit) - 1) & ~static_cast<uint32_t>(plain)};
        const uint32_t skipped = static_cast<uint32_t>(std::popcount(earlier.bits)) + (earlier.has(Bit::Grad) ? 1 : 0);
        return arg(maskAt + 1 + skipped + which);
    }

    uint32_t maskAt;
};

/// An instruction that samples, gathers, fetches, reads or writes texels, sparse or not.
struct ImageAccess : Base {
    using Base::Base;
    static constexpr uint32_t imageAt = 0;
    explicit operator bool() const {
        return (op() >= OpImageSampleImplicitLod && op() <= OpImageWrite) ||
               (op() >= OpImageSparseSampleImplicitLod && op() <= OpImageSparseDrefGather) || op() == OpImageSparseRead;
    }
    bool isWrite() const { return op() == OpImageWrite; }
    /// Of a storage image, a storage texel buffer or an input attachment.
    bool isRead() const { return isOneOf<OpImageRead, OpImageSparseRead>(); }
    bool isFetch() const { return isOneOf<OpImageFetch, OpImageSparseFetch>(); }
    bool isGather() const {
        return isOneOf<OpImageGather, OpImageDrefGather, OpImageSparseGather, OpImageSparseDrefGather>();
    }
    bool isSample() const { return !isWrite() && !isRead() && !isFetch() && !isGather(); }
    bool isSparse() const { return op() >= OpImageSparseSampleImplicitLod; }
    bool hasImplicitLod() const {
        return isOneOf<OpImageSampleImplicitLod, OpImageSampleDrefImplicitLod, OpImageSampleProjImplicitLod,
                       OpImageSampleProjDrefImplicitLod, OpImageSparseSampleImplicitLod,
                       OpImageSparseSampleDrefImplicitLod, OpImageSparseSampleProjImplicitLod,
                       OpImageSparseSampleProjDrefImplicitLod>();
    }
    bool isProjective() const {
        return (op() >= OpImageSampleProjImplicitLod && op() <= OpImageSampleProjDrefExplicitLod) ||
               (op() >= OpImageSparseSampleProjImplicitLod && op() <= OpImageSparseSampleProjDrefExplicitLod);
    }
    bool comparesDepth() const {
        return isOneOf<OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, OpImageSampleProjDrefImplicitLod,
                       OpImageSampleProjDrefExplicitLod, OpImageDrefGather, OpImageSparseSampleDrefImplicitLod,
                       OpImageSparseSampleDrefExplicitLod, OpImageSparseSampleProjDrefImplicitLod,
                       OpImageSparseSampleProjDrefExplicitLod, OpImageSparseDrefGather>();
    }

    /// An image or a sampled image.
    Id image() const { return arg(imageAt); }
    ImageType imageType() const { return imageTypeIn(*module, module->type(image())); }
    Id coordinate() const { return arg(1); }
    Id depthReference() const { return comparesDepth() ? arg(2) : Id::None; }
    Id gatheredComponent() const { return isGather() && !comparesDepth() ? arg(2) : Id::None; }
    /// What a write stores.
    Id texel() const { return isWrite() ? arg(2) : Id::None; }
    ImageOperands operands() const { return {*module, id, isWrite() || isGather() || comparesDepth() ? 3U : 2U}; }
};

struct ImageQuery
    : Of<OpImageQuerySizeLod, OpImageQuerySize, OpImageQueryLod, OpImageQueryLevels, OpImageQuerySamples> {
    using Of::Of;
    Id image() const { return arg(0); }
    Id lod() const { return op() == OpImageQuerySizeLod ? arg(1) : Id::None; }
    Id coordinate() const { return op() == OpImageQueryLod ? arg(1) : Id::None; }
};

/// Joins an image and a sampler.
struct SampledImage : Of<OpSampledImage> {
    using Of::Of;
    Id image() const { return arg(0); }
    Id sampler() const { return arg(1); }
};

/// Takes the image out of a sampled image.
struct ImageOf : Of<OpImage> {
    using Of::Of;
    Id sampledImage() const { return arg(0); }
};

struct ImageTexelPointer : Of<OpImageTexelPointer> {
    using Of::Of;
    Id imagePointer() const { return arg(0); }
    Id coordinate() const { return arg(1); }
    Id sample() const { return arg(2); }
};

} // namespace muster::view
