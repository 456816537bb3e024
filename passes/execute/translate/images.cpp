// Images, texel buffers and samplers.
#include "ir/types.hpp"
#include "passes/execute/translate/translator.hpp"

namespace muster::execute {
namespace {

uint32_t declaredChannels(spv::ImageFormat format) {
    using enum spv::ImageFormat;
    switch (format) {
    case R32f:
    case R16f:
    case R16:
    case R8:
    case R16Snorm:
    case R8Snorm:
    case R32i:
    case R16i:
    case R8i:
    case R32ui:
    case R16ui:
    case R8ui:
    case R64ui:
    case R64i: return 1;
    case Rg32f:
    case Rg16f:
    case Rg16:
    case Rg8:
    case Rg16Snorm:
    case Rg8Snorm:
    case Rg32i:
    case Rg16i:
    case Rg8i:
    case Rg32ui:
    case Rg16ui:
    case Rg8ui: return 2;
    case R11fG11fB10f: return 3;
    default: return 4;
    }
}

} // namespace

ImageUse Translator::imageUseOf(Id imageType) {
    const view::ImageType type = view::imageTypeIn(module, imageType);
    if (!type) throw Lack{};
    const spv::Dim dim = type.dim();
    const view::IntType integer{module, type.sampledType()};
    return {.dim = dim,
            .axes = dim == spv::Dim::Dim1D || dim == spv::Dim::Buffer ? 1U
                    : dim == spv::Dim::Dim3D                          ? 3U
                                                                      : 2U,
            .isArrayed = type.isArrayed() || dim == spv::Dim::Cube,
            .isCubeArray = type.isArrayed() && dim == spv::Dim::Cube,
            .isMultisampled = type.isMultisampled(),
            .isFloat = !integer,
            .isSigned = integer && integer.isSigned(),
            .component = type.sampledType(),
            .width = scalarWidth(module, type.sampledType()),
            .channels = declaredChannels(type.format())};
}

Step& Translator::emitImageStep(Action action, const ImageUse& use, const Value& result, uint64_t weight) {
    if (use.axes + (use.isArrayed ? 1 : 0) > 3 || result.size > 4) throw Lack{};
    code.imageUses.push_back(use);
    return emit({.action = action,
                 .result = result.slot,
                 .count = result.size,
                 .detail = static_cast<uint32_t>(code.imageUses.size() - 1)},
                weight);
}

bool Translator::translateImage() {
    if (const view::SampledImage pair{module, inst}) {
        const Value image = valueOf(pair.image());
        const Slot handles[] = {image.slot, valueOf(pair.sampler()).slot};
        defineAs(handles);
        values[inst]->variable = image.variable;
    } else if (const view::ImageOf part{module, inst}) {
        Value image = valueOf(part.sampledImage());
        image.size = 1;
        share(image);
    } else if (const view::ImageTexelPointer texel{module, inst}) {
        const Value image = valueOf(texel.imagePointer());
        if (isInSlots(texel.imagePointer())) throw Lack{};
        ImageUse use = imageUseOf(pointeeOf(module, texel.imagePointer()));
        use.image = image.slot;
        use.coordinate = valueOf(texel.coordinate()).slot;
        use.sample = valueOf(texel.sample()).slot;
        if (valueOf(texel.coordinate()).size < use.axes + (use.isArrayed ? 1 : 0)) throw Lack{};
        emitImageStep(Action::PointToTexel, use, newResult(), 8);
        values[inst]->variable = image.variable;
    } else if (const view::ImageQuery query{module, inst}; query && query.op() != OpImageQueryLod) {
        ImageUse use = imageUseOf(module.type(query.image()));
        use.image = valueOf(query.image()).slot;
        use.component = scalarType(module, query.type());
        use.width = widthOf(inst);
        if (query.lod() != Id::None) use.level = valueOf(query.lod()).slot;
        if (query.op() == OpImageQueryLevels) use.measure = ImageUse::Measure::Levels;
        if (query.op() == OpImageQuerySamples) use.measure = ImageUse::Measure::Samples;
        emitImageStep(Action::MeasureImage, use, newResult(), 8);
    } else if (view::ImageAccess{module, inst}) {
        translateImageAccess();
    } else {
        return false;
    }
    return true;
}

void Translator::translateImageAccess() {
    using Bit = spv::ImageOperandsMask;
    const view::ImageAccess access{module, inst};
    const view::ImageOperands operands = access.operands();
    const bool samples = access.isSample() || access.isGather();
    const Value image = valueOf(access.image());
    ImageUse use = imageUseOf(module.type(access.image()));
    const Id texelType = access.isWrite() ? module.type(access.texel()) : access.type();
    if (access.isSparse() || access.hasImplicitLod() || operands.bias() != Id::None ||
        (samples && use.dim == spv::Dim::Cube) || image.size != (samples ? 2 : 1))
        throw Lack{};
    // The run reads coordinates, levels and offsets as 32 bits.
    const auto slotOf = [&](Id operand, uint32_t size, Slot absent) {
        if (operand == Id::None) return absent;
        if (valueOf(operand).size < size || scalarWidth(module, withoutArrays(module, module.type(operand))) != 32)
            throw Lack{};
        return valueOf(operand).slot;
    };
    use.image = image.slot;
    use.width = scalarWidth(module, texelType);
    use.component = scalarType(module, texelType);
    use.isSigned = operands.has(Bit::SignExtend) || (use.isSigned && !operands.has(Bit::ZeroExtend));
    use.isProjective = access.isProjective();
    use.gathers = access.isGather();
    use.hasFourOffsets = operands.offsets() != Id::None;
    use.coordinate = slotOf(access.coordinate(), use.axes + (use.isArrayed || use.isProjective ? 1 : 0), zeroSlot);
    use.level = slotOf(operands.lod(), 1, zeroSlot);
    use.sample = slotOf(operands.sample(), 1, zeroSlot);
    use.gathered = slotOf(access.gatheredComponent(), 1, zeroSlot);
    use.offset =
        use.hasFourOffsets ? slotOf(operands.offsets(), 4 * use.axes, none) : slotOf(operands.offset(), use.axes, none);
    use.reference = slotOf(access.depthReference(), 1, none);
    use.gradientX = slotOf(operands.gradientX(), use.axes, none);
    use.gradientY = slotOf(operands.gradientY(), use.axes, none);
    use.minLevel = slotOf(operands.minLod(), 1, none);
    if (samples) {
        use.request = addRequest();
        emitImageStep(Action::Sample, use, newResult(), 200).mode = AccessMode::Read;
        return;
    }
    const Value texel = access.isWrite() ? valueOf(access.texel()) : newResult();
    use.texel = texel.slot;
    Step& step = emitImageStep(access.isWrite() ? Action::WriteTexel : Action::ReadTexel, use, texel, 40);
    step.mode = access.isWrite() ? AccessMode::Write : AccessMode::Read;
    step.isCoherent =
        image.isCoherent || operands.has(Bit::VolatileTexel | Bit::MakeTexelAvailable | Bit::MakeTexelVisible);
    step.isSkipped = access.isWrite() ? texel.isSkipped : isOutsideSlice(inst);
    if (access.isWrite())
        noteWrite(image);
    else
        notePoll(step);
}

} // namespace muster::execute
