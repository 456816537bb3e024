// Reading, writing, measuring and sampling images.
#include "ir/types.hpp"
#include "passes/execute/arithmetic/floats.hpp"
#include "passes/execute/run/sampling.hpp"
#include "passes/execute/run/workgroup.hpp"

#include <algorithm>
#include <bit>

namespace muster::execute {
namespace {

uint64_t componentBits(const ImageUse& use, uint64_t channel) {
    return use.isFloat ? encodeFloat(std::bit_cast<double>(channel), use.width) : channel & widthMask(use.width);
}

uint64_t channelBits(const ImageUse& use, uint64_t component) {
    if (use.isFloat) return std::bit_cast<uint64_t>(decodeFloat(component, use.width));
    return use.isSigned ? static_cast<uint64_t>(signExtend(component, use.width)) : component;
}

uint32_t coordinateCount(const ImageUse& use) { return use.axes + (use.isArrayed ? 1 : 0); }
uint32_t madeUpComponentBytes(const ImageUse& use) { return use.width == 64 ? 8 : 4; }
uint32_t madeUpComponents(const ImageUse& use) {
    return std::min(use.channels, madeUpTexelBytes / madeUpComponentBytes(use));
}

} // namespace

void Workgroup::consumeImageOperands(const Step& step) {
    const ImageUse& use = code.imageUses[step.detail];
    for (uint32_t i = 0; i < coordinateCount(use); ++i) consume(step, use.coordinate + i, Use::Address);
    for (const Slot slot : {use.image, use.level, use.sample}) consume(step, slot, Use::Address);
    races.begin(stampOf(step, 0));
}

/// Its storage is null outside the image.
Workgroup::Location Workgroup::locateTexel(const Step& step, uint32_t lane) {
    const ImageUse& use = code.imageUses[step.detail];
    const View& image = boundView(registers.get(use.image, lane));
    if (image.storage == nullptr || image.memory != MemoryKind::Image) return {};
    std::array<uint64_t, 3> at{};
    for (uint32_t axis = 0; axis < use.axes; ++axis)
        at[axis] = static_cast<uint64_t>(integerAt(use.coordinate + axis, lane) +
                                         (use.offset != none ? integerAt(use.offset + axis, lane) : 0));
    if (use.isArrayed) at[2] = static_cast<uint64_t>(integerAt(use.coordinate + use.axes, lane));
    const uint64_t level = registers.get(use.level, lane);
    if (image.image == nullptr) {
        // Levels and samples count as layers. An image has only one of the two.
        const uint64_t layer =
            use.isMultisampled || level != 0 ? at[2] * 16 + level + registers.get(use.sample, lane) : at[2];
        if (at[0] >> (use.axes == 1 ? 2 * madeUpAxisBits : madeUpAxisBits) != 0 || at[1] >> madeUpAxisBits != 0 ||
            layer >> madeUpLayerBits != 0)
            return {};
        return {&image, image.storage,
                (((layer << madeUpAxisBits | at[1]) << madeUpAxisBits) | at[0]) * madeUpTexelBytes};
    }
    const uint64_t sample = use.isMultisampled ? registers.get(use.sample, lane) : 0;
    if (level >= image.image->levels.size() || sample >= image.image->samples) return {};
    const View& view = level == 0 ? image : run.memory.view(image.secondLevel + level - 1);
    const Size3& size = image.image->levels[level].size;
    if (at[0] >= size[0] || at[1] >= size[1] || at[2] >= size[2]) return {};
    const uint64_t texel = (at[2] * size[1] + at[1]) * size[0] + at[0];
    const uint64_t offset = (texel * image.image->samples + sample) * image.image->format.bytes;
    return offset + image.image->format.bytes <= view.size ? Location{&view, view.storage, view.base + offset}
                                                           : Location{};
}

void Workgroup::readTexel(const Step& step) {
    const ImageUse& use = code.imageUses[step.detail];
    consumeImageOperands(step);
    for (const uint32_t lane : active) {
        const Location from = locateTexel(step, lane);
        std::array<uint64_t, 4> components{};
        Taint taint = 0;
        if (from.storage == nullptr) {
            taint = undefined(step, lane);
        } else if (const ImageBinding* image = from.view->image) {
            const Texel texel = decodeTexel(image->format, from.storage->bytes.data() + from.offset);
            for (size_t i = 0; i < components.size(); ++i) components[i] = componentBits(use, texel[i]);
            taint = noteRead(step, {*from.view, *from.storage, from.offset, image->format.bytes, lane});
        } else {
            const Field field{0, madeUpComponentBytes(use), use.component};
            components[3] = use.isFloat ? encodeFloat(1, use.width) : 1;
            for (uint32_t i = 0; i < std::min(step.count, madeUpComponents(use)); ++i)
                components[i] =
                    readScalar(step, {from.view, from.storage, from.offset + uint64_t{i} * field.bytes}, field) &
                    widthMask(use.width);
            taint = noteRead(step, {*from.view, *from.storage, from.offset, madeUpTexelBytes, lane});
        }
        for (uint32_t i = 0; i < step.count; ++i) registers.set(step.result + i, lane, components[i], taint);
    }
}

void Workgroup::writeTexel(const Step& step) {
    const ImageUse& use = code.imageUses[step.detail];
    consumeImageOperands(step);
    for (const uint32_t lane : active) {
        const Location to = locateTexel(step, lane);
        if (to.storage == nullptr) continue; // Vulkan drops it.
        const ImageBinding* image = to.view->image;
        Texel texel{};
        Taint taint = 0;
        bool isEqual = true;
        for (uint32_t i = 0; i < step.count; ++i) {
            if (image != nullptr ? image->format.channels[i].bits == 0 : i >= madeUpComponents(use)) continue;
            const uint64_t component = registers.get(use.texel + i, lane);
            taint = faults.join(taint, registers.taintOf(use.texel + i, lane));
            texel[i] = channelBits(use, component);
            if (image != nullptr) continue;
            const uint32_t bytes = madeUpComponentBytes(use);
            uint64_t before = 0;
            isEqual &= to.storage->read(to.offset + uint64_t{i} * bytes, bytes, before) && before == component;
            to.storage->write(to.offset + uint64_t{i} * bytes, bytes, component);
        }
        if (image != nullptr) {
            std::array<std::byte, maxTexelBytes> encoded{};
            encodeTexel(image->format, texel, encoded.data());
            const std::span<std::byte> target = to.storage->bytes.subspan(to.offset, image->format.bytes);
            isEqual = std::equal(target.begin(), target.end(), encoded.begin());
            std::copy_n(encoded.begin(), target.size(), target.begin());
        }
        noteWrite(step,
                  {*to.view, *to.storage, to.offset, image != nullptr ? image->format.bytes : madeUpTexelBytes, lane},
                  isEqual, taint);
    }
}

void Workgroup::pointToTexel(const Step& step) {
    consumeImageOperands(step);
    for (const uint32_t lane : active) {
        const Location at = locateTexel(step, lane);
        if (at.storage != nullptr)
            registers.set(step.result, lane, uint64_t{at.view->number} << offsetBits | (at.offset - at.view->base), 0);
        else
            registers.set(step.result, lane, spoiledPointer, 0);
    }
}

void Workgroup::measureImage(const Step& step) {
    using Measure = ImageUse::Measure;
    constexpr uint32_t cubeFaces = 6;
    const ImageUse& use = code.imageUses[step.detail];
    consume(step, use.image, Use::Address);
    for (const uint32_t lane : active) {
        const View& view = boundView(registers.get(use.image, lane));
        const uint64_t level = registers.get(use.level, lane);
        for (uint32_t i = 0; i < step.count; ++i) {
            const uint32_t axis = std::min(i < use.axes ? i : 2, 2U);
            uint64_t value = 0;
            Taint taint = registers.taintOf(use.level, lane);
            if (view.image == nullptr && view.storage != nullptr && view.storage->isMadeUp) {
                Question question = questionOf(step, Question::Kind::ImageSize, use.component, view);
                question.component = use.measure == Measure::Size ? axis : use.measure == Measure::Levels ? 3 : 4;
                value = run.dispatch.makeUp(question);
                if (use.measure == Measure::Size && i < use.axes && level != 0)
                    value = std::max<uint64_t>(value >> std::min<uint64_t>(level, 63), 1);
            } else if (use.measure == Measure::Samples && view.image != nullptr) {
                value = view.image->samples;
            } else if (view.image == nullptr || level >= view.image->levels.size()) {
                taint = undefined(step, lane);
            } else if (use.measure == Measure::Levels) {
                value = view.image->levels.size();
            } else {
                value = view.image->levels[level].size[axis] / (use.isCubeArray && axis == 2 ? cubeFaces : 1);
            }
            registers.set(step.result + i, lane, value & widthMask(use.width), taint);
        }
    }
}

void Workgroup::sample(const Step& step) {
    const ImageUse& use = code.imageUses[step.detail];
    races.begin(stampOf(step, 0));
    for (const uint32_t lane : active) {
        const View& image = boundView(registers.get(use.image, lane));
        const View& sampler = run.memory.view(registers.get(use.image + 1, lane) >> offsetBits);
        if (image.storage != nullptr && image.storage->isMadeUp) return ask(step, use.request);
        if (sampler.sampler == nullptr && sampler.variable != none)
            throw Halt{Ending::Unbound, code.variables[sampler.variable].declared.variable};
        Texel texel{};
        Taint taint = 0;
        for (const Slot operand : code.requests[use.request].operands)
            taint = faults.join(taint, registers.taintOf(operand, lane));
        if (image.image != nullptr && sampler.sampler != nullptr) {
            SampleRequest request = sampleRequestOf(use, lane);
            request.onRead = [&](const View& level, uint64_t offset) {
                const Access access{level, *level.storage, level.base + offset, level.image->format.bytes, lane};
                taint = faults.join(taint, noteRead(step, access));
            };
            texel = use.gathers ? gatherFromImage(image, *sampler.sampler, request,
                                                  static_cast<uint32_t>(registers.get(use.gathered, lane)))
                                : sampleImage(run.memory, image, *sampler.sampler, request);
        }
        for (uint32_t i = 0; i < step.count; ++i)
            registers.set(step.result + i, lane, componentBits(use, texel[i]), taint);
    }
    consume(step, use.image, Use::Address);
    consume(step, use.image + 1, Use::Address);
}

SampleRequest Workgroup::sampleRequestOf(const ImageUse& use, uint32_t lane) const {
    const auto floatAt = [&](Slot slot) { return decodeFloat(registers.get(slot, lane), 32); };
    const double divisor = use.isProjective ? floatAt(use.coordinate + use.axes) : 1;
    SampleRequest request{.axes = use.axes, .level = floatAt(use.level), .hasFourOffsets = use.hasFourOffsets};
    if (use.isArrayed) request.layer = floatAt(use.coordinate + use.axes);
    if (use.minLevel != none) request.minLevel = floatAt(use.minLevel);
    if (use.reference != none) request.reference = floatAt(use.reference) / divisor;
    if (use.gradientX != none) request.gradients.emplace();
    for (uint32_t axis = 0; axis < use.axes; ++axis) {
        request.position[axis] = floatAt(use.coordinate + axis) / divisor;
        for (uint32_t i = 0; use.offset != none && i < (use.hasFourOffsets ? 4 : 1); ++i)
            request.offsets[i][axis] = integerAt(use.offset + i * use.axes + axis, lane);
        if (!request.gradients) continue;
        (*request.gradients)[0][axis] = floatAt(use.gradientX + axis);
        (*request.gradients)[1][axis] = floatAt(use.gradientY + axis);
    }
    return request;
}

} // namespace muster::execute
