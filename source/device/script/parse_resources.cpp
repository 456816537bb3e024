#include "device/png.hpp"
#include "device/script/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace muster::device {
namespace {

constexpr uint32_t maxStructBytes = 1 << 16;

DataType namedType(Parser& parser, const std::string& name, BufferLayout layout, uint32_t matrixStride = 0) {
    if (const auto index = parser.structs.find(name)) {
        if (*index == parser.structTypes.size()) parser.lexer.fail("a struct can't hold itself", "remove this member");
        return parser.structTypes[*index][static_cast<size_t>(layout)];
    }
    if (auto type = shaderTypeNamed(name, layout, matrixStride)) return std::move(*type);
    if (auto type = formatNamed(name)) return std::move(*type);
    parser.lexer.fail(fmt::format("unknown data type '{}'", name),
                      "write a type such as uint32, vec4<float>, mat3x3<float> or R8G8B8A8_UNORM, or a STRUCT's name");
}

DataType parseDataType(Parser& parser) {
    const std::string name = parser.lexer.word("a data type");
    DataType type = namedType(parser, name, BufferLayout::Std430);
    if (parser.lexer.accept("STD140")) return namedType(parser, name, BufferLayout::Std140);
    parser.lexer.accept("STD430");
    return type;
}

void parseMember(Parser& parser, std::array<DataType, 2>& layouts) {
    Lexer& lexer = parser.lexer;
    const std::string typeName = lexer.word("a data type");
    namedType(parser, typeName, BufferLayout::Std430);
    lexer.word("a name for the member");
    std::optional<uint32_t> offset;
    uint32_t arrayStride = 0;
    uint32_t matrixStride = 0;
    while (!lexer.atEndOfLine()) {
        switch (lexer.oneOf({"OFFSET", "ARRAY_STRIDE", "MATRIX_STRIDE"})) {
        case 0: offset = lexer.integer("an offset", 0, maxStructBytes); break;
        case 1:
            if (!typeName.ends_with("[]")) lexer.fail("this member is not an array", "remove ARRAY_STRIDE");
            arrayStride = lexer.integer("a stride", 1, maxStructBytes);
            break;
        default:
            if (!typeName.starts_with("mat")) lexer.fail("this member is not a matrix", "remove MATRIX_STRIDE");
            matrixStride = lexer.integer("a stride", 1, maxStructBytes);
        }
    }
    for (const BufferLayout layout : {BufferLayout::Std430, BufferLayout::Std140}) {
        DataType& type = layouts[static_cast<size_t>(layout)];
        const DataType member = namedType(parser, typeName, layout, matrixStride);
        const uint32_t start = offset.value_or(roundUp(type.unpaddedSize, member.alignment));
        // STD140 takes more room, but may never be asked for: an overlap there only moves the member on.
        if (start < type.unpaddedSize && layout == BufferLayout::Std430)
            lexer.fail("this member overlaps the one before it",
                       fmt::format("use OFFSET {} or more", type.unpaddedSize));
        const uint32_t placed = std::max(start, type.unpaddedSize);
        for (Component component : member.values) {
            component.bitOffset += placed * 8;
            type.values.push_back(component);
        }
        type.alignment = std::max({type.alignment, member.alignment, layout == BufferLayout::Std140 ? 16U : 1U});
        type.unpaddedSize = placed + std::max(member.unpaddedSize, arrayStride);
        if (type.unpaddedSize > maxStructBytes) lexer.fail("this struct is larger than 64 KiB", "make it smaller");
    }
}

uint32_t parseSampleCount(Lexer& lexer) {
    const uint32_t samples = lexer.integer("a number of samples", 1, 64);
    if (!std::has_single_bit(samples)) lexer.fail("this is not a valid number of samples", "use a power of two");
    return samples;
}

/// Reads values up to END or, from a file, to its end. A last element that is cut short is filled with zeros.
void parseValues(Parser& parser, Lexer& lexer, Buffer& buffer, bool fromFile) {
    const uint32_t line = lexer.line();
    const DataType& type = buffer.type;
    parser.resize(buffer, 0);
    for (size_t index = 0; fromFile ? lexer.nextStatement() : lexer.inBlock("DATA", line); ++index) {
        if (index % type.values.size() == 0) parser.resize(buffer, static_cast<double>(buffer.elementCount() + 1));
        const Component& component = type.valueAt(index);
        component.store(&buffer.bytes[type.elementOffset(index)], lexer.value(component, &parser.script.warnings));
    }
}

void parseFill(Lexer& lexer, Buffer& buffer) {
    const DataType& type = buffer.type;
    std::vector<uint8_t> element(type.size);
    for (const Component& component : type.values) component.store(element.data(), lexer.peekValue(component));
    lexer.word("a value");
    for (size_t at = 0; at < buffer.bytes.size(); at += type.size)
        std::copy(element.begin(), element.end(), &buffer.bytes[at]);
}

void parseSeries(Lexer& lexer, Buffer& buffer) {
    if (buffer.type.values.size() != 1)
        lexer.fail("SERIES_FROM needs a type with one value to an element", "use DATA, or a scalar type");
    const Component& component = buffer.type.values[0];
    const Component wide{.bits = 64, .numeric = component.numeric};
    uint64_t next = lexer.value(wide);
    lexer.expect("INC_BY");
    const uint64_t step = lexer.value(wide);
    for (size_t at = 0; at < buffer.bytes.size(); at += buffer.type.size) {
        component.store(&buffer.bytes[at], wide.isFloat() ? component.floatPattern(wide.number(next)) : next);
        next = wide.isFloat() ? wide.floatPattern(wide.number(next) + wide.number(step)) : next + step;
    }
}

void parsePng(Parser& parser, Buffer& buffer) {
    const std::optional<Picture> picture = decodePng(parser.readNamedFile().second);
    if (!picture) parser.lexer.fail("this file is not a PNG image of at most 256 MiB", "save it as PNG");
    const DataType& type = buffer.type;
    const auto isByte = [](const Component& component) { return component.bits == 8; };
    if (!type.channel('R') || !std::all_of(type.channels.begin(), type.channels.end(), isByte))
        parser.lexer.fail("a PNG image needs a format with 8 bits to a channel", "use R8G8B8A8_UNORM");
    parser.resize(buffer, VkExtent3D{picture->width, picture->height, 1});
    for (const Component& component : type.channels) {
        const size_t channel = std::string_view("RGBA").find(component.channel);
        for (size_t pixel = 0; pixel < picture->pixels.size(); ++pixel)
            component.store(&buffer.bytes[pixel * type.size], picture->pixels[pixel][channel]);
    }
}

/// The file decides the buffer's size.
void parseDataFile(Parser& parser, Buffer& buffer) {
    if (parser.lexer.accept("TEXT")) {
        auto [path, text] = parser.readNamedFile();
        Lexer values(std::move(path), text);
        parseValues(parser, values, buffer, true);
    } else if (parser.lexer.accept("BINARY")) {
        const std::string bytes = parser.readNamedFile().second;
        if (bytes.size() % buffer.type.size != 0)
            parser.lexer.fail(fmt::format("this file's {} bytes are no whole number of {}-byte elements", bytes.size(),
                                          buffer.type.size),
                              "correct the data type or the file");
        parser.resize(buffer, static_cast<double>(bytes.size()) / buffer.type.size);
        std::copy(bytes.begin(), bytes.end(), buffer.bytes.begin());
    } else {
        parser.lexer.accept("PNG");
        parsePng(parser, buffer);
    }
}

/// For a buffer that has its size.
void parseInitializer(Parser& parser, Buffer& buffer) {
    Lexer& lexer = parser.lexer;
    const size_t elements = buffer.elementCount();
    const size_t initializer = lexer.oneOf({"FILL", "SERIES_FROM", "DATA", "FILE"});
    if (initializer == 0) parseFill(lexer, buffer);
    if (initializer == 1) parseSeries(lexer, buffer);
    if (initializer == 2) parseValues(parser, lexer, buffer, false);
    if (initializer == 3) parseDataFile(parser, buffer);
    const VkExtent3D extent = buffer.imageExtent();
    if (initializer == 3 && buffer.elementCount() == size_t{extent.width} * extent.height * extent.depth) return;
    if (buffer.elementCount() != elements)
        refuseScript(
            parser.script.path, buffer.line,
            fmt::format("'{}' has {} elements, but its data has {}", buffer.name, elements, buffer.elementCount()),
            "correct the size or the data");
}

} // namespace

DataType parseFormat(Lexer& lexer) {
    const std::string name = lexer.word("a format");
    auto format = formatNamed(name);
    if (!format)
        lexer.fail(fmt::format("unknown format '{}'", name), "write an uncompressed format such as R8G8B8A8_UNORM");
    return std::move(*format);
}

void parseStruct(Parser& parser) {
    Lexer& lexer = parser.lexer;
    const uint32_t line = lexer.line();
    const std::string name = parser.structs.declare(lexer);
    const uint32_t stride = lexer.accept("STRIDE") ? lexer.integer("a stride", 1, maxStructBytes) : 0;
    lexer.endLine();
    std::array<DataType, 2> layouts{DataType{.name = name}, DataType{.name = name}};
    while (lexer.inBlock("STRUCT", line)) parseMember(parser, layouts);
    if (layouts[0].values.empty()) lexer.fail("this struct has no members", "add one");
    if (stride != 0 && stride < layouts[0].unpaddedSize)
        refuseScript(parser.script.path, line, "the members don't fit within this STRIDE",
                     fmt::format("use {} or more", layouts[0].unpaddedSize));
    for (DataType& type : layouts)
        type.size = type.unpaddedSize =
            stride ? std::max(stride, type.unpaddedSize) : roundUp(type.unpaddedSize, type.alignment);
    parser.structTypes.push_back(std::move(layouts));
}

void parseBuffer(Parser& parser) {
    Lexer& lexer = parser.lexer;
    Buffer buffer{.name = parser.buffers.declare(lexer), .line = lexer.line()};
    if (lexer.oneOf({"FORMAT", "DATA_TYPE"}) == 0) {
        buffer.type = parseFormat(lexer);
        while (!lexer.atEndOfLine()) {
            switch (lexer.oneOf({"MIP_LEVELS", "SAMPLES", "FILE"})) {
            case 0: buffer.mipLevels = lexer.integer("a number of mip levels", 1, 32); break;
            case 1: buffer.samples = parseSampleCount(lexer); break;
            default: parseDataFile(parser, buffer);
            }
        }
        return parser.script.buffers.push_back(std::move(buffer));
    }

    buffer.type = parseDataType(parser);
    switch (lexer.oneOf({"DATA", "SIZE", "WIDTH"})) {
    case 0: parseValues(parser, lexer, buffer, false); break;
    case 1:
        parser.resize(buffer, lexer.integer("a number of elements"));
        parseInitializer(parser, buffer);
        break;
    default:
        const uint32_t width = lexer.integer("a width", 1);
        lexer.expect("HEIGHT");
        parser.resize(buffer, VkExtent3D{width, lexer.integer("a height", 1), 1});
        if (!lexer.atEndOfLine()) parseInitializer(parser, buffer);
    }
    parser.script.buffers.push_back(std::move(buffer));
}

void parseImage(Parser& parser) {
    Lexer& lexer = parser.lexer;
    Buffer image{.name = parser.buffers.declare(lexer), .line = lexer.line()};
    VkExtent3D extent{0, 0, 0};
    while (true) {
        if (lexer.accept("FORMAT"))
            image.type = parseFormat(lexer);
        else if (lexer.accept("DATA_TYPE"))
            image.type = parseDataType(parser);
        else if (lexer.accept("MIP_LEVELS"))
            image.mipLevels = lexer.integer("a number of mip levels", 1, 32);
        else if (lexer.accept("SAMPLES"))
            image.samples = parseSampleCount(lexer);
        else if (lexer.accept("DIM_1D"))
            image.imageType = VK_IMAGE_TYPE_1D;
        else if (lexer.accept("DIM_2D"))
            image.imageType = VK_IMAGE_TYPE_2D;
        else if (lexer.accept("DIM_3D"))
            image.imageType = VK_IMAGE_TYPE_3D;
        else if (lexer.accept("WIDTH"))
            extent.width = lexer.integer("a width", 1);
        else if (lexer.accept("HEIGHT"))
            extent.height = lexer.integer("a height", 1);
        else if (lexer.accept("DEPTH"))
            extent.depth = lexer.integer("a depth", 1);
        else
            break;
    }
    const auto require = [&](bool given, const char* what) {
        if (!given && !lexer.atEndOfLine() && !lexer.accept("FILL") && !lexer.accept("DATA")) lexer.unexpected();
        if (!given) lexer.fail(fmt::format("this image has no {}", what), fmt::format("give it a {}", what));
    };
    require(!image.type.values.empty(), "FORMAT");
    require(extent.width != 0, "WIDTH");
    require(extent.height != 0 || image.imageType == VK_IMAGE_TYPE_1D, "HEIGHT");
    require(extent.depth != 0 || image.imageType != VK_IMAGE_TYPE_3D, "DEPTH");
    if ((extent.height > 1 && image.imageType == VK_IMAGE_TYPE_1D) ||
        (extent.depth > 1 && image.imageType != VK_IMAGE_TYPE_3D))
        lexer.fail("this image has more sizes than dimensions", "use DIM_2D with a HEIGHT, and DIM_3D with a DEPTH");
    parser.resize(image, VkExtent3D{extent.width, std::max(extent.height, 1U), std::max(extent.depth, 1U)});
    if (!lexer.atEndOfLine()) parseInitializer(parser, image);
    parser.script.buffers.push_back(std::move(image));
}

void parseSampler(Parser& parser) {
    Lexer& lexer = parser.lexer;
    Sampler sampler{.name = parser.samplers.declare(lexer)};
    VkSamplerCreateInfo& info = sampler.info;
    const auto addressMode = [&] {
        const auto mode = lexer.enumerant<VkSamplerAddressMode>("VK_SAMPLER_ADDRESS_MODE_");
        if (mode == VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE) parser.need("VK_KHR_sampler_mirror_clamp_to_edge");
        return mode;
    };
    while (!lexer.atEndOfLine()) {
        if (lexer.accept("MAG_FILTER"))
            info.magFilter = lexer.enumerant<VkFilter>("VK_FILTER_");
        else if (lexer.accept("MIN_FILTER"))
            info.minFilter = lexer.enumerant<VkFilter>("VK_FILTER_");
        else if (lexer.accept("ADDRESS_MODE_U"))
            info.addressModeU = addressMode();
        else if (lexer.accept("ADDRESS_MODE_V"))
            info.addressModeV = addressMode();
        else if (lexer.accept("ADDRESS_MODE_W"))
            info.addressModeW = addressMode();
        else if (lexer.accept("BORDER_COLOR"))
            info.borderColor = lexer.enumerant<VkBorderColor>("VK_BORDER_COLOR_");
        else if (lexer.accept("MIN_LOD"))
            info.minLod = lexer.single("a level of detail");
        else if (lexer.accept("MAX_LOD"))
            info.maxLod = lexer.single("a level of detail");
        else if (lexer.accept("NORMALIZED_COORDS"))
            info.unnormalizedCoordinates = false;
        else if (lexer.accept("UNNORMALIZED_COORDS"))
            info.unnormalizedCoordinates = true;
        else if (lexer.accept("COMPARE"))
            info.compareEnable = lexer.onOrOff();
        else if (lexer.accept("COMPARE_OP"))
            info.compareOp = lexer.enumerant<VkCompareOp>("VK_COMPARE_OP_");
        else
            lexer.unexpected();
    }
    if (info.unnormalizedCoordinates) info.minLod = info.maxLod = 0;
    if (info.maxLod < info.minLod) lexer.fail("MAX_LOD is less than MIN_LOD", "raise MAX_LOD, which is 1 by default");
    parser.script.samplers.push_back(std::move(sampler));
}

} // namespace muster::device
