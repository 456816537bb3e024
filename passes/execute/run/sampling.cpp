#include "passes/execute/run/sampling.hpp"

#include "passes/execute/arithmetic/floats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace muster::execute {
namespace {

using TexelIndex = std::array<int64_t, 3>;

/// Keeps any coordinate, a NaN too, where an integer can hold it.
double tame(double value) { return std::isnan(value) ? 0 : std::clamp(value, -1e15, 1e15); }

/// Outside the image only for the border.
int64_t wrapIndex(SamplerBinding::Address mode, int64_t index, int64_t size) {
    using enum SamplerBinding::Address;
    const auto modulo = [](int64_t a, int64_t b) { return (a % b + b) % b; };
    const auto mirror = [](int64_t n) { return n >= 0 ? n : -(1 + n); };
    switch (mode) {
    case Repeat: return modulo(index, size);
    case MirroredRepeat: return size - 1 - mirror(modulo(index, 2 * size) - size);
    case ClampToEdge: return std::clamp<int64_t>(index, 0, size - 1);
    case MirrorClampToEdge: return std::min(mirror(index), size - 1);
    default: return index;
    }
}

bool passesComparison(SamplerBinding::Compare compare, double reference, double depth) {
    // VkCompareOp has a bit for each of less, equal and greater.
    const uint32_t relation = reference < depth ? 1 : reference == depth ? 2 : 4;
    return (static_cast<uint32_t>(compare) & relation) != 0;
}

/// One level of an image, as a sampler sees it.
class SampledLevel {
public:
    SampledLevel(const View& ofLevel, const SamplerBinding& settings, const SampleRequest& wanted)
        : view(ofLevel), format(ofLevel.image->format), size(ofLevel.image->levels[ofLevel.level].size),
          sampler(settings), request(wanted) {}

    double scaled(uint32_t axis) const {
        return tame(request.position[axis] * (sampler.isNormalized ? size[axis] : 1));
    }

    /// The texel that holds the position, after it is moved back by `shift` and on by `offset`.
    TexelIndex indexAt(double shift, const SampleRequest::Offset& offset) const {
        TexelIndex index{};
        for (uint32_t axis = 0; axis < request.axes; ++axis)
            index[axis] = static_cast<int64_t>(std::floor(scaled(axis) - shift)) + offset[axis];
        return index;
    }

    Texel fetch(TexelIndex index) const {
        bool isBorder = view.size == 0;
        if (request.axes < 3 && !isBorder)
            index[2] = std::clamp<int64_t>(static_cast<int64_t>(roundToEven(tame(request.layer))), 0, size[2] - 1);
        for (uint32_t axis = 0; axis < request.axes && !isBorder; ++axis) {
            index[axis] = wrapIndex(sampler.address[axis], index[axis], size[axis]);
            isBorder = index[axis] < 0 || index[axis] >= size[axis];
        }
        const uint64_t offset =
            isBorder ? 0 : static_cast<uint64_t>((index[2] * size[1] + index[1]) * size[0] + index[0]) * format.bytes;
        isBorder |= offset + format.bytes > view.size;
        if (!isBorder && request.onRead) request.onRead(view, offset);
        Texel texel = isBorder ? border() : decodeTexel(format, view.storage->bytes.data() + view.base + offset);
        if (!request.reference) return texel;
        const bool isFixedPoint = format.numeric == TexelFormat::Numeric::UNorm;
        const double reference = isFixedPoint ? std::clamp(*request.reference, 0.0, 1.0) : *request.reference;
        texel[0] = std::bit_cast<uint64_t>(
            passesComparison(sampler.compare, reference, std::bit_cast<double>(texel[0])) ? 1.0 : 0.0);
        return texel;
    }

    Texel filter(SamplerBinding::Filter mode) const {
        if (mode == SamplerBinding::Filter::Nearest || holdsIntegers(format))
            return fetch(indexAt(0, request.offsets[0]));
        std::array<double, 4> sum{};
        for (uint32_t corner = 0; corner < 1U << request.axes; ++corner) {
            TexelIndex index = indexAt(0.5, request.offsets[0]);
            double weight = 1;
            for (uint32_t axis = 0; axis < request.axes; ++axis) {
                const double fraction = scaled(axis) - 0.5 - std::floor(scaled(axis) - 0.5);
                index[axis] += corner >> axis & 1;
                weight *= (corner >> axis & 1) != 0 ? fraction : 1 - fraction;
            }
            if (weight == 0) continue;
            const Texel texel = fetch(index);
            for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * std::bit_cast<double>(texel[i]);
        }
        return std::bit_cast<Texel>(sum);
    }

private:
    Texel border() const {
        const uint64_t one = holdsIntegers(format) ? 1 : std::bit_cast<uint64_t>(1.0);
        Texel texel{};
        for (size_t i = 0; i < 3; ++i)
            texel[i] = sampler.border == SamplerBinding::Border::OpaqueWhite && format.channels[i].bits != 0 ? one : 0;
        texel[3] = sampler.border != SamplerBinding::Border::TransparentBlack || format.channels[3].bits == 0 ? one : 0;
        return texel;
    }

    const View& view;
    const TexelFormat& format;
    const Size3& size;
    const SamplerBinding& sampler;
    const SampleRequest& request;
};

double levelOfDetail(const View& image, const SamplerBinding& sampler, const SampleRequest& request) {
    double level = request.level;
    if (request.gradients) {
        double longest = 0;
        for (const std::array<double, 3>& gradient : *request.gradients) {
            const Size3& size = image.image->levels[0].size;
            longest =
                std::max(longest, std::hypot(gradient[0] * size[0], gradient[1] * size[1], gradient[2] * size[2]));
        }
        level = std::log2(longest);
    }
    const double least = std::max<double>(sampler.minLevel, tame(request.minLevel.value_or(sampler.minLevel)));
    return std::min<double>(std::max(tame(level), least), sampler.maxLevel);
}

} // namespace

Texel sampleImage(const DeviceMemory& memory, const View& image, const SamplerBinding& sampler,
                  const SampleRequest& request) {
    const double detail = levelOfDetail(image, sampler, request);
    const auto filtered = [&](double level) {
        const View& view = level == 0 ? image : memory.view(image.secondLevel + static_cast<uint64_t>(level) - 1);
        return SampledLevel(view, sampler, request).filter(detail <= 0 ? sampler.magnify : sampler.minify);
    };
    const double level = std::clamp(detail, 0.0, static_cast<double>(image.image->levels.size() - 1));
    if (sampler.betweenLevels == SamplerBinding::Filter::Nearest || holdsIntegers(image.image->format) ||
        level == std::floor(level))
        return filtered(std::ceil(level + 0.5) - 1);
    auto mixed = std::bit_cast<std::array<double, 4>>(filtered(std::floor(level)));
    const auto coarser = std::bit_cast<std::array<double, 4>>(filtered(std::ceil(level)));
    for (size_t i = 0; i < mixed.size(); ++i) mixed[i] = std::lerp(mixed[i], coarser[i], level - std::floor(level));
    return std::bit_cast<Texel>(mixed);
}

Texel gatherFromImage(const View& image, const SamplerBinding& sampler, const SampleRequest& request,
                      uint32_t component) {
    constexpr int64_t corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const SampledLevel level(image, sampler, request);
    Texel gathered{};
    for (size_t i = 0; i < gathered.size(); ++i) {
        TexelIndex index = level.indexAt(0.5, request.offsets[request.hasFourOffsets ? i : 0]);
        for (size_t axis = 0; axis < 2 && !request.hasFourOffsets; ++axis) index[axis] += corners[i][axis];
        gathered[i] = level.fetch(index)[component % 4];
    }
    return gathered;
}

} // namespace muster::execute
