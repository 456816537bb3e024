#include "device/run/expectations.hpp"

#include "diagnostics/refusal.hpp"
#include "support/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace muster::device {
namespace {

constexpr size_t maxDetails = 8;
constexpr std::string_view colorChannels = "RGBA";
/// Amber's defaults, which scripts count on.
constexpr Tolerance defaultFloatTolerance{1e-6, true};
constexpr Tolerance defaultColorTolerance{0.002, false};
/// In the order of `Comparator`.
constexpr const char* comparatorWords[] = {"", "other than ", "less than ", "at most ", "more than ", "at least "};

/// A percentage is one of `reference`.
bool isNear(double value, double reference, Tolerance tolerance) {
    if (!std::isfinite(value) || !std::isfinite(reference))
        return value == reference || (std::isnan(value) && std::isnan(reference));
    return std::abs(value - reference) <= tolerance.amount * (tolerance.isPercent ? std::abs(reference) / 100 : 1);
}

Tolerance toleranceFor(const std::vector<Tolerance>& given, size_t component) {
    return given[component < given.size() ? component : 0];
}

/// Integers are compared as they are: doubles can't tell all 64-bit ones apart.
std::partial_ordering order(const Component& component, uint64_t actual, uint64_t expected) {
    if (component.isFloat()) return component.number(actual) <=> asExpected(component).number(expected);
    const uint64_t signBit = component.isSigned() ? uint64_t{1} << (component.bits - 1) : 0;
    return (actual ^ signBit) <=> (expected ^ signBit);
}

bool holds(const ExpectValues& expect, const DataType& type, size_t index, uint64_t actual, uint64_t expected) {
    const Component& component = type.valueAt(index);
    const double number = component.number(actual);
    const double wanted = asExpected(component).number(expected);
    if (!expect.tolerances.empty())
        return isNear(number, wanted, toleranceFor(expect.tolerances, index % type.values.size()));
    const bool equal = component.isFloat()
                           ? isNear(number, wanted, defaultFloatTolerance) || actual == component.floatPattern(wanted)
                           : actual == expected;
    switch (expect.comparator) {
    case Comparator::Equal: return equal;
    case Comparator::NotEqual: return !equal;
    case Comparator::Less: return std::is_lt(order(component, actual, expected));
    case Comparator::LessOrEqual: return std::is_lteq(order(component, actual, expected));
    case Comparator::Greater: return std::is_gt(order(component, actual, expected));
    default: return std::is_gteq(order(component, actual, expected));
    }
}

std::string describeValue(const Buffer& buffer, size_t index, const std::string& expected) {
    const Component& component = buffer.type.valueAt(index);
    return fmt::format("index {} (byte {}): expected {}, actual {}", index,
                       buffer.type.elementOffset(index) + component.bitOffset / 8, expected,
                       component.text(buffer.value(index)));
}

/// On the scale of EQ_RGBA divided by 255, which for an integer format gives the integers themselves.
double unitValue(const Component& component, const uint8_t* element) {
    const double value = component.shaderValue(component.load(element));
    return component.isInteger() ? value / 255 : value;
}

const uint8_t* elementAt(const Buffer& buffer, size_t index) { return &buffer.bytes[index * buffer.type.size]; }

std::string describeColor(const Buffer& buffer, size_t pixel, size_t channels) {
    std::vector<std::string> values;
    for (const char letter : colorChannels.substr(0, channels))
        if (const Component* component = buffer.type.channel(letter))
            values.push_back(fmt::format("{:.5g}", unitValue(*component, elementAt(buffer, pixel)) * 255));
    return fmt::to_string(fmt::join(values, " "));
}

std::string describePixel(const Buffer& buffer, size_t pixel) {
    std::vector<std::string> values;
    for (const char letter : std::string_view("RGBADS"))
        if (const Component* component = buffer.type.channel(letter))
            values.push_back(component->text(component->load(elementAt(buffer, pixel))));
    return fmt::to_string(fmt::join(values, " "));
}

std::string describePosition(const Buffer& buffer, size_t pixel) {
    const VkExtent3D extent = buffer.imageExtent();
    const size_t row = pixel / extent.width;
    if (extent.depth == 1) return fmt::format("pixel ({}, {})", pixel % extent.width, row);
    return fmt::format("pixel ({}, {}, {})", pixel % extent.width, row % extent.height, row / extent.height);
}

bool isPicture(const Buffer& buffer) { return buffer.extent && !buffer.type.channels.empty(); }

/// The slices of a 3D image go one below the other, and depth is shown as grey.
Picture pictureOf(const Buffer& buffer) {
    const VkExtent3D extent = buffer.imageExtent();
    Picture picture{extent.width, extent.height * extent.depth, {buffer.elementCount(), {0, 0, 0, 255}}};
    for (size_t channel = 0; channel < colorChannels.size(); ++channel) {
        const Component* component = buffer.type.channel(colorChannels[channel]);
        if (!component && channel < 3) component = buffer.type.channel('D');
        for (size_t pixel = 0; component && pixel < picture.pixels.size(); ++pixel) {
            const double value = unitValue(*component, elementAt(buffer, pixel));
            picture.pixels[pixel][channel] =
                static_cast<uint8_t>(value > 0 ? std::lround(std::min(value, 1.0) * 255) : 0);
        }
    }
    return picture;
}

Mismatch::Pictures withDifference(Picture actual, Picture expected, std::span<const size_t> wrongPixels) {
    Picture difference = actual;
    for (Picture::Pixel& pixel : difference.pixels) {
        const auto grey = static_cast<uint8_t>((pixel[0] + pixel[1] + pixel[2]) / 12);
        pixel = {grey, grey, grey, 255};
    }
    for (const size_t pixel : wrongPixels) {
        int error = 0;
        for (size_t channel = 0; channel < 4; ++channel)
            error = std::max(error, std::abs(actual.pixels[pixel][channel] - expected.pixels[pixel][channel]));
        difference.pixels[pixel] = {static_cast<uint8_t>(128 + error / 2), 0, 0, 255};
    }
    return {std::move(actual), std::move(expected), std::move(difference)};
}

bool differsByRounding(const Component& component, uint64_t a, uint64_t b) {
    if (a == b || component.channel == 'X') return true;
    if (component.isInteger()) return false;
    if (!component.isFloat()) return std::abs(component.number(a) - component.number(b)) <= 1;
    const double percent = component.bits < 32 ? 0.2 : component.bits == 32 ? 1e-4 : 1e-12;
    return isNear(component.number(a), component.number(b), {percent, true});
}

double rootMeanSquareError(const Buffer& a, const Buffer& b) {
    double sum = 0;
    for (size_t index = 0, count = a.valueCount(); index < count; ++index) {
        const Component& component = a.type.valueAt(index);
        const double error = component.number(a.value(index)) - component.number(b.value(index));
        if (a.value(index) != b.value(index)) sum += error * error;
    }
    return std::sqrt(sum / static_cast<double>(a.valueCount()));
}

/// The earth mover's distance between histograms, from 0 to 1, of the channel in which it is largest.
double histogramDistance(const Buffer& a, const Buffer& b) {
    double largest = 0;
    for (const Component& component : a.type.values) {
        std::array<int64_t, 256> surplus{};
        for (size_t at = component.bitOffset / 8; at < a.bytes.size(); at += a.type.size) {
            ++surplus[a.bytes[at]];
            --surplus[b.bytes[at]];
        }
        int64_t carried = 0;
        int64_t work = 0;
        for (const int64_t inBin : surplus) work += std::abs(carried += inBin);
        largest = std::max(largest, static_cast<double>(work) / static_cast<double>(a.elementCount() * surplus.size()));
    }
    return largest;
}

} // namespace

Diagnostic report(const Mismatch& mismatch, RuleId rule, Location location, const std::string& picturePrefix) {
    Diagnostic diagnostic = diagnose(rule, mismatch.message, {}, std::move(location));
    for (const std::string& detail : mismatch.details) diagnostic.notes.push_back({.message = detail});
    if (!mismatch.pictures || picturePrefix.empty()) return diagnostic;
    try {
        writeFile(picturePrefix + ".actual.png", encodePng(mismatch.pictures->actual));
        writeFile(picturePrefix + ".expected.png", encodePng(mismatch.pictures->expected));
        writeFile(picturePrefix + ".difference.png", encodePng(mismatch.pictures->difference));
        diagnostic.notes.push_back({.message = "pictures: " + picturePrefix + ".{actual,expected,difference}.png"});
    } catch (const Refusal& refusal) {
        diagnostic.notes.push_back({.message = "no pictures: " + refusal.diagnostic.message});
    }
    return diagnostic;
}

std::optional<Mismatch> verify(const Script& script, const ExpectValues& expect) {
    const Buffer& buffer = script.buffers[expect.buffer];
    Mismatch mismatch;
    size_t wrong = 0;
    for (size_t offset = 0; offset < expect.patterns.size(); ++offset) {
        const size_t index = expect.firstValue + offset;
        const uint64_t expected = expect.patterns[offset];
        if (holds(expect, buffer.type, index, buffer.value(index), expected) || ++wrong > maxDetails) continue;
        const char* relation = expect.tolerances.empty() ? comparatorWords[size_t(expect.comparator)] : "about ";
        mismatch.details.push_back(
            describeValue(buffer, index, relation + asExpected(buffer.type.valueAt(index)).text(expected)));
    }
    if (wrong == 0) return std::nullopt;
    mismatch.message = fmt::format("'{}' is wrong in {} of {} values", buffer.name, wrong, expect.patterns.size());
    return mismatch;
}

std::optional<Mismatch> verify(const Script& script, const ExpectColor& expect) {
    const Buffer& buffer = script.buffers[expect.buffer];
    const auto isRight = [&](const uint8_t* element) {
        for (size_t channel = 0; channel < expect.color.size(); ++channel) {
            const Component* component = buffer.type.channel(colorChannels[channel]);
            const Tolerance tolerance =
                expect.tolerances.empty() ? defaultColorTolerance : toleranceFor(expect.tolerances, channel);
            // As in Amber, a percentage is one of the actual value here.
            if (component &&
                !isNear(float(expect.color[channel]) / 255, float(unitValue(*component, element)), tolerance))
                return false;
        }
        return true;
    };
    std::vector<size_t> wrong;
    const uint8_t* lastRight = nullptr; // Most rectangles have one color, which is then decoded once.
    for (size_t y = expect.y; y < expect.y + expect.height; ++y) {
        const size_t start = y * buffer.imageExtent().width + expect.x;
        for (size_t pixel = start; pixel < start + expect.width; ++pixel) {
            const uint8_t* element = elementAt(buffer, pixel);
            if ((lastRight && std::memcmp(element, lastRight, buffer.type.size) == 0) || isRight(element))
                lastRight = element;
            else
                wrong.push_back(pixel);
        }
    }
    if (wrong.empty()) return std::nullopt;

    Mismatch mismatch{fmt::format("'{}' is wrong in {} of {} pixels", buffer.name, wrong.size(),
                                  size_t{expect.width} * expect.height)};
    for (const size_t pixel : std::span(wrong).first(std::min(wrong.size(), maxDetails)))
        mismatch.details.push_back(fmt::format("{}: expected {}, actual {}", describePosition(buffer, pixel),
                                               fmt::join(expect.color, " "),
                                               describeColor(buffer, pixel, expect.color.size())));
    Picture actual = pictureOf(buffer);
    Picture expected = actual;
    for (const size_t pixel : wrong)
        std::copy(expect.color.begin(), expect.color.end(), expected.pixels[pixel].begin());
    mismatch.pictures = withDifference(std::move(actual), std::move(expected), wrong);
    return mismatch;
}

std::optional<Mismatch> compareBuffers(const Buffer& actual, const Buffer& expected, std::string_view expectedName,
                                       Exactness exactness) {
    if (actual.bytes == expected.bytes) return std::nullopt;
    const DataType& type = actual.type;
    const auto agree = [&](const Component& component, size_t element) {
        const uint64_t a = component.load(elementAt(actual, element));
        const uint64_t b = component.load(elementAt(expected, element));
        return exactness == Exactness::SameBits ? a == b : differsByRounding(component, a, b);
    };
    const std::vector<Component>& components = type.channels.empty() ? type.values : type.channels;
    std::vector<size_t> wrong;
    for (size_t element = 0, count = actual.elementCount(); element < count; ++element) {
        const bool same = std::memcmp(elementAt(actual, element), elementAt(expected, element), type.size) == 0;
        if (!same && (exactness == Exactness::SameBits ||
                      !std::all_of(components.begin(), components.end(),
                                   [&](const Component& component) { return agree(component, element); })))
            wrong.push_back(element);
    }
    if (wrong.empty()) return std::nullopt;

    Mismatch mismatch{fmt::format("'{}' differs from {} in {} of {} {}", actual.name, expectedName, wrong.size(),
                                  actual.elementCount(), isPicture(actual) ? "pixels" : "elements")};
    std::vector<std::string>& details = mismatch.details;
    for (const size_t element : std::span(wrong).first(std::min(wrong.size(), maxDetails))) {
        const size_t before = details.size();
        if (isPicture(actual))
            details.push_back(fmt::format("{}: expected {}, actual {}", describePosition(actual, element),
                                          describePixel(expected, element), describePixel(actual, element)));
        for (size_t value = 0; !isPicture(actual) && value < type.values.size(); ++value) {
            const size_t index = element * type.values.size() + value;
            if (!agree(type.values[value], element))
                details.push_back(describeValue(actual, index, type.values[value].text(expected.value(index))));
        }
        if (details.size() == before)
            details.push_back(fmt::format("the element at byte {} differs in its padding", element * type.size));
    }
    details.resize(std::min(details.size(), maxDetails));
    if (isPicture(actual)) {
        Buffer sameShape = expected;
        sameShape.extent = actual.extent;
        mismatch.pictures = withDifference(pictureOf(actual), pictureOf(sameShape), wrong);
    }
    return mismatch;
}

std::optional<Mismatch> verify(const Script& script, const ExpectBuffer& expect) {
    const Buffer& actual = script.buffers[expect.buffer];
    const Buffer& expected = script.buffers[expect.expected];
    std::string excess;
    if (expect.measure != ExpectBuffer::Measure::Equal) {
        const bool squares = expect.measure == ExpectBuffer::Measure::RootMeanSquare;
        const double distance = squares ? rootMeanSquareError(actual, expected) : histogramDistance(actual, expected);
        if (distance <= expect.tolerance) return std::nullopt;
        excess = fmt::format(": the {} is {:.6g}, past the tolerance of {}",
                             squares ? "root mean square error" : "distance between their histograms", distance,
                             expect.tolerance);
    }
    auto mismatch = compareBuffers(actual, expected, fmt::format("'{}'", expected.name), Exactness::SameBits);
    if (mismatch) mismatch->message += excess;
    return mismatch;
}

} // namespace muster::device
